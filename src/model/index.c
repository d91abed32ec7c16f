#include "model/index.h"

#include "base/pages.h"

TlIndex *tl_index_ref(TlIndex *index)
{
    return g_atomic_rc_box_acquire(index);
}

static void clear_index(void *data)
{
    TlIndex *index = data;
    tl_slots_unref(index->slots);
    tl_pages_free(index->leaves, index->n_leaves * sizeof(TlLeaf));
    tl_pages_free(index->nodes, index->n_nodes * sizeof(TlNode));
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

uint64_t tl_index_rank(const TlIndex *index, size_t track, int64_t time)
{
    TlTree tree;
    tl_tree_init(&tree, index, track);
    if (tree.sizes[0] == 0 || tl_tree_node(&tree, tree.top, 0).last < time)
        return index->tracks[track].count;

    uint64_t rank = 0;
    uint64_t at = 0;
    for (unsigned level = tree.top; level-- > 0;) {
        for (at *= TL_FANOUT; tl_tree_node(&tree, level, at).last < time; at++)
            rank += tl_tree_node(&tree, level, at).count;
    }
    const TlLeaf *leaf = &tree.leaves[at];
    if (leaf->first >= time)
        return rank;
    const uint64_t *stamps = tl_slots_stamps(index->slots, tl_leaf_slot(leaf));
    for (uint32_t mask = leaf->mask; mask && tl_stamp_time(stamps[__builtin_ctz(mask)], leaf->first) < time;
         mask &= mask - 1)
        rank++;
    return rank;
}

uint64_t tl_index_rank_after(const TlIndex *index, size_t track, int64_t time)
{
    return time == INT64_MAX ? tl_index_count(index, track) : tl_index_rank(index, track, time + 1);
}

uint64_t tl_index_rank_of(const TlIndex *index, size_t track, TlEntry entry)
{
    uint64_t low = tl_index_rank(index, track, entry.time);
    uint64_t high = tl_index_rank_after(index, track, entry.time);
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (tl_index_get(index, track, middle).locator < entry.locator)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

TlCursor tl_index_cursor(const TlIndex *index, size_t track, uint64_t rank)
{
    if (rank >= tl_index_count(index, track))
        return (TlCursor){0};
    TlTree tree;
    tl_tree_init(&tree, index, track);
    uint64_t at = 0;
    for (unsigned level = tree.top; level-- > 0;) {
        for (at *= TL_FANOUT; tl_tree_node(&tree, level, at).count <= rank; at++)
            rank -= tl_tree_node(&tree, level, at).count;
    }
    uint32_t mask = tree.leaves[at].mask;
    for (; rank > 0; rank--)
        mask &= mask - 1;
    return (TlCursor){index->slots, tree.leaves + at, tree.leaves + tree.sizes[0], mask};
}

TlEntry tl_index_get(const TlIndex *index, size_t track, uint64_t rank)
{
    TlCursor cursor = tl_index_cursor(index, track, rank);
    TlEntry entry = {0};
    tl_cursor_next(&cursor, &entry);
    return entry;
}
