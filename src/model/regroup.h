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

/* What the regroupings of the snapshots of a growing trace share. */
typedef struct TlRegrouping TlRegrouping;

TlRegrouping *tl_regrouping_ref(TlRegrouping *regrouping);
void tl_regrouping_unref(TlRegrouping *regrouping);

/* As tl_trace_group(). Sets `regrouping` if a later snapshot can carry on. */
TlGrouping *tl_trace_group_growing(TlTrace *trace, TlGroupBy by, const char *field, TlRegrouping **regrouping,
                                   TlProgress *progress, GError **error);

/* From when events may lie on other tracks than in `earlier`, where their entries differ from `time` on. */
int64_t tl_regrouping_changed_from(const char *field, const TlTrace *trace, const TlTrace *earlier,
                                   int64_t time);

/* Regroups only the entries from such a time on, and keeps the others of `earlier`, which came from the same
 * regrouping. NULL if that cannot be done. */
TlGrouping *tl_regrouping_carry_on(TlRegrouping *regrouping, const TlGrouping *earlier, TlTrace *trace,
                                   int64_t from);

/* For a grouping by a field: whether any record has it. */
bool tl_grouping_has_values(const TlGrouping *grouping);

/* The same without a grouping. It stops at the first such record. */
bool tl_trace_has_field(TlTrace *trace, const char *field);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlRegrouping, tl_regrouping_unref)
