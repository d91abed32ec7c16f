/* Visits the spans of a scope: those that are closed, reach into its range, and pass its filter
 * (see choice.h). */
#pragma once

#include "analysis/place.h"
#include "analysis/scope.h"
#include "analysis/spans/spans.h"
#include "base/units.h"

typedef struct {
    uint32_t trace_id;
    TlSpan span;
    int64_t begin;        /* on the timeline's axis */
    int64_t duration;     /* of the whole span */
    int64_t inside, self; /* as far as it lies in the range */
    bool is_cut;          /* by the range */
} TlSpanVisit;

static inline TlPlace tl_place_of_span(const TlSpanVisit *visit)
{
    return (TlPlace){.kind = TL_PLACE_SPAN,
                     .trace_id = visit->trace_id,
                     .track = visit->span.track,
                     .depth = visit->span.depth,
                     .begin = visit->begin,
                     .end = tl_time_add(visit->begin, visit->duration)};
}

typedef void (*TlSpanFunc)(const TlSpanVisit *visit, unsigned worker, void *data);

/* On all cores. One worker visits all spans of a track, lane by lane, in time order.
 * `spans` has an item for each trace. */
bool tl_spans_walk(const TlScope *scope, TlSpans *const *spans, TlSpanFunc visit, void *data,
                   TlProgress *progress, GError **error);

typedef struct {
    bool with_open;    /* visits open spans too */
    bool without_self; /* leaves `self` at 0 */
    /* NULL, or for each worker a duration below which spans may be passed over. `visit` may raise it. */
    const int64_t *floors;
    /* NULL at either level, or by trace and track a time on its own clock: spans that end before it are
     * passed over. Unlike the scope's range, it cuts none. */
    const int64_t *const *first_ends;
    const TlStretch *ends; /* NULL, or in its place: only the spans that end in it are visited */
} TlSpanWalkOptions;

bool tl_spans_walk_with(const TlScope *scope, TlSpans *const *spans, const TlSpanWalkOptions *options,
                        TlSpanFunc visit, void *data, TlProgress *progress, GError **error);
