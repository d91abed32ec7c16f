#include "analysis/sched/interrupts.h"

#define MAX_DEPTH 8

typedef struct {
    uint8_t interrupt; /* as in TlSchedMeaning */
    TlContext context;
    TlWakeCause cause;
} Handler;

typedef struct {
    Handler handlers[MAX_DEPTH]; /* the innermost last */
    unsigned depth;
    int64_t number;
    int64_t since, trusted_until; /* a loss may hold their ends */
} Cpu;

void tl_interrupts_clear(TlInterrupts *interrupts)
{
    tl_id_map_clear(&interrupts->positions);
    g_clear_pointer(&interrupts->cpus, g_array_unref);
}

/* NULL for a CPU that has had no interrupt. */
static inline Cpu *find_cpu(const TlInterrupts *interrupts, int64_t number)
{
    uint32_t position = tl_id_map_get(&interrupts->positions, (uint64_t)number);
    return position ? &g_array_index(interrupts->cpus, Cpu, position - 1) : NULL;
}

static Cpu *add_cpu(TlInterrupts *interrupts, int64_t number)
{
    if (!interrupts->cpus)
        interrupts->cpus = g_array_new(FALSE, TRUE, sizeof(Cpu));
    g_array_append_vals(interrupts->cpus, &(Cpu){.number = number}, 1);
    *tl_id_map_at(&interrupts->positions, (uint64_t)number) = interrupts->cpus->len;
    return find_cpu(interrupts, number);
}

static void set_since(const TlInterrupts *interrupts, Cpu *cpu, int64_t time)
{
    cpu->since = time;
    cpu->trusted_until =
        interrupts->losses ? tl_loss_lookup_trusted_until(interrupts->losses, cpu->number, time) : INT64_MAX;
}

void tl_interrupts_copy(TlInterrupts *interrupts, const TlInterrupts *other)
{
    for (guint i = 0; other->cpus && i < other->cpus->len; i++) {
        const Cpu *model = &g_array_index(other->cpus, Cpu, i);
        Cpu *cpu = add_cpu(interrupts, model->number);
        *cpu = *model;
        set_since(interrupts, cpu, cpu->since);
    }
}

static Handler *innermost(Cpu *cpu, int64_t time)
{
    if (cpu && time > cpu->trusted_until)
        cpu->depth = 0;
    return cpu && cpu->depth > 0 ? &cpu->handlers[cpu->depth - 1] : NULL;
}

/* Also ends the interrupts inside it, whose own ends are missing. */
static void end_handler(Cpu *cpu, uint8_t interrupt)
{
    for (unsigned depth = cpu->depth; depth-- > 0;) {
        if (cpu->handlers[depth].interrupt == interrupt) {
            cpu->depth = depth;
            return;
        }
    }
}

void tl_interrupts_play(TlInterrupts *interrupts, int64_t time, const TlSchedMeaning *meaning,
                        const TlSchedEvent *event)
{
    if (event->cpu == TL_UNKNOWN)
        return;
    Cpu *cpu = find_cpu(interrupts, event->cpu);
    cpu = cpu ? cpu : add_cpu(interrupts, event->cpu);
    Handler *handler = innermost(cpu, time);
    TlWakeCause cause = event->cause == TL_WAKE_UNTOLD ? TL_WAKE_INTERRUPT : event->cause;
    if (meaning->role == TL_SCHED_INTERRUPT_END) {
        end_handler(cpu, meaning->interrupt);
    } else if (meaning->role == TL_SCHED_INTERRUPT_WORK) {
        if (handler)
            handler->cause = cause;
    } else if (cpu->depth < MAX_DEPTH) {
        if (!handler)
            set_since(interrupts, cpu, time);
        cpu->handlers[cpu->depth++] = (Handler){meaning->interrupt, meaning->context, cause};
    }
}

void tl_interrupts_switch(TlInterrupts *interrupts, int64_t cpu)
{
    Cpu *found = find_cpu(interrupts, cpu);
    if (found)
        found->depth = 0;
}

TlWakeCause tl_interrupts_cause(TlInterrupts *interrupts, int64_t time, const TlSchedEvent *event)
{
    if (event->context == TL_CONTEXT_THREAD)
        return TL_WAKE_THREAD;
    const Handler *handler = innermost(find_cpu(interrupts, event->cpu), time);
    if (!handler)
        return event->context == TL_CONTEXT_UNTOLD ? TL_WAKE_THREAD : TL_WAKE_INTERRUPT;
    /* An interrupt that was not recorded can come in the middle of a soft one that was. */
    bool is_unrecorded =
        event->context == TL_CONTEXT_HARD_INTERRUPT && handler->context == TL_CONTEXT_SOFT_INTERRUPT;
    return is_unrecorded ? TL_WAKE_INTERRUPT : handler->cause;
}
