#include "formats/ftrace/options.h"

#include "base/units.h"

#define DROPPED_LINE "\ndropped events: "
#define MAX_TSC_SHIFT 32
#define NS_PER_UPTIME_TICK 1e7

static const char *text_of(TlBytes bytes, TlArena *arena)
{
    return tl_arena_strndup(arena, (const char *)bytes.data, bytes.size);
}

const char *tl_ftrace_chosen_clock(TlBytes choices, TlArena *arena)
{
    const char *opening = strchr(text_of(choices, arena), '[');
    return opening ? tl_arena_strndup(arena, opening + 1, strcspn(opening + 1, "]")) : NULL;
}

static void add_offset(TlFtraceClock *clock, const char *text, uint64_t unit)
{
    clock->offset = (int64_t)((uint64_t)clock->offset + (uint64_t)g_ascii_strtoll(text, NULL, 0) * unit);
}

/* trace-cmd stores an offset too, and leaves it out of the times that it reports. */
static void read_tsc_rate(TlFtraceClock *clock, TlReader *reader)
{
    uint32_t multiplier = tl_reader_u32(reader);
    uint32_t shift = tl_reader_u32(reader);
    reader->overrun |= shift > MAX_TSC_SHIFT;
    if (!reader->overrun) {
        clock->multiplier = multiplier;
        clock->shift = shift;
    }
}

void tl_ftrace_read_option(TlFtraceOptions *options, unsigned id, TlReader *reader,
                           TlFtraceRecording *recording)
{
    TlArena *arena = &recording->arena;
    switch (id) {
    case TL_FTRACE_OPTION_DATE:
        add_offset(&options->clock, text_of(reader->bytes, arena), TL_NS_PER_US);
        options->clock.is_dated = true;
        break;
    case TL_FTRACE_OPTION_OFFSET:
        add_offset(&options->clock, text_of(reader->bytes, arena), 1);
        break;
    case TL_FTRACE_OPTION_CPU_STATS: {
        const char *line = strstr(text_of(reader->bytes, arena), DROPPED_LINE);
        options->n_dropped += line ? g_ascii_strtoull(line + strlen(DROPPED_LINE), NULL, 10) : 0;
        break;
    }
    case TL_FTRACE_OPTION_CLOCK:
        options->has_clock = true;
        if (!options->clock.name)
            options->clock.name = tl_ftrace_chosen_clock(reader->bytes, arena);
        break;
    case TL_FTRACE_OPTION_UNAME:
        options->uname = text_of(reader->bytes, arena);
        break;
    case TL_FTRACE_OPTION_VERSION:
        options->version = text_of(reader->bytes, arena);
        break;
    case TL_FTRACE_OPTION_CPU_COUNT:
        options->n_cpus = tl_reader_u32(reader);
        break;
    case TL_FTRACE_OPTION_ADDRESS_MAP:
        g_ptr_array_add(recording->address_maps, (char *)text_of(reader->bytes, arena));
        break;
    case TL_FTRACE_OPTION_TIME_SHIFT:
        tl_ftrace_clock_read_shifts(&options->clock, reader, arena);
        break;
    case TL_FTRACE_OPTION_TSC_TO_NS:
        read_tsc_rate(&options->clock, reader);
        break;
    default:
        break;
    }
}

/* "Linux HOST RELEASE MACHINE" */
static void apply_machine(const TlFtraceOptions *options, TlFtraceRecording *recording, TlReport *report)
{
    g_auto(GStrv) words = g_strsplit(options->uname ? options->uname : "", " ", 4);
    if (g_strv_length(words) == 4) {
        recording->host = tl_arena_strdup(&recording->arena, words[1]);
        recording->release = tl_arena_strdup(&recording->arena, words[2]);
        recording->abi = tl_linux_abi_of_machine(words[3]);
        tl_report_property(report, "Machine", "Host", "%s", words[1]);
        tl_report_property(report, "Machine", "Kernel", "%s", words[2]);
        tl_report_property(report, "Machine", "Architecture", "%s", words[3]);
    }
    recording->abi.bits = 8 * recording->long_size;
    if (options->n_cpus > 0)
        tl_report_property(report, "Machine", "CPUs", "%u", options->n_cpus);
}

