#include "view/analyses.h"

typedef struct {
    TlAnalyses public;
    GArray *layers, *plots;
    TlRules rules;
} Analyses;

typedef struct {
    Analyses *analyses;
    const Analyses *earlier;
    const TlContent *content;
    TlProgress *progress;
} Build;

static void clear_layer(void *data)
{
    TlAnalysedLayer *layer = data;
    g_clear_pointer(&layer->spans, tl_spans_unref);
    g_clear_pointer(&layer->sched, tl_sched_unref);
    tl_grouping_unref(layer->grouping);
    g_free(layer->span_swatches);
    g_free(layer->thread_swatches);
    g_free(layer->has_states);
}

static void clear_plot(void *data)
{
    tl_counter_unref(((TlPlot *)data)->counter);
}

static bool has_grouping(const TlAnalyses *analyses, size_t layer, const TlGrouping *grouping)
{
    return analyses && layer < analyses->n_layers && analyses->layers[layer].grouping == grouping;
}

static void choose_swatches(TlAnalysedLayer *layer)
{
    layer->span_swatches = g_new(TlSwatch, tl_spans_n_names(layer->spans));
    for (uint32_t label = 0; label < tl_spans_n_names(layer->spans); label++)
        layer->span_swatches[label] = tl_swatch_of_name(tl_spans_name(layer->spans, label));
    layer->thread_swatches = g_new(TlSwatch, layer->sched->n_threads);
    for (size_t i = 0; i < layer->sched->n_threads; i++)
        layer->thread_swatches[i] = tl_swatch_of_track(layer->sched->threads[i].track.label);
}

static void find_states(TlAnalysedLayer *layer)
{
    layer->has_states = g_new0(bool, layer->grouping->n_tracks + 1);
    for (size_t i = 0; layer->sched->n_threads > 0 && i < layer->grouping->n_tracks; i++) {
        const TlSchedThread *thread = tl_sched_find_thread(layer->sched, &layer->grouping->tracks[i]);
        layer->has_states[i] = thread && !thread->is_idle && tl_lane_count(thread->states) > 0;
    }
}

static bool analyse_layer(const Build *build, size_t number, GError **error)
{
    const TlLayer *source = &build->content->whole->layers[number];
    const TlRules *rules = &build->analyses->rules;
    const Analyses *earlier = build->earlier;
    const TlAnalysedLayer *before = has_grouping((const TlAnalyses *)earlier, number, source->grouping)
                                        ? &earlier->public.layers[number]
                                        : NULL;
    g_array_append_val(build->analyses->layers,
                       (TlAnalysedLayer){.grouping = tl_grouping_ref(source->grouping)});
    TlAnalysedLayer *layer = &g_array_index(build->analyses->layers, TlAnalysedLayer, number);
    layer->spans = before && tl_rules_same_spans(rules, &earlier->rules)
                       ? tl_spans_ref(before->spans)
                       : tl_spans_new(source->trace, source->grouping, rules->spans, build->progress, error);
    if (!layer->spans)
        return false;
    TlSchedRule rule = {rules->ready, rules->running};
    layer->sched = before && tl_rules_same_scheduling(rules, &earlier->rules)
                       ? tl_sched_ref(before->sched)
                       : tl_sched_new(source->trace, source->grouping, &rule, build->progress, error);
    if (!layer->sched)
        return false;
    choose_swatches(layer);
    find_states(layer);
    return true;
}

static TlCounter *reuse_counter(const Build *build, const TlPlot *plot, const TlGrouping *grouping)
{
    const TlAnalyses *earlier = (const TlAnalyses *)build->earlier;
    for (size_t i = 0; has_grouping(earlier, plot->layer, grouping) && i < earlier->n_plots; i++) {
        if (earlier->plots[i].layer == plot->layer &&
            tl_counter_rule_equal(earlier->plots[i].rule, plot->rule))
            return tl_counter_ref(earlier->plots[i].counter);
    }
    return NULL;
}

