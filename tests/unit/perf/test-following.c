#include "base/units.h"
#include "model/growth.h"
#include "recordings.h"
#include "support/following.h"
#include "support/string-sink.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define N_CPUS 3
#define N_SLOTS 6
#define STEPS_PER_ROUND 12
#define STEP (10 * TL_NS_PER_MS)

typedef enum {
    SAMPLE,
    SWITCH,
    FORK,
    THREAD,
    EXEC,
    MAP,
    EXIT,
    LOSS,
} Action;

typedef struct {
    Action action;
    TlPerfWriterOrigin origin;
    int32_t number; /* the new task, or what makes a name differ */
} Step;

/* Tasks that come and go in a few slots. The first never ends. */
static Step take_step(GRand *random, TlPerfWriterOrigin *tasks, int32_t number)
{
    static const Action actions[] = {SAMPLE, SAMPLE, SAMPLE, SAMPLE, SAMPLE, SWITCH,
                                     EXEC,   MAP,    MAP,    EXIT,   LOSS};
    int slot = g_rand_int_range(random, 0, N_SLOTS);
    Step step = {actions[g_rand_int_range(random, 0, G_N_ELEMENTS(actions))], tasks[slot], 100 + number};
    if (tasks[slot].tid == 0) {
        step.action = slot % 2 ? FORK : THREAD;
        step.origin = tasks[0];
        tasks[slot] = AT(0, slot % 2 ? step.number : tasks[0].pid, step.number, 0);
    } else if ((step.action == EXIT && slot == 0) || (step.action == EXEC && slot % 2 == 0)) {
        step.action = SAMPLE;
    } else if (step.action == EXIT) {
        tasks[slot].tid = 0;
    }
    step.origin.time = (uint64_t)(number + 1) * STEP;
    step.origin.cpu = g_rand_int_range(random, 0, N_CPUS);
    return step;
}

static void write_step(TlPerfWriter *writer, Step step)
{
    g_autofree char *name = g_strdup_printf("/no/%d", step.number);
    uint64_t page = 0x1000 * (uint64_t)(1 + step.number % 7);
    if (step.action == SAMPLE)
        tl_perf_writer_sample(writer, 0, step.origin, page + 8);
    else if (step.action == SWITCH)
        write_switch(writer, step.origin, "from", "to");
    else if (step.action == FORK || step.action == THREAD)
        tl_perf_writer_fork(writer, step.origin, step.action == FORK ? step.number : step.origin.pid,
                            step.number);
    else if (step.action == EXIT)
        tl_perf_writer_exit(writer, step.origin);
    else if (step.action == LOSS)
        tl_perf_writer_lost(writer, step.origin, 2);
    else if (step.action == MAP)
        tl_perf_writer_mmap(writer, step.origin, page, 0x1800, name);
    if (step.action == EXEC) {
        tl_perf_writer_comm(writer, step.origin, name + strlen("/no/"), true);
        tl_perf_writer_mmap(writer, step.origin, 0x1000, 0x9000, name);
    }
}

static void end_round(TlPerfWriter *writer)
{
    tl_perf_writer_begin(writer, 68, 0);
    tl_perf_writer_end(writer);
}

/* As perf does, one CPU after the other. The last CPU's records come a round late. */
static void write_rounds(TlPerfWriter *writer, uint32_t seed, int n_rounds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    TlPerfWriterOrigin tasks[N_SLOTS] = {AT(0, 7, 7, 0)};
    tl_perf_writer_comm(writer, tasks[0], "server", false);
    tl_perf_writer_mmap(writer, tasks[0], 0x1000, 0x9000, "/no/server");
    g_autofree Step *steps = g_new(Step, (size_t)n_rounds * STEPS_PER_ROUND);
    for (int i = 0; i < n_rounds * STEPS_PER_ROUND; i++)
        steps[i] = take_step(random, tasks, i);
    for (int round = 0; round <= n_rounds; round++) {
        for (int i = 0; i < N_CPUS * STEPS_PER_ROUND; i++) {
            int cpu = i / STEPS_PER_ROUND;
            int at = (round - (cpu == N_CPUS - 1)) * STEPS_PER_ROUND + i % STEPS_PER_ROUND;
            if (at >= 0 && at < n_rounds * STEPS_PER_ROUND && steps[at].origin.cpu == cpu)
                write_step(writer, steps[at]);
        }
        end_round(writer);
    }
}

