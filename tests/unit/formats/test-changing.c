/* Files that are cut short or written while they are open. */
#include "model/meaning.h"
#include "support/suite.h"
#include "support/workloads.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#define N_EVENTS 3000
#define N_ROUNDS 12

static void list_files(const char *path, GPtrArray *files)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(waiting, g_strdup(path));
    for (guint i = 0; i < waiting->len; i++) {
        g_autoptr(GDir) folder = g_dir_open(waiting->pdata[i], 0, NULL);
        if (!folder)
            g_ptr_array_add(files, g_strdup(waiting->pdata[i]));
        for (const char *name; folder && (name = g_dir_read_name(folder));) {
            if (!g_str_equal(name, "metadata"))
                g_ptr_array_add(waiting, g_build_filename(waiting->pdata[i], name, NULL));
        }
    }
}

/* The workloads, and then copies of the sample files. */
static const char *write_trace(TlScratch *scratch, unsigned number, GPtrArray *files)
{
    static const char *const samples[] = {"pipeline.perf.data", "router.elog"};
    const char *path = NULL;
    if (number < TL_N_WORKLOADS) {
        path = tl_workload_write(scratch, number, N_EVENTS);
    } else if (number - TL_N_WORKLOADS < G_N_ELEMENTS(samples)) {
        g_autofree char *from =
            g_build_filename(g_getenv("TL_SAMPLES"), samples[number - TL_N_WORKLOADS], NULL);
        g_autofree char *bytes = NULL;
        size_t size = 0;
        ck_assert(g_file_get_contents(from, &bytes, &size, NULL));
        path = tl_scratch_write(scratch, "sample", bytes, size);
    }
    if (path)
        list_files(path, files);
    return path;
}

static void read_meaning(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning, GString *text)
{
    uint64_t number = 0;
    if (meaning->sched.role != TL_SCHED_NONE)
        tl_decoder_read_sched(decoder, entry, meaning, &(TlSchedEvent){0});
    if (meaning->role == TL_ROLE_BEGIN && meaning->numbered &&
        tl_decoder_read_number(decoder, entry, meaning, &number))
        tl_decoder_name_number(decoder, entry, meaning, number, text);
}

static void decode_all(TlTrace *trace)
{
    g_autoptr(GArray) records = tl_test_records(trace);
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree TlMeaning *meanings = tl_trace_meanings(trace);
    for (guint i = 0; i < records->len; i += 1 + records->len / N_EVENTS) {
        TlEntry entry = g_array_index(records, TlEventRef, i).entry;
        const TlEvent *event = tl_decoder_decode(decoder, entry, TL_DECODE_ALL);
        tl_value_append_members(g_string_truncate(text, 0), &event->fields, SIZE_MAX);
        read_meaning(decoder, entry, &meanings[entry.type], text);
    }
}

/* Writes runs of noise, of zeros and of ones. */
static void scribble(const GPtrArray *files, GRand *random, unsigned n_runs)
{
    for (guint i = 0; i < files->len; i++) {
        int descriptor = open(files->pdata[i], O_WRONLY);
        off_t size = lseek(descriptor, 0, SEEK_END);
        for (unsigned run = 0; run < n_runs && size > 0; run++) {
            uint64_t words[] = {0, UINT64_MAX, (uint64_t)g_rand_int(random) << 32 | g_rand_int(random)};
            off_t at = g_rand_int_range(random, 0, (int)size);
            size_t length = (size_t)g_rand_int_range(random, 1, sizeof *words + 1);
            if (pwrite(descriptor, &words[run % 3], MIN(length, (size_t)(size - at)), at) < 0)
                abort();
        }
        futimens(descriptor, (struct timespec[2]){{1000, 0}, {1000, 0}});
        close(descriptor);
    }
}

static void assert_change_is_told(TlTrace *trace, const char *path)
{
    const char *name = NULL;
    ck_assert_int_eq(tl_trace_change(trace, &name), TL_FILE_OVERWRITTEN);
    ck_assert(g_str_has_prefix(name, path));
    ck_assert(!tl_trace_check(trace, NULL));
}

START_TEST(an_open_trace_survives_being_cut_short)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    unsigned number = 0;
    for (const char *path; (path = write_trace(scratch, number++, files)); g_ptr_array_set_size(files, 0)) {
        g_autoptr(TlTrace) trace = tl_test_open(path, NULL);
        ck_assert(tl_trace_check(trace, NULL));
        for (off_t size = 5000; size >= 0; size -= 5000) {
            for (guint i = 0; i < files->len; i++)
                ck_assert_int_eq(truncate(files->pdata[i], size), 0);
            decode_all(trace);
        }
        assert_change_is_told(trace, path);
    }
}

START_TEST(an_open_trace_survives_being_overwritten)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned number = 0;
    for (const char *path; (path = write_trace(scratch, number++, files)); g_ptr_array_set_size(files, 0)) {
        g_autoptr(TlTrace) trace = tl_test_open(path, NULL);
        for (unsigned round = 0; round < N_ROUNDS; round++) {
            scribble(files, random, 16U << round);
            decode_all(trace);
        }
        assert_change_is_told(trace, path);
    }
}

typedef struct {
    const GPtrArray *files;
    GPtrArray *contents; /* GBytes */
    atomic_bool stop;
} Copying;

/* As cp does, again and again. */
static void *copy_over(void *data)
{
    Copying *copying = data;
    for (guint i = 0; !copying->stop; i = (i + 1) % copying->files->len) {
        size_t size = 0;
        const void *bytes = g_bytes_get_data(copying->contents->pdata[i], &size);
        int descriptor = open(copying->files->pdata[i], O_WRONLY | O_TRUNC);
        if (write(descriptor, bytes, size) < 0)
            abort();
        close(descriptor);
        g_usleep(200);
    }
    return NULL;
}

static void open_while_copying(const char *path, const GPtrArray *files)
{
    g_autoptr(GPtrArray) contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < files->len; i++) {
        char *bytes = NULL;
        size_t size = 0;
        ck_assert(g_file_get_contents(files->pdata[i], &bytes, &size, NULL));
        g_ptr_array_add(contents, g_bytes_new_take(bytes, size));
    }
    Copying copying = {files, contents, false};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, copy_over, &copying), 0);
    for (unsigned round = 0; round < 8 * N_ROUNDS; round++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(TlTrace) trace = tl_trace_open(path, NULL, NULL, &error);
        ck_assert(!trace != !error);
        if (trace)
            decode_all(trace);
        g_usleep(100);
    }
    copying.stop = true;
    pthread_join(thread, NULL);
}

START_TEST(loading_survives_a_file_being_copied_over)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    unsigned number = 0;
    for (const char *path; (path = write_trace(scratch, number++, files)); g_ptr_array_set_size(files, 0))
        open_while_copying(path, files);
}

TL_TEST_MAIN("changing files", an_open_trace_survives_being_cut_short,
             an_open_trace_survives_being_overwritten, loading_survives_a_file_being_copied_over)
