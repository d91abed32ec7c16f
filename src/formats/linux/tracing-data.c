#include "formats/linux/tracing-data.h"

#include "base/hash.h"
#include "formats/linux/tracepoint-parser.h"

#include <stdlib.h>

#define ID_LINE "\nID: "

const char *tl_linux_read_name(TlReader *reader)
{
    size_t left = tl_reader_left(reader);
    size_t length = left > 0 ? strnlen((const char *)reader->bytes.data + reader->offset, left) : 0;
    const uint8_t *name = tl_reader_take(reader, length + 1);
    return name ? (const char *)name : "";
}

static TlBytes read_text(TlReader *reader)
{
    return tl_reader_bytes(reader, tl_reader_u64(reader));
}

static void read_formats(TlLinuxTracingData *data, TlReader *reader, const char *system)
{
    for (uint32_t left = tl_reader_u32(reader); left > 0 && !reader->overrun; left--) {
        TlBytes text = read_text(reader);
        const uint8_t *line = memmem(text.data, text.size, ID_LINE, strlen(ID_LINE));
        if (!line)
            continue;
        TlBytes digits = tl_bytes_clip(text, (size_t)(line - text.data) + strlen(ID_LINE), 20);
        g_autofree char *id = g_strndup((const char *)digits.data, digits.size);
        TlLinuxFormat *format = tl_arena_new0(data->arena, TlLinuxFormat, 1);
        *format = (TlLinuxFormat){.id = g_ascii_strtoull(id, NULL, 10), .system = system, .text = text};
        g_ptr_array_add(data->formats, format);
        g_hash_table_add(data->by_id, format);
    }
}

/* The kernel escapes newlines, tabs and quotes, and nothing else. */
static void unescape(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++) {
        bool is_escape = at[0] == '\\' && at[1] && strchr("nt\"", at[1]);
        at += is_escape;
        *out++ = (char)(!is_escape || *at == '"' ? *at : *at == 'n' ? '\n' : '\t');
    }
    *out = '\0';
}

/* Lines of `0xffffffff81000000 : "text"`, which say what a pointer to a constant string points to. */
static void read_kernel_strings(TlLinuxKernel *kernel, TlBytes section, TlArena *arena)
{
    g_autoptr(GArray) strings = g_array_new(FALSE, FALSE, sizeof(TlLinuxKernelString));
    char *text = tl_arena_strndup(arena, (const char *)section.data, section.size);
    for (char *line; (line = strsep(&text, "\n"));) {
        char *opening = strchr(line, '"');
        char *closing = strrchr(line, '"');
        if (opening == closing)
            continue;
        *closing = '\0';
        if (g_str_has_suffix(opening, "\\n"))
            closing[-2] = '\0';
        unescape(opening + 1);
        TlLinuxKernelString string = {g_ascii_strtoull(line, NULL, 16), opening + 1};
        g_array_append_val(strings, string);
    }
    if (strings->len == 0)
        return;
    g_array_sort(strings, tl_linux_kernel_string_compare);
    size_t size = strings->len * sizeof(TlLinuxKernelString);
    kernel->strings = memcpy(tl_arena_alloc(arena, size), strings->data, size);
    kernel->n_strings = strings->len;
}

/* A page of ftrace's buffer begins with a time and a long, `commit`. */
static void read_headers(TlLinuxTracingData *data, TlReader *reader)
{
    tl_linux_read_name(reader);
    TlBytes header_page = read_text(reader);
    g_autofree char *text = g_strndup((const char *)header_page.data, header_page.size);
    const char *commit = text ? strstr(text, " commit;") : NULL;
    const char *size = commit ? strstr(commit, "size:") : NULL;
    data->describes_pages = size != NULL;
    if (size)
        data->kernel->long_size = size[strlen("size:")] == '4' ? 4 : 8;
    tl_linux_read_name(reader);
    read_text(reader); /* header_event */
}

void tl_linux_tracing_data_read_part(TlLinuxTracingData *data, TlLinuxPart part, TlReader *reader)
{
    switch (part) {
    case TL_LINUX_PART_HEADERS:
        read_headers(data, reader);
        break;
    case TL_LINUX_PART_FTRACE_FORMATS:
        read_formats(data, reader, "ftrace");
        break;
    case TL_LINUX_PART_EVENT_FORMATS:
        for (uint32_t left = tl_reader_u32(reader); left > 0 && !reader->overrun; left--)
            read_formats(data, reader, tl_linux_read_name(reader));
        break;
    case TL_LINUX_PART_KALLSYMS:
        data->kallsyms = tl_reader_bytes(reader, tl_reader_u32(reader));
        break;
    case TL_LINUX_PART_STRINGS:
        read_kernel_strings(data->kernel, tl_reader_bytes(reader, tl_reader_u32(reader)), data->arena);
        break;
    }
    data->is_whole &= !reader->overrun;
}

TlLinuxTracingData *tl_linux_tracing_data_begin(TlReader *reader, TlArena *arena)
{
    TlLinuxTracingData *data = g_new0(TlLinuxTracingData, 1);
    data->formats = g_ptr_array_new();
    data->by_id = g_hash_table_new(tl_hash_int64, g_int64_equal);
    data->kernel = tl_arena_new0(arena, TlLinuxKernel, 1);
    data->arena = arena;
    const uint8_t *magic = tl_reader_take(reader, strlen(TL_LINUX_TRACING_MAGIC));
    reader->overrun = !magic || memcmp(magic, TL_LINUX_TRACING_MAGIC, strlen(TL_LINUX_TRACING_MAGIC)) != 0;
    data->version = tl_linux_read_name(reader);
    data->kernel->big_endian = reader->big_endian = tl_reader_u8(reader) != 0;
    data->kernel->long_size = data->user_long_size = tl_reader_u8(reader) == 4 ? 4 : 8;
    data->page_size = tl_reader_u32(reader);
    data->is_whole = !reader->overrun;
    return data;
}

TlLinuxTracingData *tl_linux_tracing_data_new(TlBytes bytes, TlArena *arena)
{
    TlReader reader = tl_reader(bytes, false);
    TlLinuxTracingData *data = tl_linux_tracing_data_begin(&reader, arena);
    for (TlLinuxPart part = 0; part < TL_LINUX_N_PARTS; part++)
        tl_linux_tracing_data_read_part(data, part, &reader);
    return data;
}

void tl_linux_tracing_data_free(TlLinuxTracingData *data)
{
    g_ptr_array_unref(data->formats);
    g_hash_table_unref(data->by_id);
    g_free(data);
}

const TlLinuxTracepoint *tl_linux_tracing_data_find(TlLinuxTracingData *data, uint64_t id,
                                                    const uint8_t **malformed)
{
    TlLinuxFormat *format = g_hash_table_lookup(data->by_id, &id);
    if (format && !format->is_parsed) {
        format->is_parsed = true;
        format->tracepoint =
            tl_linux_tracepoint_parse(format->system, format->text, data->kernel, data->arena);
        if (!format->tracepoint)
            *malformed = format->text.data;
    }
    return format ? format->tracepoint : NULL;
}
