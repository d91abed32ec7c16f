#include "writers/ctf-traces.h"

#include "writers/ctf-writer.h"

#define N_CPUS 4
#define THREADS_PER_PROCESS 4
#define FIRST_TID 1200
#define PRIORITY 20
#define IRQ 34
#define MAX_READY 6

enum {
    STATE,
    SWITCH,
    WAKEUP,
    READ_ENTRY,
    READ_EXIT,
    OPEN_ENTRY,
    OPEN_EXIT,
    IRQ_ENTRY,
    IRQ_EXIT,
    KMALLOC
};

static const TlCtfEventSpec kernel_events[] = {
    {"lttng_statedump_process_state", "s32 _tid; s32 _pid; s32 _ppid; text _name[16];"},
    {"sched_switch", "text _prev_comm[16]; s32 _prev_tid; s32 _prev_prio; s64 _prev_state; "
                     "text _next_comm[16]; s32 _next_tid; s32 _next_prio;"},
    {"sched_wakeup", "text _comm[16]; s32 _tid; s32 _prio; s32 _target_cpu;"},
    {"syscall_entry_read", "u32 _fd; u64 _count;"},
    {"syscall_exit_read", "s64 _ret; x64 _buf;"},
    {"syscall_entry_openat", "s32 _dfd; string _filename; s32 _flags;"},
    {"syscall_exit_openat", "s64 _ret;"},
    {"irq_handler_entry", "s32 _irq; string _name;"},
    {"irq_handler_exit", "s32 _irq; s32 _ret;"},
    {"kmem_kmalloc", "x64 _call_site; x64 _ptr; u64 _bytes_req; u64 _bytes_alloc; u32 _gfp_flags;"},
};

enum {
    REQUEST_BEGIN,
    REQUEST_END,
    BACKLOG
};

static const TlCtfEventSpec user_events[] = {
    {"server:request_begin", "u32 _id; string _path;"},
    {"server:request_end", "u32 _id; enum : u32 { OK = 200, NOT_FOUND = 404 } _status;"},
    {"server:backlog", "u32 _depth;"},
};

static const char *const programs[] = {"httpd", "cache", "database", "logger", "indexer"};
static const char *const paths[] = {"/index.html", "/api/orders", "/static/site.css", "/images/logo.svg"};

typedef struct {
    char comm[16];
    uint32_t tid, pid;
    bool asleep;
    unsigned owed_exit; /* the event that ends its system call, or 0 */
    uint32_t request;   /* that it is serving, or 0 */
} Thread;

typedef struct {
    TlCtfWriter *kernel, *user;
    uint64_t random, time;
    uint64_t events_left;
    Thread *threads;
    uint32_t n_threads, n_requests;
    Thread idle[N_CPUS];
    Thread *running[N_CPUS];
    GQueue ready;
    unsigned cpu; /* that acts now */
} Machine;

static uint32_t below(Machine *machine, uint32_t limit)
{
    return tl_random_below(&machine->random, limit);
}

static TlCtfWriter *begin(Machine *machine, TlCtfWriter *writer, unsigned id)
{
    machine->time += 200 + below(machine, 3000);
    machine->events_left--;
    tl_ctf_writer_event(writer, machine->cpu, id, machine->time);
    return writer;
}

static void put_thread(TlCtfWriter *writer, const Thread *thread)
{
    tl_ctf_writer_comm(writer, thread->comm);
    tl_ctf_writer_number(writer, thread->tid, 4);
    tl_ctf_writer_number(writer, PRIORITY, 4);
}

static void switch_threads(Machine *machine)
{
    Thread *previous = machine->running[machine->cpu];
    Thread *next = machine->ready.length ? g_queue_pop_head(&machine->ready) : &machine->idle[machine->cpu];
    previous->asleep = previous->tid && (!next->tid || below(machine, 4) > 0);
    if (previous->tid && !previous->asleep)
        g_queue_push_tail(&machine->ready, previous);
    machine->running[machine->cpu] = next;

    TlCtfWriter *writer = begin(machine, machine->kernel, SWITCH);
    put_thread(writer, previous);
    tl_ctf_writer_number(writer, previous->asleep, 8);
    put_thread(writer, next);
}

