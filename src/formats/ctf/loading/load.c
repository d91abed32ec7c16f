#include "formats/ctf/loading/load.h"

#include "base/error.h"
#include "base/many-files.h"
#include "base/parallel.h"
#include "formats/ctf/drafts/packets.h"
#include "formats/ctf/indexing/indexing.h"
#include "formats/ctf/metadata/discover.h"
#include "formats/ctf/metadata/metadata.h"
#include "formats/ctf/producers/producer.h"
#include "formats/ctf/roles/program-bits.h"
#include "formats/ctf/roles/roles.h"
#include "formats/ctf/schema/compile.h"
#include "formats/ctf/source/decode.h"
#include "formats/ctf/source/sift.h"
#include "formats/ctf/source/streams.h"
#include "formats/ctf/source/title.h"

typedef struct {
    TlCtfSchema *schema;
    GError *error;
} Outcome;

typedef struct {
    TlCtfSource *source;
    TlLoad *load;
    Outcome *outcomes; /* for each folder */
    uint64_t total_size;
    unsigned n_workers;
} Loading;

char *tl_ctf_root_of(const TlInput *input)
{
    return input->file ? g_path_get_dirname(input->path) : g_strdup(input->path);
}

static void read_metadata(size_t number, G_GNUC_UNUSED unsigned worker, void *data)
{
    Loading *loading = data;
    const TlCtfFolder *folder = loading->source->folders->pdata[number];
    Outcome *outcome = &loading->outcomes[number];
    if (!tl_progress_check(tl_load_progress(loading->load), &outcome->error))
        return;
    g_autoptr(TlMappedFile) file = tl_mapped_file_open(folder->metadata_path, &outcome->error);
    if (file)
        outcome->schema =
            tl_ctf_read_metadata(tl_mapped_file_bytes(file), folder->metadata_path, folder->stream_paths,
                                 tl_load_report(loading->load), &outcome->error);
    if (outcome->schema) {
        tl_load_depend_on(loading->load, number, tl_mapped_file_bytes(file));
        tl_ctf_interpret(outcome->schema);
    }
    tl_progress_advance(tl_load_progress(loading->load), 1);
}

/* Threads of different machines may have the same id. */
static uint32_t host_scope(GHashTable *hosts, const TlCtfSchema *schema)
{
    const char *name = tl_ctf_schema_setting(schema, "hostname");
    if (!name)
        return 0;
    if (!g_hash_table_contains(hosts, name)) {
        uint32_t scope = g_hash_table_size(hosts) << TL_CTF_SCOPE_BITS & 0xffffff;
        g_hash_table_insert(hosts, g_strdup(name), g_memdup2(&scope, sizeof scope));
    }
    return *(const uint32_t *)g_hash_table_lookup(hosts, name);
}

void tl_ctf_introduce_schema(TlCtfSource *source, TlCtfSchema *schema, TlLoad *load)
{
    schema->host_scope = host_scope(source->hosts, schema);
    tl_ctf_report_environment(schema, source, load);
    source->n_registers = MAX(source->n_registers, schema->n_registers);
    for (unsigned i = 0; i < schema->event_classes->len; i++) {
        TlCtfEventClass *event_class = schema->event_classes->pdata[i];
        event_class->type = tl_load_add_type(load, &(TlEventType){.name = event_class->name});
    }
}

static void adopt_schema(Loading *loading, TlCtfSchema *schema, const TlCtfFolder *folder)
{
    TlCtfSource *source = loading->source;
    g_ptr_array_add(source->schemas, schema);
    tl_ctf_introduce_schema(source, schema, loading->load);
    for (unsigned i = 0; i < folder->stream_paths->len; i++) {
        TlCtfFile file = {.schema = schema, .path = folder->stream_paths->pdata[i]};
        g_array_append_val(source->files, file);
    }
}

static void compile_schema(size_t number, G_GNUC_UNUSED unsigned worker, void *schemas)
{
    tl_ctf_schema_compile(((const GPtrArray *)schemas)->pdata[number]);
}

