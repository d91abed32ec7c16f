/* Finds a key in a filter that no event has. Such a filter is valid, but the key is most often misspelt. */
#pragma once

#include "analysis/filter/filter.h"

/* Where to look. A key that the matches have costs next to nothing; a missing one, as much as the filter. */
typedef struct {
    TlTimeline *whole;
    const TlTimeline *matches; /* the filter's, on any part of `whole` */
    GHashTable *answers;       /* from tl_key_answers_new(). It gets each answer, so none is sought twice */
    /* For growing traces: NULL, or the answers for earlier snapshots, and a past for each trace. */
    GHashTable *earlier_answers;
    const TlPast *pasts;
} TlKeySearch;

GHashTable *tl_key_answers_new(void);

/* Sets `message` to printable sentences about the first such key, or to NULL. If the filter `sees_spans`,
 * their keys are not missing. */
bool tl_filter_find_missing_key(const TlFilter *filter, const TlKeySearch *search, bool sees_spans,
                                char **message, TlProgress *progress, GError **error);

/* Sets `found` if the filter has a key of spans, such as `duration`, that is no field of any event. */
bool tl_filter_find_span_key(const TlFilter *filter, const TlKeySearch *search, bool *found,
                             TlProgress *progress, GError **error);
