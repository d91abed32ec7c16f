/* Turns what the scheduler notes into lanes and lists of wake-ups. Threads and CPUs are divided into shares,
 * so that several cores can do that while the scheduler plays on. */
#pragma once

#include "analysis/sched/sched-private.h"
#include "base/turns.h"

typedef enum {
    TL_LANE_OF_THREAD,
    TL_LANE_OF_CPU,
} TlSchedLaneKind;

typedef struct {
    int64_t begin, end;
    uint32_t lane; /* twice the position, plus the kind */
    uint32_t label_and_open;
} TlNotedInterval;

typedef struct {
    TlWakeup wakeup;
    uint32_t position;
} TlNotedWakeup;

typedef struct {
    TlNotedInterval *intervals;
    TlNotedWakeup *wakeups;
    size_t n_intervals, n_wakeups, room; /* for each of the two */
} TlSharesNotes;

typedef struct {
    _Alignas(64) uint32_t share_mask;
    TlSharesNotes shares[TL_MAX_SHARES];
} TlSchedNotes;

void tl_shares_notes_grow(TlSharesNotes *notes);

/* Both do nothing if `notes` is NULL. */
static inline void tl_sched_note_interval(TlSchedNotes *notes, TlSchedLaneKind kind, uint32_t position,
                                          TlInterval interval)
{
    if (!notes)
        return;
    TlSharesNotes *share = &notes->shares[position & notes->share_mask];
    if (G_UNLIKELY(share->n_intervals == share->room))
        tl_shares_notes_grow(share);
    share->intervals[share->n_intervals++] = (TlNotedInterval){
        interval.begin, interval.end, 2 * position + kind, interval.label << 1 | interval.open};
}

static inline void tl_sched_note_wakeup(TlSchedNotes *notes, uint32_t position, const TlWakeup *wakeup)
{
    if (!notes)
        return;
    TlSharesNotes *share = &notes->shares[position & notes->share_mask];
    if (G_UNLIKELY(share->n_wakeups == share->room))
        tl_shares_notes_grow(share);
    share->wakeups[share->n_wakeups++] = (TlNotedWakeup){*wakeup, position};
}

typedef struct TlSchedWriter TlSchedWriter;

TlSchedWriter *tl_sched_writer_new(TlSchedPrivate *result);
void tl_sched_writer_free(TlSchedWriter *writer);

unsigned tl_sched_writer_n_shares(const TlSchedWriter *writer);

/* Each worker has its own. Borrowed. */
TlSchedNotes *tl_sched_writer_notes(TlSchedWriter *writer, unsigned worker);

/* Takes one share of a worker's notes. Different shares may be taken at the same time. */
void tl_sched_writer_take(TlSchedWriter *writer, unsigned worker, unsigned share);

/* How far each lane has come, for a checkpoint. */
GArray *tl_sched_writer_mark(const TlSchedWriter *writer);

/* For a new writer: starts with the lanes of `earlier` as they were at a mark. Both must outlive it. */
void tl_sched_writer_resume(TlSchedWriter *writer, const TlSchedPrivate *earlier, const GArray *mark,
                            int64_t changed_from);

/* Takes the notes of worker 0, and then sets the states and wake-ups of `threads` and the result's
 * `cpu_lanes`, on all cores. */
void tl_sched_writer_finish(TlSchedWriter *writer, TlSchedThread *threads, size_t n_threads, size_t n_cpus);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSchedWriter, tl_sched_writer_free)
