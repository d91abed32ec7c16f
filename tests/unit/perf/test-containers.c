#include "recordings.h"

static const char first_round[] = "0|Recording|perf:comm|named shell\n"
                                  "10|tool (8)|perf:fork|process 8 started by 7\n"
                                  "20|tool (8)|perf:comm|exec tool\n"
                                  "30|tool (8)|perf:mmap|/no/tool at 0x1000-0x2000 r-xp\n"
                                  "40|tool (8)|sched:sched_switch|tool S ==> shell\n"
                                  "50|tool (8)|cpu-clock|0x1010\n";

static char *list_mixture(TlPerfWriterSetup setup)
{
    g_auto(Recording) recording = recording_begin(setup);
    write_mixture(recording.writer, 50);
    tl_assert_text(tl_test_diagnostics(recording_open(&recording)), "");
    ck_assert_uint_eq(recording.trace->n_events, 100);
    return tl_test_listing(recording.trace);
}

START_TEST(every_container_and_byte_order_reads_alike)
{
    g_autofree char *plain = list_mixture((TlPerfWriterSetup){0});
    tl_assert_text(g_strndup(plain, strlen(first_round)), first_round);
    static const uint32_t compressions[] = {0, 81, 83};
    static const uint32_t attr_sizes[] = {64, 80, 136, 400};
    for (unsigned i = 0; i < 2 * 2 * 3 * 4; i++) {
        TlPerfWriterSetup setup = {.big_endian = i & 1,
                                   .pipe = i & 2,
                                   .attr_size = attr_sizes[i / 4 % 4],
                                   .compressed = compressions[i / 16]};
        tl_assert_text(list_mixture(setup), plain);
    }
}
END_TEST

START_TEST(a_folder_is_merged_by_time)
{
    static const TlPerfWriterEvent event = {.name = "cycles", .sample_type = TL_PW_USUAL};
    g_auto(Recording) recording = recording_begin((TlPerfWriterSetup){.events = &event, .n_events = 1});
    tl_perf_writer_comm(recording.writer, AT(0, 5, 5, 0), "app", false);
    for (int cpu = 0; cpu < 2; cpu++) {
        const char *path = tl_scratch_path(recording.scratch, cpu ? "data.10" : "data.0");
        TlPerfWriterSetup setup = {.bare = true, .compressed = cpu ? 0 : 81, .events = &event, .n_events = 1};
        TlPerfWriter *writer = tl_perf_writer_new(path, &setup);
        tl_perf_writer_sample(writer, 0, AT(10 + cpu, 5, 5, cpu), 0xa0 + cpu);
        tl_perf_writer_sample(writer, 0, AT(20 + cpu, 5, 5, cpu), 0xb0 + cpu);
        ck_assert(tl_perf_writer_close(writer, NULL));
    }
    tl_scratch_write(recording.scratch, "data.1", "", 0);
    tl_scratch_write(recording.scratch, "data.old", "not records", 11);
    recording.path = tl_scratch_path(recording.scratch, ".");

    tl_assert_text(
        tl_test_listing(recording_open(&recording)),
        "0|Recording|perf:comm|named app\n"
        "10|app (5)|cycles|0xa0\n11|app (5)|cycles|0xa1\n20|app (5)|cycles|0xb0\n21|app (5)|cycles|0xb1\n");
    tl_assert_text(tl_test_diagnostics(recording.trace), "");
}
END_TEST

START_TEST(unknown_records_and_aux_data_are_stepped_over_and_counted)
{
    g_auto(Recording) recording = recording_begin((TlPerfWriterSetup){0});
    TlPerfWriter *writer = recording.writer;
    tl_perf_writer_begin(writer, 9999, 0);
    tl_perf_writer_text(writer, "new", 5);
    tl_perf_writer_end(writer);
    tl_perf_writer_begin(writer, 71, 0);
    TL_PERF_WRITER_WORDS(writer, 56, 0, 0, 0, 0);
    tl_perf_writer_end(writer);
    tl_perf_writer_sample(writer, 0, AT(5, 1, 1, 0), 0xbad); /* 56 bytes that only look like a sample */
    tl_perf_writer_begin(writer, 72, 0);
    tl_perf_writer_end(writer);
    tl_perf_writer_sample(writer, 0, AT(10, 1, 1, 0), 0x10);
    tl_perf_writer_begin_feature(writer, 200);
    tl_perf_writer_string(writer, "new");
    tl_perf_writer_end_feature(writer);

    TlTrace *trace = recording_open(&recording);
    tl_assert_text(tl_test_listing(trace), "10|thread (1)|cpu-clock|0x10\n");
    tl_assert_text(tl_test_property(trace, "AUX trace blocks"), "1 (56 bytes), not decoded");
    tl_assert_text(tl_test_property(trace, "AUX trace errors"), "1");
    g_autofree char *notes = tl_test_diagnostics(trace);
    ck_assert(strstr(notes, "unknown types were stepped over: 1, the first of type 9999."));
    ck_assert(strstr(notes, "features of unknown kinds were stepped over: 1."));
    ck_assert(!tl_trace_is_damaged(trace));
}
END_TEST

