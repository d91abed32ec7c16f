#include "formats/perf/records/recording.h"

#include "base/error.h"

static void clear_part(void *part)
{
    tl_mapped_file_unref(((TlPerfPart *)part)->file);
}

static int compare_members(const void *left, const void *right)
{
    uint64_t a = ((const TlPerfMember *)left)->locator;
    uint64_t b = ((const TlPerfMember *)right)->locator;
    return (a > b) - (a < b);
}

static int compare_chains(const void *left, const void *right)
{
    const TlPerfDeferredChain *a = left;
    const TlPerfDeferredChain *b = right;
    if (a->cookie != b->cookie)
        return a->cookie < b->cookie ? -1 : 1;
    return (a->tid > b->tid) - (a->tid < b->tid);
}

TlPerfRecording *tl_perf_recording_new(TlSymbols *symbols)
{
    TlPerfRecording *recording = g_new0(TlPerfRecording, 1);
    recording->parts = g_array_new(FALSE, FALSE, sizeof(TlPerfPart));
    g_array_set_clear_func(recording->parts, clear_part);
    recording->members = tl_perf_table_new(sizeof(TlPerfMember), compare_members);
    recording->deferred_chains = tl_perf_table_new(sizeof(TlPerfDeferredChain), compare_chains);
    recording->stack_nodes = g_array_new(FALSE, FALSE, sizeof(TlPerfStackNode));
    recording->symbols = symbols;
    tl_perf_attrs_init(&recording->attrs);
    return recording;
}

void tl_perf_recording_free(TlPerfRecording *recording)
{
    tl_symbols_free(recording->symbols);
    tl_perf_attrs_clear(&recording->attrs);
    g_array_unref(recording->parts);
    tl_perf_table_clear(&recording->members);
    tl_perf_table_clear(&recording->deferred_chains);
    g_array_unref(recording->stack_nodes);
    tl_arena_clear(&recording->arena);
    g_free(recording);
}

bool tl_perf_recording_add_part(TlPerfRecording *recording, TlMappedFile *file, uint64_t begin, uint64_t end,
                                bool decompressed, GError **error)
{
    TlPerfPart part = {
        .bytes = tl_mapped_file_bytes(file), .begin = begin, .end = end, .decompressed = decompressed};
    if (recording->parts->len > 0) {
        const TlPerfPart *last = tl_perf_recording_part(recording, recording->parts->len - 1);
        part.base = last->base + last->bytes.size;
    }
    if (part.bytes.size > TL_LOCATOR_MAX - part.base) {
        g_set_error(error, TL_ERROR, TL_ERROR_LIMIT, "%s makes the recording larger than the limit of 1 TiB.",
                    tl_mapped_file_name(file));
        return false;
    }
    part.file = tl_mapped_file_ref(file);
    g_array_append_val(recording->parts, part);
    return true;
}

const char *tl_perf_recording_name(const TlPerfRecording *recording)
{
    return tl_mapped_file_name(tl_perf_recording_part(recording, 0)->file);
}

int64_t tl_perf_recording_offset_of(const TlPerfRecording *recording, const uint8_t *at)
{
    TlBytes bytes = tl_perf_recording_part(recording, 0)->bytes;
    uintptr_t offset = (uintptr_t)at - (uintptr_t)bytes.data;
    return offset < bytes.size ? (int64_t)offset : TL_NO_OFFSET;
}

TlBytes tl_perf_recording_bytes_at(const TlPerfRecording *recording, uint64_t locator)
{
    size_t low = 0;
    size_t high = recording->parts->len;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (tl_perf_recording_part(recording, middle)->base <= locator)
            low = middle;
        else
            high = middle;
    }
    const TlPerfPart *part = tl_perf_recording_part(recording, low);
    return tl_bytes_clip(part->bytes, locator - part->base, UINT64_MAX);
}

uint64_t tl_perf_record_payload_size(const TlPerfRecording *recording, TlPerfRecord record)
{
    TlReader reader = tl_reader(tl_perf_record_body(record), recording->big_endian);
    if (record.type == TL_PERF_RECORD_TRACING_DATA && recording->producer != TL_PERF_BY_SIMPLEPERF)
        return tl_reader_u32(&reader);
    return record.type == TL_PERF_RECORD_AUXTRACE ? tl_reader_u64(&reader) : 0;
}
