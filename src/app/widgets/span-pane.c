#include "app/widgets/span-pane.h"

#include "analysis/filter/filter.h"
#include "paint/palette.h"
#include "paint/span-charts.h"

#define FONT_SIZE 0.85
#define LEAST_WIDTH 240

typedef struct {
    TlSceneScope *scene_scope;
    TlAnalyses *analyses;
    char *name;
    TlScope scopes[TL_N_SIDES];
    size_t n_scopes;
} Question;

struct _TlSpanPane {
    GtkDrawingArea parent;
    TlSession *session;

    TlFont *font;

    Question *question;     /* or NULL */
    TlSpanProfile *profile; /* the answer; an earlier one while there is a task; or NULL */
    bool is_answered;
    TlTask *task;

    bool is_dragging; /* over the histogram, between these two bins */
    size_t pressed_bin, dragged_bin;
};

G_DEFINE_TYPE(TlSpanPane, tl_span_pane, GTK_TYPE_DRAWING_AREA)

static void clear_question(void *data)
{
    Question *question = data;
    tl_scene_scope_unref(question->scene_scope);
    tl_analyses_unref(question->analyses);
    g_free(question->name);
}

static void release_question(void *question)
{
    g_atomic_rc_box_release_full(question, clear_question);
}

static void *make_profile(void *input, TlProgress *progress, GError **error)
{
    const Question *question = input;
    g_autofree TlSpans **spans = tl_analyses_spans(question->analyses);
    return tl_stats_span_profiles(question->scopes, question->n_scopes, spans, question->name, progress,
                                  error);
}

static void take_profile(void *owner, void *result, const GError *error G_GNUC_UNUSED)
{
    TlSpanPane *pane = owner;
    const TlSpanProfile *profile = result;
    g_free(pane->profile);
    pane->is_dragging = false;
    size_t count = pane->question->n_scopes;
    bool has_spans = profile && (profile->count > 0 || profile[count - 1].count > 0);
    pane->profile = has_spans ? g_memdup2(profile, count * sizeof *profile) : NULL;
    pane->is_answered = true;
    gtk_widget_queue_draw(GTK_WIDGET(pane));
}

static void ask(TlSpanPane *pane)
{
    static const TlTaskClass task_class = {make_profile, take_profile, release_question, g_free};
    if (pane->question && !pane->is_answered && gtk_widget_get_mapped(GTK_WIDGET(pane)))
        tl_task_start(&pane->task, &task_class, g_atomic_rc_box_acquire(pane->question), pane);
}

static void set_question(TlSpanPane *pane, TlSceneScope *scene_scope, const TlScope *scopes, size_t n_scopes,
                         TlAnalyses *analyses, const char *name)
{
    bool same_name = scene_scope && pane->question && pane->question->n_scopes == n_scopes &&
                     g_str_equal(name, pane->question->name);
    if (same_name && scene_scope == pane->question->scene_scope)
        return;
    if (!same_name)
        g_clear_pointer(&pane->profile, g_free);
    tl_task_cancel(&pane->task);
    g_clear_pointer(&pane->question, release_question);
    pane->is_answered = false;
    if (!scene_scope)
        return;
    pane->question = g_atomic_rc_box_new(Question);
    *pane->question = (Question){tl_scene_scope_ref(scene_scope), tl_analyses_ref(analyses), g_strdup(name),
                                 .n_scopes = n_scopes};
    memcpy(pane->question->scopes, scopes, n_scopes * sizeof *scopes);
    gtk_widget_queue_draw(GTK_WIDGET(pane));
    ask(pane);
}

void tl_span_pane_set(TlSpanPane *pane, TlSceneScope *scene_scope, TlAnalyses *analyses, const char *name)
{
    set_question(pane, scene_scope, scene_scope ? &scene_scope->scope : NULL, 1, analyses, name);
}

void tl_span_pane_compare(TlSpanPane *pane, TlSceneScope *scene_scope, const TlScope sides[TL_N_SIDES],
                          TlAnalyses *analyses, const char *name)
{
    set_question(pane, scene_scope, sides, TL_N_SIDES, analyses, name);
}

static TlSpanCharts charts_of(TlSpanPane *pane, const TlTheme *theme)
{
    if (!pane->font)
        pane->font = tl_font_new(gtk_widget_get_pango_context(GTK_WIDGET(pane)), FONT_SIZE, false);
    const TlScene *scene = tl_session_scene(pane->session);
    g_autoptr(TlPalette) palette = tl_palette_of_spans(scene->content->whole, scene->analyses);
    TlSwatch swatch = tl_palette_swatch_of_span(palette, pane->question->name);
    return (TlSpanCharts){.profile = pane->profile,
                          .is_comparison = pane->question->n_scopes > 1,
                          .clock = tl_scene_clock(scene),
                          .theme = theme,
                          .color = tl_theme_color_of_swatch(theme, swatch),
                          .font = pane->font,
                          .first_marked = MIN(pane->pressed_bin, pane->dragged_bin),
                          .n_marked = pane->is_dragging ? MAX(pane->pressed_bin, pane->dragged_bin) -
                                                              MIN(pane->pressed_bin, pane->dragged_bin) + 1
                                                        : 0,
                          .width = gtk_widget_get_allocated_width(GTK_WIDGET(pane)),
                          .height = gtk_widget_get_allocated_height(GTK_WIDGET(pane))};
}

static gboolean draw_charts(TlSpanPane *pane, cairo_t *cr)
{
    TlTheme theme = tl_widget_theme(GTK_WIDGET(pane));
    tl_color_use(cr, theme.background);
    cairo_paint(cr);
    if (pane->profile) {
        TlSpanCharts charts = charts_of(pane, &theme);
        tl_span_charts_paint(&charts, cr);
    }
    return TRUE;
}

