/* The inside of a lane, and how to build one. Intervals are packed into leaves of up to 32, and a tree of
 * summaries over the leaves lets a wide view be drawn without reading them. Only for src/analysis/. */
#pragma once

#include "analysis/lanes/lane.h"
#include "base/checked-blocks.h"
#include "base/revision.h"

#define TL_LANE_LEAF_SIZE 32
#define TL_LANE_REACH (UINT64_C(1) << 36) /* how far after its leaf's first time a packed time can lie */
#define TL_LANE_MAX_LABELS (1U << 23)

/* Times count from the leaf's first. The end of a leaf's last interval is the leaf's `last`. */
typedef struct {
    uint32_t low_begin, low_end;
    uint32_t rest; /* from the top: label, open, 4 more bits of the end, 4 more of the begin */
} TlPackedInterval;

static inline uint64_t tl_packed_interval_begin(const TlPackedInterval *packed)
{
    return (uint64_t)(packed->rest & 0xf) << 32 | packed->low_begin;
}

static inline uint64_t tl_packed_interval_end(const TlPackedInterval *packed)
{
    return (uint64_t)(packed->rest & 0xf0) << 28 | packed->low_end;
}

static inline bool tl_packed_interval_is_open(const TlPackedInterval *packed)
{
    return packed->rest >> 8 & 1;
}

static inline uint32_t tl_packed_interval_label(const TlPackedInterval *packed)
{
    return packed->rest >> 9;
}

/* Sums up a leaf's intervals, or TL_FANOUT nodes of the level below. */
typedef struct {
    int64_t first, last;
    float count, busy, longest;
    uint32_t touched;    /* a bit for each 32nd of its time, set where an interval may be */
    uint32_t label;      /* of the longest */
    uint8_t n_intervals; /* these two only in a leaf */
    bool has_ties;
} TlLaneNode;

typedef struct {
    TlLaneNode node;
    uintptr_t intervals; /* from the lane's `origin`; then two bytes for each, if `has_ties` */
} TlLaneLeaf;

struct TlLane {
    const TlLaneLeaf *leaves;
    const TlLaneNode *nodes; /* the lowest level first, up to a single node; none for a single leaf */
    uint64_t n_leaves, count;
    uintptr_t origin;
    TlCheckedBlocks *blocks;           /* if it lies in a cached file */
    const struct TlLaneGrowth *growth; /* if a later lane can carry on from it. It has the nodes then */
};

/* The arrays of a lane of a growing trace. */
typedef struct TlLaneGrowth {
    uint64_t kept_leaves; /* how many it has in common with the lane that it carries on from */
    TlRevision *intervals;
    unsigned top;
    TlRevision *levels[]; /* the leaves, and the nodes of each level up to `top` */
} TlLaneGrowth;

/* A lane's summary by levels. Level 0 is the leaves, and the top level has one item. */
typedef struct {
    const TlLaneNode *levels[TL_MAX_LEVELS]; /* from level 1 on */
    uint64_t sizes[TL_MAX_LEVELS];
    unsigned top;
} TlLaneTree;

void tl_lane_tree_init(TlLaneTree *tree, const TlLane *lane);

static inline uint64_t tl_lane_size_above(uint64_t size)
{
    return (size + TL_FANOUT - 1) / TL_FANOUT;
}

/* The leaves, and the nodes that follow them. */
static inline uint64_t tl_lane_summary_size(uint64_t n_leaves)
{
    uint64_t n_nodes = 0;
    for (uint64_t size = n_leaves; size > 1; n_nodes += size)
        size = tl_lane_size_above(size);
    return n_leaves * sizeof(TlLaneLeaf) + n_nodes * sizeof(TlLaneNode);
}

static inline size_t tl_packed_intervals_size(size_t count, bool has_ties)
{
    return count * (sizeof(TlPackedInterval) + (has_ties ? 2 : 0));
}

static inline size_t tl_lane_leaf_size(const TlLaneLeaf *leaf)
{
    return tl_packed_intervals_size(leaf->node.n_intervals, leaf->node.has_ties);
}

