/* One pass over a trace: reads what its events tell of scheduling, finds the threads that they mean, and
 * hands both to the scheduler. */
#pragma once

#include "analysis/sched/inner-ids.h"
#include "analysis/sched/interrupts.h"
#include "analysis/sched/scheduler.h"

/* What the events have shown so far. */
typedef struct {
    bool mentions_others; /* some event tells of another thread than its own */
    bool tells_blocked;
    bool in_namespace;
} TlSchedFindings;

typedef struct {
    TlTrace *trace;
    TlGrouping *grouping;
    const TlMeaning *meanings;
    TlSchedWriter *writer; /* NULL if only the findings and the coverage are wanted */
    /* The rest changes at each event, while other cores read the above. */
    _Alignas(64) TlScheduler scheduler;
    TlInterrupts interrupts;
    TlInnerIds inner_ids;
    TlSchedFindings findings;
} TlSchedReading;

/* The scan that plays the events of these types. Its data is `reading`. */
TlTypeScan tl_sched_reading_scan(TlSchedReading *reading, const bool *types);
