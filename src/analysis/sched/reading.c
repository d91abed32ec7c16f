#include "analysis/sched/reading.h"

#include <glib/gi18n.h>

/* Keeps the ids of threads outside a pid namespace apart from the same numbers inside it. */
#define OUTER_SCOPE 0xffffff

static void read_by_format(TlDecoder *decoder, const TlEventRef *event, void *item, void *data)
{
    const TlSchedReading *reading = data;
    tl_decoder_read_sched(decoder, event->entry, &reading->meanings[event->entry.type], item);
}

static TlTrackKey key_of(const TlSchedReading *reading, const TlEventRef *event)
{
    return reading->grouping->tracks[event->track].key;
}

/* The time by which the trace tells apart the threads that had one id. */
static int64_t thread_time(const TlSchedReading *reading, const TlEventRef *event)
{
    return reading->trace->timed ? event->entry.time : (int64_t)event->entry.locator;
}

/* Not the idle task's 0, which in a pid namespace also stands for all outside it, or a dying thread's -1. */
static bool is_real_thread(uint64_t id)
{
    return (int32_t)id != 0 && (int32_t)id != -1;
}

static void compare_ids(TlSchedReading *reading, const TlEventRef *event, TlThreadId logger)
{
    TlTrackKey key = key_of(reading, event);
    if (tl_track_key_kind(key) != TL_TRACK_THREAD || !is_real_thread(logger) || !is_real_thread(key))
        return;
    reading->findings.in_namespace |= tl_track_key_id(key) != logger;
    if (reading->findings.in_namespace)
        tl_inner_ids_learn(&reading->inner_ids, logger, (TlInnerId){key, thread_time(reading, event)});
}

static inline uint32_t position_of(TlSchedReading *reading, const TlEventRef *event,
                                   const TlSchedEvent *sched, TlThreadId id)
{
    if (id == TL_NO_THREAD || id == TL_CURRENT_THREAD)
        return id == TL_NO_THREAD ? TL_NOBODY : TL_WHOEVER_RUNS;
    if (G_UNLIKELY(reading->findings.in_namespace) && sched->logger != TL_NO_THREAD && is_real_thread(id)) {
        TlInnerId inner = tl_inner_ids_find(&reading->inner_ids, id);
        if (inner.key)
            return tl_scheduler_thread(&reading->scheduler, inner.key, inner.time);
        id = tl_thread_id(OUTER_SCOPE, (int32_t)id);
    }
    return tl_scheduler_thread(&reading->scheduler, tl_track_key(TL_TRACK_THREAD, id),
                               thread_time(reading, event));
}

static uint32_t position_of_track(TlSchedReading *reading, const TlEventRef *event)
{
    return tl_scheduler_thread(&reading->scheduler, key_of(reading, event), thread_time(reading, event));
}

static inline uint32_t position_of_next(TlSchedReading *reading, const TlEventRef *event,
                                        const TlSchedEvent *sched)
{
    uint32_t position = position_of(reading, event, sched, sched->next);
    if (position < TL_WHOEVER_RUNS && reading->meanings[event->entry.type].sched.name_field)
        tl_scheduler_name_thread(&reading->scheduler, position, &event->entry);
    return position;
}

/* A thread that leaves without having come has run since the recording began, so since its first record. */
static uint32_t position_of_previous(TlSchedReading *reading, const TlEventRef *event,
                                     const TlSchedEvent *sched)
{
    TlScheduler *scheduler = &reading->scheduler;
    uint32_t position = position_of(reading, event, sched, sched->previous);
    if (position < TL_WHOEVER_RUNS && (int32_t)sched->previous == 0)
        tl_scheduler_mark_idle(scheduler, position);
    if (!scheduler->facts.follows_threads || position >= TL_WHOEVER_RUNS ||
        tl_scheduler_has_switched(scheduler, position) ||
        tl_track_key_kind(key_of(reading, event)) != TL_TRACK_THREAD)
        return position;
    TlCursor cursor = tl_index_cursor(reading->grouping->index, event->track, 0);
    TlEntry first = event->entry;
    while (tl_cursor_next(&cursor, &first) && first.time < reading->trace->begin)
        continue;
    if (first.time < event->entry.time)
        tl_scheduler_ran_since(scheduler, event->entry.time, sched->cpu, position, first.time);
    return position;
}

static TlWakeup wakeup_at(const TlEventRef *event, TlWakeCause cause, uint32_t waker)
{
    return (TlWakeup){event->entry.time, 0, event->entry.locator, event->entry.type, cause, waker};
}

