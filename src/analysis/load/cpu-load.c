#include "analysis/load/load-private.h"

#include "analysis/sched/state-change.h"
#include "model/growth.h"

#include <math.h>

/* Sampled runs overlap by chance, so their peak is taken from the means of this many parts of the trace, and
 * may exceed a whole number of CPUs by this much. */
#define SAMPLED_PARTS 64
#define SAMPLED_EXCESS 0.25

/* `sizes` has the number of tracks of each process. */
static void add_runner(TlLoadPrivate *load, const TlIdMap *sizes, const TlTrack *track, const TlLane *states,
                       bool is_idle)
{
    TlRunner runner = {states, TL_NO_GROUP, is_idle};
    uintptr_t process = (uintptr_t)tl_track_process(track);
    if (states && !is_idle && process && tl_id_map_get(sizes, process) > 1) {
        uint32_t *group = tl_id_map_at(&load->groups, process);
        *group = *group ? *group : (uint32_t)load->groups.count;
        runner.group = *group - 1;
    }
    g_array_append_val(load->runners, runner);
}

static bool is_known(const TlSchedThread *thread)
{
    return !thread->times_unknown && tl_lane_count(thread->states) > 0;
}

static bool knows_runs(const TlSched *sched)
{
    for (size_t i = 0; i < sched->n_threads; i++) {
        if (is_known(&sched->threads[i]))
            return true;
    }
    return false;
}

/* False if no thread counts. */
static bool list_runners(TlLoadPrivate *load)
{
    const TlGrouping *grouping = load->trace->grouping;
    g_auto(TlIdMap) sizes = {0};
    for (size_t i = 0; i < grouping->n_tracks; i++)
        ++*tl_id_map_at(&sizes, (uintptr_t)tl_track_process(&grouping->tracks[i]));
    load->runners = g_array_new(FALSE, FALSE, sizeof(TlRunner));
    if (!load->sampled) {
        for (size_t i = 0; i < load->sched->n_threads; i++) {
            const TlSchedThread *thread = &load->sched->threads[i];
            add_runner(load, &sizes, &thread->track, is_known(thread) ? thread->states : NULL,
                       thread->is_idle);
        }
        return true;
    }
    bool any = false;
    load->public.sampled_times = g_new(int64_t, grouping->n_tracks);
    for (size_t i = 0; i < grouping->n_tracks; i++) {
        const TlTrack *track = &grouping->tracks[i];
        const TlLane *lane = load->sampled->lanes[i];
        bool is_idle = tl_thread_is_idle_task(track->thread);
        load->public.sampled_times[i] =
            lane && !is_idle ? (int64_t)MIN(tl_lane_totals(lane).busy, 0x1p62) : -1;
        add_runner(load, &sizes, track, lane, is_idle);
        any |= lane != NULL;
    }
    return any;
}

/* Each group carries on from the one that its first member was in, unless another does already. Returns
 * whether the runner is still counted where it was. */
static bool match_runner(const TlRunner *runner, const TlRunner *before, const TlLoadPrivate *earlier,
                         const TlAmounts **counts, bool *is_taken)
{
    if (runner->group == TL_NO_GROUP || before->group == TL_NO_GROUP)
        return runner->group == before->group && runner->is_idle == before->is_idle;
    const TlAmounts **own = &counts[TL_COUNT_OF_GROUP + runner->group];
    const TlAmounts *former = &earlier->counts[TL_COUNT_OF_GROUP + before->group];
    if (!*own && !is_taken[before->group]) {
        *own = former;
        is_taken[before->group] = true;
    }
    return *own == former;
}

/* Sets which counts of `earlier` are carried on, and from when. */
static void plan_carrying_on(TlOverlap *overlap, const TlLoadPrivate *load, const TlLoadPrivate *earlier)
{
    g_autofree TlTrackChange *changes =
        load->sampled ? tl_grouping_compare(load->trace->grouping, earlier->trace->grouping) : NULL;
    const TlRunner *former = (const TlRunner *)earlier->runners->data;
    g_autofree bool *is_taken = g_new0(bool, earlier->n_counts);
    g_autofree bool *is_matched = g_new0(bool, earlier->runners->len + 1);
    overlap->from = earlier->public.end;
    for (size_t i = 0; i < overlap->n_runners; i++) {
        const TlRunner *runner = &overlap->runners[i];
        size_t before = changes ? changes[i].earlier : i;
        bool matches = before < earlier->runners->len &&
                       match_runner(runner, &former[before], earlier, overlap->earlier, is_taken);
        if (matches)
            is_matched[before] = true;
        int64_t time = tl_runs_differ_from(runner->states, matches ? former[before].states : NULL);
        overlap->from = MIN(overlap->from, time);
    }
    for (size_t i = 0; i < earlier->runners->len; i++) {
        int64_t time = is_matched[i] ? INT64_MAX : tl_runs_differ_from(NULL, former[i].states);
        overlap->from = MIN(overlap->from, time);
    }
    overlap->earlier[TL_COUNT_WORKING] = &earlier->counts[TL_COUNT_WORKING];
    if (overlap->total > 0)
        overlap->earlier[TL_COUNT_MISSING] = &earlier->counts[TL_COUNT_MISSING];
}

