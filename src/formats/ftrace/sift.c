#include "formats/ftrace/sift.h"

#include "formats/ftrace/markers.h"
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
        const TlLinuxPrintFormat *format = print_format_of(kind);
        if ((!format && kind->role != TL_FTRACE_MARKER) ||
            !tl_sieve_begin_form(sieve, kind->name, kind->id, TL_LINUX_MAX_LABEL))
            continue;
        if (format)
            tl_linux_print_describe(format, sieve);
        else
            tl_sieve_add_field(sieve, NULL, SIZE_MAX, NULL);
        tl_sieve_end_form(sieve);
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
    const TlLabelForm *form = tl_sieve_form(sifting->sieve, entry->type, kind->id);
    if (print_format_of(kind))
        return tl_linux_print_sift(print_format_of(kind), form, event.payload,
                                   &(TlLinuxCodeNamer){find_code, recording->symbols}, sifting);
    if (kind->role == TL_FTRACE_MARKER) {
        TlBytes text = tl_ftrace_marker_text(
            tl_linux_field_bytes(kind->fields[0], event.payload, recording->big_endian));
        return form->n_fields > 0 ? tl_sift_text(sifting, form->fields, (const char *)text.data, text.size)
                                  : form->verdict;
    }
    if (kind->role == TL_FTRACE_FUNCTION || kind->role == TL_FTRACE_CALL || kind->role == TL_FTRACE_RETURN) {
        for (size_t i = 0; i < TL_SIEVE_KEY_WORDS && kind->fields[i]; i++)
            sifting->key[i] = tl_linux_field_number(kind->fields[i], event.payload, recording->big_endian);
    }
    return TL_VERDICT_ASK;
}

const TlSieveClass tl_ftrace_sieve_class = {describe, sift};
