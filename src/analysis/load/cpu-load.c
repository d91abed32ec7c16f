#include "analysis/load/cpu-load.h"

#include "analysis/load/overlap.h"
#include "analysis/load/sampled-runs.h"
#include "base/error.h"

#include <math.h>

/* Sampled runs overlap by chance, so their peak is taken from the means of this many parts of the trace, and
 * may exceed a whole number of CPUs by this much. */
#define SAMPLED_PARTS 64
#define SAMPLED_EXCESS 0.25

typedef struct {
    unsigned n_tracks;
    GPtrArray *lanes; /* of its threads, while the load is built */
    TlLaneTally busy;
} Process;

typedef struct {
    TlCpuLoad public;
    GHashTable *processes; /* from TlProcess to Process */
    TlLanePool pool;
} Load;

/* Lanes of states. */
typedef struct {
    GPtrArray *working, *idle;
} Threads;

static void free_process(void *data)
{
    g_clear_pointer(&((Process *)data)->lanes, g_ptr_array_unref);
    g_free(data);
}

static void list_processes(Load *load, const TlGrouping *grouping)
{
    for (size_t i = 0; i < grouping->n_tracks; i++) {
        const TlProcess *key = tl_track_process(&grouping->tracks[i]);
        if (!key)
            continue;
        if (!g_hash_table_contains(load->processes, key))
            g_hash_table_insert(load->processes, (void *)key, g_new0(Process, 1));
        ((Process *)g_hash_table_lookup(load->processes, key))->n_tracks++;
    }
}

static void add_thread(Load *load, Threads *threads, const TlTrack *track, const TlLane *lane, bool is_idle)
{
    g_ptr_array_add(is_idle ? threads->idle : threads->working, (void *)lane);
    Process *process = g_hash_table_lookup(load->processes, tl_track_process(track));
    if (is_idle || !process || process->n_tracks < 2)
        return;
    if (!process->lanes)
        process->lanes = g_ptr_array_new();
    g_ptr_array_add(process->lanes, (void *)lane);
}

static void add_scheduled(Load *load, Threads *threads, const TlSched *sched)
{
    for (const TlSchedThread *thread = sched->threads; thread < sched->threads + sched->n_threads; thread++) {
        if (!thread->times_unknown && tl_lane_count(thread->states) > 0)
            add_thread(load, threads, &thread->track, thread->states, thread->is_idle);
    }
}

static void add_sampled(Load *load, Threads *threads, TlTrace *trace, TlLanePool *pool, TlProgress *progress)
{
    g_autofree const TlLane **lanes = tl_sampled_runs_new(trace, pool, progress);
    int64_t *times = load->public.sampled_times = lanes ? g_new(int64_t, trace->grouping->n_tracks) : NULL;
    for (size_t i = 0; lanes && i < trace->grouping->n_tracks; i++) {
        const TlTrack *track = &trace->grouping->tracks[i];
        bool is_idle = tl_thread_is_idle_task(track->thread);
        times[i] = lanes[i] && !is_idle ? (int64_t)MIN(tl_lane_totals(lanes[i]).busy, 0x1p62) : -1;
        if (lanes[i])
            add_thread(load, threads, track, lanes[i], is_idle);
    }
}

static unsigned top_of(const TlCpuLoad *load, const TlOverlap *overlap)
{
    if (!load->is_sampled)
        return MAX(overlap->peak, 1);
    int64_t length = tl_interval_length(load->begin, load->end);
    TlColumnScale scale = {load->begin, load->begin + length, 0, SAMPLED_PARTS / (double)length,
                           SAMPLED_PARTS};
    double means[SAMPLED_PARTS] = {0};
    tl_lane_tally_query(&overlap->tally, &scale, means);
    double top = 1;
    for (int part = 0; part < SAMPLED_PARTS; part++)
        top = MAX(top, ceil(means[part] - SAMPLED_EXCESS));
    return (unsigned)top;
}

