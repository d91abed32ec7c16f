#include "app/session/analysing.h"
#include "app/session/autosave.h"
#include "app/session/live.h"
#include "app/session/load-job.h"
#include "app/session/path-finding.h"
#include "app/session/querying.h"
#include "app/session/recording.h"
#include "app/session/session-private.h"
#include "app/session/trail-finding.h"
#include "base/text.h"

#define FIRST_WIDTH 1000
#define FIRST_HEIGHT 500
#define MAX_HISTORY_BYTES ((size_t)64 << 20)

G_DEFINE_TYPE(TlSession, tl_session, G_TYPE_OBJECT)

static void stop_work(TlSession *session)
{
    g_clear_pointer(&session->live, tl_live_free);
    tl_task_cancel(&session->building);
    tl_task_cancel(&session->resolving);
    tl_task_cancel(&session->finding_path);
    tl_task_cancel(&session->finding_trail);
    g_clear_pointer(&session->querying, tl_querying_free);
    g_clear_pointer(&session->analysing, tl_analysing_free);
    if (session->autosave && session->owes_saving)
        tl_autosave_request(session->autosave, false);
    session->owes_saving = false;
    g_clear_pointer(&session->autosave, tl_autosave_free);
}

static void drop_traces(TlSession *session)
{
    stop_work(session);
    if (session->file)
        session->file->view = NULL;
    g_clear_pointer(&session->file, tl_view_file_free);
    g_clear_pointer(&session->scene, tl_scene_free);
    g_clear_pointer(&session->announced, tl_view_free);
    g_clear_pointer(&session->traces, g_ptr_array_unref);
    g_clear_pointer(&session->focus.row, g_free);
    session->last_resolved = 0;
    session->focus.has_time = session->has_wanted_viewport = false;
    memset(session->has_picked, 0, sizeof session->has_picked);
}

void tl_session_close(TlSession *session)
{
    session->is_closed = true;
    g_clear_pointer(&session->loading, tl_load_job_free);
    stop_work(session);
    g_clear_pointer(&session->recording, tl_recording_free);
}

static void finalize(GObject *object)
{
    TlSession *session = TL_SESSION(object);
    tl_session_close(session);
    drop_traces(session);
    tl_history_free(session->history);
    g_array_unref(session->flags.list);
    g_hash_table_unref(session->removed_shifts);
    g_clear_error(&session->load_error);
    G_OBJECT_CLASS(tl_session_parent_class)->finalize(object);
}