static inline const TlLaneLeaf *tl_lane_leaf(const TlLane *lane, uint64_t number)
{
    tl_checked_blocks_use(lane->blocks, &lane->leaves[number]);
    return &lane->leaves[number];
}

G_STATIC_ASSERT((sizeof(TlPackedInterval) + 2) * TL_LANE_LEAF_SIZE <= 2 * TL_CHECK_REACH);

static inline const TlPackedInterval *tl_lane_leaf_intervals(const TlLane *lane, const TlLaneLeaf *leaf)
{
    const uint8_t *intervals = (const uint8_t *)(lane->origin + leaf->intervals);
    if (lane->blocks) {
        tl_checked_blocks_use(lane->blocks, intervals);
        tl_checked_blocks_use(lane->blocks, intervals + TL_CHECK_REACH);
    }
    return (const TlPackedInterval *)intervals;
}

/* Starts to fetch the intervals of a leaf, if there is one. The leaves of lanes that were built side by side
 * lie far apart. */
static inline void tl_lane_prefetch(const TlLane *lane, uint64_t number)
{
    for (size_t at = 0; number < lane->n_leaves && at <= TL_LANE_LEAF_SIZE * sizeof(TlPackedInterval);
         at += 64)
        __builtin_prefetch((const void *)(lane->origin + tl_lane_leaf(lane, number)->intervals + at));
}

/* A span can last as long as two times are apart, which is more than an int64_t holds. */
static inline int64_t tl_interval_length(int64_t begin, int64_t end)
{
    return (int64_t)MIN((uint64_t)end - (uint64_t)begin, (uint64_t)INT64_MAX);
}

static inline TlInterval tl_lane_leaf_get(const TlLane *lane, uint64_t leaf_number, unsigned at)
{
    const TlLaneLeaf *leaf = tl_lane_leaf(lane, leaf_number);
    const TlPackedInterval *intervals = tl_lane_leaf_intervals(lane, leaf);
    const TlPackedInterval *packed = &intervals[at];
    const uint8_t *ties = (const uint8_t *)(intervals + leaf->node.n_intervals) + (size_t)2 * at;
    return (TlInterval){
        .begin = leaf->node.first + (int64_t)tl_packed_interval_begin(packed),
        .end = at + 1 == leaf->node.n_intervals ? leaf->node.last
                                                : leaf->node.first + (int64_t)tl_packed_interval_end(packed),
        .position = leaf_number * TL_LANE_LEAF_SIZE + at,
        .label = tl_packed_interval_label(packed),
        .open = tl_packed_interval_is_open(packed),
        .begin_tie = leaf->node.has_ties ? ties[0] : 0,
        .end_tie = leaf->node.has_ties ? ties[1] : 0,
    };
}

/* tl_lane_next() without the call. */
static inline bool tl_lane_step(const TlLane *lane, TlInterval *interval)
{
    uint64_t leaf = interval->position / TL_LANE_LEAF_SIZE;
    unsigned at = interval->position % TL_LANE_LEAF_SIZE + 1;
    if (at == tl_lane_leaf(lane, leaf)->node.n_intervals) {
        if (++leaf == lane->n_leaves)
            return false;
        at = 0;
    }
    *interval = tl_lane_leaf_get(lane, leaf, at);
    return true;
}

/* The memory of many lanes, for one thread at a time. Zero-initialise it. */
typedef struct TlLanePool {
    struct TlLaneChunk *chunks;
    uint8_t *next;
    size_t room;
    uint64_t used;
    TlStorage storage;
    GPtrArray *revisions; /* of its growing lanes, or NULL */
    bool grows;           /* set it for a growing trace: later lanes can then carry on from its lanes */
    bool failed;          /* memory ran out, and intervals were dropped */
} TlLanePool;

/* NULL, with `failed` set, when there is no room. */
void *tl_lane_pool_alloc(TlLanePool *pool, size_t size);

