#include "formats/ftrace/header.h"

#include "base/error.h"
#include "formats/ftrace/compression.h"
#include "formats/ftrace/options.h"

#define WORD_SIZE 10 /* of "options  ", "latency  " and "flyrecord" */
#define SECTION_COMPRESSED 1
#define MIN_PAGE_SIZE 64
#define MAX_PAGE_SIZE (UINT32_C(1) << 24)

typedef struct {
    TlFtraceRecording *recording;
    TlReport *report;
    TlBytes file;
    TlFtraceOptions options;
    bool has_text; /* a latency tracer's report, in place of events */
    /* Version 7: where the section of each TlLinuxPart is, and then that of the names. */
    uint64_t parts[TL_LINUX_N_PARTS + 1];
    /* Version 6: the options that name further instances. */
    TlBytes buffers[TL_FTRACE_MAX_INSTANCES];
    size_t n_buffers;
} Header;

typedef struct {
    unsigned id;
    bool is_compressed;
    uint64_t begin, end; /* of its content */
} Section;

static TlReader reader_at(const Header *header, uint64_t offset)
{
    TlReader reader = tl_reader(header->file, header->recording->big_endian);
    tl_reader_take(&reader, offset);
    return reader;
}

static void report_missing(const Header *header, uint64_t offset, const char *what)
{
    g_autofree char *message =
        g_strdup_printf("Expected %s, but found %s.", what,
                        offset >= header->file.size ? "the end of the file" : "it cut short or malformed");
    tl_ftrace_report_damage(header->recording, header->report, offset, message);
}

/* NULL if it is beyond the limits. */
static TlFtraceInstance *add_instance(Header *header, const char *name, uint32_t page_size)
{
    TlFtraceRecording *recording = header->recording;
    if (recording->instances->len == TL_FTRACE_MAX_INSTANCES || page_size < MIN_PAGE_SIZE ||
        page_size > MAX_PAGE_SIZE)
        return NULL;
    TlFtraceInstance *instance = tl_arena_new0(&recording->arena, TlFtraceInstance, 1);
    *instance = (TlFtraceInstance){.name = tl_arena_strdup(&recording->arena, name), .page_size = page_size};
    g_ptr_array_add(recording->instances, instance);
    return instance;
}

/* Reads its offset and its size. */
static void read_stream(Header *header, TlReader *reader, TlFtraceStream stream)
{
    stream.offset = tl_reader_u64(reader);
    stream.size = tl_reader_u64(reader);
    reader->overrun |= stream.cpu >= TL_FTRACE_MAX_CPUS;
    if (!reader->overrun && stream.size > 0)
        g_array_append_val(header->recording->streams, stream);
}

static bool take_word(TlReader *reader, const char *word)
{
    return tl_reader_left(reader) >= WORD_SIZE &&
           memcmp(reader->bytes.data + reader->offset, word, WORD_SIZE) == 0 &&
           tl_reader_take(reader, WORD_SIZE);
}

static void read_options_6(Header *header, TlReader *reader)
{
    for (unsigned id; (id = tl_reader_u16(reader)) != TL_FTRACE_OPTION_DONE;) {
        size_t offset = reader->offset;
        TlReader option = tl_reader(tl_reader_bytes(reader, tl_reader_u32(reader)), reader->big_endian);
        if (id != TL_FTRACE_OPTION_BUFFER)
            tl_ftrace_read_option(&header->options, id, &option, header->recording);
        else if (header->n_buffers < G_N_ELEMENTS(header->buffers))
            header->buffers[header->n_buffers++] = option.bytes;
        if (option.overrun)
            report_missing(header, offset, "an option");
    }
}

