#include "analysis/gaps.h"

#include "base/units.h"

/* Walking this far costs about as much as a search from the top. */
#define MAX_WALK 64

typedef struct {
    const TlIndex *index;
    TlTree tree;
    int64_t from, to;
    TlProgress *progress;
    bool has_latest;
    TlEntry latest;
    TlGap *gap;
} Search;

static bool is_event(const TlIndex *index, TlEntry entry)
{
    return index->type_is_event[entry.type];
}

/* The last event in the leaves from `first` to `last`, of which only `mask` counts. */
static bool find_last_event(const TlIndex *index, const TlLeaf *first, const TlLeaf *last, uint32_t mask,
                            TlEntry *event)
{
    for (const TlLeaf *leaf = last;; mask = tl_leaf_checked(index->slots, --leaf)->mask) {
        while (mask) {
            unsigned bit = 31 - (unsigned)__builtin_clz(mask);
            TlEntry entry = tl_leaf_entry(index->slots, leaf, bit);
            if (is_event(index, entry)) {
                *event = entry;
                return true;
            }
            mask ^= UINT32_C(1) << bit;
        }
        if (leaf == first)
            return false;
    }
}

static void search_leaf(Search *search, const TlLeaf *leaf)
{
    TlGap *gap = search->gap;
    for (uint32_t mask = leaf->mask; mask; mask &= mask - 1) {
        TlEntry entry = tl_leaf_entry(search->index->slots, leaf, (unsigned)__builtin_ctz(mask));
        if (!is_event(search->index, entry) || entry.time < search->from || entry.time > search->to)
            continue;
        int64_t length = tl_time_subtract(entry.time, search->latest.time);
        if (search->has_latest && (!gap->found || length > gap->length)) {
            gap->found = true;
            gap->length = length;
            gap->before.entry = search->latest;
            gap->after.entry = entry;
        }
        search->has_latest = true;
        search->latest = entry;
    }
}

static void search_node(Search *search, unsigned level, uint64_t at)
{
    const TlTree *tree = &search->tree;
    TlNode node = tl_tree_node(tree, level, at);
    if (node.last < search->from || node.first > search->to)
        return;
    if (search->gap->found && tl_time_subtract(node.last, search->latest.time) <= search->gap->length) {
        /* No longer gap ends here. If the node runs past the range, nothing after it counts. */
        unsigned shift = level * TL_FANOUT_BITS;
        const TlLeaf *last =
            tl_leaf_checked(search->index->slots, &tree->leaves[MIN((at + 1) << shift, tree->sizes[0]) - 1]);
        find_last_event(search->index, &tree->leaves[at << shift], last, last->mask, &search->latest);
    } else if (level == 0) {
        search_leaf(search, &tree->leaves[at]);
    } else if (!tl_progress_is_cancelled(search->progress)) {
        for (uint64_t child = at * TL_FANOUT; child < MIN((at + 1) * TL_FANOUT, tree->sizes[level - 1]);
             child++)
            search_node(search, level - 1, child);
    }
}

bool tl_gap_find_longest(const TlTimeline *timeline, uint32_t trace_id, uint32_t track, int64_t from,
                         int64_t to, TlGap *gap, TlProgress *progress, GError **error)
{
    const TlAlignedTrace *own = &timeline->traces[trace_id];
    *gap = (TlGap){.before = {.trace_id = trace_id, .track = track},
                   .after = {.trace_id = trace_id, .track = track}};
    Search search = {own->index, .from = tl_aligned_own_time(own, track, from),
                     .to = tl_aligned_own_time(own, track, to), .progress = progress, .gap = gap};
    tl_tree_init(&search.tree, own->index, track);
    if (search.tree.sizes[0] > 0)
        search_node(&search, search.tree.top, 0);
    return tl_progress_check(progress, error);
}

bool tl_gap_event_before(const TlIndex *index, size_t track, TlEntry entry, TlEntry *event)
{
    uint64_t rank = tl_index_rank_of(index, track, entry);
    if (rank == 0)
        return false;
    TlCursor cursor = tl_index_cursor(index, track, rank - 1);
    uint32_t later = cursor.mask & (cursor.mask - 1);
    return find_last_event(index, tl_index_leaves(index, track), cursor.leaf, cursor.leaf->mask & ~later,
                           event);
}

/* Leaves the cursor at `entry`, if that lies a little way ahead. */
static bool walk_to(TlGapWalk *walk, TlEntry entry)
{
    TlCursor ahead = walk->cursor;
    TlEntry next;
    for (unsigned i = 0; i < MAX_WALK && tl_cursor_next(&ahead, &next); i++) {
        if (!tl_entry_is_before(next, entry))
            return next.locator == entry.locator;
        walk->cursor = ahead;
        if (is_event(walk->index, next)) {
            walk->has_latest = true;
            walk->latest = next;
        }
    }
    return false;
}

static void jump_to(TlGapWalk *walk, size_t track, TlEntry entry)
{
    const TlIndex *index = walk->index;
    walk->track = track;
    walk->cursor = tl_index_cursor(index, track, tl_index_rank_of(index, track, entry));
    const TlLeaf *leaf = walk->cursor.leaf;
    walk->has_latest = find_last_event(index, tl_index_leaves(index, track), leaf,
                                       leaf->mask & ~walk->cursor.mask, &walk->latest);
}

bool tl_gap_walk_measure(TlGapWalk *walk, size_t track, TlEntry entry, int64_t *length)
{
    if (!is_event(walk->index, entry))
        return false;
    if (walk->track != track || !walk_to(walk, entry))
        jump_to(walk, track, entry);
    *length = tl_time_subtract(entry.time, walk->latest.time);
    return walk->has_latest;
}
