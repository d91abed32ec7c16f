/* Grouping a loaded trace in another way than its loader did: by CPU or by a field. That decodes every
 * event, on all cores. */
#pragma once

#include "model/trace.h"

typedef enum {
    TL_GROUP_THREAD, /* the loader's own tracks */
    TL_GROUP_CPU,
    TL_GROUP_FIELD,
} TlGroupBy;

/* A trace that tells no CPUs keeps its own tracks. Records without a CPU or without `field` share a track. */
TlGrouping *tl_trace_group(TlTrace *trace, TlGroupBy by, const char *field, TlProgress *progress,
                           GError **error);

/* Unless it is the trace's own, the grouping has only the records between two times, both included. */
TlGrouping *tl_trace_group_between(TlTrace *trace, TlGroupBy by, const char *field, int64_t from, int64_t to,
                                   TlProgress *progress, GError **error);

/* For a grouping by a field: whether any record has it. */
bool tl_grouping_has_values(const TlGrouping *grouping);
