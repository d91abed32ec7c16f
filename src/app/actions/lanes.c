/* Spans, scheduling and counters. */
#include "app/actions/action.h"
#include "app/dialogs/rules-dialog.h"
#include "app/pages/query/page.h"
#include "model/record/event-key.h"
#include "scene/arrange.h"
#include "scene/navigate.h"
#include "scene/path.h"
#include "scene/row-kind.h"
#include "scene/span-flows.h"
#include "scene/wake-chain.h"

static void flip_shown(const TlActionContext *context)
{
    *tl_action_view_flag(context) = !*tl_action_view_flag(context);
    tl_scene_arrange(context->scene);
}

static GVariant *shown_state(const TlActionContext *context)
{
    return g_variant_new_boolean(!*tl_action_view_flag(context));
}

static void fold_spans(const TlActionContext *context)
{
    g_autoptr(GPtrArray) rows = tl_session_target_rows(context->session);
    for (guint i = 0; i < rows->len; i++) {
        const TlRow *row = rows->pdata[i];
        if (row->has_spans)
            tl_view_edit_track(context->view, row->name)->folded ^= true;
    }
    tl_scene_arrange(context->scene);
}

static const TlRow *note_of_deeper_lanes(const TlActionContext *context)
{
    const TlRows *rows = context->scene->rows;
    const char *focus = tl_session_focus(context->session)->row;
    for (const TlRow *row = rows->rows; focus && row < rows->rows + rows->n_rows; row++) {
        if (tl_row_class(row->lane.kind)->label_click == TL_LABEL_SHOWS_DEEPER_LANES &&
            g_str_equal(row->name, focus))
            return row;
    }
    return NULL;
}

static bool has_deeper_lanes(const TlActionContext *context)
{
    return note_of_deeper_lanes(context) != NULL;
}

static void show_deeper_lanes(const TlActionContext *context)
{
    const TlRow *note = note_of_deeper_lanes(context);
    if (note)
        tl_arrange_click_lanes(context->scene, note, 0);
}

static void pin_lanes(const TlActionContext *context)
{
    tl_view_edit_track(context->view, tl_action_text(context))->pinned ^= true;
    tl_scene_arrange(context->scene);
}

static void zoom_to_interval(const TlActionContext *context)
{
    tl_interval_zoom(context->scene, &context->scene->selected_interval);
}

static void select_interval_range(const TlActionContext *context)
{
    context->view->range = tl_interval_range(context->scene, &context->scene->selected_interval);
}

static void step_into_lane(const TlActionContext *context)
{
    tl_navigate_step_into_lane(context->scene, context->argument);
}

static bool has_interval(const TlActionContext *context)
{
    return context->scene->has_interval;
}

/* The argument says whether it goes forwards. */
static void follow_flow(const TlActionContext *context)
{
    if (!context->scene->has_selection && !context->scene->has_interval)
        tl_action_hint(context, _("Select an event or a span first"));
    else if (!tl_scene_follow_flow(context->scene, context->argument))
        tl_action_hint(context,
                       context->argument ? _("No flow leaves from here") : _("No flow arrives here"));
}

/* One key goes back to the cause, whether that is a wake-up or a flow. */
static void follow_back(const TlActionContext *context)
{
    const TlScene *scene = context->scene;
    if (tl_scene_has_flows(scene) &&
        !(scene->has_interval && tl_row_class(scene->selected_interval.lane.kind)->thread))
        follow_flow(context);
    else if (!scene->has_interval)
        tl_action_hint(context, _("Select a slice of a CPU or a state of a thread first"));
    else if (!tl_wake_chain_follow(context->scene))
        tl_action_hint(context, tl_wake_chain_explain_end(context->scene));
}

static void show_path(const TlActionContext *context)
{
    g_autoptr(GPtrArray) rows = tl_session_target_rows(context->session);
    const char *hint = tl_scene_ask_for_path(context->scene, rows->len == 1 ? rows->pdata[0] : NULL);
    if (!hint) {
        tl_followed_clear(&context->view->followed);
        tl_window_show_page(context->window, "details");
        gtk_widget_grab_focus(context->window->canvas);
        return;
    }
    /* How to record takes longer to read than a hint stays. */
    const TlAnalyses *analyses = context->scene->analyses;
    bool is_of_trace = analyses && tl_critical_path_obstacle(analyses->traces[0].sched);
    tl_session_say(context->session, is_of_trace ? TL_MESSAGE_WARNING : TL_MESSAGE_HINT, "%s", hint);
}

static void drop_path(const TlActionContext *context)
{
    context->view->path = (TlPathRequest){0};
    gtk_widget_grab_focus(context->window->canvas);
}

static void begin_span(const TlActionContext *context)
{
    tl_session_pick(context->session, TL_PICK_SPAN_BEGIN, &context->view->selection);
    tl_action_hint(context, _("Now right-click the event that ends the span"));
}

static bool can_end_span(const TlActionContext *context)
{
    return context->scene->has_selection && tl_session_picked(context->session, TL_PICK_SPAN_BEGIN);
}

