#include "scene/scene.h"

#include "scene/interval.h"
#include "scene/path.h"
#include "scene/row-heights.h"
#include "scene/row-kind.h"
#include "scene/track-order.h"
#include "scene/trail.h"

#define LEAST_LABEL_WIDTH 60
#define USUAL_LABEL_WIDTH 130
#define MOST_FITTING_LABEL_WIDTH 340

TlScene *tl_scene_new(TlView *view, TlContent *content, int width, int height)
{
    return tl_scene_new_ranked(view, content, NULL, width, height);
}

TlScene *tl_scene_new_ranked(TlView *view, TlContent *content, TlRanking *ranking, int width, int height)
{
    TlScene *scene = g_new0(TlScene, 1);
    scene->offered = ranking;
    scene->view = view;
    scene->first_scroll = view->scroll;
    scene->width = width;
    scene->height = height;
    scene->pins = g_array_new(FALSE, FALSE, sizeof(TlScenePin));
    scene->past = g_array_new(FALSE, FALSE, sizeof(TlViewport));
    scene->future = g_array_new(FALSE, FALSE, sizeof(TlViewport));
    scene->decoders = g_ptr_array_new_with_free_func((GDestroyNotify)tl_decoder_free);
    tl_scene_set_content(scene, content);
    return scene;
}

void tl_scene_free(TlScene *scene)
{
    g_ptr_array_unref(scene->decoders);
    g_array_unref(scene->future);
    g_array_unref(scene->past);
    g_array_unref(scene->pins);
    tl_rows_free(scene->rows);
    g_ptr_array_unref(scene->ordered);
    g_clear_pointer(&scene->path, tl_critical_path_unref);
    g_clear_pointer(&scene->trail, tl_trail_unref);
    g_clear_pointer(&scene->trail_events, tl_sequence_free);
    tl_ranking_free(scene->ranking);
    g_clear_pointer(&scene->offered, tl_ranking_free);
    g_clear_pointer(&scene->analyses, tl_analyses_unref);
    tl_content_unref(scene->content);
    tl_view_free(scene->view);
    g_free(scene);
}

static void confine_viewport(TlScene *scene)
{
    TlView *view = scene->view;
    const TlViewport *bounds = &scene->content->bounds;
    if (!view->has_viewport)
        view->viewport = *bounds;
    tl_viewport_confine(&view->viewport, bounds);
    view->has_viewport = !tl_viewport_equal(&view->viewport, bounds);
}

/* For the same tracks: whether one has another title, or has been moved in time where none was. */
static bool changes_labels(const TlContent *content, const TlContent *next)
{
    for (size_t i = 0; i < next->whole->n_traces; i++) {
        const TlAlignedTrace *before = &content->whole->traces[i];
        const TlAlignedTrace *after = &next->whole->traces[i];
        if (!tl_titles_equal(before->titles, after->titles) || !before->slews != !after->slews ||
            before->shift != after->shift)
            return true;
    }
    return false;
}

/* Other events on the same tracks, as after a search, move no row unless the view goes by the events. */
static bool keeps_rows(const TlScene *scene, const TlContent *next)
{
    const TlContent *content = scene->content;
    return content && content != next && content->tracks == next->tracks && !scene->view->hide_idle &&
           (scene->rows->n_quiet == 0 || scene->view->show_quiet) &&
           scene->view->sort != TL_SORT_FIRST_EVENT && !changes_labels(content, next) &&
           (!scene->analyses || tl_analyses_fit(scene->analyses, next->whole));
}

void tl_scene_set_content(TlScene *scene, TlContent *content)
{
    bool has_rows = keeps_rows(scene, content);
    g_autoptr(TlContent) earlier = scene->content;
    scene->content = tl_content_ref(content);
    if (scene->analyses && !tl_analyses_fit(scene->analyses, content->whole)) {
        g_clear_pointer(&scene->analyses, tl_analyses_unref);
        scene->has_interval = false;
    }
    if (!earlier || earlier->tracks != content->tracks || changes_labels(earlier, content))
        scene->fitting_label_width = 0;
    if (!earlier || earlier->tracks != content->tracks) {
        g_ptr_array_set_size(scene->decoders, 0);
        for (size_t i = 0; i < content->whole->n_traces; i++)
            g_ptr_array_add(scene->decoders, tl_decoder_new(content->whole->traces[i].trace));
        tl_scene_find_events(scene);
    }
    confine_viewport(scene);
    if (!earlier || earlier->tracks != content->tracks) {
        scene->is_in_use = false;
        tl_scene_rank(scene);
    } else if (has_rows)
        tl_scene_resize(scene, scene->width, scene->height);
    else
        tl_scene_reorder(scene);
}

