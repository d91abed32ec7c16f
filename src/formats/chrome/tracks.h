/* The tracks of a Chrome JSON file: one for each pair of `pid` and `tid`, which may be numbers or texts, and
 * one for the counters of each process. A pair of numbers is a thread; any other is a named track. */
#pragma once

#include "formats/chrome/entry.h"
#include "model/record/track.h"

typedef enum {
    TL_CHROME_ID_NONE,
    TL_CHROME_ID_NUMBER,
    TL_CHROME_ID_TEXT,     /* the id is its hash */
    TL_CHROME_ID_COUNTERS, /* in place of a tid */
} TlChromeIdKind;

/* Whose an entry is. Without a tid, it stands for the process as a whole. */
typedef struct {
    int64_t pid, tid;
    uint32_t pid_kind, tid_kind;
} TlChromeOwner;

static inline bool tl_chrome_owner_equal(const TlChromeOwner *left, const TlChromeOwner *right)
{
    return memcmp(left, right, sizeof *left) == 0;
}

typedef struct TlChromeTrack {
    TlChromeOwner owner;
    TlTrackKey key;
    uint32_t number;
    uint32_t process; /* the number of the track that stands for its process */
    int32_t sort_index;
    bool has_invented_pid, has_invented_tid;
    char *id;          /* its tid or, for a process, its pid, as text. NULL if it has none */
    char *name;        /* or NULL */
    char *labels;      /* of a process, or NULL */
    char *thread_name; /* of a process: for the thread whose tid is this pid, or NULL */
} TlChromeTrack;

/* Many threads may look up tracks, while none adds any. */
typedef struct TlChromeTracks TlChromeTracks;

#define TL_CHROME_MAX_TRACKS 4000000

TlChromeTracks *tl_chrome_tracks_new(void);
TlChromeTracks *tl_chrome_tracks_copy(const TlChromeTracks *tracks);
void tl_chrome_tracks_free(TlChromeTracks *tracks);

/* Tracelane's export invents ids where a track or a process has none. From now on, those are not shown, and
 * a counter stays on the track that it was exported from. */
void tl_chrome_tracks_expect_own_export(TlChromeTracks *tracks);

TlChromeOwner tl_chrome_owner_of(const TlChromeTracks *tracks, const TlChromeEntry *entry, GString *buffer);

/* NULL if it was not added. */
const TlChromeTrack *tl_chrome_tracks_find(const TlChromeTracks *tracks, const TlChromeOwner *owner);

/* The entry's track, which is reported to `threads` if it is new. NULL beyond the limit. */
const TlChromeTrack *tl_chrome_tracks_add(TlChromeTracks *tracks, const TlChromeEntry *entry,
                                          TlThreads *threads);

/* Takes the name or the sort index that an entry of the phase "M" gives. False if that changes nothing. */
bool tl_chrome_tracks_describe(TlChromeTracks *tracks, const TlChromeEntry *entry, uint64_t locator,
                               TlThreads *threads);

/* NULL if there is none with this number. */
const TlChromeTrack *tl_chrome_tracks_get(const TlChromeTracks *tracks, uint64_t number);

/* Sets the event's process and thread, unless `track` is NULL. */
void tl_chrome_track_identify(const TlChromeTrack *track, TlEvent *event);

/* These four serve TlSourceClass. */
void tl_chrome_tracks_label(const TlChromeTracks *tracks, uint64_t id, GString *label);
TlSortIndex tl_chrome_tracks_sort_index(const TlChromeTracks *tracks, TlTrackKey key);
void tl_chrome_tracks_save(const TlChromeTracks *tracks, TlPack *pack);
void tl_chrome_tracks_restore(TlChromeTracks *tracks, TlReader *reader);
