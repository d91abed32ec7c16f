#include "formats/ctf/following/folders.h"

#include "base/error.h"
#include "base/parallel.h"
#include "formats/ctf/loading/load.h"
#include "formats/ctf/metadata/metadata.h"
#include "formats/ctf/producers/producer.h"
#include "formats/ctf/schema/compile.h"

#include <xxhash.h>

#define SETTLED_AFTER_US (2 * TL_CTF_PATIENCE_US)

typedef struct {
    const TlCtfFolder *folder;
    TlCtfMetadata *metadata;
    struct stat status;
    TlCtfSchema *schema;
    bool is_rewritten;
} Reading;

static bool is_in_use(const TlCtfMetadata *metadata)
{
    const GPtrArray *in_use = metadata->in_use;
    return in_use->len > 0 && in_use->pdata[in_use->len - 1] == metadata->schema;
}

static void drop_schema(TlCtfMetadata *metadata)
{
    if (metadata->schema && !is_in_use(metadata))
        tl_ctf_schema_free(metadata->schema);
    metadata->schema = NULL;
}

static void free_metadata(void *data)
{
    TlCtfMetadata *metadata = data;
    drop_schema(metadata);
    g_ptr_array_unref(metadata->in_use);
    g_clear_pointer(&metadata->report, tl_report_free);
    g_clear_error(&metadata->error);
    g_free(metadata);
}

GHashTable *tl_ctf_folders_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_metadata);
}

void tl_ctf_metadata_use(TlCtfMetadata *metadata, const TlCtfUpdate *update)
{
    if (is_in_use(metadata))
        return;
    tl_ctf_history_hold(update->history, metadata->schema, (GDestroyNotify)tl_ctf_schema_free);
    g_ptr_array_add(update->source->schemas, metadata->schema);
    g_ptr_array_add(metadata->in_use, metadata->schema);
    metadata->has_been_used = true;
}

static bool goes_on_from(TlBytes bytes, const TlCtfMetadata *metadata)
{
    size_t size = metadata->text_size;
    return size == 0 || (size <= bytes.size && XXH3_64bits(bytes.data, size) == metadata->text_hash);
}

/* `lttng regenerate metadata` empties the file, and describes the same recording again. */
static bool is_regenerated(const TlCtfMetadata *metadata, const TlCtfSchema *schema)
{
    return metadata->is_packetized && metadata->schema && metadata->schema->identity &&
           (!schema || g_strcmp0(schema->identity, metadata->schema->identity) == 0);
}

static void read_text(size_t number, G_GNUC_UNUSED unsigned worker, void *readings)
{
    Reading *reading = (Reading *)readings + number;
    TlCtfMetadata *metadata = reading->metadata;
    const char *path = reading->folder->metadata_path;
    g_clear_error(&metadata->error);
    g_clear_pointer(&metadata->report, tl_report_free);
    metadata->report = tl_report_new();
    g_autoptr(TlMappedFile) file = tl_mapped_file_open(path, &metadata->error);
    if (!file)
        return;
    TlBytes bytes = tl_mapped_file_bytes(file);
    reading->is_rewritten = !goes_on_from(bytes, metadata);
    reading->schema =
        tl_ctf_read_metadata(bytes, path, reading->folder->stream_paths, metadata->report, &metadata->error);
    guint least_events = 1;
    if (reading->is_rewritten && is_regenerated(metadata, reading->schema)) {
        reading->is_rewritten = false;
        least_events = metadata->schema->event_classes->len;
    }
    if (reading->schema && reading->schema->event_classes->len < least_events)
        g_clear_pointer(&reading->schema, tl_ctf_schema_free);
    if (!reading->schema)
        return;
    tl_ctf_interpret(reading->schema);
    metadata->is_packetized = tl_ctf_metadata_is_packetized(bytes);
    metadata->text_size = bytes.size;
    metadata->text_hash = XXH3_64bits(bytes.data, bytes.size);
}

