#pragma once

#include "formats/perf/recording.h"

/* Gives each tracepoint attr its format from the tracing data, if the recording has that feature.
 * False if the feature is malformed; the formats before that place still count. */
bool tl_perf_read_tracing_data(TlPerfRecording *recording, TlReport *report);
