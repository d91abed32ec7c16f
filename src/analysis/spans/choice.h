/* The spans that go with a filtered timeline. They have lanes of their own, so that they are as quick to draw
 * and to step through as all spans are. A trace of a timeline carries its choice with it. */
#pragma once

#include "analysis/spans/spans.h"
#include "model/timeline.h"

typedef struct {
    TlSpans *spans; /* from which they were chosen */
    uint64_t count;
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

/* The same timeline with a choice: those of its spans, open ones too, that touch the range and pass `test`
 * (or NULL). `spans` has an item for each trace. */
TlTimeline *tl_spans_choose(TlTimeline *timeline, int64_t from, int64_t to, TlSpans *const *spans,
                            TlSpanTestFunc test, void *data, TlProgress *progress, GError **error);
