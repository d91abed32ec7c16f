#include "analysis/sched/scheduler-private.h"
#include "base/units.h"

/* A wake-up finds a thread on its way off a CPU for no longer than this, in nanoseconds. */
#define LEAVING_TIME 50000

void tl_scheduler_mark_idle(TlScheduler *scheduler, uint32_t position)
{
    thread_at(scheduler, position)->is_idle = true;
}

bool tl_scheduler_has_switched(const TlScheduler *scheduler, uint32_t position)
{
    return thread_at(scheduler, position)->has_switched;
}

static uint32_t add_cpu(TlScheduler *scheduler, int64_t number)
{
    Cpu cpu = {.number = number, .free_since = INT64_MIN, .current = TL_NOBODY};
    *tl_id_map_at(&scheduler->cpu_positions, (uint64_t)number) =
        g_array_append_val(scheduler->cpus, cpu)->len;
    return scheduler->cpus->len - 1;
}

static inline uint32_t find_cpu(TlScheduler *scheduler, int64_t number)
{
    if (number == TL_UNKNOWN)
        return TL_NOBODY;
    uint32_t position = tl_id_map_get(&scheduler->cpu_positions, (uint64_t)number);
    return position ? position - 1 : add_cpu(scheduler, number);
}

static void end_slice(TlScheduler *scheduler, uint32_t position, TlInterval slice)
{
    Thread *thread = thread_at(scheduler, position);
    tl_sched_note_interval(scheduler->notes, TL_LANE_OF_THREAD, position, slice);
    thread->running_time = tl_time_add(thread->running_time, tl_interval_length(slice.begin, slice.end));
    Cpu *cpu = cpu_at(scheduler, thread->cpu);
    if (!cpu)
        return;
    cpu->current = TL_NOBODY;
    if (thread->is_idle || slice.begin < cpu->free_since)
        return;
    slice.label = position;
    cpu->free_since = slice.end;
    tl_sched_note_interval(scheduler->notes, TL_LANE_OF_CPU, thread->cpu, slice);
}

void tl_scheduler_end_state(TlScheduler *scheduler, uint32_t position, int64_t time, Ending ending)
{
    Thread *thread = thread_at(scheduler, position);
    if (!thread->known)
        return;
    thread->known = false;
    bool runs = thread->state == TL_STATE_RUNNING;
    if (thread->exited && ending != END_SEEN) {
        /* The recording of a thread can stop at its exit. What begins after that has no known end. */
        time = thread->exit_time;
        ending = runs && time >= thread->since ? END_SEEN : END_UNKNOWN;
    }
    TlInterval interval = {thread->since, ending == END_UNKNOWN ? thread->since : MAX(time, thread->since),
                           .label = thread->state == TL_STATE_UNTOLD ? TL_STATE_SLEEPING : thread->state,
                           .open = ending != END_SEEN};
    if (runs) {
        thread->n_whole += ending == END_SEEN;
        thread->n_broken += ending == END_UNKNOWN && !thread->exited;
        end_slice(scheduler, position, interval);
    } else if (thread->state != TL_STATE_DEAD && !thread->is_idle && interval.begin != interval.end) {
        tl_sched_note_interval(scheduler->notes, TL_LANE_OF_THREAD, position, interval);
    }
}

static inline void begin_state(const TlScheduler *scheduler, Thread *thread, TlThreadState state,
                               int64_t time)
{
    thread->known = true;
    thread->state = state;
    thread->since = time;
    thread->trusted_until = find_trust(scheduler, thread);
}

static inline uint32_t running_on(TlScheduler *scheduler, const Cpu *cpu, int64_t time)
{
    if (cpu && cpu->current != TL_NOBODY)
        catch_up(scheduler, cpu->current, time);
    return cpu ? cpu->current : TL_NOBODY;
}

/* For the thread that an event tells of. */
static inline Thread *meet(TlScheduler *scheduler, uint32_t position, int64_t time)
{
    Thread *thread = catch_up(scheduler, position, time);
    thread->first_seen = MIN(thread->first_seen, time);
    thread->last_seen = time;
    return thread;
}

