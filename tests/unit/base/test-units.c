#include "base/text.h"
#include "base/units.h"
#include "support/suite.h"

/* Takes the text. */
static void assert_text(char *text, const char *expected)
{
    ck_assert_str_eq(text, expected);
    g_free(text);
}

START_TEST(durations_are_written_for_people)
{
    assert_text(tl_units_duration(0), "0 ns");
    assert_text(tl_units_duration(143249), "143.2 µs");
    assert_text(tl_units_duration(999999999), "1 s");
    assert_text(tl_units_exact_duration(-1204000350), "-1.204 000 350 s");
    assert_text(tl_units_exact_duration(INT64_MIN), "-9223372036.854 775 808 s");
    assert_text(tl_units_count(1234567), "1,234,567");
    assert_text(tl_units_wall_clock(-1), "1969-12-31 23:59:59.999999999 UTC");
}
END_TEST

START_TEST(durations_are_read_exactly)
{
    int64_t ns = 0;
    ck_assert(tl_units_parse_duration("1790000000.123456789s", &ns, NULL));
    ck_assert_int_eq(ns, INT64_C(1790000000123456789));
    ck_assert(tl_units_parse_duration("-.5 µs", &ns, NULL));
    ck_assert_int_eq(ns, -500);
    const char *const wrong[] = {"", "5", "s", ".s", "1,5s", "1e3ns", "9223372037s"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        ck_assert_msg(!tl_units_parse_duration(wrong[i], &ns, NULL), "%s", wrong[i]);
}
END_TEST

START_TEST(text_is_made_printable_and_sorted_naturally)
{
    assert_text(tl_text_printable("plain text that is long\n\x1b[2J\xff β"),
                "plain text that is long\\n\\x1b[2J\xef\xbf\xbd β");
    ck_assert_int_lt(tl_text_compare_natural("worker 9", "Worker 10"), 0);
    ck_assert_int_lt(tl_text_compare_natural("cpu", "cpu0"), 0);
    ck_assert_int_ne(tl_text_compare_natural("a01", "a1"), 0);
}
END_TEST

TL_TEST_MAIN("units", durations_are_written_for_people, durations_are_read_exactly,
             text_is_made_printable_and_sorted_naturally)
