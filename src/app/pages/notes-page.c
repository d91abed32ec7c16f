/* The Markers page: the list of markers, and beside it the list of snapshots. */
#include "app/pages/pages.h"
#include "base/text.h"
#include "scene/navigate.h"

enum {
    COLUMN_TIME,
    COLUMN_LENGTH,
    COLUMN_TEXT,
    N_COLUMNS,
};

/* What differs between the list of markers and the list of snapshots. */
typedef struct {
    const char *title, *text_title, *when_empty;
    const char *add_action, *add_tooltip, *edit_action;
    guint (*count)(const TlView *view);
    void (*describe)(const TlScene *scene, guint number, TlRange *times, const char **text);
    void (*visit)(TlSession *session, guint number);
    void (*remove)(TlView *view, guint number);
} NoteKind;

G_DECLARE_FINAL_TYPE(TlNoteList, tl_note_list, TL, NOTE_LIST, GtkBox)

struct _TlNoteList {
    GtkBox parent;
    TlSession *session;
    const NoteKind *kind;
    GtkStack *stack;
    GtkTreeView *tree;
    GtkWidget *edit, *remove;
};

G_DEFINE_TYPE(TlNoteList, tl_note_list, GTK_TYPE_BOX)

static guint count_markers(const TlView *view)
{
    return view->markers->len;
}

static void describe_marker(const TlScene *scene, guint number, TlRange *times, const char **text)
{
    const TlMarker *marker = &g_array_index(scene->view->markers, TlMarker, number);
    *times = (TlRange){true, marker->begin, marker->end};
    *text = marker->note;
}

static void visit_marker(TlSession *session, guint number)
{
    g_auto(TlEdit) edit = tl_session_navigate(session);
    const TlMarker *marker = &g_array_index(edit.view->markers, TlMarker, number);
    tl_navigate_reveal_marker(edit.scene, marker);
    if (!tl_navigate_can_reach(edit.scene, marker->begin, marker->end))
        tl_session_say(session, TL_MESSAGE_HINT, _("This marker lies outside the trace"));
}

static void remove_marker(TlView *view, guint number)
{
    g_array_remove_index(view->markers, number);
}

static guint count_snapshots(const TlView *view)
{
    return view->snapshots->len;
}

static void describe_snapshot(const TlScene *scene, guint number, TlRange *times, const char **text)
{
    const TlView *snapshot = scene->view->snapshots->pdata[number];
    const TlTimeline *whole = scene->content->whole;
    *times = snapshot->has_viewport ? (TlRange){true, tl_viewport_first(&snapshot->viewport),
                                                tl_viewport_last(&snapshot->viewport)}
                                    : (TlRange){true, whole->begin, whole->end};
    *text = snapshot->name ? snapshot->name : "";
}

static void remove_snapshot(TlView *view, guint number)
{
    g_ptr_array_remove_index(view->snapshots, number);
}

static const NoteKind markers = {
    N_("Markers"),
    N_("Note"),
    N_("Press M to mark the selected range or event, or the time under the pointer."),
    "win.add-marker",
    N_("Add a marker"),
    "edit-marker",
    count_markers,
    describe_marker,
    visit_marker,
    remove_marker,
};

static const NoteKind snapshots = {
    N_("Snapshots"),
    N_("Name"),
    N_("Press X to keep the view as it is now. Z steps through what you have kept."),
    "win.take-snapshot",
    N_("Take a snapshot"),
    "rename-snapshot",
    count_snapshots,
    describe_snapshot,
    tl_session_show_snapshot,
    remove_snapshot,
};

static int selected_number(TlNoteList *list)
{
    g_autolist(GtkTreePath) paths =
        gtk_tree_selection_get_selected_rows(gtk_tree_view_get_selection(list->tree), NULL);
    return paths ? gtk_tree_path_get_indices(paths->data)[0] : -1;
}

static void update_buttons(TlNoteList *list)
{
    gtk_widget_set_sensitive(list->edit, selected_number(list) >= 0);
    gtk_widget_set_sensitive(list->remove, selected_number(list) >= 0);
}

/* The rows are written over in place, so that the selection and the scroll position stay. */
static void fill(TlNoteList *list)
{
    const TlScene *scene = tl_session_scene(list->session);
    GtkTreeModel *model = gtk_tree_view_get_model(list->tree);
    TlClock clock = tl_scene_clock(scene);
    guint count = list->kind->count(scene->view);
    GtkTreeIter row;
    while (gtk_tree_model_iter_nth_child(model, &row, NULL, (int)count))
        gtk_list_store_remove(GTK_LIST_STORE(model), &row);
    for (guint i = 0; i < count; i++) {
        TlRange times;
        const char *text = NULL;
        list->kind->describe(scene, i, &times, &text);
        g_autofree char *clock_time = tl_clock_format(&clock, times.from);
        g_autofree char *time = tl_navigate_can_reach(scene, times.from, times.to)
                                    ? g_strdup(clock_time)
                                    : g_strdup_printf(_("%s, outside the trace"), clock_time);
        g_autofree char *length =
            times.to > times.from
                ? tl_clock_format_length(&clock, tl_time_subtract(times.to, times.from), false)
                : NULL;
        g_autofree char *printable = tl_text_printable(text);
        if (!gtk_tree_model_iter_nth_child(model, &row, NULL, (int)i))
            gtk_list_store_append(GTK_LIST_STORE(model), &row);
        gtk_list_store_set(GTK_LIST_STORE(model), &row, COLUMN_TIME, time, COLUMN_LENGTH, length, COLUMN_TEXT,
                           printable, -1);
    }
    gtk_stack_set_visible_child_name(list->stack, count > 0 ? "list" : "empty");
    update_buttons(list);
}

