/* A sample holds the spans of one row of the table by span. That table and a span's profile are made from
 * samples. */
#pragma once

#include "analysis/seal.h"
#include "analysis/stats/groups.h"

typedef struct {
    int64_t duration;
    TlPlace place;
} TlSpanExtreme;

/* Durations that were summed up for an earlier snapshot of a growing trace. */
typedef struct {
    GPtrArray *runs; /* see sorted-runs.h; NULL if there are none */
    uint64_t count;
    TlWide sum;
    double variation;
} TlSealedDurations;

/* The sums for the trend count from `origin`, the begin of any one of the spans. */
typedef struct {
    TlGroup group;
    GArray *durations; /* besides the sealed ones */
    TlSealedDurations sealed;
    GArray *begins; /* only for a profile */
    int64_t total, self;
    int64_t n_cut;
    TlSpanExtreme fastest, slowest;
    int64_t origin;
    double sum_t, sum_tt, sum_d, sum_td;
} TlSpanSample;

/* Fills `samples->merged` with TlSpanSample. `samples` is zeros, but for its `fields`. `only` is the name to
 * profile, or NULL for all. */
bool tl_span_samples_collect(TlGroups *samples, const TlScope *scope, TlSpans *const *spans, const char *only,
                             TlProgress *progress, GError **error);

/* The same for all names and no fields, for a sealing that has begun. */
bool tl_span_samples_carry_on(TlGroups *samples, const TlScope *scope, TlSpans *const *spans,
                              TlSealing *sealing, TlProgress *progress, GError **error);

static inline uint64_t tl_span_sample_count(const TlSpanSample *sample)
{
    return sample->durations->len + sample->sealed.count;
}

/* Of whole spans, rounded down. */
int64_t tl_span_sample_mean(const TlSpanSample *sample);

/* By nearest rank. */
int64_t tl_span_sample_percentile(const TlSpanSample *sample, unsigned percent);

/* The sum of the squares of the durations' distances from their mean. */
double tl_span_sample_variation(const TlSpanSample *sample);

/* Nanoseconds of duration for each nanosecond of time. False unless the spans bear a trend out. */
bool tl_span_sample_slope(const TlSpanSample *sample, double *slope);
