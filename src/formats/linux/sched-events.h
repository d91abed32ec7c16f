/* Which of Linux's tracepoints switch, wake and end threads, under the names that perf and LTTng give
 * them. */
#pragma once

#include "model/meaning.h"

/* Its role is TL_SCHED_NONE if a type of that name tells nothing. */
TlSchedMeaning tl_linux_describe_sched(const char *name);

/* By a tracepoint's `common_flags`. */
static inline TlContext tl_linux_context(uint64_t flags)
{
    enum {
        HARDIRQ = 0x08,
        SOFTIRQ = 0x10,
        NMI = 0x40
    };
    if (flags & (HARDIRQ | NMI))
        return TL_CONTEXT_HARD_INTERRUPT;
    return flags & SOFTIRQ ? TL_CONTEXT_SOFT_INTERRUPT : TL_CONTEXT_THREAD;
}

/* By the `vec` of a softirq. */
TlWakeCause tl_linux_softirq_cause(uint64_t vector);
