#include "base/spool.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct TlSpool {
    int descriptor;
    char *name;
};

static int create_in(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "tracelane-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

static void fail(const char *name, GError **error)
{
    g_set_error(error, TL_ERROR, TL_ERROR_IO,
                "%s needs a temporary file, which cannot be written: %s. Set TMPDIR to a folder with room.",
                name, g_strerror(errno));
}

TlSpool *tl_spool_new(const char *name, GError **error)
{
    /* /tmp is often held in memory, and a spool may be larger than that. */
    int descriptor = g_getenv("TMPDIR") ? -1 : create_in("/var/tmp");
    if (descriptor < 0)
        descriptor = create_in(g_get_tmp_dir());
    if (descriptor < 0) {
        fail(name, error);
        return NULL;
    }
    TlSpool *spool = g_new(TlSpool, 1);
    *spool = (TlSpool){descriptor, g_strdup(name)};
    return spool;
}

void tl_spool_free(TlSpool *spool)
{
    close(spool->descriptor);
    g_free(spool->name);
    g_free(spool);
}

bool tl_spool_append(TlSpool *spool, const void *data, size_t size, GError **error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(spool->descriptor, (const uint8_t *)data + done, size - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno != EINTR) {
            fail(spool->name, error);
            return false;
        }
    }
    return true;
}

TlMappedFile *tl_spool_map(TlSpool *spool, GError **error)
{
    return tl_mapped_file_from_descriptor(spool->descriptor, spool->name, error);
}