static void tl_session_class_init(TlSessionClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_signal_new("changed", TL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_UINT);
    g_signal_new("flags-changed", TL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("flag-chosen", TL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_UINT);
    g_signal_new("progress", TL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("message", TL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                 G_TYPE_UINT, G_TYPE_STRING);
}

static void tl_session_init(TlSession *session)
{
    session->history = tl_history_new(MAX_HISTORY_BYTES);
    session->flags.list = g_array_new(FALSE, FALSE, sizeof(TlFlag));
    session->removed_shifts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

TlSession *tl_session_new(void)
{
    return g_object_new(TL_TYPE_SESSION, NULL);
}

void tl_session_observe(TlSession *session, TlChangedFunc changed, void *observer)
{
    g_signal_connect_object(session, "changed", G_CALLBACK(changed), observer, G_CONNECT_SWAPPED);
}

void tl_session_listen(TlSession *session, TlMessageFunc message, void *observer)
{
    g_signal_connect_object(session, "message", G_CALLBACK(message), observer, G_CONNECT_SWAPPED);
}

void tl_session_say(TlSession *session, TlMessageKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = tl_text_printable(text);
    g_signal_emit_by_name(session, "message", kind, printable);
}

const TlScene *tl_session_scene(const TlSession *session)
{
    return session->scene;
}

const TlView *tl_session_view(const TlSession *session)
{
    return session->scene ? session->scene->view : NULL;
}

const TlViewFile *tl_session_file(const TlSession *session)
{
    return session->file;
}

GPtrArray *tl_session_traces(const TlSession *session)
{
    return session->traces;
}

const TlLoadJob *tl_session_loading(const TlSession *session)
{
    return session->loading;
}

GError *tl_session_take_load_error(TlSession *session)
{
    return g_steal_pointer(&session->load_error);
}

bool tl_session_is_building(const TlSession *session)
{
    return session->building != NULL;
}

typedef struct {
    GPtrArray *traces;
    TlView *view;
    TlContent *earlier;
    TlAnalyses *analyses; /* or NULL */
    TlContent *content;   /* the result */
    TlRanking *ranking;   /* of it, if it has other tracks */
} Build;

static void *run_build(void *input, TlProgress *progress, GError **error)
{
    Build *build = input;
    build->content =
        tl_content_build_with(build->traces, build->view, TL_CONTENT_PREVIEW, build->earlier,
                              build->analyses ? build->analyses : build->earlier->analyses, progress, error);
    if (build->content && build->content->tracks != build->earlier->tracks)
        build->ranking = tl_ranking_new(build->content, NULL);
    return build->content ? build : NULL;
}

static void free_build(void *input)
{
    Build *build = input;
    g_ptr_array_unref(build->traces);
    tl_view_free(build->view);
    tl_content_unref(build->earlier);
    g_clear_pointer(&build->analyses, tl_analyses_unref);
    g_clear_pointer(&build->content, tl_content_unref);
    g_clear_pointer(&build->ranking, tl_ranking_free);
    g_free(build);
}

/* It may have the last reference to the earlier content. */
static void discard_build(void *build)
{
    tl_task_discard(build, free_build);
}

void tl_session_announce_scene(TlSession *session, TlChange change)
{
    tl_session_announce(session,
                        change | (TlChange)tl_view_copy_position(session->announced, session->scene->view));
}

static void start_build(TlSession *session);

/* Analyses for other rules are about to be replaced, so the content waits for the next. */
static bool lacks_spans(const TlScene *scene)
{
    return scene->analyses &&
           tl_analyses_are_current(scene->analyses, scene->content->whole, &scene->view->rules) &&
           tl_content_lacks_spans(scene->content, scene->analyses);
}

static void finish_build(void *owner, void *result, const GError *error)
{
    TlSession *session = owner;
    Build *build = result;
    if (!build) {
        tl_session_announce(session, TL_CHANGE_STATE);
        tl_session_say(session, TL_MESSAGE_ERROR, "%s", error->message);
        return;
    }
    bool wants_viewport = session->has_wanted_viewport &&
                          tl_viewport_equal(&session->scene->view->viewport, &session->cut_viewport);
    session->has_wanted_viewport = false;
    tl_scene_offer_ranking(session->scene, g_steal_pointer(&build->ranking));
    tl_scene_set_content(session->scene, build->content);
    if (wants_viewport)
        tl_scene_set_viewport(session->scene, session->wanted_viewport);
    if (build->content->matches_are_partial || lacks_spans(session->scene))
        start_build(session);
    tl_session_announce_scene(session, TL_CHANGE_STATE | TL_CHANGE_CONTENT);
}

static void start_build(TlSession *session)
{
    static const TlTaskClass task_class = {run_build, finish_build, discard_build, NULL};
    const TlScene *scene = session->scene;
    Build *build = g_new(Build, 1);
    *build = (Build){g_ptr_array_ref(session->traces), tl_view_snapshot(scene->view),
                     tl_content_ref(scene->content),
                     .analyses = scene->analyses ? tl_analyses_ref(scene->analyses) : NULL};
    tl_task_start(&session->building, &task_class, build, session);
}

double tl_session_share(const TlSession *session)
{
    return session->scene ? tl_content_share(session->scene->content) : 1;
}

void tl_session_announce(TlSession *session, TlChange change)
{
    if (session->is_closed)
        return;
    /* The view tells how the traces were read, also after an option or a reload that did not finish. */
    if (session->scene && !session->loading)
        session->scene->view->hide_inlined = session->announced->hide_inlined = session->file->load.no_inline;
    if (change & TL_CHANGE_EVENTS) {
        start_build(session);
        change |= TL_CHANGE_STATE;
    }
    if (change & (TL_CHANGE_ROWS | TL_CHANGE_CONTENT)) {
        change |= tl_session_update_query_tracks(session, change & TL_CHANGE_TOTALS);
        tl_session_update_path(session);
        tl_session_update_trail(session);
    }
    g_signal_emit_by_name(session, "changed", change);
}

static TlChange everything(const TlSession *session)
{
    TlChange of_scene = TL_CHANGE_TRACES | TL_CHANGE_CONTENT | TL_CHANGE_MOVED | TL_CHANGE_LOOK |
                        TL_CHANGE_SELECTION | TL_CHANGE_RANGE | TL_CHANGE_NOTES;
    return TL_CHANGE_STATE | (session->scene ? of_scene : 0);
}

void tl_session_introduce(TlSession *session)
{
    tl_session_announce(session, everything(session));
}

void tl_session_observe_late(TlSession *session, TlChangedFunc changed, void *observer)
{
    tl_session_observe(session, changed, observer);
    changed(observer, everything(session));
}

void tl_session_take(TlSession *session, TlOpened *opened)
{
    int width = session->scene ? session->scene->width : FIRST_WIDTH;
    int height = session->scene ? session->scene->height : FIRST_HEIGHT;
    TlLive *live = tl_live_new(session, opened, session->live);
    TlScene *earlier = session->scene;
    /* Stopping the work saves the view, for which it needs the scene. */
    stop_work(session);
    session->scene = NULL;
    drop_traces(session);
    session->live = live;
    session->traces = g_steal_pointer(&opened->traces);
    session->file = g_steal_pointer(&opened->file);
    session->scene = tl_scene_new_ranked(session->file->view, opened->content,
                                         g_steal_pointer(&opened->ranking), width, height);
    session->announced = tl_view_copy(session->scene->view);
    session->analysing = tl_analysing_new(session);
    session->snapshot = session->file->view->snapshots->len - 1;
    /* A file that could not be read may be a newer release's, and must not be written over. */
    session->autosave = opened->memory_error ? NULL : tl_autosave_new(session);
    if (opened->content->matches_are_partial)
        start_build(session);
    tl_session_introduce(session);
    if (earlier)
        tl_task_discard(earlier, (GDestroyNotify)tl_scene_free);
}

void tl_session_set_analyses(TlSession *session, TlAnalyses *analyses)
{
    tl_scene_set_analyses(session->scene, analyses);
    bool rebuilds = !session->building && lacks_spans(session->scene);
    if (rebuilds)
        start_build(session);
    tl_session_announce_scene(session, TL_CHANGE_ROWS | (rebuilds ? TL_CHANGE_STATE : 0) |
                                           (session->scene->view->has_interval ? TL_CHANGE_SELECTION : 0));
}

void tl_session_resize(TlSession *session, int width, int height)
{
    tl_scene_resize(session->scene, width, height);
    session->announced->scroll = session->scene->view->scroll;
}

TlScene *tl_session_scene_to_paint(TlSession *session)
{
    return session->scene;
}

void tl_session_painted(TlSession *session)
{
    if (session->analysing)
        tl_analysing_update(session->analysing);
}

const TlFocus *tl_session_focus(const TlSession *session)
{
    return &session->focus;
}

void tl_session_focus_time(TlSession *session, const int64_t *time)
{
    session->focus.has_time = time != NULL;
    session->focus.time = time ? *time : 0;
}

void tl_session_focus_row(TlSession *session, const char *name)
{
    if (g_strcmp0(session->focus.row, name) == 0)
        return;
    tl_view_set_text(&session->focus.row, name);
    tl_session_announce(session, TL_CHANGE_STATE);
}

const TlEventId *tl_session_picked(const TlSession *session, TlPick pick)
{
    return session->has_picked[pick] ? &session->picked[pick] : NULL;
}

void tl_session_pick(TlSession *session, TlPick pick, const TlEventId *event)
{
    session->has_picked[pick] = event != NULL;
    if (event)
        session->picked[pick] = *event;
    tl_session_announce(session, TL_CHANGE_STATE);
}

GPtrArray *tl_session_target_rows(const TlSession *session)
{
    const TlScene *scene = session->scene;
    const char *focus = session->focus.row;
    bool only_focus = focus && !tl_view_track(scene->view, focus)->selected;
    GPtrArray *rows = g_ptr_array_new();
    for (TlRow *row = scene->rows->rows; row < scene->rows->rows + scene->rows->n_rows; row++) {
        if (row->n_tracks > 0 &&
            (only_focus ? g_str_equal(row->name, focus) : tl_view_track(scene->view, row->name)->selected))
            g_ptr_array_add(rows, row);
    }
    const TlRow *row =
        rows->len == 0 && scene->has_selection ? tl_scene_row_of(scene, scene->selection) : NULL;
    if (row)
        g_ptr_array_add(rows, (void *)row);
    return rows;
}
