/* Turns what `perf record -o -` wrote into an ordinary perf.data. `perf report` and `perf script` read both,
 * but perf 6.1's `evlist`, `buildid-list`, `inject` and `--header` fail on a saved pipe. */
#pragma once

#include "base/mapped-file.h"
#include "base/sink.h"

/* A last record that is cut off is left out. A pipe has no list of build ids, so record with --buildid-mmap.
 */
bool tl_perf_pipe_to_file(TlMappedFile *pipe, TlSink sink, GError **error);
