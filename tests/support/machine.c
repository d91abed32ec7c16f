#include "support/machine.h"

#include <string.h>

#define N_EVENTS 1500
#define N_CPUS 3
#define N_THREADS 10
#define OUTER_IDS 100 /* how far ids lie apart inside and outside a pid namespace */

typedef enum {
    WHOLE_CPUS,
    SOME_THREADS, /* with switches in and out, as perf records a command */
    FILTERED,     /* only the switches away from some threads */
    SAMPLES_ONLY,
    N_STYLES,
} Style;

typedef struct {
    GRand *random;
    Style style;
    bool in_namespace;
    int64_t time;
    int running[N_CPUS]; /* 0 for the idle task */
    GArray *events, *meanings, *changes, *losses;
    int depths[2 * N_THREADS]; /* of their calls */
} Machine;

static int below(const Machine *machine, int limit)
{
    return g_rand_int_range(machine->random, 0, limit);
}

static TlThreadId inner_id(int thread, int cpu)
{
    return tl_thread_id(thread == 0 ? (uint32_t)cpu + 1 : 0, thread);
}

static TlThreadId outer_id(const Machine *machine, int thread, int cpu)
{
    return inner_id(thread && machine->in_namespace ? thread + OUTER_IDS : thread, cpu);
}

static bool is_recorded(const Machine *machine, int thread)
{
    return machine->style == WHOLE_CPUS || thread % 4 != 0;
}

/* A few events go missing without a word. */
static void add(Machine *machine, const char *name, int cpu, TlSyntheticMeaning meaning)
{
    int thread = machine->running[cpu];
    if (!is_recorded(machine, thread) || below(machine, 80) == 0 ||
        (machine->style == SAMPLES_ONLY && meaning.sched_role != TL_SCHED_NONE))
        return;
    meaning.sched.cpu = cpu;
    meaning.sched.logger = meaning.sched.follows_threads ? TL_NO_THREAD : outer_id(machine, thread, cpu);
    TlSyntheticEvent event = {machine->time, tl_track_key(TL_TRACK_THREAD, inner_id(thread, cpu)), name,
                              below(machine, 1000), cpu};
    g_array_append_val(machine->events, event);
    g_array_append_val(machine->meanings, meaning);
}

static void add_sched(Machine *machine, const char *name, int cpu, TlSchedRole role, TlSchedEvent event)
{
    add(machine, name, cpu, (TlSyntheticMeaning){.sched_role = role, .sched = event});
}

/* Threads with high numbers come later. */
static int choose_thread(const Machine *machine)
{
    return below(machine, 3 + (int)(machine->events->len * N_THREADS / N_EVENTS));
}

static void switch_threads(Machine *machine, int cpu)
{
    int next = choose_thread(machine);
    for (int other = 0; other < N_CPUS; other++)
        next = machine->running[other] == next ? 0 : next;
    TlSchedEvent event = {.previous = outer_id(machine, machine->running[cpu], cpu),
                          .next = outer_id(machine, next, cpu),
                          .previous_state = (TlThreadState)(1 + below(machine, TL_N_STATES - 1)),
                          .next_is_idle = next == 0,
                          .follows_threads = machine->style == SOME_THREADS};
    if (event.follows_threads) {
        event.previous = inner_id(machine->running[cpu], cpu);
        event.next = TL_NO_THREAD;
    }
    add_sched(machine, "switch", cpu, TL_SCHED_SWITCH, event);
    machine->running[cpu] = next;
    event.previous = TL_NO_THREAD;
    event.next = inner_id(next, cpu);
    if (event.follows_threads)
        add_sched(machine, "switch", cpu, TL_SCHED_SWITCH, event);
}

static void change_thread(Machine *machine)
{
    int tid = 1 + choose_thread(machine);
    TlThreadChange change = {.kind = (TlThreadChangeKind)below(machine, TL_THREAD_FREED),
                             .time = machine->time,
                             .order = machine->changes->len,
                             .id = inner_id(tid, 0),
                             .tid = tid,
                             .pid = tid - (tid - 1) % 3,
                             .name = below(machine, 2) ? "one" : "other",
                             .name_length = 5};
    g_array_append_val(machine->changes, change);
}

