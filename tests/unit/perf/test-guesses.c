/* Recordings that are large enough for the workers to guess where records begin. */
#include "formats/perf/header/header.h"
#include "formats/perf/indexing/guess.h"
#include "recordings.h"

#define SAMPLE_SIZE 56
#define SAMPLES_PER_CHUNK (TL_PERF_CHUNK_SIZE / SAMPLE_SIZE)

/* Numbers them by their time, from `*count` + 1 on. */
static void write_samples(TlPerfWriter *writer, uint64_t *count, uint64_t more)
{
    for (uint64_t end = *count + more; *count < end;) {
        uint64_t time = ++*count;
        tl_perf_writer_sample(writer, 0, AT(time, 7, 7, (int32_t)(time % 3)), time);
        if (time % 1000 == 0) {
            tl_perf_writer_begin(writer, 68, 0);
            tl_perf_writer_end(writer);
        }
    }
}

static void assert_each_sample_once(const TlTrace *trace, uint64_t count)
{
    ck_assert_uint_eq(trace->n_events, count);
    TlCursor cursor = tl_index_cursor(trace->grouping->index, 0, 0);
    int64_t expected = 1;
    for (TlEntry entry; tl_cursor_next(&cursor, &entry) && entry.time == expected;)
        expected++;
    ck_assert_int_eq(expected, (int64_t)count + 1);
}

START_TEST(guesses_leave_next_to_nothing_to_the_sequential_walk)
{
    g_auto(Recording) recording = recording_begin((TlPerfWriterSetup){0});
    uint64_t count = 0;
    write_samples(recording.writer, &count, SAMPLES_PER_CHUNK * 5 / 2);
    assert_each_sample_once(recording_open(&recording), count);

    g_autoptr(TlMappedFile) file = tl_mapped_file_open(recording.path, NULL);
    g_autoptr(TlReport) report = tl_report_new();
    g_autoptr(TlPerfRecording) source = tl_perf_recording_new(NULL);
    ck_assert(tl_perf_read_header(source, file, false, report, NULL));
    const TlPerfPart *part = tl_perf_recording_part(source, 0);
    g_autoptr(GArray) guesses = g_array_new(FALSE, FALSE, sizeof(TlPerfGuess));
    tl_perf_guesses_plan(guesses, source, 0, part->begin);
    ck_assert_uint_eq(guesses->len, 3);
    uint64_t at = part->begin + UINT64_C(16) * SAMPLE_SIZE;
    for (guint i = 0; i < guesses->len; i++) {
        TlPerfChunk chunk;
        ck_assert(tl_perf_guess_chunk(source, &g_array_index(guesses, TlPerfGuess, i), &chunk));
        ck_assert_uint_eq(chunk.offset, at);
        at += chunk.bytes.size;
    }
    ck_assert_uint_eq(at, part->end);
}
END_TEST

START_TEST(pipes_and_compressed_records_are_guessed_too)
{
    for (unsigned i = 0; i < 2; i++) {
        g_auto(Recording) recording =
            recording_begin((TlPerfWriterSetup){.pipe = i, .big_endian = i, .compressed = i ? 0 : 81});
        if (i == 0) {
            tl_perf_writer_begin_feature(recording.writer, 27);
            TL_PERF_WRITER_WORDS(recording.writer, 0, 1, 0);
            tl_perf_writer_end_feature(recording.writer);
        }
        uint64_t count = 0;
        write_samples(recording.writer, &count, SAMPLES_PER_CHUNK * 9 / 4);
        assert_each_sample_once(recording_open(&recording), count);
        tl_assert_text(tl_test_diagnostics(recording.trace), "");
    }
}
END_TEST

START_TEST(data_that_looks_like_records_is_not_taken_for_them)
{
    g_auto(Recording) recording = recording_begin((TlPerfWriterSetup){0});
    uint64_t count = 0;
    write_samples(recording.writer, &count, SAMPLES_PER_CHUNK - 200);
    tl_perf_writer_begin(recording.writer, 71, 0);
    TL_PERF_WRITER_WORDS(recording.writer, UINT64_C(900) * SAMPLE_SIZE, 0, 0, 0, 0);
    tl_perf_writer_end(recording.writer);
    uint64_t n_decoys = 0;
    write_samples(recording.writer, &n_decoys, 900);
    write_samples(recording.writer, &count, 10000);
    assert_each_sample_once(recording_open(&recording), count);
}
END_TEST

START_TEST(damage_within_a_guess_is_left_to_the_walk)
{
    g_auto(Recording) recording = recording_begin((TlPerfWriterSetup){0});
    uint64_t count = 0;
    write_samples(recording.writer, &count, 5000);
    tl_perf_writer_begin_bytes(recording.writer);
    tl_perf_writer_text(recording.writer, "", 24);
    tl_perf_writer_end_bytes(recording.writer);
    write_samples(recording.writer, &count, SAMPLES_PER_CHUNK);
    assert_each_sample_once(recording_open(&recording), count);
    g_autofree char *diagnostics = tl_test_diagnostics(recording.trace);
    ck_assert(g_str_has_suffix(diagnostics, "24 bytes were skipped.\n"));
    ck_assert_ptr_eq(strchr(diagnostics, '\n'), strrchr(diagnostics, '\n'));
}
END_TEST

START_TEST(a_pipe_may_name_its_events_at_its_end)
{
    g_auto(Recording) recording = recording_begin((TlPerfWriterSetup){.pipe = true});
    uint64_t count = 0;
    write_samples(recording.writer, &count, SAMPLES_PER_CHUNK + 1000);
    tl_perf_writer_begin(recording.writer, 78, 0);
    TL_PERF_WRITER_WORDS(recording.writer, 2, TL_PW_FIRST_ID);
    tl_perf_writer_text(recording.writer, "renamed", 8);
    tl_perf_writer_end(recording.writer);
    assert_each_sample_once(recording_open(&recording), count);
    ck_assert_str_eq(recording.trace->types[0].name, "renamed");
}
END_TEST

TL_TEST_MAIN("perf guesses", guesses_leave_next_to_nothing_to_the_sequential_walk,
             pipes_and_compressed_records_are_guessed_too, data_that_looks_like_records_is_not_taken_for_them,
             damage_within_a_guess_is_left_to_the_walk, a_pipe_may_name_its_events_at_its_end)
