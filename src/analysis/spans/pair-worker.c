#include "analysis/spans/pair-worker.h"

#include <string.h>

#define EVENTS_PER_REPORT 65536

/* A shorter run is paired again in its place, which costs less than splicing it in. */
#define SHORTEST_RUN 1024

/* After so many of those in a row, the rest of a piece is not paired ahead. */
#define MAX_SHORT_RUNS 512

struct TlPairWorker {
    const TlPairing *pairing;
    TlPairer pairer;
    TlPairReader reader;
    TlPairBatch batch;
    TlBreak next_break;
    uint64_t unreported;
    bool is_cancelled;
};

/* The state before an entry, and before the break that may precede it. */
typedef struct {
    TlTrackCheckpoint public;
    uint64_t n_broken;
    uint32_t n_lanes, n_opens;
    uint64_t counts[]; /* of each lane; then the TlOpenSpan */
} Checkpoint;

TlPairWorker *tl_pair_worker_new(const TlPairing *pairing, TlLanePool *pool)
{
    TlPairWorker *worker = g_new0(TlPairWorker, 1);
    worker->pairing = pairing;
    tl_pairer_init(&worker->pairer, pairing->plan.spans->trace->n_types, pool);
    tl_pair_reader_init(&worker->reader, &pairing->plan);
    return worker;
}

void tl_pair_worker_free(TlPairWorker *worker)
{
    tl_pairer_clear(&worker->pairer);
    tl_pair_reader_clear(&worker->reader);
    g_free(worker);
}

