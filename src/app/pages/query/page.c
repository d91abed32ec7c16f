#include "app/pages/query/page.h"

#include "app/pages/query/editor.h"
#include "app/pages/query/job.h"
#include "app/widgets/table-view.h"
#include "base/text.h"
#include "query/track.h"
#include "scene/describe.h"

#define TICK_MS 200
#define EDITOR_PERCENT 42
#define SUMMARY_BYTES 300
#define MENU_CHARACTERS 70

G_DECLARE_FINAL_TYPE(TlQueryPage, tl_query_page, TL, QUERY_PAGE, GtkBox)

struct _TlQueryPage {
    GtkBox parent;
    TlSession *session;
    TlQueryEditor *editor; /* NULL until the page is built */
    GtkPaned *paned;
    GtkStack *stack;
    TlTableView *table;
    GtkWidget *examples, *message, *status, *progress, *run, *history, *add_track;
    TlTask *running, *surveying;
    guint ticking;
    bool is_surveyed, is_surveyed_with_analyses;
    char *loaded; /* the text that was last run or put in the editor */
    char *shown;  /* the query whose result is shown, if that can be a track */
};

G_DEFINE_TYPE(TlQueryPage, tl_query_page, GTK_TYPE_BOX)

static void update_buttons(TlQueryPage *page)
{
    const TlView *view = tl_session_view(page->session);
    gtk_button_set_label(GTK_BUTTON(page->run), page->running ? _("Cancel") : _("Run"));
    gtk_widget_set_tooltip_text(page->run, page->running ? _("Stop the query (Escape)")
                                                         : _("Run the query (Ctrl+Enter)"));
    gtk_widget_set_sensitive(page->history, view && view->queries->len > 0);
    gtk_widget_set_sensitive(page->add_track, view && page->shown &&
                                                  !g_ptr_array_find_with_equal_func(
                                                      view->query_tracks, page->shown, g_str_equal, NULL));
}

static void set_status(TlQueryPage *page, const char *text)
{
    gtk_label_set_text(GTK_LABEL(page->status), text);
    gtk_widget_set_tooltip_text(page->status, *text ? text : NULL);
}

/* Leaves the page without a query that runs, and without a result. */
static void reset(TlQueryPage *page, const char *child)
{
    tl_task_cancel(&page->running);
    g_clear_handle_id(&page->ticking, g_source_remove);
    g_clear_pointer(&page->shown, g_free);
    gtk_widget_hide(page->progress);
    tl_table_view_set(page->table, NULL, NULL);
    gtk_stack_set_visible_child_name(page->stack, child);
    set_status(page, "");
    update_buttons(page);
}

static void show_message(TlQueryPage *page, const char *text, bool is_mistake)
{
    GtkStyleContext *style = gtk_widget_get_style_context(page->message);
    gtk_style_context_remove_class(style, is_mistake ? "dim-label" : "mistake");
    gtk_style_context_add_class(style, is_mistake ? "mistake" : "dim-label");
    gtk_label_set_text(GTK_LABEL(page->message), text);
    gtk_stack_set_visible_child_name(page->stack, "message");
    tl_widget_announce(GTK_WIDGET(page), text);
}

static void show_error(TlQueryPage *page, const TlQueryJob *job)
{
    g_autofree char *text = tl_query_editor_text(page->editor);
    bool has_place = job->mistake.end > job->mistake.begin && g_str_equal(text, job->sql);
    g_autofree char *message =
        has_place ? g_strdup_printf(_("Line %d: %s"), tl_query_editor_mark(page->editor, job->mistake),
                                    job->error->message)
                  : g_strdup(job->error->message);
    show_message(page, message, true);
}

static void show_result(void *owner, void *result, const GError *error G_GNUC_UNUSED)
{
    TlQueryPage *page = owner;
    TlQueryJob *job = result;
    reset(page, "table");
    if (!job->table) {
        show_error(page, job);
        return;
    }
    guint n_rows = job->table->rows->len;
    g_autofree char *rows = job->has_more
                                ? tl_describe_count(n_rows, "Only the first %s row", "Only the first %s rows")
                                : tl_describe_count(n_rows, "%s row", "%s rows");
    g_autofree char *elapsed = tl_units_duration(job->elapsed);
    const char *note =
        tl_session_share(page->session) < 1 ? _("Of the part that is loaded so far") : job->note;
    g_autofree char *status = g_strjoin(" · ", rows, note ? note : elapsed, NULL);
    set_status(page, status);
    page->shown = job->can_be_track ? g_strdup(job->sql) : NULL;
    update_buttons(page);
    if (n_rows == 0) {
        show_message(page, note ? note : _("The query gives no rows."), false);
        return;
    }
    tl_table_view_set(page->table, g_steal_pointer(&job->table), job->timeline);
    tl_widget_announce(GTK_WIDGET(page), status);
}

