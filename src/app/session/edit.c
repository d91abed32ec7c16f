/* Edits: working out what was changed in the view, and seeing that it is announced, saved and can be undone.
 */
#include "app/session/autosave.h"
#include "app/session/live.h"
#include "app/session/loading.h"
#include "app/session/session-private.h"
#include "app/session/step-name.h"

#include <glib/gi18n.h>

/* Moving around in a preview must not overwrite the position remembered for the whole trace. Notes are always
 * saved. */
static void save(TlSession *session, TlViewChange change)
{
    bool has_notes = change & TL_VIEW_NOTES;
    if (session->autosave && (has_notes || tl_session_share(session) >= 1))
        tl_autosave_request(session->autosave, has_notes);
}

static void announce(TlSession *session, TlViewChange change)
{
    bool moves_rows = change & TL_VIEW_VIEWPORT && session->scene->view->hide_idle;
    if (session->live)
        tl_live_notice(session->live, change);
    tl_session_announce(session, (TlChange)change | (moves_rows ? TL_CHANGE_ROWS : 0));
}

static void copy_view(TlSession *session)
{
    tl_view_free(session->announced);
    session->announced = tl_view_copy(session->scene->view);
}

/* Updates the scene after its view was changed directly, as by undo. Returns `change` and whatever the update
 * changed too. */
static TlViewChange update_scene(TlSession *session, TlViewChange change)
{
    TlScene *scene = session->scene;
    TlViewport wanted = scene->view->viewport;
    bool has_viewport = scene->view->has_viewport;
    tl_scene_find_events(scene);
    if (change & (TL_VIEW_ROWS | TL_VIEW_VIEWPORT))
        tl_scene_set_content(scene, scene->content);
    if (change & TL_VIEW_VIEWPORT) {
        session->has_wanted_viewport = has_viewport && (change & TL_VIEW_EVENTS || session->building);
        session->wanted_viewport = wanted;
        session->cut_viewport = scene->view->viewport;
    }
    return change | tl_view_copy_position(session->announced, scene->view);
}

void tl_session_record(TlSession *session, const TlView *after, const char *jump)
{
    TlStep *step = tl_step_new(session->announced, after, jump);
    if (!step)
        return;
    tl_history_add(session->history, step, session->is_in_gesture && session->gesture_has_step);
    session->gesture_has_step = session->is_in_gesture;
}

static void publish(TlSession *session, TlViewChange change)
{
    bool reloads = session->announced->hide_inlined != session->scene->view->hide_inlined;
    copy_view(session);
    save(session, change);
    if (reloads)
        tl_loading_follow_inlined(session);
    announce(session, change);
}

static TlViewChange unannounced(const TlSession *session)
{
    return tl_view_compare(session->announced, session->scene->view);
}

static void commit_edit(TlSession *session)
{
    TlViewChange change = unannounced(session);
    if (!change)
        return;
    session->scene->is_in_use = true;
    tl_session_record(session, session->scene->view, NULL);
    publish(session, change);
}

static void commit_navigation(TlSession *session)
{
    TlViewChange change = tl_view_copy_position(session->announced, session->scene->view);
    if (!change)
        return;
    session->scene->is_in_use = true;
    save(session, change);
    announce(session, change);
}

static void commit_from_outside(TlSession *session)
{
    TlViewChange change = unannounced(session);
    if (!change)
        return;
    change = update_scene(session, change);
    copy_view(session);
    announce(session, change);
}

static TlEdit begin(TlSession *session, void (*commit)(TlSession *session))
{
    TlScene *scene = session->scene;
    return (TlEdit){scene, scene ? scene->view : NULL, g_object_ref(session), commit};
}

TlEdit tl_session_edit(TlSession *session)
{
    return begin(session, commit_edit);
}

TlEdit tl_session_navigate(TlSession *session)
{
    return begin(session, commit_navigation);
}

TlEdit tl_session_edit_from_outside(TlSession *session)
{
    /* The user's pending changes are committed first, so that they are saved and can be undone. */
    if (session->scene)
        commit_edit(session);
    return begin(session, commit_from_outside);
}

void tl_edit_end(TlEdit *edit)
{
    g_autoptr(TlSession) session = g_steal_pointer(&edit->session);
    if (session && session->scene)
        edit->commit(session);
}

void tl_session_enter_gesture(TlSession *session, bool continues)
{
    session->is_in_gesture = true;
    session->gesture_has_step &= continues;
}

void tl_session_leave_gesture(TlSession *session)
{
    session->is_in_gesture = false;
}

/* Returns the name of the step that `move` undid or redid, or NULL. */
static char *travel(TlSession *session, const TlStep *(*move)(TlHistory *history, TlView *view))
{
    commit_edit(session);
    const TlStep *step = move(session->history, session->scene->view);
    session->gesture_has_step = false;
    if (!step) {
        tl_session_announce(session, TL_CHANGE_STATE);
        return NULL;
    }
    char *name = tl_step_name(step);
    publish(session, update_scene(session, unannounced(session)));
    return name;
}

void tl_session_undo(TlSession *session)
{
    bool had_step = tl_session_can_undo(session);
    g_autofree char *name = travel(session, tl_history_undo);
    if (name)
        tl_session_say(session, TL_MESSAGE_HINT, _("Undone: %s"), name);
    else if (had_step)
        tl_session_say(session, TL_MESSAGE_HINT, _("Not undone: another window has changed that since"));
}

void tl_session_redo(TlSession *session)
{
    bool had_step = tl_session_can_redo(session);
    g_autofree char *name = travel(session, tl_history_redo);
    if (name)
        tl_session_say(session, TL_MESSAGE_HINT, _("Redone: %s"), name);
    else if (had_step)
        tl_session_say(session, TL_MESSAGE_HINT, _("Not redone: another window has changed that since"));
}

bool tl_session_can_undo(const TlSession *session)
{
    return tl_history_can_undo(session->history);
}

bool tl_session_can_redo(const TlSession *session)
{
    return tl_history_can_redo(session->history);
}

void tl_session_take_snapshot(TlSession *session, const char *name)
{
    TlView *view = session->scene->view;
    TlView *snapshot = tl_view_snapshot(view);
    snapshot->name = g_strdup(name);
    session->snapshot = view->snapshots->len;
    g_ptr_array_add(view->snapshots, snapshot);
    commit_edit(session);
}

void tl_session_show_snapshot(TlSession *session, guint number)
{
    commit_edit(session);
    TlView *view = session->scene->view;
    const TlView *snapshot = view->snapshots->pdata[number];
    session->snapshot = number;
    tl_view_apply(view, snapshot, TL_PREFER_OWN);
    /* Without a viewport, the view shows the content's bounds. */
    if (!view->has_viewport)
        view->viewport = session->scene->content->bounds;
    g_autofree char *name =
        snapshot->name ? g_strdup_printf(_("show “%s”"), snapshot->name) : g_strdup(_("show a snapshot"));
    tl_session_record(session, view, name);
    publish(session, update_scene(session, unannounced(session)));
}

guint tl_session_last_snapshot(const TlSession *session)
{
    return session->snapshot;
}