static void step(Machine *machine)
{
    machine->time += below(machine, 4) * below(machine, 20);
    int cpu = below(machine, N_CPUS);
    int choice = below(machine, 200);
    TlSchedEvent own = {.previous = outer_id(machine, machine->running[cpu], cpu), .next = TL_NO_THREAD};
    TlSchedEvent woken = {.previous = TL_NO_THREAD,
                          .next = outer_id(machine, 1 + choose_thread(machine), cpu)};
    if (choice < 60)
        switch_threads(machine, cpu);
    else if (choice < 100)
        add_sched(machine, "wake", cpu, TL_SCHED_WAKE, woken);
    else if (choice < 108)
        add_sched(machine, "enter", cpu, TL_SCHED_INTERRUPT_BEGIN, (TlSchedEvent){.cause = TL_WAKE_TIMER});
    else if (choice < 114)
        add_sched(machine, "leave", cpu, TL_SCHED_INTERRUPT_END, (TlSchedEvent){0});
    else if (choice < 116)
        add_sched(machine, choice % 2 ? "exit" : "exec", cpu, choice % 2 ? TL_SCHED_EXIT : TL_SCHED_EXEC,
                  own);
    else if (choice < 118)
        change_thread(machine);
    else if (choice == 118 && below(machine, 3) == 0)
        g_array_append_vals(machine->losses,
                            &(TlLoss){machine->time, machine->time - 90, machine->time, .cpu = cpu}, 1);
    else
        add(machine, "sample", cpu,
            (TlSyntheticMeaning){.counters = {{choice % 3 ? "often" : "seldom", choice}},
                                 .n_counters = 1,
                                 .flows = {{(uint64_t)below(machine, 30), choice % 2, choice % 3}},
                                 .n_flows = 1});
}

static void add_incidents(Machine *machine)
{
    static const char *const names[][2] = {
        {"a-call", "a-return"}, {"b-call", "b-return"}, {"c-call", "c-return"}};
    int cpu = below(machine, N_CPUS);
    int *depth = &machine->depths[machine->running[cpu]];
    bool returns = *depth == G_N_ELEMENTS(names) || (*depth > 0 && below(machine, 3) > 0);
    add(machine, returns ? names[--*depth][1] : names[(*depth)++][0], cpu, (TlSyntheticMeaning){0});
    if (below(machine, 300) == 0)
        machine->time += 1000 << below(machine, 14);
    for (int left = below(machine, 600) == 0 ? 120 : 0; left > 0; left--)
        add(machine, "sample", cpu, (TlSyntheticMeaning){0});
}

static void make_some_late(const Machine *machine, int reach)
{
    TlSyntheticEvent *events = (TlSyntheticEvent *)machine->events->data;
    TlSyntheticMeaning *meanings = (TlSyntheticMeaning *)machine->meanings->data;
    for (int i = 10; reach > 0 && i + reach < N_EVENTS; i += 1 + below(machine, reach)) {
        int other = i + below(machine, reach);
        TlSyntheticEvent event = events[i];
        TlSyntheticMeaning meaning = meanings[i];
        memmove(events + i, events + i + 1, (size_t)(other - i) * sizeof event);
        memmove(meanings + i, meanings + i + 1, (size_t)(other - i) * sizeof meaning);
        events[other] = event;
        meanings[other] = meaning;
    }
}

static void add_stack(TlEvent *event, const TlSyntheticEvent *own, TlDecodeParts parts G_GNUC_UNUSED)
{
    static const char *const names[] = {"main", "work", "read", "parse", "sort", "hash", "copy", "start"};
    size_t depth = (size_t)own->value % 6;
    TlFrame *frames = tl_arena_new0(event->arena, TlFrame, depth + 1);
    for (size_t i = 0; i < depth; i++)
        frames[depth - 1 - i].symbol = names[i < 2 && own->value > 150 ? i : (size_t)(own->value >> i) % 8];
    event->stack = frames;
    event->stack_depth = depth;
    event->weight = 60;
}

void tl_machine_follow(uint32_t seed, bool has_incidents, TlSyntheticStepFunc visit, void *data)
{
    static const int reaches[] = {0, 8, 150};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(TlSyntheticEvent));
    g_autoptr(GArray) meanings = g_array_new(FALSE, FALSE, sizeof(TlSyntheticMeaning));
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(TlThreadChange));
    g_autoptr(GArray) losses = g_array_new(FALSE, FALSE, sizeof(TlLoss));
    Machine machine = {
        random, seed % N_STYLES, seed / N_STYLES % 2, 1000, {0}, events, meanings, changes, losses, {0}};
    while (events->len < N_EVENTS) {
        step(&machine);
        if (has_incidents)
            add_incidents(&machine);
    }
    make_some_late(&machine, reaches[seed % G_N_ELEMENTS(reaches)]);
    TlSynthetic synthetic = {.events = (const TlSyntheticEvent *)events->data,
                             .n_events = events->len,
                             .changes = (const TlThreadChange *)changes->data,
                             .n_changes = changes->len,
                             .losses = (const TlLoss *)losses->data,
                             .n_losses = losses->len,
                             .meta_name = has_incidents && seed % 2 ? "leave" : NULL,
                             .sampling = has_incidents && seed % 5 >= 2
                                             ? (seed % 5 == 2 ? TL_SAMPLES_WAIT_TIME : TL_SAMPLES_SWITCHES)
                                         : seed % 5 == 4 ? TL_SAMPLES_CYCLES
                                                         : TL_SAMPLES_CPU_TIME,
                             .amend = add_stack,
                             .meanings = (const TlSyntheticMeaning *)meanings->data};
    tl_synthetic_follow(&synthetic, seed, seed % 13 == 12 ? 5000 : 0, visit, data);
}
