/* Following a CTF folder through noise, steps of the clock, late packets and equal times, also while old
 * events are dropped and old files deleted. The truth is a second folder, which gets the same bytes and keeps
 * them. */
#include "analysis/results/analyses.h"
#include "model/growth.h"
#include "support/analyses.h"
#include "support/ctf-session.h"
#include "support/suite.h"
#include "view/view.h"

#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

#define MS INT64_C(1000000)
#define N_CPUS 3
#define N_TICKS 150
#define PACKETS_PER_FILE 8
#define FILES_PER_RING 3

#define SCHEDULING                                                                         \
    TL_TSDL_STREAM(1)                                                                      \
    "event { name = sched_switch; id = 0; stream_id = 1; fields := struct { s32 prev_tid;" \
    "integer { size = 16; } next_tid; integer { size = 16; } prev_state; }; };"            \
    "event { name = sched_waking; id = 1; stream_id = 1; fields := struct { s32 tid; s32 target_cpu; }; };"

#define SHORT_TIMES                                                                     \
    TL_TSDL_TYPES "trace { byte_order = le; }; stream { event.header := struct {"       \
                  "integer { size = 32; map = clock.c.value; } timestamp; u8 id; }; };" \
                  "event { name = lock; id = 21; fields := struct { u32 n; }; };"       \
                  "event { name = thread_switched_in; id = 17; fields := struct { u32 thread_id; }; };"

static TlCtfSession begin_settled(const char *metadata)
{
    TlCtfSession session = tl_session_begin(metadata);
    g_utime(tl_session_path(&session, "trace/metadata"), &(struct utimbuf){1, 1});
    return session;
}

static const char *lines_from(const char *listing, int64_t time)
{
    while (*listing && g_ascii_strtoll(listing, NULL, 10) < time)
        listing = strchr(listing, '\n') + 1;
    return listing;
}

static unsigned count_blind_spots(const TlTrace *trace, int64_t from)
{
    unsigned count = 0;
    for (size_t i = 0; i < trace->n_blind_spots; i++)
        count += trace->blind_spots[i].begin >= from;
    return count;
}

static void assert_kept_part_of(const TlCtfSession *session, const TlCtfSession *truth)
{
    g_autoptr(TlTrace) whole = tl_test_open(truth->root, NULL);
    if (session->keep.length == 0) {
        tl_test_assert_same_trace(session->latest, whole);
        g_autofree char *states = tl_test_list_sched(session->latest, NULL);
        g_autofree char *true_states = tl_test_list_sched(whole, NULL);
        ck_assert_ptr_nonnull(strstr(true_states, "CPU 0: "));
        tl_test_assert_same_text(states, true_states, NULL);
    }
    int64_t from = session->keep.length ? whole->end - session->keep.length : INT64_MIN;
    g_autofree char *found = tl_test_listing(session->latest);
    g_autofree char *expected = tl_test_listing(whole);
    tl_test_assert_same_text(lines_from(found, from), lines_from(expected, from), NULL);
    ck_assert_uint_eq(count_blind_spots(session->latest, from), count_blind_spots(whole, from));
    ck_assert(session->latest && session->latest->has_dropped == (session->keep.length > 0));
}

/* Nothing that was dropped may come back. */
static void poll_onwards(TlCtfSession *session)
{
    g_autoptr(TlTrace) before = session->latest ? tl_trace_ref(session->latest) : NULL;
    tl_session_poll(session);
    if (before && session->latest && before->has_dropped)
        ck_assert_int_ge(session->latest->begin, before->begin - 2 * MS);
}

typedef struct {
    uint64_t sequence;
    uint64_t running;
    TlCtfTestPacket withheld;
    unsigned due; /* the tick at which that comes, or 0 */
} Ring;

