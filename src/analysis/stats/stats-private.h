/* The tables behind tl_stats_table(), before they are sorted. */
#pragma once

#include "analysis/profile/costs.h"
#include "analysis/stats/span-samples.h"
#include "analysis/stats/track-table.h"

TlTable *tl_stats_of_event_fields(const TlScope *scope, bool by_type, TlBreakdown fields,
                                  TlProgress *progress, GError **error);

/* `growth` may be NULL. */
TlTable *tl_stats_by_count(const TlScope *scope, bool by_type, TlGrowth *growth, TlProgress *progress,
                           GError **error);
TlTable *tl_stats_by_span(const TlScope *scope, TlSpans *const *spans, TlBreakdown fields, TlGrowth *growth,
                          TlProgress *progress, GError **error);
TlTable *tl_stats_by_thread(const TlScope *scope, TlSched *const *sched, TlGrowth *growth,
                            TlProgress *progress, GError **error);
TlTable *tl_stats_by_process(const TlScope *scope, TlSched *const *sched, TlGrowth *growth,
                             TlProgress *progress, GError **error);
TlTable *tl_stats_by_cost(const TlScope *scope, TlCostsBy by, TlGrowth *growth, TlProgress *progress,
                          GError **error);
