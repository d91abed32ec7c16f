#include "analysis/flows.h"

#include "analysis/id-map.h"
#include "analysis/loss-lookup.h"
#include "analysis/type-scan.h"
#include "model/meaning.h"

#include <glib/gi18n.h>

struct TlFlows {
    GArray *all;             /* TlFlow, by arrival */
    const TlFlow **by_start; /* the same, by the event that they leave */
    /* A binary tree over `all`, with the root at 1 and `n_leaves` leaves. Each node has the earliest start of
     * the flows below it. */
    int64_t *earliest;
    size_t n_leaves;
};

typedef struct {
    size_t count;
    TlFlowPoint points[TL_MAX_FLOW_POINTS];
} Points;

typedef struct {
    GArray *flows;
    const TlMeaning *meanings;
    const TlLossLookup *losses;
    GArray *starts;    /* TlFlowEnd: for each id, the latest event that left with it */
    TlIdMap positions; /* in `starts`, plus 1, by id */
} Joining;

static void read_points(TlDecoder *decoder, const TlEventRef *event, void *item, void *data)
{
    const TlMeaning *meaning = &((const Joining *)data)->meanings[event->entry.type];
    Points *points = item;
    points->count = tl_decoder_read_flows(decoder, event->entry, meaning, points->points);
}

static void arrive(Joining *joining, uint64_t id, TlFlowEnd end)
{
    uint32_t position = tl_id_map_get(&joining->positions, id);
    if (position == 0)
        return;
    TlFlow flow = {g_array_index(joining->starts, TlFlowEnd, position - 1), end};
    if (tl_loss_lookup_trusted_until(joining->losses, TL_UNKNOWN, flow.from.entry.time) >= end.entry.time)
        g_array_append_val(joining->flows, flow);
}

static void leave(Joining *joining, uint64_t id, TlFlowEnd end)
{
    uint32_t *position = tl_id_map_at(&joining->positions, id);
    if (*position == 0)
        *position = g_array_append_val(joining->starts, end)->len;
    else
        g_array_index(joining->starts, TlFlowEnd, *position - 1) = end;
}

/* Arrivals come first, so that no flow leads from an event to itself. */
static void join_event(const TlEventRef *event, const void *item, void *data)
{
    const Points *points = item;
    TlFlowEnd end = {event->entry, event->track};
    for (size_t i = 0; i < points->count; i++) {
        if (points->points[i].arrives)
            arrive(data, points->points[i].id, end);
    }
    for (size_t i = 0; i < points->count; i++) {
        if (points->points[i].leaves)
            leave(data, points->points[i].id, end);
    }
}

static bool join(GArray *flows, TlTrace *trace, TlGrouping *grouping, TlProgress *progress, GError **error)
{
    g_autofree TlMeaning *meanings = tl_trace_meanings(trace);
    g_autofree bool *types = g_new(bool, trace->n_types + 1);
    bool any = false;
    for (size_t type = 0; type < trace->n_types; type++) {
        types[type] = meanings[type].has_flows;
        any |= types[type];
    }
    if (!any)
        return true;
    g_autoptr(TlLossLookup) losses = tl_loss_lookup_new(trace);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(TlFlowEnd));
    Joining joining = {.flows = flows, .meanings = meanings, .losses = losses, .starts = starts};
    TlTypeScan scan = {trace,       grouping,   types,           NULL, N_("Matching events"), sizeof(Points),
                       read_points, join_event, .data = &joining};
    bool done = tl_type_scan_run(&scan, progress, error);
    tl_id_map_clear(&joining.positions);
    return done;
}

static const TlFlow *flow_at(const TlFlows *flows, size_t position)
{
    return &g_array_index(flows->all, TlFlow, position);
}

static int compare_starts(const void *left_data, const void *right_data)
{
    const TlFlow *left = *(const TlFlow *const *)left_data;
    const TlFlow *right = *(const TlFlow *const *)right_data;
    int order = tl_entry_is_before(right->from.entry, left->from.entry) -
                tl_entry_is_before(left->from.entry, right->from.entry);
    return order != 0 ? order : (left > right) - (left < right);
}

