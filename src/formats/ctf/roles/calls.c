#include "formats/ctf/roles/calls.h"
#include "formats/ctf/roles/program-bits.h"

#include <fnmatch.h>

/* Tracepoints and calls that only one family has. */
static TlLinuxFamily family_of_event(const char *name)
{
    static const struct {
        const char *pattern;
        TlLinuxFamily family;
    } signs[] = {
        {"x86_*", TL_LINUX_X86},
        {"kvm_x86_*", TL_LINUX_X86},
        {"*sys*_arch_prctl", TL_LINUX_X86},
        {"*sys*_arm_fadvise64_64", TL_LINUX_ARM},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (fnmatch(signs[i].pattern, name, 0) == 0)
            return signs[i].family;
    }
    return TL_LINUX_OTHER;
}

/* The size of the kernel's longs, where that event has one; otherwise 0. */
static unsigned bits_of_event(const TlCtfEventClass *event_class)
{
    const char *name = event_class->name;
    if (!g_str_has_suffix(name, "sys_enter") && !g_str_has_suffix(name, "sys_unknown") &&
        !g_str_has_suffix(name, "syscall_entry_unknown"))
        return 0;
    const TlCtfField *arguments = tl_ctf_field_member(event_class->payload, "args");
    if (arguments && arguments->n_children == 1)
        return arguments->children[0].size;
    const TlCtfField *id = tl_ctf_field_member(event_class->payload, "id");
    return id && g_str_equal(name, "sys_enter") ? id->size : 0;
}

TlLinuxAbi tl_ctf_kernel_abi(const TlCtfSchema *schema)
{
    TlLinuxAbi abi = tl_linux_abi_of_machine(tl_ctf_schema_setting(schema, "machine"));
    if (abi.family != TL_LINUX_OTHER || tl_ctf_schema_setting(schema, "machine"))
        return abi;
    abi = tl_linux_abi_of_release(tl_ctf_schema_setting(schema, "kernel_release"));
    const char *width = tl_ctf_schema_setting(schema, "architecture_bit_width");
    if (width)
        abi.bits = g_str_equal(width, "64") ? 64 : g_str_equal(width, "32") ? 32 : 0;
    for (guint i = 0; i < schema->event_classes->len; i++) {
        const TlCtfEventClass *event_class = schema->event_classes->pdata[i];
        if (abi.bits == 0)
            abi.bits = bits_of_event(event_class);
        if (abi.family == TL_LINUX_OTHER)
            abi.family = family_of_event(event_class->name);
        /* Only the first LTTng has this event. Of the machines that it ran on, only x86-64 has little-endian
         * longs of 64 bits. */
        if (abi.family == TL_LINUX_OTHER && g_str_equal(event_class->name, "sys_enter") && abi.bits == 64 &&
            !schema->big_endian)
            abi.family = TL_LINUX_X86;
    }
    return abi;
}

bool tl_ctf_read_call(const TlCtfSource *source, const TlCtfWatchedFields *event, uint64_t locator,
                      TlRole role, TlLinuxCall *call)
{
    int32_t number = (int32_t)event->walker->registers[event->meaning->role_value];
    TlLinuxAbi abi = event->packet->stream_class->schema->kernel_abi;
    if (event->meaning->is_compat)
        abi.bits = 32;
    else if (event->meaning->is_raw_call && abi.bits == 64)
        abi.bits = tl_ctf_program_bits_at(source->program_bits, locator);
    *call = tl_linux_call(abi, number, event->meaning->is_compat);
    return role == TL_ROLE_BEGIN || tl_linux_exit_identifies_call(abi.family, number);
}
