#include "view/content-spans.h"

#include "analysis/spans/choice.h"
#include "analysis/spans/search.h"

static TlSpans *const *get_spans(void *data, GError **error)
{
    TlContentBuild *build = data;
    TlContent *content = &build->content->public;
    build->needs_whole_tracks = build->content->has_partial_tracks;
    if (build->needs_whole_tracks)
        return NULL;
    if (!content->analyses) {
        /* Only one result can cheaply carry on from another, so the window goes on from this one. */
        bool goes_on = build->given && build->given->traces[0].sched && tl_content_build_grows(build);
        content->analyses = tl_analyses_build(content->whole, &build->view->rules,
                                              goes_on ? TL_ANALYSE_ALL : TL_ANALYSE_SPANS, build->given,
                                              build->progress, error);
        build->spans = content->analyses ? tl_analyses_spans(content->analyses) : NULL;
    }
    return build->spans;
}

static bool have_same_spans(const TlAnalyses *left, const TlAnalyses *right)
{
    bool same = left && left->n_traces == right->n_traces;
    for (size_t i = 0; same && i < left->n_traces; i++)
        same = left->traces[i].spans == right->traces[i].spans;
    return same;
}

/* The earlier events and spans under the present shifts. */
static TlTimeline *shift_chosen(const TlTimeline *earlier, const TlTimeline *now)
{
    g_autofree TlAlignedTrace *traces = g_memdup2(now->traces, now->n_traces * sizeof *traces);
    for (size_t i = 0; i < now->n_traces; i++) {
        traces[i].index = earlier->traces[i].index;
        traces[i].chosen_spans = earlier->traces[i].chosen_spans;
    }
    return tl_timeline_new(traces, now->n_traces);
}

/* The earlier matches with their spans, if the filter was read in the same way. Otherwise NULL. */
static TlPast *pasts_of_matches(const TlContentBuild *build, bool are_spans)
{
    if (!build->pasts || build->earlier->public.matches_are_spans != are_spans)
        return NULL;
    TlPast *pasts = g_memdup2(build->pasts, build->content->n_stages * sizeof *pasts);
    for (size_t i = 0; i < build->content->n_stages; i++)
        pasts[i].earlier = pasts[i].earlier ? &build->earlier->public.matches->traces[i] : NULL;
    return pasts;
}

/* The same for the types that are shown. */
static TlPast *pasts_of_shown(const TlContentBuild *build)
{
    const TlContent *earlier = (const TlContent *)build->earlier;
    TlPast *pasts = g_new0(TlPast, build->content->n_stages);
    for (size_t i = 0; i < build->content->n_stages; i++) {
        const TlContentChange *change = &build->changes[i];
        if (change->tracks && earlier->shown != earlier->matches)
            pasts[i] = (TlPast){&earlier->shown->traces[i], change->tracks, change->changed_from};
    }
    return pasts;
}

TlTimeline *tl_content_spans_search(TlContentBuild *build, const TlFilter *filter, const TlKeySearch *keys,
                                    bool is_reused, GError **error)
{
    const TlContent *earlier = is_reused ? &build->earlier->public : NULL;
    TlTimeline *records = build->content->records;
    TlContent *content = &build->content->public;
    if (earlier && earlier->analyses) {
        if (!get_spans(build, error))
            return NULL;
        if (have_same_spans(earlier->analyses, content->analyses)) {
            content->matches_are_spans = earlier->matches_are_spans;
            return shift_chosen(earlier->matches, records);
        }
    }
    TlTimeline *found = NULL;
    g_autofree TlPast *pasts = pasts_of_matches(build, true);
    TlSpanSearch search = {filter, keys,          content->shown, records, get_spans,
                           build,  content->from, content->to,    pasts};
    if (!tl_spans_search(&search, &found, build->progress, error))
        return NULL;
    content->matches_are_spans = found != NULL;
    return found ? found : tl_timeline_ref(records);
}

static bool hides_spans(const TlTimeline *timeline, const TlAnalyses *analyses)
{
    for (size_t i = 0; i < timeline->n_traces; i++) {
        if (tl_spans_are_filtered(analyses->traces[i].spans, &timeline->traces[i]))
            return true;
    }
    return false;
}

/* Takes `pasts`. */
static bool choose(TlContentBuild *build, TlTimeline **timeline, TlPast *pasts, GError **error)
{
    if (!tl_span_choice_of(&(*timeline)->traces[0])) {
        const TlContent *content = &build->content->public;
        g_autoptr(TlTimeline) plain = *timeline;
        TlSpanChoosing request = {plain, content->from, content->to, build->spans, .pasts = pasts};
        *timeline = tl_spans_choose(&request, build->progress, error);
    }
    g_free(pasts);
    return *timeline != NULL;
}

/* A choice that one snapshot went without would have to be made afresh for the next. */
static bool keeps_choosing(const TlContentBuild *build)
{
    const TlContent *earlier = (const TlContent *)build->earlier;
    return earlier && tl_content_build_grows(build) &&
           (tl_span_choice_of(&earlier->shown->traces[0]) ||
            (build->content->public.matches && earlier->matches &&
             tl_span_choice_of(&earlier->matches->traces[0])));
}

static bool hides_the_same(const TlContent *earlier, const TlContent *content)
{
    bool same = earlier && earlier->shown != earlier->matches &&
                have_same_spans(earlier->analyses, content->analyses);
    for (size_t i = 0; same && i < content->shown->n_traces; i++)
        same = earlier->shown->traces[i].index == content->shown->traces[i].index &&
               earlier->shown->traces[i].chosen_spans;
    return same;
}

bool tl_content_spans_choose(TlContentBuild *build, GError **error)
{
    const TlContent *earlier = (const TlContent *)build->earlier;
    TlContent *content = &build->content->public;
    bool are_paired =
        content->analyses ||
        (build->given && tl_analyses_are_current(build->given, content->whole, &build->view->rules));
    /* Unless it is a picture, it is built again once there are analyses. */
    if (!are_paired && build->use != TL_CONTENT_PICTURE && !keeps_choosing(build))
        return true;
    if (!get_spans(build, error) ||
        (content->matches && !content->matches_are_partial &&
         !choose(build, &content->matches, pasts_of_matches(build, false), error)))
        return false;
    if ((content->matches && build->view->only_matches) || !hides_spans(content->shown, content->analyses))
        return true;
    if (!tl_content_build_has_same_range(build) || !hides_the_same(earlier, content))
        return choose(build, &content->shown, pasts_of_shown(build), error);
    g_autoptr(TlTimeline) plain = content->shown;
    content->shown = shift_chosen(earlier->shown, plain);
    return true;
}

bool tl_content_lacks_spans(const TlContent *content, const TlAnalyses *analyses)
{
    if (have_same_spans(content->analyses, analyses))
        return false;
    if (content->matches_are_spans || tl_span_choice_of(&content->shown->traces[0]))
        return true;
    bool has_spans = false;
    for (size_t i = 0; i < analyses->n_traces; i++)
        has_spans |= tl_spans_count(analyses->traces[i].spans) > 0;
    return has_spans && (content->matches || hides_spans(content->shown, analyses));
}