static int furthest_scroll(const TlScene *scene)
{
    return MAX(scene->rows->scrolling_height - (scene->height - tl_scene_scroll_top(scene)), 0);
}

/* The track at the top stays there, however many lanes come or go above it. */
static void arrange_in_place(TlScene *scene)
{
    int scroll = scene->view->scroll;
    size_t top = tl_rows_find(scene->rows, scroll);
    while (top > 0 && top < scene->rows->n_rows && scene->rows->rows[top].is_attached)
        top--;
    const TlRow *row = scroll > 0 && top < scene->rows->n_rows ? &scene->rows->rows[top] : NULL;
    const char *name = row && row->n_tracks > 0 ? row->name : NULL;
    int offset = row ? scroll - row->y : 0;
    if (scene->is_in_use)
        tl_scene_arrange(scene);
    else
        tl_scene_rank(scene);
    for (row = scene->rows->rows; name && row < scene->rows->rows + scene->rows->n_rows; row++) {
        if (row->name == name && !row->is_attached)
            tl_scene_scroll_to(scene, row->y + offset);
    }
}

void tl_scene_set_analyses(TlScene *scene, TlAnalyses *analyses)
{
    if (!tl_analyses_fit(analyses, scene->content->whole))
        return;
    G_GNUC_UNUSED g_autoptr(TlAnalyses) earlier = scene->analyses;
    scene->analyses = tl_analyses_ref(analyses);
    if (!earlier)
        scene->fitting_label_width = 0;
    if (!tl_ranking_is_of(scene->ranking, scene->content, analyses))
        tl_ranking_outdate(scene->ranking);

    tl_scene_find_events(scene);
    int first_scroll = scene->first_scroll;
    bool is_unmoved = first_scroll > 0 &&
                      (scene->view->scroll == first_scroll || scene->view->scroll >= furthest_scroll(scene));
    scene->first_scroll = 0;
    arrange_in_place(scene);
    if (is_unmoved)
        tl_scene_scroll_to(scene, first_scroll);
}

void tl_scene_resize(TlScene *scene, int width, int height)
{
    scene->width = width;
    scene->height = height;
    tl_rows_fit(scene->rows, scene->view, &scene->content->bounds, height - TL_TRACKS_TOP);
    tl_scene_scroll_to(scene, scene->view->scroll);
}

void tl_scene_offer_ranking(TlScene *scene, TlRanking *ranking)
{
    if (!ranking)
        return;
    g_clear_pointer(&scene->offered, tl_ranking_free);
    scene->offered = ranking;
}

void tl_scene_rank(TlScene *scene)
{
    if (!tl_ranking_is_of(scene->ranking, scene->content, scene->analyses)) {
        g_clear_pointer(&scene->ranking, tl_ranking_free);
        scene->ranking = tl_ranking_is_of(scene->offered, scene->content, scene->analyses)
                             ? g_steal_pointer(&scene->offered)
                             : tl_ranking_new(scene->content, scene->analyses);
    }
    tl_scene_reorder(scene);
}

void tl_scene_unfold_track(TlScene *scene, uint32_t trace_id, uint32_t track)
{
    const TlTrackList *list = scene->content->tracks;
    const TlTrackInfo *info = tl_track_list_find(list, trace_id, track);
    if (!info || !scene->rows->is_in_fold[info - list->tracks] ||
        scene->rows->row_of_track[info - list->tracks] != UINT32_MAX)
        return;
    scene->view->show_quiet = true;
    tl_scene_arrange(scene);
}

void tl_scene_reorder(TlScene *scene)
{
    g_clear_pointer(&scene->ordered, g_ptr_array_unref);
    scene->ordered = tl_tracks_in_order(scene->content, scene->view, scene->ranking);
    tl_scene_arrange(scene);
}

