/* Whether a span as a whole satisfies a filter: by its name, its duration and both its events. */
#pragma once

#include "analysis/filter/filter.h"

typedef struct {
    const char *name;
    uint32_t track;
    bool is_open; /* and so has no duration */
    int64_t duration;
    /* Gives the begin, and the end if there is one, and returns how many. Called only if a term needs them.
     */
    size_t (*find_events)(const void *data, TlEventRef events[2]);
    const void *data;
} TlTestedSpan;

/* For the spans of one trace. Borrows the filter and the trace. */
typedef struct TlSpanTester TlSpanTester;

TlSpanTester *tl_span_tester_new(const TlFilter *filter, const TlAlignedTrace *aligned, GError **error);
void tl_span_tester_free(TlSpanTester *tester);

/* Each worker may call it at the same time. */
bool tl_span_tester_test(TlSpanTester *tester, unsigned worker, const TlTestedSpan *span);

/* False, with TL_ERROR_USAGE, if a regular expression gave up. */
bool tl_span_tester_check(const TlSpanTester *tester, GError **error);

/* Whether a term on `name` singles out no type of the timeline, but one of these names of spans. NULL stands
 * for all names that there could be. */
bool tl_filter_names_only_span(const TlFilter *filter, const TlTimeline *timeline, const char *const *names,
                               size_t n_names);

/* False if a span can match only where one of its events does. */
bool tl_filter_may_need_whole_span(const TlFilter *filter);

/* Whether the filter is one bare word, which none of these names of spans has. */
bool tl_filter_is_word_in_no_name(const TlFilter *filter, const char *const *names, size_t n_names);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSpanTester, tl_span_tester_free)
