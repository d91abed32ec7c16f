/* Running totals over a lane whose labels are small numbers. They tell how a range of time, or each column
 * of a picture, divides among the labels, without reading the intervals in between. */
#pragma once

#include "analysis/lanes/lane.h"
#include "base/reader.h"
#include "base/revision.h"

typedef struct TlLanePool TlLanePool;

/* For a lane whose labels are amounts: there is one sum, of each interval's length times its label. */
#define TL_TALLY_AMOUNTS 0

typedef struct {
    const TlLane *lane;
    unsigned n_labels;    /* there is a sum of lengths for each; or TL_TALLY_AMOUNTS */
    const double *before; /* the sums before each leaf, and after the last */
    TlRevision *revision; /* holds them, for a lane that can grow */
} TlLaneTally;

/* All labels are below `n_labels`. It lives as long as the lane and the pool. */
TlLaneTally tl_lane_tally_new(const TlLane *lane, unsigned n_labels, TlLanePool *pool);

/* The same for a lane that was resumed or shared from the lane of `earlier`, at the cost of what differs. */
TlLaneTally tl_lane_tally_resume(const TlLane *lane, const TlLaneTally *earlier, TlLanePool *pool);

/* For the cache: its sums, and the tally of a cached lane with those. False if they do not fit the lane. */
TlBytes tl_lane_tally_bytes(const TlLaneTally *tally);
bool tl_lane_tally_from_bytes(TlLaneTally *tally, const TlLane *lane, unsigned n_labels, TlBytes bytes);

/* Adds each column's sums to `sums`, column after column, in units of a column's time. Time can be counted in
 * the next column only if it lies within a quarter of a column of it. The cost follows the columns. */
void tl_lane_tally_query(const TlLaneTally *tally, const TlColumnScale *scale, double *sums);

/* Adds the sums from one time to another to `sums`, in nanoseconds. They are exact below 2^53. */
void tl_lane_tally_sum(const TlLaneTally *tally, int64_t from, int64_t to, double *sums);

/* Adds the exact sums of a range to `sums`, as shares of its length. `from` is before `to`. */
void tl_lane_tally_shares(const TlLaneTally *tally, int64_t from, int64_t to, double *sums);
