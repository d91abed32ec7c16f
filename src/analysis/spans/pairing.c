/* Pairs begins and ends by their types along each track. The pieces of long tracks are paired ahead on all
 * cores, and then each track is put together by one worker. */
#include "analysis/spans/pair-worker.h"

#include <glib/gi18n.h>

/* The sizes do not depend on the cores, since the cache counts on getting the same lanes again. */
#define SHORTEST_PIECE ((uint64_t)1 << 15)
#define LONGEST_PIECE ((uint64_t)1 << 20)
#define WANTED_PIECES 256

/* If more than this share of the work has to be done again, all is, to get its memory back. */
#define WASTE_DIVISOR 16

typedef struct {
    TlPairing pairing;
    TlPairTrack *tracks;
    GPtrArray *due; /* the tracks of this round, the longest first */
    TlPairPiece *pieces;
    TlPairWorker *workers[TL_MAX_WORKERS];
} Job;

static TlPairWorker *get_worker(Job *job, unsigned number)
{
    if (!job->workers[number])
        job->workers[number] =
            tl_pair_worker_new(&job->pairing, &job->pairing.plan.spans->pools[number].pool);
    return job->workers[number];
}

static void pair_ahead(size_t number, unsigned worker, void *data)
{
    Job *job = data;
    tl_pair_worker_pair_ahead(get_worker(job, worker), &job->pieces[number]);
}

static void pair_track(size_t number, unsigned worker, void *data)
{
    Job *job = data;
    TlPairTrack *track = job->due->pdata[number];
    tl_pair_worker_pair_track(get_worker(job, worker), track);
    for (size_t i = 0; i < track->n_pieces; i++)
        g_array_unref(track->pieces[i].runs);
}

static uint64_t count_due(const TlPairTrack *track)
{
    return track->count - tl_track_checkpoints_rank(track->checkpoints);
}

static int compare_longest_first(const void *left, const void *right)
{
    uint64_t left_count = count_due(*(const TlPairTrack *const *)left);
    uint64_t right_count = count_due(*(const TlPairTrack *const *)right);
    return (left_count < right_count) - (left_count > right_count);
}

/* Returns how many entries they have to pair. */
static uint64_t list_due_tracks(Job *job)
{
    uint64_t total = 0;
    g_ptr_array_set_size(job->due, 0);
    for (size_t number = 0; number < job->pairing.plan.spans->grouping->n_tracks; number++) {
        TlPairTrack *track = &job->tracks[number];
        if (track->checkpoints && !track->lanes) {
            g_ptr_array_add(job->due, track);
            total += count_due(track);
        }
    }
    g_ptr_array_sort(job->due, compare_longest_first);
    return total;
}

static void run_round(Job *job, uint64_t total)
{
    uint64_t length = CLAMP(total / WANTED_PIECES, SHORTEST_PIECE, LONGEST_PIECE);
    g_autofree TlPairPiece *pieces = g_new(TlPairPiece, total / length + 1);
    size_t n_pieces = 0;
    for (guint i = 0; i < job->due->len; i++) {
        TlPairTrack *track = job->due->pdata[i];
        track->pieces = pieces + n_pieces;
        track->n_pieces = count_due(track) >= 2 * length ? count_due(track) / length : 0;
        uint64_t first = tl_track_checkpoints_rank(track->checkpoints);
        for (size_t left = track->n_pieces; left > 0; left--, first += length)
            pieces[n_pieces++] = (TlPairPiece){track, first, left > 1 ? first + length : track->count, NULL};
    }
    job->pieces = pieces;
    tl_progress_begin(job->pairing.progress, N_("Pairing events"), total);
    tl_parallel_for(n_pieces, pair_ahead, job);
    tl_parallel_for(job->due->len, pair_track, job);
}

static void run_rounds(Job *job)
{
    TlSpans *spans = job->pairing.plan.spans;
    TlLanePool marks[TL_MAX_WORKERS];
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        marks[worker] = spans->pools[worker].pool;
    uint64_t whole = list_due_tracks(job);
    run_round(job, whole);
    if (!spans->past && !spans->trace->is_growing && list_due_tracks(job) > whole / WASTE_DIVISOR) {
        for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
            tl_lane_pool_rewind(&spans->pools[worker].pool, &marks[worker]);
        for (size_t track = 0; track < spans->grouping->n_tracks; track++)
            g_clear_pointer(&job->tracks[track].lanes, g_ptr_array_unref);
    }
    for (uint64_t total = list_due_tracks(job);
         job->due->len > 0 && !tl_progress_is_cancelled(job->pairing.progress); total = list_due_tracks(job))
        run_round(job, total);
}

static void add_lanes(TlSpans *spans, TlPairTrack *track, const TlOwnSpans *own, unsigned part)
{
    for (guint depth = 0; track->lanes && depth < track->lanes->len; depth++)
        tl_spans_add_lane(spans, track->track,
                          (TlSpanLane){track->lanes->pdata[depth], own, TL_PAIRED_CHART});
    tl_spans_end_track(spans, track->track, part, track->checkpoints, track->n_broken);
    g_clear_pointer(&track->lanes, g_ptr_array_unref);
    g_clear_pointer(&track->endless, g_array_unref);
}

void tl_spans_pair_on_tracks(TlSpans *spans, const TlPairingStep *steps, const TlOwnSpans *own,
                             TlSpanNamer *const *namers, TlProgress *progress)
{
    size_t n_tracks = spans->grouping->n_tracks;
    unsigned part = tl_spans_part(spans, own, TL_PAIRED_CHART);
    tl_spans_begin_part(spans, part, namers);
    g_autofree TlPairTrack *tracks = g_new0(TlPairTrack, n_tracks + 1);
    for (size_t track = 0; track < n_tracks; track++) {
        if (!tl_spans_share_track(spans, track, part, &spans->pools[0].pool))
            tracks[track] = (TlPairTrack){track, tl_index_count(spans->grouping->index, track),
                                          .checkpoints = tl_spans_earlier_checkpoints(spans, track, part)};
    }
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    Job job = {
        {tl_pair_plan(spans, steps, namers), part, tl_break_finder(spans), progress}, tracks, .due = due};
    run_rounds(&job);
    for (size_t track = 0; track < n_tracks; track++) {
        if (tracks[track].checkpoints)
            add_lanes(spans, &tracks[track], own, part);
    }
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        g_clear_pointer(&job.workers[worker], tl_pair_worker_free);
    tl_pair_plan_clear(&job.pairing.plan);
}
