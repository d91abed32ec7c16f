#include "analysis/sched/lane-writer.h"

#include "analysis/sched/mark.h"
#include "analysis/sched/wakeup-list.h"

#define N_KINDS 2
#define LEAST_NOTES 256

typedef struct {
    TlLaneBuilder builder;
    TlWakeupList wakeups;
    bool is_started; /* otherwise it has only what it keeps of the earlier lane */
    uint64_t kept_intervals, kept_wakeups;
} Lane;

typedef struct {
    uint32_t lane; /* as in a note */
    uint64_t n_intervals, n_wakeups;
} Mark;

typedef struct {
    _Alignas(64) GArray *lanes[N_KINDS];
    TlLanePool batches; /* for the lists of wake-ups */
} Share;

struct TlSchedWriter {
    TlSchedPrivate *result;
    const TlSchedPrivate *earlier;
    int64_t same_until; /* its events had settled up to here, and are the same */
    int64_t history;    /* for threads that need a new one: when the lanes were finished */
    unsigned share_bits;
    TlSchedThread *threads; /* these two while it finishes */
    size_t n_cpus;
    Share shares[TL_MAX_SHARES];
    TlSchedNotes notes[TL_MAX_WORKERS];
};

void tl_shares_notes_grow(TlSharesNotes *notes)
{
    notes->room = MAX(2 * notes->room, LEAST_NOTES);
    notes->intervals = g_renew(TlNotedInterval, notes->intervals, notes->room);
    notes->wakeups = g_renew(TlNotedWakeup, notes->wakeups, notes->room);
}

unsigned tl_sched_writer_n_shares(const TlSchedWriter *writer)
{
    return 1U << writer->share_bits;
}

TlSchedWriter *tl_sched_writer_new(TlSchedPrivate *result)
{
    TlSchedWriter *writer = g_aligned_alloc0(1, sizeof *writer, _Alignof(TlSchedWriter));
    writer->result = result;
    writer->share_bits = g_bit_storage(tl_turns_share_count()) - 1;
    TlStorage storage = tl_index_storage(result->grouping->index);
    tl_lane_pools_reset(result->pools, storage, result->trace->is_growing);
    for (size_t i = 0; i < TL_MAX_WORKERS; i++)
        writer->notes[i].share_mask = tl_sched_writer_n_shares(writer) - 1;
    for (unsigned i = 0; i < tl_sched_writer_n_shares(writer); i++) {
        writer->shares[i].batches.storage = storage;
        for (size_t kind = 0; kind < N_KINDS; kind++)
            writer->shares[i].lanes[kind] = g_array_new(FALSE, TRUE, sizeof(Lane));
    }
    return writer;
}

void tl_sched_writer_free(TlSchedWriter *writer)
{
    for (unsigned i = 0; i < tl_sched_writer_n_shares(writer); i++) {
        Share *share = &writer->shares[i];
        for (size_t kind = 0; kind < N_KINDS; kind++) {
            for (guint at = 0; at < share->lanes[kind]->len; at++)
                tl_lane_builder_clear(&g_array_index(share->lanes[kind], Lane, at).builder);
            g_array_unref(share->lanes[kind]);
        }
        tl_lane_pool_clear(&share->batches);
        for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++) {
            g_free(writer->notes[worker].shares[i].intervals);
            g_free(writer->notes[worker].shares[i].wakeups);
        }
    }
    g_aligned_free(writer);
}

TlSchedNotes *tl_sched_writer_notes(TlSchedWriter *writer, unsigned worker)
{
    return &writer->notes[worker];
}

static inline Lane *lane_at(const TlSchedWriter *writer, uint32_t number)
{
    uint32_t position = number / N_KINDS;
    GArray *lanes = writer->shares[position & writer->notes[0].share_mask].lanes[number % N_KINDS];
    uint32_t at = position >> writer->share_bits;
    if (G_UNLIKELY(at >= lanes->len))
        g_array_set_size(lanes, at + 1);
    return &g_array_index(lanes, Lane, at);
}

static const TlLane *earlier_lane(const TlSchedWriter *writer, uint32_t number)
{
    return number % N_KINDS == TL_LANE_OF_CPU ? writer->earlier->cpu_lanes[number / N_KINDS]
                                              : writer->earlier->public.threads[number / N_KINDS].states;
}

static void start_lane(const TlSchedWriter *writer, uint32_t number, Lane *lane, TlLanePool *pool)
{
    if (!lane->is_started && lane->kept_intervals > 0)
        tl_lane_builder_resume(&lane->builder, pool, earlier_lane(writer, number), lane->kept_intervals);
    lane->is_started = true;
}

void tl_sched_writer_take(TlSchedWriter *writer, unsigned worker, unsigned share)
{
    TlSharesNotes *notes = &writer->notes[worker].shares[share];
    TlLanePool *pool = &writer->result->pools[share];
    for (size_t i = 0, count = notes->n_intervals; i < count; i++) {
        const TlNotedInterval *note = &notes->intervals[i];
        Lane *lane = lane_at(writer, note->lane);
        if (G_UNLIKELY(!lane->is_started))
            start_lane(writer, note->lane, lane, pool);
        tl_lane_builder_add(&lane->builder, pool,
                            (TlInterval){note->begin, note->end, .label = note->label_and_open >> 1,
                                         .open = note->label_and_open & 1});
    }
    for (size_t i = 0; i < notes->n_wakeups; i++)
        tl_wakeup_list_add(&lane_at(writer, N_KINDS * notes->wakeups[i].position)->wakeups,
                           &writer->shares[share].batches, &notes->wakeups[i].wakeup);
    notes->n_intervals = notes->n_wakeups = 0;
}

