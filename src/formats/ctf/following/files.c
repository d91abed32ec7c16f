#include "formats/ctf/following/files.h"

#include "base/many-files.h"
#include "base/parallel.h"

#include <xxhash.h>

/* A look misses a file that moves meanwhile. */
#define MISSES_UNTIL_GONE 3

/* They hold the first packet's identity and time. */
#define HEAD_BYTES 256

static guint hash_inode(const void *status)
{
    return (guint)((const struct stat *)status)->st_ino;
}

static gboolean is_same_inode(const void *left_data, const void *right_data)
{
    const struct stat *left = left_data;
    const struct stat *right = right_data;
    return left->st_ino == right->st_ino && left->st_dev == right->st_dev;
}

static void free_file(TlCtfWatchedFile *file)
{
    tl_ctf_file_clear(&file->scan);
    g_clear_pointer(&file->damage, tl_report_free);
    g_clear_pointer(&file->stand_in, tl_mapped_file_unref);
    g_clear_pointer(&file->resync, tl_ctf_resync_free);
    g_clear_pointer(&file->gaps, g_array_unref);
    g_free(file->path);
    g_free(file);
}

void tl_ctf_files_init(TlCtfWatchedFiles *files)
{
    *files = (TlCtfWatchedFiles){.all = g_ptr_array_new(),
                                 .by_inode = g_hash_table_new(hash_inode, is_same_inode)};
}

void tl_ctf_files_clear(TlCtfWatchedFiles *files)
{
    for (guint i = 0; i < files->all->len; i++)
        free_file(files->all->pdata[i]);
    g_ptr_array_unref(files->all);
    g_hash_table_unref(files->by_inode);
}

