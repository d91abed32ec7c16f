#include "base/spool.h"

#include "base/disk.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct TlSpool {
    int descriptor;
    char *name;
    uint64_t size;
};

void tl_spool_set_error(const char *name, int code, GError **error)
{
    g_set_error(
        error, TL_ERROR, TL_ERROR_IO,
        "%s needs a temporary file, which cannot be written: %s. Set XDG_CACHE_HOME to a folder with room.",
        name, g_strerror(code));
}

TlSpool *tl_spool_new(const char *name, GError **error)
{
    int descriptor = tl_disk_open_nameless(0);
    if (descriptor < 0) {
        tl_spool_set_error(name, errno, error);
        return NULL;
    }
    TlSpool *spool = g_new(TlSpool, 1);
    *spool = (TlSpool){descriptor, g_strdup(name), 0};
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
    if (!tl_disk_has_room(spool->descriptor, size) ||
        !tl_disk_write(spool->descriptor, spool->size, data, size)) {
        tl_spool_set_error(spool->name, errno, error);
        return false;
    }
    spool->size += size;
    return true;
}

void tl_spool_discard(TlSpool *spool, uint64_t begin, uint64_t end)
{
    if (begin < end)
        fallocate(spool->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)begin,
                  (off_t)(end - begin));
}

TlMappedFile *tl_spool_map(TlSpool *spool, GError **error)
{
    return tl_mapped_file_from_descriptor(spool->descriptor, spool->name, error);
}
