#include "formats/perf/header/features.h"

#include "base/text.h"
#include "base/units.h"
#include "formats/linux/tracing-data.h"
#include "formats/perf/producers/hiperf.h"
#include "formats/perf/producers/simpleperf-files.h"
#include "formats/perf/producers/simpleperf.h"

#define BUILD_ID_SIZE 20

/* Reads one feature for the report. */
typedef struct {
    TlReader reader;
    TlArena *arena;
    GString *text;
} Description;

static TlReader feature_reader(const TlPerfRecording *recording, TlPerfFeature feature)
{
    return tl_reader(recording->features[feature], recording->big_endian);
}

static const char *read_string(TlReader *reader, TlArena *arena)
{
    TlBytes bytes = tl_reader_bytes(reader, tl_reader_u32(reader));
    return bytes.size > 0 ? tl_arena_strndup(arena, (const char *)bytes.data, bytes.size) : "";
}

static void report_short_feature(const TlPerfRecording *recording, TlPerfFeature feature, TlReport *report)
{
    tl_report_diagnostic(report, TL_SEVERITY_DAMAGE, tl_perf_recording_name(recording),
                         tl_perf_recording_offset_of(recording, recording->features[feature].data),
                         "Expected header feature %u to fit its %zu bytes, but found it malformed or longer.",
                         feature, recording->features[feature].size);
}

void tl_perf_add_build_ids(TlPerfRecording *recording, TlBytes records, TlReport *report)
{
    for (;;) {
        TlPerfRecord record = tl_perf_record(records, recording->big_endian);
        TlReader reader = tl_reader(tl_perf_record_body(record), recording->big_endian);
        tl_reader_u32(&reader);
        const uint8_t *bytes = tl_reader_take(&reader, BUILD_ID_SIZE + 4);
        if (!bytes)
            return;
        records = tl_bytes_clip(records, record.bytes.size, UINT64_MAX);

        size_t size = record.misc & TL_PERF_MISC_BUILD_ID_SIZE ? MIN(bytes[BUILD_ID_SIZE], BUILD_ID_SIZE)
                                                               : BUILD_ID_SIZE;
        TlBuildId id = tl_build_id_new(bytes, size);
        TlBytes rest = tl_reader_bytes(&reader, tl_reader_left(&reader));
        g_autofree char *path = g_strndup((const char *)rest.data, rest.size);
        if ((record.misc & TL_PERF_MISC_MODE) < TL_PERF_MODE_GUEST_KERNEL)
            tl_symbols_add_path_build_id(recording->symbols, path, strlen(path), &id);

        g_autoptr(GString) text = g_string_new(NULL);
        for (size_t i = 0; i < size; i++)
            tl_text_append_digits(text, bytes[i], 16, 2);
        tl_report_property(report, "Build ids", path, "%s", text->str);
    }
}

static void name_events(TlPerfRecording *recording, TlReport *report)
{
    if (recording->features[TL_PERF_FEATURE_EVENT_DESC].size == 0)
        return;
    TlPerfAttrs *attrs = &recording->attrs;
    TlReader reader = feature_reader(recording, TL_PERF_FEATURE_EVENT_DESC);
    uint32_t count = tl_reader_u32(&reader);
    uint32_t attr_size = tl_reader_u32(&reader);
    for (uint32_t i = 0; i < count && !reader.overrun; i++) {
        tl_reader_take(&reader, attr_size);
        uint64_t n_ids = tl_reader_u32(&reader);
        const char *name = read_string(&reader, &recording->arena);
        TlBytes ids = tl_reader_bytes(&reader, n_ids * 8);
        TlPerfAttr *attr =
            ids.size ? tl_perf_attrs_lookup(attrs, tl_peek_u64(ids.data, reader.big_endian)) : NULL;
        if (!attr && i < attrs->all->len)
            attr = tl_perf_attrs_get(attrs, i);
        if (attr && !attr->name)
            attr->name = name;
    }
    if (reader.overrun)
        report_short_feature(recording, TL_PERF_FEATURE_EVENT_DESC, report);
}

