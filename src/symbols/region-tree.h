/* Search trees from addresses to regions. A tree never changes: assigning to a range gives a new one, which
 * shares all but a few nodes with it. */
#pragma once

#include "base/arena.h"
#include "symbols/spaces.h"

/* A treap of boundaries: `region` holds from `start` up to the next node. */
typedef struct TlRegionNode {
    uint64_t start;
    struct TlRegionNode *left, *right;
    TlRegion *region; /* NULL for a gap */
    uint32_t priority;
    uint32_t edit; /* only the edit that made a node may change it */
} TlRegionNode;

/* Where the nodes of related trees come from. */
typedef struct {
    TlArena arena;
    GRand *random; /* seeded afresh, so that no trace can make a tree deep */
    uint32_t edit;
} TlRegionTrees;

/* The last boundary at or before an address, and its region. Both may be NULL, like an empty tree. */
const TlRegionNode *tl_region_tree_floor(const TlRegionNode *node, uint64_t address);
TlRegion *tl_region_tree_find(const TlRegionNode *root, uint64_t address);

/* A new tree, in which the addresses of `range` belong to `region`. */
TlRegionNode *tl_region_tree_assign(TlRegionTrees *trees, TlRegionNode *root, const TlMapping *range,
                                    TlRegion *region);
