/* Highlights: the few things in a scope that are most worth a look, each as a sentence with its place.
 * Each kind has a file that finds it (see finder.h), and rank.c chooses among them. docs/highlights.md says
 * what counts as unusual. */
#pragma once

#include "analysis/results/analyses.h"
#include "analysis/seal.h"

/* Of two that tell of one incident, the earlier kind says more about its cause. */
typedef enum {
    TL_HIGHLIGHT_LATENCY,
    TL_HIGHLIGHT_SLOW_SPAN,
    TL_HIGHLIGHT_SILENCE,
    TL_HIGHLIGHT_BURST,
    TL_HIGHLIGHT_LOSS,
    TL_HIGHLIGHT_FUNCTION,
    TL_HIGHLIGHT_SYMBOLS,
    TL_HIGHLIGHT_CPU,  /* who used the CPUs */
    TL_HIGHLIGHT_BUSY, /* the busiest track, where run times are unknown */
} TlHighlightKind;

#define TL_MAX_OTHER_PLACES 7
#define TL_N_HIGHLIGHT_KINDS (TL_HIGHLIGHT_BUSY + 1)

typedef struct {
    TlHighlightKind kind;
    char *text;      /* printable and translated */
    double score;    /* its cost as a share of the whole, weighted by how unusual it is */
    bool stands_out; /* otherwise it is listed only beside something that does */

    bool has_time;
    int64_t begin, end; /* on the timeline's axis */
    bool has_track;
    uint32_t trace_id, track;
    TlPlace place; /* what to go to and select; it may have one without a time or a track */
    TlPlace others[TL_MAX_OTHER_PLACES]; /* where the same happened too; on a track if it has one itself */
    unsigned n_others;
    bool is_plain_stop; /* a silence to the end, of which no more is known */
} TlHighlight;

typedef struct {
    GPtrArray *rows;            /* TlHighlight, the most telling first; empty if nothing stands out */
    const TlHighlight *summary; /* who was busy, or NULL. It is also one of the rows, if there are any */
    GPtrArray *found;           /* owns them */
} TlHighlights;

/* `analyses` has the spans, the scheduling and the load of the scope's timeline. Runs on all cores, and waits
 * for symbols. */
TlHighlights *tl_highlights_find(const TlScope *scope, const TlAnalyses *analyses, TlProgress *progress,
                                 GError **error);

/* The same, carried on from those of an earlier snapshot. `growth` may be NULL. */
TlHighlights *tl_highlights_carry_on(const TlScope *scope, const TlAnalyses *analyses, TlGrowth *growth,
                                     TlProgress *progress, GError **error);
void tl_highlights_free(TlHighlights *highlights);

/* "slow-span" */
const char *tl_highlight_kind_name(TlHighlightKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlHighlights, tl_highlights_free)
