/* Makes a chart from its samples. Each of its arrays is a revision of the same array of the chart before. */
#include "analysis/id-map.h"
#include "analysis/stacks/chart.h"
#include "base/revision.h"

enum {
    SAMPLES,
    JOINS,
    DEPTHS,
    SHARED,
    LENGTHS,
    COVERED,
    BLOCK_TIMES,
    N_ARRAYS,
};

/* The samples whose stacks begin with one function. */
typedef struct {
    uint32_t count;
    uint32_t stack;    /* of the first */
    uint32_t n_shared; /* frames that all of them have */
    uint32_t decider;  /* the sample that brought that down to what it is */
} Root;

typedef struct Chart {
    TlStackChart public;
    TlRevision *arrays[N_ARRAYS];
    GArray *roots;               /* in the order of their first samples */
    uint32_t deepest;            /* the first sample that is in all rows */
    const struct Chart *earlier; /* these two until it is finished */
    uint32_t n_kept;
} Chart;

/* In items of `size` bytes. */
static void *revise(Chart *chart, unsigned array, size_t kept, size_t count, size_t size)
{
    TlRevision *revision = tl_revision_new(kept > 0 ? chart->earlier->arrays[array] : NULL, kept * size,
                                           count * size, TL_IN_MEMORY);
    g_clear_pointer(&chart->arrays[array], tl_revision_unref);
    chart->arrays[array] = revision;
    return revision ? revision->data : NULL;
}

TlStackChart *tl_stack_chart_begin(const TlStackChart *earlier, uint32_t n_kept, uint32_t room,
                                   const uint32_t *frames)
{
    Chart *inside = g_new(Chart, 1);
    *inside = (Chart){{.n_samples = n_kept, .frames = frames},
                      .roots = g_array_new(FALSE, FALSE, sizeof(Root)),
                      .earlier = (const Chart *)earlier,
                      .n_kept = n_kept};
    g_autoptr(TlStackChart) chart = &inside->public;
    chart->samples = revise(inside, SAMPLES, n_kept, (size_t)n_kept + room, sizeof(TlChartSample));
    chart->joins = revise(inside, JOINS, n_kept, (size_t)n_kept + room, sizeof(bool));
    return chart->samples && chart->joins ? g_steal_pointer(&chart) : NULL;
}

void tl_stack_chart_free(TlStackChart *chart)
{
    if (!chart)
        return;
    Chart *inside = (Chart *)chart;
    for (size_t i = 0; i < N_ARRAYS; i++)
        g_clear_pointer(&inside->arrays[i], tl_revision_unref);
    g_array_unref(inside->roots);
    g_free(inside);
}

static uint32_t count_alike(const uint32_t *left, const uint32_t *right, uint32_t most)
{
    uint32_t count = left == right ? most : 0;
    while (count < most && left[count] == right[count])
        count++;
    return count;
}

/* Returns how many samples the roots then account for: those that are kept, or none. */
static uint32_t inherit_roots(Chart *chart, TlIdMap *positions)
{
    if (chart->n_kept == 0)
        return 0;
    const TlStackChart *earlier = &chart->earlier->public;
    for (guint i = 0; i < chart->earlier->roots->len; i++) {
        const Root *root = &g_array_index(chart->earlier->roots, Root, i);
        if (root->decider < chart->n_kept)
            *tl_id_map_at(positions, earlier->frames[root->stack + 1]) =
                g_array_append_vals(chart->roots, root, 1)->len;
    }
    for (uint32_t i = chart->n_kept; i < earlier->n_samples; i++) {
        uint32_t position = tl_id_map_get(positions, earlier->frames[earlier->samples[i].stack + 1]);
        if (position > 0)
            g_array_index(chart->roots, Root, position - 1).count--;
    }
    uint32_t count = 0;
    for (guint i = 0; i < chart->roots->len; i++)
        count += g_array_index(chart->roots, Root, i).count;
    if (count == chart->n_kept)
        return count;
    tl_id_map_clear(positions);
    g_array_set_size(chart->roots, 0);
    return 0;
}

/* A few stacks always begin elsewhere, in the dynamic loader or where unwinding failed. */
static void fold(Chart *inside)
{
    TlStackChart *chart = &inside->public;
    g_auto(TlIdMap) positions = {0};
    for (uint32_t i = inherit_roots(inside, &positions); i < chart->n_samples; i++) {
        const uint32_t *stack = chart->frames + chart->samples[i].stack;
        uint32_t *position = tl_id_map_at(&positions, stack[1]);
        if (*position == 0)
            *position =
                g_array_append_vals(inside->roots, &(Root){0, chart->samples[i].stack, stack[0], i}, 1)->len;
        Root *root = &g_array_index(inside->roots, Root, *position - 1);
        uint32_t n_shared =
            count_alike(stack + 1, chart->frames + root->stack + 1, MIN(root->n_shared, stack[0]));
        *root = (Root){root->count + 1, root->stack, n_shared, n_shared < root->n_shared ? i : root->decider};
    }
    const Root *commonest = &g_array_index(inside->roots, Root, 0);
    for (const Root *root = commonest, *end = root + inside->roots->len; root < end; root++)
        commonest = root->count > commonest->count ? root : commonest;
    chart->folded_stack = commonest->stack;
    chart->n_folded = commonest->n_shared - 1;
}

