#include "writers/ftrace-writer.h"

#define PAGE_SIZE 4096
#define PAGE_HEADER_SIZE 16
#define COMMON_SIZE 8
#define OPTION_UNAME 5

#define HEADER_PAGE                                             \
    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"  \
    "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n" \
    "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"  \
    "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n"

#define COMMON_FIELDS                                                              \
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"         \
    "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"         \
    "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n" \
    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"

struct TlFtraceWriter {
    TlOutput *output;
    uint64_t next_entry; /* in the list of CPUs */
    uint64_t cpu_begin;
    uint64_t page_time, time;
    size_t used;
    uint8_t page[PAGE_SIZE - PAGE_HEADER_SIZE];
};

static void write_name(TlOutput *output, const char *name)
{
    tl_output_bytes(output, name, strlen(name) + 1);
}

static void write_text(TlOutput *output, const char *text, unsigned size_of_length)
{
    tl_output_number(output, strlen(text), size_of_length);
    tl_output_bytes(output, text, strlen(text));
}

/* Those of ftrace itself, or else all others, each in a system of its own. */
static void write_formats(TlOutput *output, const TlFtraceSpec *spec, bool of_ftrace)
{
    uint64_t count_offset = tl_output_offset(output);
    uint32_t count = 0;
    tl_output_number(output, 0, 4);
    for (size_t i = 0; i < spec->n_events; i++) {
        const TlFtraceEventSpec *event = &spec->events[i];
        if (g_str_equal(event->system, "ftrace") != of_ftrace)
            continue;
        if (!of_ftrace) {
            write_name(output, event->system);
            tl_output_number(output, 1, 4);
        }
        g_autofree char *text =
            g_strdup_printf("name: %s\nID: %zu\nformat:\n" COMMON_FIELDS "\n%s\nprint fmt: %s\n", event->name,
                            i + 1, event->fields, event->print_format);
        write_text(output, text, 8);
        count++;
    }
    tl_output_patch(output, count_offset, count, 4);
}

TlFtraceWriter *tl_ftrace_writer_new(const char *path, const TlFtraceSpec *spec)
{
    static const char uname[] = "Linux example 6.1.0 x86_64";
    TlFtraceWriter *writer = g_new0(TlFtraceWriter, 1);
    TlOutput *output = writer->output = tl_output_new(path, false);
    write_name(output, "\x17\x08\x44tracing6");
    tl_output_number(output, 0, 1); /* little-endian */
    tl_output_number(output, 8, 1);
    tl_output_number(output, PAGE_SIZE, 4);
    write_name(output, "header_page");
    write_text(output, HEADER_PAGE, 8);
    write_name(output, "header_event");
    write_text(output, "# compressed entry header\n", 8);
    write_formats(output, spec, true);
    write_formats(output, spec, false);
    write_text(output, spec->kallsyms, 4);
    write_text(output, "", 4); /* the strings of trace_printk() */
    write_text(output, spec->task_names, 8);
    tl_output_number(output, spec->n_cpus, 4);
    write_name(output, "options  ");
    tl_output_number(output, OPTION_UNAME, 2);
    tl_output_number(output, sizeof uname, 4);
    write_name(output, uname);
    tl_output_number(output, 0, 2);
    write_name(output, "flyrecord");
    writer->next_entry = tl_output_offset(output);
    uint64_t end = writer->next_entry + 16 * (uint64_t)spec->n_cpus;
    writer->cpu_begin = (end + PAGE_SIZE - 1) / PAGE_SIZE * PAGE_SIZE;
    while (tl_output_offset(output) < writer->cpu_begin)
        tl_output_number(output, 0, 1);
    return writer;
}

static void end_page(TlFtraceWriter *writer)
{
    if (writer->used == 0)
        return;
    tl_output_number(writer->output, writer->page_time, 8);
    tl_output_number(writer->output, writer->used, 8);
    tl_output_bytes(writer->output, writer->page, sizeof writer->page);
    memset(writer->page, 0, sizeof writer->page);
    writer->used = 0;
}

void tl_ftrace_writer_add(TlFtraceWriter *writer, TlFtraceEventHead head, const void *fields, size_t size)
{
    uint32_t n_words = (uint32_t)(COMMON_SIZE + size + 3) / 4;
    if (writer->used + 4 + 4 * (size_t)n_words > sizeof writer->page)
        end_page(writer);
    if (writer->used == 0)
        writer->page_time = writer->time = head.time;
    const uint32_t words[] = {GUINT32_TO_LE((uint32_t)(head.time - writer->time) << 5 | n_words),
                              GUINT32_TO_LE(head.id | (uint32_t)head.flags << 16),
                              GUINT32_TO_LE((uint32_t)head.tid)};
    memcpy(writer->page + writer->used, words, sizeof words);
    memcpy(writer->page + writer->used + sizeof words, fields, size);
    writer->used += 4 + 4 * (size_t)n_words;
    writer->time = head.time;
}

void tl_ftrace_writer_end_cpu(TlFtraceWriter *writer)
{
    end_page(writer);
    uint64_t end = tl_output_offset(writer->output);
    tl_output_patch(writer->output, writer->next_entry, writer->cpu_begin, 8);
    tl_output_patch(writer->output, writer->next_entry + 8, end - writer->cpu_begin, 8);
    writer->next_entry += 16;
    writer->cpu_begin = end;
}

bool tl_ftrace_writer_close(TlFtraceWriter *writer, GError **error)
{
    TlOutput *output = writer->output;
    g_free(writer);
    return tl_output_close(output, error);
}
