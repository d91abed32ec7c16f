#include "formats/perf/decoding/decode.h"

#include "base/text.h"
#include "formats/perf/decoding/details.h"
#include "formats/perf/decoding/stack.h"
#include "formats/perf/producers/hiperf.h"
#include "formats/perf/records/members.h"
#include "formats/perf/records/side-band.h"

#define SAMPLE_FIELDS 3
#define PREFETCH_SIZE 192

void *tl_perf_scratch_new(void *source)
{
    return tl_resolver_new(((TlPerfRecording *)source)->symbols);
}

void tl_perf_scratch_free(void *scratch)
{
    tl_resolver_free(scratch);
}

void tl_perf_prefetch(void *source, uint64_t locator)
{
    TlBytes bytes = tl_perf_recording_bytes_at(source, locator);
    for (size_t at = 0; at < MIN(bytes.size, PREFETCH_SIZE); at += 64)
        __builtin_prefetch(bytes.data + at);
}

static void set_origin(TlEvent *event, TlPerfOrigin origin)
{
    event->cpu = origin.cpu;
    event->pid = origin.pid;
    event->tid = origin.tid;
    event->thread_scope = tl_perf_thread_scope(&origin);
}

static const TlLinuxTracepoint *tracepoint_of(const TlPerfSample *sample)
{
    return sample->raw.size > 0 ? sample->attr->tracepoint : NULL;
}

static void add_sample_fields(TlPerfDecoding *decoding, const TlPerfSample *sample, unsigned taken_names)
{
    TlValue *fields = &decoding->event->fields;
    if (tl_perf_sample_has(sample, TL_PERF_SAMPLE_IP) && !(taken_names & TL_PERF_SAMPLE_IP)) {
        TlValue *ip = tl_value_add(fields, tl_value_hex("ip", sample->ip));
        if (decoding->parts & TL_DECODE_DETAILS)
            ip->symbol = tl_perf_name_address(decoding, sample->ip, sample->misc & TL_PERF_MISC_MODE);
    }
    bool knows_period = !sample->attr->by_frequency ||
                        tl_perf_sample_has(sample, TL_PERF_SAMPLE_PERIOD | TL_PERF_SAMPLE_READ);
    if (knows_period && !(taken_names & TL_PERF_SAMPLE_PERIOD))
        tl_value_add(fields, tl_value_uint("period", sample->period));
    if (tl_perf_sample_has(sample, TL_PERF_SAMPLE_ADDR) && !(taken_names & TL_PERF_SAMPLE_ADDR))
        tl_value_add(fields, tl_value_hex("addr", sample->address));
}

/* A futex's address is the first argument of its call. */
static void name_lock(TlPerfDecoding *decoding)
{
    TlEvent *event = decoding->event;
    const TlValue *address = tl_value_find(&event->fields, "uaddr");
    address = address ? address : tl_value_find(&event->fields, "args.0");
    if (!address || (address->kind != TL_VALUE_UINT && address->kind != TL_VALUE_INT))
        return;
    TlFrame variable;
    tl_resolver_find_variable(tl_perf_resolver(decoding), address->uint, &variable);
    event->provisional |= tl_resolver_is_provisional(decoding->resolver);
    if (variable.symbol)
        ((TlValue *)address)->symbol = tl_linux_name_frame(event->arena, &variable);
}

static void decode_fields(TlPerfDecoding *decoding, const TlPerfSample *sample)
{
    TlEvent *event = decoding->event;
    const TlLinuxTracepoint *tracepoint = tracepoint_of(sample);
    event->fields = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena,
                                       SAMPLE_FIELDS + (tracepoint ? tracepoint->n_fields : 0));
    if (tracepoint)
        tl_linux_add_fields(
            event, &event->fields, tracepoint, sample->raw, false,
            decoding->parts & TL_DECODE_DETAILS ? &(TlLinuxCodeNamer){tl_perf_find_code, decoding} : NULL);
    add_sample_fields(decoding, sample, tracepoint ? sample->attr->taken_names : 0);
    if (decoding->parts & TL_DECODE_LOCKS)
        name_lock(decoding);
}

static void decode_label(TlPerfDecoding *decoding, const TlPerfSample *sample)
{
    TlEvent *event = decoding->event;
    const TlLinuxTracepoint *tracepoint = tracepoint_of(sample);
    if (tracepoint) {
        tl_linux_set_label(event, tracepoint, sample->raw, &(TlLinuxCodeNamer){tl_perf_find_code, decoding});
    } else if (tl_perf_sample_has(sample, TL_PERF_SAMPLE_IP)) {
        TlFrame frame;
        tl_perf_find_frame(decoding, sample->ip, sample->misc & TL_PERF_MISC_MODE, &frame);
        if (frame.module && tl_resolver_count_inlined(decoding->resolver) > 0) {
            const char *inlined = tl_resolver_inlined(decoding->resolver, &frame, 0).symbol;
            if (inlined)
                g_string_append(g_string_append(event->label, inlined), " in ");
        }
        tl_frame_append_name(event->label, &frame);
    }
}