static bool has_same_time(const struct stat *now, const struct stat *then)
{
    return now->st_mtim.tv_sec == then->st_mtim.tv_sec && now->st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

/* A write shows in a file's time just before it shows in its size, so that alone must be seen twice. */
static bool is_overwritten(TlCtfWatchedFile *file, const struct stat *now)
{
    const struct stat *then = &file->status;
    bool was_touched = file->was_touched;
    file->was_touched = now->st_size == then->st_size && !has_same_time(now, then);
    if (now->st_size == then->st_size)
        return was_touched && file->was_touched;
    return tl_mapped_file_change(file->scan.mapping) >= TL_FILE_OVERWRITTEN || now->st_size < then->st_size;
}

static void set_path(TlCtfWatchedFile *file, const char *path)
{
    g_free(file->path);
    file->scan.path = file->path = g_strdup(path);
}

static uint64_t hash_head(const TlMappedFile *mapping, size_t size)
{
    TlBytes head = tl_bytes_clip(tl_mapped_file_bytes(mapping), 0, size);
    return XXH3_64bits(head.data, head.size);
}

bool tl_ctf_file_is_reused(const TlCtfWatchedFile *file)
{
    return hash_head(file->scan.mapping, file->head_size) != file->head_hash;
}

/* Takes `mapping`. */
static void set_mapping(TlCtfWatchedFile *file, TlMappedFile *mapping, const TlCtfUpdate *update)
{
    g_clear_pointer(&file->scan.mapping, tl_mapped_file_unref);
    file->scan.mapping = mapping;
    file->status = *tl_mapped_file_status(mapping);
    file->grown_at = update->now;
    set_path(file, tl_mapped_file_name(mapping));
    if (file->head_size == HEAD_BYTES || (file->head_size > 0 && tl_ctf_file_is_reused(file)))
        return;
    file->head_size = MIN(tl_mapped_file_bytes(mapping).size, HEAD_BYTES);
    file->head_hash = hash_head(mapping, file->head_size);
}

/* It may have been emptied meanwhile or, if it was closed and deleted, another file may have got its inode.
 */
static void reopen(TlCtfWatchedFiles *files, TlCtfWatchedFile *file, const char *path,
                   const TlCtfUpdate *update)
{
    g_autoptr(TlMappedFile) mapping = tl_mapped_file_open(path, NULL);
    if (!mapping || !is_same_inode(tl_mapped_file_status(mapping), &file->status))
        return;
    if (tl_mapped_file_status(mapping)->st_size < file->status.st_size ||
        hash_head(mapping, file->head_size) != file->head_hash) {
        files->has_reused_any = true;
        file->scan.scan_from = file->fruitless_size = file->head_size = 0;
        file->feed = NULL;
        /* The file before it in a ring is complete by the next look. */
        file->appeared_at = update->now - (file->is_in_ring ? TL_CTF_PATIENCE_US : 0);
    }
    set_mapping(file, g_steal_pointer(&mapping), update);
}

static void look_again(TlCtfWatchedFiles *files, TlCtfWatchedFile *file, const char *path,
                       const struct stat *status, TlCtfUpdate *update)
{
    bool is_written = status->st_size != file->status.st_size || !has_same_time(status, &file->status);
    bool lends_bytes = !file->is_in_ring && (file->scan.scan_from > 0 || file->resync);
    if (!file->scan.mapping && !is_written) {
        set_path(file, path);
    } else if (!file->scan.mapping ||
               (!lends_bytes && (status->st_size < file->status.st_size || tl_ctf_file_is_reused(file)))) {
        reopen(files, file, path, update);
    } else if (lends_bytes && is_overwritten(file, status)) {
        update->must_start_over = true;
    } else if (status->st_size != file->status.st_size || !g_str_equal(path, file->path)) {
        TlMappedFile *grown = tl_mapped_file_regrow(file->scan.mapping, path, status);
        if (grown)
            set_mapping(file, grown, update);
    }
}

/* Where a file was found. */
typedef struct {
    TlCtfMetadata *metadata;
    unsigned rank;
} Finding;

/* A file that cannot be opened may have moved just now. */
static void add_file(TlCtfWatchedFiles *files, const TlOpening *opening, Finding finding,
                     const TlCtfUpdate *update)
{
    g_autoptr(GError) error = opening->error;
    g_autoptr(TlMappedFile) mapping = opening->file;
    if (error && update->is_last)
        tl_report_diagnostic(tl_load_report(update->load), TL_SEVERITY_DAMAGE, NULL, TL_NO_OFFSET, "%s",
                             error->message);
    if (!mapping || g_hash_table_contains(files->by_inode, tl_mapped_file_status(mapping)))
        return;
    TlCtfWatchedFile *file = g_new0(TlCtfWatchedFile, 1);
    set_mapping(file, g_steal_pointer(&mapping), update);
    file->scan.packets = g_array_new(false, false, sizeof(TlCtfPacket));
    file->metadata = finding.metadata;
    file->rank = finding.rank;
    file->appeared_at = update->is_first_look ? 0 : update->now;
    g_ptr_array_add(files->all, file);
    g_hash_table_insert(files->by_inode, &file->status, file);
}

static void map_files(TlCtfWatchedFiles *files, const GPtrArray *found, GHashTable *folders,
                      TlCtfUpdate *update)
{
    g_autoptr(GArray) openings = g_array_new(false, false, sizeof(TlOpening));
    g_autoptr(GArray) findings = g_array_new(false, false, sizeof(Finding));
    unsigned rank = 0;
    for (guint i = 0; i < found->len; i++) {
        const TlCtfFolder *folder = found->pdata[i];
        TlCtfMetadata *metadata = g_hash_table_lookup(folders, folder->metadata_path);
        for (guint j = 0; metadata && j < folder->stream_paths->len; j++, rank++) {
            const char *path = folder->stream_paths->pdata[j];
            struct stat status;
            if (stat(path, &status) != 0)
                continue;
            TlCtfWatchedFile *file = g_hash_table_lookup(files->by_inode, &status);
            if (!file) {
                g_array_append_vals(openings, &(TlOpening){.path = path}, 1);
                g_array_append_vals(findings, &(Finding){metadata, rank}, 1);
            } else if (!file->metadata) {
                file->metadata = metadata;
                file->rank = rank;
                look_again(files, file, path, &status, update);
            }
            if (metadata->is_closed && (!file || tl_ctf_file_is_busy(file)))
                tl_ctf_metadata_reopen(metadata, folder, update);
        }
    }
    files->n_found = rank;
    tl_open_many_files((TlOpening *)openings->data, openings->len, tl_load_progress(update->load));
    for (guint i = 0; i < openings->len; i++)
        add_file(files, &g_array_index(openings, TlOpening, i), g_array_index(findings, Finding, i), update);
}

/* With --tracefile-size, LTTng names its files CHANNEL_CPU_NUMBER. Nothing tells whether it will reuse them.
 */
static bool may_be_in_ring(const TlCtfFile *file)
{
    const TlCtfPacket *packet = &g_array_index(file->packets, TlCtfPacket, 0);
    const char *number = strrchr(file->path, '_');
    if (!number || packet->is_bare || !g_ascii_string_to_unsigned(number + 1, 10, 0, G_MAXUINT64, NULL, NULL))
        return false;
    g_autofree char *stem = g_strndup(file->path, (size_t)(number - file->path));
    g_autofree char *cpu = g_strdup_printf("_%" G_GINT64_FORMAT, packet->cpu);
    return g_str_has_suffix(stem, cpu);
}

static void scan_file(size_t number, G_GNUC_UNUSED unsigned worker, void *files)
{
    TlCtfWatchedFile *file = ((const GPtrArray *)files)->pdata[number];
    file->damage = tl_report_new();
    tl_ctf_find_packets(&file->scan, 1, file->damage, NULL);
    file->is_in_ring = file->is_in_ring || (file->scan.packets->len > 0 && may_be_in_ring(&file->scan));
    if (file->is_in_ring && !file->stand_in)
        file->stand_in = tl_mapped_file_from_bundle(file->scan.mapping, 0, file->path, &file->status);
    bool is_reused = file->stand_in && tl_ctf_file_is_reused(file);
    if (is_reused)
        g_array_set_size(file->scan.packets, 0);
    file->fruitless_size = file->scan.packets->len ? 0 : tl_mapped_file_bytes(file->scan.mapping).size;
    if (is_reused || !tl_report_has_damage(file->damage))
        g_clear_pointer(&file->damage, tl_report_free);
}

/* The packets that were waiting when a file was deleted are still in its mapping. */
static TlCtfMetadata *metadata_beside(const TlCtfWatchedFile *file, GHashTable *folders)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *path = g_build_filename(folder, TL_CTF_METADATA_NAME, NULL);
    return g_hash_table_lookup(folders, path);
}

