/* Detail boxes pinned to events. Unless they were dragged, they step aside for each other and for the pinned
 * events. */
#include "paint/paint.h"
#include "scene/describe.h"

#include <math.h>

#define INSET 8
#define GAP 6
#define MOST_WIDTH 440
#define N_ATTEMPTS 24
#define MARGIN 2

/* How much worse it is to cover a pixel of a pinned event than one of another box. */
#define EVENT_WEIGHT 100

static TlFont *font_of_line(const TlPaint *paint, guint line)
{
    return line == 0 ? paint->painter->bold_font : paint->painter->small_font;
}

static bool is_same_event(TlEventRef left, TlEventRef right)
{
    return left.trace_id == right.trace_id && left.entry.locator == right.entry.locator;
}

/* The event's tick, with its label in the last picture if it has one. */
static TlBox shape_of(const TlPaint *paint, const TlRow *row, TlEventRef event)
{
    TlBox shape = tl_paint_event_tick(paint, row, event);
    for (guint i = 0; i < paint->painter->boxes->len; i++) {
        const TlBox *label = &g_array_index(paint->painter->boxes, TlBox, i);
        if (is_same_event(label->event, event))
            shape.width = MAX(shape.width, label->x + label->width - shape.x);
    }
    return shape;
}

static double covered_area(const GArray *others, const TlBox *box)
{
    double area = 0;
    for (guint i = 0; i < others->len; i++) {
        const TlBox *other = &g_array_index(others, TlBox, i);
        double width = MIN(box->x + box->width, other->x + other->width) - MAX(box->x, other->x) + MARGIN;
        double height = MIN(box->y + box->height, other->y + other->height) - MAX(box->y, other->y) + MARGIN;
        area += MAX(width, 0) * MAX(height, 0);
    }
    return area;
}

static void put(const TlPaint *paint, TlBox *box, double x, double y)
{
    box->x = round(MAX(MIN(x, paint->scene->width - box->width - MARGIN), paint->left + MARGIN));
    box->y = round(MAX(MIN(y, paint->scene->height - box->height - MARGIN), TL_TRACKS_TOP + MARGIN));
}

/* Tries below and above the track and its lanes, right and left of the event, then further away. */
static void find_place(const TlPaint *paint, TlBox *box, const TlRow *row, const TlBox *shape,
                       const GArray *shapes)
{
    const TlScene *scene = paint->scene;
    const TlRow *last = row;
    while (last + 1 < scene->rows->rows + scene->rows->n_rows && last[1].is_attached)
        last++;
    int top = tl_scene_row_top(scene, row);
    int bottom = tl_scene_row_top(scene, last) + last->height;
    double least = INFINITY;
    TlBox tried = *box;
    for (int attempt = 0; attempt < N_ATTEMPTS && least > 0; attempt++) {
        int ring = attempt / 4;
        int further = ring / 2;
        double away = GAP + further * (box->height + GAP);
        double aside = ring % 2 ? shape->width + 2 * GAP : -2 * GAP;
        put(paint, &tried, attempt & 2 ? shape->x - box->width - MIN(aside, 2 * GAP) : shape->x + aside,
            attempt & 1 ? top - away - box->height : bottom + away);
        bool covers_track = tried.y < bottom && tried.y + tried.height > top;
        double cost = EVENT_WEIGHT * covered_area(shapes, &tried) +
                      covered_area(paint->painter->pin_boxes, &tried) + covers_track;
        if (cost < least) {
            least = cost;
            *box = tried;
        }
    }
}

/* From the event's tick to the nearest point of the box. */
static void paint_leader(const TlPaint *paint, const TlBox *box, const TlBox *shape, double x, TlColor color)
{
    double to_y = CLAMP(shape->y + shape->height / 2, box->y + MARGIN, box->y + box->height - MARGIN);
    tl_paint_rectangle(paint->cr, color, x, shape->y, 2, shape->height);
    cairo_move_to(paint->cr, x + 1, CLAMP(to_y, shape->y, shape->y + shape->height));
    cairo_line_to(paint->cr, CLAMP(x + 1, box->x + GAP, box->x + box->width - GAP), to_y);
    cairo_set_line_width(paint->cr, 2);
    cairo_stroke(paint->cr);
}

