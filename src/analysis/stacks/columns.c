#include "analysis/stacks/columns.h"

#include "base/bisect.h"
#include "base/hash.h"
#include "base/units.h"

#include <math.h>

/* Keeps a distance in nanoseconds within an int64_t. */
#define FURTHEST 9e18

static int64_t begin_of(const TlStackChart *chart, const TlColumnScale *scale, int x)
{
    int64_t origin = scale->first;
    double column = x - scale->offset;
    if (scale->columns_per_ns < 1) {
        origin = chart->samples[0].time;
        column =
            x + round((double)tl_time_subtract(scale->first, origin) * scale->columns_per_ns - scale->offset);
    }
    double distance = floor(column / scale->columns_per_ns);
    return tl_time_add(origin, (int64_t)CLAMP(distance, -FURTHEST, FURTHEST));
}

/* Where a nanosecond is wider than a column, the column shows that nanosecond. */
static int64_t length_of(const TlChartColumn *column)
{
    return MAX(tl_time_subtract(column[1].begin, column->begin), 1);
}

static float share_of(const TlStackChart *chart, const TlChartColumn *column, uint32_t number)
{
    const TlChartSample *sample = &chart->samples[number];
    int64_t end = MIN(sample->time, tl_time_add(column->begin, length_of(column)));
    return (float)(end - MAX(tl_chart_sample_begin(sample), column->begin)) / (float)length_of(column);
}

/* Probes `count` samples: those listed, or else those from the column's first on. Each probe lies anywhere in
 * its part of them, since even steps would fall in with a program's loop. */
static void probe(const TlStackChart *chart, const TlChartColumn *column, const uint32_t *listed,
                  uint32_t count, TlProbe *probes)
{
    uint32_t n_probes = MIN(count, TL_N_PROBES);
    for (uint64_t i = 0; i < n_probes; i++) {
        uint32_t from = (uint32_t)(i * count / n_probes);
        uint32_t size = (uint32_t)((i + 1) * count / n_probes) - from;
        uint32_t at = from + (uint32_t)(tl_hash_mix(column->first, i + 1) >> 32) % size;
        uint32_t sample = listed ? listed[at] : column->first + at;
        probes[i] =
            (TlProbe){tl_stack_chart_functions(chart, sample), chart->depths[sample],
                      tl_stack_chart_is_folded(chart, sample), share_of(chart, column, sample) * (float)size};
    }
}

TlChartColumn *tl_chart_columns_new(const TlStackChart *chart, const TlColumnScale *scale)
{
    TlChartColumn *columns = g_new0(TlChartColumn, scale->width + 1);
    uint32_t first = 0;
    for (int x = 0; x <= scale->width; x++) {
        int64_t begin = begin_of(chart, scale, x);
        first = tl_stack_chart_rank_after(chart, first, begin);
        int64_t from = first < chart->n_samples ? tl_chart_sample_begin(&chart->samples[first]) : begin;
        columns[x] = (TlChartColumn){begin, first, .cut = from < begin ? (uint32_t)(begin - from) : 0};
    }
    for (TlChartColumn *column = columns; column < columns + scale->width; column++) {
        uint32_t next = column[1].first;
        bool reaches_in = next < chart->n_samples && tl_chart_sample_begin(&chart->samples[next]) <
                                                         tl_time_add(column->begin, length_of(column));
        column->count = next - column->first + reaches_in;
        probe(chart, column, NULL, column->count, column->probes);
    }
    return columns;
}

static int64_t covered_before(const TlStackChart *chart, const TlChartColumn *column, uint32_t row)
{
    return tl_stack_chart_covered(chart, row, column->first) +
           (column->cut > 0 && chart->depths[column->first] > row ? column->cut : 0);
}

void tl_chart_columns_cover(const TlStackChart *chart, const TlChartColumn *columns, int width, uint32_t row,
                            float *covers)
{
    int64_t before = -1; /* the column, where that is known */
    for (int x = 0; x < width; x++) {
        const TlChartColumn *column = &columns[x];
        if (column->count <= TL_N_PROBES) {
            covers[x] = 0;
            for (uint32_t i = 0; i < column->count; i++)
                covers[x] += column->probes[i].depth > row ? column->probes[i].share : 0;
            before = -1;
            continue;
        }
        int64_t after = covered_before(chart, column + 1, row);
        covers[x] = (float)(after - (before < 0 ? covered_before(chart, column, row) : before)) /
                    (float)length_of(column);
        before = after;
    }
}

static guint count_below(const GArray *numbers, uint32_t limit)
{
    return TL_BISECT(i, 0, numbers->len, g_array_index(numbers, uint32_t, i) < limit);
}

TlChartColumn *tl_chart_columns_select(const TlStackChart *chart, const TlChartColumn *columns, int width,
                                       const GArray *samples)
{
    TlChartColumn *selected = g_new0(TlChartColumn, width + 1);
    for (int x = 0; x < width && samples->len > 0; x++) {
        guint first = count_below(samples, columns[x].first);
        selected[x].count = count_below(samples, columns[x].first + columns[x].count) - first;
        probe(chart, &columns[x], &g_array_index(samples, uint32_t, first), selected[x].count,
              selected[x].probes);
    }
    return selected;
}

void tl_chart_count_samples(const TlStackChart *chart, const GArray *samples, const TlColumnScale *scale,
                            int32_t *counts)
{
    const uint32_t *numbers = (const uint32_t *)samples->data;
    guint at = count_below(samples, tl_stack_chart_rank_after(chart, 0, tl_time_subtract(scale->first, 1)));
    guint end = count_below(samples, tl_stack_chart_rank_after(chart, 0, scale->last));
    while (at < end) {
        int x = tl_column_of(scale, chart->samples[numbers[at]].time);
        guint last = at;
        for (guint step = 1; step > 0;) {
            bool is_in =
                step < end - last && tl_column_of(scale, chart->samples[numbers[last + step]].time) == x;
            last += is_in ? step : 0;
            step = is_in ? step * 2 : step / 2;
        }
        counts[x] += (int32_t)(last + 1 - at);
        at = last + 1;
    }
}
