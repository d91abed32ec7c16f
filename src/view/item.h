/* The things in lanes: a span, a slice of a CPU, a state of a thread or a value of a counter. */
#pragma once

#include "view/scene.h"

/* What is at a point of the scene. */
bool tl_item_pick(const TlScene *scene, double x, double y, TlItem *item);

/* What is in a lane at a time of the timeline, else the next in view, else the longest in view before it. */
bool tl_item_near(const TlScene *scene, TlLaneId lane, int64_t time, TlItem *item);

/* False if the scene's analyses have no such item. */
bool tl_item_find(const TlScene *scene, TlItemId id, TlItem *item);
TlItemId tl_item_id_of(const TlScene *scene, const TlItem *item);

/* The next or the previous one in its lane. */
bool tl_item_step(const TlScene *scene, TlItem *item, bool forwards);

/* What is added to a lane's times to give the timeline's. */
int64_t tl_lane_shift(const TlScene *scene, TlLaneId lane);

/* NULL if the lane is not shown. */
const TlRow *tl_lane_row(const TlScene *scene, TlLaneId lane);

/* On the timeline's axis. */
TlRange tl_item_range(const TlScene *scene, const TlItem *item);

/* The first moves no more than it must; the second fills the view with the item and its wake-up. */
void tl_item_reveal(TlScene *scene, const TlItem *item);
void tl_item_zoom(TlScene *scene, const TlItem *item);

/* All of it is printable. */
typedef struct {
    char *title;
    GPtrArray *names, *values;
} TlFacts;

TlFacts *tl_item_describe(const TlScene *scene, const TlItem *item);
void tl_facts_free(TlFacts *facts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlFacts, tl_facts_free)
