#include "app/session/live.h"

#include "app/session/analysing.h"
#include "app/session/live-update.h"
#include "app/session/loading.h"
#include "app/session/recording.h"
#include "app/session/session-private.h"
#include "scene/rows/place.h"

#include <glib/gi18n.h>

/* How much is in view until the user zooms. */
#define FIRST_SPAN (10.0 * TL_NS_PER_S)
#define TOTALS_EVERY_US (G_USEC_PER_SEC / 2)
/* Tracks that changed places at every update could not be read. At first too little is known to wait. */
#define RERANK_EVERY_US (5 * G_USEC_PER_SEC)
#define SETTLING_US G_USEC_PER_SEC
/* While the view holds, --keep waits until there is this many times as much. Nobody may be looking, so it
 * cannot wait for ever. */
#define MOST_KEPT_WHILE_HOLDING 4

struct TlLive {
    TlSession *session;
    TlFollowing *following;
    GPtrArray *newest; /* the snapshots, which may be ahead of the session's */
    TlLiveState state;
    bool has_span; /* the user has zoomed */
    double span;   /* to keep in view; 0 for everything */
    bool is_armed;
    bool is_stopping;
    bool is_left_behind;
    bool owes_totals;
    const char *stall;
    TlTask *task;
    guint timer;
    int64_t started_at, totals_at, ranked_at;
};

TlLiveState tl_live_state(const TlSession *session)
{
    return session->live ? session->live->state : TL_LIVE_NONE;
}

bool tl_live_is_following(const TlSession *session)
{
    return tl_live_state(session) == TL_LIVE_KEEPING_UP || tl_live_state(session) == TL_LIVE_HOLDING;
}

bool tl_live_is_kept_by_note(const TlSession *session)
{
    int64_t keep = tl_live_is_following(session) ? session->live->following->keep : 0;
    return keep > 0 &&
           tl_scene_first_note(session->scene) < tl_time_subtract(session->scene->content->whole->end, keep);
}

bool tl_live_is_left_behind(const TlSession *session)
{
    return tl_live_state(session) == TL_LIVE_HOLDING && session->live->is_left_behind;
}

const char *tl_live_stall(const TlSession *session)
{
    return tl_live_is_following(session) ? session->live->stall : NULL;
}

/* A view that holds stays with its snapshots if the newest ones lack some of their events. */
static bool must_stay_behind(TlLive *live)
{
    TlSession *session = live->session;
    if (live->state == TL_LIVE_KEEPING_UP && tl_scene_would_lose_noted_events(session->scene, live->newest)) {
        tl_live_hold(session);
        tl_session_say(session, TL_MESSAGE_HINT,
                       _("A marker or a pin is on events that are no longer kept. Remove it to go on."));
    }
    return live->state == TL_LIVE_HOLDING && tl_scene_would_lose_events(session->scene, live->newest);
}

static void put_off_dropping(const TlLive *live, TlLiveUpdate *update)
{
    for (guint i = 0; i < live->newest->len; i++) {
        const TlTrace *trace = live->newest->pdata[i];
        if (tl_time_subtract(trace->end, trace->begin) / MOST_KEPT_WHILE_HOLDING < live->following->keep)
            update->keep_from[i] = INT64_MIN;
    }
}

static bool has_selected(const TlScene *scene)
{
    return scene->has_selection || scene->has_interval;
}

static void show_update(TlLive *live, const TlLiveUpdate *update, int64_t now)
{
    TlSession *session = live->session;
    bool keeps_up = live->state == TL_LIVE_KEEPING_UP;
    bool reranks = keeps_up && (now - live->started_at < SETTLING_US ||
                                now - live->ranked_at > RERANK_EVERY_US || update->has_ended);
    live->ranked_at = reranks ? now : live->ranked_at;
    session->scene->view->has_viewport |= !keeps_up;
    tl_session_advance(session, update->traces, &update->advance, reranks);
    if (keeps_up)
        tl_scene_show_newest(session->scene, live->has_span ? live->span : FIRST_SPAN);
    live->owes_totals = true;
    live->is_left_behind = false;
}

static void stop_at_match(TlLive *live, const TlPlace *match)
{
    live->is_armed = false;
    g_auto(TlEdit) edit = tl_session_edit(live->session);
    tl_place_visit(edit.scene, edit.scene->content->whole, match);
    tl_edit_end(&edit);
    live->state = TL_LIVE_HOLDING;
    tl_session_announce(live->session, TL_CHANGE_STATE);
}

static void end(TlLive *live, const GError *failure)
{
    TlSession *session = live->session;
    if (live->state == TL_LIVE_KEEPING_UP && !live->has_span)
        tl_scene_show_newest(session->scene, 0);
    live->state = TL_LIVE_ENDED;
    live->is_armed = false;
    g_clear_handle_id(&live->timer, g_source_remove);
    tl_session_announce_scene(session, TL_CHANGE_GROWN | TL_CHANGE_TOTALS | TL_CHANGE_ROWS | TL_CHANGE_STATE);
    if (failure)
        tl_session_say(session, TL_MESSAGE_WARNING,
                       _("Following has stopped, and what was read is still shown. %s"), failure->message);
}