static gboolean tick(void *data)
{
    TlQueryPage *page = data;
    const TlProgress *progress = tl_task_progress(page->running);
    const char *phase = progress->phase;
    double fraction = tl_progress_fraction(progress);
    if (fraction < 0)
        gtk_progress_bar_pulse(GTK_PROGRESS_BAR(page->progress));
    else
        gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(page->progress), fraction);
    set_status(page, phase ? _(phase) : "");
    gtk_widget_show(page->progress);
    return G_SOURCE_CONTINUE;
}

static void remember(TlQueryPage *page, const char *sql)
{
    g_auto(TlEdit) edit = tl_session_edit(page->session);
    if (edit.view && sql[strspn(sql, " \t\r\n")])
        tl_view_remember_query(edit.view, sql);
}

static void run(TlQueryPage *page)
{
    static const TlTaskClass task_class = {tl_query_job_run, show_result, tl_query_job_free, NULL};
    g_autofree char *sql = tl_query_editor_text(page->editor);
    if (!tl_session_scene(page->session) || !sql[strspn(sql, " \t\r\n")]) {
        reset(page, "examples");
        return;
    }
    remember(page, sql);
    tl_view_set_text(&page->loaded, sql);
    tl_task_start(&page->running, &task_class, tl_query_job_new(tl_session_scene(page->session), sql), page);
    if (!page->ticking)
        page->ticking = g_timeout_add(TICK_MS, tick, page);
    update_buttons(page);
}

static void run_or_cancel(TlQueryPage *page)
{
    if (!page->running) {
        run(page);
        return;
    }
    reset(page, "message");
    show_message(page, _("The query was cancelled."), false);
}

/* What was typed and never run goes to the history, so that it is not lost. */
static void load(TlQueryPage *page, const char *sql)
{
    g_autofree char *draft = tl_query_editor_text(page->editor);
    if (g_strcmp0(draft, page->loaded) != 0)
        remember(page, draft);
    tl_query_editor_set_text(page->editor, sql);
    gtk_widget_grab_focus(GTK_WIDGET(page->editor));
    run(page);
}

static void load_from(TlQueryPage *page, GObject *item)
{
    g_autofree char *sql = g_strdup(g_object_get_data(item, "sql"));
    load(page, sql);
}

/* Its title, or else its beginning on one line. */
static GtkWidget *label_for(const char *sql)
{
    g_autofree char *title = tl_query_title(sql);
    g_autofree char *line =
        title ? g_strdup(title) : g_strdelimit(g_strndup(sql, SUMMARY_BYTES), "\t\r\n", ' ');
    g_autofree char *printable = tl_text_printable(g_strstrip(line));
    return g_object_new(GTK_TYPE_LABEL, "label", printable, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                        "max-width-chars", MENU_CHARACTERS, NULL);
}

static void add_query(GtkWidget *list, GtkWidget *item, const char *sql)
{
    g_autofree char *valid = g_utf8_make_valid(sql, (gssize)strnlen(sql, SUMMARY_BYTES));
    gtk_widget_set_tooltip_text(item, valid);
    g_object_set_data_full(G_OBJECT(item), "sql", g_strdup(sql), g_free);
    GtkWidget *label = label_for(sql);
    tl_widget_set_name_for_reader(item, gtk_label_get_text(GTK_LABEL(label)));
    gtk_container_add(GTK_CONTAINER(item), label);
    gtk_container_add(GTK_CONTAINER(list), item);
}

static void show_history(TlQueryPage *page)
{
    const GPtrArray *queries = tl_session_view(page->session)->queries;
    GtkWidget *menu = gtk_menu_new();
    for (guint i = 0; i < MIN(queries->len, TL_REMEMBERED_QUERIES); i++) {
        GtkWidget *item = gtk_menu_item_new();
        add_query(menu, item, queries->pdata[queries->len - 1 - i]);
        g_signal_connect_object(item, "activate", G_CALLBACK(load_from), page, G_CONNECT_SWAPPED);
    }
    tl_widget_pop_up(page->history, menu, NULL);
}

