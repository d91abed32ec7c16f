/* Opens any number of files. The kernel allows a process only so many mappings, 65,530 by default. So the
 * largest files are mapped while there is room, and the rest are copied into one temporary file. */
#pragma once

#include "base/mapped-file.h"

typedef struct {
    const char *path;
    TlMappedFile *file; /* one of these two is set, unless the work was cancelled */
    GError *error;
} TlOpening;

/* Like tl_mapped_file_open() for each, on all cores. */
void tl_open_many_files(TlOpening *openings, size_t count, TlProgress *progress);
