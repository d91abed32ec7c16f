/* The second step of building a content: finding the matches of the view's search. */
#include "analysis/filter/missing-key.h"
#include "view/content-spans.h"

/* A preview first looks at about this many events in view, to have something to show at once. */
#define PREVIEW_EVENTS 400000.0

/* A step that covers more than this share of the events is not worth taking before the whole. */
#define MAX_PREVIEW_SHARE 0.25

/* The earlier matches under the present shifts, if the same filter looked at the same events. */
static TlTimeline *reuse_matches(const TlContentBuild *build)
{
    const TlContentPrivate *earlier = build->earlier;
    const TlTimeline *shown = build->content->public.shown;
    if (!tl_content_build_has_same_range(build) || !earlier->records ||
        earlier->n_stages != shown->n_traces || g_strcmp0(earlier->filter, build->view->filter) != 0)
        return NULL;
    g_autofree TlAlignedTrace *traces = g_memdup2(shown->traces, shown->n_traces * sizeof(TlAlignedTrace));
    for (size_t i = 0; i < shown->n_traces; i++) {
        if (earlier->stages[i].visible != traces[i].index ||
            !tl_titles_equal(earlier->public.whole->traces[i].titles, traces[i].titles))
            return NULL;
        traces[i].index = earlier->records->traces[i].index;
    }
    return tl_timeline_new(traces, shown->n_traces);
}

/* NULL unless the earlier content has all matches of the same filter, in traces that have grown since. */
static TlPast *find_pasts(const TlContentBuild *build, const TlFilter *filter)
{
    const TlContentPrivate *content = build->content;
    const TlContentPrivate *earlier = build->earlier;
    if (!earlier || !earlier->records || earlier->n_stages != content->n_stages ||
        g_strcmp0(earlier->filter, content->filter) != 0)
        return NULL;
    g_autofree TlPast *pasts = g_new0(TlPast, content->n_stages);
    bool any = false;
    for (size_t i = 0; i < content->n_stages; i++) {
        TlPast past = {&earlier->records->traces[i], build->changes[i].tracks,
                       build->changes[i].changed_from};
        past.changed_from = past.tracks
                                ? tl_filter_changed_from(filter, &content->public.whole->traces[i], &past)
                                : INT64_MIN;
        pasts[i] = past.changed_from > INT64_MIN ? past : (TlPast){.changed_from = INT64_MIN};
        any |= pasts[i].earlier != NULL;
    }
    return any ? g_steal_pointer(&pasts) : NULL;
}

static TlTimeline *apply_filter(TlContentBuild *build, const TlFilter *filter, GError **error)
{
    TlContentPrivate *inside = build->content;
    TlContent *content = &inside->public;
    bool is_reused = inside->records != NULL;
    if (!is_reused)
        inside->records =
            build->pasts ? tl_filter_apply_after(filter, content->shown, build->pasts, build->progress, error)
                         : tl_filter_apply_partly(filter, content->shown, content->from, content->to,
                                                  build->progress, error);
    if (!inside->records)
        return NULL;
    inside->key_answers = tl_key_answers_new();
    TlKeySearch keys = {content->whole, inside->records, inside->key_answers,
                        build->pasts ? build->earlier->key_answers : NULL, build->pasts};
    g_autoptr(TlTimeline) matches = tl_content_spans_search(build, filter, &keys, is_reused, error);
    if (!matches)
        return NULL;
    keys.matches = matches;
    if (is_reused && !build->pasts && content->matches_are_spans == build->earlier->public.matches_are_spans)
        content->missing_key = g_strdup(build->earlier->public.missing_key);
    /* A key may yet come in the part that is not loaded. */
    else if (tl_content_share(content) >= 1 &&
             !tl_filter_find_missing_key(filter, &keys, content->matches_are_spans, &content->missing_key,
                                         build->progress, error))
        return NULL;
    return g_steal_pointer(&matches);
}

/* The start of the viewport comes first, then all of it. False once the whole traces are next. */
static bool choose_preview(const TlContentBuild *build)
{
    TlContentPrivate *content = build->content;
    const TlContentPrivate *earlier = build->earlier;
    const TlTimeline *whole = content->public.whole;
    double total = 0;
    for (size_t i = 0; i < whole->n_traces; i++)
        total += (double)whole->traces[i].trace->n_events;
    TlViewport bounds = tl_viewport_around(whole->begin, whole->end);
    TlViewport part = build->view->has_viewport ? build->view->viewport : bounds;
    bool goes_on =
        earlier && earlier->public.matches_are_partial && g_strcmp0(earlier->filter, content->filter) == 0;
    if (!goes_on)
        part.span = MIN(part.span, bounds.span * PREVIEW_EVENTS / MAX(total, 1));
    content->preview_from = tl_viewport_first(&part);
    content->preview_to = tl_viewport_last(&part);
    bool is_known = goes_on && content->preview_from >= earlier->preview_from &&
                    content->preview_to <= earlier->preview_to;
    /* While traces grow, the next snapshot would come before the steps were through. */
    return !tl_content_build_grows(build) && PREVIEW_EVENTS < total * MAX_PREVIEW_SHARE &&
           part.span < bounds.span * MAX_PREVIEW_SHARE && !is_known;
}

static TlTimeline *find_matches(TlContentBuild *build, GError **error)
{
    const TlView *view = build->view;
    TlContent *content = &build->content->public;
    if (view->anomalies.name) {
        content->anomalies = tl_anomalies_find(content->shown, view->anomalies.name, view->anomalies.field,
                                               view->anomalies.deviations, build->progress, error);
        return content->anomalies ? tl_timeline_ref(content->anomalies->outliers) : NULL;
    }
    build->content->filter = g_strdup(view->filter);
    build->content->records = reuse_matches(build);
    g_autoptr(TlFilter) filter = tl_filter_parse(view->filter, NULL, error);
    if (!filter)
        return NULL;
    build->pasts = find_pasts(build, filter);
    if (build->use != TL_CONTENT_PREVIEW || build->content->records || build->pasts || !choose_preview(build))
        return apply_filter(build, filter, error);
    content->matches_are_partial = true;
    return tl_filter_apply_between(filter, content->shown, build->content->preview_from,
                                   build->content->preview_to, build->progress, error);
}

bool tl_content_search(TlContentBuild *build, GError **error)
{
    TlContent *content = &build->content->public;
    bool draws = build->use != TL_CONTENT_RECORDS;
    bool searches = build->view->filter || build->view->anomalies.name;
    if (searches) {
        content->matches = find_matches(build, error);
        if (!content->matches)
            return false;
    }
    if (draws && !tl_content_spans_choose(build, error))
        return false;
    if (content->matches && build->view->only_matches) {
        tl_timeline_unref(content->shown);
        content->shown = tl_timeline_ref(content->matches);
    }
    return true;
}
