#include "model/timeline.h"
#include "support/diagnostics.h"
#include "support/fixtures.h"
#include "support/suite.h"
#include "writers/elog-writer.h"

#include <math.h>

typedef struct {
    TlScratch *scratch;
    TlElogWriter *writer;
    TlTrace *trace;
    TlDecoder *decoder;
} Log;

/* With one type, the track "main", and the strings "first" and "second_one" at offsets 0 and 6. */
static Log begin_log(const char *format, const char *codes)
{
    Log log = {.scratch = tl_scratch_new()};
    log.writer = tl_elog_writer_new(tl_scratch_path(log.scratch, "log"));
    tl_elog_writer_add_type(log.writer, format, codes, (const char *const[]){"down", "up", NULL});
    tl_elog_writer_add_track(log.writer, "main");
    tl_elog_writer_add_string(log.writer, "first");
    tl_elog_writer_add_string(log.writer, "second_one");
    return log;
}

static TlTrace *open_log(Log *log)
{
    ck_assert(tl_elog_writer_finish(log->writer, NULL));
    log->trace = tl_test_open(tl_scratch_path(log->scratch, "log"), NULL);
    log->decoder = tl_decoder_new(log->trace);
    return log->trace;
}

static void clear_log(Log *log)
{
    tl_decoder_free(log->decoder);
    tl_trace_unref(log->trace);
    tl_scratch_free(log->scratch);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Log, clear_log)

static const TlEvent *decode_one(Log *log, const TlElogValue *arguments, TlDecodeParts parts)
{
    tl_elog_writer_event(log->writer, 1, 0, 0, arguments);
    g_autoptr(GArray) records = tl_test_records(open_log(log));
    ck_assert_uint_eq(records->len, 1);
    ck_assert(!tl_trace_is_damaged(log->trace));
    return tl_decoder_decode(log->decoder, g_array_index(records, TlEventRef, 0).entry, parts);
}

/* Every argument gets the same value. */
static void assert_label(const char *format, const char *codes, TlElogValue value, const char *expected)
{
    g_auto(Log) log = begin_log(format, codes);
    const TlElogValue arguments[] = {value, value, value, value, value};
    ck_assert_str_eq(decode_one(&log, arguments, TL_DECODE_LABEL)->label->str, expected);
}

START_TEST(test_integers)
{
    assert_label("%d %d %d %ld %ld", "i1i2i4i4i8", (TlElogValue){UINT64_MAX}, "255 65535 -1 4294967295 -1");
    assert_label("%x %Lx %X %wu", "i8i8i8i1", (TlElogValue){0x11223344aabbccdd},
                 "aabbccdd 11223344aabbccdd AABBCCDD 221");
    assert_label("[%+4d] [%-4d] [%=5d] [%04o] %c%%", "i4i4i4i4i1", (TlElogValue){65},
                 "[  65] [65  ] [  65 ] [0101] A%");
}
END_TEST

START_TEST(test_reals)
{
    assert_label("%f %.1f %.0f %8.3f", "f4f8f8f8", (TlElogValue){.real = 0.25}, ".250000 .3 0     .250");
    assert_label("%f %.3f %.1f %.0f", "f8f8f8f8", (TlElogValue){.real = -0.0625}, "-.062500 -.063 -.1 0");
    assert_label("%.0f %.2f %g", "f8f8f8", (TlElogValue){.real = 2.5}, "3 2.50 2.500000");
    assert_label("%f", "f8", (TlElogValue){.real = -1e-9}, "0.000000");
    assert_label("%.2f", "f8", (TlElogValue){.real = 9.999}, "10.00");
    assert_label("%f", "f4", (TlElogValue){.real = -INFINITY}, "-infinity");
}
END_TEST

START_TEST(test_strings)
{
    assert_label("%s %.3s %-12S|", "T4T1T2", (TlElogValue){6}, "second_one sec second one  |");
    assert_label("%s %s", "t1t4", (TlElogValue){1}, "up up");
    assert_label("%s %s", "s0s4", (TlElogValue){.text = "%s and more"}, "%s and more %s a");
    static const size_t lengths[] = {0, 127, 128, 16511, 16512, 70000};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        g_autofree char *text = g_strnfill(lengths[i], 'x');
        assert_label("%s", "s0", (TlElogValue){.text = text}, text);
    }
}
END_TEST

START_TEST(test_mismatches_are_harmless)
{
    assert_label("%s %s", "t1T4", (TlElogValue){200}, "<no string 200> <no string 200>");
    assert_label("%s %U %n %d %", "i4i4i4", (TlElogValue){9}, "9 9 9 %d %");
    assert_label("%d", "f8", (TlElogValue){.real = 1.5}, "1.5");
    assert_label("%d", "s0s0", (TlElogValue){.text = "text"}, "text");
}
END_TEST

