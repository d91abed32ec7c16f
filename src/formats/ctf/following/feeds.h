/* The streams of a followed trace, and their locators. Locators decide between equal times, and in a finished
 * trace they ascend from stream to stream. So here each stream has a range of its own, in that same order and
 * with room to grow. */
#pragma once

#include "formats/ctf/following/vetting.h"

/* A stream, from before it has its first packet. */
typedef struct TlCtfFeed {
    TlCtfStream *stream; /* or NULL */
    char *key;           /* see tl_ctf_stream_key() */
    char *cpu_key;       /* NULL if it has no CPU */
    char *folder;        /* of the file of its last packet */
    ino_t last_inode;    /* of that file */
    TlCtfLookup lookup;  /* of its first packets, and after each update of all */
    bool has_range;

    /* For intake.h. */
    TlCtfClockState clocks;
    bool may_step_back;     /* its clock has fallen, or a packet has come out of turn */
    int64_t in_doubt_since; /* 0 unless its last events wait for more to tell how they are to be read */
    uint64_t covered;       /* in cycles: the end of the last packet that was chosen, or 0 */
    bool has_switches;
    int64_t due_at; /* when so many candidates have waited long enough for switches */
    unsigned n_due;
} TlCtfFeed;

typedef struct {
    GHashTable *all;
    GHashTable *by_key;
    GPtrArray *ranked; /* those with a stream, in the order of their ranges */
    bool has_ranges;
    GArray
        *silent; /* int64_t: the address spaces of the processes whose feeds were removed, the oldest first */
} TlCtfFeeds;

void tl_ctf_feeds_init(TlCtfFeeds *feeds);
void tl_ctf_feeds_clear(TlCtfFeeds *feeds);

/* Borrowed. The file has packets. */
TlCtfFeed *tl_ctf_feed_of(TlCtfFeeds *feeds, const TlCtfFile *file);

/* Says that the feed takes a packet from this file, and gives it a stream if it has none. */
void tl_ctf_feed_from(TlCtfFeeds *feeds, TlCtfFeed *feed, const TlCtfFile *file, bool has_many_folders,
                      const TlCtfUpdate *update);

/* Frees a set of TlCtfFeed, and takes their streams out of the source. */
void tl_ctf_feeds_remove(TlCtfFeeds *feeds, GHashTable *unneeded, TlCtfSource *source);

/* Gives locators to the packets that have none. False without an error if a range is too small for that. */
bool tl_ctf_feeds_place(TlCtfFeeds *feeds, GError **error);

/* Takes away all locators, so that the next placing shares them out anew. */
void tl_ctf_feeds_drop_ranges(TlCtfFeeds *feeds);

/* For a snapshot. */
GArray *tl_ctf_feeds_copy_lookups(const TlCtfFeeds *feeds);

/* Whether the streams are in the order of the files, as last found. */
bool tl_ctf_feeds_are_in_order(const TlCtfFeeds *feeds, const TlCtfWatchedFiles *files);
