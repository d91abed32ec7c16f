#include "app/widgets/table-columns.h"
#include "app/widgets/table-copy.h"
#include "scene/rows/place.h"

G_DEFINE_TYPE(TlTableView, tl_table_view, TL_TYPE_ROW_WINDOW)

const char *tl_table_view_selected(TlTableView *view)
{
    const TlCell *row = tl_table_view_row(view, view->window.cursor);
    return row && view->order->table.columns[0].kind == TL_CELL_TEXT ? row->text : NULL;
}

static const char *raw_text(const TlCell *row, int column)
{
    return row && column >= 0 && row[column].present ? row[column].text : NULL;
}

const char *tl_table_view_text(TlTableView *view, const char *key)
{
    const TlCell *row = tl_table_view_row(view, view->window.cursor);
    return row ? raw_text(row, tl_table_find_column(&view->order->table, key)) : NULL;
}

static bool has_texts(const TlCell *row, const int *columns, const char *const *texts, size_t count)
{
    bool has = row != NULL;
    for (size_t i = 0; has && i < count; i++)
        has = g_strcmp0(raw_text(row, columns[i]), texts[i]) == 0;
    return has;
}

void tl_table_view_select(TlTableView *view, const char *const *keys, const char *const *texts, size_t count)
{
    if (!view->order)
        return;
    g_autofree int *columns = g_new0(int, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = tl_table_find_column(&view->order->table, keys[i]);
    uint64_t row = view->window.cursor;
    if (!has_texts(tl_table_view_row(view, row), columns, texts, count)) {
        for (row = 0;
             tl_table_view_row(view, row) && !has_texts(tl_table_view_row(view, row), columns, texts, count);)
            row++;
    }
    tl_row_window_select(&view->window, tl_table_view_row(view, row) ? row : TL_NO_ROW);
    if (tl_table_view_row(view, row))
        tl_row_window_reveal(&view->window, row);
}

void tl_table_view_select_outstanding(TlTableView *view)
{
    if (!view->order || !tl_table_view_row(view, view->order->outstanding))
        return;
    tl_row_window_select(&view->window, view->order->outstanding);
    tl_row_window_reveal(&view->window, view->order->outstanding);
}

static void announce(TlRowWindow *window)
{
    g_signal_emit_by_name(window, "picked");
    g_signal_emit_by_name(window, "changed");
}

typedef struct {
    TlTableSource *source;
    TlSorting sorting;
    char *selected;
} Request;

static void *make_order(void *input, TlProgress *progress, GError **error)
{
    const Request *request = input;
    return tl_table_order_new(request->source, request->sorting, request->selected, progress, error);
}

static void free_request(void *input)
{
    Request *request = input;
    tl_table_source_unref(request->source);
    g_free(request->selected);
    g_free(request);
}

static void show_order(void *owner, void *result, const GError *error G_GNUC_UNUSED)
{
    TlTableView *view = owner;
    g_clear_pointer(&view->order, tl_table_order_unref);
    const TlTableOrder *order = view->order = tl_table_order_ref(result);
    tl_table_columns_fit(view);
    tl_row_window_set_count(&view->window, order->table.rows->len);
    tl_row_window_select(&view->window, order->table.rows->len > 0 ? order->selected : TL_NO_ROW);
    tl_row_window_scroll_to(&view->window, 0);
    g_signal_emit_by_name(view, "shown");
    g_signal_emit_by_name(view, "changed");
}

static void start_ordering(TlTableView *view)
{
    static const TlTaskClass task_class = {make_order, show_order, free_request,
                                           (GDestroyNotify)tl_table_order_unref};
    Request *request = g_new(Request, 1);
    *request =
        (Request){tl_table_source_ref(view->source), view->sorting, g_strdup(tl_table_view_selected(view))};
    tl_task_start(&view->ordering, &task_class, request, view);
}

TlSorting tl_table_view_sorting(const TlTableView *view)
{
    return view->sorting;
}

void tl_table_view_sort(TlTableView *view, TlSorting sorting)
{
    view->sorting = sorting;
    start_ordering(view);
}

static void sort_by(GtkTreeViewColumn *column, TlTableView *view)
{
    int number = tl_table_view_number_of(column);
    bool is_text = tl_table_source_table(view->source)->columns[number].kind == TL_CELL_TEXT;
    view->sorting =
        (TlSorting){number, number == view->sorting.column ? !view->sorting.descending : !is_text};
    start_ordering(view);
}

static void replace_columns(TlTableView *view, const TlTable *table)
{
    GtkTreeView *tree = view->window.tree;
    g_clear_pointer(&view->order, tl_table_order_unref);
    tl_row_window_set_count(&view->window, 0);
    view->sorting = (TlSorting){.column = -1};
    for (GtkTreeViewColumn *column; (column = gtk_tree_view_get_column(tree, 0));)
        gtk_tree_view_remove_column(tree, column);
    if (!table)
        return;
    tl_table_columns_add(view, table, G_CALLBACK(sort_by));
    gtk_adjustment_set_value(gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(tree)), 0);
}

