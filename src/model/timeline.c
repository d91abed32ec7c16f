#include "model/timeline.h"

#include "model/same-threads.h"

static void widen(TlTimeline *timeline, int64_t begin, int64_t end, int64_t shift)
{
    timeline->begin = MIN(timeline->begin, tl_time_add(begin, shift));
    timeline->end = MAX(timeline->end, tl_time_add(end, shift));
}

/* A slew moves the start of the timeline, and so all times shown, only if it takes an event there. */
static void widen_for_slews(TlTimeline *timeline, const TlAlignedTrace *aligned)
{
    const TlIndex *index = aligned->grouping->index;
    for (size_t track = 0; track < aligned->grouping->n_tracks; track++) {
        uint64_t first = tl_index_rank(index, track, aligned->trace->begin);
        uint64_t count = tl_index_count(index, track);
        if (first < count)
            widen(timeline, tl_index_get(index, track, first).time,
                  tl_index_get(index, track, count - 1).time, tl_aligned_shift(aligned, track));
    }
}

TlTimeline *tl_timeline_new(const TlAlignedTrace *traces, size_t n_traces)
{
    TlTimeline *timeline = g_atomic_rc_box_new(TlTimeline);
    *timeline =
        (TlTimeline){g_memdup2(traces, n_traces * sizeof *traces), n_traces, INT64_MAX, INT64_MIN, true,
                     tl_same_threads_new(traces, n_traces)};
    for (const TlAlignedTrace *aligned = traces; aligned < traces + n_traces; aligned++) {
        tl_trace_ref(aligned->trace);
        tl_grouping_ref(aligned->grouping);
        tl_index_ref(aligned->index);
        tl_titles_ref(aligned->titles);
        if (aligned->chosen_spans)
            g_bytes_ref(aligned->chosen_spans);
        timeline->timed &= aligned->trace->timed;
        if (tl_index_total(aligned->trace->grouping->index) > 0)
            widen(timeline, aligned->trace->begin, aligned->trace->end, aligned->shift);
        if (aligned->slews) {
            g_array_ref(aligned->slews);
            widen_for_slews(timeline, aligned);
        }
    }
    if (timeline->begin > timeline->end)
        timeline->begin = timeline->end = 0;
    return timeline;
}

TlTimeline *tl_timeline_ref(TlTimeline *timeline)
{
    return g_atomic_rc_box_acquire(timeline);
}

static void clear_timeline(void *data)
{
    TlTimeline *timeline = data;
    for (const TlAlignedTrace *aligned = timeline->traces; aligned < timeline->traces + timeline->n_traces;
         aligned++) {
        if (aligned->slews)
            g_array_unref(aligned->slews);
        tl_titles_unref(aligned->titles);
        g_bytes_unref(aligned->chosen_spans);
        tl_index_unref(aligned->index);
        tl_grouping_unref(aligned->grouping);
        tl_trace_unref(aligned->trace);
    }
    g_clear_pointer(&timeline->same_threads, tl_same_threads_free);
    g_free((TlAlignedTrace *)timeline->traces);
}

void tl_timeline_unref(TlTimeline *timeline)
{
    g_atomic_rc_box_release_full(timeline, clear_timeline);
}

int64_t tl_timeline_start(const TlTimeline *timeline)
{
    int64_t start = timeline->begin;
    for (const TlAlignedTrace *aligned = timeline->traces; aligned < timeline->traces + timeline->n_traces;
         aligned++) {
        if (aligned->trace->has_dropped)
            start = MIN(start, tl_time_add(aligned->trace->first_begin, aligned->shift));
    }
    return start;
}

bool tl_timeline_find_track(const TlTimeline *timeline, const TlTimeline *other, uint32_t trace_id,
                            uint32_t *track)
{
    if (trace_id >= timeline->n_traces || trace_id >= other->n_traces)
        return false;
    const TlAlignedTrace *now = &timeline->traces[trace_id];
    const TlAlignedTrace *then = &other->traces[trace_id];
    if (now->trace == then->trace || *track >= then->grouping->n_tracks)
        return now->grouping == then->grouping;
    size_t found = tl_grouping_find_track(now->grouping, then->grouping, *track);
    *track = (uint32_t)found;
    return found < now->grouping->n_tracks;
}

size_t tl_timeline_n_tracks(const TlTimeline *timeline)
{
    size_t n_tracks = 0;
    for (size_t trace_id = 0; trace_id < timeline->n_traces; trace_id++)
        n_tracks += tl_index_n_tracks(timeline->traces[trace_id].index);
    return n_tracks;
}

bool tl_timeline_check(const TlTimeline *timeline, GError **error)
{
    for (size_t i = 0; i < timeline->n_traces; i++) {
        if (!tl_trace_check(timeline->traces[i].trace, error))
            return false;
    }
    return true;
}

int64_t tl_aligned_own_time(const TlAlignedTrace *aligned, size_t track, int64_t time)
{
    return time == INT64_MIN || time == INT64_MAX ? time
                                                  : tl_time_subtract(time, tl_aligned_shift(aligned, track));
}

void tl_aligned_own_range(const TlAlignedTrace *aligned, int64_t *from, int64_t *to)
{
    int64_t first = INT64_MAX;
    int64_t last = INT64_MIN;
    for (size_t track = 0; *from <= *to && track < (aligned->slews ? aligned->grouping->n_tracks : 1);
         track++) {
        first = MIN(first, tl_aligned_own_time(aligned, track, *from));
        last = MAX(last, tl_aligned_own_time(aligned, track, *to));
    }
    *from = first;
    *to = last;
}

TlTimeline *tl_timeline_select(const TlTimeline *timeline, TlSelectTraceFunc select, void *data,
                               GError **error)
{
    g_autofree TlAlignedTrace *traces =
        g_memdup2(timeline->traces, timeline->n_traces * sizeof(TlAlignedTrace));
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)tl_index_unref);
    for (uint32_t trace_id = 0; trace_id < timeline->n_traces; trace_id++) {
        traces[trace_id].chosen_spans = NULL;
        traces[trace_id].index = select(timeline, trace_id, data, error);
        if (!traces[trace_id].index)
            return NULL;
        g_ptr_array_add(parts, traces[trace_id].index);
    }
    return tl_timeline_new(traces, timeline->n_traces);
}

int64_t tl_timeline_time_of(const TlTimeline *timeline, TlEventRef event)
{
    return tl_time_add(event.entry.time, tl_aligned_shift(&timeline->traces[event.trace_id], event.track));
}

const TlTrack *tl_timeline_track_of(const TlTimeline *timeline, TlEventRef event)
{
    return &timeline->traces[event.trace_id].grouping->tracks[event.track];
}

const char *tl_timeline_track_name(const TlTimeline *timeline, TlEventRef event)
{
    return tl_aligned_name_at(&timeline->traces[event.trace_id], event.track);
}
