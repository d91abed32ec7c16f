/* Flows in the scene: the arrows that are in view, and what the details of an event say of its flows. */
#pragma once

#include "scene/scene.h"

/* In pixels, from the middle of one row to that of another. Either end may lie outside the picture. */
typedef struct {
    double from_x, from_y, to_x, to_y;
} TlArrow;

/* An empty array of TlArrow. Nothing is added to it for a track that has no row, or wholly out of view. */
GArray *tl_arrows_new(void);
void tl_arrows_add(GArray *arrows, const TlScene *scene, TlEventRef from, TlEventRef to);
void tl_arrows_add_hops(GArray *arrows, const TlScene *scene, const GArray *hops);

/* From the begin of a span to its end, if that is on another track. */
void tl_arrows_add_interval(GArray *arrows, const TlScene *scene, const TlIntervalRef *ref);

/* More arrows than this would hide the tracks. */
#define TL_MAX_ARROWS 500

/* An array of TlArrow for the flows with an end in view whose tracks are shown and which pass the filter.
 * NULL if there are too many. */
GArray *tl_scene_arrows(const TlScene *scene);

/* The same for the spans in view that end on another track. Empty if there are too many. */
GArray *tl_scene_span_arrows(const TlScene *scene);

/* The same for the flows and hops of the selected event, or for the selected span. Never NULL. */
GArray *tl_scene_selected_arrows(const TlScene *scene);

/* Adds a TlDetail for each flow that arrives at the event or the span, or leaves it. */
void tl_details_add_flows(GArray *details, const TlScene *scene, TlEventRef event);
void tl_details_add_span_flows(GArray *details, const TlScene *scene, const TlIntervalRef *ref);