static bool add_plot(const Build *build, TlCounterRule *rule, uint32_t number, GError **error)
{
    const TlLayer *layer = &build->content->whole->layers[number];
    const TlTrackInfo *info =
        rule->track ? tl_track_list_find_name(build->content->tracks, rule->track) : NULL;
    uint16_t type = 0;
    if ((rule->track && (!info || info->layer != number)) ||
        !tl_trace_find_type(layer->trace, rule->type, &type))
        return true;
    TlPlot plot = {rule, number, info ? info->track : TL_ALL_TRACKS, NULL};
    plot.counter = reuse_counter(build, &plot, layer->grouping);
    if (!plot.counter)
        plot.counter = tl_counter_new(layer->trace, layer->grouping, plot.track, type, rule->field,
                                      build->progress, error);
    if (!plot.counter)
        return false;
    if (plot.counter->n_points > 0)
        g_array_append_val(build->analyses->plots, plot);
    else
        clear_plot(&plot);
    return true;
}

TlAnalyses *tl_analyses_build(const TlContent *content, const TlView *view, const TlAnalyses *earlier,
                              TlProgress *progress, GError **error)
{
    Analyses *inside = g_atomic_rc_box_new0(Analyses);
    g_autoptr(TlAnalyses) analyses = &inside->public;
    inside->rules = tl_rules_copy(&view->rules);
    inside->layers = g_array_new(FALSE, FALSE, sizeof(TlAnalysedLayer));
    g_array_set_clear_func(inside->layers, clear_layer);
    inside->plots = g_array_new(FALSE, FALSE, sizeof(TlPlot));
    g_array_set_clear_func(inside->plots, clear_plot);
    const Build build = {inside, (const Analyses *)earlier, content, progress};
    for (uint32_t layer = 0; layer < content->whole->n_layers; layer++) {
        if (!analyse_layer(&build, layer, error))
            return NULL;
        for (guint i = 0; i < inside->rules.counters->len; i++) {
            if (!add_plot(&build, inside->rules.counters->pdata[i], layer, error))
                return NULL;
        }
    }
    *analyses = (TlAnalyses){(const TlAnalysedLayer *)inside->layers->data, inside->layers->len,
                             (const TlPlot *)inside->plots->data, inside->plots->len};
    return g_steal_pointer(&analyses);
}

TlAnalyses *tl_analyses_ref(TlAnalyses *analyses)
{
    return g_atomic_rc_box_acquire(analyses);
}

static void clear_analyses(void *data)
{
    Analyses *analyses = data;
    g_array_unref(analyses->plots);
    g_array_unref(analyses->layers);
    tl_rules_clear(&analyses->rules);
}

void tl_analyses_unref(TlAnalyses *analyses)
{
    g_atomic_rc_box_release_full(analyses, clear_analyses);
}

TlSpans **tl_analyses_spans(const TlAnalyses *analyses)
{
    TlSpans **list = g_new(TlSpans *, analyses->n_layers);
    for (size_t i = 0; i < analyses->n_layers; i++)
        list[i] = analyses->layers[i].spans;
    return list;
}

TlSched **tl_analyses_sched(const TlAnalyses *analyses)
{
    TlSched **list = g_new(TlSched *, analyses->n_layers);
    for (size_t i = 0; i < analyses->n_layers; i++)
        list[i] = analyses->layers[i].sched;
    return list;
}

bool tl_analyses_fit(const TlAnalyses *analyses, const TlContent *content)
{
    bool fit = analyses->n_layers == content->whole->n_layers;
    for (size_t i = 0; fit && i < analyses->n_layers; i++)
        fit = has_grouping(analyses, i, content->whole->layers[i].grouping);
    return fit;
}

bool tl_analyses_are_current(const TlAnalyses *analyses, const TlContent *content, const TlView *view)
{
    return tl_analyses_fit(analyses, content) &&
           tl_rules_equal(&((const Analyses *)analyses)->rules, &view->rules);
}
