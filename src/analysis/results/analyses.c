#include "analysis/results/analyses.h"

#include "model/track-list.h"

typedef struct {
    TlAnalyses public;
    GArray *traces, *plots;
    TlRules rules;
    TlAnalysisParts parts;
    TlArena arena;    /* holds the rules of reported counters */
    TlAnalyses *base; /* or NULL: those whose results these share, and to which they add query tracks */
} Analyses;

typedef struct {
    Analyses *analyses;
    const Analyses *earlier;
    const TlTimeline *timeline;
    TlProgress *progress;
    TlSnapshotChange change; /* of the trace at hand since `earlier` */
    TlTrackList *tracks;     /* made only when a counter rule names a track */
} Build;

static void clear_trace(void *data)
{
    TlAnalysedTrace *analysed = data;
    g_clear_pointer(&analysed->spans, tl_spans_unref);
    g_clear_pointer(&analysed->sched, tl_sched_unref);
    g_clear_pointer(&analysed->load, tl_cpu_load_unref);
    tl_grouping_unref(analysed->grouping);
    g_clear_pointer(&analysed->flows, tl_flows_unref);
    g_clear_pointer(&analysed->counters, g_array_unref);
    g_clear_pointer(&analysed->stacks, tl_stack_charts_unref);
    g_free(analysed->has_states);
    g_free(analysed->cpu_times);
    tl_trace_unref(analysed->trace);
}

static void clear_plot(void *data)
{
    tl_counter_unref(((TlPlot *)data)->counter);
}

static bool has_grouping(const TlAnalyses *analyses, size_t trace_id, const TlGrouping *grouping)
{
    return analyses && trace_id < analyses->n_traces && analyses->traces[trace_id].grouping == grouping;
}

static void find_cpu_times(TlAnalysedTrace *analysed)
{
    analysed->cpu_times = g_new(int64_t, analysed->grouping->n_tracks + 1);
    for (size_t i = 0; i < analysed->grouping->n_tracks; i++) {
        const TlSchedThread *thread =
            analysed->has_states[i] ? tl_sched_find_thread(analysed->sched, &analysed->grouping->tracks[i])
                                    : NULL;
        analysed->cpu_times[i] = thread && !thread->times_unknown ? thread->running_time : -1;
    }
}

static void find_states(TlAnalysedTrace *analysed)
{
    analysed->has_states = g_new0(bool, analysed->grouping->n_tracks + 1);
    for (size_t i = 0; analysed->sched->n_threads > 0 && i < analysed->grouping->n_tracks; i++) {
        const TlSchedThread *thread = tl_sched_find_thread(analysed->sched, &analysed->grouping->tracks[i]);
        analysed->has_states[i] = thread && !thread->is_idle && tl_lane_count(thread->states) > 0;
    }
}

/* The earlier results for a trace, if they are of the same tracks. */
static const TlAnalysedTrace *earlier_trace(const Build *build, uint32_t trace_id)
{
    const TlAnalyses *earlier = (const TlAnalyses *)build->earlier;
    return has_grouping(earlier, trace_id, build->timeline->traces[trace_id].grouping)
               ? &earlier->traces[trace_id]
               : NULL;
}

/* The earlier results for the same trace or an earlier snapshot of it, whatever their tracks are. */
static const TlAnalysedTrace *former_trace(const Build *build, uint32_t trace_id)
{
    const TlAnalyses *earlier = (const TlAnalyses *)build->earlier;
    const TlAnalysedTrace *former =
        earlier && trace_id < earlier->n_traces ? &earlier->traces[trace_id] : NULL;
    const TlTrace *trace = build->timeline->traces[trace_id].trace;
    return former && (former->trace == trace ||
                      (former->trace->is_growing &&
                       (trace->has_dropped || tl_trace_continues(trace, former->trace))))
               ? former
               : NULL;
}

