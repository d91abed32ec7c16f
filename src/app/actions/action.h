/* One command of the window, and the context that it runs in. Each file of this folder has a table of the
 * commands on one topic. To add a command, add a line to a table, and name the action in ui/menus.ui. */
#pragma once

#include "app/window/window.h"

typedef struct {
    TlWindow *window;
    TlSession *session;
    TlScene *scene; /* this and `view` are NULL until a trace is open */
    TlView *view;
    GVariant *parameter;
    int argument;
} TlActionContext;

typedef struct {
    const char *name; /* NULL ends a table */
    /* Runs inside an edit of the session. */
    void (*run)(const TlActionContext *context);
    int argument; /* passed on in the context, so that several actions can share a function */
    const char *parameter_type;
    const char *accelerators; /* separated by spaces */
    /* For a check or radio item. It is asked again after every change, so it cannot go stale. */
    GVariant *(*state)(const TlActionContext *context);
    bool (*is_enabled)(const TlActionContext *context);
    bool works_without_trace;
    bool replaces_traces;
    bool only_navigates; /* see tl_session_navigate() */
} TlAction;

extern const TlAction tl_file_actions[], tl_navigation_actions[], tl_track_actions[], tl_search_actions[],
    tl_note_actions[], tl_time_actions[], tl_window_actions[], tl_lane_actions[], tl_live_actions[];

/* The context is valid until the edit ends. */
TlActionContext tl_action_context(TlWindow *window, const TlEdit *edit);

static inline const char *tl_action_text(const TlActionContext *context)
{
    return g_variant_get_string(context->parameter, NULL);
}

/* The index of the action's string parameter in `names`, which ends with NULL; 0 if it is not there. */
unsigned tl_action_choice(const TlActionContext *context, const char *const *names);

bool tl_action_has_selection(const TlActionContext *context);

/* Borrowed: the bool in the view whose offset is the action's `argument`. */
static inline bool *tl_action_view_flag(const TlActionContext *context)
{
    return (bool *)((char *)context->view + context->argument);
}

static inline const char *tl_action_type_name(const TlActionContext *context, TlEventRef event)
{
    return context->scene->content->whole->traces[event.trace_id].trace->types[event.entry.type].name;
}

void tl_action_hint(const TlActionContext *context, const char *hint);

/* Starts the window's background task, cancelling the one before, and shows the spinner. Takes `input`. The
 * task's owner is the window. */
void tl_action_start_task(const TlActionContext *context, const TlTaskClass *task_class, void *input);
