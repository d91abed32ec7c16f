/* A timeline puts one or more traces on one time axis. Each trace has a time shift, a grouping into
 * tracks, and an index that holds all its records or only those that passed a filter. */
#pragma once

#include "base/units.h"
#include "model/titles.h"
#include "model/trace.h"

typedef struct {
    TlTrace *trace;
    TlGrouping *grouping;
    TlIndex *index;       /* the grouping's, or a part of it */
    int64_t shift;        /* added to the trace's times to give the timeline's */
    GArray *slews;        /* NULL, or a further shift (int64_t) for each track */
    TlTitles *titles;     /* or NULL */
    GBytes *chosen_spans; /* which spans go with `index`, or NULL. See analysis/spans/choice.h. */
} TlAlignedTrace;

/* What to call a track wherever the user sees it: its title, or else its label. Raw text. */
static inline const char *tl_aligned_track_name(const TlAlignedTrace *aligned, const TlTrack *track)
{
    const char *title = tl_titles_of_track(aligned->titles, track);
    return title ? title : track->long_label ? track->long_label : track->label;
}

static inline const char *tl_aligned_name_at(const TlAlignedTrace *aligned, size_t track)
{
    return tl_aligned_track_name(aligned, &aligned->grouping->tracks[track]);
}

static inline int64_t tl_aligned_shift(const TlAlignedTrace *aligned, size_t track)
{
    return aligned->slews ? tl_time_add(aligned->shift, g_array_index(aligned->slews, int64_t, track))
                          : aligned->shift;
}

typedef struct TlSameThreads TlSameThreads;

/* It never changes: another grouping, filter or shift is another timeline. */
typedef struct {
    const TlAlignedTrace *traces;
    size_t n_traces;
    int64_t begin, end;          /* of the whole traces, shifted */
    bool timed;                  /* all its traces are */
    TlSameThreads *same_threads; /* see same-threads.h */
} TlTimeline;

/* A record of a timeline. */
typedef struct {
    TlEntry entry; /* on its trace's own clock */
    uint32_t trace_id;
    uint32_t track;
} TlEventRef;

/* Keeps a reference to all that `traces` point to. There is at least one trace. */
TlTimeline *tl_timeline_new(const TlAlignedTrace *traces, size_t n_traces);
TlTimeline *tl_timeline_ref(TlTimeline *timeline);
void tl_timeline_unref(TlTimeline *timeline);

/* What times are shown as counted from: its begin, or where that was before anything was dropped. */
int64_t tl_timeline_start(const TlTimeline *timeline);

/* Changes the number of a track of `other` to its number in `timeline`, which may have a later snapshot of
 * the trace. False if there is no such track, or the trace is grouped in another way. */
bool tl_timeline_find_track(const TlTimeline *timeline, const TlTimeline *other, uint32_t trace_id,
                            uint32_t *track);

/* Of all traces together. */
size_t tl_timeline_n_tracks(const TlTimeline *timeline);

/* tl_trace_check() for each trace. */
bool tl_timeline_check(const TlTimeline *timeline, GError **error);

/* A time of the timeline on a track's own clock. INT64_MIN and INT64_MAX, the open ends, stay. */
int64_t tl_aligned_own_time(const TlAlignedTrace *aligned, size_t track, int64_t time);

/* Turns a range of the timeline into one on the trace's own clock that covers it for every track. */
void tl_aligned_own_range(const TlAlignedTrace *aligned, int64_t *from, int64_t *to);

/* The same traces, each with the part of its index that `select` makes. NULL if that fails. */
typedef TlIndex *(*TlSelectTraceFunc)(const TlTimeline *timeline, uint32_t trace_id, void *data,
                                      GError **error);
TlTimeline *tl_timeline_select(const TlTimeline *timeline, TlSelectTraceFunc select, void *data,
                               GError **error);

int64_t tl_timeline_time_of(const TlTimeline *timeline, TlEventRef event);
const TlTrack *tl_timeline_track_of(const TlTimeline *timeline, TlEventRef event);
const char *tl_timeline_track_name(const TlTimeline *timeline, TlEventRef event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlTimeline, tl_timeline_unref)
