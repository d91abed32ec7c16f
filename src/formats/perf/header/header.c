#include "formats/perf/header/header.h"

#include "base/error.h"
#include "formats/perf/producers/simpleperf.h"

#define SECTION_SIZE 16
#define FEATURE_BITMAP_AT 72

typedef struct {
    uint64_t offset, size;
} Section;

typedef struct {
    TlPerfRecording *recording;
    TlBytes bytes;
    const char *name;
    TlReport *report;
} Header;

static bool is_version_1(TlBytes bytes)
{
    return memcmp(bytes.data, "PERFFILE", 8) == 0 || memcmp(bytes.data, "ELIFFREP", 8) == 0;
}

bool tl_perf_has_magic(TlBytes bytes)
{
    return bytes.size >= 8 && (tl_peek_u64(bytes.data, false) == TL_PERF_MAGIC ||
                               tl_peek_u64(bytes.data, true) == TL_PERF_MAGIC || is_version_1(bytes));
}

static Section read_section(TlReader *reader)
{
    uint64_t offset = tl_reader_u64(reader);
    return (Section){offset, tl_reader_u64(reader)};
}

static bool read_attrs(const Header *header, Section section, uint64_t stride, GError **error)
{
    bool big_endian = header->recording->big_endian;
    if (stride < TL_PERF_MIN_ATTR_SIZE + SECTION_SIZE || section.size < stride ||
        !tl_bytes_has(header->bytes, section.offset, section.size)) {
        g_set_error(
            error, TL_ERROR, TL_ERROR_MALFORMED,
            "%s cannot be read: its header should locate the event descriptions, but gives %" G_GUINT64_FORMAT
            " bytes at byte %" G_GUINT64_FORMAT " in entries of %" G_GUINT64_FORMAT
            ", in a file of %zu bytes.",
            header->name, section.size, section.offset, stride, header->bytes.size);
        return false;
    }

    uint64_t room_for_ids = header->bytes.size; /* lists that overlap must not multiply the work */
    for (uint64_t at = section.offset; section.offset + section.size - at >= stride; at += stride) {
        uint64_t attr_size = stride - SECTION_SIZE;
        TlReader reader = tl_reader(tl_bytes_clip(header->bytes, at + attr_size, SECTION_SIZE), big_endian);
        Section ids = read_section(&reader);
        if (ids.size > 0 && (!tl_bytes_has(header->bytes, ids.offset, ids.size) || ids.size > room_for_ids)) {
            tl_report_diagnostic(header->report, TL_SEVERITY_DAMAGE, header->name, (int64_t)(at + attr_size),
                                 "Expected an event's ids inside the file, but found %" G_GUINT64_FORMAT
                                 " bytes at byte %" G_GUINT64_FORMAT ".",
                                 ids.size, ids.offset);
            ids.size = 0;
        }
        room_for_ids -= ids.size;
        tl_perf_attrs_add(&header->recording->attrs, tl_bytes_clip(header->bytes, at, attr_size),
                          tl_bytes_clip(header->bytes, ids.offset, ids.size), big_endian);
    }
    return true;
}

static bool has_bit(const uint8_t *bitmap, unsigned bit, unsigned word_size, bool big_endian)
{
    unsigned byte = bit / 8;
    return bitmap[big_endian ? byte ^ (word_size - 1) : byte] >> (bit % 8) & 1;
}

/* The bitmap is made of the writer's longs, and every writer sets the bit of the host name. */
static unsigned bitmap_word_size(const uint8_t *bitmap, bool big_endian)
{
    bool as_32_bits = !has_bit(bitmap, TL_PERF_FEATURE_HOSTNAME, 8, big_endian) &&
                      has_bit(bitmap, TL_PERF_FEATURE_HOSTNAME, 4, big_endian);
    return as_32_bits ? 4 : 8;
}

