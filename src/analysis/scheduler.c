#include "analysis/scheduler.h"

#include "analysis/scope.h"

#define MAX_BATCH 256

/* Wake-ups grow with the trace, so they are collected in a pool, which may be on disk. */
typedef struct Batch {
    struct Batch *older;
    size_t count, room;
    TlWakeup items[];
} Batch;

typedef struct {
    TlSchedThread public;
    TlLaneBuilder lane;
    Batch *wakeups;
    bool known; /* whether the next three hold */
    TlThreadState state;
    int64_t since, trusted_until;
    uint32_t cpu; /* while running: its place, or TL_NOBODY */
    bool woken;   /* `wakeup` has not yet made it run */
    TlWakeup wakeup;
} Thread;

typedef struct {
    int64_t number;
    TlLaneBuilder lane;
    uint32_t current;
    /* Its last switch was not from the thread that it had switched to. That is the rule in a recording
     * of one process, which sees only its own threads leave. */
    bool misses_switches;
    bool awaits_echo; /* perf's switch records repeat what a sched_switch has just told */
} Cpu;

typedef enum {
    END_SEEN,
    END_CUT,     /* the state held until then, and what follows is not known */
    END_UNKNOWN, /* it ended at some time before */
} Ending;

static Thread *thread_at(const TlScheduler *scheduler, uint32_t place)
{
    return &g_array_index(scheduler->threads, Thread, place);
}

static Cpu *cpu_at(const TlScheduler *scheduler, uint32_t place)
{
    return place == TL_NOBODY ? NULL : &g_array_index(scheduler->cpus, Cpu, place);
}

void tl_scheduler_init(TlScheduler *scheduler, TlSchedPrivate *result, bool has_wakeups)
{
    *scheduler = (TlScheduler){.result = result,
                               .losses = tl_loss_lookup_new(result->trace),
                               .has_wakeups = has_wakeups,
                               .batches.place = result->pool.place,
                               .threads = g_array_new(FALSE, FALSE, sizeof(Thread)),
                               .cpus = g_array_new(FALSE, FALSE, sizeof(Cpu))};
}

uint32_t tl_scheduler_thread(TlScheduler *scheduler, const TlTrack *track)
{
    uint32_t *place = tl_id_map_at(&scheduler->result->places, tl_track_identity(track));
    if (G_LIKELY(*place != 0))
        return *place - 1;
    if (scheduler->threads->len == TL_LANE_MAX_LABELS)
        return TL_NOBODY;
    g_autofree char *made = track->label ? NULL : tl_thread_label(track->thread, tl_track_key_id(track->key));
    Thread thread = {.public.track = *track};
    thread.public.track.label = tl_arena_strdup(&scheduler->result->labels, made ? made : track->label);
    g_array_append_val(scheduler->threads, thread);
    *place = scheduler->threads->len;
    return *place - 1;
}

static uint32_t find_cpu(TlScheduler *scheduler, int64_t number)
{
    if (number == TL_UNKNOWN)
        return TL_NOBODY;
    uint32_t *place = tl_id_map_at(&scheduler->cpu_places, (uint64_t)number);
    if (*place == 0) {
        Cpu cpu = {.number = number, .current = TL_NOBODY};
        g_array_append_val(scheduler->cpus, cpu);
        *place = scheduler->cpus->len;
    }
    return *place - 1;
}

static bool is_in(const Thread *thread, TlThreadState state)
{
    return thread->known && thread->state == state;
}

static void end_state(TlScheduler *scheduler, uint32_t place, int64_t time, Ending ending)
{
    Thread *thread = thread_at(scheduler, place);
    if (!thread->known)
        return;
    thread->known = false;
    TlLanePool *pool = &scheduler->result->pool;
    TlInterval interval = {thread->since, ending == END_UNKNOWN ? thread->since : MAX(time, thread->since),
                           .label = thread->state == TL_STATE_UNTOLD ? TL_STATE_SLEEPING : thread->state,
                           .open = ending != END_SEEN};
    bool waits = thread->state != TL_STATE_RUNNING;
    if (waits && (thread->state == TL_STATE_DEAD || thread->public.is_idle || interval.begin == interval.end))
        return;
    tl_lane_builder_add(&thread->lane, pool, interval);
    Cpu *cpu = waits ? NULL : cpu_at(scheduler, thread->cpu);
    if (!cpu)
        return;
    cpu->current = TL_NOBODY;
    interval.label = place;
    if (!thread->public.is_idle)
        tl_lane_builder_add(&cpu->lane, pool, interval);
}

