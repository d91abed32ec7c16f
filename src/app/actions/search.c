/* Finding events: by filter, as anomalies, and by the longest gap between them. */
#include "analysis/filter/filter.h"
#include "analysis/gaps.h"
#include "app/actions/prompt.h"
#include "app/bars/bars.h"
#include "base/error.h"
#include "scene/arrange.h"
#include "scene/interval.h"
#include "scene/navigate.h"
#include "scene/rows/span-matches.h"
#include "scene/table-cells.h"

#include <math.h>

static void open_search(const TlActionContext *context)
{
    tl_search_bar_open(tl_window_search_bar(context->window));
}

static void step_now(const TlActionContext *context, TlDirection direction)
{
    if (!context->scene->content->matches)
        open_search(context);
    else if (!tl_scene_step_matching_span(context->scene, direction == TL_FORWARDS) &&
             !tl_navigate_step_match(context->scene, direction))
        tl_action_hint(context, context->scene->content->missing_key ? context->scene->content->missing_key
                                                                     : _("No matches"));
    else if (context->scene->has_interval &&
             !tl_lane_row(context->scene, context->scene->selected_interval.lane))
        tl_action_hint(context, _("This match is in a lane that is not shown"));
    else if (!context->scene->has_interval && !tl_scene_row_of(context->scene, context->scene->selection))
        tl_action_hint(context, _("This match is on a hidden track"));
}

static void step_when_built(TlWindow *window, TlChange change)
{
    if (!(change & TL_CHANGE_STATE) || tl_session_is_building(window->session))
        return;
    g_signal_handlers_disconnect_by_func(window->session, step_when_built, window);
    g_auto(TlEdit) edit = tl_session_navigate(window->session);
    TlActionContext context = tl_action_context(window, &edit);
    if (context.scene->content->matches && change & TL_CHANGE_CONTENT)
        step_now(&context, window->step_direction);
}

/* If the search is still running, the step is taken when it ends. */
static void step_match(const TlActionContext *context)
{
    if (!tl_session_is_building(context->session)) {
        step_now(context, context->argument);
        return;
    }
    context->window->step_direction = context->argument;
    g_signal_handlers_disconnect_by_func(context->session, step_when_built, context->window);
    tl_session_observe(context->session, (TlChangedFunc)step_when_built, context->window);
}

static void toggle_only_matches(const TlActionContext *context)
{
    context->view->only_matches = !context->view->only_matches;
}

static GVariant *only_matches_state(const TlActionContext *context)
{
    return g_variant_new_boolean(context->view->only_matches);
}

/* Uses a nested edit, so that the search has started when this returns. */
static void search_for(const TlActionContext *context, const char *filter, bool only_matches)
{
    g_auto(TlEdit) edit = tl_session_edit(context->session);
    tl_view_set_text(&edit.view->filter, filter);
    tl_view_set_text(&edit.view->anomalies.name, NULL);
    edit.view->only_matches = only_matches;
    gtk_widget_grab_focus(context->window->canvas);
}

static void show_only(const TlActionContext *context)
{
    search_for(context, tl_action_text(context), true);
}

static void find_next(const TlActionContext *context)
{
    search_for(context, tl_action_text(context), false);
    step_match(context);
}

static const char *selected_name(const TlActionContext *context)
{
    return tl_action_type_name(context, context->scene->selection);
}

static void find_same_type(const TlActionContext *context)
{
    g_autoptr(GString) filter = g_string_new(NULL);
    TlValue name = tl_value_text(NULL, selected_name(context), SIZE_MAX);
    tl_filter_append_equality(filter, "name", &name);
    search_for(context, filter->str, false);
    step_match(context);
}

static void hide_type(const TlActionContext *context)
{
    tl_view_show_type(context->view, selected_name(context), false);
}

