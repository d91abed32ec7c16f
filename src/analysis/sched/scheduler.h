/* The scheduler replays switches and wake-ups in time order, and notes the states and slices that follow from
 * them. That is the one part that runs on one core at a time, so it does no more than it must. */
#pragma once

#include "analysis/loss-lookup.h"
#include "analysis/sched/lane-writer.h"

/* Threads are positions in the result, TL_NOBODY, or TL_WHOEVER_RUNS on the event's CPU. */
#define TL_NOBODY TL_NO_WAKER
#define TL_WHOEVER_RUNS (TL_NO_WAKER - 1)

/* What is known of the trace as a whole. */
typedef struct {
    bool has_wakeups;
    bool by_rule;          /* with a user's rule, the last wake-up before a run counts; otherwise the first */
    bool follows_threads;  /* it holds every switch of some threads, in and out */
    bool has_switch_ins;   /* some switches tell only the thread that comes */
    bool has_whole_slices; /* some thread was seen to come and to leave */
    uint32_t n_searched;   /* so many threads were there when those of a process were last looked through */
} TlSchedFacts;

/* Set the members up to `facts`, zero the rest, and call tl_scheduler_init(). */
typedef struct {
    const TlThreads *known;
    const TlLossLookup *losses; /* NULL if there are none */
    /* For a trace with the switches of only some threads: those, by tl_track_identity(). Otherwise NULL. */
    const TlIdMap *coverage;
    TlSchedFacts facts;
    TlSchedNotes *notes; /* NULL if only the coverage is wanted */
    GArray *threads;
    GArray *cpus;
    TlIdMap positions;     /* by tl_track_identity(), plus 1 */
    TlIdMap recent;        /* by key: the position of the thread that last had it, plus 1 */
    TlIdMap cpu_positions; /* plus 1 */
    TlIdMap youngest;      /* by pid: the position of the last thread met other than the leader, plus 1 */
} TlScheduler;

void tl_scheduler_init(TlScheduler *scheduler);
void tl_scheduler_clear(TlScheduler *scheduler);

/* A copy of the state, for tl_scheduler_restore() and tl_scheduler_clear() alone. */
TlScheduler tl_scheduler_save(const TlScheduler *scheduler);

/* For a scheduler that has played nothing. False, and it stays as it is, if what has since become known of
 * the threads would have led to another state. */
bool tl_scheduler_restore(TlScheduler *scheduler, const TlScheduler *saved);

/* The thread with that key at that time, which is the locator in a trace without times. Adds it if it is new.
 */
uint32_t tl_scheduler_thread(TlScheduler *scheduler, TlTrackKey key, int64_t time);

/* The event has the thread's name. The first such counts, if the trace's own table has none. */
void tl_scheduler_name_thread(TlScheduler *scheduler, uint32_t position, const TlEntry *event);

void tl_scheduler_mark_idle(TlScheduler *scheduler, uint32_t position);
bool tl_scheduler_has_switched(const TlScheduler *scheduler, uint32_t position);

/* For a thread that has not switched: it was running at `since`, and its switches were being recorded. */
void tl_scheduler_ran_since(TlScheduler *scheduler, int64_t time, int64_t cpu, uint32_t position,
                            int64_t since);

/* `previous` and `next` stand in for the threads of `event`, which are ignored. */
void tl_scheduler_switch(TlScheduler *scheduler, int64_t time, const TlSchedEvent *event, uint32_t previous,
                         uint32_t next);
void tl_scheduler_exit(TlScheduler *scheduler, int64_t time, uint32_t position);

/* `leader` is the thread with the id of the process. */
void tl_scheduler_exec(TlScheduler *scheduler, int64_t time, int64_t cpu, uint32_t leader);

/* The thread was not runnable just before `time`. If it seemed so, that ended at some time that is not known.
 */
void tl_scheduler_deny_runnable(TlScheduler *scheduler, int64_t time, uint32_t position);

/* The `running` of `wakeup` is ignored, and its `waker` may be TL_WHOEVER_RUNS. */
void tl_scheduler_wake(TlScheduler *scheduler, TlSchedRole role, int64_t cpu, TlWakeup wakeup,
                       uint32_t woken);

/* Whether the trace holds the switches of only some threads, and not all those of a CPU. That shows only once
 * all of it has been played. If so, this adds those threads to `coverage`. */
bool tl_scheduler_judge_coverage(const TlScheduler *scheduler, TlIdMap *coverage);

/* Ends all states, and fills in the result with the lanes of `writer`. */
void tl_scheduler_finish(TlScheduler *scheduler, TlSchedWriter *writer, const TlMeaning *meanings,
                         TlSchedPrivate *result);
