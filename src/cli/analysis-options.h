/* Checks the options that steer the analyses against the traces that were opened. */
#pragma once

#include "analysis/scope.h"
#include "open/options.h"
#include "view/content.h"

/* A usage error if --span, --ready or --running names a type that no trace has events of, or --span a
 * field that the first events of its types lack, or --profile a type without stacks. */
bool tl_check_analysis_options(const TlOptions *options, const TlTimeline *timeline, GError **error);

/* Where the user has not chosen among several types with stacks, says which the profile is of. */
void tl_note_profile_type(const TlScope *scope);

/* Says why the filter left nothing of these contents. */
void tl_note_idle_filter(const TlOptions *options, const TlContent *const *contents, size_t count);
