#include "formats/ctf/roles/roles.h"

#include "base/text.h"
#include "formats/ctf/roles/calls.h"
#include "formats/ctf/roles/numbers.h"
#include "formats/ctf/roles/program-bits.h"
#include "formats/ctf/roles/ros2.h"
#include "formats/ctf/roles/sched.h"
#include "formats/ctf/source/decode.h"
#include "formats/ctf/source/source.h"
#include "formats/linux/call-phrases.h"
#include "formats/linux/events.h"

/* Like tl_linux_describe(), for all producers. */
static const char *describe_name(const char *name, TlMeaning *meaning)
{
    static const struct {
        const char *name;
        TlRole role;
        const char *field;
    } others[] = {
        {"lttng_ust_cyg_profile:func_entry", TL_ROLE_BEGIN, "addr"},
        {"lttng_ust_cyg_profile:func_exit", TL_ROLE_END, "addr"},
        {"lttng_ust_cyg_profile_fast:func_entry", TL_ROLE_BEGIN, "addr"},
        {"lttng_ust_cyg_profile_fast:func_exit", TL_ROLE_END, NULL},
        /* Zephyr */
        {"func_entry_with_context", TL_ROLE_BEGIN, "callee"},
        {"func_exit_with_context", TL_ROLE_END, "callee"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (g_str_equal(name, others[i].name)) {
            *meaning = (TlMeaning){
                .role = others[i].role, .kind = TL_SPAN_FUNCTION, .numbered = others[i].field != NULL};
            return others[i].field;
        }
    }
    if (g_str_has_prefix(name, "isr_e")) { /* Zephyr's nest, so they are paired by their names */
        meaning->kind = TL_SPAN_IRQ;
        meaning->name = g_str_equal(name, "isr_exit_to_scheduler") ? "isr_exit" : NULL;
        return NULL;
    }
    if (g_str_equal(name, "sys_unknown") || g_str_equal(name, "compat_sys_unknown"))
        return tl_linux_describe_call("unknown", TL_ROLE_BEGIN, meaning);
    return tl_linux_describe(name, meaning);
}

void tl_ctf_watch_role(TlCtfSchema *schema, TlCtfEventClass *event_class)
{
    const char *field = describe_name(event_class->name, &(TlMeaning){0});
    event_class->meaning.is_compat = g_str_has_prefix(event_class->name, "compat_");
    event_class->meaning.is_raw_call = tl_ctf_is_raw_call(event_class->name);
    if (field)
        event_class->meaning.role_value =
            tl_ctf_schema_watch_integer(schema, tl_ctf_field_member(event_class->payload, field));
    tl_ctf_watch_sched(schema, event_class);
}

static bool has_role_value(const TlCtfSource *source, const char *name)
{
    for (guint i = 0; i < source->schemas->len; i++) {
        const GPtrArray *classes = ((const TlCtfSchema *)source->schemas->pdata[i])->event_classes;
        for (guint j = 0; j < classes->len; j++) {
            const TlCtfEventClass *event_class = classes->pdata[j];
            if (event_class->meaning.role_value && g_str_equal(event_class->name, name))
                return true;
        }
    }
    return false;
}

static bool has_type(const TlTrace *trace, const char *name)
{
    for (size_t type = 0; type < trace->n_types; type++) {
        if (g_str_equal(trace->types[type].name, name))
            return true;
    }
    return false;
}

static const TlSpanNaming *naming_of(const char *name)
{
    static const TlSpanNaming by_service = {"id", "lib.eal.service.component.register", "service_name",
                                            .follows_stem = true};
    static const TlSpanNaming by_object = {"id", .follows_stem = true};
    if (g_str_equal(name, "lib.eal.service.run.begin")) /* DPDK */
        return &by_service;
    return tl_ctf_is_of_zephyr_object(name) ? &by_object : NULL;
}

/* Up to 2.5, LTTng begins a call with sys_NAME and ends it with exit_syscall. */
static void describe_type(const TlCtfSource *source, const char *name, bool has_exit_syscall,
                          TlMeaning *meaning)
{
    if (describe_name(name, meaning) && !has_role_value(source, name))
        *meaning = (TlMeaning){0};
    const char *call = g_str_has_prefix(name, "compat_") ? name + strlen("compat_") : name;
    if (meaning->role == TL_ROLE_NONE && g_str_has_prefix(call, "sys_") && has_exit_syscall)
        *meaning = (TlMeaning){.role = TL_ROLE_BEGIN, .kind = TL_SPAN_SYSCALL, .name = call + strlen("sys_")};
    meaning->naming = naming_of(name);
    meaning->is_state_dump = g_str_has_prefix(name, "lttng_") && strstr(name, "_statedump");
}

static void describe(void *source, const TlTrace *trace, TlMeaning *meanings)
{
    tl_ctf_program_bits_set_trace(((TlCtfSource *)source)->program_bits, trace);
    bool has_exit_syscall = has_type(trace, "exit_syscall");
    for (size_t type = 0; type < trace->n_types; type++)
        describe_type(source, trace->types[type].name, has_exit_syscall, &meanings[type]);
    tl_ctf_describe_ros2(trace, meanings);
    tl_ctf_describe_sched(source, trace, meanings);
}

static bool read_number(void *source, void *scratch, TlEntry entry, const TlMeaning *meaning,
                        uint64_t *number)
{
    TlCtfWatchedFields event;
    if (!tl_ctf_read_watched_fields(source, scratch, entry.locator, &event) || !event.meaning->role_value)
        return false;
    if (meaning->kind == TL_SPAN_SYSCALL)
        return tl_ctf_read_call(source, &event, entry.locator, meaning->role, number);
    *number = event.walker->registers[event.meaning->role_value];
    return meaning->role == TL_ROLE_BEGIN || *number != UINT64_MAX;
}

static void name_function(TlDecoder *decoder, TlEntry entry, uint64_t address, GString *name)
{
    const TlEvent *event = tl_decoder_decode(decoder, entry, TL_DECODE_FIELDS | TL_DECODE_DETAILS);
    const TlValue *value = tl_value_find(&event->fields, "addr");
    if (!value || !value->symbol) {
        tl_text_append_hex(name, address);
        return;
    }
    const char *offset = g_strrstr(value->symbol, "+0x");
    tl_text_append(name, value->symbol, offset ? (size_t)(offset - value->symbol) : strlen(value->symbol));
}

static void name_number(void *source G_GNUC_UNUSED, TlDecoder *decoder, TlEntry entry,
                        const TlMeaning *meaning, uint64_t number, GString *name)
{
    if (meaning->kind == TL_SPAN_FUNCTION)
        name_function(decoder, entry, number, name);
    else
        tl_linux_name_number(decoder, entry, meaning->kind, number, name);
}

static void phrase_call(void *source, TlDecoder *decoder, const TlCallEvents *call, TlCallPhrase *phrase)
{
    const TlCtfPacket *packet = tl_ctf_source_packet(source, call->begin.locator);
    if (packet)
        tl_linux_phrase_call(decoder, packet->stream_class->schema->kernel_abi, call, phrase);
}

const TlMeaningClass tl_ctf_meaning_class = {.describe = describe,
                                             .read_number = read_number,
                                             .read_numbers = tl_ctf_read_numbers,
                                             .hash_payload = tl_ctf_hash_payload,
                                             .name_number = name_number,
                                             .phrase_call = phrase_call,
                                             .read_sched = tl_ctf_read_sched};
