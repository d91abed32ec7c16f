#include "analysis/flows.h"

#include "analysis/flow-joining.h"
#include "base/bisect.h"
#include "base/error.h"
#include "base/revision.h"

#define FANOUT_BITS 3
#define FANOUT (1U << FANOUT_BITS)

/* When FANOUT flows, or the flows of as many nodes of the level below, start. */
typedef struct {
    int64_t earliest, latest;
} Node;

/* The numbers of tracks change as a trace grows, so the stored ends have numbers of their own for them. */
struct TlFlows {
    size_t count;
    TlRevision *levels[TL_MAX_LEVELS]; /* the flows by arrival, and then the nodes, up to a single one */
    unsigned top;
    GArray *tracks;                     /* size_t, by such a number */
    _Atomic(TlDepartures *) departures; /* for the next snapshot, or NULL */
};

static const TlFlow *flow_at(const TlFlows *flows, size_t position)
{
    return (const TlFlow *)flows->levels[0]->data + position;
}

static Node node_at(const TlFlows *flows, unsigned level, size_t at)
{
    if (level > 0)
        return ((const Node *)flows->levels[level]->data)[at];
    return (Node){flow_at(flows, at)->from.entry.time, flow_at(flows, at)->from.entry.time};
}

static size_t count_arrivals_before(const TlFlows *flows, TlEntry event)
{
    return TL_BISECT(i, 0, flows->count, tl_entry_is_before(flow_at(flows, i)->to.entry, event));
}

static void *revise(TlFlows *flows, const TlFlows *earlier, unsigned level, size_t kept, size_t count)
{
    size_t size = level == 0 ? sizeof(TlFlow) : sizeof(Node);
    flows->levels[level] =
        tl_revision_new(kept > 0 ? earlier->levels[level] : NULL, kept * size, count * size, TL_IN_MEMORY);
    return flows->levels[level] ? flows->levels[level]->data : NULL;
}

static bool store(TlFlows *flows, const TlFlows *earlier, size_t kept, const GArray *added)
{
    flows->count = kept + added->len;
    TlFlow *all = revise(flows, earlier, 0, kept, flows->count);
    if (!all)
        return false;
    if (added->len > 0)
        memcpy(all + kept, added->data, added->len * sizeof *all);
    for (size_t size = flows->count; size > 1; size = (size + FANOUT - 1) / FANOUT, flows->top++) {
        kept /= FANOUT;
        Node *nodes = revise(flows, earlier, flows->top + 1, kept, (size + FANOUT - 1) / FANOUT);
        if (!nodes)
            return false;
        for (size_t i = kept * FANOUT; i < size; i++) {
            Node child = node_at(flows, flows->top, i);
            Node sum = i % FANOUT == 0 ? child : nodes[i / FANOUT];
            nodes[i / FANOUT] = (Node){MIN(sum.earliest, child.earliest), MAX(sum.latest, child.latest)};
        }
    }
    return true;
}

/* Returns the own number of each track. */
static uint32_t *number_tracks(TlFlows *flows, const TlFlows *earlier, const TlSnapshotChange *change,
                               size_t n_tracks)
{
    uint32_t *numbers = memset(g_new(uint32_t, n_tracks + 1), UINT8_MAX, n_tracks * sizeof(uint32_t));
    flows->tracks = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (guint number = 0; earlier && number < earlier->tracks->len; number++) {
        size_t track = g_array_index(earlier->tracks, size_t, number);
        track = track == TL_NEW_TRACK ? track : change->tracks[track];
        if (track != TL_NEW_TRACK)
            numbers[track] = number;
        g_array_append_val(flows->tracks, track);
    }
    for (size_t track = 0; track < n_tracks; track++) {
        if (numbers[track] == UINT32_MAX)
            numbers[track] = g_array_append_val(flows->tracks, track)->len - 1;
    }
    return numbers;
}

