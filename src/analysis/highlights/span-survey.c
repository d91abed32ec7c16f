#include "analysis/highlights/span-survey.h"

#include "analysis/id-map.h"
#include "analysis/lanes/builder.h"
#include "analysis/spans/choice.h"
#include "analysis/spans/compare.h"
#include "base/parallel.h"

#define LEAVES_PER_JOB 2048
#define N_RECENT 256

/* What one worker has seen of the spans with one label in one trace. */
typedef struct {
    TlSpanGroup group;
    uint64_t key;
    TlWork work; /* on the track at hand */
} Tally;

typedef struct {
    _Alignas(64) GPtrArray *tallies;
    TlIdMap positions; /* by key, plus 1 */
    Tally *recent[N_RECENT];
    GArray *work; /* TlWork */
} Collector;

/* Some leaves of a lane. */
typedef struct {
    uint32_t trace_id, track, depth;
    uint64_t first, end;
    int64_t begin; /* no span that counts begins earlier */
} Job;

typedef struct {
    const TlFinder *finder;
    TlStretch ends; /* of the spans that count */
    GArray *jobs;
    Collector *collectors;
} Survey;

static G_GNUC_NO_INLINE Tally *look_up_tally(const Survey *survey, Collector *collector, uint32_t trace_id,
                                             uint32_t label)
{
    uint64_t key = (uint64_t)trace_id << 32 | label;
    uint32_t *position = tl_id_map_at(&collector->positions, key);
    if (*position == 0) {
        const char *name = tl_spans_name(survey->finder->spans[trace_id], label);
        Tally tally = {{name, tl_name_sense(name), .slowest = g_array_new(FALSE, FALSE, sizeof(TlSpanVisit))},
                       key,
                       {trace_id, .label = label}};
        g_ptr_array_add(collector->tallies, g_memdup2(&tally, sizeof tally));
        *position = collector->tallies->len;
    }
    return collector->recent[label % N_RECENT] = collector->tallies->pdata[*position - 1];
}

static inline Tally *find_tally(const Survey *survey, Collector *collector, uint32_t trace_id, uint32_t label)
{
    Tally *tally = collector->recent[label % N_RECENT];
    return tally && tally->key == ((uint64_t)trace_id << 32 | label)
               ? tally
               : look_up_tally(survey, collector, trace_id, label);
}

static void list_work(Collector *collector, Tally *tally)
{
    if (tally->work.time > 0 && tally->group.sense < TL_NAME_READS)
        g_array_append_val(collector->work, tally->work);
    tally->work.time = 0;
}

static inline void add_work(Collector *collector, Tally *tally, uint32_t track, int64_t time)
{
    if (G_UNLIKELY(tally->work.track != track))
        list_work(collector, tally);
    tally->work.track = track;
    tally->work.time = tl_time_add(tally->work.time, time);
}

static void collect_visit(const TlSpanVisit *visit, unsigned worker, void *data)
{
    const Survey *survey = data;
    Collector *collector = &survey->collectors[worker];
    Tally *tally = find_tally(survey, collector, visit->trace_id, visit->span.interval.label);
    tl_spread_add(&tally->group.spread, visit->duration);
    if (visit->duration >= tally->group.least_kept)
        tl_span_group_offer(&tally->group, visit);
    if (tl_span_is_tracks_own(survey->finder->spans[visit->trace_id], &visit->span))
        add_work(collector, tally, visit->span.track, visit->self);
}

/* The spans of a leaf that is unpacked, and what is needed to go on to the next. */
typedef struct {
    const TlLane *lane; /* or NULL */
    uint64_t number;
    unsigned at, count;
    int64_t begins[TL_LANE_LEAF_SIZE], ends[TL_LANE_LEAF_SIZE];
    const TlPackedInterval *packed;
} Leaf;

static void unpack(Leaf *leaf, uint64_t number)
{
    leaf->number = number;
    leaf->at = leaf->count = 0;
    if (!leaf->lane || number >= leaf->lane->n_leaves)
        return;
    const TlLaneLeaf *stored = tl_lane_leaf(leaf->lane, number);
    tl_lane_prefetch(leaf->lane, number + 2);
    leaf->packed = tl_lane_leaf_intervals(leaf->lane, stored);
    leaf->count = stored->node.n_intervals;
    int64_t first = stored->node.first;
    for (unsigned at = 0; at < leaf->count; at++) {
        leaf->begins[at] = first + (int64_t)tl_packed_interval_begin(&leaf->packed[at]);
        leaf->ends[at] = first + (int64_t)tl_packed_interval_end(&leaf->packed[at]);
    }
    leaf->ends[leaf->count - 1] = stored->node.last;
}

