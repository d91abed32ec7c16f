/* A scope is the part of a timeline that statistics and call trees are computed for: a time range and a
 * set of tracks. It borrows all that it points to. */
#pragma once

#include "model/timeline.h"

typedef struct TlStackSource TlStackSource;

/* For `profile_trace`, besides a trace's number from 1. */
#define TL_FIRST_TRACE_WITH_STACKS 0
#define TL_SUM_OF_TRACES (-1)

typedef struct {
    TlTimeline *timeline; /* filtered or not */
    int64_t from, to;     /* on the timeline's axis, both included */
    /* tracks[trace][track] says whether a track counts. NULL, at either level, means all. */
    const bool *const *tracks;
    const char *profile;         /* the event type that profiles are of, or NULL for the default */
    const TlStackSource *source; /* what they are of instead (profile/stack-source.h), or NULL */
    int profile_trace;           /* which of several traces they are of */
    uint32_t only_trace;         /* from 1: no track of another trace counts. Or 0. */
} TlScope;

static inline TlScope tl_scope_whole(TlTimeline *timeline)
{
    return (TlScope){.timeline = timeline, .from = INT64_MIN, .to = INT64_MAX};
}

static inline bool tl_scope_has_track(const TlScope *scope, size_t trace_id, size_t track)
{
    if (scope->only_trace && scope->only_trace != trace_id + 1)
        return false;
    return !scope->tracks || !scope->tracks[trace_id] || scope->tracks[trace_id][track];
}

/* The times of the timeline's axis from `from` up to, but without, `until`. INT64_MAX is no limit. */
typedef struct {
    int64_t from, until;
} TlStretch;

#define TL_ALL_TIME ((TlStretch){INT64_MIN, INT64_MAX})

static inline bool tl_stretch_ends_by(TlStretch stretch, int64_t time)
{
    return time >= stretch.until && stretch.until < INT64_MAX;
}

/* The scope with its range narrowed to a stretch, which may leave none. */
static inline TlScope tl_scope_within(const TlScope *scope, TlStretch stretch)
{
    TlScope part = *scope;
    part.from = MAX(part.from, stretch.from);
    if (tl_stretch_ends_by(stretch, part.to))
        part.to = stretch.until - 1;
    return part;
}

/* Some neighbouring records of a track. */
typedef struct {
    uint32_t trace_id, track;
    TlCursor cursor;
    uint32_t count;
} TlScopePart;

typedef void (*TlScopeFunc)(TlScopePart part, unsigned worker, void *data);

/* Calls `visit` for parts that together hold all records of the scope, on all cores. Fails only when
 * cancelled. */
bool tl_scope_walk(const TlScope *scope, TlScopeFunc visit, void *data, const char *phase,
                   TlProgress *progress, GError **error);

/* Whether a thread's records lie on the tracks of several CPUs. */
bool tl_grouping_splits_threads(const TlGrouping *grouping, const TlTrace *trace);

/* Equal for two tracks of a trace if they stand for the same thread. */
static inline uint64_t tl_track_identity(const TlTrack *track)
{
    return track->thread ? (uintptr_t)track->thread : track->key;
}
