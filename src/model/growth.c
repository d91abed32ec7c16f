#include "model/growth.h"

#include "base/error.h"
#include "base/parallel.h"
#include "model/grouping-build.h"
#include "model/index/interleave.h"
#include "model/trace-private.h"

bool tl_trace_continues(const TlTrace *trace, const TlTrace *earlier)
{
    return trace->grouping->index->slots == earlier->grouping->index->slots &&
           tl_trace_private(trace)->snapshot >= tl_trace_private(earlier)->snapshot;
}

static int64_t birth(const TlThread *thread)
{
    return thread ? thread->born : INT64_MIN;
}

/* The order of a grouping's tracks. What is past the end comes last. */
static int compare_tracks(const TlGrouping *left, size_t at_left, const TlGrouping *right, size_t at_right)
{
    if (at_left == left->n_tracks || at_right == right->n_tracks)
        return at_left == left->n_tracks ? 1 : -1;
    const TlTrack *one = &left->tracks[at_left];
    const TlTrack *other = &right->tracks[at_right];
    if (one->key != other->key)
        return one->key < other->key ? -1 : 1;
    return (birth(one->thread) > birth(other->thread)) - (birth(one->thread) < birth(other->thread));
}

static int64_t time_at(const TlIndex *index, size_t track, uint64_t rank)
{
    return rank < tl_index_count(index, track) ? tl_index_get(index, track, rank).time : INT64_MAX;
}

/* A loss's locator is its rank, so a late one renumbers those after it. */
static uint64_t count_same_losses(const TlIndex *index, size_t track, const TlIndex *earlier, size_t before)
{
    TlCursor now = tl_index_cursor(index, track, 0);
    TlCursor then = tl_index_cursor(earlier, before, 0);
    uint64_t count = 0;
    for (TlEntry one, other;
         tl_cursor_next(&now, &one) && tl_cursor_next(&then, &other) && one.time == other.time;)
        count++;
    return count;
}

TlTrackChange *tl_grouping_compare(const TlGrouping *grouping, const TlGrouping *earlier)
{
    TlTrackChange *changes = g_new(TlTrackChange, grouping->n_tracks + 1);
    size_t before = 0;
    for (size_t track = 0; track < grouping->n_tracks; track++) {
        while (compare_tracks(grouping, track, earlier, before) > 0)
            before++;
        if (compare_tracks(grouping, track, earlier, before) < 0) {
            changes[track] = (TlTrackChange){TL_NEW_TRACK, 0, time_at(grouping->index, track, 0)};
            continue;
        }
        uint64_t kept = tl_track_key_kind(grouping->tracks[track].key) == TL_TRACK_LOSS
                            ? count_same_losses(grouping->index, track, earlier->index, before)
                            : tl_index_count_same(grouping->index, track, earlier->index, before);
        changes[track] = (TlTrackChange){
            before, kept, MIN(time_at(grouping->index, track, kept), time_at(earlier->index, before, kept))};
    }
    return changes;
}

static bool start_alike(const TlThread *thread, const TlThread *earlier, int64_t time)
{
    if (!thread || !earlier)
        return thread == earlier;
    return g_strcmp0(tl_thread_name_at(thread, time), tl_thread_name_at(earlier, time)) == 0 &&
           (thread->process ? thread->process->pid : TL_UNKNOWN) ==
               (earlier->process ? earlier->process->pid : TL_UNKNOWN);
}

/* Of two that start alike. */
static int64_t renamed_from(const TlThread *thread, const TlThread *earlier)
{
    for (size_t i = 1; thread && i < MAX(thread->n_names, earlier->n_names); i++) {
        if (i >= thread->n_names || i >= earlier->n_names)
            return (i < thread->n_names ? thread : earlier)->names[i].since;
        if (thread->names[i].since != earlier->names[i].since ||
            g_strcmp0(thread->names[i].name, earlier->names[i].name) != 0)
            return MIN(thread->names[i].since, earlier->names[i].since);
    }
    return INT64_MAX;
}

int64_t tl_threads_changed_from(const TlTrace *trace, const TlTrace *earlier)
{
    const TlGrouping *grouping = trace->grouping;
    g_autofree TlTrackChange *changes = tl_grouping_compare(grouping, earlier->grouping);
    int64_t first = INT64_MAX;
    for (size_t track = 0; track < grouping->n_tracks; track++) {
        size_t before = changes[track].earlier;
        if (before == TL_NEW_TRACK)
            continue;
        const TlThread *now = grouping->tracks[track].thread;
        const TlThread *then = earlier->grouping->tracks[before].thread;
        int64_t time = time_at(grouping->index, track, 0);
        int64_t renamed = start_alike(now, then, time) ? renamed_from(now, then) : time;
        first = MIN(first, MAX(renamed, time));
    }
    return first;
}

static const TlThread *owner_at(const TlThreads *threads, const TlTrack *track, int64_t time)
{
    return tl_track_key_kind(track->key) == TL_TRACK_THREAD
               ? tl_threads_find(threads, tl_track_key_id(track->key), time)
               : NULL;
}

/* Entries that turn out to be another thread's go through the builder again. Returns how many stay. */
static uint64_t hand_over_entries(const TlGrouping *earlier, size_t number, uint64_t count,
                                  const TlThreads *threads, TlIndexWriter *writer)
{
    const TlTrack *track = &earlier->tracks[number];
    for (; count > 0 && tl_track_key_kind(track->key) == TL_TRACK_THREAD; count--) {
        TlEntry entry = tl_index_get(earlier->index, number, count - 1);
        if (birth(owner_at(threads, track, entry.time)) == birth(track->thread))
            break;
        tl_index_writer_add(writer, track->key, entry.time, entry.type, entry.locator);
    }
    return count;
}

