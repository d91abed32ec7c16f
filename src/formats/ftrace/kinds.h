/* The kinds of events that a file describes. It has the format of every tracepoint of its kernel, which are
 * thousands, so only those that occur are parsed. */
#pragma once

#include "formats/ftrace/recording.h"
#include "model/load/loader.h"

/* Lists the kinds, each with an event type. Those with a role are parsed at once. */
void tl_ftrace_add_kinds(TlFtraceRecording *recording, TlLoad *load);

/* Sets its `tracepoint`. False if there is no format that is understood. */
bool tl_ftrace_parse_kind(TlFtraceRecording *recording, TlFtraceKind *kind);
