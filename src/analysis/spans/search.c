#include "analysis/spans/search.h"

#include "analysis/filter/missing-key.h"
#include "analysis/filter/span-tester.h"
#include "analysis/spans/choice.h"
#include "analysis/spans/spans-private.h"
#include "model/index/partial.h"

/* The search in one trace. A partial index keeps it. */
typedef struct {
    TlSpans *spans;
    TlIndex *records;
    TlSpanTester *tester;    /* while spans are judged */
    uint64_t *firsts;        /* for each track, the number of its first entry among those of all tracks */
    _Atomic uint32_t *marks; /* by that number, a bit for each event of a matching span */
} Part;

typedef struct {
    const TlSpans *spans;
    const TlSpan *span;
} SpanRef;

static size_t find_events(const void *data, TlEventRef events[2])
{
    const SpanRef *ref = data;
    TlSpanEvents ends = tl_spans_events(ref->spans, ref->span);
    events[0] = (TlEventRef){.entry = ends.begin, .track = ref->span->track};
    events[1] = (TlEventRef){.entry = ends.end, .track = ends.end_track};
    return ends.has_end ? 2 : 1;
}

static uint64_t number_of(const Part *part, size_t track, TlEntry entry)
{
    return part->firsts[track] + tl_index_rank_of(part->spans->grouping->index, track, entry);
}

static bool test_span(uint32_t trace_id, const TlSpan *span, unsigned worker, void *data)
{
    const Part *part = ((Part **)data)[trace_id];
    const TlInterval *interval = &span->interval;
    SpanRef ref = {part->spans, span};
    TlTestedSpan tested = {tl_spans_name(part->spans, interval->label),        span->track, interval->open,
                           tl_interval_length(interval->begin, interval->end), find_events, &ref};
    return tl_span_tester_test(part->tester, worker, &tested);
}

typedef struct {
    const Part *part;
    const TlSpanChoice *choice;
    int64_t least_change; /* of any track */
} Marking;

/* Marks the events of the chosen spans, as far back as the events are selected again. */
static void mark_track(size_t track, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Marking *marking = data;
    const Part *part = marking->part;
    for (uint32_t depth = 0; depth < tl_spans_n_lanes(part->spans, track); depth++) {
        const TlLane *lane = tl_span_choice_lane(marking->choice, track, depth);
        /* A span that does not nest may end on any track. */
        int64_t from = marking->choice->changed_from && tl_spans_lane_nests(part->spans, track, depth)
                           ? marking->choice->changed_from[track]
                           : marking->least_change;
        TlSpan span = {.track = (uint32_t)track, .depth = depth};
        for (bool more = lane && tl_lane_seek(lane, from, &span.interval); more;
             more = tl_lane_step(lane, &span.interval)) {
            TlEventRef events[2];
            for (size_t i = find_events(&(SpanRef){part->spans, &span}, events); i-- > 0;) {
                uint64_t number = number_of(part, events[i].track, events[i].entry);
                part->marks[number / 32] |= 1U << number % 32;
            }
        }
    }
}

static void mark_events(const Part *part, const TlSpanChoice *choice)
{
    const TlIndex *index = part->spans->grouping->index;
    Marking marking = {part, choice, choice->changed_from ? INT64_MAX : INT64_MIN};
    for (size_t track = 0; choice->changed_from && track < index->n_tracks; track++) {
        int64_t first = tl_index_get(index, track, 0).time;
        marking.least_change = MIN(marking.least_change, MAX(choice->changed_from[track], first));
    }
    tl_parallel_for(index->n_tracks, mark_track, &marking);
}

