#include "formats/ftrace/roles.h"

#include "formats/ftrace/markers.h"
#include "formats/ftrace/recording.h"
#include "formats/linux/call-phrases.h"
#include "formats/linux/events.h"
#include "formats/linux/roles.h"
#include "symbols/symbols.h"

static void describe_kind(const TlFtraceKind *kind, TlMeaning *meaning)
{
    if (kind->role == TL_FTRACE_MARKER) {
        *meaning = (TlMeaning){.has_spans = true,
                               .has_id_spans = true,
                               .has_counters = true,
                               .reader = &tl_ftrace_marker_reader};
    } else if (kind->role == TL_FTRACE_CALL || kind->role == TL_FTRACE_RETURN) {
        *meaning = (TlMeaning){.role = kind->role == TL_FTRACE_CALL ? TL_ROLE_BEGIN : TL_ROLE_END,
                               .kind = TL_SPAN_FUNCTION,
                               .numbered = true,
                               .notes = {kind->fields[0]}};
    } else {
        tl_linux_describe_spans(kind->tracepoint, meaning);
        meaning->sched = tl_linux_describe_scheduling(kind->tracepoint);
    }
}

static void describe(void *source, const TlTrace *trace, TlMeaning *meanings)
{
    const TlFtraceRecording *recording = source;
    for (guint i = 0; i < recording->kinds->len; i++) {
        const TlFtraceKind *kind = tl_ftrace_kind(recording, i);
        if (kind->tracepoint && g_str_equal(trace->types[kind->type].name, kind->name)) {
            meanings[kind->type] = (TlMeaning){0};
            describe_kind(kind, &meanings[kind->type]);
        }
    }
}

static bool read_number(void *source, void *scratch, TlEntry entry, const TlMeaning *meaning,
                        uint64_t *number)
{
    const TlFtraceRecording *recording = source;
    TlFtraceEvent event;
    if (!tl_ftrace_event_at(recording, entry.locator, &event))
        return false;
    *number = tl_linux_field_number(meaning->notes[0], event.payload, recording->big_endian);
    if (meaning->kind != TL_SPAN_SYSCALL)
        return true;
    const int32_t id = (int32_t)*number;
    TlLinuxAbi abi = recording->abi;
    if (abi.bits == 64)
        abi.bits =
            tl_ftrace_program_bits(recording->programs, tl_ftrace_tid(event.payload, recording->big_endian),
                                   entry.time, &((TlFtraceScratch *)scratch)->program);
    *number = tl_linux_call(abi, id, false);
    return meaning->role == TL_ROLE_BEGIN || tl_linux_exit_identifies_call(abi.family, id);
}

static bool hash_payload(void *source, void *scratch G_GNUC_UNUSED, TlEntry entry, uint64_t *hash)
{
    TlFtraceEvent event;
    if (!tl_ftrace_event_at(source, entry.locator, &event))
        return false;
    *hash = tl_linux_hash_payload(event.payload, entry.type);
    return true;
}

static void name_number(void *source, TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning,
                        uint64_t number, GString *name)
{
    if (meaning->kind != TL_SPAN_FUNCTION) {
        tl_linux_name_number(decoder, entry, meaning->kind, number, name);
        return;
    }
    TlFrame frame;
    tl_ftrace_symbols_find(((const TlFtraceRecording *)source)->symbols, number, false, &frame);
    frame.offset = 0;
    tl_frame_append_name(name, &frame);
}

static void phrase_call(void *source, TlDecoder *decoder, const TlCallEvents *call, TlCallPhrase *phrase)
{
    tl_linux_phrase_call(decoder, ((const TlFtraceRecording *)source)->abi, call, phrase);
}

static void read_sched(void *source, void *scratch G_GNUC_UNUSED, TlEntry entry, const TlMeaning *meaning,
                       TlSchedEvent *sched)
{
    TlFtraceEvent event;
    if (tl_ftrace_event_at(source, entry.locator, &event))
        tl_linux_read_sched(&meaning->sched, event.payload, event.stream->cpu, sched);
}

const TlMeaningClass tl_ftrace_meaning_class = {.describe = describe,
                                                .read_number = read_number,
                                                .hash_payload = hash_payload,
                                                .name_number = name_number,
                                                .phrase_call = phrase_call,
                                                .read_sched = read_sched};
