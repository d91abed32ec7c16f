#include "analysis/sched/wait-cause.h"

#include "analysis/id-map.h"

/* How far back among a thread's events its system call is looked for. */
#define MOST_EVENTS_IN_CALL 64

struct TlWaitCauses {
    const TlTrace *trace;
    const TlSched *sched;
    TlDecoder *decoder;
    TlMeaning *meanings;
    bool has_switch_stacks, has_calls;
    bool has_timers, has_devices; /* whose interrupts were recorded */
    TlIdMap known;                /* by a stack's hash and its type: its cause, plus 1 */
};

static bool has_telling_stacks(const TlWaitCauses *causes, size_t type)
{
    return causes->meanings[type].sched.cause_in_stack &&
           causes->trace->types[type].sampling != TL_SAMPLES_NOTHING;
}

static bool is_of_call(const TlMeaning *meaning)
{
    return meaning->role != TL_ROLE_NONE && meaning->kind == TL_SPAN_SYSCALL;
}

TlWaitCauses *tl_wait_causes_new(TlTrace *trace, const TlSched *sched)
{
    TlWaitCauses *causes = g_new(TlWaitCauses, 1);
    *causes = (TlWaitCauses){trace, sched, tl_decoder_new(trace), .meanings = tl_trace_meanings(trace)};
    for (size_t type = 0; type < trace->n_types; type++) {
        const TlSchedMeaning *meaning = &causes->meanings[type].sched;
        bool is_hard =
            meaning->role == TL_SCHED_INTERRUPT_END && meaning->context == TL_CONTEXT_HARD_INTERRUPT;
        causes->has_switch_stacks |= meaning->role == TL_SCHED_SWITCH && has_telling_stacks(causes, type);
        causes->has_calls |= is_of_call(&causes->meanings[type]);
        causes->has_timers |= is_hard && meaning->cause == TL_WAKE_TIMER;
        causes->has_devices |= is_hard && meaning->cause != TL_WAKE_TIMER;
    }
    return causes;
}

void tl_wait_causes_free(TlWaitCauses *causes)
{
    tl_decoder_free(causes->decoder);
    g_free(causes->meanings);
    tl_id_map_clear(&causes->known);
    g_free(causes);
}

static TlWakeCause cause_in_stack(TlWaitCauses *causes, TlEntry entry)
{
    if (!has_telling_stacks(causes, entry.type))
        return TL_WAKE_UNTOLD;
    uint64_t hash = 0;
    uint64_t weight = 0;
    uint32_t unshared = 0;
    uint32_t *known = tl_decoder_hash_stack(causes->decoder, entry, &hash, &weight)
                          ? tl_id_map_at(&causes->known, hash + entry.type)
                          : &unshared;
    if (*known == 0) {
        const TlEvent *event = tl_decoder_decode(causes->decoder, entry, TL_DECODE_STACK);
        *known = causes->meanings[entry.type].sched.cause_in_stack(event) + 1;
    }
    return *known - 1;
}

/* What the stack says with which the thread left its CPU. */
static TlWakeCause cause_awaited(TlWaitCauses *causes, const TlSchedThread *thread, int64_t since)
{
    const TlGrouping *grouping = causes->trace->grouping;
    size_t track = 0;
    if (!causes->has_switch_stacks || !tl_sched_track_of(thread, grouping, &track))
        return TL_WAKE_UNTOLD;
    uint64_t rank = tl_index_rank_after(grouping->index, track, since);
    /* A switch record, from which the wait may count, follows its tracepoint. */
    for (uint64_t back = 1; back <= MIN(rank, 2); back++) {
        TlCursor cursor = tl_index_cursor(grouping->index, track, rank - back);
        TlEntry entry;
        if (tl_cursor_next(&cursor, &entry) && causes->meanings[entry.type].sched.role == TL_SCHED_SWITCH &&
            has_telling_stacks(causes, entry.type))
            return cause_in_stack(causes, entry);
    }
    return TL_WAKE_UNTOLD;
}

