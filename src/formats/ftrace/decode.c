#include "formats/ftrace/decode.h"

#include "base/hash.h"
#include "base/text.h"
#include "formats/ftrace/markers.h"
#include "formats/ftrace/stack.h"
#include "formats/linux/fields.h"
#include "formats/linux/roles.h"
#include "symbols/symbols.h"

#define INSTANCE_FIELD "instance"

typedef struct {
    const TlFtraceRecording *recording;
    TlResolver *resolver;
    TlEvent *event;
    TlDecodeParts parts;
    const TlFtraceKind *kind;
    TlFtraceEvent found;
} Decoding;

static bool may_find_symbols(const Decoding *decoding)
{
    if (!(decoding->parts & TL_DECODE_NO_WAIT) || tl_ftrace_symbols_are_read(decoding->recording->symbols))
        return true;
    decoding->event->provisional = true;
    return false;
}

static void find_code(void *data, uint64_t address, TlFrame *frame)
{
    const Decoding *decoding = data;
    if (may_find_symbols(decoding))
        tl_ftrace_symbols_find(decoding->recording->symbols, address, false, frame);
    else
        *frame = (TlFrame){.address = address, .in_kernel = true};
}

static uint64_t number_at(const Decoding *decoding, size_t field)
{
    return tl_linux_field_number(decoding->kind->fields[field], decoding->found.payload,
                                 decoding->recording->big_endian);
}

static TlBytes bytes_at(const Decoding *decoding, size_t field)
{
    return tl_linux_field_bytes(decoding->kind->fields[field], decoding->found.payload,
                                decoding->recording->big_endian);
}

static void append_function(GString *label, TlFrame frame)
{
    frame.offset = 0;
    tl_frame_append_name(label, &frame);
}

static void append_function_at(Decoding *decoding, size_t field)
{
    TlFrame frame;
    find_code(decoding, number_at(decoding, field), &frame);
    append_function(decoding->event->label, frame);
}

static void decode_stack(const Decoding *decoding)
{
    TlFtraceStack stack =
        tl_ftrace_find_stack(decoding->recording, &decoding->found, decoding->event->entry.locator);
    tl_ftrace_name_stack(decoding->recording, decoding->resolver, stack,
                         stack.kernel.size > 0 && may_find_symbols(decoding), decoding->parts,
                         decoding->event);
}

static void append_stack(const Decoding *decoding)
{
    TlEvent *event = decoding->event;
    decode_stack(decoding);
    for (size_t i = 0; i < event->stack_depth && event->label->len < TL_LINUX_MAX_LABEL; i++) {
        tl_text_append_string(event->label, i > 0 ? " <- " : "");
        append_function(event->label, event->stack[i]);
    }
    if (!(decoding->parts & TL_DECODE_STACK))
        event->stack_depth = 0;
}

/* False if the file lacks the string that the event points to. */
static bool append_message(Decoding *decoding)
{
    const TlLinuxKernel *kernel = decoding->recording->data->kernel;
    const char *text = tl_linux_kernel_string(kernel, number_at(decoding, 0));
    if (text && decoding->kind->role == TL_FTRACE_PRINTK)
        tl_linux_print_packed(text, bytes_at(decoding, 1), kernel, &(TlLinuxCodeNamer){find_code, decoding},
                              decoding->event->label);
    else if (text)
        tl_text_append(decoding->event->label, text, strnlen(text, TL_LINUX_MAX_LABEL));
    return text != NULL;
}

/* False if the print format has to serve. */
static bool append_own_label(Decoding *decoding)
{
    switch (decoding->kind->role) {
    case TL_FTRACE_MARKER: {
        TlBytes text = tl_ftrace_marker_text(bytes_at(decoding, 0));
        tl_text_append(decoding->event->label, (const char *)text.data, text.size);
        return true;
    }
    case TL_FTRACE_PRINTK:
    case TL_FTRACE_PUTS:
        return append_message(decoding);
    case TL_FTRACE_KERNEL_STACK:
    case TL_FTRACE_USER_STACK:
        append_stack(decoding);
        return true;
    case TL_FTRACE_FUNCTION:
        append_function_at(decoding, 0);
        tl_text_append_string(decoding->event->label, " <- ");
        append_function_at(decoding, 1);
        return true;
    case TL_FTRACE_CALL:
    case TL_FTRACE_RETURN:
        append_function_at(decoding, 0);
        return true;
    default:
        return false;
    }
}

static void decode_label(Decoding *decoding)
{
    TlEvent *event = decoding->event;
    if (!decoding->kind->tracepoint)
        g_string_append_printf(event->label, "id=%u",
                               tl_ftrace_id(decoding->found.payload, decoding->recording->big_endian));
    else if (!append_own_label(decoding))
        tl_linux_set_label(event, decoding->kind->tracepoint, decoding->found.payload,
                           &(TlLinuxCodeNamer){find_code, decoding});
}

