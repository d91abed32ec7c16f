/* Indexes CTF events one at a time: finds the track of each, and reports what it says of threads.
 * job-runner.c leads an indexer through the packets, and runs of simple events go to fast-path.h. */
#pragma once

#include "formats/ctf/indexing/fast-path.h"
#include "formats/ctf/indexing/job.h"
#include "formats/ctf/indexing/seen-tracks.h"

struct TlCtfIndexer {
    TlCtfJob *job;
    TlCtfIndexing *indexing;
    TlIndexWriter *writer;
    TlCtfWalker walker;
    TlCtfSeenTracks seen;
    TlCtfSeenTracks pairs; /* by thread; `pid` holds its namespace and its id there */
    TlArena arena;
    TlCtfPacket *packet;
    const TlCtfSchema *schema;
    TlTrackKey running_track;
    int64_t running_tid;
    TlCtfFastPath fast_path; /* its times are those in which the leader has no switch */
    bool on_fast_path;
    TlMoment moment;        /* of the event at hand */
    uint64_t last_clock;    /* of the last event, in cycles */
    bool past_first_thread; /* no switch from here on tells who ran at the job's start */
    bool after_gap;         /* bytes were skipped since the last event */
};

/* The track of a packet's events whose thread is unknown. */
TlTrackKey tl_ctf_packet_track(const TlCtfPacket *packet, int64_t cpu);

/* Indexes the events that start before `limit`. False after a fault, which it reports. */
bool tl_ctf_index_slice(TlCtfIndexer *indexer, uint64_t limit);

/* From the indexer's moment on, this thread runs. `tid` may be TL_UNKNOWN. */
static inline void tl_ctf_start_running(TlCtfIndexer *indexer, int64_t tid, TlTrackKey track)
{
    indexer->running_tid = tid;
    indexer->running_track = track;
    tl_ctf_running_add(indexer->job->running, indexer->moment.order,
                       tid == TL_UNKNOWN ? TL_CTF_UNKNOWN_TID : (uint32_t)tid);
}

/* For a context switch at the indexer's moment. */
static inline void tl_ctf_switch_to(TlCtfIndexer *indexer, int64_t tid, TlTrackKey track)
{
    TlCtfJob *job = indexer->job;
    job->last_next = tid;
    if (job->running && !job->leader)
        tl_ctf_start_running(indexer, tid, track);
    if (job->switches) {
        TlCtfSwitch change = {indexer->moment.time, tid};
        g_array_append_val(job->switches, change);
    }
}
