#include "base/mapped-file.h"

#include "base/error.h"
#include "base/fault-guard.h"
#include "base/parallel.h"
#include "base/read-ahead.h"
#include "base/sanitizer.h"
#include "base/spool.h"
#include "base/unreadable.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define DROP_BYTES ((size_t)16 << 20)
#define PIPE_CHUNK ((size_t)1 << 20)
#define CANCEL_CHECK_MS 50
#define END_SIZE 512
#define LEAST_ROOM ((size_t)1 << 20)

struct TlMappedFile {
    TlBytes bytes;
    char *name;
    TlFaultGuard *guard; /* NULL for an empty file */
    char *path;          /* NULL if it has none */
    struct stat status;
    uint32_t ends_hash;
    TlReadAhead *read_ahead;
    bool is_writable;     /* so that its bytes tell nothing about the file */
    TlMappedFile *bundle; /* if set, the bytes are a copy that lies in this */
    TlMappedFile *lender; /* if set, an earlier state of the file, whose mapping and guard this uses */
    size_t room;          /* mapped after the bytes, for the file to grow into */
};

/* The bytes between the end of the file and the end of its last page. They are mapped, but reading them is a
 * bug. */
static size_t rest_of_last_page(TlBytes bytes)
{
    return -bytes.size % (size_t)sysconf(_SC_PAGESIZE);
}

/* The first and the last bytes tell a file that was appended to from one that was written anew. */
static uint32_t hash_ends(TlBytes bytes)
{
    size_t size = MIN(bytes.size, END_SIZE);
    uint32_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = (hash * 31 + bytes.data[i]) * 31 + bytes.data[bytes.size - size + i];
    return hash;
}

static TlMappedFile *fail(const char *name, GError **error)
{
    tl_error_set_unreadable(error, name, errno);
    return NULL;
}

static TlMappedFile *map(int descriptor, const char *name, const char *path, int protection, size_t room,
                         GError **error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail(name, error);
    if (!S_ISREG(status.st_mode)) {
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s is not a regular file.", name);
        return NULL;
    }

    TlBytes bytes = {(const uint8_t *)"", (size_t)status.st_size};
    TlFaultGuard *guard = NULL;
    if (bytes.size > 0) {
        void *mapped = mmap(NULL, bytes.size + room, protection, MAP_PRIVATE, descriptor, 0);
        if (mapped == MAP_FAILED)
            return fail(name, error);
        bytes.data = mapped;
        TL_FORBID_MEMORY(bytes.data + bytes.size, room ? 0 : rest_of_last_page(bytes));
        guard = tl_fault_guard_new(mapped, bytes.size + room, protection);
    }
    TlMappedFile *file = g_atomic_rc_box_new(TlMappedFile);
    *file = (TlMappedFile){.bytes = bytes,
                           .name = g_strdup(name),
                           .guard = guard,
                           .path = g_strdup(path),
                           .status = status,
                           .ends_hash = hash_ends(bytes),
                           .read_ahead = g_new0(TlReadAhead, 1),
                           .is_writable = protection & PROT_WRITE,
                           .room = guard ? room : 0};
    return file;
}

TlMappedFile *tl_mapped_file_from_descriptor(int descriptor, const char *name, GError **error)
{
    return map(descriptor, name, NULL, PROT_READ, 0, error);
}

TlMappedFile *tl_mapped_file_from_bundle(TlMappedFile *bundle, uint64_t offset, const char *path,
                                         const struct stat *status)
{
    TlMappedFile *file = g_atomic_rc_box_new(TlMappedFile);
    *file = (TlMappedFile){.bytes = tl_bytes_clip(bundle->bytes, offset, (uint64_t)status->st_size),
                           .name = g_strdup(path),
                           .path = g_strdup(path),
                           .status = *status,
                           .bundle = tl_mapped_file_ref(bundle)};
    file->ends_hash = hash_ends(file->bytes);
    return file;
}

static TlMappedFile *open_and_map(const char *path, int protection, size_t room, GError **error)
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
    TlMappedFile *file = map(descriptor, path, path, protection, room, error);
    close(descriptor);
    return file;
}

TlMappedFile *tl_mapped_file_open(const char *path, GError **error)
{
    return open_and_map(path, PROT_READ, 0, error);
}

TlMappedFile *tl_mapped_file_open_writable_copy(const char *path, GError **error)
{
    return open_and_map(path, PROT_READ | PROT_WRITE, 0, error);
}