static int compare_ranks(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

static void find_break(TlPairWorker *worker, uint64_t after)
{
    worker->next_break =
        tl_break_find(&worker->pairing->breaks, worker->reader.decoder, worker->reader.track, after);
}

static void start_at(TlPairWorker *worker, const TlPairTrack *track, uint64_t rank)
{
    tl_pair_reader_seek(&worker->reader, track->track, rank);
    find_break(worker, rank - (rank > 0));
    const uint64_t *endless = track->endless ? (const uint64_t *)track->endless->data : NULL;
    worker->pairer.endless = endless;
    worker->pairer.end_of_endless = endless ? endless + track->endless->len : NULL;
    worker->is_cancelled = tl_progress_is_cancelled(worker->pairing->progress);
}

static void read_batch(TlPairWorker *worker, uint64_t end, bool reports)
{
    tl_pair_reader_read(&worker->reader, MIN(end, worker->next_break.rank), &worker->batch);
    worker->unreported += worker->reader.rank - worker->batch.rank;
    if (worker->unreported < EVENTS_PER_REPORT)
        return;
    tl_progress_advance(worker->pairing->progress, reports ? worker->unreported : 0);
    worker->unreported = 0;
    worker->is_cancelled = tl_progress_is_cancelled(worker->pairing->progress);
}

/* The run that is being paired ahead. */
typedef struct {
    GArray *runs;
    uint64_t first;
    TlLanePool mark;
    unsigned n_short;
} Ahead;

static void end_run(TlPairer *pairer, Ahead *ahead, uint64_t end, uint64_t next_first)
{
    TlPairedRun run = tl_pairer_end_run(pairer, ahead->first, end);
    if (end - ahead->first >= SHORTEST_RUN) {
        g_array_append_val(ahead->runs, run);
        ahead->mark = *pairer->pool;
        ahead->n_short = 0;
    } else {
        tl_paired_run_clear(&run);
        tl_lane_pool_rewind(pairer->pool, &ahead->mark);
        ahead->n_short++;
    }
    ahead->first = next_first;
}

void tl_pair_worker_pair_ahead(TlPairWorker *worker, TlPairPiece *piece)
{
    TlPairer *pairer = &worker->pairer;
    const TlPairBatch *batch = &worker->batch;
    piece->runs = g_array_new(FALSE, FALSE, sizeof(TlPairedRun));
    g_array_set_clear_func(piece->runs, tl_paired_run_clear);
    start_at(worker, piece->track, piece->first);
    Ahead ahead = {piece->runs, piece->first, *pairer->pool, 0};
    while (worker->reader.rank < piece->end && ahead.n_short < MAX_SHORT_RUNS && !worker->is_cancelled) {
        if (worker->reader.rank == worker->next_break.rank) {
            end_run(pairer, &ahead, worker->reader.rank, worker->reader.rank);
            find_break(worker, worker->reader.rank);
        }
        read_batch(worker, piece->end, true);
        for (unsigned at = 0; (at = tl_pairer_take_ahead(pairer, batch, at)) < batch->count; at++) {
            uint64_t rank = batch->rank + batch->events[at].offset;
            end_run(pairer, &ahead, rank, rank + 1);
        }
    }
    end_run(pairer, &ahead, worker->reader.rank, worker->reader.rank);
}

static void add_checkpoint(const TlPairer *pairer, TlPairTrack *track, uint64_t rank)
{
    g_autoptr(GArray) opens = tl_pairer_list_opens(pairer);
    uint32_t n_lanes = tl_lane_stack_count(&pairer->lanes);
    Checkpoint *checkpoint = tl_track_checkpoints_add(track->checkpoints, rank,
                                                      sizeof(Checkpoint) + n_lanes * sizeof(uint64_t) +
                                                          opens->len * sizeof(TlOpenSpan));
    checkpoint->n_broken = track->n_broken;
    checkpoint->n_lanes = n_lanes;
    checkpoint->n_opens = opens->len;
    for (uint32_t depth = 0; depth < n_lanes; depth++)
        checkpoint->counts[depth] = tl_lane_builder_count(&pairer->lanes.builders[depth]);
    if (opens->len > 0)
        memcpy(checkpoint->counts + n_lanes, opens->data, opens->len * sizeof(TlOpenSpan));
}

static void restore(TlPairWorker *worker, TlPairTrack *track, const Checkpoint *checkpoint)
{
    TlPairer *pairer = &worker->pairer;
    const TlSpanLane *lanes =
        tl_spans_earlier_lanes(worker->pairing->plan.spans, track->track, worker->pairing->part).first;
    tl_pairer_reopen(pairer, (const TlOpenSpan *)(checkpoint->counts + checkpoint->n_lanes),
                     checkpoint->n_opens, checkpoint->n_lanes);
    for (uint32_t depth = 0; depth < checkpoint->n_lanes; depth++)
        tl_lane_builder_resume(&pairer->lanes.builders[depth], pairer->pool, lanes[depth].lane,
                               checkpoint->counts[depth]);
    track->n_broken = checkpoint->n_broken;
}

/* The real end of an open span may have been lost, and a later end would be that of another. */
static void pass_break(TlPairWorker *worker, TlPairTrack *track)
{
    if (worker->reader.rank != worker->next_break.rank)
        return;
    track->n_broken +=
        tl_pairer_abandon(&worker->pairer, worker->next_break.time, !worker->next_break.own_cpu);
    find_break(worker, worker->reader.rank);
}

/* Takes the checkpoints that are due up to `end`. */
static void pair_until(TlPairWorker *worker, TlPairTrack *track, uint64_t end, const uint64_t **stop)
{
    for (;;) {
        if (worker->reader.rank == **stop)
            add_checkpoint(&worker->pairer, track, *(*stop)++);
        if (worker->reader.rank == end || worker->is_cancelled)
            return;
        pass_break(worker, track);
        read_batch(worker, MIN(end, **stop), track->n_pieces == 0);
        tl_pairer_take(&worker->pairer, &worker->batch);
    }
}

static void pair_pieces(TlPairWorker *worker, TlPairTrack *track, const uint64_t **stop)
{
    for (const TlPairPiece *piece = track->pieces; piece < track->pieces + track->n_pieces; piece++) {
        for (guint i = 0; i < piece->runs->len; i++) {
            TlPairedRun *run = &g_array_index(piece->runs, TlPairedRun, i);
            pair_until(worker, track, run->first, stop);
            if (worker->is_cancelled)
                return;
            pass_break(worker, track);
            if (**stop >= run->end && tl_pairer_splice(&worker->pairer, run))
                tl_pair_reader_seek(&worker->reader, track->track, run->end);
        }
    }
}

/* False if the track must be paired again, from `first` or from an earlier checkpoint. */
static bool judge_endless(TlPairer *pairer, TlPairTrack *track, uint64_t first)
{
    g_array_sort(pairer->unended, compare_ranks);
    uint64_t wrong = MIN(pairer->misjudged,
                         pairer->unended->len > 0 ? g_array_index(pairer->unended, uint64_t, 0) : UINT64_MAX);
    if (wrong == UINT64_MAX || track->endless)
        return true;
    tl_track_checkpoints_drop_after(track->checkpoints, MIN(wrong, first));
    if (wrong >= first)
        track->endless = g_array_copy(pairer->unended);
    return false;
}

void tl_pair_worker_pair_track(TlPairWorker *worker, TlPairTrack *track)
{
    TlPairer *pairer = &worker->pairer;
    const TlSpans *spans = worker->pairing->plan.spans;
    uint64_t first = tl_track_checkpoints_rank(track->checkpoints);
    track->n_broken = 0;
    pairer->misjudged = UINT64_MAX;
    g_array_set_size(pairer->unended, 0);
    if (first > 0)
        restore(worker, track, tl_track_checkpoints_last(track->checkpoints));
    start_at(worker, track, first);
    TlCheckpointRanks stops = tl_spans_plan_checkpoints(spans, track->track, first);
    const uint64_t *stop = stops.ranks;
    pair_pieces(worker, track, &stop);
    pair_until(worker, track, track->count, &stop);
    tl_pairer_abandon(pairer, tl_track_last_time(spans->grouping->index, track->track), false);
    if (!worker->is_cancelled && judge_endless(pairer, track, first)) {
        uint32_t n_lanes = tl_lane_stack_count(&pairer->lanes);
        track->lanes = g_ptr_array_sized_new(n_lanes);
        for (uint32_t depth = 0; depth < n_lanes; depth++)
            g_ptr_array_add(track->lanes,
                            (TlLane *)tl_lane_builder_finish(&pairer->lanes.builders[depth], pairer->pool));
    }
    tl_lane_stack_clear(&pairer->lanes);
    pairer->exclusive = 0;
}
