#include "fuzz/follow.h"

#include "analysis/results/analyses.h"
#include "formats/follower.h"
#include "fuzz/exercise.h"
#include "writers/recipe.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <utime.h>

#define N_FILES 3
#define N_ROUNDS 8

typedef struct {
    const char *path;
    char *bytes;
    size_t size, written;
} Copy;

typedef struct {
    TlFollower *follower;
    TlKeep keep;
    bool drops, analyses_too;
    TlTrace *latest;
    TlAnalyses *analyses;
} Watch;

static void append(Copy *copy, size_t size)
{
    FILE *file = fopen(copy->path, "abe");
    if (!file || fwrite(copy->bytes + copy->written, 1, size, file) != size || fclose(file) != 0)
        g_error("%s cannot be written.", copy->path);
    copy->written += size;
}

static void look(Watch *watch)
{
    TlTrace *snapshot = tl_follower_poll(watch->follower, watch->keep, NULL);
    if (!snapshot)
        return;
    g_autoptr(TlTrace) earlier = watch->latest;
    watch->latest = snapshot;
    /* A snapshot must stay readable after the next is made. */
    if (earlier)
        tl_fuzz_decode_events(earlier);
    if (watch->drops)
        watch->keep.length = MAX(tl_time_subtract(snapshot->end, snapshot->begin) / 2, 1);
    if (!watch->analyses_too)
        return;
    g_autoptr(TlTimeline) timeline = tl_fuzz_timeline(snapshot);
    g_autoptr(TlAnalyses) before = watch->analyses;
    g_autoptr(TlView) view = tl_view_new();
    watch->analyses = tl_analyses_build(timeline, &view->rules, TL_ANALYSE_ALL, before, NULL, NULL);
}

static void feed(Watch *watch, Copy *copies, size_t count, uint64_t *random)
{
    for (unsigned left = N_ROUNDS; left > 0; left--) {
        for (size_t i = 0; i < count; i++) {
            size_t rest = copies[i].size - copies[i].written;
            append(&copies[i], left == 1 ? rest : tl_random_below(random, (uint32_t)(2 * rest / left) + 1));
            look(watch);
        }
    }
    tl_follower_expect_end(watch->follower);
    while (!tl_follower_has_ended(watch->follower, NULL))
        look(watch);
}

void tl_fuzz_follow(uint32_t choice)
{
    static const char *const names[N_FILES] = {"first", "second", "third"};
    Copy copies[N_FILES] = {{.path = "live/metadata"}, {.path = "live/stream_0"}, {.path = "live/stream_1"}};
    g_mkdir("live", 0700);
    for (size_t i = 0; i < N_FILES; i++) {
        g_file_get_contents(names[i], &copies[i].bytes, &copies[i].size, NULL);
        g_unlink(copies[i].path);
    }
    bool is_folder = copies[1].size > 0;
    copies[0].path = is_folder ? copies[0].path : "trace";
    g_unlink(copies[0].path);
    uint64_t random = choice;
    /* Only under old metadata is an unknown event taken for noise. */
    bool has_old_metadata = is_folder && tl_random_below(&random, 4) > 0;
    append(&copies[0], has_old_metadata ? copies[0].size : 0);
    g_utime(copies[0].path, &(struct utimbuf){1, 1});

    Watch watch = {tl_follower_new(is_folder ? "live" : "trace",
                                   &(TlLoadOptions){.symfs = ".", .kallsyms = "kallsyms"}, NULL),
                   .keep = TL_KEEP_ALL};
    watch.drops = tl_random_below(&random, 3) == 0;
    watch.analyses_too = tl_random_below(&random, 4) == 0;
    feed(&watch, copies + has_old_metadata, is_folder ? N_FILES - has_old_metadata : 1, &random);
    tl_follower_unref(watch.follower);
    if (watch.latest)
        tl_fuzz_decode_events(watch.latest);
    g_clear_pointer(&watch.analyses, tl_analyses_unref);
    g_clear_pointer(&watch.latest, tl_trace_unref);
    for (size_t i = 0; i < N_FILES; i++)
        g_free(copies[i].bytes);
}
