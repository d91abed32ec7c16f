/* What the scheduler knows of each thread and CPU while it plays a trace. */
#pragma once

#include "analysis/sched/scheduler.h"

/* What most events need comes first. */
typedef struct {
    int64_t first_mention, last_mention; /* the times at which it was looked up */
    int64_t has_key_until;
    int64_t first_seen, last_seen;
    int64_t since, trusted_until;
    TlThreadState state;
    uint32_t cpu;     /* while running: its position, or TL_NOBODY */
    bool known;       /* whether `state`, `since` and `trusted_until` hold */
    bool woken;       /* `wakeup` has not yet made it run */
    bool waking;      /* a second event may follow for that wake-up */
    bool awaits_echo; /* perf's switch records repeat what a sched_switch has just told */
    bool exited;      /* the kernel may still run it, and switch it out, after `exit_time` */
    bool is_idle;
    bool has_naming;
    bool has_switched;
    bool is_ignored;  /* it is known not to be recorded */
    bool is_recorded; /* it has logged a switch or an exit of its own */
    bool was_judged;  /* by its `tid` or `pid` */
    bool is_outlived; /* another thread of its process has called exec */
    uint32_t sibling; /* the next in the list that `youngest` begins, plus 1 */
    int64_t left_at;  /* its last switch out */
    int64_t running_time;
    uint64_t n_whole, n_broken; /* slices, by whether both their switches are there */
    TlWakeup wakeup;
    int64_t exit_time;
    int64_t tid, pid; /* or TL_UNKNOWN */
    TlTrack track;    /* without a label. In a saved state, its thread is not to be used */
    TlEntry naming;
} Thread;

typedef struct {
    int64_t number;
    int64_t free_since; /* the end of its last slice */
    uint32_t current;
    bool misses_switches; /* its last switch was not from the thread that it had switched to */
    bool awaits_echo;
} Cpu;

typedef enum {
    END_SEEN,
    END_CUT,     /* the state held until then, and what follows is not known */
    END_UNKNOWN, /* it ended at some time before */
} Ending;

static inline Thread *thread_at(const TlScheduler *scheduler, uint32_t position)
{
    return &g_array_index(scheduler->threads, Thread, position);
}

static inline Cpu *cpu_at(const TlScheduler *scheduler, uint32_t position)
{
    return position == TL_NOBODY ? NULL : &g_array_index(scheduler->cpus, Cpu, position);
}

static inline bool is_in(const Thread *thread, TlThreadState state)
{
    return thread->known && thread->state == state;
}

/* Only its own CPU can stop a running thread, but any can wake or take one that waits. */
static inline int64_t find_trust(const TlScheduler *scheduler, const Thread *thread)
{
    if (!scheduler->losses)
        return INT64_MAX;
    const Cpu *cpu = thread->state == TL_STATE_RUNNING ? cpu_at(scheduler, thread->cpu) : NULL;
    return tl_loss_lookup_trusted_until(scheduler->losses, cpu ? cpu->number : TL_UNKNOWN, thread->since);
}

/* Notes the thread's state, if it has one, and leaves it without. */
void tl_scheduler_end_state(TlScheduler *scheduler, uint32_t position, int64_t time, Ending ending);

/* The thread as it is at `time`: a state that has met a loss by then is over. */
static inline Thread *catch_up(TlScheduler *scheduler, uint32_t position, int64_t time)
{
    Thread *thread = thread_at(scheduler, position);
    if (G_UNLIKELY(time > thread->trusted_until) && thread->known) {
        tl_scheduler_end_state(scheduler, position, thread->trusted_until, END_CUT);
        thread->woken = false;
    }
    return thread;
}
