/* Keeps a large trace's scheduling in a sidecar. The lanes are those of the threads and then those of the
 * CPUs, and each thread has two arrays: the sums of its states, and its wake-ups. */
#include "analysis/sched/sched-private.h"
#include "analysis/scope.h"

G_STATIC_ASSERT(sizeof(TlWakeup) == 3 * sizeof(int64_t) + sizeof(TlWakeCause) + sizeof(uint32_t));

static TlLaneSet list_parts(const TlSched *sched)
{
    const TlLane **lanes = g_new(const TlLane *, sched->n_threads + sched->n_cpus + 1);
    TlBytes *arrays = g_new(TlBytes, 2 * sched->n_threads + 1);
    for (size_t i = 0; i < sched->n_threads; i++) {
        const TlSchedThread *thread = &sched->threads[i];
        lanes[i] = thread->states;
        arrays[2 * i] = tl_lane_tally_bytes(&thread->state_times);
        arrays[2 * i + 1] = (TlBytes){(const uint8_t *)thread->wakeups, thread->n_wakeups * sizeof(TlWakeup)};
    }
    for (size_t i = 0; i < sched->n_cpus; i++)
        lanes[sched->n_threads + i] = sched->cpus[i].slices;
    return (TlLaneSet){lanes, sched->n_threads + sched->n_cpus, arrays, 2 * sched->n_threads};
}

static void free_parts(const TlLaneSet *set)
{
    g_free((void *)set->lanes);
    g_free((void *)set->arrays);
}

static void save_metadata(TlPack *pack, void *data)
{
    const TlSchedPrivate *inside = data;
    const TlSched *sched = data;
    /* Wake-ups have the numbers of types, and an index that is built again may number them otherwise. */
    for (size_t type = 0; type < inside->trace->n_types; type++)
        tl_pack_text(pack, inside->trace->types[type].name);
    tl_pack_number(pack, sched->is_partial);
    tl_pack_number(pack, sched->has_wakeups);
    tl_pack_number(pack, sched->tells_blocked);
    tl_pack_number(pack, inside->lack);
    for (const TlSchedThread *thread = sched->threads; thread < sched->threads + sched->n_threads; thread++) {
        tl_pack_number(pack, thread->track.key);
        tl_pack_number(pack, (uint64_t)(thread->track.thread ? thread->track.thread->born : 0));
        tl_pack_text(pack, thread->track.label);
        tl_pack_number(pack, thread->is_idle);
        tl_pack_number(pack, thread->times_unknown);
        tl_pack_number(pack, (uint64_t)thread->first_seen);
        tl_pack_number(pack, (uint64_t)thread->last_seen);
        tl_pack_number(pack, (uint64_t)thread->running_time);
    }
    for (size_t i = 0; i < sched->n_cpus; i++)
        tl_pack_number(pack, (uint64_t)sched->cpus[i].cpu);
}

bool tl_sched_write_cached(const TlSched *sched, TlProgress *progress)
{
    TlLaneSet set = list_parts(sched);
    bool written = tl_lane_store_write(((const TlSchedPrivate *)sched)->trace, TL_SIDECAR_SCHEDULING, &set,
                                       save_metadata, (void *)sched, progress);
    free_parts(&set);
    return written;
}

static bool rebuild(TlLaneStore *store, void *trace)
{
    g_autoptr(TlSched) fresh = tl_sched_replay(trace);
    if (!fresh || !tl_trace_check(trace, NULL))
        return false;
    TlLaneSet set = list_parts(fresh);
    bool filled = tl_lane_store_refill(store, &set);
    free_parts(&set);
    return filled;
}

static bool restore_thread(TlSchedPrivate *inside, size_t position, TlSchedThread *thread)
{
    TlReader *metadata = &inside->store->metadata;
    thread->track.key = tl_unpack_number(metadata);
    int64_t born = (int64_t)tl_unpack_number(metadata);
    thread->track.thread = tl_threads_find(inside->trace->threads, tl_track_key_id(thread->track.key), born);
    thread->track.label = tl_unpack_required_text(metadata);
    thread->is_idle = tl_unpack_number(metadata);
    thread->times_unknown = tl_unpack_number(metadata);
    thread->first_seen = (int64_t)tl_unpack_number(metadata);
    thread->last_seen = (int64_t)tl_unpack_number(metadata);
    thread->running_time = (int64_t)tl_unpack_number(metadata);
    thread->states = &inside->store->lanes[position];
    TlBytes wakeups = tl_lane_store_unchecked_array(inside->store, 2 * position + 1);
    thread->wakeups = (const TlWakeup *)wakeups.data;
    thread->n_wakeups = wakeups.size / sizeof(TlWakeup);
    *tl_id_map_at(&inside->positions, tl_track_identity(&thread->track)) = (uint32_t)position + 1;
    return tl_track_key_kind(thread->track.key) == TL_TRACK_THREAD &&
           tl_lane_tally_from_bytes(&thread->state_times, thread->states, TL_N_STATES,
                                    tl_lane_store_unchecked_array(inside->store, 2 * position));
}

static bool restore(TlSchedPrivate *inside)
{
    TlSched *sched = &inside->public;
    TlReader *metadata = &inside->store->metadata;
    bool fits = inside->store->n_arrays / 2 <= inside->store->n_lanes;
    for (size_t type = 0; fits && type < inside->trace->n_types; type++)
        fits = g_str_equal(tl_unpack_required_text(metadata), inside->trace->types[type].name);
    if (!fits)
        return false;
    sched->is_partial = tl_unpack_number(metadata);
    sched->has_wakeups = tl_unpack_number(metadata);
    sched->tells_blocked = tl_unpack_number(metadata);
    tl_sched_set_lack(inside, (TlSchedLack)tl_unpack_number_below(metadata, TL_LACKS_TIMES + 1));
    sched->n_threads = inside->store->n_arrays / 2;
    sched->n_cpus = inside->store->n_lanes - sched->n_threads;
    TlSchedThread *threads = g_new0(TlSchedThread, sched->n_threads + 1);
    TlSchedCpu *cpus = g_new(TlSchedCpu, sched->n_cpus + 1);
    sched->threads = threads;
    sched->cpus = cpus;
    for (size_t i = 0; fits && i < sched->n_threads; i++)
        fits = restore_thread(inside, i, &threads[i]);
    for (size_t i = 0; i < sched->n_cpus; i++)
        cpus[i] =
            (TlSchedCpu){(int64_t)tl_unpack_number(metadata), &inside->store->lanes[sched->n_threads + i]};
    return fits && !metadata->overrun && tl_reader_left(metadata) == 0;
}

TlSched *tl_sched_read_cached(TlTrace *trace)
{
    TlLaneStore *store = tl_lane_store_open(trace, TL_SIDECAR_SCHEDULING, rebuild, trace);
    if (!store)
        return NULL;
    TlSchedPrivate *inside = tl_sched_new_empty(trace, trace->grouping);
    g_autoptr(TlSched) sched = &inside->public;
    inside->store = store;
    return restore(inside) ? g_steal_pointer(&sched) : NULL;
}
