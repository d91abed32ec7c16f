/* One worker's share of pairing along tracks: pairing a piece of a long track ahead, and pairing a whole
 * track, with such pieces spliced in. pairing.c hands out the work. */
#pragma once

#include "analysis/spans/pairer.h"
#include "analysis/spans/resume.h"
#include "analysis/spans/track-breaks.h"

typedef struct {
    size_t track;
    uint64_t count;         /* of its entries */
    GPtrArray *checkpoints; /* it is paired from the last of these on, or from its start */
    GArray *endless;        /* NULL, or see TlPairer */
    struct TlPairPiece *pieces;
    size_t n_pieces;
    GPtrArray *lanes; /* of TlLane; NULL while it has to be paired */
    uint64_t n_broken;
} TlPairTrack;

typedef struct TlPairPiece {
    const TlPairTrack *track;
    uint64_t first, end;
    GArray *runs; /* TlPairedRun, in order */
} TlPairPiece;

typedef struct {
    TlPairPlan plan;
    unsigned part;
    TlBreakFinder breaks;
    TlProgress *progress;
} TlPairing;

typedef struct TlPairWorker TlPairWorker;

TlPairWorker *tl_pair_worker_new(const TlPairing *pairing, TlLanePool *pool);
void tl_pair_worker_free(TlPairWorker *worker);

/* Sets the piece's runs. */
void tl_pair_worker_pair_ahead(TlPairWorker *worker, TlPairPiece *piece);

/* Sets the track's lanes. If it meets begins without ends that it did not know of, it instead sets the track
 * up to be paired again. */
void tl_pair_worker_pair_track(TlPairWorker *worker, TlPairTrack *track);
