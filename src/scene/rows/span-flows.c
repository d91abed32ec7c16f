#include "scene/span-flows.h"

#include "scene/interval.h"
#include "scene/navigate.h"

bool tl_scene_has_flows(const TlScene *scene)
{
    bool found = false;
    for (size_t i = 0; scene->analyses && i < scene->analyses->n_traces; i++)
        found |= tl_flows_count(scene->analyses->traces[i].flows) > 0;
    return found;
}

static bool is_in_flame_chart(const TlSpans *spans, uint32_t track, uint32_t depth)
{
    return depth < tl_spans_n_lanes(spans, track) && tl_spans_lane_nests(spans, track, depth) &&
           !tl_spans_lane_rule(spans, track, depth);
}

static bool only_ends_at(const TlSpan *span, int64_t time)
{
    return span->interval.end == time && span->interval.begin < time;
}

/* Spans may overlap without nesting, so the innermost is the one that began last. */
static bool find_holder(const TlSpans *spans, TlFlowEnd end, TlSpan *holder)
{
    const int64_t time = end.entry.time;
    bool found = false;
    for (TlSpan span = {.track = end.track}; is_in_flame_chart(spans, span.track, span.depth); span.depth++) {
        const TlLane *lane = tl_spans_lane(spans, span.track, span.depth);
        for (bool more = tl_lane_seek(lane, time, &span.interval); more && span.interval.begin <= time;
             more = tl_lane_next(lane, &span.interval)) {
            if (span.interval.begin == time &&
                tl_spans_events(spans, &span).begin.locator == end.entry.locator) {
                *holder = span;
                return true;
            }
            if (!found || (only_ends_at(&span, time) == only_ends_at(holder, time)
                               ? span.interval.begin >= holder->interval.begin
                               : only_ends_at(holder, time)))
                *holder = span;
            found = true;
        }
    }
    return found;
}

static bool lies_in(const TlSpan *span, TlFlowEnd end)
{
    return end.track == span->track && end.entry.time >= span->interval.begin &&
           end.entry.time <= span->interval.end;
}

static bool holds(const TlSpans *spans, const TlSpan *span, TlFlowEnd end)
{
    if (!lies_in(span, end))
        return false;
    /* Most are in a child, which one look tells. */
    const int64_t time = end.entry.time;
    TlInterval child;
    if (is_in_flame_chart(spans, span->track, span->depth + 1) &&
        tl_lane_seek(tl_spans_lane(spans, span->track, span->depth + 1), time, &child) &&
        child.begin > span->interval.begin && child.begin < time && child.end > time)
        return false;
    TlSpan holder;
    return find_holder(spans, end, &holder) && holder.depth == span->depth &&
           holder.interval.position == span->interval.position;
}

typedef struct {
    const TlSpans *spans;
    const TlSpan *span;
    size_t n_left;
    TlSpanFlowFunc visit;
    void *data;
} Visit;

static bool visit_if_held(const TlFlow *flow, void *data)
{
    Visit *visit = data;
    return visit->n_left-- > 0 &&
           (!holds(visit->spans, visit->span, flow->to) || visit->visit(flow, true, visit->data)) &&
           (!holds(visit->spans, visit->span, flow->from) || visit->visit(flow, false, visit->data));
}

static bool visit_span(const TlAnalysedTrace *analysed, const TlSpan *span, size_t most, TlSpanFlowFunc visit,
                       void *data)
{
    return tl_flows_visit(analysed->flows, span->interval.begin, span->interval.end, visit_if_held,
                          &(Visit){analysed->spans, span, most, visit, data});
}

static bool find_span(const TlScene *scene, const TlIntervalRef *ref, TlSpan *span)
{
    *span = (TlSpan){ref->lane.owner, ref->lane.depth, ref->interval};
    return scene->analyses && ref->lane.kind == TL_ROW_SPANS &&
           is_in_flame_chart(scene->analyses->traces[ref->lane.trace_id].spans, span->track, span->depth);
}

