#include "formats/ctf/source/streams.h"

#include "base/error.h"

#include <inttypes.h>

/* The model keeps the highest locators for its own records. */
#define MAX_LOCATOR (TL_LOCATOR_MAX - UINT32_MAX)

/* So that most buckets lie in one packet, and need no search. */
#define BUCKETS_PER_PACKET 16

static char *label_stream(const TlCtfSource *source, const TlCtfFile *file)
{
    if (file->stream_name)
        return g_strdup(file->stream_name);
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *folder_name = g_path_get_basename(folder);
    char *name = g_path_get_basename(file->path);
    if (source->schemas->len == 1)
        return name;
    char *label = g_build_filename(folder_name, name, NULL);
    g_free(name);
    return label;
}

static void add_file(TlCtfSource *source, GHashTable *by_key, const TlCtfFile *file)
{
    TlCtfPacket *packets = &g_array_index(file->packets, TlCtfPacket, 0);
    g_autofree char *trace =
        file->schema->identity ? g_strdup(file->schema->identity) : g_path_get_dirname(file->path);
    g_autofree char *key = g_strdup_printf("%" PRIu64 " %" PRIu64 " %s", packets->stream_class->id,
                                           file->stream_id.value, trace);
    TlCtfStream *stream = file->stream_id.size ? g_hash_table_lookup(by_key, key) : NULL;
    if (!stream) {
        stream = g_new(TlCtfStream, 1);
        *stream = (TlCtfStream){file, g_ptr_array_new(), source->streams->len, g_steal_pointer(&trace),
                                label_stream(source, file)};
        g_ptr_array_add(source->streams, stream);
        g_hash_table_insert(by_key, g_steal_pointer(&key), stream);
    }
    for (unsigned i = 0; i < file->packets->len; i++) {
        packets[i].stream = stream;
        g_ptr_array_add(stream->packets, &packets[i]);
    }
}

static int compare_numbers(const void *left, const void *right)
{
    uint64_t a = (*(TlCtfPacket *const *)left)->sequence.value;
    uint64_t b = (*(TlCtfPacket *const *)right)->sequence.value;
    return (a > b) - (a < b);
}

static int compare_packets(const void *left, const void *right)
{
    const TlCtfPacket *a = *(TlCtfPacket *const *)left;
    const TlCtfPacket *b = *(TlCtfPacket *const *)right;
    if (a->begin_time.size == 64 && b->begin_time.size == 64 && a->begin_time.value != b->begin_time.value)
        return a->begin_time.value < b->begin_time.value ? -1 : 1;
    if (a->sequence.size == 64 && b->sequence.size == 64)
        return compare_numbers(left, right);
    if (a->begin_time.size == 0 && a->end_time.size == 64 && b->end_time.size == 64)
        return (a->end_time.value > b->end_time.value) - (a->end_time.value < b->end_time.value);
    return 0;
}

/* Successive snapshots of a ring buffer hold some of the same packets. */
static bool is_copy(const TlCtfPacket *packet, const TlCtfPacket *other)
{
    return packet->file != other->file && packet->begin_time.size == 64 && packet->end == other->end &&
           memcmp(packet->bytes.data, other->bytes.data, packet->end / 8) == 0;
}

/* A clock may step back, so numbers tell the order better, where each packet has its own. */
static void order_by_numbers(TlCtfStream *stream)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy(stream->packets, NULL, NULL);
    g_ptr_array_sort(sorted, compare_numbers);
    const TlCtfPacket *const *packets = (const TlCtfPacket *const *)sorted->pdata;
    for (unsigned i = 0; i < sorted->len; i++) {
        if (packets[i]->sequence.size != 64 ||
            (i > 0 && packets[i]->sequence.value == packets[i - 1]->sequence.value))
            return;
    }
    g_ptr_array_sort(stream->packets, compare_numbers);
}

/* The names of a stream's files say nothing of their order: they are reused in a ring. */
static void order_packets(TlCtfStream *stream)
{
    TlCtfPacket **packets = (TlCtfPacket **)stream->packets->pdata;
    if (packets[0]->file == packets[stream->packets->len - 1]->file)
        return;
    g_ptr_array_sort(stream->packets, compare_packets);
    unsigned kept = 1;
    for (unsigned i = 1; i < stream->packets->len; i++) {
        if (!is_copy(packets[i], packets[kept - 1]))
            packets[kept++] = packets[i];
    }
    g_ptr_array_set_size(stream->packets, (int)kept);
    order_by_numbers(stream);
}

static void fill_buckets(TlCtfSource *source, uint64_t n_locators)
{
    const TlCtfPacket *const *packets = (const TlCtfPacket *const *)source->packets->pdata;
    while (n_locators >> source->bucket_shift > (uint64_t)source->packets->len * BUCKETS_PER_PACKET)
        source->bucket_shift++;
    size_t n_buckets = (n_locators >> source->bucket_shift) + 2;
    source->buckets = g_new(uint32_t, n_buckets);
    uint32_t at = 0;
    for (uint64_t bucket = 0; bucket < n_buckets; bucket++) {
        while (at + 1 < source->packets->len && packets[at + 1]->locator <= bucket << source->bucket_shift)
            at++;
        source->buckets[bucket] = at;
    }
}

bool tl_ctf_source_build_streams(TlCtfSource *source, GError **error)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < source->files->len; i++) {
        const TlCtfFile *file = &g_array_index(source->files, TlCtfFile, i);
        if (file->packets->len > 0)
            add_file(source, by_key, file);
    }

    uint64_t locator = 0;
    for (unsigned i = 0; i < source->streams->len; i++) {
        TlCtfStream *stream = source->streams->pdata[i];
        order_packets(stream);
        for (unsigned j = 0; j < stream->packets->len; j++) {
            TlCtfPacket *packet = stream->packets->pdata[j];
            packet->locator = locator;
            locator += (packet->end >> packet->locator_shift) + 1;
            g_ptr_array_add(source->packets, packet);
        }
    }
    if (locator > MAX_LOCATOR) {
        g_set_error(error, TL_ERROR, TL_ERROR_LIMIT,
                    "The streams are larger than the limit of 1,000 GiB, or 127 GiB of bit-packed events.");
        return false;
    }
    source->n_locators = locator;
    fill_buckets(source, locator);
    return true;
}
