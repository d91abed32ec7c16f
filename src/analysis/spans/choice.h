/* The spans that go with a filtered timeline. They have lanes of their own, so that they are as quick to draw
 * and to step through as all spans are. A trace of a timeline carries its choice with it. */
#pragma once

#include "analysis/past.h"
#include "analysis/spans/spans.h"

typedef struct {
    TlSpans *spans; /* from which they were chosen */
    uint64_t count;
    /* NULL unless it carries on from an earlier choice. For each track, the time before which both have the
     * same events in their spans. */
    const int64_t *changed_from;
} TlSpanChoice;

/* NULL if none was made. The spans are then those of which the index has the begin or the end. */
const TlSpanChoice *tl_span_choice_of(const TlAlignedTrace *aligned);

/* The chosen ones of a lane, with positions of their own. NULL if there are none. */
const TlLane *tl_span_choice_lane(const TlSpanChoice *choice, size_t track, size_t depth);

/* Finds in `lane` the span that `interval` is in another lane of the same track and depth. */
bool tl_span_find_in_lane(const TlLane *lane, TlInterval *interval);

/* Whether a span goes with a trace of a timeline, which may be filtered. */
bool tl_spans_pass_filter(const TlSpans *spans, const TlSpan *span, const TlAlignedTrace *aligned);

/* Whether the index lacks any event of a type that begins or ends spans. */
bool tl_spans_are_filtered(const TlSpans *spans, const TlAlignedTrace *aligned);

/* Any worker may be asked, and several at once. */
typedef bool (*TlSpanTestFunc)(uint32_t trace_id, const TlSpan *span, unsigned worker, void *data);

typedef struct {
    TlTimeline *timeline;
    int64_t from, to;      /* on its axis: spans that do not touch this range are left out */
    TlSpans *const *spans; /* for each trace */
    TlSpanTestFunc test;   /* or NULL */
    void *data;
    const TlPast *pasts; /* NULL, or for each trace the same choice of an earlier snapshot, at all times */
} TlSpanChoosing;

/* The same timeline with a choice: those of its spans, open ones too, that pass the test. */
TlTimeline *tl_spans_choose(const TlSpanChoosing *request, TlProgress *progress, GError **error);
