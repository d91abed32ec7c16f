#include "scene/flows.h"

#include "base/text.h"
#include "scene/details.h"
#include "scene/interval.h"
#include "scene/row-kind.h"
#include "scene/span-flows.h"
#include "scene/trail.h"

#include <glib/gi18n.h>

/* Bounds the cost of a frame where most flows in view are on hidden tracks. */
#define MAX_VISITED 50000
#define MAX_VISITED_FOR_SPAN 10000
#define MAX_VISITED_FOR_DETAILS 200000
#define MAX_LISTED 50

/* Finding the end of a span asks every track, so with many tracks fewer spans get their arrows. */
#define MAX_SPAN_ARROWS 100
#define MAX_TRACKS_ASKED 50000

typedef struct {
    const TlScene *scene;
    TlEventRef event; /* whose flows these are. For the whole view, only its trace is set */
    GArray *out;
    size_t n_visited;
} Collector;

static TlEventRef event_of(const Collector *collector, TlFlowEnd end)
{
    return (TlEventRef){end.entry, collector->event.trace_id, end.track};
}

static double middle_of(const TlScene *scene, const TlRow *row)
{
    return tl_scene_row_top(scene, row) + row->height / 2.0;
}

GArray *tl_arrows_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(TlArrow));
}

void tl_arrows_add(GArray *arrows, const TlScene *scene, TlEventRef from, TlEventRef to)
{
    const TlRow *from_row = tl_scene_row_of(scene, from);
    const TlRow *to_row = tl_scene_row_of(scene, to);
    if (!from_row || !to_row)
        return;
    TlArrow arrow = {tl_scene_x_of(scene, tl_scene_time_of(scene, from)), middle_of(scene, from_row),
                     tl_scene_x_of(scene, tl_scene_time_of(scene, to)), middle_of(scene, to_row)};
    if (MAX(arrow.from_y, arrow.to_y) >= TL_TRACKS_TOP && MIN(arrow.from_y, arrow.to_y) <= scene->height)
        g_array_append_val(arrows, arrow);
}

void tl_arrows_add_hops(GArray *arrows, const TlScene *scene, const GArray *hops)
{
    for (guint i = 0; i < hops->len; i++)
        tl_arrows_add(arrows, scene, g_array_index(hops, TlHop, i).from, g_array_index(hops, TlHop, i).to);
}

static const TlLane *crossing_spans(const TlScene *scene, TlLaneId lane)
{
    const TlRowClass *class = tl_row_class(lane.kind);
    return scene->analyses && class->crossing ? class->crossing(scene, lane) : NULL;
}

void tl_arrows_add_interval(GArray *arrows, const TlScene *scene, const TlIntervalRef *ref)
{
    TlEventRef events[2];
    if (crossing_spans(scene, ref->lane) &&
        tl_row_class(ref->lane.kind)->events(scene->analyses, ref, events) == 2 &&
        events[0].track != events[1].track)
        tl_arrows_add(arrows, scene, events[0], events[1]);
}

/* Appends the TlIntervalRef in view of the rows from `first` up to `end`, until there are more than `most`.
 */
static void collect_spans(const TlScene *scene, size_t first, size_t end, GArray *spans, size_t most)
{
    for (size_t at = first; at < end && tl_scene_row_top(scene, &scene->rows->rows[at]) < scene->height;
         at++) {
        TlIntervalRef ref = {.lane = scene->rows->rows[at].lane};
        const TlLane *lane = crossing_spans(scene, ref.lane);
        if (!lane)
            continue;
        int64_t shift = tl_lane_shift(scene, ref.lane);
        int64_t left = tl_time_subtract(tl_scene_time_at(scene, tl_scene_left(scene)), shift);
        int64_t right = tl_time_subtract(tl_scene_time_at(scene, scene->width), shift);
        for (bool more = tl_lane_seek(lane, left, &ref.interval);
             more && ref.interval.begin <= right && spans->len <= most;
             more = tl_lane_next(lane, &ref.interval)) {
            /* An arrow with neither end in view is only a line across the tracks. */
            if (ref.interval.begin >= left || ref.interval.end <= right)
                g_array_append_val(spans, ref);
        }
    }
}

GArray *tl_scene_span_arrows(const TlScene *scene)
{
    const TlRows *rows = scene->rows;
    size_t most = MIN(MAX_SPAN_ARROWS, MAX_TRACKS_ASKED / MAX(scene->content->tracks->n_tracks, 1));
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(TlIntervalRef));
    collect_spans(scene, 0, rows->n_pinned, spans, most);
    collect_spans(scene, tl_rows_find(rows, scene->view->scroll), rows->n_rows, spans, most);
    GArray *arrows = tl_arrows_new();
    for (guint i = 0; spans->len <= most && i < spans->len; i++)
        tl_arrows_add_interval(arrows, scene, &g_array_index(spans, TlIntervalRef, i));
    return arrows;
}

static bool add_arrow(const TlFlow *flow, void *data)
{
    Collector *collector = data;
    const TlScene *scene = collector->scene;
    if (tl_flow_passes_filter(flow, scene->content->shown->traces[collector->event.trace_id].index))
        tl_arrows_add(collector->out, scene, event_of(collector, flow->from), event_of(collector, flow->to));
    return collector->out->len <= TL_MAX_ARROWS && ++collector->n_visited < MAX_VISITED;
}

