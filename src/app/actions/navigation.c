/* Zooming, scrolling and stepping from event to event. */
#include "app/actions/action.h"
#include "app/session/live.h"
#include "scene/arrange.h"
#include "scene/interval.h"
#include "scene/navigate.h"

#define ZOOM_STEP 2.0
#define NEIGHBOURS_IN_VIEW 4

static void zoom(const TlActionContext *context)
{
    tl_navigate_zoom(context->scene, context->argument > 0 ? ZOOM_STEP : 1 / ZOOM_STEP,
                     tl_navigate_position_of_interest(context->scene, 0.5));
}

static void zoom_to_all(const TlActionContext *context)
{
    tl_navigate_jump(context->scene, context->scene->content->bounds);
}

/* Close enough for the event and its neighbours to have their labels. */
static void zoom_to_event(const TlActionContext *context)
{
    TlScene *scene = context->scene;
    TlEventRef next;
    bool has_next = tl_navigate_neighbour(scene, scene->selection, TL_FORWARDS, &next) ||
                    tl_navigate_neighbour(scene, scene->selection, TL_BACKWARDS, &next);
    TlViewport viewport = {tl_scene_time_of(scene, scene->selection), 0, context->view->viewport.span};
    double gap = has_next ? (double)ABS(tl_time_subtract(next.entry.time, scene->selection.entry.time))
                          : viewport.span;
    viewport.span = MIN(MAX(gap, 10) * NEIGHBOURS_IN_VIEW * 2, viewport.span);
    tl_viewport_pan(&viewport, -0.4);
    tl_navigate_jump(scene, viewport);
    tl_navigate_reveal_event(scene, scene->selection);
}

static void zoom_to_selection(const TlActionContext *context)
{
    const TlRange *range = &context->view->range;
    if (range->active)
        tl_navigate_jump(context->scene, tl_viewport_around(range->from, range->to));
    else if (context->scene->has_interval)
        tl_interval_zoom(context->scene, &context->scene->selected_interval);
    else
        zoom_to_event(context);
}

static bool has_range_or_selection(const TlActionContext *context)
{
    return context->view->range.active || context->scene->has_selection || context->scene->has_interval;
}

static void travel(const TlActionContext *context)
{
    (context->argument == TL_BACKWARDS ? tl_navigate_back : tl_navigate_forward)(context->scene);
}

static bool can_travel(const TlActionContext *context)
{
    return (context->argument == TL_BACKWARDS ? context->scene->past : context->scene->future)->len > 0;
}

static void go_to_edge(const TlActionContext *context)
{
    if (context->argument == TL_FORWARDS && tl_live_is_following(context->session)) {
        tl_live_keep_up(context->session);
        return;
    }
    const TlTimeline *whole = context->scene->content->whole;
    TlViewport viewport = {context->argument == TL_BACKWARDS ? whole->begin : whole->end, 0,
                           context->view->viewport.span};
    tl_viewport_pan(&viewport, context->argument == TL_BACKWARDS ? -0.05 : -0.95);
    tl_navigate_jump(context->scene, viewport);
}

static void scroll_to(const TlActionContext *context)
{
    tl_scene_scroll_to(context->scene, context->argument);
}

static void scroll_page(const TlActionContext *context)
{
    int page = context->scene->height - tl_scene_scroll_top(context->scene) -
               context->scene->rows->scale.track_height;
    tl_scene_scroll_to(context->scene, context->view->scroll + context->argument * MAX(page, 1));
}

static void step_along(const TlActionContext *context)
{
    if (!tl_navigate_step_along(context->scene, context->argument))
        tl_action_hint(context, _("No more events on this track"));
}

static void step_across(const TlActionContext *context)
{
    tl_navigate_step_across(context->scene, context->argument);
}

static void extend_range(const TlActionContext *context)
{
    const TlScene *scene = context->scene;
    if (!scene->has_selection && !scene->has_interval) {
        tl_action_hint(context, _("Select an event to measure from"));
        return;
    }
    int64_t time = scene->has_interval ? 0 : tl_scene_time_of(scene, scene->selection);
    TlRange added = scene->has_interval ? tl_interval_range(scene, &scene->selected_interval)
                                        : (TlRange){true, time, time};
    TlRange before = context->view->range.active ? context->view->range : added;
    context->view->range = (TlRange){true, MIN(before.from, added.from), MAX(before.to, added.to)};
    TlClock clock = tl_scene_clock(scene);
    g_autofree char *length = tl_clock_format_length(
        &clock, tl_time_subtract(context->view->range.to, context->view->range.from), true);
    tl_widget_announce(context->window->canvas, length);
}

/* Clears one thing at a time, so that the event stays selected when the range goes. */
static void clear_selection(const TlActionContext *context)
{
    if (context->view->path.active) {
        context->view->path = (TlPathRequest){0};
        return;
    }
    if (context->view->followed.key) {
        tl_followed_clear(&context->view->followed);
        return;
    }
    if (context->view->range.active) {
        context->view->range.active = false;
        return;
    }
    tl_task_cancel(&context->window->task);
    tl_scene_select(context->scene, NULL);
    tl_arrange_select_none(context->scene);
}

const TlAction tl_navigation_actions[] = {
    {"zoom-in", zoom, 1, .accelerators = "<Control>plus <Control>equal <Control>KP_Add",
     .only_navigates = true},
    {"zoom-out", zoom, -1, .accelerators = "<Control>minus <Control>KP_Subtract", .only_navigates = true},
    {"zoom-to-all", zoom_to_all, .accelerators = "<Control>0 <Control>KP_0", .only_navigates = true},
    {"zoom-to-event", zoom_to_event, .is_enabled = tl_action_has_selection, .only_navigates = true},
    {"zoom-to-selection", zoom_to_selection, .is_enabled = has_range_or_selection, .only_navigates = true},
    {"go-back", travel, TL_BACKWARDS, .accelerators = "<Alt>Left", .is_enabled = can_travel,
     .only_navigates = true},
    {"go-forward", travel, TL_FORWARDS, .accelerators = "<Alt>Right", .is_enabled = can_travel,
     .only_navigates = true},
    {"go-to-start", go_to_edge, .argument = TL_BACKWARDS, .only_navigates = true},
    {"go-to-end", go_to_edge, .argument = TL_FORWARDS, .only_navigates = true},
    {"scroll-to-top", scroll_to, .argument = 0, .only_navigates = true},
    {"scroll-to-bottom", scroll_to, .argument = INT_MAX, .only_navigates = true},
    {"page-up", scroll_page, .argument = -1, .only_navigates = true},
    {"page-down", scroll_page, .argument = 1, .only_navigates = true},
    {"previous-event", step_along, .argument = TL_BACKWARDS, .only_navigates = true},
    {"next-event", step_along, .argument = TL_FORWARDS, .only_navigates = true},
    {"event-above", step_across, .argument = TL_BACKWARDS, .only_navigates = true},
    {"event-below", step_across, .argument = TL_FORWARDS, .only_navigates = true},
    {"extend-range", extend_range, .argument = 0, .only_navigates = true},
    {"clear-selection", clear_selection, .argument = 0},
    {0},
};
