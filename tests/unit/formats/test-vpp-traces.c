/* Whole generated traces in both of VPP's formats: large, cut short and corrupted. */
#include "base/error.h"
#include "model/decoder.h"
#include "model/timeline.h"
#include "support/fixtures.h"
#include "support/suite.h"
#include "writers/router-sample.h"
#include "writers/vpp-traces.h"
#include "writers/workload.h"

#include <unistd.h>

static const TlGenerateFunc generators[] = {tl_generate_cpel, tl_generate_elog};

static const char *generate(TlScratch *scratch, TlGenerateFunc generator, const TlRecipe *recipe)
{
    const char *path = tl_scratch_path(scratch, "trace");
    ck_assert(generator(path, recipe, NULL));
    return path;
}

/* Replacing a file would wait for the disk. */
static const char *write_variant(TlScratch *scratch, const void *data, size_t size)
{
    unlink(tl_scratch_path(scratch, "variant"));
    return tl_scratch_write(scratch, "variant", data, size);
}

static GBytes *read_file(const char *path)
{
    char *data;
    size_t size;
    ck_assert(g_file_get_contents(path, &data, &size, NULL));
    return g_bytes_new_take(data, size);
}

static void assert_events_of_recipe(TlTrace *trace, const TlRecipe *recipe)
{
    g_auto(TlWorkload) workload;
    tl_workload_init(&workload, recipe);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t type = 0; type < recipe->n_types; type++)
        g_ptr_array_add(names, tl_workload_type_name(&workload, type));

    g_autoptr(GArray) records = tl_test_records(trace);
    ck_assert_uint_eq(records->len, recipe->n_events);
    ck_assert_uint_eq(trace->grouping->n_tracks, recipe->n_tracks);
    for (guint i = 0; i < records->len; i++) {
        const TlEntry entry = g_array_index(records, TlEventRef, i).entry;
        const TlWorkloadEvent event = tl_workload_next(&workload);
        if (entry.time != (int64_t)event.time ||
            !g_str_equal(trace->types[entry.type].name, names->pdata[event.type]))
            ck_abort_msg("Event %u is not what was written.", i);
    }
}

START_TEST(test_traces_of_several_jobs)
{
    const TlRecipe recipe = {.n_events = 1100000, .n_tracks = 40, .n_types = 5000, .seed = 1};
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++) {
        g_autoptr(TlScratch) scratch = tl_scratch_new();
        g_autoptr(TlTrace) trace = tl_test_open(generate(scratch, generators[i], &recipe), NULL);
        ck_assert(!tl_trace_is_damaged(trace));
        assert_events_of_recipe(trace, &recipe);
    }
}
END_TEST

static void assert_quick_integers_are_the_decoded_ones(TlTrace *trace)
{
    static const char *const paths[] = {"datum", "code", "arg0", "arg1", "arg2", "arg", "arg00", "args"};
    g_autoptr(GArray) records = tl_test_records(trace);
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    guint n_read = 0;
    for (guint i = 0; i < records->len; i++) {
        const TlEntry entry = g_array_index(records, TlEventRef, i).entry;
        const TlEvent *event = tl_decoder_decode(decoder, entry, TL_DECODE_FIELDS);
        for (size_t path = 0; path < G_N_ELEMENTS(paths); path++) {
            TlValue quick;
            if (!tl_decoder_read_integer(decoder, &entry, paths[path], &quick))
                continue;
            const TlValue *decoded = tl_value_find(&event->fields, paths[path]);
            if (!decoded || (decoded->kind != TL_VALUE_INT && decoded->kind != TL_VALUE_UINT) ||
                decoded->uint != quick.uint)
                ck_abort_msg("Event %u has another %s.", i, paths[path]);
            n_read++;
        }
    }
    ck_assert_uint_gt(n_read, records->len / 2);
}

