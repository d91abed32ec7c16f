/* The painting half of a kind of row. Each kind fills in this table in src/paint/rows/KIND.c. */
#pragma once

#include "paint/paint.h"

/* All but `annotate` may be left out. */
typedef struct {
    /* Works out what other strips need too, on a worker and before any strip is shaped. May be NULL. */
    void (*prepare)(const TlPaint *paint, TlStrip *strip);

    /* Sets the height and colour of each column. The bars start at zero. Runs on any thread. */
    void (*shape)(const TlPaint *paint, TlStrip *strip, const TlBars *bars);

    /* Draws the row's label and all its text. */
    void (*annotate)(const TlPaint *paint, const TlStrip *strip);

    GDestroyNotify free_kept; /* for what `shape` leaves in a strip's `kept` */

    /* For a lane of coloured boxes: how many labels its intervals can have, and the colour of one. */
    size_t (*n_labels)(const TlAnalysedTrace *analysed);
    TlSwatch (*swatch)(const TlSwatchCache *cache, const TlAnalysedTrace *analysed, uint32_t label);
    bool has_query_names; /* in place of both: its labels are those of the query track that owns the lane */

    /* What the legend of an exported picture calls these rows, untranslated. Without `swatch`, a lane also
     * needs the colour of a label. */
    const char *legend;
    TlColor (*color)(const TlTheme *theme, uint32_t label);

    /* Or, where the legend names families of labels: the printable name of a label's, and its colour. */
    const char *(*legend_entry)(const TlTheme *theme, const TlAnalysedTrace *analysed, uint32_t label,
                                TlColor *color);

    bool is_padded; /* has space above and below, where lanes have a single pixel between them */
} TlRowPainter;

const TlRowPainter *tl_row_painter(TlRowKind kind);

#define TL_DECLARE_PAINTER(constant, prefix, name) extern const TlRowPainter prefix##_row_painter;
TL_FOR_EACH_ROW_KIND(TL_DECLARE_PAINTER)
#undef TL_DECLARE_PAINTER
