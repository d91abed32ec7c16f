#include "analysis/load/steps.h"

void tl_amounts_clear(TlAmounts *amounts)
{
    g_clear_pointer(&amounts->records, g_array_unref);
}

static void add_record(TlSteps *steps, int64_t time)
{
    if (!steps->records)
        steps->records = g_array_new(FALSE, FALSE, sizeof(int64_t));
    steps->peak = g_array_append_val(steps->records, time)->len;
}

void tl_steps_note_record(TlSteps *steps)
{
    while (steps->peak < steps->label)
        add_record(steps, steps->begin);
}

/* Counted from the end, since that is where a lane changes. */
static uint64_t count_before(const TlLane *lane, const TlInterval *interval)
{
    uint64_t count = lane->count;
    for (uint64_t leaf = interval->position / TL_LANE_LEAF_SIZE; leaf < lane->n_leaves; leaf++)
        count -= tl_lane_leaf(lane, leaf)->node.n_intervals;
    return count + interval->position % TL_LANE_LEAF_SIZE;
}

void tl_steps_init(TlSteps *steps, TlLanePool *pool, const TlAmounts *earlier, int64_t time, int64_t count)
{
    *steps = (TlSteps){time, count, .earlier = earlier};
    if (!earlier)
        return;
    const TlLane *lane = earlier->tally.lane;
    TlInterval cut;
    bool is_cut = tl_lane_seek(lane, time, &cut);
    tl_lane_builder_resume(&steps->builder, pool, lane, is_cut ? count_before(lane, &cut) : lane->count);
    if (is_cut && cut.begin < time) {
        steps->begin = cut.begin;
        steps->label = cut.label;
    }
    for (guint i = 0; i < tl_amounts_peak(earlier) && g_array_index(earlier->records, int64_t, i) < time; i++)
        add_record(steps, g_array_index(earlier->records, int64_t, i));
}

TlAmounts tl_steps_finish(TlSteps *steps, TlLanePool *pool, int64_t end)
{
    tl_steps_change(steps, pool, end, 0);
    steps->count = 0;
    tl_steps_settle(steps, pool);
    const TlLane *lane = tl_lane_builder_finish(&steps->builder, pool);
    return (TlAmounts){steps->earlier ? tl_lane_tally_resume(lane, &steps->earlier->tally, pool)
                                      : tl_lane_tally_new(lane, TL_TALLY_AMOUNTS, pool),
                       g_steal_pointer(&steps->records)};
}
