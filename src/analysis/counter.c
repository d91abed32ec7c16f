#include "analysis/counter.h"

#include "analysis/type-scan.h"
#include "base/bisect.h"
#include "base/error.h"
#include "base/revision.h"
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
    TlCounterPoint *points;
    const Node *levels[TL_MAX_LEVELS];
    size_t sizes[TL_MAX_LEVELS]; /* level 0 is the points */
    TlRevision *revisions[TL_MAX_LEVELS];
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

static size_t count_kept(TlCounterPast past)
{
    const TlCounterPoint *last = past.until > INT64_MIN ? tl_counter_at(past.counter, past.until - 1) : NULL;
    return last ? (size_t)(last - past.counter->points) + 1 : 0;
}

static void *revise(Counter *counter, TlCounterPast past, unsigned level, size_t kept, size_t count,
                    TlStorage storage)
{
    size_t size = level == 0 ? sizeof(TlCounterPoint) : sizeof(Node);
    counter->revisions[level] =
        tl_revision_new(kept > 0 ? ((const Counter *)past.counter)->revisions[level] : NULL, kept * size,
                        count * size, storage);
    return counter->revisions[level] ? counter->revisions[level]->data : NULL;
}

static bool sum_up(Counter *counter, TlCounterPast past, TlStorage storage)
{
    size_t kept = count_kept(past);
    counter->sizes[0] = counter->public.n_points;
    for (unsigned level = 0; counter->sizes[level] > 1; counter->top = ++level) {
        kept /= FANOUT;
        counter->sizes[level + 1] = (counter->sizes[level] + FANOUT - 1) / FANOUT;
        Node *nodes = revise(counter, past, level + 1, kept, counter->sizes[level + 1], storage);
        if (!nodes)
            return false;
        for (size_t i = kept * FANOUT; i < counter->sizes[level]; i++) {
            Node child = node_at(counter, level, i);
            Node sum = i % FANOUT == 0 ? child : nodes[i / FANOUT];
            nodes[i / FANOUT] = (Node){sum.first, child.last, MIN(sum.min, child.min),
                                       MAX(sum.max, child.max), child.last_value};
        }
        counter->levels[level + 1] = nodes;
    }
    if (counter->public.n_points > 0) {
        counter->public.min = node_at(counter, counter->top, 0).min;
        counter->public.max = node_at(counter, counter->top, 0).max;
    }
    return true;
}

/* NULL if there is no memory for `room` more points. */
static TlCounter *new_counter(TlCounterPast past, uint64_t room, TlStorage storage)
{
    Counter *inside = g_atomic_rc_box_new0(Counter);
    g_autoptr(TlCounter) counter = &inside->public;
    counter->n_points = count_kept(past);
    counter->points = inside->points =
        revise(inside, past, 0, counter->n_points, counter->n_points + room, storage);
    return counter->points ? g_steal_pointer(&counter) : NULL;
}

TlCounter *tl_counter_from_points(TlCounterPast past, const TlCounterPoint *points, size_t count,
                                  TlStorage storage)
{
    g_autoptr(TlCounter) counter = new_counter(past, count, storage);
    if (!counter)
        return NULL;
    if (count > 0)
        memcpy(((Counter *)counter)->points + counter->n_points, points, count * sizeof *points);
    counter->n_points += count;
    return sum_up((Counter *)counter, past, storage) ? g_steal_pointer(&counter) : NULL;
}

TlCounter *tl_counter_new(TlCounterPast past, TlTrace *trace, TlGrouping *grouping, size_t track,
                          uint16_t type, const char *field, TlProgress *progress, GError **error)
{
    const TlIndex *index = grouping->index;
    uint64_t room = 0;
    for (size_t i = 0; i < grouping->n_tracks; i++) {
        if (track == TL_ALL_TRACKS || track == i)
            room += tl_index_count(index, i) - tl_index_rank(index, i, past.until);
    }
    g_autoptr(TlCounter) counter =
        new_counter(past, MIN(room, tl_index_type_count(index, type)), tl_index_storage(index));
    g_autofree bool *types = g_new0(bool, trace->n_types);
    types[type] = true;
    TlTypeScan scan = {trace,
                       grouping,
                       types,
                       track == TL_ALL_TRACKS ? NULL : &track,
                       N_("Reading values"),
                       sizeof(double),
                       read_value,
                       add_point,
                       &(Reading){(Counter *)counter, field},
                       .range = &(TlScanRange){past.until, INT64_MAX}};
    if (counter && !tl_type_scan_run(&scan, progress, error))
        return NULL;
    if (counter && sum_up((Counter *)counter, past, tl_index_storage(index)))
        return g_steal_pointer(&counter);
    tl_error_set_out_of_memory(error);
    return NULL;
}

TlCounter *tl_counter_ref(TlCounter *counter)
{
    return g_atomic_rc_box_acquire(counter);
}

static void clear_counter(void *data)
{
    Counter *counter = data;
    for (size_t level = 0; level < TL_MAX_LEVELS; level++)
        g_clear_pointer(&counter->revisions[level], tl_revision_unref);
}

void tl_counter_unref(TlCounter *counter)
{
    g_atomic_rc_box_release_full(counter, clear_counter);
}

const TlCounterPoint *tl_counter_at(const TlCounter *counter, int64_t time)
{
    size_t low = TL_BISECT(i, 0, counter->n_points, counter->points[i].time <= time);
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
