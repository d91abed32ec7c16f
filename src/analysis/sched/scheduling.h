/* Scheduling: who ran on each CPU, what each thread was doing, and who woke it. A state that meets a
 * loss stops there as an open interval, and a gap in a thread's lane is time of which nothing is known. */
#pragma once

#include "analysis/lanes/tally.h"
#include "model/meaning.h"
#include "model/same-threads.h"

/* Types that the user names, in place of those that the format knows. The event's track is the thread: it
 * is runnable from `ready`, and runs from `running` until another does on the same CPU. */
typedef struct {
    const char *ready; /* may be NULL */
    const char *running;
} TlSchedRule;

typedef struct {
    int64_t cpu;
    const TlLane *slices; /* labels are positions in `threads`; idle time is a gap */
} TlSchedCpu;

typedef struct {
    int64_t time;    /* of the event */
    int64_t running; /* when the thread next ran: the latency is running - time */
    uint64_t locator : TL_LOCATOR_BITS, type : 64 - TL_LOCATOR_BITS; /* see tl_wakeup_entry() */
    TlWakeCause cause;
    uint32_t waker; /* a position in `threads` if the cause is a thread, and otherwise TL_NO_WAKER */
} TlWakeup;

static inline TlEntry tl_wakeup_entry(const TlWakeup *wakeup)
{
    return (TlEntry){wakeup->time, wakeup->locator, (uint16_t)wakeup->type};
}

#define TL_NO_WAKER UINT32_MAX

typedef struct {
    TlTrack track; /* as in the grouping, though a thread without records has no track there */
    bool is_idle;
    bool times_unknown; /* its switches were not recorded, or only some: `states` has what little is known */
    int64_t first_seen, last_seen; /* the first and the last event that tells of its scheduling */
    const TlLane *states;          /* labels are TlThreadState, below TL_N_STATES */
    TlLaneTally state_times;       /* of `states` */
    int64_t running_time;          /* in all of `states` */
    const TlWakeup *wakeups;       /* read them with tl_sched_wakeup() */
    size_t n_wakeups;
    /* For a growing trace. It stays the same from snapshot to snapshot, unless states or wake-ups that had
     * settled come out otherwise, though no event came before them. See mark.h. */
    int64_t history;
} TlSchedThread;

/* It never changes. Keeps a reference to its trace. Both lists are empty for a trace without switches. */
typedef struct {
    const TlSchedCpu *cpus; /* by number */
    size_t n_cpus;
    const TlSchedThread *threads;
    size_t n_threads;
    bool is_partial; /* only some threads were recorded */
    bool has_wakeups;
    bool is_by_rule;
    bool tells_blocked; /* otherwise an uninterruptible wait counts as sleep */
    const char *note;   /* why run times are unknown and how to record them, not yet translated; or NULL */
} TlSched;

/* `rule` may be NULL, and is ignored if the trace lacks its `running`. Only a rule looks at `grouping`:
 * otherwise the result is the same for every grouping. */
TlSched *tl_sched_new(TlTrace *trace, TlGrouping *grouping, const TlSchedRule *rule, TlProgress *progress,
                      GError **error);

/* The same result. If `earlier`, which may be NULL, is by the same rule and for an earlier snapshot of the
 * trace, the cost follows what is new, and the lanes carry on from those at the same positions there. */
TlSched *tl_sched_carry_on(const TlSched *earlier, TlTrace *trace, TlGrouping *grouping,
                           const TlSchedRule *rule, TlProgress *progress, GError **error);
TlSched *tl_sched_ref(TlSched *sched);
void tl_sched_unref(TlSched *sched);

/* The thread that a track stands for, or NULL. */
const TlSchedThread *tl_sched_find_thread(const TlSched *sched, const TlTrack *track);

/* Of a thread that is in several traces, the part whose states are shown and counted: the one that tells them
 * for the longest time. `sched` is by trace_id. */
const TlThreadPart *tl_sched_best_part(TlSched *const *sched, const TlThreadPart *any);

/* The number of the thread's track. False if the grouping has none for it. */
bool tl_sched_track_of(const TlSchedThread *thread, const TlGrouping *grouping, size_t *track);

/* Its id as people see it. */
int64_t tl_sched_tid_of(const TlSchedThread *thread);

/* A thread's wake-ups are in time order. It has only those that were seen to make it run. */
const TlWakeup *tl_sched_wakeup(const TlSchedThread *thread, size_t number);

/* The wake-up behind the runnable or running interval that begins at `begin`, in a thread's lane or a
 * CPU's. NULL if the thread had been preempted. */
const TlWakeup *tl_sched_wakeup_of(const TlSchedThread *thread, int64_t begin);

/* How many of its wake-ups made the thread run before that time. */
size_t tl_sched_wakeups_before(const TlSchedThread *thread, int64_t running);

/* The running interval of a thread at `time`: with a wake-up's waker and time, the next link of the chain. */
bool tl_sched_slice_at(const TlSchedThread *thread, int64_t time, TlInterval *slice);

/* Where the thread ran in the slice that begins at `begin`, or NULL. */
const TlSchedCpu *tl_sched_cpu_of(const TlSched *sched, const TlSchedThread *thread, int64_t begin);

/* "A timer", for any cause but a thread or an untold one. Not yet translated. */
const char *tl_wake_cause_name(TlWakeCause cause);

/* "Running" */
const char *tl_thread_state_name(TlThreadState state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSched, tl_sched_unref)
