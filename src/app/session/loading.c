#include "app/session/loading.h"

#include "app/session/live.h"
#include "app/session/load-job.h"
#include "app/session/recording.h"
#include "app/session/session-private.h"
#include "view/file/merge.h"
#include "view/file/remove-trace.h"

#include <glib/gi18n.h>

void tl_loading_open(TlSession *session, TlOptions *options)
{
    g_hash_table_remove_all(session->removed_shifts);
    g_clear_pointer(&session->recording, tl_recording_free);
    session->keep = options->keep;
    tl_open_take_view(options);
    g_autofree char *first = g_strdup(options->paths->len > 0 ? options->paths->pdata[0] : options->view);
    tl_load_job_start(session, (TlLoadRequest){.options = options}, first);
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

/* Takes the request's file. */
static void reopen(TlSession *session, TlLoadRequest request)
{
    const GPtrArray *paths = request.file->paths;
    request.traces = g_ptr_array_ref(session->traces);
    tl_load_job_start(session, request, paths->pdata[paths->len - 1]);
}

void tl_loading_add_paths(TlSession *session, const char *const *paths)
{
    TlViewFile *file = tl_view_file_copy(session->file);
    guint number = file->paths->len;
    add_paths(file->paths, paths);
    for (; number < file->paths->len; number++) {
        g_autofree char *path = g_canonicalize_filename(file->paths->pdata[number], NULL);
        const int64_t *shift = g_hash_table_lookup(session->removed_shifts, path);
        if (shift && *shift != 0)
            tl_view_set_shift(file->view, number, *shift);
    }
    reopen(session, (TlLoadRequest){.file = file});
}

void tl_loading_remove_trace(TlSession *session, guint number)
{
    TlViewFile *file = tl_view_file_copy(session->file);
    int64_t shift = tl_view_shift_for_return(session->scene->view, session->traces, number);
    g_hash_table_insert(session->removed_shifts, g_canonicalize_filename(file->paths->pdata[number], NULL),
                        g_memdup2(&shift, sizeof shift));
    g_ptr_array_remove_index(file->paths, number);
    tl_view_remove_trace(file->view, session->scene->view, session->traces, number);
    /* What is remembered of the other traces by themselves is no earlier state of this view. */
    g_clear_pointer(&file->remembered, tl_view_free);
    TlLoadRequest request = {.file = file,
                             .traces = tl_traces_without(session->traces, number),
                             .removes_trace = true,
                             .removed = number};
    tl_load_job_start(session, request, file->paths->pdata[0]);
}

/* Takes the file. */
static void read_again(TlSession *session, TlViewFile *file, bool follows)
{
    for (guint i = 0; i < file->paths->len; i++) {
        bool is_standard_input = g_str_equal(file->paths->pdata[i], "-");
        if (is_standard_input || (tl_path_is_pipe(file->paths->pdata[i]) && tl_live_is_following(session))) {
            tl_session_say(session, TL_MESSAGE_HINT,
                           is_standard_input ? _("Standard input cannot be read again")
                                             : _("A pipe cannot be read again"));
            tl_view_file_free(file);
            return;
        }
    }
    reopen(session, (TlLoadRequest){.file = file, .how = follows ? TL_REOPEN_TO_FOLLOW : TL_REOPEN_ALL});
}

/* Takes the file. */
static void reload(TlSession *session, TlViewFile *file)
{
    read_again(session, file, tl_live_is_following(session));
}

void tl_loading_follow(TlSession *session)
{
    read_again(session, tl_view_file_copy(session->file), true);
}

void tl_loading_replace_trace(TlSession *session, guint number, const char *path)
{
    TlViewFile *file = tl_view_file_copy(session->file);
    g_free(file->paths->pdata[number]);
    file->paths->pdata[number] = g_strdup(path);
    reload(session, file);
}

void tl_loading_reload(TlSession *session)
{
    reload(session, tl_view_file_copy(session->file));
}

void tl_loading_download_symbols(TlSession *session)
{
    TlViewFile *file = tl_view_file_copy(session->file);
    file->load.debuginfod = true;
    reload(session, file);
}

void tl_loading_follow_inlined(TlSession *session)
{
    TlViewFile *file = tl_view_file_copy(session->file);
    file->load.no_inline = file->view->hide_inlined;
    reload(session, file);
}

void tl_loading_find_symbols(TlSession *session, const char *folder)
{
    tl_view_file_add_options(session->file, &(TlLoadOptions){.symfs = folder});
    tl_loading_reload(session);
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
    tl_view_file_settle(saved, session->traces);
    tl_view_apply(file->view, saved->view, TL_PREFER_OTHER);
    tl_view_merge(file->view, NULL, saved->view);
    reopen(session, (TlLoadRequest){.file = file, .applies_view = true});
}

void tl_loading_cancel(TlSession *session)
{
    if (tl_load_job_hides_scene(session->loading))
        tl_recording_stop(session);
    g_clear_pointer(&session->loading, tl_load_job_free);
    tl_session_announce(session, TL_CHANGE_STATE);
}
