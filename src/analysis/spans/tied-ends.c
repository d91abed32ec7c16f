#include "analysis/spans/tied-ends.h"

/* So that many spans of one time cost no quadratic time. */
#define MAX_CANDIDATES 256

TlSpanOrigin tl_span_origin(TlEntry entry, const char *name)
{
    return (TlSpanOrigin){entry.locator & TL_SPAN_ORIGIN_LOCATORS, g_str_hash(name) & TL_SPAN_ORIGIN_NAMES};
}

/* The lower, the likelier. */
static uint64_t distance(TlSpanOrigin begin, TlSpanOrigin end)
{
    uint64_t places = (uint64_t)TL_SPAN_ORIGIN_LOCATORS + 1;
    uint64_t from = begin.locator;
    return (begin.name_hash != end.name_hash ? 2 * places : 0) +
           (from < end.locator ? end.locator - from : places);
}

/* Spans nest, so the ends of this time must suffice for all that began within one that they close. */
size_t tl_tied_ends_choose(TlTiedEnds *ends, const TlReportedSpan *end, const TlReportedSpan *spans,
                           const uint64_t *opens, size_t n_opens)
{
    size_t lowest = n_opens - MIN(n_opens, MAX_CANDIDATES);
    uint64_t n_due = 0;
    for (size_t i = n_opens;
         ends->earliest < ends->time && i-- > lowest && spans[opens[i]].begin > ends->earliest;)
        n_due += spans[opens[i]].begin < ends->time;

    size_t best = n_opens - 1;
    uint64_t least = UINT64_MAX, n_passed = 0, n_within = 0;
    for (size_t i = n_opens; i-- > lowest;) {
        const TlReportedSpan *span = &spans[opens[i]];
        if (i + 1 < n_opens && span->begin < spans[opens[i + 1]].begin)
            n_within = n_passed;
        if (n_within >= ends->n_left)
            break;
        n_passed += span->begin < ends->time;
        bool is_due = span->begin > ends->earliest && span->begin < ends->time;
        uint64_t its = distance(span->origin, end->origin);
        if (its < least && (is_due || n_due < ends->n_left)) {
            least = its;
            best = i;
        }
    }
    ends->n_left--;
    ends->earliest = MIN(ends->earliest, spans[opens[best]].begin);
    return best;
}