static bool add_spans(const Build *build, uint32_t trace_id, TlAnalysedTrace *analysed, GError **error)
{
    const TlRules *rules = &build->analyses->rules;
    const TlAnalysedTrace *before = earlier_trace(build, trace_id);
    const TlAnalyses *earlier = (const TlAnalyses *)build->earlier;
    if (before && before->spans && tl_rules_same_spans(rules, &build->earlier->rules)) {
        analysed->spans = tl_spans_ref(before->spans);
        return true;
    }
    analysed->spans = tl_spans_new_after(
        earlier && trace_id < earlier->n_traces ? earlier->traces[trace_id].spans : NULL,
        build->timeline->traces[trace_id].trace, analysed->grouping, rules->spans, build->progress, error);
    if (analysed->spans && !(build->analyses->parts & TL_ANALYSE_KEEP_LATER))
        tl_spans_move_to_cache(&analysed->spans, rules->spans, build->progress);
    return analysed->spans != NULL;
}

/* The same if they have the scheduling by the same rule. */
static const TlAnalysedTrace *former_scheduled(const Build *build, uint32_t trace_id)
{
    const TlAnalysedTrace *former = former_trace(build, trace_id);
    return former && former->sched &&
                   tl_rules_same_scheduling(&build->analyses->rules, &build->earlier->rules)
               ? former
               : NULL;
}

static bool add_scheduling(const Build *build, uint32_t trace_id, TlAnalysedTrace *analysed, GError **error)
{
    const TlRules *rules = &build->analyses->rules;
    const TlAnalysedTrace *former = former_scheduled(build, trace_id);
    bool is_same_trace = former && former->trace == analysed->trace;
    if (is_same_trace && (former->grouping == analysed->grouping || !rules->running))
        analysed->sched = tl_sched_ref(former->sched);
    else
        analysed->sched =
            tl_sched_carry_on(former ? former->sched : NULL, analysed->trace, analysed->grouping,
                              &(TlSchedRule){rules->ready, rules->running}, build->progress, error);
    if (!analysed->sched)
        return false;
    find_states(analysed);
    find_cpu_times(analysed);
    if (!former || !former->stacks || (is_same_trace && former->grouping != analysed->grouping))
        return true;
    TlProfileType type = {.name = former->stacks->type, .sampling = former->stacks->sampling};
    analysed->stacks = is_same_trace
                           ? tl_stack_charts_ref(former->stacks)
                           : tl_stack_charts_new(former->stacks, analysed->trace, analysed->grouping,
                                                 analysed->sched, &type, build->progress, error);
    return analysed->stacks != NULL;
}

static bool add_load(const Build *build, uint32_t trace_id, TlAnalysedTrace *analysed, GError **error)
{
    const TlAnalysedTrace *former = former_scheduled(build, trace_id);
    analysed->load = former && former->load && former->sched == analysed->sched
                         ? tl_cpu_load_ref(former->load)
                         : tl_cpu_load_new(former ? former->load : NULL, analysed->trace, analysed->sched,
                                           build->progress, error);
    if (analysed->load && analysed->load->sampled_times && analysed->grouping == analysed->trace->grouping)
        memcpy(analysed->cpu_times, analysed->load->sampled_times,
               analysed->grouping->n_tracks * sizeof(int64_t));
    return analysed->load != NULL;
}

/* Whether the results are for the trace's own grouping, as the former ones were. */
static bool has_own_tracks(const Build *build, uint32_t trace_id)
{
    const TlAlignedTrace *aligned = &build->timeline->traces[trace_id];
    const TlAnalysedTrace *former = former_trace(build, trace_id);
    return former && former->grouping == former->trace->grouping &&
           aligned->grouping == aligned->trace->grouping;
}

static bool add_flows(const Build *build, uint32_t trace_id, TlAnalysedTrace *analysed, GError **error)
{
    const TlAnalysedTrace *before = earlier_trace(build, trace_id);
    const TlAnalysedTrace *former = former_trace(build, trace_id);
    analysed->flows =
        before && before->flows
            ? tl_flows_ref(before->flows)
            : tl_flows_new(has_own_tracks(build, trace_id) ? former->flows : NULL, &build->change,
                           analysed->trace, analysed->grouping, build->progress, error);
    return analysed->flows != NULL;
}

