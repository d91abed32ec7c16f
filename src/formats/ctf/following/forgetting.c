#include "formats/ctf/following/forgetting.h"

#include "base/hash.h"
#include "formats/ctf/indexing/job.h"

/* Of the processes without events, so many keep their names and symbols, since they may only be idle. */
#define MOST_SILENT 256

/* The first stands for all time before it. */
static void forget_switches(GArray *switches, int64_t time)
{
    guint count = 0;
    while (count + 1 < switches->len && g_array_index(switches, TlCtfSwitch, count + 1).time < time)
        count++;
    if (count == 0)
        return;
    g_array_index(switches, TlCtfSwitch, 0).tid = TL_UNKNOWN;
    g_array_remove_range(switches, 1, count - 1);
}

/* The first packets, that have neither an event nor a loss from `time` on. */
static unsigned count_old(const TlCtfStream *stream, int64_t time)
{
    const TlCtfPacket *const *packets = (const TlCtfPacket *const *)stream->packets->pdata;
    unsigned count = 0;
    for (; count < stream->packets->len; count++) {
        const TlCtfPacketTimes *times = &packets[count]->times;
        int64_t next = count + 1 < stream->packets->len ? packets[count + 1]->times.opened : INT64_MAX;
        if (MAX(times->last, MIN(times->closed, next)) >= time)
            break;
    }
    return count;
}

/* One old packet stays, to tell whether a late one belongs to what is kept. So do those that further losses
 * are counted from. */
static void forget_packets(TlCtfFeed *feed, int64_t time)
{
    TlCtfIndexed *indexed = &feed->stream->indexed;
    if (indexed->switches)
        forget_switches(indexed->switches, time);
    unsigned n_old = count_old(feed->stream, time);
    unsigned count = MIN(MAX(n_old, 1) - 1, indexed->last_sound_count);
    if (count == 0 || !tl_ctf_lookup_forget(&feed->lookup, count))
        return;
    g_ptr_array_remove_range(feed->stream->packets, 0, count);
    indexed->n_packets -= count;
    indexed->n_counted -= count;
    indexed->last_sound_count -= count;
    indexed->lacks_start = true;
}

static const TlCtfSchema *schema_of(const TlCtfStream *stream)
{
    return ((const TlCtfPacket *)stream->packets->pdata[0])->stream_class->schema;
}

/* Nothing tells that a process has ended. If it writes again, it has a new stream. */
static bool may_go_on(const TlCtfWatchedFile *file)
{
    const TlCtfStream *stream = file->feed->stream;
    return !stream || tl_ctf_file_is_busy(file) || file->feed->clocks.shift != 0 ||
           schema_of(stream)->pid == TL_UNKNOWN;
}

static bool is_running_here(int64_t space)
{
    g_autofree char *path = g_strdup_printf("/proc/%u", (unsigned)(uint32_t)space);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void add_space(GHashTable *set, int64_t space)
{
    g_hash_table_add(set, g_memdup2(&space, sizeof space));
}

/* Lists each process once, and none that has a feed which stays. */
static void list_silent(TlCtfFeeds *feeds, GHashTable *unneeded)
{
    g_autoptr(GHashTable) met = g_hash_table_new_full(tl_hash_int64, g_int64_equal, g_free, NULL);
    for (guint rank = 0; rank < feeds->ranked->len; rank++) {
        const TlCtfFeed *feed = feeds->ranked->pdata[rank];
        const TlCtfSchema *schema = schema_of(feed->stream);
        int64_t space = tl_ctf_address_space(schema->host_scope, schema->pid);
        if (!g_hash_table_contains(unneeded, feed))
            add_space(met, space);
        else if (schema->pid != TL_UNKNOWN)
            g_array_append_val(feeds->silent, space);
    }
    for (guint i = feeds->silent->len; i-- > 0;) {
        int64_t space = g_array_index(feeds->silent, int64_t, i);
        if (g_hash_table_contains(met, &space))
            g_array_remove_index(feeds->silent, i);
        add_space(met, space);
    }
}

void tl_ctf_forget_processes(TlCtfFeeds *feeds, const TlCtfUpdate *update)
{
    GArray *silent = feeds->silent;
    TlCtfSource *source = update->source;
    g_autoptr(GHashTable) gone = g_hash_table_new_full(tl_hash_int64, g_int64_equal, g_free, NULL);
    for (guint i = MAX(silent->len, MOST_SILENT) - MOST_SILENT; i-- > 0;) {
        int64_t space = g_array_index(silent, int64_t, i);
        if (is_running_here(space))
            continue;
        add_space(gone, space);
        tl_ctf_source_forget_label(source, tl_ctf_named_track(TL_CTF_TRACK_PROCESS, (uint64_t)space));
        g_array_remove_index(silent, i);
    }
    if (g_hash_table_size(gone) == 0)
        return;
    tl_symbols_forget_processes(source->symbols, gone);
    tl_threads_forget_processes(tl_load_threads(update->load), gone);
}

static void forget_feeds(TlCtfFeeds *feeds, const TlCtfWatchedFiles *files, TlCtfSource *source, int64_t time)
{
    g_autoptr(GHashTable) unneeded = g_hash_table_new(NULL, NULL);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, feeds->all);
    for (void *member; g_hash_table_iter_next(&iter, &member, NULL);) {
        TlCtfFeed *feed = member;
        if (feed->stream)
            forget_packets(feed, time);
        if (!feed->stream || count_old(feed->stream, time) == feed->stream->packets->len)
            g_hash_table_add(unneeded, feed);
    }
    for (guint i = 0; i < files->all->len; i++) {
        const TlCtfWatchedFile *file = files->all->pdata[i];
        if (file->feed && may_go_on(file))
            g_hash_table_remove(unneeded, file->feed);
    }
    for (guint i = 0; i < files->all->len; i++) {
        TlCtfWatchedFile *file = files->all->pdata[i];
        file->feed = g_hash_table_contains(unneeded, file->feed) ? NULL : file->feed;
    }
    list_silent(feeds, unneeded);
    tl_ctf_feeds_remove(feeds, unneeded, source);
}

void tl_ctf_forget(TlCtfHistory *history, TlCtfFeeds *feeds, TlCtfWatchedFiles *files, GHashTable *folders,
                   int64_t time)
{
    TlCtfSource *source = tl_ctf_history_source(history);
    tl_ctf_files_forget_gone(files);
    forget_feeds(feeds, files, source, time);

    g_autoptr(GHashTable) schemas = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL); /* watched files, and their metadata */
    for (guint i = 0; i < source->streams->len; i++) {
        const GPtrArray *packets = ((const TlCtfStream *)source->streams->pdata[i])->packets;
        for (guint j = 0; j < packets->len; j++) {
            const TlCtfPacket *packet = packets->pdata[j];
            g_hash_table_add(schemas, (void *)packet->stream_class->schema);
            g_hash_table_add(needed,
                             g_hash_table_lookup(files->by_inode, tl_mapped_file_status(packet->file)));
        }
    }
    for (guint i = 0; i < files->all->len; i++) {
        TlCtfWatchedFile *file = files->all->pdata[i];
        if (g_hash_table_contains(needed, file) || tl_ctf_file_is_busy(file))
            g_hash_table_add(needed, file->metadata);
        else
            tl_ctf_file_close(file);
    }
    tl_ctf_folders_forget(folders, needed, schemas);
    for (guint i = source->schemas->len; i-- > 0;) {
        if (!g_hash_table_contains(schemas, source->schemas->pdata[i]))
            g_ptr_array_remove_index(source->schemas, i);
    }
    tl_ctf_history_sweep(history);
}
