/* Walks the pages of all streams, on all cores, and reports their events, threads and losses. */
#pragma once

#include "formats/ftrace/recording.h"
#include "model/load/loader.h"

/* Also parses the kinds that occur. */
void tl_ftrace_index(TlFtraceRecording *recording, TlLoad *load);
