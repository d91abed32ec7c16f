/* The inside of a load, for the files of this folder. */
#pragma once

#include "model/cache/cache.h"
#include "model/load/loader.h"

struct TlLoad {
    TlTracePrivate *trace;
    TlProgress *progress;
    TlIndexBuilder *builder;
    TlTraceCache *cache;
    bool is_cached;
    int64_t running_by;     /* INT64_MIN if every record is part of the recording */
    int64_t lasts_until;    /* the latest end of a complete span, or INT64_MIN */
    int64_t settled;        /* INT64_MAX unless the loader tells */
    const TlTrace *earlier; /* the snapshot whose index this load extends, or NULL */
    GMutex lock;
    GHashTable *type_numbers[TL_KIND_LOSS + 1]; /* by name */
};

/* `format` is what reads the input again if a cached index turns out to be damaged. */
TlLoad *tl_load_new(const TlFormat *format, const TlInput *input, TlProgress *progress);
void tl_load_free(TlLoad *load);

/* Completes `load->trace` from what the loader reported. False without an error if the cached index was of no
 * use. */
bool tl_load_finish(TlLoad *load, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlLoad, tl_load_free)
