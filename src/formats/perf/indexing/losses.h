/* Works out when a recording lost data. A record of a loss says only how much was lost, so the stretch of
 * time comes from the records around it. */
#pragma once

#include "formats/perf/records/side-band.h"
#include "model/load/loader.h"

#define TL_PERF_BUFFER_SLOTS 512

/* The time of the last record from each ring buffer, within one chunk; 0 for none. A loss lies between
 * that time and its own. */
typedef struct {
    uint64_t locator; /* of the chunk */
    int64_t times[TL_PERF_BUFFER_SLOTS];
} TlPerfLastTimes;

/* A record does not name its buffer. Its CPU does, and without that its thread is the best guess. */
static inline size_t tl_perf_buffer_slot(const TlPerfOrigin *origin)
{
    return (uint64_t)(origin->cpu != TL_UNKNOWN ? origin->cpu : origin->tid) % TL_PERF_BUFFER_SLOTS;
}

typedef struct TlPerfLosses TlPerfLosses;

TlPerfLosses *tl_perf_losses_new(void);
void tl_perf_losses_free(TlPerfLosses *losses);

/* These two are thread-safe. `time` is the record's time on the timeline. */
void tl_perf_losses_add(TlPerfLosses *losses, const TlPerfSideBand *record, int64_t time,
                        const TlPerfLastTimes *so_far);
void tl_perf_losses_end_chunk(TlPerfLosses *losses, const TlPerfLastTimes *last_times);

/* Reports those that were added since the last call. */
void tl_perf_losses_report(TlPerfLosses *losses, TlLoad *load, bool is_last);
