/* Reads the events of some types on all cores, and hands over what was read in time order. The trace is cut
 * into stretches of time. A worker collects, sorts and reads the events of one, and then waits its turn. */
#pragma once

#include "model/decoder.h"
#include "model/timeline.h"

/* The events of one stretch, and an item for each. */
typedef struct {
    const TlEventRef *events;
    const void *items;
    size_t count;
    unsigned worker;
} TlScanBatch;

typedef struct {
    int64_t from, to; /* both included */
} TlScanRange;

typedef struct {
    TlTrace *trace;
    TlGrouping *grouping;
    const bool *types;   /* an item for each type of the trace */
    const size_t *track; /* NULL for all */
    const char *phase;
    size_t item_size;
    void (*read)(TlDecoder *decoder, const TlEventRef *event, void *item, void *data);
    void (*apply)(const TlEventRef *event, const void *item, void *data); /* for one event at a time */
    void *data;
    const TlScanRange *range; /* NULL for all times */

    /* In place of `apply`. Each batch goes through the stages from 0 on, on one worker. Each stage gets the
     * batches one at a time and in order, while other stages work on others. */
    void (*take)(const TlScanBatch *batch, unsigned stage, void *data);
    unsigned n_stages;
} TlTypeScan;

bool tl_type_scan_run(const TlTypeScan *scan, TlProgress *progress, GError **error);
