/* What holds for every producer, and the helpers that they share. */
#include "formats/ctf/producers/producer.h"

#include "formats/ctf/roles/calls.h"
#include "formats/ctf/roles/roles.h"

/* Linux cuts a thread's name to this many bytes. */
#define MAX_COMM 15

static TlCtfField *context_member(const TlCtfDeclaration *declaration, const char *name)
{
    TlCtfField *member = tl_ctf_field_member(declaration->event_class->context, name);
    return member ? member : tl_ctf_field_member(declaration->stream_class->common_context, name);
}

static TlCtfRegister watch_context(const TlCtfDeclaration *declaration, const char *name)
{
    return tl_ctf_schema_watch_integer(declaration->schema, context_member(declaration, name));
}

/* LTTng's names, which other tracers borrow. Where a kernel trace has both, the ids outside any container
 * are those that its scheduler events use. With only those inside, its switches tell the thread better. */
static void interpret_contexts(const TlCtfDeclaration *declaration, bool has_switches)
{
    TlCtfMeaning *meaning = declaration->meaning;
    bool has_tid = context_member(declaration, "tid");
    bool has_pid = context_member(declaration, "pid");
    bool has_namespace = context_member(declaration, "pid_ns");
    if (has_namespace && (has_tid || has_switches)) {
        meaning->own.tid = watch_context(declaration, "tid");
        meaning->pid = watch_context(declaration, "pid");
        meaning->inner_tid = watch_context(declaration, "vtid");
        meaning->inner_ns = meaning->inner_tid ? watch_context(declaration, "pid_ns") : 0;
        declaration->schema->has_host_ids = true;
    } else {
        meaning->own.tid = watch_context(declaration, has_tid ? "tid" : "vtid");
        meaning->pid = watch_context(declaration, has_pid ? "pid" : "vpid");
        meaning->pid_ns = watch_context(declaration, "pid_ns");
        declaration->schema->has_inner_ids |= has_namespace;
    }
    meaning->own.name =
        tl_ctf_schema_watch_text(declaration->schema, context_member(declaration, "procname"));
    meaning->cpu = watch_context(declaration, "cpu_id");
}

/* A length that a tracer made up, such as "_msg_length", says nothing that its sequence does not. */
static void choose_label_fields(const TlCtfDeclaration *declaration)
{
    const TlCtfField *payload = declaration->event_class->payload;
    for (uint32_t i = 0; payload && i < payload->n_children; i++) {
        TlCtfField *member = &payload->children[i];
        member->quiet |=
            member->store && member->name[0] == '_' &&
            (g_str_has_suffix(member->name, "_length") || g_str_has_suffix(member->name, "_len"));
        declaration->meaning->has_quiet_fields |= member->quiet;
    }
}

/* A trace from per-process buffers tells its process in the environment. */
static void interpret_environment(TlCtfSchema *schema)
{
    const char *pid_text = tl_ctf_schema_setting(schema, "vpid");
    gint64 pid;
    schema->pid =
        pid_text && g_ascii_string_to_signed(pid_text, 10, 0, INT32_MAX, &pid, NULL) ? pid : TL_UNKNOWN;
}

void tl_ctf_report_environment(const TlCtfSchema *schema, TlCtfSource *source, TlLoad *load)
{
    if (schema->events_tell_cpus)
        tl_load_set_has_cpus(load);
    /* Otherwise only its events tell which process has that id. */
    if (!schema->has_inner_ids)
        tl_ctf_report_traced_process(
            &(TlCtfRecord){.source = source,
                           .threads = tl_load_threads(load),
                           .schema = schema,
                           .moment.time = INT64_MIN,
                           .owner = {.scope = schema->host_scope, .pid = schema->pid}});
}

static bool declares_switches(const TlCtfSchema *schema)
{
    for (unsigned i = 0; i < schema->event_classes->len; i++) {
        if (g_str_equal(((const TlCtfEventClass *)schema->event_classes->pdata[i])->name, "sched_switch"))
            return true;
    }
    return false;
}

