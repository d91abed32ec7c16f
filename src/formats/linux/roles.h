/* What a tracepoint means for spans and for scheduling, and reading that from its payload. It is for the
 * formats that hold the kernel's own payloads. */
#pragma once

#include "formats/linux/sched-events.h"
#include "formats/linux/tracepoint.h"

/* The notes of a TlSchedMeaning. A field that the tracepoint lacks is NULL. */
enum {
    TL_LINUX_NOTE_TRACEPOINT,
    TL_LINUX_NOTE_VALUE, /* prev_state or vec */
    TL_LINUX_NOTE_LOGGER,
    TL_LINUX_NOTE_NEXT,
    TL_LINUX_NOTE_FLAGS,
};

/* Sets all of `meaning` but its `sched`. If it is `numbered`, its first note is the number's field. */
void tl_linux_describe_spans(const TlLinuxTracepoint *tracepoint, TlMeaning *meaning);

TlSchedMeaning tl_linux_describe_scheduling(const TlLinuxTracepoint *tracepoint);

/* For TlMeaningClass.hash_payload. */
uint64_t tl_linux_hash_payload(TlBytes payload, uint16_t type);

/* Each CPU has an idle task of its own, and all have the id 0. */
static inline uint32_t tl_linux_thread_scope(int64_t cpu, int64_t tid)
{
    return tid == 0 && cpu != TL_UNKNOWN ? (uint32_t)cpu + 1 : 0;
}

static inline TlThreadId tl_linux_thread_on(int64_t cpu, int64_t tid)
{
    return tl_thread_id(tl_linux_thread_scope(cpu, tid), tid);
}

/* A number field, with its sign. 0 if `field` is NULL. */
static inline int64_t tl_linux_field_signed(const TlLinuxField *field, TlBytes payload, bool big_endian)
{
    return field ? tl_linux_sign_extend(tl_linux_field_number(field, payload, big_endian), field->size) : 0;
}

/* For a meaning that tl_linux_describe_scheduling() gave. */
static inline void tl_linux_read_sched(const TlSchedMeaning *meaning, TlBytes payload, int64_t cpu,
                                       TlSchedEvent *sched)
{
    const void *const *notes = meaning->notes;
    const TlLinuxTracepoint *tracepoint = notes[TL_LINUX_NOTE_TRACEPOINT];
    bool big_endian = tracepoint->big_endian;
    sched->cpu = cpu;
    if (notes[TL_LINUX_NOTE_LOGGER])
        sched->logger =
            tl_linux_thread_on(cpu, tl_linux_field_signed(notes[TL_LINUX_NOTE_LOGGER], payload, big_endian));
    uint64_t value = (uint64_t)tl_linux_field_signed(notes[TL_LINUX_NOTE_VALUE], payload, big_endian);
    int64_t next = tl_linux_field_signed(notes[TL_LINUX_NOTE_NEXT], payload, big_endian);
    if (meaning->role == TL_SCHED_SWITCH) {
        sched->previous = sched->logger;
        sched->previous_state = tl_task_state(&tracepoint->task_states, value);
        sched->next = tl_linux_thread_on(cpu, next);
        sched->next_is_idle = next == 0;
    } else if (tl_sched_role_exits_or_execs(meaning->role)) {
        sched->previous = sched->logger;
    } else if (tl_sched_role_wakes(meaning->role)) {
        sched->next = next == 0 ? TL_NO_THREAD : tl_linux_thread_on(cpu, next);
        if (notes[TL_LINUX_NOTE_FLAGS])
            sched->context =
                tl_linux_context(tl_linux_field_number(notes[TL_LINUX_NOTE_FLAGS], payload, big_endian));
    } else if (notes[TL_LINUX_NOTE_VALUE]) {
        sched->cause = tl_linux_softirq_cause(value);
    }
}
