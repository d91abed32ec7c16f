/* What a lane shows in each pixel. */
#include "analysis/lanes/builder.h"

/* A crowded node that is at most this many columns wide is drawn from its bits. */
#define MAX_SHARED_COLUMNS 10

/* Its bits do not tell which intervals are long, so none may fill more of a column than this. */
#define MAX_SHARED_COVER 0.25F

/* Keeps the rounding of a node's floats from hiding a box. */
#define ROUNDING_MARGIN 0.999

/* Leaves wait in a queue while their intervals are fetched. */
#define QUEUE_SIZE 4

typedef struct {
    const TlLane *lane;
    TlLaneTree tree;
    TlColumnScale scale;
    float column_length, box_length; /* both a little short */
    TlLaneColumn *columns;
    TlInterval *boxes;
    size_t n_boxes;
    uint64_t queue[QUEUE_SIZE];
    size_t n_queued;
} Query;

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

/* Returns the position of its end, or a negative one if it was not added to the columns. */
static inline double add_interval(Query *query, uint64_t leaf, unsigned at)
{
    const TlColumnScale *scale = &query->scale;
    TlInterval interval = tl_lane_leaf_get(query->lane, leaf, at);
    if (G_UNLIKELY(interval.end < scale->first || interval.begin > scale->last))
        return -1;
    int64_t length = tl_interval_length(interval.begin, interval.end);
    if ((double)length * scale->columns_per_ns >= TL_LANE_BOX_COLUMNS) {
        if (query->n_boxes < (size_t)scale->width + 2)
            query->boxes[query->n_boxes++] = tl_lane_leaf_get(query->lane, leaf, at);
        return -1;
    }
    double left = tl_position_of(scale, MAX(interval.begin, scale->first));
    double right = tl_position_of(scale, MIN(interval.end, scale->last));
    spread(query, left, right, (TlLaneColumn){1, (float)(right - left), (float)length, interval.label});
    return interval.end < scale->last ? right : -1;
}

/* Sums up, in integers alone, the intervals from `at` on that end in the same column as the one before them,
 * whose end is at `position`. Returns the first that does not, or the leaf's last. */
static inline unsigned add_run(const Query *query, const TlLaneLeaf *leaf, unsigned at, double position)
{
    int column = MIN((int)position, query->scale.width - 1);
    const TlPackedInterval *intervals = tl_lane_leaf_intervals(query->lane, leaf);
    uint64_t start = tl_packed_interval_end(&intervals[at - 1]);
    double room = MIN((column + 1 - position) * query->column_length, (double)TL_LANE_REACH);
    uint64_t limit = MIN(start + (uint64_t)(int64_t)MAX(room, 0),
                         (uint64_t)query->scale.last - (uint64_t)leaf->node.first);
    uint64_t busy = 0;
    uint64_t longest = 0; /* above its label */
    unsigned next = at;
    for (unsigned last = leaf->node.n_intervals - 1U; next < last; next++) {
        const TlPackedInterval *packed = &intervals[next];
        if (tl_packed_interval_end(packed) >= limit)
            break;
        uint64_t length = tl_packed_interval_end(packed) - tl_packed_interval_begin(packed);
        busy += length;
        longest = MAX(longest, length * TL_LANE_MAX_LABELS + tl_packed_interval_label(packed));
    }
    if (next > at) {
        int64_t length = (int64_t)(longest / TL_LANE_MAX_LABELS);
        add_to_column(&query->columns[column],
                      (TlLaneColumn){(float)(next - at),
                                     (float)(int64_t)busy * (float)query->scale.columns_per_ns, (float)length,
                                     longest % TL_LANE_MAX_LABELS});
    }
    return next;
}

static void add_intervals(Query *query, uint64_t number)
{
    const TlLaneLeaf *leaf = tl_lane_leaf(query->lane, number);
    for (unsigned at = 0; at < leaf->node.n_intervals;) {
        double position = add_interval(query, number, at++);
        if (position >= 0 && at < leaf->node.n_intervals)
            at = add_run(query, leaf, at, position);
    }
}