static void take_anomaly_search(const TlActionContext *context, const char *const *answers, GError **error)
{
    char *end = NULL;
    double deviations = g_strtod(answers[2], &end);
    if (end == answers[2] || *end || !isfinite(deviations) || deviations < 0 || !*answers[0] ||
        !*answers[1]) {
        g_set_error(error, TL_ERROR, TL_ERROR_USAGE,
                    _("Give an event type, a field and a number such as 2.5."));
        return;
    }
    g_auto(TlEdit) edit = tl_session_edit(context->session);
    tl_view_set_text(&edit.view->filter, NULL);
    tl_view_set_text(&edit.view->anomalies.name, answers[0]);
    tl_view_set_text(&edit.view->anomalies.field, answers[1]);
    edit.view->anomalies.deviations = deviations;
    tl_edit_end(&edit);
    gtk_widget_grab_focus(context->window->canvas);
    step_match(context);
}

/* As in g2: the datum, or else the first argument. */
static const char *first_number(const TlEvent *event)
{
    if (tl_event_find_field(event, "datum"))
        return "datum";
    for (uint32_t i = 0; event->fields.kind == TL_VALUE_STRUCT && i < event->fields.length; i++) {
        TlValueKind kind = event->fields.items[i].kind;
        if (kind == TL_VALUE_INT || kind == TL_VALUE_UINT || kind == TL_VALUE_REAL)
            return event->fields.items[i].name;
    }
    return "";
}

static void find_anomalies(const TlActionContext *context)
{
    const char *field = tl_table_column_title(tl_action_text(context));
    if (!*field)
        field = first_number(
            tl_scene_decode(context->scene, context->scene->selection, TL_DECODE_FIELDS | TL_DECODE_NO_WAIT));
    double deviations =
        context->view->anomalies.field ? context->view->anomalies.deviations : TL_DEFAULT_ANOMALY_DEVIATIONS;
    g_autofree char *threshold = g_strdup_printf("%g", deviations);
    tl_prompt_show(context, &(TlPrompt){_("Find Anomalies"),
                                        _("Finds the events whose field lies more than this many standard "
                                          "deviations above its mean on their "
                                          "track. The tooltip of a track's label then gives its figures."),
                                        _("_Find"),
                                        (const char *[]){_("Event type"), _("Field"), _("Deviations"), NULL},
                                        (const char *[]){selected_name(context), field, threshold},
                                        take_anomaly_search, NULL});
}

typedef struct {
    TlContent *content;
    GPtrArray *tracks;
    TlGap longest;
} GapSearch;

static void *run_gap_search(void *input, TlProgress *progress, GError **error)
{
    GapSearch *search = input;
    for (guint i = 0; i < search->tracks->len; i++) {
        const TlTrackInfo *info = search->tracks->pdata[i];
        TlGap gap;
        if (!tl_gap_find_longest(search->content->shown, info->trace_id, info->track, INT64_MIN, INT64_MAX,
                                 &gap, progress, error))
            return NULL;
        if (gap.found && (!search->longest.found || gap.length > search->longest.length))
            search->longest = gap;
    }
    return search;
}

static void finish_gap_search(void *owner, void *result, const GError *error G_GNUC_UNUSED)
{
    TlSession *session = ((TlWindow *)owner)->session;
    g_auto(TlEdit) edit = tl_session_navigate(session);
    TlScene *scene = edit.scene;
    GapSearch *search = result;
    tl_window_show_state(owner);
    if (!search || !search->longest.found ||
        !tl_timeline_find_track(scene->content->whole, search->content->whole, search->longest.after.trace_id,
                                &search->longest.after.track)) {
        tl_session_say(session, TL_MESSAGE_HINT, _("A gap needs two events on one track"));
        return;
    }
    TlGap *gap = &search->longest;
    gap->before.track = gap->after.track;
    TlMarker stretch = {tl_scene_time_of(scene, gap->before), tl_scene_time_of(scene, gap->after), NULL};
    scene->view->range = (TlRange){true, stretch.begin, stretch.end};
    tl_scene_select(scene, &gap->after);
    tl_navigate_reveal_marker(scene, &stretch);
    tl_navigate_reveal_event(scene, gap->after);
    tl_edit_end(&edit);
    TlClock clock = tl_scene_clock(scene);
    g_autofree char *length = tl_clock_format_length(&clock, gap->length, false);
    tl_session_say(session, TL_MESSAGE_HINT, _("The longest gap is %s, on %s. Press M to mark it."), length,
                   tl_timeline_track_name(scene->content->whole, gap->after));
}

