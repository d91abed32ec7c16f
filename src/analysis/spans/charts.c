#include "analysis/spans/charts.h"

/* With more spans running there is no checkpoint, since each is compared with all others. */
#define MAX_RUNNING 512

typedef struct {
    uint32_t chart, depth;
    uint64_t count; /* without a span that is running */
} LaneSize;

typedef struct {
    const TlReportedSpan *span;
    uint32_t chart, depth;
} Position;

/* The flame charts of one track in the making. */
typedef struct {
    TlLanePacker numbers; /* gives each root the first chart that is free */
    GPtrArray *lanes;     /* for each chart, a GArray of TlLaneBuilder by depth */
    Position *running;    /* in the order of the begins. Those below the last may have ended */
    size_t n_running, running_room;
    uint64_t n_broken;
    TlLanePool *pool;
} Charts;

static int compare_longest_first(const void *left_data, const void *right_data)
{
    const TlReportedSpan *left = left_data;
    const TlReportedSpan *right = right_data;
    if (left->end != right->end)
        return left->end > right->end ? -1 : 1;
    return (left->rank > right->rank) - (left->rank < right->rank);
}

/* A producer that writes each span as it ends puts a child before the parent that began with it. */
static void put_parents_first(TlReportedSpan *all, uint64_t count)
{
    for (uint64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].begin == all[first].begin)
            end++;
        if (end - first > 1)
            qsort(all + first, end - first, sizeof *all, compare_longest_first);
    }
}

/* The layout so far has depended on their ends only by how those compare. */
bool tl_charts_checkpoint_holds(const TlChartsCheckpoint *checkpoint, const TlReportedSpan *running)
{
    for (uint32_t later = 0; later < checkpoint->n_running; later++) {
        for (uint32_t i = 0; i < later; i++) {
            bool lay_within = checkpoint->running[later].span.end <= checkpoint->running[i].span.end;
            if ((running[later].end <= running[i].end) != lay_within ||
                (running[later].begin == running[i].begin &&
                 compare_longest_first(&running[i], &running[later]) > 0))
                return false;
        }
    }
    return true;
}

static Position find_position(Charts *charts, const TlReportedSpan *span)
{
    while (charts->n_running > 0 && charts->running[charts->n_running - 1].span->end <= span->begin)
        charts->n_running--;
    const Position *last = charts->n_running > 0 ? &charts->running[charts->n_running - 1] : NULL;
    if (last && span->end <= last->span->end)
        return (Position){span, last->chart, last->depth + 1};
    return (Position){span, tl_lane_packer_take(&charts->numbers, span->begin, span->end), 0};
}

static TlLaneBuilder *builder_at(Charts *charts, uint32_t chart, uint32_t depth)
{
    if (chart == charts->lanes->len)
        g_ptr_array_add(charts->lanes, g_array_new(FALSE, TRUE, sizeof(TlLaneBuilder)));
    GArray *builders = charts->lanes->pdata[chart];
    if (depth == builders->len)
        g_array_set_size(builders, depth + 1);
    return &g_array_index(builders, TlLaneBuilder, depth);
}

static inline void place(Charts *charts, Position position)
{
    const TlReportedSpan *span = position.span;
    if (charts->n_running == charts->running_room) {
        charts->running_room = charts->running_room * 2 + 16;
        charts->running = g_renew(Position, charts->running, charts->running_room);
    }
    charts->running[charts->n_running++] = position;
    charts->n_broken += span->is_broken;
    tl_lane_builder_add(builder_at(charts, position.chart, position.depth), charts->pool,
                        (TlInterval){span->begin, span->end, .label = span->label, .open = span->open,
                                     .begin_tie = span->begin_tie, .end_tie = span->end_tie});
}

