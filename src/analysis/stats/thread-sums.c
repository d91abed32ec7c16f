#include "analysis/stats/thread-sums.h"

#include "analysis/id-map.h"
#include "analysis/lanes/builder.h"
#include "analysis/sched/mark.h"
#include "model/index/partial.h"

#define NO_TRACK SIZE_MAX

typedef struct {
    TlTrack track; /* its label may be NULL */
    size_t number; /* of its track in the trace, or NO_TRACK */
    TlEventCount events;
    bool is_moved; /* to another trace's row for the same thread */
} Row;

/* A thread's states and wake-ups up to a mark. */
typedef struct {
    TlSchedMark mark;
    int64_t states[TL_N_STATES];
    TlMoments slices, latencies;
} Times;

typedef struct {
    GArray *rows;
    TlIdMap positions; /* plus 1 */
    Times *times;      /* in a seal: for each thread of the scheduling */
    size_t n_times;
} TraceRows;

typedef struct {
    const TlScope *scope;
    GMutex lock;
    size_t n_traces;
    TraceRows traces[];
} RowCollector;

static RowCollector *new_collector(const TlScope *scope)
{
    RowCollector *collector = g_malloc0(sizeof *collector + scope->timeline->n_traces * sizeof(TraceRows));
    collector->scope = scope;
    g_mutex_init(&collector->lock);
    for (; collector->n_traces < scope->timeline->n_traces; collector->n_traces++)
        collector->traces[collector->n_traces].rows = g_array_new(FALSE, FALSE, sizeof(Row));
    return collector;
}

static void free_collector(void *data)
{
    RowCollector *collector = data;
    for (TraceRows *own = collector->traces; own < collector->traces + collector->n_traces; own++) {
        g_array_unref(own->rows);
        tl_id_map_clear(&own->positions);
        g_free(own->times);
    }
    g_mutex_clear(&collector->lock);
    g_free(collector);
}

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

/* Adds the events of a stretch to the `sealed` ones before it, which may be NULL. `moving` is NULL if those
 * are of this snapshot. */
static void count_events(RowCollector *collector, TlStretch stretch, const RowCollector *sealed,
                         const TlSealing *moving, TlProgress *progress)
{
    for (uint32_t id = 0; sealed && id < sealed->n_traces; id++) {
        const TlAlignedTrace *aligned = &collector->scope->timeline->traces[id];
        for (guint i = 0; i < sealed->traces[id].rows->len; i++) {
            Row row = g_array_index(sealed->traces[id].rows, Row, i);
            if (moving && row.events.count > 0)
                tl_sealing_move(moving, &row.events.place);
            if (moving && row.number != NO_TRACK) {
                row.number = tl_sealing_track_now(moving, id, row.number);
                row.track = aligned->grouping->tracks[row.number];
            } else if (moving) {
                row.track.thread = tl_threads_find(aligned->trace->threads, tl_track_key_id(row.track.key),
                                                   row.events.place.entry.time);
            }
            add_events(collector, id, &row.track, row.number, &row.events);
        }
    }
    TlScope part = tl_scope_within(collector->scope, stretch);
    tl_scope_walk(&part, count_part, collector, "Counting events", progress, NULL);
}

