/* Reads the names in the switches again, where one came back (see model/record/renames.h). */
#pragma once

#include "formats/ftrace/recording.h"
#include "model/load/loader.h"

/* After all events have been indexed and their threads reported. */
void tl_ftrace_settle_names(const TlFtraceRecording *recording, TlLoad *load);
