/* Silences of all busy tracks at once, as at a barrier or when the whole machine stalls. No single track need
 * find them unusual. Times are on the timeline's axis. */
#include "analysis/highlights/spread.h"
#include "analysis/highlights/waits.h"
#include "model/decoder.h"

/* A busy track has this part of the records, and so many. Together they have nearly all. */
#define BUSY_PART 100
#define LEAST_RECORDS 30
#define LEAST_BUSY_SHARE 0.9
/* The search steps through the scope in so many strides, and finds no shorter gap. */
#define N_STRIDES 4000
#define N_RUNS 64
#define RUN_LENGTH 128
/* A gap is a habit if more than this many are about as long. */
#define MOST_GAPS (TL_MAX_OTHER_PLACES + 1)
#define ALIKE 3
#define MANY_GAPS 200
/* Of random arrivals, each such step leaves about a tenth. */
#define TAIL_STEPS 5
#define EDGE_PART 50
#define LEAST_BESIDE 3

typedef struct {
    int64_t begin, end;
} Gap;

/* What a seal has of one trace: the gaps of at least `stride` that end by `until`. Zeros if it had no busy
 * tracks. */
typedef struct {
    GArray *busy; /* TlTrackPart; only their tracks are used */
    GArray *gaps;
    int64_t stride, until;
} Sealed;

typedef struct {
    TlFinder *finder;
    uint32_t trace_id;
    const TlAlignedTrace *aligned;
    GArray *busy; /* TlTrackPart */
    int64_t first, last;
    Gap *recent; /* for each busy track, its own gap that was last looked at */
    const TlSealing *sealing;
    Sealed *sealed; /* to fill in, or NULL */
} Group;

static int64_t length_of(Gap gap)
{
    return tl_time_subtract(gap.end, gap.begin);
}

static int64_t time_at(const Group *group, const TlTrackPart *part, uint64_t rank)
{
    return tl_time_add(tl_index_get(part->index, part->track, rank).time,
                       tl_aligned_shift(group->aligned, part->track));
}

static uint64_t rank_after(const Group *group, const TlTrackPart *part, int64_t time)
{
    uint64_t rank =
        tl_index_rank_after(part->index, part->track, tl_aligned_own_time(group->aligned, part->track, time));
    return CLAMP(rank, part->first, part->end);
}

static Gap own_gap_at(const Group *group, const TlTrackPart *part, int64_t time)
{
    uint64_t rank = rank_after(group, part, time);
    int64_t shift = tl_aligned_shift(group->aligned, part->track);
    TlCursor cursor = tl_index_cursor(part->index, part->track, rank - (rank > part->first));
    Gap gap = {INT64_MIN, INT64_MAX};
    TlEntry entry;
    if (rank > part->first && tl_cursor_next(&cursor, &entry))
        gap.begin = tl_time_add(entry.time, shift);
    if (rank < part->end && tl_cursor_next(&cursor, &entry))
        gap.end = tl_time_add(entry.time, shift);
    return gap;
}

/* From the last record of a busy track at or before `time` to the first after it. Once that is known to be
 * shorter than `least`, the other tracks are not asked. */
static Gap gap_at(const Group *group, int64_t time, int64_t least)
{
    Gap gap = {group->first, group->last};
    for (guint i = 0; i < group->busy->len && length_of(gap) >= least; i++) {
        Gap *own = &group->recent[i];
        if (time < own->begin || time >= own->end)
            *own = own_gap_at(group, &g_array_index(group->busy, TlTrackPart, i), time);
        gap = (Gap){MAX(gap.begin, own->begin), MIN(gap.end, own->end)};
    }
    return gap;
}

static int compare_busiest_first(const void *left_data, const void *right_data)
{
    const TlTrackPart *left = left_data;
    const TlTrackPart *right = right_data;
    return (left->end - left->first < right->end - right->first) -
           (left->end - left->first > right->end - right->first);
}

