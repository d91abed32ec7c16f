#include "analysis/scheduler.h"
#include "analysis/scope.h"
#include "analysis/spans.h"
#include "analysis/type-scan.h"
#include "base/error.h"

#include <glib/gi18n.h>

typedef struct {
    TlScheduler scheduler;
    const TlTrace *trace;
    const TlGrouping *grouping;
    const TlMeaning *meanings;
} Reading;

typedef struct {
    TlSchedFact fact;
    const TlThread *previous, *next;
} Item;

static const TlThread *find_thread(const Reading *reading, TlThreadId id, TlEntry entry)
{
    if (id == TL_NO_THREAD || id == TL_CURRENT_THREAD)
        return NULL;
    return tl_threads_find(reading->trace->threads, id,
                           reading->trace->timed ? entry.time : (int64_t)entry.locator);
}

static void read_by_format(TlDecoder *decoder, const TlEventRef *event, void *item, void *data)
{
    const Reading *reading = data;
    TlSchedFact fact = tl_decoder_read_sched(decoder, event->entry, &reading->meanings[event->entry.type]);
    *(Item *)item = (Item){fact, find_thread(reading, fact.previous, event->entry),
                           find_thread(reading, fact.next, event->entry)};
}

static uint32_t place_of(Reading *reading, TlThreadId id, const TlThread *thread)
{
    if (id == TL_NO_THREAD || id == TL_CURRENT_THREAD)
        return id == TL_NO_THREAD ? TL_NOBODY : TL_WHOEVER_RUNS;
    TlTrack track = {.key = tl_track_key(TL_TRACK_THREAD, id), .thread = thread};
    return tl_scheduler_thread(&reading->scheduler, &track);
}

static void apply_by_format(const TlEventRef *event, const void *item_data, void *data)
{
    Reading *reading = data;
    const Item *item = item_data;
    uint32_t next = place_of(reading, item->fact.next, item->next);
    if (reading->meanings[event->entry.type].role == TL_ROLE_SWITCH) {
        uint32_t previous = place_of(reading, item->fact.previous, item->previous);
        tl_scheduler_switch(&reading->scheduler, event->entry.time, &item->fact, previous, next);
        return;
    }
    /* A dying thread has lost its id, but its CPU still knows it. */
    const TlTrack *track = &reading->grouping->tracks[event->track];
    bool tells_waker = tl_track_key_kind(track->key) == TL_TRACK_THREAD && (int32_t)track->key != -1;
    uint32_t waker = tells_waker ? tl_scheduler_thread(&reading->scheduler, track) : TL_WHOEVER_RUNS;
    tl_scheduler_wake(&reading->scheduler, event->entry, item->fact.cpu, waker, next);
}

static void read_by_rule(TlDecoder *decoder, const TlEventRef *event, void *item, void *data)
{
    const Reading *reading = data;
    int64_t cpu = reading->trace->has_cpus ? tl_decoder_decode(decoder, event->entry, 0)->cpu : TL_UNKNOWN;
    *(Item *)item = (Item){.fact = {.cpu = cpu == TL_UNKNOWN ? 0 : cpu, .previous_state = TL_STATE_SLEEPING}};
}

static void apply_by_rule(const TlEventRef *event, const void *item, void *data)
{
    Reading *reading = data;
    const TlSchedFact *fact = &((const Item *)item)->fact;
    uint32_t thread = tl_scheduler_thread(&reading->scheduler, &reading->grouping->tracks[event->track]);
    if (reading->meanings[event->entry.type].role == TL_ROLE_SWITCH)
        tl_scheduler_switch(&reading->scheduler, event->entry.time, fact, TL_WHOEVER_RUNS, thread);
    else
        tl_scheduler_wake(&reading->scheduler, event->entry, fact->cpu, TL_NOBODY, thread);
}

/* NULL if the rule does not apply. */
static TlMeaning *meanings_of_rule(const TlTrace *trace, const TlSchedRule *rule)
{
    uint16_t running = 0;
    uint16_t ready = 0;
    if (!rule || !rule->running || !tl_trace_find_type(trace, rule->running, &running))
        return NULL;
    TlMeaning *meanings = g_new0(TlMeaning, trace->n_types);
    if (rule->ready && tl_trace_find_type(trace, rule->ready, &ready))
        meanings[ready].role = TL_ROLE_WAKE;
    meanings[running].role = TL_ROLE_SWITCH;
    return meanings;
}

