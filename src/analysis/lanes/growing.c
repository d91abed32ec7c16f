/* Lanes of a growing trace. Each of their arrays is a revision, which shares its start with the same array of
 * the lane before. */
#include "analysis/lanes/summary.h"
#include "base/arena.h"

#include <string.h>

void tl_lane_builder_resume(TlLaneBuilder *builder, TlLanePool *pool, const TlLane *earlier, uint64_t count)
{
    uint64_t leaf = earlier->growth ? earlier->n_leaves : 0;
    uint64_t before = earlier->growth ? earlier->count : 0;
    while (before > count)
        before -= earlier->leaves[--leaf].node.n_intervals;
    /* A last leaf with room is packed again, or each update would leave a small one. */
    if (leaf > 0 && before == count && earlier->leaves[leaf - 1].node.n_intervals < TL_LANE_LEAF_SIZE)
        before -= earlier->leaves[--leaf].node.n_intervals;
    *builder = (TlLaneBuilder){.earlier = leaf > 0 ? earlier : NULL, .kept_leaves = leaf, .n_packed = before};
    if (before == count)
        return;
    TlInterval interval = tl_lane_leaf_get(earlier, leaf, 0);
    do
        tl_lane_builder_add(builder, pool, interval);
    while (++before < count && tl_lane_step(earlier, &interval));
}

static TlLane *new_lane(TlLanePool *pool, unsigned top, TlLaneGrowth **growth)
{
    TlLane *lane =
        tl_lane_pool_alloc(pool, sizeof(TlLane) + sizeof(TlLaneGrowth) + (top + 1) * sizeof(TlRevision *));
    *growth = lane ? (TlLaneGrowth *)(lane + 1) : NULL;
    return lane;
}

const TlLane *tl_lane_share(const TlLane *lane, TlLanePool *pool)
{
    TlLaneGrowth *growth = NULL;
    TlLane *copy = lane->growth ? new_lane(pool, lane->growth->top, &growth) : NULL;
    if (!copy) {
        TlLaneBuilder builder;
        tl_lane_builder_resume(&builder, pool, lane, lane->count);
        return tl_lane_builder_finish(&builder, pool);
    }
    *copy = *lane;
    copy->growth = growth;
    *growth = (TlLaneGrowth){lane->n_leaves, tl_revision_ref(lane->growth->intervals), lane->growth->top};
    tl_lane_pool_keep(pool, growth->intervals);
    for (unsigned level = 0; level <= growth->top; level++) {
        growth->levels[level] = tl_revision_ref(lane->growth->levels[level]);
        tl_lane_pool_keep(pool, growth->levels[level]);
    }
    return copy;
}

static bool revise_levels(TlLaneGrowth *growth, const TlLaneGrowth *earlier, uint64_t n_leaves,
                          TlLanePool *pool)
{
    uint64_t kept = growth->kept_leaves;
    uint64_t size = n_leaves;
    for (unsigned level = 0; level <= growth->top; level++) {
        size_t item = level == 0 ? sizeof(TlLaneLeaf) : sizeof(TlLaneNode);
        growth->levels[level] = tl_revision_new(earlier && kept > 0 ? earlier->levels[level] : NULL,
                                                kept * item, size * item, pool->storage);
        if (!tl_lane_pool_keep(pool, growth->levels[level]))
            return false;
        kept /= TL_FANOUT;
        size = tl_lane_size_above(size);
    }
    return true;
}

const TlLane *tl_lane_grow(const TlLaneBuilder *builder, const TlLaneLeaf *added, uint64_t n_added,
                           TlLanePool *pool)
{
    const TlLaneGrowth *earlier = builder->earlier ? builder->earlier->growth : NULL;
    const TlLaneLeaf *last_kept = earlier ? &builder->earlier->leaves[builder->kept_leaves - 1] : NULL;
    uint64_t offset = last_kept ? last_kept->intervals + tl_align_8(tl_lane_leaf_size(last_kept)) : 0;
    uint64_t size = offset;
    for (uint64_t i = 0; i < n_added; i++)
        size += tl_align_8(tl_lane_leaf_size(&added[i]));
    uint64_t n_leaves = builder->kept_leaves + n_added;
    unsigned top = 0;
    for (uint64_t level_size = n_leaves; level_size > 1; level_size = tl_lane_size_above(level_size))
        top++;
    TlLaneGrowth *growth = NULL;
    TlLane *lane = new_lane(pool, top, &growth);
    if (!lane)
        return NULL;
    *growth = (TlLaneGrowth){
        builder->kept_leaves,
        tl_revision_new(earlier ? earlier->intervals : NULL, offset, size, pool->storage), top};
    uint8_t *intervals = tl_lane_pool_keep(pool, growth->intervals);
    if (!intervals || !revise_levels(growth, earlier, n_leaves, pool))
        return NULL;
    TlLaneLeaf *leaves = growth->levels[0]->data;
    for (uint64_t i = 0; i < n_added; i++) {
        const TlLaneLeaf *leaf = &added[i];
        leaves[builder->kept_leaves + i] = (TlLaneLeaf){leaf->node, offset};
        memcpy(intervals + offset, (const void *)leaf->intervals, tl_lane_leaf_size(leaf));
        offset += tl_align_8(tl_lane_leaf_size(leaf));
    }
    *lane = (TlLane){leaves, NULL, n_leaves, builder->n_packed, (uintptr_t)intervals, NULL, growth};
    tl_lane_sum_up(lane, builder->kept_leaves);
    return lane;
}
