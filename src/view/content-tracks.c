/* The first step of building a content: grouping each trace, lining them up, and hiding types. */
#include "view/content-private.h"

#include "model/index/partial.h"
#include "view/track-titles.h"

static const TlContentStage *earlier_stage(const TlContentBuild *build, size_t trace_id)
{
    const TlContentPrivate *earlier = build->earlier;
    bool same = earlier && trace_id < earlier->n_stages &&
                earlier->stages[trace_id].trace == build->content->stages[trace_id].trace;
    return same ? &earlier->stages[trace_id] : NULL;
}

static bool group_range(const TlContentBuild *build, TlContentStage *stage, int64_t shift, GError **error)
{
    TlAlignedTrace own = {stage->trace, stage->trace->grouping, .shift = shift};
    int64_t from = build->content->public.from;
    int64_t to = build->content->public.to;
    tl_aligned_own_range(&own, &from, &to);
    stage->grouping = tl_trace_group_between(stage->trace, build->view->group_by, build->view->track_by, from,
                                             to, build->progress, error);
    return stage->grouping != NULL;
}

/* Takes up the earlier content's grouping, as far as the trace is the same. */
static void carry_grouping_on(const TlContentBuild *build, size_t trace_id)
{
    const TlContentPrivate *content = build->earlier;
    if (!content || trace_id >= content->n_stages || content->has_partial_tracks ||
        content->group_by != build->view->group_by ||
        g_strcmp0(content->track_by, build->view->track_by) != 0)
        return;
    TlContentStage *stage = &build->content->stages[trace_id];
    const TlContentStage *earlier = &content->stages[trace_id];
    int64_t *from = &build->changes[trace_id].changed_from;
    *from = tl_content_stage_changed_from(stage, earlier);
    if (stage->trace == earlier->trace) {
        stage->grouping = tl_grouping_ref(earlier->grouping);
    } else if (earlier->regrouping && *from > INT64_MIN) {
        *from = tl_regrouping_changed_from(content->track_by, stage->trace, earlier->trace, *from);
        stage->grouping = tl_regrouping_carry_on(earlier->regrouping, earlier->grouping, stage->trace, *from);
    }
    if (stage->grouping && earlier->regrouping && stage->trace->is_growing)
        stage->regrouping = tl_regrouping_ref(earlier->regrouping);
}

static bool group(const TlContentBuild *build, size_t trace_id, int64_t shift, GError **error)
{
    const TlView *view = build->view;
    TlContentStage *stage = &build->content->stages[trace_id];
    if (build->content->has_partial_tracks)
        return group_range(build, stage, shift, error);
    const TlContentStage *earlier = earlier_stage(build, trace_id);
    if (earlier && earlier->by_cpu)
        stage->by_cpu = tl_grouping_ref(earlier->by_cpu);
    carry_grouping_on(build, trace_id);
    if (!stage->grouping && view->group_by == TL_GROUP_CPU && stage->by_cpu)
        stage->grouping = tl_grouping_ref(stage->by_cpu);
    else if (!stage->grouping)
        stage->grouping = tl_trace_group_growing(stage->trace, view->group_by, view->track_by,
                                                 &stage->regrouping, build->progress, error);
    if (view->group_by == TL_GROUP_CPU && stage->grouping && !stage->by_cpu)
        stage->by_cpu = tl_grouping_ref(stage->grouping);
    return stage->grouping != NULL;
}

/* NULL unless what that stage shows is the start of what this one does. */
static const TlContentStage *find_past(const TlContentBuild *build, size_t trace_id)
{
    TlContentChange *change = &build->changes[trace_id];
    if (change->changed_from == INT64_MIN || tl_content_has_range(&build->content->public) ||
        tl_content_has_range(&build->earlier->public))
        return NULL;
    const TlContentStage *stage = &build->content->stages[trace_id];
    const TlContentStage *earlier = &build->earlier->stages[trace_id];
    if (tl_content_stage_hides_alike(stage, earlier) && tl_content_build_grows(build))
        change->tracks = tl_past_find_tracks(stage->grouping, earlier->grouping);
    return change->tracks ? earlier : NULL;
}

static bool hide_types(const TlContentBuild *build, size_t trace_id, GError **error)
{
    const TlContent *content = &build->content->public;
    TlContentStage *stage = &build->content->stages[trace_id];
    const TlContentStage *earlier = earlier_stage(build, trace_id);
    TlIndex *index = stage->grouping->index;
    size_t n_types = stage->trace->n_types;
    g_autofree uint8_t *verdicts = g_malloc(n_types + 1);
    stage->keep = g_new0(bool, n_types + 1);
    bool hides = false;
    for (size_t number = 0; number < n_types; number++) {
        TlEventType type = stage->trace->types[number];
        type.hidden_at_first &= build->use != TL_CONTENT_RECORDS;
        stage->keep[number] = tl_view_shows_type(build->view, &type);
        verdicts[number] = stage->keep[number] ? TL_VERDICT_KEEP : TL_VERDICT_DROP;
        hides |= !stage->keep[number] && tl_index_type_count(index, (uint16_t)number) > 0;
    }
    const TlContentStage *past = find_past(build, trace_id);
    if (hides && tl_content_has_range(content)) {
        int64_t from = content->from;
        int64_t to = content->to;
        tl_aligned_own_range(&content->whole->traces[trace_id], &from, &to);
        stage->visible = tl_index_select_range_among(index, from, to, g_steal_pointer(&verdicts), NULL, NULL,
                                                     NULL, build->progress, error);
    } else if (earlier && tl_content_build_has_same_range(build) && earlier->grouping == stage->grouping &&
               memcmp(earlier->keep, stage->keep, n_types) == 0) {
        stage->visible = tl_index_ref(earlier->visible);
    } else if (hides && past) {
        const TlContentChange *change = &build->changes[trace_id];
        TlPast from = {&(TlAlignedTrace){.index = past->visible}, change->tracks, change->changed_from};
        stage->visible =
            tl_past_select_among(&from, NULL, index, verdicts, NULL, NULL, build->progress, error);
    } else {
        stage->visible = tl_index_select_types(index, stage->keep, build->progress, error);
    }
    return stage->visible != NULL;
}

