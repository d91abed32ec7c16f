#include "analysis/lane-builder.h"

/* A node without a gap as wide as a column may be spread over this many columns. */
#define MAX_SHARED_COLUMNS 4

/* Keeps the rounding of a node's floats from hiding a box or a gap. */
#define ROUNDING_MARGIN 0.999

#define PREFETCH_LEAVES 3

uint64_t tl_lane_count(const TlLane *lane)
{
    return lane->count;
}

bool tl_lane_seek(const TlLane *lane, int64_t time, TlInterval *interval)
{
    uint64_t low = 0;
    for (uint64_t high = lane->n_leaves; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (lane->leaves[middle].node.last < time)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == lane->n_leaves)
        return false;
    unsigned at = 0;
    while (tl_lane_leaf_get(lane, low, at).end < time)
        at++;
    *interval = tl_lane_leaf_get(lane, low, at);
    return true;
}

bool tl_lane_next(const TlLane *lane, TlInterval *interval)
{
    return tl_lane_step(lane, interval);
}

bool tl_lane_previous(const TlLane *lane, TlInterval *interval)
{
    if (interval->place == 0)
        return false;
    uint64_t leaf = (interval->place - 1) / TL_LANE_LEAF_SIZE;
    unsigned at = (interval->place - 1) % TL_LANE_LEAF_SIZE;
    *interval = tl_lane_leaf_get(lane, leaf, MIN(at, lane->leaves[leaf].node.n_items - 1U));
    return true;
}

bool tl_lane_find(const TlLane *lane, int64_t first, int64_t last, TlInterval *interval)
{
    TlInterval start;
    if (!tl_lane_seek(lane, first, &start) || start.begin > last)
        return false;
    *interval = start;
    int64_t longest = tl_interval_length(start.begin, start.end);
    for (uint64_t leaf = start.place / TL_LANE_LEAF_SIZE;
         leaf < lane->n_leaves && lane->leaves[leaf].node.first <= last; leaf++) {
        const TlLaneNode *node = &lane->leaves[leaf].node;
        for (unsigned at = 0; at < node->n_items && node->longest >= (float)longest; at++) {
            TlInterval other = tl_lane_leaf_get(lane, leaf, at);
            int64_t length = tl_interval_length(other.begin, other.end);
            if (other.end >= first && other.begin <= last && length > longest) {
                *interval = other;
                longest = length;
            }
        }
    }
    return true;
}

typedef struct {
    const TlLane *lane;
    const TlLaneNode *levels[TL_MAX_LEVELS];
    uint64_t sizes[TL_MAX_LEVELS];
    TlColumnScale scale;
    float box_length, gap_length; /* nodes with anything as long as these are opened */
    TlLaneColumn *columns;
    TlInterval *boxes;
    size_t n_boxes;
} Query;

static inline double position_of(const TlColumnScale *scale, int64_t time)
{
    return scale->offset + (double)(time - scale->first) * scale->columns_per_ns;
}

static inline void add_to_column(TlLaneColumn *column, TlLaneColumn part)
{
    bool leads = (part.longest > column->longest) | (column->count == 0);
    column->label = leads ? part.label : column->label;
    column->longest = MAX(column->longest, part.longest);
    column->count += part.count;
    column->cover += part.cover;
}

/* Deals `whole` out to the columns between two positions. Each gets a count of 1 at least. */
static inline void spread(const Query *query, double left, double right, TlLaneColumn whole)
{
    int first = MIN((int)left, query->scale.width - 1);
    int last = MIN((int)right, query->scale.width - 1);
    if (first == last) {
        add_to_column(&query->columns[first], whole);
        return;
    }
    float per_column = 1 / (float)(right - left);
    for (int column = first; column <= last; column++) {
        float share = (float)(MIN(right, column + 1.0) - MAX(left, (double)column)) * per_column;
        float count = whole.count * share;
        add_to_column(&query->columns[column],
                      (TlLaneColumn){MAX(count, 1), whole.cover * share, whole.longest, whole.label});
    }
}

static void add_intervals(Query *query, uint64_t leaf)
{
    const TlLane *lane = query->lane;
    const TlColumnScale scale = query->scale;
    if (leaf + PREFETCH_LEAVES < lane->n_leaves) {
        for (unsigned at = 0; at < TL_LANE_LEAF_SIZE; at += 5)
            __builtin_prefetch(lane->leaves[leaf + PREFETCH_LEAVES].items + at);
    }
    for (unsigned at = 0, count = lane->leaves[leaf].node.n_items; at < count; at++) {
        TlInterval interval = tl_lane_leaf_get(lane, leaf, at);
        if (G_UNLIKELY(interval.end < scale.first || interval.begin > scale.last))
            continue;
        int64_t length = tl_interval_length(interval.begin, interval.end);
        if ((double)length * scale.columns_per_ns >= TL_LANE_BOX_COLUMNS) {
            if (query->n_boxes < (size_t)scale.width + 2)
                query->boxes[query->n_boxes++] = tl_lane_leaf_get(lane, leaf, at);
            continue;
        }
        double left = position_of(&scale, MAX(interval.begin, scale.first));
        double right = position_of(&scale, MIN(interval.end, scale.last));
        spread(query, left, right, (TlLaneColumn){1, (float)(right - left), (float)length, interval.label});
    }
}

/* A node's first and last times are real, so one that reaches just into the next column touches both. */
static inline bool add_whole(const Query *query, const TlLaneNode *node)
{
    const TlColumnScale *scale = &query->scale;
    if (node->longest >= query->box_length || node->first < scale->first || node->last > scale->last)
        return false;
    double left = position_of(scale, node->first);
    double right = position_of(scale, node->last);
    int n_columns = (int)right - (int)left + 1;
    bool solid = node->widest_gap < query->gap_length;
    if (n_columns > (solid ? MAX_SHARED_COLUMNS : 2))
        return false;
    float cover = node->busy * (float)scale->columns_per_ns;
    spread(query, left, right, (TlLaneColumn){node->count, cover, node->longest, node->label});
    return true;
}

static void add_nodes(Query *query, unsigned level, uint64_t first)
{
    uint64_t end = MIN(first + TL_FANOUT, query->sizes[level]);
    for (uint64_t at = first; at < end; at++) {
        const TlLaneNode *node = level > 0 ? &query->levels[level][at] : &query->lane->leaves[at].node;
        if (node->first > query->scale.last)
            return;
        if (node->last < query->scale.first || add_whole(query, node))
            continue;
        if (level > 0)
            add_nodes(query, level - 1, at * TL_FANOUT);
        else
            add_intervals(query, at);
    }
}

size_t tl_lane_query(const TlLane *lane, const TlColumnScale *scale, TlLaneColumn *columns, TlInterval *boxes)
{
    float column_length = (float)(ROUNDING_MARGIN / scale->columns_per_ns);
    Query query = {.lane = lane,
                   .sizes = {lane->n_leaves},
                   .scale = *scale,
                   .box_length = TL_LANE_BOX_COLUMNS * column_length,
                   .gap_length = column_length,
                   .columns = columns,
                   .boxes = boxes};
    unsigned top = 0;
    for (const TlLaneNode *nodes = lane->nodes; query.sizes[top] > 1; nodes += query.sizes[top]) {
        query.sizes[top + 1] = (query.sizes[top] + TL_FANOUT - 1) / TL_FANOUT;
        query.levels[++top] = nodes;
    }
    add_nodes(&query, top, 0);
    return query.n_boxes;
}
