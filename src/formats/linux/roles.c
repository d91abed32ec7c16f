#include "formats/linux/roles.h"

#include "formats/linux/events.h"

#include <xxhash.h>

/* Every tracepoint's payload starts with its id, some flags and a thread. */
#define COMMON_FIELDS_SIZE 8

void tl_linux_describe_spans(const TlLinuxTracepoint *tracepoint, TlMeaning *meaning)
{
    g_autofree char *name = g_strconcat(tracepoint->system, ":", tracepoint->name, NULL);
    const char *field = tl_linux_describe(name, meaning);
    if (meaning->name) /* point into the tracepoint's name, which outlives `name` */
        meaning->name = tracepoint->name + strlen(tracepoint->name) -
                        MIN(strlen(meaning->name), strlen(tracepoint->name));
    if (!field)
        return;
    meaning->notes[0] = tl_linux_tracepoint_number_field(tracepoint, field);
    if (!meaning->notes[0])
        *meaning = (TlMeaning){0};
}

TlSchedMeaning tl_linux_describe_scheduling(const TlLinuxTracepoint *tracepoint)
{
    g_autofree char *name = g_strconcat(tracepoint->system, ":", tracepoint->name, NULL);
    TlSchedMeaning meaning = tl_linux_describe_sched(name);
    const void **notes = meaning.notes;
    notes[TL_LINUX_NOTE_TRACEPOINT] = tracepoint;
    bool is_whole = true;
    if (meaning.role == TL_SCHED_SWITCH) {
        notes[TL_LINUX_NOTE_VALUE] = tl_linux_tracepoint_number_field(tracepoint, "prev_state");
        notes[TL_LINUX_NOTE_LOGGER] = tl_linux_tracepoint_number_field(tracepoint, "prev_pid");
        notes[TL_LINUX_NOTE_NEXT] = tl_linux_tracepoint_number_field(tracepoint, "next_pid");
        is_whole = notes[TL_LINUX_NOTE_VALUE] && notes[TL_LINUX_NOTE_LOGGER] && notes[TL_LINUX_NOTE_NEXT];
    } else if (tl_sched_role_exits_or_execs(meaning.role)) {
        notes[TL_LINUX_NOTE_LOGGER] = tl_linux_tracepoint_number_field(tracepoint, "pid");
        is_whole = notes[TL_LINUX_NOTE_LOGGER] != NULL;
    } else if (tl_sched_role_wakes(meaning.role)) {
        notes[TL_LINUX_NOTE_NEXT] = tl_linux_tracepoint_number_field(tracepoint, "pid");
        is_whole = notes[TL_LINUX_NOTE_NEXT] != NULL;
        notes[TL_LINUX_NOTE_LOGGER] = tl_linux_tracepoint_number_field(tracepoint, "common_pid");
        notes[TL_LINUX_NOTE_FLAGS] = tl_linux_tracepoint_number_field(tracepoint, "common_flags");
    } else if (meaning.role == TL_SCHED_INTERRUPT_BEGIN && meaning.cause == TL_WAKE_UNTOLD) {
        notes[TL_LINUX_NOTE_VALUE] = tl_linux_tracepoint_number_field(tracepoint, "vec");
    }
    return is_whole ? meaning : (TlSchedMeaning){0};
}

uint64_t tl_linux_hash_payload(TlBytes payload, uint16_t type)
{
    TlBytes own = tl_bytes_clip(payload, COMMON_FIELDS_SIZE, UINT64_MAX);
    return XXH3_64bits_withSeed(own.data, own.size, type);
}
