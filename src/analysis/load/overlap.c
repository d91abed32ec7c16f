#include "analysis/load/overlap.h"

#include "analysis/time-sort.h"
#include "base/parallel.h"
#include "base/turns.h"
#include "model/record/sched-meaning.h"

#include <glib/gi18n.h>

#define LEAST_LEAVES 512 /* in a stretch */
#define MOST_LEAVES 16384
#define LEAVES_PER_RUNNER 6
#define SAMPLES_PER_STRETCH 8

/* An edge's owner is its runner's group, and its detail has these. */
enum {
    EDGE_BEGINS = 1 << 0,
    EDGE_IS_IDLE = 1 << 1,
};

typedef struct {
    _Alignas(64) TlSteps steps;
} Count;

typedef struct {
    _Alignas(64) TlTimedList edges;
} Worker;

typedef struct {
    const TlOverlap *overlap;
    TlLanePool *pools;
    TlProgress *progress;
    GArray *runners; /* those with something from `from` on */
    GArray *starts;  /* int64_t: of each stretch */
    unsigned n_shares;
    TlTurns *turns;
    Count *counts;
    TlAmounts *results;
    Worker workers[TL_MAX_WORKERS];
} Sweep;

/* The first leaf that reaches the time. */
static uint64_t find_leaf(const TlLane *lane, int64_t time)
{
    uint64_t low = 0;
    for (uint64_t count = lane->n_leaves + 1; count > 1; count -= count / 2)
        low += (count / 2) & -(uint64_t)(tl_lane_leaf(lane, low + count / 2 - 1)->node.last < time);
    return low;
}

static void plan_stretches(Sweep *sweep)
{
    const TlOverlap *overlap = sweep->overlap;
    for (const TlRunner *runner = overlap->runners; runner < overlap->runners + overlap->n_runners;
         runner++) {
        if (runner->states && (!runner->is_idle || overlap->total > 0) &&
            find_leaf(runner->states, overlap->from) < runner->states->n_leaves)
            g_array_append_vals(sweep->runners, runner, 1);
    }
    uint64_t step = CLAMP((uint64_t)LEAVES_PER_RUNNER * sweep->runners->len, LEAST_LEAVES, MOST_LEAVES) /
                    SAMPLES_PER_STRETCH;
    TlTimedList samples = {0};
    uint64_t at = step;
    for (guint i = 0; i < sweep->runners->len; i++) {
        const TlLane *lane = g_array_index(sweep->runners, TlRunner, i).states;
        for (at += find_leaf(lane, overlap->from); at < lane->n_leaves; at += step) {
            tl_timed_list_reserve(&samples, 1)->time = tl_lane_leaf(lane, at)->node.first;
            samples.count++;
        }
        at -= lane->n_leaves;
    }
    tl_timed_list_sort(&samples);
    g_array_append_vals(sweep->starts, &overlap->from, 1);
    for (size_t i = SAMPLES_PER_STRETCH; i < samples.count; i += SAMPLES_PER_STRETCH) {
        if (samples.items[i].time > g_array_index(sweep->starts, int64_t, sweep->starts->len - 1))
            g_array_append_val(sweep->starts, samples.items[i].time);
    }
    tl_timed_list_clear(&samples);
}

/* A run that is under way at `from` begins there. It has no branches, which would mostly be mispredicted. */
static void collect_edges(TlTimedList *edges, const TlRunner *runner, int64_t from, int64_t first,
                          int64_t last)
{
    const TlLane *lane = runner->states;
    uint32_t detail = runner->is_idle ? EDGE_IS_IDLE : 0;
    uint64_t length = (uint64_t)last - (uint64_t)first;
    for (uint64_t number = find_leaf(lane, first);
         number < lane->n_leaves && tl_lane_leaf(lane, number)->node.first <= last; number++) {
        tl_lane_prefetch(lane, number + 1);
        const TlLaneNode node = lane->leaves[number].node;
        const TlPackedInterval *packed = tl_lane_leaf_intervals(lane, &lane->leaves[number]);
        TlTimed *edge = tl_timed_list_reserve(edges, 2 * TL_LANE_LEAF_SIZE + 1);
        for (unsigned at = 0; at < node.n_intervals; at++) {
            int64_t begin = MAX(node.first + (int64_t)tl_packed_interval_begin(&packed[at]), from);
            int64_t end = at + 1 == node.n_intervals
                              ? node.last
                              : node.first + (int64_t)tl_packed_interval_end(&packed[at]);
            size_t runs = (tl_packed_interval_label(&packed[at]) == TL_STATE_RUNNING) & (begin < end);
            *edge = (TlTimed){begin, runner->group, detail | EDGE_BEGINS};
            edge += runs & ((uint64_t)begin - (uint64_t)first <= length);
            *edge = (TlTimed){end, runner->group, detail};
            edge += runs & ((uint64_t)end - (uint64_t)first <= length);
        }
        edges->count = (size_t)(edge - edges->items);
    }
}