static bool find_busy_tracks(Group *group)
{
    const TlFinder *finder = group->finder;
    uint64_t total = 0;
    for (uint32_t track = 0; track < group->aligned->grouping->n_tracks; track++) {
        TlTrackPart part = tl_finder_track(finder, group->trace_id, track);
        total += part.end - part.first;
    }
    uint64_t in_busy = 0;
    for (uint32_t track = 0; track < group->aligned->grouping->n_tracks; track++) {
        TlTrackPart part = tl_finder_track(finder, group->trace_id, track);
        if (part.end - part.first < MAX(total / BUSY_PART, LEAST_RECORDS))
            continue;
        in_busy += part.end - part.first;
        int64_t first = time_at(group, &part, part.first);
        int64_t last = time_at(group, &part, part.end - 1);
        group->first = MIN(group->first, first);
        group->last = MAX(group->last, last);
        g_array_append_val(group->busy, part);
    }
    g_array_sort(group->busy, compare_busiest_first);
    return group->busy->len >= 2 && (double)in_busy >= LEAST_BUSY_SHARE * (double)total;
}

static TlNorm usual_gaps(const Group *group)
{
    g_auto(TlSpread) spread = {0};
    int64_t step = tl_time_subtract(group->last, group->first) / N_RUNS;
    int64_t time = group->first;
    for (int run = 0; run < N_RUNS; run++) {
        /* The gap that a run starts in is more likely a long one, so it does not count. */
        int64_t start = tl_time_add(group->first, run * step);
        time = start > time ? gap_at(group, start, 0).end : time;
        for (int i = 0; i < RUN_LENGTH && time < group->last; i++) {
            Gap gap = gap_at(group, time, 0);
            tl_spread_add(&spread, length_of(gap));
            time = gap.end;
        }
    }
    return tl_spread_norm(&spread, group->finder->n_records);
}

static int compare_longest_first(const void *left, const void *right)
{
    int64_t left_length = length_of(*(const Gap *)left);
    int64_t right_length = length_of(*(const Gap *)right);
    return (left_length < right_length) - (left_length > right_length);
}

static bool has_track(const GArray *parts, size_t track)
{
    for (guint i = 0; i < parts->len; i++) {
        if (g_array_index(parts, TlTrackPart, i).track == track)
            return true;
    }
    return false;
}

/* NULL unless the earlier snapshot's gaps are of the same tracks, and include all that are long enough now.
 */
static const Sealed *recall(const Group *group, int64_t stride)
{
    const GArray *traces = group->sealing->earlier;
    const Sealed *earlier = traces ? &g_array_index(traces, Sealed, group->trace_id) : NULL;
    if (!earlier || !earlier->busy || earlier->busy->len != group->busy->len || earlier->stride > stride)
        return NULL;
    for (guint i = 0; i < group->busy->len; i++) {
        uint32_t track = g_array_index(group->busy, TlTrackPart, i).track;
        if (!has_track(earlier->busy, tl_sealing_track_before(group->sealing, group->trace_id, track)))
            return NULL;
    }
    return earlier;
}

static GArray *copy_gaps(const GArray *gaps, int64_t least, int64_t until)
{
    GArray *copy = g_array_new(FALSE, FALSE, sizeof(Gap));
    for (guint i = 0; gaps && i < gaps->len; i++) {
        Gap gap = g_array_index(gaps, Gap, i);
        if (length_of(gap) >= least && gap.end <= until)
            g_array_append_val(copy, gap);
    }
    return copy;
}

static GArray *find_gaps(const Group *group, int64_t stride)
{
    const Sealed *earlier = recall(group, stride);
    GArray *gaps = copy_gaps(earlier ? earlier->gaps : NULL, stride, INT64_MAX);
    for (int64_t time = earlier ? MAX(earlier->until, group->first) : group->first; time < group->last;) {
        Gap gap = gap_at(group, time, stride);
        if (length_of(gap) >= stride)
            g_array_append_val(gaps, gap);
        time = MAX(gap.end, tl_time_add(time, stride));
    }
    if (group->sealed) {
        int64_t until = group->sealing->newly.until - 1;
        *group->sealed = (Sealed){g_array_ref(group->busy), copy_gaps(gaps, stride, until), stride, until};
    }
    g_array_sort(gaps, compare_longest_first);
    return gaps;
}

/* How many tracks are there on both sides of the gap. 0 if it is explained, or fewer than two were at work.
 */
