#include "formats/ftrace/stack.h"

#include "formats/linux/sched-events.h"
#include "symbols/trampolines.h"

/* How many events of interrupts may come between an event and its stack. */
#define MAX_SKIPPED 256

/* Old kernels end the list with all bits set, and that of user space is filled up with zeros. */
static void take_addresses(const TlFtraceRecording *recording, const TlFtraceKind *kind, TlBytes payload,
                           TlFtraceStack *stack)
{
    unsigned long_size = recording->long_size;
    TlBytes all = tl_bytes_clip(payload, kind->fields[0]->offset, UINT64_MAX);
    bool in_kernel = kind->role == TL_FTRACE_KERNEL_STACK;
    uint64_t depth = in_kernel && kind->fields[1]
                         ? (uint32_t)tl_linux_field_number(kind->fields[1], payload, recording->big_endian)
                         : 0;
    if (depth > 0)
        all = tl_bytes_clip(all, 0, depth * long_size);
    size_t size = 0;
    for (; size + long_size <= all.size; size += long_size) {
        uint64_t address = tl_ftrace_peek_long(all.data + size, long_size, recording->big_endian);
        if (address == 0 || address == (long_size == 8 ? UINT64_MAX : UINT32_MAX))
            break;
    }
    *(in_kernel ? &stack->kernel : &stack->user) = (TlBytes){all.data, size};
}

TlFtraceStack tl_ftrace_find_stack(const TlFtraceRecording *recording, const TlFtraceEvent *event,
                                   uint64_t locator)
{
    TlFtraceStack stack = {0};
    const TlFtraceKind *kind = tl_ftrace_kind_of(recording, event->payload);
    if (tl_ftrace_is_stack(kind)) {
        take_addresses(recording, kind, event->payload, &stack);
        return stack;
    }
    bool big_endian = recording->big_endian;
    const TlFtraceStream *stream = event->stream;
    uint32_t page_size = stream->instance->page_size;
    uint64_t offset = (locator - stream->locator) / page_size * page_size;
    TlFtracePage page = tl_ftrace_stream_page(recording, stream, offset);
    page.at = CLAMP(event->payload.data + event->payload.size, page.at, page.end);
    TlContext context = tl_linux_context(tl_ftrace_flags(event->payload));
    for (unsigned i = 0; i < MAX_SKIPPED; i++) {
        TlFtraceRecord record;
        if (!tl_ftrace_page_next(&page, big_endian, &record)) {
            if (page.is_damaged)
                break;
            offset += page_size;
            page = tl_ftrace_stream_page(recording, stream, offset);
            if (page.follows_loss)
                break;
            continue;
        }
        TlContext other = tl_linux_context(tl_ftrace_flags(record.payload));
        if (other > context)
            continue;
        kind = tl_ftrace_kind_of(recording, record.payload);
        if (other < context || !tl_ftrace_is_stack(kind) ||
            tl_ftrace_tid(record.payload, big_endian) != tl_ftrace_tid(event->payload, big_endian) ||
            (kind->role == TL_FTRACE_KERNEL_STACK && stack.kernel.data))
            break;
        take_addresses(recording, kind, record.payload, &stack);
        if (stack.user.data)
            break;
    }
    return stack;
}

void tl_ftrace_name_stack(const TlFtraceRecording *recording, TlFtraceStack stack, bool with_symbols,
                          TlEvent *event)
{
    size_t long_size = recording->long_size;
    size_t n_kernel = stack.kernel.size / long_size;
    size_t depth = n_kernel + stack.user.size / long_size;
    TlFrame *frames = tl_arena_alloc(event->arena, depth * sizeof *frames);
    for (size_t i = 0; i < depth; i++) {
        bool in_kernel = i < n_kernel;
        const uint8_t *at =
            in_kernel ? stack.kernel.data + i * long_size : stack.user.data + (i - n_kernel) * long_size;
        uint64_t address = tl_ftrace_peek_long(at, recording->long_size, recording->big_endian);
        if (!in_kernel || !with_symbols) {
            frames[i] = (TlFrame){.address = address, .in_kernel = in_kernel};
            continue;
        }
        /* An interrupt comes between two instructions, and not from a call. */
        bool is_return_address =
            i > 0 && !(frames[i - 1].symbol && tl_is_interrupt_entry(frames[i - 1].symbol));
        tl_ftrace_symbols_find(recording->symbols, address, is_return_address, &frames[i]);
    }
    event->stack = depth > 0 ? frames : NULL;
    event->stack_depth = depth;
}
