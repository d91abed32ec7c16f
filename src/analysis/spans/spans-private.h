/* The inside of TlSpans, and the steps that build it. Only for the files of this folder. */
#pragma once

#include "analysis/lanes/stack.h"
#include "analysis/lanes/store.h"
#include "analysis/loss-lookup.h"
#include "analysis/spans/namer.h"
#include "analysis/spans/names.h"
#include "analysis/spans/spans.h"
#include "base/parallel.h"
#include "model/timeline.h"

#define TL_NO_NAME UINT32_MAX

/* A rule of the user's whose types the trace has. */
typedef struct {
    TlSpanRule *rule;
    uint16_t begin_type, end_type;
    uint32_t name;
    bool replaces_pair; /* it stands in for an automatic one */
    bool only_names;    /* it names the spans of an automatic pair, which stay in the flame chart */
} TlOwnSpans;

/* The lanes of a track fall into charts. Only within a chart is a span the child of the one above it. */
enum {
    TL_PAIRED_CHART,         /* paired by their types, along the track */
    TL_MATCHED_CHART,        /* matched across tracks, by an id or a field. They overlap only by chance */
    TL_FIRST_REPORTED_CHART, /* and those after it: see charts.h */
};

typedef struct {
    const TlLane *lane;
    const TlOwnSpans *own; /* NULL for automatic spans */
    uint32_t chart;
} TlSpanLane;

/* What a type does when pairing along a track. A family is a stack of open begins. */
typedef struct {
    bool begins, ends;
    bool exclusive;         /* its family has one open span at most */
    bool is_named;          /* each begin is asked for its name, with `name` as the stem */
    const char *name_field; /* that a rule has chosen for that, or NULL */
    uint32_t family;
    uint32_t name;            /* or TL_NO_NAME */
    const TlMeaning *numbers; /* set if each event is asked for its number */
} TlPairingStep;

/* The kinds that formats know are the first families. */
#define TL_FIRST_NAMED_FAMILY ((uint32_t)TL_N_SPAN_KINDS)

typedef struct {
    TlLanePool pool;
    char padding[64]; /* keeps workers off each other's cache lines */
} TlWorkerPool;

struct TlSpans {
    TlTrace *trace;
    TlGrouping *grouping;
    TlMeaning *meanings;
    bool has_calls;
    TlPairingStep *steps; /* of the automatic spans, by type */
    TlOwnSpans *own;
    size_t n_own;
    GArray **lanes;    /* of TlSpanLane, for each track; NULL for one without spans */
    uint32_t *n_lanes; /* their lengths side by side, since laying out rows asks for them all */
    _Atomic uint64_t n_broken;
    TlSpanNames *names;
    TlRevision *name_list; /* their texts by label, once the spans are made */
    bool notes_calls;      /* in `names`, since they are kept for later */
    atomic_bool is_unkept;
    TlLossLookup *losses;
    struct TlSpansPast *past;    /* these two: see resume.h. The first only while the spans are made */
    struct TlPartMemory *memory; /* by part */
    TlWorkerPool pools[TL_MAX_WORKERS];
    TlLaneStore *store; /* holds the lanes, if they were read from the cache */
};

/* The steps of tl_spans_new(). `names` may be NULL. */
TlSpans *tl_spans_new_planned(TlTrace *trace, TlGrouping *grouping, const GPtrArray *rules,
                              TlSpanNames *names);
bool tl_spans_pair(TlSpans *spans, TlProgress *progress, GError **error);

/* Sets `name_list`. False when out of memory. */
bool tl_spans_list_names(TlSpans *spans);

/* Not those of another grouping than the trace's own, nor of a rule that may go by symbols. */
bool tl_spans_may_be_cached(const TlSpans *spans);

/* False and NULL if they are not cached. */
bool tl_spans_write_cached(const TlSpans *spans, TlProgress *progress);
TlSpans *tl_spans_read_cached(TlTrace *trace, const GPtrArray *rules);

/* Adds a lane below those that the track has. */
void tl_spans_add_lane(TlSpans *spans, size_t track, TlSpanLane lane);

/* Fills in `own` and `steps`. */
void tl_spans_plan(TlSpans *spans, const GPtrArray *rules);

/* Each adds lanes below those that the tracks have. `steps` and `namers` have an item for each type. */
void tl_spans_pair_on_tracks(TlSpans *spans, const TlPairingStep *steps, const TlOwnSpans *own,
                             TlSpanNamer *const *namers, TlProgress *progress);
void tl_spans_add_reported(TlSpans *spans, TlProgress *progress);

/* Matches across tracks: by the field of the rule `own`, or by the format's ids if that is NULL. */
bool tl_spans_match(TlSpans *spans, const TlOwnSpans *own, TlSpanNamer *const *namers, TlProgress *progress,
                    GError **error);

/* Whether that matching reads the events of a type. */
static inline bool tl_spans_match_type(const TlSpans *spans, const TlOwnSpans *own, size_t type)
{
    return own ? type == own->begin_type || type == own->end_type : spans->meanings[type].has_id_spans;
}

/* The same for each type, as a new array. NULL if there is nothing to match. */
bool *tl_spans_types_to_match(const TlSpans *spans, const TlOwnSpans *own);

/* Finds how much self time one lane's spans, which come in time order, have between two times. */
typedef struct {
    const TlLane *below;
    TlInterval child;
    bool has_child;
    int64_t from, to;
} TlSelfTimer;

TlSelfTimer tl_self_timer(const TlSpans *spans, size_t track, size_t depth, int64_t from, int64_t to);
int64_t tl_self_timer_next(TlSelfTimer *timer, const TlInterval *span);

static inline bool tl_meaning_begins_call(const TlMeaning *meaning)
{
    return meaning->role == TL_ROLE_BEGIN && meaning->kind == TL_SPAN_SYSCALL;
}

static inline int64_t tl_interval_overlap(const TlInterval *interval, int64_t from, int64_t to)
{
    int64_t begin = MAX(interval->begin, from);
    int64_t end = MIN(interval->end, to);
    return begin < end ? tl_interval_length(begin, end) : 0;
}

/* Of two intervals from the lanes of one track and depth. */
static inline bool tl_is_same_span(const TlInterval *left, const TlInterval *right)
{
    return left->begin == right->begin && left->end == right->end && left->begin_tie == right->begin_tie &&
           left->end_tie == right->end_tie;
}

static inline const TlSpanLane *tl_spans_lane_at(const TlSpans *spans, size_t track, size_t depth)
{
    return &g_array_index(spans->lanes[track], TlSpanLane, depth);
}

static inline int64_t tl_track_last_time(const TlIndex *index, size_t track)
{
    return tl_index_get(index, track, tl_index_count(index, track) - 1).time;
}

/* The tie numbers as they stand before the entry of that rank. */
static inline TlTies tl_ties_before(const TlIndex *index, size_t track, uint64_t rank)
{
    if (rank == 0)
        return (TlTies){0};
    int64_t time = tl_index_get(index, track, rank - 1).time;
    return (TlTies){time, (unsigned)MIN(rank - tl_index_rank(index, track, time), TL_LAST_TIE)};
}
