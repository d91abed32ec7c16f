#include "model/trace-files.h"

#include "model/trace-private.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool is_same(const struct stat *left, const struct stat *right)
{
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

static bool leads_to(const char *path, const struct stat *wanted)
{
    struct stat status;
    return stat(path, &status) == 0 && is_same(&status, wanted);
}

bool tl_trace_has_file(const TlTrace *trace, const char *path)
{
    struct stat wanted;
    if (stat(path, &wanted) != 0)
        return false;
    const GPtrArray *files = tl_trace_private(trace)->files;
    for (guint i = 0; i < files->len; i++) {
        const struct stat *status = tl_mapped_file_status(files->pdata[i]);
        if (status && is_same(status, &wanted))
            return true;
    }
    return leads_to(g_str_equal(trace->path, "-") ? "/dev/stdin" : trace->path, &wanted);
}

static bool is_one_file(const TlTrace *trace)
{
    return tl_trace_private(trace)->files->len == 1 && !g_file_test(trace->path, G_FILE_TEST_IS_DIR);
}

/* The folder of a file, or NULL if the file before lies in it too. */
static char *new_folder(const GPtrArray *files, guint number)
{
    g_autofree char *folder = g_path_get_dirname(tl_mapped_file_name(files->pdata[number]));
    g_autofree char *before =
        number > 0 ? g_path_get_dirname(tl_mapped_file_name(files->pdata[number - 1])) : NULL;
    return g_strcmp0(folder, before) == 0 ? NULL : g_steal_pointer(&folder);
}

bool tl_trace_has_folder(const TlTrace *trace, const char *path)
{
    const GPtrArray *files = tl_trace_private(trace)->files;
    struct stat wanted;
    if (is_one_file(trace) || stat(path, &wanted) != 0)
        return false;
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *folder = new_folder(files, i);
        if (folder && leads_to(folder, &wanted))
            return true;
    }
    return leads_to(trace->path, &wanted);
}

static void shorten_to_hold(char *folder, const char *other)
{
    size_t length = strlen(folder);
    while (length > 1 && (strncmp(folder, other, length) != 0 || (other[length] && other[length] != '/'))) {
        length = MAX((size_t)(strrchr(folder, '/') - folder), 1);
        folder[length] = '\0';
    }
}

char *tl_trace_location(const TlTrace *trace)
{
    struct stat status;
    if (g_str_equal(trace->path, "-") || stat(trace->path, &status) != 0 || S_ISFIFO(status.st_mode))
        return NULL;
    const GPtrArray *files = tl_trace_private(trace)->files;
    if (is_one_file(trace))
        return realpath(trace->path, NULL);
    char *location = NULL;
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *folder = new_folder(files, i);
        g_autofree char *real = folder ? realpath(folder, NULL) : NULL;
        if (location && real)
            shorten_to_hold(location, real);
        else if (real)
            location = g_steal_pointer(&real);
    }
    return location ? location : realpath(trace->path, NULL);
}

size_t tl_trace_n_files(const TlTrace *trace)
{
    return tl_trace_private(trace)->files->len;
}
