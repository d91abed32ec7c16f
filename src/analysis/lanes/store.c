/* The lanes lie one after another, and then the arrays. The metadata starts with their sizes. */
#include "analysis/lanes/store.h"

#include "analysis/lanes/flat.h"
#include "base/arena.h"
#include "base/parallel.h"

#include <glib/gi18n.h>
#include <string.h>

#define LEAVES_PER_JOB 8192

typedef struct {
    TlLanePart part;
    size_t lane;
} Job;

typedef struct {
    const TlLaneSet *set;
    GArray *jobs;
    uint64_t *offsets; /* of each lane, of each array, and of the end */
    uint8_t *bytes;
    void (*save_metadata)(TlPack *pack, void *data);
    void *data;
    TlProgress *progress;
} Plan;

typedef struct {
    TlLaneStore public;
    TlSidecar *sidecar;
    TlBytes *arrays;
    TlRebuildFunc rebuild;
    void *data;
    uint8_t *refilled;
} Store;

static void measure_part(size_t number, G_GNUC_UNUSED unsigned worker, void *jobs)
{
    TlLanePart *part = &((Job *)jobs)[number].part;
    part->offset = tl_lane_part_size(part);
}

static Plan make_plan(const TlLaneSet *set)
{
    Plan plan = {set, g_array_new(FALSE, FALSE, sizeof(Job)),
                 .offsets = g_new0(uint64_t, set->n_lanes + set->n_arrays + 1)};
    for (size_t i = 0; i < set->n_lanes; i++) {
        const TlLane *lane = set->lanes[i];
        for (uint64_t leaf = 0; leaf < lane->n_leaves; leaf += LEAVES_PER_JOB)
            g_array_append_vals(plan.jobs,
                                &(Job){{lane, leaf, MIN(leaf + LEAVES_PER_JOB, lane->n_leaves), 0}, i}, 1);
    }
    Job *jobs = (Job *)plan.jobs->data;
    tl_parallel_for(plan.jobs->len, measure_part, jobs);
    for (size_t i = 0, job = 0; i < set->n_lanes; i++) {
        uint64_t size = tl_lane_summary_size(set->lanes[i]->n_leaves);
        for (; job < plan.jobs->len && jobs[job].lane == i; job++) {
            uint64_t own_size = jobs[job].part.offset;
            jobs[job].part.offset = size;
            size += own_size;
        }
        plan.offsets[i + 1] = plan.offsets[i] + size;
    }
    for (size_t i = 0, at = set->n_lanes; i < set->n_arrays; i++, at++)
        plan.offsets[at + 1] = plan.offsets[at] + tl_align_8(set->arrays[i].size);
    return plan;
}

static void clear_plan(Plan *plan)
{
    g_array_unref(plan->jobs);
    g_free(plan->offsets);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, clear_plan)

static uint64_t size_of(const Plan *plan)
{
    return plan->offsets[plan->set->n_lanes + plan->set->n_arrays];
}

static void write_part(size_t number, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Plan *plan = data;
    const TlLaneSet *set = plan->set;
    if (tl_progress_is_cancelled(plan->progress))
        return;
    if (number >= set->n_arrays) {
        const Job *job = &g_array_index(plan->jobs, Job, number - set->n_arrays);
        tl_lane_flatten(&job->part, plan->bytes + plan->offsets[job->lane]);
    } else if (set->arrays[number].size > 0) {
        memcpy(plan->bytes + plan->offsets[set->n_lanes + number], set->arrays[number].data,
               set->arrays[number].size);
    }
    tl_progress_advance(plan->progress, 1);
}

static bool fill(uint8_t *bytes, void *data)
{
    Plan *plan = data;
    plan->bytes = bytes;
    size_t n_jobs = plan->set->n_arrays + plan->jobs->len;
    tl_progress_begin(plan->progress, N_("Keeping the results"), n_jobs);
    tl_parallel_for(n_jobs, write_part, plan);
    return !tl_progress_is_cancelled(plan->progress);
}

