/* Statistics of a trace that grows. What lies before the time up to which the trace has settled is summed up
 * once, and only the rest is counted again for each snapshot. */
#pragma once

#include "analysis/stats/stats.h"

/* What a table leaves for the next snapshot's. It never changes. */
typedef struct TlStatsMemory TlStatsMemory;

TlStatsMemory *tl_stats_memory_ref(TlStatsMemory *memory);
void tl_stats_memory_unref(TlStatsMemory *memory);

typedef struct {
    const TlStatsMemory *earlier; /* or NULL */
    /* On the timeline's axis: before this, the same events and closed spans pass the filter as for `earlier`,
     * under the same shifts. tl_content_changed_from() tells it. */
    int64_t changed_from;
    TlStatsMemory *next; /* is set where something is worth keeping. The caller frees it. */
} TlStatsGrowth;

/* The same table as tl_stats_break_down() gives. The tables by type, track and span carry on, unless they
 * have fields. */
TlTable *tl_stats_carry_on(const TlScope *scope, TlStatsBy by, TlBreakdown fields, TlSpans *const *spans,
                           TlSched *const *sched, TlStatsGrowth *growth, TlProgress *progress,
                           GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlStatsMemory, tl_stats_memory_unref)
