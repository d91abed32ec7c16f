/* What the files that find highlights share: the scope, the list of findings, and the parts of sentences.
 * Only for this folder. */
#pragma once

#include "analysis/highlights/highlights.h"
#include "analysis/loss-lookup.h"

#include <glib/gi18n.h>

typedef struct {
    const TlAlignedTrace *aligned;
    const TlAnalysedTrace *analysed;
    TlMeaning *meanings;
    TlLossLookup *losses;
    uint32_t *track_of_thread; /* for each of the scheduling's threads, or TL_NO_TRACK */
    bool *has_events;          /* for each track, whether the filter keeps any; NULL without scheduling */
    bool has_records;          /* likewise, on any track */
    uint64_t (*ranks)[2];      /* for each track, the `first` and `end` of its TlTrackPart */
} TlFinderTrace;

#define TL_NO_TRACK UINT32_MAX

/* Some of the self time of a track's spans with one label, which are not waits. */
typedef struct {
    uint32_t trace_id, track, label;
    int64_t time;
} TlWork;

typedef struct {
    const TlScope *scope;
    TlFinderTrace *traces;
    uint32_t n_traces;
    TlSpans **spans;  /* by trace */
    int64_t length;   /* of the part of the range that was recorded; at least 1 */
    uint64_t n_spans; /* in the scope */
    uint64_t n_records;
    bool is_growing;  /* any of the traces */
    TlGrowth *growth; /* or NULL */
    TlProgress *progress;
    GPtrArray *found; /* TlHighlight */
    GArray *work;     /* TlWork; NULL unless tl_find_busy() is to follow */
    GPtrArray *words;
} TlFinder;

void tl_finder_init(TlFinder *finder, const TlScope *scope, const TlAnalyses *analyses, TlProgress *progress);
void tl_finder_clear(TlFinder *finder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlFinder, tl_finder_clear)

/* Each adds what it finds, and returns early when cancelled. tl_find_busy() needs the slow spans first. */
void tl_find_slow_spans(TlFinder *finder);
void tl_find_latencies(TlFinder *finder);
void tl_find_silences(TlFinder *finder);
void tl_find_joint_silences(TlFinder *finder); /* after those of single tracks */
void tl_find_bursts(TlFinder *finder);
void tl_find_losses(TlFinder *finder);
void tl_find_functions(TlFinder *finder);
bool tl_find_cpu_users(TlFinder *finder); /* false if run times are unknown */
void tl_find_busy(TlFinder *finder);

/* Chooses the rows and the summary among what was found. */
void tl_highlights_rank(const TlFinder *finder, TlHighlights *highlights);

/* How many other tracks are busy before and after a silence but pause in it, whatever their habits are. */
unsigned tl_count_silent_too(const TlFinder *finder, const TlHighlight *silence);

bool tl_finder_is_idle(const TlFinder *finder, uint32_t trace_id, uint32_t track);

/* The part of a track that is in the scope. Times are on the trace's own clock. */
typedef struct {
    uint32_t trace_id, track;
    const TlIndex *index;
    int64_t from, to;    /* of the range, as far as it was recorded */
    uint64_t first, end; /* the ranks of its records */
} TlTrackPart;

/* It is empty for a track that is not in the scope, for that of the losses, and for an idle thread. */
TlTrackPart tl_finder_track(const TlFinder *finder, uint32_t trace_id, uint32_t track);

/* The same for a thread of the scheduling, which need not have a track. Only the times and ids are set. False
 * if it is not in the scope, or the filter leaves none of its events. */
bool tl_finder_thread(const TlFinder *finder, uint32_t trace_id, size_t thread, TlTrackPart *part);

/* The scheduling of a track's thread, or NULL if its times are unknown. */
const TlSchedThread *tl_finder_thread_of(const TlFinder *finder, const TlTrackPart *part);

/* What a search keeps of a track from one snapshot to the next. */
typedef struct {
    void *memo;     /* zeros, or as it was left. NULL if nothing is sealed */
    int64_t sealed; /* on the trace's own clock: what it says of the records before this stays true */
    /* The part to take the track's habits from. While a trace grows it leaves out the last records, under 2%
     * of them, and so it changes ever more seldom. */
    TlTrackPart bulk;
    bool has_same_bulk; /* as when the memo was left */
} TlTrackMemory;

/* Calls `search` on all cores for each track with at least `least` records of a trace with times. It fills
 * in a zeroed result of `size` bytes if it finds something. `report` then gets those, in the tracks' order.
 */
typedef struct {
    const char *phase;
    uint64_t least;
    size_t size, memo_size;
    bool (*search)(const TlFinder *finder, const TlTrackPart *part, TlTrackMemory memory, void *result);
    void (*report)(TlFinder *finder, const TlTrackPart *part, const void *result);
} TlTrackSearch;

void tl_finder_search_tracks(TlFinder *finder, const TlTrackSearch *search);

bool tl_finder_has_loss(const TlFinder *finder, uint32_t trace_id, int64_t begin, int64_t end);

/* Whether a delay is long enough to matter, and its score if values up to `high` are normal. */
bool tl_finder_delay_matters(const TlFinder *finder, int64_t delay);
double tl_finder_score_delay(const TlFinder *finder, int64_t delay, double high);

/* A new finding, borrowed. */
TlHighlight *tl_finder_add(TlFinder *finder, TlHighlightKind kind, double score, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds a sentence. */
void tl_highlight_append(TlHighlight *highlight, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `track` may be TL_NO_TRACK. The times are on the trace's own clock. */
void tl_highlight_set_track(TlHighlight *highlight, uint32_t trace_id, uint32_t track);
void tl_finder_place(const TlFinder *finder, TlHighlight *highlight, const TlTrackPart *part, int64_t begin,
                     int64_t end);

/* From the track's first event between two times to the second of them. No place if it has none. */
TlPlace tl_finder_place_of_events(const TlFinder *finder, const TlTrackPart *part, int64_t begin,
                                  int64_t end);

/* Parts of sentences, printable, and valid as long as the finder. Not for workers. */
const char *tl_say(TlFinder *finder, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *tl_say_name(TlFinder *finder, const char *raw);
const char *tl_say_track(TlFinder *finder, uint32_t trace_id, uint32_t track);
const char *tl_say_thread(TlFinder *finder, uint32_t trace_id, const TlSchedThread *thread);
const char *tl_say_count(TlFinder *finder, uint64_t count);
const char *tl_say_duration(TlFinder *finder, int64_t ns);
const char *tl_say_rough_duration(TlFinder *finder, double ns); /* to two digits */
const char *tl_say_percent(TlFinder *finder, double part, double whole);