TlFlows *tl_flows_new(TlFlows *earlier, const TlSnapshotChange *change, TlTrace *trace, TlGrouping *grouping,
                      TlProgress *progress, GError **error)
{
    g_autoptr(TlFlows) flows = g_atomic_rc_box_new0(TlFlows);
    g_autofree TlMeaning *meanings = tl_trace_meanings(trace);
    g_autofree bool *types = g_new(bool, trace->n_types + 1);
    bool any = false;
    for (size_t type = 0; type < trace->n_types; type++) {
        types[type] = meanings[type].has_flows;
        any |= types[type];
    }
    if (!any)
        return g_steal_pointer(&flows);
    TlDepartures *departures = earlier && change->tracks ? atomic_exchange(&earlier->departures, NULL) : NULL;
    earlier = departures ? earlier : NULL;
    TlScanRange range = {earlier ? change->changed_from : INT64_MIN, INT64_MAX};
    flows->departures = departures ? departures : tl_departures_new();
    g_autofree uint32_t *numbers = number_tracks(flows, earlier, change, grouping->n_tracks);
    const TlFlowSource source = {trace, grouping, meanings, types, numbers, range};
    g_autoptr(GArray) added = tl_flows_join(flows->departures, &source, progress, error);
    if (!added)
        return NULL;
    if (!trace->is_growing)
        tl_departures_free(atomic_exchange(&flows->departures, NULL));
    if (store(flows, earlier, earlier ? count_arrivals_before(earlier, (TlEntry){.time = range.from}) : 0,
              added))
        return g_steal_pointer(&flows);
    tl_error_set_out_of_memory(error);
    return NULL;
}

TlFlows *tl_flows_ref(TlFlows *flows)
{
    return g_atomic_rc_box_acquire(flows);
}

static void clear_flows(void *data)
{
    TlFlows *flows = data;
    for (size_t level = 0; level < TL_MAX_LEVELS; level++)
        g_clear_pointer(&flows->levels[level], tl_revision_unref);
    g_clear_pointer(&flows->tracks, g_array_unref);
    tl_departures_free(flows->departures);
}

void tl_flows_unref(TlFlows *flows)
{
    g_atomic_rc_box_release_full(flows, clear_flows);
}

size_t tl_flows_count(const TlFlows *flows)
{
    return flows->count;
}

typedef struct {
    const TlFlows *flows;
    size_t first;        /* the position of the first flow to look at */
    Node starts;         /* when the flows to visit start */
    const TlEntry *from; /* or NULL for any event */
    TlFlowFunc visit;
    void *data;
} Visit;

static bool visit_flow(const Visit *visit, size_t position)
{
    TlFlow flow = *flow_at(visit->flows, position);
    flow.from.track = (uint32_t)g_array_index(visit->flows->tracks, size_t, flow.from.track);
    flow.to.track = (uint32_t)g_array_index(visit->flows->tracks, size_t, flow.to.track);
    return visit->visit(&flow, visit->data);
}

static bool visit_node(const Visit *visit, unsigned level, size_t at)
{
    const TlFlows *flows = visit->flows;
    if (at << level * FANOUT_BITS >= flows->count || (at + 1) << level * FANOUT_BITS <= visit->first)
        return true;
    Node node = node_at(flows, level, at);
    if (node.earliest > visit->starts.latest || node.latest < visit->starts.earliest)
        return true;
    if (level == 0)
        return (visit->from && flow_at(flows, at)->from.entry.locator != visit->from->locator) ||
               visit_flow(visit, at);
    for (size_t child = at * FANOUT; child < (at + 1) * FANOUT; child++) {
        if (!visit_node(visit, level - 1, child))
            return false;
    }
    return true;
}

bool tl_flows_visit(const TlFlows *flows, int64_t first, int64_t last, TlFlowFunc visit, void *data)
{
    size_t position = count_arrivals_before(flows, (TlEntry){.time = first});
    return visit_node(&(Visit){flows, position, {INT64_MIN, last}, NULL, visit, data}, flows->top, 0);
}

bool tl_flows_visit_event(const TlFlows *flows, TlEntry event, TlFlowFunc visit, void *data)
{
    Visit leaving = {flows,
                     count_arrivals_before(flows, (TlEntry){.time = event.time}),
                     {event.time, event.time},
                     &event,
                     visit,
                     data};
    for (size_t at = count_arrivals_before(flows, event);
         at < flows->count && flow_at(flows, at)->to.entry.locator == event.locator; at++) {
        if (!visit_flow(&leaving, at))
            return false;
    }
    return visit_node(&leaving, flows->top, 0);
}

bool tl_flow_passes_filter(const TlFlow *flow, const TlIndex *filtered)
{
    return tl_index_contains(filtered, flow->from.track, flow->from.entry) ||
           tl_index_contains(filtered, flow->to.track, flow->to.entry);
}
