#include "analysis/checkpoints.h"

#include "analysis/loss-lookup.h"
#include "base/bisect.h"
#include "base/units.h"

#define MOST_CHECKPOINTS 24

typedef struct {
    int64_t time;
    void *state;
    GDestroyNotify free_state;
} Checkpoint;

struct TlCheckpoints {
    GPtrArray *all; /* the oldest first */
};

int64_t tl_snapshot_changed_from(const TlTrace *trace, const TlGrouping *grouping, const TlTrace *earlier,
                                 const TlGrouping *earlier_grouping)
{
    if (!earlier->is_growing || !tl_trace_continues(trace, earlier) || grouping != trace->grouping ||
        earlier_grouping != earlier->grouping || !trace->timed || !earlier->timed ||
        trace->begin != earlier->begin)
        return INT64_MIN;
    g_autoptr(TlLossLookup) losses = tl_loss_lookup_new(trace);
    g_autoptr(TlLossLookup) earlier_losses = tl_loss_lookup_new(earlier);
    int64_t time = tl_loss_lookup_same_until(losses, earlier_losses);
    g_autofree TlTrackChange *changes = tl_grouping_compare(grouping, earlier_grouping);
    for (size_t track = 0; track < grouping->n_tracks; track++)
        time = MIN(time, changes[track].changed_from);
    return time;
}

TlSnapshotChange tl_snapshot_compare(const TlTrace *trace, const TlTrace *earlier)
{
    const TlGrouping *grouping = trace->grouping;
    const TlGrouping *earlier_grouping = earlier->grouping;
    TlSnapshotChange change = {tl_snapshot_changed_from(trace, grouping, earlier, earlier_grouping), NULL};
    if (change.changed_from == INT64_MIN)
        return change;
    change.tracks = g_new(size_t, earlier_grouping->n_tracks + 1);
    for (size_t track = 0; track < earlier_grouping->n_tracks; track++)
        change.tracks[track] = TL_NEW_TRACK;
    g_autofree TlTrackChange *changes = tl_grouping_compare(grouping, earlier_grouping);
    for (size_t track = 0; track < grouping->n_tracks; track++) {
        if (changes[track].earlier != TL_NEW_TRACK)
            change.tracks[changes[track].earlier] = track;
    }
    return change;
}

TlIndex *tl_select_types_from(TlIndex *index, const bool *types, int64_t from, TlProgress *progress,
                              GError **error)
{
    if (from == INT64_MIN)
        return tl_index_select_types(index, types, progress, error);
    g_autofree uint8_t *verdicts = g_malloc(index->n_types + 1);
    for (size_t type = 0; type < index->n_types; type++)
        verdicts[type] = types[type] ? TL_VERDICT_KEEP : TL_VERDICT_DROP;
    g_autofree const uint8_t **tracks = g_new(const uint8_t *, index->n_tracks);
    for (size_t track = 0; track < index->n_tracks; track++)
        tracks[track] = verdicts;
    return tl_index_select_by(index, &(TlSelection){from, INT64_MAX, .verdicts = tracks}, progress, error);
}

size_t tl_track_find_again(const TlGrouping *grouping, TlTrackKey key, int64_t birth)
{
    const TlTrack *tracks = grouping->tracks;
    const size_t after =
        TL_BISECT(i, 1, grouping->n_tracks,
                  tracks[i].key < key || (tracks[i].key == key && tl_track_birth(&tracks[i]) <= birth));
    return after - 1;
}

static void clear_checkpoint(void *data)
{
    const Checkpoint *checkpoint = data;
    checkpoint->free_state(checkpoint->state);
}

static void unref_checkpoint(void *checkpoint)
{
    g_atomic_rc_box_release_full(checkpoint, clear_checkpoint);
}

static const Checkpoint *checkpoint_at(const TlCheckpoints *checkpoints, guint number)
{
    return checkpoints->all->pdata[number];
}

TlCheckpoints *tl_checkpoints_new(const TlCheckpoints *earlier, int64_t changed_from, TlRestoreFunc restore,
                                  void *data)
{
    guint count = earlier ? earlier->all->len : 0;
    while (count > 0 && (checkpoint_at(earlier, count - 1)->time > changed_from ||
                         !restore(checkpoint_at(earlier, count - 1)->state, data)))
        count--;
    TlCheckpoints *checkpoints = g_new(TlCheckpoints, 1);
    checkpoints->all = g_ptr_array_new_with_free_func(unref_checkpoint);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(checkpoints->all, g_atomic_rc_box_acquire(earlier->all->pdata[i]));
    return checkpoints;
}

void tl_checkpoints_free(TlCheckpoints *checkpoints)
{
    g_ptr_array_unref(checkpoints->all);
    g_free(checkpoints);
}

/* No gap grows longer than the time that has passed since. */
static void add_checkpoint(TlCheckpoints *checkpoints, Checkpoint *added)
{
    GPtrArray *all = checkpoints->all;
    g_ptr_array_add(all, g_atomic_rc_box_dup(sizeof *added, added));
    for (guint i = all->len - 1; i-- > 1;) {
        int64_t next = checkpoint_at(checkpoints, i + 1)->time;
        if (tl_time_subtract(next, checkpoint_at(checkpoints, i - 1)->time) <=
            tl_time_subtract(added->time, next))
            g_ptr_array_remove_index(all, i);
    }
    if (all->len > MOST_CHECKPOINTS)
        g_ptr_array_remove_index(all, 0);
}

bool tl_checkpoints_scan(TlCheckpoints *checkpoints, const TlTypeScan *scan, void *(*save)(void *data),
                         GDestroyNotify free_state, TlProgress *progress, GError **error)
{
    const TlTrace *trace = scan->trace;
    guint count = checkpoints->all->len;
    TlScanRange range = {count > 0 ? checkpoint_at(checkpoints, count - 1)->time : INT64_MIN, INT64_MAX};
    TlTypeScan part = *scan;
    part.range = &range;
    /* The first is for a late event, in case the trace is less settled than it seems. */
    int64_t safe = trace->end - tl_time_subtract(trace->end, MAX(range.from, trace->begin)) / 8;
    int64_t settled = MIN(trace->settled, trace->end);
    const int64_t stops[] = {MIN(safe, settled), MAX(safe, settled), trace->end};
    for (size_t i = 0; trace->is_growing && i < G_N_ELEMENTS(stops); i++) {
        if (stops[i] <= range.from)
            continue;
        range.to = stops[i] - 1;
        if (!tl_type_scan_run(&part, progress, error))
            return false;
        add_checkpoint(checkpoints, &(Checkpoint){stops[i], save(scan->data), free_state});
        range = (TlScanRange){stops[i], INT64_MAX};
    }
    return tl_type_scan_run(&part, progress, error);
}
