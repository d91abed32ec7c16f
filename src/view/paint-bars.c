/* The events as bars, a column each: the taller, the more events. A lone event is a tick. One cairo_fill()
 * a column would take 50 ms a frame, so on an image the pixels are written directly, on all cores. */
#include "base/parallel.h"
#include "view/paint.h"

#include <math.h>

#define DIMMED 0.8

typedef uint32_t Pixels __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t Heights __attribute__((vector_size(16), aligned(4), may_alias));
#define LANES ((int)(sizeof(Pixels) / sizeof(uint32_t)))

/* One strip's bars, in device pixels. */
typedef struct {
    int32_t *heights;
    uint32_t *colors;
    uint32_t *backdrop;
} Bars;

typedef struct {
    TlPaint *paint;
    uint8_t *pixels;
    int stride;
} Image;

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
    count_row(paint, paint->scene->content->shown, strip->row, strip->columns);
    if (strip->matches)
        count_row(paint, paint->scene->content->matches, strip->row, strip->matches);
    float busiest = 0;
    for (int x = 0; x < paint->n_columns; x++)
        busiest = MAX(busiest, strip->columns[x].count);
    strip->busiest = busiest;
}

static void count_events(TlPaint *paint)
{
    const TlContent *content = paint->scene->content;
    bool highlights = content->matches && content->matches != content->shown;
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

static int full_height(const TlPaint *paint, const TlStrip *strip)
{
    return MAX((strip->row->height - 2 * tl_paint_row_padding(strip->row)) * paint->scale, 1);
}

/* A tick with nothing beside it is drawn wider, to be seen. */
static void widen_ticks(const TlPaint *paint, const TlColumn *columns, const Bars *bars)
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

static void shape_bars(const TlPaint *paint, const TlStrip *strip, const Bars *bars)
{
    /* Heights go by the square root, so that one burst does not flatten all else. The fewer events the
     * busiest column has, the taller a single event is. */
    float full = (float)full_height(paint, strip);
    float single = full < 5 ? full : full * (0.3F + 0.7F / sqrtf(paint->busiest));
    float growth = paint->busiest > 1 ? (full - single) / (sqrtf(paint->busiest) - 1) : 0;
    for (int x = 0; x < paint->n_columns; x++) {
        const TlColumn *column = &strip->columns[x];
        int32_t height = (int32_t)(single + growth * (sqrtf(column->count) - 1) + 0.5F);
        bars->heights[x] = column->count > 0 ? height : 0;
        bars->colors[x] = tl_paint_event_color(paint, strip, column->type);
    }
    widen_ticks(paint, strip->columns, bars);
    if (!strip->matches)
        return;
    for (int x = 0; x < paint->n_columns; x++) {
        bool matches = strip->matches[x].count > 0;
        bars->heights[x] = matches ? (int32_t)full : bars->heights[x];
        bars->colors[x] =
            matches ? paint->theme->match : tl_color_mix(bars->colors[x], strip->background, DIMMED);
    }
    widen_ticks(paint, strip->matches, bars);
}

static void fill_backdrop(const TlPaint *paint, const TlStrip *strip, uint32_t *backdrop)
{
    for (int x = 0; x < paint->n_columns; x++)
        backdrop[x] = strip->background;
    for (int tick = 0; tick < paint->ruler.n_ticks; tick++) {
        int x = (int)((tl_paint_x_of(paint, tl_ruler_tick_time(&paint->ruler, tick)) - paint->left) *
                      paint->scale);
        if (x >= 0 && x < paint->n_columns)
            backdrop[x] = tl_color_mix(strip->background, paint->theme->foreground, 0.08);
    }
}

static Bars make_bars(const TlPaint *paint, const TlStrip *strip)
{
    size_t count = (size_t)paint->n_columns;
    uint32_t *memory = g_new(uint32_t, 3 * count);
    Bars bars = {(int32_t *)memory, memory + count, memory + 2 * count};
    shape_bars(paint, strip, &bars);
    fill_backdrop(paint, strip, bars.backdrop);
    return bars;
}

static void write_pixel_row(uint32_t *out, const Bars *bars, int count, int32_t level)
{
    const Bars own = *bars;
    int x = 0;
    for (; x + LANES <= count; x += LANES) {
        Pixels covered = (Pixels)(*(const Heights *)(own.heights + x) > level);
        *(Pixels *)(out + x) = (*(const Pixels *)(own.colors + x) & covered) |
                               (*(const Pixels *)(own.backdrop + x) & ~covered) | 0xff000000;
    }
    for (; x < count; x++)
        out[x] = (own.heights[x] > level ? own.colors[x] : own.backdrop[x]) | 0xff000000;
}

static int baseline(const TlPaint *paint, const TlStrip *strip)
{
    return (strip->top + tl_paint_row_padding(strip->row)) * paint->scale + full_height(paint, strip);
}

static void write_strip(size_t number, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Image *image = data;
    const TlPaint *paint = image->paint;
    const TlStrip *strip = &paint->strips[number];
    Bars bars = make_bars(paint, strip);
    int bottom = baseline(paint, strip);
    for (int y = strip->clip_top * paint->scale; y < strip->clip_bottom * paint->scale; y++) {
        uint32_t *out = (uint32_t *)(image->pixels + (size_t)y * (size_t)image->stride) +
                        (size_t)paint->left * paint->scale;
        write_pixel_row(out, &bars, paint->n_columns, y < bottom ? bottom - 1 - y : INT32_MAX);
    }
    g_free(bars.heights);
}

/* For SVG and PDF. Like neighbours become one rectangle. */
static void draw_strip(const TlPaint *paint, const TlStrip *strip)
{
    Bars bars = make_bars(paint, strip);
    double unit = 1.0 / paint->scale;
    double bottom = baseline(paint, strip) * unit;
    tl_paint_clip(paint->cr, paint->left, strip->clip_top, paint->scene->width, strip->clip_bottom);
    tl_paint_rectangle(paint->cr, strip->background, paint->left, strip->top, paint->n_columns * unit,
                       strip->row->height);
    for (int x = 0; x < paint->n_columns; x++) {
        if (bars.backdrop[x] != strip->background)
            tl_paint_rectangle(paint->cr, bars.backdrop[x], paint->left + x * unit, strip->top, unit,
                               strip->row->height);
    }
    for (int x = 0, end = 1; x < paint->n_columns; x = end++) {
        while (end < paint->n_columns && bars.heights[end] == bars.heights[x] &&
               bars.colors[end] == bars.colors[x])
            end++;
        if (bars.heights[x] > 0) {
            tl_paint_rectangle(paint->cr, bars.colors[x], paint->left + x * unit,
                               bottom - bars.heights[x] * unit, (end - x) * unit, bars.heights[x] * unit);
        }
    }
    cairo_restore(paint->cr);
    g_free(bars.heights);
}

static bool is_whole_image(const TlPaint *paint, cairo_surface_t *target)
{
    return cairo_surface_get_type(target) == CAIRO_SURFACE_TYPE_IMAGE &&
           cairo_image_surface_get_width(target) >= paint->scene->width * paint->scale &&
           cairo_image_surface_get_height(target) >= paint->scene->height * paint->scale;
}

void tl_paint_bars(TlPaint *paint)
{
    count_events(paint);
    cairo_surface_t *target = cairo_get_target(paint->cr);
    if (!is_whole_image(paint, target)) {
        for (size_t i = 0; i < paint->n_strips; i++)
            draw_strip(paint, &paint->strips[i]);
        return;
    }
    cairo_surface_flush(target);
    Image image = {paint, cairo_image_surface_get_data(target), cairo_image_surface_get_stride(target)};
    tl_parallel_for(paint->n_strips, write_strip, &image);
    cairo_surface_mark_dirty(target);
}
