/* Estimates from samples of CPU time when threads ran: a sample stands for the period before it. */
#pragma once

#include "analysis/checkpoints.h"
#include "analysis/lanes/builder.h"
#include "base/parallel.h"

typedef struct {
    const TlLane *
        *lanes; /* of TL_STATE_RUNNING, by track of the trace's own grouping; NULL without samples */
    TlTrace *trace;
    size_t type;
    TlCheckpoints *checkpoints;
    TlLanePool pools[TL_MAX_WORKERS];
} TlSampledRuns;

/* The commonest type that samples CPU time, which alone counts. False if there is none. */
bool tl_sampled_runs_type(const TlTrace *trace, size_t *type);

/* Each lane carries on from that of the same thread in `earlier`, which is NULL or for an earlier snapshot.
 * The trace must outlive the result. */
TlSampledRuns *tl_sampled_runs_new(const TlSampledRuns *earlier, TlTrace *trace, size_t type,
                                   TlProgress *progress, GError **error);
void tl_sampled_runs_free(TlSampledRuns *runs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSampledRuns, tl_sampled_runs_free)
