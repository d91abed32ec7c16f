#include "app/window/window.h"

#include "app/bars/bars.h"
#include "app/canvas/canvas.h"
#include "app/desktop/settings.h"
#include "app/pages/compare/compare.h"
#include "app/pages/pages.h"
#include "app/pages/query/page.h"
#include "app/session/live.h"
#include "app/session/load-job.h"
#include "app/session/loading.h"
#include "app/sidebar/sidebar.h"
#include "app/start/start.h"
#include "app/widgets/menu-button.h"
#include "app/window/window-layout.h"
#include "base/text.h"
#include "scene/describe.h"

#define SPINNER_DELAY_MS 200
#define DROPS_DELAY_MS 300

G_DEFINE_TYPE(TlWindow, tl_window, GTK_TYPE_APPLICATION_WINDOW)

typedef struct {
    const char *name, *title;
    GtkWidget *(*make)(TlSession *session);
} Page;

static const Page pages[] = {
    {"highlights", N_("Highlights"), tl_highlights_page_new},
    {"details", N_("Details"), tl_details_page_new},
    {"events", N_("Events"), tl_table_page_new},
    {"statistics", N_("Statistics"), tl_comparing_statistics_new},
    {"profile", N_("Profile"), tl_comparing_profile_new},
    {"markers", N_("Markers"), tl_notes_page_new},
    {"info", N_("Trace Info"), tl_info_page_new},
    {"query", N_("Query"), tl_query_page_new},
};

static int page_number(const char *name)
{
    int number = (int)G_N_ELEMENTS(pages) - 1;
    while (number > 0 && !g_str_equal(pages[number].name, name))
        number--;
    return number;
}

/* The notebook has a box for each page, which is empty until the page is needed. */
static GtkWidget *fill_holder(GtkWidget *holder, const Page *page)
{
    g_autoptr(GList) children = gtk_container_get_children(GTK_CONTAINER(holder));
    if (children)
        return children->data;
    GtkWidget *widget = page->make(TL_WINDOW(gtk_widget_get_toplevel(holder))->session);
    gtk_box_pack_start(GTK_BOX(holder), widget, TRUE, TRUE, 0);
    return widget;
}

GtkWidget *tl_window_page(TlWindow *window, const char *name)
{
    int number = page_number(name);
    return fill_holder(gtk_notebook_get_nth_page(window->pages, number), &pages[number]);
}

void tl_window_show_page(TlWindow *window, const char *name)
{
    gtk_notebook_set_current_page(window->pages, page_number(name));
    gtk_widget_show(GTK_WIDGET(window->pages));
}

static void add_first(GtkBox *box, GtkWidget *child)
{
    gtk_container_add(GTK_CONTAINER(box), child);
    gtk_box_reorder_child(box, child, 0);
}

GtkWidget *tl_window_search_bar(TlWindow *window)
{
    if (!window->search_bar) {
        window->search_bar = tl_search_bar_new(window->session);
        add_first(window->trace_page, window->search_bar);
    }
    return window->search_bar;
}

static char *make_title(const GPtrArray *traces)
{
    GString *title = g_string_new(NULL);
    for (guint i = 0; i < traces->len; i++) {
        const TlTrace *trace = traces->pdata[i];
        const char *name = g_str_equal(trace->path, "-") ? _("Standard input") : trace->title;
        g_string_append(title, i > 0 ? " + " : "");
        tl_text_append_printable(title, name, strlen(name));
    }
    return g_string_free(title, FALSE);
}

static char *make_subtitle(const TlContent *content)
{
    const TlTimeline *whole = content->whole;
    uint64_t n_events = 0;
    for (size_t i = 0; i < whole->n_traces; i++)
        n_events += whole->traces[i].trace->n_events;
    g_autofree char *events = tl_describe_count(n_events, "%s event", "%s events");
    g_autofree char *tracks =
        tl_describe_count(content->tracks->n_tracks - content->tracks->n_joined, "%s track", "%s tracks");
    g_autofree char *length = whole->timed ? tl_units_duration(tl_time_subtract(whole->end, whole->begin))
                                           : g_strdup(_("no times"));
    g_autofree char *alignment =
        whole->n_traces > 1 ? g_strdup_printf(_("lined up %s"), _(tl_alignment_phrase(content->alignment)))
                            : NULL;
    return g_strjoin(" · ", events, tracks, length, alignment, NULL);
}

