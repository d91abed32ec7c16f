#pragma once

#include "model/load/loader.h"
#include "model/timeline.h"
#include "view/view.h"

TlTimeline *tl_fuzz_timeline(TlTrace *trace);
void tl_fuzz_decode_events(TlTrace *trace);

/* Does with traces what a user would: reads events and their details, paints the timeline, and makes the one
 * of the listings, tables and exports that `choice` picks. Aborts if a text is not fit for its place. */
void tl_fuzz_exercise(const GPtrArray *traces, const TlView *view, uint32_t choice);

/* Opens a file or folder and decodes its events. For some choices it goes on as above. */
void tl_fuzz_exercise_path(const char *path, const TlLoadOptions *options, uint32_t choice);
