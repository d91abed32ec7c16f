/* Which files on disk belong to a trace, and so must never be written. */
#pragma once

#include "model/trace.h"

/* By any of the file's names. */
bool tl_trace_has_file(const TlTrace *trace, const char *path);

/* Whether the trace is made of the files of folders, and this is one of those folders. */
bool tl_trace_has_folder(const TlTrace *trace, const char *path);
