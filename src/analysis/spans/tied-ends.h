/* Chooses the begin that a reported end closes.
 *
 * That is the innermost open one, but equal times leave its place in doubt: a writer may put a span in the
 * file before one that ends where it begins, or a child before the parent that began with it. Among the
 * begins that the times allow, an end takes one of its own name, and then the nearest before it in the file.
 */
#pragma once

#include "analysis/spans/charts.h"

/* What holds for the ends of one track at one time. */
typedef struct {
    int64_t time;
    uint64_t n_left;  /* the one at hand included */
    int64_t earliest; /* of the begins that they have closed; at first `time` */
} TlTiedEnds;

/* `opens` has at least one position in `spans`, in the order of their begins. Returns an index into it. */
size_t tl_tied_ends_choose(TlTiedEnds *ends, const TlReportedSpan *end, const TlReportedSpan *spans,
                           const uint64_t *opens, size_t n_opens);

TlSpanOrigin tl_span_origin(TlEntry entry, const char *name);