/* A counter lies under its track. In another grouping that track is gone, so it stands alone and names it. */
static bool add_reported_counters(const Build *build, uint32_t trace_id, TlAnalysedTrace *analysed,
                                  GError **error)
{
    TlTrace *trace = build->timeline->traces[trace_id].trace;
    const TlAnalysedTrace *former = former_trace(build, trace_id);
    GArray *counters = former ? former->counters : NULL;
    analysed->counters =
        counters && former->trace == trace
            ? g_array_ref(counters)
            : tl_reported_counters_new(counters, &build->change, trace, build->progress, error);
    TlArena *arena = &build->analyses->arena;
    for (guint i = 0; analysed->counters && i < analysed->counters->len; i++) {
        const TlReportedCounter *reported = &g_array_index(analysed->counters, TlReportedCounter, i);
        bool has_track = analysed->grouping == trace->grouping || reported->track == TL_ALL_TRACKS;
        TlCounterRule *rule = tl_arena_new0(arena, TlCounterRule, 1);
        rule->type = tl_arena_strdup(arena, trace->types[reported->type].name);
        rule->field = has_track ? reported->name
                                : tl_arena_printf(arena, "%s on %s", reported->name,
                                                  trace->grouping->tracks[reported->track].label);
        TlPlot plot = {rule, trace_id, has_track ? reported->track : TL_ALL_TRACKS,
                       tl_counter_ref(reported->counter), true};
        g_array_append_val(build->analyses->plots, plot);
    }
    return analysed->counters != NULL;
}

static const TlPlot *find_former_plot(const Build *build, const TlPlot *plot)
{
    const TlAnalyses *earlier = (const TlAnalyses *)build->earlier;
    for (size_t i = 0; earlier && i < earlier->n_plots; i++) {
        if (earlier->plots[i].trace_id == plot->trace_id && !earlier->plots[i].is_reported &&
            tl_counter_rule_equal(earlier->plots[i].rule, plot->rule))
            return &earlier->plots[i];
    }
    return NULL;
}

static TlCounter *make_counter(const Build *build, const TlPlot *plot, uint16_t type, GError **error)
{
    const TlAlignedTrace *aligned = &build->timeline->traces[plot->trace_id];
    const TlPlot *former = find_former_plot(build, plot);
    if (former && earlier_trace(build, plot->trace_id))
        return tl_counter_ref(former->counter);
    bool continues = former && build->change.tracks &&
                     (plot->track == TL_ALL_TRACKS || (has_own_tracks(build, plot->trace_id) &&
                                                       build->change.tracks[former->track] == plot->track));
    return tl_counter_new(
        continues ? (TlCounterPast){former->counter, build->change.changed_from} : TL_NO_PAST, aligned->trace,
        aligned->grouping, plot->track, type, plot->rule->field, build->progress, error);
}

static const TlTrackInfo *find_track(Build *build, const char *name)
{
    if (!build->tracks)
        build->tracks = tl_track_list_new(build->timeline);
    return tl_track_list_find_name(build->tracks, name);
}

static bool add_plot(Build *build, TlCounterRule *rule, uint32_t trace_id, GError **error)
{
    const TlAlignedTrace *aligned = &build->timeline->traces[trace_id];
    const TlTrackInfo *info = rule->track ? find_track(build, rule->track) : NULL;
    uint16_t type = 0;
    if ((rule->track && (!info || info->trace_id != trace_id)) ||
        !tl_trace_find_type(aligned->trace, rule->type, &type))
        return true;
    TlPlot plot = {rule, trace_id, info ? info->track : TL_ALL_TRACKS, NULL, false};
    plot.counter = make_counter(build, &plot, type, error);
    if (!plot.counter)
        return false;
    if (plot.counter->n_points > 0)
        g_array_append_val(build->analyses->plots, plot);
    else
        clear_plot(&plot);
    return true;
}