static void show_titles(TlWindow *window)
{
    const TlSession *session = window->session;
    g_autofree char *title = make_title(tl_session_traces(session));
    g_autofree char *subtitle = make_subtitle(tl_session_scene(session)->content);
    gtk_window_set_title(GTK_WINDOW(window), title);
    gtk_header_bar_set_subtitle(window->header, subtitle);

    bool can_regroup = tl_session_view(session)->group_by != TL_GROUP_THREAD;
    for (guint i = 0; i < tl_session_traces(session)->len; i++) {
        const TlTrace *trace = tl_session_traces(session)->pdata[i];
        can_regroup |= trace->has_cpus && trace->has_threads;
    }
    gtk_widget_set_visible(window->group_switch, can_regroup);
}

static gboolean start_spinner(void *data)
{
    TlWindow *window = data;
    window->spinner_delay = 0;
    gtk_spinner_start(window->spinner);
    return G_SOURCE_REMOVE;
}

static void show_state(TlWindow *window)
{
    const TlSession *session = window->session;
    bool is_waiting = tl_load_job_hides_scene(tl_session_loading(session));
    bool has_scene = tl_session_scene(session) != NULL;
    const char *page = is_waiting ? "loading" : has_scene ? "trace" : "welcome";
    bool comes_to_trace =
        has_scene && !is_waiting && g_strcmp0(gtk_stack_get_visible_child_name(window->stack), page) != 0;
    if (!has_scene && !tl_session_loading(session) && !gtk_stack_get_child_by_name(window->stack, page))
        gtk_stack_add_named(window->stack, tl_welcome_page_new(), page);
    gtk_stack_set_visible_child_name(window->stack, page);
    gtk_widget_set_visible(window->trace_buttons, has_scene);
    if (comes_to_trace)
        gtk_widget_grab_focus(window->canvas);

    if (!tl_session_is_building(session) && !window->task) {
        g_clear_handle_id(&window->spinner_delay, g_source_remove);
        gtk_spinner_stop(window->spinner);
    } else if (!window->spinner_delay) {
        window->spinner_delay = g_timeout_add(SPINNER_DELAY_MS, start_spinner, window);
    }
}

void tl_window_show_state(TlWindow *window)
{
    show_state(window);
    g_signal_emit_by_name(window, "updated");
}

/* What is selected by hand brings its details forward, but only in place of the highlights. */
static void follow_selection(TlWindow *window)
{
    const TlScene *scene = tl_session_scene(window->session);
    if ((scene->has_selection || scene->has_interval) &&
        gtk_notebook_get_current_page(window->pages) == page_number("highlights") &&
        !tl_highlights_page_is_visiting(tl_window_page(window, "highlights")))
        gtk_notebook_set_current_page(window->pages, page_number("details"));
}

static bool has_search(const TlView *view)
{
    return view->filter || view->anomalies.name;
}

