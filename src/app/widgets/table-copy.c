#include "app/widgets/table-copy.h"

#include "export/table-writer.h"

typedef struct {
    TlTableOrder *order;
    bool as_csv;
} Copy;

static void *write_text(void *input, TlProgress *progress G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    const Copy *copy = input;
    GString *text = g_string_new(NULL);
    if (copy->as_csv)
        tl_table_append_csv(text, &copy->order->table);
    else
        tl_table_append_text(text, &copy->order->table, tl_timeline_start(copy->order->timeline));
    return g_string_free(text, FALSE);
}

static void offer_text(void *widget, void *text, const GError *error G_GNUC_UNUSED)
{
    tl_widget_copy_text(widget, text);
}

static void free_copy(void *input)
{
    tl_table_order_unref(((Copy *)input)->order);
    g_free(input);
}

void tl_table_copy(TlTask **slot, GtkWidget *widget, TlTableOrder *order, bool as_csv)
{
    static const TlTaskClass task_class = {write_text, offer_text, free_copy, g_free};
    Copy *copy = g_new(Copy, 1);
    *copy = (Copy){tl_table_order_ref(order), as_csv};
    tl_task_start(slot, &task_class, copy, widget);
}

void tl_table_copy_row(GtkWidget *widget, const TlTableOrder *order, size_t row)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, order->table.rows->pdata[row]);
    TlTable single = order->table;
    single.rows = rows;
    g_autoptr(GString) text = g_string_new(NULL);
    tl_table_append_text(text, &single, tl_timeline_start(order->timeline));
    tl_widget_copy_text(widget, text->str);
}
