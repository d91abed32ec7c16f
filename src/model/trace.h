/* A loaded trace: its event types, threads, losses, time range and index. The events themselves stay in
 * the file until a decoder reads them (see decoder.h). */
#pragma once

#include "base/mapped-file.h"
#include "model/grouping.h"
#include "model/record/report.h"
#include "model/record/system-clock.h"

/* Data that the producer says it dropped. */
typedef struct {
    int64_t time;       /* of its record */
    int64_t begin, end; /* the stretch that may lack events */
    int64_t cpu;        /* or TL_UNKNOWN */
    uint64_t events;    /* each 0 if unknown */
    uint64_t packets;
    bool is_narrowed; /* blind spots tell where in that stretch the events are missing */
} TlLoss;

/* A stretch in which a CPU may lack events. It bounds the analyses as a loss does, but is not listed. */
typedef struct {
    int64_t begin, end;
    int64_t cpu; /* or TL_UNKNOWN */
} TlBlindSpot;

/* A range of records that are shown later than their timestamps say, as after a clock stepped back. The
 * distances between them stay the same, as far as `end` allows.
 */
typedef struct {
    int64_t written_begin, written_end; /* the first and the last of them, as written */
    int64_t begin, end;                 /* as shown */
} TlRetiming;

/* A trace's times as written in the file, before the loader corrected any. Saved views of version 1 use these
 * times. */
typedef struct {
    int64_t begin; /* the earliest */
    bool timed;    /* otherwise a time is the record's ordinal, in the order of the locators */
    const TlRetiming *retimings;
    size_t n_retimings;
} TlWrittenTimes;

typedef enum {
    TL_CACHE_NONE,
    TL_CACHE_STORED, /* this load built the index and wrote it to the cache */
    TL_CACHE_REUSED,
} TlCacheUse;

/* A loaded trace. It never changes, so threads share it without locks. */
typedef struct TlTrace {
    const char *path;
    const char *title; /* what to call it: its file's name, unless the loader knows better. Raw text */
    const char *format_name;
    uint64_t n_events;  /* records of kind TL_KIND_EVENT */
    int64_t begin, end; /* of the recording, or both 0; side-band records may lie before it */
    bool timed;         /* otherwise a time is the record's ordinal */
    double share;       /* of the input that was read: below 1 only in a preview */
    bool has_threads;
    bool has_cpus;
    bool has_wall_clock;
    int64_t wall_clock_offset;
    TlSystemClock system_clock;
    TlWrittenTimes written;
    const TlEventType *types; /* some may have no events; their order differs from load to load */
    size_t n_types;
    const TlLoss *losses; /* by time */
    size_t n_losses;
    const TlBlindSpot *blind_spots;
    size_t n_blind_spots;
    const TlThreads *threads;
    TlGrouping *grouping; /* the loader's own: by thread wherever the trace tells threads */
    TlCacheUse cache_use;
    bool is_growing;     /* it is followed, and a later snapshot may have more (see growth.h) */
    int64_t settled;     /* of such a trace: no further entry is expected before this time. Not a promise */
    bool has_dropped;    /* the recording began earlier, and that part was not kept */
    int64_t first_begin; /* where it began then */
} TlTrace;

TlTrace *tl_trace_ref(TlTrace *trace);
void tl_trace_unref(TlTrace *trace);

bool tl_trace_is_damaged(const TlTrace *trace);

/* The most serious change to any of its files since the load, and that file's name. This and tl_trace_check()
 * ask the file system, so they may block. */
TlFileChange tl_trace_change(const TlTrace *trace, const char **name);

/* False if what was read from its files, up to now, may be wrong. */
bool tl_trace_check(const TlTrace *trace, GError **error);

/* The report of the load, together with what decoding has found out since. */
TlReport *tl_trace_report(const TlTrace *trace);

/* Whether that report names a file whose symbols are missing. */
bool tl_trace_lacks_symbols(const TlTrace *trace);

/* Downloads the programs and debug files that this machine lacks, from debuginfod servers. Only for a trace
 * that was just opened, and only if the user asked. */
bool tl_trace_fetch_symbols(TlTrace *trace, TlProgress *progress, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlTrace, tl_trace_unref)
