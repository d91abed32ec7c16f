#include "writers/ctf-writer.h"

#include <errno.h>

#define HEADER_SIZE 68
#define MAX_EVENT_SIZE 288
#define COMM_SIZE 16
#define EXTENDED_ID 31
#define COMPACT_BITS 27

typedef struct {
    TlOutput *output;
    uint8_t *packet;
    size_t used;
    uint64_t begin, last, sequence;
} Stream;

struct TlCtfWriter {
    Stream *streams;
    unsigned n_cpus;
    size_t packet_size;
    Stream *current;
};

static const char common_types[] =
    "/* CTF 1.8 */\n"
    "typealias integer { size = 8; } := u8;\n"
    "typealias integer { size = 32; } := u32;\n"
    "typealias integer { size = 64; } := u64;\n"
    "typealias integer { size = 32; signed = true; } := s32;\n"
    "typealias integer { size = 64; signed = true; } := s64;\n"
    "typealias integer { size = 64; base = 16; } := x64;\n"
    "typealias integer { size = 8; encoding = UTF8; } := text;\n"
    "trace {\n"
    "    major = 1; minor = 8; byte_order = le;\n"
    "    packet.header := struct { u32 magic; u32 stream_id; u64 stream_instance_id; };\n"
    "};\n"
    "clock { name = monotonic; freq = 1000000000; offset_s = 1767225600; absolute = true; };\n"
    "typealias integer { size = 27; map = clock.monotonic.value; } := time27;\n"
    "typealias integer { size = 64; map = clock.monotonic.value; } := time64;\n"
    "stream {\n"
    "    id = 0;\n"
    "    packet.context := struct {\n"
    "        time64 timestamp_begin; time64 timestamp_end; u64 content_size; u64 packet_size;\n"
    "        u64 packet_seq_num; u64 events_discarded; u32 cpu_id;\n"
    "    };\n"
    "    event.header := struct {\n"
    "        enum : integer { size = 5; } { compact = 0 ... 30, extended = 31 } id;\n"
    "        variant <id> {\n"
    "            struct { time27 timestamp; } compact;\n"
    "            struct { u32 id; time64 timestamp; } extended;\n"
    "        } v;\n"
    "    } align(8);\n";

static bool write_metadata(const char *folder, const TlCtfTraceSpec *spec, GError **error)
{
    g_autoptr(GString) text = g_string_new(common_types);
    if (spec->context)
        g_string_append_printf(text, "    event.context := struct { %s };\n", spec->context);
    g_string_append_printf(text, "};\nenv { domain = \"%s\"; tracer_name = \"make-trace\"; };\n",
                           spec->domain);
    for (size_t id = 0; id < spec->n_events; id++)
        g_string_append_printf(
            text, "event {\n    name = \"%s\"; id = %zu; stream_id = 0;\n    fields := struct { %s };\n};\n",
            spec->events[id].name, id, spec->events[id].fields);
    g_autofree char *path = g_build_filename(folder, "metadata", NULL);
    return g_file_set_contents(path, text->str, (gssize)text->len, error);
}

TlCtfWriter *tl_ctf_writer_new(const char *folder, const TlCtfTraceSpec *spec, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "Cannot make %s: %s.", folder,
                    g_strerror(errno));
        return NULL;
    }
    if (!write_metadata(folder, spec, error))
        return NULL;
    TlCtfWriter *writer = g_new(TlCtfWriter, 1);
    *writer = (TlCtfWriter){g_new0(Stream, spec->n_cpus), spec->n_cpus, spec->packet_size, NULL};
    for (unsigned cpu = 0; cpu < spec->n_cpus; cpu++) {
        g_autofree char *path = g_strdup_printf("%s/channel0_%u", folder, cpu);
        writer->streams[cpu] =
            (Stream){.output = tl_output_new(path, false), .packet = g_malloc(spec->packet_size)};
    }
    return writer;
}

static void finish_packet(TlCtfWriter *writer, unsigned cpu, size_t size)
{
    Stream *stream = &writer->streams[cpu];
    const uint64_t words[] = {
        0xc1fc1fc1,         cpu, stream->begin, stream->last, (HEADER_SIZE + stream->used) * 8, size * 8,
        stream->sequence++, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        tl_output_number(stream->output, words[i], 8);
    tl_output_number(stream->output, cpu, 4);
    memset(stream->packet + stream->used, 0, size - HEADER_SIZE - stream->used);
    tl_output_bytes(stream->output, stream->packet, size - HEADER_SIZE);
    stream->used = 0;
}

bool tl_ctf_writer_close(TlCtfWriter *writer, GError **error)
{
    bool written = true;
    for (unsigned cpu = 0; cpu < writer->n_cpus; cpu++) {
        Stream *stream = &writer->streams[cpu];
        if (stream->used > 0)
            finish_packet(writer, cpu, HEADER_SIZE + stream->used);
        written &= tl_output_close(stream->output, written ? error : NULL);
        g_free(stream->packet);
    }
    g_free(writer->streams);
    g_free(writer);
    return written;
}

static void append(TlCtfWriter *writer, const void *data, size_t size)
{
    memcpy(writer->current->packet + writer->current->used, data, size);
    writer->current->used += size;
}

void tl_ctf_writer_number(TlCtfWriter *writer, uint64_t value, unsigned size)
{
    const uint64_t word = GUINT64_TO_LE(value);
    append(writer, &word, size);
}

void tl_ctf_writer_string(TlCtfWriter *writer, const char *text)
{
    append(writer, text, strlen(text) + 1);
}

void tl_ctf_writer_comm(TlCtfWriter *writer, const char *text)
{
    char padded[COMM_SIZE] = {0};
    g_strlcpy(padded, text, sizeof padded);
    append(writer, padded, sizeof padded);
}

void tl_ctf_writer_event(TlCtfWriter *writer, unsigned cpu, unsigned id, uint64_t time)
{
    Stream *stream = writer->current = &writer->streams[cpu];
    if (HEADER_SIZE + stream->used + MAX_EVENT_SIZE > writer->packet_size)
        finish_packet(writer, cpu, writer->packet_size);
    if (stream->used == 0)
        stream->begin = stream->last = time;
    if ((time - stream->last) >> COMPACT_BITS == 0) {
        tl_ctf_writer_number(writer, id | time << (32 - COMPACT_BITS), 4);
    } else {
        tl_ctf_writer_number(writer, EXTENDED_ID, 1);
        tl_ctf_writer_number(writer, id, 4);
        tl_ctf_writer_number(writer, time, 8);
    }
    stream->last = time;
}
