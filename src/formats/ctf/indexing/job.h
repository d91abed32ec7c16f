/* A job: a run of packets of one stream, which one worker indexes. A job cannot know which thread was running
 * at its start, so it puts those events on a pending track, which is resolved when the jobs are joined. */
#pragma once

#include "formats/ctf/source/running.h"
#include "formats/ctf/source/source.h"

typedef struct {
    int64_t time;
    int64_t tid; /* that runs from then on, or TL_UNKNOWN */
} TlCtfSwitch;

typedef struct {
    const TlCtfStream *stream;
    uint64_t clock; /* before its packets and, once it has run, after them */
    TlCtfPacket **packets;
    size_t n_packets;
    TlCtfRunning *running; /* to fill in, where switches tell the thread; otherwise NULL */
    TlTrackKey pending;    /* the track of the events before the job's first switch */
    const GArray *leader;  /* TlCtfSwitch from INT64_MIN on, if the CPU's switches are in another stream */

    /* What the job finds. */
    GArray *switches;       /* TlCtfSwitch; NULL unless another stream needs them */
    int64_t first_previous; /* the thread that its first switch leaves, or TL_UNKNOWN */
    int64_t last_next;      /* the thread that its last switch starts, or TL_UNKNOWN */
    bool ends_unknown;      /* bytes were skipped after its last switch */
    bool has_events;
    uint64_t first_clock, last_clock; /* of its events, in cycles */
} TlCtfJob;

/* What all jobs share. */
typedef struct {
    TlCtfSource *source;
    TlLoad *load;
    bool timed;
    int64_t fallback_time;     /* for a stream without a clock in a timed trace */
    bool prescanned;           /* the packets have their breaks */
    atomic_bool needs_prescan; /* a job met damage or a clock step, so all stop */
} TlCtfIndexing;

static inline TlTrackKey tl_ctf_thread_track(const TlCtfSchema *schema, int64_t tid, int64_t cpu)
{
    return tl_track_key(TL_TRACK_THREAD, tl_thread_id(tl_ctf_thread_scope(schema, tid, cpu), tid));
}