/* The seal's events. Its times are filled in as the threads are summed up. */
static RowCollector *seal_events(TlSealing *sealing, TlSched *const *sched, TlProgress *progress)
{
    RowCollector *sealed = new_collector(tl_sealing_scope(sealing));
    tl_sealing_rest_on_events(sealing);
    for (size_t id = 0; id < sealed->n_traces; id++) {
        sealed->traces[id].n_times = sched[id]->n_threads;
        sealed->traces[id].times = g_new0(Times, sched[id]->n_threads);
        if (sealing->earlier && tl_sealing_earlier_scope(sealing)->timeline->traces[id].trace->has_threads !=
                                    sealed->scope->timeline->traces[id].trace->has_threads)
            tl_sealing_limit(sealing, INT64_MIN);
    }
    count_events(sealed, sealing->newly, sealing->earlier, sealing, progress);
    tl_sealing_keep(sealing, sealed, free_collector);
    return sealed;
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

/* Adds what lies between the mark of `times` and another, or the end with NULL. */
static void add_times(Times *times, const TlSchedThread *thread, const Stretch *stretch,
                      const TlSchedMark *until)
{
    int64_t from = stretch->from;
    int64_t to = stretch->to;
    uint64_t end = !until ? UINT64_MAX : until->has_state ? until->state.position + 1 : 0;
    TlInterval state;
    for (bool more = tl_sched_mark_next(&times->mark, thread, from, &state);
         more && state.begin <= to && state.position < end; more = tl_lane_step(thread->states, &state)) {
        int64_t length = tl_interval_length(MAX(state.begin, from), MIN(state.end, to));
        times->states[state.label] = tl_time_add(times->states[state.label], length);
        if (state.label == TL_STATE_RUNNING && !state.open && state.begin >= from && state.end <= to)
            add_duration(&times->slices, stretch, state.begin, state.end);
    }
    size_t first = tl_sched_wakeups_before(thread, from);
    size_t n_wakeups = until ? until->n_wakeups : thread->n_wakeups;
    for (size_t i = MAX(first, times->mark.n_wakeups); i < n_wakeups; i++) {
        const TlWakeup *wakeup = tl_sched_wakeup(thread, i);
        if (wakeup->running > to)
            break;
        if (wakeup->time >= from)
            add_duration(&times->latencies, stretch, wakeup->time, wakeup->running);
    }
}

typedef struct {
    const TlScope *scope;
    TlSched *const *sched;
    const TlSealing *sealing;
    RowCollector *sealed; /* or NULL */
} Summing;

static void move_longest(TlMoments *moments, const Stretch *stretch)
{
    moments->longest.kind = moments->count > 0 ? stretch->lane.kind : TL_PLACE_NONE;
    moments->longest.trace_id = stretch->lane.trace_id;
    moments->longest.track = stretch->lane.track;
}

static Times seal_times(const Summing *summing, uint32_t trace_id, const TlSchedThread *thread,
                        const Stretch *stretch)
{
    size_t position = (size_t)(thread - summing->sched[trace_id]->threads);
    const RowCollector *earlier = summing->sealing->earlier;
    Times times = {0};
    if (earlier && position < earlier->traces[trace_id].n_times &&
        tl_sched_mark_holds(&earlier->traces[trace_id].times[position].mark, thread))
        times = earlier->traces[trace_id].times[position];
    move_longest(&times.slices, stretch);
    move_longest(&times.latencies, stretch);
    TlSchedMark mark =
        tl_sched_mark(thread, tl_time_subtract(summing->sealing->newly.until, stretch->shift), &times.mark);
    add_times(&times, thread, stretch, &mark);
    times.mark = mark;
    return summing->sealed->traces[trace_id].times[position] = times;
}

/* False unless the thread is known to have been in some state in the range. */
static bool sum_times(TlThreadSums *sums, const Summing *summing, const TlSchedThread *thread,
                      const Stretch *stretch)
{
    TlInterval first;
    if (stretch->from > stretch->to || !tl_lane_seek(thread->states, stretch->from, &first) ||
        first.begin > stretch->to)
        return false;
    if (sums->n_events == 0)
        sums->place = place_in(stretch, first.begin, first.end);
    Times times = summing->sealed ? seal_times(summing, sums->trace_id, thread, stretch) : (Times){0};
    add_times(&times, thread, stretch, NULL);
    memcpy(sums->states, times.states, sizeof sums->states);
    sums->slices = times.slices;
    sums->latencies = times.latencies;
    return true;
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
static bool sum_thread(TlThreadSums *sums, const Summing *summing, const Row *row)
{
    const TlSched *sched = summing->sched[sums->trace_id];
    const TlSchedThread *thread = tl_sched_find_thread(sched, &row->track);
    sums->track = thread ? &thread->track : &row->track;
    sums->is_idle = (thread && thread->is_idle) || tl_thread_is_idle_task(sums->track->thread);
    sums->n_events = row->events.count;
    sums->place = row->events.place;
    if (!thread)
        return sums->n_events > 0;
    Stretch stretch = stretch_of(summing->scope, sums->trace_id, row->number);
    /* A recording of some threads lacks the wake-ups that came from others, so none there proves nothing. */
    sums->tells_wakeups &= !sched->is_partial || thread->n_wakeups > 0;
    if (!thread->times_unknown) {
        sums->has_times = sum_times(sums, summing, thread, &stretch);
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

bool tl_stats_sum_threads(const TlScope *scope, TlSched *const *sched, TlGrowth *growth,
                          TlThreadSumsFunc visit, void *data, TlProgress *progress, GError **error)
{
    size_t n_traces = scope->timeline->n_traces;
    g_auto(TlSealing) sealing;
    bool seals = tl_sealing_begin(&sealing, growth, "thread sums", 0, scope);
    const Summing summing = {scope, sched, &sealing, seals ? seal_events(&sealing, sched, progress) : NULL};
    RowCollector *collector = new_collector(scope);
    for (size_t trace_id = 0; trace_id < n_traces; trace_id++)
        add_silent_threads(collector, trace_id, sched[trace_id]);
    count_events(collector, sealing.rest, summing.sealed, NULL, progress);
    bool joins_parts = scope->timeline->same_threads && !scope->only_trace;
    for (uint32_t trace_id = 0; joins_parts && trace_id < n_traces; trace_id++)
        join_parts(collector, sched, trace_id);
    for (uint32_t trace_id = 0; trace_id < n_traces; trace_id++) {
        const TlThreadSums blank = {.trace_id = trace_id,
                                    .tells_blocked = sched[trace_id]->tells_blocked,
                                    .tells_wakeups = tells_wakeups(sched[trace_id])};
        const GArray *rows = collector->traces[trace_id].rows;
        for (guint i = 0; i < rows->len && !tl_progress_is_cancelled(progress); i++) {
            TlThreadSums sums = blank;
            const Row *row = &g_array_index(rows, Row, i);
            if (!row->is_moved && sum_thread(&sums, &summing, row))
                visit_thread(sums, scope->timeline, visit, data);
        }
    }
    free_collector(collector);
    return tl_progress_check(progress, error);
}
