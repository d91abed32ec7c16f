/* A sidecar is a further cached file beside a trace's cached index. It holds the result of a slow analysis,
 * such as the spans, and is validated, repaired and evicted in the same way as the index. */
#pragma once

#include "base/checked-blocks.h"
#include "base/pack.h"
#include "model/trace.h"

/* A trace has at most one of each kind. What else a result depends on, such as a rule, goes into its metadata
 * and is compared by its reader. */
typedef enum {
    TL_SIDECAR_SPANS,
    TL_SIDECAR_OWN_SPANS,
    TL_SIDECAR_SCHEDULING,
    TL_SIDECAR_LOAD,
} TlSidecarKind;

#define TL_N_SIDECAR_KINDS (TL_SIDECAR_LOAD + 1)

/* The path of a sidecar for the trace at this absolute path. */
char *tl_sidecar_path_for(const char *trace_path, TlSidecarKind kind);

/* What the cached file at `path` holds for that trace, such as "spans". NULL if it is no sidecar of it. */
const char *tl_sidecar_describe(const char *trace_path, const char *path);

typedef struct {
    /* Writes the sidecar's bytes over zeros. False if it was cancelled. */
    bool (*fill)(uint8_t *bytes, void *data);
    void (*save_metadata)(TlPack *pack, void *data);
    void *data;
} TlSidecarWriter;

/* False unless the trace's index is cached and there is room for `size` more bytes. */
bool tl_sidecar_write(const TlTrace *trace, TlSidecarKind kind, uint64_t size, const TlSidecarWriter *writer);

typedef struct {
    TlBytes bytes; /* check each part against `blocks` before reading it */
    TlCheckedBlocks blocks;
    TlBytes metadata;
} TlSidecar;

/* NULL if there is none for the trace as it is now. If a block turns out to be damaged, `refill` writes the
 * same bytes again, over zeros. */
TlSidecar *tl_sidecar_open(const TlTrace *trace, TlSidecarKind kind,
                           bool (*refill)(uint8_t *bytes, void *data), void *data);
void tl_sidecar_free(TlSidecar *sidecar);
