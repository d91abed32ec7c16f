/* Makes the nodes above a lane's leaves. Only for the files of this folder. */
#pragma once

#include "analysis/lanes/builder.h"

static inline double tl_lane_bit_density(int64_t first, int64_t last)
{
    return 32 / ((double)tl_interval_length(first, last) + 1);
}

static inline uint32_t tl_lane_bits_between(double first, double last)
{
    return (uint32_t)((UINT64_C(2) << MIN((int)last, 31)) - (UINT64_C(1) << MIN((int)first, 31)));
}

/* Writes all nodes of a lane but those that lie wholly above its first `kept_leaves`. */
void tl_lane_sum_up(const TlLane *lane, uint64_t kept_leaves);

/* The last step of a builder, if the lane is to grow or carries on from another. NULL without memory. */
const TlLane *tl_lane_grow(const TlLaneBuilder *builder, TlLanePool *pool);
