#include "base/atomic-file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct TlAtomicFile {
    TlOpenOutput output;
    char *path;
    char *target;    /* `path` with its links resolved */
    char *temporary; /* NULL while it has no name, when writing directly, and once committed */
    char *nameless;  /* the way to a file without a name, or NULL */
};

/* Such a file leaves nothing behind even if the program is killed. Not every file system has them. */
static bool open_nameless(TlAtomicFile *file, const char *folder)
{
    int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", descriptor);
    if (access(link, F_OK) != 0) {
        close(descriptor);
        return false;
    }
    file->output.descriptor = descriptor;
    file->nameless = g_steal_pointer(&link);
    return true;
}

/* A link cannot replace a file, so it takes a temporary name first. */
static bool give_name(TlAtomicFile *file)
{
    g_autofree char *folder = g_path_get_dirname(file->target);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *temporary = g_strconcat(folder, "/.tracelane-", unique, NULL);
    if (linkat(AT_FDCWD, file->nameless, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) != 0)
        return false;
    g_clear_pointer(&file->nameless, g_free);
    file->temporary = g_steal_pointer(&temporary);
    return true;
}

static bool open_temporary(TlAtomicFile *file)
{
    char *resolved = realpath(file->path, NULL);
    file->target = g_strdup(resolved ? resolved : file->path);
    free(resolved);

    g_autofree char *folder = g_path_get_dirname(file->target);
    if (open_nameless(file, folder))
        return true;
    g_autofree char *temporary = g_build_filename(folder, ".tracelane-XXXXXX", NULL);
    file->output.descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (file->output.descriptor < 0)
        return false;
    file->temporary = g_steal_pointer(&temporary);
    return true;
}

/* Sets errno on failure. */
static bool open_output(TlAtomicFile *file)
{
    struct stat earlier;
    if (stat(file->path, &earlier) != 0)
        return errno == ENOENT && open_temporary(file);
    if (!S_ISREG(earlier.st_mode)) {
        file->output.descriptor = open(file->path, O_WRONLY | O_CLOEXEC);
        return file->output.descriptor >= 0;
    }
    if (access(file->path, W_OK) != 0 || !open_temporary(file))
        return false;
    /* Some file systems have no permissions to keep. */
    (void)fchmod(file->output.descriptor, earlier.st_mode & 0777);
    return true;
}

TlAtomicFile *tl_atomic_file_new(const char *path, GError **error)
{
    TlAtomicFile *file = g_new0(TlAtomicFile, 1);
    file->path = g_strdup(path);
    file->output = (TlOpenOutput){-1, file->path};
    if (open_output(file))
        return file;
    tl_output_fail(&file->output, error);
    tl_atomic_file_free(file);
    return NULL;
}

void tl_atomic_file_free(TlAtomicFile *file)
{
    if (file->output.descriptor >= 0)
        close(file->output.descriptor);
    if (file->temporary)
        unlink(file->temporary);
    g_free(file->temporary);
    g_free(file->nameless);
    g_free(file->target);
    g_free(file->path);
    g_free(file);
}

TlSink tl_atomic_file_sink(TlAtomicFile *file)
{
    return tl_sink_for_output(&file->output);
}

bool tl_atomic_file_commit(TlAtomicFile *file, GError **error)
{
    if (!file->temporary && !file->nameless)
        return true;
    if (fsync(file->output.descriptor) != 0 || (file->nameless && !give_name(file)) ||
        rename(file->temporary, file->target) != 0)
        return tl_output_fail(&file->output, error);
    g_clear_pointer(&file->temporary, g_free);
    return true;
}
