#include "formats/foreign.h"

#include "base/text-file.h"

#define SNIFF_SIZE 16384
#define NOT_READ ", which Tracelane does not read. "
#define IN_PERFETTO NOT_READ "Perfetto opens it."

/* The first whose pattern matches the start of a file describes it. */
static const struct {
    const char *pattern;
    const char *description;
} kinds[] = {
    {"(?s)\\A.{257}ustar", "a tar archive. Unpack it first."},
    {"\\APK\\x03\\x04", "a zip archive. Unpack it first."},
    {"\\A\\x7fELF", "a program, a library or a core dump, not a trace."},
    {"\\A(?:\\xd4\\xc3\\xb2\\xa1|\\xa1\\xb2\\xc3\\xd4|\\x4d\\x3c\\xb2\\xa1|\\xa1\\xb2\\x3c\\x4d|"
     "\\n\\r\\r\\n)",
     "a packet capture" NOT_READ "Wireshark opens it."},
    {"\\A(?:\\xc1\\x1f\\xfc\\xc1|\\xc1\\xfc\\x1f\\xc1)",
     "one stream of a CTF trace. It can be read only in its folder, beside the file named metadata."},
    {"\\A(?:/\\* CTF |\\x1e\\s*\\{|\\x57\\x1d\\xd1\\x75|\\x75\\xd1\\x1d\\x57)",
     "the metadata of a CTF trace. It must be named metadata and lie in the folder of the trace's streams."},
    /* Its first packet, or the marker that Perfetto writes between packets. */
    {"(?s)\\A\\n(?:[\\x80-\\xff]{3}\\x00|.*\\x82\\x47\\x7a\\x76\\xb2\\x8d\\x42\\xba)",
     "a Perfetto trace" IN_PERFETTO},
    {"(?s)\\A\\s*[\\[{].*\"(?:traceEvents|ph)\"\\s*:",
     "like Chrome JSON, but does not begin as a list of events or an object with \"traceEvents\", in UTF-8."},
    {"\\A\\s*(?:\\{\\s*[\"}]|\\[\\s*(?:[\"{\\[\\]]|-?[\\d.]+\\s*[,\\]]))",
     "JSON, but no trace. Chrome JSON is a list of events with \"ph\", or an object with \"traceEvents\"."},
    {"(?m)^# tracer: |^ *\\S.{0,20}-\\d+ +(?:\\([ \\d-]+\\) )?\\[\\d+\\] +(?:\\S{4,5} +)?\\d+\\.\\d+: ",
     "the text output of ftrace or `trace-cmd report`. Open the trace.dat instead, which `trace-cmd extract` "
     "makes of what the kernel still holds."},
    {"(?m)^\\[[\\d:. -]+\\] \\(\\+[\\d?.]+\\) ",
     "the text output of babeltrace. Open the folder of the CTF trace that it was made from."},
    {"(?m)^ *\\S.{0,20} -?\\d+(?:/-?\\d+)? +(?:\\[\\d+\\] +)?(?:\\d+\\.\\d{6,9}: |\\d+ \\S+: +[\\da-f]+ )",
     "the text output of `perf script`. Open the perf.data that it was made from."},
    {"(?m)^# Samples: .* of events? '",
     "the text output of `perf report`. Open the perf.data that it was made from."},
    {"(?m)^#define[ \\t].*/\\*",
     "a C header. If it defines the events of a Gist log, give it with --pointdefs."},
};

const char *tl_foreign_describe(TlBytes bytes)
{
    g_autofree char *converted = NULL;
    TlBytes head = tl_text_file_decode(tl_bytes_clip(bytes, 0, SNIFF_SIZE), &converted);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GRegex) regex = g_regex_new(kinds[i].pattern, G_REGEX_RAW, 0, NULL);
        if (g_regex_match_full(regex, (const char *)head.data, (gssize)head.size, 0, 0, NULL, NULL))
            return kinds[i].description;
    }
    return NULL;
}
