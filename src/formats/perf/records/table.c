#include "formats/perf/records/table.h"

#include <stdlib.h>

TlPerfTable tl_perf_table_new(guint item_size, GCompareFunc compare)
{
    return (TlPerfTable){g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref), item_size, compare};
}

TlPerfTable tl_perf_table_copy(const TlPerfTable *table)
{
    TlPerfTable copy = tl_perf_table_new(table->item_size, table->compare);
    for (guint i = 0; i < table->runs->len; i++)
        g_ptr_array_add(copy.runs, g_array_ref(table->runs->pdata[i]));
    return copy;
}

void tl_perf_table_clear(TlPerfTable *table)
{
    g_clear_pointer(&table->runs, g_ptr_array_unref);
}

void tl_perf_table_add(TlPerfTable *table, GArray *items)
{
    if (items->len == 0) {
        g_array_unref(items);
        return;
    }
    GPtrArray *runs = table->runs;
    while (runs->len > 0 && ((const GArray *)runs->pdata[runs->len - 1])->len / 2 <= items->len) {
        g_autoptr(GArray) last = g_ptr_array_steal_index(runs, runs->len - 1);
        g_array_prepend_vals(items, last->data, last->len);
    }
    g_array_sort(items, table->compare);
    g_ptr_array_add(runs, items);
}

const void *tl_perf_table_find(const TlPerfTable *table, const void *wanted)
{
    const void *found = NULL;
    for (guint i = 0; i < table->runs->len && !found; i++) {
        const GArray *run = table->runs->pdata[i];
        found = bsearch(wanted, run->data, run->len, table->item_size, table->compare);
    }
    return found;
}

void tl_perf_table_forget(TlPerfTable *table, uint64_t (*locator_of)(const void *item),
                          uint64_t first_locator)
{
    GArray *kept = g_array_new(FALSE, FALSE, table->item_size);
    for (guint i = 0; i < table->runs->len; i++) {
        const GArray *run = table->runs->pdata[i];
        for (size_t at = 0; at < (size_t)run->len * table->item_size; at += table->item_size) {
            if (locator_of(run->data + at) >= first_locator)
                g_array_append_vals(kept, run->data + at, 1);
        }
    }
    g_ptr_array_set_size(table->runs, 0);
    tl_perf_table_add(table, kept);
}

void tl_perf_table_save(const TlPerfTable *table, TlPack *pack)
{
    tl_pack_number(pack, table->runs->len);
    for (guint i = 0; i < table->runs->len; i++)
        tl_pack_array(pack, table->runs->pdata[i]);
}

void tl_perf_table_restore(TlPerfTable *table, TlReader *reader)
{
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--) {
        GArray *run = g_array_new(FALSE, FALSE, table->item_size);
        tl_unpack_array(reader, run);
        reader->overrun |= run->len == 0;
        g_ptr_array_add(table->runs, run);
    }
}
