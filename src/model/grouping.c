#include "model/grouping.h"

#include "base/bisect.h"

typedef struct {
    TlGrouping public;
    GArray *tracks;
    TlArena labels;
} Grouping;

TlGrouping *tl_grouping_ref(TlGrouping *grouping)
{
    return g_atomic_rc_box_acquire(grouping);
}

static void clear_grouping(void *data)
{
    Grouping *grouping = data;
    g_clear_pointer(&grouping->public.index, tl_index_unref);
    g_array_unref(grouping->tracks);
    tl_arena_clear(&grouping->labels);
}

void tl_grouping_unref(TlGrouping *grouping)
{
    g_atomic_rc_box_release_full(grouping, clear_grouping);
}

static void append_label(GString *label, const TlTrack *track, TlLabelTrackFunc label_named, void *data)
{
    uint64_t id = tl_track_key_id(track->key);
    g_autofree char *thread_label = NULL;
    switch (tl_track_key_kind(track->key)) {
    case TL_TRACK_LOSS:
        g_string_append(label, "Lost data");
        break;
    case TL_TRACK_NAMED:
        if (label_named)
            label_named(data, id, label);
        else
            g_string_append_printf(label, "%" G_GUINT64_FORMAT, id);
        break;
    case TL_TRACK_CPU:
        g_string_append_printf(label, "CPU %" G_GUINT64_FORMAT, id);
        break;
    case TL_TRACK_THREAD:
        thread_label = tl_thread_label(track->thread, id);
        g_string_append(label, thread_label);
        break;
    }
}

TlGrouping *tl_grouping_new(GArray *tracks, TlIndex *index, TlLabelTrackFunc label_named, void *data)
{
    Grouping *grouping = g_atomic_rc_box_new0(Grouping);
    grouping->tracks = g_array_ref(tracks);
    grouping->public = (TlGrouping){(const TlTrack *)tracks->data, tracks->len, tl_index_ref(index)};
    g_autoptr(GString) label = g_string_new(NULL);
    for (guint i = 0; i < tracks->len; i++) {
        TlTrack *track = &g_array_index(tracks, TlTrack, i);
        append_label(g_string_truncate(label, 0), track, label_named, data);
        track->label = tl_arena_strdup(&grouping->labels, label->str);
        track->long_label = NULL;
    }
    return &grouping->public;
}

/* Of "python3.10, GPU 1 (1)" the end is enough. */
static void lengthen_label(Grouping *grouping, TlTrack *track, const char *process)
{
    const char *comma = g_strrstr(process, ", ");
    if (!track->long_label)
        track->long_label =
            tl_arena_printf(&grouping->labels, "%s, in %s", track->label, comma ? comma + 2 : process);
}

/* Each GPU has its "stream 7 (7)". A process that is only called after a thread would tell nothing more. */
static void tell_namesakes_apart(Grouping *grouping)
{
    g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < grouping->tracks->len; i++) {
        TlTrack *track = &g_array_index(grouping->tracks, TlTrack, i);
        const TlProcess *process = tl_track_process(track);
        if (!process || !process->has_own_name)
            continue;
        TlTrack *first = g_hash_table_lookup(by_label, track->label);
        if (!first) {
            g_hash_table_insert(by_label, (char *)track->label, track);
            continue;
        }
        g_autofree char *own = tl_process_label(process);
        g_autofree char *other = tl_process_label(tl_track_process(first));
        if (!g_str_equal(own, other)) {
            lengthen_label(grouping, track, own);
            lengthen_label(grouping, first, other);
        }
    }
}

void tl_grouping_join_processes(TlGrouping *grouping, const TlThreads *threads)
{
    for (size_t i = 0; i < grouping->n_tracks; i++) {
        TlTrack *track = &g_array_index(((Grouping *)grouping)->tracks, TlTrack, i);
        if (tl_track_key_kind(track->key) == TL_TRACK_NAMED)
            track->named_process = tl_threads_process_of_track(threads, tl_track_key_id(track->key));
    }
    tell_namesakes_apart((Grouping *)grouping);
}

static size_t first_with_key(const TlGrouping *grouping, TlTrackKey key)
{
    return TL_BISECT(i, 0, grouping->n_tracks, grouping->tracks[i].key < key);
}

size_t tl_grouping_find_track(const TlGrouping *grouping, const TlGrouping *other, size_t track)
{
    const TlTrack *wanted = &other->tracks[track];
    int64_t last_time = tl_index_get(other->index, track, tl_index_count(other->index, track) - 1).time;
    size_t found = SIZE_MAX;
    for (size_t at = first_with_key(grouping, wanted->key);
         at < grouping->n_tracks && grouping->tracks[at].key == wanted->key; at++) {
        const TlThread *thread = grouping->tracks[at].thread;
        if (!thread || thread->born <= last_time)
            found = at;
    }
    if (tl_track_key_kind(wanted->key) != TL_TRACK_NAMED ||
        (found != SIZE_MAX && g_str_equal(grouping->tracks[found].label, wanted->label)))
        return found;
    /* The tracks of a field's values are numbered anew when another value appears. */
    for (size_t at = 0; at < grouping->n_tracks; at++) {
        if (g_str_equal(grouping->tracks[at].label, wanted->label))
            return at;
    }
    return found;
}
