/* The column of track labels. */
#include "base/text.h"
#include "paint/paint.h"
#include "paint/shorten.h"
#include "scene/describe.h"
#include "scene/navigate.h"
#include "scene/row-kind.h"

#include <glib/gi18n.h>

#define INSET 10
#define BADGE_WIDTH 20
#define PIN_WIDTH 14
#define EXPANDER_WIDTH 14
#define MAX_MEASURED_LABELS 500
#define FIRST_LABELS 50
#define NOTE_GAP 6
#define MARK_WIDTH 4
/* A line of text is taller than its letters, by about this much. */
#define TEXT_SLACK 1
#define WIDEST_SHARE "<0.01%"
#define LEAST_EVENTS_FOR_RATE 30

/* How far the user has moved a row's events in time. */
typedef struct {
    int64_t shift; /* of its trace */
    int64_t slew;
    bool slews_differ; /* among the tracks of a folded group */
} Move;

static Move move_of(const TlScene *scene, uint32_t trace_id, const TlTrackInfo *const *tracks,
                    size_t n_tracks)
{
    Move move = {.shift = tl_view_shift(scene->view, trace_id)};
    const GArray *slews = scene->content->whole->traces[trace_id].slews;
    for (size_t i = 0; slews && i < n_tracks; i++) {
        int64_t slew = g_array_index(slews, int64_t, tracks[i]->track);
        move.slews_differ |= i > 0 && slew != move.slew;
        move.slew = slew;
    }
    return move;
}

static char *signed_duration(int64_t amount)
{
    g_autofree char *text = tl_units_duration(amount);
    return g_strconcat(amount > 0 ? "+" : "", text, NULL);
}

/* "slewed +1.5 ms", or in brief "+1.5 ms". NULL for a row that is where the trace has it. */
static char *describe_move(Move move, bool in_brief)
{
    if (move.slews_differ)
        return g_strdup(in_brief ? _("slewed") : _("some threads slewed"));
    if (move.shift == 0 && move.slew == 0)
        return NULL;
    g_autofree char *sum = signed_duration(tl_time_add(move.shift, move.slew));
    if (in_brief)
        return g_steal_pointer(&sum);
    return g_strdup_printf(move.slew == 0    ? _("shifted %s")
                           : move.shift == 0 ? _("slewed %s")
                                             : _("shifted and slewed %s"),
                           sum);
}

static double measure_name(TlFont *font, const TlView *view, const char *name, const char *label)
{
    const char *title = tl_view_track(view, name)->title;
    g_autofree char *printable = title ? tl_text_printable(title) : NULL;
    return tl_font_width(font, title ? printable : label);
}

