/* From the content of one snapshot of growing traces to that of a later one. tl_content_build() carries on by
 * itself when it is given the earlier content. These functions are for what is built on top. Any number of
 * snapshots may lie between the two contents. */
#pragma once

#include "analysis/place.h"
#include "view/content.h"

/* The time on the axis before which both have the same events and closed spans, shown and matching, apart
 * from the begins of spans that have come to match. INT64_MIN if the traces, the search, the hidden types,
 * the grouping or the shifts differ otherwise than by growth. */
int64_t tl_content_changed_from(const TlContent *content, const TlContent *earlier);

/* For a trigger: the first match of the content's search that the traces of `earlier` did not have yet. A
 * span is new, and takes its turn, by its end event, or by its begin while it has no end. `earlier` need not
 * have had the search. The place has the kind TL_PLACE_NONE if there is none. The cost follows what is new.
 */
TlPlace tl_content_first_new_match(const TlContent *content, const TlContent *earlier);
