#include "model/grouping-build.h"

#include "model/index/runs.h"

/* Takes `runs`. */
static void add_track(GArray *tracks, GArray *all_runs, TlTrack track, GArray *runs)
{
    if (runs->len == 0) {
        g_array_unref(runs);
        return;
    }
    TlTrackRuns track_runs = {track.key, runs};
    g_array_append_val(tracks, track);
    g_array_append_val(all_runs, track_runs);
}

/* The entries of one id are cut where a new thread took it over. */
static void add_tracks_of_key(GArray *tracks, GArray *all_runs, const TlSlots *slots,
                              const TlThreads *threads, TlTrackRuns *keyed)
{
    size_t count = 0;
    const TlThread *const *owners = NULL;
    if (tl_track_key_kind(keyed->key) == TL_TRACK_THREAD)
        owners = tl_threads_with_id(threads, tl_track_key_id(keyed->key), &count);
    g_autofree GArray **later = count > 1 ? g_new(GArray *, count) : NULL;
    for (size_t i = count; i-- > 1;)
        later[i] = tl_runs_split_off(slots, keyed->runs, owners[i]->born);

    TlTrack track = {.key = keyed->key, .thread = owners ? owners[0] : NULL};
    add_track(tracks, all_runs, track, g_steal_pointer(&keyed->runs));
    for (size_t i = 1; i < count; i++) {
        track.thread = owners[i];
        add_track(tracks, all_runs, track, later[i]);
    }
}

TlGrouping *tl_grouping_build(TlIndexBuilder *builder, const TlTrace *trace, bool renumber,
                              TlLabelTrackFunc label_named, void *data, TlProgress *progress, GError **error)
{
    TlSlots *slots = tl_index_builder_slots(builder);
    g_autoptr(GArray) keyed = tl_index_builder_take_tracks(builder, error);
    if (!keyed)
        return NULL;
    tl_tracks_sort(slots, keyed, progress);
    if (!tl_progress_check(progress, error))
        return NULL;
    tl_progress_begin(progress, "Building the index", 0);

    g_autoptr(GArray) tracks = g_array_new(FALSE, FALSE, sizeof(TlTrack));
    g_autoptr(GArray) runs = tl_track_runs_array_new();
    for (guint i = 0; i < keyed->len; i++)
        add_tracks_of_key(tracks, runs, slots, trace->threads, &g_array_index(keyed, TlTrackRuns, i));
    if (renumber)
        tl_runs_renumber(slots, runs);
    g_autoptr(TlIndex) index = tl_index_from_runs(slots, runs, trace->types, trace->n_types, error);
    return index ? tl_grouping_new(tracks, index, label_named, data) : NULL;
}
