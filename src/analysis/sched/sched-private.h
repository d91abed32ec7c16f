/* What a TlSched holds besides its lists. Only for this folder. */
#pragma once

#include "analysis/checkpoints.h"
#include "analysis/id-map.h"
#include "analysis/lanes/store.h"
#include "analysis/sched/scheduling.h"
#include "base/parallel.h"

/* Two things show only at the end of a trace: that it was recorded in a pid namespace, and that it has the
 * switches of only some threads. Such a trace is played again with that knowledge. */
typedef enum {
    TL_PASS_FIRST,
    TL_PASS_IN_NAMESPACE,
    TL_PASS_WITH_COVERAGE,
} TlSchedPassKind;

#define TL_N_SCHED_PASSES (TL_PASS_WITH_COVERAGE + 1)

typedef enum {
    TL_LACKS_NOTHING,
    TL_LACKS_SWITCH_INS,
    TL_LACKS_TIMES,
} TlSchedLack;

typedef struct {
    TlSched public;
    TlTrace *trace;
    TlGrouping *grouping;
    TlIdMap positions; /* by tl_track_identity(): the position in `threads`, plus 1 */
    TlSchedLack lack;
    TlLanePool pools[TL_MAX_WORKERS];
    TlArena labels;
    TlLaneStore *store; /* holds the lanes in place of the pools, or NULL */

    /* For the next snapshot of a growing trace: */
    TlCheckpoints *checkpoints[TL_N_SCHED_PASSES]; /* NULL for a pass that was not needed */
    TlSchedPassKind last_pass;                     /* which wrote the lanes */
    TlSchedRole *readings;                         /* by type: as what its events were read */
    const TlLane **cpu_lanes;                      /* in the order in which the CPUs were met */
    TlRevision **wakeups;                          /* by thread */
} TlSchedPrivate;

TlSchedPrivate *tl_sched_new_empty(TlTrace *trace, TlGrouping *grouping);

/* Also sets the note that tells of it. */
void tl_sched_set_lack(TlSchedPrivate *inside, TlSchedLack lack);

/* As tl_sched_new() without a rule, but never from the cache. */
TlSched *tl_sched_replay(TlTrace *trace);

/* For the scheduling by the format's own meanings. NULL and false if the cache does not have or take it. */
TlSched *tl_sched_read_cached(TlTrace *trace);
bool tl_sched_write_cached(const TlSched *sched, TlProgress *progress);
