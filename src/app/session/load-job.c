#include "app/session/load-job.h"

#include "app/session/analysing.h"
#include "app/session/autosave.h"
#include "app/session/session-private.h"
#include "base/text.h"
#include "view/file/carry.h"
#include "view/file/remove-trace.h"
#include "view/view-names.h"

#include <glib/gi18n.h>

#define LOOK_MS 100

struct TlLoadJob {
    TlSession *session;
    TlLoadRequest *request; /* reference-counted, and shared with the tasks */
    char *name;
    TlTask *whole, *preview;
    guint timer;
    TlPace pace;
    double last_share; /* of the last preview that was started */
    bool has_shown;
    TlViewPosition start; /* the viewport that the preview had before the user moved it */
    TlView *first;        /* the view that the preview was opened with */
};

typedef struct {
    TlLoadRequest *request;
    double share;
} Input;

static void clear_request(void *data)
{
    TlLoadRequest *request = data;
    g_clear_pointer(&request->options, tl_options_free);
    g_clear_pointer(&request->file, tl_view_file_free);
    if (request->traces)
        tl_task_discard(g_steal_pointer(&request->traces), (GDestroyNotify)g_ptr_array_unref);
}

static void free_input(void *input)
{
    g_rc_box_release_full(((Input *)input)->request, clear_request);
    g_free(input);
}

static void *run(void *data, TlProgress *progress, GError **error)
{
    const Input *input = data;
    const TlLoadRequest *request = input->request;
    if (request->options) {
        TlOptions options = *request->options;
        options.load.preview_share = input->share;
        return tl_open(&options, TL_OPEN_FOR_WINDOW, progress, error);
    }
    TlViewFile file = *request->file;
    file.load.preview_share = input->share;
    return tl_open_again(&file, request->traces, request->how, progress, error);
}

typedef struct {
    TlOpened *opened;
    TlHeadStart *analyses;
} Whole;

static void *run_whole(void *input, TlProgress *progress, GError **error)
{
    TlOpened *opened = run(input, progress, error);
    return opened ? g_memdup2(&(Whole){opened, tl_head_start_new(opened)}, sizeof(Whole)) : NULL;
}

static void free_whole(void *data)
{
    Whole *whole = data;
    tl_head_start_free(whole->analyses);
    tl_opened_free(whole->opened);
    g_free(whole);
}

static void start_task(TlLoadJob *job, TlTask **slot, const TlTaskClass *task_class, double share)
{
    Input input = {g_rc_box_acquire(job->request), share};
    tl_task_start(slot, task_class, g_memdup2(&input, sizeof input), job);
}

/* A saved view or an option takes the place of what was remembered, which undo brings back. */
static void start_history(TlHistory *history, const TlOpened *opened, const TlOptions *options)
{
    tl_history_clear(history);
    if (!opened->file->remembered)
        return;
    g_autoptr(TlView) remembered = tl_view_copy(opened->file->remembered);
    tl_view_adopt_names(remembered, opened->content);
    TlStep *step = tl_step_new(remembered, opened->file->view, options->view ? _("open a saved view") : NULL);
    if (step)
        tl_history_add(history, step, false);
}

/* Adjusts the times and names in the undo history to the traces that were opened, as those of the view are
 * adjusted. */
static void carry_history(const TlLoadJob *job, const TlOpened *opened)
{
    TlSession *session = job->session;
    const TlLoadRequest *request = job->request;
    if (!job->has_shown && request->options) {
        start_history(session->history, opened, request->options);
        return;
    }
    if (!job->has_shown && request->applies_view)
        tl_session_record(session, request->file->view, _("apply a saved view"));
    g_autoptr(TlView) steps = tl_history_as_view(session->history);
    if (job->has_shown) {
        tl_view_follow_events(steps, session->scene->content, opened->content);
    } else if (request->removes_trace) {
        tl_view_remove_trace(steps, session->scene->view, session->traces, request->removed);
    } else {
        /* A new recording moves all of a view's times alike, so any one of them tells how far. */
        tl_view_move(steps, tl_time_subtract(opened->file->view->time_zero, request->file->view->time_zero));
    }
    tl_view_adopt_names(steps, opened->content);
}

