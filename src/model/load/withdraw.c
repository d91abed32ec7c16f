/* Taking back what the earlier snapshots of a followed trace were told. */
#include "model/grouping-build.h"
#include "model/index/runs.h"
#include "model/load/load-private.h"

static void empty_builder(TlLoad *load)
{
    tl_index_builder_free(load->builder);
    load->builder = tl_index_builder_new(tl_cache_entries_in_memory(load->cache));
}

static void withdraw_thread_changes(TlLoad *load, TlWithdrawal withdrawal)
{
    /* What holds from the very start comes from no event. */
    int64_t from = MAX(MAX(withdrawal.from, load->kept_from), INT64_MIN + 1);
    tl_threads_withdraw(load->trace->threads, from, withdrawal.first_locator, withdrawal.end_locator);
}

void tl_load_withdraw(TlLoad *load, TlWithdrawal withdrawal)
{
    if (!load->previous)
        return;
    /* After a drop it has the entries that stay. */
    empty_builder(load);
    g_array_append_val(load->withdrawals, withdrawal);
    withdraw_thread_changes(load, withdrawal);
}

void tl_load_withdraw_all(TlLoad *load)
{
    empty_builder(load);
    load->earlier = load->previous = NULL;
    load->trace->reading++;
    g_array_set_size(load->withdrawals, 0);
    g_array_set_size(load->trace->losses, 0);
    g_array_set_size(load->trace->blind_spots, 0);
    withdraw_thread_changes(load, (TlWithdrawal){INT64_MIN, 0, UINT64_MAX});
}

static bool is_withdrawn(const GArray *withdrawals, TlEntry entry)
{
    for (guint i = 0; withdrawals && i < withdrawals->len; i++) {
        const TlWithdrawal *withdrawal = &g_array_index(withdrawals, TlWithdrawal, i);
        if (entry.locator >= withdrawal->first_locator && entry.locator < withdrawal->end_locator)
            return true;
    }
    return false;
}

uint64_t tl_load_copy_entries(TlLoad *load, const TlGrouping *grouping, int64_t from,
                              const GArray *withdrawals)
{
    TlIndexWriter *writer = tl_index_builder_begin_job(load->builder, 0);
    uint64_t first_locator = UINT64_MAX;
    for (size_t track = 0; track < grouping->n_tracks; track++) {
        TlTrackKey key = grouping->tracks[track].key;
        if (tl_track_key_kind(key) == TL_TRACK_LOSS)
            continue;
        TlCursor cursor =
            tl_index_cursor(grouping->index, track, tl_index_rank(grouping->index, track, from));
        for (TlEntry entry; tl_cursor_next(&cursor, &entry);) {
            if (is_withdrawn(withdrawals, entry))
                continue;
            tl_index_writer_add(writer, key, entry.time, entry.type, entry.locator);
            first_locator = MIN(first_locator, entry.locator);
        }
    }
    return first_locator;
}

static bool leave_out_dropped(TlLoad *load, GError **error)
{
    TlTracePrivate *inside = load->trace;
    for (guint i = inside->losses->len; i-- > 0;) {
        if (g_array_index(inside->losses, TlLoss, i).time < load->kept_from)
            g_array_remove_index(inside->losses, i);
    }
    inside->public.types = (const TlEventType *)inside->types->data;
    inside->public.n_types = inside->types->len;
    g_autoptr(TlGrouping) reported =
        tl_grouping_build(load->builder, &inside->public, false, inside->source_class->label_track,
                          inside->source, load->progress, error);
    if (!reported)
        return false;
    empty_builder(load);
    tl_load_copy_entries(load, reported, load->kept_from, NULL);
    return true;
}

/* False unless the withdrawn entries are the latest of all, and leave no track empty. Only then can an
 * analysis tell what has changed: see growth.h. */
static bool shorten_tracks(const TlLoad *load, uint64_t *kept)
{
    const TlGrouping *grouping = load->earlier->grouping;
    int64_t from = INT64_MAX;
    for (guint i = 0; i < load->withdrawals->len; i++)
        from = MIN(from, g_array_index(load->withdrawals, TlWithdrawal, i).from);
    TlEntry last_staying = {.time = INT64_MIN};
    TlEntry first_withdrawn = {.time = INT64_MAX};
    for (size_t track = 0; track < grouping->n_tracks; track++) {
        if (tl_track_key_kind(grouping->tracks[track].key) == TL_TRACK_LOSS)
            continue;
        TlCursor cursor =
            tl_index_cursor(grouping->index, track, tl_index_rank(grouping->index, track, from));
        for (TlEntry entry; tl_cursor_next(&cursor, &entry);) {
            bool goes = is_withdrawn(load->withdrawals, entry);
            kept[track] -= goes;
            if (goes && tl_entry_is_before(entry, first_withdrawn))
                first_withdrawn = entry;
            if (!goes && tl_entry_is_before(last_staying, entry))
                last_staying = entry;
        }
        if (kept[track] == 0)
            return false;
    }
    return tl_entry_is_before(last_staying, first_withdrawn);
}

bool tl_load_apply_withdrawals(TlLoad *load, uint64_t *kept, GError **error)
{
    bool has_withdrawals = load->withdrawals->len > 0;
    if (load->kept_from > INT64_MIN && (has_withdrawals || !load->previous) &&
        !leave_out_dropped(load, error))
        return false;
    if (!has_withdrawals || (load->earlier && shorten_tracks(load, kept)))
        return true;
    tl_load_copy_entries(load, load->previous->grouping, load->earlier ? INT64_MIN : load->kept_from,
                         load->withdrawals);
    load->earlier = NULL;
    return true;
}
