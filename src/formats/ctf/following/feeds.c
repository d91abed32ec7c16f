#include "formats/ctf/following/feeds.h"

#include "base/text.h"
#include "formats/ctf/indexing/indexing.h"
#include "formats/ctf/source/streams.h"

/* For packets of a few pages, as a switch timer makes them. */
#define BUCKET_SHIFT 14

/* New streams tend to come after the newest, as processes and CPUs are numbered. So the newest get more room,
 * and give most of it to the next. */
#define N_NEWEST 32
#define PARTS_OF_A_GAP 64

static void free_feed(void *data)
{
    TlCtfFeed *feed = data;
    tl_ctf_lookup_clear(&feed->lookup);
    g_free(feed->key);
    g_free(feed->cpu_key);
    g_free(feed->folder);
    g_free(feed);
}

void tl_ctf_feeds_init(TlCtfFeeds *feeds)
{
    *feeds = (TlCtfFeeds){g_hash_table_new_full(NULL, NULL, free_feed, NULL),
                          g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new(), false,
                          g_array_new(false, false, sizeof(int64_t))};
}

void tl_ctf_feeds_clear(TlCtfFeeds *feeds)
{
    g_array_unref(feeds->silent);
    g_ptr_array_unref(feeds->ranked);
    g_hash_table_unref(feeds->by_key);
    g_hash_table_unref(feeds->all);
}

TlCtfFeed *tl_ctf_feed_of(TlCtfFeeds *feeds, const TlCtfFile *file)
{
    g_autofree char *key = tl_ctf_stream_key(file);
    TlCtfFeed *feed = key ? g_hash_table_lookup(feeds->by_key, key) : NULL;
    if (feed)
        return feed;
    int64_t cpu = g_array_index(file->packets, TlCtfPacket, 0).cpu;
    g_autofree char *trace = tl_ctf_trace_of(file);
    feed = g_new0(TlCtfFeed, 1);
    feed->key = g_steal_pointer(&key);
    feed->cpu_key = cpu == TL_UNKNOWN ? NULL : tl_ctf_cpu_key(trace, cpu);
    g_hash_table_add(feeds->all, feed);
    if (feed->key)
        g_hash_table_insert(feeds->by_key, feed->key, feed);
    return feed;
}

static TlCtfFeed *ranked_at(const TlCtfFeeds *feeds, guint rank)
{
    return feeds->ranked->pdata[rank];
}

static const char *name_in(const char *path)
{
    const char *slash = strrchr(path, G_DIR_SEPARATOR);
    return slash ? slash + 1 : path;
}

static bool share_trace(const TlCtfFeed *one, const TlCtfFeed *other)
{
    return g_str_equal(one->stream->trace, other->stream->trace);
}

/* LTTng moves its folders when it rotates, so within a trace only the names of files tell the order. */
static guint find_rank(const TlCtfFeeds *feeds, const TlCtfFeed *feed)
{
    guint first_sibling = G_MAXUINT;
    for (guint rank = feeds->ranked->len; rank-- > 0;) {
        const TlCtfFeed *other = ranked_at(feeds, rank);
        if (!share_trace(other, feed))
            continue;
        if (tl_text_compare_natural(name_in(other->stream->path), name_in(feed->stream->path)) <= 0)
            return rank + 1;
        first_sibling = rank;
    }
    if (first_sibling != G_MAXUINT)
        return first_sibling;
    guint rank = feeds->ranked->len;
    while (rank > 0 && tl_text_compare_natural(ranked_at(feeds, rank - 1)->folder, feed->folder) > 0)
        rank--;
    return rank;
}

void tl_ctf_feed_from(TlCtfFeeds *feeds, TlCtfFeed *feed, const TlCtfFile *file, bool has_many_folders,
                      const TlCtfUpdate *update)
{
    ino_t inode = tl_mapped_file_status(file->mapping)->st_ino;
    if (!feed->stream || inode != feed->last_inode) {
        g_free(feed->folder);
        feed->folder = g_strndup(file->path, (size_t)(name_in(file->path) - file->path));
        feed->last_inode = inode;
    }
    if (feed->stream)
        return;
    feed->stream = tl_ctf_source_add_stream(update->source, file, has_many_folders);
    tl_ctf_history_hold(update->history, feed->stream, (GDestroyNotify)tl_ctf_stream_free);
    /* Files that were there from the start come in their order. */
    g_ptr_array_insert(feeds->ranked, update->is_first_look ? -1 : (int)find_rank(feeds, feed), feed);
}

static void remove_members(GPtrArray *array, GHashTable *set)
{
    guint kept = 0;
    for (guint i = 0; i < array->len; i++) {
        if (!g_hash_table_contains(set, array->pdata[i]))
            array->pdata[kept++] = array->pdata[i];
    }
    g_ptr_array_set_size(array, (int)kept);
}

void tl_ctf_feeds_remove(TlCtfFeeds *feeds, GHashTable *unneeded, TlCtfSource *source)
{
    remove_members(feeds->ranked, unneeded);
    g_autoptr(GHashTable) streams = g_hash_table_new(NULL, NULL);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, unneeded);
    for (void *member; g_hash_table_iter_next(&iter, &member, NULL);) {
        const TlCtfFeed *feed = member;
        g_hash_table_add(streams, feed->stream);
        if (feed->key)
            g_hash_table_remove(feeds->by_key, feed->key);
        g_hash_table_remove(feeds->all, feed);
    }
    remove_members(source->streams, streams);
}

