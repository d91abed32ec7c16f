/* The samples of a growing trace that have frames without a name. A name can come later, as when a perf map
 * grows, so a few such samples are kept, to be asked about again. */
#pragma once

#include "analysis/id-map.h"
#include "model/decoder.h"
#include "model/timeline.h"

/* Zero-initialise it. */
typedef struct {
    GArray *samples;
    TlIdMap known;
} TlUnnamed;

/* The event was decoded with its stack, by `parts`. It is kept if it is the first without a name in some
 * module, or at some address of generated code. */
void tl_unnamed_note(TlUnnamed *unnamed, uint32_t trace_id, const TlEvent *event, TlDecodeParts parts);
void tl_unnamed_add_all(TlUnnamed *unnamed, const TlUnnamed *more);
void tl_unnamed_clear(TlUnnamed *unnamed);

/* On the axis of a later snapshot: the time of the first of them of which more is known, or INT64_MAX. */
int64_t tl_unnamed_first_named(const TlUnnamed *unnamed, const TlTimeline *timeline);
