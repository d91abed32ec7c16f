#include "app/actions/actions.h"

#include "app/actions/action.h"
#include "app/actions/unsaved.h"
#include "app/session/load-job.h"

static const TlAction *const tables[] = {tl_file_actions,   tl_navigation_actions, tl_track_actions,
                                         tl_search_actions, tl_note_actions,       tl_time_actions,
                                         tl_window_actions, tl_lane_actions,       tl_live_actions};

/* For `state` and `is_enabled`, which change nothing. */
static TlActionContext read_only_context(TlWindow *window)
{
    TlScene *scene = (TlScene *)tl_session_scene(window->session);
    return (TlActionContext){window, window->session, scene, scene ? scene->view : NULL, NULL, 0};
}

static void activate(GSimpleAction *simple, GVariant *parameter, void *window)
{
    const TlAction *action = g_object_get_data(G_OBJECT(simple), "definition");
    TlSession *session = TL_WINDOW(window)->session;
    if (action->replaces_traces && tl_ask_before_losing_notes(window, action->name, parameter))
        return;
    g_auto(TlEdit) edit = action->only_navigates ? tl_session_navigate(session) : tl_session_edit(session);
    TlActionContext context = tl_action_context(window, &edit);
    context.parameter = parameter;
    context.argument = action->argument;
    action->run(&context);
    tl_edit_end(&edit);
    tl_window_show_state(window);
}

/* Without a trace, check and radio items show the defaults of a new view. */
static GVariant *state_of(const TlAction *action, TlWindow *window)
{
    TlActionContext context = read_only_context(window);
    g_autoptr(TlView) fresh = context.view ? NULL : tl_view_new();
    context.view = context.view ? context.view : fresh;
    context.argument = action->argument;
    return action->state(&context);
}

static bool is_enabled(const TlAction *action, TlWindow *window)
{
    TlActionContext context = read_only_context(window);
    context.argument = action->argument;
    bool has_trace = context.scene && !tl_load_job_hides_scene(tl_session_loading(context.session));
    return (has_trace || action->works_without_trace) &&
           (!action->is_enabled || action->is_enabled(&context));
}

static void update_actions(TlWindow *window)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const TlAction *action = tables[i]; action->name; action++) {
            GSimpleAction *simple =
                G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(window), action->name));
            g_simple_action_set_enabled(simple, is_enabled(action, window));
            if (action->state)
                g_simple_action_set_state(simple, state_of(action, window));
        }
    }
}

static gboolean ask_before_closing(TlWindow *window)
{
    return tl_ask_before_losing_notes(window, NULL, NULL);
}

void tl_actions_add(TlWindow *window)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const TlAction *action = tables[i]; action->name; action++) {
            const GVariantType *type = (const GVariantType *)action->parameter_type;
            g_autoptr(GSimpleAction) simple =
                action->state ? g_simple_action_new_stateful(action->name, type, state_of(action, window))
                              : g_simple_action_new(action->name, type);
            g_object_set_data(G_OBJECT(simple), "definition", (void *)action);
            g_signal_connect(simple, "activate", G_CALLBACK(activate), window);
            g_simple_action_set_enabled(simple, is_enabled(action, window));
            g_warn_if_fail(!g_action_map_lookup_action(G_ACTION_MAP(window), action->name));
            g_action_map_add_action(G_ACTION_MAP(window), G_ACTION(simple));
        }
    }
    g_signal_connect(window, "delete-event", G_CALLBACK(ask_before_closing), NULL);
    g_signal_connect(window, "updated", G_CALLBACK(update_actions), NULL);
}

void tl_actions_set_accelerators(GtkApplication *application)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const TlAction *action = tables[i]; action->name; action++) {
            if (!action->accelerators)
                continue;
            g_autofree char *name = g_strconcat("win.", action->name, NULL);
            g_auto(GStrv) keys = g_strsplit(action->accelerators, " ", -1);
            gtk_application_set_accels_for_action(application, name, (const char *const *)keys);
        }
    }
}
