/* Loads a finished recording. Following one that grows takes some of the same steps. */
#pragma once

#include "formats/perf/records/recording.h"
#include "model/load/loader.h"

bool tl_perf_load(TlLoad *load, const TlInput *input, GError **error);

/* In a folder, the file `data` has the header. */
TlMappedFile *tl_perf_open_header_file(const TlInput *input, GError **error);

TlSymbols *tl_perf_new_symbols(const TlInput *input);

/* Once the attrs and the features are found: reports the event types and the properties. */
bool tl_perf_describe(TlPerfRecording *recording, TlLoad *load, GError **error);

/* Takes `recording`. */
void tl_perf_set_source(TlLoad *load, TlPerfRecording *recording);
