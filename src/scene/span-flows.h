/* The flows of spans, and going along them. A flow joins two events, and each of those belongs to the span
 * that it begins, or else to the innermost one around it on its track. */
#pragma once

#include "analysis/flows.h"
#include "scene/scene.h"

bool tl_scene_has_flows(const TlScene *scene);

/* Returns false to stop the visit. */
typedef bool (*TlSpanFlowFunc)(const TlFlow *flow, bool arrives, void *data);

/* Visits the flows that arrive in the interval or leave it, if it is a span. It looks at no more than `most`
 * of those that are under way meanwhile. False if it was stopped, or if there are more. */
bool tl_span_visit_flows(const TlScene *scene, const TlIntervalRef *ref, size_t most, TlSpanFlowFunc visit,
                         void *data);

/* Selects and reveals the other end of a flow that leaves the selection, or that arrives at it. A span
 * without one stands for the spans within it going forwards, and for those around it going back. */
bool tl_scene_follow_flow(TlScene *scene, bool forwards);
