#include "base/error.h"
#include "formats/cpel/clock.h"
#include "support/diagnostics.h"
#include "support/fixtures.h"
#include "support/suite.h"
#include "writers/cpel-writer.h"
#include "writers/recipe.h"

#define GIGAHERTZ 1000000000

typedef struct {
    TlScratch *scratch;
    const char *path;
    TlCpelWriter *writer;
    TlTrace *trace;
} File;

static File begin_file(bool big_endian)
{
    File file = {.scratch = tl_scratch_new()};
    file.path = tl_scratch_path(file.scratch, "trace");
    file.writer = tl_cpel_writer_new(file.path, big_endian);
    return file;
}

static TlTrace *open_file(File *file)
{
    ck_assert(tl_cpel_writer_finish(file->writer, NULL));
    return file->trace = tl_test_open(file->path, NULL);
}

static void clear_file(File *file)
{
    tl_trace_unref(file->trace);
    tl_scratch_free(file->scratch);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(File, clear_file)

static void assert_label(const char *format, uint32_t datum, const char *expected)
{
    g_auto(File) file = begin_file(true);
    ck_assert_uint_eq(tl_cpel_writer_string(file.writer, "a %n string"), 11);
    tl_cpel_writer_define_symbol(file.writer, 0x2000, "ip4_rewrite");
    tl_cpel_writer_define_symbol(file.writer, 0x1000, "ip4_lookup");
    tl_cpel_writer_define_event(file.writer, 1, "e", format);
    tl_cpel_writer_begin_events(file.writer, GIGAHERTZ);
    tl_cpel_writer_event(file.writer, 0, 0, 1, datum);
    g_autofree char *line = g_strconcat("0|0|e|", expected, "\n", NULL);
    tl_assert_text(tl_test_listing(open_file(&file)), line);
}

START_TEST(test_strings_and_symbols)
{
    assert_label("%s|%.3s|%-13s|%5.1s", 11, "a %n string|a %|a %n string  |    a");
    assert_label("%s", 100000, "<no string 100000>");
    assert_label("%k", 0x101c, "ip4_lookup+0x1c");
    assert_label("%12k", 0x2000, " ip4_rewrite");
    assert_label("%k", 0x1f0, "0x1f0");
    assert_label("0x%08x(%ld) 100%% %c", 0x141, "0x00000141(321) 100% A");
    assert_label("[%c]", 0x100, "[]");
}
END_TEST

START_TEST(test_unsafe_formats_are_copied)
{
    assert_label("%n %*d %1$s %f %", 7, "%n %*d %1$s %f %");
    g_autofree char *capped = g_strdup_printf("%256d", 7);
    assert_label("%99999999999999999999d", 7, capped);
}
END_TEST

START_TEST(test_integers_agree_with_c)
{
    static const uint32_t values[] = {0, 1, 42, 0x7fffffff, 0x80000000, 0xfffffffb, 0xdeadbeef};
    static const char *const sizes[] = {"", "1", "6", "14", ".0", ".", ".5", "9.3", "3.12", "80.70"};
    uint64_t random = 1;
    g_auto(File) file = begin_file(true);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (uint32_t code = 0; code < 3000; code++) {
        g_autoptr(GString) format = g_string_new("%");
        for (const char *flag = "-+ #0"; *flag; flag++)
            g_string_append_len(format, flag, tl_random_below(&random, 3) == 0);
        g_string_append(format, sizes[tl_random_below(&random, G_N_ELEMENTS(sizes))]);
        g_string_append_c(format, "diuoxX"[tl_random_below(&random, 6)]);
        tl_cpel_writer_define_event(file.writer, code, "e", format->str);
        g_string_append_printf(expected, "%u|0|e|", code);
        g_string_append_printf(expected, format->str, values[code % G_N_ELEMENTS(values)]);
        g_string_append_c(expected, '\n');
    }
    tl_cpel_writer_begin_events(file.writer, GIGAHERTZ);
    for (uint32_t code = 0; code < 3000; code++)
        tl_cpel_writer_event(file.writer, code, 0, code, values[code % G_N_ELEMENTS(values)]);
    tl_assert_text(tl_test_listing(open_file(&file)), expected->str);
}
END_TEST

START_TEST(test_clock_agrees_with_division)
{
    uint64_t random = 2;
    for (unsigned i = 0; i < 200000; i++) {
        const uint64_t rate = 1 + (tl_random_next(&random) >> (2 + i % 62));
        const TlCpelClock clock = tl_cpel_clock(rate);
        uint64_t ticks = tl_random_next(&random) >> tl_random_below(&random, 64);
        ticks = MIN(ticks, clock.max_ticks);
        ticks -= i % 3 ? 0 : ticks % rate; /* whole seconds, where a short estimate shows */
        ck_assert_int_eq(tl_cpel_clock_ns(&clock, ticks), (int64_t)((__uint128_t)ticks * GIGAHERTZ / rate));
        ck_assert((__uint128_t)clock.max_ticks * GIGAHERTZ / rate <= INT64_MAX);
    }
}
END_TEST

static void assert_definitions_and_defaults(bool big_endian)
{
    g_auto(File) file = begin_file(big_endian);
    tl_cpel_writer_define_event(file.writer, 0, "first", NULL);
    tl_cpel_writer_define_event(file.writer, 0, "second", "%d");
    tl_cpel_writer_define_event(file.writer, 70000, NULL, "%u");
    tl_cpel_writer_define_track(file.writer, 412, "bgpd(%d)");
    tl_cpel_writer_begin_events(file.writer, 2400000000U);
    tl_cpel_writer_event(file.writer, UINT64_C(24) << 56, 412, 0, 5);
    tl_cpel_writer_event(file.writer, 5, UINT32_MAX, UINT32_MAX, 5);
    tl_cpel_writer_event(file.writer, 5, 412, 70000, 5);
    TlTrace *trace = open_file(&file);
    tl_assert_text(tl_test_listing(trace),
                   "2|4294967295|E-1|\n2|bgpd(412)|E70000|5\n720575940379279360|bgpd(412)|first|\n");
    tl_assert_text(tl_test_diagnostics(trace), "");
    tl_assert_text(tl_test_property(trace, "Date"), "2026-03-01 12:00:00 UTC");
    tl_assert_text(tl_test_property(trace, "Clock rate"), "2,400,000,000 ticks per second");
    tl_assert_text(tl_test_property(trace, "Byte order"), big_endian ? "big-endian" : "little-endian");
}

START_TEST(test_definitions_in_both_byte_orders)
{
    assert_definitions_and_defaults(true);
    assert_definitions_and_defaults(false);
}
END_TEST

START_TEST(test_sections_have_their_own_clocks_and_strings)
{
    static const char *const words[] = {"red", "blue", "red"};
    static const uint32_t rates[] = {400, 10000, 0};
    g_auto(File) file = begin_file(true);
    tl_cpel_writer_raw_section(file.writer, 77, "odd", 3);
    tl_cpel_writer_define_event(file.writer, 2, "is %s", "%s");
    tl_cpel_writer_define_track(file.writer, 2, "on %s");
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        tl_cpel_writer_begin_table(file.writer, (char[]){(char)('a' + i), '\0'});
        const uint32_t word = tl_cpel_writer_string(file.writer, words[i]);
        tl_cpel_writer_begin_events(file.writer, rates[i]);
        tl_cpel_writer_event(file.writer, 4, word, word, word);
    }
    TlTrace *trace = open_file(&file);
    tl_assert_text(tl_test_listing(trace),
                   "4|on red|is red|red\n10|on red|is red|red\n400000|on blue|is blue|blue\n");
    ck_assert_uint_eq(trace->grouping->n_tracks, 2);
    g_autofree char *diagnostics = tl_test_diagnostics(trace);
    ck_assert(strstr(diagnostics, "Section 10 has a clock rate of 0"));
    ck_assert(strstr(diagnostics, "note@8: Section 1 has the unknown type 77"));
    ck_assert(!tl_trace_is_damaged(trace));
}
END_TEST

