/* Recording a program, following traces while they are written, and saving what came through a pipe. */
#include "app/actions/prompt.h"

#include "app/bars/bars.h"
#include "app/session/live.h"
#include "app/session/loading.h"
#include "app/session/recording.h"
#include "base/atomic-file.h"
#include "base/error.h"

#include <unistd.h>

/* A command is split into words as a shell would, but nothing in it is expanded. */
static void start_recording(const TlActionContext *context, const char *const *answers, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(answers[0], NULL, &words, NULL) || !*answers[1]) {
        g_set_error(error, TL_ERROR, TL_ERROR_USAGE, _("Give a command or the id of a process, and a file."));
        return;
    }
    bool is_pid = !words[1] && g_ascii_string_to_unsigned(words[0], 10, 1, INT32_MAX, NULL, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "--output");
    g_strv_builder_add(builder, answers[1]);
    g_strv_builder_add(builder, is_pid ? "--pid" : "--");
    for (char **word = words; *word; word++)
        g_strv_builder_add(builder, *word);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    TlOptions *options = tl_options_parse(arguments, TL_TAKES_RECORDING, error);
    if (options)
        tl_recording_start(context->session, options);
}

static void record(const TlActionContext *context)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *path = tl_record_free_path(access(here, W_OK) == 0 ? here : g_get_home_dir());
    tl_prompt_show(context,
                   &(TlPrompt){_("Record"),
                               _("perf runs the command and records its call stacks and scheduling, which "
                                 "you see as it goes. A number stands for a process that is running."),
                               _("_Record"), (const char *[]){_("Command"), _("Save as"), NULL},
                               (const char *[]){"", path}, start_recording, NULL});
}

static void toggle_following(const TlActionContext *context)
{
    if (tl_live_is_following(context->session))
        tl_live_stop(context->session);
    else
        tl_loading_follow(context->session);
}

static bool is_following(const TlActionContext *context)
{
    return tl_live_is_following(context->session);
}

static GVariant *following_state(const TlActionContext *context)
{
    return g_variant_new_boolean(is_following(context));
}

static void toggle_trigger(const TlActionContext *context)
{
    GtkWidget *search_bar = context->window->search_bar;
    if (context->view->filter || (search_bar && tl_search_bar_has_text(search_bar)) ||
        tl_live_is_armed(context->session)) {
        tl_live_arm(context->session, !tl_live_is_armed(context->session));
        return;
    }
    tl_action_hint(context, _("First type what to stop at, such as duration > 5ms"));
    tl_widget_activate(GTK_WIDGET(context->window), "search", NULL);
}

static GVariant *trigger_state(const TlActionContext *context)
{
    return g_variant_new_boolean(tl_live_is_armed(context->session));
}

typedef struct {
    TlFollower *pipe;
    char *path;
    bool is_whole; /* nothing more could come when it began */
} Saving;

static void *run_saving(void *input, TlProgress *progress G_GNUC_UNUSED, GError **error)
{
    Saving *saving = input;
    g_autoptr(TlAtomicFile) file = tl_atomic_file_new(saving->path, error);
    return file && tl_follower_save(saving->pipe, tl_atomic_file_sink(file), error) &&
                   tl_atomic_file_commit(file, error)
               ? saving
               : NULL;
}

static void finish_saving(void *owner, void *result, const GError *error)
{
    TlWindow *window = owner;
    const Saving *saving = result;
    tl_window_show_state(window);
    if (!saving) {
        tl_session_say(window->session, TL_MESSAGE_ERROR, "%s", error->message);
        return;
    }
    g_autofree char *name = g_path_get_basename(saving->path);
    tl_session_say(window->session, TL_MESSAGE_HINT, _("Saved %s"), name);
    if (saving->is_whole)
        tl_live_pipe_saved(window->session, saving->pipe, saving->path);
}

static void free_saving(void *input)
{
    Saving *saving = input;
    tl_follower_unref(saving->pipe);
    g_free(saving->path);
    g_free(saving);
}

static void write_pipe(const TlActionContext *context, const char *const *paths)
{
    static const TlTaskClass task_class = {run_saving, finish_saving, free_saving, NULL};
    TlFollower *pipe = tl_live_unsaved_pipe(context->session);
    g_autoptr(GError) error = NULL;
    if (!tl_open_check_output(tl_session_traces(context->session), paths[0], &error))
        tl_session_say(context->session, TL_MESSAGE_ERROR, "%s", error->message);
    if (error || !pipe)
        return;
    Saving saving = {tl_follower_ref(pipe), g_strdup(paths[0]), !is_following(context)};
    tl_action_start_task(context, &task_class, g_memdup2(&saving, sizeof saving));
}

static void save_pipe(const TlActionContext *context)
{
    tl_prompt_for_files(
        context, &(TlFilePrompt){_("Save Trace"), GTK_FILE_CHOOSER_ACTION_SAVE, false, ".data", write_pipe});
}

static bool has_pipe(const TlActionContext *context)
{
    return tl_live_unsaved_pipe(context->session) != NULL;
}

const TlAction tl_live_actions[] = {
    {"record", record, .accelerators = "<Control><Shift>n", .works_without_trace = true,
     .replaces_traces = true},
    {"follow", toggle_following, .accelerators = "<Control><Alt>r", .state = following_state},
    {"stop-at-match", toggle_trigger, .accelerators = "<Control><Shift>m", .state = trigger_state,
     .is_enabled = is_following, .only_navigates = true},
    {"save-trace", save_pipe, .accelerators = "<Control><Shift>s", .is_enabled = has_pipe},
    {0},
};
