/* Indexes chunks of records, on one thread: reports their events, threads, mappings and losses. */
#pragma once

#include "formats/perf/indexing/losses.h"
#include "formats/perf/indexing/walk.h"

/* One of the sums that `perf record --off-cpu` ends with. */
typedef struct {
    TlPerfOrigin origin;
    uint64_t locator;
    uint16_t type;
} TlPerfSummary;

/* What can be indexed only when all chunks are done. */
typedef struct {
    GArray *readings;        /* of TlPerfReading */
    GArray *deferred_chains; /* of TlPerfDeferredChain */
    GArray *summaries;       /* of TlPerfSummary */
    int64_t first_activity, end;
} TlPerfFindings;

typedef struct TlPerfWorker TlPerfWorker;

TlPerfWorker *tl_perf_worker_new(const TlPerfRecording *recording, TlPerfLosses *losses);
void tl_perf_worker_free(TlPerfWorker *worker);

/* Of all its chunks so far. Borrowed; the caller may empty the arrays. */
TlPerfFindings *tl_perf_worker_findings(TlPerfWorker *worker);

/* A job is chunks that follow one another. `number` is the worker's in a parallel loop. */
void tl_perf_worker_begin_job(TlPerfWorker *worker, TlLoad *load, unsigned number);
void tl_perf_worker_end_job(TlPerfWorker *worker);

/* Forgets the records before, so that a result does not depend on which worker got which job. */
void tl_perf_worker_reset(TlPerfWorker *worker);

/* Returns how many bytes it has indexed. In a chunk that is only guessed, it stops at the first thing that
 * the walk has to see. */
size_t tl_perf_worker_index(TlPerfWorker *worker, const TlPerfChunk *chunk);

void tl_perf_worker_index_summary(TlPerfWorker *worker, TlPerfSummary summary, int64_t time);

/* For the one track that is neither a thread nor a CPU. */
void tl_perf_label_track(void *recording, uint64_t id, GString *label);