static TlCtfPacket *const *unplaced_packets(const TlCtfFeed *feed, size_t *count)
{
    *count = feed->stream->packets->len - feed->lookup.n_packets;
    return (TlCtfPacket *const *)feed->stream->packets->pdata + feed->lookup.n_packets;
}

static uint64_t need_of(const TlCtfFeed *feed)
{
    size_t count;
    TlCtfPacket *const *packets = unplaced_packets(feed, &count);
    return tl_ctf_count_locators(packets, count);
}

static void begin_range(TlCtfFeed *feed, uint64_t first)
{
    feed->lookup = (TlCtfLookup){.first = first, .end = first, .bucket_shift = BUCKET_SHIFT};
    feed->has_range = true;
}

/* A third of the spare room goes by size, a third to all alike, and a third to the newest. */
static bool share_out(TlCtfFeeds *feeds, GError **error)
{
    guint count = feeds->ranked->len;
    uint64_t total = 1;
    uint32_t newest = 0;
    for (guint i = 0; i < count; i++) {
        total += need_of(ranked_at(feeds, i));
        newest = MAX(newest, ranked_at(feeds, i)->stream->number);
    }
    if (total > TL_CTF_MAX_LOCATOR) {
        tl_ctf_set_too_large(error);
        return false;
    }
    uint64_t third = (TL_CTF_MAX_LOCATOR - total) / 3;
    uint64_t first = third / (count + 1);
    for (guint i = 0; i < count; i++) {
        TlCtfFeed *feed = ranked_at(feeds, i);
        uint64_t need = need_of(feed);
        begin_range(feed, first);
        first += need + (uint64_t)((TlCtfWide)third * need / total) + third / (count + 1) +
                 (newest - feed->stream->number < N_NEWEST ? third / MIN(count, N_NEWEST) : 0);
    }
    return true;
}

/* Gives ranges to the feeds from `rank` up to the next that has one, in the gap that begins at `low`. */
static bool fill_gap(const TlCtfFeeds *feeds, guint rank, uint64_t low)
{
    guint end = rank;
    uint64_t need = 0;
    for (; end < feeds->ranked->len && !ranked_at(feeds, end)->has_range; end++)
        need += need_of(ranked_at(feeds, end));
    const TlCtfFeed *next = end < feeds->ranked->len ? ranked_at(feeds, end) : NULL;
    uint64_t high = next ? next->lookup.first : TL_CTF_MAX_LOCATOR;
    if (low + need > high)
        return false;
    bool is_amid_trace = rank == 0 || (next && share_trace(next, ranked_at(feeds, end - 1)));
    uint64_t room = (high - low - need) / (end - rank + (is_amid_trace ? 1 : PARTS_OF_A_GAP));
    for (; rank < end; rank++) {
        TlCtfFeed *feed = ranked_at(feeds, rank);
        begin_range(feed, low + room);
        low += room + need_of(feed);
    }
    return true;
}

static bool find_room(const TlCtfFeeds *feeds)
{
    uint64_t low = 0;
    for (guint rank = 0; rank < feeds->ranked->len; rank++) {
        const TlCtfFeed *feed = ranked_at(feeds, rank);
        if (feed->has_range ? feed->lookup.first < low : !fill_gap(feeds, rank, low))
            return false;
        low = feed->lookup.end + need_of(feed);
    }
    return low <= TL_CTF_MAX_LOCATOR;
}

bool tl_ctf_feeds_place(TlCtfFeeds *feeds, GError **error)
{
    if (!(feeds->has_ranges ? find_room(feeds) : share_out(feeds, error)))
        return false;
    feeds->has_ranges = feeds->ranked->len > 0;
    for (guint rank = 0; rank < feeds->ranked->len; rank++) {
        TlCtfFeed *feed = ranked_at(feeds, rank);
        size_t count;
        TlCtfPacket *const *packets = unplaced_packets(feed, &count);
        if (count > 0 && !tl_ctf_lookup_add(&feed->lookup, packets, count, error))
            return false;
    }
    return true;
}

void tl_ctf_feeds_drop_ranges(TlCtfFeeds *feeds)
{
    for (guint rank = 0; rank < feeds->ranked->len; rank++)
        tl_ctf_lookup_clear(&ranked_at(feeds, rank)->lookup);
    feeds->has_ranges = false;
}

GArray *tl_ctf_feeds_copy_lookups(const TlCtfFeeds *feeds)
{
    GArray *lookups = g_array_sized_new(false, false, sizeof(TlCtfLookup), feeds->ranked->len);
    g_array_set_clear_func(lookups, (GDestroyNotify)tl_ctf_lookup_clear);
    for (guint rank = 0; rank < feeds->ranked->len; rank++) {
        TlCtfLookup copy = tl_ctf_lookup_copy(&ranked_at(feeds, rank)->lookup);
        g_array_append_val(lookups, copy);
    }
    return lookups;
}

bool tl_ctf_feeds_are_in_order(const TlCtfFeeds *feeds, const TlCtfWatchedFiles *files)
{
    g_autoptr(GHashTable) first_files = g_hash_table_new(NULL, NULL); /* by feed */
    for (guint i = 0; i < files->all->len; i++) {
        TlCtfWatchedFile *file = files->all->pdata[i];
        const TlCtfWatchedFile *first = g_hash_table_lookup(first_files, file->feed);
        if (!first || file->rank < first->rank)
            g_hash_table_insert(first_files, file->feed, file);
    }
    unsigned before = 0;
    for (guint rank = 0; rank < feeds->ranked->len; rank++) {
        const TlCtfWatchedFile *first = g_hash_table_lookup(first_files, ranked_at(feeds, rank));
        if (!first || first->rank < before)
            return false;
        before = first->rank;
    }
    return true;
}
