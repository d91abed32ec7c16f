/* The Events page: which events the table lists, its columns, and the switch to single spans. It works only
 * while it is shown. */
#include "app/pages/pages.h"
#include "app/pages/span-list-page.h"
#include "app/session/live.h"
#include "app/widgets/event-table.h"
#include "scene/describe.h"
#include "scene/table-cells.h"

G_DECLARE_FINAL_TYPE(TlTablePage, tl_table_page, TL, TABLE_PAGE, GtkBox)

struct _TlTablePage {
    GtkBox parent;
    TlSession *session;
    TlEventTable *table;
    GtkLabel *count;
    GtkToggleButton *only_range;
    GtkStack *tables, *bars; /* each has a child for "events" and for "spans" */
};

G_DEFINE_TYPE(TlTablePage, tl_table_page, GTK_TYPE_BOX)

static void list_events(TlTablePage *page)
{
    const TlScene *scene = tl_session_scene(page->session);
    if (!scene || !gtk_widget_get_mapped(GTK_WIDGET(page->table))) {
        tl_event_table_list(page->table, NULL, 0, 0);
        return;
    }
    const TlContent *content = scene->content;
    TlRange range = scene->view->range;
    gtk_widget_set_visible(GTK_WIDGET(page->only_range), range.active);
    if (!range.active || !gtk_toggle_button_get_active(page->only_range))
        range = (TlRange){false, INT64_MIN, INT64_MAX};
    uint64_t count = tl_event_table_list(page->table, content->matches ? content->matches : content->shown,
                                         range.from, range.to);
    g_autofree char *text = content->matches ? tl_describe_count(count, "%s match", "%s matches")
                                             : tl_describe_count(count, "%s row", "%s rows");
    gtk_label_set_text(page->count, text);
    tl_event_table_follow_selection(page->table);
}

/* The table shows the newest events, or else stays where it is. */
static void list_grown_events(TlTablePage *page)
{
    TlRowWindow *rows = (TlRowWindow *)page->table;
    uint64_t first = tl_row_window_first(rows);
    uint64_t cursor = rows->cursor;
    uint64_t anchor = rows->anchor;
    list_events(page);
    if (rows->n_rows == 0)
        return;
    /* Rows may have come or gone before the selected one. */
    if (cursor != TL_NO_ROW && rows->cursor != TL_NO_ROW) {
        first = MAX(first + rows->cursor, cursor) - cursor;
        rows->anchor = MIN(MAX(anchor + rows->cursor, cursor) - cursor, rows->n_rows - 1);
    }
    tl_row_window_scroll_to(rows, tl_live_state(page->session) == TL_LIVE_KEEPING_UP ? rows->n_rows : first);
}

static void follow_session(TlTablePage *page, TlChange change)
{
    if (change & (TL_CHANGE_CONTENT | TL_CHANGE_RANGE))
        list_events(page);
    else if (change & TL_CHANGE_GROWN)
        list_grown_events(page);
    else if (change & TL_CHANGE_SELECTION)
        tl_event_table_follow_selection(page->table);
    else if (change & TL_CHANGE_VIEWPORT)
        tl_event_table_follow_viewport(page->table);
    if (change & (TL_CHANGE_LOOK | TL_CHANGE_SYMBOLS) && gtk_widget_get_mapped(GTK_WIDGET(page->table)))
        tl_event_table_refresh(page->table);
}

/* Takes the key. */
static void offer_column(GMenu *menu, GHashTable *offered, char *key, bool present)
{
    g_autofree char *valid = g_utf8_make_valid(key, -1);
    if (!g_hash_table_add(offered, key))
        return;
    g_auto(GStrv) parts = g_strsplit(tl_table_column_title(valid), "_", -1);
    g_autofree char *title = g_strjoinv("__", parts);
    g_autofree char *label = g_strdup_printf(present ? _("Remove %s") : _("Add %s"), title);
    g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
    g_menu_item_set_action_and_target(item, present ? "win.remove-column" : "win.add-column", "s", valid);
    g_menu_append_item(menu, item);
}

static void offer_fields(GMenu *menu, GHashTable *offered, const char *root, const TlValue *members)
{
    for (uint32_t i = 0; members->kind == TL_VALUE_STRUCT && i < members->length; i++)
        offer_column(menu, offered, g_strjoin(".", root, members->items[i].name, NULL), false);
}