/* Only its own CPU can stop a running thread, but any can wake or take one that waits. */
static void begin_state(const TlScheduler *scheduler, Thread *thread, TlThreadState state, int64_t time)
{
    const Cpu *cpu = state == TL_STATE_RUNNING ? cpu_at(scheduler, thread->cpu) : NULL;
    thread->known = true;
    thread->state = state;
    thread->since = time;
    thread->trusted_until =
        tl_loss_lookup_trusted_until(scheduler->losses, cpu ? cpu->number : TL_UNKNOWN, time);
}

/* The thread as it is at `time`: a state that has met a loss by then is over. */
static Thread *catch_up(TlScheduler *scheduler, uint32_t place, int64_t time)
{
    Thread *thread = thread_at(scheduler, place);
    if (thread->known && time > thread->trusted_until) {
        end_state(scheduler, place, thread->trusted_until, END_CUT);
        thread->woken = false;
    }
    return thread;
}

static uint32_t running_on(TlScheduler *scheduler, const Cpu *cpu, int64_t time)
{
    if (cpu && cpu->current != TL_NOBODY)
        catch_up(scheduler, cpu->current, time);
    return cpu ? cpu->current : TL_NOBODY;
}

static void switch_out(TlScheduler *scheduler, uint32_t place, uint32_t cpu, TlThreadState state,
                       int64_t time)
{
    Thread *thread = thread_at(scheduler, place);
    bool ran_here = is_in(thread, TL_STATE_RUNNING) && thread->cpu == cpu;
    end_state(scheduler, place, time, ran_here ? END_SEEN : END_UNKNOWN);
    thread->woken &= ran_here && state != TL_STATE_RUNNABLE && state != TL_STATE_DEAD;
    begin_state(scheduler, thread, state, time);
}

static void add_wakeup(TlScheduler *scheduler, Thread *thread)
{
    Batch *batch = thread->wakeups;
    if (!batch || batch->count == batch->room) {
        size_t room = MIN(thread->public.n_wakeups + 1, MAX_BATCH);
        batch = tl_lane_pool_alloc(&scheduler->batches, sizeof(Batch) + room * sizeof(TlWakeup));
        if (!batch)
            return;
        *batch = (Batch){thread->wakeups, 0, room};
        thread->wakeups = batch;
    }
    batch->items[batch->count++] = thread->wakeup;
    thread->public.n_wakeups++;
}

static void gather_wakeups(TlScheduler *scheduler, Thread *thread)
{
    size_t left = thread->public.n_wakeups;
    TlWakeup *all = left > 0 ? tl_lane_pool_alloc(&scheduler->result->pool, left * sizeof(TlWakeup)) : NULL;
    for (const Batch *batch = thread->wakeups; all && batch; batch = batch->older) {
        left -= batch->count;
        memcpy(all + left, batch->items, batch->count * sizeof(TlWakeup));
    }
    thread->public.wakeups = all;
}

/* A wake-up can come while the thread is still on its way off the CPU. Then it never slept. */
static void switch_in(TlScheduler *scheduler, uint32_t place, uint32_t cpu, int64_t time)
{
    Thread *thread = thread_at(scheduler, place);
    bool waited = thread->known && thread->state != TL_STATE_RUNNING;
    if (waited && (thread->woken || (thread->state == TL_STATE_UNTOLD && scheduler->has_wakeups)))
        thread->state = TL_STATE_RUNNABLE;
    if (waited && thread->woken && !thread->public.is_idle) {
        thread->wakeup.running = time;
        add_wakeup(scheduler, thread);
    }
    end_state(scheduler, place, time, waited ? END_SEEN : END_UNKNOWN);
    thread->woken = false;
    thread->cpu = cpu;
    begin_state(scheduler, thread, TL_STATE_RUNNING, time);
    if (cpu != TL_NOBODY)
        cpu_at(scheduler, cpu)->current = place;
}

static bool is_echo(TlScheduler *scheduler, int64_t time, uint32_t cpu, uint32_t previous, uint32_t next)
{
    if (previous == TL_NOBODY) {
        const Thread *thread = catch_up(scheduler, next, time);
        return is_in(thread, TL_STATE_RUNNING) && thread->cpu == cpu;
    }
    if (next != TL_NOBODY)
        return false;
    if (previous == TL_WHOEVER_RUNS)
        return cpu == TL_NOBODY || cpu_at(scheduler, cpu)->awaits_echo;
    const Thread *thread = catch_up(scheduler, previous, time);
    return thread->known && thread->state != TL_STATE_RUNNING && cpu != TL_NOBODY &&
           cpu_at(scheduler, cpu)->awaits_echo;
}

