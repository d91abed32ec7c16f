#include "analysis/flows.h"

#include "analysis/id-map.h"
#include "analysis/loss-lookup.h"
#include "base/error.h"
#include "base/revision.h"
#include "model/meaning.h"

#include <glib/gi18n.h>

#define FANOUT_BITS 3
#define FANOUT (1U << FANOUT_BITS)

/* An event that left with an id. Those that leave with one id while none arrives make a queue, and arrivals
 * take them in turn. Any further arrival is from the last. The links are positions, plus 1. */
typedef struct {
    TlFlowEnd end;
    uint64_t id;
    uint32_t previous, next; /* with that id */
    uint32_t first, due;     /* while it is the last: its queue's first, and whose turn it is or 0 */
} Departure;

/* What an arrival changed. */
typedef struct {
    int64_t time;
    uint32_t last, due;
} Turn;

/* They are handed on from snapshot to snapshot, and taken back as far as an event comes late. */
typedef struct {
    GArray *all;    /* in time order */
    GArray *turns;  /* likewise */
    TlIdMap latest; /* by id: the position, plus 1 */
} Departures;

/* When FANOUT flows, or the flows of as many nodes of the level below, start. */
typedef struct {
    int64_t earliest, latest;
} Node;

/* The numbers of tracks change as a trace grows, so the stored ends have numbers of their own for them. */
struct TlFlows {
    size_t count;
    TlRevision *levels[TL_MAX_LEVELS]; /* the flows by arrival, and then the nodes, up to a single one */
    unsigned top;
    GArray *tracks;                   /* size_t, by such a number */
    _Atomic(Departures *) departures; /* for the next snapshot, or NULL */
};

typedef struct {
    size_t count;
    TlFlowPoint points[TL_MAX_FLOW_POINTS];
} Points;

typedef struct {
    TlFlowEnd end;
    TlFlowPoint point;
} Stop;

typedef struct {
    GArray *flows; /* the new ones */
    GArray *tied;  /* the stops of the latest time, which are not yet joined */
    const TlMeaning *meanings;
    const TlLossLookup *losses;
    const uint32_t *numbers; /* by track */
    Departures *departures;
} Joining;

static void read_points(TlDecoder *decoder, const TlEventRef *event, void *item, void *data)
{
    const TlMeaning *meaning = &((const Joining *)data)->meanings[event->entry.type];
    Points *points = item;
    points->count = tl_decoder_read_flows(decoder, event->entry, meaning, points->points);
}

static Departure *departure_at(const Departures *departures, uint32_t position)
{
    return &g_array_index(departures->all, Departure, position - 1);
}

static void arrive(const Joining *joining, uint64_t id, TlFlowEnd end)
{
    uint32_t position = tl_id_map_get(&joining->departures->latest, id);
    if (position == 0)
        return;
    Departure *last = departure_at(joining->departures, position);
    const Departure *departure = departure_at(joining->departures, last->due ? last->due : position);
    if (last->due) {
        g_array_append_vals(joining->departures->turns, &(Turn){end.entry.time, position, last->due}, 1);
        last->due = departure == last ? 0 : departure->next;
    }
    TlFlow flow = {departure->end, end};
    if (flow.from.entry.locator != end.entry.locator &&
        tl_loss_lookup_trusted_until(joining->losses, TL_UNKNOWN, flow.from.entry.time) >= end.entry.time)
        g_array_append_val(joining->flows, flow);
}

static void leave(Departures *departures, uint64_t id, TlFlowEnd end)
{
    uint32_t *position = tl_id_map_at(&departures->latest, id);
    const uint32_t own = departures->all->len + 1;
    Departure *last = *position ? departure_at(departures, *position) : NULL;
    const uint32_t first = last && last->due == last->first ? last->first : own;
    if (last)
        last->next = own;
    g_array_append_vals(departures->all, &(Departure){end, id, *position, 0, first, first}, 1);
    *position = own;
}

static void take_back(Departures *departures, int64_t from)
{
    for (GArray *turns = departures->turns; turns->len > 0; g_array_set_size(turns, turns->len - 1)) {
        const Turn *turn = &g_array_index(turns, Turn, turns->len - 1);
        if (turn->time < from)
            break;
        departure_at(departures, turn->last)->due = turn->due;
    }
    guint count = departures->all->len;
    for (; count > 0 && g_array_index(departures->all, Departure, count - 1).end.entry.time >= from;
         count--) {
        const Departure *last = &g_array_index(departures->all, Departure, count - 1);
        *tl_id_map_at(&departures->latest, last->id) = last->previous;
    }
    g_array_set_size(departures->all, count);
}

static void free_departures(Departures *departures)
{
    if (!departures)
        return;
    g_array_unref(departures->all);
    g_array_unref(departures->turns);
    tl_id_map_clear(&departures->latest);
    g_free(departures);
}

static bool is_start(const Stop *stop)
{
    return !stop->point.arrives;
}