static bool add_counters(Build *build, uint32_t trace_id, GError **error)
{
    const GPtrArray *rules = build->analyses->rules.counters;
    for (guint i = 0; i < rules->len; i++) {
        if (!add_plot(build, rules->pdata[i], trace_id, error))
            return false;
    }
    return true;
}

static bool add_trace(Build *build, uint32_t trace_id, GError **error)
{
    Analyses *analyses = build->analyses;
    const TlAlignedTrace *aligned = &build->timeline->traces[trace_id];
    const TlAnalysedTrace *former = former_trace(build, trace_id);
    g_free(build->change.tracks);
    build->change = former && former->trace != aligned->trace
                        ? tl_snapshot_compare(aligned->trace, former->trace)
                        : (TlSnapshotChange){INT64_MIN, NULL};
    g_array_append_vals(
        analyses->traces,
        &(TlAnalysedTrace){tl_trace_ref(aligned->trace), .grouping = tl_grouping_ref(aligned->grouping)}, 1);
    TlAnalysedTrace *analysed = &g_array_index(analyses->traces, TlAnalysedTrace, trace_id);
    if ((analyses->parts & TL_ANALYSE_SPANS) && !add_spans(build, trace_id, analysed, error))
        return false;
    if ((analyses->parts & TL_ANALYSE_SCHEDULING) && !add_scheduling(build, trace_id, analysed, error))
        return false;
    if ((analyses->parts & TL_ANALYSE_LOAD) && !add_load(build, trace_id, analysed, error))
        return false;
    if ((analyses->parts & TL_ANALYSE_FLOWS) && !add_flows(build, trace_id, analysed, error))
        return false;
    return !(analyses->parts & TL_ANALYSE_COUNTERS) ||
           (add_reported_counters(build, trace_id, analysed, error) && add_counters(build, trace_id, error));
}

TlAnalyses *tl_analyses_build(const TlTimeline *timeline, const TlRules *rules, TlAnalysisParts parts,
                              const TlAnalyses *earlier, TlProgress *progress, GError **error)
{
    Analyses *inside = g_atomic_rc_box_new0(Analyses);
    g_autoptr(TlAnalyses) analyses = &inside->public;
    inside->rules = tl_rules_copy(rules);
    inside->parts = parts;
    inside->traces = g_array_new(FALSE, FALSE, sizeof(TlAnalysedTrace));
    g_array_set_clear_func(inside->traces, clear_trace);
    inside->plots = g_array_new(FALSE, FALSE, sizeof(TlPlot));
    g_array_set_clear_func(inside->plots, clear_plot);
    Build build = {inside, (const Analyses *)earlier, timeline, progress, .tracks = NULL};
    bool built = true;
    for (uint32_t trace_id = 0; built && trace_id < timeline->n_traces; trace_id++)
        built = add_trace(&build, trace_id, error);
    g_free(build.change.tracks);
    g_clear_pointer(&build.tracks, tl_track_list_unref);
    if (!built)
        return NULL;
    *analyses = (TlAnalyses){(const TlAnalysedTrace *)inside->traces->data,
                             inside->traces->len,
                             (const TlPlot *)inside->plots->data,
                             inside->plots->len,
                             NULL,
                             0};
    return g_steal_pointer(&analyses);
}

static bool has_stacks(const TlAnalysedTrace *analysed, const TlProfileType *type)
{
    return analysed->stacks && g_str_equal(analysed->stacks->type, type->name);
}

bool tl_analyses_lack_stacks(const TlAnalyses *analyses, const TlTimeline *timeline, const char *profile)
{
    TlProfileType type;
    bool is_sampled = tl_stack_charts_type(timeline, profile, &type);
    for (size_t i = 0; is_sampled && i < analyses->n_traces; i++) {
        if (!has_stacks(&analyses->traces[i], &type))
            return true;
    }
    return false;
}

