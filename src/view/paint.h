/* What the parts of the painter share. */
#pragma once

#include "view/font.h"
#include "view/painter.h"

/* Rows lower than this have no room for text. */
#define TL_LEAST_TEXT_HEIGHT 12

typedef struct {
    double x, y, width, height;
    TlEventRef event;
} TlBox;

/* One row's events, in columns of device pixels. */
typedef struct {
    const TlRow *row;
    int top;
    int clip_top, clip_bottom;
    TlColor background;
    const TlColor *type_colors;
    TlColor track_color;
    TlColumn *columns;
    TlColumn *matches; /* or NULL */
    float busiest;
} TlStrip;

struct TlPainter {
    TlTheme theme;
    TlDecodeParts waiting;
    TlFont *font, *bold_font, *small_font;
    GPtrArray *colored_traces;
    GPtrArray *type_colors; /* for each of those traces, a TlColor for each type */
    GArray *columns;
    GString *line, *text;
    GArray *boxes, *pin_boxes; /* TlBox */
    GArray *provisional;
};

typedef struct {
    TlPainter *painter;
    const TlTheme *theme;
    cairo_t *cr;
    const TlScene *scene;
    int left;
    int scale; /* device pixels a pixel */
    int n_columns;
    TlRuler ruler;
    TlStrip *strips;
    size_t n_strips;
    float busiest; /* the most events in any column */
} TlPaint;

static inline void tl_paint_rectangle(cairo_t *cr, TlColor color, double x, double y, double width,
                                      double height)
{
    tl_color_use(cr, color);
    cairo_rectangle(cr, x, y, width, height);
    cairo_fill(cr);
}

/* Saves the context, to be restored by the caller. */
static inline void tl_paint_clip(cairo_t *cr, double left, double top, double right, double bottom)
{
    cairo_save(cr);
    cairo_rectangle(cr, left, top, MAX(right - left, 0), MAX(bottom - top, 0));
    cairo_clip(cr);
}

/* The space above and below a row's events. */
static inline int tl_paint_row_padding(const TlRow *row)
{
    return row->height < 5 ? 0 : row->height < 16 ? 1 : row->height < 30 ? 2 : 3;
}

void tl_paint_rounded_path(cairo_t *cr, double x, double y, double width, double height, double radius);

/* Where a time falls, on the grid of device pixels. */
double tl_paint_x_of(const TlPaint *paint, int64_t time);

TlColor tl_paint_event_color(const TlPaint *paint, const TlStrip *strip, uint16_t type);

void tl_paint_overview(const TlPaint *paint);
void tl_paint_ruler(const TlPaint *paint);
void tl_paint_label(const TlPaint *paint, const TlStrip *strip);
int tl_paint_measure_labels(TlPainter *painter, const TlScene *scene);
void tl_paint_bars(TlPaint *paint);
void tl_paint_boxes(const TlPaint *paint, const TlStrip *strip);
void tl_paint_losses(const TlPaint *paint);
void tl_paint_overlay(const TlPaint *paint, const TlPointer *pointer);
void tl_paint_pins(const TlPaint *paint);