static void save_sizes(TlPack *pack, void *data)
{
    const Plan *plan = data;
    const TlLaneSet *set = plan->set;
    tl_pack_number(pack, set->n_lanes);
    for (size_t i = 0; i < set->n_lanes; i++) {
        tl_pack_number(pack, plan->offsets[i + 1] - plan->offsets[i]);
        tl_pack_number(pack, set->lanes[i]->n_leaves);
        tl_pack_number(pack, set->lanes[i]->count);
    }
    tl_pack_number(pack, set->n_arrays);
    for (size_t i = 0; i < set->n_arrays; i++)
        tl_pack_number(pack, set->arrays[i].size);
    plan->save_metadata(pack, plan->data);
}

bool tl_lane_store_write(const TlTrace *trace, TlSidecarKind kind, const TlLaneSet *set,
                         void (*save_metadata)(TlPack *pack, void *data), void *data, TlProgress *progress)
{
    if (trace->cache_use == TL_CACHE_NONE)
        return false;
    g_auto(Plan) plan = make_plan(set);
    plan.save_metadata = save_metadata;
    plan.data = data;
    plan.progress = progress;
    return size_of(&plan) > 0 &&
           tl_sidecar_write(trace, kind, size_of(&plan), &(TlSidecarWriter){fill, save_sizes, &plan});
}

bool tl_lane_store_refill(TlLaneStore *store, const TlLaneSet *set)
{
    const Store *inside = (const Store *)store;
    g_auto(Plan) plan = make_plan(set);
    bool fits = set->n_lanes == store->n_lanes && set->n_arrays == store->n_arrays &&
                size_of(&plan) == inside->sidecar->bytes.size;
    for (size_t i = 0; fits && i < set->n_lanes; i++)
        fits = store->lanes[i].n_leaves == set->lanes[i]->n_leaves &&
               store->lanes[i].origin == (uintptr_t)inside->sidecar->bytes.data + plan.offsets[i];
    for (size_t i = 0; fits && i < set->n_arrays; i++)
        fits = inside->arrays[i].size == set->arrays[i].size;
    return fits && fill(inside->refilled, &plan);
}

static bool refill(uint8_t *bytes, void *data)
{
    Store *store = data;
    store->refilled = bytes;
    return store->rebuild(&store->public, store->data);
}

static bool restore(Store *store)
{
    TlReader *metadata = &store->public.metadata;
    *metadata = tl_unpack_begin(store->sidecar->metadata);
    TlReader bytes = tl_unpack_begin(store->sidecar->bytes);
    store->public.n_lanes = tl_unpack_count(metadata);
    TlLane *lanes = g_new(TlLane, store->public.n_lanes);
    store->public.lanes = lanes;
    for (size_t i = 0; i < store->public.n_lanes; i++) {
        TlBytes flat = tl_reader_bytes(&bytes, tl_unpack_number(metadata));
        uint64_t n_leaves = tl_unpack_number(metadata);
        uint64_t count = tl_unpack_number(metadata);
        if (bytes.overrun || !tl_lane_from_flat(&lanes[i], flat, n_leaves, count, &store->sidecar->blocks))
            return false;
    }
    store->public.n_arrays = tl_unpack_count(metadata);
    store->arrays = g_new(TlBytes, store->public.n_arrays);
    for (size_t i = 0; i < store->public.n_arrays; i++) {
        store->arrays[i] = tl_reader_bytes(&bytes, tl_unpack_number(metadata));
        tl_reader_bytes(&bytes, tl_align_8(store->arrays[i].size) - store->arrays[i].size);
    }
    return !metadata->overrun && !bytes.overrun && tl_reader_left(&bytes) == 0;
}

TlLaneStore *tl_lane_store_open(const TlTrace *trace, TlSidecarKind kind, TlRebuildFunc rebuild, void *data)
{
    Store *store = g_new(Store, 1);
    *store =
        (Store){.sidecar = tl_sidecar_open(trace, kind, refill, store), .rebuild = rebuild, .data = data};
    if (store->sidecar && restore(store))
        return &store->public;
    tl_lane_store_free(&store->public);
    return NULL;
}

void tl_lane_store_free(TlLaneStore *store)
{
    Store *inside = (Store *)store;
    g_clear_pointer(&inside->sidecar, tl_sidecar_free);
    g_free((void *)store->lanes);
    g_free(inside->arrays);
    g_free(inside);
}

TlBytes tl_lane_store_unchecked_array(const TlLaneStore *store, size_t number)
{
    return ((const Store *)store)->arrays[number];
}
