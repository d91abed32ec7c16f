#include "formats/perf/tracing-data.h"

#include "base/hash.h"

#include <stdlib.h>

#define MAGIC "\x17\x08\x44tracing"
#define ID_LINE "\nID: "

typedef struct {
    uint64_t id;
    const char *system;
    TlBytes text;
    bool is_parsed;
    const TlPerfTracepoint *tracepoint;
} Format;

static const char *read_name(TlReader *reader)
{
    const char *start = (const char *)reader->bytes.data + reader->offset;
    return tl_reader_take(reader, strnlen(start, tl_reader_left(reader)) + 1) ? start : "";
}

static TlBytes read_text(TlReader *reader)
{
    return tl_reader_bytes(reader, tl_reader_u64(reader));
}

static void read_formats(TlReader *reader, const char *system, GHashTable *formats)
{
    for (uint32_t left = tl_reader_u32(reader); left > 0 && !reader->overrun; left--) {
        TlBytes text = read_text(reader);
        const uint8_t *line = memmem(text.data, text.size, ID_LINE, strlen(ID_LINE));
        if (!line)
            continue;
        TlBytes digits = tl_bytes_clip(text, (size_t)(line - text.data) + strlen(ID_LINE), 20);
        g_autofree char *id = g_strndup((const char *)digits.data, digits.size);
        Format format = {.id = g_ascii_strtoull(id, NULL, 10), .system = system, .text = text};
        g_hash_table_add(formats, g_memdup2(&format, sizeof format));
    }
}

/* Lines of `0xffffffff81000000 : "text"`, which say what a pointer to a constant string points to. */
static void read_kernel_strings(TlPerfKernel *kernel, TlBytes section, TlArena *arena)
{
    g_autoptr(GArray) strings = g_array_new(FALSE, FALSE, sizeof(TlPerfKernelString));
    char *text = tl_arena_strndup(arena, (const char *)section.data, section.size);
    for (char *line; (line = strsep(&text, "\n"));) {
        char *opening = strchr(line, '"');
        char *closing = strrchr(line, '"');
        if (opening == closing)
            continue;
        *closing = '\0';
        if (g_str_has_suffix(opening, "\\n"))
            closing[-2] = '\0';
        TlPerfKernelString string = {g_ascii_strtoull(line, NULL, 16), opening + 1};
        g_array_append_val(strings, string);
    }
    if (strings->len == 0)
        return;
    g_array_sort(strings, tl_perf_kernel_string_compare);
    size_t size = strings->len * sizeof(TlPerfKernelString);
    kernel->strings = memcpy(tl_arena_alloc(arena, size), strings->data, size);
    kernel->n_strings = strings->len;
}

static bool read_section(TlBytes section, TlPerfKernel *kernel, GHashTable *formats, TlArena *arena)
{
    TlReader reader = tl_reader(section, false);
    const uint8_t *magic = tl_reader_take(&reader, strlen(MAGIC));
    if (!magic || memcmp(magic, MAGIC, strlen(MAGIC)) != 0)
        return false;
    read_name(&reader); /* the version */
    kernel->big_endian = reader.big_endian = tl_reader_u8(&reader) != 0;
    kernel->long_size = tl_reader_u8(&reader) == 4 ? 4 : 8;
    tl_reader_u32(&reader);            /* the page size */
    for (unsigned i = 0; i < 2; i++) { /* header_page and header_event describe ftrace's own buffer */
        read_name(&reader);
        read_text(&reader);
    }

    read_formats(&reader, "ftrace", formats);
    for (uint32_t left = tl_reader_u32(&reader); left > 0 && !reader.overrun; left--)
        read_formats(&reader, read_name(&reader), formats);
    tl_reader_take(&reader, tl_reader_u32(&reader)); /* kallsyms */
    read_kernel_strings(kernel, tl_reader_bytes(&reader, tl_reader_u32(&reader)), arena);
    return !reader.overrun;
}

static const TlPerfTracepoint *parse_once(TlPerfRecording *recording, Format *format,
                                          const TlPerfKernel *kernel, TlReport *report)
{
    if (format->is_parsed)
        return format->tracepoint;
    format->is_parsed = true;
    format->tracepoint = tl_perf_tracepoint_parse(format->system, format->text, kernel, &recording->arena);
    if (!format->tracepoint)
        tl_report_diagnostic(report, TL_SEVERITY_WARNING, tl_perf_recording_name(recording),
                             tl_perf_recording_offset_of(recording, format->text.data),
                             "Expected the format of tracepoint %" G_GUINT64_FORMAT
                             ", but found text that is not understood; its events have no fields.",
                             format->id);
    return format->tracepoint;
}

bool tl_perf_read_tracing_data(TlPerfRecording *recording, TlReport *report)
{
    TlBytes section = recording->features[TL_PERF_FEATURE_TRACING_DATA];
    if (section.size == 0)
        return true;
    g_autoptr(GHashTable) formats = g_hash_table_new_full(tl_hash_int64, g_int64_equal, g_free, NULL);
    TlPerfKernel *kernel = tl_arena_new0(&recording->arena, TlPerfKernel, 1);
    bool is_whole = read_section(section, kernel, formats, &recording->arena);

    for (size_t i = 0; i < recording->attrs.all->len; i++) {
        TlPerfAttr *attr = tl_perf_attrs_get(&recording->attrs, i);
        Format *format =
            attr->type == TL_PERF_TYPE_TRACEPOINT ? g_hash_table_lookup(formats, &attr->config) : NULL;
        if (format)
            attr->tracepoint = parse_once(recording, format, kernel, report);
    }
    return is_whole;
}