static void write_feature(TlPerfWriter *writer, unsigned bit, const char *layout, ...)
{
    va_list values;
    va_start(values, layout);
    tl_perf_writer_begin_feature(writer, bit);
    for (; *layout; layout++) {
        if (*layout == 's')
            tl_perf_writer_string(writer, va_arg(values, const char *));
        else
            tl_perf_writer_number(writer, (uint64_t)va_arg(values, int), (unsigned)(*layout - '0'));
    }
    tl_perf_writer_end_feature(writer);
    va_end(values);
}

START_TEST(header_features_become_properties)
{
    for (unsigned i = 0; i < 4; i++) {
        g_auto(Recording) recording =
            recording_begin((TlPerfWriterSetup){.big_endian = i & 1, .pipe = i & 2});
        TlPerfWriter *writer = recording.writer;
        write_feature(writer, 3, "s", "build-7");
        write_feature(writer, 7, "44", 8, 6);
        write_feature(writer, 10, "8", 2097152);
        write_feature(writer, 11, "4ss", 2, "perf", "record");
        write_feature(writer, 13, "4s4ss", 1, "0-3", 2, "0-1", "2-3");
        write_feature(writer, 14, "4488s", 1, 0, 4096, 1024, "0-3");
        write_feature(writer, 16, "44s4s", 2, 4, "cpu", 1, "software");
        write_feature(writer, 17, "4s44", 1, "{pair}", 0, 2);
        write_feature(writer, 29, "4488", 1, 1, 5000, 1000);
        tl_perf_writer_sample(writer, 0, AT(10, 1, 1, 0), 0x10);

        TlTrace *trace = recording_open(&recording);
        tl_assert_text(tl_test_property(trace, "Host"), "build-7");
        tl_assert_text(tl_test_property(trace, "CPUs"), "6 online, 8 available");
        tl_assert_text(tl_test_property(trace, "Memory"), "2,048 MiB");
        tl_assert_text(tl_test_property(trace, "Command line"), "perf record");
        tl_assert_text(tl_test_property(trace, "CPUs by socket"), "0-3");
        tl_assert_text(tl_test_property(trace, "CPUs by core"), "0-1; 2-3");
        tl_assert_text(tl_test_property(trace, "NUMA nodes"), "node 0: 4 MiB (1 MiB free), CPUs 0-3");
        tl_assert_text(tl_test_property(trace, "PMUs"), "cpu (4), software (1)");
        tl_assert_text(tl_test_property(trace, "Groups"), "{pair}: events 1 to 2");
        tl_assert_text(tl_test_property(trace, "Clock"), "CLOCK_MONOTONIC");
        ck_assert(trace->has_wall_clock);
        ck_assert_int_eq(trace->wall_clock_offset, 4000);
    }
}
END_TEST

START_TEST(a_recording_without_records_is_whole)
{
    g_auto(Recording) recording = recording_begin((TlPerfWriterSetup){0});
    ck_assert_uint_eq(recording_open(&recording)->n_events, 0);
    tl_assert_text(tl_test_diagnostics(recording.trace), "");
}
END_TEST

static void assert_refused(const char *path, const char *words)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(tl_trace_open(path, NULL, NULL, &error));
    ck_assert_msg(strstr(error->message, words), "%s", error->message);
}

START_TEST(files_without_samples_are_told_for_what_they_are)
{
    g_auto(Recording) recording = recording_begin((TlPerfWriterSetup){0});
    write_feature(recording.writer, 19, "");
    recording_close(&recording);
    assert_refused(recording.path, "perf stat record");
    assert_refused(tl_scratch_write(recording.scratch, "old", "PERFFILE and more", 17), "version 1");
    assert_refused(tl_scratch_write(recording.scratch, "stub", "PERFILE2h", 9), "ends at byte 9");
    assert_refused(tl_scratch_write(recording.scratch, "pipe", "PERFILE2\x10\0\0\0\0\0\0\0", 16),
                   "describes no events");
}
END_TEST

START_TEST(the_sample_opens_with_its_threads_named)
{
    g_autofree char *path = g_build_filename(g_getenv("TL_SAMPLES"), "pipeline.perf.data", NULL);
    g_autoptr(TlTrace) trace = tl_test_open(path, NULL);
    g_autofree char *listing = tl_test_listing(trace);
    ck_assert(strstr(listing, "|sched:sched_switch|prev_comm=encoder prev_pid="));
    ck_assert(strstr(listing, "|archiver ("));
    ck_assert(!strstr(listing, "|thread ("));
    tl_assert_text(tl_test_diagnostics(trace), "");
}
END_TEST

TL_TEST_MAIN("perf containers", every_container_and_byte_order_reads_alike, a_folder_is_merged_by_time,
             unknown_records_and_aux_data_are_stepped_over_and_counted, header_features_become_properties,
             a_recording_without_records_is_whole, files_without_samples_are_told_for_what_they_are,
             the_sample_opens_with_its_threads_named)
