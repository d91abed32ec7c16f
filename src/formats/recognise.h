/* The steps of opening a trace, for the follower, which takes them at its own pace. */
#pragma once

#include "model/load/loader.h"

/* NULL if no format knows the input. */
const TlFormat *tl_format_recognise(const TlInput *input);

/* As tl_trace_open(). `stored` is the content of `path`, or NULL for a folder. */
TlTrace *tl_trace_open_mapped(const char *path, TlMappedFile *stored, const TlLoadOptions *options,
                              TlProgress *progress, GError **error);
