#include "support/diagnostics.h"
#include "support/fixtures.h"
#include "support/suite.h"
#include "writers/cpel-writer.h"

#include <unistd.h>

/* The codes 1, 2 and 105. */
static const char *write_log(TlScratch *scratch)
{
    const char *path = tl_scratch_path(scratch, "log");
    TlOutput *output = tl_output_new(path, true);
    tl_output_number(output, 3, 4);
    tl_cpel_write_entry(output, 400, 7, 1, 10);
    tl_cpel_write_entry(output, 800, 7, 2, 11);
    tl_cpel_write_entry(output, 1000, 8, 105, 12);
    ck_assert(tl_output_close(output, NULL));
    return path;
}

static const char *write_text(TlScratch *scratch, const char *name, const char *text)
{
    return tl_scratch_write(scratch, name, text, strlen(text));
}

static void assert_listing(TlScratch *scratch, const char *pointdefs, const char *expected)
{
    const TlLoadOptions options = {.pointdefs = pointdefs, .ticks_per_us = 400};
    g_autoptr(TlTrace) trace = tl_test_open(write_log(scratch), &options);
    tl_assert_text(tl_test_listing(trace), expected);
}

START_TEST(test_without_definitions)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(TlTrace) trace = tl_test_open(write_log(scratch), NULL);
    ck_assert_str_eq(trace->format_name, "Gist");
    tl_assert_text(tl_test_listing(trace), "400|7|E1|\n800|7|E2|\n1000|8|E105|\n");
}
END_TEST

START_TEST(test_which_lines_count)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *header = write_text(scratch, "points.h",
                                    " #define INDENTED 1 /* no */\n#define BARE 1\n#define HEX 0x1 /* no */\n"
                                    "#define HUGE 4294967297 /* no */\n"
                                    "#define\tRX\t1\t/* rx packet : len=%u and a remark */\n"
                                    "#define AGAIN 1 /* no */\n#define BUSY 2 /*100%d busy*/\n"
                                    "#define ADD EV_NUM( 105 ) /* add:%x*/");
    assert_listing(scratch, header, "1000|7|rx packet|len=10\n2000|7|100%d busy|\n2500|8|add|c\n");
}
END_TEST

START_TEST(test_headers_saved_on_windows)
{
    const char *text = "\xef\xbb\xbf#define A 1 /* caf\xc3\xa9: %d\r\n#define B 2 /* b\r\n";
    const char *expected = "1000|7|caf\xc3\xa9|10\n2000|7|b|\n2500|8|E105|\n";
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    assert_listing(scratch, write_text(scratch, "utf-8.h", text), expected);
    size_t size;
    g_autofree char *wide = g_convert(text, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
    assert_listing(scratch, tl_scratch_write(scratch, "utf-16.h", wide, size), expected);
}
END_TEST

START_TEST(test_a_stray_nul_hides_nothing)
{
    static const char text[] = "/* points */\0\n#define B 2 /* b */\n";
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    assert_listing(scratch, tl_scratch_write(scratch, "points.h", text, sizeof text),
                   "1000|7|E1|\n2000|7|b|\n2500|8|E105|\n");
}
END_TEST

START_TEST(test_index_file)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    write_text(scratch, "vpn/points.h", "#define UP EV_NUM(5) /* up: %d */\n#define FIXED 2 /* fixed */\n");
    const char *index = write_text(scratch, "index.h",
                                   "#define OWN 1 /* ignored */\n#define GONE 50 /* pointdefs: gone.h */\n"
                                   "#define VPN 100 /* pointdefs: vpn/points.h */\n");
    assert_listing(scratch, index, "1000|7|E1|\n2000|7|fixed|\n2500|8|up|12\n");
}
END_TEST

START_TEST(test_missing_definitions_are_an_error)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const TlLoadOptions options = {.pointdefs = tl_scratch_path(scratch, "gone.h")};
    g_autoptr(GError) error = NULL;
    ck_assert(!tl_trace_open(write_log(scratch), &options, NULL, &error));
    ck_assert(strstr(error->message, "gone.h"));
}
END_TEST

START_TEST(test_a_cut_log_needs_definitions)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = write_log(scratch);
    ck_assert_int_eq(truncate(path, 50), 0);
    ck_assert(!tl_trace_open(path, NULL, NULL, NULL));
    const TlLoadOptions options = {.pointdefs = write_text(scratch, "points.h", "#define A 1 /* a */")};
    g_autoptr(TlTrace) trace = tl_test_open(path, &options);
    tl_assert_text(tl_test_listing(trace), "400|7|a|\n800|7|E2|\n");
    tl_assert_text(tl_test_diagnostics(trace),
                   "damage@44: The log should hold 3 events, but the file ends after 2.\n");
}
END_TEST

TL_TEST_MAIN("gist", test_without_definitions, test_which_lines_count, test_headers_saved_on_windows,
             test_a_stray_nul_hides_nothing, test_index_file, test_missing_definitions_are_an_error,
             test_a_cut_log_needs_definitions)
