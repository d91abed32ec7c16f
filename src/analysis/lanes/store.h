/* Keeps the lanes and arrays of an analysis in a sidecar, and maps them from there the next time. */
#pragma once

#include "analysis/lanes/builder.h"
#include "model/cache/sidecar.h"

typedef struct {
    const TlLane *const *lanes;
    size_t n_lanes;
    const TlBytes *arrays; /* of items without pointers or padding, aligned to at most 8 bytes */
    size_t n_arrays;
} TlLaneSet;

/* On all cores. `save_metadata` packs all else that the analysis needs. False if nothing was kept: see
 * tl_sidecar_write(). */
bool tl_lane_store_write(const TlTrace *trace, TlSidecarKind kind, const TlLaneSet *set,
                         void (*save_metadata)(TlPack *pack, void *data), void *data, TlProgress *progress);

typedef struct {
    const TlLane *lanes; /* in the order in which they were written */
    size_t n_lanes;
    size_t n_arrays;
    TlReader metadata; /* at the start of what `save_metadata` packed. It is not to be trusted */
} TlLaneStore;

/* Called if a part turns out to be damaged. It runs the analysis again, which must give the same bytes, and
 * returns what tl_lane_store_refill() says to the result. */
typedef bool (*TlRebuildFunc)(TlLaneStore *store, void *data);

/* NULL if there is none for the trace as it is now. */
TlLaneStore *tl_lane_store_open(const TlTrace *trace, TlSidecarKind kind, TlRebuildFunc rebuild, void *data);
void tl_lane_store_free(TlLaneStore *store);

bool tl_lane_store_refill(TlLaneStore *store, const TlLaneSet *set);

/* Valid as long as the store. Before reading an item, call tl_checked_blocks_use() with the `blocks` of any
 * of its lanes. */
TlBytes tl_lane_store_unchecked_array(const TlLaneStore *store, size_t number);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlLaneStore, tl_lane_store_free)