static void read_instance_6(Header *header, TlReader *reader, const char *name, uint32_t n_cpus)
{
    TlFtraceRecording *recording = header->recording;
    size_t offset = reader->offset;
    if (take_word(reader, "latency  ")) {
        header->has_text = true;
        return;
    }
    TlFtraceInstance *instance =
        take_word(reader, "flyrecord") ? add_instance(header, name, recording->data->page_size) : NULL;
    for (uint32_t cpu = 0; instance && cpu < n_cpus && !reader->overrun; cpu++)
        read_stream(header, reader, (TlFtraceStream){.cpu = cpu, .instance = instance});
    if (!instance || reader->overrun) {
        report_missing(header, offset, "the list of a buffer's CPUs");
    } else if (header->options.has_clock) {
        TlBytes choices = tl_reader_bytes(reader, tl_reader_u64(reader));
        instance->clock.name = tl_ftrace_chosen_clock(tl_bytes_clip(choices, 0, 1024), &recording->arena);
    }
}

static void read_version_6(Header *header, TlReader *reader)
{
    TlFtraceRecording *recording = header->recording;
    for (TlLinuxPart part = 0; part < TL_LINUX_N_PARTS; part++)
        tl_linux_tracing_data_read_part(recording->data, part, reader);
    recording->task_names = tl_reader_bytes(reader, tl_reader_u64(reader));
    uint32_t n_cpus = header->options.n_cpus = tl_reader_u32(reader);
    if (take_word(reader, "options  "))
        read_options_6(header, reader);
    read_instance_6(header, reader, "", n_cpus);
    for (size_t i = 0; i < header->n_buffers; i++) {
        TlReader option = tl_reader(header->buffers[i], reader->big_endian);
        TlReader place = reader_at(header, tl_reader_u64(&option));
        read_instance_6(header, &place, tl_linux_read_name(&option), n_cpus);
    }
}

/* False if there is no section's header at that offset. Its content may reach beyond the file. */
static bool find_section(const Header *header, uint64_t offset, Section *section)
{
    TlReader reader = reader_at(header, offset);
    section->id = tl_reader_u16(&reader);
    section->is_compressed = tl_reader_u16(&reader) & SECTION_COMPRESSED;
    tl_reader_u32(&reader); /* a description */
    uint64_t size = tl_reader_u64(&reader);
    section->begin = reader.offset;
    section->end = section->begin + MIN(size, header->file.size);
    return !reader.overrun;
}

/* A reader of its content, whose `overrun` is set if that cannot be had. */
static TlReader open_section(Header *header, uint64_t offset, unsigned id, Section *section)
{
    TlFtraceRecording *recording = header->recording;
    const TlReader failed = {.bytes = {header->file.data, 0}, .overrun = true};
    if (!find_section(header, offset, section) || section->id != id)
        return failed;
    TlReader content = tl_reader(tl_bytes_clip(header->file, section->begin, section->end - section->begin),
                                 recording->big_endian);
    if (!section->is_compressed)
        return content;
    TlFtraceBlock block = tl_ftrace_read_block(&content);
    uint8_t *inflated =
        !content.overrun && tl_ftrace_admit_block(recording, block) ? g_try_malloc(block.size + 1) : NULL;
    g_ptr_array_add(recording->sections, inflated);
    g_auto(TlFtraceInflater) inflater = {0};
    return inflated && tl_ftrace_inflate(&inflater, recording->codec, block, inflated)
               ? tl_reader((TlBytes){inflated, block.size}, recording->big_endian)
               : failed;
}

static void read_instance_7(Header *header, TlReader *option)
{
    Section section;
    bool is_there = find_section(header, tl_reader_u64(option), &section);
    const char *name = tl_linux_read_name(option);
    const char *clock = tl_linux_read_name(option);
    TlFtraceInstance *instance = add_instance(header, name, tl_reader_u32(option));
    uint32_t n_cpus = tl_reader_u32(option);
    option->overrun |= !is_there || !instance || n_cpus > TL_FTRACE_MAX_CPUS;
    if (!instance)
        return;
    instance->clock.name = *clock ? tl_arena_strdup(&header->recording->arena, clock) : NULL;
    for (uint32_t i = 0; i < n_cpus && !option->overrun; i++) {
        TlFtraceStream stream = {
            .cpu = tl_reader_u32(option), .instance = instance, .is_compressed = section.is_compressed};
        read_stream(header, option, stream);
    }
}

