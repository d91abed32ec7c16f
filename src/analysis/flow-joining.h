/* Joins each event at which a flow arrives to the one that it left from. flows.c stores the result. */
#pragma once

#include "analysis/flows.h"
#include "analysis/type-scan.h"
#include "model/meaning.h"

/* The flows that have left. They are handed on from snapshot to snapshot, and taken back as far as an event
 * comes late. */
typedef struct TlDepartures TlDepartures;

TlDepartures *tl_departures_new(void);
void tl_departures_free(TlDepartures *departures); /* which may be NULL */

typedef struct {
    TlTrace *trace;
    TlGrouping *grouping;
    const TlMeaning *meanings; /* by type */
    const bool *types;         /* those that have flows */
    const uint32_t *numbers;   /* what to store for each track */
    TlScanRange range;
} TlFlowSource;

/* The TlFlow that arrive in the range, in that order. */
GArray *tl_flows_join(TlDepartures *departures, const TlFlowSource *source, TlProgress *progress,
                      GError **error);
