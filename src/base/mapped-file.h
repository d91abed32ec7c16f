/* Mapping input files into memory, and noticing when one changes while it is mapped. */
#pragma once

#include "base/progress.h"
#include "base/reader.h"

#include <sys/stat.h>

/* A whole file, mapped read-only. It keeps no descriptor open. If the file is written or cut short, its bytes
 * change or become zeros at any moment, so a reader checks what it uses and uses what it checked. */
typedef struct TlMappedFile TlMappedFile;

/* For paths found in a trace or its folder: anything but a regular file is refused without blocking. */
TlMappedFile *tl_mapped_file_open(const char *path, GError **error);

/* For paths that the user gave: "-" and pipes are read to their end, through a spool. */
TlMappedFile *tl_mapped_file_open_input(const char *path, TlProgress *progress, GError **error);

/* For libraries that write where they read. The changes stay in memory. */
TlMappedFile *tl_mapped_file_open_writable_copy(const char *path, GError **error);

/* `name` is for messages. It does not close the descriptor. */
TlMappedFile *tl_mapped_file_from_descriptor(int descriptor, const char *name, GError **error);

/* The same file once it has grown or moved, and is found at `path` with this `status`. Most calls need no new
 * mapping. NULL if it is no longer there. */
TlMappedFile *tl_mapped_file_regrow(TlMappedFile *file, const char *path, const struct stat *status);

/* For many-files.h: the file at `path`, of which `bundle` holds a copy. Keeps a reference to `bundle`. */
TlMappedFile *tl_mapped_file_from_bundle(TlMappedFile *bundle, uint64_t offset, const char *path,
                                         const struct stat *status);

TlMappedFile *tl_mapped_file_ref(TlMappedFile *file);
void tl_mapped_file_unref(TlMappedFile *file);

TlBytes tl_mapped_file_bytes(const TlMappedFile *file);
const char *tl_mapped_file_name(const TlMappedFile *file);

/* The file as it was when mapped. NULL for what came through a pipe. */
const struct stat *tl_mapped_file_status(const TlMappedFile *file);

/* What has happened to a file since it was mapped, from the mildest to the gravest. */
typedef enum {
    TL_FILE_UNCHANGED,
    TL_FILE_GROWN,       /* the mapped bytes are still good */
    TL_FILE_REPLACED,    /* they are good too, but the path leads to another file */
    TL_FILE_OVERWRITTEN, /* or cut short */
    TL_FILE_UNREADABLE,  /* pages are lost for another reason: the disk, or the network */
} TlFileChange;

/* Asks the file system, so it may block. */
TlFileChange tl_mapped_file_change(const TlMappedFile *file);

/* False, with a sentence about it, if what was read from the mapping may be wrong. */
bool tl_mapped_file_check(const TlMappedFile *file, GError **error);

/* Maps the pages of a range that is about to be read whole, which is cheaper than faulting them in. */
void tl_mapped_file_will_read(const TlMappedFile *file, uint64_t offset, uint64_t size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlMappedFile, tl_mapped_file_unref)
