#include "support/following.h"

#include "support/fixtures.h"

#include <check.h>
#include <stdio.h>

#define PIECES_PER_FILE 12

typedef struct {
    char *copy;
    char *bytes;
    size_t size, written;
} File;

static void clear_file(void *data)
{
    g_free(((File *)data)->copy);
    g_free(((File *)data)->bytes);
}

static void list_files(GArray *files, const char *path, const char *copy)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder) {
        File file = {.copy = g_strdup(copy)};
        ck_assert(g_file_get_contents(path, &file.bytes, &file.size, NULL));
        g_array_append_val(files, file);
    }
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        g_autofree char *inner_copy = g_build_filename(copy, name, NULL);
        list_files(files, inner, inner_copy);
    }
}

static void append(File *file, size_t size)
{
    g_autofree char *folder = g_path_get_dirname(file->copy);
    g_mkdir_with_parents(folder, 0700);
    FILE *stream = fopen(file->copy, "ab");
    ck_assert_ptr_nonnull(stream);
    ck_assert_uint_eq(fwrite(file->bytes + file->written, 1, size, stream), size);
    ck_assert_int_eq(fclose(stream), 0);
    file->written += size;
}

static void append_a_piece(GArray *files, GRand *random)
{
    guint number = (guint)g_rand_int_range(random, 0, (int)files->len);
    File *file = &g_array_index(files, File, number);
    int most = g_rand_int_range(random, 0, 4) == 0 ? 16 : (int)(2 * file->size / PIECES_PER_FILE) + 2;
    size_t size = (size_t)g_rand_int_range(random, 1, most);
    append(file, MIN(size, file->size - file->written));
    if (file->written == file->size)
        g_array_remove_index_fast(files, number);
}

static char *describe(const TlTrace *trace)
{
    GString *text = g_string_new(NULL);
    const TlGrouping *grouping = trace->grouping;
    g_string_append_printf(text,
                           "%" G_GUINT64_FORMAT " events, %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT "\n",
                           trace->n_events, trace->begin, trace->end);
    for (size_t i = 0; i < trace->n_losses; i++)
        g_string_append_printf(text,
                               "%" G_GUINT64_FORMAT " lost, %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT "\n",
                               trace->losses[i].events, trace->losses[i].begin, trace->losses[i].end);
    g_string_append_printf(text, "%zu tracks\n", grouping->n_tracks);
    return g_string_free(text, FALSE);
}

static void assert_same_lines(const char *found, const char *expected)
{
    size_t line = 0;
    for (size_t at = 0; found[at] == expected[at]; at++) {
        if (!found[at])
            return;
        line = found[at] == '\n' ? at + 1 : line;
    }
    ck_abort_msg("found\n%.300s\nin place of\n%.300s", found + line, expected + line);
}

static uint64_t count_of(const TlTrace *trace, const TlEventType *wanted)
{
    for (size_t type = 0; type < trace->n_types; type++) {
        if (trace->types[type].kind == wanted->kind && g_str_equal(trace->types[type].name, wanted->name))
            return tl_index_type_count(trace->grouping->index, (uint16_t)type);
    }
    return 0;
}

void tl_test_assert_same_trace(TlTrace *found, TlTrace *expected)
{
    g_autofree char *found_records = tl_test_listing(found);
    g_autofree char *expected_records = tl_test_listing(expected);
    assert_same_lines(found_records, expected_records);
    g_autofree char *found_summary = describe(found);
    g_autofree char *expected_summary = describe(expected);
    assert_same_lines(found_summary, expected_summary);
    for (size_t type = 0; type < found->n_types; type++)
        ck_assert_uint_eq(count_of(found, &found->types[type]), count_of(expected, &found->types[type]));
}

/* Without labels: an earlier snapshot may learn a symbol from a later one. */
static guint hash_entries(TlTrace *trace)
{
    g_autoptr(GArray) records = tl_test_records(trace);
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    guint hash = 0;
    for (guint i = 0; i < records->len; i++) {
        TlEntry entry = g_array_index(records, TlEventRef, i).entry;
        hash = hash * 31 + (guint)entry.time + (guint)entry.locator +
               g_str_hash(tl_decoder_decode(decoder, entry, 0)->name);
    }
    return hash;
}

unsigned tl_test_follow_in_pieces(const char *path, uint32_t seed, TlSnapshotFunc visit, void *data)
{
    g_autoptr(TlTrace) whole = tl_test_open(path, NULL);
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autofree char *name = g_path_get_basename(path);
    const char *copy = tl_scratch_path(scratch, name);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(File));
    g_array_set_clear_func(files, clear_file);
    list_files(files, path, copy);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        g_mkdir_with_parents(copy, 0700);
    else
        append(&g_array_index(files, File, 0), 0);

    g_autoptr(GError) error = NULL;
    g_autoptr(TlFollower) follower = tl_follower_new(copy, NULL, &error);
    ck_assert_msg(follower, "%s", error->message);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(TlTrace) latest = NULL;
    guint latest_hash = 0;
    unsigned count = 0;
    while (!tl_follower_has_ended(follower, &error)) {
        if (files->len > 0)
            append_a_piece(files, random);
        else
            tl_follower_expect_end(follower);
        TlTrace *snapshot = tl_follower_poll(follower, TL_KEEP_ALL, NULL);
        if (!snapshot)
            continue;
        ck_assert(tl_trace_is_damaged(whole) || !tl_trace_is_damaged(snapshot));
        ck_assert(!latest || hash_entries(latest) == latest_hash);
        if (visit)
            visit(snapshot, latest, data);
        g_clear_pointer(&latest, tl_trace_unref);
        latest = snapshot;
        latest_hash = hash_entries(latest);
        count++;
    }
    ck_assert_msg(!error, "%s", error->message);
    ck_assert_ptr_nonnull(latest);
    tl_test_assert_same_trace(latest, whole);
    ck_assert(tl_trace_is_damaged(latest) == tl_trace_is_damaged(whole));
    return count;
}
