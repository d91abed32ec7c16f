/* Reads the header of a perf.data file or pipe. */
#pragma once

#include "formats/perf/records/recording.h"

bool tl_perf_has_magic(TlBytes bytes);

/* Reads the attrs, finds the features, and makes `file` the recording's first part. If it `is_growing`, no
 * features are expected. */
bool tl_perf_read_header(TlPerfRecording *recording, TlMappedFile *file, bool is_growing, TlReport *report,
                         GError **error);

/* How far a file or pipe has been written. */
typedef struct {
    bool has_begun;    /* all that comes before the events is there */
    bool is_finished;  /* a file has its features too; a pipe does not tell */
    uint64_t head_end; /* where the events begin */
    uint64_t end;      /* of the records so far */
} TlPerfHeaderProgress;

TlPerfHeaderProgress tl_perf_header_progress(TlBytes bytes);