/* Takes `revision`, and returns its memory. NULL, with `failed` set, if it is NULL. */
void *tl_lane_pool_keep(TlLanePool *pool, TlRevision *revision);

/* Frees all that was allocated since `mark` was copied from the pool. */
void tl_lane_pool_rewind(TlLanePool *pool, const TlLanePool *mark);
void tl_lane_pool_clear(TlLanePool *pool);

/* For an array with a pool for each of TL_MAX_WORKERS, which holds the lanes of a trace. Resetting frees what
 * it had, and checking fails if memory ran out. */
void tl_lane_pools_reset(TlLanePool *pools, TlStorage storage, bool grows);
void tl_lane_pools_clear(TlLanePool *pools);
bool tl_lane_pools_check(const TlLanePool *pools, GError **error);

typedef struct {
    int64_t begin, end;
    uint32_t label_and_open;
    uint8_t ties[2];
} TlLanePending;

/* Zero-initialise it. */
typedef struct {
    TlLanePending *pending;
    uint32_t n_pending, pending_room;
    TlLaneLeaf *leaves;
    uint64_t n_leaves, leaf_room;
    GArray *blocks;        /* or NULL: further arrays of leaves, which come before `leaves` */
    const TlLane *earlier; /* or NULL. Its first `kept_leaves` come before all these */
    uint64_t kept_leaves;
    uint64_t n_packed; /* intervals in all those leaves */
} TlLaneBuilder;

/* Starts a new builder with the first `count` intervals of `earlier`, which must live until the builder is
 * finished. If `earlier` came from a pool that `grows`, the cost follows what is left out and what is added.
 */
void tl_lane_builder_resume(TlLaneBuilder *builder, TlLanePool *pool, const TlLane *earlier, uint64_t count);

/* The same intervals in a lane that lives as long as `pool`. It is quick for a lane from a pool that `grows`.
 */
const TlLane *tl_lane_share(const TlLane *lane, TlLanePool *pool);

/* How many intervals it has so far: what to note in a checkpoint. */
static inline uint64_t tl_lane_builder_count(const TlLaneBuilder *builder)
{
    return builder->n_packed + builder->n_pending;
}

void tl_lane_builder_make_room(TlLaneBuilder *builder, TlLanePool *pool);

/* The interval begins no earlier than the one before it ends. Its `position` is ignored. */
static inline void tl_lane_builder_add(TlLaneBuilder *builder, TlLanePool *pool, TlInterval interval)
{
    if (G_UNLIKELY(builder->n_pending == builder->pending_room))
        tl_lane_builder_make_room(builder, pool);
    builder->pending[builder->n_pending++] = (TlLanePending){interval.begin,
                                                             interval.end,
                                                             interval.label << 1 | interval.open,
                                                             {interval.begin_tie, interval.end_tie}};
}

/* Adds all intervals of `later`, without copying most, and leaves that as new. So the stretches of one lane
 * can be built on several workers. `later` was neither resumed nor appended to, and its pool lives as long.
 */
void tl_lane_builder_append(TlLaneBuilder *builder, TlLanePool *pool, TlLaneBuilder *later);

/* Both leave the builder as new. */
const TlLane *tl_lane_builder_finish(TlLaneBuilder *builder, TlLanePool *pool);
void tl_lane_builder_clear(TlLaneBuilder *builder);

/* A span finds its events again by their times and tie numbers. Those count the events of one time from 0,
 * and all from TL_LAST_TIE on share that number. */
#define TL_LAST_TIE (UINT8_MAX - 1)
#define TL_NO_END_EVENT UINT8_MAX /* the end tie of a complete span */

/* Gives out tie numbers. Zero-initialise it. */
typedef struct {
    int64_t time;
    unsigned next;
} TlTies;

static inline uint8_t tl_ties_next(TlTies *ties, int64_t time)
{
    unsigned tie = time == ties->time ? ties->next : 0;
    *ties = (TlTies){time, tie + (tie < TL_LAST_TIE)};
    return (uint8_t)tie;
}
