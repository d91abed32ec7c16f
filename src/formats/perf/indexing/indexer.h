/* Builds the index of a perf recording from the chunks of a walk. */
#pragma once

#include "formats/perf/indexing/worker.h"

typedef struct TlPerfIndexer TlPerfIndexer;

TlPerfIndexer *tl_perf_indexer_new(TlPerfRecording *recording);
void tl_perf_indexer_free(TlPerfIndexer *indexer);

/* Indexes all that the walk has not handed out yet, on all cores. With `may_guess` they do not wait for the
 * walk: see guess.h. */
void tl_perf_indexer_run(TlPerfIndexer *indexer, TlPerfWalk *walk, TlLoad *load, bool may_guess);

/* For a caller that hands out the chunks itself, in order. Borrowed. */
TlPerfWorker *tl_perf_indexer_worker(TlPerfIndexer *indexer, unsigned number);

/* Reports what the workers have found since the last call. */
void tl_perf_indexer_report(TlPerfIndexer *indexer, TlLoad *load, bool is_last);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlPerfIndexer, tl_perf_indexer_free)
