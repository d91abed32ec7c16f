/* Lays out the spans that a format reports for one track.
 *
 * Spans are taken in the order of their begins, the longer first. Each is a child of the span that began last
 * among those still running, if it lies within that one. Otherwise it is the root of the first flame chart
 * that is free. So a track whose spans nest has one chart, and spans that overlap are all kept. */
#pragma once

#include "analysis/spans/resume.h"

#define TL_SPAN_ORIGIN_LOCATORS 0xffffffffffU
#define TL_SPAN_ORIGIN_NAMES 0xffffffU

/* What tells a begin or an end from others of its time: see tied-ends.h. */
typedef struct {
    uint64_t locator : 40;
    uint64_t name_hash : 24;
} TlSpanOrigin;

typedef struct {
    int64_t begin;
    union {
        int64_t end;
        TlSpanOrigin origin; /* of a begin or an end, until it is paired */
    };
    uint64_t rank; /* of its begin */
    uint32_t label;
    uint8_t begin_tie, end_tie;
    uint8_t phase; /* the TlSpanPhase of its begin */
    bool open : 1;
    bool is_broken : 1;
    bool may_be_stray : 1; /* see TlSpanEvent. No other end has a label */
} TlReportedSpan;

typedef struct {
    TlReportedSpan span;
    uint32_t chart, depth;
} TlPlacedSpan;

/* The layout of all that begins before the entry of its rank, which is the first of its time. */
typedef struct {
    TlTrackCheckpoint public;
    uint64_t n_broken; /* of those that have ended */
    uint32_t n_running, n_lanes;
    TlPlacedSpan
        running[]; /* those that reach that time, as they were laid out; then the sizes of the lanes */
} TlChartsCheckpoint;

/* Whether the spans that were running would be laid out in the same way, now that they are these. */
bool tl_charts_checkpoint_holds(const TlChartsCheckpoint *checkpoint, const TlReportedSpan *running);

/* Adds the track's lanes. It goes on from the last of `checkpoints`, which it takes, and `all` starts with
 * the spans that were running there. The others follow in the order of their begins, and may be reordered. */
void tl_charts_lay_out(TlSpans *spans, size_t track, GPtrArray *checkpoints, TlReportedSpan *all,
                       uint64_t count, TlLanePool *pool);
