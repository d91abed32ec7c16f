#include "analysis/stats/thread-sums.h"

#include "analysis/id-map.h"
#include "analysis/lanes/builder.h"
#include "model/index/partial.h"

#define NO_TRACK SIZE_MAX

typedef struct {
    TlTrack track; /* its label may be NULL */
    size_t number; /* of its track in the trace, or NO_TRACK */
    TlEventCount events;
    bool is_moved; /* to another trace's row for the same thread */
} Row;

typedef struct {
    GArray *rows;
    TlIdMap positions; /* plus 1 */
} TraceRows;

typedef struct {
    const TlScope *scope;
    GMutex lock;
    TraceRows *traces;
} RowCollector;

static void add_events(RowCollector *collector, size_t trace_id, const TlTrack *track, size_t number,
                       const TlEventCount *events)
{
    TraceRows *own = &collector->traces[trace_id];
    g_mutex_lock(&collector->lock);
    uint32_t *position = tl_id_map_at(&own->positions, tl_track_identity(track));
    if (*position == 0) {
        Row row = {.track = *track, .number = number};
        *position = g_array_append_val(own->rows, row)->len;
    }
    tl_event_count_add(&g_array_index(own->rows, Row, *position - 1).events, events);
    g_mutex_unlock(&collector->lock);
}

/* In a trace that tells no threads, its named tracks stand for them. */
static bool tracks_are_threads(const TlAlignedTrace *aligned)
{
    return aligned->grouping == aligned->trace->grouping || !aligned->trace->has_threads;
}

static bool is_thread(const TlAlignedTrace *aligned, const TlTrack *track)
{
    return tl_track_key_kind(track->key) == (aligned->trace->has_threads ? TL_TRACK_THREAD : TL_TRACK_NAMED);
}

static void count_by_decoding(RowCollector *collector, TlScopePart part)
{
    TlTrace *trace = collector->scope->timeline->traces[part.trace_id].trace;
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    for (TlEntry entry; part.count-- > 0 && tl_cursor_next(&part.cursor, &entry);) {
        const TlEvent *event = tl_decoder_decode(decoder, entry, 0);
        if (event->type->kind != TL_KIND_EVENT || event->tid == TL_UNKNOWN)
            continue;
        TlThreadId id = tl_thread_id(event->thread_scope, event->tid);
        const TlThread *thread =
            tl_threads_find(trace->threads, id, trace->timed ? entry.time : (int64_t)entry.locator);
        TlEventRef ref = {entry, part.trace_id, part.track};
        TlEventCount one = {1, tl_place_of_event(collector->scope->timeline, ref)};
        add_events(collector, part.trace_id,
                   &(TlTrack){.key = tl_track_key(TL_TRACK_THREAD, id), .thread = thread}, NO_TRACK, &one);
    }
}

static void count_part(TlScopePart part, unsigned worker G_GNUC_UNUSED, void *data)
{
    RowCollector *collector = data;
    const TlAlignedTrace *aligned = &collector->scope->timeline->traces[part.trace_id];
    const TlTrack *track = &aligned->grouping->tracks[part.track];
    if (!tracks_are_threads(aligned)) {
        count_by_decoding(collector, part);
    } else if (is_thread(aligned, track)) {
        TlEventCount events = tl_stats_count_events(collector->scope, part);
        add_events(collector, part.trace_id, track, part.track, &events);
    }
}

/* A thread can run all through the range without an event in it. The filter drops a thread only if it
 * keeps none of its events. */
static void add_silent_threads(RowCollector *collector, size_t number, const TlSched *sched)
{
    const TlScope *scope = collector->scope;
    const TlAlignedTrace *aligned = &scope->timeline->traces[number];
    const TlEventCount none = {0};
    g_autofree bool *has_events = tl_index_tracks_with_events(aligned->index);
    bool takes_all = true;
    for (size_t type = 0; takes_all && type < aligned->trace->n_types; type++)
        takes_all = aligned->trace->types[type].kind != TL_KIND_EVENT ||
                    tl_index_keeps_type(aligned->index, aligned->grouping->index, (uint16_t)type);
    for (size_t track = 0; track < aligned->grouping->n_tracks; track++) {
        bool chosen = tl_scope_has_track(scope, number, track);
        takes_all &= chosen;
        if (chosen && has_events[track] && tl_sched_find_thread(sched, &aligned->grouping->tracks[track]))
            add_events(collector, number, &aligned->grouping->tracks[track], track, &none);
    }
    for (size_t i = 0; takes_all && i < sched->n_threads; i++)
        add_events(collector, number, &sched->threads[i].track, NO_TRACK, &none);
}

