/* Where on this machine the files of a trace may be. */
#pragma once

#include "symbols/elf-file.h"
#include "symbols/provenance.h"
#include "symbols/symbols.h"

#include <stdatomic.h>

typedef struct {
    TlSymbolOptions options;
    _Atomic(const char *) kernel_release; /* of the recording, or NULL */
    TlProvenance provenance;
    atomic_uint map_version; /* rises when perf maps may have grown */
} TlSearch;

/* What a trace knows of a file. */
typedef struct {
    const char *path;
    TlBuildId build_id;
    const char *debug_link; /* or NULL */
    uint32_t debug_link_crc;
    int64_t pid; /* whose perf map it is */
} TlFileIdentity;

#define TL_KERNEL_NAME "[kernel.kallsyms]"
#define TL_VDSO_NAME "[vdso]"

/* Whether a mapping of this path is memory that no file holds. */
bool tl_path_is_anonymous(const char *path);

/* A path of the recording machine, under --symfs if that was given. */
char *tl_search_rooted(const TlSearch *search, const char *path);

/* An entry of perf's build-id cache, such as "elf" or "kallsyms". */
char *tl_search_cached(const TlSearch *search, const TlBuildId *id, const char *entry);

#define TL_DOWNLOADED_PROGRAM "executable"
#define TL_DOWNLOADED_DEBUG_FILE "debuginfo"

/* One of those two entries in libdebuginfod's cache. */
char *tl_search_downloaded(const TlBuildId *id, const char *entry);

/* The recording's kernel release is the one that runs here. */
bool tl_search_is_same_release(const TlSearch *search);

/* The file itself, or vmlinux for TL_KERNEL_NAME. If one was passed over for its build id, `rejection` is set
 * to a sentence that says so. */
TlElfFile *tl_search_binary(const TlSearch *search, const TlFileIdentity *identity, char **rejection);

/* The separate debug file. `binary` may be NULL. */
TlElfFile *tl_search_debug_file(const TlSearch *search, const TlFileIdentity *identity,
                                const TlElfFile *binary);

/* The file that holds what several debug files have in common, which `debug_file` calls `name`. */
TlElfFile *tl_search_shared_debug_file(const TlSearch *search, const TlElfFile *debug_file, const char *name,
                                       const TlBuildId *id);