/* Threads with low numbers are the busy ones. */
static void wake_a_thread(Machine *machine)
{
    Thread *thread = &machine->threads[below(machine, below(machine, machine->n_threads) + 1)];
    if (!thread->asleep || machine->ready.length >= MAX_READY)
        return;
    thread->asleep = false;
    g_queue_push_tail(&machine->ready, thread);
    put_thread(begin(machine, machine->kernel, WAKEUP), thread);
    tl_ctf_writer_number(machine->kernel, below(machine, N_CPUS), 4);
}

static void interrupt(Machine *machine)
{
    tl_ctf_writer_number(begin(machine, machine->kernel, IRQ_ENTRY), IRQ, 4);
    tl_ctf_writer_string(machine->kernel, "eth0");
    wake_a_thread(machine);
    tl_ctf_writer_number(begin(machine, machine->kernel, IRQ_EXIT), IRQ, 4);
    tl_ctf_writer_number(machine->kernel, 1, 4);
}

static void enter_or_leave_kernel(Machine *machine, Thread *thread)
{
    TlCtfWriter *writer = machine->kernel;
    unsigned owed = thread->owed_exit;
    thread->owed_exit = 0;
    if (owed) {
        tl_ctf_writer_number(begin(machine, writer, owed), 3 + below(machine, owed == READ_EXIT ? 4000 : 20),
                             8);
        if (owed == READ_EXIT)
            tl_ctf_writer_number(writer, UINT64_C(0x7f3a00000000) + (uint64_t)thread->tid * 4096, 8);
    } else if (below(machine, 3) > 0) {
        tl_ctf_writer_number(begin(machine, writer, READ_ENTRY), 3 + below(machine, 20), 4);
        tl_ctf_writer_number(writer, 4096, 8);
        thread->owed_exit = READ_EXIT;
    } else {
        tl_ctf_writer_number(begin(machine, writer, OPEN_ENTRY), (uint32_t)-100, 4);
        tl_ctf_writer_string(writer, paths[below(machine, G_N_ELEMENTS(paths))]);
        tl_ctf_writer_number(writer, 0, 4);
        thread->owed_exit = OPEN_EXIT;
    }
}

static void allocate(Machine *machine)
{
    uint64_t size = 8 + below(machine, 1000);
    TlCtfWriter *writer = begin(machine, machine->kernel, KMALLOC);
    tl_ctf_writer_number(writer, UINT64_C(0xffffffff81200000) + (uint64_t)below(machine, 8) * 0x1c0, 8);
    tl_ctf_writer_number(writer, UINT64_C(0xffff888000000000) + (uint64_t)below(machine, 1 << 20) * 64, 8);
    tl_ctf_writer_number(writer, size, 8);
    tl_ctf_writer_number(writer, UINT64_C(1) << g_bit_storage(size - 1), 8);
    tl_ctf_writer_number(writer, 208, 4);
}

static TlCtfWriter *begin_user(Machine *machine, const Thread *thread, unsigned id)
{
    TlCtfWriter *writer = begin(machine, machine->user, id);
    tl_ctf_writer_number(writer, thread->pid, 4);
    tl_ctf_writer_number(writer, thread->tid, 4);
    tl_ctf_writer_comm(writer, thread->comm);
    return writer;
}

static void serve(Machine *machine, Thread *thread)
{
    if (thread->request) {
        tl_ctf_writer_number(begin_user(machine, thread, REQUEST_END), thread->request, 4);
        tl_ctf_writer_number(machine->user, below(machine, 10) ? 200 : 404, 4);
        thread->request = 0;
        return;
    }
    thread->request = ++machine->n_requests;
    tl_ctf_writer_number(begin_user(machine, thread, BACKLOG), machine->ready.length, 4);
    tl_ctf_writer_number(begin_user(machine, thread, REQUEST_BEGIN), thread->request, 4);
    tl_ctf_writer_string(machine->user, paths[below(machine, G_N_ELEMENTS(paths))]);
}

