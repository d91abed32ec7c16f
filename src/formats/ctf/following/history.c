#include "formats/ctf/following/history.h"

#include "formats/ctf/indexing/job.h"
#include "formats/ctf/source/streams.h"

/* For packets of a few pages, as a switch timer makes them. */
#define BUCKET_SHIFT 14

/* The snapshots between two forgettings share an era. It keeps the later eras alive, and so what is forgotten
 * at its end goes when no snapshot of it or of an earlier one is left. */
typedef struct Era {
    struct Era *next;
    GPtrArray *packets;
    GPtrArray *runnings;
    TlCtfSource *source; /* in the last era */
} Era;

struct TlCtfHistory {
    TlCtfSource *source;
    Era *era;
};

static void free_packet(void *data)
{
    TlCtfPacket *packet = data;
    g_clear_pointer(&packet->breaks, g_array_unref);
    tl_mapped_file_unref((TlMappedFile *)packet->file);
    g_free(packet);
}

static Era *new_era(void)
{
    Era *era = g_atomic_rc_box_new0(Era);
    era->packets = g_ptr_array_new_with_free_func(free_packet);
    era->runnings = g_ptr_array_new_with_free_func((GDestroyNotify)tl_ctf_running_free);
    return era;
}

static void release_era(void *era);

static void clear_era(void *data)
{
    Era *era = data;
    g_ptr_array_unref(era->packets);
    g_ptr_array_unref(era->runnings);
    g_clear_pointer(&era->source, tl_ctf_source_free);
    g_clear_pointer(&era->next, release_era);
}

static void release_era(void *era)
{
    g_atomic_rc_box_release_full(era, clear_era);
}

TlCtfHistory *tl_ctf_history_new(const TlLoadOptions *options)
{
    TlCtfHistory *history = g_new(TlCtfHistory, 1);
    *history = (TlCtfHistory){tl_ctf_source_new(options), new_era()};
    history->source->bucket_shift = BUCKET_SHIFT;
    g_ptr_array_set_free_func(history->source->runnings, NULL);
    return history;
}

/* Hands the first packets of a stream to the era. Neighbouring packets share their table of threads. */
static void retire(Era *era, GPtrArray *packets, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        TlCtfPacket *packet = packets->pdata[i];
        const TlCtfRunning *next =
            i + 1 < packets->len ? ((const TlCtfPacket *)packets->pdata[i + 1])->running : NULL;
        g_ptr_array_add(era->packets, packet);
        if (packet->running && packet->running != next)
            g_ptr_array_add(era->runnings, (void *)packet->running);
    }
    if (count > 0)
        g_ptr_array_remove_range(packets, 0, count);
}

void tl_ctf_history_free(TlCtfHistory *history)
{
    for (guint i = 0; i < history->source->streams->len; i++) {
        TlCtfStream *stream = history->source->streams->pdata[i];
        retire(history->era, stream->packets, stream->packets->len);
    }
    history->era->source = history->source;
    release_era(history->era);
    g_free(history);
}

TlCtfSource *tl_ctf_history_source(TlCtfHistory *history)
{
    return history->source;
}

TlCtfSource *tl_ctf_history_snapshot(TlCtfHistory *history)
{
    return tl_ctf_source_snapshot(history->source, g_atomic_rc_box_acquire(history->era), release_era);
}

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

/* The packets that further losses are counted from stay. */
static void forget_packets(Era *era, TlCtfStream *stream, uint64_t first_locator)
{
    TlCtfIndexed *indexed = &stream->indexed;
    unsigned count = 0;
    while (count < indexed->last_sound_count &&
           ((const TlCtfPacket *)stream->packets->pdata[count])->first_locator < first_locator)
        count++;
    retire(era, stream->packets, count);
    indexed->n_packets -= count;
    indexed->n_counted -= count;
    indexed->last_sound_count -= count;
}

void tl_ctf_history_forget(TlCtfHistory *history, int64_t time, uint64_t locator)
{
    TlCtfSource *source = history->source;
    if (!tl_ctf_source_forget_before(source, locator))
        return;
    for (guint i = 0; i < source->streams->len; i++) {
        TlCtfStream *stream = source->streams->pdata[i];
        forget_packets(history->era, stream, source->first_locator);
        if (stream->indexed.switches)
            forget_switches(stream->indexed.switches, time);
    }
    Era *ended = history->era;
    history->era = new_era();
    ended->next = g_atomic_rc_box_acquire(history->era);
    release_era(ended);
}
