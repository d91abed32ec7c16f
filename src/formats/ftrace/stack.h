/* Call stacks. The kernel logs each as an event of its own, after the one that it belongs to. */
#pragma once

#include "formats/ftrace/recording.h"

/* The addresses of each half, innermost first, as longs of the kernel. */
typedef struct {
    TlBytes kernel, user;
    int32_t tid, pid; /* with a user half. `pid` may be 0 */
} TlFtraceStack;

static inline bool tl_ftrace_is_stack(const TlFtraceKind *kind)
{
    return kind->role == TL_FTRACE_KERNEL_STACK || kind->role == TL_FTRACE_USER_STACK;
}

/* That of the event at `locator`, which may be a stack itself. Empty if it has none. */
TlFtraceStack tl_ftrace_find_stack(const TlFtraceRecording *recording, const TlFtraceEvent *event,
                                   uint64_t locator);

/* Has the resolver look at the address space of the stack's user half. False if the file has none for it. */
bool tl_ftrace_seek_space(const TlFtraceRecording *recording, TlResolver *resolver,
                          const TlFtraceStack *stack, TlEntry entry, TlDecodeParts parts);

/* Sets the event's stack. Only `with_symbols` does its kernel half get names. */
void tl_ftrace_name_stack(const TlFtraceRecording *recording, TlResolver *resolver, TlFtraceStack stack,
                          bool with_symbols, TlDecodeParts parts, TlEvent *event);
