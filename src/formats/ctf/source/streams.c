#include "formats/ctf/source/streams.h"

#include <inttypes.h>

/* So that most buckets lie in one packet, and need no search. */
#define BUCKETS_PER_PACKET 16

static char *label_stream(const TlCtfFile *file, bool has_many_folders)
{
    if (file->stream_name)
        return g_strdup(file->stream_name);
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *folder_name = g_path_get_basename(folder);
    char *name = g_path_get_basename(file->path);
    if (!has_many_folders)
        return name;
    char *label = g_build_filename(folder_name, name, NULL);
    g_free(name);
    return label;
}

char *tl_ctf_trace_of(const TlCtfFile *file)
{
    return file->schema->identity ? g_strdup(file->schema->identity) : g_path_get_dirname(file->path);
}

char *tl_ctf_stream_key(const TlCtfFile *file)
{
    if (!file->stream_id.size)
        return NULL;
    g_autofree char *trace = tl_ctf_trace_of(file);
    return g_strdup_printf("%" PRIu64 " %" PRIu64 " %s",
                           g_array_index(file->packets, TlCtfPacket, 0).stream_class->id,
                           file->stream_id.value, trace);
}

TlCtfStream *tl_ctf_source_add_stream(TlCtfSource *source, const TlCtfFile *file, bool has_many_folders)
{
    TlCtfStream *stream = g_new(TlCtfStream, 1);
    *stream = (TlCtfStream){.packets = g_ptr_array_new(),
                            .number = source->n_numbered++,
                            .path = g_strdup(file->path),
                            .trace = tl_ctf_trace_of(file),
                            .label = label_stream(file, has_many_folders),
                            .is_named = file->stream_name != NULL};
    g_ptr_array_add(source->streams, stream);
    return stream;
}

static void add_file(TlCtfSource *source, GHashTable *by_key, const TlCtfFile *file)
{
    TlCtfPacket *packets = &g_array_index(file->packets, TlCtfPacket, 0);
    g_autofree char *key = tl_ctf_stream_key(file);
    TlCtfStream *stream = key ? g_hash_table_lookup(by_key, key) : NULL;
    if (!stream) {
        stream = tl_ctf_source_add_stream(source, file, source->schemas->len > 1);
        if (key)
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

int tl_ctf_compare_packets(const TlCtfPacket *left, const TlCtfPacket *right)
{
    bool has_numbers = left->sequence.size == 64 && right->sequence.size == 64;
    int order = has_numbers ? compare_numbers((const void *)&left, (const void *)&right) : 0;
    return order ? order : compare_packets((const void *)&left, (const void *)&right);
}

/* Successive snapshots of a ring buffer hold some of the same packets. */
bool tl_ctf_packet_is_copy(const TlCtfPacket *packet, const TlCtfPacket *other)
{
    return packet->file != other->file && packet->begin_time.size == 64 && packet->end == other->end &&
           memcmp(packet->bytes.data, other->bytes.data, packet->end / 8) == 0;
}

/* A clock may step back, so numbers tell the order better, where each packet has its own. */
static void order_by_numbers(GPtrArray *all)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy(all, NULL, NULL);
    g_ptr_array_sort(sorted, compare_numbers);
    const TlCtfPacket *const *packets = (const TlCtfPacket *const *)sorted->pdata;
    for (unsigned i = 0; i < sorted->len; i++) {
        if (packets[i]->sequence.size != 64 ||
            (i > 0 && packets[i]->sequence.value == packets[i - 1]->sequence.value))
            return;
    }
    g_ptr_array_sort(all, compare_numbers);
}

/* The names of a stream's files say nothing of their order: they are reused in a ring. */
void tl_ctf_order_packets(GPtrArray *all)
{
    TlCtfPacket **packets = (TlCtfPacket **)all->pdata;
    if (packets[0]->file == packets[all->len - 1]->file)
        return;
    g_ptr_array_sort(all, compare_packets);
    unsigned kept = 1;
    for (unsigned i = 1; i < all->len; i++) {
        if (!tl_ctf_packet_is_copy(packets[i], packets[kept - 1]))
            packets[kept++] = packets[i];
    }
    g_ptr_array_set_size(all, (int)kept);
    order_by_numbers(all);
}

bool tl_ctf_source_build_streams(TlCtfSource *source, GError **error)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < source->files->len; i++) {
        const TlCtfFile *file = &g_array_index(source->files, TlCtfFile, i);
        if (file->packets->len > 0)
            add_file(source, by_key, file);
    }
    for (unsigned i = 0; i < source->streams->len; i++) {
        GPtrArray *packets = ((TlCtfStream *)source->streams->pdata[i])->packets;
        tl_ctf_order_packets(packets);
        g_ptr_array_extend(source->packets, packets, NULL, NULL);
    }
    TlCtfPacket *const *all = (TlCtfPacket *const *)source->packets->pdata;
    uint64_t n_locators = tl_ctf_count_locators(all, source->packets->len);
    while (n_locators >> source->lookup.bucket_shift > (uint64_t)source->packets->len * BUCKETS_PER_PACKET)
        source->lookup.bucket_shift++;
    return tl_ctf_lookup_add(&source->lookup, all, source->packets->len, error);
}
