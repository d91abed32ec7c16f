#include "formats/ftrace/sift.h"

#include "formats/ftrace/recording.h"
#include "formats/linux/print-format.h"

static const TlLinuxPrintFormat *print_format_of(const TlFtraceKind *kind)
{
    return kind->tracepoint && kind->role < TL_FTRACE_FIRST_WITH_OWN_LABEL ? kind->tracepoint->print_format
                                                                           : NULL;
}

static void describe(void *source, TlSieve *sieve)
{
    const TlFtraceRecording *recording = source;
    for (guint i = 0; i < recording->kinds->len; i++) {
        const TlFtraceKind *kind = tl_ftrace_kind(recording, i);
        if (print_format_of(kind) && tl_sieve_begin_form(sieve, kind->name, kind->id, TL_LINUX_MAX_LABEL)) {
            tl_linux_print_describe(print_format_of(kind), sieve);
            tl_sieve_end_form(sieve);
        }
    }
}

static void find_code(void *symbols, uint64_t address, TlFrame *frame)
{
    tl_ftrace_symbols_find(symbols, address, false, frame);
}

static TlVerdict sift(void *source, void *scratch G_GNUC_UNUSED, const TlEntry *entry, TlSifting *sifting)
{
    const TlFtraceRecording *recording = source;
    TlFtraceEvent event;
    if (!tl_ftrace_event_at(recording, entry->locator, &event))
        return TL_VERDICT_ASK;
    const TlFtraceKind *kind = tl_ftrace_kind_of(recording, event.payload);
    if (print_format_of(kind))
        return tl_linux_print_sift(print_format_of(kind),
                                   tl_sieve_form(sifting->sieve, entry->type, kind->id), event.payload,
                                   &(TlLinuxCodeNamer){find_code, recording->symbols}, sifting);
    if (kind->role == TL_FTRACE_FUNCTION || kind->role == TL_FTRACE_CALL || kind->role == TL_FTRACE_RETURN) {
        for (size_t i = 0; i < TL_SIEVE_KEY_WORDS && kind->fields[i]; i++)
            sifting->key[i] = tl_linux_field_number(kind->fields[i], event.payload, recording->big_endian);
    }
    return TL_VERDICT_ASK;
}

const TlSieveClass tl_ftrace_sieve_class = {describe, sift};