/* Whether the packets that `earlier` found are packets under `schema` too. */
static bool finds_same_packets(const TlCtfSchema *schema, const TlCtfSchema *earlier)
{
    for (guint i = 0; i < earlier->stream_classes->len; i++) {
        const TlCtfStreamClass *then = earlier->stream_classes->pdata[i];
        const TlCtfStreamClass *now = tl_ctf_schema_stream_class(schema, then->id);
        if (!now || !now->packet_context != !then->packet_context || !now->clock != !then->clock)
            return false;
    }
    return true;
}

/* Whether the events that `earlier` declares mean the same under `schema`, whose text goes on from it. */
static bool only_adds_events(const TlCtfSchema *schema, const TlCtfSchema *earlier)
{
    for (guint i = 0; i < earlier->stream_classes->len; i++) {
        const TlCtfStreamClass *then = earlier->stream_classes->pdata[i];
        const TlCtfStreamClass *now = tl_ctf_schema_stream_class(schema, then->id);
        if (now->has_switches != then->has_switches)
            return false;
    }
    return schema->environment->len == earlier->environment->len &&
           schema->clocks->len == earlier->clocks->len && schema->warnings->len == earlier->warnings->len &&
           schema->has_idle_tasks == earlier->has_idle_tasks;
}

/* A packet may have been indexed with any schema of the folder, so all are compared with the one before. */
static void adopt(const Reading *reading, TlCtfUpdate *update)
{
    TlCtfMetadata *metadata = reading->metadata;
    bool has_both = reading->schema && metadata->schema;
    bool is_another =
        reading->is_rewritten || (has_both && !finds_same_packets(reading->schema, metadata->schema));
    bool differs = has_both && !is_another && !only_adds_events(reading->schema, metadata->schema);
    update->must_start_over |= is_another && metadata->has_been_used;
    metadata->is_closed = false;
    if (is_another || reading->schema)
        drop_schema(metadata);
    if (!reading->schema)
        return;
    metadata->schema = reading->schema;
    tl_ctf_introduce_schema(update->source, metadata->schema, update->load);
    tl_ctf_schema_compile(metadata->schema);
    if (!differs || metadata->in_use->len == 0)
        return;
    for (guint i = 0; i < metadata->in_use->len; i++)
        g_hash_table_insert(update->successors, metadata->in_use->pdata[i], metadata->schema);
    tl_ctf_metadata_use(metadata, update);
    update->must_reread = true;
}

void tl_ctf_metadata_reopen(TlCtfMetadata *metadata, const TlCtfFolder *folder, TlCtfUpdate *update)
{
    Reading reading = {.folder = folder, .metadata = metadata};
    read_text(0, 0, &reading);
    adopt(&reading, update);
    metadata->read_at = update->now;
}

void tl_ctf_folders_forget(GHashTable *folders, GHashTable *needed, GHashTable *schemas)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, folders);
    for (void *value; g_hash_table_iter_next(&iter, NULL, &value);) {
        TlCtfMetadata *metadata = value;
        bool is_needed = g_hash_table_contains(needed, metadata);
        for (guint i = 0; i < metadata->in_use->len; i++)
            is_needed |= g_hash_table_contains(schemas, metadata->in_use->pdata[i]);
        if (is_needed && is_in_use(metadata))
            g_hash_table_add(schemas, metadata->schema);
        if (!is_needed && metadata->schema) {
            drop_schema(metadata);
            g_clear_pointer(&metadata->report, tl_report_free);
            metadata->is_closed = true;
        }
        for (guint i = metadata->in_use->len; i-- > 0;) {
            if (!g_hash_table_contains(schemas, metadata->in_use->pdata[i]))
                g_ptr_array_remove_index(metadata->in_use, i);
        }
    }
}

