#include "writers/ftrace-traces.h"

#include "writers/ftrace-writer.h"

#define MAX_CPUS 4
#define FIRST_TID 1000
#define START_TIME UINT64_C(100000000000)
#define TEXT_START UINT64_C(0xffffffff81000000)
#define FUNCTION_SIZE 0x100
#define NAME_SIZE 16
#define PRIORITY 120
#define IN_INTERRUPT 0x09

#define FIELD(declaration, offset, size, is_signed) \
    "\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"

enum {
    SWITCH = 1,
    WAKING,
    SYS_ENTER,
    SYS_EXIT,
    IRQ_ENTRY,
    IRQ_EXIT,
    MARKER,
    CALL,
    RETURN,
};

static const TlFtraceEventSpec events[] = {
    {"sched", "sched_switch",
     FIELD("char prev_comm[16]", 8, 16, 0) FIELD("pid_t prev_pid", 24, 4, 1) FIELD("int prev_prio", 28, 4, 1)
         FIELD("long prev_state", 32, 8, 1) FIELD("char next_comm[16]", 40, 16, 0)
             FIELD("pid_t next_pid", 56, 4, 1) FIELD("int next_prio", 60, 4, 1),
     "\"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s ==> next_comm=%s next_pid=%d next_prio=%d\", "
     "REC->prev_comm, REC->prev_pid, REC->prev_prio, REC->prev_state ? __print_flags(REC->prev_state, \"|\", "
     "{ 0x01, \"S\" }, { 0x02, \"D\" }) : \"R\", REC->next_comm, REC->next_pid, REC->next_prio"},
    {"sched", "sched_waking",
     FIELD("char comm[16]", 8, 16, 0) FIELD("pid_t pid", 24, 4, 1) FIELD("int prio", 28, 4, 1)
         FIELD("int target_cpu", 32, 4, 1),
     "\"comm=%s pid=%d prio=%d target_cpu=%03d\", REC->comm, REC->pid, REC->prio, REC->target_cpu"},
    {"raw_syscalls", "sys_enter", FIELD("long id", 8, 8, 1) FIELD("unsigned long args[6]", 16, 48, 0),
     "\"NR %ld (%lx, %lx, %lx, %lx, %lx, %lx)\", REC->id, REC->args[0], REC->args[1], REC->args[2], "
     "REC->args[3], REC->args[4], REC->args[5]"},
    {"raw_syscalls", "sys_exit", FIELD("long id", 8, 8, 1) FIELD("long ret", 16, 8, 1),
     "\"NR %ld = %ld\", REC->id, REC->ret"},
    {"irq", "irq_handler_entry", FIELD("int irq", 8, 4, 1) FIELD("__data_loc char[] name", 12, 4, 0),
     "\"irq=%d name=%s\", REC->irq, __get_str(name)"},
    {"irq", "irq_handler_exit", FIELD("int irq", 8, 4, 1) FIELD("int ret", 12, 4, 1),
     "\"irq=%d ret=%s\", REC->irq, REC->ret ? \"handled\" : \"unhandled\""},
    {"ftrace", "print", FIELD("unsigned long ip", 8, 8, 0) FIELD("char buf[]", 16, 0, 0),
     "\"%ps: %s\", (void *)REC->ip, REC->buf"},
    {"ftrace", "funcgraph_entry", FIELD("unsigned long func", 8, 8, 0) FIELD("int depth", 16, 4, 1),
     "\"--> %ps (%d)\", (void *)REC->func, REC->depth"},
    {"ftrace", "funcgraph_exit",
     FIELD("unsigned long func", 8, 8, 0) FIELD("int depth", 16, 4, 1) FIELD("unsigned int overrun", 20, 4, 0)
         FIELD("unsigned long long calltime", 24, 8, 0) FIELD("unsigned long long rettime", 32, 8, 0),
     "\"<-- %ps (%d) (start: %llx  end: %llx) over: %d\", (void *)REC->func, REC->depth, REC->calltime, "
     "REC->rettime, REC->depth"},
};

/* The first are for the system calls 0 and 1. */
static const char *const functions[] = {"vfs_read", "vfs_write", "tracing_mark_write", "_etext"};

/* Thread number n runs on CPU n % n_cpus, and nowhere else. */
typedef struct {
    TlFtraceWriter *writer;
    uint64_t random, time, n_left;
    uint32_t number, n_cpus, n_threads;
    uint32_t thread; /* the one that runs */
    GByteArray *fields;
} Cpu;

static void put(Cpu *cpu, uint64_t value, unsigned size)
{
    value = GUINT64_TO_LE(value);
    g_byte_array_append(cpu->fields, (const uint8_t *)&value, size);
}

static void put_thread(Cpu *cpu, uint32_t thread)
{
    char name[NAME_SIZE] = {0};
    g_snprintf(name, sizeof name, "worker-%u", thread);
    g_byte_array_append(cpu->fields, (const uint8_t *)name, sizeof name);
    put(cpu, FIRST_TID + thread, 4);
    put(cpu, PRIORITY, 4);
}

