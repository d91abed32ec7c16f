#include "formats/ctf/following/following.h"

#include "formats/ctf/following/forgetting.h"
#include "formats/ctf/following/intake.h"
#include "formats/ctf/following/revising.h"
#include "formats/ctf/indexing/indexing.h"
#include "formats/ctf/loading/load.h"
#include "formats/ctf/source/running.h"

#include <glib/gi18n.h>

/* Looking at a large folder, and reading all again, each take at most one part in so many of the time. */
#define TIME_SHARE 5
#define FEW_FILES 100
#define BRIEF_US 10000

/* By then, events up to this time had been seen. */
typedef struct {
    int64_t when, latest;
} Mark;

typedef struct {
    TlCtfHistory *history; /* NULL before the first call */
    GHashTable *folders;
    TlCtfWatchedFiles files;
    TlCtfFeeds feeds;
    TlCtfIndexRun run;
    uint64_t n_packets;
    bool has_looked, has_snapshot, has_forgotten, is_inexact;
    bool has_just_forgotten;
    bool had_one_folder; /* when a stream got its label */
    int64_t next_look_at, may_reread_at;
    int64_t lacks_metadata_since; /* or 0 */
    GArray *marks;
    int64_t latest, settled;
} Follower;

static void *start(void)
{
    Follower *follower = g_new0(Follower, 1);
    follower->folders = tl_ctf_folders_new();
    tl_ctf_files_init(&follower->files);
    tl_ctf_feeds_init(&follower->feeds);
    follower->run.is_vetted = true;
    follower->marks = g_array_new(false, false, sizeof(Mark));
    follower->latest = follower->settled = INT64_MIN;
    return follower;
}