static void follow_session(TlWindow *window, TlChange change)
{
    if (change & TL_CHANGE_TRACES) {
        tl_task_cancel(&window->task);
        tl_recent_list_remember(tl_session_traces(window->session));
    }
    if (change & (TL_CHANGE_TRACES | TL_CHANGE_EVENTS) && has_search(tl_session_view(window->session)))
        tl_window_search_bar(window);
    if (change & (TL_CHANGE_CONTENT | TL_CHANGE_TOTALS))
        show_titles(window);
    if (!window->live_bar && tl_live_is_following(window->session)) {
        window->live_bar = tl_live_bar_new(window->session);
        add_first(window->main_box, window->live_bar);
    }
    if (change & TL_CHANGE_GROWN)
        change &= ~(TL_CHANGE_VIEWPORT | TL_CHANGE_SELECTION);
    if (change & TL_CHANGE_SELECTION && !(change & (TL_CHANGE_TRACES | TL_CHANGE_CONTENT)))
        follow_selection(window);
    /* Going to a place needs the timeline. Selecting a function, which also changes the look, does not. */
    if (change & (TL_CHANGE_VIEWPORT | TL_CHANGE_SELECTION) && !(change & TL_CHANGE_LOOK))
        tl_window_enlarge_page(window, false);
    if (change & TL_CHANGE_STATE)
        show_state(window);
    g_signal_emit_by_name(window, "updated");
}

static void drag_data_received(GtkWidget *widget, GdkDragContext *context G_GNUC_UNUSED, int x G_GNUC_UNUSED,
                               int y G_GNUC_UNUSED, GtkSelectionData *data, guint info G_GNUC_UNUSED,
                               guint time G_GNUC_UNUSED)
{
    TlSession *session = TL_WINDOW(widget)->session;
    g_auto(GStrv) uris = gtk_selection_data_get_uris(data);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; uris && uris[i]; i++) {
        g_autoptr(GFile) file = g_file_new_for_uri(uris[i]);
        char *path = g_file_get_path(file);
        if (path)
            g_ptr_array_add(paths, path);
    }
    g_ptr_array_add(paths, NULL);
    if (paths->len > 1)
        tl_widget_activate(widget, "open-dropped",
                           g_variant_new_bytestring_array((const char *const *)paths->pdata, -1));
    else
        tl_session_say(session, TL_MESSAGE_ERROR,
                       _("Only files and folders on this computer can be opened."));
}

/* The focused widget comes before the accelerators, so that an entry keeps its editing keys. */
static gboolean key_press_event(GtkWidget *widget, GdkEventKey *event)
{
    TlWindow *window = TL_WINDOW(widget);
    /* A key that is held comes again and again, with no release in between. */
    tl_session_enter_gesture(window->session, event->hardware_keycode == window->held_key);
    window->held_key = event->hardware_keycode;
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(widget));
    window->is_typing = GTK_IS_EDITABLE(focus) || GTK_IS_TEXT_VIEW(focus);
    bool handled = (window->is_typing && gtk_window_propagate_key_event(GTK_WINDOW(widget), event)) ||
                   GTK_WIDGET_CLASS(tl_window_parent_class)->key_press_event(widget, event);
    window->is_typing = false;
    tl_session_leave_gesture(window->session);
    return handled;
}

static gboolean key_release_event(GtkWidget *widget, GdkEventKey *event)
{
    if (event->hardware_keycode == TL_WINDOW(widget)->held_key)
        TL_WINDOW(widget)->held_key = 0;
    return GTK_WIDGET_CLASS(tl_window_parent_class)->key_release_event(widget, event);
}

/* Without the focus, the window will not see the release of a held key. */
static gboolean focus_out_event(GtkWidget *widget, GdkEventFocus *event)
{
    TL_WINDOW(widget)->held_key = 0;
    return GTK_WIDGET_CLASS(tl_window_parent_class)->focus_out_event(widget, event);
}

static void dispose(GObject *object)
{
    TlWindow *window = TL_WINDOW(object);
    tl_task_cancel(&window->task);
    g_clear_handle_id(&window->spinner_delay, g_source_remove);
    g_clear_handle_id(&window->accepting_drops, g_source_remove);
    tl_session_close(window->session);
    G_OBJECT_CLASS(tl_window_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    g_object_unref(TL_WINDOW(object)->session);
    g_clear_object(&TL_WINDOW(object)->settings);
    G_OBJECT_CLASS(tl_window_parent_class)->finalize(object);
}

static void tl_window_class_init(TlWindowClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_signal_new("updated", TL_TYPE_WINDOW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    widget_class->drag_data_received = drag_data_received;
    widget_class->key_press_event = key_press_event;
    widget_class->key_release_event = key_release_event;
    widget_class->focus_out_event = focus_out_event;
    g_type_ensure(TL_TYPE_MENU_BUTTON);
    gtk_widget_class_set_template_from_resource(widget_class, TL_RESOURCE("window.ui"));
    gtk_widget_class_bind_template_child(widget_class, TlWindow, header);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, recent_box);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, group_switch);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, trace_buttons);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, main_menu);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, spinner);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, main_box);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, trace_page);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, sidebar);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, stack);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, overlay);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, pages);
}

