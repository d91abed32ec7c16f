/* Goes once through the spans of a scope, for all that the highlights need to know of them. */
#pragma once

#include "analysis/highlights/spread.h"
#include "analysis/highlights/waits.h"
#include "analysis/spans/walk.h"

/* The spans of one name. */
typedef struct {
    const char *name;
    TlNameSense sense;
    TlSpread spread;
    GArray *slowest;    /* a few TlSpanVisit, the slowest first; only their places and durations are set */
    int64_t least_kept; /* the duration of the last of them, once there are enough */
} TlSpanGroup;

/* A TlSpanGroup by each name. Also sets the finder's `n_spans`, and adds to its `work` if it has that array.
 */
GHashTable *tl_survey_spans(TlFinder *finder);
