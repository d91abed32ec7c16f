/* A plan works out, before any event is decoded, which pairs of track and type a filter keeps, which it
 * drops, and which need their events decoded. For the filter's own files. */
#pragma once

#include "analysis/filter/tree.h"
#include "model/sieve.h"

typedef struct {
    /* For each term a TlVerdict for each track if its key is the track, for each type if it looks at the
     * name, the label or a field, or else NULL. */
    uint8_t **terms;
    TlSieve **sieves; /* for each term, or NULL */
    size_t n_terms;
    const uint8_t **tracks; /* TlSelection's verdicts */
    GHashTable *tables;     /* owns those: tracks with the same verdict from every term share one */
} TlFilterPlan;

TlFilterPlan *tl_filter_plan_new(const TlFilter *filter, const TlAlignedTrace *aligned, GError **error);
void tl_filter_plan_free(TlFilterPlan *plan);

static inline TlVerdict tl_filter_plan_verdict(const TlFilterPlan *plan, const TlTerm *term, size_t track,
                                               size_t type)
{
    const uint8_t *verdicts = plan->terms[term->index];
    return verdicts ? verdicts[term->key == TL_KEY_TRACK ? track : type] : TL_VERDICT_ASK;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlFilterPlan, tl_filter_plan_free)
