/* An array that never changes, and that begins with the same bytes as an earlier one. A series of them
 * stands for an array that grows while other threads still read its older states.
 *
 * Appending shares the earlier one's memory. Rewriting the end takes over the memory of a revision that
 * nobody uses any more, and copies only what that one lacks. So the cost follows what changed. */
#pragma once

#include "base/pages.h"

#include <glib.h>

typedef struct {
    void *data; /* aligned for any type */
    size_t size;
} TlRevision;

/* The first `kept` bytes are those of `earlier`, which may be NULL if `kept` is 0 and need not be the newest.
 * The caller writes the rest before sharing the result, and must not write the kept part. From any thread.
 * NULL when out of memory. */
TlRevision *tl_revision_new(const TlRevision *earlier, size_t kept, size_t size, TlStorage storage);

TlRevision *tl_revision_ref(TlRevision *revision);
void tl_revision_unref(TlRevision *revision);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlRevision, tl_revision_unref)
