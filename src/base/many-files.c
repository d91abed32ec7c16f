#include "base/many-files.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/fault-guard.h"
#include "base/parallel.h"
#include "base/unreadable.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_MAX_MAPPINGS 65530
#define CHUNK_SIZE ((size_t)64 << 10)

typedef struct {
    TlOpening *opening;
    struct stat status; /* all zero if it cannot be had */
    uint64_t offset;    /* of its copy */
} Item;

typedef struct {
    Item **items;
    TlProgress *progress;
    size_t max_mappings;
    int bundle;
} Work;

/* A quarter is left for the index, for programs with symbols and for libraries. */
static size_t allowed_mappings(void)
{
    g_autofree char *text = NULL;
    uint64_t limit = g_file_get_contents("/proc/sys/vm/max_map_count", &text, NULL, NULL)
                         ? g_ascii_strtoull(text, NULL, 10)
                         : 0;
    return (size_t)(limit > 0 ? limit : DEFAULT_MAX_MAPPINGS) / 4 * 3;
}

static void measure(size_t number, unsigned worker G_GNUC_UNUSED, void *data)
{
    Item *item = ((const Work *)data)->items[number];
    if (stat(item->opening->path, &item->status) != 0)
        item->status = (struct stat){0};
}

static int compare_sizes(const void *left, const void *right)
{
    const Item *a = *(Item *const *)left;
    const Item *b = *(Item *const *)right;
    if (a->status.st_size != b->status.st_size)
        return a->status.st_size > b->status.st_size ? -1 : 1;
    return (a > b) - (a < b);
}

/* What is no regular file needs no room to be refused. */
static void map_if_room(size_t number, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Work *work = data;
    const Item *item = work->items[number];
    if (!tl_progress_is_cancelled(work->progress) &&
        (tl_fault_guard_count() < work->max_mappings || !S_ISREG(item->status.st_mode)))
        item->opening->file = tl_mapped_file_open(item->opening->path, &item->opening->error);
}

static void fail_to_write(TlOpening *opening, int code)
{
    g_set_error(&opening->error, TL_ERROR, TL_ERROR_IO,
                "%s is one of more files than can be mapped, and needs a temporary copy, which cannot be "
                "written: %s. Set XDG_CACHE_HOME to a folder with room.",
                opening->path, g_strerror(code));
}

static void copy_content(const Work *work, Item *item, int descriptor)
{
    uint8_t chunk[CHUNK_SIZE];
    const uint64_t size = (uint64_t)item->status.st_size;
    for (uint64_t done = 0; done < size && !item->opening->error;) {
        ssize_t count = read(descriptor, chunk, MIN(sizeof chunk, size - done));
        if (count == 0) {
            item->status.st_size = (off_t)done;
            return;
        }
        if (count < 0)
            tl_error_set_unreadable(&item->opening->error, item->opening->path, errno);
        else if (!tl_disk_write(work->bundle, item->offset + done, chunk, (size_t)count))
            fail_to_write(item->opening, errno);
        done += (uint64_t)count;
    }
}

static void copy(size_t number, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Work *work = data;
    Item *item = work->items[number];
    if (tl_progress_is_cancelled(work->progress))
        return;
    int descriptor = open(item->opening->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) {
        tl_error_set_unreadable(&item->opening->error, item->opening->path, errno);
        return;
    }
    copy_content(work, item, descriptor);
    close(descriptor);
}

static void copy_all(Work *work, size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        work->items[i]->offset = total;
        total += (uint64_t)work->items[i]->status.st_size;
    }
    work->bundle = tl_disk_open_nameless(total);
    int code = errno;
    if (work->bundle < 0) {
        for (size_t i = 0; i < count; i++)
            fail_to_write(work->items[i]->opening, code);
        return;
    }
    tl_parallel_for(count, copy, work);
    g_autoptr(GError) error = NULL;
    g_autoptr(TlMappedFile) bundle = tl_mapped_file_from_descriptor(work->bundle, "A temporary file", &error);
    close(work->bundle);
    for (size_t i = 0; i < count && !tl_progress_is_cancelled(work->progress); i++) {
        const Item *item = work->items[i];
        TlOpening *opening = item->opening;
        if (!opening->error && bundle)
            opening->file = tl_mapped_file_from_bundle(bundle, item->offset, opening->path, &item->status);
        else if (!opening->error)
            opening->error = g_error_copy(error);
    }
}

void tl_open_many_files(TlOpening *openings, size_t count, TlProgress *progress)
{
    if (count == 0)
        return;
    g_autofree Item *items = g_new(Item, count);
    g_autofree Item **order = g_new(Item *, count);
    for (size_t i = 0; i < count; i++) {
        items[i].opening = &openings[i];
        order[i] = &items[i];
    }
    Work work = {order, progress, allowed_mappings(), -1};
    tl_parallel_for(count, measure, &work);
    qsort((void *)order, count, sizeof(Item *), compare_sizes);
    tl_parallel_for(count, map_if_room, &work);

    size_t n_left = 0;
    for (size_t i = 0; i < count; i++) {
        if (!openings[i].file && !openings[i].error)
            order[n_left++] = &items[i];
    }
    if (n_left > 0 && !tl_progress_is_cancelled(progress))
        copy_all(&work, n_left);
}