/* A folder whose metadata cannot be read is reported and left out. Fails only if none can be read. */
static bool read_schemas(Loading *loading, GError **error)
{
    const GPtrArray *folders = loading->source->folders;
    g_autofree Outcome *outcomes = g_new0(Outcome, folders->len);
    loading->outcomes = outcomes;
    tl_progress_begin(tl_load_progress(loading->load), "Reading metadata", folders->len);
    tl_parallel_for(folders->len, read_metadata, loading);

    g_autoptr(GError) first_error = NULL;
    for (unsigned i = 0; i < folders->len; i++) {
        g_autoptr(GError) failure = outcomes[i].error;
        if (outcomes[i].schema) {
            adopt_schema(loading, outcomes[i].schema, folders->pdata[i]);
            continue;
        }
        tl_report_diagnostic(tl_load_report(loading->load), TL_SEVERITY_DAMAGE, NULL, TL_NO_OFFSET, "%s",
                             failure->message);
        if (!first_error)
            first_error = g_steal_pointer(&failure);
    }
    tl_parallel_for(loading->source->schemas->len, compile_schema, loading->source->schemas);
    if (loading->source->schemas->len > 0)
        return true;
    g_propagate_error(error, g_steal_pointer(&first_error));
    return false;
}

static void open_files(Loading *loading)
{
    const GArray *files = loading->source->files;
    g_autofree TlOpening *openings = g_new0(TlOpening, files->len);
    for (guint i = 0; i < files->len; i++)
        openings[i].path = g_array_index(files, TlCtfFile, i).path;
    tl_open_many_files(openings, files->len, tl_load_progress(loading->load));
    for (guint i = 0; i < files->len; i++) {
        TlCtfFile *file = &g_array_index(files, TlCtfFile, i);
        g_autoptr(GError) error = openings[i].error;
        file->packets = g_array_new(false, false, sizeof(TlCtfPacket));
        file->mapping = openings[i].file;
        if (error)
            tl_report_diagnostic(tl_load_report(loading->load), TL_SEVERITY_DAMAGE, NULL, TL_NO_OFFSET, "%s",
                                 error->message);
        if (!file->mapping)
            continue;
        tl_load_watch_file(loading->load, file->mapping);
        loading->total_size += tl_mapped_file_bytes(file->mapping).size;
    }
    loading->n_workers = tl_parallel_workers();
}

static void scan_file(size_t number, G_GNUC_UNUSED unsigned worker, void *data)
{
    Loading *loading = data;
    TlProgress *progress = tl_load_progress(loading->load);
    TlCtfFile *file = &g_array_index(loading->source->files, TlCtfFile, number);
    TlReport *report = tl_load_report(loading->load);
    if (!file->mapping)
        return;
    uint64_t share =
        tl_mapped_file_bytes(file->mapping).size * loading->n_workers / MAX(loading->total_size, 1);
    if (file->schema->draft)
        tl_draft_find_packets(file, report, progress);
    else
        tl_ctf_find_packets(file, (unsigned)share, report, progress);
}

/* LTTng's own clock is CLOCK_MONOTONIC, and its UUID is the kernel's boot id. */
static TlSystemClock system_clock_of(const TlCtfSchema *schema, const TlCtfClock *clock)
{
    if (!clock || !tl_ctf_is_of_lttng(schema) || g_strcmp0(clock->name, "monotonic") != 0 ||
        clock->frequency != TL_NS_PER_S)
        return (TlSystemClock){0};
    return (TlSystemClock){TL_SYSTEM_CLOCK_MONOTONIC, clock->offset_ns + (int64_t)clock->offset_cycles,
                           tl_ctf_schema_setting(schema, "hostname"), clock->uid};
}

