/* Following CTF folders: in random pieces against the finished folder, and step by step as LTTng and Zephyr
 * write them. */
#include "model/growth.h"
#include "support/ctf-session.h"
#include "support/following.h"
#include "support/suite.h"
#include "writers/ctf-traces.h"

#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

static void count_continued(TlTrace *snapshot, TlTrace *earlier, void *count)
{
    *(unsigned *)count += earlier && tl_trace_continues(snapshot, earlier);
}

START_TEST(test_sessions_in_pieces)
{
    for (uint32_t seed = 0; seed < 6; seed++) {
        g_autoptr(TlScratch) scratch = tl_scratch_new();
        const char *path = tl_scratch_path(scratch, "session");
        ck_assert(
            tl_generate_ctf_session(path, &(TlRecipe){.n_events = 4000, .n_tracks = 12, .seed = seed}, NULL));
        unsigned n_continued = 0;
        tl_test_follow_in_pieces(path, seed, count_continued, &n_continued);
        ck_assert_uint_gt(n_continued, 0);
    }
}
END_TEST

START_TEST(test_recordings_in_pieces)
{
    for (uint32_t seed = 0; seed < 4; seed++) {
        g_autofree char *path = g_build_filename(g_getenv("TL_TESTS"), "recordings", "recorded",
                                                 seed % 2 ? "jobs.ctf" : "both.ctf", NULL);
        ck_assert_uint_gt(tl_test_follow_in_pieces(path, seed, NULL, NULL), 0);
    }
}
END_TEST

/* Of any layout and byte order, with metadata as TSDL, in packets and as JSON in turn. */
START_TEST(test_random_traces_in_pieces)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autofree char *writer = g_build_filename(g_getenv("TL_TESTS"), "cli", "ctf_writer.py", NULL);
    const char *folder = tl_scratch_path(scratch, "traces");
    const char *command[] = {"python3", "-B", writer, folder, "60", NULL};
    int status = -1;
    ck_assert(g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status,
                           NULL));
    ck_assert_int_eq(status, 0);
    unsigned n_continued = 0;
    for (uint32_t seed = 0; seed < 60; seed++) {
        g_autofree char *path = g_strdup_printf("%s/%u", folder, seed);
        tl_test_follow_in_pieces(path, seed, count_continued, &n_continued);
    }
    ck_assert_uint_gt(n_continued, 60);
}
END_TEST

START_TEST(test_an_idle_stream_holds_nothing_back_and_late_events_find_their_place)
{
    g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_LTTNG);
    tl_session_append_packet(&session, "trace/c_0", (TlCtfTestPacket){0, .time = 10});
    tl_session_append_packet(&session, "trace/c_1", (TlCtfTestPacket){0, 11, .cpu = 1});
    ck_assert_uint_eq(tl_session_poll(&session), 2);
    tl_session_append_packet(&session, "trace/c_0", (TlCtfTestPacket){1, .time = 30});
    ck_assert_uint_eq(tl_session_poll(&session), 3);
    while (tl_session_poll(&session) && session.latest->settled < 30)
        g_usleep(10000);
    ck_assert_ptr_null(tl_follower_poll(session.follower, TL_KEEP_ALL, NULL));

    tl_session_append_packet(&session, "trace/c_1", (TlCtfTestPacket){1, 20, .cpu = 1});
    tl_session_poll(&session);
    tl_session_assert_listing(&session, "10|CPU 0|a|n=0\n11|CPU 1|a|n=0\n20|CPU 1|a|n=0\n30|CPU 0|a|n=0\n");
    ck_assert_uint_eq(session.n_starts, 1);
}
END_TEST

START_TEST(test_a_packet_waits_for_its_rest_and_its_metadata)
{
    g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_LTTNG);
    tl_session_append_packet(&session, "trace/c_0", (TlCtfTestPacket){0, .time = 10});
    g_autoptr(GByteArray) bytes = tl_ctf_test_packet_bytes((TlCtfTestPacket){1, 20, .id = 1});
    for (guint i = 0; i < bytes->len; i++) {
        tl_session_append(&session, "trace/c_0", bytes->data + i, 1);
        ck_assert_uint_eq(tl_session_poll(&session), 1);
    }
    for (const char *letter = TL_TSDL_EVENT_B; *letter; letter++) {
        ck_assert_uint_eq(tl_session_poll(&session), 1);
        tl_session_append(&session, "trace/metadata", letter, 1);
    }
    ck_assert_uint_eq(tl_session_poll(&session), 2);
    ck_assert(!tl_trace_is_damaged(session.latest));
    ck_assert_uint_eq(session.n_starts, 1);

    /* The producer dies within a packet. */
    g_autoptr(GByteArray) last = tl_ctf_test_packet_bytes((TlCtfTestPacket){2, .time = 30});
    tl_session_append(&session, "trace/c_0", last->data, last->len - 3);
    tl_session_finish(&session);
    ck_assert(tl_trace_is_damaged(session.latest));
    tl_session_assert_as_if_finished(&session);
}
END_TEST