static gboolean describe_charts(TlSpanPane *pane, int x, int y, gboolean by_key G_GNUC_UNUSED,
                                GtkTooltip *tooltip)
{
    if (!pane->profile)
        return FALSE;
    TlTheme theme = tl_widget_theme(GTK_WIDGET(pane));
    TlSpanCharts charts = charts_of(pane, &theme);
    g_autofree char *text = tl_span_charts_describe(&charts, x, y);
    g_autofree char *with_hint =
        text && tl_span_charts_bin_at(&charts, x, y) >= 0
            ? g_strjoin("\n", text, _("Click or drag to search for these spans"), NULL)
            : NULL;
    gtk_tooltip_set_text(tooltip, with_hint ? with_hint : text);
    return text != NULL;
}

static gboolean begin_drag(TlSpanPane *pane, const GdkEventButton *event)
{
    if (!pane->profile || !pane->is_answered || event->type != GDK_BUTTON_PRESS ||
        event->button != GDK_BUTTON_PRIMARY)
        return GDK_EVENT_PROPAGATE;
    TlTheme theme = tl_widget_theme(GTK_WIDGET(pane));
    TlSpanCharts charts = charts_of(pane, &theme);
    int bin = tl_span_charts_bin_at(&charts, event->x, event->y);
    pane->is_dragging = bin >= 0;
    pane->pressed_bin = pane->dragged_bin = (size_t)MAX(bin, 0);
    gtk_widget_queue_draw(GTK_WIDGET(pane));
    return GDK_EVENT_STOP;
}

static gboolean drag(TlSpanPane *pane, const GdkEventMotion *event)
{
    if (!pane->profile || !pane->is_dragging)
        return GDK_EVENT_PROPAGATE;
    TlTheme theme = tl_widget_theme(GTK_WIDGET(pane));
    TlSpanCharts charts = charts_of(pane, &theme);
    pane->dragged_bin = tl_span_charts_bin_near(&charts, event->x);
    gtk_widget_queue_draw(GTK_WIDGET(pane));
    return GDK_EVENT_STOP;
}

static gboolean end_drag(TlSpanPane *pane, const GdkEventButton *event)
{
    if (!pane->profile || !pane->is_dragging || event->button != GDK_BUTTON_PRIMARY)
        return GDK_EVENT_PROPAGATE;
    pane->is_dragging = false;
    gtk_widget_queue_draw(GTK_WIDGET(pane));
    const TlSpanProfile *profile = pane->profile;
    size_t first = MIN(pane->pressed_bin, pane->dragged_bin);
    size_t last = MAX(pane->pressed_bin, pane->dragged_bin);
    uint64_t count = 0;
    for (size_t bin = first; bin <= last; bin++)
        count += profile->bins[bin];
    if (count == 0)
        return GDK_EVENT_STOP;
    /* The search box does not follow the view while it has the focus. */
    tl_widget_activate(GTK_WIDGET(pane), "focus-timeline", NULL);
    g_auto(TlEdit) edit = tl_session_edit(pane->session);
    bool is_about_spans = tl_session_scene(pane->session)->content->matches_are_spans;
    g_autofree char *filter =
        tl_filter_narrow_to_spans(edit.view->filter, is_about_spans, pane->question->name,
                                  profile->edges[first], profile->edges[last + 1] - 1);
    tl_view_set_text(&edit.view->filter, filter);
    tl_view_set_text(&edit.view->anomalies.name, NULL);
    return GDK_EVENT_STOP;
}

static void drop_font(TlSpanPane *pane)
{
    g_clear_pointer(&pane->font, tl_font_free);
}

static void stop_asking(TlSpanPane *pane)
{
    tl_task_cancel(&pane->task);
}

static void destroy(GtkWidget *widget)
{
    TlSpanPane *pane = TL_SPAN_PANE(widget);
    tl_span_pane_set(pane, NULL, NULL, NULL);
    drop_font(pane);
    g_clear_object(&pane->session);
    GTK_WIDGET_CLASS(tl_span_pane_parent_class)->destroy(widget);
}

static void tl_span_pane_class_init(TlSpanPaneClass *class)
{
    GTK_WIDGET_CLASS(class)->destroy = destroy;
}

static void tl_span_pane_init(TlSpanPane *pane)
{
    g_object_set(pane, "expand", TRUE, "has-tooltip", TRUE, "width-request", LEAST_WIDTH, NULL);
    tl_widget_set_name_for_reader(GTK_WIDGET(pane), _("Histogram and duration over time"));
    g_signal_connect(pane, "draw", G_CALLBACK(draw_charts), NULL);
    g_signal_connect(pane, "query-tooltip", G_CALLBACK(describe_charts), NULL);
    gtk_widget_add_events(GTK_WIDGET(pane),
                          GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK | GDK_BUTTON1_MOTION_MASK);
    g_signal_connect(pane, "button-press-event", G_CALLBACK(begin_drag), NULL);
    g_signal_connect(pane, "motion-notify-event", G_CALLBACK(drag), NULL);
    g_signal_connect(pane, "button-release-event", G_CALLBACK(end_drag), NULL);
    g_signal_connect(pane, "style-updated", G_CALLBACK(drop_font), NULL);

    g_signal_connect_after(pane, "map", G_CALLBACK(ask), NULL);
    g_signal_connect(pane, "unmap", G_CALLBACK(stop_asking), NULL);
}

GtkWidget *tl_span_pane_new(TlSession *session)
{
    TlSpanPane *pane = g_object_new(TL_TYPE_SPAN_PANE, NULL);
    pane->session = g_object_ref(session);
    return GTK_WIDGET(pane);
}
