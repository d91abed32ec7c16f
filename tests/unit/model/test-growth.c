/* Every snapshot of a growing trace against the same records loaded at once. */
#include "model/growth.h"
#include "support/fixtures.h"
#include "support/following.h"
#include "support/suite.h"
#include "support/synthetic.h"

#define N_EVENTS 1500
#define N_THREADS 6

static void check_summaries(const TlIndex *index)
{
    for (size_t track = 0; track < index->n_tracks; track++) {
        TlCursor cursor = tl_index_cursor(index, track, 0);
        uint64_t rank = 0;
        uint64_t n_events = 0;
        for (TlEntry entry; tl_cursor_next(&cursor, &entry); rank++) {
            if (tl_index_rank_of(index, track, entry) != rank ||
                tl_index_get(index, track, rank).locator != entry.locator)
                ck_abort_msg("rank %" G_GUINT64_FORMAT " of track %zu", rank, track);
            n_events += index->type_is_event[entry.type];
        }
        ck_assert_uint_eq(tl_index_count(index, track), rank);
        ck_assert_uint_eq(tl_index_event_count(index, track), n_events);
    }
}

static void check_change(const TlGrouping *grouping, size_t track, const TlGrouping *earlier,
                         TlTrackChange change)
{
    TlCursor now = tl_index_cursor(grouping->index, track, 0);
    TlCursor then =
        change.earlier == TL_NEW_TRACK ? (TlCursor){0} : tl_index_cursor(earlier->index, change.earlier, 0);
    for (uint64_t same = 0;; same++) {
        TlEntry one = {.time = INT64_MAX};
        TlEntry other = one;
        bool has_one = tl_cursor_next(&now, &one);
        bool has_other = tl_cursor_next(&then, &other);
        if (has_one && has_other && one.locator == other.locator && one.time == other.time)
            continue;
        ck_assert_uint_eq(change.kept, same);
        ck_assert_int_eq(change.changed_from, MIN(one.time, other.time));
        return;
    }
}

static void check_snapshot(TlTrace *snapshot, TlTrace *earlier, const TlSynthetic *so_far, void *data)
{
    char **earlier_listing = data;
    g_autoptr(TlTrace) whole = tl_synthetic_trace(so_far);
    tl_test_assert_same_trace(snapshot, whole);
    check_summaries(snapshot->grouping->index);
    if (earlier) {
        g_autofree char *listing = tl_test_listing(earlier);
        ck_assert(g_str_equal(listing, *earlier_listing));
        ck_assert(tl_trace_continues(snapshot, earlier) && !tl_trace_continues(earlier, snapshot));
        ck_assert(!tl_trace_continues(snapshot, whole));
        g_autofree TlTrackChange *changes = tl_grouping_compare(snapshot->grouping, earlier->grouping);
        for (size_t track = 0; track < snapshot->grouping->n_tracks; track++)
            check_change(snapshot->grouping, track, earlier->grouping, changes[track]);
    }
    g_free(*earlier_listing);
    *earlier_listing = tl_test_listing(snapshot);
}

START_TEST(test_snapshots_equal_whole_loads_with_late_events_forks_and_losses)
{
    static const char *const names[] = {"ann", "bob", "cy"};
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) array = tl_synthetic_random_events(seed, N_EVENTS, N_THREADS);
        TlSyntheticEvent *events = (TlSyntheticEvent *)array->data;
        for (size_t i = 0; i < N_EVENTS; i++)
            events[i].key = tl_track_key(TL_TRACK_THREAD, tl_track_key_id(events[i].key) + 1);
        TlThreadChange changes[20];
        TlLoss losses[G_N_ELEMENTS(changes)];
        for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
            int64_t time = events[g_rand_int_range(random, 0, N_EVENTS)].time;
            int tid = g_rand_int_range(random, 0, N_THREADS) + 1;
            changes[i] = (TlThreadChange){
                TL_THREAD_FORKED, time, i, (TlThreadId)tid, tid, tid, 0, names[i % 3], SIZE_MAX, false, 0};
            losses[i] = (TlLoss){time, time, time, (int64_t)i, i + 1, 0, false};
        }
        g_autofree char *listing = NULL;
        tl_synthetic_follow(&(TlSynthetic){events, N_EVENTS, 100, changes, G_N_ELEMENTS(changes), losses,
                                           G_N_ELEMENTS(losses), .meta_name = "type 7"},
                            seed, 0, check_snapshot, &listing);
    }
}

#define KEEP 1000

static void check_kept(TlTrace *snapshot, TlTrace *earlier, const TlSynthetic *so_far, void *data)
{
    unsigned *n_drops = data;
    *n_drops += earlier && !tl_trace_continues(snapshot, earlier);
    ck_assert(snapshot->has_dropped == (*n_drops > 0));
    g_autoptr(TlTrace) whole = tl_synthetic_trace(so_far);
    g_autofree char *all = tl_test_listing(whole);
    g_autofree char *kept = tl_test_listing(snapshot);
    ck_assert(g_str_has_suffix(all, kept));
    ck_assert_int_le(snapshot->begin, MAX(snapshot->end - KEEP, whole->begin) + 10);
    ck_assert_int_ge(snapshot->begin, earlier ? earlier->end - 2 * (int64_t)KEEP : 0);
}

START_TEST(test_dropping_keeps_the_newest_entries_under_their_names)
{
    g_autofree TlSyntheticEvent *events = g_new(TlSyntheticEvent, N_EVENTS);
    for (int i = 0; i < N_EVENTS; i++)
        events[i] = (TlSyntheticEvent){100 + 10 * (int64_t)i, tl_track_key(TL_TRACK_THREAD, 7), "tick", i, 0};
    const TlThreadChange named = {TL_THREAD_NAMED, 50, 0, 7, 7, 7, 0, "server", SIZE_MAX, false, 0};
    unsigned n_drops = 0;
    tl_synthetic_follow(&(TlSynthetic){events, N_EVENTS, .changes = &named, .n_changes = 1}, 1, KEEP,
                        check_kept, &n_drops);
    ck_assert_uint_ge(n_drops, 4);
}

TL_TEST_MAIN("growth", test_snapshots_equal_whole_loads_with_late_events_forks_and_losses,
             test_dropping_keeps_the_newest_entries_under_their_names)
