#include "model/index/index.h"

#include "base/pages.h"
#include "model/index/partial.h"

TlIndex *tl_index_ref(TlIndex *index)
{
    return g_atomic_rc_box_acquire(index);
}

TlLevels *tl_levels_new(uint64_t n_leaves)
{
    unsigned count = 1;
    for (uint64_t size = n_leaves; size > 1; size = tl_level_above(size))
        count++;
    TlLevels *levels = g_atomic_rc_box_alloc0(sizeof(TlLevels) + count * sizeof(TlRevision *));
    levels->count = count;
    return levels;
}

static void clear_levels(void *data)
{
    TlLevels *levels = data;
    for (unsigned level = 0; level < levels->count; level++)
        g_clear_pointer(&levels->revisions[level], tl_revision_unref);
}

void tl_levels_unref(TlLevels *levels)
{
    g_atomic_rc_box_release_full(levels, clear_levels);
}

static void clear_index(void *data)
{
    TlIndex *index = data;
    g_clear_pointer(&index->rest, tl_index_rest_free);
    tl_slots_unref(index->slots);
    if (!index->borrows_summary) {
        tl_pages_free(index->leaves, index->n_leaves * sizeof(TlLeaf));
        tl_pages_free(index->nodes, index->n_nodes * sizeof(TlNode));
    }
    for (size_t track = 0; index->levels && track < index->n_tracks; track++)
        g_clear_pointer(&index->levels[track], tl_levels_unref);
    g_free(index->levels);
    g_free(index->tracks);
    g_free(index->type_is_event);
    g_free(index->type_counts);
}

void tl_index_unref(TlIndex *index)
{
    g_atomic_rc_box_release_full(index, clear_index);
}

size_t tl_index_n_tracks(const TlIndex *index)
{
    return index->n_tracks;
}

uint64_t tl_index_total(const TlIndex *index)
{
    return index->total;
}

uint64_t tl_index_count(const TlIndex *index, size_t track)
{
    return index->tracks[track].count;
}

uint64_t tl_index_event_count(const TlIndex *index, size_t track)
{
    return index->tracks[track].event_count;
}

uint64_t tl_index_type_count(const TlIndex *index, uint16_t type)
{
    return index->type_counts[type];
}

uint64_t tl_index_memory(const TlIndex *index)
{
    return index->slots->n_used * (sizeof(TlSegment) / TL_SEGMENT_SLOTS) + index->n_leaves * sizeof(TlLeaf) +
           index->n_nodes * sizeof(TlNode) + index->n_tracks * sizeof(TlIndexTrack);
}

TlStorage tl_index_storage(const TlIndex *index)
{
    return tl_slots_storage(index->slots);
}

/* Only equal times make it look below the summary. */
static inline bool ends_before(const TlIndex *index, const TlTree *tree, unsigned level, uint64_t at,
                               TlEntry entry)
{
    int64_t last = tl_tree_node(tree, level, at).last;
    if (last != entry.time || entry.locator == 0)
        return last < entry.time;
    const TlLeaf *leaf = tl_leaf_checked(
        index->slots, &tree->leaves[MIN((at + 1) << level * TL_FANOUT_BITS, tree->sizes[0]) - 1]);
    return tl_leaf_entry(index->slots, leaf, 31 - (unsigned)__builtin_clz(leaf->mask)).locator <
           entry.locator;
}

static unsigned count_before(const TlSlots *slots, const TlLeaf *leaf, TlEntry entry)
{
    if (leaf->first > entry.time)
        return 0;
    const uint64_t *stamps = tl_slots_stamps(slots, tl_leaf_slot(leaf));
    unsigned count = 0;
    for (uint32_t mask = leaf->mask; mask; mask &= mask - 1, count++) {
        unsigned bit = (unsigned)__builtin_ctz(mask);
        int64_t time = tl_stamp_time(stamps[bit], leaf->first);
        if (time > entry.time ||
            (time == entry.time && tl_leaf_entry(slots, leaf, bit).locator >= entry.locator))
            break;
    }
    return count;
}

/* A growing index is mostly asked about its ends, which then must not cost more as its trees get higher. */
#define NEAR_END_LEAVES 16

