/* The column of track labels. */
#include "view/paint.h"

#define INSET 10
#define BADGE_WIDTH 20
#define PIN_WIDTH 14
#define EXPANDER_WIDTH 14
#define MAX_MEASURED_LABELS 500

int tl_paint_measure_labels(TlPainter *painter, const TlScene *scene)
{
    const TlTrackList *list = scene->content->tracks;
    double widest = 0;
    for (size_t i = 0; i < list->n_tracks; i += list->n_tracks / MAX_MEASURED_LABELS + 1) {
        const TlTrackInfo *info = &list->tracks[i];
        double width = tl_font_width(painter->font, info->label) + (info->group ? TL_LABEL_INDENT : 0);
        double group_width =
            info->group ? tl_font_width(painter->bold_font, info->group->label) + TL_LABEL_INDENT : 0;
        widest = MAX(widest, MAX(width, group_width));
    }
    return (int)widest + 2 * INSET + EXPANDER_WIDTH / 2 +
           (scene->content->whole->n_layers > 1 ? BADGE_WIDTH : 0);
}

static void paint_expander(const TlPaint *paint, double x, double middle, bool folded)
{
    cairo_t *cr = paint->cr;
    cairo_move_to(cr, x + (folded ? 2 : 0), middle - (folded ? 4 : 2));
    cairo_rel_line_to(cr, folded ? 5 : 8, folded ? 4 : 0);
    cairo_rel_line_to(cr, folded ? -5 : -4, folded ? 4 : 5);
    tl_color_use(cr, paint->theme->muted);
    cairo_fill(cr);
}

static void paint_badge(const TlPaint *paint, double x, double middle, uint32_t layer)
{
    g_autofree char *number = g_strdup_printf("%u", layer + 1);
    TlFont *font = paint->painter->small_font;
    TlColor color = tl_theme_color_of_name(paint->theme, number);
    tl_color_use(paint->cr, tl_color_mix(paint->theme->panel, color, 0.4));
    tl_paint_rounded_path(paint->cr, x - 2, middle - 7, BADGE_WIDTH - 3, 14, 3);
    cairo_fill(paint->cr);
    tl_color_use(paint->cr, paint->theme->foreground);
    tl_font_draw(font, paint->cr, number, x - 2 + (BADGE_WIDTH - 3 - tl_font_width(font, number)) / 2, middle,
                 BADGE_WIDTH);
}

static void paint_pin(const TlPaint *paint, double x, double middle)
{
    tl_color_use(paint->cr, paint->theme->muted);
    cairo_arc(paint->cr, x + 0.5, middle - 2, 2.8, 0, 2 * G_PI);
    cairo_rectangle(paint->cr, x, middle, 1, 5);
    cairo_fill(paint->cr);
}

double tl_paint_label_cell(const TlPaint *paint, const TlStrip *strip)
{
    const TlRow *row = strip->row;
    const TlTheme *theme = paint->theme;
    bool selected = tl_view_track(paint->scene->view, row->name)->selected;
    TlColor background = tl_color_mix(strip->background, theme->foreground, row->is_group ? 0.01 : 0.035);
    tl_paint_rectangle(paint->cr, selected ? tl_color_mix(background, theme->accent, 0.2) : background, 0,
                       strip->top, paint->left, row->height);
    return INSET + (paint->scene->content->whole->n_layers > 1 ? BADGE_WIDTH : 0) +
           (row->is_group || row->is_indented ? TL_LABEL_INDENT : 0);
}

void tl_paint_label(const TlPaint *paint, const TlStrip *strip)
{
    const TlRow *row = strip->row;
    const TlTrackSettings *settings = tl_view_track(paint->scene->view, row->name);
    double x = tl_paint_label_cell(paint, strip);
    if (paint->scene->view->color_by_track && row->has_events)
        tl_paint_rectangle(paint->cr, strip->track_color, 0, strip->top, 4, row->height);
    if (row->height < TL_LEAST_TEXT_HEIGHT)
        return;

    double middle = strip->top + row->height / 2.0;
    if (paint->scene->content->whole->n_layers > 1 && !row->is_indented)
        paint_badge(paint, INSET, middle, row->lane.layer);
    if (row->is_group)
        paint_expander(paint, x - TL_LABEL_INDENT, middle, settings->folded);
    double right = paint->left - (row->has_spans ? EXPANDER_WIDTH : 0);
    if (row->has_spans)
        paint_expander(paint, right, middle, settings->folded);
    if (settings->pinned)
        paint_pin(paint, right - INSET, middle);

    TlFont *font = row->is_group ? paint->painter->bold_font : paint->painter->font;
    if (row->height < tl_font_height(font))
        font = paint->painter->small_font;
    tl_color_use(paint->cr, paint->theme->foreground);
    tl_font_draw(font, paint->cr, row->label, x, middle, right - x - 3 - (settings->pinned ? PIN_WIDTH : 0));
}
