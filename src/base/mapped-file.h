#pragma once

#include "base/progress.h"
#include "base/reader.h"

/* A whole file, mapped read-only. It keeps no descriptor open. */
typedef struct TlMappedFile TlMappedFile;

/* For paths found in a trace or its folder: anything but a regular file is refused without blocking. */
TlMappedFile *tl_mapped_file_open(const char *path, GError **error);

/* For paths that the user gave: "-" and pipes are read to their end, through a spool. */
TlMappedFile *tl_mapped_file_open_input(const char *path, TlProgress *progress, GError **error);

/* `name` is for messages. The descriptor stays the caller's. */
TlMappedFile *tl_mapped_file_from_descriptor(int descriptor, const char *name, GError **error);

TlMappedFile *tl_mapped_file_ref(TlMappedFile *file);
void tl_mapped_file_unref(TlMappedFile *file);

TlBytes tl_mapped_file_bytes(const TlMappedFile *file);
const char *tl_mapped_file_name(const TlMappedFile *file);

/* Maps the pages of a range that is about to be read whole, which is cheaper than faulting them in. */
void tl_mapped_file_will_read(const TlMappedFile *file, uint64_t offset, uint64_t size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlMappedFile, tl_mapped_file_unref)
