/* The steps of building a content that need spans. They are paired only if a step cannot do without. */
#pragma once

#include "analysis/filter/missing-key.h"
#include "view/content-private.h"

/* The matches of the filter, given the content's `records`. `is_reused` says that the earlier content has
 * the same filter and records. */
TlTimeline *tl_content_spans_search(TlContentBuild *build, const TlFilter *filter, const TlKeySearch *keys,
                                    bool is_reused, GError **error);

/* Gives `shown` and `matches` the choices of spans that drawing needs (see analysis/spans/choice.h). That of
 * the earlier content is shared if it hides the same. */
bool tl_content_spans_choose(TlContentBuild *build, GError **error);