static void apply_wakeup(TlSchedReading *reading, const TlEventRef *event, const TlSchedEvent *sched,
                         const TlSchedMeaning *meaning)
{
    TlWakeCause cause = tl_interrupts_cause(&reading->interrupts, event->entry.time, sched);
    uint32_t woken = position_of_next(reading, event, sched);
    TlTrackKey key = key_of(reading, event);
    bool has_thread = tl_track_key_kind(key) == TL_TRACK_THREAD;
    uint32_t waker = TL_WHOEVER_RUNS;
    if (cause != TL_WAKE_THREAD)
        waker = TL_NOBODY;
    else if (has_thread && is_real_thread(key))
        waker = position_of_track(reading, event);
    else if (is_real_thread(sched->logger))
        waker = position_of(reading, event, sched, sched->logger);
    else if (has_thread && (int32_t)key == 0)
        cause = TL_WAKE_INTERRUPT;
    if (meaning->is_never_repeated)
        tl_scheduler_deny_runnable(&reading->scheduler, event->entry.time, woken);
    tl_scheduler_wake(&reading->scheduler, meaning->role, sched->cpu, wakeup_at(event, cause, waker), woken);
}

static void apply_by_format(TlSchedReading *reading, const TlEventRef *event, const TlSchedEvent *sched)
{
    const TlSchedMeaning *meaning = &reading->meanings[event->entry.type].sched;
    int64_t time = event->entry.time;
    reading->scheduler.facts.follows_threads |= sched->follows_threads;
    if (sched->logger != TL_NO_THREAD)
        compare_ids(reading, event, sched->logger);
    if (tl_sched_role_is_of_interrupt(meaning->role)) {
        tl_interrupts_play(&reading->interrupts, time, meaning, sched);
    } else if (meaning->role == TL_SCHED_SWITCH) {
        /* Only sched_switch tells both threads, and only it tells one kind of wait from the other. */
        bool tells_both = sched->previous != TL_NO_THREAD && sched->next != TL_NO_THREAD;
        reading->findings.mentions_others |= tells_both;
        reading->findings.tells_blocked |= tells_both;
        uint32_t next = position_of_next(reading, event, sched);
        tl_interrupts_switch(&reading->interrupts, sched->cpu);
        tl_scheduler_switch(&reading->scheduler, time, sched, position_of_previous(reading, event, sched),
                            next);
    } else if (meaning->role == TL_SCHED_EXIT) {
        tl_scheduler_exit(&reading->scheduler, time, position_of_previous(reading, event, sched));
    } else if (meaning->role == TL_SCHED_EXEC) {
        tl_scheduler_exec(&reading->scheduler, time, sched->cpu,
                          position_of(reading, event, sched, sched->previous));
    } else {
        reading->findings.mentions_others = true;
        apply_wakeup(reading, event, sched, meaning);
    }
}

static void read_by_rule(TlDecoder *decoder, const TlEventRef *event, void *item, void *data)
{
    const TlSchedReading *reading = data;
    int64_t cpu = reading->trace->has_cpus ? tl_decoder_decode(decoder, event->entry, 0)->cpu : TL_UNKNOWN;
    *(TlSchedEvent *)item =
        (TlSchedEvent){.cpu = cpu == TL_UNKNOWN ? 0 : cpu, .previous_state = TL_STATE_SLEEPING};
}

static void apply_by_rule(TlSchedReading *reading, const TlEventRef *event, const TlSchedEvent *sched)
{
    uint32_t thread = position_of_track(reading, event);
    if (reading->meanings[event->entry.type].sched.role == TL_SCHED_SWITCH)
        tl_scheduler_switch(&reading->scheduler, event->entry.time, sched, TL_WHOEVER_RUNS, thread);
    else
        tl_scheduler_wake(&reading->scheduler, TL_SCHED_WAKE, sched->cpu,
                          wakeup_at(event, TL_WAKE_UNTOLD, TL_NOBODY), thread);
}

/* The first stage plays the events, and each of the others writes a share of the lanes. */
static void take_batch(const TlScanBatch *batch, unsigned stage, void *data)
{
    TlSchedReading *reading = data;
    if (stage > 0) {
        tl_sched_writer_take(reading->writer, batch->worker, stage - 1);
        return;
    }
    reading->scheduler.notes = reading->writer ? tl_sched_writer_notes(reading->writer, batch->worker) : NULL;
    const TlSchedEvent *items = batch->items;
    for (size_t i = 0; i < batch->count; i++) {
        if (reading->scheduler.facts.by_rule)
            apply_by_rule(reading, &batch->events[i], &items[i]);
        else
            apply_by_format(reading, &batch->events[i], &items[i]);
    }
}

TlTypeScan tl_sched_reading_scan(TlSchedReading *reading, const bool *types)
{
    return (TlTypeScan){.trace = reading->trace,
                        .grouping = reading->grouping,
                        .types = types,
                        .phase = N_("Following the scheduler"),
                        .item_size = sizeof(TlSchedEvent),
                        .read = reading->scheduler.facts.by_rule ? read_by_rule : read_by_format,
                        .data = reading,
                        .take = take_batch,
                        .n_stages = 1 + (reading->writer ? tl_sched_writer_n_shares(reading->writer) : 0)};
}
