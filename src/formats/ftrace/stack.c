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
    if (!in_kernel) {
        stack->tid = tl_ftrace_tid(payload, recording->big_endian);
        stack->pid = kind->fields[1]
                         ? (int32_t)tl_linux_field_number(kind->fields[1], payload, recording->big_endian)
                         : 0;
    }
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

bool tl_ftrace_seek_space(const TlFtraceRecording *recording, TlResolver *resolver,
                          const TlFtraceStack *stack, TlEntry entry, TlDecodeParts parts)
{
    if (stack->user.size == 0 || recording->address_maps->len == 0)
        return false;
    /* trace-cmd takes a map for each thread that it follows, and for no other. */
    const TlMoment moment = {entry.time, entry.locator};
    tl_resolver_seek(resolver, stack->tid, moment, parts);
    if (!tl_resolver_has_mappings(resolver))
        tl_resolver_seek(resolver, stack->pid, moment, parts);
    return true;
}

typedef struct {
    TlFrame *frames;
    size_t depth, room;
    TlArena *arena;
} Frames;

static void append(Frames *list, TlFrame frame)
{
    if (list->depth == list->room) {
        list->room *= 2;
        list->frames = memcpy(tl_arena_alloc(list->arena, list->room * sizeof frame), list->frames,
                              list->depth * sizeof frame);
    }
    list->frames[list->depth++] = frame;
}

static void append_user_frame(Frames *list, TlResolver *resolver, uint64_t address, bool is_return_address)
{
    TlFrame frame;
    (is_return_address ? tl_resolver_find_caller : tl_resolver_find)(resolver, address, false, &frame);
    for (size_t i = 0; frame.module && i < tl_resolver_count_inlined(resolver); i++)
        append(list, tl_resolver_inlined(resolver, &frame, i));
    append(list, frame);
}

void tl_ftrace_name_stack(const TlFtraceRecording *recording, TlResolver *resolver, TlFtraceStack stack,
                          bool with_symbols, TlDecodeParts parts, TlEvent *event)
{
    const unsigned long_size = recording->long_size;
    Frames list = {.room = (stack.kernel.size + stack.user.size) / long_size, .arena = event->arena};
    list.frames = tl_arena_alloc(event->arena, list.room * sizeof(TlFrame));
    TlFrame frame = {0};
    for (size_t at = 0; at < stack.kernel.size; at += long_size) {
        uint64_t address = tl_ftrace_peek_long(stack.kernel.data + at, long_size, recording->big_endian);
        /* An interrupt comes between two instructions, and not from a call. */
        bool is_return_address = at > 0 && !(frame.symbol && tl_is_interrupt_entry(frame.symbol));
        frame = (TlFrame){.address = address, .in_kernel = true};
        if (with_symbols)
            tl_ftrace_symbols_find(recording->symbols, address, is_return_address, &frame);
        append(&list, frame);
    }
    const bool has_space = tl_ftrace_seek_space(recording, resolver, &stack, event->entry, parts);
    for (size_t at = 0; at < stack.user.size; at += long_size) {
        uint64_t address = tl_ftrace_peek_long(stack.user.data + at, long_size, recording->big_endian);
        if (has_space)
            append_user_frame(&list, resolver, address, at > 0);
        else
            append(&list, (TlFrame){.address = address});
    }
    event->provisional |= has_space && tl_resolver_is_provisional(resolver);
    event->stack = list.depth > 0 ? list.frames : NULL;
    event->stack_depth = list.depth;
}