void tl_scene_arrange(TlScene *scene)
{
    g_clear_pointer(&scene->rows, tl_rows_free);
    scene->rows = tl_rows_new(scene->content, scene->analyses, scene->view, scene->ranking, scene->ordered,
                              tl_scene_path(scene), tl_scene_trail(scene));
    tl_scene_resize(scene, scene->width, scene->height);
}

void tl_scene_find_events(TlScene *scene)
{
    const TlView *view = scene->view;
    scene->has_selection =
        view->has_selection && tl_content_find(scene->content, view->selection, &scene->selection);
    scene->has_interval =
        view->has_interval && tl_interval_find(scene, view->selected_interval, &scene->selected_interval);
    g_array_set_size(scene->pins, 0);
    for (guint i = 0; i < view->pins->len; i++) {
        const TlPin *pin = &g_array_index(view->pins, TlPin, i);
        TlScenePin found = {.offset = pin->offset};
        if (tl_content_find(scene->content, pin->event, &found.event))
            g_array_append_val(scene->pins, found);
    }
}

/* The row that the user looks at: under the pointer, or else the selected one, or else the first in view. */
static const TlRow *held_row(const TlScene *scene)
{
    const TlRow *row = scene->held_y > 0      ? tl_scene_row_at(scene, scene->held_y)
                       : scene->has_interval  ? tl_lane_row(scene, scene->selected_interval.lane)
                       : scene->has_selection ? tl_scene_row_of(scene, scene->selection)
                                              : NULL;
    int top = tl_scene_scroll_top(scene);
    if (row && !row->is_pinned && tl_scene_row_top(scene, row) >= top &&
        tl_scene_row_top(scene, row) < scene->height)
        return row;
    return tl_scene_row_at(scene, top);
}

static void fit_to_zoom(TlScene *scene)
{
    const TlRow *row = held_row(scene);
    int top = row ? tl_scene_row_top(scene, row) : 0;
    tl_scene_resize(scene, scene->width, scene->height);
    if (row)
        tl_scene_scroll_to(scene, scene->view->scroll + tl_scene_row_top(scene, row) - top);
}

void tl_scene_set_viewport(TlScene *scene, TlViewport viewport)
{
    int step = tl_zoom_step(&scene->view->viewport, &scene->content->bounds);
    scene->view->viewport = viewport;
    scene->view->has_viewport = true;
    confine_viewport(scene);
    if (scene->view->hide_idle)
        tl_scene_arrange(scene);
    else if (step != tl_zoom_step(&scene->view->viewport, &scene->content->bounds))
        fit_to_zoom(scene);
    scene->held_y = 0;
}

void tl_scene_scroll_to(TlScene *scene, int scroll)
{
    int most = furthest_scroll(scene);
    scene->view->scroll = CLAMP(scroll, 0, most);
}

void tl_scene_select(TlScene *scene, const TlEventRef *event)
{
    scene->has_interval = scene->view->has_interval = false;
    scene->has_selection = scene->view->has_selection = event != NULL;
    if (event) {
        scene->selection = *event;
        scene->view->selection = tl_content_id_of(scene->content, *event);
    } else {
        tl_view_select_function(scene->view, NULL, NULL);
    }
}

void tl_scene_select_interval(TlScene *scene, const TlIntervalRef *ref)
{
    tl_scene_select(scene, NULL);
    scene->has_interval = scene->view->has_interval = true;
    scene->selected_interval = *ref;
    scene->view->selected_interval = tl_interval_id_of(scene, ref);
    const TlRowClass *class = tl_row_class(ref->lane.kind);
    const TlFunction *function = class->function ? class->function(scene->analyses, ref) : NULL;
    if (function)
        tl_view_select_function(scene->view, function->name, function->module);
}

void tl_scene_toggle_pin(TlScene *scene, TlEventRef event)
{
    tl_view_toggle_pin(scene->view, tl_content_id_of(scene->content, event));
    tl_scene_find_events(scene);
}

void tl_scene_move_pin(TlScene *scene, TlEventRef event, TlPinOffset offset)
{
    TlPin *pin = tl_view_find_pin(scene->view, tl_content_id_of(scene->content, event));
    if (pin)
        pin->offset = offset;
    tl_scene_find_events(scene);
}

