/* Statistics of a scope. All run on all cores and can be cancelled. */
#pragma once

#include "analysis/sched/scheduling.h"
#include "analysis/seal.h"
#include "analysis/spans/spans.h"
#include "analysis/stats/table.h"

typedef enum {
    TL_STATS_TYPE,
    TL_STATS_TRACK,
    TL_STATS_SPAN,
    TL_STATS_THREAD,
    TL_STATS_PROCESS,
    TL_STATS_SYMBOL,
    TL_STATS_MODULE,
    TL_STATS_LINE,
} TlStatsBy;

static inline bool tl_stats_is_of_profile(TlStatsBy by)
{
    return by == TL_STATS_SYMBOL || by == TL_STATS_MODULE || by == TL_STATS_LINE;
}

/* The rows come with the largest first; docs/statistics.md has the columns. `spans` and `sched` have an
 * item for each trace, made for its grouping. Only spans need the one, and threads and processes the other.
 *
 * A span counts if it is closed, reaches into the range, and the filter keeps its begin or its end. */
TlTable *tl_stats_table(const TlScope *scope, TlStatsBy by, TlSpans *const *spans, TlSched *const *sched,
                        TlProgress *progress, GError **error);

/* Keys of fields (see datum-reader.h), or NULL. */
typedef struct {
    const char *split_by; /* gives a row for each name and value */
    const char *per;      /* is summed up in each row */
} TlBreakdown;

static inline bool tl_stats_can_break_down(TlStatsBy by)
{
    return by == TL_STATS_TYPE || by == TL_STATS_TRACK || by == TL_STATS_SPAN;
}

/* The same, split and summed by fields where the table can be. Too many values fail with TL_ERROR_LIMIT. */
TlTable *tl_stats_break_down(const TlScope *scope, TlStatsBy by, TlBreakdown fields, TlSpans *const *spans,
                             TlSched *const *sched, TlProgress *progress, GError **error);

/* The same table, carried on from an earlier snapshot's unless it has fields. `growth` may be NULL. */
TlTable *tl_stats_carry_on(const TlScope *scope, TlStatsBy by, TlBreakdown fields, TlSpans *const *spans,
                           TlSched *const *sched, TlGrowth *growth, TlProgress *progress, GError **error);

/* The spans of one name. */
typedef struct {
    const char *name;
    uint64_t count;
    int64_t total, mean; /* as in the table by span */
    double variation;    /* the sum of the squares of the durations' distances from their mean */
    TlPlace slowest;
} TlSpanSums;

typedef void (*TlSpanSumsFunc)(const TlSpanSums *sums, void *data);

/* Calls `visit` on the calling thread. Fails only when cancelled. */
bool tl_stats_sum_spans(const TlScope *scope, TlSpans *const *spans, TlSpanSumsFunc visit, void *data,
                        TlProgress *progress, GError **error);

#define TL_HISTOGRAM_BINS 48
#define TL_PROFILE_PERIODS 240

/* The spans that begin in one stretch of time. */
typedef struct {
    uint64_t count;
    int64_t min, max;
    double mean;
} TlSpanPeriod;

/* One row of the table by span, in depth. With a `count` of 0 the rest is zeros. */
typedef struct {
    uint64_t count;
    int64_t min, p50, p99, max;

    /* Bin i has the durations from edges[i] up to, but without, edges[i + 1]. They widen geometrically. */
    size_t n_bins;
    int64_t edges[TL_HISTOGRAM_BINS + 1];
    uint64_t bins[TL_HISTOGRAM_BINS];

    /* Duration over time: equal periods from the first begin to the last, on the timeline's axis. */
    int64_t first, last;
    TlSpanPeriod periods[TL_PROFILE_PERIODS];
    bool has_trend;
    double trend_at_first, trend_at_last; /* the least-squares line, in nanoseconds */
} TlSpanProfile;

/* A profile for each scope, with the same bins in all. `name` is that of a row. Free them with g_free(). */
TlSpanProfile *tl_stats_span_profiles(const TlScope *scopes, size_t n_scopes, TlSpans *const *spans,
                                      const char *name, TlProgress *progress, GError **error);
