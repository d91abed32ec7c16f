/* The tables behind tl_stats_table(), before they are sorted. */
#pragma once

#include "analysis/profile/costs.h"
#include "analysis/stats/span-samples.h"
#include "analysis/stats/track-table.h"

/* Takes a table, or NULL, and sorts it. */
TlTable *tl_stats_finish(TlTable *unsorted, const TlScope *scope, TlStatsBy by, TlProgress *progress,
                         GError **error);

/* For each trace a GArray, with a TlEventCount for each type or track. */
GPtrArray *tl_stats_count(const TlScope *scope, bool by_type, TlProgress *progress, GError **error);
TlTable *tl_stats_table_of_counts(const TlScope *scope, bool by_type, const GPtrArray *counts);

TlTable *tl_stats_table_of_samples(const TlScope *scope, const TlGroups *groups);

TlTable *tl_stats_of_event_fields(const TlScope *scope, bool by_type, TlBreakdown fields,
                                  TlProgress *progress, GError **error);
TlTable *tl_stats_by_span(const TlScope *scope, TlSpans *const *spans, TlBreakdown fields,
                          TlProgress *progress, GError **error);
TlTable *tl_stats_by_thread(const TlScope *scope, TlSched *const *sched, TlProgress *progress,
                            GError **error);
TlTable *tl_stats_by_process(const TlScope *scope, TlSched *const *sched, TlProgress *progress,
                             GError **error);
TlTable *tl_stats_by_cost(const TlScope *scope, TlCostsBy by, TlProgress *progress, GError **error);
