#include "formats/ctf/following/history.h"

/* Shared by the eras that need the thing. */
typedef struct {
    void *thing;
    GDestroyNotify free_thing;
} Holder;

struct TlCtfHistory {
    TlCtfSource *source;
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
    *history = (TlCtfHistory){tl_ctf_source_new(options), new_era()};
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
    for (guint i = 0; i < source->schemas->len; i++)
        carry_over(history, ended, source->schemas->pdata[i]);
    for (guint i = 0; i < source->streams->len; i++) {
        const TlCtfStream *stream = source->streams->pdata[i];
        carry_over(history, ended, stream);
        for (guint j = 0; j < stream->packets->len; j++) {
            const TlCtfPacket *packet = stream->packets->pdata[j];
            carry_over(history, ended, packet);
            carry_over(history, ended, packet->running);
        }
    }
}
