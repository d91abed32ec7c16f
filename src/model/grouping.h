/* A grouping divides all records of a trace into tracks: by thread, by CPU or by the value of a field. It
 * consists of the list of tracks and the index of their entries. */
#pragma once

#include "model/index/index.h"
#include "model/record/track.h"

/* It never changes, so threads share it. */
typedef struct {
    const TlTrack *tracks; /* sorted by key, then oldest thread first; none is empty */
    size_t n_tracks;
    TlIndex *index; /* has the same tracks, in the same order */
} TlGrouping;

/* Appends the label of the track of kind TL_TRACK_NAMED that has this id. */
typedef void (*TlLabelTrackFunc)(void *data, uint64_t id, GString *label);

/* Labels `tracks`, an array of TlTrack. Keeps a reference to it and to `index`. */
TlGrouping *tl_grouping_new(GArray *tracks, TlIndex *index, TlLabelTrackFunc label_named, void *data);

/* Puts the named tracks of the loader's own grouping in their processes, and sets the long labels. Call it
 * before sharing the grouping. */
void tl_grouping_join_processes(TlGrouping *grouping, const TlThreads *threads);

/* The number that a track of `other`, a grouping of an earlier snapshot, has in this one; or SIZE_MAX. */
size_t tl_grouping_find_track(const TlGrouping *grouping, const TlGrouping *other, size_t track);

TlGrouping *tl_grouping_ref(TlGrouping *grouping);
void tl_grouping_unref(TlGrouping *grouping);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlGrouping, tl_grouping_unref)