void tl_ctf_files_look(TlCtfWatchedFiles *files, const GPtrArray *found, GHashTable *folders,
                       TlCtfUpdate *update)
{
    for (guint i = 0; i < files->all->len; i++) {
        TlCtfWatchedFile *file = files->all->pdata[i];
        file->metadata = NULL;
        g_array_set_size(file->scan.packets, 0);
        g_clear_pointer(&file->damage, tl_report_free);
    }
    map_files(files, found, folders, update);

    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    bool lacks_any = false;
    for (guint i = 0; i < files->all->len; i++) {
        TlCtfWatchedFile *file = files->all->pdata[i];
        uint64_t size = file->scan.mapping ? tl_mapped_file_bytes(file->scan.mapping).size : 0;
        lacks_any |= !file->metadata;
        file->missed = file->metadata ? 0 : MIN(file->missed + 1, MISSES_UNTIL_GONE);
        if (!file->metadata && tl_ctf_file_is_busy(file))
            file->metadata = metadata_beside(file, folders);
        file->scan.schema = file->metadata ? file->metadata->schema : NULL;
        if (file->metadata && !file->scan.schema && !file->metadata->is_closed && size > 0)
            update->lacks_metadata = true;
        file->scan.is_growing = !update->is_last;
        if (file->scan.schema && file->scan.scan_from < size && file->capture.bits_taken < size * 8 &&
            (size != file->fruitless_size || file->metadata->read_at == update->now || update->is_last))
            g_ptr_array_add(unread, file);
    }
    files->has_lost_any = lacks_any || files->has_reused_any;
    tl_parallel_for(unread->len, scan_file, unread);
}

void tl_ctf_files_forget_gone(TlCtfWatchedFiles *files)
{
    guint kept = 0;
    for (guint i = 0; i < files->all->len; i++) {
        TlCtfWatchedFile *file = files->all->pdata[i];
        if (file->missed < MISSES_UNTIL_GONE || file->scan.packets->len > 0) {
            files->all->pdata[kept++] = file;
            continue;
        }
        g_hash_table_remove(files->by_inode, &file->status);
        free_file(file);
    }
    g_ptr_array_set_size(files->all, (int)kept);
}

bool tl_ctf_file_is_busy(const TlCtfWatchedFile *file)
{
    uint64_t size = file->scan.mapping ? tl_mapped_file_bytes(file->scan.mapping).size : 0;
    return file->scan.scan_from < size && size != file->fruitless_size;
}

void tl_ctf_file_close(TlCtfWatchedFile *file)
{
    if (!file->scan.mapping)
        return;
    g_clear_pointer(&file->stand_in, tl_mapped_file_unref);
    g_clear_pointer(&file->scan.mapping, tl_mapped_file_unref);
    g_array_unref(file->scan.packets);
    file->scan.packets = g_array_new(false, false, sizeof(TlCtfPacket));
}
