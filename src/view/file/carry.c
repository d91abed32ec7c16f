#include "view/file/carry.h"

#include "view/file/merge.h"
#include "view/file/origin.h"
#include "view/view-names.h"

typedef struct {
    const TlTimeline *preview, *next;
} Step;

/* Events are named by their distance from the first, and more of a trace may hold an earlier one. */
static void follow_begin(TlEventId *event, void *data)
{
    const Step *step = data;
    if (event->trace_id >= step->preview->n_traces || event->trace_id >= step->next->n_traces)
        return;
    int64_t time = tl_time_add(step->preview->traces[event->trace_id].trace->begin, event->since_begin);
    event->since_begin = tl_time_subtract(time, step->next->traces[event->trace_id].trace->begin);
}

void tl_view_follow_events(TlView *view, const TlContent *preview, const TlContent *next)
{
    tl_view_visit_events(view, follow_begin, &(Step){preview->whole, next->whole});
}

void tl_event_id_follow(TlEventId *event, const TlContent *preview, const TlContent *next)
{
    follow_begin(event, &(Step){preview->whole, next->whole});
}

static TlView *copy_for(const TlView *view, const TlContent *preview, const TlContent *next)
{
    TlView *copy = tl_view_copy(view);
    tl_view_follow_events(copy, preview, next);
    tl_view_adopt_names(copy, next);
    return copy;
}

bool tl_view_stands_at(const TlView *view, TlViewPosition position)
{
    return view->has_viewport == position.has_viewport &&
           (!position.has_viewport || tl_viewport_equal(&view->viewport, &position.viewport));
}

TlView *tl_view_carry(const TlView *used, const TlView *first, TlViewPosition start, const TlContent *preview,
                      const TlView *fresh, const TlContent *next)
{
    TlView *view = copy_for(used, preview, next);
    if (tl_view_stands_at(used, start)) {
        view->has_viewport = fresh->has_viewport;
        view->viewport = fresh->viewport;
    }
    g_autoptr(TlView) base = copy_for(first, preview, next);
    tl_view_merge(view, base, fresh);
    return view;
}
