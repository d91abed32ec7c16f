/* Goes once through the spans of a scope, for all that the highlights need to know of them. */
#pragma once

#include "analysis/highlights/span-groups.h"

/* A TlSpanGroup by each name. Also sets the finder's `n_spans`, and adds to its `work` if it has that array.
 */
GHashTable *tl_survey_spans(TlFinder *finder);
