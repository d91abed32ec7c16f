/* The index of a trace that grows. Each state is an index of its own, which shares the slots and the
 * summaries of the entries that it has in common with the state before. */
#pragma once

#include "model/index/runs.h"

#define TL_NEW_TRACK SIZE_MAX

/* How a track of the new index is made. */
typedef struct {
    size_t earlier;    /* the track that it continues, or TL_NEW_TRACK. No two continue the same */
    uint64_t kept;     /* it begins with this many entries of that one */
    uint64_t n_leaves; /* and the caller's `fill` appends this many leaves */
} TlTrackExtension;

/* As tl_index_assemble(), at a cost that follows what is not kept. The slots are those of `earlier`, and
 * there are no fewer types. */
TlIndex *tl_index_extend(const TlIndex *earlier, const TlTrackExtension *tracks, size_t n_tracks,
                         const bool *type_is_event, size_t n_types, TlFillLeavesFunc fill, const void *data,
                         GError **error);

/* How many entries two states of one track begin with alike. Not for the track of losses. */
uint64_t tl_index_count_same(const TlIndex *index, size_t track, const TlIndex *earlier,
                             size_t earlier_track);

/* Where a selection goes on: it keeps what it had before `from` on the earlier track. */
typedef struct {
    size_t earlier; /* or TL_NEW_TRACK */
    int64_t from;
} TlResumePoint;

/* As tl_index_select_by() at all times, where `part` is the same selection of an earlier state of the index.
 * `points` has an item for each track. */
TlIndex *tl_index_select_after(TlIndex *index, const TlSelection *selection, const TlIndex *part,
                               const TlResumePoint *points, TlProgress *progress, GError **error);
