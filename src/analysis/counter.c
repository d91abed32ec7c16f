#include "analysis/counter.h"

#include "analysis/type-scan.h"
#include "base/error.h"
#include "base/pages.h"
#include "model/record/event-key.h"

#include <glib/gi18n.h>
#include <math.h>

#define FANOUT_BITS 3
#define FANOUT (1U << FANOUT_BITS)

/* Sums up FANOUT points, or as many nodes of the level below. */
typedef struct {
    int64_t first, last;
    double min, max, last_value;
} Node;

typedef struct {
    TlCounter public;
    TlCounterPoint *points; /* the nodes follow them */
    size_t size;
    const Node *levels[TL_MAX_LEVELS];
    size_t sizes[TL_MAX_LEVELS]; /* level 0 is the points */
    unsigned top;
} Counter;

typedef struct {
    Counter *counter;
    const char *field;
} Reading;

bool tl_counter_value_of(const TlValue *value, double *number)
{
    switch (value->kind) {
    case TL_VALUE_BOOL:
        *number = value->boolean;
        return true;
    case TL_VALUE_INT:
        *number = (double)value->sint;
        return true;
    case TL_VALUE_UINT:
        *number = (double)value->uint;
        return true;
    case TL_VALUE_REAL:
        *number = value->real;
        return isfinite(value->real);
    default:
        return false;
    }
}

static void read_value(TlDecoder *decoder, const TlEventRef *ref, void *item, void *data)
{
    const char *field = ((const Reading *)data)->field;
    TlDecodeParts parts = tl_event_key_parts(field);
    TlValue value;
    if (!tl_event_get(tl_decoder_decode(decoder, ref->entry, parts), field, &value) ||
        !tl_counter_value_of(&value, item))
        *(double *)item = NAN;
}

static void add_point(const TlEventRef *event, const void *item, void *data)
{
    Counter *counter = ((Reading *)data)->counter;
    double value = *(const double *)item;
    if (!isnan(value))
        counter->points[counter->public.n_points++] = (TlCounterPoint){event->entry.time, value};
}

static inline Node node_at(const Counter *counter, unsigned level, size_t at)
{
    if (level > 0)
        return counter->levels[level][at];
    TlCounterPoint point = counter->points[at];
    return (Node){point.time, point.time, point.value, point.value, point.value};
}

static void sum_up(Counter *counter)
{
    Node *nodes = (Node *)(counter->points + counter->public.n_points);
    counter->sizes[0] = counter->public.n_points;
    for (unsigned level = 0; counter->sizes[level] > 1; counter->top = ++level) {
        for (size_t i = 0; i < counter->sizes[level]; i++) {
            Node child = node_at(counter, level, i);
            Node sum = i % FANOUT == 0 ? child : nodes[i / FANOUT];
            nodes[i / FANOUT] = (Node){sum.first, child.last, MIN(sum.min, child.min),
                                       MAX(sum.max, child.max), child.last_value};
        }
        counter->levels[level + 1] = nodes;
        counter->sizes[level + 1] = (counter->sizes[level] + FANOUT - 1) / FANOUT;
        nodes += counter->sizes[level + 1];
    }
    if (counter->public.n_points > 0) {
        counter->public.min = node_at(counter, counter->top, 0).min;
        counter->public.max = node_at(counter, counter->top, 0).max;
    }
}

/* NULL if there is no memory for `room` points. */
static Counter *new_counter(uint64_t room, TlStorage storage)
{
    size_t size = room * sizeof(TlCounterPoint) + (room / (FANOUT - 1) + TL_MAX_LEVELS) * sizeof(Node);
    TlCounterPoint *points = tl_pages_alloc(size, storage);
    if (!points)
        return NULL;
    Counter *counter = g_atomic_rc_box_new0(Counter);
    counter->public.points = counter->points = points;
    counter->size = size;
    return counter;
}

TlCounter *tl_counter_from_points(const TlCounterPoint *points, size_t count, TlStorage storage)
{
    Counter *counter = new_counter(count, storage);
    if (!counter)
        return NULL;
    memcpy(counter->points, points, count * sizeof *points);
    counter->public.n_points = count;
    sum_up(counter);
    return &counter->public;
}

TlCounter *tl_counter_new(TlTrace *trace, TlGrouping *grouping, size_t track, uint16_t type,
                          const char *field, TlProgress *progress, GError **error)
{
    uint64_t room = tl_index_type_count(grouping->index, type);
    if (track != TL_ALL_TRACKS)
        room = MIN(room, tl_index_count(grouping->index, track));
    Counter *inside = new_counter(room, tl_index_storage(grouping->index));
    if (!inside) {
        tl_error_set_out_of_memory(error);
        return NULL;
    }
    g_autoptr(TlCounter) counter = &inside->public;
    g_autofree bool *types = g_new0(bool, trace->n_types);
    types[type] = true;
    TlTypeScan scan = {
        trace,          grouping,   types,     track == TL_ALL_TRACKS ? NULL : &track, N_("Reading values"),
        sizeof(double), read_value, add_point, .data = &(Reading){inside, field}};
    if (!tl_type_scan_run(&scan, progress, error))
        return NULL;
    sum_up(inside);
    return g_steal_pointer(&counter);
}

TlCounter *tl_counter_ref(TlCounter *counter)
{
    return g_atomic_rc_box_acquire(counter);
}

static void clear_counter(void *data)
{
    Counter *counter = data;
    tl_pages_free(counter->points, counter->size);
}

void tl_counter_unref(TlCounter *counter)
{
    g_atomic_rc_box_release_full(counter, clear_counter);
}

const TlCounterPoint *tl_counter_at(const TlCounter *counter, int64_t time)
{
    size_t low = 0;
    for (size_t high = counter->n_points; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (counter->points[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &counter->points[low - 1] : NULL;
}

typedef struct {
    const Counter *counter;
    TlColumnScale scale;
    TlCounterColumn *columns;
    int n_started;
    double value;
} Query;

static inline void start_columns(Query *query, int count)
{
    for (; query->n_started < count; query->n_started++)
        query->columns[query->n_started] = (TlCounterColumn){query->value, query->value, query->value};
}

static void add_nodes(Query *query, unsigned level, size_t first)
{
    const TlColumnScale *scale = &query->scale;
    for (size_t at = first; at < MIN(first + FANOUT, query->counter->sizes[level]); at++) {
        Node node = node_at(query->counter, level, at);
        if (node.first > scale->last)
            return;
        if (node.last < scale->first) {
            query->value = node.last_value;
            continue;
        }
        bool inside = node.first >= scale->first && node.last <= scale->last;
        int position = inside ? tl_column_of(scale, node.first) : 0;
        if (level > 0 && (!inside || position != tl_column_of(scale, node.last))) {
            add_nodes(query, level - 1, at * FANOUT);
            continue;
        }
        start_columns(query, position + 1);
        TlCounterColumn *column = &query->columns[position];
        /* In this order, a NaN in the column gives way. */
        column->min = column->min < node.min ? column->min : node.min;
        column->max = column->max > node.max ? column->max : node.max;
        column->last = query->value = node.last_value;
    }
}

void tl_counter_query(const TlCounter *counter, const TlColumnScale *scale, TlCounterColumn *columns)
{
    Query query = {(const Counter *)counter, *scale, columns, 0, NAN};
    add_nodes(&query, query.counter->top, 0);
    start_columns(&query, scale->width);
}
