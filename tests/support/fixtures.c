#include "support/fixtures.h"

#include "model/merge.h"

#include <check.h>
#include <ftw.h>
#include <stdio.h>

struct TlScratch {
    char *folder;
    GPtrArray *paths;
};

TlScratch *tl_scratch_new(void)
{
    TlScratch *scratch = g_new(TlScratch, 1);
    *scratch =
        (TlScratch){g_dir_make_tmp("tracelane-test-XXXXXX", NULL), g_ptr_array_new_with_free_func(g_free)};
    ck_assert_ptr_nonnull(scratch->folder);
    return scratch;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *position G_GNUC_UNUSED)
{
    return remove(path);
}

void tl_scratch_free(TlScratch *scratch)
{
    nftw(scratch->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_free(scratch->folder);
    g_ptr_array_unref(scratch->paths);
    g_free(scratch);
}

const char *tl_scratch_path(TlScratch *scratch, const char *name)
{
    char *path = g_build_filename(scratch->folder, name, NULL);
    g_ptr_array_add(scratch->paths, path);
    return path;
}

const char *tl_scratch_write(TlScratch *scratch, const char *name, const void *data, size_t size)
{
    const char *path = tl_scratch_path(scratch, name);
    g_autofree char *folder = g_path_get_dirname(path);
    ck_assert_int_eq(g_mkdir_with_parents(folder, 0700), 0);
    ck_assert(g_file_set_contents_full(path, size ? data : "", (gssize)size,
                                       G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                       0600, NULL));
    return path;
}

TlTrace *tl_test_open(const char *path, const TlLoadOptions *options)
{
    g_autoptr(GError) error = NULL;
    TlTrace *trace = tl_trace_open(path, options, NULL, &error);
    ck_assert_msg(trace, "%s", error ? error->message : "no error was set");
    return trace;
}

GArray *tl_test_records(TlTrace *trace)
{
    g_autoptr(TlTimeline) timeline =
        tl_timeline_new(&(TlAlignedTrace){trace, trace->grouping, trace->grouping->index, .shift = 0}, 1);
    g_autoptr(TlMerge) merge = tl_merge_new(timeline, INT64_MIN, INT64_MAX);
    GArray *records = g_array_new(FALSE, FALSE, sizeof(TlEventRef));
    for (TlEventRef record; tl_merge_read(merge, &record, 1) == 1;)
        g_array_append_val(records, record);
    return records;
}

char *tl_test_listing(TlTrace *trace)
{
    g_autoptr(GArray) records = tl_test_records(trace);
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    GString *listing = g_string_new(NULL);
    for (guint i = 0; i < records->len; i++) {
        TlEventRef record = g_array_index(records, TlEventRef, i);
        const TlEvent *event = tl_decoder_decode(decoder, record.entry, TL_DECODE_LABEL);
        g_string_append_printf(listing, "%" G_GINT64_FORMAT "|%s|%s|%s\n", record.entry.time,
                               trace->grouping->tracks[record.track].label, event->name, event->label->str);
    }
    return g_string_free(listing, FALSE);
}

void tl_test_assert_same_text(const char *found, const char *expected, const char *what)
{
    size_t line = 0;
    for (size_t at = 0; found[at] == expected[at]; at++) {
        if (!found[at])
            return;
        line = found[at] == '\n' ? at + 1 : line;
    }
    ck_abort_msg("With %s:\n%.300s\nin place of\n%.300s", what ? what : "nothing", found + line,
                 expected + line);
}