/* GTK asks the session bus for the file transfer portal here, which the first picture need not wait for. */
static gboolean accept_drops(void *window)
{
    TL_WINDOW(window)->accepting_drops = 0;
    gtk_drag_dest_add_uri_targets(window);
    return G_SOURCE_REMOVE;
}

static void tl_window_init(TlWindow *window)
{
    gtk_widget_init_template(GTK_WIDGET(window));
    gtk_drag_dest_set(GTK_WIDGET(window), GTK_DEST_DEFAULT_ALL, NULL, 0, GDK_ACTION_COPY);
    window->accepting_drops = g_timeout_add_full(G_PRIORITY_LOW, DROPS_DELAY_MS, accept_drops, window, NULL);
}

/* While a screen reader listens, GTK 3 looks for the tab of each page that it has just removed. */
static void hide_tabs(GtkNotebook *notebook)
{
    gtk_notebook_set_show_tabs(notebook, FALSE);
}

static void add_parts(TlWindow *window)
{
    TlSession *session = window->session;
    add_first(window->main_box, tl_message_bar_new(session));
    add_first(window->main_box, tl_loading_bar_new(session));
    add_first(window->main_box, tl_change_bar_new(session));
    gtk_stack_add_named(window->stack, tl_loading_page_new(session), "loading");
    add_first(GTK_BOX(window->recent_box), tl_recent_list_new());
    tl_menu_button_set_menu(TL_MENU_BUTTON(window->main_menu), "main-menu");

    window->track_finder = tl_track_finder_new(session);
    gtk_container_add(GTK_CONTAINER(window->sidebar), window->track_finder);
    gtk_container_add(GTK_CONTAINER(window->sidebar), tl_type_list_new(session));
    window->canvas = tl_canvas_new(session);
    gtk_container_add(GTK_CONTAINER(window->overlay), tl_canvas_with_scrollbars(TL_CANVAS(window->canvas)));
    GtkWidget *hint = tl_hint_new(session);
    gtk_overlay_add_overlay(window->overlay, hint);
    gtk_overlay_set_overlay_pass_through(window->overlay, hint, TRUE);

    for (const Page *page = pages; page < pages + G_N_ELEMENTS(pages); page++) {
        GtkWidget *holder = g_object_new(GTK_TYPE_BOX, "visible", TRUE, NULL);
        g_signal_connect(holder, "map", G_CALLBACK(fill_holder), (void *)page);
        gtk_notebook_append_page(window->pages, holder, gtk_label_new(_(page->title)));
    }
    /* The first page is in view from the start, and would otherwise be laid out twice. */
    tl_window_page(window, pages[0].name);
    g_signal_connect(window->pages, "destroy", G_CALLBACK(hide_tabs), NULL);
    tl_widget_set_name_for_reader(GTK_WIDGET(window->pages), _("Bottom pane"));
}

TlWindow *tl_window_new(GtkApplication *application, TlSession *session)
{
    g_autoptr(GSettings) settings = tl_settings_new(application);
    tl_settings_apply_style(settings);
    TlWindow *window = g_object_new(TL_TYPE_WINDOW, "application", application, NULL);
    window->session = g_object_ref(session);
    window->settings = g_steal_pointer(&settings);
    add_parts(window);
    tl_window_remember_layout(window);
    tl_session_observe(session, (TlChangedFunc)follow_session, window);
    tl_session_introduce(session);
    return window;
}