TlAnalyses *tl_analyses_add_stacks(TlAnalyses *analyses, const TlTimeline *timeline, const char *profile,
                                   TlProgress *progress, GError **error)
{
    TlProfileType type;
    if (!tl_analyses_lack_stacks(analyses, timeline, profile) ||
        !tl_stack_charts_type(timeline, profile, &type))
        return tl_analyses_ref(analyses);
    const Analyses *earlier = (const Analyses *)analyses;
    g_autoptr(TlAnalyses) copy =
        tl_analyses_build(timeline, &earlier->rules, earlier->parts, analyses, progress, error);
    for (size_t i = 0; copy && i < copy->n_traces; i++) {
        TlAnalysedTrace *analysed = &g_array_index(((Analyses *)copy)->traces, TlAnalysedTrace, i);
        if (has_stacks(analysed, &type))
            continue;
        g_clear_pointer(&analysed->stacks, tl_stack_charts_unref);
        analysed->stacks = tl_stack_charts_new(NULL, timeline->traces[i].trace, analysed->grouping,
                                               analysed->sched, &type, progress, error);
        if (!analysed->stacks)
            return NULL;
    }
    return g_steal_pointer(&copy);
}

TlAnalyses *tl_analyses_with_query_tracks(TlAnalyses *analyses, TlQueryTrack *const *tracks, size_t count)
{
    const Analyses *earlier = (const Analyses *)analyses;
    Analyses *inside = g_atomic_rc_box_new(Analyses);
    *inside = (Analyses){*analyses,
                         g_array_ref(earlier->traces),
                         g_array_ref(earlier->plots),
                         tl_rules_copy(&earlier->rules),
                         earlier->parts,
                         .base = tl_analyses_ref(earlier->base ? earlier->base : analyses)};
    TlQueryTrack **kept = tl_arena_new0(&inside->arena, TlQueryTrack *, count + 1);
    for (size_t i = 0; i < count; i++)
        kept[i] = tl_query_track_ref(tracks[i]);
    inside->public.query_tracks = kept;
    inside->public.n_query_tracks = count;
    return &inside->public;
}

TlAnalyses *tl_analyses_ref(TlAnalyses *analyses)
{
    return g_atomic_rc_box_acquire(analyses);
}

static void clear_analyses(void *data)
{
    Analyses *analyses = data;
    for (size_t i = 0; i < analyses->public.n_query_tracks; i++)
        tl_query_track_unref(analyses->public.query_tracks[i]);
    g_clear_pointer(&analyses->base, tl_analyses_unref);
    g_array_unref(analyses->plots);
    g_array_unref(analyses->traces);
    tl_rules_clear(&analyses->rules);
    tl_arena_clear(&analyses->arena);
}

void tl_analyses_unref(TlAnalyses *analyses)
{
    g_atomic_rc_box_release_full(analyses, clear_analyses);
}

TlSpans **tl_analyses_spans(const TlAnalyses *analyses)
{
    TlSpans **list = g_new(TlSpans *, analyses->n_traces);
    for (size_t i = 0; i < analyses->n_traces; i++)
        list[i] = analyses->traces[i].spans;
    return list;
}

TlSched **tl_analyses_sched(const TlAnalyses *analyses)
{
    TlSched **list = g_new(TlSched *, analyses->n_traces);
    for (size_t i = 0; i < analyses->n_traces; i++)
        list[i] = analyses->traces[i].sched;
    return list;
}

bool tl_analyses_fit(const TlAnalyses *analyses, const TlTimeline *timeline)
{
    bool fit = analyses->n_traces == timeline->n_traces;
    for (size_t i = 0; fit && i < analyses->n_traces; i++)
        fit = has_grouping(analyses, i, timeline->traces[i].grouping);
    return fit;
}

bool tl_analyses_are_current(const TlAnalyses *analyses, const TlTimeline *timeline, const TlRules *rules)
{
    const Analyses *inside = (const Analyses *)analyses;
    return (inside->parts & TL_ANALYSE_ALL) == TL_ANALYSE_ALL && tl_analyses_fit(analyses, timeline) &&
           tl_rules_equal(&inside->rules, rules);
}
