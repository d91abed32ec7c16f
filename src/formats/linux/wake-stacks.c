#include "formats/linux/wake-stacks.h"

/* Each list has the beginnings of names. */
static const char *const timers[] = {"hrtimer_wakeup",
                                     "hrtimer_interrupt",
                                     "__hrtimer_run_queues",
                                     "process_timeout",
                                     "call_timer_fn",
                                     "run_timer_softirq",
                                     NULL};
static const char *const disks[] = {"bio_endio",        "blk_update_request", "blk_mq_end_request",
                                    "blk_mq_complete_", "blk_done_softirq",   "blk_complete_reqs",
                                    "nvme_irq",         "virtblk_done",       NULL};
static const char *const networks[] = {"net_rx_action", "net_tx_action", "__napi_poll", "__netif_receive_skb",
                                       NULL};
static const char *const entries[] = {"handle_softirqs",
                                      "__do_softirq",
                                      "__softirqentry_text_start",
                                      "handle_irq_event",
                                      "__handle_irq_event",
                                      "common_interrupt",
                                      "asm_common_interrupt",
                                      "sysvec_",
                                      "__sysvec_",
                                      "asm_sysvec_",
                                      "do_IRQ",
                                      "gic_handle_irq",
                                      "el1_interrupt",
                                      "el0_interrupt",
                                      NULL};

/* A program may have functions of the same names. */
static bool is_among(const TlFrame *frame, const char *const *names)
{
    if (!frame->symbol || (frame->module && frame->module[0] != '[' && !strstr(frame->module, ".ko")))
        return false;
    while (*names && !g_str_has_prefix(frame->symbol, *names))
        names++;
    return *names != NULL;
}

/* Threads call some of the same functions, so they count only inside an interrupt. What lies beyond its entry
 * is the work that it interrupted. */
TlWakeCause tl_linux_cause_in_wakeup(const TlEvent *event)
{
    TlWakeCause cause = TL_WAKE_INTERRUPT;
    for (size_t depth = 0; depth < event->stack_depth; depth++) {
        const TlFrame *frame = &event->stack[depth];
        if (is_among(frame, entries))
            return cause;
        if (cause == TL_WAKE_INTERRUPT)
            cause = is_among(frame, timers)     ? TL_WAKE_TIMER
                    : is_among(frame, disks)    ? TL_WAKE_DISK
                    : is_among(frame, networks) ? TL_WAKE_NETWORK
                                                : cause;
    }
    return TL_WAKE_UNTOLD;
}

TlWakeCause tl_linux_cause_in_switch(const TlEvent *event)
{
    static const char *const waits[] = {"io_schedule", NULL};
    for (size_t i = 0; i < event->stack_depth; i++) {
        if (is_among(&event->stack[i], waits))
            return TL_WAKE_DISK;
    }
    return TL_WAKE_UNTOLD;
}