static bool is_as_it_was(const struct stat *now, const struct stat *then)
{
    return now->st_size == then->st_size && now->st_mtim.tv_sec == then->st_mtim.tv_sec &&
           now->st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

/* Another file at the same path belongs to another chunk or trace. */
static void look_at(GHashTable *folders, const TlCtfFolder *folder, GArray *readings, int64_t now)
{
    Reading reading = {.folder = folder, .metadata = g_hash_table_lookup(folders, folder->metadata_path)};
    if (stat(folder->metadata_path, &reading.status) != 0)
        return;
    bool is_new = !reading.metadata || reading.metadata->status.st_ino != reading.status.st_ino;
    if (is_new) {
        reading.metadata = g_new0(TlCtfMetadata, 1);
        reading.metadata->in_use = g_ptr_array_new();
        g_hash_table_insert(folders, g_strdup(folder->metadata_path), reading.metadata);
    }
    TlCtfMetadata *metadata = reading.metadata;
    if (is_new || !is_as_it_was(&reading.status, &metadata->status)) {
        int64_t written = CLAMP(reading.status.st_mtim.tv_sec, 0, G_MAXUINT32) * G_USEC_PER_SEC +
                          reading.status.st_mtim.tv_nsec / 1000;
        metadata->changed_at = now - (is_new ? MAX(g_get_real_time() - written, 0) : 0);
        metadata->read_at = now;
        metadata->status = reading.status;
        g_array_append_val(readings, reading);
    }
    metadata->is_settled = now - metadata->changed_at > SETTLED_AFTER_US;
    metadata->is_found = true;
}

static void report_faults(const TlCtfMetadata *metadata, TlReport *report)
{
    if (metadata->report)
        tl_report_add_all(report, metadata->report);
    if (metadata->error)
        tl_report_diagnostic(report, TL_SEVERITY_DAMAGE, NULL, TL_NO_OFFSET, "%s", metadata->error->message);
}

/* A text that has long been at fault will stay so, unless it is LTTng's, which comes in packets when they are
 * full. */
static bool is_hopeless(const TlCtfMetadata *metadata, const char *path)
{
    if (metadata->schema || !metadata->error || !metadata->is_settled || metadata->status.st_size == 0)
        return false;
    g_autoptr(TlMappedFile) file = tl_mapped_file_open(path, NULL);
    return !file || !tl_ctf_metadata_is_packetized(tl_mapped_file_bytes(file));
}

static bool sum_up(GHashTable *folders, const TlCtfUpdate *update, GError **error)
{
    const GError *fault = NULL;
    bool has_hope = !update->is_first;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, folders);
    for (void *path, *value; g_hash_table_iter_next(&iter, &path, &value);) {
        TlCtfMetadata *metadata = value;
        if (!metadata->is_found) {
            g_hash_table_iter_remove(&iter);
            continue;
        }
        metadata->is_found = false;
        if (metadata->schema && metadata->schema->draft) {
            g_set_error(error, TL_ERROR, TL_ERROR_LIMIT, "%s is of a draft of CTF, which cannot be followed.",
                        (const char *)path);
            return false;
        }
        if (update->is_last)
            report_faults(metadata, tl_load_report(update->load));
        has_hope = has_hope || !is_hopeless(metadata, path);
        fault = metadata->error;
    }
    if (has_hope || !fault)
        return true;
    g_propagate_error(error, g_error_copy(fault));
    return false;
}

bool tl_ctf_folders_look(GHashTable *folders, const GPtrArray *found, TlCtfUpdate *update, GError **error)
{
    g_autoptr(GArray) readings = g_array_new(false, false, sizeof(Reading));
    for (guint i = 0; i < found->len; i++)
        look_at(folders, found->pdata[i], readings, update->now);
    tl_parallel_for(readings->len, read_text, readings->data);
    for (guint i = 0; i < readings->len; i++)
        adopt(&g_array_index(readings, Reading, i), update);
    return sum_up(folders, update, error);
}
