/* The check that what carries on from seals equals what is worked out anew. */
#pragma once

#include "analysis/highlights/highlights.h"

/* Zero-initialise it. */
typedef struct {
    GPtrArray *seals;
    unsigned n_found[TL_N_HIGHLIGHT_KINDS], n_waits, n_span_stacks; /* over all checks */
} TlSealCheck;

/* Compares all tables, profiles and highlights of the scope. `changed_from` is as in TlGrowth. */
void tl_seal_check(TlSealCheck *check, const TlScope *scope, const TlAnalyses *analyses, const TlRules *rules,
                   int64_t changed_from, const char *what);
void tl_seal_check_forget(TlSealCheck *check);