static void show_examples(TlQueryPage *page)
{
    reset(page, "examples");
    gtk_widget_child_focus(page->examples, GTK_DIR_TAB_FORWARD);
}

static void add_track(TlQueryPage *page)
{
    if (tl_session_view(page->session)->query_tracks->len >= TL_MOST_QUERY_TRACKS) {
        tl_session_say(page->session, TL_MESSAGE_HINT, _("A view has at most %d tracks from queries"),
                       TL_MOST_QUERY_TRACKS);
        return;
    }
    gtk_widget_grab_focus(GTK_WIDGET(page->editor));
    g_auto(TlEdit) edit = tl_session_edit(page->session);
    tl_view_insert_query_track(edit.view, edit.view->query_tracks->len, page->shown);
    tl_scene_scroll_to(edit.scene, 0);
}

static void take_survey(void *owner, void *result, const GError *error G_GNUC_UNUSED)
{
    TlQueryPage *page = owner;
    const TlQueryJob *job = result;
    tl_query_editor_set_vocabulary(page->editor, job->vocabulary);
    tl_widget_empty(GTK_CONTAINER(page->examples));
    for (guint i = 0; i < job->examples->len; i++)
        add_query(page->examples, gtk_list_box_row_new(), job->examples->pdata[i]);
    gtk_widget_show_all(page->examples);
}

static void survey(TlQueryPage *page)
{
    static const TlTaskClass task_class = {tl_query_job_survey, take_survey, tl_query_job_free, NULL};
    const TlScene *scene = tl_session_scene(page->session);
    if (!scene || !gtk_widget_get_mapped(GTK_WIDGET(page)) ||
        (page->is_surveyed && (page->is_surveyed_with_analyses || !scene->analyses)))
        return;
    page->is_surveyed = true;
    page->is_surveyed_with_analyses = scene->analyses != NULL;
    tl_task_start(&page->surveying, &task_class, tl_query_job_new(scene, NULL), page);
}

static void follow_session(TlQueryPage *page, TlChange change)
{
    if (change & TL_CHANGE_TRACES) {
        tl_task_cancel(&page->surveying);
        page->is_surveyed = false;
        reset(page, "examples");
    }
    if (change & (TL_CHANGE_TRACES | TL_CHANGE_ROWS))
        survey(page);
    if (change & TL_CHANGE_NOTES)
        update_buttons(page);
}

static GtkWidget *add_button(TlQueryPage *page, GtkWidget *bar, const char *label, const char *tooltip,
                             GCallback clicked)
{
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", label, "tooltip-text", tooltip, NULL);
    g_signal_connect_swapped(button, "clicked", clicked, page);
    gtk_container_add(GTK_CONTAINER(bar), button);
    return button;
}

static GtkWidget *make_bar(TlQueryPage *page)
{
    GtkWidget *bar = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    tl_widget_add_class(bar, "tools");
    page->run = add_button(page, bar, _("Run"), NULL, G_CALLBACK(run_or_cancel));
    page->history =
        add_button(page, bar, _("History"), _("Run an earlier query again"), G_CALLBACK(show_history));
    add_button(page, bar, _("Examples"), _("Show queries that fit this trace"), G_CALLBACK(show_examples));
    page->progress =
        g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, "no-show-all", TRUE, NULL);
    tl_widget_set_name_for_reader(page->progress, _("Progress of the query"));
    gtk_container_add(GTK_CONTAINER(bar), page->progress);
    page->status =
        g_object_new(GTK_TYPE_LABEL, "hexpand", TRUE, "xalign", 1.0, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gtk_container_add(GTK_CONTAINER(bar), page->status);
    page->add_track = add_button(
        page, bar, _("Add as Track"),
        _("Draw the result on the timeline. It needs the columns ts and duration, or ts and value"),
        G_CALLBACK(add_track));
    return bar;
}

