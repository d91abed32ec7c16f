/* The tracks that one job has seen, each with its last process and name. It lets the job report a thread only
 * when something changes, and not for each of millions of events. */
#pragma once

#include "base/reader.h"
#include "formats/ctf/schema/schema.h"
#include "model/record/threads.h"
#include "model/record/track.h"

/* Longer names count as the same if they begin alike. */
#define TL_CTF_SEEN_NAME_SIZE 39

typedef struct {
    TlTrackKey key; /* 0 in a free slot */
    int64_t pid;
    int64_t repeated_at; /* when the name was last seen again, or INT64_MIN */
    uint8_t name_size;
    uint8_t name[TL_CTF_SEEN_NAME_SIZE];
    int64_t named_at;
} TlCtfSeenTrack;

typedef struct {
    TlCtfSeenTrack *slots;
    unsigned bits;
    size_t count;
    TlThreads *threads;
} TlCtfSeenTracks;

/* When a name ends, or the table is cleared, `threads` is told when that name was last seen. */
void tl_ctf_seen_tracks_init(TlCtfSeenTracks *seen, TlThreads *threads);
void tl_ctf_seen_tracks_clear(TlCtfSeenTracks *seen);

/* The slow half of tl_ctf_seen_tracks_add(). */
bool tl_ctf_seen_tracks_update(TlCtfSeenTracks *seen, TlTrackKey key, int64_t pid, TlBytes name,
                               int64_t time);

static inline TlCtfSeenTrack *tl_ctf_seen_tracks_slot(const TlCtfSeenTracks *seen, TlTrackKey key)
{
    size_t at = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - seen->bits);
    while (seen->slots[at].key != key && seen->slots[at].key != 0)
        at = (at + 1) & (((size_t)1 << seen->bits) - 1);
    return &seen->slots[at];
}

/* Whether the slot holds this track, under this name of Linux's size. */
static inline bool tl_ctf_seen_track_is(const TlCtfSeenTrack *known, TlTrackKey key, const uint8_t *name)
{
    return known->key == key && known->name_size == TL_CTF_COMM_SIZE &&
           tl_peek_u64(known->name, false) == tl_peek_u64(name, false) &&
           tl_peek_u64(known->name + 8, false) == tl_peek_u64(name + 8, false);
}

/* Records the track. True if it is new, or has another process or name than the last time. A `pid` of
 * TL_UNKNOWN and an empty name count as no change. */
static inline bool tl_ctf_seen_tracks_add(TlCtfSeenTracks *seen, TlTrackKey key, int64_t pid, TlBytes name,
                                          int64_t time)
{
    TlCtfSeenTrack *known = tl_ctf_seen_tracks_slot(seen, key);
    if (G_LIKELY(known->key == key && (pid == known->pid || pid == TL_UNKNOWN))) {
        if (name.size == 0)
            return false;
        if (name.size == TL_CTF_COMM_SIZE && tl_ctf_seen_track_is(known, key, name.data)) {
            known->repeated_at = time;
            return false;
        }
    }
    return tl_ctf_seen_tracks_update(seen, key, pid, name, time);
}
