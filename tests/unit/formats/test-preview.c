#include "support/suite.h"
#include "support/workloads.h"

#define N_EVENTS 60000

static GHashTable *list_events(TlTrace *trace)
{
    GHashTable *events = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) records = tl_test_records(trace);
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    for (guint i = 0; i < records->len; i++) {
        TlEventRef record = g_array_index(records, TlEventRef, i);
        const TlEvent *event = tl_decoder_decode(decoder, record.entry, TL_DECODE_LABEL);
        g_hash_table_add(events, g_strdup_printf("%" G_GINT64_FORMAT " %" G_GUINT64_FORMAT
                                                 " %" G_GUINT64_FORMAT " %s %s",
                                                 record.entry.time, (uint64_t)record.entry.locator,
                                                 trace->grouping->tracks[record.track].key, event->name,
                                                 event->label->str));
    }
    return events;
}

static void check_preview(const char *path, const TlTrace *whole, GHashTable *all, double share)
{
    g_autoptr(TlTrace) preview = tl_test_open(path, &(TlLoadOptions){.preview_share = share});
    ck_assert_double_eq(preview->share, share);
    ck_assert(!tl_trace_is_damaged(preview));
    ck_assert_int_eq(preview->begin, whole->begin);
    ck_assert_double_eq_tol((double)preview->n_events / (double)whole->n_events, share, share / 3);

    g_autoptr(GHashTable) events = list_events(preview);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, events);
    for (void *event; g_hash_table_iter_next(&iterator, &event, NULL);)
        ck_assert_msg(g_hash_table_contains(all, event), "%s has no event %s", path, (char *)event);
}

/* Equal locators are what lets a selection or a pin outlive the preview. */
START_TEST(a_preview_is_a_share_of_the_very_same_events)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    for (unsigned number = 0; number < TL_N_WORKLOADS; number++) {
        const char *path = tl_workload_write(scratch, number, N_EVENTS);
        g_autoptr(TlTrace) whole = tl_test_open(path, NULL);
        ck_assert_double_eq(whole->share, 1);
        g_autoptr(GHashTable) all = list_events(whole);
        check_preview(path, whole, all, 1.0 / 32);
        check_preview(path, whole, all, 1.0 / 8);
    }
}

TL_TEST_MAIN("preview", a_preview_is_a_share_of_the_very_same_events)