static bool is_same_file(const struct stat *left, const struct stat *right)
{
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

TlMappedFile *tl_mapped_file_regrow(TlMappedFile *file, const char *path, const struct stat *status)
{
    TlMappedFile *lender = file->lender ? file->lender : file;
    size_t size = (size_t)status->st_size;
    if (!lender->room || size > lender->bytes.size + lender->room) {
        g_autoptr(TlMappedFile) anew = open_and_map(path, PROT_READ, size + LEAST_ROOM, NULL);
        return anew && is_same_file(&anew->status, &file->status) ? g_steal_pointer(&anew) : NULL;
    }
    TlMappedFile *grown = g_atomic_rc_box_new(TlMappedFile);
    *grown = (TlMappedFile){.bytes = {lender->bytes.data, size},
                            .name = g_strdup(path),
                            .guard = lender->guard,
                            .path = g_strdup(path),
                            .status = *status,
                            .read_ahead = g_new0(TlReadAhead, 1),
                            .lender = tl_mapped_file_ref(lender)};
    grown->ends_hash = hash_ends(grown->bytes);
    return grown;
}

static TlMappedFile *read_to_end(int descriptor, const char *name, TlProgress *progress, GError **error)
{
    g_autoptr(TlSpool) spool = tl_spool_new(name, error);
    if (!spool)
        return NULL;
    g_autofree uint8_t *chunk = g_malloc(PIPE_CHUNK);
    tl_progress_begin_reading(progress, "Reading the input", 0);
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
        return map(STDIN_FILENO, name, "/dev/stdin", PROT_READ, 0, error);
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

static void drop_pages(size_t job, unsigned worker G_GNUC_UNUSED, void *data)
{
    const TlBytes *bytes = data;
    madvise((void *)(bytes->data + job * DROP_BYTES), DROP_BYTES, MADV_DONTNEED);
}

/* munmap() alone takes 40 ms for each gigabyte that was read, on one core. */
static void unmap(TlBytes bytes)
{
    tl_parallel_for(bytes.size / DROP_BYTES, drop_pages, &bytes);
    munmap((void *)bytes.data, bytes.size);
}

static void clear_file(void *data)
{
    TlMappedFile *file = data;
    g_clear_pointer(&file->bundle, tl_mapped_file_unref);
    if (file->lender) {
        tl_mapped_file_unref(file->lender);
    } else if (file->guard) {
        TL_ALLOW_MEMORY(file->bytes.data + file->bytes.size, rest_of_last_page(file->bytes));
        tl_fault_guard_free(file->guard);
        unmap((TlBytes){file->bytes.data, file->bytes.size + file->room});
    }
    g_free(file->read_ahead);
    g_free(file->path);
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

const struct stat *tl_mapped_file_status(const TlMappedFile *file)
{
    return file->path ? &file->status : NULL;
}

static TlFileChange change_on_disk(const TlMappedFile *file)
{
    const struct stat *then = &file->status;
    struct stat now;
    if (!file->path || stat(file->path, &now) != 0)
        return TL_FILE_UNCHANGED;
    if (!is_same_file(&now, then))
        return TL_FILE_REPLACED;
    if (file->is_writable ? now.st_size != then->st_size
                          : now.st_size < then->st_size || hash_ends(file->bytes) != file->ends_hash)
        return TL_FILE_OVERWRITTEN;
    if (now.st_size > then->st_size)
        return TL_FILE_GROWN;
    bool was_written =
        now.st_mtim.tv_sec != then->st_mtim.tv_sec || now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
    return was_written ? TL_FILE_OVERWRITTEN : TL_FILE_UNCHANGED;
}

TlFileChange tl_mapped_file_change(const TlMappedFile *file)
{
    TlFileChange change = change_on_disk(file);
    if (file->bundle)
        return MIN(change, TL_FILE_REPLACED);
    if (!file->guard || !tl_fault_guard_has_tripped(file->guard))
        return change;
    return change == TL_FILE_UNCHANGED ? TL_FILE_UNREADABLE : TL_FILE_OVERWRITTEN;
}

bool tl_mapped_file_check(const TlMappedFile *file, GError **error)
{
    TlFileChange change = file->bundle ? TL_FILE_UNCHANGED : tl_mapped_file_change(file);
    if (change == TL_FILE_OVERWRITTEN)
        g_set_error(error, TL_ERROR, TL_ERROR_IO,
                    "%s changed while it was being read. Try again when nothing writes to it.", file->name);
    else if (change == TL_FILE_UNREADABLE)
        g_set_error(error, TL_ERROR, TL_ERROR_IO,
                    "%s can no longer be read: it was cut short, or its disk is gone.", file->name);
    return change < TL_FILE_OVERWRITTEN;
}

void tl_mapped_file_will_read(const TlMappedFile *file, uint64_t offset, uint64_t size)
{
    if (!file->bundle)
        tl_read_ahead(file->read_ahead, file->bytes, offset, size);
}