/* A thread's lane of states, and the scope's range on its clock. */
typedef struct {
    TlPlace lane; /* without times */
    int64_t shift;
    int64_t from, to;
} Stretch;

static Stretch stretch_of(const TlScope *scope, uint32_t trace_id, size_t track)
{
    TlAlignedTrace clock = scope->timeline->traces[trace_id];
    TlPlace lane = {.kind = TL_PLACE_STATE, .trace_id = trace_id, .track = (uint32_t)track};
    if (track == NO_TRACK) {
        clock.slews = NULL;
        lane = tl_place_of_time(0, 0);
    }
    return (Stretch){lane, tl_aligned_shift(&clock, track), tl_aligned_own_time(&clock, track, scope->from),
                     tl_aligned_own_time(&clock, track, scope->to)};
}

static TlPlace place_in(const Stretch *stretch, int64_t begin, int64_t end)
{
    TlPlace place = stretch->lane;
    place.begin = tl_time_add(begin, stretch->shift);
    place.end = tl_time_add(end, stretch->shift);
    return place;
}

static void add_duration(TlMoments *moments, const Stretch *stretch, int64_t begin, int64_t end)
{
    int64_t duration = tl_interval_length(begin, end);
    if (moments->count++ == 0 || duration > moments->max) {
        moments->max = duration;
        moments->longest = place_in(stretch, begin, end);
    }
    double distance = (double)duration - moments->mean;
    moments->total = tl_time_add(moments->total, duration);
    moments->mean += distance / (double)moments->count;
    moments->squares += distance * ((double)duration - moments->mean);
}

/* False unless the thread is known to have been in some state in the range. */
static bool add_times(TlThreadSums *sums, const TlSchedThread *thread, const Stretch *stretch)
{
    int64_t from = stretch->from;
    int64_t to = stretch->to;
    TlInterval state;
    bool any = false;
    for (bool more = from <= to && tl_lane_seek(thread->states, from, &state); more && state.begin <= to;
         more = tl_lane_step(thread->states, &state)) {
        int64_t length = tl_interval_length(MAX(state.begin, from), MIN(state.end, to));
        sums->states[state.label] = tl_time_add(sums->states[state.label], length);
        if (state.label == TL_STATE_RUNNING && !state.open && state.begin >= from && state.end <= to)
            add_duration(&sums->slices, stretch, state.begin, state.end);
        if (!any && sums->n_events == 0)
            sums->place = place_in(stretch, state.begin, state.end);
        any = true;
    }
    for (size_t i = tl_sched_wakeups_before(thread, from); any && i < thread->n_wakeups; i++) {
        const TlWakeup *wakeup = tl_sched_wakeup(thread, i);
        if (wakeup->running > to)
            break;
        if (wakeup->time >= from)
            add_duration(&sums->latencies, stretch, wakeup->time, wakeup->running);
    }
    return any;
}

static bool tells_wakeups(const TlSched *sched)
{
    for (size_t i = 0; i < sched->n_threads; i++) {
        if (sched->threads[i].n_wakeups > 0)
            return true;
    }
    return false;
}

/* False if the thread has no part in the range. `sums` comes with what holds for its whole trace. */
static bool sum_thread(TlThreadSums *sums, const TlScope *scope, const TlSched *sched, const Row *row)
{
    const TlSchedThread *thread = tl_sched_find_thread(sched, &row->track);
    sums->track = thread ? &thread->track : &row->track;
    sums->is_idle = (thread && thread->is_idle) || tl_thread_is_idle_task(sums->track->thread);
    sums->n_events = row->events.count;
    sums->place = row->events.place;
    if (!thread)
        return sums->n_events > 0;
    Stretch stretch = stretch_of(scope, sums->trace_id, row->number);
    /* A recording of some threads lacks the wake-ups that came from others, so none there proves nothing. */
    sums->tells_wakeups &= !sched->is_partial || thread->n_wakeups > 0;
    if (!thread->times_unknown) {
        sums->has_times = add_times(sums, thread, &stretch);
        return sums->has_times || sums->n_events > 0;
    }
    if (sums->n_events == 0)
        sums->place =
            place_in(&stretch, MAX(thread->first_seen, stretch.from), MIN(thread->last_seen, stretch.to));
    return sums->n_events > 0 || (thread->first_seen <= stretch.to && thread->last_seen >= stretch.from);
}