static void emit(Cpu *cpu, uint16_t id, uint8_t flags)
{
    if (cpu->n_left > 0) {
        tl_ftrace_writer_add(cpu->writer,
                             (TlFtraceEventHead){cpu->time, id, flags, (int32_t)(FIRST_TID + cpu->thread)},
                             cpu->fields->data, cpu->fields->len);
        cpu->n_left--;
    }
    g_byte_array_set_size(cpu->fields, 0);
    cpu->time += 200 + tl_random_below(&cpu->random, 4000);
}

static void mark(Cpu *cpu, const char *text)
{
    put(cpu, TEXT_START + 2 * (uint64_t)FUNCTION_SIZE, 8);
    g_byte_array_append(cpu->fields, (const uint8_t *)text, (guint)strlen(text) + 1);
    emit(cpu, MARKER, 0);
}

static void run_function(Cpu *cpu, uint64_t address)
{
    uint64_t begin = cpu->time;
    put(cpu, address, 8);
    put(cpu, 0, 4);
    emit(cpu, CALL, 0);
    put(cpu, address, 8);
    put(cpu, 0, 8);
    put(cpu, begin, 8);
    put(cpu, cpu->time, 8);
    emit(cpu, RETURN, 0);
}

static void make_call(Cpu *cpu)
{
    uint64_t call = tl_random_below(&cpu->random, 2);
    uint64_t size = tl_random_below(&cpu->random, 4096);
    const uint64_t words[] = {call, 3 + call, UINT64_C(0x7ffc00001000), size, 0, 0, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        put(cpu, words[i], 8);
    emit(cpu, SYS_ENTER, 0);
    if (size % 4 == 0)
        run_function(cpu, TEXT_START + call * FUNCTION_SIZE);
    put(cpu, call, 8);
    put(cpu, size, 8);
    emit(cpu, SYS_EXIT, 0);
}

static void take_interrupt(Cpu *cpu)
{
    put(cpu, 24, 4);
    put(cpu, sizeof "eth0" << 16 | 16, 4);
    g_byte_array_append(cpu->fields, (const uint8_t *)"eth0", sizeof "eth0");
    emit(cpu, IRQ_ENTRY, IN_INTERRUPT);
    put(cpu, 24, 4);
    put(cpu, 1, 4);
    emit(cpu, IRQ_EXIT, IN_INTERRUPT);
}

static void hand_over(Cpu *cpu)
{
    uint32_t next = cpu->thread + cpu->n_cpus < cpu->n_threads ? cpu->thread + cpu->n_cpus : cpu->number;
    if (next == cpu->thread)
        return;
    put_thread(cpu, next);
    put(cpu, cpu->number, 4);
    emit(cpu, WAKING, 0);
    put_thread(cpu, cpu->thread);
    put(cpu, 1, 8); /* it sleeps */
    put_thread(cpu, next);
    emit(cpu, SWITCH, 0);
    cpu->thread = next;
}

static void run_slice(Cpu *cpu)
{
    bool is_marked = tl_random_below(&cpu->random, 4) == 0;
    if (is_marked)
        mark(cpu, "B|" G_STRINGIFY(FIRST_TID) "|request\n");
    for (uint32_t left = 1 + tl_random_below(&cpu->random, 3); left > 0; left--)
        make_call(cpu);
    if (tl_random_below(&cpu->random, 4) == 0)
        take_interrupt(cpu);
    if (is_marked)
        mark(cpu, "E|" G_STRINGIFY(FIRST_TID) "\n");
    hand_over(cpu);
}

bool tl_generate_ftrace(const char *path, const TlRecipe *recipe, GError **error)
{
    g_autoptr(GString) kallsyms = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        g_string_append_printf(kallsyms, "%" G_GINT64_MODIFIER "x T %s\n", TEXT_START + i * FUNCTION_SIZE,
                               functions[i]);
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t thread = 0; thread < recipe->n_tracks; thread++)
        g_string_append_printf(names, "%u worker-%u\n", FIRST_TID + thread, thread);
    uint32_t n_cpus = CLAMP(recipe->n_tracks / 2, 1, MAX_CPUS);
    TlFtraceWriter *writer = tl_ftrace_writer_new(
        path, &(TlFtraceSpec){events, G_N_ELEMENTS(events), kallsyms->str, names->str, n_cpus});
    g_autoptr(GByteArray) fields = g_byte_array_new();
    for (uint32_t number = 0; number < n_cpus; number++) {
        Cpu cpu = {.writer = writer,
                   .random = recipe->seed * MAX_CPUS + number,
                   .time = START_TIME + number,
                   .n_left = recipe->n_events / n_cpus + (number < recipe->n_events % n_cpus),
                   .number = number,
                   .n_cpus = n_cpus,
                   .n_threads = recipe->n_tracks,
                   .thread = number,
                   .fields = fields};
        while (cpu.n_left > 0)
            run_slice(&cpu);
        tl_ftrace_writer_end_cpu(writer);
    }
    return tl_ftrace_writer_close(writer, error);
}
