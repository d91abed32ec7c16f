#include "base/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* For other programs, and for file systems that copy a block when it is written again. */
#define MOST_LEFT_FREE (UINT64_C(256) << 20)

/* Going beyond `ulimit -f` raises a signal, so it must not be tried. */
static bool is_allowed(uint64_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}

bool tl_disk_has_room(int descriptor, uint64_t size)
{
    struct statvfs disk;
    if (fstatvfs(descriptor, &disk) != 0 || disk.f_blocks == 0)
        return true;
    uint64_t left_free = MIN((uint64_t)disk.f_blocks * disk.f_frsize / 16, MOST_LEFT_FREE);
    if ((uint64_t)disk.f_bavail * disk.f_frsize >= size + left_free)
        return true;
    errno = ENOSPC;
    return false;
}

bool tl_disk_reserve(int descriptor, uint64_t offset, uint64_t size)
{
    if (!is_allowed(offset + size) || !tl_disk_has_room(descriptor, size))
        return false;
    int code = 0;
    while (size > 0 && (code = posix_fallocate(descriptor, (off_t)offset, (off_t)size)) == EINTR) {
    }
    errno = code;
    return code == 0;
}

bool tl_disk_write(int descriptor, uint64_t offset, const void *data, size_t size)
{
    if (!is_allowed(offset + size))
        return false;
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(descriptor, (const uint8_t *)data + done, size - done, (off_t)(offset + done));
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static int open_in(const char *folder, uint64_t size)
{
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        g_autofree char *path = g_build_filename(folder, "tracelane-XXXXXX", NULL);
        descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
        if (descriptor < 0)
            return -1;
        unlink(path);
    }
    if (tl_disk_reserve(descriptor, 0, size))
        return descriptor;
    int code = errno;
    close(descriptor);
    errno = code;
    return -1;
}

int tl_disk_open_nameless(uint64_t size)
{
    /* /tmp comes last because it is often held in memory. */
    const char *folders[] = {g_get_user_cache_dir(), g_getenv("TMPDIR"), "/var/tmp", "/tmp"};
    int descriptor = -1;
    for (size_t i = 0; descriptor < 0 && i < G_N_ELEMENTS(folders); i++) {
        if (folders[i])
            descriptor = open_in(folders[i], size);
    }
    return descriptor;
}
