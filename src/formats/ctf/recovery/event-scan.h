/* Steps from event to event without indexing them. The prescan uses it to look for damage and clock steps. */
#pragma once

#include "formats/ctf/packets/packet.h"

/* An event that could be read. */
typedef struct {
    uint64_t start, end; /* in bits */
    uint64_t clock;      /* in cycles */
    const TlCtfEventClass *event_class;
} TlCtfScannedEvent;

/* Reads the event at the walker's position, which it aligns first. After a fault only `start` and `clock`
 * are set. */
bool tl_ctf_scan_event(TlCtfWalker *walker, const TlCtfStreamClass *stream_class, TlCtfScannedEvent *event);

static inline bool tl_ctf_scan_is_done(const TlCtfWalker *walker, const TlCtfPacket *packet)
{
    return tl_ctf_align(walker->position, packet->stream_class->header_plan.align) >= packet->end;
}

/* Whether an event follows. It first skips the `gaps` (TlCtfBreak, or NULL) that the walker has reached, and
 * counts them in `n_passed`. */
static inline bool tl_ctf_scan_goes_on(TlCtfWalker *walker, const TlCtfPacket *packet, const GArray *gaps,
                                       unsigned *n_passed)
{
    while (gaps && *n_passed < gaps->len &&
           tl_ctf_align(walker->position, packet->stream_class->header_plan.align) >=
               g_array_index(gaps, TlCtfBreak, *n_passed).at)
        walker->position = g_array_index(gaps, TlCtfBreak, (*n_passed)++).resume;
    return !tl_ctf_scan_is_done(walker, packet);
}