int tl_scene_left(const TlScene *scene)
{
    if (scene->view->label_width > 0)
        return MIN(MAX(scene->view->label_width, LEAST_LABEL_WIDTH), scene->width * 2 / 3);
    return MIN(CLAMP(scene->fitting_label_width, USUAL_LABEL_WIDTH, MOST_FITTING_LABEL_WIDTH),
               scene->width * 3 / 10);
}

int tl_scene_scroll_top(const TlScene *scene)
{
    int room = MAX(scene->height - TL_TRACKS_TOP, 0);
    return TL_TRACKS_TOP +
           MIN(scene->rows->pinned_height, MAX(room * 2 / 3, room - scene->rows->scrolling_height));
}

double tl_scene_position_at(const TlScene *scene, double x)
{
    int left = tl_scene_left(scene);
    return (x - left) / MAX(scene->width - left, 1);
}

int64_t tl_scene_time_at(const TlScene *scene, double x)
{
    return tl_viewport_time_at(&scene->view->viewport, tl_scene_position_at(scene, x));
}

double tl_scene_x_of(const TlScene *scene, int64_t time)
{
    int left = tl_scene_left(scene);
    double position = tl_viewport_position_of(&scene->view->viewport, time);
    return left + CLAMP(position, -4, 5) * (scene->width - left);
}

int tl_scene_row_top(const TlScene *scene, const TlRow *row)
{
    return row->y + (row->is_pinned ? TL_TRACKS_TOP : tl_scene_scroll_top(scene) - scene->view->scroll);
}

const TlRow *tl_scene_row_at(const TlScene *scene, double y)
{
    const TlRows *rows = scene->rows;
    if (y < TL_TRACKS_TOP)
        return NULL;
    size_t at = 0;
    if (y >= tl_scene_scroll_top(scene)) {
        at = tl_rows_find(rows, (int)y - tl_scene_scroll_top(scene) + scene->view->scroll);
    } else {
        while (TL_TRACKS_TOP + rows->rows[at].y + rows->rows[at].height <= y)
            at++;
    }
    return at < rows->n_rows ? &rows->rows[at] : NULL;
}

const TlRow *tl_scene_row_of(const TlScene *scene, TlEventRef event)
{
    const TlTrackList *list = scene->content->tracks;
    const TlTrackInfo *info = tl_track_list_find(list, event.trace_id, event.track);
    uint32_t row = info ? scene->rows->row_of_track[info - list->tracks] : UINT32_MAX;
    return row != UINT32_MAX ? &scene->rows->rows[row] : NULL;
}

int64_t tl_scene_time_of(const TlScene *scene, TlEventRef event)
{
    return tl_timeline_time_of(scene->content->whole, event);
}

static const TlAlignedTrace *trace_with_wall_clock(const TlTimeline *timeline)
{
    for (const TlAlignedTrace *aligned = timeline->traces; aligned < timeline->traces + timeline->n_traces;
         aligned++) {
        if (aligned->trace->has_wall_clock)
            return aligned;
    }
    return NULL;
}

bool tl_scene_has_wall_clock(const TlScene *scene)
{
    return trace_with_wall_clock(scene->content->whole) != NULL;
}

TlClock tl_scene_clock(const TlScene *scene)
{
    const TlTimeline *timeline = scene->content->whole;
    const TlAlignedTrace *wall = trace_with_wall_clock(timeline);
    TlTimeMode mode = scene->view->time_mode;
    if (!timeline->timed)
        return (TlClock){TL_CLOCK_ORDINAL, timeline->begin};
    if (mode == TL_TIMES_WALL_CLOCK && wall)
        return (TlClock){TL_CLOCK_WALL, tl_time_subtract(wall->shift, wall->trace->wall_clock_offset)};
    if (mode == TL_TIMES_TRACE_CLOCK)
        return (TlClock){TL_CLOCK_ELAPSED, timeline->traces[0].shift};
    return (TlClock){TL_CLOCK_ELAPSED,
                     mode == TL_TIMES_FROM_MARKER ? scene->view->time_zero : tl_timeline_start(timeline)};
}

const TlEvent *tl_scene_decode(const TlScene *scene, TlEventRef event, TlDecodeParts parts)
{
    return tl_decoder_decode(scene->decoders->pdata[event.trace_id], event.entry, parts);
}
