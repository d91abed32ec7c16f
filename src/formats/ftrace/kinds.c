#include "formats/ftrace/kinds.h"

#include "model/record/text-limits.h"

#define NAME_LINE "name: "

/* A field is a number, unless its name follows a $. One that follows a ? may be missing. */
static const struct {
    const char *name;
    TlFtraceRole role;
    const char *fields[4];
} roles[] = {
    {"sched:sched_switch", TL_FTRACE_SWITCH, {"prev_pid", "$prev_comm", "next_pid", "$next_comm"}},
    {"task:task_rename", TL_FTRACE_RENAME, {"?pid", "$newcomm"}},
    {"task:task_newtask", TL_FTRACE_NEW_TASK, {"pid", "clone_flags"}},
    {"sched:sched_process_fork", TL_FTRACE_FORK, {"child_pid"}},
    {"sched:sched_process_exec", TL_FTRACE_EXEC, {"$filename"}},
    {"sched:sched_process_exit", TL_FTRACE_EXIT, {NULL}},
    {"raw_syscalls:sys_enter", TL_FTRACE_SYSCALL_ENTRY, {"id", "$args"}},
    {"raw_syscalls:sys_exit", TL_FTRACE_SYSCALL_EXIT, {"id", "ret"}},
    {"ftrace:print", TL_FTRACE_MARKER, {"$buf"}},
    {"ftrace:bprint", TL_FTRACE_PRINTK, {"fmt", "$buf"}},
    {"ftrace:bputs", TL_FTRACE_PUTS, {"str"}},
    {"ftrace:kernel_stack", TL_FTRACE_KERNEL_STACK, {"$caller", "?size"}},
    {"ftrace:user_stack", TL_FTRACE_USER_STACK, {"$caller", "?tgid"}},
    {"ftrace:function", TL_FTRACE_FUNCTION, {"ip", "parent_ip"}},
    {"ftrace:funcgraph_entry", TL_FTRACE_CALL, {"func"}},
    {"ftrace:fgraph_retaddr_entry", TL_FTRACE_CALL, {"func"}},
    {"ftrace:funcgraph_exit", TL_FTRACE_RETURN, {"func"}},
};

/* The formats of ftrace's own events, unlike those of tracepoints, tell less than the truth. */
static void correct_fields(const TlLinuxTracepoint *tracepoint)
{
    static const char *const code[] = {"ip", "parent_ip", "func", "retaddr", NULL};
    for (TlLinuxField *field = tracepoint->fields; field < tracepoint->fields + tracepoint->n_fields;
         field++) {
        field->is_code |= field->shape == TL_LINUX_SHAPE_NUMBER && g_strv_contains(code, field->name);
        if (g_str_equal(field->name, "caller") && field->shape == TL_LINUX_SHAPE_LIST)
            field->size = 0; /* as many as the record holds */
    }
}

bool tl_ftrace_parse_kind(TlFtraceRecording *recording, TlFtraceKind *kind)
{
    if (kind->tracepoint || kind == tl_ftrace_kind(recording, 0))
        return kind->tracepoint != NULL;
    const uint8_t *malformed = NULL;
    kind->tracepoint = tl_linux_tracing_data_find(recording->data, kind->id, &malformed);
    if (kind->tracepoint && g_str_equal(kind->tracepoint->system, "ftrace"))
        correct_fields(kind->tracepoint);
    return kind->tracepoint != NULL;
}

static bool find_fields(TlFtraceKind *kind, const char *const *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kind->fields) && names[i]; i++) {
        const char *name = names[i] + strspn(names[i], "$?");
        kind->fields[i] = *names[i] == '$' ? tl_linux_tracepoint_field(kind->tracepoint, name)
                                           : tl_linux_tracepoint_number_field(kind->tracepoint, name);
        if (!kind->fields[i] && *names[i] != '?')
            return false;
    }
    return true;
}

static void find_role(TlFtraceRecording *recording, TlFtraceKind *kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        if (g_str_equal(kind->name, roles[i].name) && tl_ftrace_parse_kind(recording, kind) &&
            find_fields(kind, roles[i].fields))
            kind->role = roles[i].role;
    }
}

static const char *name_of(const TlLinuxFormat *format, TlArena *arena)
{
    TlBytes rest = tl_bytes_clip(format->text, strlen(NAME_LINE), TL_MAX_NAME);
    const uint8_t *end = memchr(rest.data, '\n', rest.size);
    return tl_arena_printf(arena, "%.*s:%.*s", TL_MAX_NAME, format->system,
                           (int)(end ? (size_t)(end - rest.data) : rest.size), (const char *)rest.data);
}

static void add_kind(TlFtraceRecording *recording, TlLoad *load, const char *name, uint16_t id)
{
    TlFtraceKind kind = {
        .name = name, .id = id, .type = tl_load_add_type(load, &(TlEventType){.name = name})};
    find_role(recording, &kind);
    g_array_append_val(recording->kinds, kind);
}

void tl_ftrace_add_kinds(TlFtraceRecording *recording, TlLoad *load)
{
    const TlLinuxTracingData *data = recording->data;
    add_kind(recording, load, "ftrace:unknown", 0);
    for (guint i = 0; i < data->formats->len && recording->kinds->len < TL_FTRACE_N_IDS; i++) {
        const TlLinuxFormat *format = data->formats->pdata[i];
        if (format->id >= TL_FTRACE_N_IDS || g_hash_table_lookup(data->by_id, &format->id) != format)
            continue;
        recording->kind_of_id[format->id] = (uint16_t)recording->kinds->len;
        add_kind(recording, load, name_of(format, &recording->arena), (uint16_t)format->id);
    }
}
