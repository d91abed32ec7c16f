/* The inside of TlSymbols. For this folder's own files. */
#pragma once

#include "symbols/embedded.h"
#include "symbols/snapshot.h"

struct TlSymbols {
    TlSearch search;
    TlEmbedded *embedded;         /* or NULL */
    TlReport *fetch_report;       /* what could not be downloaded, or NULL */
    atomic_uint_fast64_t version; /* of the snapshot that lookups need */
    atomic_bool saw_foreign_stack;

    GMutex snapshot_lock; /* held while a snapshot is made */

    GMutex lock; /* for the rest; never held for long */
    GStringChunk *strings;
    GArray *changes;
    guint n_applied;  /* how many of them the snapshot has; 0 if it cannot be extended */
    bool has_news;    /* for the snapshot */
    bool is_followed; /* so that only tl_symbols_update() raises the version */
    int64_t maps_outdated_at;
    GHashTable *path_ids; /* from an interned path to a TlBuildId */
    TlKernelIdentity kernel_identity;
    TlMoment kernel_moment;
    const char *architecture;
    GHashTable *binaries; /* by kind and identity */
    GPtrArray *kernels;   /* the last is current; frames may still point into the others */
    TlSymbolSnapshot *snapshot;
};

/* A copy that lives as long as the symbols, or NULL for NULL. The caller holds the lock. */
const char *tl_symbols_intern(TlSymbols *symbols, const char *text, size_t max_length);

GHashTable *tl_binary_table_new(void);

/* Or NULL. The caller holds the lock. */
TlKernel *tl_symbols_latest_kernel(const TlSymbols *symbols);
