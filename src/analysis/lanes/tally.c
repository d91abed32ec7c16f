#include "analysis/lanes/tally.h"

#include "analysis/lanes/builder.h"
#include "base/bisect.h"

/* A leaf up to this many columns wide is shared out evenly between the two columns that it touches. */
#define NARROW_LEAF 0.25

static size_t n_sums(const TlLaneTally *tally)
{
    return MAX(tally->n_labels, 1);
}

static inline void add_interval(const TlLaneTally *tally, double *sums, uint32_t label, double length)
{
    if (tally->n_labels == TL_TALLY_AMOUNTS)
        sums[0] += length * label;
    else
        sums[label] += length;
}

static void sum_leaf(const TlLaneTally *tally, const TlLaneLeaf *leaf, double *sums)
{
    const TlPackedInterval *packed = tl_lane_leaf_intervals(tally->lane, leaf);
    for (const TlPackedInterval *last = packed + leaf->node.n_intervals - 1; packed < last; packed++)
        add_interval(tally, sums, tl_packed_interval_label(packed),
                     (double)(int64_t)(tl_packed_interval_end(packed) - tl_packed_interval_begin(packed)));
    int64_t begin = leaf->node.first + (int64_t)tl_packed_interval_begin(packed);
    add_interval(tally, sums, tl_packed_interval_label(packed),
                 (double)tl_interval_length(begin, leaf->node.last));
}

TlLaneTally tl_lane_tally_new(const TlLane *lane, unsigned n_labels, TlLanePool *pool)
{
    return tl_lane_tally_resume(lane, &(TlLaneTally){.n_labels = n_labels}, pool);
}

TlLaneTally tl_lane_tally_resume(const TlLane *lane, const TlLaneTally *earlier, TlLanePool *pool)
{
    TlLaneTally tally = {lane, earlier->n_labels, NULL, NULL};
    /* A single leaf is read as quickly, and most lanes of a trace with very many threads have no more. */
    if (lane->n_leaves <= 1)
        return tally;
    size_t count = n_sums(&tally);
    size_t row = count * sizeof(double);
    size_t size = (lane->n_leaves + 1) * row;
    uint64_t kept = lane->growth && earlier->revision ? lane->growth->kept_leaves : 0;
    if (lane->growth)
        tally.revision = tl_revision_new(kept > 0 ? earlier->revision : NULL, kept > 0 ? (kept + 1) * row : 0,
                                         size, pool->storage);
    double *sums = lane->growth ? tl_lane_pool_keep(pool, tally.revision) : tl_lane_pool_alloc(pool, size);
    if (!sums)
        return tally;
    tally.before = kept > 0 ? sums : memset(sums, 0, row);
    sums += kept * count;
    for (uint64_t leaf = kept; leaf < lane->n_leaves; leaf++) {
        sums = memcpy(sums + count, sums, row);
        tl_lane_prefetch(lane, leaf + 3);
        sum_leaf(&tally, tl_lane_leaf(lane, leaf), sums);
    }
    return tally;
}

static size_t size_of_sums(const TlLaneTally *tally)
{
    return tally->lane->n_leaves > 1 ? (tally->lane->n_leaves + 1) * n_sums(tally) * sizeof(double) : 0;
}

TlBytes tl_lane_tally_bytes(const TlLaneTally *tally)
{
    return (TlBytes){(const uint8_t *)tally->before, size_of_sums(tally)};
}

bool tl_lane_tally_from_bytes(TlLaneTally *tally, const TlLane *lane, unsigned n_labels, TlBytes bytes)
{
    *tally = (TlLaneTally){lane, n_labels, bytes.size > 0 ? (const double *)bytes.data : NULL, NULL};
    return bytes.size == size_of_sums(tally);
}

/* In columns, and kept within the picture. */
static inline double position_of(const TlColumnScale *scale, int64_t time)
{
    if (time < scale->first)
        return 0;
    return time > scale->last ? scale->width : MIN(tl_position_of(scale, time), scale->width);
}

static inline void spread(const TlLaneTally *tally, uint32_t label, double left, double right, double *sums)
{
    while (left < right) {
        int column = (int)left;
        add_interval(tally, sums + (size_t)column * n_sums(tally), label, MIN(right, column + 1) - left);
        left = column + 1;
    }
}

/* From interval `at` of a leaf on. */
static void add_intervals(const TlLaneTally *tally, const TlColumnScale *scale, uint64_t leaf, unsigned at,
                          double *sums)
{
    for (unsigned count = tl_lane_leaf(tally->lane, leaf)->node.n_intervals; at < count; at++) {
        TlInterval interval = tl_lane_leaf_get(tally->lane, leaf, at);
        spread(tally, interval.label, position_of(scale, interval.begin), position_of(scale, interval.end),
               sums);
    }
}

/* The same for a leaf that is all in the picture, straight from its packed times. A frame spends most here.
 */