/* One recording can have switches that tell their CPU beside others that do not. */
static bool runs_on(const Thread *thread, uint32_t cpu)
{
    return is_in(thread, TL_STATE_RUNNING) &&
           (thread->cpu == cpu || thread->cpu == TL_NOBODY || cpu == TL_NOBODY);
}

/* Whether `leader` has the id of the process that `thread` belongs to. */
static bool leads(Thread *leader, Thread *thread)
{
    leader->was_judged = thread->was_judged = true;
    return leader->tid > 0 && leader->tid == thread->pid;
}

static void switch_out(TlScheduler *scheduler, uint32_t position, uint32_t cpu, TlThreadState state,
                       int64_t time)
{
    Thread *thread = meet(scheduler, position, time);
    /* Without a CPU, a switch after a leader's exit may be that of the thread that took its id. */
    bool is_doubtful =
        cpu == TL_NOBODY && thread->exited && thread->since <= thread->exit_time && leads(thread, thread);
    bool ran_here = runs_on(thread, cpu) && !is_doubtful;
    thread->left_at = time;
    if (ran_here && thread->cpu == TL_NOBODY)
        thread->cpu = cpu;
    scheduler->facts.has_whole_slices |= ran_here;
    thread->n_broken += thread->known && thread->state != TL_STATE_RUNNING;
    tl_scheduler_end_state(scheduler, position, time, ran_here ? END_SEEN : END_UNKNOWN);
    /* A wake-up that found the thread running kept it from sleeping, unless it was already leaving. The
     * next wake-up shows which it was, but a partial recording may lack that one. */
    bool was_leaving = !scheduler->coverage || tl_interval_length(thread->wakeup.time, time) <= LEAVING_TIME;
    thread->woken &= ran_here && was_leaving && state != TL_STATE_RUNNABLE && state != TL_STATE_DEAD;
    thread->is_recorded = thread->has_switched = true;
    thread->exited &= state != TL_STATE_DEAD;
    begin_state(scheduler, thread, state, time);
}

static void begin_slice(TlScheduler *scheduler, uint32_t position, uint32_t cpu, int64_t time)
{
    Thread *thread = thread_at(scheduler, position);
    thread->woken = thread->awaits_echo = false;
    thread->has_switched = true;
    thread->cpu = cpu;
    begin_state(scheduler, thread, TL_STATE_RUNNING, time);
    if (cpu != TL_NOBODY)
        cpu_at(scheduler, cpu)->current = position;
}

/* A wake-up can come while the thread is still on its way off the CPU. Then it never slept. */
static void switch_in(TlScheduler *scheduler, uint32_t position, uint32_t cpu, int64_t time)
{
    Thread *thread = thread_at(scheduler, position);
    bool waited = thread->known && thread->state != TL_STATE_RUNNING && thread->state != TL_STATE_DEAD;
    if (waited && (thread->woken || (thread->state == TL_STATE_UNTOLD && scheduler->facts.has_wakeups)))
        thread->state = TL_STATE_RUNNABLE;
    if (waited && thread->woken && !thread->is_idle) {
        thread->wakeup.running = time;
        tl_sched_note_wakeup(scheduler->notes, position, &thread->wakeup);
    }
    tl_scheduler_end_state(scheduler, position, time, waited ? END_SEEN : END_UNKNOWN);
    begin_slice(scheduler, position, cpu, time);
}

void tl_scheduler_ran_since(TlScheduler *scheduler, int64_t time, int64_t cpu, uint32_t position,
                            int64_t since)
{
    if (scheduler->losses && tl_loss_lookup_trusted_until(scheduler->losses, TL_UNKNOWN, since) < time)
        return;
    uint32_t cpu_position = find_cpu(scheduler, cpu);
    uint32_t current = running_on(scheduler, cpu_at(scheduler, cpu_position), time);
    if (current != TL_NOBODY)
        tl_scheduler_end_state(scheduler, current, time, END_UNKNOWN);
    begin_slice(scheduler, position, cpu_position, since);
}

