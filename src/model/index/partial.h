/* A partial index is a selection that was made for a range of time only, so that it costs what that range
 * costs. It has no entries outside the range, but it remembers its question: tl_index_contains() and the
 * functions here answer as the whole selection would. That matters for a span or a wait that reaches out of
 * the range. */
#pragma once

#include "model/index/index.h"

/* As tl_index_select_by(). `index` may itself be partial, for at least this range. Takes the selection's
 * `data`, which must keep its verdicts alive, and whose `ask` may be called later from any thread. */
TlIndex *tl_index_select_range(TlIndex *index, const TlSelection *selection, GDestroyNotify free_data,
                               TlProgress *progress, GError **error);

/* The same with one TlVerdict for each type, on every track. Takes `verdicts` too. */
TlIndex *tl_index_select_range_among(TlIndex *index, int64_t from, int64_t to, uint8_t *verdicts,
                                     TlSelectFunc ask, void *data, GDestroyNotify free_data,
                                     TlProgress *progress, GError **error);

/* These take any index. */

bool tl_index_is_partial(const TlIndex *index);

/* False for a time outside the range of a partial one. */
bool tl_index_covers(const TlIndex *index, int64_t time);

/* Whether a part has all entries of a type that the `whole` has. Outside its range, a partial one counts as
 * lacking those that it would have to ask about. */
bool tl_index_keeps_type(const TlIndex *part, const TlIndex *whole, uint16_t type);

/* Where the range does not tell, these two look at the rest, on all cores, until they find an entry. The
 * first is false if it is cancelled. The second gives an item for each track. */
bool tl_index_has_any(const TlIndex *index, TlProgress *progress);
bool *tl_index_tracks_with_events(const TlIndex *index);

/* Whether it has an entry in its range, or in a few samples of the rest. */
bool tl_index_shows_any(const TlIndex *index);

/* For index.c. */
bool tl_index_rest_contains(struct TlIndexRest *rest, size_t track, TlEntry entry);
void tl_index_rest_free(struct TlIndexRest *rest);
