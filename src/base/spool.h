/* Collects a stream in a temporary file, so that piped or decompressed input can be mapped like any other
 * file. */
#pragma once

#include "base/mapped-file.h"

/* The file has no name, so nothing is left behind. */
typedef struct TlSpool TlSpool;

/* `name` is what messages call the content. */
TlSpool *tl_spool_new(const char *name, GError **error);
void tl_spool_free(TlSpool *spool);

/* Unbuffered: append in large pieces. */
bool tl_spool_append(TlSpool *spool, const void *data, size_t size, GError **error);

/* Gives the disk space of a range back. It reads as zeros from then on. From any thread. */
void tl_spool_discard(TlSpool *spool, uint64_t begin, uint64_t end);

/* Maps all that was appended. The mapping outlives the spool. */
TlMappedFile *tl_spool_map(TlSpool *spool, GError **error);

/* Says that a temporary file for `name` cannot be written. `code` is an errno. */
void tl_spool_set_error(const char *name, int code, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSpool, tl_spool_free)
