/* What an analysis worked out from a kept index, kept in a file of its own under the same rules. */
#pragma once

#include "base/checked-blocks.h"
#include "base/pack.h"
#include "model/trace.h"

/* Where the annex of the trace at this absolute path is kept. */
char *tl_annex_path_for(const char *trace_path);

typedef struct {
    /* Writes the annex's bytes over zeros. False if it was cancelled. */
    bool (*fill)(uint8_t *bytes, void *data);
    void (*save_facts)(TlPack *pack, void *data);
    void *data;
} TlAnnexWriter;

/* False unless the trace's index is kept and there is room for `size` more bytes. */
bool tl_annex_keep(const TlTrace *trace, uint64_t size, const TlAnnexWriter *writer);

typedef struct {
    TlBytes bytes; /* check each part against `blocks` before reading it */
    TlCheckedBlocks blocks;
    TlBytes facts;
} TlAnnex;

/* NULL if there is none for the trace as it is now. If a block turns out to be damaged, `refill` writes the
 * same bytes again, over zeros. */
TlAnnex *tl_annex_open(const TlTrace *trace, bool (*refill)(uint8_t *bytes, void *data), void *data);
void tl_annex_free(TlAnnex *annex);
