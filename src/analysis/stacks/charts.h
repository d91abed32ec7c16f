/* The charts of stacks over time of one trace: one for each thread that has samples of the profile's type. A
 * sample stands for the sampling interval before it. A chart is cut where its thread left the CPU, where
 * samples stop and where events were lost. */
#pragma once

#include "analysis/profile/functions.h"
#include "analysis/profile/profile-type.h"
#include "analysis/sched/scheduling.h"
#include "analysis/stacks/chart.h"

/* It never changes. */
typedef struct {
    TlStackChart **of_track; /* NULL for a track without a chart */
    size_t n_tracks;
    char *type; /* the name of the samples' type */
    TlSampling sampling;
    TlFunctionTable *functions;
    uint32_t *frames;
    int64_t interval;   /* the usual time from one sample of a running thread to the next */
    bool measures_time; /* a sample is worth that much CPU time, unlike one of page faults */
    int64_t busiest;    /* the most time that one chart covers */
} TlStackCharts;

/* The type that the charts show for a view's profile. That is the default one if the profile is of something
 * other than samples of running threads. False if there is none. */
bool tl_stack_charts_type(const TlTimeline *timeline, const char *profile, TlProfileType *type);

/* Waits for symbols. `earlier` is NULL, or has the charts of the same type for the scheduling that `sched`
 * has carried on from. While the trace grows, the cost then follows what is new. */
TlStackCharts *tl_stack_charts_new(const TlStackCharts *earlier, TlTrace *trace, TlGrouping *grouping,
                                   TlSched *sched, const TlProfileType *type, TlProgress *progress,
                                   GError **error);
TlStackCharts *tl_stack_charts_ref(TlStackCharts *charts);
void tl_stack_charts_unref(TlStackCharts *charts);

static inline const TlFunction *tl_stack_charts_function(const TlStackCharts *charts, uint32_t number)
{
    return tl_function_table_functions(charts->functions)->pdata[number];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlStackCharts, tl_stack_charts_unref)
