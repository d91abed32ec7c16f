/* How far the spans of two snapshots of a growing trace agree. */
#pragma once

#include "analysis/seal.h"
#include "analysis/spans/spans.h"

/* Whether `spans` are `earlier`, or were carried on from those by the same rules and with the same labels. */
bool tl_spans_continue(const TlSpans *spans, const TlSpans *earlier);

/* Two sets of spans, and one track's number in each. */
typedef struct {
    const TlSpans *spans, *earlier;
    size_t track, earlier_track;
} TlSpanTracks;

/* A time, `changed_from` at most, before which the same spans end in the same lanes. `changed_from` is the
 * time from which the entries differ. */
int64_t tl_spans_same_until(TlSpanTracks tracks, int64_t changed_from);

/* For sums of closed spans, which are sealed by their ends. `spans` has an item for each trace. `also` is
 * NULL, or tells from when a track differs in what else the sums need of it. */
typedef int64_t (*TlSameUntilFunc)(TlSpanTracks tracks, int64_t sealed);
void tl_sealing_rest_on_spans(TlSealing *sealing, TlSpans *const *spans, TlSameUntilFunc also);

/* Whether the lane has that very interval at its position. */
bool tl_lane_still_has(const TlLane *lane, const TlInterval *interval);
