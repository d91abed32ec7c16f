/* The events as bars: the taller, the more events. A lone event is a tick. */
#include "base/parallel.h"
#include "view/row-kind.h"

#include <math.h>

static void count_row(const TlPaint *paint, const TlTimeline *timeline, const TlRow *row, TlColumn *columns)
{
    memset(columns, 0, (size_t)paint->n_columns * sizeof *columns);
    for (uint32_t i = 0; row->has_events && i < row->n_tracks; i++) {
        const TlLayer *layer = &timeline->layers[row->tracks[i]->layer];
        uint32_t track = row->tracks[i]->track;
        TlColumnScale scale = tl_viewport_columns(&paint->scene->view->viewport, tl_layer_shift(layer, track),
                                                  paint->n_columns);
        tl_density_add(layer->index, track, &scale, columns);
    }
}

static void count_strip(size_t number, unsigned worker G_GNUC_UNUSED, void *data)
{
    const TlPaint *paint = data;
    TlStrip *strip = &paint->strips[number];
    if (strip->row->lane.kind != TL_ROW_EVENTS)
        return;
    count_row(paint, paint->scene->content->shown, strip->row, strip->columns);
    if (strip->matches)
        count_row(paint, paint->scene->content->matches, strip->row, strip->matches);
    float busiest = 0;
    for (int x = 0; x < paint->n_columns; x++)
        busiest = MAX(busiest, strip->columns[x].count);
    strip->busiest = busiest;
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
    for (size_t i = 0; i < paint->n_strips; i++)
        paint->busiest = MAX(paint->busiest, paint->strips[i].busiest);
}

/* A tick with nothing beside it is drawn wider, to be seen. */
static void widen_ticks(const TlPaint *paint, const TlColumn *columns, const TlBars *bars)
{
    int width = 2 * paint->scale;
    for (int x = 0, free_until = 0; x + width < paint->n_columns; x++) {
        if (columns[x].count == 0)
            continue;
        for (free_until = x + 1; free_until <= x + width && columns[free_until].count == 0;)
            free_until++;
        for (int to = x + 1; to < free_until - 1; to++) {
            bars->heights[to] = bars->heights[x];
            bars->colors[to] = bars->colors[x];
        }
    }
}

static void shape_bars(const TlPaint *paint, TlStrip *strip, const TlBars *bars)
{
    /* Heights go by the square root, so that one burst does not flatten all else. The fewer events the
     * busiest column has, the taller a single event is. */
    float full = (float)bars->full;
    float single = full < 5 ? full : full * (0.3F + 0.7F / sqrtf(paint->busiest));
    float growth = paint->busiest > 1 ? (full - single) / (sqrtf(paint->busiest) - 1) : 0;
    for (int x = 0; x < paint->n_columns; x++) {
        const TlColumn *column = &strip->columns[x];
        int32_t tall = (int32_t)(single + growth * (sqrtf(column->count) - 1) + 0.5F);
        bars->heights[x] = column->count > 0 ? tall : 0;
        bars->colors[x] = tl_paint_event_color(paint, strip, column->type);
    }
    widen_ticks(paint, strip->columns, bars);
    if (!strip->matches)
        return;
    for (int x = 0; x < paint->n_columns; x++) {
        bool matches = strip->matches[x].count > 0;
        bars->heights[x] = matches ? (int32_t)full : bars->heights[x];
        bars->colors[x] =
            matches ? paint->theme->match : tl_color_mix(bars->colors[x], strip->background, TL_DIMMED);
    }
    widen_ticks(paint, strip->matches, bars);
}

static int height(int track_height)
{
    return track_height;
}

static void annotate(const TlPaint *paint, const TlStrip *strip)
{
    tl_paint_label(paint, strip);
    tl_paint_boxes(paint, strip);
}

const TlRowClass tl_event_rows = {.height = height, .shape = shape_bars, .annotate = annotate};
