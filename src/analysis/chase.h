/* g2's chase: when each track next shows something that one event has. */
#pragma once

#include "analysis/sequence.h"

typedef enum {
    TL_CHASE_NAME,
    TL_CHASE_DATUM, /* the field `datum`, or the label if the event has no such field */
    TL_CHASE_TRACK, /* a track of the same label, or an event with a *pid or *tid field naming its thread */
} TlChaseBy;

/* A TlEventRef for each track that shows it from `origin` on, the nearest first. So `origin` leads, if the
 * timeline has it. It does not wrap around. Runs on all cores. */
GArray *tl_chase(TlTimeline *timeline, TlEventRef origin, TlChaseBy by, TlDirection direction,
                 TlProgress *progress, GError **error);
