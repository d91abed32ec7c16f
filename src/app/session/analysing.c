#include "app/session/analysing.h"

#include "app/session/session-private.h"

#include <glib/gi18n.h>

struct TlAnalysing {
    TlSession *session;
    TlTask *task;
    TlTask *keeping; /* writes spans to the cache, which the picture need not wait for */
    guint starting;

    /* The input of the last task, so that a task that is running or has failed is not started again. */
    TlTrackList *tracks;
    TlRules rules;
    bool has_asked_for_stacks;
    char *profile;
};

typedef struct {
    TlContent *content;
    TlView *view;
    TlAnalyses *earlier;
    bool adds_stacks;
    TlAnalyses *analyses; /* the results */
    TlRanking *ranking;
} Job;

static void *run(void *data, TlProgress *progress, GError **error)
{
    Job *job = data;
    const TlTimeline *whole = job->content->whole;
    job->analyses =
        job->adds_stacks
            ? tl_analyses_add_stacks(job->earlier, whole, job->view->profile, progress, error)
            : tl_analyses_build(whole, &job->view->rules, TL_ANALYSE_ALL | TL_ANALYSE_KEEP_LATER,
                                job->earlier ? job->earlier : job->content->analyses, progress, error);
    if (!job->analyses)
        return NULL;
    job->ranking = tl_ranking_new(job->content, job->analyses);
    return job;
}

static void free_job(void *data)
{
    Job *job = data;
    tl_content_unref(job->content);
    tl_view_free(job->view);
    g_clear_pointer(&job->earlier, tl_analyses_unref);
    g_clear_pointer(&job->analyses, tl_analyses_unref);
    g_clear_pointer(&job->ranking, tl_ranking_free);
    g_free(job);
}

/* It may have the last reference to the earlier analyses. */
static void discard_job(void *job)
{
    tl_task_discard(job, free_job);
}

/* Warns once for each trace, unless that would replace the more important message about damage. */
static void tell_of_unknown_times(TlSession *session, const TlAnalyses *analyses)
{
    const TlAnalyses *earlier = session->scene->analyses;
    for (size_t i = 0; i < analyses->n_traces; i++) {
        const char *note = analyses->traces[i].sched->note;
        bool is_told = earlier && i < earlier->n_traces && earlier->traces[i].sched->note == note;
        if (note && !is_told && !tl_trace_is_damaged(session->scene->content->whole->traces[i].trace))
            tl_session_say(session, TL_MESSAGE_WARNING, "%s", _(note));
    }
}

static void *keep_spans(void *data, TlProgress *progress, GError **error G_GNUC_UNUSED)
{
    const TlAnalyses *analyses = data;
    for (size_t i = 0; i < analyses->n_traces; i++)
        tl_spans_keep(analyses->traces[i].spans, progress);
    return data;
}

static void unref_analyses(void *analyses)
{
    tl_analyses_unref(analyses);
}

static void discard_analyses(void *analyses)
{
    tl_task_discard(analyses, unref_analyses);
}

static void keep_if_needed(TlAnalysing *analysing, TlAnalyses *analyses);

static void finish_keeping(void *owner, void *result G_GNUC_UNUSED, const GError *error G_GNUC_UNUSED)
{
    TlAnalysing *analysing = owner;
    keep_if_needed(analysing, analysing->session->scene->analyses);
}

static void keep_if_needed(TlAnalysing *analysing, TlAnalyses *analyses)
{
    static const TlTaskClass keeping_class = {keep_spans, finish_keeping, discard_analyses, NULL};
    for (size_t i = 0; analyses && !analysing->keeping && i < analyses->n_traces; i++) {
        if (analyses->traces[i].spans && tl_spans_are_unkept(analyses->traces[i].spans))
            tl_task_start(&analysing->keeping, &keeping_class, tl_analyses_ref(analyses), analysing);
    }
}

static bool wants_stacks(const TlAnalysing *analysing, const TlScene *scene);
static gboolean start(void *data);

static void finish(void *owner, void *result, const GError *error)
{
    TlAnalysing *analysing = owner;
    TlSession *session = analysing->session;
    Job *job = result;
    if (!job) {
        tl_session_say(session, TL_MESSAGE_WARNING, _("Spans and scheduling cannot be shown. %s"),
                       error->message);
        return;
    }
    if (tl_analyses_fit(job->analyses, session->scene->content->whole)) {
        tell_of_unknown_times(session, job->analyses);
        tl_scene_offer_ranking(session->scene, g_steal_pointer(&job->ranking));
    }
    tl_session_set_analyses(session, job->analyses);
    keep_if_needed(analysing, job->analyses);
    if (!analysing->starting && wants_stacks(analysing, session->scene))
        start(analysing);
}