static void add_checkpoint(Charts *charts, GPtrArray *checkpoints, uint64_t rank, int64_t time)
{
    uint32_t n_running = 0;
    for (size_t i = 0; i < charts->n_running; i++)
        n_running += charts->running[i].span->end >= time;
    if (n_running > MAX_RUNNING)
        return;
    g_autofree uint32_t *firsts = g_new0(uint32_t, charts->lanes->len + 1);
    for (guint chart = 0; chart < charts->lanes->len; chart++)
        firsts[chart + 1] = firsts[chart] + ((const GArray *)charts->lanes->pdata[chart])->len;
    uint32_t n_lanes = firsts[charts->lanes->len];
    TlChartsCheckpoint *checkpoint = tl_track_checkpoints_add(
        checkpoints, rank,
        sizeof *checkpoint + n_running * sizeof(TlPlacedSpan) + n_lanes * sizeof(LaneSize));
    *checkpoint = (TlChartsCheckpoint){{rank}, charts->n_broken, 0, n_lanes};
    LaneSize *sizes = (LaneSize *)(checkpoint->running + n_running);
    for (uint32_t chart = 0; chart < charts->lanes->len; chart++) {
        for (uint32_t depth = 0; depth < firsts[chart + 1] - firsts[chart]; depth++)
            sizes[firsts[chart] + depth] =
                (LaneSize){chart, depth, tl_lane_builder_count(builder_at(charts, chart, depth))};
    }
    for (size_t i = 0; i < charts->n_running; i++) {
        Position at = charts->running[i];
        if (at.span->end < time)
            continue;
        checkpoint->running[checkpoint->n_running++] = (TlPlacedSpan){*at.span, at.chart, at.depth};
        checkpoint->n_broken -= at.span->is_broken;
        sizes[firsts[at.chart] + at.depth].count--;
    }
}

static void restore(Charts *charts, const TlChartsCheckpoint *checkpoint, const TlReportedSpan *running,
                    const TlSpanLane *earlier)
{
    const LaneSize *sizes = (const LaneSize *)(checkpoint->running + checkpoint->n_running);
    for (const LaneSize *size = sizes; size < sizes + checkpoint->n_lanes; size++) {
        while (earlier->chart != TL_FIRST_REPORTED_CHART + size->chart)
            earlier++;
        tl_lane_builder_resume(builder_at(charts, size->chart, size->depth), charts->pool,
                               earlier[size->depth].lane, size->count);
    }
    charts->n_broken = checkpoint->n_broken;
    g_autofree const TlReportedSpan **roots = g_new0(const TlReportedSpan *, charts->lanes->len + 1);
    for (uint32_t i = 0; i < checkpoint->n_running; i++) {
        const TlPlacedSpan *placed = &checkpoint->running[i];
        place(charts, (Position){&running[i], placed->chart, placed->depth});
        if (placed->depth == 0)
            roots[placed->chart] = &running[i];
    }
    for (guint chart = 0; chart < charts->lanes->len; chart++)
        tl_lane_packer_add_lane(&charts->numbers, roots[chart] ? roots[chart]->end : INT64_MIN);
}

static void add_lanes(TlSpans *spans, size_t track, const Charts *charts)
{
    for (uint32_t chart = 0; chart < charts->lanes->len; chart++) {
        GArray *builders = charts->lanes->pdata[chart];
        for (guint depth = 0; depth < builders->len; depth++) {
            const TlLane *lane =
                tl_lane_builder_finish(&g_array_index(builders, TlLaneBuilder, depth), charts->pool);
            tl_spans_add_lane(spans, track, (TlSpanLane){lane, .chart = TL_FIRST_REPORTED_CHART + chart});
        }
    }
}

void tl_charts_lay_out(TlSpans *spans, size_t track, GPtrArray *checkpoints, TlReportedSpan *all,
                       uint64_t count, TlLanePool *pool)
{
    const TlIndex *index = spans->grouping->index;
    unsigned part = tl_spans_part(spans, NULL, TL_FIRST_REPORTED_CHART);
    g_autoptr(GPtrArray) lanes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Charts charts = {.lanes = lanes, .pool = pool};
    const TlChartsCheckpoint *start = tl_track_checkpoints_last(checkpoints);
    if (start)
        restore(&charts, start, all, tl_spans_earlier_lanes(spans, track, part).first);
    uint64_t next = start ? start->n_running : 0;
    put_parents_first(all + next, count - next);
    TlCheckpointRanks stops = tl_spans_plan_checkpoints(spans, track, tl_track_checkpoints_rank(checkpoints));
    for (const uint64_t *stop = stops.ranks; *stop != UINT64_MAX; stop++) {
        int64_t time = tl_index_get(index, track, *stop - 1).time;
        for (; next < count && all[next].begin < time; next++)
            place(&charts, find_position(&charts, &all[next]));
        uint64_t rank = tl_index_rank(index, track, time);
        if (rank > tl_track_checkpoints_rank(checkpoints))
            add_checkpoint(&charts, checkpoints, rank, time);
    }
    for (; next < count; next++)
        place(&charts, find_position(&charts, &all[next]));
    add_lanes(spans, track, &charts);
    tl_spans_end_track(spans, track, part, checkpoints, charts.n_broken);
    tl_lane_packer_clear(&charts.numbers);
    g_free(charts.running);
}