/* Returns where the next section of options is, or 0. */
static uint64_t read_options_7(Header *header, TlReader *reader)
{
    while (!reader->overrun) {
        unsigned id = tl_reader_u16(reader);
        TlReader option = tl_reader(tl_reader_bytes(reader, tl_reader_u32(reader)), reader->big_endian);
        if (id == TL_FTRACE_OPTION_DONE)
            return tl_reader_u64(&option);
        if (id == TL_FTRACE_OPTION_BUFFER)
            read_instance_7(header, &option);
        else if (id == TL_FTRACE_OPTION_BUFFER_TEXT)
            header->has_text = true;
        else if (id >= TL_FTRACE_OPTION_FIRST_PART && id <= TL_FTRACE_OPTION_TASK_NAMES)
            header->parts[id - TL_FTRACE_OPTION_FIRST_PART] = tl_reader_u64(&option);
        else
            tl_ftrace_read_option(&header->options, id, &option, header->recording);
        if (option.overrun)
            report_missing(header, 0, "an option");
    }
    return 0;
}

/* Each CPU's pages begin at a page of the file. Which CPU's they are is lost. */
static void salvage_streams(Header *header, const Section *section)
{
    uint32_t page_size = header->recording->data->page_size;
    TlFtraceStream stream = {.cpu = TL_UNKNOWN,
                             .instance = add_instance(header, "", page_size),
                             .is_compressed = section->is_compressed};
    /* Its size is 0 until all is written. */
    uint64_t end = section->end > section->begin ? section->end : UINT64_MAX;
    for (TlReader reader = reader_at(header, section->begin); stream.instance && !reader.overrun;) {
        tl_reader_take(&reader, (page_size - reader.offset % page_size) % page_size);
        if (tl_reader_left(&reader) == 0 || reader.offset >= end)
            break;
        stream.offset = reader.offset;
        stream.size = end - reader.offset;
        g_array_append_val(header->recording->streams, stream);
        if (!stream.is_compressed)
            break;
        for (uint32_t left = tl_reader_u32(&reader); left > 0 && !reader.overrun; left--)
            tl_ftrace_read_block(&reader);
    }
}

/* The options that list the CPUs are written last, so a file that is cut short lacks them. The sections
 * follow each other, though. */
static void salvage_sections(Header *header, uint64_t offset)
{
    for (Section section; find_section(header, offset, &section); offset = section.end) {
        if (section.id >= TL_FTRACE_OPTION_FIRST_PART && section.id <= TL_FTRACE_OPTION_TASK_NAMES)
            header->parts[section.id - TL_FTRACE_OPTION_FIRST_PART] = offset;
        if (section.id == TL_FTRACE_OPTION_BUFFER) {
            salvage_streams(header, &section);
            return;
        }
    }
}

static void read_parts_7(Header *header)
{
    static const char *const contents[] = {"the layout of pages",   "the formats of ftrace's own events",
                                           "the formats of events", "the kernel's symbols",
                                           "the kernel's strings",  "the names of threads"};
    for (unsigned part = 0; part < G_N_ELEMENTS(header->parts); part++) {
        if (header->parts[part] == 0)
            continue;
        Section section;
        TlReader reader =
            open_section(header, header->parts[part], TL_FTRACE_OPTION_FIRST_PART + part, &section);
        if (part < TL_LINUX_N_PARTS)
            tl_linux_tracing_data_read_part(header->recording->data, part, &reader);
        else
            header->recording->task_names = tl_reader_bytes(&reader, tl_reader_u64(&reader));
        if (reader.overrun)
            report_missing(header, header->parts[part], contents[part]);
    }
}