TlCell tl_stats_cpu_share(const TlScope *scope, size_t trace_id, int64_t running)
{
    const TlAlignedTrace *aligned = &scope->timeline->traces[trace_id];
    int64_t from = MAX(scope->from, tl_time_add(aligned->trace->begin, aligned->shift));
    int64_t to = MIN(scope->to, tl_time_add(aligned->trace->end, aligned->shift));
    return tl_cell_percent((double)running, aligned->trace->timed ? (double)tl_time_subtract(to, from) : 0);
}

/* Moves the events of each thread that is in several traces to the row of the part that tells its states. */
static void join_parts(RowCollector *collector, TlSched *const *sched, uint32_t trace_id)
{
    const TlTimeline *timeline = collector->scope->timeline;
    GArray *rows = collector->traces[trace_id].rows;
    for (guint i = 0; i < rows->len; i++) {
        Row *row = &g_array_index(rows, Row, i);
        const TlThreadPart *part = tl_timeline_part_of_thread(timeline, row->track.thread);
        const TlThreadPart *best = part ? tl_sched_best_part(sched, part) : NULL;
        row->is_moved = best != part;
        if (best == part)
            continue;
        const TlAlignedTrace *aligned = &timeline->traces[best->trace_id];
        add_events(collector, best->trace_id, &aligned->trace->grouping->tracks[best->track],
                   tracks_are_threads(aligned) ? best->track : NO_TRACK, &row->events);
    }
}

/* A thread that is in several traces goes by the label of its first part. */
static void visit_thread(TlThreadSums sums, const TlTimeline *timeline, TlThreadSumsFunc visit, void *data)
{
    TlTrack track = *sums.track;
    const TlThreadPart *part = tl_timeline_part_of_thread(timeline, track.thread);
    if (part) {
        track.label =
            timeline->traces[part->first->trace_id].trace->grouping->tracks[part->first->track].label;
        sums.track = &track;
    }
    visit(&sums, data);
}

bool tl_stats_sum_threads(const TlScope *scope, TlSched *const *sched, TlThreadSumsFunc visit, void *data,
                          TlProgress *progress, GError **error)
{
    size_t n_traces = scope->timeline->n_traces;
    g_autofree TraceRows *traces = g_new0(TraceRows, n_traces);
    RowCollector collector = {.scope = scope, .traces = traces};
    g_mutex_init(&collector.lock);
    for (size_t trace_id = 0; trace_id < n_traces; trace_id++) {
        traces[trace_id].rows = g_array_new(FALSE, FALSE, sizeof(Row));
        add_silent_threads(&collector, trace_id, sched[trace_id]);
    }
    tl_scope_walk(scope, count_part, &collector, "Counting events", progress, NULL);
    bool joins_parts = scope->timeline->same_threads && !scope->only_trace;
    for (uint32_t trace_id = 0; joins_parts && trace_id < n_traces; trace_id++)
        join_parts(&collector, sched, trace_id);
    for (uint32_t trace_id = 0; trace_id < n_traces; trace_id++) {
        const TlThreadSums blank = {.trace_id = trace_id,
                                    .tells_blocked = sched[trace_id]->tells_blocked,
                                    .tells_wakeups = tells_wakeups(sched[trace_id])};
        for (guint i = 0; i < traces[trace_id].rows->len && !tl_progress_is_cancelled(progress); i++) {
            TlThreadSums sums = blank;
            const Row *row = &g_array_index(traces[trace_id].rows, Row, i);
            if (!row->is_moved && sum_thread(&sums, scope, sched[trace_id], row))
                visit_thread(sums, scope->timeline, visit, data);
        }
        g_array_unref(traces[trace_id].rows);
        tl_id_map_clear(&traces[trace_id].positions);
    }
    g_mutex_clear(&collector.lock);
    return tl_progress_check(progress, error);
}