static void write_to_ring(TlCtfSession *session, TlCtfSession *truth, TlCtfTestPacket packet)
{
    const char *channel = packet.channel ? "sched" : "calls";
    unsigned file = (unsigned)packet.sequence / PACKETS_PER_FILE;
    g_autofree char *name = g_strdup_printf("trace/%s_%u_%u", channel, packet.cpu, file % FILES_PER_RING);
    g_autofree char *lasting_name = g_strdup_printf("trace/%s_%u_%u", channel, packet.cpu, file);
    /* The oldest file is emptied, as LTTng does it, or deleted. */
    if (packet.sequence % PACKETS_PER_FILE == 0 && file >= FILES_PER_RING) {
        const char *path = tl_session_path(session, name);
        ck_assert_int_eq(packet.cpu % 2 ? g_unlink(path) : truncate(path, 0), 0);
    }
    tl_session_append_packet(session, name, packet);
    tl_session_append_packet(truth, lasting_name, packet);
}

static void write_late(TlCtfSession *session, TlCtfSession *truth, Ring *ring, unsigned number)
{
    g_autofree char *metadata = g_strdup_printf("upload-%u/metadata", number);
    g_autofree char *name = g_strdup_printf("upload-%u/stream", number);
    TlCtfSession *both[] = {session, truth};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        tl_session_append_text(both[i], metadata, TL_TSDL_LTTNG SCHEDULING);
        tl_session_append_packet(both[i], name, ring->withheld);
    }
    ring->due = 0;
}

static TlCtfTestPacket make_up(Ring *ring, uint32_t number, uint64_t time, GRand *random)
{
    TlCtfTestPacket packet = {ring->sequence++, time, number / N_CPUS, number % N_CPUS, .payload = time / MS};
    if (packet.channel == 0)
        return packet;
    packet.id = g_rand_int_range(random, 0, 3) == 0;
    uint64_t cpu = packet.id ? (uint64_t)g_rand_int_range(random, 0, N_CPUS) : packet.cpu;
    uint64_t thread = 10 * cpu + (uint64_t)g_rand_int_range(random, 1, 4);
    packet.payload = packet.id ? thread : ring->running | thread << 32 | UINT64_C(1) << 48;
    ring->running = packet.id ? ring->running : thread;
    return packet;
}

/* At each tick of a coarse clock all streams have an event, and they are written in any order. */
static void run_rings(TlCtfSession *session, TlCtfSession *truth, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Ring rings[2 * N_CPUS] = {[N_CPUS] = {.running = 1}, {.running = 11}, {.running = 21}};
    unsigned step = seed & 2 ? (unsigned)g_rand_int_range(random, 20, N_TICKS - 20) : N_TICKS;
    for (unsigned tick = 0; tick < N_TICKS; tick++) {
        uint64_t time = (uint64_t)((tick < step ? 5000 : 1000) + tick) * MS;
        uint32_t first = (uint32_t)g_rand_int_range(random, 0, G_N_ELEMENTS(rings));
        for (uint32_t i = 0; i < G_N_ELEMENTS(rings); i++) {
            uint32_t number = (first + 5 * i) % G_N_ELEMENTS(rings);
            Ring *ring = &rings[number];
            if (ring->due > 0 && ring->due == tick)
                write_late(session, truth, ring, tick * 10 + number);
            TlCtfTestPacket packet = make_up(ring, number, time, random);
            /* A gap at the start of a file would be waited for. */
            if (seed & 4 && !ring->due && tick % PACKETS_PER_FILE == 3 && tick + 8 < N_TICKS &&
                g_rand_int_range(random, 0, 6) == 0) {
                ring->withheld = packet;
                ring->due = tick + (unsigned)g_rand_int_range(random, 2, 8);
            } else {
                write_to_ring(session, truth, packet);
            }
            if (i == 0 || g_rand_int_range(random, 0, 3) == 0)
                poll_onwards(session);
        }
    }
}

