#include "analysis/lanes/builder.h"
#include "base/bisect.h"

uint64_t tl_lane_count(const TlLane *lane)
{
    return lane->count;
}

TlLaneTotals tl_lane_totals(const TlLane *lane)
{
    if (lane->n_leaves == 0)
        return (TlLaneTotals){0};
    TlLaneTree tree;
    tl_lane_tree_init(&tree, lane);
    const TlLaneNode *root = tree.top > 0 ? tree.levels[tree.top] : &lane->leaves[0].node;
    tl_checked_blocks_use(lane->blocks, root);
    return (TlLaneTotals){root->busy, root->longest};
}

bool tl_lane_seek(const TlLane *lane, int64_t time, TlInterval *interval)
{
    uint64_t low = TL_BISECT(i, 0, lane->n_leaves, tl_lane_leaf(lane, i)->node.last < time);
    if (low == lane->n_leaves)
        return false;
    unsigned at = 0;
    while (tl_lane_leaf_get(lane, low, at).end < time)
        at++;
    *interval = tl_lane_leaf_get(lane, low, at);
    return true;
}

bool tl_lane_last(const TlLane *lane, TlInterval *interval)
{
    if (lane->n_leaves == 0)
        return false;
    uint64_t leaf = lane->n_leaves - 1;
    *interval = tl_lane_leaf_get(lane, leaf, tl_lane_leaf(lane, leaf)->node.n_intervals - 1U);
    return true;
}

bool tl_lane_next(const TlLane *lane, TlInterval *interval)
{
    return tl_lane_step(lane, interval);
}

bool tl_lane_previous(const TlLane *lane, TlInterval *interval)
{
    if (interval->position == 0)
        return false;
    uint64_t leaf = (interval->position - 1) / TL_LANE_LEAF_SIZE;
    unsigned at = (interval->position - 1) % TL_LANE_LEAF_SIZE;
    *interval = tl_lane_leaf_get(lane, leaf, MIN(at, tl_lane_leaf(lane, leaf)->node.n_intervals - 1U));
    return true;
}

bool tl_lane_find(const TlLane *lane, int64_t first, int64_t last, TlInterval *interval)
{
    TlInterval start;
    if (!tl_lane_seek(lane, first, &start) || start.begin > last)
        return false;
    *interval = start;
    int64_t longest = tl_interval_length(start.begin, start.end);
    for (uint64_t leaf = start.position / TL_LANE_LEAF_SIZE;
         leaf < lane->n_leaves && tl_lane_leaf(lane, leaf)->node.first <= last; leaf++) {
        const TlLaneNode *node = &tl_lane_leaf(lane, leaf)->node;
        for (unsigned at = 0; at < node->n_intervals && node->longest >= (float)longest; at++) {
            TlInterval other = tl_lane_leaf_get(lane, leaf, at);
            int64_t length = tl_interval_length(other.begin, other.end);
            if (other.end >= first && other.begin <= last && length > longest) {
                *interval = other;
                longest = length;
            }
        }
    }
    return true;
}
