#include "analysis/type-scan.h"
#include "support/suite.h"
#include "support/synthetic.h"

static void read_locator(TlDecoder *decoder G_GNUC_UNUSED, const TlEventRef *event, void *item,
                         void *data G_GNUC_UNUSED)
{
    *(uint64_t *)item = event->entry.locator;
}

static void keep_event(const TlEventRef *event, const void *item, void *found)
{
    TlEventRef kept = *event;
    kept.entry.locator = *(const uint64_t *)item;
    g_array_append_val(found, kept);
}

START_TEST(test_it_agrees_with_a_merge)
{
    for (uint32_t seed = 0; seed < 24; seed++) {
        g_autoptr(GArray) events = tl_synthetic_random_events(seed, 50000, seed % 3 ? 7 : 300);
        g_autoptr(TlTimeline) timeline = tl_synthetic_timeline(
            &(TlSynthetic){.events = (const TlSyntheticEvent *)events->data, .n_events = events->len});
        TlTrace *trace = timeline->traces[0].trace;
        g_autofree bool *types = g_new(bool, trace->n_types);
        for (size_t type = 0; type < trace->n_types; type++)
            types[type] = (type + seed) % 4 != 0;
        int64_t one = g_array_index(events, TlSyntheticEvent, 5000).time;
        int64_t other = g_array_index(events, TlSyntheticEvent, 40000).time;
        TlScanRange range = {MIN(one, other), MAX(one, other)};
        if (seed % 2)
            range = (TlScanRange){INT64_MIN, INT64_MAX};
        const size_t *track = seed % 5 ? NULL : &(size_t){1};

        g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(TlEventRef));
        TlTypeScan scan = {trace,        trace->grouping, types, track,          "", sizeof(uint64_t),
                           read_locator, keep_event,      found, .range = &range};
        ck_assert(tl_type_scan_run(&scan, NULL, NULL));
        g_autoptr(GArray) all = tl_synthetic_records(timeline, range.from, range.to);
        TlEventRef *expected = (TlEventRef *)all->data;
        size_t count = 0;
        for (guint i = 0; i < all->len; i++) {
            if (types[expected[i].entry.type] && (!track || expected[i].track == *track))
                expected[count++] = expected[i];
        }
        ck_assert_uint_eq(found->len, count);
        tl_synthetic_assert_same((const TlEventRef *)found->data, expected, count);
    }
}
END_TEST

TL_TEST_MAIN("type-scan", test_it_agrees_with_a_merge)
