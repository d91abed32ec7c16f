/* Samples that read a group of counters. Such a sample becomes one event, a member, for each counter that has
 * moved since the sample before. */
#pragma once

#include "formats/perf/records/sample.h"
#include "model/index/builder.h"

typedef struct {
    int64_t time;
    uint64_t locator;
    TlTrackKey track;
} TlPerfReading;

/* The totals of the counters so far. */
typedef GHashTable TlPerfCounters;

TlPerfCounters *tl_perf_counters_new(void);
void tl_perf_counters_free(TlPerfCounters *counters);

/* `readings` has all such samples since the last call, in any order. Adds to `recording->members`. */
void tl_perf_index_members(TlPerfRecording *recording, TlPerfCounters *counters, GArray *readings,
                           TlIndexWriter *writer);

/* NULL if the event at this locator is a record of its own. */
static inline const TlPerfMember *tl_perf_find_member(const TlPerfRecording *recording, uint64_t locator)
{
    return tl_perf_table_is_empty(&recording->members)
               ? NULL
               : tl_perf_table_find(&recording->members, &(TlPerfMember){.locator = locator});
}

const TlPerfAttr *tl_perf_member_attr(const TlPerfRecording *recording, const TlPerfSample *sample,
                                      size_t index);
