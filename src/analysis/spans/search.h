/* Filters on spans. A filter is about spans if it asks what no single record can answer; docs/filters.md has
 * the rules. Each span is then judged as a whole. */
#pragma once

#include "analysis/filter/missing-key.h"
#include "analysis/spans/spans.h"

/* Gives the spans of each trace, borrowed. Called only if they are needed. NULL on failure. */
typedef TlSpans *const *(*TlGetSpansFunc)(void *data, GError **error);

typedef struct {
    const TlFilter *filter;
    const TlKeySearch *keys; /* with the whole timeline, and the records as matches */
    TlTimeline *shown;       /* the part of it to search */
    TlTimeline *records;     /* those of `shown` that match by themselves */
    TlGetSpansFunc get_spans;
    void *data;
    int64_t from, to; /* the range of `shown` and `records`, if their indexes are partial; else all times */
    const TlPast *pasts; /* NULL, or for each trace what the same search found in an earlier snapshot */
} TlSpanSearch;

/* If the filter is about spans, sets `found` to the records and the events of the matching spans, with those
 * spans as its choice (see choice.h). Else sets it to NULL. */
bool tl_spans_search(const TlSpanSearch *search, TlTimeline **found, TlProgress *progress, GError **error);
