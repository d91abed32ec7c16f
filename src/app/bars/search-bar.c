/* Searching and filtering. The text in the entry becomes the view's filter as soon as it parses. */
#include "analysis/filter/filter.h"
#include "app/bars/bars.h"
#include "app/bars/search-completion.h"
#include "scene/describe.h"
#include "scene/rows/span-matches.h"

G_DECLARE_FINAL_TYPE(TlSearchBar, tl_search_bar, TL, SEARCH_BAR, GtkBox)

struct _TlSearchBar {
    GtkBox parent;
    TlSession *session;
    GtkEntry *entry;
    GtkLabel *count, *mistake;
};

G_DEFINE_TYPE(TlSearchBar, tl_search_bar, GTK_TYPE_BOX)

static void show_mistake(TlSearchBar *bar, TlTextRange range, const GError *error)
{
    PangoAttrList *attributes = pango_attr_list_new();
    PangoAttribute *marks[] = {pango_attr_underline_new(PANGO_UNDERLINE_ERROR),
                               pango_attr_underline_color_new(0xe000, 0x1b00, 0x2400)};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        marks[i]->start_index = error ? (guint)range.begin : 0;
        marks[i]->end_index = error ? (guint)range.end : 0;
        pango_attr_list_insert(attributes, marks[i]);
    }
    gtk_entry_set_attributes(bar->entry, attributes);
    pango_attr_list_unref(attributes);
    gtk_label_set_text(bar->mistake, error ? error->message : "");
    gtk_widget_set_tooltip_text(GTK_WIDGET(bar->mistake), error ? error->message : NULL);
    gtk_widget_set_visible(GTK_WIDGET(bar->mistake), error != NULL);
    gtk_widget_set_visible(GTK_WIDGET(bar->count), error == NULL);
}

static bool apply_text(TlSearchBar *bar)
{
    if (!tl_session_scene(bar->session))
        return false;
    const char *text = gtk_entry_get_text(bar->entry);
    TlTextRange range = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(TlFilter) filter = tl_filter_parse(text, &range, &error);
    show_mistake(bar, range, error);
    const char *wanted = text[strspn(text, " \t")] ? text : NULL;
    if (filter && g_strcmp0(wanted, tl_session_view(bar->session)->filter) != 0) {
        g_auto(TlEdit) edit = tl_session_edit(bar->session);
        tl_view_set_text(&edit.view->filter, wanted);
        tl_view_set_text(&edit.view->anomalies.name, NULL);
    }
    return filter != NULL;
}

static void text_changed(TlSearchBar *bar)
{
    apply_text(bar);
}

static void activate(TlSearchBar *bar)
{
    if (apply_text(bar))
        tl_widget_activate(GTK_WIDGET(bar), "next-match", NULL);
}

static gboolean key_pressed(TlSearchBar *bar, GdkEventKey *event)
{
    if (event->keyval != GDK_KEY_Return || !(event->state & GDK_SHIFT_MASK))
        return GDK_EVENT_PROPAGATE;
    if (apply_text(bar))
        tl_widget_activate(GTK_WIDGET(bar), "previous-match", NULL);
    return GDK_EVENT_STOP;
}

static void close_bar(TlSearchBar *bar)
{
    g_auto(TlEdit) edit = tl_session_edit(bar->session);
    tl_view_set_text(&edit.view->filter, NULL);
    tl_view_set_text(&edit.view->anomalies.name, NULL);
    gtk_entry_set_text(bar->entry, "");
    gtk_widget_hide(GTK_WIDGET(bar));
    tl_widget_activate(GTK_WIDGET(bar), "focus-timeline", NULL);
}

/* The number of matches. An empty search shows its hint here, since an entry hides its placeholder while it
 * has the focus. */
