/* The inside of a content, and the steps of building one. For the content's own files. */
#pragma once

#include "analysis/past.h"
#include "view/content.h"

/* What was worked out for one trace, and from what. */
typedef struct {
    TlTrace *trace;
    TlGrouping *grouping;
    TlGrouping *by_cpu;       /* kept once it is built, so that switching back and forth is instant */
    TlRegrouping *regrouping; /* of `grouping`, if a later snapshot can carry on from it */
    bool *keep;               /* for each type */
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
    GHashTable *key_answers;          /* see missing-key.h; NULL without a filter */
    TlTimeline *records;              /* that match the filter by themselves; NULL in a preview */
    int64_t preview_from, preview_to; /* where `matches` are, while they are partial */
} TlContentPrivate;

/* How a trace differs from the earlier content's. */
typedef struct {
    size_t *tracks; /* as in TlPast; NULL unless both show the same types on tracks that continue */
    int64_t changed_from;
} TlContentChange;

typedef struct {
    TlContentPrivate *content;
    const TlContentPrivate *earlier; /* or NULL */
    const TlView *view;
    TlContentUse use;
    const TlAnalyses *given; /* or NULL */
    TlProgress *progress;
    TlContentChange *changes; /* for each trace */
    TlPast *pasts;   /* of the records that match; NULL unless the earlier content had the same filter */
    TlSpans **spans; /* of each trace; NULL until they are needed */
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

/* Whether any trace grows, or did for the earlier content. */
bool tl_content_build_grows(const TlContentBuild *build);

/* For a trace that is the same or has grown, the time from which its entries differ. Else INT64_MIN. */
int64_t tl_content_stage_changed_from(const TlContentStage *stage, const TlContentStage *earlier);
bool tl_content_stage_hides_alike(const TlContentStage *stage, const TlContentStage *earlier);

/* The steps, in this order. The first sets `whole`, and `shown` as it is without a search. */
bool tl_content_line_up(TlContentBuild *build, GError **error);
bool tl_content_search(TlContentBuild *build, GError **error);
void tl_content_add_overviews(const TlContentBuild *build);
