#include "formats/linux/sched-events.h"

#include "formats/linux/wake-stacks.h"

enum {
    SOFTIRQ_TIMER = 1,
    SOFTIRQ_NET_TX,
    SOFTIRQ_NET_RX,
    SOFTIRQ_BLOCK,
    SOFTIRQ_IRQ_POLL,
    SOFTIRQ_HRTIMER = 8,
};

typedef struct {
    const char *names; /* of perf without its "system:", and of the generations of LTTng */
    TlSchedMeaning meaning;
} Known;

static TlCallEffect effect_of_call(const char *name);

static const Known events[] = {
    {"sched_switch",
     {TL_SCHED_SWITCH, .name_field = "next_comm", .cause_in_stack = tl_linux_cause_in_switch}},
    {"sched_waking",
     {TL_SCHED_WAKING, .name_field = "comm", .cause_in_stack = tl_linux_cause_in_wakeup,
      .effect_of_call = effect_of_call}},
    {"sched_wakeup",
     {TL_SCHED_WAKE, .name_field = "comm", .cause_in_stack = tl_linux_cause_in_wakeup,
      .effect_of_call = effect_of_call}},
    {"sched_wakeup_new", {TL_SCHED_WAKE, .name_field = "comm"}},
    {"sched_process_exit", {.role = TL_SCHED_EXIT}},
    {"sched_process_exec", {.role = TL_SCHED_EXEC}},
    {"block_rq_complete block_bio_complete", {TL_SCHED_INTERRUPT_WORK, .cause = TL_WAKE_DISK}},
    {"netif_receive_skb net_if_receive_skb", {TL_SCHED_INTERRUPT_WORK, .cause = TL_WAKE_NETWORK}},
};

/* Each has the two events NAME_entry and NAME_exit. */
static const Known interrupts[] = {
    {"irq_handler ipi", {.context = TL_CONTEXT_HARD_INTERRUPT, .cause = TL_WAKE_INTERRUPT}},
    {"softirq irq_softirq", {.context = TL_CONTEXT_SOFT_INTERRUPT, .cause = TL_WAKE_UNTOLD}},
    {"timer_expire", {.context = TL_CONTEXT_SOFT_INTERRUPT, .cause = TL_WAKE_TIMER}},
    {"hrtimer_expire timer_hrtimer_expire local_timer",
     {.context = TL_CONTEXT_HARD_INTERRUPT, .cause = TL_WAKE_TIMER}},
    {"call_function call_function_single irq_work reschedule x86_platform_ipi",
     {.context = TL_CONTEXT_HARD_INTERRUPT, .cause = TL_WAKE_INTERRUPT}},
};

static bool has_word(const char *words, const char *name, size_t length)
{
    for (const char *word = words; *word; word += strspn(word, " ")) {
        size_t word_length = strcspn(word, " ");
        if (word_length == length && memcmp(word, name, length) == 0)
            return true;
        word += word_length;
    }
    return false;
}

static const Known *find(const Known *table, size_t count, const char *name, size_t length)
{
    for (const Known *known = table; known < table + count; known++) {
        if (has_word(known->names, name, length))
            return known;
    }
    return NULL;
}

static TlCallEffect effect_of_call(const char *name)
{
    static const struct {
        const char *names;
        TlCallEffect effect;
    } calls[] = {
        {"nanosleep clock_nanosleep clock_nanosleep_time64", TL_CALL_SLEEPS},
        {"kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal ptrace exit exit_group",
         TL_CALL_SIGNALS},
        {"futex futex_time64 futex_wake futex_requeue write writev send sendto sendmsg sendmmsg splice "
         "vmsplice "
         "connect shutdown close flock semop semtimedop msgsnd mq_timedsend",
         TL_CALL_WAKES},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        if (has_word(calls[i].names, name, strlen(name)))
            return calls[i].effect;
    }
    return TL_CALL_OTHER;
}

/* Other producers also put a prefix and a colon before a name, so only the kernel's are taken off. */
static const char *without_system(const char *name)
{
    static const char *const systems[] = {
        "sched:", "irq:", "timer:", "block:", "net:", "ipi:", "irq_vectors:", "x86_irq_vectors_"};
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++) {
        if (g_str_has_prefix(name, systems[i]))
            return name + strlen(systems[i]);
    }
    return name;
}

TlSchedMeaning tl_linux_describe_sched(const char *name)
{
    name = without_system(name);
    const Known *known = find(events, G_N_ELEMENTS(events), name, strlen(name));
    if (known)
        return known->meaning;
    bool begins = g_str_has_suffix(name, "_entry");
    if (begins || g_str_has_suffix(name, "_exit"))
        known = find(interrupts, G_N_ELEMENTS(interrupts), name, (size_t)(strrchr(name, '_') - name));
    if (!known)
        return (TlSchedMeaning){0};
    TlSchedMeaning meaning = known->meaning;
    meaning.role = begins ? TL_SCHED_INTERRUPT_BEGIN : TL_SCHED_INTERRUPT_END;
    meaning.interrupt = (uint8_t)(known - interrupts);
    return meaning;
}

TlWakeCause tl_linux_softirq_cause(uint64_t vector)
{
    switch (vector) {
    case SOFTIRQ_TIMER:
    case SOFTIRQ_HRTIMER:
        return TL_WAKE_TIMER;
    case SOFTIRQ_NET_TX:
    case SOFTIRQ_NET_RX:
        return TL_WAKE_NETWORK;
    case SOFTIRQ_BLOCK:
    case SOFTIRQ_IRQ_POLL:
        return TL_WAKE_DISK;
    default:
        return TL_WAKE_INTERRUPT;
    }
}