/* An exec by another thread than the leader ends the leader, and the caller runs on under the leader's id. */
static void take_leaders_id(TlScheduler *scheduler, uint32_t caller, uint32_t leader, int64_t time)
{
    Thread *old = thread_at(scheduler, caller);
    Thread *thread = meet(scheduler, leader, time);
    /* It may have been off the CPU under its new id before the exec was logged. */
    bool has_come_back = is_in(thread, TL_STATE_RUNNING) && thread->left_at > old->since && thread->exited &&
                         thread->left_at > thread->exit_time;
    tl_scheduler_end_state(scheduler, caller, has_come_back ? thread->left_at : time, END_SEEN);
    if (!has_come_back) {
        tl_scheduler_end_state(scheduler, leader, time, END_UNKNOWN);
        begin_slice(scheduler, leader, old->cpu, time);
    }
    thread->exited = false;
}

/* By the time of an exec, the other threads of the process have exited. */
static uint32_t find_survivor(TlScheduler *scheduler, const Thread *leader, int64_t time)
{
    uint32_t survivor = TL_NOBODY;
    unsigned count = 0;
    uint32_t *youngest = tl_id_map_at(&scheduler->youngest, (uint64_t)leader->tid);
    for (uint32_t link = *youngest; link != 0; link = thread_at(scheduler, link - 1)->sibling) {
        Thread *thread = catch_up(scheduler, link - 1, time);
        thread->is_outlived = true;
        if (is_in(thread, TL_STATE_RUNNING) && !thread->exited) {
            survivor = link - 1;
            count++;
        }
    }
    *youngest = 0;
    scheduler->facts.n_searched = scheduler->threads->len;
    return count == 1 ? survivor : TL_NOBODY;
}

void tl_scheduler_exec(TlScheduler *scheduler, int64_t time, int64_t cpu, uint32_t leader)
{
    if (leader == TL_NOBODY)
        return;
    Thread *thread = catch_up(scheduler, leader, time);
    bool has_ended = thread->exited || is_in(thread, TL_STATE_DEAD);
    uint32_t caller = cpu == TL_UNKNOWN && has_ended && leads(thread, thread)
                          ? find_survivor(scheduler, thread, time)
                          : running_on(scheduler, cpu_at(scheduler, find_cpu(scheduler, cpu)), time);
    if (caller != TL_NOBODY && caller != leader && !thread_at(scheduler, caller)->is_idle &&
        (has_ended || leads(thread, thread_at(scheduler, caller))))
        take_leaders_id(scheduler, caller, leader, time);
    else if (thread->exited && thread->since <= thread->exit_time)
        tl_scheduler_end_state(scheduler, leader, time, END_UNKNOWN);
    thread->exited = false;
}

static bool is_echo(TlScheduler *scheduler, int64_t time, const TlSchedEvent *event, uint32_t cpu,
                    uint32_t previous, uint32_t next)
{
    bool cpu_awaits_echo = cpu != TL_NOBODY && cpu_at(scheduler, cpu)->awaits_echo;
    if (previous == TL_NOBODY) {
        /* Inside a pid namespace, the records give all threads outside it the idle task's id. */
        return runs_on(catch_up(scheduler, next, time), cpu) || (event->next_is_idle && cpu_awaits_echo);
    }
    if (next != TL_NOBODY)
        return false;
    if (previous == TL_WHOEVER_RUNS)
        return cpu == TL_NOBODY || cpu_awaits_echo;
    Thread *thread = catch_up(scheduler, previous, time);
    bool echo = thread->awaits_echo || (thread->is_idle && cpu_awaits_echo);
    thread->awaits_echo = false;
    return echo;
}