static bool can_carry_on(const TlLoadPrivate *load, const TlLoadPrivate *earlier, unsigned total)
{
    return earlier && earlier->runners && !earlier->public.is_empty &&
           tl_trace_continues(load->trace, earlier->trace) && load->public.begin == earlier->public.begin &&
           load->public.end >= earlier->public.end && load->public.is_sampled == earlier->public.is_sampled &&
           total == (earlier->public.is_of_cpus ? earlier->public.n_cpus : 0);
}

static void forget_counts(TlLoadPrivate *load)
{
    for (size_t i = 0; i < load->n_counts; i++)
        tl_amounts_clear(&load->counts[i]);
    g_clear_pointer(&load->counts, g_free);
}

static void count_runners(TlLoadPrivate *load, const TlLoadPrivate *earlier, unsigned total,
                          TlProgress *progress)
{
    forget_counts(load);
    tl_lane_pools_reset(load->pools, tl_index_storage(load->trace->grouping->index), load->trace->is_growing);
    load->n_counts = TL_COUNT_OF_GROUP + load->groups.count;
    g_autofree const TlAmounts **carried = g_new0(const TlAmounts *, load->n_counts);
    TlOverlap overlap = {(const TlRunner *)load->runners->data,
                         load->runners->len,
                         load->groups.count,
                         total,
                         load->public.begin,
                         load->public.end,
                         INT64_MIN,
                         carried};
    if (can_carry_on(load, earlier, total))
        plan_carrying_on(&overlap, load, earlier);
    load->counts = tl_overlap_count(&overlap, load->pools, progress);
}

static unsigned top_of(const TlCpuLoad *load, const TlAmounts *amounts)
{
    if (!load->is_sampled)
        return MAX(tl_amounts_peak(amounts), 1);
    int64_t length = tl_interval_length(load->begin, load->end);
    TlColumnScale scale = {load->begin, load->begin + length, 0, SAMPLED_PARTS / (double)length,
                           SAMPLED_PARTS};
    double means[SAMPLED_PARTS] = {0};
    tl_lane_tally_query(&amounts->tally, &scale, means);
    double top = 1;
    for (int part = 0; part < SAMPLED_PARTS; part++)
        top = MAX(top, ceil(means[part] - SAMPLED_EXCESS));
    return (unsigned)top;
}

static int compare_begins(const void *left, const void *right)
{
    int64_t left_begin = ((const TlInterval *)left)->begin;
    int64_t right_begin = ((const TlInterval *)right)->begin;
    return (left_begin > right_begin) - (left_begin < right_begin);
}

/* Where events were lost, the recorded threads may have kept any number of CPUs busy. */
static TlLaneTally tally_losses(TlLoadPrivate *load)
{
    const TlTrace *trace = load->trace;
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(TlInterval));
    for (const TlLoss *loss = trace->losses; loss < trace->losses + trace->n_losses; loss++) {
        if (!loss->is_narrowed)
            g_array_append_vals(stretches, &(TlInterval){.begin = loss->begin, .end = loss->end}, 1);
    }
    for (size_t i = 0; i < trace->n_blind_spots; i++) {
        const TlBlindSpot *spot = &trace->blind_spots[i];
        g_array_append_vals(stretches, &(TlInterval){.begin = spot->begin, .end = spot->end}, 1);
    }
    g_array_sort(stretches, compare_begins);
    TlLaneBuilder builder = {0};
    int64_t reached = trace->begin;
    for (guint i = 0; i < stretches->len; i++) {
        const TlInterval *stretch = &g_array_index(stretches, TlInterval, i);
        TlInterval rest = {MAX(stretch->begin, reached), MIN(stretch->end, trace->end),
                           .label = load->public.n_cpus};
        if (rest.begin < rest.end) {
            tl_lane_builder_add(&builder, load->pools, rest);
            reached = rest.end;
        }
    }
    return tl_lane_tally_new(tl_lane_builder_finish(&builder, load->pools), TL_TALLY_AMOUNTS, load->pools);
}