START_TEST(test_fields)
{
    g_auto(Log) log = begin_log("rx: %d %x %s %s %f", "i4i2t1T4f4i1");
    const TlElogValue arguments[] = {{UINT32_MAX}, {255}, {1}, {0}, {.real = 0.5}, {7}};
    const TlEvent *event = decode_one(&log, arguments, TL_DECODE_FIELDS);
    g_autoptr(GString) text = g_string_new(NULL);
    tl_value_append_members(text, &event->fields, 1000);
    ck_assert_str_eq(text->str, "arg0=-1 arg1=0xff arg2=up arg3=first arg4=0.5 arg5=7");
    ck_assert_uint_eq(tl_event_find_field(event, "arg2")->uint, 1);
}
END_TEST

START_TEST(test_names)
{
    static const char *const cases[][2] = {
        {"ip4-call: %d", "ip4-call"}, {"done(%s): %s", "done"}, {" rx %d", "rx"}, {"%d left", "%d left"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Log) log = begin_log(cases[i][0], "");
        ck_assert_str_eq(decode_one(&log, NULL, 0)->name, cases[i][1]);
    }
}
END_TEST

START_TEST(test_wall_clock_of_both_epochs)
{
    static const int64_t cases[][2] = {{5, 1490885108000000005}, {1454621020775990016, 1454621020775990016}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Log) log = begin_log("e", "");
        tl_elog_writer_set_start(log.writer, (uint64_t)cases[i][0]);
        ck_assert(open_log(&log)->has_wall_clock);
        ck_assert_int_eq(log.trace->wall_clock_offset, cases[i][1]);
    }
}
END_TEST

START_TEST(test_odd_times_and_tracks)
{
    static const double times[] = {2.5, NAN, 1e30, -1, 0.25, 30000000.5};
    g_auto(Log) log = begin_log("e", "");
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        tl_elog_writer_event(log.writer, times[i], i == 0 ? 9 : 0, 0, NULL);
    tl_assert_text(tl_test_listing(open_log(&log)),
                   "250000000|main|e|e\n2500000000|9|e|e\n"
                   "30000000500000000|main|e|e\n9223372036854775807|main|e|e\n");
    g_autofree char *diagnostics = tl_test_diagnostics(log.trace);
    ck_assert(strstr(diagnostics,
                     "damage@116: An event is left out because its time is negative or not a number. "
                     "This is the first of 2 such cases."));
    ck_assert(strstr(diagnostics, "warning@104: An event is on a track"));
    ck_assert(strstr(diagnostics, "warning@128: An event lies many years"));
}
END_TEST

static void assert_stop_at_type(uint16_t type, const char *reason)
{
    g_auto(Log) log = begin_log("e", "");
    tl_elog_writer_add_type(log.writer, "odd", "e1", NULL);
    for (int i = 0; i < 3; i++)
        tl_elog_writer_event(log.writer, i, 0, i == 1 ? type : 0, &(TlElogValue){0});
    tl_assert_text(tl_test_listing(open_log(&log)), "0|main|e|e\n");
    g_autofree char *expected =
        g_strdup_printf("damage@131: The log should hold 3 events, but after 1 %s.\n", reason);
    tl_assert_text(tl_test_diagnostics(log.trace), expected);
}

START_TEST(test_reading_stops_at_an_unknown_type)
{
    assert_stop_at_type(2, "the next has the type index 2 where there are 2 types");
    assert_stop_at_type(1, "the next has the unknown argument codes \"e1\"");
}
END_TEST

START_TEST(test_a_full_ring_gets_a_note)
{
    g_auto(Log) log = begin_log("e", "");
    tl_elog_writer_set_capacity(log.writer, 1);
    decode_one(&log, NULL, 0);
    g_autofree char *diagnostics = tl_test_diagnostics(log.trace);
    ck_assert(g_str_has_prefix(diagnostics, "note@-1: The ring is full"));
    tl_assert_text(tl_test_property(log.trace, "Log started"), "2026-03-01 12:00:00.000000000 UTC");
}
END_TEST

TL_TEST_MAIN("elog", test_integers, test_reals, test_strings, test_mismatches_are_harmless, test_fields,
             test_names, test_wall_clock_of_both_epochs, test_odd_times_and_tracks,
             test_reading_stops_at_an_unknown_type, test_a_full_ring_gets_a_note)