bool tl_span_visit_flows(const TlScene *scene, const TlIntervalRef *ref, size_t most, TlSpanFlowFunc visit,
                         void *data)
{
    TlSpan span;
    return !find_span(scene, ref, &span) ||
           visit_span(&scene->analyses->traces[ref->lane.trace_id], &span, most, visit, data);
}

/* Looks for flows that go one way from an event or a span. */
typedef struct {
    bool forwards;
    size_t count, most;
    TlFlowEnd target; /* of the first */
    uint64_t locator;
    const TlSpan *span;
} Search;

static bool take_flow(const TlFlow *flow, bool arrives, void *data)
{
    Search *search = data;
    if (arrives != search->forwards && search->count++ == 0)
        search->target = arrives ? flow->from : flow->to;
    return search->count < search->most;
}

static bool take_flow_of_event(const TlFlow *flow, void *data)
{
    return take_flow(flow, flow->to.entry.locator == ((const Search *)data)->locator, data);
}

static bool take_flow_from_within(const TlFlow *flow, void *data)
{
    return !lies_in(((const Search *)data)->span, flow->from) || take_flow(flow, false, data);
}

static void search_span(const TlAnalysedTrace *analysed, const TlSpan *span, Search *search)
{
    visit_span(analysed, span, SIZE_MAX, take_flow, search);
    search->span = span;
    if (search->count == 0 && search->forwards)
        tl_flows_visit(analysed->flows, span->interval.begin, span->interval.end, take_flow_from_within,
                       search);
    search->span = NULL;
    for (TlSpan outer = *span; search->count == 0 && !search->forwards && outer.depth-- > 0;) {
        if (tl_lane_find(tl_spans_lane(analysed->spans, outer.track, outer.depth), span->interval.begin,
                         span->interval.end, &outer.interval) &&
            outer.interval.begin <= span->interval.begin && outer.interval.end >= span->interval.end)
            visit_span(analysed, &outer, SIZE_MAX, take_flow, search);
    }
}

/* A span says more than its event. But if it has several flows, only the event tells the way back. */
static void go_to(TlScene *scene, uint32_t trace_id, TlFlowEnd end, bool forwards)
{
    const TlAnalysedTrace *analysed = &scene->analyses->traces[trace_id];
    const TlEventRef event = {end.entry, trace_id, end.track};
    tl_navigate_reveal_event(scene, event);
    TlSpan span = {0};
    Search back = {!forwards, .most = 2};
    if (find_holder(analysed->spans, end, &span))
        visit_span(analysed, &span, SIZE_MAX, take_flow, &back);
    const TlIntervalRef ref = {{TL_ROW_SPANS, trace_id, span.track, span.depth}, span.interval};
    const TlRow *row = back.count == 1 ? tl_lane_row(scene, ref.lane) : NULL;
    if (row) {
        tl_navigate_reveal_row(scene, row);
        tl_scene_select_interval(scene, &ref);
    } else {
        tl_scene_select(scene, &event);
    }
}

bool tl_scene_follow_flow(TlScene *scene, bool forwards)
{
    if (!scene->analyses || !(scene->has_selection || scene->has_interval))
        return false;
    const TlEventRef event = scene->selection;
    const uint32_t trace_id = scene->has_selection ? event.trace_id : scene->selected_interval.lane.trace_id;
    const TlAnalysedTrace *analysed = &scene->analyses->traces[trace_id];
    Search search = {forwards, .most = 1, .locator = event.entry.locator};
    if (scene->has_selection)
        tl_flows_visit_event(analysed->flows, event.entry, take_flow_of_event, &search);
    TlSpan span;
    if (search.count == 0 &&
        (scene->has_selection ? find_holder(analysed->spans, (TlFlowEnd){event.entry, event.track}, &span)
                              : find_span(scene, &scene->selected_interval, &span)))
        search_span(analysed, &span, &search);
    if (search.count > 0)
        go_to(scene, trace_id, search.target, forwards);
    return search.count > 0;
}
