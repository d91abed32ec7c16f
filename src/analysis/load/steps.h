/* Writes a lane of amounts from the changes to a count. It has a gap where the count is 0. */
#pragma once

#include "analysis/lanes/builder.h"
#include "analysis/lanes/tally.h"

/* Such a lane, and when it first exceeded 0, 1, 2, ... */
typedef struct {
    TlLaneTally tally;
    GArray *records; /* int64_t; NULL without any */
} TlAmounts;

void tl_amounts_clear(TlAmounts *amounts);

static inline unsigned tl_amounts_peak(const TlAmounts *amounts)
{
    return amounts->records ? amounts->records->len : 0;
}

typedef struct {
    int64_t time, count; /* of the last change, and since then */
    int64_t begin;       /* of the interval that is not yet written */
    uint32_t label;
    uint32_t peak;
    TlLaneBuilder builder;
    GArray *records;
    const TlAmounts *earlier;
} TlSteps;

/* Before `time` the lane is as in `earlier`, or empty if that is NULL. `earlier` must outlive the steps. */
void tl_steps_init(TlSteps *steps, TlLanePool *pool, const TlAmounts *earlier, int64_t time, int64_t count);

void tl_steps_note_record(TlSteps *steps);

/* Writes what the changes so far amount to. */
static inline void tl_steps_settle(TlSteps *steps, TlLanePool *pool)
{
    uint32_t label = (uint32_t)CLAMP(steps->count, 0, TL_LANE_MAX_LABELS - 1);
    if (label == steps->label)
        return;
    if (steps->label > 0 && steps->begin < steps->time) {
        tl_lane_builder_add(&steps->builder, pool,
                            (TlInterval){steps->begin, steps->time, .label = steps->label});
        if (G_UNLIKELY(steps->label > steps->peak))
            tl_steps_note_record(steps);
    }
    steps->begin = steps->time;
    steps->label = label;
}

/* One that is earlier than the last counts as being of that time. */
static inline void tl_steps_change(TlSteps *steps, TlLanePool *pool, int64_t time, int64_t change)
{
    if (time > steps->time) {
        tl_steps_settle(steps, pool);
        steps->time = time;
    }
    steps->count += change;
}

/* The count is 0 from `end` on. */
TlAmounts tl_steps_finish(TlSteps *steps, TlLanePool *pool, int64_t end);