int tl_paint_measure_labels(TlPainter *painter, const TlScene *scene)
{
    double widest = 0;
    bool has_shares = false;
    const GPtrArray *tracks = scene->ordered;
    /* The first, which are seen first, and a sample of the others. */
    for (size_t i = 0; i < tracks->len; i += i < FIRST_LABELS ? 1 : tracks->len / MAX_MEASURED_LABELS + 1) {
        const TlTrackInfo *info = tracks->pdata[i];
        const TlTrackGroup *group = info->group;
        g_autofree char *note = describe_move(move_of(scene, info->trace_id, &info, 1), false);
        double width = measure_name(painter->font, scene->view, info->name, info->label) +
                       (note ? tl_font_width(painter->small_font, note) + NOTE_GAP + EXPANDER_WIDTH : 0);
        if (group)
            width = MAX(width, measure_name(painter->bold_font, scene->view, group->name, group->label)) +
                    TL_LABEL_INDENT;
        widest = MAX(widest, width);
        has_shares |= tl_cpu_share_of(scene->content, scene->analyses, info) >= 0;
    }
    if (has_shares)
        widest += tl_font_width(painter->small_font, WIDEST_SHARE) + NOTE_GAP;
    return (int)widest + 2 * INSET + EXPANDER_WIDTH / 2 +
           (scene->content->whole->n_traces > 1 ? BADGE_WIDTH : 0);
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

static void paint_badge(const TlPaint *paint, double x, double middle, const TlRow *row)
{
    g_autofree char *number =
        tl_row_mixes_traces(row) ? g_strdup("+") : g_strdup_printf("%u", row->lane.trace_id + 1);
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
    return INSET + (paint->scene->content->whole->n_traces > 1 ? BADGE_WIDTH : 0) +
           (row->is_group || row->is_indented ? TL_LABEL_INDENT : 0);
}

/* The note stands at the right, and the name gives way to it. Returns the room that is left for the name. */
static double paint_move(const TlPaint *paint, Move move, double x, double middle, double room,
                         double name_width)
{
    TlFont *font = paint->painter->small_font;
    g_autofree char *whole = describe_move(move, false);
    g_autofree char *brief = describe_move(move, true);
    const char *note = name_width + NOTE_GAP + tl_font_width(font, whole) <= room ? whole : brief;
    double width = MIN(tl_font_width(font, note), room);
    tl_color_use(paint->cr, tl_color_mix(paint->theme->accent, paint->theme->foreground, 0.3));
    tl_font_draw(font, paint->cr, note, x + room - width, middle, room);
    return room - width - NOTE_GAP;
}

/* "34%", "2.5%" or "<0.01%" at the right, and "≈34%" from samples. Returns the room that is left for the
 * name.
 */
static double paint_share(const TlPaint *paint, const TlRow *row, double x, double middle, double room)
{
    TlFont *font = paint->painter->small_font;
    bool is_estimate = paint->scene->analyses->traces[row->lane.trace_id].load->is_sampled;
    g_autofree char *text = tl_share_format(row->cpu_share, is_estimate);
    double width = tl_font_width(font, text);
    if (room < 2.5 * width)
        return room;
    tl_color_use(paint->cr, paint->theme->muted);
    tl_font_draw(font, paint->cr, text, x + room - width, middle, room);
    return room - width - NOTE_GAP;
}

/* The rate from the row's first event in view to its last. NULL if the row has no room or too few events. */
static char *describe_rate(const TlPaint *paint, const TlStrip *strip)
{
    const TlScene *scene = paint->scene;
    if (strip->busiest == 0 || strip->row->height < 3 * tl_font_height(paint->painter->small_font))
        return NULL;
    int first = 0;
    int end = paint->n_columns;
    while (strip->columns[first].count == 0)
        first++;
    while (strip->columns[end - 1].count == 0)
        end--;
    int64_t from = tl_scene_time_at(scene, paint->left + (double)first / paint->scale);
    int64_t to = tl_scene_time_at(scene, paint->left + (double)end / paint->scale);
    uint64_t count = tl_navigate_count(scene, strip->row, from, to);
    return count < LEAST_EVENTS_FOR_RATE ? NULL : tl_describe_rate(scene, count, tl_time_subtract(to, from));
}

void tl_paint_label(const TlPaint *paint, const TlStrip *strip)
{
    const TlRow *row = strip->row;
    const TlTrackSettings *settings = tl_view_track(paint->scene->view, row->name);
    double x = tl_paint_label_cell(paint, strip);
    if (paint->scene->view->color_by_track && row->has_events)
        tl_paint_rectangle(paint->cr, strip->track_color, 0, strip->top, 4, row->height);
    Move move = move_of(paint->scene, row->lane.trace_id, row->tracks, row->has_events ? row->n_tracks : 0);
    bool is_moved = move.shift != 0 || move.slew != 0 || move.slews_differ;
    if (is_moved && row->height < TL_LEAST_TEXT_HEIGHT)
        tl_paint_rectangle(paint->cr, paint->theme->accent, paint->left - 1 - MARK_WIDTH, strip->top,
                           MARK_WIDTH, row->height);
    if (row->height < TL_LEAST_TEXT_HEIGHT)
        return;

    double middle = strip->top + row->height / 2.0;
    g_autofree char *rate = describe_rate(paint, strip);
    TlFont *small = paint->painter->small_font;
    if (rate && tl_font_fits(small, rate, paint->left - x - 3)) {
        middle -= tl_font_height(small) / 2.0;
        tl_color_use(paint->cr, paint->theme->muted);
        tl_font_draw(small, paint->cr, rate, x, middle + tl_font_height(small) + 2, paint->left - x);
    }
    bool is_in_fold = row->has_events &&
                      paint->scene->rows->is_in_fold[row->tracks[0] - paint->scene->content->tracks->tracks];
    bool is_quiet_line = tl_row_class(row->lane.kind)->label_click == TL_LABEL_SHOWS_QUIET_TRACKS;
    if (paint->scene->content->whole->n_traces > 1 && !is_quiet_line && (!row->is_indented || is_in_fold))
        paint_badge(paint, INSET, middle, row);
    if (row->is_group)
        paint_expander(paint, x - TL_LABEL_INDENT, middle,
                       is_quiet_line ? !paint->scene->view->show_quiet : settings->folded);
    bool has_share = row->n_tracks > 0 && row->cpu_share >= 0;
    double right = paint->left - (row->has_spans || has_share ? EXPANDER_WIDTH : 0);
    if (row->has_spans)
        paint_expander(paint, right, middle, settings->folded);
    if (settings->pinned)
        paint_pin(paint, right - INSET, middle);

    TlFont *font = row->is_group && !is_quiet_line ? paint->painter->bold_font : paint->painter->font;
    if (row->height + TEXT_SLACK < tl_font_height(font))
        font = paint->painter->small_font;
    double room = right - x - 3 - (settings->pinned ? PIN_WIDTH : 0);
    if (has_share)
        room = paint_share(paint, row, x, middle, room - 2);
    if (is_moved)
        room = paint_move(paint, move, x, middle, room - 2, tl_font_width(font, row->label));
    tl_color_use(paint->cr, is_quiet_line ? paint->theme->muted : paint->theme->foreground);
    tl_shorten_track(paint->painter->text, row->label, font, room);
    tl_font_draw(font, paint->cr, paint->painter->text->str, x, middle, room);
}