/* Returns how many lie beyond the end of the file. */
static unsigned find_features(const Header *header, uint64_t table_at)
{
    TlPerfRecording *recording = header->recording;
    const uint8_t *bitmap = header->bytes.data + FEATURE_BITMAP_AT;
    unsigned word_size = bitmap_word_size(bitmap, recording->big_endian);
    TlReader table = tl_reader(tl_bytes_clip(header->bytes, table_at, UINT64_MAX), recording->big_endian);
    unsigned n_missing = 0;
    for (unsigned bit = 0; bit < TL_PERF_MAX_FEATURES; bit++) {
        if (!has_bit(bitmap, bit, word_size, recording->big_endian))
            continue;
        Section section = read_section(&table);
        if (!table.overrun &&
            (section.size == 0 || tl_bytes_has(header->bytes, section.offset, section.size)))
            recording->features[bit] = tl_bytes_clip(header->bytes, section.offset, section.size);
        else
            n_missing++;
    }
    return n_missing;
}

/* perf writes the size of the data, and the features behind it, only when it ends properly. */
static bool is_unfinished(const Header *header, Section data)
{
    if (data.size > 0)
        return false;
    /* An empty recording has the feature table here, which begins with an offset and not with a record. */
    TlReader table =
        tl_reader(tl_bytes_clip(header->bytes, data.offset, SECTION_SIZE), header->recording->big_endian);
    Section first = read_section(&table);
    return table.overrun || first.offset < data.offset ||
           !tl_bytes_has(header->bytes, first.offset, first.size);
}

/* Returns where the records end. */
static uint64_t read_tail(const Header *header, Section data, bool has_features)
{
    if (is_unfinished(header, data)) {
        tl_report_diagnostic(
            header->report, TL_SEVERITY_DAMAGE, header->name, 48,
            "Expected the size of the data, but found 0: perf was killed or is still recording. "
            "Event names and tracepoint formats are missing.");
        return header->bytes.size;
    }
    if (!tl_bytes_has(header->bytes, data.offset, data.size)) {
        tl_report_diagnostic(header->report, TL_SEVERITY_DAMAGE, header->name, (int64_t)header->bytes.size,
                             "Expected %" G_GUINT64_FORMAT " bytes of records, but found %" G_GUINT64_FORMAT
                             ": the file was cut short. Event names and tracepoint formats are missing.",
                             data.size, header->bytes.size - data.offset);
        return header->bytes.size;
    }
    uint64_t table_at = data.offset + data.size;
    unsigned n_missing = has_features ? find_features(header, table_at) : 0;
    if (n_missing > 0)
        tl_report_diagnostic(
            header->report, TL_SEVERITY_DAMAGE, header->name, (int64_t)table_at,
            "Expected the header features inside the file, but found %u of them beyond its end.", n_missing);
    return table_at;
}

static TlPerfProducer find_producer(const TlPerfRecording *recording)
{
    for (size_t bit = TL_PERF_FEATURE_HIPERF_SYMBOLS; bit < TL_PERF_HIPERF_FEATURES_END; bit++) {
        if (recording->features[bit].data)
            return TL_PERF_BY_HIPERF;
    }
    return tl_simpleperf_wrote(recording) ? TL_PERF_BY_SIMPLEPERF : TL_PERF_BY_PERF;
}

/* For a recording of the whole system, simpleperf puts the records of the state at the start into a
 * feature. */
static bool add_first_mappings(TlPerfRecording *recording, TlMappedFile *file, GError **error)
{
    TlBytes records = recording->features[TL_PERF_FEATURE_SIMPLEPERF_FIRST_MAPPINGS];
    if (records.size == 0)
        return true;
    uint64_t begin = (uint64_t)tl_perf_recording_offset_of(recording, records.data);
    return tl_perf_recording_add_part(recording, file, begin, begin + records.size, false, error);
}