/* Whose each record from a time on is, and where its address leads. */
static char *describe_from(TlTrace *trace, int64_t from)
{
    g_autoptr(GArray) records = tl_test_records(trace);
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < records->len; i++) {
        TlEntry entry = g_array_index(records, TlEventRef, i).entry;
        if (entry.time < from)
            continue;
        const TlEvent *event = tl_decoder_decode(decoder, entry, TL_DECODE_ALL);
        g_string_append_printf(out, "%" G_GINT64_FORMAT " %s %s %" G_GUINT64_FORMAT, entry.time, event->name,
                               event->comm ? event->comm : "?", event->weight);
        for (size_t depth = 0; depth < event->stack_depth; depth++)
            g_string_append_printf(out, " %s", event->stack[depth].module ? event->stack[depth].module : "?");
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}

static void assert_alike_from(TlTrace *found, TlTrace *expected, int64_t from)
{
    g_autofree char *found_text = describe_from(found, from);
    g_autofree char *expected_text = describe_from(expected, from);
    g_auto(GStrv) found_lines = g_strsplit(found_text, "\n", -1);
    g_auto(GStrv) expected_lines = g_strsplit(expected_text, "\n", -1);
    ck_assert_uint_gt(g_strv_length(expected_lines), 1);
    for (size_t i = 0; found_lines[i] || expected_lines[i]; i++)
        ck_assert_pstr_eq(found_lines[i], expected_lines[i]);
}

static uint64_t count_before(const TlTrace *trace, int64_t time)
{
    uint64_t count = 0;
    for (size_t track = 0; track < trace->grouping->n_tracks; track++)
        count += tl_index_rank(trace->grouping->index, track, time);
    return count;
}

typedef struct {
    TlTrace *whole;
    bool checks_rounds;
    unsigned n_settled, n_restarts;
} Watch;

static void watch_snapshot(TlTrace *snapshot, TlTrace *earlier, void *data)
{
    Watch *watch = data;
    watch->n_restarts += earlier && !tl_trace_continues(snapshot, earlier);
    if (!snapshot->is_growing) {
        assert_alike_from(snapshot, watch->whole, INT64_MIN);
    } else if (watch->checks_rounds && snapshot->settled > 0) {
        ck_assert_uint_eq(count_before(snapshot, snapshot->settled),
                          count_before(watch->whole, snapshot->settled));
        watch->n_settled += snapshot->end - snapshot->settled < INT64_C(4) * STEPS_PER_ROUND * STEP;
    }
}

START_TEST(every_container_is_followed_in_pieces)
{
    static const uint32_t compressions[] = {0, 81, 83};
    for (uint32_t seed = 0; seed < 24; seed++) {
        TlPerfWriterSetup setup = {
            .pipe = seed & 1, .big_endian = seed & 2, .compressed = compressions[seed / 4 % 3]};
        g_auto(Recording) recording = recording_begin(setup);
        write_rounds(recording.writer, seed, 30);
        /* The writer holds compressed records back beyond their round. */
        Watch watch = {.whole = recording_open(&recording), .checks_rounds = !setup.compressed};
        ck_assert_uint_gt(tl_test_follow_in_pieces(recording.path, seed, watch_snapshot, &watch), 3);
        ck_assert(watch.n_settled > 0 || !watch.checks_rounds);
        /* Only the end of a file names its tracepoint. */
        ck_assert_uint_eq(watch.n_restarts, !setup.pipe);
    }
}
END_TEST

START_TEST(a_file_carries_on_if_its_end_changes_no_name)
{
    static const TlPerfWriterEvent event = {.name = "cpu-clock", .sample_type = TL_PW_USUAL};
    g_auto(Recording) recording = recording_begin((TlPerfWriterSetup){.events = &event, .n_events = 1});
    for (uint64_t time = 1; time < 500; time++)
        tl_perf_writer_sample(recording.writer, 0, AT(time, 7, 7, 0), time);
    Watch watch = {.whole = recording_open(&recording)};
    ck_assert_uint_gt(tl_test_follow_in_pieces(recording.path, 1, watch_snapshot, &watch), 3);
    ck_assert_uint_eq(watch.n_restarts, 0);
}
END_TEST

START_TEST(real_recordings_are_followed_in_pieces)
{
    static const char *const names[] = {"both", "phases", "profile", "syscalls"};
    for (uint32_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_strdup_printf("%s/../../tests/recordings/recorded/%s.perf.data",
                                                g_getenv("TL_SAMPLES"), names[i]);
        ck_assert_uint_gt(tl_test_follow_in_pieces(path, i, NULL, NULL), 1);
    }
}
END_TEST

