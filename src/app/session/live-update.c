#include "app/session/live-update.h"

#include "model/growth.h"
#include "view/content-growth.h"
#include "view/file/carry.h"
#include "view/path-request.h"

int64_t tl_scene_first_note(const TlScene *scene)
{
    const GArray *markers = scene->view->markers;
    int64_t first = markers->len > 0 ? g_array_index(markers, TlMarker, 0).begin : INT64_MAX;
    for (guint i = 0; i < scene->pins->len; i++)
        first = MIN(first, tl_scene_time_of(scene, g_array_index(scene->pins, TlScenePin, i).event));
    return first;
}

bool tl_scene_would_lose_events(const TlScene *scene, const GPtrArray *newest)
{
    for (guint i = 0; i < newest->len; i++) {
        const TlTrace *shown = scene->content->whole->traces[i].trace;
        const TlTrace *trace = newest->pdata[i];
        if (trace != shown && (!shown->is_growing || tl_trace_replaces(trace, shown) ||
                               (trace->has_dropped && trace->begin > shown->begin)))
            return true;
    }
    return false;
}

bool tl_scene_would_lose_noted_events(const TlScene *scene, const GPtrArray *newest)
{
    int64_t first_note = tl_scene_first_note(scene);
    for (guint i = 0; first_note != INT64_MAX && i < newest->len; i++) {
        const TlAlignedTrace *shown = &scene->content->whole->traces[i];
        const TlTrace *trace = newest->pdata[i];
        int64_t from = tl_time_subtract(first_note, shown->shift);
        if (!trace->has_dropped || trace->begin <= MAX(from, shown->trace->begin) ||
            tl_trace_replaces(trace, shown->trace))
            continue;
        for (size_t track = 0; track < tl_index_n_tracks(shown->index); track++) {
            if (tl_index_rank(shown->index, track, trace->begin) > tl_index_rank(shown->index, track, from))
                return true;
        }
    }
    return false;
}

TlLiveUpdate *tl_live_update_new(TlFollowing *following, GPtrArray *traces, const TlScene *scene, bool builds)
{
    TlLiveUpdate *update = g_new0(TlLiveUpdate, 1);
    update->following = tl_following_ref(following);
    update->traces = g_ptr_array_ref(traces);
    update->keep_from = g_new(int64_t, traces->len);
    int64_t first_note = tl_scene_first_note(scene);
    for (guint i = 0; i < traces->len; i++)
        update->keep_from[i] = first_note == INT64_MAX
                                   ? INT64_MAX
                                   : tl_time_subtract(first_note, scene->content->whole->traces[i].shift);
    if (builds) {
        update->view = tl_view_snapshot(scene->view);
        update->content = tl_content_ref(scene->content);
        update->analyses = tl_analyses_ref(scene->analyses);
    }
    return update;
}

void tl_live_update_free(TlLiveUpdate *update)
{
    tl_following_unref(update->following);
    g_ptr_array_unref(update->traces);
    g_free(update->keep_from);
    g_clear_error(&update->failure);
    g_clear_pointer(&update->view, tl_view_free);
    g_clear_pointer(&update->content, tl_content_unref);
    g_clear_pointer(&update->analyses, tl_analyses_unref);
    g_clear_pointer(&update->advance.content, tl_content_unref);
    g_clear_pointer(&update->advance.analyses, tl_analyses_unref);
    g_clear_pointer(&update->advance.path, tl_critical_path_unref);
    g_clear_pointer(&update->advance.trail, tl_trail_unref);
    g_free(update);
}

static bool has_news(const TlLiveUpdate *update)
{
    for (guint i = 0; i < update->traces->len; i++) {
        if (update->traces->pdata[i] != update->content->whole->traces[i].trace)
            return true;
    }
    return false;
}

static TlAnalyses *analyse(const TlLiveUpdate *update, const TlContent *content, TlProgress *progress,
                           GError **error)
{
    const TlView *view = update->view;
    const TlTimeline *timeline = content->whole;
    const TlAnalyses *earlier = content->analyses ? content->analyses : update->analyses;
    g_autoptr(TlAnalyses) analyses =
        tl_analyses_build(timeline, &view->rules, TL_ANALYSE_ALL, earlier, progress, error);
    return analyses && tl_analyses_lack_stacks(analyses, timeline, view->profile)
               ? tl_analyses_add_stacks(analyses, timeline, view->profile, progress, error)
               : g_steal_pointer(&analyses);
}

static bool build(TlLiveUpdate *update, TlProgress *progress, GError **error)
{
    TlAdvance *advance = &update->advance;
    TlView *view = update->view;
    g_autoptr(TlContent) content = tl_content_build_with(update->traces, view, TL_CONTENT_DRAWING,
                                                         update->content, update->analyses, progress, error);
    advance->analyses = content ? analyse(update, content, progress, error) : NULL;
    if (!advance->analyses)
        return false;
    advance->content = tl_content_lacks_spans(content, advance->analyses)
                           ? tl_content_build_with(update->traces, view, TL_CONTENT_DRAWING, content,
                                                   advance->analyses, progress, error)
                           : tl_content_ref(content);
    if (!advance->content)
        return false;
    if (update->looks_for_match)
        update->match = tl_content_first_new_match(advance->content, update->content);

    /* Without these, the session looks for them again and tells why they cannot be had. */
    const TlTimeline *whole = advance->content->whole;
    tl_view_follow_events(view, update->content, advance->content);
    if (tl_path_request_thread(&view->path, whole, advance->analyses))
        advance->path = tl_path_request_run(&view->path, whole, advance->analyses, progress, NULL);
    if (view->followed.key)
        advance->trail = tl_trail_new(advance->content->shown, &view->followed, progress, NULL);
    return true;
}

void *tl_live_update_run(void *data, TlProgress *progress, GError **error G_GNUC_UNUSED)
{
    TlLiveUpdate *update = data;
    GPtrArray *newest = tl_following_poll(update->following, update->traces, update->keep_from);
    if (newest) {
        g_ptr_array_unref(update->traces);
        update->traces = newest;
    }
    update->has_ended = tl_following_has_ended(update->following, &update->failure);
    if (update->view && has_news(update) &&
        !build(update, progress, update->failure ? NULL : &update->failure))
        update->has_ended = true;
    return update;
}

bool tl_live_update_is_outdated(const TlLiveUpdate *update, const TlScene *scene)
{
    return update->content != scene->content || !tl_rules_equal(&update->view->rules, &scene->view->rules) ||
           g_strcmp0(update->view->profile, scene->view->profile) != 0;
}