static bool can_advance(const TlSession *session)
{
    return !session->building && !session->loading && session->scene->analyses &&
           tl_analysing_is_idle(session->analysing);
}

static void finish(void *owner, void *result, const GError *error G_GNUC_UNUSED)
{
    TlLive *live = owner;
    TlSession *session = live->session;
    const TlLiveUpdate *update = result;
    int64_t now = g_get_monotonic_time();
    bool was_left_behind = live->is_left_behind;
    g_ptr_array_unref(live->newest);
    live->newest = g_ptr_array_ref(update->traces);
    if (must_stay_behind(live)) {
        live->is_left_behind = true;
        if (live->is_stopping)
            end(live, update->failure);
        else if (!was_left_behind)
            tl_session_announce_scene(session, TL_CHANGE_GROWN | TL_CHANGE_TOTALS | TL_CHANGE_STATE);
        return;
    }
    live->is_left_behind &= live->state != TL_LIVE_HOLDING;
    bool is_current =
        update->view && can_advance(session) && !tl_live_update_is_outdated(update, session->scene);
    TlChange change = 0;
    if (is_current && update->advance.content) {
        bool had_selection = has_selected(session->scene);
        show_update(live, update, now);
        change = TL_CHANGE_GROWN | TL_CHANGE_ROWS |
                 (had_selection != has_selected(session->scene) ? TL_CHANGE_SELECTION : 0);
    }
    if (live->owes_totals && now - live->totals_at >= TOTALS_EVERY_US) {
        live->owes_totals = false;
        live->totals_at = now;
        change |= TL_CHANGE_GROWN | TL_CHANGE_TOTALS | TL_CHANGE_STATE;
    }
    if (change)
        tl_session_announce_scene(session, change);
    if (is_current && live->is_armed && update->match.kind != TL_PLACE_NONE)
        stop_at_match(live, &update->match);
    if (is_current && (update->has_ended || live->is_stopping))
        end(live, update->failure);
}

static void discard_update(void *update)
{
    tl_task_discard(update, (GDestroyNotify)tl_live_update_free);
}

static gboolean look(void *data)
{
    static const TlTaskClass task_class = {tl_live_update_run, finish, discard_update, NULL};
    TlLive *live = data;
    TlSession *session = live->session;
    const char *stall = tl_following_stall(live->following);
    if (stall != live->stall) {
        live->stall = stall;
        tl_session_announce(session, TL_CHANGE_STATE);
    }
    if (live->task)
        return G_SOURCE_CONTINUE;
    /* A view that holds still shows none of the news, so it need not be painted as often. */
    bool is_due = live->state == TL_LIVE_KEEPING_UP ||
                  (!live->is_left_behind &&
                   (live->is_armed || g_get_monotonic_time() - live->totals_at >= TOTALS_EVERY_US));
    TlLiveUpdate *update =
        tl_live_update_new(live->following, live->newest, session->scene, is_due && can_advance(session));
    update->looks_for_match = live->is_armed && !live->is_left_behind;
    if (live->state == TL_LIVE_HOLDING && !live->is_left_behind)
        put_off_dropping(live, update);
    tl_task_start(&live->task, &task_class, update, live);
    return G_SOURCE_CONTINUE;
}

static void go_on_from(TlLive *live, const TlLive *earlier)
{
    const GPtrArray *shown = live->session->traces;
    for (guint i = 0; i < live->newest->len; i++) {
        guint before = 0;
        if (live->following->followers[i] ||
            !g_ptr_array_find((GPtrArray *)shown, live->newest->pdata[i], &before) ||
            !earlier->following->followers[before])
            continue;
        live->following->followers[i] = tl_follower_ref(earlier->following->followers[before]);
        tl_trace_unref(live->newest->pdata[i]);
        live->newest->pdata[i] = tl_trace_ref(earlier->newest->pdata[before]);
        live->state = earlier->state == TL_LIVE_HOLDING ? TL_LIVE_HOLDING : live->state;
    }
}

