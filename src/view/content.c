#include "view/content-private.h"

#include "analysis/filter/filter.h"

/* Whether only the range has to be regrouped. Settings and rules name tracks that it may lack. */
static bool may_regroup_range(const TlView *view, TlContentRange range)
{
    if (!range.only_lists || view->group_by == TL_GROUP_THREAD || g_hash_table_size(view->tracks) > 0 ||
        view->rules.counters->len > 0)
        return false;
    g_autoptr(TlFilter) filter = view->filter ? tl_filter_parse(view->filter, NULL, NULL) : NULL;
    return !filter || !tl_filter_asks_for_gaps(filter);
}

static bool run_steps(TlContentBuild *build, GError **error)
{
    TlContent *content = &build->content->public;
    if (!tl_content_line_up(build, error))
        return false;
    if (build->use != TL_CONTENT_RECORDS)
        content->bounds = tl_viewport_around(content->whole->begin, content->whole->end);
    if (content->from > content->to)
        return true;
    if (!tl_content_search(build, error))
        return false;
    if (build->use != TL_CONTENT_RECORDS)
        tl_content_add_overviews(build);
    return true;
}

/* `build` comes without its content. */
static TlContent *build_content(TlContentBuild *build, const GPtrArray *traces, TlContentRange range,
                                GError **error)
{
    const TlView *view = build->view;
    TlContentPrivate *inside = build->content = g_atomic_rc_box_new0(TlContentPrivate);
    g_autoptr(TlContent) content = &inside->public;
    content->from = range.from;
    content->to = range.to;
    inside->stages = g_new0(TlContentStage, traces->len);
    inside->n_stages = traces->len;
    inside->group_by = view->group_by;
    inside->track_by = g_strdup(view->track_by);
    inside->has_partial_tracks = tl_content_has_range(content) && may_regroup_range(view, range);
    for (guint i = 0; i < traces->len; i++)
        inside->stages[i].trace = tl_trace_ref(traces->pdata[i]);
    g_autofree TlContentChange *changes = build->changes = g_new(TlContentChange, traces->len);
    for (guint i = 0; i < traces->len; i++)
        changes[i] = (TlContentChange){NULL, INT64_MIN};
    bool done = run_steps(build, error);
    g_clear_pointer(&build->spans, g_free);
    g_clear_pointer(&build->pasts, g_free);
    for (guint i = 0; i < traces->len; i++)
        g_free(changes[i].tracks);
    return done ? g_steal_pointer(&content) : NULL;
}

TlContent *tl_content_build(const GPtrArray *traces, const TlView *view, TlContentUse use,
                            const TlContent *earlier, TlProgress *progress, GError **error)
{
    return tl_content_build_between(traces, view, use, TL_WHOLE_CONTENT, earlier, progress, error);
}

TlContent *tl_content_build_with(const GPtrArray *traces, const TlView *view, TlContentUse use,
                                 const TlContent *earlier, const TlAnalyses *analyses, TlProgress *progress,
                                 GError **error)
{
    TlContentBuild build = {
        NULL, (const TlContentPrivate *)earlier, view, use, analyses, .progress = progress};
    return build_content(&build, traces, TL_WHOLE_CONTENT, error);
}

TlContent *tl_content_build_between(const GPtrArray *traces, const TlView *view, TlContentUse use,
                                    TlContentRange range, const TlContent *earlier, TlProgress *progress,
                                    GError **error)
{
    TlContentBuild build = {NULL, (const TlContentPrivate *)earlier,  view,
                            use,  earlier ? earlier->analyses : NULL, .progress = progress};
    TlContent *content = build_content(&build, traces, range, error);
    range.only_lists = false;
    return build.needs_whole_tracks ? build_content(&build, traces, range, error) : content;
}

TlContent *tl_content_ref(TlContent *content)
{
    return g_atomic_rc_box_acquire(content);
}

static void clear_content(void *data)
{
    TlContentPrivate *content = data;
    for (TlContentStage *stage = content->stages; stage < content->stages + content->n_stages; stage++) {
        g_clear_pointer(&stage->visible, tl_index_unref);
        g_clear_pointer(&stage->grouping, tl_grouping_unref);
        g_clear_pointer(&stage->regrouping, tl_regrouping_unref);
        g_clear_pointer(&stage->by_cpu, tl_grouping_unref);
        g_clear_pointer(&stage->trace, tl_trace_unref);
        g_free(stage->keep);
    }
    g_free(content->stages);
    g_free(content->track_by);
    g_free(content->filter);
    g_clear_pointer(&content->key_answers, g_hash_table_unref);
    g_clear_pointer(&content->records, tl_timeline_unref);
    g_clear_pointer(&content->public.analyses, tl_analyses_unref);
    g_free(content->public.missing_key);
    g_clear_pointer(&content->public.whole, tl_timeline_unref);
    g_clear_pointer(&content->public.shown, tl_timeline_unref);
    g_clear_pointer(&content->public.matches, tl_timeline_unref);
    g_clear_pointer(&content->public.anomalies, tl_anomalies_free);
    g_clear_pointer(&content->public.tracks, tl_track_list_unref);
    g_free((float *)content->public.overview);
    g_free((float *)content->public.overview_matches);
}

void tl_content_unref(TlContent *content)
{
    g_atomic_rc_box_release_full(content, clear_content);
}

double tl_content_share(const TlContent *content)
{
    double share = 1;
    for (size_t i = 0; i < content->whole->n_traces; i++)
        share = MIN(share, content->whole->traces[i].trace->share);
    return share;
}

TlEventId tl_content_id_of(const TlContent *content, TlEventRef event)
{
    int64_t begin = content->whole->traces[event.trace_id].trace->begin;
    return (TlEventId){event.trace_id, tl_time_subtract(event.entry.time, begin), event.entry.locator};
}

bool tl_content_find(const TlContent *content, TlEventId id, TlEventRef *event)
{
    if (id.trace_id >= content->whole->n_traces)
        return false;
    const TlAlignedTrace *aligned = &content->whole->traces[id.trace_id];
    TlEntry wanted = {.time = tl_time_add(aligned->trace->begin, id.since_begin), .locator = id.locator};
    for (uint32_t track = 0; track < aligned->grouping->n_tracks; track++) {
        TlCursor cursor =
            tl_index_cursor(aligned->index, track, tl_index_rank_of(aligned->index, track, wanted));
        TlEntry entry;
        if (tl_cursor_next(&cursor, &entry) && entry.time == wanted.time && entry.locator == wanted.locator) {
            *event = (TlEventRef){entry, id.trace_id, track};
            return true;
        }
    }
    return false;
}
