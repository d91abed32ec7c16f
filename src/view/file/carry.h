/* Carries what the user did in a preview over to the next one, or to the whole traces. */
#pragma once

#include "view/content.h"

/* Where a view stood when the user was first shown it. */
typedef struct {
    bool has_viewport;
    TlViewport viewport;
} TlViewPosition;

static inline TlViewPosition tl_view_position(const TlView *view)
{
    return (TlViewPosition){view->has_viewport, view->viewport};
}

bool tl_view_stands_at(const TlView *view, TlViewPosition position);

/* Makes the events that a view and its snapshots name in `preview` the same events in `next`. */
void tl_view_follow_events(TlView *view, const TlContent *preview, const TlContent *next);

/* The same for one event. */
void tl_event_id_follow(TlEventId *event, const TlContent *preview, const TlContent *next);

/* A copy of `used`, the view of `preview`, for `next`. `first` and `fresh` are the views that the two were
 * opened with. The viewport of `fresh` holds unless the user has left `start`, since a preview may be too
 * short for it. So do its notes, but for what the user did to them: a preview may not have found them, or
 * their events. */
TlView *tl_view_carry(const TlView *used, const TlView *first, TlViewPosition start, const TlContent *preview,
                      const TlView *fresh, const TlContent *next);
