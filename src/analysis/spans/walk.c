#include "analysis/spans/walk.h"

#include "analysis/spans/choice.h"
#include "analysis/spans/spans-private.h"
#include "analysis/type-scan.h"
#include "base/units.h"

#include <glib/gi18n.h>

#define SPANS_PER_CHECK 65536
#define FLOAT_MARGIN 0.9999F /* more than a float is rounded by */

/* An event that the filter keeps, as a span refers to it. */
typedef struct {
    int64_t time;
    uint8_t tie;
} Kept;

typedef struct {
    const TlScope *scope;
    uint32_t number;
    const TlAlignedTrace *aligned;
    const TlSpans *spans;
    int64_t from, to, shift; /* of the track at hand */
    int64_t start;           /* `from`, or a later first end */
    const TlSpanWalkOptions *options;
    const TlSpanChoice *choice; /* or NULL */
    bool filtered;              /* by its events, without a choice */
    GPtrArray *kept_by_rule;    /* of matched events: for each rule, and last for the spans with ids */
    TlSpanFunc visit;
    void *data;
    TlProgress *progress;
} Walk;

static bool is_before(const GArray *kept, size_t at, Kept wanted)
{
    const Kept *item = &g_array_index(kept, Kept, at);
    return item->time < wanted.time || (item->time == wanted.time && item->tie < wanted.tie);
}

/* Searches in doubling steps from `*hint`, where the last search ended, since the times that are asked for
 * mostly ascend. The hint starts at 0. */
static bool is_kept(const GArray *kept, size_t *hint, Kept wanted)
{
    size_t low = *hint > 0 && !is_before(kept, *hint - 1, wanted) ? 0 : *hint;
    size_t step = 1;
    for (; low + step <= kept->len && is_before(kept, low + step - 1, wanted); step *= 2)
        low += step;
    while ((step /= 2) > 0) {
        if (low + step <= kept->len && is_before(kept, low + step - 1, wanted))
            low += step;
    }
    *hint = low;
    return low < kept->len && g_array_index(kept, Kept, low).time == wanted.time &&
           g_array_index(kept, Kept, low).tie == wanted.tie;
}

static GArray *kept_on_track(const Walk *walk, size_t track)
{
    const TlIndex *whole = walk->spans->grouping->index;
    const TlIndex *part = walk->aligned->index;
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(Kept));
    TlCursor all = tl_index_cursor(whole, track, tl_index_rank(whole, track, walk->start));
    TlCursor some = tl_index_cursor(part, track, tl_index_rank(part, track, walk->start));
    TlTies ties = {0};
    for (TlEntry wanted; tl_cursor_next(&some, &wanted) && wanted.time <= walk->to;) {
        Kept item = {.time = wanted.time};
        for (TlEntry entry; tl_cursor_next(&all, &entry);) {
            item.tie = tl_ties_next(&ties, entry.time);
            if (entry.locator == wanted.locator)
                break;
        }
        g_array_append_val(kept, item);
    }
    return kept;
}

typedef struct {
    const TlIndex *part;
    GArray *kept;
    TlTies ties;
} RuleScan;

static void read_verdict(TlDecoder *decoder G_GNUC_UNUSED, const TlEventRef *event, void *item, void *data)
{
    *(bool *)item = tl_index_contains(((const RuleScan *)data)->part, event->track, event->entry);
}

static void apply_verdict(const TlEventRef *event, const void *item, void *data)
{
    RuleScan *scan = data;
    Kept kept = {event->entry.time, tl_ties_next(&scan->ties, event->entry.time)};
    if (*(const bool *)item)
        g_array_append_val(scan->kept, kept);
}

static int64_t first_end(const Walk *walk, size_t track)
{
    const int64_t *const *ends = walk->options->first_ends;
    if (walk->options->ends)
        return tl_aligned_own_time(walk->aligned, track, walk->options->ends->from);
    return ends && ends[walk->number] ? ends[walk->number][track] : INT64_MIN;
}

/* The least of the tracks that have spans from matching. */
static int64_t first_matched_end(const Walk *walk)
{
    int64_t first = INT64_MAX;
    for (size_t track = 0; track < walk->aligned->grouping->n_tracks; track++) {
        for (size_t depth = 0; depth < tl_spans_n_lanes(walk->spans, track); depth++) {
            if (!tl_spans_lane_nests(walk->spans, track, depth))
                first = MIN(first, first_end(walk, track));
        }
    }
    return first;
}