/* The parameter is the field that must match, or empty. */
static void end_span(const TlActionContext *context)
{
    TlEventRef begin;
    bool found = tl_content_find(context->scene->content,
                                 *tl_session_picked(context->session, TL_PICK_SPAN_BEGIN), &begin);
    tl_session_pick(context->session, TL_PICK_SPAN_BEGIN, NULL);
    if (!found)
        return;
    const char *field = tl_action_text(context);
    TlSpanRule rule = {(char *)tl_action_type_name(context, begin),
                       (char *)tl_action_type_name(context, context->scene->selection),
                       *field ? (char *)field : NULL, NULL};
    tl_rules_add_span(&context->view->rules, &rule);
    context->view->hide_spans = false;
    tl_session_say(context->session, TL_MESSAGE_HINT, _("Each %s now begins a span that %s ends"),
                   rule.begin_type, rule.end_type);
}

/* Names the spans of each rule that begins with the selected event's type. An automatic pair gets a rule. */
static void name_spans(const TlActionContext *context)
{
    const TlScene *scene = context->scene;
    const TlEventRef event = scene->selection;
    const TlTrace *trace = scene->content->whole->traces[event.trace_id].trace;
    const char *field = tl_event_key_shorten(tl_action_text(context));
    TlRules *rules = &context->view->rules;
    bool has_rule = false;
    uint16_t type = 0;
    for (guint i = 0; i < rules->spans->len; i++) {
        TlSpanRule *rule = rules->spans->pdata[i];
        if (tl_trace_find_type(trace, rule->begin_type, &type) && type == event.entry.type) {
            tl_view_set_text(&rule->name_field, field);
            has_rule = true;
        }
    }
    if (has_rule)
        return;
    const TlSpans *spans = scene->analyses ? scene->analyses->traces[event.trace_id].spans : NULL;
    if (spans && tl_spans_find_end_type(spans, event.entry.type, &type))
        tl_rules_add_span(rules, &(TlSpanRule){(char *)tl_action_type_name(context, event),
                                               (char *)trace->types[type].name, NULL, (char *)field});
    else
        tl_action_hint(
            context,
            _("This needs a span rule that begins with this event. Statistics can be split without one"));
}

/* The argument says whether the counter is of the selected event's track alone. */
static void plot(const TlActionContext *context)
{
    TlScene *scene = context->scene;
    const TlTrackInfo *track =
        tl_track_list_find(scene->content->tracks, scene->selection.trace_id, scene->selection.track);
    TlCounterRule rule = {(char *)tl_action_type_name(context, scene->selection),
                          (char *)tl_event_key_shorten(tl_action_text(context)),
                          context->argument && track ? (char *)track->name : NULL};
    tl_rules_add_counter(&context->view->rules, &rule);
    if (!rule.track)
        tl_scene_scroll_to(scene, 0);
}

static void remove_counter(const TlActionContext *context)
{
    const TlAnalyses *analyses = context->scene->analyses;
    guint32 number = g_variant_get_uint32(context->parameter);
    if (!analyses || number >= analyses->n_plots)
        return;
    tl_rules_remove_counter(&context->view->rules, analyses->plots[number].rule);
}

static void remove_query_track(const TlActionContext *context)
{
    guint32 number = g_variant_get_uint32(context->parameter);
    if (number < context->view->query_tracks->len)
        g_ptr_array_remove_index(context->view->query_tracks, number);
}

static void show_query(const TlActionContext *context)
{
    guint32 number = g_variant_get_uint32(context->parameter);
    if (number >= context->view->query_tracks->len)
        return;
    tl_window_show_page(context->window, "query");
    tl_query_page_run(tl_window_page(context->window, "query"), context->view->query_tracks->pdata[number]);
}

static void edit_rules(const TlActionContext *context)
{
    tl_rules_dialog_show(GTK_WINDOW(context->window), context->session);
}

const TlAction tl_lane_actions[] = {
    {"show-spans", flip_shown, offsetof(TlView, hide_spans), .state = shown_state},
    {"show-cpus", flip_shown, offsetof(TlView, hide_cpus), .state = shown_state},
    {"show-states", flip_shown, offsetof(TlView, hide_states), .state = shown_state},
    {"show-stacks", flip_shown, offsetof(TlView, hide_stacks), .state = shown_state},
    {"fold-spans", fold_spans, .argument = 0},
    {"show-deeper-lanes", show_deeper_lanes, .is_enabled = has_deeper_lanes},
    {"pin-lanes", pin_lanes, .parameter_type = "s"},
    {"zoom-to-interval", zoom_to_interval, .is_enabled = has_interval, .only_navigates = true},
    {"select-interval-range", select_interval_range, .is_enabled = has_interval, .only_navigates = true},
    {"lane-above", step_into_lane, .argument = TL_BACKWARDS, .only_navigates = true},
    {"lane-below", step_into_lane, .argument = TL_FORWARDS, .only_navigates = true},
    {"follow-back", follow_back, .only_navigates = true},
    {"follow-flow", follow_flow, true, .only_navigates = true},
    {"critical-path", show_path, .argument = 0},
    {"drop-path", drop_path, .argument = 0},
    {"begin-span", begin_span, .is_enabled = tl_action_has_selection},
    {"end-span", end_span, .parameter_type = "s", .is_enabled = can_end_span},
    {"name-spans", name_spans, .parameter_type = "s", .is_enabled = tl_action_has_selection},
    {"plot-track", plot, true, "s", .is_enabled = tl_action_has_selection},
    {"plot-all", plot, false, "s", .is_enabled = tl_action_has_selection},
    {"remove-counter", remove_counter, .parameter_type = "u"},
    {"remove-query-track", remove_query_track, .parameter_type = "u"},
    {"show-query", show_query, .parameter_type = "u"},
    {"edit-rules", edit_rules, .accelerators = "<Control><Shift>r"},
    {0},
};
