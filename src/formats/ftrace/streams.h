/* Makes the pages of all streams readable. Those that are compressed are inflated, on all cores, into a
 * temporary file. */
#pragma once

#include "formats/ftrace/recording.h"
#include "model/load/loader.h"

/* Sets the bytes and the locator of each stream, as far as a preview reads them. */
bool tl_ftrace_open_streams(TlFtraceRecording *recording, TlLoad *load, uint64_t *n_locators, GError **error);