static inline bool is_open(const Leaf *leaf)
{
    return tl_packed_interval_is_open(&leaf->packed[leaf->at]);
}

typedef struct {
    int64_t from, to;
} Range;

static inline int64_t time_in(const Leaf *leaf, Range range)
{
    int64_t begin = MAX(leaf->begins[leaf->at], range.from);
    int64_t end = MIN(leaf->ends[leaf->at], range.to);
    return begin < end ? tl_interval_length(begin, end) : 0;
}

static inline int64_t self_time(const Leaf *span, Leaf *child, Range range)
{
    int64_t self = time_in(span, range);
    while (child->at < child->count && child->ends[child->at] <= span->ends[span->at] &&
           child->begins[child->at] <= range.to) {
        if (child->begins[child->at] >= span->begins[span->at] && !is_open(child))
            self -= MIN(time_in(child, range), self);
        if (++child->at == child->count)
            unpack(child, child->number + 1);
    }
    return self;
}

static Range range_of(const Survey *survey, const Job *job)
{
    const TlScope *scope = survey->finder->scope;
    const TlAlignedTrace *aligned = &scope->timeline->traces[job->trace_id];
    return (Range){tl_aligned_own_time(aligned, job->track, scope->from),
                   tl_aligned_own_time(aligned, job->track, scope->to)};
}

/* Of the spans that count. */
static Range ends_of(const Survey *survey, const Job *job)
{
    const TlAlignedTrace *aligned = survey->finder->traces[job->trace_id].aligned;
    int64_t until = tl_aligned_own_time(aligned, job->track, survey->ends.until);
    return (Range){tl_aligned_own_time(aligned, job->track, survey->ends.from),
                   until == INT64_MAX ? until : tl_time_subtract(until, 1)};
}

static void keep_span(const Survey *survey, const Job *job, const Leaf *leaf, Tally *tally)
{
    TlInterval span = tl_lane_leaf_get(leaf->lane, leaf->number, leaf->at);
    int64_t shift = tl_aligned_shift(survey->finder->traces[job->trace_id].aligned, job->track);
    tl_span_group_offer(&tally->group, &(TlSpanVisit){job->trace_id,
                                                      {job->track, job->depth, span},
                                                      tl_time_add(span.begin, shift),
                                                      .duration = tl_interval_length(span.begin, span.end)});
}

/* What tl_spans_walk() would give without a filter, straight from the leaves, and with several workers on one
 * lane. */
static void collect_leaves(size_t number, unsigned worker, void *data)
{
    const Survey *survey = data;
    Collector *collector = &survey->collectors[worker];
    const Job job = g_array_index(survey->jobs, Job, number);
    const TlSpans *spans = survey->finder->spans[job.trace_id];
    Range range = range_of(survey, &job);
    Range ends = ends_of(survey, &job);
    Range plain = {MAX(range.from, ends.from), MIN(range.to, ends.to)};
    bool counts_work = survey->finder->work && tl_spans_lane_nests(spans, job.track, job.depth);
    Leaf span = {.lane = tl_spans_lane(spans, job.track, job.depth)};
    Leaf child = {0};
    TlInterval first;
    if (counts_work && job.depth + 1 < tl_spans_n_lanes(spans, job.track) &&
        tl_spans_lane_lies_within(spans, job.track, job.depth + 1)) {
        child.lane = tl_spans_lane(spans, job.track, job.depth + 1);
        if (tl_lane_seek(child.lane, MAX(job.begin, range.from), &first))
            unpack(&child, first.position / TL_LANE_LEAF_SIZE);
    }
    for (uint64_t leaf = job.first; leaf < job.end && !tl_progress_is_cancelled(survey->finder->progress);
         leaf++) {
        for (unpack(&span, leaf); span.at < span.count; span.at++) {
            int64_t begin = span.begins[span.at];
            int64_t end = span.ends[span.at];
            bool is_cut = begin < range.from || end > range.to;
            if (is_open(&span) ||
                ((begin < plain.from || end > plain.to) &&
                 (end < ends.from || end > ends.to || (is_cut && (end <= range.from || begin >= range.to)))))
                continue;
            Tally *tally =
                find_tally(survey, collector, job.trace_id, tl_packed_interval_label(&span.packed[span.at]));
            int64_t duration = tl_interval_length(begin, end);
            tl_spread_add(&tally->group.spread, duration);
            if (G_UNLIKELY(duration >= tally->group.least_kept))
                keep_span(survey, &job, &span, tally);
            if (counts_work)
                add_work(collector, tally, job.track, self_time(&span, &child, range));
        }
    }
    tl_progress_advance(survey->finder->progress, 1);
}