static bool rank_near_ends(const TlIndex *index, size_t track, TlEntry entry, uint64_t *rank)
{
    const TlLeaf *leaves = tl_index_leaves(index, track);
    uint64_t n_leaves = index->tracks[track].n_leaves;
    *rank = 0;
    if (n_leaves == 0 || entry.time < leaves[0].first)
        return true;
    uint64_t lowest = n_leaves - MIN(n_leaves, NEAR_END_LEAVES);
    if (leaves[lowest].first >= entry.time)
        return false;
    *rank = index->tracks[track].count;
    for (const TlLeaf *leaf = leaves + n_leaves - 1;; leaf--) {
        unsigned n_before = count_before(index->slots, leaf, entry);
        *rank -= tl_mask_count(leaf->mask) - n_before;
        if (n_before > 0 || leaf == leaves + lowest)
            return true;
    }
}

uint64_t tl_index_rank_of(const TlIndex *index, size_t track, TlEntry entry)
{
    uint64_t rank = 0;
    if (index->levels && rank_near_ends(index, track, entry, &rank))
        return rank;
    TlTree tree;
    tl_tree_init(&tree, index, track);
    if (tree.sizes[0] == 0 || ends_before(index, &tree, tree.top, 0, entry))
        return index->tracks[track].count;

    uint64_t at = 0;
    for (unsigned level = tree.top; level-- > 0;) {
        for (at *= TL_FANOUT; ends_before(index, &tree, level, at, entry); at++)
            rank += tl_tree_node(&tree, level, at).count;
    }
    return rank + count_before(index->slots, &tree.leaves[at], entry);
}

uint64_t tl_index_rank(const TlIndex *index, size_t track, int64_t time)
{
    return tl_index_rank_of(index, track, (TlEntry){.time = time});
}

uint64_t tl_index_rank_after(const TlIndex *index, size_t track, int64_t time)
{
    return time == INT64_MAX ? tl_index_count(index, track) : tl_index_rank(index, track, time + 1);
}

/* Gives the number of the leaf with that rank, and leaves the rank within it. */
static uint64_t find_leaf(const TlIndex *index, size_t track, uint64_t *rank)
{
    uint64_t first = index->tracks[track].count;
    if (index->levels && *rank == 0)
        return 0;
    if (index->levels && first - *rank <= (uint64_t)NEAR_END_LEAVES * TL_LEAF_SIZE / 2) {
        const TlLeaf *leaves = tl_index_leaves(index, track);
        uint64_t at = index->tracks[track].n_leaves;
        while (first > *rank)
            first -= tl_mask_count(leaves[--at].mask);
        *rank -= first;
        return at;
    }
    TlTree tree;
    tl_tree_init(&tree, index, track);
    uint64_t at = 0;
    for (unsigned level = tree.top; level-- > 0;) {
        for (at *= TL_FANOUT; tl_tree_node(&tree, level, at).count <= *rank; at++)
            *rank -= tl_tree_node(&tree, level, at).count;
    }
    return at;
}

TlCursor tl_index_cursor(const TlIndex *index, size_t track, uint64_t rank)
{
    if (rank >= tl_index_count(index, track))
        return (TlCursor){0};
    const TlLeaf *leaves = tl_index_leaves(index, track);
    uint64_t at = find_leaf(index, track, &rank);
    uint32_t mask = tl_leaf_checked(index->slots, &leaves[at])->mask;
    for (; rank > 0; rank--)
        mask &= mask - 1;
    return (TlCursor){index->slots, leaves + at, leaves + index->tracks[track].n_leaves, mask};
}

TlEntry tl_index_get(const TlIndex *index, size_t track, uint64_t rank)
{
    TlCursor cursor = tl_index_cursor(index, track, rank);
    TlEntry entry = {0};
    tl_cursor_next(&cursor, &entry);
    return entry;
}

bool tl_index_contains(const TlIndex *index, size_t track, TlEntry entry)
{
    if (G_UNLIKELY(index->rest) && !tl_index_covers(index, entry.time))
        return tl_index_rest_contains(index->rest, track, entry);
    uint64_t rank = tl_index_rank_of(index, track, entry);
    return rank < tl_index_count(index, track) && tl_index_get(index, track, rank).locator == entry.locator;
}
