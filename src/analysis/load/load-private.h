/* What a TlCpuLoad holds besides its public part. Only for this folder. */
#pragma once

#include "analysis/id-map.h"
#include "analysis/lanes/store.h"
#include "analysis/load/cpu-load.h"
#include "analysis/load/overlap.h"
#include "analysis/load/sampled-runs.h"

typedef struct {
    TlCpuLoad public;
    TlTrace *trace;
    TlSched *sched;
    TlAmounts *counts; /* see overlap.h: the groups are processes */
    size_t n_counts;
    TlIdMap groups; /* by the address of a TlProcess, plus 1 */
    TlLanePool pools[TL_MAX_WORKERS];
    TlLaneStore *store; /* holds the lanes in place of the pools, or NULL */

    /* For the next snapshot of a growing trace: */
    GArray *runners; /* by the position of a thread or, if sampled, by track */
    TlSampledRuns *sampled;
} TlLoadPrivate;

/* Keeps references to both. */
TlLoadPrivate *tl_cpu_load_new_empty(TlTrace *trace, TlSched *sched);

/* As tl_cpu_load_new(), but never from the cache. */
TlCpuLoad *tl_cpu_load_count(const TlLoadPrivate *earlier, TlTrace *trace, TlSched *sched,
                             TlProgress *progress, GError **error);
