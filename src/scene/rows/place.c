#include "scene/rows/place.h"

#include "scene/interval.h"
#include "scene/navigate.h"

/* How much of the width a place takes. */
#define EVENTS_SHARE 0.95
#define INTERVAL_SHARE 0.7

/* Gives the track a row. It may be hidden, or in a group that is folded. */
static void uncover_track(TlScene *scene, const TlTrackInfo *info)
{
    if (info->group) {
        TlTrackSettings *group = tl_view_edit_track(scene->view, info->group->name);
        group->hidden = group->folded = false;
    }
    tl_view_edit_track(scene->view, info->name)->hidden = false;
    tl_scene_arrange(scene);
    tl_scene_unfold_track(scene, info->trace_id, info->track);
}

static void uncover_lane(TlScene *scene, const TlTrackInfo *info, TlLaneId lane)
{
    if (tl_lane_row(scene, lane))
        return;
    if (lane.kind == TL_ROW_SPANS) {
        TlTrackSettings *settings = tl_view_edit_track(scene->view, info->name);
        scene->view->hide_spans = settings->folded = false;
        settings->deep = true;
    } else {
        scene->view->hide_states = false;
    }
    uncover_track(scene, info);
}

static bool find_span(const TlScene *scene, const TlPlace *place, TlIntervalRef *found)
{
    const TlAlignedTrace *aligned = &scene->content->whole->traces[place->trace_id];
    int64_t begin = tl_aligned_own_time(aligned, place->track, place->begin);
    TlIntervalId id = {{TL_ROW_SPANS, place->trace_id, place->track, place->depth},
                       tl_time_subtract(begin, aligned->trace->begin),
                       tl_time_subtract(place->end, place->begin)};
    return tl_interval_find(scene, id, found);
}

/* By its end, since a thread that is woken on its way off a CPU is runnable only for the rest of the wait. */
static bool find_state(const TlScene *scene, const TlPlace *place, TlIntervalRef *found)
{
    TlLaneId lane = {TL_ROW_STATES, place->trace_id, place->track, 0};
    return scene->analyses && tl_interval_near(scene, lane, tl_time_subtract(place->end, 1), found) &&
           tl_interval_range(scene, found).to == place->end;
}

static void show_time(TlScene *scene, const TlPlace *place)
{
    if (place->end <= place->begin) {
        tl_navigate_reveal_time(scene, place->begin);
        return;
    }
    TlViewport viewport = tl_viewport_of_range(place->begin, place->end);
    tl_viewport_zoom(&viewport, place->kind == TL_PLACE_EVENTS ? EVENTS_SHARE : INTERVAL_SHARE, 0.5);
    tl_navigate_jump(scene, viewport);
}

static bool select_interval(TlScene *scene, const TlTrackInfo *info, const TlPlace *place)
{
    TlIntervalRef interval;
    if (!(place->kind == TL_PLACE_SPAN ? find_span : find_state)(scene, place, &interval))
        return false;
    uncover_lane(scene, info, interval.lane);
    tl_scene_select_interval(scene, &interval);
    tl_interval_reveal(scene, &interval);
    return true;
}

void tl_place_visit(TlScene *scene, const TlTimeline *timeline, const TlPlace *found)
{
    TlPlace own = *found;
    const TlPlace *place = &own;
    bool has_track = place->kind != TL_PLACE_TIME &&
                     tl_timeline_find_track(scene->content->whole, timeline, place->trace_id, &own.track);
    const TlTrackInfo *info =
        has_track ? tl_track_list_find(scene->content->tracks, place->trace_id, place->track) : NULL;
    show_time(scene, place);
    if (info)
        tl_scene_unfold_track(scene, place->trace_id, place->track);
    if (!info || (place->kind != TL_PLACE_EVENTS && select_interval(scene, info, place)))
        return;
    TlEventRef event = {place->entry, place->trace_id, place->track};
    if (!tl_scene_row_of(scene, event))
        uncover_track(scene, info);
    if (place->kind == TL_PLACE_EVENTS)
        tl_scene_select(scene, &event);
    const TlRow *row = tl_scene_row_of(scene, event);
    if (row)
        tl_navigate_reveal_row(scene, row);
}
