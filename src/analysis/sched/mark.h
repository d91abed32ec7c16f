/* A mark tells how far a thread's states and wake-ups have been summed up, so that the sums can be carried on
 * in the scheduling of a later snapshot. Zeros are a mark before all of them. */
#pragma once

#include "analysis/sched/scheduling.h"

typedef struct {
    TlTrackKey key;
    int64_t history;
    bool has_state;
    TlInterval state; /* the last one that counts */
    size_t n_wakeups;
} TlSchedMark;

/* After what has ended before `time`, and no earlier than `earlier`, which holds for the thread. The last
 * state is left out, since it may only have been cut off by the end of the snapshot. */
TlSchedMark tl_sched_mark(const TlSchedThread *thread, int64_t time, const TlSchedMark *earlier);

/* Whether the thread still has what the mark stands for, if no event has come before its time. The same
 * events can give other states, once later ones have told how the trace was recorded. */
bool tl_sched_mark_holds(const TlSchedMark *mark, const TlSchedThread *thread);

/* The first state after the mark that ends at or after `from`. */
bool tl_sched_mark_next(const TlSchedMark *mark, const TlSchedThread *thread, int64_t from,
                        TlInterval *state);

/* Whether a thread's `history` can stay: it has the states and wake-ups of `earlier` that end before `time`,
 * but for the last state. Its lane was resumed from that of `earlier`, and `kept_wakeups` were kept. */
bool tl_sched_keeps_past(const TlSchedThread *thread, const TlSchedThread *earlier, size_t kept_wakeups,
                         int64_t time);
