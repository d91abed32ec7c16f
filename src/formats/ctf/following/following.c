#include "formats/ctf/following/following.h"

#include "formats/ctf/following/history.h"
#include "formats/ctf/following/intake.h"
#include "formats/ctf/indexing/indexing.h"
#include "formats/ctf/loading/load.h"
#include "formats/ctf/source/streams.h"

/* Looking at a large folder, and starting over, each take at most one part in so many of the time. */
#define TIME_SHARE 5
#define FEW_FILES 100

/* By then, events up to this time had been seen. */
typedef struct {
    int64_t when, latest;
} Mark;

typedef struct {
    TlCtfHistory *history; /* NULL before the first call */
    GHashTable *folders;
    TlCtfWatchedFiles files;
    TlCtfIntake *intake;
    TlCtfIndexRun run;
    uint64_t n_packets;
    bool has_snapshot, has_forgotten, must_start_over;
    bool had_one_folder; /* when a stream got its label */
    int64_t next_look_at, may_start_over_at;
    GArray *marks;
    int64_t latest, settled;
} Follower;

static void *start(void)
{
    Follower *follower = g_new0(Follower, 1);
    follower->folders = tl_ctf_folders_new();
    tl_ctf_files_init(&follower->files);
    follower->intake = tl_ctf_intake_new();
    follower->run.is_vetted = true;
    follower->marks = g_array_new(false, false, sizeof(Mark));
    follower->latest = follower->settled = INT64_MIN;
    return follower;
}

static void free_follower(void *data)
{
    Follower *follower = data;
    g_array_unref(follower->marks);
    tl_ctf_intake_free(follower->intake);
    tl_ctf_files_clear(&follower->files);
    g_hash_table_unref(follower->folders);
    g_clear_pointer(&follower->history, tl_ctf_history_free);
    g_free(follower);
}

/* A folder that cannot be listed for a moment has no news. */
static bool look(Follower *follower, const char *root, bool descend, TlCtfUpdate *update, GError **error)
{
    TlReport *report = update->is_last ? NULL : tl_report_new();
    g_autoptr(GPtrArray) found = tl_ctf_discover(
        root, descend, report ? report : tl_load_report(update->load), tl_load_progress(update->load), NULL);
    g_clear_pointer(&report, tl_report_free);
    if (!found)
        found = g_ptr_array_new();
    /* Mapping the files asks for each once more. */
    int64_t spent = g_get_monotonic_time() - update->now;
    if (follower->files.all->len > FEW_FILES)
        follower->next_look_at = update->now + spent * 2 * TIME_SHARE;
    if (!tl_ctf_folders_look(follower->folders, found, update, error))
        return false;
    tl_ctf_files_look(&follower->files, found, follower->folders, update);
    return tl_progress_check(tl_load_progress(update->load), error);
}

/* The label of a stream names its folder only where there are several. */
static bool has_outdated_labels(const Follower *follower, const TlCtfSource *source)
{
    for (guint i = 0;
         follower->had_one_folder && g_hash_table_size(follower->folders) > 1 && i < source->streams->len;
         i++) {
        const TlCtfStream *stream = source->streams->pdata[i];
        if (((const TlCtfPacket *)stream->packets->pdata[0])->cpu == TL_UNKNOWN)
            return true;
    }
    return false;
}

/* Details are worth a second reading at the end, unless that would lose or bring back events. */
static bool is_worth_rereading(const Follower *follower, const TlCtfUpdate *update)
{
    return update->is_last && (follower->run.is_inexact || has_outdated_labels(follower, update->source)) &&
           !follower->files.has_lost_any && !follower->has_forgotten;
}

/* Each stream writes what it has in its own time, so events are settled once they have been known for a
 * while. Returns whether any are not. */
