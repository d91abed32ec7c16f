/* The tracks of all traces of a timeline, with the names by which a view knows them. It never changes. */
#pragma once

#include "model/timeline.h"

/* The threads of one process, where there are several. */
typedef struct {
    const char *name;
    const char *label;
    size_t number;
} TlTrackGroup;

typedef struct TlTrackInfo {
    uint32_t trace_id, track;
    /* Printable and unique: the label, with " #2" for the second of one label, and with "2: " in front
     * in the second trace. */
    const char *name;
    const char *label;
    const TlTrackGroup *group; /* or NULL */
    int64_t first_time;        /* on its trace's clock */
    uint64_t n_events;
    TlSortIndex sort_index;
    /* The tracks that are shown as one with it, itself among them: those of one thread in several traces. The
     * view's settings for the first hold for all. */
    const struct TlTrackInfo *const *parts;
    uint32_t n_parts;
} TlTrackInfo;

static inline bool tl_track_is_first_part(const TlTrackInfo *info)
{
    return info->parts[0] == info;
}

typedef struct {
    /* By sort index and then by id, with the threads of a process together. Tracks with nothing inside the
     * trace's time are left out. */
    const TlTrackInfo *tracks;
    size_t n_tracks;
    size_t n_groups;
    size_t n_joined; /* those that are shown as part of another */
} TlTrackList;

TlTrackList *tl_track_list_new(const TlTimeline *timeline);
TlTrackList *tl_track_list_ref(TlTrackList *list);
void tl_track_list_unref(TlTrackList *list);

/* For a list of the same groupings: whether it joins the tracks that the timeline does. */
bool tl_track_list_fits(const TlTrackList *list, const TlTimeline *timeline);

/* Both give NULL for a track that is not listed. */
const TlTrackInfo *tl_track_list_find(const TlTrackList *list, uint32_t trace_id, uint32_t track);
const TlTrackInfo *tl_track_list_find_name(const TlTrackList *list, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlTrackList, tl_track_list_unref)
