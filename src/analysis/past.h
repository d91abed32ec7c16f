/* What a selection of entries or spans needs in order to carry on from its result for an earlier snapshot of
 * a growing trace. */
#pragma once

#include "model/growth.h"
#include "model/timeline.h"

typedef struct {
    const TlAlignedTrace *earlier; /* has the earlier result. NULL if nothing is carried on */
    const size_t *tracks;          /* for each track its earlier number, or TL_NEW_TRACK */
    int64_t changed_from;          /* on the trace's own clock: what lies before gets the same answer */
} TlPast;

/* The `tracks` of a past, as a new array. NULL unless `grouping` continues `earlier`. */
size_t *tl_past_find_tracks(const TlGrouping *grouping, const TlGrouping *earlier);

/* The other way round, as a new array: for each earlier track its number now, or TL_NEW_TRACK. */
size_t *tl_past_invert(const size_t *tracks, const TlGrouping *grouping, const TlGrouping *earlier);

/* As tl_index_select_by() at all times, at the cost of what has changed. `from` is NULL, or has for each
 * track a time to use in place of `changed_from`. */
TlIndex *tl_past_select(const TlPast *past, const int64_t *from, TlIndex *index, const TlSelection *selection,
                        TlProgress *progress, GError **error);

/* The same with one TlVerdict for each type, on every track. */
TlIndex *tl_past_select_among(const TlPast *past, const int64_t *from, TlIndex *index,
                              const uint8_t *verdicts, TlSelectFunc ask, void *data, TlProgress *progress,
                              GError **error);
