/* The automatic order of the tracks: the busiest first, then idle tasks, then the quiet ones, which have next
 * to nothing. Tracks whose labels show the same share stand in the natural order of their names. So do those
 * that go by their events, if they have about as many or are only a few. */
#pragma once

#include "analysis/results/analyses.h"
#include "view/content.h"

typedef enum {
    TL_RANK_BUSY,
    TL_RANK_IDLE,
    TL_RANK_QUIET,
} TlRankClass;

typedef struct {
    GPtrArray *tracks; /* TlTrackInfo: all listed tracks, in order */
    uint8_t *classes;  /* TlRankClass, by index in the track list */
    bool folds;        /* there are so many tracks that the quiet ones are better folded away */
    bool folds_idle;   /* idle tasks are folded with them, and also by themselves if there are several */
    TlTrackList *list; /* what it was made from, or NULL */
    TlAnalyses *analyses;
} TlRanking;

/* A track is as busy as its CPU time, or else its time in spans. Without those, or with NULL `analyses`, its
 * events count. Filters and the user's titles do not matter. */
TlRanking *tl_ranking_new(const TlContent *content, TlAnalyses *analyses);
void tl_ranking_free(TlRanking *ranking);

/* Keeps the order, but lets go of what it was made from. It is then of nothing. */
void tl_ranking_outdate(TlRanking *ranking);

/* Whether ranking these would give the same. False for a NULL ranking. */
bool tl_ranking_is_of(const TlRanking *ranking, const TlContent *content, const TlAnalyses *analyses);

/* How much of one CPU a track's thread used over its whole trace, where 1 is all. Negative if that is
 * unknown, and for an idle task. `analyses` may be NULL. */
double tl_cpu_share_of(const TlContent *content, const TlAnalyses *analyses, const TlTrackInfo *info);

/* Those shares by index in the track list, and their sums by group number. A process's share is of all its
 * threads, whichever are shown. */
double *tl_cpu_shares_of_tracks(const TlContent *content, const TlAnalyses *analyses);
double *tl_cpu_shares_of_groups(const TlContent *content, const double *of_tracks);

/* How much of its trace the track's first lane of spans covers. */
double tl_span_share_of(const TlContent *content, const TlAnalyses *analyses, const TlTrackInfo *info);

/* As labels show it: "34%", "2.5%", "<0.01%", or "≈34%" for an estimate. */
char *tl_share_format(double share, bool is_estimate);