static void follow_session(TlNoteList *list, TlChange change)
{
    if (tl_session_scene(list->session) && change & (TL_CHANGE_NOTES | TL_CHANGE_LOOK | TL_CHANGE_CONTENT))
        fill(list);
}

static void visit(TlNoteList *list, GtkTreePath *path)
{
    list->kind->visit(list->session, (guint)gtk_tree_path_get_indices(path)[0]);
}

static void edit_selected(TlNoteList *list)
{
    if (selected_number(list) >= 0)
        tl_widget_activate(GTK_WIDGET(list), list->kind->edit_action,
                           g_variant_new_uint32((guint)selected_number(list)));
}

static void remove_selected(TlNoteList *list)
{
    if (selected_number(list) < 0)
        return;
    g_auto(TlEdit) edit = tl_session_edit(list->session);
    list->kind->remove(edit.view, (guint)selected_number(list));
}

static gboolean key_pressed(TlNoteList *list, GdkEventKey *event)
{
    if (event->keyval == GDK_KEY_Delete)
        remove_selected(list);
    else if (event->keyval == GDK_KEY_F2)
        edit_selected(list);
    return event->keyval == GDK_KEY_Delete || event->keyval == GDK_KEY_F2;
}

static GtkWidget *add_tool(GtkWidget *tools, const char *icon, const char *tooltip)
{
    GtkWidget *button = tl_widget_icon_button(icon, tooltip);
    gtk_button_set_relief(GTK_BUTTON(button), GTK_RELIEF_NONE);
    gtk_container_add(GTK_CONTAINER(tools), button);
    return button;
}

static GtkWidget *make_tools(TlNoteList *list)
{
    GtkWidget *tools = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    tl_widget_add_class(tools, "tools");
    GtkWidget *title =
        g_object_new(GTK_TYPE_LABEL, "label", _(list->kind->title), "xalign", 0.0, "hexpand", TRUE, NULL);
    tl_widget_add_class(title, GTK_STYLE_CLASS_DIM_LABEL);
    gtk_container_add(GTK_CONTAINER(tools), title);
    gtk_actionable_set_action_name(
        GTK_ACTIONABLE(add_tool(tools, "list-add-symbolic", _(list->kind->add_tooltip))),
        list->kind->add_action);
    list->edit = add_tool(tools, "document-edit-symbolic", _("Edit (F2)"));
    list->remove = add_tool(tools, "user-trash-symbolic", _("Remove (Delete)"));
    g_signal_connect_swapped(list->edit, "clicked", G_CALLBACK(edit_selected), list);
    g_signal_connect_swapped(list->remove, "clicked", G_CALLBACK(remove_selected), list);
    return tools;
}

static void tl_note_list_class_init(TlNoteListClass *class G_GNUC_UNUSED)
{
}

static void tl_note_list_init(TlNoteList *list G_GNUC_UNUSED)
{
}

static GtkWidget *make_list(TlSession *session, const NoteKind *kind)
{
    TlNoteList *list = g_object_new(tl_note_list_get_type(), "orientation", GTK_ORIENTATION_VERTICAL, NULL);
    list->session = session;
    list->kind = kind;
    g_autoptr(GtkListStore) store =
        gtk_list_store_new(N_COLUMNS, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING);
    list->tree = g_object_new(GTK_TYPE_TREE_VIEW, "model", store, "enable-search", FALSE,
                              "activate-on-single-click", TRUE, NULL);
    tl_widget_set_name_for_reader(GTK_WIDGET(list->tree), _(kind->title));
    tl_widget_add_text_column(list->tree, _(kind->text_title), COLUMN_TEXT, true);
    tl_widget_add_text_column(list->tree, _("Time"), COLUMN_TIME, false);
    tl_widget_add_text_column(list->tree, _("Length"), COLUMN_LENGTH, false);
    g_signal_connect_swapped(list->tree, "row-activated", G_CALLBACK(visit), list);
    g_signal_connect_swapped(list->tree, "key-press-event", G_CALLBACK(key_pressed), list);
    g_signal_connect_object(gtk_tree_view_get_selection(list->tree), "changed", G_CALLBACK(update_buttons),
                            list, G_CONNECT_SWAPPED);

    list->stack = GTK_STACK(gtk_stack_new());
    tl_widget_add_class(GTK_WIDGET(list->stack), GTK_STYLE_CLASS_VIEW);
    gtk_stack_add_named(list->stack, tl_widget_placeholder(_(kind->when_empty)), "empty");
    gtk_stack_add_named(list->stack, tl_widget_scrolled(GTK_WIDGET(list->tree)), "list");
    gtk_container_add(GTK_CONTAINER(list), GTK_WIDGET(list->stack));
    gtk_container_add(GTK_CONTAINER(list), make_tools(list));
    gtk_widget_show_all(GTK_WIDGET(list));
    tl_session_observe_late(session, (TlChangedFunc)follow_session, list);
    return GTK_WIDGET(list);
}

GtkWidget *tl_notes_page_new(TlSession *session)
{
    GtkWidget *page = g_object_new(GTK_TYPE_BOX, "homogeneous", TRUE, "spacing", 1, NULL);
    tl_widget_add_class(page, "columns");
    gtk_container_add(GTK_CONTAINER(page), make_list(session, &markers));
    gtk_container_add(GTK_CONTAINER(page), make_list(session, &snapshots));
    gtk_widget_show(page);
    return page;
}