static void free_gap_search(void *input)
{
    GapSearch *search = input;
    g_ptr_array_unref(search->tracks);
    tl_content_unref(search->content);
    g_free(search);
}

/* With no track chosen, it looks at every track that is shown. */
static void find_longest_gap(const TlActionContext *context)
{
    static const TlTaskClass task_class = {run_gap_search, finish_gap_search, free_gap_search, NULL};
    g_autoptr(GPtrArray) rows = tl_session_target_rows(context->session);
    for (size_t i = rows->len ? SIZE_MAX : 0; i < context->scene->rows->n_rows; i++)
        g_ptr_array_add(rows, &context->scene->rows->rows[i]);
    GapSearch *search = g_new0(GapSearch, 1);
    search->content = tl_content_ref(context->scene->content);
    search->tracks = tl_arrange_tracks_of_rows(rows);
    tl_action_start_task(context, &task_class, search);
}

static void change_columns(const TlActionContext *context)
{
    GPtrArray *columns = context->view->columns;
    guint at = 0;
    if (g_ptr_array_find_with_equal_func(columns, tl_action_text(context), g_str_equal, &at))
        g_ptr_array_remove_index(columns, at);
    if (context->argument)
        g_ptr_array_add(columns, g_strdup(tl_action_text(context)));
    tl_window_show_page(context->window, "events");
}

static void break_down(const TlActionContext *context)
{
    tl_view_set_text(context->argument ? &context->view->per : &context->view->split_by,
                     tl_action_text(context));
    tl_window_show_page(context->window, "statistics");
}

/* Selects an event, and then activates an action that starts from the selection. */
static void act_on_event(const TlActionContext *context)
{
    guint32 trace_id = 0;
    gint64 time = 0;
    guint64 locator = 0;
    const char *action = NULL;
    const char *text = NULL;
    g_variant_get(context->parameter, "(uxt&s&s)", &trace_id, &time, &locator, &action, &text);
    const TlContent *content = context->scene->content;
    TlEventRef event = {.trace_id = trace_id, .entry = {.time = time, .locator = locator}};
    if (trace_id >= content->whole->n_traces ||
        !tl_content_find(content, tl_content_id_of(content, event), &event))
        return;
    g_auto(TlEdit) edit = tl_session_navigate(context->session);
    tl_scene_select(edit.scene, &event);
    tl_edit_end(&edit);
    tl_widget_activate(context->window->canvas, action, g_variant_new_string(text));
}

const TlAction tl_search_actions[] = {
    {"search", open_search, .accelerators = "<Control>f"},
    {"next-match", step_match, TL_FORWARDS, .accelerators = "<Control>g F3", .only_navigates = true},
    {"previous-match", step_match, TL_BACKWARDS, .accelerators = "<Control><Shift>g <Shift>F3",
     .only_navigates = true},
    {"only-matches", toggle_only_matches, .accelerators = "<Control>e", .state = only_matches_state},
    {"show-only", show_only, .parameter_type = "s"},
    {"find-next", find_next, TL_FORWARDS, .parameter_type = "s"},
    {"act-on-event", act_on_event, .parameter_type = "(uxtss)"},
    {"find-same-type", find_same_type, TL_FORWARDS, .is_enabled = tl_action_has_selection},
    {"hide-type", hide_type, .is_enabled = tl_action_has_selection},
    {"find-anomalies", find_anomalies, .parameter_type = "s", .is_enabled = tl_action_has_selection},
    {"find-longest-gap", find_longest_gap, .accelerators = "<Control>k"},
    {"split-by", break_down, false, .parameter_type = "s"},
    {"sum", break_down, true, .parameter_type = "s"},
    {"add-column", change_columns, true, .parameter_type = "s"},
    {"remove-column", change_columns, false, .parameter_type = "s"},
    {0},
};