START_TEST(counters_of_groups_and_deferred_chains_carry_on)
{
    static const TlPerfWriterEvent events[] = {
        {.name = "leader", .sample_type = TL_PW_USUAL | TL_PW_READ, .read_format = 4 | 8},
        {.name = "chains", .sample_type = TL_PW_USUAL | TL_PW_CALLCHAIN},
    };
    g_auto(Recording) recording =
        recording_begin((TlPerfWriterSetup){.pipe = true, .events = events, .n_events = 2});
    TlPerfWriter *writer = recording.writer;
    tl_perf_writer_mmap(writer, AT(0, 7, 7, 0), 0x1000, 0x1000, "/no/server");
    for (uint64_t i = 1; i < 200; i++) {
        tl_perf_writer_begin_sample(writer, 0, AT(10 * i, 7, 7, 0), 0x1000);
        TL_PERF_WRITER_WORDS(writer, 2, i * i, TL_PW_FIRST_ID, i / 2, TL_PW_FIRST_ID + 1);
        tl_perf_writer_end(writer);
        uint64_t cookie = i * 77 % 200;
        tl_perf_writer_begin_sample(writer, 1, AT(10 * i + 1, 7, 7, 0), 0x1000);
        TL_PERF_WRITER_WORDS(writer, 2, (uint64_t)-640, cookie);
        tl_perf_writer_end(writer);
        tl_perf_writer_begin(writer, 22, 0);
        TL_PERF_WRITER_WORDS(writer, cookie, 2, 0x1010, i % 2 ? 0x1020 : 0x5000);
        tl_perf_writer_end_with_trailer(writer, AT(10 * i + 2, 7, 7, 0));
    }
    Watch watch = {.whole = recording_open(&recording)};
    tl_test_follow_in_pieces(recording.path, 1, watch_snapshot, &watch);
}
END_TEST

START_TEST(damage_costs_the_same_as_in_a_finished_recording)
{
    for (uint32_t seed = 0; seed < 30; seed++) {
        g_auto(Recording) recording =
            recording_begin((TlPerfWriterSetup){.pipe = seed % 3 > 0, .killed = seed % 2});
        write_rounds(recording.writer, seed, 5);
        tl_perf_writer_begin_bytes(recording.writer);
        tl_perf_writer_text(recording.writer, seed % 5 ? "" : "no record at all", 9 + 13 * seed);
        tl_perf_writer_end_bytes(recording.writer);
        for (uint64_t i = 0; i < (uint64_t)(seed % 4) * 30; i++)
            tl_perf_writer_sample(recording.writer, 0, AT(TL_NS_PER_S + i, 7, 7, 0), 0x1000);
        ck_assert(tl_trace_is_damaged(recording_open(&recording)));
        tl_test_follow_in_pieces(recording.path, seed, NULL, NULL);
    }
}
END_TEST

START_TEST(a_late_name_starts_a_pipe_over)
{
    g_auto(Recording) recording = recording_begin((TlPerfWriterSetup){.pipe = true});
    write_rounds(recording.writer, 1, 20);
    tl_perf_writer_begin(recording.writer, 78, 0);
    TL_PERF_WRITER_WORDS(recording.writer, 2, TL_PW_FIRST_ID);
    tl_perf_writer_text(recording.writer, "renamed", 8);
    tl_perf_writer_end(recording.writer);
    Watch watch = {.whole = recording_open(&recording)};
    tl_test_follow_in_pieces(recording.path, 1, watch_snapshot, &watch);
    ck_assert_uint_eq(watch.n_restarts, 1);
}
END_TEST

/* Returns the last snapshot. */
static TlTrace *follow_through_fifo(Recording *recording, TlKeep keep, GString *saved)
{
    const char *fifo = tl_scratch_path(recording->scratch, "fifo");
    ck_assert_int_eq(mkfifo(fifo, 0600), 0);
    int descriptor = open(fifo, O_RDWR | O_CLOEXEC);
    g_autoptr(TlFollower) follower = tl_follower_new(fifo, NULL, NULL);
    g_autoptr(TlMappedFile) file = tl_mapped_file_open(recording->path, NULL);
    TlBytes bytes = tl_mapped_file_bytes(file);
    TlTrace *latest = NULL;
    g_autoptr(GError) error = NULL;
    for (size_t at = 0; !tl_follower_has_ended(follower, &error); at += bytes.size / 100) {
        TlBytes piece = tl_bytes_clip(bytes, at, bytes.size / 100);
        if (piece.size > 0)
            ck_assert_int_eq(write(descriptor, piece.data, piece.size), (ssize_t)piece.size);
        /* Nothing is dropped after the pipe has ended. */
        if (piece.size == 0 && descriptor >= 0 && latest && latest->end > recording->trace->end / 2) {
            close(descriptor);
            descriptor = -1;
        }
        g_usleep(1000);
        TlTrace *snapshot = tl_follower_poll(follower, keep, NULL);
        if (snapshot) {
            g_clear_pointer(&latest, tl_trace_unref);
            latest = snapshot;
        }
    }
    ck_assert_ptr_null(error);
    ck_assert(tl_follower_save(follower, tl_sink_for_string(saved), NULL));
    return latest;
}

