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
    const TlTrace
        *previous;       /* the snapshot before, even if entries were dropped; NULL if all are withdrawn */
    int64_t kept_from;   /* the entries before it were dropped; or INT64_MIN */
    GArray *withdrawals; /* TlWithdrawal */
    GMutex lock;
    GHashTable *type_numbers[TL_KIND_LOSS + 1]; /* by name */
};

/* `format` is what reads the input again if a cached index turns out to be damaged. */
TlLoad *tl_load_new(const TlFormat *format, const TlInput *input, TlProgress *progress);
void tl_load_free(TlLoad *load);

/* Completes `load->trace` from what the loader reported. False without an error if the cached index was of no
 * use. */
bool tl_load_finish(TlLoad *load, GError **error);

/* Adds the entries of `grouping` from a time on, but for its losses and `withdrawals`, which may be NULL.
 * Returns their lowest locator, or UINT64_MAX. */
uint64_t tl_load_copy_entries(TlLoad *load, const TlGrouping *grouping, int64_t from,
                              const GArray *withdrawals);

/* Either lowers `kept`, the number of entries on each track of `earlier`, or copies the entries that stay and
 * clears `earlier`. Leaves out what was reported again and had been dropped. The threads are resolved. */
bool tl_load_apply_withdrawals(TlLoad *load, uint64_t *kept, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlLoad, tl_load_free)