static void enqueue_leaf(Query *query, uint64_t number)
{
    const TlLaneLeaf *leaf = tl_lane_leaf(query->lane, number);
    for (size_t offset = 0; offset <= TL_LANE_LEAF_SIZE * sizeof(TlPackedInterval); offset += 64)
        __builtin_prefetch((const char *)(query->lane->origin + leaf->intervals + offset));
    uint64_t *slot = &query->queue[query->n_queued % QUEUE_SIZE];
    if (query->n_queued++ >= QUEUE_SIZE)
        add_intervals(query, *slot);
    *slot = number;
}

/* Without branches on the bits, which cannot be predicted. A bit on a border lights both columns. */
static inline void add_bits(const Query *query, const TlLaneNode *node, double left, double right)
{
    int last = MIN((int)right, query->scale.width - 1);
    int column = MIN((int)left, last);
    float bits_per_column = 32 / (float)(right - left + query->scale.columns_per_ns);
    float border = (float)(column + 1 - left) * bits_per_column;
    float per_bit = 1 / (float)(int)tl_mask_count(node->touched);
    float count = node->count * per_bit;
    float cover = node->busy * (float)query->scale.columns_per_ns * per_bit;
    float counted = 0; /* how much of the lowest bit in `rest` lies in earlier columns */
    for (uint32_t rest = node->touched; column <= last; column++) {
        unsigned bit = column == last ? 32 : (unsigned)(int)MIN(border, 31);
        uint32_t own = rest & tl_mask_of_first(bit);
        float lit = (float)((rest & (uint32_t)((UINT64_C(2) << bit) - 1)) != 0);
        float part = (float)((uint64_t)rest >> bit & 1) * MIN(border - (float)bit, 1);
        float n_bits = (float)(int)tl_mask_count(own) + part - counted;
        counted = part;
        add_to_column(&query->columns[column], (TlLaneColumn){MAX(count * n_bits, lit), cover * n_bits,
                                                              node->longest * lit, node->label});
        rest ^= own;
        border += bits_per_column;
    }
}

static inline bool add_whole(const Query *query, const TlLaneNode *node)
{
    const TlColumnScale *scale = &query->scale;
    if (node->longest >= query->box_length || node->first < scale->first || node->last > scale->last)
        return false;
    double left = tl_position_of(scale, node->first);
    double right = tl_position_of(scale, node->last);
    if ((int)left == (int)right) {
        float cover = node->busy * (float)scale->columns_per_ns;
        spread(query, left, right, (TlLaneColumn){node->count, cover, node->longest, node->label});
        return true;
    }
    /* Above the leaves, bits are less exact. Where a nanosecond is a good part of a column, they all are. */
    double widest = node->n_intervals > 0 ? MAX_SHARED_COLUMNS : MAX_SHARED_COLUMNS / 3.0;
    if (right - left > widest || node->count < 2 * (right - left) || query->column_length < 32 ||
        (node->longest > MAX_SHARED_COVER * query->column_length && right - left > 1))
        return false;
    add_bits(query, node, left, right);
    return true;
}

static void add_nodes(Query *query, unsigned level, uint64_t first)
{
    uint64_t end = MIN(first + TL_FANOUT, query->tree.sizes[level]);
    for (uint64_t at = first; at < end; at++) {
        const TlLaneNode *node = level > 0 ? &query->tree.levels[level][at] : &query->lane->leaves[at].node;
        tl_checked_blocks_use(query->lane->blocks, node);
        if (node->first > query->scale.last)
            return;
        if (node->last < query->scale.first || add_whole(query, node))
            continue;
        if (level > 0)
            add_nodes(query, level - 1, at * TL_FANOUT);
        else
            enqueue_leaf(query, at);
    }
}

size_t tl_lane_query(const TlLane *lane, const TlColumnScale *scale, TlLaneColumn *columns, TlInterval *boxes)
{
    float column_length = (float)(ROUNDING_MARGIN / scale->columns_per_ns);
    Query query = {.lane = lane,
                   .scale = *scale,
                   .box_length = TL_LANE_BOX_COLUMNS * column_length,
                   .column_length = column_length,
                   .columns = columns,
                   .boxes = boxes};
    tl_lane_tree_init(&query.tree, lane);
    add_nodes(&query, query.tree.top, 0);
    for (size_t i = query.n_queued - MIN(query.n_queued, QUEUE_SIZE); i < query.n_queued; i++)
        add_intervals(&query, query.queue[i % QUEUE_SIZE]);
    return query.n_boxes;
}
