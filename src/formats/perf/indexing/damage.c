#include "formats/perf/indexing/damage.h"

#define RECORDS_TO_TRUST 4 /* so many known records in a row are no accident */

static bool begins_with_records(const TlPerfToolRecords *tool, TlBytes bytes, bool *depends_on_more)
{
    const TlPerfRecording *recording = tool->recording;
    for (unsigned i = 0; i < RECORDS_TO_TRUST; i++) {
        if (bytes.size < TL_PERF_RECORD_HEADER_SIZE) {
            *depends_on_more = true;
            return bytes.size == 0;
        }
        uint32_t type = tl_peek_u32(bytes.data, recording->big_endian);
        size_t size = tl_peek_u16(bytes.data + 6, recording->big_endian);
        bool is_padded = tl_perf_is_kernel_type(type) && recording->producer != TL_PERF_BY_HIPERF;
        if (!tl_perf_tool_records_know(tool, type) || size < TL_PERF_RECORD_HEADER_SIZE ||
            (is_padded && size % 8 != 0))
            return false;
        if (size > bytes.size) {
            *depends_on_more = true;
            return false;
        }
        bytes = tl_bytes_clip(bytes, size, UINT64_MAX);
    }
    return true;
}

TlPerfDamage tl_perf_measure_damage(const TlPerfToolRecords *tool, TlBytes bytes, const TlProgress *progress)
{
    TlPerfDamage damage = {0};
    TlPerfRecord record = tl_perf_record(bytes, tool->recording->big_endian);
    /* A newer perf may write any type, but bytes that only look like a header seldom lead on to a record. */
    if (record.bytes.size > 0 &&
        ((record.type > 0 && record.type <= UINT16_MAX) ||
         begins_with_records(tool, tl_bytes_clip(bytes, record.bytes.size, UINT64_MAX),
                             &damage.depends_on_more)))
        return damage;
    damage.depends_on_more |= tl_perf_record_is_cut_off(tool->recording, bytes);
    do
        damage.size++;
    while (
        !begins_with_records(tool, tl_bytes_clip(bytes, damage.size, UINT64_MAX), &damage.depends_on_more) &&
        !tl_progress_is_cancelled(progress));
    return damage;
}

char *tl_perf_describe_damage(const TlPerfRecording *recording, TlBytes bytes, uint64_t size)
{
    TlReader header = tl_reader(bytes, recording->big_endian);
    uint32_t type = tl_reader_u32(&header);
    tl_reader_u16(&header);
    unsigned record_size = tl_reader_u16(&header);
    if (header.overrun || (record_size > bytes.size && size == bytes.size))
        return g_strdup_printf("Expected a whole record, but found the end of the data after %zu bytes.",
                               bytes.size);
    return g_strdup_printf("Expected a record, but found type %u with size %u; %" G_GUINT64_FORMAT
                           " bytes were skipped.",
                           type, record_size, size);
}
