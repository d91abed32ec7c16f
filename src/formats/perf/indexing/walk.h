/* Walks from one record header to the next. It acts on perf's own records, skips damage, and cuts the
 * kernel's records into chunks that workers index. This must be sequential, so most of a large recording is
 * left to guesses (see guess.h) that the walk only confirms. */
#pragma once

#include "formats/perf/indexing/guess.h"

typedef struct TlPerfWalk TlPerfWalk;

/* The walk adds a part to the recording for each file that has compressed records. */
TlPerfWalk *tl_perf_walk_new(TlPerfRecording *recording, TlReport *report, TlProgress *progress);
void tl_perf_walk_free(TlPerfWalk *walk);

/* These two keep the chunks that they pass for tl_perf_walk_next(). The first goes as far as a pipe usually
 * describes its events, and decompresses all. The second goes to the end. */
bool tl_perf_walk_start(TlPerfWalk *walk, GError **error);
bool tl_perf_walk_ahead(TlPerfWalk *walk, GError **error);

/* The events' descriptions are in use from now on, so a record that would change them fails the walk. */
void tl_perf_walk_seal(TlPerfWalk *walk);

/* An array of TlPerfGuess for all that it has not passed. Borrowed. The caller fills in what it has indexed,
 * and the walk then steps over that. */
GArray *tl_perf_walk_plan_guesses(TlPerfWalk *walk);

/* For a recording of one file that is followed, before each pass: goes on where the last one stopped. Unless
 * it `is_last`, the pass stops before an end that is not yet written. A chunk then lies within one round. */
void tl_perf_walk_resume(TlPerfWalk *walk, TlReport *report, TlProgress *progress, bool is_last);

/* The rounds of a followed recording of which it has passed all records. */
uint64_t tl_perf_walk_count_rounds(const TlPerfWalk *walk);

/* For what a followed recording decompresses to: see inflater.h. */
TlPerfHold tl_perf_walk_hold(TlPerfWalk *walk);
void tl_perf_walk_discard(TlPerfWalk *walk, uint64_t end);

/* From any thread. False at the end, and after a failure. */
bool tl_perf_walk_next(TlPerfWalk *walk, TlPerfChunk *chunk);

/* After each pass. Reports what was stepped over, or why the walk failed. False without an error if a guess
 * was wrong or a description came late: all that was indexed is then void. */
bool tl_perf_walk_finish(TlPerfWalk *walk, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlPerfWalk, tl_perf_walk_free)
