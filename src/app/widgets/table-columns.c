#include "app/widgets/table-columns.h"

#include <math.h>

#define MEASURED_ROWS 40
#define MEASURED_CHARACTERS 100
#define CELL_PADDING 6
#define LEAST_NAME_WIDTH 140
#define MOST_TEXT_WIDTH 420
#define N_IMPORTANT_COLUMNS 4 /* after the name, which gives way to them */
#define FILLER_WIDTH 16
#define LEAST_BAR_WIDTH 32
#define MOST_BAR_WIDTH 360
#define BAR_HEIGHT 9

static bool is_noise(const TlTableView *view, uint64_t row)
{
    const TlCell *cells = tl_table_view_row(view, row);
    int column = cells ? tl_table_find_column(&view->order->table, "within_noise") : -1;
    return column >= 0 && cells[column].integer;
}

static void fill_cell(GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model,
                      GtkTreeIter *iter, void *view)
{
    uint64_t row = tl_row_window_first(view) + tl_row_window_line(model, iter);
    g_autofree char *text = tl_table_view_cell_text(view, row, tl_table_view_number_of(column));
    bool stands_out = tl_table_view_row(view, row) && tl_table_view_row(view, row)->stands_out;
    g_object_set(cell, "text", text, "weight", stands_out ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL,
                 "sensitive", !is_noise(view, row) || row == ((TlRowWindow *)view)->cursor, NULL);
}

/* Measures only the first rows and a bold one, since measuring all would take as long as drawing them. */
static int measure_column(TlTableView *view, GtkTreeViewColumn *column)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(view), NULL);
    int widest = 0;
    for (guint i = 0; i <= MEASURED_ROWS; i++) {
        guint row = i < MEASURED_ROWS ? i : view->order->outstanding;
        if (i == MEASURED_ROWS) {
            g_autoptr(PangoAttrList) bold = pango_attr_list_new();
            pango_attr_list_insert(bold, pango_attr_weight_new(PANGO_WEIGHT_BOLD));
            pango_layout_set_attributes(layout, bold);
        }
        g_autofree char *text = tl_table_view_cell_text(view, row, tl_table_view_number_of(column));
        int width = 0;
        /* A name can be as long as a page. */
        const char *end = g_utf8_offset_to_pointer(text, MIN(g_utf8_strlen(text, -1), MEASURED_CHARACTERS));
        pango_layout_set_text(layout, text, (int)(end - text));
        pango_layout_get_pixel_size(layout, &width, NULL);
        widest = MAX(widest, width);
    }
    int heading = 0;
    gtk_widget_get_preferred_width(gtk_tree_view_column_get_button(column), NULL, &heading);
    return MAX(MIN(widest + 3 * CELL_PADDING, MOST_TEXT_WIDTH), heading + CELL_PADDING);
}

/* Of the first so many columns that show after the name. */
static int width_of_figures(TlTableView *view, int count)
{
    int width = 0;
    g_autoptr(GList) columns = gtk_tree_view_get_columns(view->window.tree);
    for (const GList *link = g_list_next(columns); link; link = link->next) {
        if (gtk_tree_view_column_get_visible(link->data) && count-- > 0)
            width += gtk_tree_view_column_get_fixed_width(link->data);
    }
    return width;
}

int tl_table_view_width(TlTableView *view)
{
    int scrollbar = gtk_widget_get_allocated_width(GTK_WIDGET(view)) -
                    gtk_widget_get_allocated_width(GTK_WIDGET(view->window.tree));
    return view->name_width + width_of_figures(view, G_MAXINT) + MAX(scrollbar, FILLER_WIDTH);
}

static void fit_names(TlTableView *view)
{
    view->fitted_to = gtk_widget_get_allocated_width(GTK_WIDGET(view->window.tree));
    /* A change must not be seen without its noise. */
    int n_important = MAX(N_IMPORTANT_COLUMNS, tl_table_find_column(&view->order->table, "within_noise"));
    int spare = view->fitted_to - width_of_figures(view, n_important);
    gtk_tree_view_column_set_fixed_width(gtk_tree_view_get_column(view->window.tree, 0),
                                         CLAMP(spare, LEAST_NAME_WIDTH, view->name_width));
}

/* A column cannot change its width in the middle of an allocation, so that waits until the rows are read. */
static void resized(TlTableView *view, const GdkRectangle *area)
{
    if (view->order && area->width != view->fitted_to)
        tl_row_window_refresh(&view->window);
}

void tl_table_columns_follow_width(TlRowWindow *window, uint64_t first G_GNUC_UNUSED,
                                   size_t count G_GNUC_UNUSED)
{
    TlTableView *view = TL_TABLE_VIEW(window);
    if (view->order && gtk_widget_get_allocated_width(GTK_WIDGET(window->tree)) != view->fitted_to)
        fit_names(view);
}

