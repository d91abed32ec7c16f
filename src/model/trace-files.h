/* Which files on disk belong to a trace, and so must never be written. */
#pragma once

#include "model/trace.h"

/* Whether the file at `path` is one of the trace's, also through a link. */
bool tl_trace_has_file(const TlTrace *trace, const char *path);

/* Whether the trace is made of the files of folders, and this is one of those folders. */
bool tl_trace_has_folder(const TlTrace *trace, const char *path);

/* Where the trace lies, however its path was spelt: the real path of its file, or of the deepest folder that
 * holds all its files. NULL for standard input or a pipe. */
char *tl_trace_location(const TlTrace *trace);

/* How many files tl_trace_check() looks at. */
size_t tl_trace_n_files(const TlTrace *trace);