START_TEST(test_the_later_table_of_a_name_counts)
{
    g_auto(File) file = begin_file(true);
    tl_cpel_writer_string(file.writer, "old");
    tl_cpel_writer_define_event(file.writer, 1, "e", "%s");
    tl_cpel_writer_begin_table(file.writer, "FileStrtab");
    const uint32_t word = tl_cpel_writer_string(file.writer, "new");
    tl_cpel_writer_begin_events(file.writer, GIGAHERTZ);
    tl_cpel_writer_event(file.writer, 1, 0, 1, word);
    tl_assert_text(tl_test_listing(open_file(&file)), "1|0|e|new\n");
    g_autofree char *diagnostics = tl_test_diagnostics(file.trace);
    ck_assert(strstr(diagnostics, "A second string table is called \"FileStrtab\""));
}
END_TEST

START_TEST(test_times_beyond_the_range_stop_at_its_end)
{
    g_auto(File) file = begin_file(true);
    tl_cpel_writer_begin_events(file.writer, 10000);
    tl_cpel_writer_event(file.writer, UINT64_MAX, 0, 1, 0);
    tl_assert_text(tl_test_listing(open_file(&file)), "9223372036854775807|0|E1|\n");
    tl_assert_text(tl_test_diagnostics(file.trace),
                   "warning@108: An event's time is beyond 2^63 ns, so it is shown at that limit.\n");
}
END_TEST

START_TEST(test_more_codes_than_types_keep_their_names)
{
    g_auto(File) file = begin_file(true);
    g_autoptr(GString) expected = g_string_new(NULL);
    tl_cpel_writer_begin_events(file.writer, GIGAHERTZ);
    for (uint32_t i = 0; i < TL_MAX_TYPES + 100; i++) {
        tl_cpel_writer_event(file.writer, i, 0, i * 7, 0);
        g_string_append_printf(expected, "%u|0|E%u|\n", i, i * 7);
    }
    g_autofree char *listing = tl_test_listing(open_file(&file));
    ck_assert(g_str_equal(listing, expected->str));
}
END_TEST

START_TEST(test_recognition_needs_more_than_the_first_byte)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    uint64_t random = 3;
    for (unsigned i = 0; i < 300; i++) {
        uint8_t bytes[256] = {i % 2 ? 0x01 : 0x81};
        for (size_t j = 2; j < sizeof bytes; j++)
            bytes[j] = (uint8_t)tl_random_below(&random, i % 3 ? 256 : 3);
        g_autoptr(GError) error = NULL;
        ck_assert(
            !tl_trace_open(tl_scratch_write(scratch, "noise", bytes, sizeof bytes), NULL, NULL, &error));
        ck_assert(g_error_matches(error, TL_ERROR, TL_ERROR_FOREIGN));
    }
}
END_TEST

TL_TEST_MAIN("cpel", test_strings_and_symbols, test_unsafe_formats_are_copied, test_integers_agree_with_c,
             test_clock_agrees_with_division, test_definitions_in_both_byte_orders,
             test_sections_have_their_own_clocks_and_strings, test_the_later_table_of_a_name_counts,
             test_times_beyond_the_range_stop_at_its_end, test_more_codes_than_types_keep_their_names,
             test_recognition_needs_more_than_the_first_byte)
