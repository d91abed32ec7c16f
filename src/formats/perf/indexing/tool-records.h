/* Reads the records that the recording tool writes among the kernel's. In a pipe they carry all that a file
 * has in its header. */
#pragma once

#include "formats/perf/producers/simpleperf.h"

typedef struct {
    TlPerfRecording *recording;
    TlSimpleperfRecords *simpleperf; /* NULL unless it wrote the recording */
    uint64_t n_unknown, n_aux_blocks, n_aux_bytes, n_aux_errors;
    uint32_t first_unknown_type;
} TlPerfToolRecords;

void tl_perf_tool_records_init(TlPerfToolRecords *tool, TlPerfRecording *recording);
void tl_perf_tool_records_clear(TlPerfToolRecords *tool);

/* Whether the tool or the kernel is known to write this type. */
bool tl_perf_tool_records_know(const TlPerfToolRecords *tool, uint32_t type);

/* Whether reading it changes the attrs or the features. */
bool tl_perf_record_describes_events(const TlPerfRecording *recording, TlPerfRecord record);

/* For all but compressed records. Returns a sentence if the record is damaged, else NULL. */
const char *tl_perf_tool_records_read(TlPerfToolRecords *tool, TlPerfRecord record, TlBytes payload,
                                      TlReport *report);

/* Reports what was only counted. */
void tl_perf_tool_records_report(const TlPerfToolRecords *tool, TlReport *report);
