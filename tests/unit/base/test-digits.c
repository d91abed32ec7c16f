#include "base/text.h"
#include "support/suite.h"

#include <inttypes.h>

static void assert_like_printf(uint64_t value, int digits)
{
    g_autoptr(GString) out = g_string_new(NULL);
    tl_text_append_uint(out, value);
    tl_text_append_digits(out, value, 10, digits);
    tl_text_append_digits(out, value, 16, digits);
    tl_text_append_digits(out, value, 8, digits);
    tl_text_append_hex(out, value);
    g_autofree char *expected =
        g_strdup_printf("%" PRIu64 "%0*" PRIu64 "%0*" PRIx64 "%0*" PRIo64 "0x%" PRIx64, value, digits, value,
                        digits, value, digits, value, value);
    if (!g_str_equal(out->str, expected))
        ck_abort_msg("%s is not %s", out->str, expected);
}

START_TEST(test_digits_agree_with_printf)
{
    for (int digits = 0; digits <= 64; digits++) {
        assert_like_printf(UINT64_MAX, digits);
        for (uint64_t power = 1, i = 0; i < 20; power *= 10, i++) {
            assert_like_printf(power - 1, digits);
            assert_like_printf(power, digits);
        }
    }
    /* Every value of a group of four digits, in both places. */
    for (uint64_t group = 0; group < 10000; group++)
        assert_like_printf(group * 10001, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        uint64_t high = g_rand_int(random);
        assert_like_printf((high << 32 | g_rand_int(random)) >> i % 64, i % 23);
    }
}
END_TEST

START_TEST(test_plain_text_ends_at_any_place)
{
    for (size_t length = 0; length < 40; length++) {
        for (size_t end = 0; end <= length; end++) {
            g_autofree char *text = g_strnfill(length, '~');
            text[end] = "\x1f\x7f\x80\xff"[(length + end) % 4];
            ck_assert_uint_eq(tl_text_count_plain(text, length), end);
        }
    }
}
END_TEST

START_TEST(test_short_reals_agree_with_printf)
{
    static const double scales[] = {1, 10, 1e3, 1e6, 1e7, -1e2, -1e5, 1e-3};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < 20000; i++) {
        double value =
            (g_rand_int(random) >> g_rand_int_range(random, 0, 32)) / scales[i % G_N_ELEMENTS(scales)];
        char expected[G_ASCII_DTOSTR_BUF_SIZE];
        tl_text_append_real(g_string_truncate(text, 0), value);
        ck_assert(g_ascii_strtod(text->str, NULL) == value);
        if (g_ascii_strtod(g_ascii_formatd(expected, sizeof expected, "%.15g", value), NULL) == value)
            ck_assert_str_eq(text->str, expected);
    }
}
END_TEST

TL_TEST_MAIN("digits", test_digits_agree_with_printf, test_plain_text_ends_at_any_place,
             test_short_reals_agree_with_printf)