static bool find_kept_across_tracks(const Walk *walk, GError **error)
{
    const TlSpans *spans = walk->spans;
    TlScanRange range = {walk->scope->from, walk->scope->to};
    tl_aligned_own_range(walk->aligned, &range.from, &range.to);
    int64_t first = first_matched_end(walk);
    range.from = MAX(range.from, first);
    for (size_t i = 0; i <= spans->n_own; i++) {
        RuleScan state = {.part = walk->aligned->index, .kept = g_array_new(FALSE, FALSE, sizeof(Kept))};
        g_ptr_array_add(walk->kept_by_rule, state.kept);
        g_autofree bool *types = tl_spans_types_to_match(spans, i < spans->n_own ? &spans->own[i] : NULL);
        TlTypeScan scan = {spans->trace, spans->grouping, types,         NULL,   N_("Filtering spans"),
                           sizeof(bool), read_verdict,    apply_verdict, &state, .range = &range};
        if (types && range.from <= range.to && !tl_type_scan_run(&scan, walk->progress, error))
            return false;
    }
    return true;
}

/* `kept` knows only the events in the range. A lane has at most two spans that reach beyond it. */
static bool filter_keeps(const Walk *walk, const TlSpanVisit *visit, const GArray *kept, size_t hints[2])
{
    const TlInterval *span = &visit->span.interval;
    if (!visit->is_cut && span->begin >= walk->start)
        return is_kept(kept, &hints[0], (Kept){span->begin, span->begin_tie}) ||
               (!span->open && is_kept(kept, &hints[1], (Kept){span->end, span->end_tie}));
    return tl_spans_pass_filter(walk->spans, &visit->span, walk->aligned);
}

/* The chosen spans of a lane that are still to come. */
typedef struct {
    const TlLane *lane;
    TlInterval next;
    bool more;
} Chosen;

static bool is_chosen(Chosen *chosen, const TlInterval *span)
{
    while (chosen->more && chosen->next.end < span->end)
        chosen->more = tl_lane_step(chosen->lane, &chosen->next);
    if (!chosen->more || !tl_is_same_span(&chosen->next, span))
        return false;
    chosen->more = tl_lane_step(chosen->lane, &chosen->next);
    return true;
}

/* From the first span of a leaf, goes on to the first leaf that may have one as long as `floor`. */
static bool skip_short(const TlLane *lane, int64_t floor, int64_t to, TlInterval *span)
{
    uint64_t leaf = span->position / TL_LANE_LEAF_SIZE;
    while (tl_lane_leaf(lane, leaf)->node.longest < (float)floor * FLOAT_MARGIN) {
        if (tl_lane_leaf(lane, leaf)->node.last > to || ++leaf == lane->n_leaves)
            return false;
    }
    *span = tl_lane_leaf_get(lane, leaf, 0);
    return true;
}

/* Catches up by seeking, where spans were passed over. */
static int64_t self_time(const Walk *walk, TlSelfTimer *timer, const TlInterval *span)
{
    if (timer->has_child && timer->child.end < span->begin &&
        (walk->choice || walk->options->floors || walk->start > walk->from))
        timer->has_child = tl_lane_seek(timer->below, MAX(span->begin, walk->from), &timer->child);
    return tl_self_timer_next(timer, span);
}