static void add_heading(GtkListBoxRow *row, GtkListBoxRow *before, void *data G_GNUC_UNUSED)
{
    if (before || gtk_list_box_row_get_header(row))
        return;
    GtkWidget *heading =
        g_object_new(GTK_TYPE_LABEL, "label", _("Write SQL and press Ctrl+Enter, or try one of these:"),
                     "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    tl_widget_add_class(heading, "dim-label");
    gtk_list_box_row_set_header(row, heading);
}

static GtkWidget *make_results(TlQueryPage *page)
{
    page->examples = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
    tl_widget_add_class(page->examples, "examples");
    tl_widget_set_name_for_reader(page->examples, _("Examples"));
    gtk_list_box_set_header_func(GTK_LIST_BOX(page->examples), add_heading, NULL, NULL);
    g_signal_connect_swapped(page->examples, "row-activated", G_CALLBACK(load_from), page);
    page->table = tl_table_view_new(page->session, _("Result of the query"));
    page->message =
        g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "margin", 12, NULL);
    page->stack = GTK_STACK(gtk_stack_new());
    gtk_stack_add_named(page->stack, tl_widget_scrolled(page->examples), "examples");
    gtk_stack_add_named(page->stack, GTK_WIDGET(page->table), "table");
    gtk_stack_add_named(page->stack, tl_widget_scrolled(page->message), "message");
    return GTK_WIDGET(page->stack);
}

static void build(TlQueryPage *page)
{
    page->editor = tl_query_editor_new();
    g_signal_connect_swapped(page->editor, "run", G_CALLBACK(run), page);
    GtkPaned *paned = page->paned = g_object_new(GTK_TYPE_PANED, NULL);
    gtk_paned_pack1(paned, tl_widget_scrolled(GTK_WIDGET(page->editor)), FALSE, FALSE);
    gtk_paned_pack2(paned, make_results(page), TRUE, FALSE);
    gtk_box_pack_start(GTK_BOX(page), GTK_WIDGET(paned), TRUE, TRUE, 0);
    gtk_box_pack_start(GTK_BOX(page), make_bar(page), FALSE, FALSE, 0);
    gtk_widget_show_all(GTK_WIDGET(page));
    update_buttons(page);
    tl_session_observe(page->session, (TlChangedFunc)follow_session, page);
}

void tl_query_page_run(GtkWidget *widget, const char *sql)
{
    load(TL_QUERY_PAGE(widget), sql);
}

static void map(GtkWidget *widget)
{
    GtkPaned *paned = TL_QUERY_PAGE(widget)->paned;
    int width = gtk_widget_get_allocated_width(gtk_widget_get_ancestor(widget, GTK_TYPE_NOTEBOOK));
    gboolean is_divided = FALSE;
    g_object_get(paned, "position-set", &is_divided, NULL);
    if (!is_divided)
        gtk_paned_set_position(paned, width * EDITOR_PERCENT / 100);
    GTK_WIDGET_CLASS(tl_query_page_parent_class)->map(widget);
    survey(TL_QUERY_PAGE(widget));
}

static gboolean key_press_event(GtkWidget *widget, GdkEventKey *event)
{
    TlQueryPage *page = TL_QUERY_PAGE(widget);
    if (event->keyval != GDK_KEY_Escape || !page->running)
        return GDK_EVENT_PROPAGATE;
    run_or_cancel(page);
    return GDK_EVENT_STOP;
}

static void destroy(GtkWidget *widget)
{
    TlQueryPage *page = TL_QUERY_PAGE(widget);
    tl_task_cancel(&page->running);
    tl_task_cancel(&page->surveying);
    g_clear_handle_id(&page->ticking, g_source_remove);
    g_clear_pointer(&page->loaded, g_free);
    g_clear_pointer(&page->shown, g_free);
    GTK_WIDGET_CLASS(tl_query_page_parent_class)->destroy(widget);
}

static void tl_query_page_class_init(TlQueryPageClass *class)
{
    GTK_WIDGET_CLASS(class)->map = map;
    GTK_WIDGET_CLASS(class)->key_press_event = key_press_event;
    GTK_WIDGET_CLASS(class)->destroy = destroy;
}

static void tl_query_page_init(TlQueryPage *page G_GNUC_UNUSED)
{
}

GtkWidget *tl_query_page_new(TlSession *session)
{
    TlQueryPage *page = g_object_new(tl_query_page_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                                     "visible", TRUE, NULL);
    page->session = session;
    build(page);
    return GTK_WIDGET(page);
}