static void build_lookups(TlFlows *flows)
{
    size_t count = flows->all->len;
    flows->by_start = g_new(const TlFlow *, count + 1);
    for (size_t i = 0; i < count; i++)
        flows->by_start[i] = flow_at(flows, i);
    qsort(flows->by_start, count, sizeof(const TlFlow *), compare_starts);

    for (flows->n_leaves = 1; flows->n_leaves < count;)
        flows->n_leaves *= 2;
    flows->earliest = g_new(int64_t, 2 * flows->n_leaves);
    for (size_t i = 0; i < flows->n_leaves; i++)
        flows->earliest[flows->n_leaves + i] = i < count ? flow_at(flows, i)->from.entry.time : INT64_MAX;
    for (size_t node = flows->n_leaves - 1; node > 0; node--)
        flows->earliest[node] = MIN(flows->earliest[2 * node], flows->earliest[2 * node + 1]);
}

TlFlows *tl_flows_new(TlTrace *trace, TlGrouping *grouping, TlProgress *progress, GError **error)
{
    g_autoptr(TlFlows) flows = g_atomic_rc_box_new0(TlFlows);
    flows->all = g_array_new(FALSE, FALSE, sizeof(TlFlow));
    if (!join(flows->all, trace, grouping, progress, error))
        return NULL;
    build_lookups(flows);
    return g_steal_pointer(&flows);
}

TlFlows *tl_flows_ref(TlFlows *flows)
{
    return g_atomic_rc_box_acquire(flows);
}

static void clear_flows(void *data)
{
    TlFlows *flows = data;
    g_array_unref(flows->all);
    g_free(flows->by_start);
    g_free(flows->earliest);
}

void tl_flows_unref(TlFlows *flows)
{
    g_atomic_rc_box_release_full(flows, clear_flows);
}

size_t tl_flows_count(const TlFlows *flows)
{
    return flows->all->len;
}

typedef struct {
    const TlFlows *flows;
    int64_t first, last;
    TlFlowFunc visit;
    void *data;
} Visit;

/* The node stands for `size` flows from `position` on. */
static bool visit_node(const Visit *visit, size_t node, size_t position, size_t size)
{
    const TlFlows *flows = visit->flows;
    if (position >= flows->all->len || flows->earliest[node] > visit->last ||
        flow_at(flows, MIN(position + size, flows->all->len) - 1)->to.entry.time < visit->first)
        return true;
    if (size == 1)
        return visit->visit(flow_at(flows, position), visit->data);
    return visit_node(visit, 2 * node, position, size / 2) &&
           visit_node(visit, 2 * node + 1, position + size / 2, size / 2);
}

bool tl_flows_visit(const TlFlows *flows, int64_t first, int64_t last, TlFlowFunc visit, void *data)
{
    return visit_node(&(Visit){flows, first, last, visit, data}, 1, 0, flows->n_leaves);
}

static bool visit_side(const TlFlows *flows, bool leaving, TlEntry event, TlFlowFunc visit, void *data)
{
    size_t low = 0;
    for (size_t high = flows->all->len; low < high;) {
        size_t middle = low + (high - low) / 2;
        TlEntry entry = leaving ? flows->by_start[middle]->from.entry : flow_at(flows, middle)->to.entry;
        if (tl_entry_is_before(entry, event))
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < flows->all->len; low++) {
        const TlFlow *flow = leaving ? flows->by_start[low] : flow_at(flows, low);
        if ((leaving ? flow->from : flow->to).entry.locator != event.locator)
            break;
        if (!visit(flow, data))
            return false;
    }
    return true;
}

bool tl_flows_visit_event(const TlFlows *flows, TlEntry event, TlFlowFunc visit, void *data)
{
    return visit_side(flows, false, event, visit, data) && visit_side(flows, true, event, visit, data);
}

bool tl_flow_passes_filter(const TlFlow *flow, const TlIndex *filtered)
{
    return tl_index_contains(filtered, flow->from.track, flow->from.entry) ||
           tl_index_contains(filtered, flow->to.track, flow->to.entry);
}
