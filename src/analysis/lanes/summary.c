#include "analysis/lanes/summary.h"

/* What a child touches, in the bits of its parent. */
static uint32_t touched_within(const TlLaneNode *child, const TlLaneNode *parent)
{
    double density = tl_lane_bit_density(parent->first, parent->last);
    double start = (double)tl_interval_length(parent->first, child->first) * density;
    double step = density / tl_lane_bit_density(child->first, child->last);
    uint32_t touched = 0;
    for (uint64_t rest = child->touched; rest != 0;) {
        int first = __builtin_ctzll(rest);
        int end = first + __builtin_ctzll(~(rest >> first));
        touched |= tl_lane_bits_between(MIN(start + first * step, 31), MIN(start + end * step, 31));
        rest = rest >> end << end;
    }
    return touched;
}

static TlLaneNode merge_nodes(const TlLaneNode *children, size_t count)
{
    TlLaneNode sum = {
        .first = children[0].first, .last = children[count - 1].last, .label = children[0].label};
    for (const TlLaneNode *child = children; child < children + count; child++) {
        sum.touched |= touched_within(child, &sum);
        sum.count += child->count;
        sum.busy += child->busy;
        if (child->longest > sum.longest) {
            sum.longest = child->longest;
            sum.label = child->label;
        }
    }
    return sum;
}

void tl_lane_tree_init(TlLaneTree *tree, const TlLane *lane)
{
    tree->sizes[0] = lane->n_leaves;
    unsigned top = 0;
    for (uint64_t n_below = 0; tree->sizes[top] > 1; n_below += tree->sizes[top]) {
        tree->sizes[top + 1] = tl_lane_size_above(tree->sizes[top]);
        top++;
        tree->levels[top] = lane->growth ? lane->growth->levels[top]->data : lane->nodes + n_below;
    }
    tree->top = top;
}

void tl_lane_sum_up(const TlLane *lane, uint64_t kept_leaves)
{
    TlLaneTree tree;
    tl_lane_tree_init(&tree, lane);
    uint64_t kept = kept_leaves;
    for (unsigned level = 1; level <= tree.top; level++) {
        kept /= TL_FANOUT;
        for (uint64_t at = kept; at < tree.sizes[level]; at++) {
            TlLaneNode children[TL_FANOUT];
            uint64_t first = at * TL_FANOUT;
            size_t count = MIN(TL_FANOUT, tree.sizes[level - 1] - first);
            for (size_t i = 0; i < count; i++)
                children[i] = level > 1 ? tree.levels[level - 1][first + i] : lane->leaves[first + i].node;
            ((TlLaneNode *)tree.levels[level])[at] = merge_nodes(children, count);
        }
    }
}
