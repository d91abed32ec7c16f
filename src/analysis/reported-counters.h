/* The counters whose values the format reports (see meaning.h). They need no rule from the user. */
#pragma once

#include "analysis/checkpoints.h"
#include "analysis/counter.h"

typedef struct {
    uint16_t type;
    char *name; /* raw text */
    /* Of the trace's own grouping, so that regrouping never mixes two counters. TL_ALL_TRACKS for that of a
     * TlFieldReader, whose name says what it is of. */
    size_t track;
    TlCounter *counter;
} TlReportedCounter;

/* An array of TlReportedCounter, by track, name and type. Each has at least one point. `earlier` is NULL, or
 * such an array for the snapshot since which there was that `change`. */
GArray *tl_reported_counters_new(const GArray *earlier, const TlSnapshotChange *change, TlTrace *trace,
                                 TlProgress *progress, GError **error);
