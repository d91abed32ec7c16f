/* The spans that are matched across tracks by a key, before they are laid out. For a growing trace they also
 * have a journal of the latest changes, so that an event that comes late can still be taken in its order. */
#pragma once

#include "analysis/id-map.h"
#include "analysis/spans/resume.h"
#include "model/meaning.h"

/* A span. Links are positions in TlMatches.items, which count from 1; 0 is none. */
typedef struct {
    int64_t begin, end;
    uint32_t below; /* the open span with the same value before it */
    uint32_t next_on_track;
    uint32_t label;
    uint8_t begin_tie, end_tie;
    bool closed;
    bool is_message; /* it is no span unless it is closed */
} TlMatch;

/* What was read from one event. */
typedef struct {
    uint64_t begin_key, end_key;
    uint32_t label;
    bool begins, ends, sends, receives;
    TlIdQualifiers qualifiers; /* or zeros */
} TlMatchKey;

typedef struct TlMatches {
    TlMatch *items;
    uint32_t count;
    uint64_t room;
    GArray *chains;     /* the matches of each track, in time order */
    uint32_t *chain_of; /* by track */
    TlIdMap latest;     /* by key */
    GArray *qualified;  /* by position: what else is known of a begin with qualifiers */
    TlTies ties;
    const TlLossLookup *losses;
    GArray *journal; /* or NULL */
    guint journal_limit;
    int64_t settled, forgotten_until;
    int64_t changed_from; /* no span that begins earlier differs from the snapshot before */
    uint64_t n_broken;
} TlMatches;

/* Takes over those of the snapshot before and goes back to where its entries or losses differ, or else makes
 * new ones. Go on with the events from `*from` on. Of those and all before, at most `n_begins`
 * begin a span. NULL when out of memory. */
TlMatches *tl_matches_start(TlSpans *spans, unsigned part, uint64_t n_begins, int64_t *from);
void tl_matches_free(TlMatches *matches);

/* The events come in time order. */
void tl_matches_add(TlMatches *matches, const TlEventRef *event, const TlMatchKey *key);

/* The position of the track's first match that begins at `time` or later, or 0. */
uint32_t tl_matches_seek(const TlMatches *matches, size_t track, int64_t time);

/* The end may come from any CPU, so every loss counts. */
static inline int64_t tl_matches_trusted_until(const TlMatches *matches, int64_t begin)
{
    return tl_loss_lookup_trusted_until(matches->losses, TL_UNKNOWN, begin);
}

/* Adds the lanes of all tracks, on all cores. */
void tl_matches_lay_out(TlMatches *matches, TlSpans *spans, const TlOwnSpans *own);