bool tl_perf_read_header(TlPerfRecording *recording, TlMappedFile *file, bool is_growing, TlReport *report,
                         GError **error)
{
    const Header header = {recording, tl_mapped_file_bytes(file), tl_mapped_file_name(file), report};
    if (header.bytes.size >= 8 && is_version_1(header.bytes)) {
        g_set_error(error, TL_ERROR, TL_ERROR_FOREIGN,
                    "%s is a perf.data file of version 1, from before 2012; only version 2 is read.",
                    header.name);
        return false;
    }

    recording->big_endian = header.bytes.size >= 8 && tl_peek_u64(header.bytes.data, true) == TL_PERF_MAGIC;
    TlReader reader = tl_reader(tl_bytes_clip(header.bytes, 8, UINT64_MAX), recording->big_endian);
    uint64_t header_size = tl_reader_u64(&reader);
    recording->is_pipe = header_size == TL_PERF_PIPE_HEADER_SIZE;
    if (recording->is_pipe)
        return tl_perf_recording_add_part(recording, file, header_size, header.bytes.size, false, error);

    uint64_t attr_stride = tl_reader_u64(&reader);
    Section attrs = read_section(&reader);
    Section data = read_section(&reader);
    if (header.bytes.size < TL_PERF_FILE_HEADER_SIZE || data.offset > header.bytes.size) {
        g_set_error(error, TL_ERROR, TL_ERROR_MALFORMED,
                    "%s is a perf.data file that ends at byte %zu, before its first record.", header.name,
                    header.bytes.size);
        return false;
    }
    if (!read_attrs(&header, attrs, attr_stride, error))
        return false;
    uint64_t end =
        is_growing ? data.offset : read_tail(&header, data, header_size >= TL_PERF_FILE_HEADER_SIZE);
    recording->producer = find_producer(recording);
    return tl_perf_recording_add_part(recording, file, data.offset, end, false, error) &&
           add_first_mappings(recording, file, error);
}

static bool begins_events(uint32_t type)
{
    return type == TL_PERF_RECORD_SAMPLE || type == TL_PERF_RECORD_FINISHED_ROUND ||
           type == TL_PERF_RECORD_FINISHED_INIT || type == TL_PERF_RECORD_COMPRESSED ||
           type == TL_PERF_RECORD_COMPRESSED2 || type == TL_PERF_RECORD_SWITCH ||
           type == TL_PERF_RECORD_SWITCH_CPU_WIDE;
}

/* perf names the events after some mappings, so not every record of the kernel's ends the head. */
static TlPerfHeaderProgress progress_of_pipe(const TlPerfRecording *recording, TlBytes bytes)
{
    TlBytes rest = tl_bytes_clip(bytes, TL_PERF_PIPE_HEADER_SIZE, UINT64_MAX);
    while (!tl_perf_record_is_cut_off(recording, rest)) {
        uint64_t at = bytes.size - rest.size;
        TlPerfRecord record = tl_perf_take_record(recording, &rest);
        if (record.bytes.size == 0 || begins_events(record.type))
            return (TlPerfHeaderProgress){.has_begun = true, .head_end = at, .end = bytes.size};
    }
    return (TlPerfHeaderProgress){.end = bytes.size};
}

TlPerfHeaderProgress tl_perf_header_progress(TlBytes bytes)
{
    if (bytes.size < TL_PERF_PIPE_HEADER_SIZE)
        return (TlPerfHeaderProgress){0};
    TlPerfRecording blank = {.big_endian = tl_peek_u64(bytes.data, true) == TL_PERF_MAGIC};
    TlReader reader = tl_reader(tl_bytes_clip(bytes, 8, UINT64_MAX), blank.big_endian);
    uint64_t header_size = tl_reader_u64(&reader);
    if (header_size == TL_PERF_PIPE_HEADER_SIZE)
        return progress_of_pipe(&blank, bytes);
    tl_reader_take(&reader, 8 + SECTION_SIZE);
    Section data = read_section(&reader);
    if (bytes.size < TL_PERF_FILE_HEADER_SIZE || data.offset > bytes.size)
        return (TlPerfHeaderProgress){0};

    /* A file that is being copied has its final header from the start. */
    const Header header = {.recording = &blank, .bytes = bytes};
    TlPerfHeaderProgress progress = {.has_begun = true, .head_end = data.offset, .end = bytes.size};
    if (!is_unfinished(&header, data) && tl_bytes_has(bytes, data.offset, data.size)) {
        progress.end = data.offset + data.size;
        progress.is_finished =
            header_size < TL_PERF_FILE_HEADER_SIZE || find_features(&header, progress.end) == 0;
    }
    return progress;
}
