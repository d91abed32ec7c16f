#include "analysis/stats/growing.h"

#include "analysis/past.h"
#include "analysis/spans/compare.h"
#include "analysis/stats/stats-private.h"

/* The lag shrinks by this part with each table. */
#define LAG_DECAY 64

struct TlStatsMemory {
    TlStatsBy by;
    TlScope scope;     /* it has a reference to the timeline, and `masks` for its tracks */
    GPtrArray *masks;  /* or NULL */
    GPtrArray *spans;  /* TlSpans, for the table by span */
    int64_t sealed;    /* the sums are of the events, and of the ends of spans, before this time */
    int64_t lag;       /* how far that stays behind the settled time, since something has come later */
    GPtrArray *counts; /* see tl_stats_count() */
    TlGroups *samples; /* TlSpanSample, all sealed */
};

TlStatsMemory *tl_stats_memory_ref(TlStatsMemory *memory)
{
    return g_atomic_rc_box_acquire(memory);
}

static void clear_memory(void *data)
{
    TlStatsMemory *memory = data;
    if (memory->samples)
        tl_groups_clear(memory->samples);
    g_aligned_free(memory->samples);
    g_clear_pointer(&memory->counts, g_ptr_array_unref);
    g_clear_pointer(&memory->masks, g_ptr_array_unref);
    g_ptr_array_unref(memory->spans);
    tl_timeline_unref(memory->scope.timeline);
}

void tl_stats_memory_unref(TlStatsMemory *memory)
{
    g_atomic_rc_box_release_full(memory, clear_memory);
}

static TlStatsMemory *new_memory(const TlScope *scope, TlStatsBy by, TlSpans *const *spans)
{
    TlStatsMemory *memory = g_atomic_rc_box_new0(TlStatsMemory);
    memory->by = by;
    memory->scope =
        (TlScope){tl_timeline_ref(scope->timeline), scope->from, scope->to, .only_trace = scope->only_trace};
    memory->spans = g_ptr_array_new_with_free_func((GDestroyNotify)tl_spans_unref);
    memory->masks = scope->tracks ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (size_t i = 0; i < scope->timeline->n_traces; i++) {
        if (by == TL_STATS_SPAN)
            g_ptr_array_add(memory->spans, tl_spans_ref(spans[i]));
        if (scope->tracks)
            g_ptr_array_add(memory->masks,
                            g_memdup2(scope->tracks[i], scope->timeline->traces[i].grouping->n_tracks));
    }
    memory->scope.tracks = scope->tracks ? (const bool *const *)memory->masks->pdata : NULL;
    return memory;
}

/* INT64_MAX if no trace grows. */
static int64_t settled_time(const TlTimeline *timeline)
{
    int64_t settled = INT64_MAX;
    for (const TlAlignedTrace *aligned = timeline->traces; aligned < timeline->traces + timeline->n_traces;
         aligned++) {
        if (aligned->trace->is_growing)
            settled =
                MIN(settled, tl_time_add(MIN(aligned->trace->settled, aligned->trace->end), aligned->shift));
    }
    return settled;
}

/* On the axis: before this, the track has what it had for the earlier sums. */
static int64_t track_same_until(const TlStatsMemory *memory, const TlStatsMemory *earlier, size_t trace_id,
                                size_t track, size_t before)
{
    const TlAlignedTrace *aligned = &memory->scope.timeline->traces[trace_id];
    bool counts = tl_scope_has_track(&memory->scope, trace_id, track);
    if (before != TL_NEW_TRACK && counts != tl_scope_has_track(&earlier->scope, trace_id, before))
        return INT64_MIN;
    if (!counts || before == TL_NEW_TRACK) /* whose entries are all new */
        return INT64_MAX;
    int64_t sealed = tl_aligned_own_time(aligned, track, earlier->sealed);
    if (memory->by == TL_STATS_SPAN) {
        TlSpanTracks tracks = {memory->spans->pdata[trace_id], earlier->spans->pdata[trace_id], track,
                               before};
        return tl_time_add(tl_closed_spans_same_until(tracks, sealed), tl_aligned_shift(aligned, track));
    }
    /* A span that matches a search brings its begin with it, however long ago that was. */
    const TlIndex *index = earlier->scope.timeline->traces[trace_id].index;
    return tl_index_rank(aligned->index, track, sealed) == tl_index_rank(index, before, sealed) ? INT64_MAX
                                                                                                : INT64_MIN;
}

/* The same for all tracks. Adds to `numbers`, for each trace, the number that each earlier track has now. */
static int64_t same_until(const TlStatsMemory *memory, const TlStatsGrowth *growth, GPtrArray *numbers)
{
    const TlStatsMemory *earlier = growth->earlier;
    const TlScope *scope = &memory->scope;
    if (!earlier || earlier->by != memory->by || earlier->scope.from != scope->from ||
        earlier->scope.to != scope->to || earlier->scope.timeline->n_traces != scope->timeline->n_traces)
        return INT64_MIN;
    int64_t until = growth->changed_from;
    for (size_t i = 0; until >= earlier->sealed && i < scope->timeline->n_traces; i++) {
        const TlGrouping *grouping = scope->timeline->traces[i].grouping;
        const TlGrouping *earlier_grouping = earlier->scope.timeline->traces[i].grouping;
        g_autofree size_t *tracks = tl_past_find_tracks(grouping, earlier_grouping);
        if (!tracks || (memory->by == TL_STATS_SPAN &&
                        !tl_spans_continue(memory->spans->pdata[i], earlier->spans->pdata[i])))
            return INT64_MIN;
        g_ptr_array_add(numbers, tl_past_invert(tracks, grouping, earlier_grouping));
        for (size_t track = 0; track < grouping->n_tracks; track++) {
            int64_t own = track_same_until(memory, earlier, i, track, tracks[track]);
            until = MIN(until, own);
        }
    }
    return until;
}

