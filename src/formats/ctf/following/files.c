#include "formats/ctf/following/files.h"

#include "base/many-files.h"
#include "base/parallel.h"

/* A look misses a file that moves meanwhile. */
#define MISSES_UNTIL_GONE 3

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
    g_free(file->path);
    g_free(file);
}

void tl_ctf_files_init(TlCtfWatchedFiles *files)
{
    *files = (TlCtfWatchedFiles){.all = g_ptr_array_new(),
                                 .by_inode = g_hash_table_new_full(hash_inode, is_same_inode, g_free, NULL)};
}

void tl_ctf_files_clear(TlCtfWatchedFiles *files)
{
    for (guint i = 0; i < files->all->len; i++)
        free_file(files->all->pdata[i]);
    g_ptr_array_unref(files->all);
    g_hash_table_unref(files->by_inode);
}

/* A write shows in a file's time just before it shows in its size, so that alone must be seen twice. */
static bool is_overwritten(TlCtfWatchedFile *file, const struct stat *now)
{
    const struct stat *then = tl_mapped_file_status(file->scan.mapping);
    bool was_touched = file->was_touched;
    file->was_touched = now->st_size == then->st_size && (now->st_mtim.tv_sec != then->st_mtim.tv_sec ||
                                                          now->st_mtim.tv_nsec != then->st_mtim.tv_nsec);
    if (now->st_size == then->st_size)
        return was_touched && file->was_touched;
    return tl_mapped_file_change(file->scan.mapping) >= TL_FILE_OVERWRITTEN || now->st_size < then->st_size;
}

static void look_again(TlCtfWatchedFile *file, const char *path, const struct stat *status,
                       TlCtfUpdate *update)
{
    if (is_overwritten(file, status)) {
        update->must_start_over = true;
        return;
    }
    if ((size_t)status->st_size == tl_mapped_file_bytes(file->scan.mapping).size &&
        g_str_equal(path, file->path))
        return;
    TlMappedFile *grown = tl_mapped_file_regrow(file->scan.mapping, path, status);
    if (!grown)
        return;
    tl_mapped_file_unref(file->scan.mapping);
    g_free(file->path);
    file->scan.mapping = grown;
    file->scan.path = file->path = g_strdup(path);
}

/* A file that cannot be opened may have moved just now. */
static void add_file(TlCtfWatchedFiles *files, const TlOpening *opening, TlCtfMetadata *metadata,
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
    file->scan.path = file->path = g_strdup(opening->path);
    file->scan.mapping = tl_mapped_file_ref(mapping);
    file->scan.packets = g_array_new(false, false, sizeof(TlCtfPacket));
    file->metadata = metadata;
    file->appeared_at = files->has_looked ? update->now : 0;
    g_ptr_array_add(files->all, file);
    g_hash_table_insert(files->by_inode, g_memdup2(tl_mapped_file_status(mapping), sizeof(struct stat)),
                        file);
}

static void map_files(TlCtfWatchedFiles *files, const GPtrArray *found, GHashTable *folders,
                      TlCtfUpdate *update)
{
    g_autoptr(GArray) openings = g_array_new(false, false, sizeof(TlOpening));
    g_autoptr(GPtrArray) their_metadata = g_ptr_array_new();
    for (guint i = 0; i < found->len; i++) {
        const TlCtfFolder *folder = found->pdata[i];
        TlCtfMetadata *metadata = g_hash_table_lookup(folders, folder->metadata_path);
        for (guint j = 0; metadata && j < folder->stream_paths->len; j++) {
            const char *path = folder->stream_paths->pdata[j];
            struct stat status;
            if (stat(path, &status) != 0)
                continue;
            TlCtfWatchedFile *file = g_hash_table_lookup(files->by_inode, &status);
            if (!file) {
                g_array_append_vals(openings, &(TlOpening){.path = path}, 1);
                g_ptr_array_add(their_metadata, metadata);
            } else if (!file->metadata) {
                file->metadata = metadata;
                look_again(file, path, &status, update);
            }
        }
    }
    tl_open_many_files((TlOpening *)openings->data, openings->len, tl_load_progress(update->load));
    for (guint i = 0; i < openings->len; i++)
        add_file(files, &g_array_index(openings, TlOpening, i), their_metadata->pdata[i], update);
}

static void scan_file(size_t number, G_GNUC_UNUSED unsigned worker, void *files)
{
    TlCtfWatchedFile *file = ((const GPtrArray *)files)->pdata[number];
    file->damage = tl_report_new();
    tl_ctf_find_packets(&file->scan, 1, file->damage, NULL);
    file->fruitless_size = file->scan.packets->len ? 0 : tl_mapped_file_bytes(file->scan.mapping).size;
    if (!tl_report_has_damage(file->damage))
        g_clear_pointer(&file->damage, tl_report_free);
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
    files->has_looked = true;

    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    bool lacks_any = false;
    for (guint i = 0; i < files->all->len; i++) {
        TlCtfWatchedFile *file = files->all->pdata[i];
        uint64_t size = tl_mapped_file_bytes(file->scan.mapping).size;
        lacks_any |= !file->metadata;
        file->missed = file->metadata ? 0 : MIN(file->missed + 1, MISSES_UNTIL_GONE);
        file->scan.schema = file->metadata ? file->metadata->schema : NULL;
        file->scan.is_growing = !update->is_last;
        if (file->scan.schema && file->scan.scan_from < size && file->bits_taken < size * 8 &&
            (size != file->fruitless_size || file->metadata->read_at == update->now || update->is_last))
            g_ptr_array_add(unread, file);
    }
    files->has_lost_any = lacks_any;
    tl_parallel_for(unread->len, scan_file, unread);
}

void tl_ctf_files_forget(TlCtfWatchedFiles *files)
{
    guint kept = 0;
    for (guint i = 0; i < files->all->len; i++) {
        TlCtfWatchedFile *file = files->all->pdata[i];
        if (file->missed < MISSES_UNTIL_GONE) {
            files->all->pdata[kept++] = file;
            continue;
        }
        g_hash_table_remove(files->by_inode, tl_mapped_file_status(file->scan.mapping));
        free_file(file);
    }
    g_ptr_array_set_size(files->all, (int)kept);
}