static uint32_t keep_marked(const TlEntry *entries, unsigned count, size_t track,
                            unsigned worker G_GNUC_UNUSED, void *data)
{
    const Part *part = data;
    bool has_records = tl_index_count(part->records, track) > 0 || tl_index_is_partial(part->records);
    uint64_t number = number_of(part, track, entries[0]);
    TlCursor cursor = tl_index_cursor(part->spans->grouping->index, track, number - part->firsts[track]);
    uint32_t kept = 0;
    TlEntry entry;
    for (unsigned i = 0; i < count && tl_cursor_next(&cursor, &entry); number++) {
        if (entry.locator != entries[i].locator || entry.time != entries[i].time)
            continue;
        bool keeps = (part->marks[number / 32] >> number % 32 & 1) ||
                     (has_records && tl_index_contains(part->records, track, entry));
        kept |= (uint32_t)keeps << i++;
    }
    return kept;
}

static void clear_part(void *data)
{
    Part *part = data;
    g_clear_pointer(&part->tester, tl_span_tester_free);
    tl_spans_unref(part->spans);
    tl_index_unref(part->records);
    g_free(part->firsts);
    g_free(part->marks);
}

static void unref_part(void *part)
{
    g_atomic_rc_box_release_full(part, clear_part);
}

static Part *new_part(TlSpans *spans, TlIndex *records, TlSpanTester *tester)
{
    size_t n_tracks = spans->grouping->n_tracks;
    uint64_t *firsts = g_new0(uint64_t, n_tracks + 1);
    for (size_t track = 0; track < n_tracks; track++)
        firsts[track + 1] = firsts[track] + tl_index_count(spans->grouping->index, track);
    Part part = {tl_spans_ref(spans), tl_index_ref(records), tester, firsts,
                 g_malloc0_n(firsts[n_tracks] / 32 + 1, sizeof(uint32_t))};
    return g_atomic_rc_box_dup(sizeof part, &part);
}

static TlIndex *select_events(const TlSpanSearch *search, Part *part, const TlTimeline *chosen,
                              size_t trace_id, TlProgress *progress, GError **error)
{
    const TlAlignedTrace *aligned = &chosen->traces[trace_id];
    const TlSpanChoice *choice = tl_span_choice_of(aligned);
    mark_events(part, choice);
    bool has_spans = choice->count > 0;
    bool has_range = search->from != INT64_MIN || search->to != INT64_MAX;
    g_autofree uint8_t *verdicts = g_malloc(aligned->trace->n_types + 1);
    for (size_t type = 0; type < aligned->trace->n_types; type++) {
        uint64_t n_records = tl_index_type_count(part->records, (uint16_t)type);
        bool has_all = !has_range && n_records == tl_index_type_count(aligned->index, (uint16_t)type);
        bool may_match =
            has_range || n_records > 0 || (has_spans && tl_spans_use_type(part->spans, (uint16_t)type));
        verdicts[type] = has_all ? TL_VERDICT_KEEP : may_match ? TL_VERDICT_ASK : TL_VERDICT_DROP;
    }
    if (choice->changed_from)
        return tl_past_select_among(&search->pasts[trace_id], choice->changed_from, aligned->index, verdicts,
                                    keep_marked, part, progress, error);
    int64_t from = search->from;
    int64_t to = search->to;
    tl_aligned_own_range(aligned, &from, &to);
    return tl_index_select_range_among(aligned->index, from, to, g_steal_pointer(&verdicts), keep_marked,
                                       g_atomic_rc_box_acquire(part), unref_part, progress, error);
}

