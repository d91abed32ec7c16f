#include "base/mapped-file.h"

#include "base/error.h"
#include "base/sanitizer.h"
#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIPE_CHUNK ((size_t)1 << 20)
#define CANCEL_CHECK_MS 50

struct TlMappedFile {
    TlBytes bytes;
    char *name;
};

/* Reading there is a fault of ours, though the page is mapped. */
static size_t rest_of_last_page(TlBytes bytes)
{
    return -bytes.size % (size_t)sysconf(_SC_PAGESIZE);
}

static TlMappedFile *fail(const char *name, GError **error)
{
    int code = errno;
    if (code == ENOENT)
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s does not exist.", name);
    else
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s cannot be read: %s.", name, g_strerror(code));
    return NULL;
}

TlMappedFile *tl_mapped_file_from_descriptor(int descriptor, const char *name, GError **error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail(name, error);
    if (!S_ISREG(status.st_mode)) {
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s is not a regular file.", name);
        return NULL;
    }

    TlBytes bytes = {(const uint8_t *)"", (size_t)status.st_size};
    if (bytes.size > 0) {
        void *mapped = mmap(NULL, bytes.size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (mapped == MAP_FAILED)
            return fail(name, error);
        bytes.data = mapped;
        TL_FORBID_MEMORY(bytes.data + bytes.size, rest_of_last_page(bytes));
    }
    TlMappedFile *file = g_atomic_rc_box_new(TlMappedFile);
    *file = (TlMappedFile){bytes, g_strdup(name)};
    return file;
}

TlMappedFile *tl_mapped_file_open(const char *path, GError **error)
{
    /* Merely opening a device can have effects, so look first. */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s is not a regular file.", path);
        return NULL;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return fail(path, error);
    TlMappedFile *file = tl_mapped_file_from_descriptor(descriptor, path, error);
    close(descriptor);
    return file;
}

static TlMappedFile *read_to_end(int descriptor, const char *name, TlProgress *progress, GError **error)
{
    g_autoptr(TlSpool) spool = tl_spool_new(name, error);
    if (!spool)
        return NULL;
    g_autofree uint8_t *chunk = g_malloc(PIPE_CHUNK);
    tl_progress_begin(progress, "Reading the input", 0);
    while (tl_progress_check(progress, error)) {
        struct pollfd waiting = {.fd = descriptor, .events = POLLIN};
        if (poll(&waiting, 1, CANCEL_CHECK_MS) <= 0)
            continue;
        ssize_t size = read(descriptor, chunk, PIPE_CHUNK);
        if (size == 0)
            return tl_spool_map(spool, error);
        if (size < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (size < 0)
            return fail(name, error);
        if (!tl_spool_append(spool, chunk, (size_t)size, error))
            return NULL;
        tl_progress_advance(progress, (uint64_t)size);
    }
    return NULL;
}

static TlMappedFile *open_standard_input(TlProgress *progress, GError **error)
{
    const char *name = "Standard input";
    if (isatty(STDIN_FILENO)) {
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s is a terminal, not a trace.", name);
        return NULL;
    }
    struct stat status;
    if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0)
        return tl_mapped_file_from_descriptor(STDIN_FILENO, name, error);
    return read_to_end(STDIN_FILENO, name, progress, error);
}

TlMappedFile *tl_mapped_file_open_input(const char *path, TlProgress *progress, GError **error)
{
    if (g_str_equal(path, "-"))
        return open_standard_input(progress, error);

    struct stat status;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return tl_mapped_file_open(path, error);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail(path, error);
    TlMappedFile *file = read_to_end(descriptor, path, progress, error);
    close(descriptor);
    return file;
}

TlMappedFile *tl_mapped_file_ref(TlMappedFile *file)
{
    return g_atomic_rc_box_acquire(file);
}

static void clear_file(void *data)
{
    TlMappedFile *file = data;
    TL_ALLOW_MEMORY(file->bytes.data + file->bytes.size, rest_of_last_page(file->bytes));
    if (file->bytes.size > 0)
        munmap((void *)file->bytes.data, file->bytes.size);
    g_free(file->name);
}

void tl_mapped_file_unref(TlMappedFile *file)
{
    g_atomic_rc_box_release_full(file, clear_file);
}

TlBytes tl_mapped_file_bytes(const TlMappedFile *file)
{
    return file->bytes;
}

const char *tl_mapped_file_name(const TlMappedFile *file)
{
    return file->name;
}

void tl_mapped_file_will_read(const TlMappedFile *file, uint64_t offset, uint64_t size)
{
    uint64_t lead = offset % (uint64_t)sysconf(_SC_PAGESIZE);
    TlBytes range = tl_bytes_clip(file->bytes, offset - lead, size + lead);
    if (range.size == 0)
        return;
#ifdef MADV_POPULATE_READ
    if (madvise((void *)range.data, range.size, MADV_POPULATE_READ) == 0)
        return;
#endif
    madvise((void *)range.data, range.size, MADV_WILLNEED);
}
