/* Lays out the spans that a format reports event by event: complete ones, and begins and ends that nest.
 *
 * Spans are taken in the order of their begins, the longer first. Each is a child of the span that began last
 * among those still running, if it lies within that one. Otherwise it is the root of the first flame chart
 * that is free. So a track whose spans nest has one chart, and spans that overlap are all kept. */
#include "analysis/spans/spans-private.h"
#include "analysis/spans/track-breaks.h"
#include "base/pages.h"

#define EVENTS_PER_REPORT 65536
#define NO_SPAN UINT64_MAX

typedef struct {
    int64_t begin, end;
    uint64_t link; /* while it is open, the position of the open span around it; then its own position */
    uint32_t label;
    uint8_t begin_tie, end_tie;
    bool open;
} Span;

typedef struct {
    TlSpans *spans;
    const TlIndex *index; /* the events of the types with spans */
    TlBreakFinder breaks;
    TlProgress *progress;
} Job;

/* The spans of one track, in the order of their begins. */
typedef struct {
    Span *items;
    uint64_t count;
    uint64_t innermost; /* the position of the latest open begin, or NO_SPAN */
    GHashTable *labels; /* by name; saves taking the lock for each span */
} SpanList;

static uint32_t label_of(TlSpans *spans, SpanList *list, const char *name)
{
    void *label = NULL;
    if (!g_hash_table_lookup_extended(list->labels, name, NULL, &label)) {
        label = GUINT_TO_POINTER(tl_spans_add_name(spans, name));
        g_hash_table_insert(list->labels, g_strdup(name), label);
    }
    return GPOINTER_TO_UINT(label);
}

static Span *end_innermost(SpanList *list, int64_t time)
{
    uint64_t position = list->innermost;
    Span *span = &list->items[position];
    list->innermost = span->link;
    span->link = position;
    span->end = time;
    return span;
}

/* Returns how many there were. */
static uint64_t abandon_open_spans(SpanList *list, int64_t time)
{
    uint64_t count = 0;
    for (; list->innermost != NO_SPAN; count++)
        end_innermost(list, time);
    return count;
}

static void add_event(TlSpans *spans, SpanList *list, const TlSpanEvent *event, int64_t time, uint8_t tie)
{
    if (event->phase == TL_PHASE_END && list->innermost != NO_SPAN) {
        Span *span = end_innermost(list, time);
        span->end_tie = tie;
        span->open = false;
    }
    if (event->phase != TL_PHASE_BEGIN && event->phase != TL_PHASE_COMPLETE)
        return;
    uint64_t position = list->count++;
    Span *span = &list->items[position];
    *span = (Span){time, time, position, label_of(spans, list, event->name), tie, TL_NO_END_EVENT, true};
    if (event->phase == TL_PHASE_BEGIN) {
        span->link = list->innermost;
        list->innermost = position;
    } else if (event->duration >= 0) {
        span->end = tl_time_add(time, event->duration);
        span->open = event->is_cut;
    }
}

/* A begin is not paired across a break, where its real end may have been lost. A complete span is whole
 * whatever was lost around it. */
static void read_track(const Job *job, size_t track, SpanList *list)
{
    TlSpans *spans = job->spans;
    const TlIndex *index = spans->grouping->index;
    g_autoptr(TlDecoder) decoder = tl_decoder_new(spans->trace);
    TlBreak next_break = tl_break_find(&job->breaks, decoder, track, tl_index_get(index, track, 0));
    TlCursor cursor = tl_index_cursor(index, track, 0);
    TlTies ties = {0};
    uint64_t passed = 0;
    for (TlEntry entry; tl_cursor_next(&cursor, &entry);) {
        if (!tl_entry_is_before(entry, next_break.next)) {
            spans->n_broken += abandon_open_spans(list, next_break.time);
            next_break = tl_break_find(&job->breaks, decoder, track, entry);
        }
        uint8_t tie = tl_ties_next(&ties, entry.time);
        if (!spans->meanings[entry.type].has_spans)
            continue;
        TlSpanEvent event = tl_decoder_read_span(decoder, entry, &spans->meanings[entry.type]);
        add_event(spans, list, &event, entry.time, tie);
        if (++passed % EVENTS_PER_REPORT == 0) {
            tl_progress_advance(job->progress, EVENTS_PER_REPORT);
            if (tl_progress_is_cancelled(job->progress))
                break;
        }
    }
    tl_progress_advance(job->progress, passed % EVENTS_PER_REPORT);
    int64_t last = tl_track_last_time(index, track);
    for (uint64_t i = 0; list->innermost != NO_SPAN && i < list->count; i++)
        last = MAX(last, list->items[i].end);
    abandon_open_spans(list, last);
}