void tl_scheduler_switch(TlScheduler *scheduler, int64_t time, const TlSchedFact *fact, uint32_t previous,
                         uint32_t next)
{
    if (previous == TL_NOBODY && next == TL_NOBODY)
        return;
    uint32_t cpu_place = find_cpu(scheduler, fact->cpu);
    Cpu *cpu = cpu_at(scheduler, cpu_place);
    bool echo = is_echo(scheduler, time, cpu_place, previous, next);
    if (cpu && next != TL_NOBODY)
        cpu->awaits_echo = previous != TL_NOBODY;
    if (echo)
        return;

    uint32_t current = running_on(scheduler, cpu, time);
    if (previous == TL_WHOEVER_RUNS)
        previous = current;
    if (cpu)
        cpu->misses_switches = current != TL_NOBODY && current != previous;
    if (cpu && cpu->misses_switches)
        end_state(scheduler, current, time, END_UNKNOWN);
    if (previous != TL_NOBODY) {
        catch_up(scheduler, previous, time);
        switch_out(scheduler, previous, cpu_place, fact->previous_state, time);
    }
    if (next != TL_NOBODY) {
        catch_up(scheduler, next, time)->public.is_idle |= fact->next_is_idle;
        switch_in(scheduler, next, cpu_place, time);
    }
}

void tl_scheduler_wake(TlScheduler *scheduler, TlEntry entry, int64_t cpu, uint32_t waker, uint32_t woken)
{
    if (woken == TL_NOBODY)
        return;
    if (waker == TL_WHOEVER_RUNS)
        waker = running_on(scheduler, cpu_at(scheduler, find_cpu(scheduler, cpu)), entry.time);
    Thread *thread = catch_up(scheduler, woken, entry.time);
    if (is_in(thread, TL_STATE_RUNNABLE) && !scheduler->last_wakeup_counts)
        return;
    thread->woken = true;
    thread->wakeup = (TlWakeup){.time = entry.time, .entry = entry, .waker = waker};
    if (is_in(thread, TL_STATE_RUNNING)) {
        /* A CPU that misses switches may have dropped it long ago. */
        const Cpu *own = cpu_at(scheduler, thread->cpu);
        if (!own || !own->misses_switches)
            return;
    }
    end_state(scheduler, woken, entry.time, is_in(thread, TL_STATE_RUNNING) ? END_UNKNOWN : END_SEEN);
    begin_state(scheduler, thread, TL_STATE_RUNNABLE, entry.time);
}

static TlSchedThread finish_thread(TlScheduler *scheduler, uint32_t place)
{
    int64_t end = scheduler->result->trace->end;
    Thread *thread = catch_up(scheduler, place, end);
    const Cpu *cpu = is_in(thread, TL_STATE_RUNNING) ? cpu_at(scheduler, thread->cpu) : NULL;
    end_state(scheduler, place, end, cpu && cpu->misses_switches ? END_UNKNOWN : END_CUT);
    thread->public.states = tl_lane_builder_finish(&thread->lane, &scheduler->result->pool);
    gather_wakeups(scheduler, thread);
    return thread->public;
}

static int compare_cpus(const void *left, const void *right)
{
    int64_t left_number = ((const TlSchedCpu *)left)->cpu;
    int64_t right_number = ((const TlSchedCpu *)right)->cpu;
    return (left_number > right_number) - (left_number < right_number);
}

void tl_scheduler_finish(TlScheduler *scheduler)
{
    TlSchedThread *threads = g_new(TlSchedThread, scheduler->threads->len + 1);
    for (uint32_t place = 0; place < scheduler->threads->len; place++)
        threads[place] = finish_thread(scheduler, place);
    TlSchedCpu *cpus = g_new(TlSchedCpu, scheduler->cpus->len + 1);
    for (uint32_t place = 0; place < scheduler->cpus->len; place++) {
        Cpu *cpu = &g_array_index(scheduler->cpus, Cpu, place);
        cpus[place] = (TlSchedCpu){cpu->number, tl_lane_builder_finish(&cpu->lane, &scheduler->result->pool)};
    }
    qsort(cpus, scheduler->cpus->len, sizeof *cpus, compare_cpus);
    scheduler->result->public = (TlSched){cpus, scheduler->cpus->len, threads, scheduler->threads->len};

    scheduler->result->pool.failed |= scheduler->batches.failed;
    tl_lane_pool_clear(&scheduler->batches);
    tl_loss_lookup_free(scheduler->losses);
    g_array_unref(scheduler->threads);
    g_array_unref(scheduler->cpus);
    tl_id_map_clear(&scheduler->cpu_places);
}
