/* The traces as a view asks to see them: grouped into tracks, lined up in time, and filtered. Building this
 * is slow, so it is done off the main thread. It never changes. */
#pragma once

#include "analysis/anomaly.h"
#include "analysis/results/analyses.h"
#include "model/track-list.h"
#include "view/view.h"

#define TL_OVERVIEW_COLUMNS 4096

typedef struct {
    TlTimeline *whole;        /* grouped and lined up */
    TlTimeline *shown;        /* less the hidden types, and less all but the matches if the view says so */
    TlTimeline *matches;      /* of the search among the types shown, or NULL without a search */
    int64_t from, to;         /* `shown` and `matches` are complete between these; see TlContentRange */
    bool matches_are_partial; /* only some in the viewport so far. Build it again for more. */
    bool matches_are_spans;   /* the filter is about spans, and `matches` has their choice */
    TlAnalyses *analyses;     /* with the spans that `shown` and `matches` chose from, or NULL */
    char *missing_key;        /* says that no event has a key of the filter, or NULL */
    TlAnomalies *anomalies;   /* if that is the search */
    TlAlignment alignment;

    /* The rest is left out by TL_CONTENT_RECORDS. */
    TlTrackList *tracks;
    TlViewport bounds;
    const float *overview;         /* events in each of TL_OVERVIEW_COLUMNS across `bounds` */
    const float *overview_matches; /* or NULL */
} TlContent;

typedef enum {
    TL_CONTENT_DRAWING,
    TL_CONTENT_PICTURE, /* for drawing the same every time: the overview is counted exactly */
    TL_CONTENT_PREVIEW, /* for drawing at once: in large traces a search begins with the viewport */
    TL_CONTENT_RECORDS, /* for listing: no type is hidden unless the view says so */
} TlContentUse;

/* `traces` holds at least one TlTrace. Results of `earlier` (or NULL) that still hold are shared,
 * and those for earlier snapshots of growing traces are carried on (see content-growth.h). */
TlContent *tl_content_build(const GPtrArray *traces, const TlView *view, TlContentUse use,
                            const TlContent *earlier, TlProgress *progress, GError **error);

/* The same with the analyses (or NULL) that it is to be drawn with. Their spans are used, and not paired
 * again. */
TlContent *tl_content_build_with(const GPtrArray *traces, const TlView *view, TlContentUse use,
                                 const TlContent *earlier, const TlAnalyses *analyses, TlProgress *progress,
                                 GError **error);

/* A range on the timeline's axis, both ends included. A content for a range costs what that range costs:
 * `shown` and `matches` have partial indexes (model/index/partial.h), and the overview is not filtered. With
 * `from` after `to` there is no search yet, which is a cheap way to learn the axis. */
typedef struct {
    int64_t from, to;
    bool only_lists; /* no analysis will follow, so other tracks than the loader's need only the range too */
} TlContentRange;

#define TL_WHOLE_CONTENT ((TlContentRange){INT64_MIN, INT64_MAX, false})

/* Not for a view with anomalies or a followed value, which take all events into account. */
TlContent *tl_content_build_between(const GPtrArray *traces, const TlView *view, TlContentUse use,
                                    TlContentRange range, const TlContent *earlier, TlProgress *progress,
                                    GError **error);

/* Whether it has to be built again with these analyses, to tell which of their spans are shown or match. */
bool tl_content_lacks_spans(const TlContent *content, const TlAnalyses *analyses);

TlContent *tl_content_ref(TlContent *content);
void tl_content_unref(TlContent *content);

/* The least share of any of its traces that was read: below 1 in a preview. */
double tl_content_share(const TlContent *content);

TlEventId tl_content_id_of(const TlContent *content, TlEventRef event);

/* False if the traces have no such event. */
bool tl_content_find(const TlContent *content, TlEventId id, TlEventRef *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlContent, tl_content_unref)
