/* The data structures of an index. The entries of a track lie in slots (see slots.h). A leaf summarises up
 * to 32 of them, and a tree of nodes summarises the leaves, so that a search or a count need not visit the
 * entries. Most code needs only index.h. */
#pragma once

#include "base/revision.h"
#include "model/index/slots.h"

#define TL_LEAF_SIZE 32
#define TL_FANOUT_BITS 2
#define TL_FANOUT (1 << TL_FANOUT_BITS)
#define TL_MAX_LEVELS 24

/* Up to 32 neighbouring slots. Bit i of `mask` says that slot + i is in the index; bit 0 is always set. */
typedef struct {
    int64_t first;
    uint64_t span : 40; /* from the first entry's time to the last's */
    uint64_t type : 16; /* the most common one, estimated */
    uint64_t high_slot : 8;
    uint32_t low_slot;
    uint32_t mask;
} TlLeaf;

/* Sums up TL_FANOUT leaves, or as many nodes of the level below. */
typedef struct {
    int64_t first, last;
    uint64_t count : 48;
    uint64_t type : 16;
} TlNode;

typedef struct {
    uint64_t first_leaf, n_leaves;
    uint64_t first_node; /* the lowest level first, up to a single node; none for a single leaf */
    uint64_t count, event_count;
} TlIndexTrack;

static inline uint64_t tl_level_above(uint64_t size)
{
    return (size + TL_FANOUT - 1) >> TL_FANOUT_BITS;
}

/* The leaves and nodes of one track that grows, the leaves first. */
typedef struct {
    unsigned count;
    TlRevision *revisions[];
} TlLevels;

/* With room for the levels above so many leaves, and no revisions yet. */
TlLevels *tl_levels_new(uint64_t n_leaves);
void tl_levels_unref(TlLevels *levels);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlLevels, tl_levels_unref)

typedef struct TlIndex {
    struct TlIndexRest *rest; /* of a partial one; see partial.h */
    TlSlots *slots;
    TlIndexTrack *tracks;
    size_t n_tracks;
    TlLeaf *leaves;
    uint64_t n_leaves;
    TlNode *nodes;
    uint64_t n_nodes;
    bool *type_is_event;
    bool all_are_events;
    uint64_t *type_counts;
    size_t n_types;
    uint64_t total;
    bool borrows_summary; /* from the cached file of its slots */
    TlLevels **levels;    /* for each track, in place of `leaves` and `nodes`, if it was extended */
} TlIndex;

static inline const TlLeaf *tl_index_leaves(const TlIndex *index, size_t track)
{
    return index->levels ? index->levels[track]->revisions[0]->data
                         : index->leaves + index->tracks[track].first_leaf;
}

/* A leaf may lie in a cached file, so it goes through this before it is first read. */
static inline const TlLeaf *tl_leaf_checked(const TlSlots *slots, const TlLeaf *leaf)
{
    tl_checked_blocks_use(slots->blocks, leaf);
    return leaf;
}

static inline uint64_t tl_leaf_slot(const TlLeaf *leaf)
{
    return (uint64_t)leaf->high_slot << 32 | leaf->low_slot;
}

static inline TlEntry tl_leaf_entry(const TlSlots *slots, const TlLeaf *leaf, unsigned bit)
{
    return tl_slots_entry(slots, tl_leaf_slot(leaf) + bit, leaf->first);
}

/* Without the instruction, the compiler's popcount is a call into a table. */
static inline unsigned tl_mask_count(uint32_t mask)
{
    mask -= mask >> 1 & 0x55555555U;
    mask = (mask & 0x33333333U) + (mask >> 2 & 0x33333333U);
    return ((mask + (mask >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24;
}

static inline uint32_t tl_mask_of_first(unsigned count)
{
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

/* One track's summary by levels. Level 0 is the leaves, and the top level has one item. */
typedef struct {
    const TlLeaf *leaves;
    const TlNode *nodes[TL_MAX_LEVELS];
    uint64_t sizes[TL_MAX_LEVELS];
    unsigned top;
    TlCheckedBlocks *blocks;
} TlTree;

void tl_tree_init(TlTree *tree, const TlIndex *index, size_t track);

/* Verifies the checksum that covers a leaf or node and its later siblings. */
static inline void tl_tree_check(const TlTree *tree, unsigned level, uint64_t at)
{
    tl_checked_blocks_use(tree->blocks,
                          level > 0 ? (const void *)&tree->nodes[level][at] : &tree->leaves[at]);
}

static inline TlNode tl_tree_checked_node(const TlTree *tree, unsigned level, uint64_t at)
{
    if (level > 0)
        return tree->nodes[level][at];
    const TlLeaf *leaf = &tree->leaves[at];
    return (TlNode){leaf->first, leaf->first + (int64_t)leaf->span, tl_mask_count(leaf->mask), leaf->type};
}

static inline TlNode tl_tree_node(const TlTree *tree, unsigned level, uint64_t at)
{
    tl_tree_check(tree, level, at);
    return tl_tree_checked_node(tree, level, at);
}