static inline int64_t change_of(const TlTimed *edge)
{
    return 2 * (int64_t)(edge->detail & EDGE_BEGINS) - 1;
}

/* Each of the counts of all threads is a stage, and so is each share of the groups. */
static void count_edges(const Sweep *sweep, const TlTimedList *edges, unsigned stage)
{
    TlLanePool *pool = &sweep->pools[stage];
    const TlTimed *end = edges->items + edges->count;
    if (stage >= TL_COUNT_OF_GROUP) {
        uint32_t mask = sweep->n_shares - 1;
        for (const TlTimed *edge = edges->items; edge < end; edge++) {
            if (edge->owner != TL_NO_GROUP && (edge->owner & mask) == stage - TL_COUNT_OF_GROUP)
                tl_steps_change(&sweep->counts[TL_COUNT_OF_GROUP + edge->owner].steps, pool, edge->time,
                                change_of(edge));
        }
    } else if (stage == TL_COUNT_WORKING) {
        for (const TlTimed *edge = edges->items; edge < end; edge++)
            tl_steps_change(&sweep->counts[stage].steps, pool, edge->time,
                            edge->detail & EDGE_IS_IDLE ? 0 : change_of(edge));
    } else if (sweep->overlap->total > 0) {
        for (const TlTimed *edge = edges->items; edge < end && edge->time < sweep->overlap->end; edge++)
            tl_steps_change(&sweep->counts[stage].steps, pool, edge->time, -change_of(edge));
    }
}

static void sweep_stretch(size_t job, unsigned worker, void *data)
{
    Sweep *sweep = data;
    const int64_t *start = &g_array_index(sweep->starts, int64_t, job);
    int64_t last = job + 1 < sweep->starts->len ? start[1] - 1 : INT64_MAX;
    TlTimedList *edges = &sweep->workers[worker].edges;
    edges->count = 0;
    for (guint i = 0; i < sweep->runners->len && !tl_progress_is_cancelled(sweep->progress); i++)
        collect_edges(edges, &g_array_index(sweep->runners, TlRunner, i), sweep->overlap->from, *start, last);
    tl_timed_list_sort(edges);
    for (unsigned stage = 0; stage < TL_COUNT_OF_GROUP + sweep->n_shares; stage++) {
        tl_turns_enter(sweep->turns, stage, job);
        if (edges->count > 0)
            count_edges(sweep, edges, stage);
        tl_turns_leave(sweep->turns, stage);
    }
    tl_progress_advance(sweep->progress, 1);
}

static void start_count(size_t count, unsigned worker, void *data)
{
    const Sweep *sweep = data;
    const TlOverlap *overlap = sweep->overlap;
    bool is_missing = count == TL_COUNT_MISSING;
    tl_steps_init(&sweep->counts[count].steps, &sweep->pools[worker], overlap->earlier[count],
                  is_missing ? MAX(overlap->from, overlap->begin) : overlap->from,
                  is_missing ? overlap->total : 0);
}

static void finish_count(size_t count, unsigned worker, void *data)
{
    const Sweep *sweep = data;
    sweep->results[count] = tl_steps_finish(&sweep->counts[count].steps, &sweep->pools[worker],
                                            count == TL_COUNT_MISSING ? sweep->overlap->end : INT64_MAX);
}

TlAmounts *tl_overlap_count(const TlOverlap *overlap, TlLanePool *pools, TlProgress *progress)
{
    size_t n_counts = TL_COUNT_OF_GROUP + overlap->n_groups;
    unsigned n_shares = tl_turns_share_count();
    g_autoptr(GArray) runners = g_array_new(FALSE, FALSE, sizeof(TlRunner));
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(TlTurns) turns = tl_turns_new(TL_COUNT_OF_GROUP + n_shares);
    Sweep sweep = {overlap,
                   pools,
                   progress,
                   runners,
                   starts,
                   n_shares,
                   turns,
                   g_aligned_alloc(n_counts, sizeof(Count), _Alignof(Count)),
                   .results = g_new(TlAmounts, n_counts)};
    plan_stretches(&sweep);
    tl_progress_begin(progress, N_("Adding up the load"), starts->len);
    tl_parallel_for(n_counts, start_count, &sweep);
    tl_parallel_for(starts->len, sweep_stretch, &sweep);
    tl_parallel_for(n_counts, finish_count, &sweep);
    for (size_t i = 0; i < TL_MAX_WORKERS; i++)
        tl_timed_list_clear(&sweep.workers[i].edges);
    g_aligned_free(sweep.counts);
    return sweep.results;
}
