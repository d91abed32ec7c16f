#include "analysis/sched/state-change.h"

#include "analysis/lanes/builder.h"
#include "model/record/sched-meaning.h"

typedef struct {
    const TlLane *lane;
    bool only_runs;
    bool more;
    TlInterval state;
} Cursor;

static void skip_others(Cursor *cursor)
{
    while (cursor->more && cursor->only_runs &&
           (cursor->state.label != TL_STATE_RUNNING || cursor->state.begin == cursor->state.end))
        cursor->more = tl_lane_next(cursor->lane, &cursor->state);
}

static Cursor start_at(const TlLane *lane, uint64_t leaf, bool only_runs)
{
    Cursor cursor = {lane, only_runs, .more = lane && leaf < lane->n_leaves};
    if (cursor.more)
        cursor.state = tl_lane_leaf_get(lane, leaf, 0);
    skip_others(&cursor);
    return cursor;
}

static void step(Cursor *cursor)
{
    cursor->more = tl_lane_next(cursor->lane, &cursor->state);
    skip_others(cursor);
}

static int64_t find_difference(const TlLane *states, const TlLane *earlier, bool only_runs)
{
    uint64_t kept = states && earlier && states->growth ? states->growth->kept_leaves : 0;
    Cursor now = start_at(states, kept, only_runs);
    Cursor then = start_at(earlier, kept, only_runs);
    while (now.more && then.more && now.state.begin == then.state.begin &&
           now.state.label == then.state.label) {
        if (now.state.end != then.state.end)
            return MIN(now.state.end, then.state.end);
        step(&now);
        step(&then);
    }
    return MIN(now.more ? now.state.begin : INT64_MAX, then.more ? then.state.begin : INT64_MAX);
}

int64_t tl_states_differ_from(const TlLane *states, const TlLane *earlier)
{
    return find_difference(states, earlier, false);
}

int64_t tl_runs_differ_from(const TlLane *states, const TlLane *earlier)
{
    return find_difference(states, earlier, true);
}
