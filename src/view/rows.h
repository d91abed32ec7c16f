/* The tracks as a view arranges them, top to bottom. */
#pragma once

#include "view/content.h"

typedef struct {
    const char *name;  /* of its track or group, for tl_view_track() */
    const char *label; /* the user's title, if there is one */
    const TlTrackInfo *const *tracks;
    uint32_t n_tracks;
    bool is_group;
    bool is_indented;
    bool is_pinned;
    bool has_events; /* a track or a folded group; an open group is only a heading */
    int y, height;   /* from the top of the pinned rows, or of the others */
} TlRow;

typedef struct {
    TlRow *rows; /* the pinned ones first */
    size_t n_rows, n_pinned;
    int pinned_height, scrolling_height;
    int track_height;
    size_t n_hidden; /* tracks that the user has hidden one by one */

    const TlTrackInfo **members;
    uint32_t *row_of_track; /* by place in the track list; UINT32_MAX for a track without a row */
    GStringChunk *titles;
} TlRows;

/* All listed tracks (TlTrackInfo) in the view's order, before pinning, hiding and grouping. */
GPtrArray *tl_tracks_in_order(const TlContent *content, const TlView *view);

/* `ordered` is from the function above. An automatic track height fills `room` pixels if it can. */
TlRows *tl_rows_new(const TlContent *content, const TlView *view, const GPtrArray *ordered, int room);
void tl_rows_free(TlRows *rows);

/* The first scrolling row that ends below `y`, or the number of rows. */
size_t tl_rows_find(const TlRows *rows, int y);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlRows, tl_rows_free)