static unsigned count_silent(const Group *group, Gap gap)
{
    int64_t length = length_of(gap);
    int64_t edge = MAX(group->finder->length / EDGE_PART, length / 4);
    if (tl_time_subtract(gap.begin, group->first) < edge || tl_time_subtract(group->last, gap.end) < edge)
        return 0;
    unsigned n_alive = 0;
    unsigned n_at_work = 0;
    for (guint i = 0; i < group->busy->len; i++) {
        const TlTrackPart *part = &g_array_index(group->busy, TlTrackPart, i);
        uint64_t rank = rank_after(group, part, gap.begin);
        if (rank == part->first || rank == part->end)
            continue;
        int64_t begin = tl_aligned_own_time(group->aligned, part->track, gap.begin);
        int64_t end = tl_time_add(begin, length);
        TlDoing doing = tl_doing(group->finder, part, 0, begin, end);
        uint16_t type = tl_index_get(part->index, part->track, rank).type;
        if (doing.main_state == TL_STATE_SLEEPING ||
            (doing.span && tl_name_sense(doing.span) >= TL_NAME_READS) ||
            group->aligned->trace->types[type].sampling != TL_SAMPLES_NOTHING ||
            tl_finder_has_loss(group->finder, group->trace_id, begin, end))
            return 0;
        n_alive++;
        n_at_work += rank - rank_after(group, part, tl_time_subtract(gap.begin, length)) >= LEAST_BESIDE &&
                     rank_after(group, part, tl_time_add(gap.end, length)) - rank >= LEAST_BESIDE;
    }
    return n_at_work >= 2 ? n_alive : 0;
}

/* Whether each is mostly the other. */
static bool coincide(Gap one, Gap other)
{
    int64_t overlap = length_of((Gap){MAX(one.begin, other.begin), MIN(one.end, other.end)});
    return overlap > MAX(length_of(one), length_of(other)) / 2;
}

static const char *say_covering_span(const Group *group, Gap gap)
{
    TlFinder *finder = group->finder;
    const TlSpans *spans = finder->spans[group->trace_id];
    for (uint32_t track = 0; track < group->aligned->grouping->n_tracks; track++) {
        int64_t begin = tl_aligned_own_time(group->aligned, track, gap.begin);
        Gap own = {begin, tl_time_add(begin, length_of(gap))};
        int64_t middle = tl_time_add(begin, length_of(gap) / 2);
        for (size_t depth = tl_spans_n_lanes(spans, track); depth-- > 0;) {
            TlInterval span;
            if (tl_lane_seek(tl_spans_lane(spans, track, depth), middle, &span) &&
                coincide(own, (Gap){span.begin, span.end}))
                return tl_say(finder, _(", during %s on %s"),
                              tl_say_name(finder, tl_spans_name(spans, span.label)),
                              tl_say_track(finder, group->trace_id, track));
        }
    }
    return NULL;
}

/* The event of another track that is nearest to the beginning of the gap, if one is near. */
static const char *say_first_event(const Group *group, Gap gap)
{
    TlFinder *finder = group->finder;
    int64_t nearest = length_of(gap) / 4;
    int64_t from = tl_time_subtract(gap.begin, length_of(gap) / 16 + 1);
    TlEventRef found = {.track = TL_NO_TRACK};
    for (uint32_t track = 0; track < group->aligned->grouping->n_tracks; track++) {
        TlTrackPart part = tl_finder_track(finder, group->trace_id, track);
        uint64_t rank = rank_after(group, &part, from);
        if (rank == part.end || has_track(group->busy, track))
            continue;
        TlEntry entry = tl_index_get(part.index, track, rank);
        int64_t distance = tl_time_subtract(time_at(group, &part, rank), gap.begin);
        if (part.index->type_is_event[entry.type] && ABS(distance) < nearest) {
            nearest = ABS(distance);
            found = (TlEventRef){entry, group->trace_id, track};
        }
    }
    if (found.track == TL_NO_TRACK)
        return "";
    g_autoptr(TlDecoder) decoder = tl_decoder_new(group->aligned->trace);
    const TlEvent *event = tl_decoder_decode(decoder, found.entry, TL_DECODE_LABEL | TL_DECODE_NO_WAIT);
    const char *text = g_str_has_prefix(event->label->str, event->name) ? event->label->str : event->name;
    return tl_say(finder, _(", just as the track “%s” logged “%s”"),
                  tl_say_track(finder, group->trace_id, found.track), tl_say_name(finder, text));
}

/* The silences of single tracks in a later gap are told by the row of the first. */
static void add_repeat(TlFinder *finder, TlHighlight *row, Gap gap)
{
    row->others[row->n_others++] = tl_place_of_time(gap.begin, gap.end);
    for (guint i = finder->found->len; i-- > 0;) {
        const TlHighlight *found = finder->found->pdata[i];
        if (found->kind == TL_HIGHLIGHT_SILENCE && found->has_track &&
            coincide(gap, (Gap){found->begin, found->end}))
            g_ptr_array_remove_index(finder->found, i);
    }
}