static void find_tracepoints(TlPerfRecording *recording, TlReport *report)
{
    TlBytes section = recording->features[TL_PERF_FEATURE_TRACING_DATA];
    if (section.size == 0)
        return;
    g_autoptr(TlLinuxTracingData) data = tl_linux_tracing_data_new(section, &recording->arena);
    for (size_t i = 0; i < recording->attrs.all->len; i++) {
        TlPerfAttr *attr = tl_perf_attrs_get(&recording->attrs, i);
        const uint8_t *malformed = NULL;
        if (attr->type == TL_PERF_TYPE_TRACEPOINT)
            attr->tracepoint = tl_linux_tracing_data_find(data, attr->config, &malformed);
        if (malformed)
            tl_report_diagnostic(report, TL_SEVERITY_WARNING, tl_perf_recording_name(recording),
                                 tl_perf_recording_offset_of(recording, malformed),
                                 "Expected the format of tracepoint %" G_GUINT64_FORMAT
                                 ", but found text that is not understood; its events have no fields.",
                                 attr->config);
    }
    if (!data->is_whole)
        report_short_feature(recording, TL_PERF_FEATURE_TRACING_DATA, report);
}

static const char *string_feature(TlPerfRecording *recording, TlPerfFeature feature)
{
    TlReader reader = feature_reader(recording, feature);
    const char *text = read_string(&reader, &recording->arena);
    return *text ? text : NULL;
}

static void read_features_of_other_producers(TlPerfRecording *recording, TlReport *report)
{
    static const struct {
        TlPerfFeature feature;
        bool (*read)(TlPerfRecording *recording, TlBytes feature, TlReport *report);
    } readers[] = {
        {TL_PERF_FEATURE_SIMPLEPERF_META_INFO, tl_simpleperf_read_meta_info},
        {TL_PERF_FEATURE_SIMPLEPERF_FILES, tl_simpleperf_read_files},
        {TL_PERF_FEATURE_SIMPLEPERF_FILES2, tl_simpleperf_read_files2},
        {TL_PERF_FEATURE_HIPERF_SYMBOLS, tl_hiperf_read_symbols},
        {TL_PERF_FEATURE_HIPERF_STACK_TABLE, tl_hiperf_read_stack_table},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        TlBytes bytes = recording->features[readers[i].feature];
        if (bytes.size > 0 && !readers[i].read(recording, bytes, report))
            report_short_feature(recording, readers[i].feature, report);
    }
    tl_embedded_finish(recording->symbols);
}

void tl_perf_apply_features(TlPerfRecording *recording, TlLoad *load)
{
    TlReport *report = tl_load_report(load);
    recording->is_stat |= recording->features[TL_PERF_FEATURE_STAT].data != NULL;
    recording->architecture = string_feature(recording, TL_PERF_FEATURE_ARCH);
    recording->abi = tl_linux_abi_of_machine(recording->architecture);
    tl_symbols_set_machine(recording->symbols, recording->architecture,
                           string_feature(recording, TL_PERF_FEATURE_OS_RELEASE));
    tl_symbols_set_host(recording->symbols, string_feature(recording, TL_PERF_FEATURE_HOSTNAME));
    name_events(recording, report);
    read_features_of_other_producers(recording, report);
    find_tracepoints(recording, report);
    tl_perf_attrs_finish(&recording->attrs);
}

static void describe_string(Description *description)
{
    g_string_append(description->text, read_string(&description->reader, description->arena));
}

static void describe_items(Description *description, const char *separator, void (*describe)(Description *))
{
    uint32_t count = tl_reader_u32(&description->reader);
    for (uint32_t i = 0; i < count && !description->reader.overrun; i++) {
        if (i > 0)
            g_string_append(description->text, separator);
        describe(description);
    }
}

static void describe_command_line(Description *description)
{
    /* hiperf writes one string, so that the first number is the size of the rest. No list has so many
     * items. */
    TlReader ahead = description->reader;
    uint32_t first = tl_reader_u32(&ahead);
    if (first == tl_reader_left(&ahead))
        describe_string(description);
    else
        describe_items(description, " ", describe_string);
}

static void describe_cpu_count(Description *description)
{
    uint32_t available = tl_reader_u32(&description->reader);
    uint32_t online = tl_reader_u32(&description->reader);
    g_string_append_printf(description->text, "%u online", online);
    if (available > 0)
        g_string_append_printf(description->text, ", %u available", available);
}

