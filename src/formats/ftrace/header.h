/* Reads all of a trace.dat but its events. In version 6 the parts follow each other. In version 7 they are
 * sections, to which options point. */
#pragma once

#include "formats/ftrace/recording.h"
#include "model/input.h"

/* Fills in the recording's tracing data, its instances, and where its streams are. */
bool tl_ftrace_read_header(TlFtraceRecording *recording, const TlLoadOptions *options, TlReport *report,
                           GError **error);
