/* The inside of a table view, shared by its two files. table-columns.c makes the columns, gives them their
 * widths and draws their cells and bars. Other code uses table-view.h. */
#pragma once

#include "app/widgets/table-view.h"

struct _TlTableView {
    TlRowWindow window;
    TlSession *session;
    TlTableSource *source; /* the latest table, or NULL */
    TlSorting sorting;     /* the latest choice */
    TlTableOrder *order;   /* what is shown: of the same columns, but older while there is a task; or NULL */
    TlTask *ordering, *copying;
    int name_width, fitted_to; /* what the names need, and the widget's width when they were last fitted */
};

/* The column's number in the table, or -1 for the filler. */
static inline int tl_table_view_number_of(void *object)
{
    return GPOINTER_TO_INT(g_object_get_data(object, "number")) - 1;
}

static inline void tl_table_view_set_number(void *object, size_t number)
{
    g_object_set_data(object, "number", GINT_TO_POINTER((int)number + 1));
}

/* Or NULL. */
static inline const TlCell *tl_table_view_row(const TlTableView *view, uint64_t row)
{
    return view->order && row < view->order->table.rows->len ? tl_table_row(&view->order->table, row) : NULL;
}

static inline char *tl_table_view_cell_text(const TlTableView *view, uint64_t row, int column)
{
    const TlCell *cells = tl_table_view_row(view, row);
    return cells ? tl_cell_text(&cells[column], view->order->table.columns[column].kind,
                                tl_timeline_start(view->order->timeline))
                 : g_strdup("");
}

void tl_table_columns_init(TlTableView *view);

/* `clicked` is called with the column and the view. */
void tl_table_columns_add(TlTableView *view, const TlTable *table, GCallback clicked);

/* After `order` has changed: hides the empty columns, and measures the others. */
void tl_table_columns_fit(TlTableView *view);

/* For TlRowWindowClass's `read`. */
void tl_table_columns_follow_width(TlRowWindow *window, uint64_t first, size_t count);
