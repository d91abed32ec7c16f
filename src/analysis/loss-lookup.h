/* Finds the next loss or blind spot after a time. An analysis must not carry a state, such as an open
 * span, past that point. */
#pragma once

#include "model/trace.h"

typedef struct TlLossLookup TlLossLookup;

TlLossLookup *tl_loss_lookup_new(const TlTrace *trace);
void tl_loss_lookup_free(TlLossLookup *lookup);

/* The last time up to which a state known at `since` can be trusted. If `since` lies within a loss, the
 * result is before it. Losses on other CPUs than `cpu` count only if it is TL_UNKNOWN. */
int64_t tl_loss_lookup_trusted_until(const TlLossLookup *lookup, int64_t cpu, int64_t since);

/* The last time up to which the two agree on what can be trusted. */
int64_t tl_loss_lookup_same_until(const TlLossLookup *lookup, const TlLossLookup *other);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlLossLookup, tl_loss_lookup_free)
