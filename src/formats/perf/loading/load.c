#include "formats/perf/loading/load.h"

#include "base/error.h"
#include "base/text-order.h"
#include "formats/perf/decoding/decode.h"
#include "formats/perf/decoding/sift.h"
#include "formats/perf/decoding/stack.h"
#include "formats/perf/header/features.h"
#include "formats/perf/header/header.h"
#include "formats/perf/indexing/indexer.h"
#include "formats/perf/roles/roles.h"

TlMappedFile *tl_perf_open_header_file(const TlInput *input, GError **error)
{
    if (input->file)
        return tl_mapped_file_ref(input->file);
    g_autofree char *path = g_build_filename(input->path, "data", NULL);
    return tl_mapped_file_open(path, error);
}

static GPtrArray *list_record_files(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (g_str_has_prefix(name, "data.") &&
            g_ascii_string_to_unsigned(name + strlen("data."), 10, 0, G_MAXUINT, NULL, NULL))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, tl_texts_in_natural_order);
    return paths;
}

static bool add_record_files(TlPerfRecording *recording, const char *folder, TlReport *report, GError **error)
{
    g_autoptr(GPtrArray) paths = list_record_files(folder);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(TlMappedFile) file = tl_mapped_file_open(paths->pdata[i], &problem);
        if (!file)
            tl_report_diagnostic(report, TL_SEVERITY_DAMAGE, NULL, TL_NO_OFFSET, "%s", problem->message);
        else if (!tl_perf_recording_add_part(recording, file, 0, tl_mapped_file_bytes(file).size, false,
                                             error))
            return false;
    }
    return true;
}

static bool open_parts(TlPerfRecording *recording, const TlInput *input, TlLoad *load, GError **error)
{
    TlReport *report = tl_load_report(load);
    g_autoptr(TlMappedFile) file = tl_perf_open_header_file(input, error);
    if (!file || !tl_perf_read_header(recording, file, false, report, error))
        return false;
    if (!input->file && !add_record_files(recording, input->path, report, error))
        return false;
    if (input->file && recording->features[TL_PERF_FEATURE_DIR_FORMAT].data)
        tl_report_diagnostic(
            report, TL_SEVERITY_WARNING, tl_mapped_file_name(file), TL_NO_OFFSET,
            "This is one file of a recording that is a folder; open the folder to see all of it.");

    uint64_t total = 0;
    for (size_t i = 0; i < recording->parts->len; i++) {
        TlPerfPart *part = &g_array_index(recording->parts, TlPerfPart, i);
        if (!input->file)
            tl_load_watch_file(load, part->file);
        part->end = part->begin + tl_load_limit(load, part->end - part->begin);
        total += part->end - part->begin;
    }
    tl_progress_begin_reading(tl_load_progress(load), "Reading events", total);
    return true;
}

static bool check_has_samples(const TlPerfRecording *recording, GError **error)
{
    const char *name = tl_perf_recording_name(recording);
    if (recording->is_stat)
        g_set_error(error, TL_ERROR, TL_ERROR_FOREIGN,
                    "%s was written by `perf stat record` and has totals but no samples; `perf stat report` "
                    "shows them.",
                    name);
    else if (recording->attrs.all->len == 0)
        g_set_error(error, TL_ERROR, TL_ERROR_MALFORMED, "%s is a perf.data stream that describes no events.",
                    name);
    return !recording->is_stat && recording->attrs.all->len > 0;
}

static void add_event_types(TlPerfRecording *recording, TlLoad *load)
{
    uint64_t recorded = 0;
    uint64_t recorded_by_dummies = 0;
    for (size_t i = 0; i < recording->attrs.all->len; i++) {
        TlPerfAttr *attr = tl_perf_attrs_get(&recording->attrs, i);
        attr->event_type = tl_load_add_type(load, &(TlEventType){.name = attr->name,
                                                                 .kind = TL_KIND_EVENT,
                                                                 .sampling = tl_perf_attr_sampling(attr),
                                                                 .former_name = attr->former_name});
        *(tl_perf_attr_is_dummy(attr) ? &recorded_by_dummies : &recorded) |= attr->sample_type;
    }
    recording->timed = (recorded ? recorded : recorded_by_dummies) & TL_PERF_SAMPLE_TIME;
    if (!recording->timed)
        tl_load_set_untimed(load);
    if ((recorded ? recorded : recorded_by_dummies) & TL_PERF_SAMPLE_CPU)
        tl_load_set_has_cpus(load);
}

bool tl_perf_describe(TlPerfRecording *recording, TlLoad *load, GError **error)
{
    tl_perf_apply_features(recording, load);
    if (!check_has_samples(recording, error))
        return false;
    add_event_types(recording, load);
    tl_perf_describe_features(recording, load);
    tl_perf_add_build_ids(recording, recording->features[TL_PERF_FEATURE_BUILD_ID], tl_load_report(load));
    return true;
}