static void walk_lane(const Walk *walk, TlSpanVisit *visit, const GArray *kept, unsigned worker)
{
    const TlLane *lane = tl_spans_lane(walk->spans, visit->span.track, visit->span.depth);
    TlSelfTimer timer =
        tl_self_timer(walk->spans, visit->span.track, visit->span.depth, walk->from, walk->to);
    TlInterval *span = &visit->span.interval;
    size_t hints[2] = {0};
    const int64_t *floors = walk->options->floors;
    const TlStretch *ends = walk->options->ends;
    Chosen chosen = {.lane = walk->choice
                                 ? tl_span_choice_lane(walk->choice, visit->span.track, visit->span.depth)
                                 : NULL};
    chosen.more = chosen.lane && tl_lane_seek(chosen.lane, walk->start, &chosen.next);
    for (bool more = tl_lane_seek(lane, walk->start, span); more && span->begin <= walk->to;
         more = tl_lane_step(lane, span)) {
        if (span->position % SPANS_PER_CHECK == 0 && tl_progress_is_cancelled(walk->progress))
            return;
        if (floors && span->position % TL_LANE_LEAF_SIZE == 0 &&
            (!skip_short(lane, floors[worker], walk->to, span) || span->begin > walk->to))
            return;
        if ((walk->choice && !chosen.more) ||
            (ends && tl_stretch_ends_by(*ends, tl_time_add(span->end, walk->shift))))
            return;
        if ((walk->choice && !is_chosen(&chosen, span)) ||
            (floors && tl_interval_length(span->begin, span->end) < floors[worker]))
            continue;
        visit->is_cut = span->begin < walk->from || span->end > walk->to;
        bool only_touches = visit->is_cut && (span->end == walk->from || span->begin == walk->to);
        if ((span->open && !walk->options->with_open) || only_touches ||
            (kept && !filter_keeps(walk, visit, kept, hints)))
            continue;
        visit->begin = tl_time_add(span->begin, walk->shift);
        visit->duration = tl_interval_length(span->begin, span->end);
        visit->inside = tl_interval_overlap(span, walk->from, walk->to);
        visit->self = walk->options->without_self ? 0 : self_time(walk, &timer, span);
        walk->visit(visit, worker, walk->data);
    }
}

static void walk_track(size_t track, unsigned worker, void *data)
{
    Walk own_copy = *(const Walk *)data;
    Walk *walk = &own_copy;
    walk->from = tl_aligned_own_time(walk->aligned, track, walk->scope->from);
    walk->to = tl_aligned_own_time(walk->aligned, track, walk->scope->to);
    walk->start = MAX(walk->from, first_end(walk, track));
    walk->shift = tl_aligned_shift(walk->aligned, track);
    size_t n_lanes = tl_spans_n_lanes(walk->spans, track);
    tl_progress_advance(walk->progress, 1);
    if (n_lanes == 0 || !tl_scope_has_track(walk->scope, walk->number, track))
        return;
    g_autoptr(GArray) on_track = walk->filtered ? kept_on_track(walk, track) : NULL;
    for (uint32_t depth = 0; depth < n_lanes; depth++) {
        const TlSpanLane *lane = tl_spans_lane_at(walk->spans, track, depth);
        bool across = walk->filtered && lane->chart == TL_MATCHED_CHART;
        size_t rule = lane->own ? (size_t)(lane->own - walk->spans->own) : walk->spans->n_own;
        TlSpanVisit visit = {.trace_id = walk->number, .span = {.track = (uint32_t)track, .depth = depth}};
        walk_lane(walk, &visit, across ? walk->kept_by_rule->pdata[rule] : on_track, worker);
    }
}

bool tl_spans_walk(const TlScope *scope, TlSpans *const *spans, TlSpanFunc visit, void *data,
                   TlProgress *progress, GError **error)
{
    return tl_spans_walk_with(scope, spans, &(TlSpanWalkOptions){0}, visit, data, progress, error);
}

bool tl_spans_walk_with(const TlScope *scope, TlSpans *const *spans, const TlSpanWalkOptions *options,
                        TlSpanFunc visit, void *data, TlProgress *progress, GError **error)
{
    for (uint32_t number = 0; number < scope->timeline->n_traces; number++) {
        const TlAlignedTrace *aligned = &scope->timeline->traces[number];
        g_return_val_if_fail(spans[number]->grouping == aligned->grouping, false);
        g_autoptr(GPtrArray) kept_by_rule = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        Walk walk = {scope,
                     number,
                     aligned,
                     spans[number],
                     .options = options,
                     .choice = tl_span_choice_of(aligned),
                     .kept_by_rule = kept_by_rule,
                     .visit = visit,
                     .data = data,
                     .progress = progress};
        walk.filtered = !walk.choice && tl_spans_are_filtered(walk.spans, aligned);
        if (walk.filtered && !find_kept_across_tracks(&walk, error))
            return false;
        tl_progress_begin(progress, "Measuring spans", aligned->grouping->n_tracks);
        tl_parallel_for(aligned->grouping->n_tracks, walk_track, &walk);
    }
    return tl_progress_check(progress, error);
}