static bool read_codec(Header *header, TlReader *reader, GError **error)
{
    const char *name = tl_linux_read_name(reader);
    tl_linux_read_name(reader); /* its version */
    if (g_str_equal(name, "none") || reader->overrun)
        return true;
    if (!g_str_equal(name, "zstd") && !g_str_equal(name, "zlib")) {
        g_set_error(error, TL_ERROR, TL_ERROR_FOREIGN,
                    "%s is a trace.dat that is compressed with neither zstd nor zlib. `trace-cmd convert "
                    "--compression none` makes a copy that opens.",
                    tl_mapped_file_name(header->recording->file));
        return false;
    }
    header->recording->codec = g_str_equal(name, "zstd") ? TL_FTRACE_ZSTD : TL_FTRACE_ZLIB;
    tl_report_property(header->report, "Recording", "Compression", "%s", name);
    return true;
}

static void read_version_7(Header *header, TlReader *reader)
{
    uint64_t offset = tl_reader_u64(reader);
    do {
        Section section = {0};
        TlReader options = open_section(header, offset, TL_FTRACE_OPTION_DONE, &section);
        uint64_t next = read_options_7(header, &options);
        if (options.overrun || (next != 0 && next < section.end)) {
            report_missing(header, offset, "a section of options");
            break;
        }
        offset = next;
    } while (offset != 0);
    if (header->recording->instances->len == 0 && !header->has_text) {
        salvage_sections(header, reader->offset);
        if (header->recording->streams->len > 0)
            tl_ftrace_report_damage(header->recording, header->report, header->file.size,
                                    "Expected the list of a buffer's CPUs, but found none. The events are "
                                    "shown without their CPUs.");
    }
    read_parts_7(header);
}

static bool check_has_buffers(const Header *header, GError **error)
{
    const TlFtraceRecording *recording = header->recording;
    const char *name = tl_mapped_file_name(recording->file);
    if (header->has_text && recording->streams->len == 0) {
        g_set_error(error, TL_ERROR, TL_ERROR_FOREIGN,
                    "%s has the text of a latency tracer in place of events; `trace-cmd report` shows it.",
                    name);
        return false;
    }
    if (recording->instances->len == 0 || !recording->data->describes_pages) {
        g_set_error(error, TL_ERROR, TL_ERROR_MALFORMED,
                    "%s is a trace.dat whose header is cut short or damaged: it does not say %s.", name,
                    recording->instances->len == 0 ? "where the events are" : "how the events are stored");
        return false;
    }
    if (header->has_text)
        tl_report_diagnostic(header->report, TL_SEVERITY_NOTE, name, TL_NO_OFFSET,
                             "The text of a latency tracer is not shown; `trace-cmd report` shows it.");
    return true;
}

bool tl_ftrace_read_header(TlFtraceRecording *recording, const TlLoadOptions *options, TlReport *report,
                           GError **error)
{
    Header header = {.recording = recording, .report = report, .file = tl_mapped_file_bytes(recording->file)};
    TlReader reader = tl_reader(header.file, false);
    TlLinuxTracingData *data = recording->data = tl_linux_tracing_data_begin(&reader, &recording->arena);
    recording->big_endian = reader.big_endian;
    bool has_sections = g_str_equal(data->version, "7");
    if (!has_sections && !g_str_equal(data->version, "6") && !reader.overrun) {
        g_set_error(error, TL_ERROR, TL_ERROR_FOREIGN, "%s is a trace.dat of a version other than 6 and 7.",
                    tl_mapped_file_name(recording->file));
        return false;
    }
    tl_report_property(report, "Recording", "Version", "%d", has_sections ? 7 : 6);
    if (has_sections && !read_codec(&header, &reader, error))
        return false;
    (has_sections ? read_version_7 : read_version_6)(&header, &reader);
    if (!check_has_buffers(&header, error))
        return false;
    recording->long_size = data->kernel->long_size;
    tl_report_property(report, "Recording", "Layout", "%u-bit kernel, %s-endian", 8 * recording->long_size,
                       recording->big_endian ? "big" : "little");
    tl_ftrace_apply_options(&header.options, recording, options->ticks_per_us, report);
    return true;
}
