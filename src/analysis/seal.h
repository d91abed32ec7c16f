/* Sealing lets a sum over a growing trace, such as a table, a profile or the highlights, cost what is new.
 * What lies before the time up to which the trace has settled is summed up once, and kept in a seal. For the
 * next snapshot, what has settled since is added to a copy of that, and only the rest is counted again. If
 * something turns up before a seal's time, all is summed up anew, and later seals stay further behind. */
#pragma once

#include "analysis/place.h"
#include "analysis/scope.h"

/* What goes from the results for one snapshot to those for the next. */
typedef struct {
    GPtrArray *earlier; /* the `next` of then, or NULL. Seals never change, so threads may share it */
    /* On the timeline's axis: before this, the same events and closed spans pass the filter as for `earlier`,
     * under the same shifts. tl_content_changed_from() tells it. */
    int64_t changed_from;
    GPtrArray *next; /* NULL at first, and it stays so unless something is worth keeping */
} TlGrowth;

/* Drops both references. */
void tl_growth_clear(TlGrowth *growth);

typedef struct TlSeal TlSeal;

/* The making of one seal. */
typedef struct {
    const void *earlier; /* the sums of all before `newly`, or NULL if that begins with the trace */
    TlStretch newly;     /* what is to be sealed now */
    TlStretch rest;      /* what follows that */

    TlGrowth *growth;
    TlSeal *seal;
    const TlSeal *before;        /* or NULL */
    GPtrArray *tracks, *numbers; /* by trace: from each track to its earlier number, and back */
    int64_t same_until;
} TlSealing;

/* `name`, a constant, and `variant` tell the sums from others of one growth. False if there is nothing to
 * seal, as when no trace grows or `growth` is NULL. `rest` is then all there is. */
bool tl_sealing_begin(TlSealing *sealing, TlGrowth *growth, const char *name, unsigned variant,
                      const TlScope *scope);
void tl_sealing_clear(TlSealing *sealing);

/* The calls below need a sealing that has begun. The first four say what else the sums rest on, and may
 * change `earlier` and the stretches, so they come before any summing. */

/* Something differs from this time on. With INT64_MIN, the earlier sums are of something else. */
void tl_sealing_limit(TlSealing *sealing, int64_t time);

/* For sums of events. A span that matches a search brings its begin with it, however long ago that was. */
void tl_sealing_rest_on_events(TlSealing *sealing);

/* For sums that are filed under what a function calls the tracks, which may be NULL. */
typedef const char *(*TlTrackNameFunc)(const TlAlignedTrace *aligned, const TlTrack *track);
void tl_sealing_rest_on_names(TlSealing *sealing, TlTrackNameFunc name);

/* Takes something to compare with the next time. Returns that of the earlier sums, or NULL without those. */
const void *tl_sealing_rest_on(TlSealing *sealing, void *basis, GDestroyNotify free_basis);

/* Only the timeline, the range and the tracks are set. The second needs earlier sums, as the next three do.
 */
const TlScope *tl_sealing_scope(const TlSealing *sealing);
const TlScope *tl_sealing_earlier_scope(const TlSealing *sealing);

/* The numbers of tracks change between snapshots. A track may have been TL_NEW_TRACK. */
size_t tl_sealing_track_before(const TlSealing *sealing, uint32_t trace_id, size_t track);
uint32_t tl_sealing_track_now(const TlSealing *sealing, uint32_t trace_id, size_t before);

static inline void tl_sealing_move(const TlSealing *sealing, TlPlace *place)
{
    place->track = tl_sealing_track_now(sealing, place->trace_id, place->track);
}

/* Takes the sums of all before `rest`, and adds the seal to the growth's `next`. Whoever cancels the work
 * must not use that. */
void tl_sealing_keep(TlSealing *sealing, void *sums, GDestroyNotify free_sums);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlGrowth, tl_growth_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlSealing, tl_sealing_clear)
