/* The members of a trace that only src/model/ may use: its source, its files, and the arrays behind its
 * public members. */
#pragma once

#include "model/cache-key.h"
#include "model/source.h"
#include "model/trace.h"

typedef struct {
    TlTrace public;
    const TlSourceClass *source_class;
    void *source;
    TlReport *report;
    TlThreads *threads;
    GArray *types;
    GArray *losses;
    GArray *blind_spots;
    GArray *retimings;
    GPtrArray *files; /* TlMappedFile */
    TlArena texts;
    uint64_t n_locators; /* all of the loader's are below it */
    uint64_t snapshot;   /* its number, if the trace was followed */
    int64_t series;      /* tells its snapshots from those of another recording; or 0 */
    uint64_t reading;    /* rises when the locators of its series are given out anew */
    int64_t kept_from;   /* if it `has_dropped` */
    struct TlEra *era;   /* or NULL: see load/series.c */
    void (*leave_era)(struct TlEra *era);
    TlCacheKey cache_key;
    const char *cache_trace_path; /* absolute; these two are set where the cache may be used */
} TlTracePrivate;

static inline const TlTracePrivate *tl_trace_private(const TlTrace *trace)
{
    return (const TlTracePrivate *)trace;
}

TlTracePrivate *tl_trace_new(const char *path);

/* A loss record comes after the events of its time; its locator is TL_FIRST_LOSS_LOCATOR plus its index in
 * `losses`. */
#define TL_MAX_LOSSES (1 << 24)
#define TL_FIRST_LOSS_LOCATOR (TL_LOCATOR_MAX + 1 - TL_MAX_LOSSES)
