#include "view/view-memory.h"

#include <sys/stat.h>

/* NULL for traces that cannot be told again, such as standard input. A new recording under an old name gets a
 * path of its own. */
static char *path_for(const GPtrArray *traces)
{
    g_autoptr(GString) identity = g_string_new(NULL);
    for (guint i = 0; i < traces->len; i++) {
        const TlTrace *trace = traces->pdata[i];
        g_autofree char *path = g_str_equal(trace->path, "-") ? NULL : realpath(trace->path, NULL);
        struct stat status;
        if (!path || stat(path, &status) != 0 || S_ISFIFO(status.st_mode))
            return NULL;
        g_string_append_printf(identity, "%s\n%" G_GINT64_FORMAT "\n", path, trace->begin);
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, identity->str, -1);
    g_autofree char *name = g_strconcat(digest, ".json", NULL);
    return g_build_filename(g_get_user_data_dir(), "tracelane", "views", name, NULL);
}

TlViewFile *tl_view_memory_recall(const GPtrArray *traces, GError **error)
{
    g_autofree char *path = path_for(traces);
    return path && g_file_test(path, G_FILE_TEST_EXISTS) ? tl_view_file_read(path, error) : NULL;
}

bool tl_view_memory_keep(const GPtrArray *traces, const TlViewFile *file, GError **error)
{
    g_autofree char *path = path_for(traces);
    if (!path)
        return true;
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return tl_view_file_write(file, ((const TlTrace *)traces->pdata[0])->begin, path, error);
}
