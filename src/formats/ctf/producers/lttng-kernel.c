/* LTTng's kernel tracer. Without contexts, only sched_switch tells whose events are on a CPU. */
#include "formats/ctf/producers/producer.h"

static void report_state(const TlCtfRecord *record)
{
    tl_ctf_report_thread(record, TL_THREAD_SEEN, tl_ctf_record_number(record, "tid"),
                         tl_ctf_record_number(record, "pid"), tl_ctf_record_text(record, "name"));
}

static void report_fork(const TlCtfRecord *record)
{
    tl_ctf_report_fork(record, tl_ctf_record_number(record, "child_tid"),
                       tl_ctf_record_number(record, "child_pid"), tl_ctf_record_text(record, "child_comm"),
                       tl_ctf_record_number(record, "parent_tid"));
    tl_ctf_report_thread(record, TL_THREAD_SEEN, tl_ctf_record_number(record, "parent_tid"),
                         tl_ctf_record_number(record, "parent_pid"),
                         tl_ctf_record_text(record, "parent_comm"));
}

static void report_exec(const TlCtfRecord *record)
{
    int64_t tid = tl_ctf_record_number(record, "tid");
    tl_ctf_report_exec(record, tid == TL_UNKNOWN ? tl_ctf_record_number(record, "pid") : tid,
                       tl_ctf_record_text(record, "filename"));
}

static void report_free(const TlCtfRecord *record)
{
    tl_ctf_report_thread(record, TL_THREAD_FREED, tl_ctf_record_number(record, "tid"), TL_UNKNOWN,
                         tl_ctf_record_text(record, "comm"));
}

static void interpret_switch(const TlCtfDeclaration *declaration)
{
    TlCtfMeaning *meaning = declaration->meaning;
    meaning->previous = tl_ctf_watch_thread(declaration, "prev_tid", "prev_comm");
    meaning->next = tl_ctf_watch_thread(declaration, "next_tid", "next_comm");
    if (!meaning->previous.tid || !meaning->next.tid)
        return;
    declaration->schema->has_idle_tasks = true;
    bool mixes_cpus =
        meaning->cpu && !tl_ctf_field_member(declaration->stream_class->packet_context, "cpu_id");
    declaration->stream_class->has_switches = !mixes_cpus;
    if (!meaning->own.tid)
        meaning->own = meaning->previous;
}

void tl_ctf_interpret_lttng_kernel(const TlCtfDeclaration *declaration)
{
    if (g_strcmp0(tl_ctf_schema_setting(declaration->schema, "domain"), "kernel") == 0)
        declaration->schema->has_idle_tasks = true;
    if (tl_ctf_declares(declaration, "sched_switch"))
        interpret_switch(declaration);
    else if (tl_ctf_declares(declaration, "lttng_statedump_process_state"))
        declaration->meaning->report = report_state;
    else if (tl_ctf_declares(declaration, "sched_process_fork"))
        declaration->meaning->report = report_fork;
    else if (tl_ctf_declares(declaration, "sched_process_exec"))
        declaration->meaning->report = report_exec;
    else if (tl_ctf_declares(declaration, "sched_process_free"))
        declaration->meaning->report = report_free;
}