/* Writes up to three events. */
static void step(Machine *machine)
{
    machine->cpu = below(machine, N_CPUS);
    Thread *thread = machine->running[machine->cpu];
    uint32_t choice = below(machine, 100);
    if (choice < 5)
        interrupt(machine);
    else if (thread->tid ? choice < 15 : machine->ready.length > 0)
        switch_threads(machine);
    else if (!thread->tid)
        machine->time += below(machine, 20000);
    else if (choice < 23)
        wake_a_thread(machine);
    else if (thread->owed_exit && choice < 50)
        allocate(machine);
    else if (!thread->owed_exit && choice < 40 && machine->user)
        serve(machine, thread);
    else
        enter_or_leave_kernel(machine, thread);
}

static void start_threads(Machine *machine)
{
    for (unsigned cpu = 0; cpu < N_CPUS; cpu++) {
        g_snprintf(machine->idle[cpu].comm, sizeof machine->idle[cpu].comm, "swapper/%u", cpu);
        machine->running[cpu] = &machine->idle[cpu];
    }
    for (uint32_t i = 0; i < machine->n_threads && machine->events_left > 0; i++) {
        Thread *thread = &machine->threads[i];
        uint32_t rank = i % THREADS_PER_PROCESS;
        *thread = (Thread){.tid = FIRST_TID + i, .pid = FIRST_TID + i - rank, .asleep = true};
        const char *program = programs[i / THREADS_PER_PROCESS % G_N_ELEMENTS(programs)];
        if (rank == 0)
            g_strlcpy(thread->comm, program, sizeof thread->comm);
        else
            g_snprintf(thread->comm, sizeof thread->comm, "%s-%u", program, rank);
        TlCtfWriter *writer = begin(machine, machine->kernel, STATE);
        tl_ctf_writer_number(writer, thread->tid, 4);
        tl_ctf_writer_number(writer, thread->pid, 4);
        tl_ctf_writer_number(writer, 1, 4);
        tl_ctf_writer_comm(writer, thread->comm);
    }
}

static bool simulate(const char *kernel_path, const char *user_path, const TlRecipe *recipe, GError **error)
{
    size_t packet_size = recipe->n_events < 100000 ? 4096 : 1 << 20;
    const TlCtfTraceSpec kernel = {"kernel", NULL,       kernel_events, G_N_ELEMENTS(kernel_events),
                                   N_CPUS,   packet_size};
    const TlCtfTraceSpec user = {"ust",       "s32 _vpid; s32 _vtid; text _procname[16];",
                                 user_events, G_N_ELEMENTS(user_events),
                                 N_CPUS,      packet_size};
    g_autofree Thread *threads = g_new0(Thread, recipe->n_tracks);
    Machine machine = {.kernel = tl_ctf_writer_new(kernel_path, &kernel, error),
                       .random = recipe->seed,
                       .events_left = recipe->n_events,
                       .threads = threads,
                       .n_threads = recipe->n_tracks};
    if (!machine.kernel)
        return false;
    if (user_path && !(machine.user = tl_ctf_writer_new(user_path, &user, error))) {
        tl_ctf_writer_close(machine.kernel, NULL);
        return false;
    }
    start_threads(&machine);
    while (machine.events_left >= 3)
        step(&machine);
    while (machine.events_left > 0)
        allocate(&machine);
    g_queue_clear(&machine.ready);
    bool written = !machine.user || tl_ctf_writer_close(machine.user, error);
    return tl_ctf_writer_close(machine.kernel, written ? error : NULL) && written;
}

bool tl_generate_ctf_kernel(const char *path, const TlRecipe *recipe, GError **error)
{
    return simulate(path, NULL, recipe, error);
}

bool tl_generate_ctf_session(const char *path, const TlRecipe *recipe, GError **error)
{
    g_autofree char *kernel = g_build_filename(path, "kernel", NULL);
    g_autofree char *user = g_build_filename(path, "ust", NULL);
    return simulate(kernel, user, recipe, error);
}

bool tl_generate_ctf_sample(const char *path, G_GNUC_UNUSED const TlRecipe *recipe, GError **error)
{
    return tl_generate_ctf_session(path, &(TlRecipe){.n_events = 4000, .n_tracks = 12, .seed = 7}, error);
}
