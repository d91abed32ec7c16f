#include "analysis/load/sampled-runs.h"

#include "base/turns.h"
#include "model/meaning.h"

#include <glib/gi18n.h>

/* Runs that touch are joined, so the last one is not yet in the lane. */
typedef struct {
    TlLaneBuilder builder;
    int64_t begin, end; /* equal before the first sample */
} Thread;

typedef struct {
    TlTrackKey key;
    int64_t born;
    int64_t begin, end;
    uint64_t count;
} SavedThread;

typedef struct {
    TlSampledRuns *runs;
    const TlSampledRuns *earlier;
    Thread *threads;
    uint32_t share_mask;
} Reading;

bool tl_sampled_runs_type(const TlTrace *trace, size_t *type)
{
    uint64_t most = 0;
    for (size_t other = 0; trace->timed && other < trace->n_types; other++) {
        uint64_t count = tl_index_type_count(trace->grouping->index, (uint16_t)other);
        if (trace->types[other].sampling == TL_SAMPLES_CPU_TIME && count > most) {
            most = count;
            *type = other;
        }
    }
    return most > 0;
}

static void read_period(TlDecoder *decoder, const TlEventRef *event, void *item, void *data G_GNUC_UNUSED)
{
    uint64_t weight = tl_decoder_read_weight(decoder, event->entry);
    *(int64_t *)item = (int64_t)MIN(weight, INT64_MAX);
}

static void end_run(Thread *thread, TlLanePool *pool)
{
    if (thread->begin < thread->end)
        tl_lane_builder_add(&thread->builder, pool,
                            (TlInterval){thread->begin, thread->end, .label = TL_STATE_RUNNING});
}

/* Samples come a little early or late. A run that would overlap the one before is moved, so as to lose no
 * time, but by no more than its length. */
static void add_run(Thread *thread, TlLanePool *pool, int64_t time, int64_t period)
{
    int64_t begin = MAX(tl_time_subtract(time, period), thread->end);
    int64_t end = tl_time_add(MIN(begin, time), period);
    if (begin >= end)
        return;
    if (begin > thread->end) {
        end_run(thread, pool);
        thread->begin = begin;
    }
    thread->end = end;
}

static void take_share(const TlScanBatch *batch, unsigned share, void *data)
{
    const Reading *reading = data;
    for (size_t i = 0; i < batch->count; i++) {
        const TlEventRef *event = &batch->events[i];
        if ((event->track & reading->share_mask) == share)
            add_run(&reading->threads[event->track], &reading->runs->pools[share], event->entry.time,
                    ((const int64_t *)batch->items)[i]);
    }
}

static void *save_threads(void *data)
{
    const Reading *reading = data;
    const TlGrouping *grouping = reading->runs->trace->grouping;
    GArray *saved = g_array_new(FALSE, FALSE, sizeof(SavedThread));
    for (size_t track = 0; track < grouping->n_tracks; track++) {
        const Thread *thread = &reading->threads[track];
        SavedThread own = {grouping->tracks[track].key, tl_track_birth(&grouping->tracks[track]),
                           thread->begin, thread->end, tl_lane_builder_count(&thread->builder)};
        if (thread->begin < thread->end)
            g_array_append_val(saved, own);
    }
    return saved;
}

/* The tracks are all still there, since nothing has changed before the checkpoint. */
static bool restore_threads(const void *state, void *data)
{
    const GArray *all = state;
    const Reading *reading = data;
    for (guint i = 0; i < all->len; i++) {
        const SavedThread *saved = &g_array_index(all, SavedThread, i);
        Thread *thread =
            &reading->threads[tl_track_find_again(reading->runs->trace->grouping, saved->key, saved->born)];
        size_t before = tl_track_find_again(reading->earlier->trace->grouping, saved->key, saved->born);
        tl_lane_builder_resume(&thread->builder, reading->runs->pools, reading->earlier->lanes[before],
                               saved->count);
        thread->begin = saved->begin;
        thread->end = saved->end;
    }
    return true;
}

static void finish_thread(size_t track, unsigned worker, void *data)
{
    const Reading *reading = data;
    Thread *thread = &reading->threads[track];
    end_run(thread, &reading->runs->pools[worker]);
    if (thread->begin < thread->end)
        reading->runs->lanes[track] = tl_lane_builder_finish(&thread->builder, &reading->runs->pools[worker]);
}

TlSampledRuns *tl_sampled_runs_new(const TlSampledRuns *earlier, TlTrace *trace, size_t type,
                                   TlProgress *progress, GError **error)
{
    size_t n_tracks = trace->grouping->n_tracks;
    g_autoptr(TlSampledRuns) runs = g_new0(TlSampledRuns, 1);
    runs->lanes = g_new0(const TlLane *, n_tracks);
    runs->trace = trace;
    runs->type = type;
    tl_lane_pools_reset(runs->pools, tl_index_storage(trace->grouping->index), trace->is_growing);
    g_autofree Thread *threads = g_new(Thread, n_tracks);
    for (size_t track = 0; track < n_tracks; track++)
        threads[track] = (Thread){.begin = trace->begin, .end = trace->begin};
    Reading reading = {runs, earlier, threads, tl_turns_share_count() - 1};
    int64_t changed_from =
        earlier && earlier->type == type
            ? tl_snapshot_changed_from(trace, trace->grouping, earlier->trace, earlier->trace->grouping)
            : INT64_MIN;
    runs->checkpoints =
        tl_checkpoints_new(earlier ? earlier->checkpoints : NULL, changed_from, restore_threads, &reading);
    g_autofree bool *types = g_new0(bool, trace->n_types);
    types[type] = true;
    TlTypeScan scan = {.trace = trace,
                       .grouping = trace->grouping,
                       .types = types,
                       .phase = N_("Reading samples"),
                       .item_size = sizeof(int64_t),
                       .read = read_period,
                       .data = &reading,
                       .take = take_share,
                       .n_stages = reading.share_mask + 1};
    bool is_read = tl_checkpoints_scan(runs->checkpoints, &scan, save_threads, (GDestroyNotify)g_array_unref,
                                       progress, error);
    tl_parallel_for(n_tracks, finish_thread, &reading);
    return is_read && tl_lane_pools_check(runs->pools, error) ? g_steal_pointer(&runs) : NULL;
}

void tl_sampled_runs_free(TlSampledRuns *runs)
{
    tl_lane_pools_clear(runs->pools);
    tl_checkpoints_free(runs->checkpoints);
    g_free((void *)runs->lanes);
    g_free(runs);
}
