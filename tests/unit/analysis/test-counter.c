#include "analysis/reported-counters.h"
#include "support/suite.h"
#include "support/synthetic.h"

#include <math.h>

#define WIDTH 150

static bool is_same(double left, double right)
{
    return left == right || (isnan(left) && isnan(right));
}

static void check_query(const TlCounter *counter, int64_t first, int64_t length)
{
    TlColumnScale scale = {first, first + length - 1, 0, WIDTH / (double)length, WIDTH};
    TlCounterColumn columns[WIDTH];
    tl_counter_query(counter, &scale, columns);
    const TlCounterPoint *point = counter->points;
    const TlCounterPoint *end = point + counter->n_points;
    double value = NAN;
    for (; point < end && point->time < first; point++)
        value = point->value;
    const TlCounterPoint *before = first > INT64_MIN ? tl_counter_at(counter, first - 1) : NULL;
    bool right = is_same(before ? before->value : NAN, value);
    for (int column = 0; column < WIDTH; column++) {
        double min = value;
        double max = value;
        for (; point < end && point->time <= scale.last && tl_column_of(&scale, point->time) == column;
             point++) {
            value = point->value;
            min = fmin(min, value);
            max = fmax(max, value);
        }
        right &= is_same(columns[column].min, min) && is_same(columns[column].max, max) &&
                 is_same(columns[column].last, value);
    }
    ck_assert(right);
}

static void check_points(const TlCounter *counter, const GArray *events, const char *name,
                         const TlTrack *track)
{
    double sum = 0;
    size_t count = 0;
    int64_t max = INT64_MIN;
    for (guint i = 0; i < events->len; i++) {
        const TlSyntheticEvent *event = &g_array_index(events, TlSyntheticEvent, i);
        if (g_str_equal(event->name, name) && (!track || event->key == track->key)) {
            sum += (double)(event->value * (event->time & 0xff));
            max = MAX(max, event->value);
            count++;
        }
    }
    ck_assert_uint_eq(counter->n_points, count);
    bool ascends = true;
    for (size_t i = 0; i < count; i++) {
        sum -= counter->points[i].value * (double)(counter->points[i].time & 0xff);
        ascends &= i == 0 || counter->points[i - 1].time <= counter->points[i].time;
    }
    ck_assert(ascends && sum == 0 && counter->max == (double)max);
}

START_TEST(test_counters_agree_with_naive_drawing)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(GArray) events = tl_synthetic_random_events(seed, seed < 2 ? 600000 : 20000, 3);
        g_autoptr(TlTrace) trace = tl_synthetic_trace(
            &(TlSynthetic){.events = (TlSyntheticEvent *)events->data, .n_events = events->len});
        size_t track = seed % 2 ? 0 : TL_ALL_TRACKS;
        g_autoptr(TlCounter) counter =
            tl_counter_new(TL_NO_PAST, trace, trace->grouping, track, 0, "value", NULL, NULL);
        check_points(counter, events, trace->types[0].name, seed % 2 ? trace->grouping->tracks : NULL);
        int64_t whole = trace->end - trace->begin;
        for (int64_t length = whole; length > 0; length /= 3)
            check_query(counter, trace->begin + (whole - length) / 2, length);
    }
}
END_TEST

START_TEST(test_what_is_no_number_makes_no_points)
{
    TlSyntheticEvent event = {5, tl_track_key(TL_TRACK_NAMED, 0), "tick", 1, 0};
    g_autoptr(TlTrace) trace = tl_synthetic_trace(&(TlSynthetic){.events = &event, .n_events = 1});
    g_autoptr(TlCounter) none =
        tl_counter_new(TL_NO_PAST, trace, trace->grouping, TL_ALL_TRACKS, 0, "name", NULL, NULL);
    g_autoptr(TlCounter) one =
        tl_counter_new(TL_NO_PAST, trace, trace->grouping, TL_ALL_TRACKS, 0, "value", NULL, NULL);
    ck_assert(none->n_points == 0 && one->n_points == 1);
    check_query(none, 0, 10);
    check_query(one, 0, 10);
    TlValue infinite = tl_value_real(NULL, INFINITY);
    ck_assert(!tl_counter_value_of(&infinite, &(double){0}));
}
END_TEST

/* Each event reports its `value` under the name of its type, so a rule on that field is the twin. */
START_TEST(reported_counters_agree_with_rules)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(GArray) events = tl_synthetic_random_events(seed, 1000, 4);
        const TlSyntheticEvent *all = (const TlSyntheticEvent *)events->data;
        g_autofree TlSyntheticMeaning *meanings = g_new(TlSyntheticMeaning, events->len);
        for (guint i = 0; i < events->len; i++)
            meanings[i] = (TlSyntheticMeaning){.counters = {{NULL, (double)all[i].value}}, .n_counters = 1};
        g_autoptr(TlTrace) trace = tl_synthetic_trace(&(TlSynthetic){all, events->len, .meanings = meanings});
        g_autoptr(GArray) counters = tl_reported_counters_new(NULL, NULL, trace, NULL, NULL);
        size_t n_points = 0;
        for (guint i = 0; i < counters->len; i++) {
            const TlReportedCounter *found = &g_array_index(counters, TlReportedCounter, i);
            g_autoptr(TlCounter) twin = tl_counter_new(TL_NO_PAST, trace, trace->grouping, found->track,
                                                       found->type, "value", NULL, NULL);
            ck_assert_str_eq(found->name, trace->types[found->type].name);
            ck_assert_uint_eq(found->counter->n_points, twin->n_points);
            ck_assert_mem_eq(found->counter->points, twin->points, twin->n_points * sizeof(TlCounterPoint));
            ck_assert(found->counter->min == twin->min && found->counter->max == twin->max);
            n_points += twin->n_points;
        }
        ck_assert_uint_eq(n_points, events->len);
    }
}
END_TEST

TL_TEST_MAIN("counter", reported_counters_agree_with_rules, test_counters_agree_with_naive_drawing,
             test_what_is_no_number_makes_no_points)
