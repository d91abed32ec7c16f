/* Reads the samples of each thread and their stacks, from which the charts are made. */
#pragma once

#include "analysis/profile/functions.h"
#include "analysis/stacks/chart.h"
#include "base/revision.h"
#include "model/growth.h"

#define TL_LONGEST_SAMPLE (UINT32_MAX / 2)
#define TL_NO_STACK UINT32_MAX

/* A sample has its weight for a length, and may have TL_NO_STACK. */
typedef struct {
    TlRevision **of_track; /* NULL for a track without any */
    size_t n_tracks;
    uint64_t total;
    TlFunctionTable *functions;
    TlRevision *frames; /* as in a chart */
} TlStackSamples;

typedef struct {
    TlTrace *trace;
    TlGrouping *grouping;
    const bool *types;
    const TlStackSamples *earlier; /* or NULL. Its samples before `changed_from` are not read again */
    const TlTrackChange *changes;
    int64_t changed_from;
} TlSampleRequest;

/* On all cores. `samples` starts as zeros, and must be cleared even if it fails. */
bool tl_stack_samples_read(TlStackSamples *samples, const TlSampleRequest *request, TlProgress *progress,
                           GError **error);
void tl_stack_samples_clear(TlStackSamples *samples);

const TlChartSample *tl_stack_samples_of(const TlStackSamples *samples, size_t track, uint32_t *count);

uint32_t tl_samples_before(const TlChartSample *samples, uint32_t count, int64_t time);
