#include "model/density.h"

#include <math.h>

/* How far ahead of the scan the columns of later leaves are fetched. */
#define PREFETCH_LEAVES 4

typedef struct {
    TlTree tree;
    const TlSlots *slots;
    TlColumnScale scale;
    TlColumn *columns;
} Walk;

/* A weighted majority vote, which needs no table of types. */
static inline void add_to_column(TlColumn *column, float count, uint16_t type)
{
    float lead = column->type == type ? column->lead + count : column->lead - count;
    column->type = lead < 0 ? type : column->type;
    column->lead = fabsf(lead);
    column->count += count;
}

static void prefetch_leaf(const Walk *walk, uint64_t at)
{
    if (at >= walk->tree.sizes[0])
        return;
    const uint64_t *stamps = tl_slots_stamps(walk->slots, tl_leaf_slot(&walk->tree.leaves[at]));
    for (unsigned i = 0; i < TL_LEAF_SIZE; i += 8)
        __builtin_prefetch(stamps + i);
}

/* Without branches on the data: whether an entry starts a new column cannot be predicted. */
static void add_entries(const Walk *walk, const TlLeaf *leaf)
{
    const uint64_t *stamps = tl_slots_stamps(walk->slots, tl_leaf_slot(leaf));
    const TlColumnScale scale = walk->scale;
    int columns[TL_LEAF_SIZE + 1];
    uint16_t types[TL_LEAF_SIZE];
    unsigned starts[TL_LEAF_SIZE + 1];
    unsigned count = 0;
    unsigned n_groups = 0;
    int previous = -1;
    for (uint32_t rest = leaf->mask; rest; rest &= rest - 1) {
        uint64_t stamp = stamps[__builtin_ctz(rest)];
        int64_t time = tl_stamp_time(stamp, leaf->first);
        if (G_UNLIKELY(time < scale.first || time > scale.last))
            continue;
        int column = tl_column_of(&scale, time);
        starts[n_groups] = count;
        columns[n_groups] = column;
        n_groups += column != previous;
        previous = column;
        types[count++] = tl_stamp_type(stamp);
    }
    starts[n_groups] = count;
    for (unsigned group = 0; group < n_groups; group++) {
        unsigned first = starts[group];
        unsigned last = starts[group + 1] - 1;
        uint16_t type = types[types[first] == types[last] ? first : (first + last) / 2];
        add_to_column(&walk->columns[columns[group]], (float)(last - first + 1), type);
    }
}

/* A node's first and last entries are real, so one that reaches just into the next column lights both. */
static inline bool add_whole(const Walk *walk, TlNode node)
{
    const TlColumnScale *scale = &walk->scale;
    if (node.first < scale->first || node.last > scale->last)
        return false;
    int first = tl_column_of(scale, node.first);
    int last = tl_column_of(scale, node.last);
    float count = (float)(int64_t)node.count;
    if (first == last) {
        add_to_column(&walk->columns[first], count, node.type);
        return true;
    }
    if (last > first + 1 || node.count < TL_LEAF_SIZE / 4)
        return false;
    double begin = scale->offset + (double)(node.first - scale->first) * scale->columns_per_ns;
    double share = (last - begin) / ((double)(node.last - node.first) * scale->columns_per_ns);
    float in_first = 1 + (count - 2) * (float)CLAMP(share, 0, 1);
    add_to_column(&walk->columns[first], in_first, node.type);
    add_to_column(&walk->columns[last], MAX(count - in_first, 1), node.type);
    return true;
}

static void add_nodes(const Walk *walk, unsigned level, uint64_t first)
{
    uint64_t end = MIN(first + TL_FANOUT, walk->tree.sizes[level]);
    for (uint64_t at = first; at < end; at++) {
        TlNode node = tl_tree_node(&walk->tree, level, at);
        if (node.first > walk->scale.last)
            return;
        if (node.last < walk->scale.first || add_whole(walk, node))
            continue;
        if (level > 0) {
            add_nodes(walk, level - 1, at * TL_FANOUT);
        } else {
            prefetch_leaf(walk, at + PREFETCH_LEAVES);
            add_entries(walk, &walk->tree.leaves[at]);
        }
    }
}

void tl_density_add(const TlIndex *index, size_t track, const TlColumnScale *scale, TlColumn *columns)
{
    Walk walk = {.slots = index->slots, .scale = *scale, .columns = columns};
    tl_tree_init(&walk.tree, index, track);
    add_nodes(&walk, walk.tree.top, 0);
}
