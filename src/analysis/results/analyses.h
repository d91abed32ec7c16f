/* The spans, scheduling, counters and flows of all traces of a timeline, built in one go. The window, the
 * statistics and the exports all get them here. They depend on neither filters nor shifts in time, and never
 * change. */
#pragma once

#include "analysis/flows.h"
#include "analysis/load/cpu-load.h"
#include "analysis/reported-counters.h"
#include "analysis/results/query-track.h"
#include "analysis/results/rules.h"
#include "analysis/sched/scheduling.h"
#include "analysis/stacks/charts.h"
#include "model/timeline.h"

/* Flags that say what to build. */
typedef enum {
    TL_ANALYSE_SPANS = 1 << 0,
    TL_ANALYSE_SCHEDULING = 1 << 1,
    TL_ANALYSE_COUNTERS = 1 << 2,
    TL_ANALYSE_FLOWS = 1 << 3,
    TL_ANALYSE_LOAD = 1 << 4, /* only with the scheduling */
    TL_ANALYSE_ALL =
        TL_ANALYSE_LOAD | TL_ANALYSE_FLOWS | TL_ANALYSE_SPANS | TL_ANALYSE_SCHEDULING | TL_ANALYSE_COUNTERS,
    TL_ANALYSE_KEEP_LATER = 1 << 5, /* the caller writes the spans to the cache, with tl_spans_keep() */
} TlAnalysisParts;

/* The results for one trace. A part that was not asked for is NULL. */
typedef struct {
    TlTrace *trace;
    TlGrouping *grouping; /* the tracks to which the results refer */
    TlSpans *spans;
    TlSched *sched;
    bool *has_states;   /* for each track, whether `sched` has a lane of states for its thread */
    int64_t *cpu_times; /* for each track, how long its thread ran or was sampled; -1 if unknown or idle */
    TlCpuLoad *load;
    TlFlows *flows;
    GArray *counters;      /* TlReportedCounter; each has a plot */
    TlStackCharts *stacks; /* see tl_analyses_add_stacks() */
} TlAnalysedTrace;

/* The values that one counter rule finds in one trace, or that the format reports. */
typedef struct {
    TlCounterRule *rule;
    uint32_t trace_id;
    size_t track; /* or TL_ALL_TRACKS */
    TlCounter *counter;
    bool is_reported; /* by the format. Its rule only names it, and is not one of the user's */
} TlPlot;

typedef struct {
    const TlAnalysedTrace *traces; /* by trace_id */
    size_t n_traces;
    const TlPlot *plots; /* only those that have points */
    size_t n_plots;
    TlQueryTrack *const *query_tracks; /* see tl_analyses_with_query_tracks() */
    size_t n_query_tracks;
} TlAnalyses;

/* Results of `earlier` (or NULL) that still hold are shared instead of being built again. Those for an
 * earlier snapshot of a growing trace are carried on, and so are its charts of stacks. */
TlAnalyses *tl_analyses_build(const TlTimeline *timeline, const TlRules *rules, TlAnalysisParts parts,
                              const TlAnalyses *earlier, TlProgress *progress, GError **error);

/* The same analyses, which have the scheduling, with the charts of stacks for a view's profile. Those wait
 * for symbols, so they are a step of their own, after the rest is shown. */
TlAnalyses *tl_analyses_add_stacks(TlAnalyses *analyses, const TlTimeline *timeline, const char *profile,
                                   TlProgress *progress, GError **error);
bool tl_analyses_lack_stacks(const TlAnalyses *analyses, const TlTimeline *timeline, const char *profile);

/* The same analyses with these tracks, to which it keeps references. It is quick. Analyses that are built
 * from the result have no such tracks, since those depend on shifts in time. */
TlAnalyses *tl_analyses_with_query_tracks(TlAnalyses *analyses, TlQueryTrack *const *tracks, size_t count);

TlAnalyses *tl_analyses_ref(TlAnalyses *analyses);
void tl_analyses_unref(TlAnalyses *analyses);

/* Arrays by trace_id, as the statistics take them. Free the array with g_free(); its elements are borrowed.
 */
TlSpans **tl_analyses_spans(const TlAnalyses *analyses);
TlSched **tl_analyses_sched(const TlAnalyses *analyses);

/* Whether they were built for the timeline's tracks, so that their track numbers hold there. */
bool tl_analyses_fit(const TlAnalyses *analyses, const TlTimeline *timeline);

/* Whether building all parts for this timeline and these rules would give the same. */
bool tl_analyses_are_current(const TlAnalyses *analyses, const TlTimeline *timeline, const TlRules *rules);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlAnalyses, tl_analyses_unref)
