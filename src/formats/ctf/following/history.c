#include "formats/ctf/following/history.h"

#define STORE_BYTES ((size_t)8 << 20)
#define SPARE_BYTES \
    16 /* after a packet's content, since reading is quicker where whole words can be loaded */

typedef struct {
    uint8_t *data;
    size_t size, used;
} Store;

/* Shared by the eras that need the thing. */
typedef struct {
    void *thing;
    GDestroyNotify free_thing;
} Holder;

struct TlCtfHistory {
    TlCtfSource *source;
    Store *store;    /* the one being filled, or NULL */
    GHashTable *era; /* Holder, by its thing. The snapshots between two sweeps have a reference to it */
};

static void clear_holder(void *data)
{
    const Holder *holder = data;
    holder->free_thing(holder->thing);
}

static void release_holder(void *holder)
{
    g_atomic_rc_box_release_full(holder, clear_holder);
}

static GHashTable *new_era(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, release_holder);
}

void tl_ctf_history_hold(TlCtfHistory *history, void *thing, GDestroyNotify free_thing)
{
    Holder *holder = g_atomic_rc_box_new(Holder);
    *holder = (Holder){thing, free_thing};
    g_hash_table_insert(history->era, thing, holder);
}

TlCtfHistory *tl_ctf_history_new(const TlLoadOptions *options)
{
    TlCtfHistory *history = g_new(TlCtfHistory, 1);
    *history = (TlCtfHistory){tl_ctf_source_new(options), NULL, new_era()};
    g_ptr_array_set_free_func(history->source->schemas, NULL);
    g_ptr_array_set_free_func(history->source->streams, NULL);
    g_ptr_array_set_free_func(history->source->runnings, NULL);
    tl_ctf_history_hold(history, history->source, (GDestroyNotify)tl_ctf_source_free);
    return history;
}

void tl_ctf_history_free(TlCtfHistory *history)
{
    g_hash_table_unref(history->era);
    g_free(history);
}

TlCtfSource *tl_ctf_history_source(TlCtfHistory *history)
{
    return history->source;
}

static void free_packet(void *data)
{
    TlCtfPacket *packet = data;
    g_clear_pointer(&packet->breaks, g_array_unref);
    tl_mapped_file_unref((TlMappedFile *)packet->file);
    g_free(packet);
}

TlCtfPacket *tl_ctf_history_copy_packet(TlCtfHistory *history, const TlCtfPacket *packet)
{
    TlCtfPacket *copy = g_memdup2(packet, sizeof *packet);
    tl_mapped_file_ref((TlMappedFile *)copy->file);
    copy->breaks = packet->breaks ? g_array_copy(packet->breaks) : NULL;
    tl_ctf_history_hold(history, copy, free_packet);
    return copy;
}

static void free_store(void *data)
{
    Store *store = data;
    tl_pages_free(store->data, store->size);
    g_free(store);
}

void tl_ctf_history_copy_bytes(TlCtfHistory *history, TlCtfPacket *packet)
{
    size_t size = MIN(packet->end / 8 + SPARE_BYTES, packet->bytes.size);
    if (!history->store || history->store->used + size > history->store->size) {
        Store fresh = {tl_pages_alloc(MAX(size, STORE_BYTES), TL_ON_DISK), MAX(size, STORE_BYTES), 0};
        if (!fresh.data)
            return;
        history->store = g_memdup2(&fresh, sizeof fresh);
        tl_ctf_history_hold(history, history->store, free_store);
    }
    Store *store = history->store;
    packet->bytes = (TlBytes){memcpy(store->data + store->used, packet->bytes.data, size), size};
    packet->store = store;
    store->used = tl_ctf_align(store->used + size, sizeof(uint64_t));
}

TlCtfSource *tl_ctf_history_snapshot(TlCtfHistory *history, GArray *lookups)
{
    return tl_ctf_source_snapshot(history->source, lookups, g_hash_table_ref(history->era),
                                  (GDestroyNotify)g_hash_table_unref);
}

static void carry_over(TlCtfHistory *history, GHashTable *ended, const void *thing)
{
    if (thing && !g_hash_table_contains(history->era, thing))
        g_hash_table_insert(history->era, (void *)thing,
                            g_atomic_rc_box_acquire(g_hash_table_lookup(ended, thing)));
}

void tl_ctf_history_sweep(TlCtfHistory *history)
{
    const TlCtfSource *source = history->source;
    g_autoptr(GHashTable) ended = history->era;
    history->era = new_era();
    carry_over(history, ended, source);
    carry_over(history, ended, history->store);
    for (guint i = 0; i < source->schemas->len; i++)
        carry_over(history, ended, source->schemas->pdata[i]);
    for (guint i = 0; i < source->streams->len; i++) {
        const TlCtfStream *stream = source->streams->pdata[i];
        carry_over(history, ended, stream);
        for (guint j = 0; j < stream->packets->len; j++) {
            const TlCtfPacket *packet = stream->packets->pdata[j];
            carry_over(history, ended, packet);
            carry_over(history, ended, packet->running);
            carry_over(history, ended, packet->store);
        }
    }
}