static void plan_lane(Survey *survey, Job job)
{
    const TlLane *lane = tl_spans_lane(survey->finder->spans[job.trace_id], job.track, job.depth);
    Range range = range_of(survey, &job);
    Range ends = ends_of(survey, &job);
    int64_t last = MIN(range.to, ends.to);
    TlInterval span;
    if (!tl_lane_seek(lane, MAX(range.from, ends.from), &span))
        return;
    job.first = span.position / TL_LANE_LEAF_SIZE;
    job.begin = span.begin;
    uint64_t end = last < INT64_MAX && tl_lane_seek(lane, last + 1, &span)
                       ? span.position / TL_LANE_LEAF_SIZE + 1
                       : lane->n_leaves;
    for (; job.first < end; job.first = job.end) {
        job.end = MIN(job.first + LEAVES_PER_JOB, end);
        job.begin = MAX(job.begin, tl_lane_leaf(lane, job.first)->node.first);
        g_array_append_val(survey->jobs, job);
    }
}

static void collect_all(Survey *survey)
{
    const TlFinder *finder = survey->finder;
    for (uint32_t id = 0; id < finder->n_traces; id++) {
        const TlAlignedTrace *aligned = finder->traces[id].aligned;
        if (tl_span_choice_of(aligned) || tl_spans_are_filtered(finder->spans[id], aligned)) {
            TlSpanWalkOptions options = {.without_self = !finder->work, .ends = &survey->ends};
            tl_spans_walk_with(finder->scope, finder->spans, &options, collect_visit, survey,
                               finder->progress, NULL);
            return;
        }
        for (uint32_t track = 0; track < aligned->grouping->n_tracks; track++) {
            size_t n_lanes =
                tl_scope_has_track(finder->scope, id, track) ? tl_spans_n_lanes(finder->spans[id], track) : 0;
            for (uint32_t depth = 0; depth < n_lanes; depth++)
                plan_lane(survey, (Job){id, track, .depth = depth});
        }
    }
    tl_progress_begin(finder->progress, N_("Measuring spans"), survey->jobs->len);
    tl_parallel_for(survey->jobs->len, collect_leaves, survey);
}

/* Takes the collector's tallies. */
static void add_up(TlSurveyed *surveyed, Collector *collector)
{
    for (guint i = 0; i < collector->tallies->len; i++) {
        list_work(collector, collector->tallies->pdata[i]);
        tl_surveyed_take_group(surveyed, collector->tallies->pdata[i]);
    }
    if (surveyed->work)
        g_array_append_vals(surveyed->work, collector->work->data, collector->work->len);
}

static void survey_stretch(const TlFinder *finder, TlStretch ends, TlSurveyed *surveyed)
{
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    Survey survey = {finder, ends, jobs,
                     g_aligned_alloc0(TL_MAX_WORKERS, sizeof(Collector), _Alignof(Collector))};
    for (Collector *collector = survey.collectors; collector < survey.collectors + TL_MAX_WORKERS;
         collector++) {
        collector->tallies = g_ptr_array_new();
        collector->work = g_array_new(FALSE, FALSE, sizeof(TlWork));
    }
    collect_all(&survey);
    for (Collector *collector = survey.collectors; collector < survey.collectors + TL_MAX_WORKERS;
         collector++) {
        add_up(surveyed, collector);
        g_ptr_array_unref(collector->tallies);
        g_array_unref(collector->work);
        tl_id_map_clear(&collector->positions);
    }
    g_aligned_free(survey.collectors);
}

static const TlSurveyed *seal_survey(const TlFinder *finder, TlSealing *sealing)
{
    tl_sealing_rest_on_spans(sealing, finder->spans, NULL);
    TlSurveyed *sealed = tl_surveyed_new(finder->work != NULL);
    if (sealing->earlier)
        tl_surveyed_add_all(sealed, sealing->earlier, sealing);
    survey_stretch(finder, sealing->newly, sealed);
    tl_surveyed_join_work(sealed);
    tl_sealing_keep(sealing, sealed, (GDestroyNotify)tl_surveyed_free);
    return sealed;
}

GHashTable *tl_survey_spans(TlFinder *finder)
{
    g_autoptr(TlSurveyed) all = tl_surveyed_new(finder->work != NULL);
    g_auto(TlSealing) sealing;
    if (tl_sealing_begin(&sealing, finder->growth, "span survey", finder->work != NULL, finder->scope))
        tl_surveyed_add_all(all, seal_survey(finder, &sealing), NULL);
    survey_stretch(finder, sealing.rest, all);
    finder->n_spans = all->n_spans;
    if (finder->work)
        g_array_append_vals(finder->work, all->work->data, all->work->len);
    return g_hash_table_ref(all->groups);
}