static void free_follower(void *data)
{
    Follower *follower = data;
    g_array_unref(follower->marks);
    tl_ctf_feeds_clear(&follower->feeds);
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
    if (follower->files.n_found > FEW_FILES)
        follower->next_look_at = update->now + spent * 2 * TIME_SHARE;
    if (!tl_ctf_folders_look(follower->folders, found, update, error))
        return false;
    tl_ctf_files_look(&follower->files, found, follower->folders, update);
    follower->has_looked = true;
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

/* Details are worth opening the finished folder, unless that would lose or bring back events. */
static bool is_worth_reopening(const Follower *follower, const TlCtfUpdate *update)
{
    return update->is_last && !follower->files.has_lost_any && !follower->has_forgotten &&
           (follower->is_inexact || has_outdated_labels(follower, update->source) ||
            !tl_ctf_feeds_are_in_order(&follower->feeds, &follower->files));
}

/* Noise may have seemed to be later than the events that come now. */
static void unsettle(Follower *follower, int64_t from)
{
    follower->latest = MIN(follower->latest, from);
    follower->settled = MIN(follower->settled, from);
    for (guint i = follower->marks->len; i-- > 0 && g_array_index(follower->marks, Mark, i).latest > from;)
        g_array_remove_index(follower->marks, i);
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
    for (guint i = 0; i < files->len; i++) {
        const TlCtfWatchedFile *file = files->pdata[i];
        if (file->scan.mapping)
            tl_load_watch_file(update->load, file->stand_in ? file->stand_in : file->scan.mapping);
    }
    tl_symbols_update(update->source->symbols, update->is_last);
    tl_ctf_describe(update->source, root,
                    (TlCtfCounts){g_hash_table_size(follower->folders), files->len, follower->n_packets},
                    update->load);
    tl_load_set_settled(update->load, follower->settled);
    tl_ctf_hand_over(tl_ctf_history_snapshot(follower->history, tl_ctf_feeds_copy_lookups(&follower->feeds)),
                     update->load);
    follower->has_snapshot = true;
}

/* False without an error if all must be read again first. */
static bool index_packets(Follower *follower, const TlCtfUpdate *update, GError **error)
{
    TlCtfSource *source = update->source;
    follower->run.is_growing = !update->is_last;
    bool is_indexed = tl_ctf_feeds_place(&follower->feeds, error) &&
                      tl_ctf_index(source, update->load, &follower->run, error);
    for (guint i = 0; i < source->runnings->len; i++)
        tl_ctf_history_hold(follower->history, source->runnings->pdata[i],
                            (GDestroyNotify)tl_ctf_running_free);
    g_ptr_array_set_size(source->runnings, 0);
    return is_indexed;
}

static bool reread(Follower *follower, TlCtfUpdate *update, GError **error)
{
    int64_t start = g_get_monotonic_time();
    tl_ctf_begin_rereading(&follower->feeds, update);
    follower->run = (TlCtfIndexRun){.is_vetted = true};
    bool is_indexed = index_packets(follower, update, error);
    tl_ctf_history_sweep(follower->history);
    int64_t now = g_get_monotonic_time();
    follower->may_reread_at = now - start > BRIEF_US ? now + (TIME_SHARE - 1) * (now - start) : 0;
    return is_indexed;
}

static bool index_news(Follower *follower, TlCtfUpdate *update, GError **error)
{
    guint n_new = update->source->packets->len;
    follower->n_packets += n_new;
    follower->had_one_folder |= n_new > 0 && g_hash_table_size(follower->folders) == 1;
    GError *failure = NULL;
    if (!update->must_reread && (n_new > 0 || update->is_last))
        update->must_reread = !index_packets(follower, update, &failure);
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    bool is_wanted = follower->run.has_late_switch || (follower->run.is_inexact && update->is_last);
    return !(update->must_reread || (is_wanted && update->may_reread)) || reread(follower, update, error);
}

static bool advance(void *data, TlLoad *load, const TlInput *input, bool is_last, GError **error)
{
    Follower *follower = data;
    if (is_last && !follower->has_snapshot)
        return tl_ctf_load_traces(load, input, error);
    if (!follower->history)
        follower->history = tl_ctf_history_new(input->options);
    int64_t now = g_get_monotonic_time();
    if (!is_last && now < follower->next_look_at)
        return true;
    g_autoptr(GHashTable) successors = g_hash_table_new(NULL, NULL);
    TlCtfUpdate update = {.history = follower->history,
                          .source = tl_ctf_history_source(follower->history),
                          .load = load,
                          .now = now,
                          .is_first = !follower->has_snapshot,
                          .is_first_look = !follower->has_looked,
                          .is_last = is_last,
                          .may_reread = is_last || now >= follower->may_reread_at,
                          .successors = successors,
                          .withdrawn_from = INT64_MAX};

    if (follower->has_just_forgotten)
        tl_ctf_forget_processes(&follower->feeds, &update);
    follower->has_just_forgotten = false;
    g_autofree char *root = tl_ctf_root_of(input);
    if (!look(follower, root, !input->file, &update, error) || update.must_start_over)
        return false;
    int64_t waits_from =
        tl_ctf_take_in(&follower->feeds, &follower->files, g_hash_table_size(follower->folders) > 1, &update);
    follower->is_inexact |= update.is_inexact;
    if (!update.lacks_metadata || !follower->lacks_metadata_since)
        follower->lacks_metadata_since = update.lacks_metadata ? now : 0;
    if (is_worth_reopening(follower, &update) || !index_news(follower, &update, error))
        return false;
    unsettle(follower, update.withdrawn_from);
    if (settle(follower, update.source, waits_from, now) || update.source->packets->len > 0 || is_last)
        make_snapshot(follower, root, &update);
    return true;
}

static TlByteRange forget(void *data, int64_t time, uint64_t first_locator G_GNUC_UNUSED)
{
    Follower *follower = data;
    follower->has_forgotten = follower->has_just_forgotten = true;
    tl_ctf_forget(follower->history, &follower->feeds, &follower->files, follower->folders, time);
    return (TlByteRange){0};
}

/* LTTng holds back the metadata of a program that still runs, whatever timer the other channels have. */
static const char *stall(const void *data)
{
    const Follower *follower = data;
    if (!follower->lacks_metadata_since ||
        g_get_monotonic_time() - follower->lacks_metadata_since < TL_CTF_PATIENCE_US)
        return NULL;
    return N_("Events wait for their metadata. Run \"lttng rotate\", or give LTTng's channel \"metadata\" a "
              "switch timer.");
}

const TlFollowClass tl_ctf_follow_class = {
    .start = start, .free = free_follower, .advance = advance, .forget = forget, .stall = stall};
