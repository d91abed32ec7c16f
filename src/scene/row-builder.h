/* What a kind of row uses to add its rows while the scene is laid out. */
#pragma once

#include "scene/rows.h"

typedef struct {
    const TlView *view;
    const TlAnalyses *analyses;
    GArray *list;         /* TlRow: the rows so far */
    GStringChunk *titles; /* owns the rows' texts */
    guint track_row;      /* the index in `list` of the track under which rows are being added */
    const TlTimeline *timeline;
} TlRowBuilder;

/* An empty `list`, with room for the rows that so many tracks usually have. */
GArray *tl_row_builder_new_list(guint n_tracks);

/* Takes `raw`. The result is printable, and valid as long as the rows. */
const char *tl_row_builder_text(const TlRowBuilder *builder, char *raw);

/* The name under which the view stores the settings of a row that belongs to no track. */
const char *tl_row_builder_name(const TlRowBuilder *builder, uint32_t trace_id, const char *kind,
                                const char *label);

/* Whether such a row is to be added: it is not hidden, is in the right section, and matches the track search.
 */
bool tl_row_builder_wants(const TlRowBuilder *builder, const TlRow *row);

/* Adds the lanes of all kinds under the last row, which is a track's, for each of its parts. */
void tl_row_builder_add_lanes(TlRowBuilder *builder, const TlTrackSettings *settings);

/* Adds a lane under `row`, which is a track's. `label` may be NULL. */
void tl_row_builder_attach(const TlRowBuilder *builder, TlRow row, TlRowKind kind, size_t owner, size_t depth,
                           const char *label);
