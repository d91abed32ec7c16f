/* Flows: arrows from one event to a later one, such as from sending a message to handling it. The format
 * says which events leave and arrive with which id (see meaning.h). Times are on the trace's own clock. */
#pragma once

#include "analysis/checkpoints.h"

typedef struct {
    TlEntry entry;
    uint32_t track;
} TlFlowEnd;

typedef struct {
    TlFlowEnd from, to;
} TlFlow;

/* All flows of a trace. It never changes, and a filter does not affect it. */
typedef struct TlFlows TlFlows;

/* Tracks are those of `grouping`. Events are not joined across a loss, which may hide the real partner.
 * `earlier` is NULL, or has the flows of the snapshot since which there was that `change`. The first to carry
 * on from it does so at the cost of what is new. */
TlFlows *tl_flows_new(TlFlows *earlier, const TlSnapshotChange *change, TlTrace *trace, TlGrouping *grouping,
                      TlProgress *progress, GError **error);
TlFlows *tl_flows_ref(TlFlows *flows);
void tl_flows_unref(TlFlows *flows);

size_t tl_flows_count(const TlFlows *flows);

/* Returns false to stop the visit. */
typedef bool (*TlFlowFunc)(const TlFlow *flow, void *data);

/* Visits the flows that touch the times from `first` to `last`, in the order of their arrivals, at a cost
 * that follows their number. False if it was stopped. */
bool tl_flows_visit(const TlFlows *flows, int64_t first, int64_t last, TlFlowFunc visit, void *data);

/* Likewise for the flows that arrive at an event, and then those that leave it. */
bool tl_flows_visit_event(const TlFlows *flows, TlEntry event, TlFlowFunc visit, void *data);

/* Whether `filtered`, a part of the grouping's index, has either of the flow's events. */
bool tl_flow_passes_filter(const TlFlow *flow, const TlIndex *filtered);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlFlows, tl_flows_unref)
