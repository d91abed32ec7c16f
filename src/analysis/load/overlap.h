/* Counts how many of a set of threads are running at each time: of all, and of each group of them. The trace
 * is cut into stretches. A worker collects and sorts the edges of the runs in one, and then waits its turn.
 */
#pragma once

#include "analysis/load/steps.h"
#include "base/progress.h"

#define TL_NO_GROUP UINT32_MAX

typedef struct {
    const TlLane *states; /* labels are TlThreadState. NULL if the thread does not count */
    uint32_t group;       /* or TL_NO_GROUP */
    bool is_idle;
} TlRunner;

/* The counts come in this order. */
enum {
    TL_COUNT_WORKING,
    TL_COUNT_MISSING,  /* how many fewer than `total` are running, idle or not, from `begin` to `end` */
    TL_COUNT_OF_GROUP, /* the first of them */
};

typedef struct {
    const TlRunner *runners;
    size_t n_runners, n_groups;
    unsigned total; /* 0 if none can be missing */
    int64_t begin, end;
    int64_t from;              /* INT64_MIN, or the time before which the counts are those of `earlier` */
    const TlAmounts **earlier; /* for each count, or NULL where it was 0 */
} TlOverlap;

/* An array of the counts. There is a pool for each worker. It is incomplete if `progress` was cancelled. */
TlAmounts *tl_overlap_count(const TlOverlap *overlap, TlLanePool *pools, TlProgress *progress);
