/* Sorting all tracks on all cores. A long track is cut at some times into parts, each of which has its own
 * slots and is sorted like a track. */
#include "base/bisect.h"
#include "base/parallel.h"
#include "model/index/runs.h"

#include <stdlib.h>

#define RUNS_PER_PART 256
#define JOBS_PER_WORKER 8

typedef struct {
    GArray *whole; /* the track's runs */
    guint first;   /* of those that this part sorts one by one before the cut */
    GArray *runs;  /* after the cut */
} Part;

typedef struct {
    const TlSlots *slots;
    TlProgress *progress;
    GArray *parts;
    GPtrArray *jobs; /* arrays of runs */
} Sorting;

static guint count_parts(const GArray *runs)
{
    return (runs->len + RUNS_PER_PART - 1) / RUNS_PER_PART;
}

static void sort_single_runs(size_t number, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Sorting *sorting = data;
    const Part *part = &g_array_index(sorting->parts, Part, number);
    guint end = MIN(part->first + RUNS_PER_PART, part->whole->len);
    for (guint i = part->first; i < end && !tl_progress_is_cancelled(sorting->progress); i++)
        tl_run_sort(sorting->slots, &g_array_index(part->whole, TlRun, i));
}

static int64_t time_at(const TlSlots *slots, const TlRun *run, uint32_t at)
{
    return tl_stamp_time(*tl_slots_stamps(slots, run->slot + at), run->near);
}

static uint32_t count_before(const TlSlots *slots, const TlRun *run, int64_t time)
{
    if (time_at(slots, run, run->count - 1) < time)
        return run->count;
    return TL_BISECT(i, 0, run->count, time_at(slots, run, i) < time);
}

static int compare_times(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

/* The last part that begins at or before `time`. */
static guint part_at(const int64_t *starts, guint n_parts, int64_t time)
{
    guint part = 0;
    for (guint count = n_parts; count > 1; count -= count / 2)
        part += starts[(size_t)(part + count / 2) * RUNS_PER_PART] <= time ? count / 2 : 0;
    return part;
}

/* The first part of a track deals its runs out to all. */
static void cut_track(size_t number, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Sorting *sorting = data;
    const Part *parts = &g_array_index(sorting->parts, Part, number);
    const GArray *whole = parts->whole;
    if (parts->first > 0 || tl_progress_is_cancelled(sorting->progress))
        return;
    guint n_parts = count_parts(whole);
    g_autofree int64_t *starts = g_new(int64_t, whole->len);
    for (guint i = 0; i < whole->len; i++)
        starts[i] = g_array_index(whole, TlRun, i).near;
    qsort(starts, whole->len, sizeof *starts, compare_times);

    for (guint i = 0; i < whole->len; i++) {
        for (TlRun rest = g_array_index(whole, TlRun, i); rest.count > 0;) {
            guint part = part_at(starts, n_parts, rest.near);
            TlRun piece = rest;
            if (part + 1 < n_parts)
                piece.count = count_before(sorting->slots, &rest, starts[(size_t)(part + 1) * RUNS_PER_PART]);
            g_array_append_val(parts[part].runs, piece);
            rest.slot += piece.count;
            rest.count -= piece.count;
            if (rest.count > 0)
                rest.near = time_at(sorting->slots, &rest, 0);
        }
    }
}

static void sort_job(size_t number, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Sorting *sorting = data;
    GArray *runs = sorting->jobs->pdata[number];
    if (runs->len > 0 && !tl_progress_is_cancelled(sorting->progress))
        tl_runs_sort(sorting->slots, runs);
    tl_progress_advance(sorting->progress, 1);
}

static void plan(Sorting *sorting, const GArray *tracks)
{
    uint64_t n_runs = 0;
    for (guint i = 0; i < tracks->len; i++)
        n_runs += g_array_index(tracks, TlTrackRuns, i).runs->len;
    uint64_t most = MAX(n_runs / tl_parallel_workers() / JOBS_PER_WORKER, RUNS_PER_PART);
    for (guint i = 0; i < tracks->len; i++) {
        GArray *runs = g_array_index(tracks, TlTrackRuns, i).runs;
        if (runs->len <= most) {
            g_ptr_array_add(sorting->jobs, runs);
            continue;
        }
        for (guint first = 0; first < runs->len; first += RUNS_PER_PART) {
            Part part = {runs, first, g_array_new(FALSE, FALSE, sizeof(TlRun))};
            g_array_append_val(sorting->parts, part);
            g_ptr_array_add(sorting->jobs, part.runs);
        }
    }
}

void tl_tracks_sort(const TlSlots *slots, const GArray *tracks, TlProgress *progress)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    Sorting sorting = {slots, progress, parts, jobs};
    plan(&sorting, tracks);
    tl_progress_begin(progress, "Sorting events", jobs->len);
    tl_parallel_for(parts->len, sort_single_runs, &sorting);
    tl_parallel_for(parts->len, cut_track, &sorting);
    tl_parallel_for(jobs->len, sort_job, &sorting);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        if (part->first == 0)
            g_array_set_size(part->whole, 0);
        g_array_append_vals(part->whole, part->runs->data, part->runs->len);
        g_array_unref(part->runs);
    }
}