static void count_processes(Load *load, TlProgress *progress)
{
    GHashTableIter each;
    void *value = NULL;
    for (g_hash_table_iter_init(&each, load->processes); g_hash_table_iter_next(&each, NULL, &value);) {
        Process *process = value;
        if (!process->lanes) {
            g_hash_table_iter_remove(&each);
            continue;
        }
        TlOverlap overlap = tl_overlap_count(process->lanes, &load->pool, progress);
        process->busy = overlap.tally;
        unsigned top = top_of(&load->public, &overlap);
        load->public.process_top = MAX(load->public.process_top, top);
        g_clear_pointer(&process->lanes, g_ptr_array_unref);
    }
}

static int compare_begins(const void *left, const void *right)
{
    int64_t left_begin = ((const TlInterval *)left)->begin;
    int64_t right_begin = ((const TlInterval *)right)->begin;
    return (left_begin > right_begin) - (left_begin < right_begin);
}

/* Where events were lost, the recorded threads may have kept any number of CPUs busy. */
static TlLaneTally tally_losses(Load *load, const TlTrace *trace)
{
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
            tl_lane_builder_add(&builder, &load->pool, rest);
            reached = rest.end;
        }
    }
    return tl_lane_tally_new(tl_lane_builder_finish(&builder, &load->pool), TL_TALLY_AMOUNTS, &load->pool);
}

/* In a recording of whole CPUs, one on which neither a thread nor the idle task is known to run is unknown.
 */
static void count_all(Load *load, Threads *threads, const TlTrace *trace, const TlSched *sched,
                      TlProgress *progress)
{
    TlCpuLoad *result = &load->public;
    TlOverlap all = tl_overlap_count(threads->working, &load->pool, progress);
    result->busy = all.tally;
    result->is_of_cpus = !result->is_sampled && !sched->is_partial && sched->n_cpus > 0;
    result->n_cpus = MAX(top_of(result, &all), result->is_of_cpus ? (unsigned)sched->n_cpus : 0);
    if (!result->is_of_cpus) {
        result->unknown = tally_losses(load, trace);
        return;
    }
    g_ptr_array_extend(threads->idle, threads->working, NULL, NULL);
    result->unknown = tl_overlap_count_missing(threads->idle, result->n_cpus, trace->begin, trace->end,
                                               &load->pool, progress)
                          .tally;
}

TlCpuLoad *tl_cpu_load_new(TlTrace *trace, const TlSched *sched, TlProgress *progress, GError **error)
{
    Load *load = g_atomic_rc_box_new0(Load);
    g_autoptr(TlCpuLoad) result = &load->public;
    *result = (TlCpuLoad){.begin = trace->begin, .end = trace->end};
    load->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
    load->pool.storage = tl_index_storage(trace->grouping->index);
    TlLanePool sampled = {.storage = load->pool.storage};
    g_autoptr(GPtrArray) working = g_ptr_array_new();
    g_autoptr(GPtrArray) idle = g_ptr_array_new();
    Threads threads = {working, idle};
    if (trace->begin < trace->end) {
        list_processes(load, trace->grouping);
        add_scheduled(load, &threads, sched);
        result->is_sampled = working->len + idle->len == 0;
    }
    if (result->is_sampled)
        add_sampled(load, &threads, trace, &sampled, progress);
    result->is_empty = working->len + idle->len == 0;
    count_processes(load, progress);
    if (!result->is_empty)
        count_all(load, &threads, trace, sched, progress);
    bool failed = sampled.failed || load->pool.failed;
    tl_lane_pool_clear(&sampled);
    if (!tl_progress_check(progress, error))
        return NULL;
    if (failed) {
        tl_error_set_out_of_memory(error);
        return NULL;
    }
    return g_steal_pointer(&result);
}

TlCpuLoad *tl_cpu_load_ref(TlCpuLoad *load)
{
    return g_atomic_rc_box_acquire(load);
}

static void clear_load(void *data)
{
    Load *load = data;
    g_hash_table_unref(load->processes);
    g_free(load->public.sampled_times);
    tl_lane_pool_clear(&load->pool);
}

void tl_cpu_load_unref(TlCpuLoad *load)
{
    g_atomic_rc_box_release_full(load, clear_load);
}

const TlLaneTally *tl_cpu_load_of_process(const TlCpuLoad *load, const TlProcess *process)
{
    const Process *found = g_hash_table_lookup(((const Load *)load)->processes, process);
    return found ? &found->busy : NULL;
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