void tl_load_job_show(TlLoadJob *job, TlOpened *opened)
{
    TlSession *session = job->session;
    bool follows_preview = job->has_shown;
    carry_history(job, opened);
    g_autoptr(TlView) first = job->first;
    job->first = tl_view_copy(opened->file->view);
    if (follows_preview) {
        g_autoptr(TlView) fresh = opened->file->view;
        opened->file->view = tl_view_carry(session->scene->view, first, job->start, session->scene->content,
                                           fresh, opened->content);
    }
    /* A viewport that is still the one that was opened is not the user's choice. */
    bool is_users = follows_preview && !tl_view_stands_at(session->scene->view, job->start);
    job->has_shown = true;
    tl_session_take(session, opened);
    if (job->request->removes_trace && session->autosave)
        tl_autosave_request(session->autosave, true);
    else if (session->autosave && (job->request->how != TL_REOPEN_MISSING || session->file->load.symfs))
        tl_autosave_request(session->autosave, false); /* remembers where the symbols are */
    if (!is_users)
        job->start = tl_view_position(session->scene->view);
    /* The content was built for the view as it was opened. */
    if (follows_preview)
        tl_session_announce(session, TL_CHANGE_EVENTS);
}

static void finish_whole(void *owner, void *result, const GError *error)
{
    TlLoadJob *job = owner;
    TlSession *session = job->session;
    const Whole *whole = result;
    TlOpened *opened = whole ? whole->opened : NULL;
    session->loading = NULL;
    if (opened) {
        tl_load_job_show(job, opened);
        tl_analysing_adopt(session->analysing, whole->analyses);
    } else {
        session->load_error = g_error_copy(error);
        tl_session_announce(session, TL_CHANGE_STATE);
    }
    if (opened && opened->memory_error) {
        tl_session_say(session, TL_MESSAGE_WARNING,
                       _("%s It is left as it is, so use Save View to keep new markers."),
                       opened->memory_error->message);
    }
    tl_load_job_free(job);
}

/* A preview that fails is ignored. If the error is real, the load of the whole reports it. */
static void finish_preview(void *job, void *result, const GError *error G_GNUC_UNUSED)
{
    TlOpened *opened = result;
    if (opened && tl_timeline_n_tracks(opened->content->whole) > 0)
        tl_load_job_show(job, opened);
}

static gboolean look(void *data)
{
    static const TlTaskClass task_class = {run, finish_preview, free_input, (GDestroyNotify)tl_opened_free};
    TlLoadJob *job = data;
    tl_pace_look(&job->pace, tl_task_progress(job->whole), g_get_monotonic_time());
    double share = job->preview ? 0 : tl_pace_preview_share(&job->pace, job->last_share);
    if (share > 0) {
        job->last_share = share;
        start_task(job, &job->preview, &task_class, share);
    }
    g_signal_emit_by_name(job->session, "progress");
    return G_SOURCE_CONTINUE;
}

void tl_load_job_start(TlSession *session, TlLoadRequest request, const char *path)
{
    static const TlTaskClass task_class = {run_whole, finish_whole, free_input, free_whole};
    g_clear_pointer(&session->loading, tl_load_job_free);
    g_clear_error(&session->load_error);
    g_autofree char *name =
        g_str_equal(path, "-") ? g_strdup(_("standard input")) : g_path_get_basename(path);
    TlLoadJob *job = session->loading = g_new0(TlLoadJob, 1);
    job->session = session;
    job->request = g_rc_box_dup(sizeof request, &request);
    job->name = tl_text_printable(name);
    job->timer = g_timeout_add(LOOK_MS, look, job);
    start_task(job, &job->whole, &task_class, 0);
    tl_session_announce(session, TL_CHANGE_STATE);
}

void tl_load_job_free(TlLoadJob *job)
{
    tl_task_cancel(&job->whole);
    tl_task_cancel(&job->preview);
    g_source_remove(job->timer);
    g_rc_box_release_full(job->request, clear_request);
    g_clear_pointer(&job->first, tl_view_free);
    g_free(job->name);
    g_free(job);
}

const char *tl_load_job_name(const TlLoadJob *job)
{
    return job->name;
}

const TlPace *tl_load_job_pace(const TlLoadJob *job)
{
    return &job->pace;
}

bool tl_load_job_hides_scene(const TlLoadJob *job)
{
    return job && !job->has_shown;
}
