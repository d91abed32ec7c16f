/* The inside of a content, and the steps of building one. For the content's own files. */
#pragma once

#include "view/content.h"

/* What was worked out for one trace, and from what. */
typedef struct {
    TlTrace *trace;
    TlGrouping *grouping;
    TlGrouping *by_cpu; /* kept once it is built, so that switching back and forth is instant */
    bool *keep;         /* for each type */
    TlIndex *visible;
} TlContentStage;

typedef struct {
    TlContent public;
    TlContentStage *stages;
    size_t n_stages;
    TlGroupBy group_by;
    char *track_by;
    bool has_partial_tracks; /* a grouping has only the records of the range */
    char *filter;
    TlTimeline *records;              /* that match the filter by themselves; NULL in a preview */
    int64_t preview_from, preview_to; /* where `matches` are, while they are partial */
} TlContentPrivate;

typedef struct {
    TlContentPrivate *content;
    const TlContentPrivate *earlier; /* or NULL */
    const TlView *view;
    TlContentUse use;
    const TlAnalyses *given; /* or NULL */
    TlProgress *progress;
    TlSpans **spans;         /* of each trace; NULL until they are needed */
    bool needs_whole_tracks; /* why the build failed, if it set no error */
} TlContentBuild;

static inline bool tl_content_has_range(const TlContent *content)
{
    return content->from != INT64_MIN || content->to != INT64_MAX;
}

/* Whether the earlier content was filtered for the same range. */
static inline bool tl_content_build_has_same_range(const TlContentBuild *build)
{
    const TlContent *content = &build->content->public;
    return build->earlier && build->earlier->public.from == content->from &&
           build->earlier->public.to == content->to;
}

/* The steps, in this order. The first sets `whole`, and `shown` as it is without a search. */
bool tl_content_line_up(TlContentBuild *build, GError **error);
bool tl_content_search(TlContentBuild *build, GError **error);
void tl_content_add_overviews(const TlContentBuild *build);