TlSched *tl_sched_new(TlTrace *trace, TlGrouping *grouping, const TlSchedRule *rule, TlProgress *progress,
                      GError **error)
{
    g_autofree TlMeaning *meanings = meanings_of_rule(trace, rule);
    bool by_rule = meanings != NULL;
    if (!by_rule)
        meanings = tl_trace_meanings(trace);
    if (!by_rule || tl_grouping_splits_threads(grouping, trace))
        grouping = trace->grouping;

    g_autofree bool *types = g_new0(bool, trace->n_types + 1);
    bool has_role[TL_ROLE_WAKE + 1] = {false};
    for (size_t type = 0; type < trace->n_types; type++) {
        types[type] = meanings[type].role == TL_ROLE_SWITCH || meanings[type].role == TL_ROLE_WAKE;
        has_role[meanings[type].role] = true;
    }
    TlSchedPrivate *inside = g_atomic_rc_box_new0(TlSchedPrivate);
    g_autoptr(TlSched) sched = &inside->public;
    inside->trace = tl_trace_ref(trace);
    inside->pool.place = tl_index_place(grouping->index);
    if (!has_role[TL_ROLE_SWITCH])
        return g_steal_pointer(&sched);

    Reading reading = {.trace = trace, .grouping = grouping, .meanings = meanings};
    tl_scheduler_init(&reading.scheduler, inside, has_role[TL_ROLE_WAKE]);
    reading.scheduler.last_wakeup_counts = by_rule;
    TlTypeScan scan = {.trace = trace,
                       .grouping = grouping,
                       .types = types,
                       .phase = N_("Following the scheduler"),
                       .item_size = sizeof(Item),
                       .read = by_rule ? read_by_rule : read_by_format,
                       .apply = by_rule ? apply_by_rule : apply_by_format,
                       .data = &reading};
    bool done = tl_type_scan_run(&scan, progress, error);
    tl_scheduler_finish(&reading.scheduler);
    if (done && inside->pool.failed)
        tl_error_set_out_of_memory(error);
    return done && !inside->pool.failed ? g_steal_pointer(&sched) : NULL;
}

TlSched *tl_sched_ref(TlSched *sched)
{
    return g_atomic_rc_box_acquire(sched);
}

static void clear_sched(void *data)
{
    TlSchedPrivate *inside = data;
    g_free((TlSchedThread *)inside->public.threads);
    g_free((TlSchedCpu *)inside->public.cpus);
    tl_id_map_clear(&inside->places);
    tl_lane_pool_clear(&inside->pool);
    tl_arena_clear(&inside->labels);
    tl_trace_unref(inside->trace);
}

void tl_sched_unref(TlSched *sched)
{
    g_atomic_rc_box_release_full(sched, clear_sched);
}

const TlSchedThread *tl_sched_find_thread(const TlSched *sched, const TlTrack *track)
{
    uint32_t place = tl_id_map_get(&((const TlSchedPrivate *)sched)->places, tl_track_identity(track));
    return place ? &sched->threads[place - 1] : NULL;
}

size_t tl_sched_wakeups_before(const TlSchedThread *thread, int64_t running)
{
    size_t low = 0;
    for (size_t high = thread->n_wakeups; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (thread->wakeups[middle].running < running)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const TlWakeup *tl_sched_wakeup_of(const TlSchedThread *thread, int64_t begin)
{
    size_t at = tl_sched_wakeups_before(thread, begin);
    return at < thread->n_wakeups && thread->wakeups[at].time <= begin ? &thread->wakeups[at] : NULL;
}

static bool find_labelled(const TlLane *lane, int64_t time, uint32_t label, TlInterval *found)
{
    TlInterval interval;
    bool any = false;
    for (bool more = tl_lane_seek(lane, time, &interval); more && interval.begin <= time;
         more = tl_lane_next(lane, &interval)) {
        if (interval.label == label) {
            *found = interval;
            any = true;
        }
    }
    return any;
}

bool tl_sched_slice_at(const TlSchedThread *thread, int64_t time, TlInterval *slice)
{
    return find_labelled(thread->states, time, TL_STATE_RUNNING, slice);
}

const TlSchedCpu *tl_sched_cpu_of(const TlSched *sched, const TlSchedThread *thread, int64_t begin)
{
    for (const TlSchedCpu *cpu = sched->cpus; cpu < sched->cpus + sched->n_cpus; cpu++) {
        TlInterval slice;
        if (find_labelled(cpu->slices, begin, (uint32_t)(thread - sched->threads), &slice) &&
            slice.begin == begin)
            return cpu;
    }
    return NULL;
}

const char *tl_thread_state_name(TlThreadState state)
{
    static const char *const names[] = {N_("Running"), N_("Runnable"), N_("Sleeping"),
                                        N_("Blocked"), N_("Dead"),     N_("Waiting")};
    return names[state];
}