void tl_scheduler_switch(TlScheduler *scheduler, int64_t time, const TlSchedEvent *event, uint32_t previous,
                         uint32_t next)
{
    if (previous == TL_NOBODY && next == TL_NOBODY)
        return;
    uint32_t cpu_position = find_cpu(scheduler, event->cpu);
    Cpu *cpu = cpu_at(scheduler, cpu_position);
    bool echo = is_echo(scheduler, time, event, cpu_position, previous, next);
    if (cpu && next != TL_NOBODY)
        cpu->awaits_echo = previous != TL_NOBODY;
    if (previous == TL_NOBODY) {
        scheduler->facts.has_switch_ins = true;
        thread_at(scheduler, next)->is_recorded |= event->follows_threads;
    }
    if (echo)
        return;

    uint32_t current = running_on(scheduler, cpu, time);
    if (previous == TL_WHOEVER_RUNS)
        previous = current;
    if (current != TL_NOBODY && previous != TL_NOBODY && current != previous &&
        (thread_at(scheduler, previous)->exited || is_in(thread_at(scheduler, previous), TL_STATE_DEAD)) &&
        leads(thread_at(scheduler, previous), thread_at(scheduler, current))) {
        take_leaders_id(scheduler, current, previous, time);
        current = previous;
    }
    if (cpu)
        cpu->misses_switches = current != TL_NOBODY && current != previous;
    if (cpu && cpu->misses_switches)
        tl_scheduler_end_state(scheduler, current, time, END_UNKNOWN);
    if (previous != TL_NOBODY) {
        switch_out(scheduler, previous, cpu_position, event->previous_state, time);
        thread_at(scheduler, previous)->awaits_echo = next != TL_NOBODY;
    }
    if (next == TL_NOBODY)
        return;
    Thread *thread = meet(scheduler, next, time);
    thread->is_idle |= event->next_is_idle;
    if (!thread->is_ignored)
        switch_in(scheduler, next, cpu_position, time);
}

void tl_scheduler_exit(TlScheduler *scheduler, int64_t time, uint32_t position)
{
    if (position == TL_NOBODY)
        return;
    Thread *thread = meet(scheduler, position, time);
    thread->is_recorded = thread->exited = true;
    thread->exit_time = time;
    if (thread->known && thread->state != TL_STATE_RUNNING) {
        thread->n_broken++;
        tl_scheduler_end_state(scheduler, position, time, END_UNKNOWN);
    }
}

void tl_scheduler_deny_runnable(TlScheduler *scheduler, int64_t time, uint32_t position)
{
    if (position != TL_NOBODY && is_in(meet(scheduler, position, time), TL_STATE_RUNNABLE))
        tl_scheduler_end_state(scheduler, position, time, END_UNKNOWN);
}

/* The second event of a wake-up. If the thread is still running, it will not sleep at all. */
static void complete_wakeup(Thread *thread)
{
    thread->waking = false;
    if (is_in(thread, TL_STATE_RUNNING))
        thread->woken = false;
    else
        thread->state = TL_STATE_RUNNABLE;
}

void tl_scheduler_wake(TlScheduler *scheduler, TlSchedRole role, int64_t cpu, TlWakeup wakeup, uint32_t woken)
{
    if (woken == TL_NOBODY)
        return;
    if (wakeup.waker == TL_WHOEVER_RUNS)
        wakeup.waker = running_on(scheduler, cpu_at(scheduler, find_cpu(scheduler, cpu)), wakeup.time);
    if (wakeup.cause == TL_WAKE_THREAD && wakeup.waker == TL_NOBODY)
        wakeup.cause = TL_WAKE_UNTOLD;
    else if (wakeup.cause == TL_WAKE_THREAD && thread_at(scheduler, wakeup.waker)->is_idle)
        wakeup.cause = TL_WAKE_INTERRUPT;
    if (wakeup.cause != TL_WAKE_THREAD)
        wakeup.waker = TL_NO_WAKER;

    Thread *thread = meet(scheduler, woken, wakeup.time);
    if (role == TL_SCHED_WAKE && thread->woken && thread->waking) {
        complete_wakeup(thread);
        return;
    }
    if (thread->is_ignored || (is_in(thread, TL_STATE_RUNNABLE) && !scheduler->facts.by_rule))
        return;
    thread->woken = true;
    thread->waking = role == TL_SCHED_WAKING;
    thread->wakeup = wakeup;
    if (is_in(thread, TL_STATE_RUNNING)) {
        /* A CPU that misses switches may have dropped it long ago. */
        const Cpu *own = cpu_at(scheduler, thread->cpu);
        if (!own || !own->misses_switches || scheduler->facts.follows_threads)
            return;
    }
    tl_scheduler_end_state(scheduler, woken, wakeup.time,
                           is_in(thread, TL_STATE_RUNNING) ? END_UNKNOWN : END_SEEN);
    begin_state(scheduler, thread, TL_STATE_RUNNABLE, wakeup.time);
}