static void paint_frame(const TlPaint *paint, const TlBox *box, TlColor color)
{
    cairo_t *cr = paint->cr;
    tl_color_use_alpha(cr, 0x000000, paint->theme->dark ? 0.35 : 0.12);
    tl_paint_rounded_path(cr, box->x, box->y + 2, box->width + 1, box->height + 1, 6);
    cairo_fill(cr);
    tl_paint_rounded_path(cr, box->x + 0.5, box->y + 0.5, box->width - 1, box->height - 1, 5);
    tl_color_use(cr, tl_color_mix(paint->theme->background, color, 0.08));
    cairo_fill_preserve(cr);
    tl_color_use(cr, color);
    cairo_set_line_width(cr, 1);
    cairo_stroke(cr);
}

/* NULL if the event is out of view. */
static const TlRow *row_in_view(const TlPaint *paint, TlEventRef event)
{
    const TlScene *scene = paint->scene;
    double x = tl_paint_x_of(paint, tl_scene_time_of(scene, event));
    const TlRow *row = x >= paint->left && x <= scene->width ? tl_scene_row_of(scene, event) : NULL;
    if (!row)
        return NULL;
    int top = tl_scene_row_top(scene, row);
    bool is_above = top + row->height <= (row->is_pinned ? TL_TRACKS_TOP : tl_scene_scroll_top(scene));
    return is_above || top >= scene->height ? NULL : row;
}

static void paint_pin(const TlPaint *paint, TlEventRef event, TlPinOffset offset, const GArray *shapes)
{
    const TlScene *scene = paint->scene;
    const TlRow *row = row_in_view(paint, event);
    if (!row)
        return;
    double x = tl_paint_x_of(paint, tl_scene_time_of(scene, event));
    TlBox shape = shape_of(paint, row, event);
    g_auto(GStrv) lines = tl_describe_event(scene, event, paint->painter->waiting);
    int line_height = tl_font_height(paint->painter->font) + 1;
    TlBox box = {.height = line_height * (int)g_strv_length(lines) + INSET, .event = event};
    for (guint i = 0; lines[i]; i++) {
        double width = tl_font_width(font_of_line(paint, i), lines[i]) + 2 * INSET;
        box.width = MAX(box.width, MIN(width, MOST_WIDTH));
    }
    if (offset.is_set)
        put(paint, &box, floor(x) + offset.x, tl_scene_row_top(scene, row) + offset.y);
    else
        find_place(paint, &box, row, &shape, shapes);
    g_array_append_val(paint->painter->pin_boxes, box);

    TlColor color = paint->painter->types.of_trace[event.trace_id][event.entry.type].color;
    paint_leader(paint, &box, &shape, x, color);
    paint_frame(paint, &box, color);
    for (guint i = 0; lines[i]; i++) {
        tl_color_use(paint->cr, lines[i + 1] ? paint->theme->foreground : paint->theme->muted);
        tl_font_draw(font_of_line(paint, i), paint->cr, lines[i], box.x + INSET,
                     box.y + INSET / 2.0 + line_height * (i + 0.5), box.width - INSET - 4);
    }
}

void tl_paint_pins(const TlPaint *paint, const TlScenePin *dragged)
{
    const GArray *pins = paint->scene->pins;
    g_array_set_size(paint->painter->pin_boxes, 0);
    g_autoptr(GArray) shapes = g_array_new(FALSE, FALSE, sizeof(TlBox));
    for (guint i = 0; i < pins->len; i++) {
        TlEventRef event = g_array_index(pins, TlScenePin, i).event;
        const TlRow *row = row_in_view(paint, event);
        if (row) {
            TlBox shape = shape_of(paint, row, event);
            g_array_append_val(shapes, shape);
        }
    }
    /* Those that have a place of their own come first, so that the others can step aside. */
    for (int has_place = 1; has_place >= 0; has_place--) {
        for (guint i = 0; i < pins->len; i++) {
            const TlScenePin *pin = &g_array_index(pins, TlScenePin, i);
            bool is_dragged = dragged->offset.is_set && is_same_event(pin->event, dragged->event);
            TlPinOffset offset = is_dragged ? dragged->offset : pin->offset;
            if (offset.is_set == has_place)
                paint_pin(paint, pin->event, offset, shapes);
        }
    }
}

TlPinOffset tl_painter_pin_offset(const TlPainter *painter, const TlScene *scene, TlEventRef event)
{
    const TlRow *row = tl_scene_row_of(scene, event);
    for (guint i = 0; row && i < painter->pin_boxes->len; i++) {
        const TlBox *box = &g_array_index(painter->pin_boxes, TlBox, i);
        if (is_same_event(box->event, event))
            return (TlPinOffset){true,
                                 (int)(box->x - floor(tl_scene_x_of(scene, tl_scene_time_of(scene, event)))),
                                 (int)box->y - tl_scene_row_top(scene, row)};
    }
    return (TlPinOffset){0};
}
