/* Zephyr's tracing and instrumentation. A thread's id is its address. */
#include "formats/ctf/producers/producer.h"

static void report_name(const TlCtfRecord *record)
{
    tl_ctf_report_thread(record, TL_THREAD_NAMED, tl_ctf_record_number(record, "thread_id"), TL_UNKNOWN,
                         tl_ctf_record_text(record, "name"));
}

void tl_ctf_interpret_zephyr(const TlCtfDeclaration *declaration)
{
    static const char *const naming[] = {"thread_create", "thread_name_set", "thread_info", NULL};
    const TlCtfEventClass *event_class = declaration->event_class;
    TlCtfMeaning *meaning = declaration->meaning;
    if (meaning->own.tid || !tl_ctf_field_member(event_class->payload, "thread_id"))
        return;

    if (tl_ctf_declares(declaration, "thread_switched_in")) {
        meaning->own = meaning->next = tl_ctf_watch_thread(declaration, "thread_id", "name");
        declaration->stream_class->has_switches = true;
    } else if (tl_ctf_declares(declaration, "thread_switched_out")) {
        meaning->own = meaning->previous = tl_ctf_watch_thread(declaration, "thread_id", "name");
    } else if (g_strv_contains(naming, event_class->name)) {
        meaning->report = report_name;
    } else if (tl_ctf_field_member(event_class->payload, "thread_name")) {
        meaning->own = tl_ctf_watch_thread(declaration, "thread_id", "thread_name");
    }
}
