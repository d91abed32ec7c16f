/* Running a filter over the events that its plan leaves open. */
#include "analysis/filter/event-tester.h"
#include "base/parallel.h"
#include "model/index/partial.h"

#define PREFETCH_DISTANCE 12

/* On one trace. A partial index keeps it, for the events outside its range. */
typedef struct {
    TlFilter *filter;
    TlTimeline *timeline;
    const TlAlignedTrace *aligned;
    TlFilterPlan *plan;
    TlEventTester *workers[TL_MAX_WORKERS];
} Run;

static Run *ref_run(Run *run)
{
    return g_atomic_rc_box_acquire(run);
}

static void clear_run(void *data)
{
    Run *run = data;
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        g_clear_pointer(&run->workers[worker], tl_event_tester_free);
    g_clear_pointer(&run->plan, tl_filter_plan_free);
    tl_timeline_unref(run->timeline);
    tl_filter_free(run->filter);
}

static void unref_run(void *run)
{
    g_atomic_rc_box_release_full(run, clear_run);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, unref_run)

static uint32_t test_entries(const TlEntry *entries, unsigned count, size_t track, unsigned number,
                             void *data)
{
    Run *run = data;
    if (!run->workers[number])
        run->workers[number] = tl_event_tester_new(run->filter, run->plan, run->aligned);
    TlEventTester *worker = run->workers[number];
    if (!tl_matcher_check(worker->matcher, NULL))
        return 0;
    for (unsigned i = 0; i < MIN(count, PREFETCH_DISTANCE); i++)
        tl_decoder_prefetch(worker->decoder, entries[i]);

    uint32_t chosen = 0;
    for (unsigned i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            tl_decoder_prefetch(worker->decoder, entries[i + PREFETCH_DISTANCE]);
        tl_event_tester_look_at(worker, track, &entries[i]);
        chosen |= (uint32_t)tl_event_tester_clause(worker, run->filter->root) << i;
    }
    return chosen;
}

typedef struct {
    const TlFilter *filter;
    TlTimeline *timeline;
    int64_t from, to;
    bool answers_outside;
    const TlPast *pasts; /* or NULL */
    TlProgress *progress;
} Request;

static TlIndex *filter_trace(const TlTimeline *timeline, uint32_t number, void *data, GError **error)
{
    const Request *request = data;
    const TlAlignedTrace *aligned = &timeline->traces[number];
    g_autoptr(Run) run = g_atomic_rc_box_new(Run);
    *run = (Run){tl_filter_ref(request->filter), tl_timeline_ref(request->timeline), aligned,
                 .plan = tl_filter_plan_new(request->filter, aligned, error)};
    if (!run->plan)
        return NULL;
    TlSelection selection = {request->from, request->to, run->plan->tracks, test_entries, run};
    tl_aligned_own_range(aligned, &selection.from, &selection.to);
    g_autoptr(TlIndex) part = NULL;
    if (request->answers_outside) {
        selection.data = ref_run(run);
        part = tl_index_select_range(aligned->index, &selection, unref_run, request->progress, error);
    } else if (request->pasts && request->pasts[number].earlier) {
        part = tl_past_select(&request->pasts[number], NULL, aligned->index, &selection, request->progress,
                              error);
    } else {
        part = tl_index_select_by(aligned->index, &selection, request->progress, error);
    }
    for (size_t worker = 0; part && worker < TL_MAX_WORKERS; worker++) {
        if (run->workers[worker] && !tl_matcher_check(run->workers[worker]->matcher, error))
            return NULL;
    }
    return g_steal_pointer(&part);
}

TlTimeline *tl_filter_apply_between(const TlFilter *filter, TlTimeline *timeline, int64_t from, int64_t to,
                                    TlProgress *progress, GError **error)
{
    return tl_timeline_select(timeline, filter_trace,
                              &(Request){filter, timeline, from, to, false, NULL, progress}, error);
}

TlTimeline *tl_filter_apply_partly(const TlFilter *filter, TlTimeline *timeline, int64_t from, int64_t to,
                                   TlProgress *progress, GError **error)
{
    return tl_timeline_select(timeline, filter_trace,
                              &(Request){filter, timeline, from, to, true, NULL, progress}, error);
}

TlTimeline *tl_filter_apply_after(const TlFilter *filter, TlTimeline *timeline, const TlPast *pasts,
                                  TlProgress *progress, GError **error)
{
    Request request = {filter, timeline, INT64_MIN, INT64_MAX, false, pasts, progress};
    return tl_timeline_select(timeline, filter_trace, &request, error);
}

TlTimeline *tl_filter_apply(const TlFilter *filter, TlTimeline *timeline, TlProgress *progress,
                            GError **error)
{
    return tl_filter_apply_between(filter, timeline, INT64_MIN, INT64_MAX, progress, error);
}
