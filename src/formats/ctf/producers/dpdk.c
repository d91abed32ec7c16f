/* DPDK writes a stream for each thread, with the thread's name in the packet context. */
#include "formats/ctf/producers/producer.h"

void tl_ctf_interpret_dpdk(const TlCtfDeclaration *declaration)
{
    TlCtfStreamClass *stream_class = declaration->stream_class;
    if (g_strcmp0(tl_ctf_schema_setting(declaration->schema, "tracer_name"), "dpdk") == 0)
        stream_class->stream_name = tl_ctf_schema_watch_text(
            declaration->schema, tl_ctf_field_member(stream_class->packet_context, "name"));
}