/* Chooses the time to seal, and returns the memory to carry on from, or NULL. */
static const TlStatsMemory *plan(TlStatsMemory *memory, const TlStatsGrowth *growth, GPtrArray *numbers)
{
    const TlStatsMemory *earlier = growth->earlier;
    int64_t until = same_until(memory, growth, numbers);
    bool holds = until > INT64_MIN && until >= earlier->sealed;
    if (holds)
        memory->lag = earlier->lag - earlier->lag / LAG_DECAY;
    else if (until > INT64_MIN)
        memory->lag = tl_time_add(earlier->lag, tl_time_subtract(earlier->sealed, until));
    memory->sealed = tl_time_subtract(settled_time(memory->scope.timeline), memory->lag);
    memory->sealed = MAX(memory->sealed, holds ? earlier->sealed : INT64_MIN + 1);
    return holds ? earlier : NULL;
}

static GPtrArray *count_between(const TlStatsMemory *memory, int64_t from, int64_t to, TlProgress *progress,
                                GError **error)
{
    TlScope part = memory->scope;
    part.from = MAX(part.from, from);
    part.to = MIN(part.to, to);
    return tl_stats_count(&part, memory->by == TL_STATS_TYPE, progress, error);
}

/* `numbers` is NULL, or gives the tracks of `part` the numbers of those of `sums`. */
static void add_counts(GPtrArray *sums, const GPtrArray *part, const GPtrArray *numbers, bool by_type)
{
    for (guint trace_id = 0; trace_id < part->len; trace_id++) {
        const GArray *counts = part->pdata[trace_id];
        for (guint item = 0; item < counts->len; item++) {
            TlEventCount events = g_array_index(counts, TlEventCount, item);
            if (events.count == 0)
                continue;
            if (numbers)
                events.place.track = (uint32_t)((const size_t *)numbers->pdata[trace_id])[events.place.track];
            tl_event_count_add(&g_array_index((GArray *)sums->pdata[trace_id], TlEventCount,
                                              by_type ? item : events.place.track),
                               &events);
        }
    }
}

static TlTable *carry_counts_on(TlStatsMemory *memory, const TlStatsMemory *earlier, const GPtrArray *numbers,
                                TlProgress *progress, GError **error)
{
    bool by_type = memory->by == TL_STATS_TYPE;
    memory->counts =
        count_between(memory, earlier ? earlier->sealed : INT64_MIN, memory->sealed - 1, progress, error);
    g_autoptr(GPtrArray) all =
        memory->counts ? count_between(memory, memory->sealed, INT64_MAX, progress, error) : NULL;
    if (!all)
        return NULL;
    if (earlier)
        add_counts(memory->counts, earlier->counts, numbers, by_type);
    add_counts(all, memory->counts, NULL, by_type);
    return tl_stats_table_of_counts(&memory->scope, by_type, all);
}

static TlTable *carry_spans_on(TlStatsMemory *memory, const TlStatsMemory *earlier, const GPtrArray *numbers,
                               TlProgress *progress, GError **error)
{
    TlSpans *const *spans = (TlSpans *const *)memory->spans->pdata;
    memory->samples = g_aligned_alloc0(1, sizeof(TlGroups), _Alignof(TlGroups));
    TlSpanStretch newly = {earlier ? earlier->sealed : INT64_MIN, memory->sealed,
                           earlier ? earlier->samples : NULL, numbers};
    if (!tl_span_samples_carry_on(memory->samples, &memory->scope, spans, &newly, progress, error))
        return NULL;
    tl_span_samples_seal(memory->samples);
    g_auto(TlGroups) all = {0};
    TlSpanStretch rest = {memory->sealed, INT64_MAX, memory->samples, NULL};
    if (!tl_span_samples_carry_on(&all, &memory->scope, spans, &rest, progress, error))
        return NULL;
    return tl_stats_table_of_samples(&memory->scope, &all);
}

TlTable *tl_stats_carry_on(const TlScope *scope, TlStatsBy by, TlBreakdown fields, TlSpans *const *spans,
                           TlSched *const *sched, TlStatsGrowth *growth, TlProgress *progress, GError **error)
{
    growth->next = NULL;
    if (!tl_stats_can_break_down(by) || fields.split_by || fields.per || !scope->timeline->timed ||
        settled_time(scope->timeline) == INT64_MAX)
        return tl_stats_break_down(scope, by, fields, spans, sched, progress, error);
    g_autoptr(TlStatsMemory) memory = new_memory(scope, by, spans);
    g_autoptr(GPtrArray) numbers = g_ptr_array_new_with_free_func(g_free);
    const TlStatsMemory *earlier = plan(memory, growth, numbers);
    TlTable *table =
        (by == TL_STATS_SPAN ? carry_spans_on : carry_counts_on)(memory, earlier, numbers, progress, error);
    table = tl_stats_finish(table, scope, by, progress, error);
    growth->next = table ? g_steal_pointer(&memory) : NULL;
    return table;
}
