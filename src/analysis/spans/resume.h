/* How the spans of a growing trace carry on from those of the snapshot before.
 *
 * Spans are made in parts: those paired by their types, those that the format reports, those with ids, and
 * those of each rule. For each track a part keeps a few checkpoints of its state, most of them near the end.
 * It resumes from the last one before anything changed, and keeps the lanes up to there. */
#pragma once

#include "analysis/spans/spans-private.h"
#include "model/growth.h"

/* The start of a part's own checkpoint, which is one block without pointers and never changes. */
typedef struct {
    uint64_t rank; /* it depends only on the entries before this */
} TlTrackCheckpoint;

typedef struct {
    GPtrArray *checkpoints; /* in order; NULL if the part did not run on the track */
    uint64_t n_broken;
} TlTrackMemory;

/* What a part leaves for the next snapshot. */
typedef struct TlPartMemory {
    TlTrackMemory *tracks;
    uint64_t naming;                     /* a hash of all that its namers depend on */
    bool resumes;                        /* in this snapshot */
    _Atomic(struct TlMatches *) matches; /* taken over by the first that resumes from it */
} TlPartMemory;

typedef struct TlSpansPast {
    const TlSpans *earlier;
    TlTrackChange *changes; /* `kept` leaves out the entries from `losses_from` on */
    int64_t losses_from;    /* from when the losses differ, or INT64_MAX */
} TlSpansPast;

/* Whether these could follow those spans, before anything is known of their plan. */
bool tl_spans_may_continue(const TlSpans *earlier, const TlTrace *trace, const TlGrouping *grouping);

/* For planned spans that share the names of `earlier`. NULL if they must be made afresh. */
TlSpansPast *tl_spans_past_new(const TlSpans *spans, const TlSpans *earlier);
void tl_spans_past_free(TlSpansPast *past);

unsigned tl_spans_part(const TlSpans *spans, const TlOwnSpans *own, uint32_t chart);

/* Sets up the memory of each part, where the trace grows or has grown. */
void tl_spans_memory_init(TlSpans *spans);
void tl_spans_memory_clear(TlSpans *spans);

/* Call it before a part runs. `namers` has an item for each type, or is NULL. */
void tl_spans_begin_part(TlSpans *spans, unsigned part, TlSpanNamer *const *namers);
bool tl_spans_part_resumes(const TlSpans *spans, unsigned part);

/* For spans with the same plan: whether the namers of each part went by the same. */
bool tl_spans_are_named_alike(const TlSpans *spans, const TlSpans *other);

typedef struct {
    const TlSpanLane *first, *end;
} TlSpanLanes;

/* None unless the part resumes and the track is not new. */
TlSpanLanes tl_spans_earlier_lanes(const TlSpans *spans, size_t track, unsigned part);

/* If nothing has changed for a track, gives it the part's earlier lanes, and the part is done with it. */
bool tl_spans_share_track(TlSpans *spans, size_t track, unsigned part, TlLanePool *pool);

/* A new list of those that still hold. It may be empty. */
GPtrArray *tl_spans_earlier_checkpoints(const TlSpans *spans, size_t track, unsigned part);

/* In order, and ended by UINT64_MAX. */
typedef struct {
    uint64_t ranks[4];
} TlCheckpointRanks;

/* Where after `first` to take checkpoints: nowhere unless the trace grows. */
TlCheckpointRanks tl_spans_plan_checkpoints(const TlSpans *spans, size_t track, uint64_t first);

/* Takes `checkpoints`, and counts the spans that breaks have left open on the whole track. */
void tl_spans_end_track(TlSpans *spans, size_t track, unsigned part, GPtrArray *checkpoints,
                        uint64_t n_broken);

/* Appends one of `size` bytes, for the caller to fill in. Borrowed. */
void *tl_track_checkpoints_add(GPtrArray *checkpoints, uint64_t rank, size_t size);
void tl_track_checkpoints_drop_after(GPtrArray *checkpoints, uint64_t rank);

/* NULL and 0 for an empty list. */
const void *tl_track_checkpoints_last(const GPtrArray *checkpoints);
uint64_t tl_track_checkpoints_rank(const GPtrArray *checkpoints);