START_TEST(test_rings_with_ties_steps_and_late_packets)
{
    for (uint32_t seed = 0; seed < 8; seed++) {
        g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_LTTNG SCHEDULING);
        g_auto(TlCtfSession) truth = tl_session_begin(TL_TSDL_LTTNG SCHEDULING);
        session.keep.length = seed & 1 ? 40 * MS : 0;
        run_rings(&session, &truth, seed);
        tl_session_finish(&session);
        assert_kept_part_of(&session, &truth);
        ck_assert_uint_le(session.latest->n_events, 2 * N_CPUS * (seed & 1 ? 70 : N_TICKS));
    }
}
END_TEST

static void put_serial_event(GByteArray *bytes, uint64_t ms, unsigned time_size)
{
    tl_put_little(bytes, ms * 1000003, time_size);
    tl_put_little(bytes, ms % 5 == 2 ? 17 : 21, 1);
    tl_put_little(bytes, 0x20000100 + ms % 3, 4);
}

/* Stretches of events, with foreign bytes, missing bytes or a reset between them. */
static GByteArray *make_up_capture(GRand *random, unsigned time_size)
{
    GByteArray *bytes = g_byte_array_new();
    uint64_t ms = 1000;
    for (unsigned stretch = 0; stretch < 8; stretch++) {
        int mishap = stretch ? g_rand_int_range(random, 0, time_size == 8 ? 4 : 2) : -1;
        for (int left = g_rand_int_range(random, 10, 60); mishap % 2 == 0 && left > 0; left--)
            tl_put_little(bytes, (uint64_t)g_rand_int_range(random, ' ', '~'), 1);
        if (mishap == 1)
            g_byte_array_set_size(bytes, bytes->len - (guint)g_rand_int_range(random, 1, 4));
        ms = mishap >= 2 ? 1 : ms;
        for (int left = g_rand_int_range(random, 150, 250); left > 0; left--)
            put_serial_event(bytes, ms++, time_size);
    }
    return bytes;
}

static void carry_on_analyses(TlTrace *trace, TlAnalyses **analyses)
{
    g_autoptr(TlTimeline) timeline =
        tl_timeline_new(&(TlAlignedTrace){trace, trace->grouping, trace->grouping->index, .shift = 0}, 1);
    g_autoptr(TlAnalyses) earlier = *analyses;
    g_autoptr(TlView) view = tl_view_new();
    *analyses = tl_analyses_build(timeline, &view->rules, TL_ANALYSE_ALL, earlier, NULL, NULL);
    g_autofree char *found = tl_test_describe_sched(trace, (*analyses)->traces->sched);
    g_autofree char *expected = tl_test_list_sched(trace, NULL);
    tl_test_assert_same_text(found, expected, NULL);
}

START_TEST(test_a_noisy_serial_line)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_auto(TlCtfSession) session = begin_settled(seed & 2 ? SHORT_TIMES : TL_TSDL_ZEPHYR);
        g_auto(TlCtfSession) truth = tl_session_begin(seed & 2 ? SHORT_TIMES : TL_TSDL_ZEPHYR);
        session.keep.length = seed & 1 ? 400 * MS : 0;
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GByteArray) bytes = make_up_capture(random, seed & 2 ? 4 : 8);
        g_autoptr(TlAnalyses) analyses = NULL;
        tl_session_append(&truth, "trace/serial", bytes->data, bytes->len);
        for (guint done = 0, size; done < bytes->len; done += size) {
            size = (guint)g_rand_int_range(random, 1, g_rand_boolean(random) ? 20 : 300);
            size = MIN(size, bytes->len - done);
            tl_session_append(&session, "trace/serial", bytes->data + done, size);
            poll_onwards(&session);
            if (session.latest && seed < 4)
                carry_on_analyses(session.latest, &analyses);
        }
        assert_kept_part_of(&session, &truth);
        ck_assert(seed & 1 ? session.latest->n_events < 700 : session.n_starts == 1);
    }
}
END_TEST

