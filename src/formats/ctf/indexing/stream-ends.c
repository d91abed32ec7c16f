#include "formats/ctf/indexing/stream-ends.h"

/* The streams of one trace and class, one for each CPU. */
typedef struct {
    int64_t first, last; /* of their events */
} Channel;

static char *channel_key(const TlCtfStream *stream)
{
    const TlCtfPacket *packet = stream->packets->pdata[0];
    return g_strdup_printf("%" G_GUINT64_FORMAT " %s", packet->stream_class->id, stream->trace);
}

static GHashTable *find_channels(const TlCtfSource *source)
{
    GHashTable *channels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (unsigned i = 0; i < source->streams->len; i++) {
        const TlCtfStream *stream = source->streams->pdata[i];
        g_autofree char *key = channel_key(stream);
        Channel *channel = g_hash_table_lookup(channels, key);
        if (!channel) {
            channel = g_memdup2(&(Channel){INT64_MAX, INT64_MIN}, sizeof *channel);
            g_hash_table_insert(channels, g_steal_pointer(&key), channel);
        }
        for (unsigned j = 0; j < stream->packets->len; j++) {
            const TlCtfPacket *packet = stream->packets->pdata[j];
            channel->first = MIN(channel->first, packet->times.first);
            channel->last = MAX(channel->last, packet->times.last);
        }
    }
    return channels;
}

static Channel join(Channel one, const Channel *other)
{
    return (Channel){MIN(one.first, other->first), MAX(one.last, other->last)};
}

/* The times of the events of all channels but one, given those that begin first and end last. */
typedef struct {
    const Channel *earliest, *latest;
    Channel all, but_earliest, but_latest;
} Extremes;

static Extremes find_extremes(GHashTable *channels)
{
    const Channel none = {INT64_MAX, INT64_MIN};
    Extremes extremes = {NULL, NULL, none, none, none};
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, channels);
    for (void *value; g_hash_table_iter_next(&iter, NULL, &value);) {
        const Channel *channel = value;
        bool is_earliest = channel->first < extremes.all.first;
        bool is_latest = channel->last > extremes.all.last;
        extremes.but_earliest = is_earliest ? extremes.all : join(extremes.but_earliest, channel);
        extremes.but_latest = is_latest ? extremes.all : join(extremes.but_latest, channel);
        extremes.earliest = is_earliest ? channel : extremes.earliest;
        extremes.latest = is_latest ? channel : extremes.latest;
        extremes.all = join(extremes.all, channel);
    }
    return extremes;
}

static Channel other_channels(const Extremes *extremes, const Channel *own)
{
    return (Channel){own == extremes->earliest ? extremes->but_earliest.first : extremes->all.first,
                     own == extremes->latest ? extremes->but_latest.last : extremes->all.last};
}

void tl_ctf_report_missing_ends(const TlCtfSource *source, bool is_whole, TlLoad *load)
{
    g_autoptr(GHashTable) channels = NULL;
    Extremes extremes = {0};
    for (unsigned i = 0; i < source->streams->len; i++) {
        const TlCtfStream *stream = source->streams->pdata[i];
        const TlCtfPacket *first = stream->packets->pdata[0];
        const TlCtfPacket *last = stream->packets->pdata[stream->packets->len - 1];
        bool is_new = stream->indexed.n_packets == 0 && !stream->indexed.lacks_start;
        bool begins_late =
            is_new && first->sequence.value > 0 && tl_ctf_is_of_lttng(first->stream_class->schema);
        if (!first->stream_class->clock || first->cpu == TL_UNKNOWN)
            continue;
        int64_t begin = MIN(first->times.opened, first->times.first);
        if (is_new && first->follows_damage)
            tl_load_add_blind_spot(load, &(TlBlindSpot){INT64_MIN, begin, first->cpu});
        if (is_whole && (last->cut || last->precedes_damage) && !last->ends_preview)
            tl_load_add_blind_spot(
                load, &(TlBlindSpot){MAX(last->times.opened, last->times.last), INT64_MAX, last->cpu});
        if (!begins_late && !last->ends_preview)
            continue;
        if (!channels) {
            channels = find_channels(source);
            extremes = find_extremes(channels);
        }
        g_autofree char *key = channel_key(stream);
        const Channel *own = g_hash_table_lookup(channels, key);
        /* A blind spot holds for all events of its CPU, so it must spare the times of other channels. */
        Channel others = other_channels(&extremes, own);
        begin = MIN(begin, others.first);
        int64_t end = MAX(MAX(last->times.opened, last->times.last), others.last);
        if (begins_late && own->first < begin)
            tl_load_add_blind_spot(load, &(TlBlindSpot){INT64_MIN, begin, first->cpu});
        if (last->ends_preview && end < own->last)
            tl_load_add_blind_spot(load, &(TlBlindSpot){end, INT64_MAX, last->cpu});
    }
}
