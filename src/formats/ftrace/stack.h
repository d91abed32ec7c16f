/* Call stacks. The kernel logs each as an event of its own, after the one that it belongs to. */
#pragma once

#include "formats/ftrace/recording.h"

/* The addresses of each half, innermost first, as longs of the kernel. */
typedef struct {
    TlBytes kernel, user;
} TlFtraceStack;

static inline bool tl_ftrace_is_stack(const TlFtraceKind *kind)
{
    return kind->role == TL_FTRACE_KERNEL_STACK || kind->role == TL_FTRACE_USER_STACK;
}

/* That of the event at `locator`, which may be a stack itself. Empty if it has none. */
TlFtraceStack tl_ftrace_find_stack(const TlFtraceRecording *recording, const TlFtraceEvent *event,
                                   uint64_t locator);

/* Sets the event's stack. */
void tl_ftrace_name_stack(const TlFtraceRecording *recording, TlFtraceStack stack, bool with_symbols,
                          TlEvent *event);
