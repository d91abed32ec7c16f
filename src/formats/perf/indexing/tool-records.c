#include "formats/perf/indexing/tool-records.h"

#include "base/units.h"
#include "formats/perf/header/features.h"

#define UPDATE_NAME 2
#define MAX_OLD_ATTRS 1024 /* bounds a search that only pipes of Linux 3 need */

void tl_perf_tool_records_init(TlPerfToolRecords *tool, TlPerfRecording *recording)
{
    *tool = (TlPerfToolRecords){.recording = recording};
    if (recording->producer == TL_PERF_BY_SIMPLEPERF)
        tool->simpleperf = tl_simpleperf_records_new(recording);
}

void tl_perf_tool_records_clear(TlPerfToolRecords *tool)
{
    g_clear_pointer(&tool->simpleperf, tl_simpleperf_records_free);
}

static bool is_simpleperf_type(const TlPerfToolRecords *tool, uint32_t type)
{
    return tool->simpleperf && tl_simpleperf_is_own_record(type);
}

bool tl_perf_tool_records_know(const TlPerfToolRecords *tool, uint32_t type)
{
    return is_simpleperf_type(tool, type) || tl_perf_is_kernel_type(type) ||
           (type >= TL_PERF_RECORD_ATTR && type < TL_PERF_TOOL_RECORDS_END);
}

bool tl_perf_record_describes_events(const TlPerfRecording *recording, TlPerfRecord record)
{
    TlReader reader = tl_reader(tl_perf_record_body(record), recording->big_endian);
    return recording->is_pipe &&
           (record.type == TL_PERF_RECORD_ATTR || record.type == TL_PERF_RECORD_EVENT_TYPE ||
            record.type == TL_PERF_RECORD_TRACING_DATA || record.type == TL_PERF_RECORD_FEATURE ||
            (record.type == TL_PERF_RECORD_EVENT_UPDATE && tl_reader_u64(&reader) == UPDATE_NAME));
}

static bool add_attr(TlPerfRecording *recording, TlBytes body)
{
    bool big_endian = recording->big_endian;
    size_t size = body.size < TL_PERF_MIN_ATTR_SIZE ? SIZE_MAX : tl_peek_u32(body.data + 4, big_endian);
    size = MAX(size, TL_PERF_MIN_ATTR_SIZE);
    if (size <= body.size)
        tl_perf_attrs_add(&recording->attrs, tl_bytes_clip(body, 0, size),
                          tl_bytes_clip(body, size, UINT64_MAX), big_endian);
    return size <= body.size;
}

static void name_attr(TlPerfRecording *recording, TlPerfAttr *attr, TlReader *reader)
{
    TlBytes name = tl_reader_bytes(reader, tl_reader_left(reader));
    if (attr && name.size > 0)
        attr->name = tl_arena_strndup(&recording->arena, (const char *)name.data, name.size);
}

static TlPerfAttr *unnamed_attr_with_config(const TlPerfAttrs *attrs, uint64_t config)
{
    for (size_t i = 0; i < MIN(attrs->all->len, MAX_OLD_ATTRS); i++) {
        TlPerfAttr *attr = tl_perf_attrs_get(attrs, i);
        if (!attr->name && attr->config == config)
            return attr;
    }
    return NULL;
}

static const char *read_description(TlPerfRecording *recording, TlPerfRecord record, TlBytes payload)
{
    TlReader reader = tl_reader(tl_perf_record_body(record), recording->big_endian);
    uint64_t word = tl_reader_u64(&reader);
    if (record.type == TL_PERF_RECORD_ATTR && !add_attr(recording, reader.bytes))
        return "Expected an event description, but found a record that is too short for it.";
    if (record.type == TL_PERF_RECORD_TRACING_DATA)
        recording->features[TL_PERF_FEATURE_TRACING_DATA] = payload;
    else if (record.type == TL_PERF_RECORD_EVENT_TYPE)
        name_attr(recording, unnamed_attr_with_config(&recording->attrs, word), &reader);
    else if (record.type == TL_PERF_RECORD_EVENT_UPDATE)
        name_attr(recording, tl_perf_attrs_lookup(&recording->attrs, tl_reader_u64(&reader)), &reader);
    else if (record.type == TL_PERF_RECORD_FEATURE && word < TL_PERF_MAX_FEATURES &&
             tl_reader_left(&reader) > 0)
        recording->features[word] = tl_reader_bytes(&reader, tl_reader_left(&reader));
    return NULL;
}

const char *tl_perf_tool_records_read(TlPerfToolRecords *tool, TlPerfRecord record, TlBytes payload,
                                      TlReport *report)
{
    if (is_simpleperf_type(tool, record.type))
        return tl_simpleperf_read_record(tool->simpleperf, record)
                   ? NULL
                   : "Expected a whole record of simpleperf, but found a malformed one.";
    if (tl_perf_record_describes_events(tool->recording, record))
        return read_description(tool->recording, record, payload);

    if (record.type == TL_PERF_RECORD_AUXTRACE) {
        tool->n_aux_blocks++;
        tool->n_aux_bytes += payload.size;
    } else if (record.type == TL_PERF_RECORD_AUXTRACE_ERROR) {
        tool->n_aux_errors++;
    } else if (record.type == TL_PERF_RECORD_BUILD_ID) {
        tl_perf_add_build_ids(tool->recording, record.bytes, report);
    } else if (record.type == TL_PERF_RECORD_STAT_CONFIG) {
        tool->recording->is_stat = true;
    } else if (!tl_perf_tool_records_know(tool, record.type) && tool->n_unknown++ == 0) {
        tool->first_unknown_type = record.type;
    }
    return NULL;
}

static void report_aux_trace(const TlPerfToolRecords *tool, TlReport *report)
{
    g_autofree char *blocks = tl_units_count(tool->n_aux_blocks);
    g_autofree char *bytes = tl_units_count(tool->n_aux_bytes);
    g_autofree char *errors = tl_units_count(tool->n_aux_errors);
    tl_report_property(report, "Recording", "AUX trace blocks", "%s (%s bytes), not decoded", blocks, bytes);
    tl_report_property(report, "Recording", "AUX trace errors", "%s", errors);
    tl_report_diagnostic(
        report, TL_SEVERITY_NOTE, tl_perf_recording_name(tool->recording), TL_NO_OFFSET,
        "The hardware trace in the AUX blocks is not decoded; `perf inject --itrace` turns it "
        "into samples.");
}

void tl_perf_tool_records_report(const TlPerfToolRecords *tool, TlReport *report)
{
    if (tool->n_aux_blocks > 0 || tool->n_aux_errors > 0)
        report_aux_trace(tool, report);
    if (tool->n_unknown > 0)
        tl_report_diagnostic(report, TL_SEVERITY_NOTE, tl_perf_recording_name(tool->recording), TL_NO_OFFSET,
                             "Records of unknown types were stepped over: %" G_GUINT64_FORMAT
                             ", the first of type %u.",
                             tool->n_unknown, tool->first_unknown_type);
}
