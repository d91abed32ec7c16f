#include "analysis/stacks/chart.h"

#include "base/cpu.h"

uint32_t tl_stack_chart_rank_after(const TlStackChart *chart, uint32_t from, int64_t time)
{
    if (from == chart->n_samples || chart->samples[from].time > time)
        return from;
    uint32_t block = from / TL_CHART_BLOCK;
    for (uint32_t high = chart->n_samples / TL_CHART_BLOCK; block < high;) {
        uint32_t middle = (block + high) / 2;
        if (chart->block_times[middle] <= time)
            block = middle + 1;
        else
            high = middle;
    }
    uint32_t rank = MAX(from, block * TL_CHART_BLOCK);
    while (rank < chart->n_samples && chart->samples[rank].time <= time)
        rank++;
    return rank;
}

/* It always reads a whole block, which the compiler can do with vectors. */
TL_WIDE_VECTORS int64_t tl_stack_chart_covered(const TlStackChart *chart, uint32_t row, uint32_t sample)
{
    uint32_t count = sample % TL_CHART_BLOCK;
    const uint32_t *lengths = chart->lengths + sample - count;
    const uint8_t *depths = chart->depths + sample - count;
    int64_t covered = chart->covered[(size_t)(sample / TL_CHART_BLOCK) * chart->n_rows + row];
    for (uint32_t i = 0; i < TL_CHART_BLOCK; i++)
        covered += lengths[i] & -(uint32_t)((depths[i] > row) & (i < count));
    return covered;
}

static uint32_t end_of_box(const TlStackChart *chart, uint32_t row, uint32_t sample)
{
    do
        sample++;
    while (sample < chart->n_samples && chart->shared[sample] > row);
    return sample;
}

static TlInterval box_around(const TlStackChart *chart, uint32_t row, uint32_t sample)
{
    uint32_t end = end_of_box(chart, row, sample);
    while (chart->shared[sample] > row)
        sample--;
    return (TlInterval){tl_chart_sample_begin(&chart->samples[sample]), chart->samples[end - 1].time, sample,
                        .label = tl_stack_chart_functions(chart, sample)[row]};
}

bool tl_stack_chart_find(const TlStackChart *chart, uint32_t row, int64_t first, int64_t last,
                         TlInterval *box)
{
    for (uint32_t i = tl_stack_chart_rank_after(chart, 0, first);
         i < chart->n_samples && tl_chart_sample_begin(&chart->samples[i]) <= last; i++) {
        if (chart->depths[i] > row) {
            *box = box_around(chart, row, i);
            return true;
        }
    }
    return false;
}

bool tl_stack_chart_step(const TlStackChart *chart, uint32_t row, bool forwards, TlInterval *box)
{
    uint32_t first = (uint32_t)box->position;
    for (uint32_t i = forwards ? end_of_box(chart, row, first) : first - 1; i < chart->n_samples;
         i += forwards ? 1 : UINT32_MAX) {
        if (chart->depths[i] > row) {
            *box = box_around(chart, row, i);
            return true;
        }
    }
    return false;
}

uint32_t tl_stack_chart_box_samples(const TlStackChart *chart, uint32_t row, const TlInterval *box)
{
    return end_of_box(chart, row, (uint32_t)box->position) - (uint32_t)box->position;
}

GArray *tl_stack_chart_samples_in(const TlStackChart *chart, uint32_t function)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t at = 0; /* in the stack before: the function's first frame, or else the depth */
    for (uint32_t i = 0; i < chart->n_samples; i++) {
        const uint32_t *stack = chart->frames + chart->samples[i].stack;
        at = MIN(at, chart->shared[i]);
        while (at < stack[0] && stack[at + 1] != function)
            at++;
        if (at < stack[0])
            g_array_append_val(found, i);
    }
    return found;
}
