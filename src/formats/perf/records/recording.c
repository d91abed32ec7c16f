#include "formats/perf/records/recording.h"

#include "base/bisect.h"
#include "base/error.h"

/* While a file grows, this many locators are set aside for it before those of its decompressed records. */
#define GROWING_FILE_LOCATORS (UINT64_C(1) << 38)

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
    TlPerfRecording *recording = g_atomic_rc_box_new0(TlPerfRecording);
    recording->parts = g_array_new(FALSE, FALSE, sizeof(TlPerfPart));
    g_array_set_clear_func(recording->parts, clear_part);
    recording->members = tl_perf_table_new(sizeof(TlPerfMember), compare_members);
    recording->deferred_chains = tl_perf_table_new(sizeof(TlPerfDeferredChain), compare_chains);
    recording->stack_nodes = g_array_new(FALSE, FALSE, sizeof(TlPerfStackNode));
    recording->symbols = symbols;
    tl_perf_attrs_init(&recording->attrs);
    return recording;
}

static void clear_recording(void *data)
{
    TlPerfRecording *recording = data;
    g_array_unref(recording->parts);
    tl_perf_table_clear(&recording->members);
    tl_perf_table_clear(&recording->deferred_chains);
    if (recording->hold.data)
        recording->hold.release(recording->hold.data);
    if (recording->original) {
        tl_perf_recording_unref(recording->original);
        return;
    }
    tl_symbols_free(recording->symbols);
    tl_perf_attrs_clear(&recording->attrs);
    g_array_unref(recording->stack_nodes);
    tl_arena_clear(&recording->arena);
    g_clear_pointer(&recording->header_file, tl_mapped_file_unref);
    g_clear_pointer(&recording->former_header, tl_perf_recording_unref);
}

void tl_perf_recording_unref(TlPerfRecording *recording)
{
    g_atomic_rc_box_release_full(recording, clear_recording);
}

TlPerfRecording *tl_perf_recording_copy(TlPerfRecording *recording, TlPerfHold hold)
{
    TlPerfRecording *copy = g_atomic_rc_box_dup(sizeof *recording, recording);
    copy->original = g_atomic_rc_box_acquire(recording);
    copy->hold = hold;
    copy->members = tl_perf_table_copy(&recording->members);
    copy->deferred_chains = tl_perf_table_copy(&recording->deferred_chains);
    copy->parts = g_array_copy(recording->parts);
    g_array_set_clear_func(copy->parts, clear_part);
    for (guint i = 0; i < copy->parts->len; i++)
        tl_mapped_file_ref(tl_perf_recording_part(copy, i)->file);
    return copy;
}

void tl_perf_recording_take_header(TlPerfRecording *recording, TlPerfRecording *other)
{
    TlPerfAttrs attrs = recording->attrs;
    recording->attrs = other->attrs;
    other->attrs = attrs;
    memcpy(recording->features, other->features, sizeof recording->features);
    recording->former_header = other;
}

static uint64_t locator_of_member(const void *member)
{
    return ((const TlPerfMember *)member)->locator;
}

static uint64_t locator_of_chain(const void *chain)
{
    return ((const TlPerfDeferredChain *)chain)->moment.order;
}

void tl_perf_recording_forget(TlPerfRecording *recording, uint64_t first_locator)
{
    tl_perf_table_forget(&recording->members, locator_of_member, first_locator);
    tl_perf_table_forget(&recording->deferred_chains, locator_of_chain, first_locator);
}

static bool fail_for_size(const TlMappedFile *file, const char *limit, GError **error)
{
    g_set_error(error, TL_ERROR, TL_ERROR_LIMIT, "%s makes the recording larger than the limit of %s.",
                tl_mapped_file_name(file), limit);
    return false;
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
    if (part.bytes.size > TL_LOCATOR_MAX - part.base)
        return fail_for_size(file, "1 TiB", error);
    if (recording->parts->len == 0)
        recording->header_file = tl_mapped_file_ref(file);
    part.file = tl_mapped_file_ref(file);
    g_array_append_val(recording->parts, part);
    return true;
}

bool tl_perf_recording_regrow(TlPerfRecording *recording, TlMappedFile *file, uint64_t end, bool decompressed,
                              GError **error)
{
    GArray *parts = recording->parts;
    if (decompressed && parts->len == 1)
        g_array_append_vals(parts,
                            &(TlPerfPart){.file = tl_mapped_file_ref(file),
                                          .base = GROWING_FILE_LOCATORS,
                                          .decompressed = true},
                            1);
    TlPerfPart *part = &g_array_index(parts, TlPerfPart, decompressed);
    TlBytes bytes = tl_mapped_file_bytes(file);
    if (bytes.size > TL_LOCATOR_MAX - part->base)
        return fail_for_size(file, "1 TiB", error);
    G_GNUC_UNUSED g_autoptr(TlMappedFile) outdated = part->file;
    part->file = tl_mapped_file_ref(file);
    part->bytes = bytes;
    part->end = MIN(MAX(end, part->begin), bytes.size);
    part->begin = MIN(part->begin, part->end);
    const TlPerfPart *stored = tl_perf_recording_part(recording, 0);
    return parts->len == 1 || stored->bytes.size <= GROWING_FILE_LOCATORS ||
           fail_for_size(stored->file, "256 GiB of compressed records", error);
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
    const guint after =
        TL_BISECT(i, 1, recording->parts->len, tl_perf_recording_part(recording, i)->base <= locator);
    const TlPerfPart *part = tl_perf_recording_part(recording, after - 1);
    return tl_bytes_clip(part->bytes, locator - part->base, UINT64_MAX);
}

uint64_t tl_perf_record_payload_size(const TlPerfRecording *recording, TlPerfRecord record)
{
    TlReader reader = tl_reader(tl_perf_record_body(record), recording->big_endian);
    if (record.type == TL_PERF_RECORD_TRACING_DATA && recording->producer != TL_PERF_BY_SIMPLEPERF)
        return tl_reader_u32(&reader);
    return record.type == TL_PERF_RECORD_AUXTRACE ? tl_reader_u64(&reader) : 0;
}

bool tl_perf_record_is_cut_off(const TlPerfRecording *recording, TlBytes bytes)
{
    if (bytes.size < TL_PERF_RECORD_HEADER_SIZE ||
        tl_peek_u16(bytes.data + 6, recording->big_endian) > bytes.size)
        return true;
    TlPerfRecord record = tl_perf_record(bytes, recording->big_endian);
    return tl_perf_record_payload_size(recording, record) > bytes.size - record.bytes.size;
}

TlPerfRecord tl_perf_take_record(const TlPerfRecording *recording, TlBytes *rest)
{
    tl_perf_prefetch_records(*rest);
    TlPerfRecord record = tl_perf_record(*rest, recording->big_endian);
    uint64_t payload_size = tl_perf_record_payload_size(recording, record);
    if (payload_size > rest->size - record.bytes.size)
        return (TlPerfRecord){0};
    record.bytes.size += payload_size;
    *rest = tl_bytes_clip(*rest, record.bytes.size, UINT64_MAX);
    return record;
}