static bool have_same_columns(const TlTable *left, const TlTable *right)
{
    bool same = left->n_columns == right->n_columns;
    for (size_t i = 0; same && i < left->n_columns; i++)
        same = g_str_equal(left->columns[i].title, right->columns[i].title);
    return same;
}

void tl_table_view_set(TlTableView *view, TlTable *table, TlTimeline *timeline)
{
    tl_task_cancel(&view->ordering);
    if (!table || !view->source || !have_same_columns(table, tl_table_source_table(view->source)))
        replace_columns(view, table);
    g_clear_pointer(&view->source, tl_table_source_unref);
    if (!table)
        return;
    view->source = tl_table_source_new(table, timeline);
    start_ordering(view);
}

/* The place of one cell, or NULL. */
static const TlPlace *place_at(const TlTableView *view, uint64_t row, int column)
{
    const TlCell *cells = tl_table_view_row(view, row);
    return cells && column >= 0 ? tl_table_place(&view->order->table, &cells[column]) : NULL;
}

/* A cell without a place of its own leads to that of its row. */
static void visit(TlTableView *view, int column)
{
    const TlPlace *place = place_at(view, view->window.cursor, column);
    place = place ? place : place_at(view, view->window.cursor, 0);
    if (!place)
        return;
    g_auto(TlEdit) edit = tl_session_edit(view->session);
    tl_place_visit(edit.scene, view->order->timeline, place);
}

void tl_table_view_visit(TlTableView *view)
{
    visit(view, 0);
}

static void activate(TlRowWindow *window, GtkTreeViewColumn *column)
{
    TlTableView *view = TL_TABLE_VIEW(window);
    visit(view, column ? tl_table_view_number_of(column) : view->sorting.column);
}

static gboolean explain_cell(TlTableView *view, int x, int y, gboolean by_key, GtkTooltip *tooltip)
{
    g_autoptr(GtkTreePath) path = NULL;
    GtkTreeViewColumn *column = NULL;
    GtkTreeView *tree = view->window.tree;
    gtk_tree_view_convert_widget_to_bin_window_coords(tree, x, y, &x, &y);
    if (by_key || y < 0 || !gtk_tree_view_get_path_at_pos(tree, x, y, &path, &column, NULL, NULL))
        return FALSE;
    uint64_t row = tl_row_window_first(&view->window) + (guint)*gtk_tree_path_get_indices(path);
    int number = tl_table_view_number_of(column);
    if (number < 0 || !tl_table_view_row(view, row))
        return FALSE;
    bool is_cut = number == 0 && gtk_tree_view_column_get_width(column) < view->name_width;
    g_autofree char *name = is_cut ? tl_table_view_cell_text(view, row, 0) : NULL;
    const char *text = number == 0 ? name
                       : tl_table_view_row(view, row)[number].is_lower_bound
                           ? _("The trace tells only a part of this")
                       : place_at(view, row, number) ? _("A double click goes to this moment")
                                                     : NULL;
    gtk_tooltip_set_text(tooltip, text);
    gtk_tree_view_set_tooltip_cell(tree, tooltip, path, column, NULL);
    return text != NULL;
}

