/* Where the user last was in a set of traces: a saved view under the user's data folder. */
#pragma once

#include "view/view-file.h"

/* NULL, with no error, if there is none. */
TlViewFile *tl_view_memory_recall(const GPtrArray *traces, GError **error);

bool tl_view_memory_keep(const GPtrArray *traces, const TlViewFile *file, GError **error);