static const TlTaskClass task_class = {run, finish, discard_job, NULL};

static bool has_asked(const TlAnalysing *analysing, const TlScene *scene)
{
    return analysing->tracks == scene->content->tracks &&
           tl_rules_equal(&analysing->rules, &scene->view->rules);
}

/* Stacks wait for symbols, so they follow the other analyses. */
static bool wants_stacks(const TlAnalysing *analysing, const TlScene *scene)
{
    if (analysing->has_asked_for_stacks)
        return scene->analyses && g_strcmp0(analysing->profile, scene->view->profile) != 0;
    return scene->analyses && !analysing->task &&
           tl_analyses_lack_stacks(scene->analyses, scene->content->whole, scene->view->profile);
}

static void note_asked(TlAnalysing *analysing, TlTrackList *tracks, const TlRules *rules)
{
    g_clear_pointer(&analysing->tracks, tl_track_list_unref);
    analysing->tracks = tl_track_list_ref(tracks);
    tl_rules_clear(&analysing->rules);
    analysing->rules = tl_rules_copy(rules);
}

static gboolean start(void *data)
{
    TlAnalysing *analysing = data;
    const TlScene *scene = tl_session_scene(analysing->session);
    analysing->starting = 0;
    analysing->has_asked_for_stacks = scene->analyses && has_asked(analysing, scene);
    tl_view_set_text(&analysing->profile, scene->view->profile);
    note_asked(analysing, scene->content->tracks, &scene->view->rules);
    Job job = {tl_content_ref(scene->content), tl_view_snapshot(scene->view),
               scene->analyses ? tl_analyses_ref(scene->analyses) : NULL,
               .adds_stacks = analysing->has_asked_for_stacks};
    tl_task_start(&analysing->task, &task_class, g_memdup2(&job, sizeof job), analysing);
    return G_SOURCE_REMOVE;
}

void tl_analysing_update(TlAnalysing *analysing)
{
    const TlScene *scene = tl_session_scene(analysing->session);
    if (!analysing->starting && (!has_asked(analysing, scene) || wants_stacks(analysing, scene)))
        analysing->starting = g_idle_add(start, analysing);
}

bool tl_analysing_is_idle(const TlAnalysing *analysing)
{
    return !analysing->task && !analysing->starting;
}

void tl_analysing_advance(TlAnalysing *analysing)
{
    const TlScene *scene = tl_session_scene(analysing->session);
    analysing->has_asked_for_stacks = true;
    tl_view_set_text(&analysing->profile, scene->view->profile);
    note_asked(analysing, scene->content->tracks, &scene->view->rules);
}

struct TlHeadStart {
    TlTask *task;
    const Job *job; /* the task's */
};

TlHeadStart *tl_head_start_new(const TlOpened *opened)
{
    Job *job = g_new(Job, 1);
    *job = (Job){.content = tl_content_ref(opened->content), .view = tl_view_snapshot(opened->file->view)};
    TlHeadStart head_start = {tl_task_start_ahead(&task_class, job), job};
    return g_memdup2(&head_start, sizeof head_start);
}

void tl_analysing_adopt(TlAnalysing *analysing, TlHeadStart *head_start)
{
    note_asked(analysing, head_start->job->content->tracks, &head_start->job->view->rules);
    tl_task_adopt(&analysing->task, g_steal_pointer(&head_start->task), analysing);
}

void tl_head_start_free(TlHeadStart *head_start)
{
    tl_task_cancel(&head_start->task);
    g_free(head_start);
}

TlAnalysing *tl_analysing_new(TlSession *session)
{
    TlAnalysing *analysing = g_new0(TlAnalysing, 1);
    analysing->session = session;
    return analysing;
}

void tl_analysing_free(TlAnalysing *analysing)
{
    g_clear_handle_id(&analysing->starting, g_source_remove);
    tl_task_cancel(&analysing->task);
    tl_task_cancel(&analysing->keeping);
    g_clear_pointer(&analysing->tracks, tl_track_list_unref);
    tl_rules_clear(&analysing->rules);
    g_free(analysing->profile);
    g_free(analysing);
}