static void decode_sample(TlPerfDecoding *decoding, TlPerfRecord record, const TlPerfMember *member)
{
    const TlPerfRecording *recording = decoding->recording;
    const TlPerfAttr *attr = tl_perf_attrs_of_sample(&recording->attrs, record.bytes, recording->big_endian);
    if (G_UNLIKELY(!attr || record.bytes.size < attr->min_sample_size))
        return; /* the file has changed since it was read */
    set_origin(decoding->event, tl_perf_sample_origin(attr, record.bytes.data, recording->big_endian));
    TlDecodeParts parts = decoding->parts;
    if (!(parts & TL_DECODE_ALL))
        return;

    TlPerfSample sample;
    tl_perf_sample_read(&sample, attr, record, recording->big_endian);
    if (member && member->index < sample.n_counters) {
        sample.period = member->period;
        if (tl_perf_member_attr(recording, &sample, member->index) != attr)
            sample.raw.size = 0; /* the payload is the leader's */
    }
    decoding->event->weight = tl_perf_sample_has(&sample, TL_PERF_SAMPLE_PERIOD | TL_PERF_SAMPLE_READ)
                                  ? sample.period
                                  : tl_perf_attr_fixed_weight(sample.attr);
    if (parts & TL_DECODE_FIELDS)
        decode_fields(decoding, &sample);
    /* A tracepoint is labelled by its payload, and has no label where that is missing. */
    bool lacks_payload = !member && attr->tracepoint && tl_perf_sample_has(&sample, TL_PERF_SAMPLE_RAW) &&
                         sample.raw.size == 0;
    if (parts & TL_DECODE_LABEL && !lacks_payload)
        decode_label(decoding, &sample);
    if (!(parts & (TL_DECODE_STACK | TL_DECODE_DETAILS)))
        return;

    TlPerfSampleTail tail;
    tl_perf_sample_read_tail(&sample, &tail);
    tl_hiperf_expand_stack(recording, &sample, decoding->event->pid, decoding->event->arena);
    if (parts & TL_DECODE_STACK)
        tl_perf_decode_stack(decoding, &sample, &tail);
    if (parts & TL_DECODE_DETAILS)
        tl_perf_decode_details(decoding, &sample, &tail);
}

void tl_perf_decode(void *source, void *scratch, TlEvent *event, TlDecodeParts parts)
{
    const TlPerfRecording *recording = source;
    const TlPerfMember *member = tl_perf_find_member(recording, event->entry.locator);
    TlPerfRecord record =
        tl_perf_recording_record(recording, event->entry.locator - (member ? member->index : 0));
    TlPerfSideBand side_band;
    if (G_LIKELY(record.type == TL_PERF_RECORD_SAMPLE)) {
        TlPerfDecoding decoding = {
            .recording = recording, .resolver = scratch, .event = event, .parts = parts};
        decode_sample(&decoding, record, member);

    } else if (record.type < TL_PERF_KERNEL_RECORDS_END &&
               tl_perf_side_band_read(&side_band, recording, record)) {
        set_origin(event, side_band.origin);
        tl_perf_side_band_decode(&side_band, event, parts);
    }
}

bool tl_perf_read_integer(void *source, uint64_t locator, const char *path, TlValue *value)
{
    const TlPerfRecording *recording = source;
    TlPerfRecord record = tl_perf_recording_record(recording, locator);
    if (record.type != TL_PERF_RECORD_SAMPLE || !tl_perf_table_is_empty(&recording->members))
        return false;
    const TlPerfAttr *attr = tl_perf_attrs_of_sample(&recording->attrs, record.bytes, recording->big_endian);
    if (!attr || record.bytes.size < attr->min_sample_size)
        return false;
    if (attr->sample_type & TL_PERF_SAMPLE_PERIOD && !(attr->taken_names & TL_PERF_SAMPLE_PERIOD) &&
        *path == 'p' && g_str_equal(path, "period")) {
        /* It is the last of the fixed words. */
        *value = tl_value_uint(
            path, tl_peek_u64(record.bytes.data + attr->min_sample_size - 8, recording->big_endian));
        return true;
    }
    TlPerfSample sample;
    return attr->tracepoint &&
           tl_perf_read_payload(recording, (TlEntry){.locator = locator, .type = attr->event_type}, &sample,
                                NULL) &&
           tl_linux_find_number(attr->tracepoint, sample.raw, path, value);
}

void tl_perf_mark_types_with_field(void *source, const char *path, bool *marks)
{
    TlPerfAttrs *attrs = &((TlPerfRecording *)source)->attrs;
    bool is_common = g_str_equal(path, "ip") || g_str_equal(path, "period") || g_str_equal(path, "addr");
    for (size_t number = 0; number < attrs->all->len; number++) {
        const TlPerfAttr *attr = tl_perf_attrs_get(attrs, number);
        marks[attr->event_type] |=
            is_common || (attr->tracepoint && tl_linux_may_have_path(attr->tracepoint, path));
    }
}
