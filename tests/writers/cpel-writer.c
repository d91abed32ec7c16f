#include "writers/cpel-writer.h"

#define NAME_SIZE 64
#define MAX_SECTION_EVENTS 40000000

enum {
    STRINGS = 1,
    SYMBOLS,
    EVENT_DEFINITIONS,
    TRACK_DEFINITIONS,
    EVENTS
};

struct TlCpelWriter {
    TlOutput *output;
    unsigned n_sections;
    char table_name[NAME_SIZE + 1];
    GString *strings;                     /* empty once written */
    GArray *words[TRACK_DEFINITIONS + 1]; /* by section type */
    uint64_t section_body;                /* where the open section's body begins, or 0 */
    bool in_events;
    uint32_t clock_rate;
    uint32_t n_events;
};

static void end_section(TlCpelWriter *writer)
{
    const uint64_t body = writer->section_body;
    if (body)
        tl_output_patch(writer->output, body - 4, tl_output_offset(writer->output) - body, 4);
    if (writer->in_events)
        tl_output_patch(writer->output, body + NAME_SIZE, writer->n_events, 4);
    writer->section_body = 0;
    writer->in_events = false;
}

static void begin_section(TlCpelWriter *writer, uint32_t type)
{
    end_section(writer);
    tl_output_number(writer->output, type, 4);
    tl_output_number(writer->output, 0, 4);
    writer->section_body = tl_output_offset(writer->output);
    writer->n_sections++;
}

static void begin_list(TlCpelWriter *writer, uint32_t type, uint32_t count)
{
    begin_section(writer, type);
    tl_output_bytes(writer->output, writer->table_name, NAME_SIZE);
    tl_output_number(writer->output, count, 4);
}

void tl_cpel_writer_raw_section(TlCpelWriter *writer, uint32_t type, const void *body, size_t size)
{
    begin_section(writer, type);
    tl_output_bytes(writer->output, body, size);
}

static void write_table(TlCpelWriter *writer)
{
    if (writer->strings->len == 0)
        return;
    while (writer->strings->len % 4)
        g_string_append_c(writer->strings, '\0');
    tl_cpel_writer_raw_section(writer, STRINGS, writer->strings->str, writer->strings->len);
    g_string_truncate(writer->strings, 0);

    for (uint32_t type = SYMBOLS; type <= TRACK_DEFINITIONS; type++) {
        GArray *words = writer->words[type];
        if (words->len)
            begin_list(writer, type, words->len / (type == EVENT_DEFINITIONS ? 3 : 2));
        for (guint i = 0; i < words->len; i++)
            tl_output_number(writer->output, g_array_index(words, uint32_t, i), 4);
        g_array_set_size(words, 0);
    }
}

void tl_cpel_writer_begin_table(TlCpelWriter *writer, const char *name)
{
    write_table(writer);
    memset(writer->table_name, 0, sizeof writer->table_name);
    g_strlcpy(writer->table_name, name, sizeof writer->table_name);
    g_string_append_len(writer->strings, name, (gssize)strlen(name) + 1);
}

TlCpelWriter *tl_cpel_writer_new(const char *path, bool big_endian)
{
    TlCpelWriter *writer = g_new0(TlCpelWriter, 1);
    writer->output = tl_output_new(path, big_endian);
    writer->strings = g_string_new(NULL);
    for (int type = SYMBOLS; type <= TRACK_DEFINITIONS; type++)
        writer->words[type] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    tl_output_number(writer->output, big_endian ? 0x01 : 0x81, 1);
    tl_output_number(writer->output, 0, 3);
    tl_output_number(writer->output, TL_CPEL_WRITER_DATE, 4);
    tl_cpel_writer_begin_table(writer, "FileStrtab");
    return writer;
}

bool tl_cpel_writer_finish(TlCpelWriter *writer, GError **error)
{
    write_table(writer);
    end_section(writer);
    tl_output_patch(writer->output, 2, writer->n_sections, 2);
    const bool written = tl_output_close(writer->output, error);
    for (int type = SYMBOLS; type <= TRACK_DEFINITIONS; type++)
        g_array_unref(writer->words[type]);
    g_string_free(writer->strings, TRUE);
    g_free(writer);
    return written;
}

uint32_t tl_cpel_writer_string(TlCpelWriter *writer, const char *text)
{
    g_assert(writer->strings->len > 0);
    if (!text)
        return 0;
    const uint32_t offset = (uint32_t)writer->strings->len;
    g_string_append_len(writer->strings, text, (gssize)strlen(text) + 1);
    return offset;
}

static void define(TlCpelWriter *writer, int type, uint32_t key, const char *text)
{
    const uint32_t words[] = {key, tl_cpel_writer_string(writer, text)};
    g_array_append_vals(writer->words[type], words, G_N_ELEMENTS(words));
}

void tl_cpel_writer_define_event(TlCpelWriter *writer, uint32_t code, const char *event_format,
                                 const char *datum_format)
{
    define(writer, EVENT_DEFINITIONS, code, event_format);
    const uint32_t datum_offset = tl_cpel_writer_string(writer, datum_format);
    g_array_append_val(writer->words[EVENT_DEFINITIONS], datum_offset);
}

void tl_cpel_writer_define_track(TlCpelWriter *writer, uint32_t id, const char *format)
{
    define(writer, TRACK_DEFINITIONS, id, format);
}

void tl_cpel_writer_define_symbol(TlCpelWriter *writer, uint32_t value, const char *name)
{
    define(writer, SYMBOLS, value, name);
}

void tl_cpel_writer_begin_events(TlCpelWriter *writer, uint32_t clock_rate)
{
    write_table(writer);
    begin_list(writer, EVENTS, 0);
    tl_output_number(writer->output, clock_rate, 4);
    writer->in_events = true;
    writer->clock_rate = clock_rate;
    writer->n_events = 0;
}

void tl_cpel_write_entry(TlOutput *output, uint64_t ticks, uint32_t track, uint32_t code, uint32_t datum)
{
    tl_output_number(output, ticks >> 32, 4);
    tl_output_number(output, (uint32_t)ticks, 4);
    tl_output_number(output, track, 4);
    tl_output_number(output, code, 4);
    tl_output_number(output, datum, 4);
}

void tl_cpel_writer_event(TlCpelWriter *writer, uint64_t ticks, uint32_t track, uint32_t code, uint32_t datum)
{
    g_assert(writer->in_events);
    if (writer->n_events == MAX_SECTION_EVENTS)
        tl_cpel_writer_begin_events(writer, writer->clock_rate);
    tl_cpel_write_entry(writer->output, ticks, track, code, datum);
    writer->n_events++;
}