TlLive *tl_live_new(TlSession *session, const TlOpened *opened, const TlLive *earlier)
{
    TlLive *live = g_new0(TlLive, 1);
    live->session = session;
    live->following = tl_following_new(opened->traces->len, session->keep);
    live->newest = g_ptr_array_new_with_free_func((GDestroyNotify)tl_trace_unref);
    live->state = TL_LIVE_KEEPING_UP;
    for (guint i = 0; i < opened->traces->len; i++) {
        g_ptr_array_add(live->newest, tl_trace_ref(opened->traces->pdata[i]));
        if (opened->following && opened->following->followers[i])
            live->following->followers[i] = tl_follower_ref(opened->following->followers[i]);
    }
    if (earlier)
        go_on_from(live, earlier);
    bool follows = false;
    bool is_behind = false;
    for (guint i = 0; i < opened->traces->len; i++) {
        follows |= live->following->followers[i] != NULL;
        is_behind |= live->newest->pdata[i] != opened->traces->pdata[i];
    }
    if (!follows) {
        tl_live_free(live);
        return NULL;
    }
    const TlView *view = opened->file->view;
    live->has_span = view->has_viewport;
    live->span = view->viewport.span;
    live->started_at = g_get_monotonic_time();
    /* A failure is left for the first update to tell. */
    g_autoptr(GError) failure = NULL;
    if (!is_behind && tl_following_has_ended(live->following, &failure) && !failure)
        live->state = TL_LIVE_ENDED;
    else
        live->timer = g_timeout_add(TL_FOLLOW_EVERY_MS, look, live);
    return live;
}

void tl_live_free(TlLive *live)
{
    tl_task_cancel(&live->task);
    g_clear_handle_id(&live->timer, g_source_remove);
    tl_following_unref(live->following);
    g_ptr_array_unref(live->newest);
    g_free(live);
}

void tl_live_notice(TlLive *live, TlViewChange change)
{
    const TlScene *scene = live->session->scene;
    const TlView *view = scene->view;
    TlLiveState before = live->state;
    if (before == TL_LIVE_ENDED)
        return;
    if (change & TL_VIEW_VIEWPORT) {
        bool shows_newest = tl_viewport_last(&view->viewport) >= scene->content->whole->end;
        live->has_span = true;
        live->span = view->has_viewport ? view->viewport.span : 0;
        live->state = shows_newest && (before == TL_LIVE_KEEPING_UP || !view->has_viewport)
                          ? TL_LIVE_KEEPING_UP
                          : TL_LIVE_HOLDING;
    }
    if ((change & TL_VIEW_SELECTION && has_selected(scene)) || (change & TL_VIEW_RANGE && view->range.active))
        live->state = TL_LIVE_HOLDING;
    if (live->state != before)
        tl_session_announce(live->session, TL_CHANGE_STATE);
}

void tl_live_keep_up(TlSession *session)
{
    if (!tl_live_is_following(session))
        return;
    TlLive *live = session->live;
    live->state = TL_LIVE_KEEPING_UP;
    tl_scene_show_newest(session->scene, live->has_span ? live->span : FIRST_SPAN);
    tl_session_announce_scene(session, TL_CHANGE_GROWN | TL_CHANGE_TOTALS | TL_CHANGE_STATE);
}

void tl_live_hold(TlSession *session)
{
    if (tl_live_state(session) != TL_LIVE_KEEPING_UP)
        return;
    session->live->state = TL_LIVE_HOLDING;
    tl_session_announce(session, TL_CHANGE_STATE);
}

void tl_live_arm(TlSession *session, bool is_armed)
{
    if (!tl_live_is_following(session))
        return;
    session->live->is_armed = is_armed;
    if (is_armed)
        tl_live_keep_up(session);
    else
        tl_session_announce(session, TL_CHANGE_STATE);
}

bool tl_live_is_armed(const TlSession *session)
{
    return session->live && session->live->is_armed;
}

void tl_live_stop(TlSession *session)
{
    if (!tl_live_is_following(session))
        return;
    if (tl_recording_is_running(session)) {
        tl_recording_stop(session);
        return;
    }
    TlLive *live = session->live;
    live->is_stopping |= tl_live_is_left_behind(session);
    for (size_t i = 0; i < live->following->count; i++) {
        TlFollower *follower = live->following->followers[i];
        if (follower && tl_follower_reads_pipe(follower))
            tl_follower_close_pipe(follower);
        else if (follower)
            live->is_stopping = true;
    }
}

void tl_live_expect_end(TlSession *session)
{
    for (size_t i = 0; session->live && i < session->live->following->count; i++) {
        if (session->live->following->followers[i])
            tl_follower_expect_end(session->live->following->followers[i]);
    }
}

TlFollower *tl_live_unsaved_pipe(const TlSession *session)
{
    for (size_t i = 0; session->live && i < session->live->following->count; i++) {
        TlFollower *follower = session->live->following->followers[i];
        if (follower && tl_follower_reads_pipe(follower))
            return follower;
    }
    return NULL;
}

void tl_live_pipe_saved(TlSession *session, const TlFollower *pipe, const char *path)
{
    for (size_t i = 0; tl_live_state(session) == TL_LIVE_ENDED && i < session->live->following->count; i++) {
        if (session->live->following->followers[i] == pipe)
            tl_loading_replace_trace(session, (guint)i, path);
    }
}