static void add_packed_intervals(TlLaneTally tally, const TlColumnScale *scale, uint64_t number, double *sums)
{
    const TlLaneLeaf *leaf = tl_lane_leaf(tally.lane, number);
    const TlPackedInterval *packed = tl_lane_leaf_intervals(tally.lane, leaf);
    double start = position_of(scale, leaf->node.first);
    double step = scale->columns_per_ns;
    double border = 0;
    double *own = sums;
    unsigned last = leaf->node.n_intervals - 1U;
    for (const TlPackedInterval *end = packed + last; packed < end; packed++) {
        double left = start + (double)(int64_t)tl_packed_interval_begin(packed) * step;
        double right = start + (double)(int64_t)tl_packed_interval_end(packed) * step;
        if (right < border) {
            add_interval(&tally, own, tl_packed_interval_label(packed), right - left);
            continue;
        }
        spread(&tally, tl_packed_interval_label(packed), left, MIN(right, scale->width), sums);
        int column = MIN((int)right, scale->width - 1);
        own = sums + (size_t)column * n_sums(&tally);
        border = column + 1;
    }
    add_intervals(&tally, scale, number, last, sums);
}

static void add_leaves(const TlLaneTally *tally, uint64_t first, uint64_t end, double factor, double *sums)
{
    size_t count = n_sums(tally);
    tl_checked_blocks_use(tally->lane->blocks, &tally->before[first * count]);
    tl_checked_blocks_use(tally->lane->blocks, &tally->before[end * count]);
    for (size_t i = 0; i < count; i++)
        sums[i] += (tally->before[end * count + i] - tally->before[first * count + i]) * factor;
}

static bool ends_before(const TlLane *lane, const TlColumnScale *scale, uint64_t leaf, int border)
{
    return leaf < lane->n_leaves && position_of(scale, tl_lane_leaf(lane, leaf)->node.last) < border;
}

/* The first leaf from `low` on that reaches the border between two columns. It is sought around `guess`,
 * since a column mostly has about as many leaves as the one before. */
static uint64_t find_border(const TlLane *lane, const TlColumnScale *scale, int border, uint64_t low,
                            uint64_t guess)
{
    uint64_t high = guess;
    if (ends_before(lane, scale, guess, border)) {
        for (uint64_t step = 1; ends_before(lane, scale, high, border); step *= 2) {
            low = high + 1;
            high += step;
        }
    } else {
        uint64_t step = 1;
        for (; high - low >= step && !ends_before(lane, scale, high - step, border); step *= 2)
            high -= step;
        low = high - low >= step ? high - step + 1 : low;
    }
    return TL_BISECT(i, low, high, ends_before(lane, scale, i, border));
}

void tl_lane_tally_query(const TlLaneTally *tally, const TlColumnScale *scale, double *sums)
{
    const TlLane *lane = tally->lane;
    TlInterval start;
    if (!tl_lane_seek(lane, scale->first, &start))
        return;
    uint64_t stride = 0;
    for (uint64_t leaf = start.position / TL_LANE_LEAF_SIZE; leaf < lane->n_leaves;) {
        const TlLaneNode *node = &tl_lane_leaf(lane, leaf)->node;
        double left = position_of(scale, node->first);
        double right = position_of(scale, node->last);
        if (left >= scale->width)
            return;
        int border = (int)left + 1;
        double *own = sums + (size_t)(border - 1) * n_sums(tally);
        bool is_inside = tally->before && node->first >= scale->first && right < scale->width;
        if (is_inside && right < border) {
            stride = find_border(lane, scale, border, leaf + 1, leaf + MAX(stride, 1)) - leaf;
            add_leaves(tally, leaf, leaf + stride, scale->columns_per_ns, own);
            leaf += stride;
        } else if (is_inside && right - left <= NARROW_LEAF) {
            double share = (border - left) / (right - left);
            add_leaves(tally, leaf, leaf + 1, share * scale->columns_per_ns, own);
            add_leaves(tally, leaf, leaf + 1, (1 - share) * scale->columns_per_ns, own + n_sums(tally));
            leaf++;
        } else if (is_inside) {
            add_packed_intervals(*tally, scale, leaf++, sums);
        } else {
            add_intervals(tally, scale, leaf++, 0, sums);
        }
    }
}

void tl_lane_tally_sum(const TlLaneTally *tally, int64_t from, int64_t to, double *sums)
{
    const TlLane *lane = tally->lane;
    TlInterval interval;
    TlInterval last;
    if (!tl_lane_seek(lane, from, &interval) ||
        (!tl_lane_seek(lane, to, &last) && !tl_lane_last(lane, &last)))
        return;
    uint64_t first_leaf = interval.position / TL_LANE_LEAF_SIZE;
    uint64_t last_leaf = last.position / TL_LANE_LEAF_SIZE;
    for (bool more = true; more && interval.begin < to; more = tl_lane_next(lane, &interval)) {
        if (tally->before && interval.position == (first_leaf + 1) * TL_LANE_LEAF_SIZE &&
            first_leaf + 1 < last_leaf) {
            add_leaves(tally, first_leaf + 1, last_leaf, 1, sums);
            interval = tl_lane_leaf_get(lane, last_leaf, 0);
        }
        if (MAX(interval.begin, from) < MIN(interval.end, to))
            add_interval(tally, sums, interval.label,
                         (double)tl_interval_length(MAX(interval.begin, from), MIN(interval.end, to)));
    }
}

void tl_lane_tally_shares(const TlLaneTally *tally, int64_t from, int64_t to, double *sums)
{
    int64_t length = tl_interval_length(from, to);
    tl_lane_tally_query(tally, &(TlColumnScale){from, from + (length - 1), 0, 1 / (double)length, 1}, sums);
}
