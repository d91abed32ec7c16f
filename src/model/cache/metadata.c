#include "model/cache/metadata.h"

static void save_totals(const TlTrace *trace, TlPack *pack)
{
    tl_pack_number(pack, trace->n_events);
    tl_pack_number(pack, (uint64_t)trace->begin);
    tl_pack_number(pack, (uint64_t)trace->end);
    tl_pack_number(pack, trace->timed);
    tl_pack_number(pack, trace->has_threads);
    tl_pack_number(pack, trace->has_cpus);
    tl_pack_number(pack, trace->has_wall_clock);
    tl_pack_number(pack, (uint64_t)trace->wall_clock_offset);
    tl_pack_number(pack, (uint64_t)trace->written.begin);
    tl_pack_number(pack, trace->written.timed);
}

static void restore_totals(TlTrace *trace, TlReader *reader)
{
    trace->n_events = tl_unpack_number(reader);
    trace->begin = (int64_t)tl_unpack_number(reader);
    trace->end = (int64_t)tl_unpack_number(reader);
    trace->timed = tl_unpack_number(reader);
    trace->has_threads = tl_unpack_number(reader);
    trace->has_cpus = tl_unpack_number(reader);
    trace->has_wall_clock = tl_unpack_number(reader);
    trace->wall_clock_offset = (int64_t)tl_unpack_number(reader);
    trace->written.begin = (int64_t)tl_unpack_number(reader);
    trace->written.timed = tl_unpack_number(reader);
}

static void save_types(const TlTrace *trace, TlPack *pack)
{
    tl_pack_number(pack, trace->n_types);
    for (size_t i = 0; i < trace->n_types; i++) {
        const TlEventType *type = &trace->types[i];
        tl_pack_text(pack, type->name);
        tl_pack_number(pack, type->kind);
        tl_pack_number(pack, type->hidden_at_first);
        tl_pack_number(pack, type->sampling);
        tl_pack_number(pack, type->label_includes_name);
    }
}

/* The loader holds the numbers of the types that it has added already, so those must be the same. */
static void restore_types(TlTracePrivate *trace, TlReader *reader)
{
    size_t count = tl_unpack_number_below(reader, TL_MAX_TYPES + 1);
    reader->overrun |= count < trace->types->len;
    for (size_t i = 0; i < count && !reader->overrun; i++) {
        TlEventType type = {.name = tl_arena_strdup(&trace->texts, tl_unpack_required_text(reader))};
        type.kind = (TlKind)tl_unpack_number_below(reader, TL_KIND_LOSS + 1);
        type.hidden_at_first = tl_unpack_number(reader);
        type.sampling = (TlSampling)tl_unpack_number_below(reader, TL_SAMPLES_SWITCHES + 1);
        type.label_includes_name = tl_unpack_number(reader);
        if (i < trace->types->len) {
            TlEventType *added = &g_array_index(trace->types, TlEventType, i);
            reader->overrun |= !g_str_equal(type.name, added->name);
            added->sampling = type.sampling;
        } else {
            g_array_append_val(trace->types, type);
        }
    }
    trace->public.types = (const TlEventType *)trace->types->data;
    trace->public.n_types = trace->types->len;
}

/* A thread is saved as its position among those that had its id. */
static void save_tracks(const TlTrace *trace, TlPack *pack)
{
    const TlGrouping *grouping = trace->grouping;
    tl_pack_number(pack, grouping->n_tracks);
    size_t position = 0;
    for (size_t i = 0; i < grouping->n_tracks; i++) {
        const TlTrack *track = &grouping->tracks[i];
        size_t count = 0;
        const TlThread *const *owners =
            tl_threads_with_id(trace->threads, tl_track_key_id(track->key), &count);
        if (i == 0 || track[-1].key != track->key)
            position = 0;
        while (track->thread && owners[position] != track->thread)
            position++;
        tl_pack_number(pack, track->key);
        tl_pack_number(pack, track->thread ? position + 1 : 0);
    }
}

static GArray *restore_tracks(const TlTrace *trace, TlReader *reader)
{
    GArray *tracks = g_array_new(FALSE, FALSE, sizeof(TlTrack));
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--) {
        TlTrack track = {
            .key = tl_unpack_number_below(reader, tl_track_key(TL_TRACK_THREAD, 0) + (UINT64_C(1) << 60))};
        size_t count = 0;
        const TlThread *const *owners =
            tl_threads_with_id(trace->threads, tl_track_key_id(track.key), &count);
        size_t position = tl_unpack_number_below(reader, count + 1);
        track.thread = position > 0 ? owners[position - 1] : NULL;
        g_array_append_val(tracks, track);
    }
    return tracks;
}

void tl_cache_save_metadata(const TlTracePrivate *trace, TlPack *pack)
{
    save_totals(&trace->public, pack);
    save_types(&trace->public, pack);
    tl_pack_array(pack, trace->losses);
    tl_pack_array(pack, trace->blind_spots);
    tl_pack_array(pack, trace->retimings);
    tl_threads_save(trace->threads, pack);
    save_tracks(&trace->public, pack);
    if (trace->source_class->save)
        trace->source_class->save(trace->source, pack);
}

GArray *tl_cache_restore_metadata(TlTracePrivate *trace, TlReader *reader)
{
    restore_totals(&trace->public, reader);
    restore_types(trace, reader);
    tl_unpack_array(reader, trace->losses);
    trace->public.losses = (const TlLoss *)trace->losses->data;
    trace->public.n_losses = trace->losses->len;
    tl_unpack_array(reader, trace->blind_spots);
    tl_unpack_array(reader, trace->retimings);
    tl_threads_restore(trace->threads, reader);
    tl_threads_resolve(trace->threads);
    g_autoptr(GArray) tracks = restore_tracks(&trace->public, reader);
    if (trace->source_class->restore)
        trace->source_class->restore(trace->source, reader);
    return reader->overrun ? NULL : g_steal_pointer(&tracks);
}