static bool is_in_view(const Collector *collector, TlFlowEnd end)
{
    const TlScene *scene = collector->scene;
    const double x = tl_scene_x_of(scene, tl_scene_time_of(scene, event_of(collector, end)));
    return x >= tl_scene_left(scene) && x <= scene->width;
}

/* Behind a GPU's queue, hundreds pass by at any zoom. They would only be lines across the tracks. */
static bool add_arrow_with_end_in_view(const TlFlow *flow, void *data)
{
    Collector *collector = data;
    if (is_in_view(collector, flow->from) || is_in_view(collector, flow->to))
        return add_arrow(flow, collector);
    return ++collector->n_visited < MAX_VISITED;
}

/* Tracks can be shifted one by one, so this asks for the times that any of them has in view. */
static bool add_trace(Collector *collector, const TlFlows *flows)
{
    const TlScene *scene = collector->scene;
    const TlAlignedTrace *aligned = &scene->content->whole->traces[collector->event.trace_id];
    int64_t left = tl_scene_time_at(scene, tl_scene_left(scene));
    int64_t right = tl_scene_time_at(scene, scene->width);
    int64_t first = INT64_MAX;
    int64_t last = INT64_MIN;
    for (size_t track = 0; track < (aligned->slews ? aligned->grouping->n_tracks : 1); track++) {
        first = MIN(first, tl_aligned_own_time(aligned, track, left));
        last = MAX(last, tl_aligned_own_time(aligned, track, right));
    }
    return tl_flows_visit(flows, first, last, add_arrow_with_end_in_view, collector);
}

GArray *tl_scene_arrows(const TlScene *scene)
{
    g_autoptr(GArray) arrows = tl_arrows_new();
    for (uint32_t trace_id = 0; scene->analyses && trace_id < scene->analyses->n_traces; trace_id++) {
        const TlFlows *flows = scene->analyses->traces[trace_id].flows;
        if (tl_flows_count(flows) > 0 &&
            !add_trace(&(Collector){scene, {.trace_id = trace_id}, arrows, 0}, flows))
            return NULL;
    }
    return g_steal_pointer(&arrows);
}

static void visit_event(const TlScene *scene, TlEventRef event, TlFlowFunc visit, GArray *out)
{
    if (scene->analyses)
        tl_flows_visit_event(scene->analyses->traces[event.trace_id].flows, event.entry, visit,
                             &(Collector){scene, event, out, 0});
}

static bool add_arrow_of_span(const TlFlow *flow, bool arrives G_GNUC_UNUSED, void *data)
{
    return add_arrow(flow, data);
}

GArray *tl_scene_selected_arrows(const TlScene *scene)
{
    GArray *arrows = tl_arrows_new();
    if (scene->has_interval) {
        const TlIntervalRef *ref = &scene->selected_interval;
        tl_arrows_add_interval(arrows, scene, ref);
        tl_span_visit_flows(scene, ref, MAX_VISITED_FOR_SPAN, add_arrow_of_span,
                            &(Collector){scene, {.trace_id = ref->lane.trace_id}, arrows, 0});
    }
    if (scene->has_selection) {
        visit_event(scene, scene->selection, add_arrow, arrows);
        g_autoptr(GArray) hops = tl_scene_hops_of_event(scene, scene->selection);
        tl_arrows_add_hops(arrows, scene, hops);
    }
    return arrows;
}

static bool add_detail(const TlFlow *flow, bool arrives, void *data)
{
    Collector *collector = data;
    if (collector->n_visited++ == MAX_LISTED) {
        tl_details_add(collector->out, 0, _("Further flows"), "…");
        return false;
    }
    const TlTimeline *timeline = collector->scene->content->whole;
    TlEventRef other = event_of(collector, arrives ? flow->from : flow->to);
    TlClock clock = tl_scene_clock(collector->scene);
    g_autofree char *delay =
        tl_clock_format_length(&clock, tl_time_subtract(flow->to.entry.time, flow->from.entry.time), true);
    g_autofree char *raw =
        g_strdup_printf(arrives ? _("%s on %s, %s earlier") : _("%s on %s, %s later"),
                        timeline->traces[other.trace_id].trace->types[other.entry.type].name,
                        tl_timeline_track_name(timeline, other), delay);
    g_autofree char *text = tl_text_printable(raw);
    tl_details_add(collector->out, 0, arrives ? _("Flow from") : _("Flow to"), text);
    return true;
}

static bool add_detail_of_event(const TlFlow *flow, void *data)
{
    return add_detail(flow, flow->to.entry.locator == ((const Collector *)data)->event.entry.locator, data);
}

void tl_details_add_flows(GArray *details, const TlScene *scene, TlEventRef event)
{
    visit_event(scene, event, add_detail_of_event, details);
}

void tl_details_add_span_flows(GArray *details, const TlScene *scene, const TlIntervalRef *ref)
{
    tl_span_visit_flows(scene, ref, MAX_VISITED_FOR_DETAILS, add_detail,
                        &(Collector){scene, {.trace_id = ref->lane.trace_id}, details, 0});
}
