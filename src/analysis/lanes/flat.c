#include "analysis/lanes/flat.h"

#include "base/arena.h"

#include <string.h>

uint64_t tl_lane_part_size(const TlLanePart *part)
{
    uint64_t size = 0;
    for (uint64_t i = part->first_leaf; i < part->end_leaf; i++)
        size += tl_align_8(tl_lane_leaf_size(tl_lane_leaf(part->lane, i)));
    return size;
}

void tl_lane_flatten(const TlLanePart *part, uint8_t *flat)
{
    const TlLane *lane = part->lane;
    TlLaneLeaf *leaves = (TlLaneLeaf *)flat;
    uint64_t offset = part->offset;
    for (uint64_t i = part->first_leaf; i < part->end_leaf; i++) {
        const TlLaneLeaf *leaf = tl_lane_leaf(lane, i);
        leaves[i] = (TlLaneLeaf){leaf->node, offset};
        memcpy(flat + offset, tl_lane_leaf_intervals(lane, leaf), tl_lane_leaf_size(leaf));
        offset += tl_align_8(tl_lane_leaf_size(leaf));
    }
    TlLaneTree tree;
    tl_lane_tree_init(&tree, lane);
    TlLaneNode *nodes = (TlLaneNode *)(leaves + lane->n_leaves);
    uint64_t first = part->first_leaf;
    uint64_t end = part->end_leaf;
    for (unsigned level = 1; level <= tree.top; nodes += tree.sizes[level++]) {
        first = tl_lane_size_above(first);
        end = tl_lane_size_above(end);
        memcpy(nodes + first, tree.levels[level] + first, (end - first) * sizeof(TlLaneNode));
    }
}

bool tl_lane_from_flat(TlLane *lane, TlBytes flat, uint64_t n_leaves, uint64_t count, TlCheckedBlocks *blocks)
{
    if (flat.size != tl_align_8(flat.size) || n_leaves > count ||
        count > flat.size / sizeof(TlPackedInterval) ||
        tl_lane_summary_size(n_leaves) + count * sizeof(TlPackedInterval) > flat.size)
        return false;
    const TlLaneLeaf *leaves = (const TlLaneLeaf *)flat.data;
    *lane = (TlLane){
        leaves, (const TlLaneNode *)(leaves + n_leaves), n_leaves, count, (uintptr_t)flat.data, blocks, NULL};
    return true;
}