START_TEST(test_a_damaged_packet_costs_only_itself)
{
    g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_LTTNG);
    tl_session_append_packet(&session, "trace/c_0", (TlCtfTestPacket){0, .time = 10});
    tl_session_poll(&session);
    tl_session_append_text(&session, "trace/c_0", "foreign bytes");
    tl_session_append_packet(&session, "trace/c_0", (TlCtfTestPacket){1, .time = 20});
    ck_assert_uint_eq(tl_session_poll(&session), 2);
    ck_assert(tl_trace_is_damaged(session.latest));
    tl_session_finish(&session);
    tl_session_assert_as_if_finished(&session);
}
END_TEST

START_TEST(test_rotated_chunks_are_read_once)
{
    g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_LTTNG);
    tl_session_append_packet(&session, "trace/c_0", (TlCtfTestPacket){0, .time = 10});
    tl_session_poll(&session);
    g_rename(tl_session_path(&session, "trace"), tl_session_path(&session, ".tmp_old_chunk"));
    tl_session_append_text(&session, "trace/metadata", TL_TSDL_LTTNG TL_TSDL_EVENT_B);
    tl_session_append_packet(&session, "trace/c_0", (TlCtfTestPacket){2, 30, .id = 1});
    tl_session_poll(&session);
    tl_session_append_packet(&session, ".tmp_old_chunk/c_0", (TlCtfTestPacket){1, .time = 20});
    tl_session_wait_for(&session, 3);
    g_rename(tl_session_path(&session, ".tmp_old_chunk"), tl_session_path(&session, "archived"));
    tl_session_append_packet(&session, "trace/c_0", (TlCtfTestPacket){3, .time = 40});
    ck_assert_uint_eq(tl_session_poll(&session), 4);

    /* A snapshot of the ring buffer repeats a packet. */
    tl_session_append_text(&session, "snapshot/metadata", TL_TSDL_LTTNG);
    tl_session_append_packet(&session, "snapshot/c_0", (TlCtfTestPacket){3, .time = 40});
    tl_session_append_packet(&session, "snapshot/c_0", (TlCtfTestPacket){4, .time = 50});
    ck_assert_uint_eq(tl_session_poll(&session), 5);
    ck_assert_uint_eq(session.latest->n_losses, 0);
    tl_session_assert_as_if_finished(&session);
}
END_TEST

START_TEST(test_chunks_in_pieces)
{
    g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_LTTNG);
    tl_session_append_text(&session, "later/metadata", TL_TSDL_LTTNG TL_TSDL_EVENT_B);
    for (uint32_t i = 0; i < 120; i++) {
        g_autofree char *name = g_strdup_printf("%s/c_%u_%u", i < 60 ? "trace" : "later", i % 2, i / 20);
        tl_session_append_packet(&session, name,
                                 (TlCtfTestPacket){i / 2 + (i > 90), 10 + i, 0, i % 2, i >= 60 && i % 3, i});
    }
    for (uint32_t seed = 0; seed < 10; seed++)
        tl_test_follow_in_pieces(session.root, seed, NULL, NULL);
}
END_TEST

START_TEST(test_a_ring_of_files_keeps_what_was_shown_until_it_is_dropped)
{
    for (int keep = 0; keep <= 100; keep += 100) {
        g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_LTTNG);
        session.keep.length = keep;
        g_autoptr(TlTrace) early = NULL;
        for (uint64_t i = 0; i < 200; i++) {
            g_autofree char *name = g_strdup_printf("trace/c_0_%u", (unsigned)(i / 2 % 3));
            if (i % 2 == 0)
                g_unlink(tl_session_path(&session, name));
            tl_session_append_packet(&session, name, (TlCtfTestPacket){i, 10 * i, .payload = i});
            ck_assert_uint_le(tl_session_poll(&session), keep ? 20 : i + 1);
            early = i == 1 ? tl_trace_ref(session.latest) : early;
        }
        tl_session_finish(&session);
        g_autoptr(GString) expected = g_string_new(NULL);
        for (unsigned i = 200 - (unsigned)session.latest->n_events; i < 200; i++)
            g_string_append_printf(expected, "%u|CPU 0|a|n=%u\n", 10 * i, i);
        tl_session_assert_listing(&session, expected->str);
        ck_assert_uint_ge(session.latest->n_events, keep ? 10 : 200);
        g_autofree char *first = tl_test_listing(early);
        ck_assert_str_eq(first, "0|CPU 0|a|n=0\n10|CPU 0|a|n=1\n");
    }
}
END_TEST

