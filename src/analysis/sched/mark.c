#include "analysis/sched/mark.h"

#include "analysis/lanes/builder.h"
#include "analysis/spans/compare.h"

TlSchedMark tl_sched_mark(const TlSchedThread *thread, int64_t time, const TlSchedMark *earlier)
{
    TlSchedMark mark = *earlier;
    mark.key = thread->track.key;
    mark.history = thread->history;
    TlInterval state;
    if ((tl_lane_seek(thread->states, time, &state) || tl_lane_last(thread->states, &state)) &&
        tl_lane_previous(thread->states, &state) &&
        (!mark.has_state || state.position > mark.state.position)) {
        mark.has_state = true;
        mark.state = state;
    }
    size_t n_wakeups = tl_sched_wakeups_before(thread, time);
    mark.n_wakeups = MAX(mark.n_wakeups, n_wakeups);
    return mark;
}

bool tl_sched_mark_holds(const TlSchedMark *mark, const TlSchedThread *thread)
{
    return mark->key == thread->track.key && mark->history == thread->history &&
           (!mark->has_state || tl_lane_still_has(thread->states, &mark->state));
}

bool tl_sched_mark_next(const TlSchedMark *mark, const TlSchedThread *thread, int64_t from, TlInterval *state)
{
    *state = mark->state;
    return mark->has_state && state->end >= from ? tl_lane_next(thread->states, state)
                                                 : tl_lane_seek(thread->states, from, state);
}

static bool keeps_states(const TlLane *lane, const TlLane *earlier, int64_t time)
{
    uint64_t kept = lane->growth ? lane->growth->kept_leaves : 0;
    if (kept >= earlier->n_leaves)
        return true;
    TlInterval state = tl_lane_leaf_get(earlier, kept, 0);
    for (TlInterval next = state; state.end < time && tl_lane_step(earlier, &next); state = next) {
        if (!tl_lane_still_has(lane, &state))
            return false;
    }
    return true;
}

bool tl_sched_keeps_past(const TlSchedThread *thread, const TlSchedThread *earlier, size_t kept_wakeups,
                         int64_t time)
{
    for (size_t i = kept_wakeups; i < earlier->n_wakeups && tl_sched_wakeup(earlier, i)->running < time;
         i++) {
        if (i >= thread->n_wakeups || tl_sched_wakeup(thread, i)->time != tl_sched_wakeup(earlier, i)->time ||
            tl_sched_wakeup(thread, i)->running != tl_sched_wakeup(earlier, i)->running)
            return false;
    }
    return keeps_states(thread->states, earlier->states, time);
}
