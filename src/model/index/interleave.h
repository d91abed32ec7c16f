/* Puts new entries among those of a track, without writing to a slot that an earlier index reads. */
#pragma once

#include "model/index/extend.h"

/* The arguments of tl_leaf_writer_add(). */
typedef struct {
    uint64_t slot;
    uint32_t mask;
    int64_t near;
} TlLeafPlan;

/* `extension->kept` comes as the number of earlier entries that stay, and is lowered to those before the
 * first of `added`. Returns the TlLeafPlan that follow them, or NULL when out of memory. An earlier leaf is
 * copied only if a new entry falls within it. */
GArray *tl_index_interleave(const TlIndex *earlier, TlTrackExtension *extension, TlCursor added);
