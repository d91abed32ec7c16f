/* The chunks of a followed recording that are still kept, and what remains of those that were forgotten. */
#pragma once

#include "base/sink.h"
#include "formats/perf/indexing/guess.h"

typedef struct TlPerfKept TlPerfKept;

/* `recording` outlives it. */
TlPerfKept *tl_perf_kept_new(const TlPerfRecording *recording);
void tl_perf_kept_free(TlPerfKept *kept);

/* `end` is the latest time in the chunk. */
void tl_perf_kept_add(TlPerfKept *kept, const TlPerfChunk *chunk, int64_t end);

/* After adding chunks. Returns the time before which no more records are expected. In a round, perf empties
 * each CPU's buffer in turn, so a record can be earlier than those of the round before, but of no earlier
 * one. */
int64_t tl_perf_kept_settle(TlPerfKept *kept, uint64_t n_rounds);

/* Forgets the first chunks as far as they end before `time`, and the address spaces that only they needed. */
void tl_perf_kept_forget(TlPerfKept *kept, int64_t time);
bool tl_perf_kept_has_forgotten(const TlPerfKept *kept);

/* What is still needed of a part: all from this offset on, and of a pipe also its head, where perf describes
 * the recording. */
uint64_t tl_perf_kept_first_offset(const TlPerfKept *kept, size_t part);
uint64_t tl_perf_kept_head_end(const TlPerfKept *kept);

/* For a pipe: writes its head, the names and mappings at the first kept record, and the kept records,
 * uncompressed. */
bool tl_perf_kept_write(const TlPerfKept *kept, TlSink sink, GError **error);
