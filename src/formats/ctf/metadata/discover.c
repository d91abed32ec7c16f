#include "formats/ctf/metadata/discover.h"

#include "base/text-order.h"
#include "base/text.h"
#include "base/unreadable.h"
#include "formats/ctf/metadata/metadata.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

typedef struct {
    GPtrArray *found;
    GHashTable *visited; /* "DEVICE:INODE", so that links cannot make a loop or a duplicate */
    GQueue waiting;
} Search;

/* A file that is empty or unreadable is taken for CTF's, so that the user hears what is wrong with it. */
bool tl_ctf_is_trace_folder(const char *path)
{
    g_autofree char *metadata = g_build_filename(path, TL_CTF_METADATA_NAME, NULL);
    if (!g_file_test(metadata, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autoptr(TlMappedFile) file = tl_mapped_file_open(metadata, NULL);
    return !file || tl_mapped_file_bytes(file).size == 0 || tl_ctf_is_metadata(tl_mapped_file_bytes(file));
}

static void free_folder(void *data)
{
    TlCtfFolder *folder = data;
    g_free(folder->metadata_path);
    g_ptr_array_unref(folder->stream_paths);
    g_free(folder);
}

static int compare_folders(const void *left, const void *right)
{
    return tl_text_compare_natural((*(TlCtfFolder *const *)left)->metadata_path,
                                   (*(TlCtfFolder *const *)right)->metadata_path);
}

static void enqueue(Search *search, const char *path, const struct stat *status)
{
    if (g_hash_table_add(search->visited,
                         g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino)))
        g_queue_push_tail(&search->waiting, g_strdup(path));
}

static TlCtfFolder *add_folder(Search *search, const char *path)
{
    TlCtfFolder *folder = g_new(TlCtfFolder, 1);
    folder->metadata_path = g_build_filename(path, TL_CTF_METADATA_NAME, NULL);
    folder->stream_paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(search->found, folder);
    return folder;
}

/* LTTng keeps a chunk under a hidden name until its rotation is complete. */
static bool is_hidden(const char *name)
{
    return name[0] == '.' && !g_str_equal(name, ".tmp_old_chunk");
}

/* Sets errno if it fails. */
static bool visit(Search *search, const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    TlCtfFolder *folder = tl_ctf_is_trace_folder(path) ? add_folder(search, path) : NULL;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (is_hidden(entry->d_name) || (!folder && entry->d_type == DT_REG))
            continue;
        g_autofree char *child = g_build_filename(path, entry->d_name, NULL);
        struct stat status;
        if (stat(child, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            enqueue(search, child, &status);
        else if (folder && S_ISREG(status.st_mode) && status.st_size > 0 &&
                 !g_str_equal(entry->d_name, TL_CTF_METADATA_NAME))
            g_ptr_array_add(folder->stream_paths, g_steal_pointer(&child));
    }
    closedir(directory);
    if (folder)
        g_ptr_array_sort(folder->stream_paths, tl_texts_in_natural_order);
    return true;
}

GPtrArray *tl_ctf_discover(const char *root, bool descend, TlReport *report, TlProgress *progress,
                           GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(free_folder);
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {found, visited, G_QUEUE_INIT};
    struct stat status;
    if (stat(root, &status) == 0)
        enqueue(&search, root, &status);
    g_free(g_queue_pop_head(&search.waiting));
    if (!visit(&search, root)) {
        tl_error_set_unreadable(error, root, errno);
        return NULL;
    }
    g_autoptr(GError) first_refusal = NULL;
    while (!g_queue_is_empty(&search.waiting)) {
        g_autofree char *path = g_queue_pop_head(&search.waiting);
        if (!descend || tl_progress_is_cancelled(progress) || visit(&search, path))
            continue;
        int code = errno;
        tl_report_diagnostic(report, TL_SEVERITY_WARNING, path, TL_NO_OFFSET,
                             "The folder was not searched for traces: %s.", g_strerror(code));
        if (!first_refusal)
            tl_error_set_unreadable(&first_refusal, path, code);
    }
    if (found->len == 0 && first_refusal) {
        g_propagate_error(error, g_steal_pointer(&first_refusal));
        return NULL;
    }
    g_ptr_array_sort(found, compare_folders);
    return tl_progress_check(progress, error) ? g_steal_pointer(&found) : NULL;
}