/* How many samples are in the same rows as before. */
static uint32_t count_unmoved(const Chart *chart)
{
    if (chart->n_kept == 0)
        return 0;
    const TlStackChart *now = &chart->public;
    const TlStackChart *then = &chart->earlier->public;
    bool folds_alike =
        now->n_folded == then->n_folded &&
        (now->n_folded == 0 || now->frames[now->folded_stack + 1] == now->frames[then->folded_stack + 1]);
    return folds_alike && chart->earlier->deepest < chart->n_kept ? chart->n_kept : 0;
}

static bool compare_neighbours(Chart *inside, uint32_t first)
{
    TlStackChart *chart = &inside->public;
    size_t padded = (size_t)chart->n_samples + TL_CHART_BLOCK;
    chart->depths = revise(inside, DEPTHS, first, padded, 1);
    chart->lengths = revise(inside, LENGTHS, first, padded, sizeof(uint32_t));
    chart->shared = revise(inside, SHARED, first, chart->n_samples, 1);
    if (!chart->depths || !chart->lengths || !chart->shared)
        return false;
    memset(chart->depths + chart->n_samples, 0, TL_CHART_BLOCK);
    memset(chart->lengths + chart->n_samples, 0, TL_CHART_BLOCK * sizeof(uint32_t));
    chart->n_rows = first > 0 ? inside->earlier->public.n_rows : 0;
    inside->deepest = first > 0 ? inside->earlier->deepest : 0;
    for (uint32_t i = first; i < chart->n_samples; i++) {
        bool is_folded = tl_stack_chart_is_folded(chart, i);
        uint32_t depth = chart->frames[chart->samples[i].stack] - (is_folded ? chart->n_folded : 0);
        chart->depths[i] = (uint8_t)MIN(depth, TL_CHART_MOST_ROWS);
        chart->lengths[i] = chart->samples[i].length;
        inside->deepest = chart->depths[i] > chart->n_rows ? i : inside->deepest;
        chart->n_rows = MAX(chart->n_rows, chart->depths[i]);
        chart->shared[i] = 0;
        if (i > 0 && chart->joins[i] && is_folded == tl_stack_chart_is_folded(chart, i - 1))
            chart->shared[i] = (uint8_t)count_alike(tl_stack_chart_functions(chart, i),
                                                    tl_stack_chart_functions(chart, i - 1),
                                                    MIN(chart->depths[i], chart->depths[i - 1]));
    }
    return true;
}

/* From block `first` on. */
static bool sum_blocks(Chart *inside, size_t first)
{
    TlStackChart *chart = &inside->public;
    size_t n_blocks = chart->n_samples / TL_CHART_BLOCK;
    size_t row_size = chart->n_rows * sizeof(int64_t);
    chart->covered = revise(inside, COVERED, first > 0 ? first + 1 : 0, n_blocks + 1, row_size);
    chart->block_times = revise(inside, BLOCK_TIMES, first, n_blocks + 1, sizeof(int64_t));
    if (!chart->covered || !chart->block_times)
        return false;
    if (first == 0)
        memset(chart->covered, 0, row_size);
    int64_t of_depth[TL_CHART_MOST_ROWS + 1] = {0};
    for (size_t block = first; block < n_blocks; block++) {
        for (size_t i = block * TL_CHART_BLOCK; i < (block + 1) * TL_CHART_BLOCK; i++)
            of_depth[chart->depths[i]] += chart->samples[i].length;
        chart->block_times[block] = chart->samples[(block + 1) * TL_CHART_BLOCK - 1].time;
        int64_t deeper = 0;
        for (uint32_t row = chart->n_rows; row-- > 0;) {
            deeper += of_depth[row + 1];
            chart->covered[(block + 1) * chart->n_rows + row] =
                chart->covered[first * chart->n_rows + row] + deeper;
        }
    }
    return true;
}

bool tl_stack_chart_finish(TlStackChart *chart)
{
    Chart *inside = (Chart *)chart;
    fold(inside);
    uint32_t first = count_unmoved(inside);
    return compare_neighbours(inside, first) &&
           sum_blocks(inside, first > 0 && chart->n_rows == inside->earlier->public.n_rows
                                  ? first / TL_CHART_BLOCK
                                  : 0);
}
