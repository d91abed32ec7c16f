#include "scene/rows/stacks.h"

#include "base/text.h"
#include "scene/describe.h"
#include "scene/row-kind.h"

#include <glib/gi18n.h>
#include <math.h>

#define HEIGHT 17
#define MOST_HEIGHT 44
#define THIN_HEIGHT 3

/* Each level of detail gives labels to rows of a little less worth, and thin lines to those of far less. Once
 * all have labels, further levels make them taller. */
#define LEVELS_PER_HALVING 8.0
#define THIN_WORTH (1.0 / 8)
#define GROWING_WORTH (1.0 / 200)
#define DEPTH_OF_HALF_WORTH 8.0
#define MOST_NAMED_FRAMES 12

const TlStackChart *tl_stack_chart_of(const TlAnalyses *analyses, TlLaneId id)
{
    const TlStackCharts *charts = analyses->traces[id.trace_id].stacks;
    const TlStackChart *chart = charts && id.owner < charts->n_tracks ? charts->of_track[id.owner] : NULL;
    return chart && id.depth < chart->n_rows ? chart : NULL;
}

char *tl_stack_chart_name_folded(const TlStackCharts *charts, const TlStackChart *chart)
{
    const uint32_t *frames = chart->frames + chart->folded_stack + 1;
    uint32_t first = chart->n_folded < MOST_NAMED_FRAMES ? 0 : chart->n_folded + 1 - MOST_NAMED_FRAMES;
    GString *names = g_string_new(first > 0 ? "… › " : "");
    for (uint32_t i = first; i <= chart->n_folded; i++)
        g_string_append(g_string_append(names, i > first ? " › " : ""),
                        tl_stack_charts_function(charts, frames[i])->name);
    return g_string_free(names, FALSE);
}

/* A row is worth the time that it covers, and less the deeper it is. So busy threads get more depth. */
static void add_under(const TlRowBuilder *builder, const TlRow *row, const TlTrackSettings *settings)
{
    const TlStackChart *chart = tl_stack_chart_of(builder->analyses, row->lane);
    if (!chart || builder->view->hide_stacks)
        return;
    g_array_index(builder->list, TlRow, builder->track_row).has_spans = true;
    double busiest = (double)MAX(builder->analyses->traces[row->lane.trace_id].stacks->busiest, 1);
    for (uint32_t depth = 0; depth < chart->n_rows && !settings->folded; depth++) {
        tl_row_builder_attach(builder, *row, TL_ROW_STACKS, row->lane.owner, depth,
                              depth == 0 ? _("Sampled stacks") : NULL);
        TlRow *added = &g_array_index(builder->list, TlRow, builder->list->len - 1);
        double share = (double)tl_stack_chart_covered(chart, depth, chart->n_samples) / busiest;
        added->worth = (float)(share / (1 + depth / DEPTH_OF_HALF_WORTH));
        added->stays_tall = settings->deep;
    }
}

static int height(int track_height)
{
    return MIN(track_height + 1, HEIGHT);
}

static int spare_height(const TlRow *row, const TlRowScale *scale)
{
    int usual = height(scale->track_height);
    if (scale->detail >= TL_FULL_DETAIL)
        return scale->is_automatic && row->worth >= GROWING_WORTH
                   ? MIN(usual + scale->detail - TL_FULL_DETAIL, MOST_HEIGHT)
                   : usual;
    double least = exp2((1 - scale->detail) / LEVELS_PER_HALVING) / THIN_WORTH;
    if (row->stays_tall || row->worth >= least)
        return usual;
    return scale->detail > 0 && row->worth >= least * THIN_WORTH ? MIN(THIN_HEIGHT, usual) : 0;
}

static size_t track_of(const TlAnalyses *analyses G_GNUC_UNUSED, TlLaneId id)
{
    return id.owner;
}

static bool find(const TlAnalyses *analyses, TlLaneId id, int64_t first, int64_t last, TlInterval *found)
{
    const TlStackChart *chart = tl_stack_chart_of(analyses, id);
    return chart && tl_stack_chart_find(chart, id.depth, first, last, found);
}

static bool step(const TlAnalyses *analyses, TlIntervalRef *ref, bool forwards)
{
    return tl_stack_chart_step(tl_stack_chart_of(analyses, ref->lane), ref->lane.depth, forwards,
                               &ref->interval);
}

static const TlFunction *function_of(const TlAnalyses *analyses, const TlIntervalRef *ref)
{
    return tl_stack_charts_function(analyses->traces[ref->lane.trace_id].stacks, ref->interval.label);
}

static void describe(const TlScene *scene, const TlIntervalRef *ref, TlDescription *description)
{
    const TlAnalysedTrace *analysed = &scene->analyses->traces[ref->lane.trace_id];
    const TlStackCharts *charts = analysed->stacks;
    const TlStackChart *chart = tl_stack_chart_of(scene->analyses, ref->lane);
    const TlFunction *function = function_of(scene->analyses, ref);
    description->title = tl_text_printable(function->name);
    if (function->module)
        tl_description_add(description, function->inlined ? _("Inlined in module") : _("Module"),
                           tl_text_printable(function->module));
    uint32_t count = tl_stack_chart_box_samples(chart, ref->lane.depth, &ref->interval);
    g_autofree char *number = tl_units_count(count);
    g_autofree char *type = tl_text_printable(charts->type);
    tl_description_add(description, _("Samples"), g_strdup_printf("%s (%s)", number, type));
    /* Samples of the wall clock come at uneven steps, and the box is as long as they add up to. */
    if (charts->measures_time)
        tl_description_add_length(description, scene, _("Estimated time"), 0,
                                  charts->sampling == TL_SAMPLES_WALL_TIME
                                      ? tl_time_subtract(ref->interval.end, ref->interval.begin)
                                      : count * charts->interval);
    tl_description_add_time(description, scene, ref, _("First sample"),
                            chart->samples[ref->interval.position].time);
    if (count > 1)
        tl_description_add_time(description, scene, ref, _("Last sample"), ref->interval.end);
    if (ref->lane.depth == 0 && tl_stack_chart_is_folded(chart, (uint32_t)ref->interval.position)) {
        g_autofree char *names = tl_stack_chart_name_folded(charts, chart);
        tl_description_add(description, _("Shared frames"), tl_text_printable(names));
    }
    tl_description_add(description, _("Thread"),
                       tl_interval_name_track(scene, ref, &analysed->grouping->tracks[ref->lane.owner]));
}

static void offer(const TlAnalyses *analyses G_GNUC_UNUSED, const TlRow *row G_GNUC_UNUSED, GMenu *menu)
{
    g_menu_append(menu, _("_Fold or Unfold the Track's Lanes"), "win.fold-spans");
    g_menu_append(menu, _("Show the _Deeper Lanes"), "win.show-deeper-lanes");
}

const TlRowClass tl_stack_rows = {
    .add_under = add_under,
    .height = height,
    .spare_height = spare_height,
    .track = track_of,
    .find = find,
    .step = step,
    .describe = describe,
    .function = function_of,
    .offer = offer,
    .label_click = TL_LABEL_SHOWS_DEEPER_LANES,
    .hint = N_(
        "Sampled call stacks: a box is a run of samples, and may be many calls. Click here for all depths"),
};
