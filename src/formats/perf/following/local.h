/* A perf.data file lacks its features until perf ends. But while a perf on this machine is seen to write it,
 * this machine's kernel and its tracepoint formats are those of the recording. */
#pragma once

#include "formats/perf/records/recording.h"

/* Adds the kernel's release, the architecture and the tracing data, if such a perf has this file open. */
void tl_perf_add_local_features(TlPerfRecording *recording, const struct stat *file);
