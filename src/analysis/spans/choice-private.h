/* The inside of a choice of spans, for choice.c and choosing.c. */
#pragma once

#include "analysis/spans/choice.h"
#include "analysis/spans/spans-private.h"

typedef struct {
    TlSpanChoice public;
    const TlLane ***lanes; /* by track and depth; NULL at either level where none is chosen */
    GArray *open_spans;    /* TlSpan: of a growing trace, those that were matched by an id or a field */
    TlWorkerPool pools[TL_MAX_WORKERS];
} TlChoice;

/* An empty choice, which the result owns. */
GBytes *tl_choice_new(TlSpans *spans, TlChoice **choice);