START_TEST(test_integers_read_without_decoding)
{
    const TlRecipe recipe = {.n_events = 20000, .n_tracks = 4, .n_types = 60, .seed = 3};
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++) {
        g_autoptr(TlScratch) scratch = tl_scratch_new();
        g_autoptr(TlTrace) trace = tl_test_open(generate(scratch, generators[i], &recipe), NULL);
        assert_quick_integers_are_the_decoded_ones(trace);
    }
}
END_TEST

static const TlRecipe small_recipe = {.n_events = 24, .n_tracks = 2, .n_types = 16, .seed = 2};

static void assert_cuts_keep_whole_events(TlGenerateFunc generator)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = generate(scratch, generator, &small_recipe);
    g_autoptr(GBytes) bytes = read_file(path);
    g_autoptr(TlTrace) whole = tl_test_open(path, NULL);
    g_autofree char *whole_listing = tl_test_listing(whole);
    uint64_t n_events = 0;
    for (size_t size = 0; size < g_bytes_get_size(bytes); size++) {
        const char *cut = write_variant(scratch, g_bytes_get_data(bytes, NULL), size);
        g_autoptr(TlTrace) trace = tl_trace_open(cut, NULL, NULL, NULL);
        ck_assert(trace || n_events == 0);
        if (!trace)
            continue;
        g_autofree char *listing = tl_test_listing(trace);
        ck_assert(tl_trace_is_damaged(trace));
        ck_assert(g_str_has_prefix(whole_listing, listing));
        ck_assert_uint_le(trace->n_events - n_events, 1);
        n_events = trace->n_events;
    }
    ck_assert_uint_eq(n_events, small_recipe.n_events - 1);
}

START_TEST(test_every_cut_keeps_the_whole_events)
{
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++)
        assert_cuts_keep_whole_events(generators[i]);
}
END_TEST

static void assert_corruption_is_survived(TlGenerateFunc generator)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(GBytes) bytes = read_file(generate(scratch, generator, &small_recipe));
    const size_t size = g_bytes_get_size(bytes);
    uint64_t random = 3;
    for (size_t i = 0; i < size; i++) {
        g_autofree uint8_t *copy = g_memdup2(g_bytes_get_data(bytes, NULL), size);
        copy[i] ^= 1 + tl_random_below(&random, 255);
        g_autoptr(GError) error = NULL;
        g_autoptr(TlTrace) trace = tl_trace_open(write_variant(scratch, copy, size), NULL, NULL, &error);
        ck_assert(trace ? trace->n_events <= size / 12 : error->domain == TL_ERROR);
        g_free(trace ? tl_test_listing(trace) : NULL);
    }
}

START_TEST(test_any_byte_may_be_wrong)
{
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++)
        assert_corruption_is_survived(generators[i]);
}
END_TEST

START_TEST(test_loading_can_be_cancelled)
{
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++) {
        g_autoptr(TlScratch) scratch = tl_scratch_new();
        g_autoptr(GError) error = NULL;
        TlProgress progress = {0};
        tl_progress_cancel(&progress);
        ck_assert(!tl_trace_open(generate(scratch, generators[i], &small_recipe), NULL, &progress, &error));
        ck_assert(g_error_matches(error, TL_ERROR, TL_ERROR_CANCELLED));
    }
}
END_TEST

START_TEST(test_the_sample_is_what_its_generator_writes)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(GBytes) generated = read_file(generate(scratch, tl_generate_router_sample, NULL));
    g_autofree char *path = g_build_filename(g_getenv("TL_SAMPLES"), "router.elog", NULL);
    g_autoptr(GBytes) committed = read_file(path);
    ck_assert_msg(g_bytes_equal(generated, committed), "Run: make-trace sample data/samples/router.elog");
    ck_assert_uint_lt(g_bytes_get_size(committed), 1000000);
}
END_TEST

TL_TEST_MAIN("vpp-traces", test_integers_read_without_decoding, test_traces_of_several_jobs,
             test_every_cut_keeps_the_whole_events, test_any_byte_may_be_wrong, test_loading_can_be_cancelled,
             test_the_sample_is_what_its_generator_writes)
