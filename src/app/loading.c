#include "app/loading.h"

#include "base/text.h"

#include <glib/gi18n.h>

static void finish_loading(void *owner, void *result, const GError *error)
{
    TlSession *session = owner;
    TlOpened *opened = result;
    if (!opened) {
        session->load_error = g_error_copy(error);
        tl_session_notify(session, TL_CHANGE_STATE);
        return;
    }
    tl_session_take(session, opened);
    if (opened->memory_error) {
        tl_session_say(session, TL_MESSAGE_WARNING,
                       _("%s It is left as it is, so use Save View to keep new markers."),
                       opened->memory_error->message);
    }
}

static void start_loading(TlSession *session, const TlTaskClass *task_class, void *input, const char *path)
{
    g_autofree char *name =
        g_str_equal(path, "-") ? g_strdup(_("standard input")) : g_path_get_basename(path);
    g_free(session->loading_name);
    session->loading_name = tl_text_printable(name);
    g_clear_error(&session->load_error);
    tl_task_start(&session->loading, task_class, input, session);
    tl_session_notify(session, TL_CHANGE_STATE);
}

static void *run_open(void *options, TlProgress *progress, GError **error)
{
    return tl_open(options, TL_OPEN_FOR_WINDOW, progress, error);
}

void tl_loading_open(TlSession *session, TlOptions *options)
{
    static const TlTaskClass task_class = {run_open, finish_loading, (GDestroyNotify)tl_options_free,
                                           (GDestroyNotify)tl_opened_free};
    for (guint i = 0; i < options->paths->len && !options->view; i++) {
        if (tl_view_file_recognise(options->paths->pdata[i])) {
            options->view = tl_arena_strdup(&options->strings, options->paths->pdata[i]);
            g_ptr_array_remove_index(options->paths, i);
        }
    }
    g_autofree char *first = g_strdup(options->paths->len > 0 ? options->paths->pdata[0] : options->view);
    start_loading(session, &task_class, options, first);
}

static void add_paths(GPtrArray *to, const char *const *paths)
{
    for (; *paths; paths++)
        g_ptr_array_add(to, g_strdup(*paths));
}

void tl_loading_open_paths(TlSession *session, const char *const *paths)
{
    TlOptions *options = tl_options_new();
    add_paths(options->paths, paths);
    tl_loading_open(session, options);
}

typedef struct {
    TlViewFile *file;
    GPtrArray *traces;
    bool reload;
} Reopening;

static void *run_reopen(void *input, TlProgress *progress, GError **error)
{
    const Reopening *reopening = input;
    return tl_open_again(reopening->file, reopening->traces, reopening->reload, progress, error);
}

static void free_reopening(void *input)
{
    Reopening *reopening = input;
    tl_view_file_free(reopening->file);
    g_ptr_array_unref(reopening->traces);
    g_free(reopening);
}

/* Takes the file. */
static void reopen(TlSession *session, TlViewFile *file, bool reload)
{
    static const TlTaskClass task_class = {run_reopen, finish_loading, free_reopening,
                                           (GDestroyNotify)tl_opened_free};
    Reopening *reopening = g_new(Reopening, 1);
    *reopening = (Reopening){file, g_ptr_array_ref(session->traces), reload};
    start_loading(session, &task_class, reopening, file->paths->pdata[file->paths->len - 1]);
}

void tl_loading_add_paths(TlSession *session, const char *const *paths)
{
    TlViewFile *file = tl_view_file_copy(session->file);
    add_paths(file->paths, paths);
    reopen(session, file, false);
}

void tl_loading_reload(TlSession *session)
{
    if (g_ptr_array_find_with_equal_func(session->file->paths, "-", g_str_equal, NULL))
        tl_session_say(session, TL_MESSAGE_HINT, _("Standard input cannot be read again"));
    else
        reopen(session, tl_view_file_copy(session->file), true);
}

void tl_loading_apply_view(TlSession *session, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlViewFile) saved = tl_view_file_read(path, &error);
    if (!saved) {
        tl_session_say(session, TL_MESSAGE_ERROR, "%s", error->message);
        return;
    }
    TlViewFile *file = tl_view_file_copy(session->file);
    tl_view_move(saved->view, ((const TlTrace *)session->traces->pdata[0])->begin);
    tl_view_restore(file->view, saved->view);
    tl_view_merge_notes(file->view, saved->view);
    reopen(session, file, false);
}

void tl_loading_cancel(TlSession *session)
{
    tl_task_cancel(&session->loading);
    tl_session_notify(session, TL_CHANGE_STATE);
}