/* The system call that the thread was in at `time`. */
static TlCallEffect call_at(const TlWaitCauses *causes, const TlSchedMeaning *wakeup,
                            const TlSchedThread *thread, int64_t time)
{
    const TlGrouping *grouping = causes->trace->grouping;
    size_t track = 0;
    if (!causes->has_calls || !tl_sched_track_of(thread, grouping, &track))
        return TL_CALL_UNTOLD;
    uint64_t rank = tl_index_rank_after(grouping->index, track, time);
    for (uint64_t back = 1; back <= MIN(rank, MOST_EVENTS_IN_CALL); back++) {
        TlCursor cursor = tl_index_cursor(grouping->index, track, rank - back);
        TlEntry entry;
        const TlMeaning *meaning = tl_cursor_next(&cursor, &entry) ? &causes->meanings[entry.type] : NULL;
        if (!meaning || !is_of_call(meaning))
            continue;
        if (meaning->role == TL_ROLE_END)
            return TL_CALL_NONE;
        return meaning->name ? wakeup->effect_of_call(meaning->name) : TL_CALL_OTHER;
    }
    return TL_CALL_UNTOLD;
}

/* For a wake-up that does not say whether it lies in an interrupt, and lies in none that was recorded. If
 * some kinds were, its thread is believed unless the system calls speak against it. If none were, they must
 * speak for it. */
static TlWakeCause cause_by_calls(const TlWaitCauses *causes, const TlSchedThread *thread,
                                  const TlInterval *wait, const TlWakeup *wakeup)
{
    const TlSchedMeaning *meaning = &causes->meanings[wakeup->type].sched;
    TlCallEffect waker = call_at(causes, meaning, &causes->sched->threads[wakeup->waker], wakeup->time);
    if (waker == TL_CALL_SIGNALS)
        return TL_WAKE_THREAD;
    if (!causes->has_timers && call_at(causes, meaning, thread, wait->begin) == TL_CALL_SLEEPS)
        return TL_WAKE_TIMER;
    if (causes->has_timers || causes->has_devices)
        return waker == TL_CALL_NONE ? TL_WAKE_UNTOLD : TL_WAKE_THREAD;
    /* A blocked thread mostly waits for a disk, whose interrupt can land in any call. */
    return waker == TL_CALL_WAKES && wait->label != TL_STATE_BLOCKED ? TL_WAKE_THREAD : TL_WAKE_UNTOLD;
}

static bool may_be_unrecorded(const TlWaitCauses *causes, const TlWakeup *wakeup)
{
    return causes->meanings[wakeup->type].sched.effect_of_call &&
           !(causes->has_timers && causes->has_devices);
}

static bool is_sure(TlWaitCauses *causes, const TlWakeup *wakeup)
{
    if (wakeup->cause != TL_WAKE_THREAD)
        return wakeup->cause != TL_WAKE_INTERRUPT && wakeup->cause != TL_WAKE_UNTOLD;
    if (!has_telling_stacks(causes, wakeup->type) && !may_be_unrecorded(causes, wakeup))
        return true;
    TlSchedEvent event;
    tl_decoder_read_sched(causes->decoder, tl_wakeup_entry(wakeup), &causes->meanings[wakeup->type], &event);
    return event.context == TL_CONTEXT_THREAD;
}

TlWakeCause tl_wait_cause(TlWaitCauses *causes, const TlSchedThread *thread, const TlInterval *wait,
                          const TlWakeup *wakeup)
{
    if (is_sure(causes, wakeup))
        return wakeup->cause;
    if (wakeup->cause == TL_WAKE_THREAD && !has_telling_stacks(causes, wakeup->type))
        return cause_by_calls(causes, thread, wait, wakeup);
    TlWakeCause cause = cause_in_stack(causes, tl_wakeup_entry(wakeup));
    cause = cause == TL_WAKE_UNTOLD ? wakeup->cause : cause;
    TlWakeCause awaited =
        cause == TL_WAKE_INTERRUPT ? cause_awaited(causes, thread, wait->begin) : TL_WAKE_UNTOLD;
    return awaited == TL_WAKE_UNTOLD ? cause : awaited;
}