static bool settle(Follower *follower, const TlCtfSource *source, int64_t waits_from, int64_t now)
{
    int64_t latest = follower->latest;
    for (guint i = 0; i < source->packets->len; i++)
        latest = MAX(latest, ((const TlCtfPacket *)source->packets->pdata[i])->times.last);
    if (latest > follower->latest)
        g_array_append_vals(follower->marks, &(Mark){now, latest}, 1);
    follower->latest = latest;
    if (follower->marks->len == 0)
        return false;
    const TlCtfStream *first = source->streams->pdata[0];
    bool is_alone =
        follower->files.all->len == 1 && ((const TlCtfPacket *)first->packets->pdata[0])->cpu == TL_UNKNOWN;
    while (follower->marks->len > 0) {
        const Mark *mark = &g_array_index(follower->marks, Mark, 0);
        if (mark->latest >= waits_from || (!is_alone && now - mark->when < TL_CTF_PATIENCE_US))
            break;
        follower->settled = mark->latest;
        g_array_remove_index(follower->marks, 0);
    }
    return true;
}

static void make_snapshot(Follower *follower, const char *root, const TlCtfUpdate *update)
{
    const GPtrArray *files = follower->files.all;
    for (guint i = 0; i < files->len; i++)
        tl_load_watch_file(update->load, ((const TlCtfWatchedFile *)files->pdata[i])->scan.mapping);
    tl_symbols_update(update->source->symbols, update->is_last);
    tl_ctf_describe(update->source, root,
                    (TlCtfCounts){g_hash_table_size(follower->folders), files->len, follower->n_packets},
                    update->load);
    tl_load_set_settled(update->load, follower->settled);
    tl_ctf_hand_over(tl_ctf_history_snapshot(follower->history), update->load);
    if (!follower->has_snapshot) {
        int64_t now = g_get_monotonic_time();
        follower->may_start_over_at = now + (TIME_SHARE - 1) * (now - update->now);
    }
    follower->has_snapshot = true;
}

static bool index_news(Follower *follower, TlCtfUpdate *update, GError **error)
{
    TlCtfSource *source = update->source;
    bool has_many_folders = g_hash_table_size(follower->folders) > 1;
    tl_ctf_intake_take(follower->intake, has_many_folders, update);
    follower->run.is_inexact |= update->is_inexact;
    if (source->packets->len == 0 && !update->is_last)
        return true;
    follower->had_one_folder |= !has_many_folders;
    follower->n_packets += source->packets->len;
    follower->run.is_growing = !update->is_last;
    return tl_ctf_source_place_packets(source, error) &&
           tl_ctf_index(source, update->load, &follower->run, error);
}

static bool advance(void *data, TlLoad *load, const TlInput *input, bool is_last, GError **error)
{
    Follower *follower = data;
    if (is_last && !follower->has_snapshot)
        return tl_ctf_load_traces(load, input, error);
    if (!follower->history)
        follower->history = tl_ctf_history_new(input->options);
    TlCtfUpdate update = {.source = tl_ctf_history_source(follower->history),
                          .load = load,
                          .now = g_get_monotonic_time(),
                          .is_first = !follower->has_snapshot,
                          .is_last = is_last,
                          .has_started_over = input->second_try};
    if (follower->must_start_over)
        return !is_last && update.now < follower->may_start_over_at;
    if (!is_last && update.now < follower->next_look_at)
        return true;

    g_autofree char *root = tl_ctf_root_of(input);
    if (!look(follower, root, !input->file, &update, error))
        return false;
    int64_t waits_from = update.must_start_over
                             ? INT64_MAX
                             : tl_ctf_intake_choose(follower->intake, &follower->files, &update);
    follower->must_start_over = update.must_start_over;
    if (follower->must_start_over)
        return !is_last && update.now < follower->may_start_over_at;
    if (!index_news(follower, &update, error) || is_worth_rereading(follower, &update))
        return false;
    if (settle(follower, update.source, waits_from, update.now) || update.source->packets->len > 0 || is_last)
        make_snapshot(follower, root, &update);
    return true;
}

static TlByteRange forget(void *data, int64_t time, uint64_t first_locator)
{
    Follower *follower = data;
    follower->has_forgotten = true;
    g_ptr_array_set_size(tl_ctf_history_source(follower->history)->packets, 0);
    tl_ctf_history_forget(follower->history, time, first_locator);
    tl_ctf_files_forget(&follower->files);
    return (TlByteRange){0};
}

const TlFollowClass tl_ctf_follow_class = {
    .start = start, .free = free_follower, .advance = advance, .forget = forget};