GArray *tl_sched_writer_mark(const TlSchedWriter *writer)
{
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    for (uint32_t share = 0; share < tl_sched_writer_n_shares(writer); share++) {
        for (uint32_t kind = 0; kind < N_KINDS; kind++) {
            const GArray *lanes = writer->shares[share].lanes[kind];
            for (guint at = 0; at < lanes->len; at++) {
                const Lane *lane = &g_array_index(lanes, Lane, at);
                Mark mark = {N_KINDS * (at << writer->share_bits | share) + kind,
                             lane->is_started ? tl_lane_builder_count(&lane->builder) : lane->kept_intervals,
                             lane->kept_wakeups + lane->wakeups.count};
                g_array_append_val(marks, mark);
            }
        }
    }
    return marks;
}

void tl_sched_writer_resume(TlSchedWriter *writer, const TlSchedPrivate *earlier, const GArray *mark,
                            int64_t changed_from)
{
    writer->earlier = earlier;
    writer->same_until = MIN(changed_from, earlier->trace->settled);
    for (guint i = 0; i < mark->len; i++) {
        const Mark *own = &g_array_index(mark, Mark, i);
        *lane_at(writer, own->lane) =
            (Lane){.kept_intervals = own->n_intervals, .kept_wakeups = own->n_wakeups};
    }
}

static const TlLane *finish_lane(const TlSchedWriter *writer, uint32_t number, TlLanePool *pool)
{
    Lane *lane = lane_at(writer, number);
    if (!lane->is_started && lane->kept_intervals > 0 &&
        lane->kept_intervals == tl_lane_count(earlier_lane(writer, number)))
        return tl_lane_share(earlier_lane(writer, number), pool);
    start_lane(writer, number, lane, pool);
    return tl_lane_builder_finish(&lane->builder, pool);
}

static void finish_wakeups(const TlSchedWriter *writer, uint32_t position, TlLanePool *pool)
{
    const Lane *lane = lane_at(writer, N_KINDS * position);
    size_t count = lane->kept_wakeups + lane->wakeups.count;
    if (count == 0)
        return;
    TlWakeup *wakeups = NULL;
    if (pool->grows || lane->kept_wakeups > 0) {
        writer->result->wakeups[position] =
            tl_revision_new(lane->kept_wakeups > 0 ? writer->earlier->wakeups[position] : NULL,
                            lane->kept_wakeups * sizeof *wakeups, count * sizeof *wakeups, pool->storage);
        wakeups = tl_lane_pool_keep(pool, writer->result->wakeups[position]);
    } else {
        wakeups = tl_lane_pool_alloc(pool, count * sizeof *wakeups);
    }
    if (!wakeups)
        return;
    tl_wakeup_list_copy(&lane->wakeups, wakeups + lane->kept_wakeups);
    writer->threads[position].wakeups = wakeups;
    writer->threads[position].n_wakeups = count;
}

/* The CPUs come first, since their lanes are the longest. */
static void finish_job(size_t job, unsigned worker, void *data)
{
    const TlSchedWriter *writer = data;
    TlLanePool *pool = &writer->result->pools[worker];
    if (job < writer->n_cpus) {
        writer->result->cpu_lanes[job] = finish_lane(writer, N_KINDS * (uint32_t)job + TL_LANE_OF_CPU, pool);
        return;
    }
    uint32_t position = (uint32_t)(job - writer->n_cpus);
    TlSchedThread *thread = &writer->threads[position];
    thread->states = finish_lane(writer, N_KINDS * position, pool);
    thread->state_times =
        lane_at(writer, N_KINDS * position)->kept_intervals > 0
            ? tl_lane_tally_resume(thread->states, &writer->earlier->public.threads[position].state_times,
                                   pool)
            : tl_lane_tally_new(thread->states, TL_N_STATES, pool);
    finish_wakeups(writer, position, pool);
    const TlSched *earlier = writer->earlier ? &writer->earlier->public : NULL;
    bool is_same = earlier && position < earlier->n_threads &&
                   tl_sched_keeps_past(thread, &earlier->threads[position],
                                       lane_at(writer, N_KINDS * position)->kept_wakeups, writer->same_until);
    thread->history = is_same ? earlier->threads[position].history : writer->history;
}

void tl_sched_writer_finish(TlSchedWriter *writer, TlSchedThread *threads, size_t n_threads, size_t n_cpus)
{
    for (unsigned share = 0; share < tl_sched_writer_n_shares(writer); share++) {
        tl_sched_writer_take(writer, 0, share);
        writer->result->pools[share].failed |= writer->shares[share].batches.failed;
    }
    /* The arrays of lanes must not grow on the workers. */
    for (uint32_t position = 0; position < n_threads; position++)
        lane_at(writer, N_KINDS * position);
    for (uint32_t position = 0; position < n_cpus; position++)
        lane_at(writer, N_KINDS * position + TL_LANE_OF_CPU);
    writer->threads = threads;
    writer->n_cpus = n_cpus;
    writer->history = g_get_monotonic_time();
    writer->result->cpu_lanes = g_new(const TlLane *, n_cpus + 1);
    writer->result->wakeups = g_new0(TlRevision *, n_threads + 1);
    tl_parallel_for(n_cpus + n_threads, finish_job, writer);
}