static void append_serial(const TlCtfSession *session, const char *name, uint64_t first_ms, unsigned count)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (uint64_t ms = first_ms; ms < first_ms + count; ms++)
        put_serial_event(bytes, ms, 8);
    tl_session_append(session, name, bytes->data, bytes->len);
}

START_TEST(test_noise_on_one_of_two_lines)
{
    g_auto(TlCtfSession) session = begin_settled(TL_TSDL_ZEPHYR);
    append_serial(&session, "trace/one", 1000, 50);
    append_serial(&session, "trace/two", 1000, 90);
    ck_assert_uint_eq(tl_session_poll(&session), 140);
    tl_session_append_text(&session, "trace/one", "*** Booting ***");
    append_serial(&session, "trace/one", 1060, 50);
    tl_session_wait_for(&session, 180);
    tl_session_assert_as_if_finished(&session);
}
END_TEST

START_TEST(test_a_late_chunk_loses_no_deleted_file_and_brings_back_nothing)
{
    g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_LTTNG);
    session.keep.length = 30;
    for (uint64_t i = 0; i < 10; i++) {
        if (i != 1 && i != 7)
            tl_session_append_packet(&session, "trace/c_0_0", (TlCtfTestPacket){i, 10 * i, .payload = i});
    }
    tl_session_poll(&session);
    g_unlink(tl_session_path(&session, "trace/c_0_0"));
    tl_session_append_packet(&session, "trace/c_0_1", (TlCtfTestPacket){10, 100, .payload = 10});
    tl_session_poll(&session);
    ck_assert_uint_eq(session.latest->n_losses, 1);

    tl_session_append_text(&session, "late/metadata", TL_TSDL_LTTNG);
    tl_session_append_packet(&session, "late/c_0", (TlCtfTestPacket){1, 10, .payload = 1});
    tl_session_append_packet(&session, "late/c_0", (TlCtfTestPacket){7, 70, .payload = 7});
    tl_session_poll(&session);
    tl_session_assert_listing(
        &session, "60|CPU 0|a|n=6\n70|CPU 0|a|n=7\n80|CPU 0|a|n=8\n90|CPU 0|a|n=9\n100|CPU 0|a|n=10\n");
}
END_TEST

START_TEST(test_switches_that_are_declared_later_apply_to_deleted_files)
{
    g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_LTTNG TL_TSDL_STREAM(1));
    tl_session_append_packet(&session, "trace/calls_0", (TlCtfTestPacket){0, .time = 20});
    tl_session_poll(&session);
    tl_session_assert_listing(&session, "20|CPU 0|a|n=0\n");
    g_unlink(tl_session_path(&session, "trace/calls_0"));
    tl_session_append_text(&session, "trace/metadata",
                           "event { name = sched_switch; id = 0; stream_id = 1;"
                           "fields := struct { s32 prev_tid; s32 next_tid; }; };");
    tl_session_poll(&session);
    tl_session_append_packet(&session, "trace/sched_0", tl_ctf_test_switch(0, 10, 1, 2));
    tl_session_wait_for(&session, 2);
    tl_session_assert_listing(&session,
                              "10|thread (1)|sched_switch|prev_tid=1 next_tid=2\n20|thread (2)|a|n=0\n");
}
END_TEST

/* Each new stream belongs before all others, which soon leaves no room between their locators. */
START_TEST(test_equal_times_are_in_the_order_of_the_files)
{
    g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_LTTNG);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (uint32_t cpu = 60; cpu-- > 0;) {
        g_autofree char *name = g_strdup_printf("trace/c_%u", cpu);
        g_autofree char *line = g_strdup_printf("10|CPU %u|a|n=0\n", cpu);
        tl_session_append_packet(&session, name, (TlCtfTestPacket){0, 10, .cpu = cpu});
        tl_session_poll(&session);
        tl_session_assert_listing(&session, g_string_prepend(expected, line)->str);
    }
    ck_assert_uint_le(session.n_starts, 4);
}
END_TEST

