#include "writers/elog-writer.h"

#define CAPACITY_OFFSET 11
#define CYCLES_PER_NS 2.5
#define DEFAULT_START ((1772366400 - 1490885108) * UINT64_C(1000000000))

typedef struct {
    char *format;
    char *codes;
    GStrv enum_strings;
} Type;

struct TlElogWriter {
    TlOutput *output;
    GArray *types;
    GPtrArray *tracks;
    GString *strings;
    uint32_t capacity;
    uint64_t start;
    uint64_t count_offset; /* 0 until the tables are written */
    uint32_t n_events;
    double last_time;
};

static void clear_type(void *data)
{
    Type *type = data;
    g_free(type->format);
    g_free(type->codes);
    g_strfreev(type->enum_strings);
}

TlElogWriter *tl_elog_writer_new(const char *path)
{
    TlElogWriter *writer = g_new0(TlElogWriter, 1);
    writer->output = tl_output_new(path, true);
    writer->types = g_array_new(FALSE, FALSE, sizeof(Type));
    g_array_set_clear_func(writer->types, clear_type);
    writer->tracks = g_ptr_array_new_with_free_func(g_free);
    writer->strings = g_string_new(NULL);
    writer->start = DEFAULT_START;
    return writer;
}

void tl_elog_writer_set_capacity(TlElogWriter *writer, uint32_t capacity)
{
    writer->capacity = capacity;
}

void tl_elog_writer_set_start(TlElogWriter *writer, uint64_t wall_clock)
{
    writer->start = wall_clock;
}

uint16_t tl_elog_writer_add_type(TlElogWriter *writer, const char *format, const char *codes,
                                 const char *const *enum_strings)
{
    const Type type = {g_strdup(format), g_strdup(codes), g_strdupv((GStrv)enum_strings)};
    g_array_append_val(writer->types, type);
    return (uint16_t)(writer->types->len - 1);
}

uint16_t tl_elog_writer_add_track(TlElogWriter *writer, const char *name)
{
    g_ptr_array_add(writer->tracks, g_strdup(name));
    return (uint16_t)(writer->tracks->len - 1);
}

uint32_t tl_elog_writer_add_string(TlElogWriter *writer, const char *text)
{
    const uint32_t offset = (uint32_t)writer->strings->len;
    g_string_append_len(writer->strings, text, (gssize)strlen(text) + 1);
    return offset;
}

static uint64_t swap_halves(uint64_t value)
{
    return value << 32 | value >> 32;
}

static void write_integer(TlOutput *output, uint64_t value, unsigned size)
{
    tl_output_number(output, size == 8 ? swap_halves(value) : value, size);
}

static void write_real(TlOutput *output, double value, unsigned size)
{
    const union {
        float real;
        uint32_t bits;
    } single = {(float)value};
    write_integer(output, size == 4 ? single.bits : (TlElogValue){.real = value}.integer, size);
}

static void write_string(TlOutput *output, const char *text)
{
    const size_t length = strlen(text);
    if (length < 128)
        tl_output_number(output, length << 1 | 1, 1);
    else if (length < 16512)
        tl_output_number(output, GUINT16_SWAP_LE_BE((length - 128) << 2 | 2), 2);
    else
        tl_output_number(output, GUINT32_SWAP_LE_BE((length - 16512) << 3 | 4), 4);
    tl_output_bytes(output, text, length);
}

static void write_strings(TlOutput *output, char *const *texts, guint count)
{
    write_integer(output, count, 4);
    for (guint i = 0; i < count; i++)
        write_string(output, texts[i]);
}

/* The capacity, the clocks and the number of events are filled in at the end. */
static void write_tables(TlElogWriter *writer)
{
    TlOutput *output = writer->output;
    const uint8_t header[47] = "\0\0\0\7elog v0";
    tl_output_bytes(output, header, sizeof header);
    write_integer(output, writer->types->len, 4);
    for (guint i = 0; i < writer->types->len; i++) {
        const Type *type = &g_array_index(writer->types, Type, i);
        write_string(output, type->format);
        write_string(output, type->codes);
        write_integer(output, i + 1, 4);
        write_strings(output, type->enum_strings, type->enum_strings ? g_strv_length(type->enum_strings) : 0);
    }
    write_strings(output, (char **)writer->tracks->pdata, writer->tracks->len);
    write_integer(output, writer->strings->len, 4);
    tl_output_bytes(output, writer->strings->str, writer->strings->len);
    writer->count_offset = tl_output_offset(output);
    write_integer(output, 0, 4);
}

void tl_elog_writer_event(TlElogWriter *writer, double seconds, uint16_t track, uint16_t type,
                          const TlElogValue *arguments)
{
    if (!writer->count_offset)
        write_tables(writer);
    write_integer(writer->output, (uint32_t)type << 16 | track, 4);
    write_real(writer->output, seconds, 8);
    const char *code = type < writer->types->len ? g_array_index(writer->types, Type, type).codes : "";
    for (; *code; code++) {
        if (*code == 's')
            write_string(writer->output, arguments++->text);
        else if (*code == 'f')
            write_real(writer->output, arguments++->real, (unsigned)(code[1] - '0'));
        else if (*code > '9')
            write_integer(writer->output, arguments++->integer, (unsigned)(code[1] - '0'));
    }
    writer->n_events++;
    if (seconds > writer->last_time && seconds < 1e9)
        writer->last_time = seconds;
}

static void patch_header(TlElogWriter *writer)
{
    const uint32_t roomy = UINT32_C(1) << MIN(g_bit_storage(writer->n_events), 31);
    const uint64_t elapsed = (uint64_t)(writer->last_time * 1e9) + 1000000;
    const uint64_t clocks[] = {writer->start + elapsed, (uint64_t)((double)elapsed * CYCLES_PER_NS),
                               writer->start, 0};
    tl_output_patch(writer->output, CAPACITY_OFFSET, writer->capacity ? writer->capacity : roomy, 4);
    for (size_t i = 0; i < G_N_ELEMENTS(clocks); i++)
        tl_output_patch(writer->output, CAPACITY_OFFSET + 4 + 8 * i, swap_halves(clocks[i]), 8);
    tl_output_patch(writer->output, writer->count_offset, writer->n_events, 4);
}

bool tl_elog_writer_finish(TlElogWriter *writer, GError **error)
{
    if (!writer->count_offset)
        write_tables(writer);
    patch_header(writer);
    const bool written = tl_output_close(writer->output, error);
    g_array_unref(writer->types);
    g_ptr_array_unref(writer->tracks);
    g_string_free(writer->strings, TRUE);
    g_free(writer);
    return written;
}
