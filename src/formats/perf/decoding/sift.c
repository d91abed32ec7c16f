/* A tracepoint's form comes from its print format, and its id is the address of its attr. Other samples are
 * labelled by their code, which recurs. */
#include "formats/perf/decoding/sift.h"

#include "formats/linux/print-format.h"
#include "formats/perf/decoding/decoding.h"

#define WITHOUT_PAYLOAD 0

static bool has_print_format(const TlPerfAttr *attr)
{
    return attr->tracepoint && attr->tracepoint->print_format && attr->sample_type & TL_PERF_SAMPLE_RAW;
}

static void describe(void *source, TlSieve *sieve)
{
    const TlPerfRecording *recording = source;
    for (size_t number = 0; number < recording->attrs.all->len; number++) {
        const TlPerfAttr *attr = tl_perf_attrs_get(&recording->attrs, number);
        if (!tl_sieve_begin_form(sieve, attr->name, (uintptr_t)attr, TL_LINUX_MAX_LABEL))
            continue;
        if (has_print_format(attr) && tl_perf_table_is_empty(&recording->members))
            tl_linux_print_describe(attr->tracepoint->print_format, sieve);
        else
            tl_sieve_add_field(sieve, NULL, SIZE_MAX, NULL);
        tl_sieve_end_form(sieve);
        tl_sieve_begin_form(sieve, attr->name, WITHOUT_PAYLOAD, 0);
        tl_sieve_end_form(sieve);
    }
}

typedef struct {
    const TlPerfRecording *recording;
    TlResolver *resolver;
    const TlEntry *entry;
    const TlPerfAttr *attr;
    TlPerfRecord record;
} Sample;

static int64_t pid_of(const Sample *sample)
{
    return tl_perf_sample_origin(sample->attr, sample->record.bytes.data, sample->recording->big_endian).pid;
}

static void find_code(void *data, uint64_t address, TlFrame *frame)
{
    const Sample *sample = data;
    TlEvent event = {.entry = *sample->entry, .pid = pid_of(sample)};
    TlPerfDecoding decoding = {.recording = sample->recording, .resolver = sample->resolver, .event = &event};
    tl_perf_find_frame(&decoding, address, TL_PERF_MODE_UNKNOWN, frame);
}

static void set_key(const Sample *sample, uint64_t key[TL_SIEVE_KEY_WORDS])
{
    const TlPerfRecording *recording = sample->recording;
    size_t words_before = sample->attr->sample_type & TL_PERF_SAMPLE_IDENTIFIER ? 2 : 1;
    TlPerfMode mode = sample->record.misc & TL_PERF_MISC_MODE;
    tl_resolver_seek(sample->resolver, pid_of(sample),
                     tl_perf_recording_moment(recording, sample->entry->time, sample->entry->locator), 0);
    key[0] = (uint64_t)mode + 1;
    key[1] = tl_peek_u64(sample->record.bytes.data + 8 * words_before, recording->big_endian);
    key[2] = mode == TL_PERF_MODE_KERNEL ? 0 : tl_resolver_space_identity(sample->resolver, false);
    key[3] = mode == TL_PERF_MODE_USER ? 0 : tl_resolver_space_identity(sample->resolver, true);
}

static TlBytes payload_of(const Sample *sample)
{
    if (sample->attr->sample_type & (TL_PERF_SAMPLE_READ | TL_PERF_SAMPLE_CALLCHAIN)) {
        TlPerfSample parts;
        tl_perf_sample_read(&parts, sample->attr, sample->record, sample->recording->big_endian);
        return parts.raw;
    }
    TlReader reader = tl_reader(sample->record.bytes, sample->recording->big_endian);
    tl_reader_take(&reader, sample->attr->min_sample_size);
    return tl_reader_bytes(&reader, tl_reader_u32(&reader));
}

static TlVerdict sift(void *source, void *scratch, const TlEntry *entry, TlSifting *sifting)
{
    const TlPerfRecording *recording = source;
    TlPerfRecord record = tl_perf_recording_record(recording, entry->locator);
    if (!tl_perf_table_is_empty(&recording->members) || record.type != TL_PERF_RECORD_SAMPLE)
        return TL_VERDICT_ASK;
    const TlPerfAttr *attr = tl_perf_attrs_of_sample(&recording->attrs, record.bytes, recording->big_endian);
    if (!attr || record.bytes.size < attr->min_sample_size)
        return TL_VERDICT_ASK;
    Sample sample = {recording, scratch, entry, attr, record};
    if (!has_print_format(attr)) {
        if (!attr->tracepoint && attr->sample_type & TL_PERF_SAMPLE_IP)
            set_key(&sample, sifting->key);
        return TL_VERDICT_ASK;
    }
    TlBytes payload = payload_of(&sample);
    const TlLabelForm *form =
        tl_sieve_form(sifting->sieve, entry->type, payload.size > 0 ? (uintptr_t)attr : WITHOUT_PAYLOAD);
    return tl_linux_print_sift(attr->tracepoint->print_format, form, payload,
                               &(TlLinuxCodeNamer){find_code, &sample}, sifting);
}

const TlSieveClass tl_perf_sieve_class = {describe, sift};
