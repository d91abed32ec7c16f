/* Plays switches and wake-ups in time order, and writes the lanes of a TlSched. */
#pragma once

#include "analysis/id-map.h"
#include "analysis/lane-builder.h"
#include "analysis/loss-lookup.h"
#include "analysis/scheduling.h"

/* What a TlSched holds besides its lists. */
typedef struct {
    TlSched public;
    TlTrace *trace;
    TlIdMap places; /* by tl_track_identity(): the place in `threads`, plus 1 */
    TlLanePool pool;
    TlArena labels;
} TlSchedPrivate;

/* Threads are places in the result, TL_NOBODY, or TL_WHOEVER_RUNS on the event's CPU. */
#define TL_NOBODY TL_NO_WAKER
#define TL_WHOEVER_RUNS (TL_NO_WAKER - 1)

typedef struct {
    TlSchedPrivate *result;
    TlLossLookup *losses;
    bool has_wakeups;
    bool last_wakeup_counts; /* otherwise the first: Linux logs one wake-up as two events */
    GArray *threads;
    GArray *cpus;
    TlIdMap cpu_places;
    TlLanePool batches; /* of wake-ups */
} TlScheduler;

void tl_scheduler_init(TlScheduler *scheduler, TlSchedPrivate *result, bool has_wakeups);

/* Adds the thread if it is new. A track without a label gets a thread's. */
uint32_t tl_scheduler_thread(TlScheduler *scheduler, const TlTrack *track);

/* Of `fact`, the two threads are not used. */
void tl_scheduler_switch(TlScheduler *scheduler, int64_t time, const TlSchedFact *fact, uint32_t previous,
                         uint32_t next);
void tl_scheduler_wake(TlScheduler *scheduler, TlEntry entry, int64_t cpu, uint32_t waker, uint32_t woken);

/* Moves all into the result. */
void tl_scheduler_finish(TlScheduler *scheduler);