static void free_source(void *source)
{
    tl_perf_recording_unref(source);
}

static bool lacks_symbols(void *source)
{
    return tl_symbols_are_missing(((TlPerfRecording *)source)->symbols);
}

static bool fetch_symbols(void *source, TlProgress *progress, GError **error)
{
    return tl_symbols_fetch(((TlPerfRecording *)source)->symbols, progress, error);
}

static void report_late(void *source, TlReport *report)
{
    tl_symbols_report(((TlPerfRecording *)source)->symbols, report);
}

static void save(void *source, TlPack *pack)
{
    const TlPerfRecording *recording = source;
    tl_pack_number(pack, recording->parts->len);
    tl_pack_number(pack, recording->described_until);
    tl_perf_table_save(&recording->members, pack);
    tl_perf_table_save(&recording->deferred_chains, pack);
    tl_symbols_save(recording->symbols, pack);
}

static void restore(void *source, TlReader *reader)
{
    TlPerfRecording *recording = source;
    uint64_t n_parts = tl_unpack_number(reader);
    reader->overrun |= n_parts != recording->parts->len;
    /* A pipe that describes events long after its start has to be walked to its end. */
    reader->overrun |= tl_unpack_number(reader) != recording->described_until;
    tl_perf_table_restore(&recording->members, reader);
    tl_perf_table_restore(&recording->deferred_chains, reader);
    tl_symbols_restore(recording->symbols, reader);
}

static const TlSourceClass source_class = {
    .decode = tl_perf_decode,
    .free = free_source,
    .scratch_new = tl_perf_scratch_new,
    .scratch_free = tl_perf_scratch_free,
    .label_track = tl_perf_label_track,
    .prefetch = tl_perf_prefetch,
    .mark_types_with_field = tl_perf_mark_types_with_field,
    .report_late = report_late,
    .lacks_symbols = lacks_symbols,
    .fetch_symbols = fetch_symbols,
    .read_integer = tl_perf_read_integer,
    .hash_stack = tl_perf_hash_stack,
    .read_weight = tl_perf_read_weight,
    .save = save,
    .restore = restore,
    .meaning = &tl_perf_meaning_class,
    .sieve = &tl_perf_sieve_class,
};

void tl_perf_set_source(TlLoad *load, TlPerfRecording *recording)
{
    tl_load_set_source(load, "perf.data", &source_class, recording);
}

TlSymbols *tl_perf_new_symbols(const TlInput *input)
{
    g_autofree char *kcore_dir = input->file ? NULL : g_build_filename(input->path, "kcore_dir", NULL);
    g_autofree char *header = g_build_filename(input->path, input->file ? NULL : "data", NULL);
    return tl_symbols_new(&(TlSymbolOptions){.symfs = input->options->symfs,
                                             .kallsyms = input->options->kallsyms,
                                             .kcore_dir = kcore_dir,
                                             .recording = header,
                                             .no_inline = input->options->no_inline});
}

/* A pipe and a file of simpleperf describe their events in records. perf puts those first. */
static bool read_descriptions(const TlPerfRecording *recording, TlPerfWalk *walk, bool second_try,
                              GError **error)
{
    bool is_read = true;
    if (recording->producer == TL_PERF_BY_SIMPLEPERF || (recording->is_pipe && second_try))
        is_read = tl_perf_walk_ahead(walk, error);
    else if (recording->is_pipe)
        is_read = tl_perf_walk_start(walk, error);
    tl_perf_walk_seal(walk);
    return is_read;
}

bool tl_perf_load(TlLoad *load, const TlInput *input, GError **error)
{
    TlPerfRecording *recording = tl_perf_recording_new(tl_perf_new_symbols(input));
    tl_perf_set_source(load, recording);
    if (!open_parts(recording, input, load, error))
        return false;

    g_autoptr(TlPerfWalk) walk = tl_perf_walk_new(recording, tl_load_report(load), tl_load_progress(load));
    if (!read_descriptions(recording, walk, input->second_try, error))
        return false;
    if (!tl_perf_describe(recording, load, error))
        return false;
    /* Only the walk decompresses the records. */
    if (tl_load_from_cache(load, TL_LOCATOR_MAX))
        return !recording->features[TL_PERF_FEATURE_COMPRESSED].data || tl_perf_walk_start(walk, error);
    if (!tl_perf_walk_start(walk, error))
        return false;
    g_autoptr(TlPerfIndexer) indexer = tl_perf_indexer_new(recording);
    tl_perf_indexer_run(indexer, walk, load, !input->second_try);
    tl_perf_indexer_report(indexer, load, true);
    return tl_perf_walk_finish(walk, error);
}
