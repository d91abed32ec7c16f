/* The index against its twin: an array of the same events, sorted with qsort. */
#include "model/index/density.h"
#include "support/fixtures.h"
#include "support/suite.h"
#include "support/synthetic.h"

#include <math.h>

#define N_SEEDS 60

typedef struct {
    TlTrace *trace;
    GArray *events;
    GRand *random;
} Case;

static Case make_case(uint32_t seed)
{
    GRand *random = g_rand_new_with_seed(seed);
    size_t count = (size_t)g_rand_int_range(random, 1, seed % 7 == 0 ? 60000 : 4000);
    GArray *events = tl_synthetic_random_events(seed, count, seed % 11 == 0 ? 700 : 4);
    TlSynthetic synthetic = {.events = (TlSyntheticEvent *)events->data,
                             .n_events = count,
                             .events_per_job = (size_t)g_rand_int_range(random, 50, 9000)};
    return (Case){tl_synthetic_trace(&synthetic), events, random};
}

static void clear_case(Case *test)
{
    tl_trace_unref(test->trace);
    g_array_unref(test->events);
    g_rand_free(test->random);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, clear_case)

static int compare_entries(const void *left, const void *right)
{
    return tl_entry_is_before(*(const TlEntry *)left, *(const TlEntry *)right) ? -1 : 1;
}

typedef bool (*KeepFunc)(const TlSyntheticEvent *event);

static bool keep_all(const TlSyntheticEvent *event G_GNUC_UNUSED)
{
    return true;
}

static bool has_even_type(const TlSyntheticEvent *event)
{
    return event->name[strlen("type ")] % 2 == 0;
}

static bool has_even_type_and_small_value(const TlSyntheticEvent *event)
{
    return has_even_type(event) && event->value < 5;
}

static GArray *naive_track(const Case *test, size_t track, KeepFunc keep)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(TlEntry));
    for (guint i = 0; i < test->events->len; i++) {
        const TlSyntheticEvent *event = &g_array_index(test->events, TlSyntheticEvent, i);
        if (event->key != test->trace->grouping->tracks[track].key || !keep(event))
            continue;
        TlEntry entry = {event->time, i * TL_SYNTHETIC_STRIDE, 0};
        while (!g_str_equal(test->trace->types[entry.type].name, event->name))
            entry.type++;
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    return entries;
}

static bool same_entry(TlEntry left, TlEntry right)
{
    return left.time == right.time && left.locator == right.locator && left.type == right.type;
}

static void check_ranks(const Case *test, const TlIndex *index, size_t track, const GArray *naive)
{
    const TlEntry *entries = (const TlEntry *)naive->data;
    for (int round = 0; round < 5; round++) {
        uint64_t rank = (uint64_t)g_rand_int_range(test->random, 0, (int)naive->len);
        ck_assert(same_entry(tl_index_get(index, track, rank), entries[rank]));
        ck_assert_uint_eq(tl_index_rank_of(index, track, entries[rank]), rank);

        int64_t time = entries[rank].time + g_rand_int_range(test->random, 0, 2);
        uint64_t before = 0;
        uint64_t up_to = 0;
        for (guint i = 0; i < naive->len; i++) {
            before += entries[i].time < time;
            up_to += entries[i].time <= time;
        }
        ck_assert_uint_eq(tl_index_rank(index, track, time), before);
        ck_assert_uint_eq(tl_index_rank_after(index, track, time), up_to);
    }
}

static void check_density(const Case *test, const TlIndex *index, size_t track, const GArray *naive)
{
    const TlEntry *entries = (const TlEntry *)naive->data;
    int first = g_rand_int_range(test->random, 0, (int)naive->len);
    TlColumnScale scale = {.first = entries[first].time,
                           .last = entries[g_rand_int_range(test->random, first, (int)naive->len)].time,
                           .offset = g_rand_double(test->random),
                           .width = g_rand_int_range(test->random, 2, 400)};
    scale.columns_per_ns = (scale.width - 1) / (double)(scale.last - scale.first + 1);
    g_autofree TlColumn *columns = g_new0(TlColumn, scale.width);
    tl_density_add(index, track, &scale, columns);
    g_autofree TlColumn *exact = g_new0(TlColumn, scale.width);
    tl_density_add_exactly(index, track, &scale, exact);

    g_autofree unsigned *counts = g_new0(unsigned, scale.width + 2);
    g_autofree unsigned *types = g_new0(unsigned, scale.width + 2);
    for (guint i = 0; i < naive->len; i++) {
        if (entries[i].time >= scale.first && entries[i].time <= scale.last) {
            counts[tl_column_of(&scale, entries[i].time) + 1]++;
            types[tl_column_of(&scale, entries[i].time) + 1] |= 1U << entries[i].type;
        }
    }
    double excess = 0;
    for (int x = 1; x <= scale.width; x++) {
        const TlColumn *column = &columns[x - 1];
        excess += (double)column->count - counts[x];
        bool lit_alike = (column->count > 0) == (counts[x] > 0);
        bool type_is_near =
            counts[x] == 0 || (types[x - 1] | types[x] | types[x + 1]) >> tl_column_type(column) & 1;
        bool only_neighbours_trade = fabs(excess) <= (counts[x + 1] ? counts[x] + counts[x + 1] : 0) + 0.5;
        if (!lit_alike || !type_is_near || !only_neighbours_trade)
            ck_abort_msg("column %d has %u events, not %u", x - 1, column->count, counts[x]);
        if (exact[x - 1].count != counts[x] ||
            (counts[x] && !(types[x] >> tl_column_type(&exact[x - 1]) & 1)))
            ck_abort_msg("exact column %d has %u events, not %u, or another type", x - 1, exact[x - 1].count,
                         counts[x]);
    }
}

