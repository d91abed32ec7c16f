/* What is known of the tracers that write CTF. The format says nothing of threads, so each tracer has a file
 * here, which looks at every event class and fills in the TlCtfMeaning of those that it knows. */
#pragma once

#include "formats/ctf/source/source.h"

/* An event class, with the stream class and the schema that it belongs to. */
typedef struct {
    TlCtfSchema *schema;
    TlCtfStreamClass *stream_class;
    TlCtfEventClass *event_class;
    TlCtfMeaning *meaning;
} TlCtfDeclaration;

/* Asks all producers about a linked schema, before it is compiled. */
void tl_ctf_interpret(TlCtfSchema *schema);

/* Reports what the metadata alone tells, once the schema has its `host_scope`. */
void tl_ctf_report_environment(const TlCtfSchema *schema, TlCtfSource *source, TlLoad *load);

void tl_ctf_interpret_lttng_kernel(const TlCtfDeclaration *declaration);
void tl_ctf_interpret_lttng_ust(const TlCtfDeclaration *declaration);
void tl_ctf_interpret_perf(const TlCtfDeclaration *declaration);
void tl_ctf_interpret_zephyr(const TlCtfDeclaration *declaration);
void tl_ctf_interpret_dpdk(const TlCtfDeclaration *declaration);
void tl_ctf_interpret_zephyr_addresses(const TlCtfSchema *schema);

static inline bool tl_ctf_declares(const TlCtfDeclaration *declaration, const char *name)
{
    return g_str_equal(declaration->event_class->name, name);
}

/* Each watches members of the payload, and returns their registers: 0 for a member that is missing. */
TlCtfRegister tl_ctf_watch_number(const TlCtfDeclaration *declaration, const char *name);
TlCtfThreadFields tl_ctf_watch_thread(const TlCtfDeclaration *declaration, const char *tid, const char *name);

/* An event that a TlCtfRecordFunc is given. */
struct TlCtfRecord {
    TlCtfSource *source;
    TlThreads *threads;
    const TlCtfSchema *schema;
    TlMoment moment;
    int64_t cpu; /* or TL_UNKNOWN */
    TlCtfOwner owner;
    TlValue fields;
};

/* Members of the payload: TL_UNKNOWN and no bytes if there is none of that name and kind. */
int64_t tl_ctf_record_number(const TlCtfRecord *record, const char *name);
TlBytes tl_ctf_record_text(const TlCtfRecord *record, const char *name);

/* These do nothing for an unknown thread or process. */
void tl_ctf_report_thread(const TlCtfRecord *record, TlThreadChangeKind kind, int64_t tid, int64_t pid,
                          TlBytes name);
void tl_ctf_report_fork(const TlCtfRecord *record, int64_t tid, int64_t pid, TlBytes name, int64_t parent);
void tl_ctf_report_exec(const TlCtfRecord *record, int64_t tid, TlBytes path);
void tl_ctf_report_process(const TlCtfRecord *record, TlBytes name);

/* Names the process of a trace from per-process buffers, from the environment. */
void tl_ctf_report_traced_process(const TlCtfRecord *record);