/* In a recording of whole CPUs, one on which neither a thread nor the idle task is known to run is unknown.
 * Only the count shows whether more threads seem to run at once than there are CPUs, and then it is made
 * again. */
static void count_all(TlLoadPrivate *load, const TlLoadPrivate *earlier, TlProgress *progress)
{
    TlCpuLoad *result = &load->public;
    result->is_of_cpus = !result->is_sampled && !load->sched->is_partial && load->sched->n_cpus > 0;
    unsigned least = result->is_of_cpus ? (unsigned)load->sched->n_cpus : 0;
    unsigned total = result->is_of_cpus && earlier && earlier->public.is_of_cpus
                         ? MAX(least, earlier->public.n_cpus)
                         : least;
    count_runners(load, earlier, total, progress);
    result->n_cpus = MAX(top_of(result, &load->counts[TL_COUNT_WORKING]), least);
    if (result->is_of_cpus && result->n_cpus != total)
        count_runners(load, earlier, result->n_cpus, progress);
    if (!result->is_of_cpus)
        load->counts[TL_COUNT_MISSING].tally = tally_losses(load);
    result->busy = load->counts[TL_COUNT_WORKING].tally;
    result->unknown = load->counts[TL_COUNT_MISSING].tally;
    for (size_t i = TL_COUNT_OF_GROUP; i < load->n_counts; i++) {
        unsigned top = top_of(result, &load->counts[i]);
        result->process_top = MAX(result->process_top, top);
    }
}

TlLoadPrivate *tl_cpu_load_new_empty(TlTrace *trace, TlSched *sched)
{
    TlLoadPrivate *load = g_atomic_rc_box_new0(TlLoadPrivate);
    load->public = (TlCpuLoad){.begin = trace->begin, .end = trace->end, .is_empty = true};
    load->trace = tl_trace_ref(trace);
    load->sched = tl_sched_ref(sched);
    return load;
}

TlCpuLoad *tl_cpu_load_count(const TlLoadPrivate *earlier, TlTrace *trace, TlSched *sched,
                             TlProgress *progress, GError **error)
{
    TlLoadPrivate *load = tl_cpu_load_new_empty(trace, sched);
    g_autoptr(TlCpuLoad) result = &load->public;
    size_t type = 0;
    result->is_sampled = trace->begin < trace->end && !knows_runs(sched);
    if (trace->begin >= trace->end || (result->is_sampled && !tl_sampled_runs_type(trace, &type)))
        return g_steal_pointer(&result);
    if (result->is_sampled && !(load->sampled = tl_sampled_runs_new(earlier ? earlier->sampled : NULL, trace,
                                                                    type, progress, error)))
        return NULL;
    result->is_empty = !list_runners(load);
    if (!result->is_empty)
        count_all(load, earlier, progress);
    if (!trace->is_growing) {
        g_clear_pointer(&load->runners, g_array_unref);
        g_clear_pointer(&load->sampled, tl_sampled_runs_free);
    }
    return tl_progress_check(progress, error) && tl_lane_pools_check(load->pools, error)
               ? g_steal_pointer(&result)
               : NULL;
}

TlCpuLoad *tl_cpu_load_ref(TlCpuLoad *load)
{
    return g_atomic_rc_box_acquire(load);
}

static void clear_load(void *data)
{
    TlLoadPrivate *load = data;
    forget_counts(load);
    tl_lane_pools_clear(load->pools);
    tl_id_map_clear(&load->groups);
    g_free(load->public.sampled_times);
    g_clear_pointer(&load->store, tl_lane_store_free);
    g_clear_pointer(&load->runners, g_array_unref);
    g_clear_pointer(&load->sampled, tl_sampled_runs_free);
    tl_sched_unref(load->sched);
    tl_trace_unref(load->trace);
}

void tl_cpu_load_unref(TlCpuLoad *load)
{
    g_atomic_rc_box_release_full(load, clear_load);
}

const TlLaneTally *tl_cpu_load_of_process(const TlCpuLoad *load, const TlProcess *process)
{
    const TlLoadPrivate *inside = (const TlLoadPrivate *)load;
    uint32_t group = tl_id_map_get(&inside->groups, (uintptr_t)process);
    return group ? &inside->counts[TL_COUNT_OF_GROUP + group - 1].tally : NULL;
}

double tl_cpu_load_mean(const TlCpuLoad *load, const TlLaneTally *tally, int64_t from, int64_t to)
{
    from = MAX(from, load->begin);
    to = MIN(to, load->end);
    if (from >= to)
        return NAN;
    double mean = 0;
    tl_lane_tally_shares(tally, from, to, &mean);
    return mean;
}
