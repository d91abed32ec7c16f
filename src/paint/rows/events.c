/* The events as bars: the taller, the more events. A lone event is a tick. */
#include "analysis/stacks/columns.h"
#include "base/parallel.h"
#include "paint/load-chart.h"
#include "paint/row-painter.h"
#include "paint/rows/event-colors.h"
#include "paint/rows/event-heights.h"
#include "paint/rows/event-labels.h"
#include "scene/navigate.h"

#include <glib/gi18n.h>

/* From this many events a column on, what a search has dimmed is counted in columns of COARSE pixels. */
#define CROWDED 8
#define COARSE 4
#define LEAST_TICK_HEIGHT 3
#define ALL_TRACES UINT32_MAX

static void count_tracks(const TlPaint *paint, const TlTimeline *timeline, const TlRow *row,
                         uint32_t trace_id, TlColumn *columns, int n_columns)
{
    memset(columns, 0, (size_t)n_columns * sizeof *columns);
    for (uint32_t i = 0; row->has_events && i < row->n_tracks; i++) {
        if (trace_id != ALL_TRACES && row->tracks[i]->trace_id != trace_id)
            continue;
        const TlAlignedTrace *aligned = &timeline->traces[row->tracks[i]->trace_id];
        uint32_t track = row->tracks[i]->track;
        TlColumnScale scale =
            tl_viewport_columns(&paint->scene->view->viewport, tl_aligned_shift(aligned, track), n_columns);
        paint->painter->add_density(aligned->index, track, &scale, columns);
    }
}

/* Each trace numbers its types in its own way, so a row of several is counted trace by trace. */
static void count_shown(const TlPaint *paint, TlStrip *strip, int n_columns)
{
    const TlTimeline *shown = paint->scene->content->shown;
    TlColumn *columns = strip->columns;
    if (!strip->row->has_events || !tl_row_mixes_traces(strip->row)) {
        count_tracks(paint, shown, strip->row, ALL_TRACES, columns, n_columns);
        return;
    }
    strip->column_traces = g_new0(uint32_t, paint->n_columns);
    g_autofree TlColumn *own = g_new(TlColumn, n_columns);
    memset(columns, 0, (size_t)n_columns * sizeof *columns);
    for (uint32_t trace_id = 0; trace_id < shown->n_traces; trace_id++) {
        count_tracks(paint, shown, strip->row, trace_id, own, n_columns);
        for (int x = 0; x < n_columns; x++) {
            if (own[x].count > 0 && own[x].vote >= columns[x].vote) {
                columns[x].vote = own[x].vote;
                strip->column_traces[x] = trace_id;
            }
            columns[x].count += MIN(own[x].count, UINT32_MAX - columns[x].count);
        }
    }
}

static bool is_crowded(const TlPaint *paint, const TlRow *row)
{
    const TlViewport *viewport = &paint->scene->view->viewport;
    return tl_navigate_count(paint->scene, row, tl_viewport_first(viewport), tl_viewport_last(viewport)) >
           (uint64_t)paint->n_columns * CROWDED;
}

/* A search has to count its matches as well, and the faint picture behind them can do with less detail. */
static void count_row_coarsely(const TlPaint *paint, TlStrip *strip)
{
    TlColumn *columns = strip->columns;
    int width = paint->n_columns;
    int coarse_width = (width + COARSE - 1) / COARSE;
    count_shown(paint, strip, coarse_width);
    for (int x = width - 1; x >= 0; x--) {
        columns[x] = columns[x / COARSE];
        if (strip->column_traces)
            strip->column_traces[x] = strip->column_traces[x / COARSE];
        /* At least 2, since a column of one event would be taken to hold it exactly. */
        columns[x].count = columns[x].count ? columns[x].count / COARSE + 2 : 0;
    }
}

static void count_strip(size_t number, unsigned worker G_GNUC_UNUSED, void *data)
{
    const TlPaint *paint = data;
    TlStrip *strip = &paint->strips[number];
    if (tl_row_painter(strip->row->lane.kind)->prepare)
        tl_row_painter(strip->row->lane.kind)->prepare(paint, strip);
    if (strip->row->lane.kind != TL_ROW_EVENTS)
        return;
    if (strip->matches && is_crowded(paint, strip->row))
        count_row_coarsely(paint, strip);
    else
        count_shown(paint, strip, paint->n_columns);
    if (strip->matches)
        count_tracks(paint, paint->scene->content->matches, strip->row, ALL_TRACES, strip->matches,
                     paint->n_columns);
    uint32_t busiest = 0;
    for (int x = 0; x < paint->n_columns; x++)
        busiest = MAX(busiest, strip->columns[x].count);
    strip->busiest = (float)busiest;
    strip->common_count = tl_paint_common_count(paint, strip);
}