static TlTimeline *judge_spans(const TlSpanSearch *search, TlSpans *const *spans, TlProgress *progress,
                               GError **error)
{
    size_t n_traces = search->shown->n_traces;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(unref_part);
    for (size_t i = 0; i < n_traces; i++) {
        TlSpanTester *tester = tl_span_tester_new(search->filter, &search->shown->traces[i], error);
        if (!tester)
            return NULL;
        g_ptr_array_add(parts, new_part(spans[i], search->records->traces[i].index, tester));
    }
    TlSpanChoosing request = {search->shown, search->from, search->to,   spans,
                              test_span,     parts->pdata, search->pasts};
    g_autoptr(TlTimeline) chosen = tl_spans_choose(&request, progress, error);
    if (!chosen)
        return NULL;
    g_autofree TlAlignedTrace *traces = g_memdup2(chosen->traces, n_traces * sizeof *traces);
    g_autoptr(GPtrArray) indexes = g_ptr_array_new_with_free_func((GDestroyNotify)tl_index_unref);
    for (size_t i = 0; i < n_traces; i++) {
        Part *part = parts->pdata[i];
        if (!tl_span_tester_check(part->tester, error))
            return NULL;
        g_clear_pointer(&part->tester, tl_span_tester_free);
        traces[i].index = select_events(search, part, chosen, i, progress, error);
        if (!traces[i].index)
            return NULL;
        g_ptr_array_add(indexes, traces[i].index);
    }
    return tl_timeline_new(traces, n_traces);
}

/* For a filter that is about spans only if no record matches, when none does in the range. If no span there
 * matches either, both readings give the same, and the rest of the traces need not be searched. */
static bool is_about_records(const TlSpanSearch *search, const TlTimeline *found, TlProgress *progress)
{
    uint64_t n_spans = 0;
    for (size_t i = 0; i < found->n_traces; i++)
        n_spans += tl_span_choice_of(&found->traces[i])->count;
    if (n_spans == 0)
        return search->from != INT64_MIN || search->to != INT64_MAX;
    for (size_t i = 0; i < found->n_traces; i++) {
        if (tl_index_has_any(search->records->traces[i].index, progress))
            return true;
    }
    return false;
}

/* For a filter that no record matches. If it has seen every event, a word can only be in a span's name. */
static bool is_word_in_no_span(const TlSpanSearch *search, TlSpans *const *spans)
{
    bool is_absent = search->from == INT64_MIN && search->to == INT64_MAX;
    for (size_t i = 0; is_absent && i < search->shown->n_traces; i++) {
        const TlAlignedTrace *shown = &search->shown->traces[i];
        is_absent = shown->index == shown->grouping->index &&
                    tl_filter_is_word_in_no_name(search->filter, tl_spans_names(spans[i]),
                                                 tl_spans_n_names(spans[i]));
    }
    return is_absent;
}

bool tl_spans_search(const TlSpanSearch *search, TlTimeline **found, TlProgress *progress, GError **error)
{
    *found = NULL;
    const TlFilter *filter = search->filter;
    bool lacks_records = tl_filter_may_need_whole_span(filter);
    for (size_t i = 0; lacks_records && i < search->records->n_traces; i++)
        lacks_records = !tl_index_shows_any(search->records->traces[i].index);
    bool asks_for_spans = false;
    if (!tl_filter_find_span_key(filter, search->keys, &asks_for_spans, progress, error))
        return false;
    if (!lacks_records && !asks_for_spans && !tl_filter_names_only_span(filter, search->keys->whole, NULL, 0))
        return true;
    TlSpans *const *spans = search->get_spans(search->data, error);
    if (!spans)
        return false;
    bool has_spans = false;
    for (size_t i = 0; i < search->keys->whole->n_traces; i++) {
        if (tl_spans_count(spans[i]) == 0)
            continue;
        has_spans = true;
        asks_for_spans |= tl_filter_names_only_span(filter, search->keys->whole, tl_spans_names(spans[i]),
                                                    tl_spans_n_names(spans[i]));
    }
    if (!has_spans || !(asks_for_spans || (lacks_records && !is_word_in_no_span(search, spans))))
        return true;
    g_autoptr(TlTimeline) judged = judge_spans(search, spans, progress, error);
    if (!judged)
        return false;
    bool is_about_spans = asks_for_spans || !is_about_records(search, judged, progress);
    if (!tl_progress_check(progress, error))
        return false;
    *found = is_about_spans ? g_steal_pointer(&judged) : NULL;
    return true;
}