static void describe_memory(Description *description)
{
    g_autofree char *size = tl_units_count(tl_reader_u64(&description->reader) / 1024);
    g_string_append_printf(description->text, "%s MiB", size);
}

static void describe_sockets(Description *description)
{
    describe_items(description, "; ", describe_string);
}

static void describe_cores(Description *description)
{
    describe_sockets(description);
    g_string_truncate(description->text, 0);
    describe_items(description, "; ", describe_string);
}

static void describe_node(Description *description)
{
    g_string_append_printf(description->text, "node %u: ", tl_reader_u32(&description->reader));
    describe_memory(description);
    g_string_append(description->text, " (");
    describe_memory(description);
    g_string_append(description->text, " free), CPUs ");
    describe_string(description);
}

static void describe_nodes(Description *description)
{
    describe_items(description, "; ", describe_node);
}

static void describe_pmu(Description *description)
{
    uint32_t type = tl_reader_u32(&description->reader);
    describe_string(description);
    g_string_append_printf(description->text, " (%u)", type);
}

static void describe_pmus(Description *description)
{
    describe_items(description, ", ", describe_pmu);
}

static void describe_group(Description *description)
{
    describe_string(description);
    uint64_t leader = tl_reader_u32(&description->reader);
    uint64_t n_members = tl_reader_u32(&description->reader);
    g_string_append_printf(description->text, ": events %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT,
                           leader + 1, leader + n_members);
}

static void describe_groups(Description *description)
{
    describe_items(description, "; ", describe_group);
}

static void describe_compression(Description *description)
{
    tl_reader_take(&description->reader, 8);
    g_string_append_printf(description->text, "zstd, level %u", tl_reader_u32(&description->reader));
}

static void describe_clock(Description *description)
{
    static const char *const names[] = {
        [0] = "CLOCK_REALTIME", [1] = "CLOCK_MONOTONIC", [4] = "CLOCK_MONOTONIC_RAW",
        [7] = "CLOCK_BOOTTIME", [11] = "CLOCK_TAI",
    };
    tl_reader_u32(&description->reader);
    uint32_t clock = tl_reader_u32(&description->reader);
    if (clock < G_N_ELEMENTS(names) && names[clock])
        g_string_append(description->text, names[clock]);
    else
        g_string_append_printf(description->text, "clock %u", clock);
}

static const struct {
    const char *section, *name;
    void (*describe)(Description *description);
    TlPerfFeature feature;
} properties[] = {
    {"Recording", "Command line", describe_command_line, TL_PERF_FEATURE_CMDLINE},
    {"Recording", "Workload", describe_string, TL_PERF_FEATURE_HIPERF_WORKLOAD},
    {"Recording", "Date", describe_string, TL_PERF_FEATURE_HIPERF_DATE},
    {"Recording", "perf version", describe_string, TL_PERF_FEATURE_VERSION},
    {"Recording", "Compression", describe_compression, TL_PERF_FEATURE_COMPRESSED},
    {"Recording", "Clock", describe_clock, TL_PERF_FEATURE_CLOCK_DATA},
    {"Recording", "Groups", describe_groups, TL_PERF_FEATURE_GROUP_DESC},
    {"Machine", "Host", describe_string, TL_PERF_FEATURE_HOSTNAME},
    {"Machine", "Kernel", describe_string, TL_PERF_FEATURE_OS_RELEASE},
    {"Machine", "Architecture", describe_string, TL_PERF_FEATURE_ARCH},
    {"Machine", "Processor", describe_string, TL_PERF_FEATURE_CPU_DESC},
    {"Machine", "Processor id", describe_string, TL_PERF_FEATURE_CPU_ID},
    {"Machine", "CPUs", describe_cpu_count, TL_PERF_FEATURE_NR_CPUS},
    {"Machine", "CPUs by socket", describe_sockets, TL_PERF_FEATURE_CPU_TOPOLOGY},
    {"Machine", "CPUs by core", describe_cores, TL_PERF_FEATURE_CPU_TOPOLOGY},
    {"Machine", "Memory", describe_memory, TL_PERF_FEATURE_TOTAL_MEM},
    {"Machine", "NUMA nodes", describe_nodes, TL_PERF_FEATURE_NUMA_TOPOLOGY},
    {"Machine", "PMUs", describe_pmus, TL_PERF_FEATURE_PMU_MAPPINGS},
};

