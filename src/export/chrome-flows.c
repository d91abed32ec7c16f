/* Arrows as pairs of Chrome flow events: the flows that a trace reports, the spans that end on another track,
 * and the hops of a followed value. Each has an id of its own, since several may leave one event. */
#include "export/chrome.h"

#include "analysis/spans/choice.h"
#include "analysis/trail.h"
#include "export/json.h"

typedef struct {
    TlChrome *chrome;
    uint32_t trace_id;
    uint64_t n_written;
    const char *name; /* of the arrows at hand */
    TlEventRef last;  /* where the latest one arrived */
    GError **error;
} Writer;

static bool is_in_scope(const TlScope *scope, TlEventRef event)
{
    int64_t time = tl_timeline_time_of(scope->timeline, event);
    return time >= scope->from && time <= scope->to && tl_scope_has_track(scope, event.trace_id, event.track);
}

/* The format ties each end of a flow to the slice of its row that encloses it, and drops a flow that has
 * none. An instant is no slice, so each end gets one of no length. Without "bp":"e", the arrival would be
 * tied to the next slice instead. */
static void append_end(Writer *writer, char phase, TlEventRef event)
{
    TlChrome *chrome = writer->chrome;
    const TlTimeline *timeline = chrome->export->scope.timeline;
    TlChromeRow row = tl_chrome_row_of(chrome, event.trace_id, event.track);
    int64_t time = tl_timeline_time_of(timeline, event);
    if (writer->n_written == 1 || event.trace_id != writer->last.trace_id ||
        event.entry.locator != writer->last.entry.locator || phase == 'f') {
        const char *type = timeline->traces[event.trace_id].trace->types[event.entry.type].name;
        tl_chrome_begin_event(chrome, chrome->text, 'X', "flow", type, row, time);
        tl_text_append_string(chrome->text, ",\"dur\":0}");
    }
    tl_chrome_begin_event(chrome, chrome->text, phase, "flow", writer->name, row, time);
    tl_json_member_uint(chrome->text, "id", writer->n_written);
    tl_text_append_string(chrome->text, phase == 'f' ? ",\"bp\":\"e\"}" : "}");
}

static bool write_arrow(Writer *writer, TlEventRef from, TlEventRef to)
{
    TlChrome *chrome = writer->chrome;
    const TlScope *scope = &chrome->export->scope;
    /* The format has no flow that goes back in time, as one between slewed tracks can. */
    if (!is_in_scope(scope, from) || !is_in_scope(scope, to) ||
        tl_timeline_time_of(scope->timeline, to) < tl_timeline_time_of(scope->timeline, from))
        return true;
    writer->n_written++;
    append_end(writer, 's', from);
    append_end(writer, 'f', to);
    writer->last = to;
    return tl_export_drain(chrome->text, chrome->sink, chrome->progress, writer->error);
}

static bool write_flow(const TlFlow *flow, void *data)
{
    Writer *writer = data;
    uint32_t trace_id = writer->trace_id;
    return !tl_flow_passes_filter(flow, writer->chrome->export->scope.timeline->traces[trace_id].index) ||
           write_arrow(writer, (TlEventRef){flow->from.entry, trace_id, flow->from.track},
                       (TlEventRef){flow->to.entry, trace_id, flow->to.track});
}

static bool write_lane(Writer *writer, const TlSpans *spans, uint32_t track, uint32_t depth)
{
    const TlScope *scope = &writer->chrome->export->scope;
    const TlAlignedTrace *aligned = &scope->timeline->traces[writer->trace_id];
    const TlLane *lane = tl_spans_lane(spans, track, depth);
    int64_t last = tl_aligned_own_time(aligned, track, scope->to);
    TlSpan span = {.track = track, .depth = depth};
    for (bool more = tl_lane_seek(lane, tl_aligned_own_time(aligned, track, scope->from), &span.interval);
         more && span.interval.begin <= last; more = tl_lane_next(lane, &span.interval)) {
        TlSpanEvents events = tl_spans_events(spans, &span);
        writer->name = tl_spans_name(spans, span.interval.label);
        if (events.has_end && events.end_track != track && tl_spans_pass_filter(spans, &span, aligned) &&
            !write_arrow(writer, (TlEventRef){events.begin, writer->trace_id, track},
                         (TlEventRef){events.end, writer->trace_id, events.end_track}))
            return false;
    }
    return true;
}

static bool write_trace(Writer *writer, const TlAnalysedTrace *analysed)
{
    writer->name = "flow";
    const TlScope *scope = &writer->chrome->export->scope;
    int64_t first = INT64_MAX;
    int64_t last = INT64_MIN;
    for (size_t track = 0; track < analysed->grouping->n_tracks; track++) {
        first =
            MIN(first, tl_aligned_own_time(&scope->timeline->traces[writer->trace_id], track, scope->from));
        last = MAX(last, tl_aligned_own_time(&scope->timeline->traces[writer->trace_id], track, scope->to));
    }
    bool written = !analysed->flows || tl_flows_visit(analysed->flows, first, last, write_flow, writer);
    for (uint32_t track = 0; track < analysed->grouping->n_tracks; track++) {
        for (uint32_t depth = 0; written && depth < tl_spans_n_lanes(analysed->spans, track); depth++) {
            written = tl_spans_lane_nests(analysed->spans, track, depth) ||
                      write_lane(writer, analysed->spans, track, depth);
        }
    }
    return written;
}

static bool write_hop(TlEventRef event G_GNUC_UNUSED, const TlHop *hop, void *data)
{
    return !hop || write_arrow(data, hop->from, hop->to);
}

static bool write_trail(Writer *writer, const TlFollowed *followed)
{
    const TlScope *scope = &writer->chrome->export->scope;
    g_autoptr(TlTrail) trail =
        tl_trail_new(scope->timeline, followed, writer->chrome->progress, writer->error);
    g_autofree char *title = tl_followed_title(followed);
    writer->name = title;
    bool written = trail && tl_trail_visit(trail, scope->from, scope->to, write_hop, writer);
    writer->name = NULL;
    return written;
}

bool tl_chrome_write_flows(TlChrome *chrome, GError **error)
{
    const TlExport *export = chrome->export;
    Writer writer = {chrome, .error = error};
    for (; writer.trace_id < export->analyses->n_traces; writer.trace_id++) {
        if (!write_trace(&writer, &export->analyses->traces[writer.trace_id]))
            return false;
    }
    return !export->followed || !export->followed->key || write_trail(&writer, export->followed);
}