/* Whether a flow with that id has left, and has yet to arrive. */
static bool is_under_way(const Departures *departures, uint64_t id)
{
    uint32_t position = tl_id_map_get(&departures->latest, id);
    return position != 0 && departure_at(departures, position)->due != 0;
}

/* None of them is a start. The steps of a chain come before its end. */
static void join_arrivals(const Joining *joining, const Stop *first, const Stop *end)
{
    for (const Stop *stop = first; stop < end; stop++) {
        if (stop->point.leaves) {
            arrive(joining, stop->point.id, stop->end);
            leave(joining->departures, stop->point.id, stop->end);
        }
    }
    for (const Stop *stop = first; stop < end; stop++) {
        if (!stop->point.leaves)
            arrive(joining, stop->point.id, stop->end);
    }
}

static const Stop *find_start(const Stop *first, const Stop *end)
{
    while (first < end && !is_start(first))
        first++;
    return first;
}

/* The stops have one id and one time. Threads write their events when it suits them, so those before the
 * first start belong to it, unless an earlier flow is waiting for them. */
static void join_stops(const Joining *joining, const Stop *first, const Stop *end)
{
    const Stop *start = find_start(first, end);
    bool starts_first = start > first && start < end && !is_under_way(joining->departures, start->point.id);
    if (starts_first)
        leave(joining->departures, start->point.id, start->end);
    join_arrivals(joining, first, start);
    for (const Stop *next; start < end; start = next, starts_first = false) {
        if (!starts_first)
            leave(joining->departures, start->point.id, start->end);
        next = find_start(start + 1, end);
        join_arrivals(joining, start + 1, next);
    }
}

static int compare_numbers(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}

/* Within an event, arrivals come first. */
static int compare_stops(const void *left_data, const void *right_data)
{
    const Stop *left = left_data, *right = right_data;
    int order = compare_numbers(left->point.id, right->point.id);
    order = order ? order : compare_numbers(left->end.entry.locator, right->end.entry.locator);
    return order ? order : is_start(left) - is_start(right);
}

static int compare_tied_flows(const void *left_data, const void *right_data)
{
    const TlFlow *left = left_data, *right = right_data;
    int order = compare_numbers(left->to.entry.locator, right->to.entry.locator);
    return order ? order : compare_numbers(left->from.entry.locator, right->from.entry.locator);
}

static void join_tied(const Joining *joining)
{
    GArray *tied = joining->tied, *flows = joining->flows;
    const guint n_before = flows->len;
    if (tied->len > 1)
        g_array_sort(tied, compare_stops);
    const Stop *stops = (const Stop *)tied->data;
    for (guint first = 0, end = 0; first < tied->len; first = end) {
        while (end < tied->len && stops[end].point.id == stops[first].point.id)
            end++;
        join_stops(joining, stops + first, stops + end);
    }
    if (flows->len > n_before + 1)
        qsort(&g_array_index(flows, TlFlow, n_before), flows->len - n_before, sizeof(TlFlow),
              compare_tied_flows);
    g_array_set_size(tied, 0);
}

static void join_event(const TlEventRef *event, const void *item, void *data)
{
    const Points *points = item;
    const Joining *joining = data;
    if (joining->tied->len > 0 && g_array_index(joining->tied, Stop, 0).end.entry.time != event->entry.time)
        join_tied(joining);
    for (size_t i = 0; i < points->count; i++) {
        Stop stop = {{event->entry, joining->numbers[event->track]}, points->points[i]};
        if (stop.point.arrives || stop.point.leaves)
            g_array_append_val(joining->tied, stop);
    }
}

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
    size_t low = 0;
    for (size_t high = flows->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (tl_entry_is_before(flow_at(flows, middle)->to.entry, event))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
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
    Departures *departures = earlier && change->tracks ? atomic_exchange(&earlier->departures, NULL) : NULL;
    earlier = departures ? earlier : NULL;
    TlScanRange range = {earlier ? change->changed_from : INT64_MIN, INT64_MAX};
    if (!departures)
        departures = g_memdup2(&(Departures){.all = g_array_new(FALSE, FALSE, sizeof(Departure)),
                                             .turns = g_array_new(FALSE, FALSE, sizeof(Turn))},
                               sizeof *departures);
    flows->departures = departures;
    take_back(departures, range.from);

    g_autofree uint32_t *numbers = number_tracks(flows, earlier, change, grouping->n_tracks);
    g_autoptr(TlLossLookup) losses = tl_loss_lookup_new(trace);
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(TlFlow));
    g_autoptr(GArray) tied = g_array_new(FALSE, FALSE, sizeof(Stop));
    Joining joining = {added, tied, meanings, losses, numbers, departures};
    TlTypeScan scan = {trace,          grouping,    types,      NULL,     N_("Matching events"),
                       sizeof(Points), read_points, join_event, &joining, .range = &range};
    if (!tl_type_scan_run(&scan, progress, error))
        return NULL;
    join_tied(&joining);
    if (!trace->is_growing)
        free_departures(atomic_exchange(&flows->departures, NULL));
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
    free_departures(flows->departures);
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