static void report_properties(const TlPerfRecording *recording, TlReport *report)
{
    g_auto(TlArena) arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        if (recording->features[properties[i].feature].size == 0)
            continue;
        g_autoptr(GString) text = g_string_new(NULL);
        Description description = {feature_reader(recording, properties[i].feature), &arena, text};
        properties[i].describe(&description);
        if (description.reader.overrun)
            report_short_feature(recording, properties[i].feature, report);
        else if (text->len > 0)
            tl_report_property(report, properties[i].section, properties[i].name, "%s", text->str);
    }
}

static void report_events(const TlPerfRecording *recording, TlReport *report)
{
    for (size_t i = 0; i < recording->attrs.all->len; i++) {
        const TlPerfAttr *attr = tl_perf_attrs_get(&recording->attrs, i);
        if (tl_perf_attr_is_dummy(attr))
            continue;
        g_autofree char *name = g_strdup_printf("Event %zu", i + 1);
        tl_report_property(report, "Recording", name, "%s, %s %" G_GUINT64_FORMAT "%s", attr->name,
                           attr->by_frequency ? "at" : "period", attr->period,
                           attr->by_frequency ? " Hz" : "");
    }
    if (recording->features[TL_PERF_FEATURE_BRANCH_STACK].data)
        tl_report_property(report, "Recording", "Branch stacks", "recorded");
}

bool tl_perf_wall_clock_offset(const TlPerfRecording *recording, int64_t *offset)
{
    TlReader reader = feature_reader(recording, TL_PERF_FEATURE_CLOCK_DATA);
    tl_reader_take(&reader, 8);
    int64_t wall_clock = (int64_t)tl_reader_u64(&reader);
    int64_t trace_clock = (int64_t)tl_reader_u64(&reader);
    *offset = tl_time_subtract(wall_clock, trace_clock);
    return !reader.overrun && recording->timed;
}

static void set_system_clock(const TlPerfRecording *recording, TlLoad *load)
{
    static const TlSystemClockKind kinds[] = {
        [1] = TL_SYSTEM_CLOCK_MONOTONIC, [4] = TL_SYSTEM_CLOCK_MONOTONIC_RAW, [7] = TL_SYSTEM_CLOCK_BOOTTIME};
    uint32_t id = (uint32_t)tl_perf_attrs_get(&recording->attrs, 0)->clock_id;
    if (id >= G_N_ELEMENTS(kinds))
        return;
    g_auto(TlArena) arena = {0};
    TlReader reader = feature_reader(recording, TL_PERF_FEATURE_HOSTNAME);
    const char *host = read_string(&reader, &arena);
    tl_load_set_system_clock(load, &(TlSystemClock){.kind = kinds[id], .host = *host ? host : NULL});
}

static bool is_known_feature(size_t bit)
{
    return bit < TL_PERF_KNOWN_FEATURES_END ||
           (bit >= TL_PERF_FEATURE_SIMPLEPERF_FILES && bit < TL_PERF_SIMPLEPERF_FEATURES_END) ||
           (bit >= TL_PERF_FEATURE_HIPERF_SYMBOLS && bit < TL_PERF_HIPERF_FEATURES_END);
}

void tl_perf_describe_features(const TlPerfRecording *recording, TlLoad *load)
{
    TlReport *report = tl_load_report(load);
    tl_report_property(report, "Recording", "Layout", "%s, %s-endian",
                       recording->is_pipe ? "pipe mode" : "seekable",
                       recording->big_endian ? "big" : "little");
    report_properties(recording, report);
    report_events(recording, report);
    int64_t offset;
    if (tl_perf_wall_clock_offset(recording, &offset))
        tl_load_set_wall_clock(load, offset);
    set_system_clock(recording, load);

    unsigned n_unknown = 0;
    for (size_t bit = 0; bit < TL_PERF_MAX_FEATURES; bit++)
        n_unknown += recording->features[bit].data && !is_known_feature(bit);
    if (n_unknown > 0)
        tl_report_diagnostic(report, TL_SEVERITY_NOTE, tl_perf_recording_name(recording), TL_NO_OFFSET,
                             "Header features of unknown kinds were stepped over: %u.", n_unknown);
}