static bool has_slews_or_titles(const TlView *view)
{
    GHashTableIter each;
    void *settings = NULL;
    for (g_hash_table_iter_init(&each, view->tracks); g_hash_table_iter_next(&each, NULL, &settings);) {
        const TlTrackSettings *track = settings;
        if (track->slew != 0 || track->title)
            return true;
    }
    return false;
}

static TlTrackList *list_tracks(const TlContentBuild *build, const TlAlignedTrace *traces)
{
    size_t n_traces = build->content->n_stages;
    bool same = build->earlier && build->earlier->n_stages == n_traces && build->earlier->public.tracks;
    for (size_t i = 0; same && i < n_traces; i++)
        same = build->earlier->stages[i].grouping == traces[i].grouping;
    if (same)
        return tl_track_list_ref(build->earlier->public.tracks);
    g_autoptr(TlTimeline) timeline = tl_timeline_new(traces, n_traces);
    return tl_track_list_new(timeline);
}

static void add_slews(const TlView *view, const TlTrackList *list, TlAlignedTrace *traces)
{
    for (const TlTrackInfo *info = list->tracks; info < list->tracks + list->n_tracks; info++) {
        int64_t slew = tl_view_track(view, info->name)->slew;
        TlAlignedTrace *aligned = &traces[info->trace_id];
        if (slew != 0 && !aligned->slews)
            aligned->slews = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(int64_t)),
                                              (guint)aligned->grouping->n_tracks);
        if (slew != 0)
            g_array_index(aligned->slews, int64_t, info->track) = slew;
    }
}

/* Shifts and slews decide which tracks are one thread. The names by which slews are found do not change. */
static void join_tracks(TlTrackList **list, const TlAlignedTrace *traces, size_t n_traces)
{
    g_autoptr(TlTimeline) timeline = tl_timeline_new(traces, n_traces);
    if (!tl_track_list_fits(*list, timeline)) {
        tl_track_list_unref(*list);
        *list = tl_track_list_new(timeline);
    }
}

static bool group_all(const TlContentBuild *build, TlAlignedTrace *traces, GError **error)
{
    TlContentPrivate *content = build->content;
    for (size_t i = 0; i < content->n_stages; i++) {
        TlTrace *trace = content->stages[i].trace;
        traces[i] =
            (TlAlignedTrace){.trace = trace, .grouping = trace->grouping, .index = trace->grouping->index};
    }
    content->public.alignment = tl_align_traces(traces, content->n_stages, build->view->align);
    for (size_t i = 0; i < content->n_stages; i++) {
        traces[i].shift = tl_time_add(traces[i].shift, tl_view_shift(build->view, i));
        if (!group(build, i, traces[i].shift, error))
            return false;
        traces[i].grouping = content->stages[i].grouping;
        traces[i].index = traces[i].grouping->index;
    }
    return true;
}

bool tl_content_line_up(TlContentBuild *build, GError **error)
{
    TlContentPrivate *content = build->content;
    size_t n_traces = content->n_stages;
    g_autofree TlAlignedTrace *traces = g_new(TlAlignedTrace, n_traces);
    if (!group_all(build, traces, error))
        return false;
    bool changes_tracks = has_slews_or_titles(build->view);
    if (build->use != TL_CONTENT_RECORDS || changes_tracks || build->view->rules.counters->len > 0)
        content->public.tracks = list_tracks(build, traces);
    if (changes_tracks)
        add_slews(build->view, content->public.tracks, traces);
    if (content->public.tracks && n_traces > 1)
        join_tracks(&content->public.tracks, traces, n_traces);
    if (changes_tracks)
        tl_track_titles_add(build->view, content->public.tracks, traces, n_traces);

    content->public.whole = tl_timeline_new(traces, n_traces);
    bool done = true;
    for (size_t i = 0; done && i < n_traces; i++) {
        done = hide_types(build, i, error);
        traces[i].index = content->stages[i].visible;
    }
    content->public.shown = done ? tl_timeline_new(traces, n_traces) : NULL;
    for (size_t i = 0; i < n_traces; i++) {
        g_clear_pointer(&traces[i].slews, g_array_unref);
        g_clear_pointer(&traces[i].titles, tl_titles_unref);
    }
    return done;
}