static void set_rate(TlFtraceClock *clock, double ticks_per_us, const char *file, TlReport *report)
{
    static const char *const counters[] = {"x86-tsc", "ppc-tb", "counter", NULL};
    if (!clock->name || clock->multiplier != 0)
        return;
    if (g_str_equal(clock->name, "uptime"))
        clock->ns_per_tick = NS_PER_UPTIME_TICK;
    else if (g_strv_contains(counters, clock->name) && ticks_per_us > 0)
        clock->ns_per_tick = (double)TL_NS_PER_US / ticks_per_us;
    else if (g_strv_contains(counters, clock->name))
        tl_report_diagnostic(report, TL_SEVERITY_WARNING, file, TL_NO_OFFSET,
                             "The rate of the clock %s is not recorded, so each tick is shown as a "
                             "nanosecond. Give the rate with --ticks-per-us.",
                             clock->name);
}

static void apply_clock(const TlFtraceOptions *options, TlFtraceInstance *instance)
{
    const char *name = instance->clock.name ? instance->clock.name : options->clock.name;
    instance->clock = options->clock;
    instance->clock.name = name;
    if (*instance->name) /* only the top buffer was measured against the host */
        instance->clock.n_shifted_cpus = 0;
}

static void report_corrections(const TlFtraceClock *clock, TlReport *report)
{
    if (clock->n_shifted_cpus > 0)
        tl_report_property(report, "Recording", "Time shift", "to the clock of the host");
    if (clock->multiplier != 0)
        tl_report_property(report, "Recording", "Tick", "%u / 2^%u ns", clock->multiplier, clock->shift);
    if (clock->offset != 0)
        tl_report_property(report, "Recording", "Time offset", "%" G_GINT64_FORMAT " ns", clock->offset);
}

void tl_ftrace_apply_options(const TlFtraceOptions *options, TlFtraceRecording *recording,
                             double ticks_per_us, TlReport *report)
{
    const char *file = tl_mapped_file_name(recording->file);
    if (options->version)
        tl_report_property(report, "Recording", "trace-cmd", "%s", options->version);
    const TlFtraceInstance *first = NULL;
    for (guint i = 0; i < recording->streams->len; i++) {
        const TlFtraceStream *stream = &g_array_index(recording->streams, TlFtraceStream, i);
        if (i > 0 && stream[-1].instance == stream->instance)
            continue;
        TlFtraceInstance *instance = (TlFtraceInstance *)stream->instance;
        apply_clock(options, instance);
        set_rate(&instance->clock, ticks_per_us, file, report);
        const char *clock = instance->clock.name;
        if (*instance->name)
            tl_report_property(report, "Instances", instance->name, "clock %s", clock ? clock : "unknown");
        else if (clock)
            tl_report_property(report, "Recording", "Clock", "%s", clock);
        first = first ? first : instance;
        if (clock && first->clock.name && !g_str_equal(clock, first->clock.name))
            tl_report_diagnostic(report, TL_SEVERITY_WARNING, file, TL_NO_OFFSET,
                                 "The instance %s has the clock %s and not %s, so its events may not line up "
                                 "with the others.",
                                 instance->name, clock, first->clock.name);
    }
    report_corrections(&options->clock, report);
    apply_machine(options, recording, report);
    if (options->n_dropped > 0)
        tl_report_diagnostic(report, TL_SEVERITY_WARNING, file, TL_NO_OFFSET,
                             "Events that the kernel dropped from full buffers, at times that it does not "
                             "tell: %" G_GUINT64_FORMAT ".",
                             options->n_dropped);
}
