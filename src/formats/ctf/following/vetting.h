/* Steps through the new packets of a followed stream before they are indexed. It finds the events that the
 * metadata does not yet declare, a clock that falls and, in a stream without packets, the end of the last
 * whole event and the damage before it. */
#pragma once

#include "formats/ctf/following/files.h"
#include "formats/ctf/recovery/clock-steps.h"

/* What the packets so far leave for the next. */
typedef struct {
    TlCtfClockState clocks;
    bool has_fall;
    unsigned n_wanted; /* so many more events will tell how the last ones are to be read */
} TlCtfVetted;

/* False if the packet must wait for more metadata, or for the rest of its first event. It cuts a bare packet
 * down to its new, whole events. `is_due` says not to wait for more events to tell how far damage reaches. */
bool tl_ctf_vet(TlCtfPacket *packet, TlCtfWatchedFile *file, TlCtfVetted *vetted, bool is_due,
                TlCtfUpdate *update);

/* The clocks at the place from which a capture takes events back. */
void tl_ctf_turn_back_clocks(TlCtfClockState *clocks, const TlCtfCapture *capture);