/* A folder may hold the traces of several machines or boots, and then has no one clock. */
static void set_system_clock(const TlCtfSource *source, TlLoad *load)
{
    TlSystemClock first = {0};
    for (unsigned i = 0; i < source->streams->len; i++) {
        const TlCtfStream *stream = source->streams->pdata[i];
        const TlCtfPacket *packet = stream->packets->pdata[0];
        TlSystemClock clock = system_clock_of(packet->stream_class->schema, packet->stream_class->clock);
        if (i == 0)
            first = clock;
        if (clock.kind == TL_SYSTEM_CLOCK_NONE || g_strcmp0(clock.boot_id, first.boot_id) != 0 ||
            (!clock.boot_id && g_strcmp0(clock.host, first.host) != 0))
            return;
    }
    tl_load_set_system_clock(load, &first);
}

static void free_source(void *data)
{
    TlCtfSource *source = data;
    tl_ctf_program_bits_free(source->program_bits);
    tl_ctf_source_free(source);
}

static bool lacks_symbols(void *source)
{
    return tl_symbols_are_missing(((TlCtfSource *)source)->symbols);
}

static bool fetch_symbols(void *source, TlProgress *progress, GError **error)
{
    return tl_symbols_fetch(((TlCtfSource *)source)->symbols, progress, error);
}

static void report_late(void *source, TlReport *report)
{
    tl_symbols_report(((TlCtfSource *)source)->symbols, report);
}

static const TlSourceClass source_class = {
    .decode = tl_ctf_decode,
    .free = free_source,
    .scratch_new = tl_ctf_scratch_new,
    .scratch_free = tl_ctf_scratch_free,
    .label_track = tl_ctf_source_append_track_label,
    .prefetch = tl_ctf_prefetch,
    .mark_types_with_field = tl_ctf_mark_types_with_field,
    .report_late = report_late,
    .lacks_symbols = lacks_symbols,
    .fetch_symbols = fetch_symbols,
    .save = tl_ctf_source_save,
    .restore = tl_ctf_source_restore,
    .meaning = &tl_ctf_meaning_class,
    .sieve = &tl_ctf_sieve_class,
};

void tl_ctf_hand_over(TlCtfSource *source, TlLoad *load)
{
    source->program_bits = tl_ctf_program_bits_new(source);
    tl_load_set_source(load, "CTF", &source_class, source);
}

void tl_ctf_describe(const TlCtfSource *source, const char *root, TlCtfCounts counts, TlLoad *load)
{
    tl_ctf_report_properties(source, counts, tl_load_report(load));
    set_system_clock(source, load);
    g_autofree char *title =
        tl_ctf_title(root, tl_ctf_schema_setting(source->schemas->pdata[0], "trace_name"));
    tl_load_set_title(load, title);
}

bool tl_ctf_load_traces(TlLoad *load, const TlInput *input, GError **error)
{
    TlCtfSource *source = tl_ctf_source_new(input->options);
    TlProgress *progress = tl_load_progress(load);
    tl_ctf_hand_over(source, load);

    g_autofree char *root = tl_ctf_root_of(input);
    tl_progress_begin(progress, "Looking for traces", 0);
    source->folders = tl_ctf_discover(root, !input->file, tl_load_report(load), progress, error);
    if (!source->folders)
        return false;
    if (source->folders->len == 0) {
        g_set_error(error, TL_ERROR, TL_ERROR_FOREIGN, "The folder %s holds no trace.", root);
        return false;
    }

    Loading loading = {.source = source, .load = load};
    if (!read_schemas(&loading, error))
        return false;
    tl_progress_begin(progress, "Finding packets", (uint64_t)source->files->len * TL_CTF_SCAN_STEPS);
    open_files(&loading);
    tl_parallel_for(source->files->len, scan_file, &loading);
    if (!tl_progress_check(progress, error) || !tl_ctf_source_build_streams(source, error))
        return false;
    tl_ctf_describe(source, root,
                    (TlCtfCounts){source->schemas->len, source->files->len, source->packets->len}, load);
    return tl_load_from_cache(load, source->lookup.end) ||
           tl_ctf_index(source, load, &(TlCtfIndexRun){.prescan = input->second_try}, error);
}
