/* A snapshot is the state of a TlSymbols after all the changes reported so far were applied in time order.
 * Resolvers read from it without locks. */
#pragma once

#include "symbols/kernel.h"

/* Immutable, and counts references. Its regions have their binaries. */
typedef struct {
    uint64_t version;
    TlSpaces *spaces;
    TlKernel *kernel;
    bool has_kernel_mapping;
    const char *architecture;
} TlSymbolSnapshot;

/* NULL if changes have to be applied first and `may_wait` is false. */
TlSymbolSnapshot *tl_symbols_snapshot(TlSymbols *symbols, bool may_wait);
void tl_symbol_snapshot_unref(TlSymbolSnapshot *snapshot);

bool tl_symbols_is_current(const TlSymbols *symbols, const TlSymbolSnapshot *snapshot);

/* For the report: a stack was recorded on a machine that cannot be unwound. */
void tl_symbols_note_foreign_stack(TlSymbols *symbols);
