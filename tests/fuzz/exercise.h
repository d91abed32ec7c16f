#pragma once

#include "model/loader.h"
#include "view/view.h"

/* Does with traces what a user would: reads events and their details, paints the timeline, and makes the one
 * of the listings, tables and exports that `choice` picks. Aborts if a text is not fit for its place. */
void tl_fuzz_exercise(const GPtrArray *traces, const TlView *view, uint32_t choice);

/* The same for a file or folder, if it opens, under a view that `choice` picks. */
void tl_fuzz_exercise_path(const char *path, const TlLoadOptions *options, uint32_t choice);
