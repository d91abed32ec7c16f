#include "formats/perf/pipe-to-file.h"

#include "base/error.h"
#include "formats/perf/header/header.h"
#include "formats/perf/indexing/tool-records.h"
#include "formats/perf/records/writing.h"

#define SECTION_SIZE 16

typedef struct {
    TlPerfRecording *recording;
    GArray *attrs; /* of TlBytes: each an attr and its ids */
    GArray *data;  /* of TlBytes: the records that stay records */
    uint64_t data_size;
    GByteArray *build_ids;
} Contents;

static void add_data(Contents *contents, TlBytes bytes)
{
    GArray *data = contents->data;
    TlBytes *last = data->len > 0 ? &g_array_index(data, TlBytes, data->len - 1) : NULL;
    if (last && last->data + last->size == bytes.data)
        last->size += bytes.size;
    else
        g_array_append_val(data, bytes);
    contents->data_size += bytes.size;
}

/* Reading a description puts a feature among the recording's, and checks an attr. */
static void sort_record(Contents *contents, TlPerfToolRecords *tool, TlPerfRecord record)
{
    TlPerfRecording *recording = contents->recording;
    if (record.type == TL_PERF_RECORD_BUILD_ID) {
        g_byte_array_append(contents->build_ids, record.bytes.data, (guint)record.bytes.size);
    } else if (record.type == TL_PERF_RECORD_EVENT_UPDATE ||
               !tl_perf_record_describes_events(recording, record)) {
        add_data(contents, record.bytes);
    } else {
        TlPerfRecord alone = tl_perf_record(record.bytes, recording->big_endian);
        TlBytes body = tl_perf_record_body(alone);
        TlBytes payload = tl_bytes_clip(record.bytes, alone.bytes.size, UINT64_MAX);
        if (!tl_perf_tool_records_read(tool, alone, payload, NULL) && record.type == TL_PERF_RECORD_ATTR)
            g_array_append_val(contents->attrs, body);
    }
}

static bool find_contents(Contents *contents, TlMappedFile *pipe, GError **error)
{
    TlPerfRecording *recording = contents->recording;
    TlBytes bytes = tl_mapped_file_bytes(pipe);
    g_autoptr(TlReport) report = tl_report_new();
    TlBytes rest = tl_bytes_clip(bytes, TL_PERF_PIPE_HEADER_SIZE, UINT64_MAX);
    if (tl_perf_has_magic(bytes) && tl_perf_read_header(recording, pipe, false, report, NULL) &&
        recording->is_pipe) {
        TlPerfToolRecords tool;
        tl_perf_tool_records_init(&tool, recording);
        for (TlPerfRecord record; (record = tl_perf_take_record(recording, &rest)).bytes.size > 0;)
            sort_record(contents, &tool, record);
        tl_perf_tool_records_clear(&tool);
    }
    if (contents->attrs->len == 0) {
        g_set_error(error, TL_ERROR, TL_ERROR_MALFORMED, "%s is not what `perf record -o -` writes.",
                    tl_mapped_file_name(pipe));
        return false;
    }
    if (!tl_perf_record_is_cut_off(recording, rest)) {
        g_set_error(error, TL_ERROR, TL_ERROR_MALFORMED, "%s has no record at byte %zu.",
                    tl_mapped_file_name(pipe), bytes.size - rest.size);
        return false;
    }
    if (contents->build_ids->len > 0)
        recording->features[TL_PERF_FEATURE_BUILD_ID] =
            (TlBytes){contents->build_ids->data, contents->build_ids->len};
    /* This feature is only its bit. */
    for (guint i = 0; i < recording->attrs.all->len; i++) {
        if (tl_perf_attrs_get(&recording->attrs, i)->sample_type & TL_PERF_SAMPLE_BRANCH_STACK)
            recording->features[TL_PERF_FEATURE_BRANCH_STACK] = (TlBytes){bytes.data, 0};
    }
    return true;
}

static void append_section(GByteArray *out, uint64_t offset, uint64_t size, bool big_endian)
{
    tl_perf_append_number(out, offset, 8, big_endian);
    tl_perf_append_number(out, size, 8, big_endian);
}

static size_t size_of_attr(TlBytes body, bool big_endian)
{
    return MAX(tl_peek_u32(body.data + 4, big_endian), TL_PERF_MIN_ATTR_SIZE);
}

