/* Keeps a large trace's load in a sidecar: a lane and an array of sums for each count. It is done only for
 * the scheduling by the format's own meanings. */
#include "analysis/load/load-private.h"

static TlLaneSet list_parts(const TlLoadPrivate *load)
{
    const TlLane **lanes = g_new(const TlLane *, load->n_counts + 1);
    TlBytes *arrays = g_new(TlBytes, load->n_counts + 1);
    for (size_t i = 0; i < load->n_counts; i++) {
        lanes[i] = load->counts[i].tally.lane;
        arrays[i] = tl_lane_tally_bytes(&load->counts[i].tally);
    }
    return (TlLaneSet){lanes, load->n_counts, arrays, load->n_counts};
}

static void free_parts(const TlLaneSet *set)
{
    g_free((void *)set->lanes);
    g_free((void *)set->arrays);
}

static void save_metadata(TlPack *pack, void *data)
{
    const TlLoadPrivate *load = data;
    const TlGrouping *grouping = load->trace->grouping;
    tl_pack_number(pack, load->public.is_sampled);
    tl_pack_number(pack, load->public.is_of_cpus);
    tl_pack_number(pack, load->public.n_cpus);
    tl_pack_number(pack, load->public.process_top);
    for (size_t i = 0; i < grouping->n_tracks; i++) {
        tl_pack_number(pack, tl_id_map_get(&load->groups, (uintptr_t)tl_track_process(&grouping->tracks[i])));
        if (load->public.is_sampled)
            tl_pack_number(pack, (uint64_t)load->public.sampled_times[i]);
    }
}

static bool write_cached(const TlLoadPrivate *load, TlProgress *progress)
{
    TlLaneSet set = list_parts(load);
    bool written =
        tl_lane_store_write(load->trace, TL_SIDECAR_LOAD, &set, save_metadata, (void *)load, progress);
    free_parts(&set);
    return written;
}

static bool rebuild(TlLaneStore *store, void *data)
{
    const TlLoadPrivate *cached = data;
    g_autoptr(TlCpuLoad) fresh = tl_cpu_load_count(NULL, cached->trace, cached->sched, NULL, NULL);
    if (!fresh || !tl_trace_check(cached->trace, NULL))
        return false;
    TlLaneSet set = list_parts((const TlLoadPrivate *)fresh);
    bool filled = tl_lane_store_refill(store, &set);
    free_parts(&set);
    return filled;
}

static bool restore(TlLoadPrivate *load)
{
    TlLaneStore *store = load->store;
    if (store->n_lanes < TL_COUNT_OF_GROUP || store->n_arrays != store->n_lanes)
        return false;
    load->n_counts = store->n_lanes;
    load->counts = g_new0(TlAmounts, load->n_counts);
    for (size_t i = 0; i < load->n_counts; i++) {
        if (!tl_lane_tally_from_bytes(&load->counts[i].tally, &store->lanes[i], TL_TALLY_AMOUNTS,
                                      tl_lane_store_unchecked_array(store, i)))
            return false;
    }
    const TlGrouping *grouping = load->trace->grouping;
    TlCpuLoad *result = &load->public;
    result->busy = load->counts[TL_COUNT_WORKING].tally;
    result->unknown = load->counts[TL_COUNT_MISSING].tally;
    result->is_empty = false;
    result->is_sampled = tl_unpack_number(&store->metadata);
    result->is_of_cpus = tl_unpack_number(&store->metadata);
    result->n_cpus = (unsigned)tl_unpack_number(&store->metadata);
    result->process_top = (unsigned)tl_unpack_number(&store->metadata);
    result->sampled_times = result->is_sampled ? g_new(int64_t, grouping->n_tracks) : NULL;
    for (size_t i = 0; i < grouping->n_tracks; i++) {
        *tl_id_map_at(&load->groups, (uintptr_t)tl_track_process(&grouping->tracks[i])) =
            (uint32_t)tl_unpack_number_below(&store->metadata, load->n_counts - TL_COUNT_OF_GROUP + 1);
        if (result->is_sampled)
            result->sampled_times[i] = (int64_t)tl_unpack_number(&store->metadata);
    }
    return result->n_cpus > 0 && !store->metadata.overrun && tl_reader_left(&store->metadata) == 0;
}

static TlCpuLoad *read_cached(TlTrace *trace, TlSched *sched)
{
    TlLoadPrivate *load = tl_cpu_load_new_empty(trace, sched);
    g_autoptr(TlCpuLoad) result = &load->public;
    load->store = tl_lane_store_open(trace, TL_SIDECAR_LOAD, rebuild, load);
    return load->store && restore(load) ? g_steal_pointer(&result) : NULL;
}

TlCpuLoad *tl_cpu_load_new(const TlCpuLoad *earlier, TlTrace *trace, TlSched *sched, TlProgress *progress,
                           GError **error)
{
    TlCpuLoad *cached = sched->is_by_rule ? NULL : read_cached(trace, sched);
    if (cached)
        return cached;
    g_autoptr(TlCpuLoad) load =
        tl_cpu_load_count((const TlLoadPrivate *)earlier, trace, sched, progress, error);
    if (load && !sched->is_by_rule && write_cached((const TlLoadPrivate *)load, progress))
        cached = read_cached(trace, sched);
    return cached ? cached : g_steal_pointer(&load);
}