START_TEST(test_events_get_their_threads_from_another_channel)
{
    g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_LTTNG TL_TSDL_SWITCHES);
    tl_session_append_packet(&session, "trace/calls_0", (TlCtfTestPacket){0, .time = 20});
    tl_session_poll(&session);
    tl_session_append_packet(&session, "trace/sched_0", tl_ctf_test_switch(0, 10, 1, 2));
    tl_session_append_packet(&session, "trace/sched_0", tl_ctf_test_switch(1, 30, 2, 3));
    tl_session_wait_for(&session, 3);
    tl_session_assert_as_if_finished(&session);

    /* The channel with the switches is idle, and then proves to have been late. */
    tl_session_append_packet(&session, "trace/calls_0", (TlCtfTestPacket){1, .time = 50});
    tl_session_wait_for(&session, 4);
    tl_session_assert_as_if_finished(&session);
    tl_session_append_packet(&session, "trace/sched_0", tl_ctf_test_switch(2, 40, 3, 4));
    tl_session_append_packet(&session, "trace/sched_0", tl_ctf_test_switch(3, 60, 4, 5));
    tl_session_wait_for(&session, 6);
    tl_session_assert_as_if_finished(&session);
    g_autofree char *listing = tl_test_listing(session.latest);
    ck_assert_ptr_nonnull(strstr(listing, "50|thread (4)|a"));
}
END_TEST

static void append_serial(const TlCtfSession *session, uint64_t first_ms, unsigned count)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (uint64_t ms = first_ms; ms < first_ms + count; ms++) {
        tl_put_little(bytes, ms * 1000003, 8);
        tl_put_little(bytes, ms % 5 == 2 ? 17 : 21, 1);
        tl_put_little(bytes, 0x20000100 + ms % 3, 4);
    }
    tl_session_append(session, "trace/serial", bytes->data, bytes->len);
}

START_TEST(test_a_serial_line_in_pieces)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_ZEPHYR);
        tl_session_append_text(&session, "trace/serial", seed % 4 == 1 ? "\1\2\3" : "");
        append_serial(&session, 5000, 100);
        tl_session_append_text(&session, "trace/serial", seed % 4 == 2 ? "*** Booting ***" : "");
        append_serial(&session, seed % 4 == 3 ? 1 : 5100, 100);
        tl_test_follow_in_pieces(session.root, seed, NULL, NULL);
    }
}
END_TEST

START_TEST(test_a_serial_line_goes_on_after_noise_and_a_reset)
{
    g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_ZEPHYR);
    g_utime(tl_session_path(&session, "trace/metadata"), &(struct utimbuf){1, 1});
    for (unsigned i = 0; i < 50; i++) {
        append_serial(&session, 5000 + i, 1);
        ck_assert_uint_eq(tl_session_poll(&session), i + 1);
        ck_assert_int_eq(session.latest->settled, session.latest->end);
    }
    ck_assert_uint_eq(session.n_starts, 1);
    tl_session_append_text(&session, "trace/serial", "*** Booting ***");
    append_serial(&session, 1, 50);
    tl_session_wait_for(&session, 90);
    tl_session_assert_as_if_finished(&session);
    uint64_t count = session.latest->n_events;
    append_serial(&session, 51, 10);
    ck_assert_uint_eq(tl_session_poll(&session), count + 10);
    tl_session_assert_as_if_finished(&session);
    ck_assert_uint_eq(session.n_starts, 1);

    /* The capture is started anew. */
    ck_assert_int_eq(truncate(tl_session_path(&session, "trace/serial"), 0), 0);
    append_serial(&session, 7, 20);
    while (tl_session_poll(&session) != 20)
        g_usleep(10000);
    tl_session_assert_as_if_finished(&session);
}
END_TEST

TL_TEST_MAIN("ctf-following", test_sessions_in_pieces, test_recordings_in_pieces,
             test_random_traces_in_pieces,
             test_an_idle_stream_holds_nothing_back_and_late_events_find_their_place,
             test_a_packet_waits_for_its_rest_and_its_metadata, test_a_damaged_packet_costs_only_itself,
             test_rotated_chunks_are_read_once, test_chunks_in_pieces,
             test_a_ring_of_files_keeps_what_was_shown_until_it_is_dropped,
             test_events_get_their_threads_from_another_channel, test_a_serial_line_in_pieces,
             test_a_serial_line_goes_on_after_noise_and_a_reset)
