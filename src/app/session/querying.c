#include "app/session/querying.h"

#include "app/session/session-private.h"
#include "query/track.h"

#include <glib/gi18n.h>

struct TlQuerying {
    /* What the results are of. */
    TlTimeline *timeline;
    TlRules rules;

    GHashTable *tracks; /* TlQueryTrack by its SQL: a result, or a note that it is awaited */
    GHashTable *awaited;
    TlTask *task;
    char *running; /* the task's SQL */
};

typedef struct {
    TlTimeline *timeline;
    TlAnalyses *analyses;
    TlRules rules;
    char *sql;
} Input;

static void *run(void *data, TlProgress *progress, GError **error G_GNUC_UNUSED)
{
    const Input *input = data;
    TlQuerySource source = {input->timeline, INT64_MIN, INT64_MAX, &input->rules, input->analyses};
    return tl_query_track_run(&source, input->sql, progress);
}

static void free_input(void *data)
{
    Input *input = data;
    tl_timeline_unref(input->timeline);
    tl_analyses_unref(input->analyses);
    tl_rules_clear(&input->rules);
    g_free(input->sql);
    g_free(input);
}

static void finish(void *owner, void *result, const GError *error G_GNUC_UNUSED)
{
    TlSession *session = owner;
    TlQueryTrack *track = result;
    g_hash_table_remove(session->querying->awaited, track->sql);
    g_hash_table_replace(session->querying->tracks, track->sql, tl_query_track_ref(track));
    tl_session_announce(session, TL_CHANGE_ROWS);
}

static TlQuerying *start_over(const TlScene *scene)
{
    TlQuerying *querying = g_new0(TlQuerying, 1);
    querying->timeline = tl_timeline_ref(scene->content->whole);
    querying->rules = tl_rules_copy(&scene->view->rules);
    querying->tracks =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)tl_query_track_unref);
    querying->awaited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return querying;
}

void tl_querying_free(TlQuerying *querying)
{
    tl_task_cancel(&querying->task);
    tl_timeline_unref(querying->timeline);
    tl_rules_clear(&querying->rules);
    g_hash_table_unref(querying->tracks);
    g_hash_table_unref(querying->awaited);
    g_free(querying->running);
    g_free(querying);
}

void tl_querying_advance(TlQuerying *querying, const TlScene *scene)
{
    tl_timeline_unref(querying->timeline);
    querying->timeline = tl_timeline_ref(scene->content->whole);
}

/* A search makes another timeline of the same tracks at the same times. */
static bool is_current(const TlQuerying *querying, const TlScene *scene)
{
    const TlTimeline *timeline = scene->content->whole;
    bool same = timeline->n_traces == querying->timeline->n_traces &&
                tl_rules_equal(&querying->rules, &scene->view->rules);
    for (size_t i = 0; same && i < timeline->n_traces; i++) {
        const TlAlignedTrace *now = &timeline->traces[i];
        const TlAlignedTrace *then = &querying->timeline->traces[i];
        same = now->grouping == then->grouping && tl_titles_equal(now->titles, then->titles);
        for (size_t track = 0; same && (now->slews || then->slews) && track < now->grouping->n_tracks;
             track++)
            same = tl_aligned_shift(now, track) == tl_aligned_shift(then, track);
        same &= now->shift == then->shift;
    }
    return same;
}

static gboolean is_unwanted(void *sql, void *track G_GNUC_UNUSED, void *wanted)
{
    return !g_ptr_array_find_with_equal_func(wanted, sql, g_str_equal, NULL);
}

static TlQueryTrack *track_for(TlSession *session, const char *sql)
{
    static const TlTaskClass task_class = {run, finish, free_input, (GDestroyNotify)tl_query_track_unref};
    TlQuerying *querying = session->querying;
    TlQueryTrack *track = g_hash_table_lookup(querying->tracks, sql);
    if (!track) {
        track = tl_query_track_of_note(sql, _("Running the query…"));
        g_hash_table_insert(querying->tracks, track->sql, track);
        g_hash_table_add(querying->awaited, g_strdup(sql));
    }
    if (!querying->task && g_hash_table_contains(querying->awaited, sql)) {
        Input input = {tl_timeline_ref(querying->timeline), tl_analyses_ref(session->scene->analyses),
                       tl_rules_copy(&querying->rules), g_strdup(sql)};
        tl_view_set_text(&querying->running, sql);
        tl_task_start(&querying->task, &task_class, g_memdup2(&input, sizeof input), session);
    }
    return track;
}

TlChange tl_session_update_query_tracks(TlSession *session, bool runs_again)
{
    TlScene *scene = session->scene;
    if (!scene || !scene->analyses)
        return 0;
    GPtrArray *wanted = scene->view->query_tracks;
    if (session->querying && (wanted->len == 0 || !is_current(session->querying, scene)))
        g_clear_pointer(&session->querying, tl_querying_free);
    if (!session->querying && wanted->len > 0)
        session->querying = start_over(scene);
    TlQuerying *querying = session->querying;
    if (querying)
        g_hash_table_foreach_remove(querying->tracks, is_unwanted, wanted);
    if (querying && querying->task && is_unwanted(querying->running, NULL, wanted))
        tl_task_cancel(&querying->task);

    for (guint i = 0; runs_again && querying && !querying->task && i < wanted->len; i++)
        g_hash_table_add(querying->awaited, g_strdup(wanted->pdata[i]));

    TlQueryTrack *tracks[TL_MOST_QUERY_TRACKS];
    size_t count = MIN(wanted->len, TL_MOST_QUERY_TRACKS);
    bool differs = count != scene->analyses->n_query_tracks;
    for (size_t i = 0; i < count; i++) {
        tracks[i] = track_for(session, wanted->pdata[i]);
        differs = differs || tracks[i] != scene->analyses->query_tracks[i];
    }
    if (!differs)
        return 0;
    g_autoptr(TlAnalyses) analyses = tl_analyses_with_query_tracks(scene->analyses, tracks, count);
    scene->fitting_label_width = 0;
    tl_scene_set_analyses(scene, analyses);
    session->announced->scroll = scene->view->scroll;
    return TL_CHANGE_ROWS | (scene->view->has_interval ? TL_CHANGE_SELECTION : 0);
}
