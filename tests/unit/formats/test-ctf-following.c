/* Following CTF folders: in random pieces against the finished folder, and step by step as LTTng and Zephyr
 * write them. */
#include "model/growth.h"
#include "support/fixtures.h"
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

#define TYPES                                                                                          \
    "/* CTF 1.8 */ typealias integer { size = 8; } := u8; typealias integer { size = 32; } := u32;"    \
    "typealias integer { size = 64; } := u64; typealias integer { size = 32; signed = true; } := s32;" \
    "clock { name = c; }; typealias integer { size = 64; map = clock.c.value; } := time;"

#define STREAM(id)                                                                                         \
    "stream { id = " #id "; event.header := struct { u8 id; time timestamp; }; packet.context := struct {" \
    "time timestamp_begin; time timestamp_end; u64 packet_seq_num; u32 packet_size; u32 cpu_id; }; };"

#define LTTNG                                                                                         \
    TYPES "trace { byte_order = le; uuid = \"2a6422d0-6cee-11e0-8c08-cb07d7b3a564\";"                 \
          "packet.header := struct { u32 magic; u32 stream_id; u32 stream_instance_id; }; };" STREAM( \
              0) "event { name = a; id = 0; stream_id = 0; fields := struct { u64 n; }; };"

#define EVENT_B "event { name = b; id = 1; stream_id = 0; fields := struct { u64 n; }; };"

#define SWITCHES                                          \
    STREAM(1)                                             \
    "event { name = sched_switch; id = 0; stream_id = 1;" \
    "fields := struct { s32 prev_tid; s32 next_tid; }; };"

#define ZEPHYR                                                                                         \
    TYPES "trace { byte_order = le; }; stream { event.header := struct { time timestamp; u8 id; }; };" \
          "event { name = lock; id = 21; fields := struct { u32 n; }; };"                              \
          "event { name = thread_switched_in; id = 17; fields := struct { u32 thread_id; }; };"

/* A packet of one event, at `time`. */
typedef struct {
    uint64_t sequence, time;
    uint32_t channel, cpu;
    uint8_t id;
    uint64_t payload;
} Packet;

static void put(GByteArray *bytes, uint64_t value, unsigned size)
{
    value = GUINT64_TO_LE(value);
    g_byte_array_append(bytes, (const uint8_t *)&value, size);
}

static GByteArray *bytes_of(Packet packet)
{
    const uint64_t members[][2] = {{0xc1fc1fc1, 4},       {packet.channel, 4}, {packet.cpu, 4},
                                   {packet.time, 8},      {packet.time, 8},    {packet.sequence, 8},
                                   {UINT64_C(61) * 8, 4}, {packet.cpu, 4},     {packet.id, 1},
                                   {packet.time, 8},      {packet.payload, 8}};
    GByteArray *bytes = g_byte_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        put(bytes, members[i][0], (unsigned)members[i][1]);
    return bytes;
}

typedef struct {
    TlScratch *scratch;
    const char *root;
    TlFollower *follower;
    TlKeep keep;
    TlTrace *latest;
    unsigned n_starts; /* snapshots that did not go on from the one before */
} Session;

