/* Finds the threads of a recording and their names while its events are indexed. An event tells only the id
 * of its thread. Names come from switches, renames and the list in the file; processes are known only where
 * some event tells them. */
#pragma once

#include "formats/ftrace/recording.h"
#include "formats/linux/roles.h"

#define TL_FTRACE_RECENT_THREADS 1024
#define TL_FTRACE_NAME_SIZE 16
#define TL_FTRACE_KNOWN_CALLS 512

/* What was last reported about a thread. */
typedef struct {
    TlThreadId id;
    int64_t pid;
    uint8_t name[TL_FTRACE_NAME_SIZE];
    int64_t named_at;
    int64_t repeated_at; /* when the name was last seen again, or INT64_MIN */
    uint8_t bits;        /* of its program, or 0 */
    bool is_in_call;     /* which is no exec */
} TlFtraceSeen;

/* One for each worker. */
typedef struct {
    TlThreads *threads;
    const TlFtraceRecording *recording;
    TlFtraceSeen *recent[TL_FTRACE_RECENT_THREADS];
    GHashTable *seen;
    TlArena arena;
    GArray *kinships;
    GArray *clues;
    uint8_t exec_calls[TL_FTRACE_KNOWN_CALLS]; /* by number: the widths in which it is an exec, added up */
} TlFtraceThreadFinder;

/* Where an event lies. */
typedef struct {
    int64_t time;
    uint64_t locator;
    int64_t cpu;
} TlFtracePlace;

void tl_ftrace_finder_init(TlFtraceThreadFinder *finder, const TlFtraceRecording *recording,
                           TlThreads *threads);

/* After each job, so that the result does not depend on which worker gets which. */
void tl_ftrace_finder_end_job(TlFtraceThreadFinder *finder);

TlFtraceSeen *tl_ftrace_finder_look_up(TlFtraceThreadFinder *finder, TlThreadId id, TlFtracePlace place);

/* Reports the thread if it is new to this job. Borrowed. */
static inline TlFtraceSeen *tl_ftrace_finder_meet(TlFtraceThreadFinder *finder, TlThreadId id,
                                                  TlFtracePlace place)
{
    TlFtraceSeen **recent = &finder->recent[(uint32_t)id % TL_FTRACE_RECENT_THREADS];
    if (G_UNLIKELY(!*recent || (*recent)->id != id))
        *recent = tl_ftrace_finder_look_up(finder, id, place);
    return *recent;
}

/* For an event whose kind has a role. `logger` is its thread. */
void tl_ftrace_finder_read(TlFtraceThreadFinder *finder, const TlFtraceKind *kind, TlBytes payload,
                           TlFtraceSeen *logger, const TlFtracePlace *place);

/* Reports what follows from all finders together, and frees what they hold. There is at least one.
 * Returns their TlFtraceClue, sorted. */
GArray *tl_ftrace_finders_finish(TlFtraceThreadFinder *const *finders, size_t count);
