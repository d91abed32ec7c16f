/* A sorted table that grows in batches, and that is cheap to copy for a snapshot. It is a few sorted arrays,
 * each less than half as long as the one before. They never change, so copies share them. */
#pragma once

#include "base/pack.h"

typedef struct {
    GPtrArray *runs; /* of GArray, none of them empty */
    guint item_size;
    GCompareFunc compare;
} TlPerfTable;

TlPerfTable tl_perf_table_new(guint item_size, GCompareFunc compare);
TlPerfTable tl_perf_table_copy(const TlPerfTable *table);
void tl_perf_table_clear(TlPerfTable *table);

static inline bool tl_perf_table_is_empty(const TlPerfTable *table)
{
    return table->runs->len == 0;
}

/* Takes `items`, which may be in any order. */
void tl_perf_table_add(TlPerfTable *table, GArray *items);

/* An item that compares equal to `wanted`, or NULL. */
const void *tl_perf_table_find(const TlPerfTable *table, const void *wanted);

/* Removes the items whose `locator_of` is below `first_locator`. */
void tl_perf_table_forget(TlPerfTable *table, uint64_t (*locator_of)(const void *item),
                          uint64_t first_locator);

void tl_perf_table_save(const TlPerfTable *table, TlPack *pack);
void tl_perf_table_restore(TlPerfTable *table, TlReader *reader);
