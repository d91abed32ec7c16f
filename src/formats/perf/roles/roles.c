#include "formats/perf/roles/roles.h"

#include "formats/linux/call-phrases.h"
#include "formats/linux/events.h"
#include "formats/linux/roles.h"
#include "formats/perf/roles/calls.h"
#include "formats/perf/roles/sched.h"

static void describe(void *source, const TlTrace *trace, TlMeaning *meanings)
{
    const TlPerfAttrs *attrs = &((const TlPerfRecording *)source)->attrs;
    for (guint i = 0; i < attrs->all->len; i++) {
        const TlPerfAttr *attr = tl_perf_attrs_get(attrs, i);
        if (attr->tracepoint && attr->event_type < trace->n_types &&
            meanings[attr->event_type].role == TL_ROLE_NONE &&
            g_str_equal(trace->types[attr->event_type].name, attr->name))
            tl_linux_describe_spans(attr->tracepoint, &meanings[attr->event_type]);
    }
    tl_perf_describe_sched(source, trace, meanings);
}

static bool read_number(void *source, void *scratch, TlEntry entry, const TlMeaning *meaning,
                        uint64_t *number)
{
    if (meaning->kind == TL_SPAN_SYSCALL)
        return tl_perf_read_call(source, scratch, entry, meaning->role, meaning->notes[0], number);
    TlPerfSample sample;
    if (!tl_perf_read_payload(source, entry, &sample, NULL))
        return false;
    *number = (uint64_t)tl_linux_field_signed(meaning->notes[0], sample.raw, sample.big_endian);
    return meaning->role == TL_ROLE_BEGIN || (int64_t)*number >= 0;
}

static bool hash_payload(void *source, void *scratch G_GNUC_UNUSED, TlEntry entry, uint64_t *hash)
{
    TlPerfSample sample;
    if (!tl_perf_read_payload(source, entry, &sample, NULL))
        return false;
    *hash = tl_linux_hash_payload(sample.raw, entry.type);
    return true;
}

static void name_number(void *source G_GNUC_UNUSED, TlDecoder *decoder, TlEntry entry,
                        const TlMeaning *meaning, uint64_t number, GString *name)
{
    tl_linux_name_number(decoder, entry, meaning->kind, number, name);
}

static void phrase_call(void *source, TlDecoder *decoder, const TlCallEvents *call, TlCallPhrase *phrase)
{
    tl_linux_phrase_call(decoder, ((const TlPerfRecording *)source)->abi, call, phrase);
}

const TlMeaningClass tl_perf_meaning_class = {.describe = describe,
                                              .read_number = read_number,
                                              .read_numbers = tl_perf_read_calls,
                                              .hash_payload = hash_payload,
                                              .name_number = name_number,
                                              .phrase_call = phrase_call,
                                              .read_sched = tl_perf_read_sched};