void tl_paint_count_events(TlPaint *paint)
{
    bool highlights = paint->dims;
    size_t per_strip = (size_t)paint->n_columns * (highlights ? 2 : 1);
    GArray *columns = g_array_set_size(paint->painter->columns, (guint)(per_strip * paint->n_strips));
    for (size_t i = 0; i < paint->n_strips; i++) {
        paint->strips[i].columns = &g_array_index(columns, TlColumn, i * per_strip);
        paint->strips[i].matches = highlights ? paint->strips[i].columns + paint->n_columns : NULL;
    }
    tl_parallel_for(paint->n_strips, count_strip, paint);
    for (size_t i = 0; i < paint->n_strips; i++) {
        paint->busiest = MAX(paint->busiest, paint->strips[i].busiest);
        paint->common_count = MAX(paint->common_count, paint->strips[i].common_count);
    }
}

/* A tick with nothing beside it is drawn wider, to be seen. A free column stays before the next. Each pass
 * goes from the right, so that a column grows by one. */
static void widen_ticks(int n_columns, int scale, int32_t *restrict heights, uint32_t *restrict colors)
{
    for (int pass = 1; pass < 2 * scale; pass++) {
        int32_t right = heights[n_columns - 1];
        for (int x = n_columns - 2; x > 0; x--) {
            int32_t widens = -((heights[x] | right) == 0);
            right = heights[x];
            colors[x] ^= (colors[x] ^ colors[x - 1]) & (uint32_t)widens;
            heights[x] |= heights[x - 1] & widens;
        }
    }
}

/* Matches are the lower, second layer of the bars, which covers the first. */
static void shape_matches(const TlPaint *paint, const TlStrip *strip, const TlBars *bars)
{
    const TlBars own = *bars;
    const TlColumn *matches = strip->matches;
    TlColor background = strip->background;
    TlColor match = paint->theme->match;
    for (int x = 0, count = paint->n_columns; x < count; x++) {
        own.lows[x] = own.full & -(matches[x].count > 0);
        own.low_colors[x] = match;
        own.colors[x] = tl_color_mix(own.colors[x], background, TL_DIMMED);
    }
    widen_ticks(paint->n_columns, paint->scale, own.lows, own.low_colors);
}

/* Adds to each column the samples of a track that hold the selected function. */
static void count_marks(const TlPaint *paint, const TlTrackInfo *info, int32_t *counts)
{
    const TlTraceFunctions *functions = &paint->painter->functions.of_trace[info->trace_id];
    const GArray *marked = tl_function_styles_samples(functions, info->track);
    if (!marked)
        return;
    TlColumnScale scale = tl_viewport_columns(
        &paint->scene->view->viewport,
        tl_aligned_shift(&paint->scene->content->whole->traces[info->trace_id], info->track),
        paint->n_columns);
    tl_chart_count_samples(functions->charts->of_track[info->track], marked, &scale, counts);
}

/* The selected function has its share of each bar, and the rest fades. */
static void shape_marks(const TlPaint *paint, const TlStrip *strip, const TlBars *bars)
{
    for (uint32_t i = 0; i < strip->row->n_tracks; i++)
        count_marks(paint, strip->row->tracks[i], bars->lows);
    for (int x = 0; x < paint->n_columns; x++) {
        uint32_t count = strip->columns[x].count;
        float share = count > 0 ? MIN((float)bars->lows[x] / (float)count, 1) : 0;
        int least = MIN(LEAST_TICK_HEIGHT * paint->scale, bars->full);
        bars->lows[x] = share > 0 ? MAX((int)(share * (float)bars->full), least) : 0;
        bars->low_colors[x] = paint->theme->match;
        bars->colors[x] = tl_color_mix(bars->colors[x], strip->background, TL_DIMMED);
    }
    widen_ticks(paint->n_columns, paint->scale, bars->lows, bars->low_colors);
}

static void shape_bars(const TlPaint *paint, TlStrip *strip, const TlBars *bars)
{
    if (strip->row->is_group && !strip->row->has_events)
        tl_paint_shape_process_load(paint, strip, bars);
    if (strip->busiest == 0)
        return;
    const TlBars own = *bars;
    tl_paint_event_heights(paint, strip, bars);
    for (int x = 0, count = paint->n_columns; x < count; x++)
        own.colors[x] = strip->track_color;
    if (!paint->scene->view->color_by_track)
        tl_paint_color_events(paint, strip, own.colors);
    widen_ticks(paint->n_columns, paint->scale, own.heights, own.colors);
    if (paint->painter->functions.marks)
        shape_marks(paint, strip, bars);
    else if (strip->matches)
        shape_matches(paint, strip, bars);
    else
        tl_paint_hollow_runs(paint, strip, bars);
}

static void annotate(const TlPaint *paint, const TlStrip *strip)
{
    tl_paint_label(paint, strip);
    tl_paint_event_labels(paint, strip);
}

const TlRowPainter tl_event_row_painter = {
    .shape = shape_bars,
    .annotate = annotate,
    .is_padded = true,
    .legend = N_("Events (grey: a mix)"),
};
