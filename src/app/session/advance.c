/* Moving a session on to later snapshots of its traces, with all that points into them. */
#include "app/session/analysing.h"
#include "app/session/autosave.h"
#include "app/session/querying.h"
#include "app/session/session-private.h"
#include "view/file/carry.h"
#include "view/view-names.h"

static bool begin_alike(const GPtrArray *left, const GPtrArray *right)
{
    for (guint i = 0; i < left->len; i++) {
        if (((const TlTrace *)left->pdata[i])->begin != ((const TlTrace *)right->pdata[i])->begin)
            return false;
    }
    return true;
}

/* Views name events by their distance from the begin, and a view is remembered by the first event. */
static void count_from_new_begin(TlSession *session, const TlContent *before, bool remembers)
{
    const TlScene *scene = session->scene;
    g_autoptr(TlView) steps = tl_history_as_view(session->history);
    tl_view_follow_events(steps, before, scene->content);
    tl_view_follow_events(session->announced, before, scene->content);
    for (TlPick pick = 0; pick < TL_N_PICKS; pick++) {
        if (session->has_picked[pick])
            tl_event_id_follow(&session->picked[pick], before, scene->content);
    }
    if (!remembers)
        return;
    g_clear_pointer(&session->file->remembered, tl_view_free);
    session->autosave = tl_autosave_new(session);
    /* Saving under every begin would leave a file for each. The notes are safe under the one they were made
     * at. */
    session->owes_saving = scene->view->markers->len > 0 || scene->view->pins->len > 0;
}

void tl_session_advance(TlSession *session, GPtrArray *traces, const TlAdvance *advance, bool reranks)
{
    TlScene *scene = session->scene;
    g_autoptr(TlContent) before = tl_content_ref(scene->content);
    bool moves_begin = !begin_alike(session->traces, traces);
    bool remembers = session->autosave != NULL;
    if (moves_begin)
        g_clear_pointer(&session->autosave, tl_autosave_free);
    tl_task_cancel(&session->finding_path);
    tl_task_cancel(&session->finding_trail);
    g_ptr_array_unref(session->traces);
    session->traces = g_ptr_array_ref(traces);

    /* A thread's settings go with it when it gets another name. */
    tl_view_adopt_names(scene->view, advance->content);
    tl_view_adopt_names(session->announced, advance->content);
    tl_scene_advance(scene, advance, reranks);
    if (moves_begin)
        count_from_new_begin(session, before, remembers);
    tl_analysing_advance(session->analysing);
    if (session->querying)
        tl_querying_advance(session->querying, scene);
}