START_TEST(what_is_kept_and_saved_has_its_names_and_mappings)
{
    for (uint32_t seed = 0; seed < 6; seed++) {
        g_auto(Recording) recording = recording_begin(
            (TlPerfWriterSetup){.pipe = true, .big_endian = seed % 3 == 2, .compressed = seed % 2 ? 81 : 0});
        write_rounds(recording.writer, seed, 400);
        TlTrace *whole = recording_open(&recording);
        g_autoptr(GString) saved = g_string_new(NULL);
        TlKeep keep = {2 * TL_NS_PER_S, INT64_MAX};
        g_autoptr(TlTrace) last = follow_through_fifo(&recording, keep, saved);
        ck_assert(last->has_dropped && !tl_trace_is_damaged(last));
        assert_alike_from(last, whole, last->begin);

        g_autoptr(TlTrace) reopened =
            tl_test_open(tl_scratch_write(recording.scratch, "saved", saved->str, saved->len), NULL);
        tl_assert_text(tl_test_diagnostics(reopened), "");
        assert_alike_from(reopened, whole, last->begin);
        /* The tasks that have ended are gone: what tells the state does not grow with the past. */
        ck_assert_uint_le(count_before(reopened, 1), (uint64_t)N_SLOTS * 9);
        ck_assert_uint_gt(count_before(reopened, 1), 0);
    }
}
END_TEST

START_TEST(a_pipe_that_is_saved_within_a_record_is_whole)
{
    for (uint32_t seed = 0; seed < 2; seed++) {
        g_auto(Recording) recording =
            recording_begin((TlPerfWriterSetup){.pipe = true, .compressed = seed ? 81 : 0});
        write_rounds(recording.writer, seed, 40);
        recording_open(&recording);
        const char *fifo = tl_scratch_path(recording.scratch, "fifo");
        ck_assert_int_eq(mkfifo(fifo, 0600), 0);
        int descriptor = open(fifo, O_RDWR | O_CLOEXEC);
        g_autoptr(TlFollower) follower = tl_follower_new(fifo, NULL, NULL);
        g_autoptr(TlMappedFile) file = tl_mapped_file_open(recording.path, NULL);
        TlBytes part =
            tl_bytes_clip(tl_mapped_file_bytes(file), 0, tl_mapped_file_bytes(file).size / 4 * 3 | 1);
        ck_assert_int_eq(write(descriptor, part.data, part.size), (ssize_t)part.size);
        g_autoptr(TlTrace) last = NULL;
        while (!tl_follower_has_ended(follower, NULL)) {
            if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) == 0)
                tl_follower_close_pipe(follower);
            TlTrace *snapshot = tl_follower_poll(follower, TL_KEEP_ALL, NULL);
            if (snapshot) {
                g_clear_pointer(&last, tl_trace_unref);
                last = snapshot;
            }
        }
        close(descriptor);
        g_autoptr(GString) saved = g_string_new(NULL);
        ck_assert(tl_follower_save(follower, tl_sink_for_string(saved), NULL));
        g_autoptr(TlTrace) reopened =
            tl_test_open(tl_scratch_write(recording.scratch, "saved", saved->str, saved->len), NULL);
        tl_assert_text(tl_test_diagnostics(reopened), "");
        ck_assert(last && last->n_events > 0);
        ck_assert_uint_eq(reopened->n_events, last->n_events);
    }
}
END_TEST

TL_TEST_MAIN("perf following", every_container_is_followed_in_pieces,
             a_file_carries_on_if_its_end_changes_no_name, real_recordings_are_followed_in_pieces,
             counters_of_groups_and_deferred_chains_carry_on,
             damage_costs_the_same_as_in_a_finished_recording, a_late_name_starts_a_pipe_over,
             what_is_kept_and_saved_has_its_names_and_mappings, a_pipe_that_is_saved_within_a_record_is_whole)