static int compare_longest_first(const void *left_data, const void *right_data)
{
    const Span *left = left_data;
    const Span *right = right_data;
    if (left->end != right->end)
        return left->end > right->end ? -1 : 1;
    return (left->link > right->link) - (left->link < right->link);
}

/* A producer that writes each span as it ends puts a child before the parent that began with it. */
static void put_parents_first(SpanList *list)
{
    for (uint64_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count && list->items[end].begin == list->items[first].begin)
            end++;
        if (end - first > 1)
            qsort(list->items + first, end - first, sizeof(Span), compare_longest_first);
    }
}

typedef struct {
    int64_t end;
    uint32_t chart, depth;
} Position;

/* The flame charts of one track in the making. */
typedef struct {
    TlLanePacker numbers; /* gives each root the first chart that is free */
    GPtrArray *lanes;     /* for each chart, a GArray of TlLaneBuilder by depth */
    GArray *running;      /* Position, in the order of the begins. Those below the last may have ended */
} Charts;

static Position find_position(Charts *charts, const Span *span)
{
    const Position *running = (const Position *)charts->running->data;
    guint count = charts->running->len;
    while (count > 0 && running[count - 1].end <= span->begin)
        count--;
    Position position = {.end = span->end};
    if (count > 0 && span->end <= running[count - 1].end) {
        position.chart = running[count - 1].chart;
        position.depth = running[count - 1].depth + 1;
    } else {
        position.chart = tl_lane_packer_take(&charts->numbers, span->begin, span->end);
    }
    g_array_append_val(g_array_set_size(charts->running, count), position);
    return position;
}

static TlLaneBuilder *builder_at(Charts *charts, Position position)
{
    if (position.chart == charts->lanes->len)
        g_ptr_array_add(charts->lanes, g_array_new(FALSE, TRUE, sizeof(TlLaneBuilder)));
    GArray *builders = charts->lanes->pdata[position.chart];
    if (position.depth == builders->len)
        g_array_set_size(builders, position.depth + 1);
    return &g_array_index(builders, TlLaneBuilder, position.depth);
}

static void lay_out(TlSpans *spans, size_t track, const SpanList *list, TlLanePool *pool)
{
    g_autoptr(GPtrArray) lanes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) running = g_array_new(FALSE, FALSE, sizeof(Position));
    Charts charts = {.lanes = lanes, .running = running};
    for (const Span *span = list->items; span < list->items + list->count; span++) {
        tl_lane_builder_add(builder_at(&charts, find_position(&charts, span)), pool,
                            (TlInterval){span->begin, span->end, .label = span->label, .open = span->open,
                                         .begin_tie = span->begin_tie, .end_tie = span->end_tie});
    }
    tl_lane_packer_clear(&charts.numbers);
    for (uint32_t chart = 0; chart < lanes->len; chart++) {
        GArray *builders = lanes->pdata[chart];
        for (guint depth = 0; depth < builders->len; depth++) {
            const TlLane *lane = tl_lane_builder_finish(&g_array_index(builders, TlLaneBuilder, depth), pool);
            tl_spans_add_lane(spans, track, (TlSpanLane){lane, .chart = TL_FIRST_REPORTED_CHART + chart});
        }
    }
}

static void add_track(size_t track, unsigned worker, void *data)
{
    const Job *job = data;
    TlLanePool *pool = &job->spans->pools[worker].pool;
    size_t size = tl_index_count(job->index, track) * sizeof(Span);
    if (size == 0 || tl_progress_is_cancelled(job->progress))
        return;
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SpanList list = {tl_pages_alloc(size, pool->storage), 0, NO_SPAN, labels};
    if (!list.items) {
        pool->failed = true;
        return;
    }
    read_track(job, track, &list);
    put_parents_first(&list);
    lay_out(job->spans, track, &list, pool);
    tl_pages_free(list.items, size);
}

bool tl_spans_add_reported(TlSpans *spans, TlProgress *progress, GError **error)
{
    g_autofree bool *types = g_new(bool, spans->trace->n_types + 1);
    bool any = false;
    for (size_t type = 0; type < spans->trace->n_types; type++) {
        types[type] = spans->meanings[type].has_spans;
        any |= types[type];
    }
    if (!any)
        return true;
    g_autoptr(TlIndex) index = tl_index_select_types(spans->grouping->index, types, progress, error);
    if (!index)
        return false;
    g_autoptr(TlLossLookup) losses = tl_loss_lookup_new(spans->trace);
    Job job = {spans, index, tl_break_finder(spans->trace, spans->grouping, spans->meanings, losses),
               progress};
    tl_progress_begin(progress, "Pairing events", tl_index_total(index));
    tl_parallel_for(spans->grouping->n_tracks, add_track, &job);
    return true;
}
