#include "analysis/lanes/summary.h"

#include "base/parallel.h"

/* A job makes the nodes of so many levels, above a stretch of leaves. */
#define LEVELS_PER_JOB 6

static inline double bit_density(int64_t first, int64_t last)
{
    return 32 / ((double)tl_interval_length(first, last) + 1);
}

static inline uint32_t bits_between(double first, double last)
{
    return (uint32_t)((UINT64_C(2) << MIN((int)last, 31)) - (UINT64_C(1) << MIN((int)first, 31)));
}

/* Fills the gaps that are too narrow to leave a bit of the parent clear, where a bit is `step` of those. */
static inline uint64_t close_gaps(uint64_t bits, double step)
{
    unsigned first = step < 1;
    unsigned second = step * 3 < 1 ? 2 : 0;
    unsigned third = step * 7 < 1 ? 4 : 0;
    bits |= bits << first;
    bits |= bits << second;
    bits |= bits << third;
    bits &= bits >> first;
    bits &= bits >> second;
    return bits & bits >> third;
}

/* What a child touches, in the bits of its parent. */
static uint32_t touched_within(const TlLaneNode *child, const TlLaneNode *parent)
{
    double density = bit_density(parent->first, parent->last);
    double start = (double)tl_interval_length(parent->first, child->first) * density;
    double step = density / bit_density(child->first, child->last);
    uint32_t touched = 0;
    for (uint64_t rest = close_gaps(child->touched, step); rest != 0;) {
        int first = __builtin_ctzll(rest);
        int end = first + __builtin_ctzll(~(rest >> first));
        touched |= bits_between(MIN(start + first * step, 31), MIN(start + end * step, 31));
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

typedef struct {
    const TlLaneLeaf *leaves;
    TlLaneTree tree;
} Summing;

/* Makes the nodes of the levels from `lowest` to `highest` that lie above these leaves. */
static void sum_up(const Summing *summing, unsigned lowest, unsigned highest, uint64_t first_leaf,
                   uint64_t end_leaf)
{
    const TlLaneTree *tree = &summing->tree;
    for (unsigned level = lowest; level <= highest; level++) {
        unsigned shift = level * TL_FANOUT_BITS;
        for (uint64_t at = first_leaf >> shift; at <= (end_leaf - 1) >> shift; at++) {
            TlLaneNode children[TL_FANOUT];
            uint64_t first = at * TL_FANOUT;
            size_t count = MIN(TL_FANOUT, tree->sizes[level - 1] - first);
            for (size_t i = 0; i < count; i++)
                children[i] =
                    level > 1 ? tree->levels[level - 1][first + i] : summing->leaves[first + i].node;
            ((TlLaneNode *)tree->levels[level])[at] = merge_nodes(children, count);
        }
    }
}

static void sum_up_stretch(size_t job, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Summing *summing = data;
    unsigned shift = LEVELS_PER_JOB * TL_FANOUT_BITS;
    sum_up(summing, 1, LEVELS_PER_JOB, job << shift, MIN((job + 1) << shift, summing->tree.sizes[0]));
}

void tl_lane_sum_up(const TlLane *lane, uint64_t kept_leaves)
{
    Summing summing = {.leaves = lane->leaves};
    tl_lane_tree_init(&summing.tree, lane);
    bool is_long = kept_leaves == 0 && lane->n_leaves >= TL_MANY_LEAVES;
    if (is_long)
        tl_parallel_for(summing.tree.sizes[LEVELS_PER_JOB], sum_up_stretch, &summing);
    sum_up(&summing, is_long ? LEVELS_PER_JOB + 1 : 1, summing.tree.top, kept_leaves, lane->n_leaves);
}
