/* The part of a timeline that statistics and call trees are about. It owns nothing. */
#pragma once

#include "model/timeline.h"

typedef struct {
    TlTimeline *timeline; /* filtered or not */
    int64_t from, to;     /* on the timeline's axis, both included */
    /* tracks[layer][track] says whether a track counts. NULL, at either level, means all. */
    const bool *const *tracks;
} TlScope;

static inline TlScope tl_scope_whole(TlTimeline *timeline)
{
    return (TlScope){timeline, INT64_MIN, INT64_MAX, NULL};
}

static inline bool tl_scope_has_track(const TlScope *scope, size_t layer, size_t track)
{
    return !scope->tracks || !scope->tracks[layer] || scope->tracks[layer][track];
}
