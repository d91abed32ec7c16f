#include "base/pace.h"
#include "support/suite.h"

#define SECOND_US INT64_C(1000000)
#define GIGABYTE UINT64_C(1000000000)

static void assert_text(TlPace *pace, const TlProgress *progress, int64_t now_us, const char *expected)
{
    tl_pace_look(pace, progress, now_us);
    g_autofree char *text = tl_pace_describe(pace);
    ck_assert_str_eq(text, expected);
}

START_TEST(rate_and_time_left_follow_the_phase)
{
    TlProgress progress = {0};
    TlPace pace = {0};
    assert_text(&pace, &progress, 0, "Working");
    tl_progress_begin_reading(&progress, "Reading", 20 * GIGABYTE);
    tl_progress_advance(&progress, GIGABYTE);
    assert_text(&pace, &progress, SECOND_US, "Reading · 5%");
    tl_progress_advance(&progress, 4 * GIGABYTE);
    assert_text(&pace, &progress, 3 * SECOND_US, "Reading · 25% · 2.0 GB/s · 8 s left");
    assert_text(&pace, &progress, 41 * SECOND_US, "Reading · 25% · 100 MB/s · 3 min left");

    tl_progress_begin_reading(&progress, "Reading", 0);
    assert_text(&pace, &progress, 50 * SECOND_US, "Reading");
    tl_progress_advance(&progress, 2500000);
    assert_text(&pace, &progress, 51 * SECOND_US, "Reading · 2.5 MB/s");

    tl_progress_begin(&progress, "Sorting", 10);
    assert_text(&pace, &progress, 52 * SECOND_US, "Sorting · 0%");
    tl_progress_advance(&progress, 2);
    assert_text(&pace, &progress, 53 * SECOND_US, "Sorting · 20% · 4 s left");
}

/* Looks at an even load ten times a second, and returns the sum of its previews' shares. */
static double preview_load(unsigned seconds, unsigned *first_look)
{
    TlProgress progress = {0};
    TlPace pace = {0};
    double shown = 0;
    double sum = 0;
    tl_progress_begin_reading(&progress, "Reading", 10 * (uint64_t)seconds);
    for (unsigned look = 1; look <= 10 * seconds; look++) {
        tl_progress_advance(&progress, 1);
        tl_pace_look(&pace, &progress, look * SECOND_US / 10);
        double share = tl_pace_preview_share(&pace, shown);
        ck_assert_double_le(share, pace.fraction);
        if (share > 0 && shown == 0)
            *first_look = look;
        shown = MAX(shown, share);
        sum += share;
    }
    return sum;
}

START_TEST(only_a_long_load_is_previewed_and_at_a_bounded_cost)
{
    unsigned first_look = 0;
    ck_assert_double_eq(preview_load(1, &first_look), 0);
    ck_assert_double_eq(preview_load(2, &first_look), 0);
    for (unsigned seconds = 3; seconds < 1000; seconds *= 2) {
        double sum = preview_load(seconds, &first_look);
        ck_assert_double_ge(sum, 1.0 / 8);
        ck_assert_double_lt(sum, 1.0 / 6);
        ck_assert_uint_le(first_look, 10);
    }
}

TL_TEST_MAIN("pace", rate_and_time_left_follow_the_phase, only_a_long_load_is_previewed_and_at_a_bounded_cost)