typedef struct {
    const TlIndex *earlier, *added;
    GArray *tracks;       /* TlTrack */
    GArray *extensions;   /* TlTrackExtension */
    GArray *added_tracks; /* for each, its track in `added` or TL_NEW_TRACK */
    GArray **leaves;
    atomic_bool out_of_memory;
} Joining;

static void list_tracks(Joining *joining, const TlGrouping *earlier, const uint64_t *staying,
                        const TlGrouping *added, const TlThreads *threads)
{
    for (size_t old = 0, new = 0; old < earlier->n_tracks || new < added->n_tracks;) {
        int order = compare_tracks(earlier, old, added, new);
        TlTrack track = order <= 0 ? earlier->tracks[old] : added->tracks[new];
        TlTrackExtension extension = {order <= 0 ? old : TL_NEW_TRACK, order <= 0 ? staying[old] : 0, 0};
        size_t added_track = order >= 0 ? new : TL_NEW_TRACK;
        old += order <= 0;
        new += order >= 0;
        if (extension.kept == 0 && added_track == TL_NEW_TRACK)
            continue;
        track = (TlTrack){.key = track.key, .thread = owner_at(threads, &track, birth(track.thread))};
        g_array_append_val(joining->tracks, track);
        g_array_append_val(joining->extensions, extension);
        g_array_append_val(joining->added_tracks, added_track);
    }
}

static void join_track(size_t track, unsigned worker G_GNUC_UNUSED, void *data)
{
    Joining *joining = data;
    size_t added = g_array_index(joining->added_tracks, size_t, track);
    if (added == TL_NEW_TRACK)
        return;
    joining->leaves[track] =
        tl_index_interleave(joining->earlier, &g_array_index(joining->extensions, TlTrackExtension, track),
                            tl_index_cursor(joining->added, added, 0));
    if (!joining->leaves[track])
        joining->out_of_memory = true;
}

static void fill_leaves(TlLeafWriter *writer, size_t track, const void *data)
{
    const GArray *leaves = ((const Joining *)data)->leaves[track];
    for (guint i = 0; i < leaves->len; i++) {
        const TlLeafPlan *leaf = &g_array_index(leaves, TlLeafPlan, i);
        tl_leaf_writer_add(writer, leaf->slot, leaf->mask, leaf->near);
    }
}

static TlIndex *join_indexes(Joining *joining, GError **error)
{
    size_t n_tracks = joining->tracks->len;
    g_autofree GArray **leaves = g_new0(GArray *, n_tracks + 1);
    joining->leaves = leaves;
    tl_parallel_for(n_tracks, join_track, joining);
    TlIndex *index = NULL;
    if (joining->out_of_memory)
        tl_error_set_out_of_memory(error);
    else
        index = tl_index_extend(joining->earlier, (const TlTrackExtension *)joining->extensions->data,
                                n_tracks, joining->added->type_is_event, joining->added->n_types, fill_leaves,
                                joining, error);
    for (size_t track = 0; track < n_tracks; track++)
        g_clear_pointer(&leaves[track], g_array_unref);
    return index;
}

TlGrouping *tl_grouping_extend(const TlGrouping *earlier, const uint64_t *kept, TlIndexBuilder *builder,
                               const TlTrace *trace, TlLabelTrackFunc label_named, void *data,
                               TlProgress *progress, GError **error)
{
    g_autofree uint64_t *staying = g_new(uint64_t, earlier->n_tracks + 1);
    TlIndexWriter *writer = tl_index_builder_begin_job(builder, 0);
    for (size_t track = 0; track < earlier->n_tracks; track++) {
        uint64_t count = kept ? kept[track] : tl_index_count(earlier->index, track);
        staying[track] = hand_over_entries(earlier, track, count, trace->threads, writer);
    }
    g_autoptr(TlGrouping) added =
        tl_grouping_build(builder, trace, false, label_named, data, progress, error);
    if (!added)
        return NULL;

    g_autoptr(GArray) tracks = g_array_new(FALSE, FALSE, sizeof(TlTrack));
    g_autoptr(GArray) extensions = g_array_new(FALSE, FALSE, sizeof(TlTrackExtension));
    g_autoptr(GArray) added_tracks = g_array_new(FALSE, FALSE, sizeof(size_t));
    Joining joining = {earlier->index, added->index, tracks, extensions, added_tracks, NULL, false};
    list_tracks(&joining, earlier, staying, added, trace->threads);
    g_autoptr(TlIndex) index = join_indexes(&joining, error);
    return index ? tl_grouping_new(tracks, index, label_named, data) : NULL;
}

bool tl_trace_keeps_locators(const TlTrace *trace, const TlTrace *earlier)
{
    return tl_trace_private(trace)->reading == tl_trace_private(earlier)->reading;
}

int64_t tl_trace_kept_from(const TlTrace *trace)
{
    return trace->has_dropped ? tl_trace_private(trace)->kept_from : INT64_MIN;
}

bool tl_trace_replaces(const TlTrace *trace, const TlTrace *earlier)
{
    return tl_trace_private(trace)->series != tl_trace_private(earlier)->series ||
           (trace->end < earlier->end &&
            (!tl_trace_private(trace)->series || !tl_trace_keeps_locators(trace, earlier)));
}