/* The header, the ids and the attrs. */
static GByteArray *make_head(const Contents *contents)
{
    bool big_endian = contents->recording->big_endian;
    size_t attr_size = 0;
    for (guint i = 0; i < contents->attrs->len; i++)
        attr_size = MAX(attr_size, size_of_attr(g_array_index(contents->attrs, TlBytes, i), big_endian));
    g_autoptr(GByteArray) ids = g_byte_array_new();
    g_autoptr(GByteArray) attrs = g_byte_array_new();
    for (guint i = 0; i < contents->attrs->len; i++) {
        TlBytes body = g_array_index(contents->attrs, TlBytes, i);
        size_t size = size_of_attr(body, big_endian);
        size_t ids_size = (body.size - size) / 8 * 8;
        g_byte_array_append(attrs, body.data, (guint)size);
        tl_perf_append_zeros(attrs, attr_size - size);
        append_section(attrs, TL_PERF_FILE_HEADER_SIZE + ids->len, ids_size, big_endian);
        g_byte_array_append(ids, body.data + size, (guint)ids_size);
    }

    GByteArray *head = g_byte_array_new();
    uint64_t attrs_at = TL_PERF_FILE_HEADER_SIZE + ids->len;
    tl_perf_append_number(head, TL_PERF_MAGIC, 8, big_endian);
    tl_perf_append_number(head, TL_PERF_FILE_HEADER_SIZE, 8, big_endian);
    tl_perf_append_number(head, attr_size + SECTION_SIZE, 8, big_endian);
    append_section(head, attrs_at, attrs->len, big_endian);
    append_section(head, attrs_at + attrs->len, contents->data_size, big_endian);
    append_section(head, 0, 0, big_endian); /* event types, which are no longer used */
    for (unsigned first = 0; first < TL_PERF_MAX_FEATURES; first += 64) {
        uint64_t bits = 0;
        for (unsigned bit = 0; bit < 64; bit++)
            bits |= (uint64_t)(contents->recording->features[first + bit].data != NULL) << bit;
        tl_perf_append_number(head, bits, 8, big_endian);
    }
    g_byte_array_append(head, ids->data, ids->len);
    return g_byte_array_append(head, attrs->data, attrs->len);
}

/* The table of the features, and the features. */
static GByteArray *make_tail(const TlPerfRecording *recording, uint64_t offset)
{
    for (size_t bit = 0; bit < TL_PERF_MAX_FEATURES; bit++)
        offset += recording->features[bit].data ? SECTION_SIZE : 0;
    GByteArray *table = g_byte_array_new();
    g_autoptr(GByteArray) features = g_byte_array_new();
    for (size_t bit = 0; bit < TL_PERF_MAX_FEATURES; bit++) {
        TlBytes feature = recording->features[bit];
        if (!feature.data)
            continue;
        append_section(table, offset + features->len, feature.size, recording->big_endian);
        g_byte_array_append(features, feature.data, (guint)feature.size);
    }
    return g_byte_array_append(table, features->data, features->len);
}

bool tl_perf_pipe_to_file(TlMappedFile *pipe, TlSink sink, GError **error)
{
    g_autoptr(TlPerfRecording) recording = tl_perf_recording_new(NULL);
    g_autoptr(GArray) attrs = g_array_new(FALSE, FALSE, sizeof(TlBytes));
    g_autoptr(GArray) data = g_array_new(FALSE, FALSE, sizeof(TlBytes));
    g_autoptr(GByteArray) build_ids = g_byte_array_new();
    Contents contents = {recording, attrs, data, 0, build_ids};
    if (!find_contents(&contents, pipe, error))
        return false;

    g_autoptr(GByteArray) head = make_head(&contents);
    g_autoptr(GByteArray) tail = make_tail(recording, head->len + contents.data_size);
    bool is_written = tl_sink_write(sink, head->data, head->len, error);
    for (guint i = 0; is_written && i < data->len; i++) {
        TlBytes records = g_array_index(data, TlBytes, i);
        is_written = tl_sink_write(sink, records.data, records.size, error);
    }
    return is_written && tl_sink_write(sink, tail->data, tail->len, error) &&
           tl_mapped_file_check(pipe, error);
}
