/* Makes the nodes above a lane's leaves. Only for the files of this folder. */
#pragma once

#include "analysis/lanes/builder.h"

/* From here on the last steps of one lane are worth sharing among the cores. */
#define TL_MANY_LEAVES 32768

/* Writes all nodes of a lane but those that lie wholly above its first `kept_leaves`. */
void tl_lane_sum_up(const TlLane *lane, uint64_t kept_leaves);

/* The last step of a builder, if the lane is to grow or carries on from another. NULL without memory. */
const TlLane *tl_lane_grow(const TlLaneBuilder *builder, const TlLaneLeaf *added, uint64_t n_added,
                           TlLanePool *pool);
