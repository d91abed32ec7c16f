#include "formats/ftrace/ftrace.h"

#include "formats/ftrace/decode.h"
#include "formats/ftrace/header.h"
#include "formats/ftrace/indexer.h"
#include "formats/ftrace/kinds.h"
#include "formats/ftrace/roles.h"
#include "formats/ftrace/sift.h"
#include "formats/ftrace/streams.h"

static bool recognise(const TlInput *input)
{
    size_t size = strlen(TL_LINUX_TRACING_MAGIC);
    TlBytes bytes = input->file ? tl_mapped_file_bytes(input->file) : (TlBytes){0};
    return bytes.size >= size && memcmp(bytes.data, TL_LINUX_TRACING_MAGIC, size) == 0;
}

static void report_late(void *source, TlReport *report)
{
    const TlFtraceRecording *recording = source;
    tl_ftrace_symbols_report(recording->symbols, report);
    tl_symbols_report(recording->user_symbols, report);
}

static bool lacks_symbols(void *source)
{
    return tl_symbols_are_missing(((TlFtraceRecording *)source)->user_symbols);
}

static void *new_scratch(void *source)
{
    const TlFtraceScratch scratch = {.resolver =
                                         tl_resolver_new(((TlFtraceRecording *)source)->user_symbols)};
    return g_memdup2(&scratch, sizeof scratch);
}

static void free_scratch(void *scratch)
{
    tl_resolver_free(((TlFtraceScratch *)scratch)->resolver);
    g_free(scratch);
}

static void save(void *source, TlPack *pack)
{
    const TlFtraceRecording *recording = source;
    tl_pack_array(pack, recording->copy_types);
    tl_pack_array(pack, recording->programs);
    tl_symbols_save(recording->user_symbols, pack);
    for (guint i = 0; i < recording->kinds->len; i++)
        tl_pack_number(pack, tl_ftrace_kind(recording, i)->tracepoint != NULL);
}

static void restore(void *source, TlReader *reader)
{
    TlFtraceRecording *recording = source;
    tl_unpack_array(reader, recording->copy_types);
    tl_unpack_array(reader, recording->programs);
    tl_symbols_restore(recording->user_symbols, reader);
    for (guint i = 0; i < recording->kinds->len; i++) {
        if (tl_unpack_number(reader))
            tl_ftrace_parse_kind(recording, tl_ftrace_kind(recording, i));
    }
}

static const TlSourceClass source_class = {
    .decode = tl_ftrace_decode,
    .free = tl_ftrace_recording_free,
    .scratch_new = new_scratch,
    .scratch_free = free_scratch,
    .lacks_symbols = lacks_symbols,
    .prefetch = tl_ftrace_prefetch,
    .mark_types_with_field = tl_ftrace_mark_types_with_field,
    .report_late = report_late,
    .read_integer = tl_ftrace_read_integer,
    .hash_stack = tl_ftrace_hash_stack,
    .save = save,
    .restore = restore,
    .meaning = &tl_ftrace_meaning_class,
    .sieve = &tl_ftrace_sieve_class,
};

static TlSystemClockKind system_clock_of(const TlFtraceClock *clock)
{
    static const char *const names[] = {[TL_SYSTEM_CLOCK_MONOTONIC] = "mono",
                                        [TL_SYSTEM_CLOCK_MONOTONIC_RAW] = "mono_raw",
                                        [TL_SYSTEM_CLOCK_BOOTTIME] = "boot"};
    for (TlSystemClockKind kind = TL_SYSTEM_CLOCK_MONOTONIC; kind < G_N_ELEMENTS(names); kind++) {
        if (g_strcmp0(clock->name, names[kind]) == 0 && !tl_ftrace_clock_is_scaled(clock))
            return kind;
    }
    return TL_SYSTEM_CLOCK_NONE;
}

static void describe_time(const TlFtraceRecording *recording, TlLoad *load)
{
    if (recording->streams->len == 0)
        return;
    const TlFtraceStream *first = &g_array_index(recording->streams, TlFtraceStream, 0);
    const TlFtraceClock *clock = &first->instance->clock;
    if (first->cpu != TL_UNKNOWN)
        tl_load_set_has_cpus(load);
    if (clock->is_dated)
        tl_load_set_wall_clock(load, 0);
    tl_load_set_system_clock(
        load,
        &(TlSystemClock){.kind = system_clock_of(clock), .offset = clock->offset, .host = recording->host});
}

static bool load_recording(TlLoad *load, const TlInput *input, GError **error)
{
    TlFtraceRecording *recording = tl_ftrace_recording_new(input->file);
    recording->user_symbols = tl_symbols_new(&(TlSymbolOptions){
        .symfs = input->options->symfs, .recording = input->path, .no_inline = input->options->no_inline});
    tl_load_set_source(load, "trace.dat", &source_class, recording);
    uint64_t n_locators = 0;
    if (!tl_ftrace_read_header(recording, input->options, tl_load_report(load), error) ||
        !tl_ftrace_open_streams(recording, load, &n_locators, error))
        return false;
    recording->symbols = tl_ftrace_symbols_new(recording->data->kallsyms, input->options->kallsyms);
    tl_symbols_set_host(recording->user_symbols, recording->host);
    tl_symbols_set_machine(recording->user_symbols, NULL, recording->release);
    describe_time(recording, load);
    tl_ftrace_add_kinds(recording, load);
    if (!tl_load_from_cache(load, n_locators))
        tl_ftrace_index(recording, load);
    return tl_progress_check(tl_load_progress(load), error);
}

const TlFormat tl_ftrace_format = {.recognise = recognise, .load = load_recording};