static void check_index(const Case *test, const TlIndex *index, KeepFunc keep)
{
    uint64_t type_counts[8] = {0};
    for (size_t track = 0; track < tl_index_n_tracks(index); track++) {
        g_autoptr(GArray) naive = naive_track(test, track, keep);
        ck_assert_uint_eq(tl_index_count(index, track), naive->len);
        TlCursor cursor = tl_index_cursor(index, track, 0);
        TlEntry entry;
        for (guint i = 0; i < naive->len; i++) {
            if (!tl_cursor_next(&cursor, &entry) || !same_entry(entry, g_array_index(naive, TlEntry, i)))
                ck_abort_msg("entry %u of track %zu differs", i, track);
            type_counts[entry.type]++;
        }
        ck_assert(!tl_cursor_next(&cursor, &entry));
        if (naive->len > 0) {
            check_ranks(test, index, track, naive);
            check_density(test, index, track, naive);
        }
    }
    for (size_t type = 0; type < test->trace->n_types; type++)
        ck_assert_uint_eq(tl_index_type_count(index, (uint16_t)type), type_counts[type]);
}

START_TEST(index_equals_a_sorted_array)
{
    for (uint32_t seed = 0; seed < N_SEEDS; seed++) {
        g_auto(Case) test = make_case(seed);
        ck_assert_uint_eq(test.trace->n_events, test.events->len);
        check_index(&test, test.trace->grouping->index, keep_all);
    }
}
END_TEST

/* Enough jobs and events that its sorting and its summary are shared among the cores. */
START_TEST(one_long_track_equals_a_sorted_array)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        GArray *events = tl_synthetic_random_events(seed, 150000, 1);
        TlSynthetic synthetic = {.events = (TlSyntheticEvent *)events->data,
                                 .n_events = events->len,
                                 .events_per_job = seed % 2 ? 40 : 300};
        g_auto(Case) test = {tl_synthetic_trace(&synthetic), events, g_rand_new_with_seed(seed)};
        check_index(&test, test.trace->grouping->index, keep_all);
    }
}
END_TEST

static uint32_t select_small_values(const TlEntry *entries, unsigned count, size_t track G_GNUC_UNUSED,
                                    unsigned worker G_GNUC_UNUSED, void *events)
{
    uint32_t mask = 0;
    for (unsigned i = 0; i < count; i++) {
        uint64_t at = entries[i].locator / TL_SYNTHETIC_STRIDE;
        mask |= (uint32_t)(g_array_index((GArray *)events, TlSyntheticEvent, at).value < 5) << i;
    }
    return mask;
}

START_TEST(parts_equal_a_filtered_array)
{
    for (uint32_t seed = 0; seed < N_SEEDS; seed++) {
        g_auto(Case) test = make_case(seed);
        bool keep[8];
        for (size_t type = 0; type < test.trace->n_types; type++)
            keep[type] = has_even_type(&(TlSyntheticEvent){.name = test.trace->types[type].name});
        g_autoptr(TlIndex) part = tl_index_select_types(test.trace->grouping->index, keep, NULL, NULL);
        check_index(&test, part, has_even_type);
        g_autoptr(TlIndex) part_of_part = tl_index_select(part, select_small_values, test.events, NULL, NULL);
        check_index(&test, part_of_part, has_even_type_and_small_value);
    }
}
END_TEST

START_TEST(merging_gives_time_order_then_file_order)
{
    for (uint32_t seed = 0; seed < N_SEEDS; seed++) {
        g_auto(Case) test = make_case(seed);
        g_autoptr(GArray) records = tl_test_records(test.trace);
        ck_assert_uint_eq(records->len, test.events->len);
        const TlEventRef *all = (const TlEventRef *)records->data;
        for (guint i = 1; i < records->len; i++) {
            if (!tl_entry_is_before(all[i - 1].entry, all[i].entry))
                ck_abort_msg("seed %u: record %u is out of order", seed, i);
        }
        ck_assert_int_eq(test.trace->begin, all[0].entry.time);
        ck_assert_int_eq(test.trace->end, all[records->len - 1].entry.time);
    }
}
END_TEST

START_TEST(an_entry_costs_less_than_16_bytes)
{
    g_autoptr(GArray) events = tl_synthetic_random_events(9, 1000000, 500);
    TlSynthetic synthetic = {
        .events = (TlSyntheticEvent *)events->data, .n_events = events->len, .events_per_job = 250000};
    g_autoptr(TlTrace) trace = tl_synthetic_trace(&synthetic);
    ck_assert_uint_lt(tl_index_memory(trace->grouping->index), 16 * trace->n_events);
}
END_TEST

TL_TEST_MAIN("index", index_equals_a_sorted_array, one_long_track_equals_a_sorted_array,
             parts_equal_a_filtered_array, merging_gives_time_order_then_file_order,
             an_entry_costs_less_than_16_bytes)