static gboolean draw_bars(TlTableView *view, cairo_t *cr)
{
    GtkTreeView *tree = view->window.tree;
    GdkWindow *rows = gtk_tree_view_get_bin_window(tree);
    g_autoptr(GtkTreePath) path = NULL;
    g_autoptr(GtkTreePath) last = NULL;
    if (!view->order || !gtk_cairo_should_draw_window(cr, rows) ||
        !gtk_tree_view_get_visible_range(tree, &path, &last))
        return FALSE;
    gtk_cairo_transform_to_window(cr, GTK_WIDGET(tree), rows);
    cairo_rectangle(cr, 0, 0, gdk_window_get_width(rows), gdk_window_get_height(rows));
    cairo_clip(cr);
    GtkTreeViewColumn *filler = gtk_tree_view_get_column(tree, (int)gtk_tree_view_get_n_columns(tree) - 1);
    TlTheme theme = tl_widget_theme(GTK_WIDGET(tree));
    for (; gtk_tree_path_compare(path, last) <= 0; gtk_tree_path_next(path)) {
        GdkRectangle area;
        gtk_tree_view_get_cell_area(tree, path, filler, &area);
        int room = MIN(area.width - 2 * CELL_PADDING, MOST_BAR_WIDTH);
        uint64_t row = tl_row_window_first(&view->window) + (guint)*gtk_tree_path_get_indices(path);
        if (room < LEAST_BAR_WIDTH || !tl_table_view_row(view, row))
            break;
        int top = area.y + (area.height - BAR_HEIGHT) / 2;
        tl_color_use_alpha(cr, row == view->window.cursor ? 0xffffff : theme.accent, 0.55);
        cairo_rectangle(cr, area.x + CELL_PADDING, top, ceil(room * tl_table_order_bar(view->order, row)),
                        BAR_HEIGHT);
        cairo_fill(cr);
    }
    return FALSE;
}

static void add_column(TlTableView *view, const TlTable *table, size_t number, GCallback clicked)
{
    const TlTableColumn *about = &table->columns[number];
    bool is_text = about->kind == TL_CELL_TEXT;
    double align = is_text ? 0 : 1;
    /* The long names of processes differ at their ends: "python3.10, GPU 1 (1)". */
    bool is_process = is_text && tl_table_find_column(table, "pid") >= 0;
    GtkCellRenderer *cell =
        g_object_new(GTK_TYPE_CELL_RENDERER_TEXT, "xpad", CELL_PADDING, "ypad", 0, "xalign", align,
                     "ellipsize", is_process ? PANGO_ELLIPSIZE_MIDDLE : PANGO_ELLIPSIZE_END, NULL);
    /* A height from the font is worked out again for each weight, and GTK then forgets to align the cell. */
    int height = 0;
    gtk_cell_renderer_get_preferred_height(cell, GTK_WIDGET(view->window.tree), NULL, &height);
    gtk_cell_renderer_set_fixed_size(cell, -1, height);
    g_autoptr(GString) title = g_string_new(_(about->title));
    g_string_replace(title, "_", "__", 0);
    GtkTreeViewColumn *column =
        g_object_new(GTK_TYPE_TREE_VIEW_COLUMN, "title", title->str, "sizing", GTK_TREE_VIEW_COLUMN_FIXED,
                     "alignment", align, "resizable", TRUE, "clickable", TRUE, "visible", number == 0, NULL);
    tl_table_view_set_number(column, number);
    gtk_tree_view_column_pack_start(column, cell, FALSE);
    gtk_cell_area_cell_set(gtk_cell_layout_get_area(GTK_CELL_LAYOUT(column)), cell, "expand", TRUE, NULL);
    gtk_tree_view_column_set_cell_data_func(column, cell, fill_cell, view, NULL);
    g_signal_connect(column, "clicked", clicked, view);
    gtk_tree_view_append_column(view->window.tree, column);
}

void tl_table_columns_add(TlTableView *view, const TlTable *table, GCallback clicked)
{
    g_autoptr(GArray) shown = tl_table_shown_columns(table);
    for (guint i = 0; i < shown->len; i++)
        add_column(view, table, g_array_index(shown, size_t, i), clicked);
    /* Takes the spare width, where the bars go. */
    gtk_tree_view_append_column(view->window.tree,
                                g_object_new(GTK_TYPE_TREE_VIEW_COLUMN, "sizing", GTK_TREE_VIEW_COLUMN_FIXED,
                                             "fixed-width", FILLER_WIDTH, NULL));
}

void tl_table_columns_fit(TlTableView *view)
{
    const TlTableOrder *order = view->order;
    g_autoptr(GList) columns = gtk_tree_view_get_columns(view->window.tree);
    for (const GList *link = columns; link->next; link = link->next) {
        int number = tl_table_view_number_of(link->data);
        g_object_set(link->data, "visible", order->is_used[number], "sort-order",
                     order->sorting.descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING, "sort-indicator",
                     number == order->sorting.column, NULL);
        int width = measure_column(view, link->data);
        if (number == 0)
            view->name_width = MAX(width, LEAST_NAME_WIDTH);
        else
            gtk_tree_view_column_set_fixed_width(link->data, width);
    }
    fit_names(view);
}

void tl_table_columns_init(TlTableView *view)
{
    GtkTreeView *tree = view->window.tree;
    g_signal_connect_swapped(tree, "size-allocate", G_CALLBACK(resized), view);
    g_signal_connect_object(tree, "draw", G_CALLBACK(draw_bars), view, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}
