/* One thread's sampled stacks over time: a flame chart, in which neighbouring samples share a box for as long
 * as their stacks begin alike. Only the samples are stored. Boxes and pixels are worked out for what is in
 * view. Times are on the trace's own clock. */
#pragma once

#include "analysis/lanes/lane.h"

#define TL_CHART_MOST_ROWS UINT8_MAX
#define TL_CHART_BLOCK 32

typedef struct {
    int64_t time;    /* no earlier than that of the sample before */
    uint32_t length; /* of the time that it stands for, which ends at `time` and overlaps no other's */
    uint32_t stack;  /* where its stack lies in the chart's `frames` */
} TlChartSample;

/* It never changes. */
typedef struct {
    TlChartSample *samples;
    uint32_t n_samples;
    const uint32_t *frames; /* each stack is its depth, and then its functions from the outermost on */

    /* The stacks that begin with the commonest function all share `n_folded` + 1 frames. The first row stands
     * for all of those, and has the name of the last. */
    uint32_t folded_stack; /* one of them */
    uint32_t n_folded;

    uint32_t n_rows;
    uint8_t *depths;  /* for each sample, in how many rows it is */
    uint8_t *shared;  /* and in how many of them it continues the box of the sample before */
    bool *joins;      /* whether it follows the one before without a break */
    int64_t *covered; /* for each block of samples, the time that each row covers before it */

    /* Copies that lie close together, so that a frame touches little memory. */
    int64_t *block_times; /* of the last sample of each whole block */
    uint32_t *lengths;    /* like `depths`, it has zeros up to the end of a block */
} TlStackChart;

/* A chart in the making, whose first `n_kept` samples are those of `earlier`. That may be NULL if there are
 * none, and must live until the chart is finished. The caller adds up to `room` samples and joins, counts
 * them in `n_samples`, and then finishes it or, if it has none, frees it. `frames` must outlive the chart,
 * begins with those of `earlier`, and has no empty stack. NULL and false when memory runs out. */
TlStackChart *tl_stack_chart_begin(const TlStackChart *earlier, uint32_t n_kept, uint32_t room,
                                   const uint32_t *frames);
bool tl_stack_chart_finish(TlStackChart *chart);
void tl_stack_chart_free(TlStackChart *chart);

static inline bool tl_stack_chart_is_folded(const TlStackChart *chart, uint32_t sample)
{
    return chart->n_folded > 0 &&
           chart->frames[chart->samples[sample].stack + 1] == chart->frames[chart->folded_stack + 1];
}

/* A sample's function in each of its rows. */
static inline const uint32_t *tl_stack_chart_functions(const TlStackChart *chart, uint32_t sample)
{
    return chart->frames + chart->samples[sample].stack + 1 +
           (tl_stack_chart_is_folded(chart, sample) ? chart->n_folded : 0);
}

static inline int64_t tl_chart_sample_begin(const TlChartSample *sample)
{
    return sample->time - sample->length;
}

/* The number of samples up to and including a time. At least `from` are known to be. */
uint32_t tl_stack_chart_rank_after(const TlStackChart *chart, uint32_t from, int64_t time);

/* How much time a row covers in the samples before this one, which may be `n_samples`. */
int64_t tl_stack_chart_covered(const TlStackChart *chart, uint32_t row, uint32_t sample);

/* A box has its function for a label, and the number of its first sample for a position. These find the
 * first box that has time from `first` to `last`, and the neighbour of a box. */
bool tl_stack_chart_find(const TlStackChart *chart, uint32_t row, int64_t first, int64_t last,
                         TlInterval *box);
bool tl_stack_chart_step(const TlStackChart *chart, uint32_t row, bool forwards, TlInterval *box);

uint32_t tl_stack_chart_box_samples(const TlStackChart *chart, uint32_t row, const TlInterval *box);

/* The numbers (uint32_t, ascending) of the samples whose stacks hold a function. */
GArray *tl_stack_chart_samples_in(const TlStackChart *chart, uint32_t function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlStackChart, tl_stack_chart_free)