void tl_ctf_interpret(TlCtfSchema *schema)
{
    schema->kernel_abi = tl_ctf_kernel_abi(schema);
    bool has_switches = declares_switches(schema);
    for (unsigned i = 0; i < schema->event_classes->len; i++) {
        TlCtfEventClass *event_class = schema->event_classes->pdata[i];
        const TlCtfDeclaration declaration = {
            schema, tl_ctf_schema_stream_class(schema, event_class->stream_class_id), event_class,
            &event_class->meaning};
        interpret_contexts(&declaration, has_switches);
        tl_ctf_interpret_lttng_kernel(&declaration);
        tl_ctf_interpret_lttng_ust(&declaration);
        tl_ctf_interpret_perf(&declaration);
        tl_ctf_interpret_zephyr(&declaration);
        tl_ctf_interpret_dpdk(&declaration);
        tl_ctf_watch_role(schema, event_class);
        choose_label_fields(&declaration);
        schema->has_host_ids |= declaration.stream_class->has_switches;
        schema->events_tell_cpus |= event_class->meaning.cpu != 0;
    }
    tl_ctf_interpret_zephyr_addresses(schema);
    interpret_environment(schema);
}

TlCtfRegister tl_ctf_watch_number(const TlCtfDeclaration *declaration, const char *name)
{
    return tl_ctf_schema_watch_integer(declaration->schema,
                                       tl_ctf_field_member(declaration->event_class->payload, name));
}

TlCtfThreadFields tl_ctf_watch_thread(const TlCtfDeclaration *declaration, const char *tid, const char *name)
{
    TlCtfThreadFields fields = {.tid = tl_ctf_watch_number(declaration, tid)};
    if (fields.tid)
        fields.name = tl_ctf_schema_watch_text(declaration->schema,
                                               tl_ctf_field_member(declaration->event_class->payload, name));
    return fields;
}

int64_t tl_ctf_record_number(const TlCtfRecord *record, const char *name)
{
    const TlValue *value = tl_value_find(&record->fields, name);
    return value && (value->kind == TL_VALUE_INT || value->kind == TL_VALUE_UINT) ? value->sint : TL_UNKNOWN;
}

TlBytes tl_ctf_record_text(const TlCtfRecord *record, const char *name)
{
    const TlValue *value = tl_value_find(&record->fields, name);
    if (!value || value->kind != TL_VALUE_TEXT)
        return (TlBytes){(const uint8_t *)"", 0};
    return (TlBytes){(const uint8_t *)value->text, value->length};
}

static TlThreadId thread_id(const TlCtfRecord *record, int64_t tid)
{
    return tl_thread_id(tl_ctf_thread_scope(record->schema, tid, record->cpu), tid);
}

static void add_change(const TlCtfRecord *record, TlThreadChange change, TlBytes name)
{
    if (change.tid == TL_UNKNOWN)
        return;
    change.time = record->moment.time;
    change.order = record->moment.order;
    change.id = change.kind == TL_PROCESS_NAMED ? tl_thread_id(record->owner.scope, change.tid)
                                                : thread_id(record, change.tid);
    change.name = name.size ? (const char *)name.data : NULL;
    change.name_length = name.size;
    tl_threads_add_change(record->threads, &change);
}

void tl_ctf_report_thread(const TlCtfRecord *record, TlThreadChangeKind kind, int64_t tid, int64_t pid,
                          TlBytes name)
{
    add_change(record, (TlThreadChange){.kind = kind, .tid = tid, .pid = pid}, name);
}

void tl_ctf_report_fork(const TlCtfRecord *record, int64_t tid, int64_t pid, TlBytes name, int64_t parent)
{
    add_change(record,
               (TlThreadChange){
                   .kind = TL_THREAD_FORKED, .tid = tid, .pid = pid, .parent = thread_id(record, parent)},
               name);
}

/* The thread that calls exec becomes its process's main thread. */
void tl_ctf_report_exec(const TlCtfRecord *record, int64_t tid, TlBytes path)
{
    const uint8_t *slash = memrchr(path.data, '/', path.size);
    tl_ctf_report_thread(record, TL_THREAD_NAMED, tid, tid,
                         tl_bytes_clip(path, slash ? (uint64_t)(slash + 1 - path.data) : 0, MAX_COMM));
}

void tl_ctf_report_process(const TlCtfRecord *record, TlBytes name)
{
    int64_t pid = record->owner.pid;
    if (pid == TL_UNKNOWN || name.size == 0)
        return;
    tl_ctf_report_thread(record, TL_PROCESS_NAMED, pid, pid, name);
    tl_ctf_source_label_track(record->source, tl_ctf_process_track(record->owner.scope, pid), name, pid);
}

void tl_ctf_report_traced_process(const TlCtfRecord *record)
{
    const char *name = tl_ctf_schema_setting(record->schema, "procname");
    if (name && record->schema->pid != TL_UNKNOWN)
        tl_ctf_report_process(record, (TlBytes){(const uint8_t *)name, strlen(name)});
}
