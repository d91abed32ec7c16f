/* Going to a place: it is selected, fills the view, and its row is brought into sight. */
#pragma once

#include "analysis/place.h"
#include "scene/scene.h"

/* `timeline` is the one that the place was found in. If the scene has other tracks by now, or lacks the lane,
 * only the time is shown. It may unfold a track or show a hidden one, so it needs a full edit. */
void tl_place_visit(TlScene *scene, const TlTimeline *timeline, const TlPlace *found);
