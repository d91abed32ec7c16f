/* Reads the events of some types on all cores, and hands what was read to one thread in time order. */
#pragma once

#include "model/decoder.h"
#include "model/timeline.h"

typedef struct {
    TlTrace *trace;
    TlGrouping *grouping;
    const bool *types;   /* an item for each type of the trace */
    const size_t *track; /* NULL for all */
    const char *phase;
    size_t item_size;
    void (*read)(TlDecoder *decoder, const TlEventRef *event, void *item, void *data);
    void (*apply)(const TlEventRef *event, const void *item, void *data);
    void *data;
} TlTypeScan;

bool tl_type_scan_run(const TlTypeScan *scan, TlProgress *progress, GError **error);
