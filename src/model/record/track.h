/* A track is a sequence of events that is shown as one row: those of a thread, of a CPU, or of whatever else
 * the loader names. */
#pragma once

#include "model/record/threads.h"

typedef enum {
    TL_TRACK_LOSS,   /* holds the records of kind TL_KIND_LOSS */
    TL_TRACK_NAMED,  /* labelled by the loader, or by the value of a field */
    TL_TRACK_CPU,    /* the id is the CPU's number */
    TL_TRACK_THREAD, /* the id is a TlThreadId */
} TlTrackKind;

/* Says where a loader wants an event: a kind and an id of 60 bits. */
typedef uint64_t TlTrackKey;

static inline TlTrackKey tl_track_key(TlTrackKind kind, uint64_t id)
{
    return (uint64_t)kind << 60 | id;
}

static inline TlTrackKind tl_track_key_kind(TlTrackKey key)
{
    return (TlTrackKind)(key >> 60);
}

static inline uint64_t tl_track_key_id(TlTrackKey key)
{
    return key & ((UINT64_C(1) << 60) - 1);
}

typedef struct {
    TlTrackKey key;                 /* shared by the threads that had one id in turn */
    const char *label;              /* raw text from the trace */
    const TlThread *thread;         /* for TL_TRACK_THREAD */
    const TlProcess *named_process; /* for a TL_TRACK_NAMED that the loader put in a process */
    const char *long_label; /* with its process, if a track of another has the same label; otherwise NULL */
} TlTrack;

/* Where a trace wants a track: the lower numbers first. Both are 0 where it does not say. */
typedef struct {
    int32_t of_process, in_process;
} TlSortIndex;

/* The process that the track is grouped under, or NULL. */
static inline const TlProcess *tl_track_process(const TlTrack *track)
{
    return track->thread ? track->thread->process : track->named_process;
}