static void write_process(const TlCtfSession *session, unsigned pid, TlCtfTestPacket packet)
{
    g_autofree char *metadata = g_strdup_printf("pid/%u/metadata", pid);
    g_autofree char *stream = g_strdup_printf("pid/%u/c_0", pid);
    g_autofree char *text = g_strdup_printf(TL_TSDL_LTTNG "env { vpid = %u; procname = \"job\"; };", pid);
    g_autofree char *digits = g_strdup_printf("%08u", pid);
    memcpy(strstr(text, "2a6422d0"), digits, 8);
    if (packet.sequence == 0)
        tl_session_append_text(session, metadata, text);
    tl_session_append_packet(session, stream, packet);
}

static uint64_t count_streams(const TlTrace *trace)
{
    g_autoptr(TlReport) report = tl_trace_report(trace);
    size_t count = 0;
    const TlProperty *properties = tl_report_properties(report, &count);
    while (count-- > 0 && !g_str_equal(properties->name, "Streams"))
        properties++;
    return g_ascii_strtoull(properties->value, NULL, 10);
}

START_TEST(test_processes_are_forgotten_and_may_come_back)
{
    g_auto(TlCtfSession) session = tl_session_begin(TL_TSDL_LTTNG);
    session.keep.length = 20;
    for (unsigned pid = 1; pid <= 40; pid++) {
        write_process(&session, pid, (TlCtfTestPacket){0, UINT64_C(10) * pid, .payload = pid});
        tl_session_poll(&session);
        ck_assert_uint_le(count_streams(session.latest), 5);
    }
    write_process(&session, 3, (TlCtfTestPacket){1, 401, .payload = 3});
    tl_session_poll(&session);
    g_autofree char *listing = tl_test_listing(session.latest);
    ck_assert_str_eq(lines_from(listing, 390), "390|CPU 0|a|n=39\n400|CPU 0|a|n=40\n401|CPU 0|a|n=3\n");
    ck_assert_int_ge(session.latest->begin, 360);
}
END_TEST

#define NAMED_THREADS                                                                                \
    TL_TSDL_TYPES "trace { byte_order = le; }; stream { event.header := struct { time timestamp; };" \
                  "event.context := struct { s32 vtid; string procname; }; }; event { name = work; };"

static void work_as(const TlCtfSession *session, const char *stream, const char *name, uint64_t time)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    tl_put_little(bytes, time, 8);
    tl_put_little(bytes, 7, 4);
    g_byte_array_append(bytes, (const uint8_t *)name, (guint)strlen(name) + 1);
    tl_session_append(session, stream, bytes->data, bytes->len);
}

START_TEST(test_a_late_stream_renames_a_thread_only_for_its_own_time)
{
    g_auto(TlCtfSession) session = begin_settled(NAMED_THREADS);
    for (uint64_t time = 10; time < 100; time += 10)
        work_as(&session, "trace/first", "idle", time);
    tl_session_wait_for(&session, 9);
    work_as(&session, "trace/second", "job", 35);
    tl_session_wait_for(&session, 10);
    tl_session_finish(&session);
    const TlThread *thread = tl_threads_find(session.latest->threads, tl_thread_id(0, 7), 35);
    ck_assert_str_eq(tl_thread_name_at(thread, 35), "job");
    ck_assert_str_eq(tl_thread_name_at(thread, 40), "idle");
}
END_TEST

TL_TEST_MAIN("ctf-revising", test_a_late_stream_renames_a_thread_only_for_its_own_time,
             test_rings_with_ties_steps_and_late_packets, test_a_noisy_serial_line,
             test_noise_on_one_of_two_lines, test_a_late_chunk_loses_no_deleted_file_and_brings_back_nothing,
             test_switches_that_are_declared_later_apply_to_deleted_files,
             test_equal_times_are_in_the_order_of_the_files, test_processes_are_forgotten_and_may_come_back)
