/* Checkpoints let an analysis of a growing trace carry on from where it was. Each is the analysis's state
 * after all events before some time. Several are kept, further apart the older they are, so that an event
 * that comes late costs about as much as it is late. */
#pragma once

#include "analysis/type-scan.h"
#include "model/growth.h"

typedef struct TlCheckpoints TlCheckpoints;

/* The time from which entries or losses differ between two snapshots: INT64_MAX if none do, and INT64_MIN if
 * nothing can be carried over. Only results for a trace's own grouping can. */
int64_t tl_snapshot_changed_from(const TlTrace *trace, const TlGrouping *grouping, const TlTrace *earlier,
                                 const TlGrouping *earlier_grouping);

/* The same for their own groupings, with what an analysis needs to find its tracks again. */
typedef struct {
    int64_t changed_from;
    size_t
        *tracks; /* for each earlier track, its number now or TL_NEW_TRACK. NULL if nothing is carried over */
} TlSnapshotChange;

TlSnapshotChange tl_snapshot_compare(const TlTrace *trace, const TlTrace *earlier);

/* The entries of some types from a time on, at a cost that follows what lies there. */
TlIndex *tl_select_types_from(TlIndex *index, const bool *types, int64_t from, TlProgress *progress,
                              GError **error);

/* Numbers of tracks change between snapshots, so a state knows a track by its key and this. */
static inline int64_t tl_track_birth(const TlTrack *track)
{
    return track->thread ? track->thread->born : INT64_MIN;
}

/* The number of that track, which the grouping has. */
size_t tl_track_find_again(const TlGrouping *grouping, TlTrackKey key, int64_t birth);

/* Says whether a state holds for the new snapshot, and if so takes it up. It must not change the state. */
typedef bool (*TlRestoreFunc)(const void *state, void *data);

/* The checkpoints of `earlier`, which may be NULL, up to the latest one that lies no later than
 * `changed_from` and that `restore` accepts. There may be none. */
TlCheckpoints *tl_checkpoints_new(const TlCheckpoints *earlier, int64_t changed_from, TlRestoreFunc restore,
                                  void *data);
void tl_checkpoints_free(TlCheckpoints *checkpoints);

/* Runs a scan from the last checkpoint on. For a growing trace it adds more, with states from `save`, which
 * gets the scan's data. */
bool tl_checkpoints_scan(TlCheckpoints *checkpoints, const TlTypeScan *scan, void *(*save)(void *data),
                         GDestroyNotify free_state, TlProgress *progress, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlCheckpoints, tl_checkpoints_free)