static void decode_fields(Decoding *decoding)
{
    TlEvent *event = decoding->event;
    const TlLinuxTracepoint *tracepoint = decoding->kind->tracepoint;
    event->fields =
        tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, tracepoint ? tracepoint->n_fields : 0);
    if (tracepoint)
        tl_linux_add_fields(event, &event->fields, tracepoint, decoding->found.payload, false,
                            decoding->parts & TL_DECODE_DETAILS ? &(TlLinuxCodeNamer){find_code, decoding}
                                                                : NULL);
    const char *instance = decoding->found.stream->instance->name;
    if (*instance) {
        event->context = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, 1);
        tl_value_add(&event->context, tl_value_text(INSTANCE_FIELD, instance, SIZE_MAX));
    }
}

static void decode_details(const Decoding *decoding)
{
    static const char *const contexts[] = {[TL_CONTEXT_THREAD] = "thread",
                                           [TL_CONTEXT_SOFT_INTERRUPT] = "softirq",
                                           [TL_CONTEXT_HARD_INTERRUPT] = "interrupt"};
    TlEvent *event = decoding->event;
    const TlLinuxTracepoint *tracepoint = decoding->kind->tracepoint;
    TlBytes payload = decoding->found.payload;
    event->details = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, 2);
    tl_value_add(&event->details,
                 tl_value_text("logged_in", contexts[tl_linux_context(tl_ftrace_flags(payload))], SIZE_MAX));
    if (!tracepoint) {
        tl_value_add(&event->details, tl_linux_list_value(event->arena, "raw", payload, 1, false, false));
        return;
    }
    TlValue *common =
        tl_value_add(&event->details, tl_value_container("common", TL_VALUE_STRUCT, event->arena,
                                                         tracepoint->n_common_fields));
    tl_linux_add_fields(event, common, tracepoint, payload, true, NULL);
}

void tl_ftrace_decode(void *source, void *scratch, TlEvent *event, TlDecodeParts parts)
{
    const TlFtraceRecording *recording = source;
    Decoding decoding = {.recording = recording,
                         .resolver = ((TlFtraceScratch *)scratch)->resolver,
                         .event = event,
                         .parts = parts};
    if (!tl_ftrace_event_at(recording, event->entry.locator, &decoding.found))
        return;
    decoding.kind = tl_ftrace_kind_of(recording, decoding.found.payload);
    event->cpu = decoding.found.stream->cpu;
    event->tid = tl_ftrace_tid(decoding.found.payload, recording->big_endian);
    event->thread_scope = tl_linux_thread_scope(event->cpu, event->tid);
    if (parts & TL_DECODE_FIELDS)
        decode_fields(&decoding);
    if (parts & TL_DECODE_LABEL)
        decode_label(&decoding);
    if (parts & TL_DECODE_STACK &&
        (event->type->sampling != TL_SAMPLES_NOTHING || tl_ftrace_is_stack(decoding.kind)))
        decode_stack(&decoding);
    if (parts & TL_DECODE_DETAILS)
        decode_details(&decoding);
}

void tl_ftrace_prefetch(void *source, uint64_t locator)
{
    const TlFtraceStream *stream = tl_ftrace_stream_at(source, locator);
    TlBytes bytes = tl_bytes_clip(stream->bytes, locator - stream->locator, 64);
    __builtin_prefetch(bytes.data);
    __builtin_prefetch(bytes.data + bytes.size);
}

bool tl_ftrace_read_integer(void *source, uint64_t locator, const char *path, TlValue *value)
{
    const TlFtraceRecording *recording = source;
    TlFtraceEvent event;
    if (recording->streams->len == 0 || !tl_ftrace_event_at(recording, locator, &event))
        return false;
    const TlLinuxTracepoint *tracepoint = tl_ftrace_kind_of(recording, event.payload)->tracepoint;
    return tracepoint && tl_linux_find_number(tracepoint, event.payload, path, value);
}

static uint64_t mix_addresses(uint64_t hash, TlBytes addresses)
{
    for (size_t at = 0; at < addresses.size; at += 4)
        hash = tl_hash_mix(hash, tl_peek_u32(addresses.data + at, false));
    return tl_hash_mix(hash, addresses.size);
}

bool tl_ftrace_hash_stack(void *source, void *scratch, TlEntry entry, uint64_t *hash, uint64_t *weight)
{
    TlFtraceEvent event;
    if (!tl_ftrace_event_at(source, entry.locator, &event))
        return false;
    TlFtraceStack stack = tl_ftrace_find_stack(source, &event, entry.locator);
    *hash = mix_addresses(mix_addresses(tl_hash_mix(TL_HASH_SEED, entry.type), stack.kernel), stack.user);
    TlResolver *resolver = ((TlFtraceScratch *)scratch)->resolver;
    if (tl_ftrace_seek_space(source, resolver, &stack, entry, 0))
        *hash = tl_hash_mix(*hash, tl_resolver_space_identity(resolver, false));
    *weight = 1;
    return true;
}

void tl_ftrace_mark_types_with_field(void *source, const char *path, bool *marks)
{
    const TlFtraceRecording *recording = source;
    for (guint i = 0; i < recording->kinds->len; i++) {
        const TlFtraceKind *kind = tl_ftrace_kind(recording, i);
        marks[kind->type] |= g_str_equal(path, INSTANCE_FIELD) ||
                             (kind->tracepoint && tl_linux_may_have_path(kind->tracepoint, path));
    }
    for (guint i = 0; i < recording->copy_types->len; i++)
        marks[g_array_index(recording->copy_types, uint16_t, i)] = true;
}
