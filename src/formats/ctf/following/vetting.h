/* Steps through the new packets of a followed stream before they are indexed, since indexing cannot be taken
 * back. It finds the events that the metadata does not yet declare, the end of the last whole event in a
 * stream without packets, and what only a reading from the stream's start can deal with. */
#pragma once

#include "formats/ctf/following/files.h"

/* What the packets so far leave for the next. */
typedef struct {
    uint64_t clock;      /* in cycles */
    uint64_t last_event; /* its clock */
} TlCtfVetted;

typedef enum {
    TL_CTF_PACKET_SOUND,
    TL_CTF_PACKET_EARLY,      /* it must wait for more metadata, or for the rest of its first event */
    TL_CTF_PACKET_STEPS_BACK, /* its clock does */
    TL_CTF_PACKET_OUT_OF_STEP /* it is bare, and has foreign or missing bytes */
} TlCtfVerdict;

/* Cuts a bare packet down to its new, whole events, unless it is out of step. */
TlCtfVerdict tl_ctf_vet(TlCtfPacket *packet, const TlCtfWatchedFile *file, TlCtfVetted *vetted,
                        const TlCtfUpdate *update);

/* For a first packet that is out of step: skips its damage, and cuts it down to whole events. */
void tl_ctf_bring_into_step(TlCtfPacket *packet, TlCtfWatchedFile *file, TlCtfVetted *vetted,
                            const TlCtfUpdate *update);
