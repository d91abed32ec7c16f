/* The indexer's inner loop. It handles the events that say nothing new, which are most: they have the usual
 * header, come from the same thread as the event before, and their payloads do not matter to the index. It
 * also follows Linux's context switches between threads that it knows. */
#pragma once

#include "formats/ctf/packets/packet.h"
#include "model/index/builder.h"

typedef struct TlCtfIndexer TlCtfIndexer;

/* What all events of one run on the fast path have in common. */
typedef struct {
    TlTrackKey track;
    TlCtfClock clock;                       /* the stream's, shifted past its steps back */
    int64_t from, until;                    /* the times for which the track holds */
    uint64_t context[TL_CTF_CONTEXT_WORDS]; /* the bytes that named the track */
    bool is_named;                          /* they have the name of its thread too */
} TlCtfFastPath;

/* Remembers the common context of the event whose header ends at `position`. False if it cannot be
 * compared. */
bool tl_ctf_fast_path_remember(TlCtfFastPath *fast_path, const TlCtfPacket *packet, uint64_t position);

/* Indexes events that start before `limit`. Leaves the walker before the first that needs the slow path, as
 * any damaged event does. */
void tl_ctf_fast_path_run(TlCtfIndexer *indexer, uint64_t limit);
