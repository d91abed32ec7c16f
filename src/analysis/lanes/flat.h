/* A lane as the cache stores it, in one piece and without pointers: its leaves, its nodes, and then its
 * intervals. */
#pragma once

#include "analysis/lanes/builder.h"

/* Some neighbouring leaves, so that several workers can share one lane. */
typedef struct {
    const TlLane *lane;
    uint64_t first_leaf, end_leaf;
    uint64_t offset; /* of their intervals. The first leaf's lie after the summary */
} TlLanePart;

/* The size of the part's intervals, which is a multiple of 8. */
uint64_t tl_lane_part_size(const TlLanePart *part);

/* Writes the part's share of the lane that starts at `flat`. */
void tl_lane_flatten(const TlLanePart *part, uint8_t *flat);

/* False if `flat` has no room for such a lane. */
bool tl_lane_from_flat(TlLane *lane, TlBytes flat, uint64_t n_leaves, uint64_t count,
                       TlCheckedBlocks *blocks);