static TlHighlight *report(const Group *group, Gap gap, unsigned n_silent, double usual)
{
    TlFinder *finder = group->finder;
    const char *span = say_covering_span(group, gap);
    TlHighlight *row =
        tl_finder_add(finder, TL_HIGHLIGHT_SILENCE, tl_finder_score_delay(finder, length_of(gap), usual),
                      _("All %u busy tracks fell silent at once for %s%s."), n_silent,
                      tl_say_duration(finder, length_of(gap)), span ? span : say_first_event(group, gap));
    row->has_time = true;
    row->begin = gap.begin;
    row->end = gap.end;
    row->place = tl_place_of_time(gap.begin, gap.end);
    return row;
}

/* Where the search has met many gaps, the longest of them tell how fast the tail falls off. */
static double limit_of_chance(const Group *group, const GArray *gaps)
{
    if (gaps->len < MANY_GAPS)
        return usual_gaps(group).arrival_limit;
    double high = (double)length_of(g_array_index(gaps, Gap, MOST_GAPS));
    double lower = (double)length_of(g_array_index(gaps, Gap, MANY_GAPS / 2));
    return high + TAIL_STEPS * (high - lower);
}

static void search_group(const Group *group)
{
    int64_t stride = MAX(tl_time_subtract(group->last, group->first) / N_STRIDES, 1);
    g_autoptr(GArray) gaps = find_gaps(group, stride);
    if (gaps->len == 0)
        return;
    double usual = (double)(gaps->len > MOST_GAPS ? length_of(g_array_index(gaps, Gap, MOST_GAPS)) : stride);
    double limit = -1; /* costly, so it waits for a gap that passes all other tests */
    TlHighlight *row = NULL;
    for (guint i = 0; i < MIN(gaps->len, MOST_GAPS); i++) {
        Gap gap = g_array_index(gaps, Gap, i);
        if ((double)length_of(gap) <= ALIKE * usual ||
            !tl_finder_delay_matters(group->finder, length_of(gap)))
            break;
        unsigned n_silent = count_silent(group, gap);
        if (n_silent == 0)
            continue;
        limit = limit < 0 ? limit_of_chance(group, gaps) : limit;
        if ((double)length_of(gap) <= limit)
            break;
        if (row)
            add_repeat(group->finder, row, gap);
        else
            row = report(group, gap, n_silent, usual);
    }
    if (row && row->n_others > 0)
        tl_highlight_append(row, _("That happened %u times in all."), row->n_others + 1);
}

static void clear_sealed(void *data)
{
    Sealed *sealed = data;
    g_clear_pointer(&sealed->busy, g_array_unref);
    g_clear_pointer(&sealed->gaps, g_array_unref);
}

/* A Sealed for each trace, or NULL. */
static GArray *begin_seal(const TlFinder *finder, TlSealing *sealing)
{
    if (!tl_sealing_begin(sealing, finder->growth, "joint silences", 0, finder->scope))
        return NULL;
    tl_sealing_rest_on_events(sealing);
    GArray *sealed = g_array_new(FALSE, TRUE, sizeof(Sealed));
    g_array_set_clear_func(sealed, clear_sealed);
    tl_sealing_keep(sealing, g_array_set_size(sealed, finder->n_traces), (GDestroyNotify)g_array_unref);
    return sealed;
}

void tl_find_joint_silences(TlFinder *finder)
{
    g_auto(TlSealing) sealing;
    GArray *sealed = begin_seal(finder, &sealing);
    for (uint32_t id = 0; id < finder->n_traces && !tl_progress_is_cancelled(finder->progress); id++) {
        g_autoptr(GArray) busy = g_array_new(FALSE, FALSE, sizeof(TlTrackPart));
        Group group = {finder,    id,        finder->traces[id].aligned, busy,
                       INT64_MAX, INT64_MIN, .sealing = &sealing};
        group.sealed = sealed ? &g_array_index(sealed, Sealed, id) : NULL;
        bool is_busy = group.aligned->trace->timed && find_busy_tracks(&group);
        g_autofree Gap *recent = g_new0(Gap, busy->len + 1);
        group.recent = recent;
        if (is_busy)
            search_group(&group);
    }
}
