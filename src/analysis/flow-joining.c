#include "analysis/flow-joining.h"

#include "analysis/id-map.h"
#include "analysis/loss-lookup.h"

#include <glib/gi18n.h>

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

struct TlDepartures {
    GArray *all;    /* in time order */
    GArray *turns;  /* likewise */
    TlIdMap latest; /* by id: the position, plus 1 */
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
    TlDepartures *departures;
} Joining;

static void read_points(TlDecoder *decoder, const TlEventRef *event, void *item, void *data)
{
    const TlMeaning *meaning = &((const Joining *)data)->meanings[event->entry.type];
    Points *points = item;
    points->count = tl_decoder_read_flows(decoder, event->entry, meaning, points->points);
}

static Departure *departure_at(const TlDepartures *departures, uint32_t position)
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

static void leave(TlDepartures *departures, uint64_t id, TlFlowEnd end)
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

static void take_back(TlDepartures *departures, int64_t from)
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

TlDepartures *tl_departures_new(void)
{
    TlDepartures *departures = g_new0(TlDepartures, 1);
    departures->all = g_array_new(FALSE, FALSE, sizeof(Departure));
    departures->turns = g_array_new(FALSE, FALSE, sizeof(Turn));
    return departures;
}

void tl_departures_free(TlDepartures *departures)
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
static bool is_under_way(const TlDepartures *departures, uint64_t id)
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

GArray *tl_flows_join(TlDepartures *departures, const TlFlowSource *source, TlProgress *progress,
                      GError **error)
{
    take_back(departures, source->range.from);
    g_autoptr(TlLossLookup) losses = tl_loss_lookup_new(source->trace);
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(TlFlow));
    g_autoptr(GArray) tied = g_array_new(FALSE, FALSE, sizeof(Stop));
    Joining joining = {added, tied, source->meanings, losses, source->numbers, departures};
    TlTypeScan scan = {source->trace,  source->grouping, source->types, NULL,     N_("Matching events"),
                       sizeof(Points), read_points,      join_event,    &joining, .range = &source->range};
    if (!tl_type_scan_run(&scan, progress, error))
        return NULL;
    join_tied(&joining);
    return g_steal_pointer(&added);
}
