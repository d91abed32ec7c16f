/* In a pid namespace, an event lies on the track of its thread's inner id, and its fields have the outer one.
 * This learns which belong together. */
#pragma once

#include "analysis/id-map.h"
#include "model/record/track.h"

/* A thread by its track's key, and a time at which it had that. */
typedef struct {
    TlTrackKey key; /* 0 for none */
    int64_t time;
} TlInnerId;

/* Set `foreseen`, and zero the rest. */
typedef struct TlInnerIds {
    const struct TlInnerIds *foreseen; /* from an earlier pass over all of the trace, or NULL */
    TlIdMap positions;                 /* by outer id, plus 1 */
    GArray *pairs;
} TlInnerIds;

void tl_inner_ids_clear(TlInnerIds *ids);

/* Into one that has learned nothing, and keeps its own `foreseen`. */
void tl_inner_ids_copy(TlInnerIds *ids, const TlInnerIds *other);

void tl_inner_ids_learn(TlInnerIds *ids, TlThreadId outer, TlInnerId inner);

/* The last that was learned, or else the first that was foreseen. */
TlInnerId tl_inner_ids_find(TlInnerIds *ids, TlThreadId outer);

/* Whether all that `ids` took from what was foreseen would be the same with `foreseen`, which may be NULL. */
bool tl_inner_ids_agree(const TlInnerIds *ids, const TlInnerIds *foreseen);