static void copy_row(TlRowWindow *window)
{
    TlTableView *view = TL_TABLE_VIEW(window);
    if (tl_table_view_row(view, window->cursor))
        tl_table_copy_row(GTK_WIDGET(view), view->order, window->cursor);
}

static void copy_table(TlTableView *view, GtkWidget *item)
{
    if (view->order)
        tl_table_copy(&view->copying, GTK_WIDGET(view), view->order, tl_table_view_number_of(item) > 0);
}

static void visit_item(TlTableView *view, GtkWidget *item)
{
    if (view->order && (size_t)tl_table_view_number_of(item) < view->order->table.n_columns)
        visit(view, tl_table_view_number_of(item));
}

static void add_item(TlTableView *view, GtkWidget *menu, const char *label, GCallback run, size_t number)
{
    GtkWidget *item = gtk_menu_item_new_with_mnemonic(label);
    tl_table_view_set_number(item, number);
    g_signal_connect_object(item, "activate", run, view, G_CONNECT_SWAPPED);
    gtk_container_add(GTK_CONTAINER(menu), item);
}

void tl_table_view_show_menu(TlTableView *view, GtkWidget *widget, const GdkEvent *event)
{
    GtkWidget *menu = gtk_menu_new();
    add_item(view, menu, _("Copy _Table"), G_CALLBACK(copy_table), false);
    add_item(view, menu, _("Copy Table as _CSV"), G_CALLBACK(copy_table), true);
    add_item(view, menu, _("Copy _Row"), G_CALLBACK(copy_row), 0);
    for (size_t i = 0; widget == GTK_WIDGET(view) && view->order && i < view->order->table.n_columns; i++) {
        if (!place_at(view, view->window.cursor, (int)i))
            continue;
        if (i == 0)
            gtk_container_add(GTK_CONTAINER(menu), gtk_separator_menu_item_new());
        /* Translators: the title of a column, as in "Go to: Worst latency" */
        g_autofree char *label = g_strdup_printf(_("Go to: %s"), _(view->order->table.columns[i].title));
        add_item(view, menu, label, G_CALLBACK(visit_item), i);
    }
    g_signal_emit_by_name(view, "menu", menu);
    tl_widget_pop_up(widget, menu, event);
}

static void show_menu(TlRowWindow *window, const GdkEvent *event)
{
    tl_table_view_show_menu(TL_TABLE_VIEW(window), GTK_WIDGET(window), event);
}

static void destroy(GtkWidget *widget)
{
    TlTableView *view = TL_TABLE_VIEW(widget);
    tl_task_cancel(&view->ordering);
    tl_task_cancel(&view->copying);
    g_clear_pointer(&view->order, tl_table_order_unref);
    g_clear_pointer(&view->source, tl_table_source_unref);
    GTK_WIDGET_CLASS(tl_table_view_parent_class)->destroy(widget);
}

static void tl_table_view_class_init(TlTableViewClass *class)
{
    GTK_WIDGET_CLASS(class)->destroy = destroy;
    class->parent_class.read = tl_table_columns_follow_width;
    class->parent_class.moved = announce;
    class->parent_class.activate = activate;
    class->parent_class.show_menu = show_menu;
    class->parent_class.copy = copy_row;
    static const char *const signals[] = {"shown", "picked", "changed"};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        g_signal_new(signals[i], TL_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("menu", TL_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 GTK_TYPE_WIDGET);
}

static void tl_table_view_init(TlTableView *view)
{
    GtkTreeView *tree = view->window.tree;
    gtk_widget_set_has_tooltip(GTK_WIDGET(tree), TRUE);
    g_signal_connect_swapped(tree, "query-tooltip", G_CALLBACK(explain_cell), view);
    tl_table_columns_init(view);
}

TlTableView *tl_table_view_new(TlSession *session, const char *name_for_reader)
{
    TlTableView *view = g_object_new(TL_TYPE_TABLE_VIEW, NULL);
    view->session = session;
    tl_widget_set_name_for_reader(GTK_WIDGET(view->window.tree), name_for_reader);
    return view;
}
