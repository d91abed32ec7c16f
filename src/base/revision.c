#include "base/revision.h"

#include <stdbool.h>
#include <string.h>

#define MAX_IDLE_BUFFERS 2

typedef struct Buffer {
    struct Buffer *next;
    void *data;
    size_t room;
    size_t current; /* how many of its bytes are those of the newest revision */
} Buffer;

typedef struct Revision Revision;

/* All revisions that descend from one. */
typedef struct {
    GMutex lock;
    Buffer *buffers;
    Revision *revisions;
} Family;

struct Revision {
    TlRevision public;
    Revision *next;
    Family *family;
    Buffer *buffer;
    size_t current; /* as in Buffer */
};

static bool is_idle(const Family *family, const Buffer *buffer)
{
    for (const Revision *revision = family->revisions; revision; revision = revision->next) {
        if (revision->buffer == buffer)
            return false;
    }
    return true;
}

/* Whether anybody may read bytes of the buffer that are out of date. */
static bool is_writable(const Family *family, const Buffer *buffer)
{
    for (const Revision *revision = family->revisions; revision; revision = revision->next) {
        if (revision->buffer == buffer && revision->public.size > buffer->current)
            return false;
    }
    return true;
}

/* The newest revision is from now on one that keeps so much of `earlier`. */
static void branch_off(Family *family, const Revision *earlier, size_t kept)
{
    size_t shared = MIN(kept, earlier->current);
    for (Buffer *buffer = family->buffers; buffer; buffer = buffer->next)
        buffer->current = buffer == earlier->buffer ? kept : MIN(buffer->current, shared);
    for (Revision *revision = family->revisions; revision; revision = revision->next)
        revision->current = revision == earlier ? kept : MIN(revision->current, shared);
}

static void free_buffer(Buffer *buffer)
{
    tl_pages_free(buffer->data, buffer->room);
    g_free(buffer);
}

static void free_spare_buffers(Family *family, size_t size)
{
    unsigned n_idle = 0;
    for (Buffer **link = &family->buffers; *link;) {
        Buffer *buffer = *link;
        if (is_idle(family, buffer) && (buffer->room < size || ++n_idle > MAX_IDLE_BUFFERS)) {
            *link = buffer->next;
            free_buffer(buffer);
        } else {
            link = &buffer->next;
        }
    }
}

static Buffer *choose_buffer(Family *family, size_t size, size_t room, TlStorage storage)
{
    Buffer *best = NULL;
    for (Buffer *buffer = family->buffers; buffer; buffer = buffer->next) {
        if (buffer->room >= size && is_writable(family, buffer) && (!best || buffer->current > best->current))
            best = buffer;
    }
    if (best)
        return best;
    void *data = tl_pages_alloc(room, storage);
    if (!data)
        return NULL;
    best = g_new(Buffer, 1);
    *best = (Buffer){family->buffers, data, room, 0};
    return family->buffers = best;
}

static void clear_family(void *data)
{
    Family *family = data;
    for (Buffer *buffer = family->buffers, *next; buffer; buffer = next) {
        next = buffer->next;
        free_buffer(buffer);
    }
    g_mutex_clear(&family->lock);
}

static Family *new_family(void)
{
    Family *family = g_atomic_rc_box_new0(Family);
    g_mutex_init(&family->lock);
    return family;
}

TlRevision *tl_revision_new(const TlRevision *earlier, size_t kept, size_t size, TlStorage storage)
{
    const Revision *before = (const Revision *)earlier;
    Family *family = before ? g_atomic_rc_box_acquire(before->family) : new_family();
    Revision *revision = NULL;
    g_mutex_lock(&family->lock);
    if (before)
        branch_off(family, before, kept);
    /* An array that has grown once will grow again. */
    Buffer *buffer = choose_buffer(family, size, before ? size + size / 2 : size, storage);
    if (buffer) {
        if (before && buffer->current < kept)
            memcpy((char *)buffer->data + buffer->current, (const char *)earlier->data + buffer->current,
                   kept - buffer->current);
        buffer->current = size;
        revision = g_atomic_rc_box_new(Revision);
        *revision = (Revision){{buffer->data, size}, family->revisions, family, buffer, size};
        family->revisions = revision;
        free_spare_buffers(family, size);
    }
    g_mutex_unlock(&family->lock);
    if (!revision)
        g_atomic_rc_box_release_full(family, clear_family);
    return revision ? &revision->public : NULL;
}

TlRevision *tl_revision_ref(TlRevision *revision)
{
    return g_atomic_rc_box_acquire(revision);
}

static void clear_revision(void *data)
{
    Revision *revision = data;
    Family *family = revision->family;
    g_mutex_lock(&family->lock);
    Revision **link = &family->revisions;
    while (*link != revision)
        link = &(*link)->next;
    *link = revision->next;
    g_mutex_unlock(&family->lock);
    g_atomic_rc_box_release_full(family, clear_family);
}

void tl_revision_unref(TlRevision *revision)
{
    g_atomic_rc_box_release_full(revision, clear_revision);
}