static void append(const Session *session, const char *name, const void *data, size_t size)
{
    g_autofree char *path = g_build_filename(session->root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    FILE *file = fopen(path, "ab");
    ck_assert(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static void append_text(const Session *session, const char *name, const char *text)
{
    append(session, name, text, strlen(text));
}

static void append_packet(const Session *session, const char *name, Packet packet)
{
    g_autoptr(GByteArray) bytes = bytes_of(packet);
    append(session, name, bytes->data, bytes->len);
}

static Session begin_session(const char *metadata)
{
    Session session = {.scratch = tl_scratch_new(), .keep = TL_KEEP_ALL};
    session.root = tl_scratch_path(session.scratch, "session");
    append_text(&session, "trace/metadata", metadata);
    session.follower = tl_follower_new(session.root, NULL, NULL);
    return session;
}

static void clear_session(Session *session)
{
    g_clear_pointer(&session->latest, tl_trace_unref);
    tl_follower_unref(session->follower);
    tl_scratch_free(session->scratch);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, clear_session)

static const char *path_of(const Session *session, const char *name)
{
    g_autofree char *inner = g_build_filename("session", name, NULL);
    return tl_scratch_path(session->scratch, inner);
}

/* Returns how many events there are now. */
static uint64_t poll_once(Session *session)
{
    TlTrace *snapshot = tl_follower_poll(session->follower, session->keep, NULL);
    g_autoptr(GError) error = NULL;
    tl_follower_has_ended(session->follower, &error);
    ck_assert_msg(!error, "%s", error->message);
    if (snapshot) {
        session->n_starts += !session->latest || !tl_trace_continues(snapshot, session->latest);
        g_clear_pointer(&session->latest, tl_trace_unref);
        session->latest = snapshot;
    }
    return session->latest ? session->latest->n_events : 0;
}

static void wait_for(Session *session, uint64_t n_events)
{
    while (poll_once(session) < n_events)
        g_usleep(10000);
}

static void assert_listing(const Session *session, const char *expected)
{
    g_autofree char *listing = tl_test_listing(session->latest);
    ck_assert_str_eq(listing, expected);
}

static void assert_as_if_finished(const Session *session)
{
    g_autoptr(TlTrace) whole = tl_test_open(session->root, NULL);
    tl_test_assert_same_trace(session->latest, whole);
    ck_assert(tl_trace_is_damaged(session->latest) == tl_trace_is_damaged(whole));
}

static void finish(Session *session)
{
    tl_follower_expect_end(session->follower);
    while (!tl_follower_has_ended(session->follower, NULL))
        poll_once(session);
}

START_TEST(test_an_idle_stream_holds_nothing_back_and_late_events_find_their_place)
{
    g_auto(Session) session = begin_session(LTTNG);
    append_packet(&session, "trace/c_0", (Packet){0, .time = 10});
    append_packet(&session, "trace/c_1", (Packet){0, 11, .cpu = 1});
    ck_assert_uint_eq(poll_once(&session), 2);
    append_packet(&session, "trace/c_0", (Packet){1, .time = 30});
    ck_assert_uint_eq(poll_once(&session), 3);
    while (poll_once(&session) && session.latest->settled < 30)
        g_usleep(10000);
    ck_assert_ptr_null(tl_follower_poll(session.follower, TL_KEEP_ALL, NULL));

    append_packet(&session, "trace/c_1", (Packet){1, 20, .cpu = 1});
    poll_once(&session);
    assert_listing(&session, "10|CPU 0|a|n=0\n11|CPU 1|a|n=0\n20|CPU 1|a|n=0\n30|CPU 0|a|n=0\n");
    ck_assert_uint_eq(session.n_starts, 1);
}
END_TEST

START_TEST(test_a_packet_waits_for_its_rest_and_its_metadata)
{
    g_auto(Session) session = begin_session(LTTNG);
    append_packet(&session, "trace/c_0", (Packet){0, .time = 10});
    g_autoptr(GByteArray) bytes = bytes_of((Packet){1, 20, .id = 1});
    for (guint i = 0; i < bytes->len; i++) {
        append(&session, "trace/c_0", bytes->data + i, 1);
        ck_assert_uint_eq(poll_once(&session), 1);
    }
    for (const char *letter = EVENT_B; *letter; letter++) {
        ck_assert_uint_eq(poll_once(&session), 1);
        append(&session, "trace/metadata", letter, 1);
    }
    ck_assert_uint_eq(poll_once(&session), 2);
    ck_assert(!tl_trace_is_damaged(session.latest));
    ck_assert_uint_eq(session.n_starts, 1);

    /* The producer dies within a packet. */
    g_autoptr(GByteArray) last = bytes_of((Packet){2, .time = 30});
    append(&session, "trace/c_0", last->data, last->len - 3);
    finish(&session);
    ck_assert(tl_trace_is_damaged(session.latest));
    assert_as_if_finished(&session);
}
END_TEST

START_TEST(test_a_damaged_packet_costs_only_itself)
{
    g_auto(Session) session = begin_session(LTTNG);
    append_packet(&session, "trace/c_0", (Packet){0, .time = 10});
    poll_once(&session);
    append_text(&session, "trace/c_0", "foreign bytes");
    append_packet(&session, "trace/c_0", (Packet){1, .time = 20});
    ck_assert_uint_eq(poll_once(&session), 2);
    ck_assert(tl_trace_is_damaged(session.latest));
    finish(&session);
    assert_as_if_finished(&session);
}
END_TEST

START_TEST(test_rotated_chunks_are_read_once)
{
    g_auto(Session) session = begin_session(LTTNG);
    append_packet(&session, "trace/c_0", (Packet){0, .time = 10});
    poll_once(&session);
    g_rename(path_of(&session, "trace"), path_of(&session, ".tmp_old_chunk"));
    append_text(&session, "trace/metadata", LTTNG EVENT_B);
    append_packet(&session, "trace/c_0", (Packet){2, 30, .id = 1});
    poll_once(&session);
    append_packet(&session, ".tmp_old_chunk/c_0", (Packet){1, .time = 20});
    wait_for(&session, 3);
    g_rename(path_of(&session, ".tmp_old_chunk"), path_of(&session, "archived"));
    append_packet(&session, "trace/c_0", (Packet){3, .time = 40});
    ck_assert_uint_eq(poll_once(&session), 4);

    /* A snapshot of the ring buffer repeats a packet. */
    append_text(&session, "snapshot/metadata", LTTNG);
    append_packet(&session, "snapshot/c_0", (Packet){3, .time = 40});
    append_packet(&session, "snapshot/c_0", (Packet){4, .time = 50});
    ck_assert_uint_eq(poll_once(&session), 5);
    ck_assert_uint_eq(session.latest->n_losses, 0);
    assert_as_if_finished(&session);
}
END_TEST

START_TEST(test_chunks_in_pieces)
{
    g_auto(Session) session = begin_session(LTTNG);
    append_text(&session, "later/metadata", LTTNG EVENT_B);
    for (uint32_t i = 0; i < 120; i++) {
        g_autofree char *name = g_strdup_printf("%s/c_%u_%u", i < 60 ? "trace" : "later", i % 2, i / 20);
        append_packet(&session, name, (Packet){i / 2 + (i > 90), 10 + i, 0, i % 2, i >= 60 && i % 3, i});
    }
    for (uint32_t seed = 0; seed < 10; seed++)
        tl_test_follow_in_pieces(session.root, seed, NULL, NULL);
}
END_TEST

START_TEST(test_a_ring_of_files_keeps_what_was_shown_until_it_is_dropped)
{
    for (int keep = 0; keep <= 100; keep += 100) {
        g_auto(Session) session = begin_session(LTTNG);
        session.keep.length = keep;
        g_autoptr(TlTrace) early = NULL;
        for (uint64_t i = 0; i < 200; i++) {
            g_autofree char *name = g_strdup_printf("trace/c_0_%u", (unsigned)(i / 2 % 3));
            if (i % 2 == 0)
                g_unlink(path_of(&session, name));
            append_packet(&session, name, (Packet){i, 10 * i, .payload = i});
            ck_assert_uint_le(poll_once(&session), keep ? 20 : i + 1);
            early = i == 1 ? tl_trace_ref(session.latest) : early;
        }
        finish(&session);
        g_autoptr(GString) expected = g_string_new(NULL);
        for (unsigned i = 200 - (unsigned)session.latest->n_events; i < 200; i++)
            g_string_append_printf(expected, "%u|CPU 0|a|n=%u\n", 10 * i, i);
        assert_listing(&session, expected->str);
        ck_assert_uint_ge(session.latest->n_events, keep ? 10 : 200);
        g_autofree char *first = tl_test_listing(early);
        ck_assert_str_eq(first, "0|CPU 0|a|n=0\n10|CPU 0|a|n=1\n");
    }
}
END_TEST

static Packet switch_packet(uint64_t sequence, uint64_t time, uint64_t previous, uint64_t next)
{
    return (Packet){sequence, time, .channel = 1, .payload = previous | next << 32};
}

START_TEST(test_events_get_their_threads_from_another_channel)
{
    g_auto(Session) session = begin_session(LTTNG SWITCHES);
    append_packet(&session, "trace/calls_0", (Packet){0, .time = 20});
    poll_once(&session);
    append_packet(&session, "trace/sched_0", switch_packet(0, 10, 1, 2));
    append_packet(&session, "trace/sched_0", switch_packet(1, 30, 2, 3));
    wait_for(&session, 3);
    assert_as_if_finished(&session);

    /* The channel with the switches is idle, and then proves to have been late. */
    append_packet(&session, "trace/calls_0", (Packet){1, .time = 50});
    wait_for(&session, 4);
    assert_as_if_finished(&session);
    append_packet(&session, "trace/sched_0", switch_packet(2, 40, 3, 4));
    append_packet(&session, "trace/sched_0", switch_packet(3, 60, 4, 5));
    wait_for(&session, 6);
    assert_as_if_finished(&session);
    g_autofree char *listing = tl_test_listing(session.latest);
    ck_assert_ptr_nonnull(strstr(listing, "50|thread (4)|a"));
}
END_TEST

static void append_serial(const Session *session, uint64_t first_ms, unsigned count)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (uint64_t ms = first_ms; ms < first_ms + count; ms++) {
        put(bytes, ms * 1000003, 8);
        put(bytes, ms % 5 == 2 ? 17 : 21, 1);
        put(bytes, 0x20000100 + ms % 3, 4);
    }
    append(session, "trace/serial", bytes->data, bytes->len);
}

START_TEST(test_a_serial_line_in_pieces)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_auto(Session) session = begin_session(ZEPHYR);
        append_text(&session, "trace/serial", seed % 4 == 1 ? "\1\2\3" : "");
        append_serial(&session, 5000, 100);
        append_text(&session, "trace/serial", seed % 4 == 2 ? "*** Booting ***" : "");
        append_serial(&session, seed % 4 == 3 ? 1 : 5100, 100);
        tl_test_follow_in_pieces(session.root, seed, NULL, NULL);
    }
}
END_TEST

START_TEST(test_a_serial_line_goes_on_after_noise_and_a_reset)
{
    g_auto(Session) session = begin_session(ZEPHYR);
    g_utime(path_of(&session, "trace/metadata"), &(struct utimbuf){1, 1});
    for (unsigned i = 0; i < 50; i++) {
        append_serial(&session, 5000 + i, 1);
        ck_assert_uint_eq(poll_once(&session), i + 1);
        ck_assert_int_eq(session.latest->settled, session.latest->end);
    }
    ck_assert_uint_eq(session.n_starts, 1);
    append_text(&session, "trace/serial", "*** Booting ***");
    append_serial(&session, 1, 50);
    wait_for(&session, 90);
    assert_as_if_finished(&session);
    uint64_t count = session.latest->n_events;
    append_serial(&session, 51, 10);
    ck_assert_uint_eq(poll_once(&session), count + 10);
    assert_as_if_finished(&session);
    ck_assert_uint_eq(session.n_starts, 2);

    /* The capture is started anew. */
    ck_assert_int_eq(truncate(path_of(&session, "trace/serial"), 0), 0);
    append_serial(&session, 7, 20);
    while (poll_once(&session) != 20)
        g_usleep(10000);
    assert_as_if_finished(&session);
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
