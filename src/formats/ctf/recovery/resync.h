/* Resynchronises a stream that has no packets after foreign or missing bytes, by finding where the true
 * events start again. An event near the damage is kept only if enough evidence (see evidence.h) lies between
 * the two. */
#pragma once

#include "formats/ctf/source/source.h"

/* Whether the walker's fault, in the event at `start`, calls for resynchronising. A capture that merely stops
 * inside an event does not. */
bool tl_ctf_needs_resync(const TlCtfPacket *packet, const TlCtfWalker *walker, uint64_t start);

/* Reports the stretches to skip as damage, and adds them to the packet's breaks. */
void tl_ctf_resync(TlCtfPacket *packet, uint32_t n_registers, TlLoad *load);

/* The same in steps, for a file that grows. */
typedef struct TlCtfResync TlCtfResync;

/* How things stand with that file. */
typedef struct {
    bool is_growing;
    bool expects_metadata; /* so an unknown ID is no damage */
    bool has_new_schema;   /* since the last call */
    bool is_due;           /* what more bytes might decide otherwise can wait no longer */
    uint64_t bits_taken;   /* the events up to here are shown. A call may lower it */

    /* What a call finds. */
    uint64_t end;     /* of the events that can be shown */
    bool is_in_doubt; /* damage follows them, and its extent is not yet known */
    uint64_t leap;    /* in cycles: an event that comes so long after the one before may be noise */
    bool takes_back;  /* it has lowered `bits_taken`. The caller clears this */
    uint64_t clock, lowest_clock; /* in cycles: at that place, and of the events after it */
} TlCtfCapture;

TlCtfResync *tl_ctf_resync_new(void);
void tl_ctf_resync_free(TlCtfResync *resync);

/* Reads on from where the last call ended. `packet` is the whole file as it is now, and its class has events.
 */
void tl_ctf_resync_on(TlCtfResync *resync, TlCtfPacket *packet, TlCtfCapture *capture, uint32_t n_registers,
                      TlLoad *load);