static char *count_text(const TlSearchBar *bar)
{
    const TlScene *scene = tl_session_scene(bar->session);
    const TlTimeline *matches = scene->content->matches;
    if (!scene->view->filter && !scene->view->anomalies.name)
        return g_strdup(_("A word, or a filter such as: name ~ rx and duration > 1ms"));
    if (tl_session_is_building(bar->session) || !matches)
        return g_strdup(tl_session_is_building(bar->session) ? _("Searching…") : "");
    uint64_t count = 0;
    for (size_t i = 0; i < matches->n_traces; i++)
        count += tl_index_total(matches->traces[i].index);
    const char *missing_key = scene->content->missing_key;
    if (count == 0)
        return g_strdup(missing_key ? missing_key : _("No matches"));
    uint64_t n_spans = tl_scene_count_matching_spans(scene);
    g_autofree char *found = n_spans > 0 ? tl_describe_count(n_spans, "%s span", "%s spans")
                                         : tl_describe_count(count, "%s match", "%s matches");
    return g_strjoin(". ", found, missing_key, NULL);
}

static void show_search(TlSearchBar *bar)
{
    const TlView *view = tl_session_view(bar->session);
    const char *text = view->filter ? view->filter : "";
    const char *typed = gtk_entry_get_text(bar->entry);
    if (!g_str_equal(text, typed) && !gtk_widget_has_focus(GTK_WIDGET(bar->entry)))
        gtk_entry_set_text(bar->entry, text);
    g_autofree char *anomalies =
        view->anomalies.name
            ? g_strdup_printf(_("Anomalies of %s in %s"), view->anomalies.field, view->anomalies.name)
            : NULL;
    gtk_entry_set_placeholder_text(bar->entry, anomalies);
    if (view->filter || anomalies)
        gtk_widget_show(GTK_WIDGET(bar));
}

static void follow_session(TlSearchBar *bar, TlChange change)
{
    if (!tl_session_scene(bar->session))
        return;
    if (change & TL_CHANGE_TRACES && !gtk_widget_is_focus(GTK_WIDGET(bar->entry)))
        gtk_widget_hide(GTK_WIDGET(bar));
    if (change & (TL_CHANGE_TRACES | TL_CHANGE_EVENTS))
        show_search(bar);
    if (change & TL_CHANGE_STATE) {
        g_autofree char *count = count_text(bar);
        gtk_label_set_text(bar->count, count);
        gtk_widget_set_tooltip_text(GTK_WIDGET(bar->count),
                                    tl_session_scene(bar->session)->content->missing_key);
    }
}

void tl_search_bar_open(GtkWidget *widget)
{
    gtk_widget_show(widget);
    gtk_widget_grab_focus(GTK_WIDGET(TL_SEARCH_BAR(widget)->entry));
}

bool tl_search_bar_has_text(GtkWidget *widget)
{
    return gtk_entry_get_text_length(TL_SEARCH_BAR(widget)->entry) > 0;
}

static void tl_search_bar_class_init(TlSearchBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, TL_RESOURCE("search-bar.ui"));
    gtk_widget_class_bind_template_child(widget_class, TlSearchBar, entry);
    gtk_widget_class_bind_template_child(widget_class, TlSearchBar, count);
    gtk_widget_class_bind_template_child(widget_class, TlSearchBar, mistake);
    gtk_widget_class_bind_template_callback(widget_class, text_changed);
    gtk_widget_class_bind_template_callback(widget_class, activate);
    gtk_widget_class_bind_template_callback(widget_class, key_pressed);
    gtk_widget_class_bind_template_callback(widget_class, close_bar);
}

static void tl_search_bar_init(TlSearchBar *bar)
{
    gtk_widget_init_template(GTK_WIDGET(bar));
}

GtkWidget *tl_search_bar_new(TlSession *session)
{
    TlSearchBar *bar = g_object_new(tl_search_bar_get_type(), NULL);
    bar->session = session;
    tl_search_completion_attach(bar->entry, session);
    tl_session_observe_late(session, (TlChangedFunc)follow_session, bar);
    return GTK_WIDGET(bar);
}