static void choose_columns(TlTablePage *page, GtkWidget *button)
{
    const TlScene *scene = tl_session_scene(page->session);
    g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMenu) model = g_menu_new();
    g_autoptr(GMenu) additions = g_menu_new();
    for (guint i = 0; i < scene->view->columns->len; i++)
        offer_column(model, offered, g_strdup(scene->view->columns->pdata[i]), true);
    if (scene->has_selection) {
        const TlEvent *event = tl_scene_decode(scene, scene->selection, TL_DECODE_FIELDS | TL_DECODE_NO_WAIT);
        if (event->cpu != TL_UNKNOWN)
            offer_column(additions, offered, g_strdup("cpu"), false);
        offer_fields(additions, offered, "fields", &event->fields);
        offer_fields(additions, offered, "context", &event->context);
    } else {
        g_menu_append(additions, _("Select an event to add its fields"), "win.unavailable");
    }
    g_menu_append_section(model, NULL, G_MENU_MODEL(additions));
    tl_widget_pop_up(button, gtk_menu_new_from_model(G_MENU_MODEL(model)), NULL);
}

static void tl_table_page_class_init(TlTablePageClass *class G_GNUC_UNUSED)
{
}

static void tl_table_page_init(TlTablePage *page)
{
    gtk_orientable_set_orientation(GTK_ORIENTABLE(page), GTK_ORIENTATION_VERTICAL);
}

static void switch_tables(TlTablePage *page, GtkToggleButton *spans)
{
    const char *name = gtk_toggle_button_get_active(spans) ? "spans" : "events";
    gtk_stack_set_visible_child_name(page->tables, name);
    gtk_stack_set_visible_child_name(page->bars, name);
}

static void lay_out(TlTablePage *page, GtkWidget *event_bar)
{
    page->tables = g_object_new(GTK_TYPE_STACK, "expand", TRUE, "homogeneous", FALSE, NULL);
    page->bars = g_object_new(GTK_TYPE_STACK, "hexpand", TRUE, "vexpand", FALSE, NULL);
    GtkWidget *span_bar = NULL;
    gtk_stack_add_named(page->tables, GTK_WIDGET(page->table), "events");
    gtk_stack_add_named(page->tables, tl_span_list_page_new(page->session, &span_bar), "spans");
    gtk_stack_add_named(page->bars, event_bar, "events");
    gtk_stack_add_named(page->bars, span_bar, "spans");
    GtkWidget *buttons[2];
    GtkWidget *tools = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8);
    tl_widget_add_class(tools, "tools");
    gtk_container_add(GTK_CONTAINER(tools),
                      tl_widget_choices((const char *[]){_("_Events"), _("_Spans")}, 2, buttons));
    gtk_widget_set_tooltip_text(buttons[1], _("Single spans, the longest first"));
    g_signal_connect_swapped(buttons[1], "toggled", G_CALLBACK(switch_tables), page);
    gtk_container_add(GTK_CONTAINER(tools), GTK_WIDGET(page->bars));
    gtk_container_add(GTK_CONTAINER(page), GTK_WIDGET(page->tables));
    gtk_container_add(GTK_CONTAINER(page), tools);
    gtk_widget_show_all(GTK_WIDGET(page));
    gtk_stack_set_visible_child_name(page->tables, "events");
    gtk_stack_set_visible_child_name(page->bars, "events");
}

GtkWidget *tl_table_page_new(TlSession *session)
{
    TlTablePage *page = g_object_new(tl_table_page_get_type(), NULL);
    page->session = session;
    page->table = tl_event_table_new(session);
    page->count = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, NULL);
    tl_widget_add_class(GTK_WIDGET(page->count), GTK_STYLE_CLASS_DIM_LABEL);
    page->only_range =
        g_object_new(GTK_TYPE_CHECK_BUTTON, "label", _("Only the selected range"), "active", TRUE, NULL);
    g_signal_connect_swapped(page->only_range, "toggled", G_CALLBACK(list_events), page);
    GtkWidget *columns = g_object_new(GTK_TYPE_BUTTON, "label", _("_Columns"), "use-underline", TRUE,
                                      "relief", GTK_RELIEF_NONE, "focus-on-click", FALSE, NULL);
    g_signal_connect_swapped(columns, "clicked", G_CALLBACK(choose_columns), page);
    GtkWidget *copy =
        g_object_new(GTK_TYPE_BUTTON, "label", _("Copy"), "relief", GTK_RELIEF_NONE, "focus-on-click", FALSE,
                     "tooltip-text", _("Copy the selected rows"), NULL);
    g_signal_connect_swapped(copy, "clicked", G_CALLBACK(tl_event_table_copy), page->table);

    GtkWidget *tools = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    GtkWidget *const items[] = {GTK_WIDGET(page->count), GTK_WIDGET(page->only_range), columns, copy};
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++)
        gtk_container_add(GTK_CONTAINER(tools), items[i]);
    lay_out(page, tools);
    g_signal_connect_object(page->table, "map", G_CALLBACK(list_events), page,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    g_signal_connect_object(page->table, "unmap", G_CALLBACK(list_events), page,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    tl_session_observe(session, (TlChangedFunc)follow_session, page);
    return GTK_WIDGET(page);
}
