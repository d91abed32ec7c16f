/* What each thread of a scope did, for the tables by thread and by process. */
#pragma once

#include "analysis/sched/scheduling.h"
#include "analysis/seal.h"
#include "analysis/stats/track-table.h"

/* Of some durations. */
typedef struct {
    int64_t count, total, max;
    double mean, squares; /* by Welford's method */
    TlPlace longest;
} TlMoments;

typedef struct {
    uint32_t trace_id;
    const TlTrack *track; /* its label may be NULL */
    bool is_idle;
    uint64_t n_events;
    TlPlace place; /* of its events or, without any, of its first state */

    bool has_times; /* otherwise the rest is unknown */
    bool tells_blocked, tells_wakeups;
    int64_t states[TL_N_STATES];
    TlMoments slices, latencies;
} TlThreadSums;

typedef void (*TlThreadSumsFunc)(const TlThreadSums *sums, void *data);

/* Calls `visit` on the calling thread, trace by trace. `growth` may be NULL. Fails only when cancelled. */
bool tl_stats_sum_threads(const TlScope *scope, TlSched *const *sched, TlGrowth *growth,
                          TlThreadSumsFunc visit, void *data, TlProgress *progress, GError **error);

/* A time as a share of one CPU, over the part of the scope's range that the trace covers. */
TlCell tl_stats_cpu_share(const TlScope *scope, size_t trace_id, int64_t running);
