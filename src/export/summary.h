/* What `info` says about a timeline, or about a stretch of it. */
#pragma once

#include "model/align.h"

typedef struct {
    const char *name;
    TlKind kind;
    uint64_t count;
    const TlProcess *process; /* of a named track that has one; otherwise NULL */
    bool name_tells_process;
} TlTally;

typedef struct {
    const TlAlignedTrace *aligned;
    TlReport *report;
    uint64_t events;      /* records of kind TL_KIND_EVENT */
    uint64_t records;     /* of every kind */
    int64_t begin, end;   /* on the timeline's axis, if there are records */
    uint64_t index_bytes; /* of the whole trace */
    GArray *tracks;       /* TlTally: the tracks that have events, in the grouping's order */
    GArray *types;        /* TlTally: the types that have records, the commonest first */
    GArray *losses;       /* TlLoss, on the timeline's axis */
} TlTraceSummary;

typedef struct {
    TlTimeline *timeline;
    TlAlignment alignment;
    TlTraceSummary *traces; /* one for each trace */
    size_t n_traces;
} TlSummary;

/* Counts what lies from `from` to `to`, both included. */
TlSummary *tl_summary_new(TlTimeline *timeline, TlAlignment alignment, int64_t from, int64_t to,
                          GError **error);
void tl_summary_free(TlSummary *summary);

void tl_summary_append_text(GString *out, const TlSummary *summary);
void tl_summary_append_json(GString *out, const TlSummary *summary);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSummary, tl_summary_free)
