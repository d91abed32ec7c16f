/* Finds the bytes to skip at one place of damage in a stream without packets: from the first event that is in
 * doubt to the first that is sure again. */
#pragma once

#include "formats/ctf/recovery/evidence.h"

#define TL_CTF_MAX_RUN 64               /* events that may be needed to convince */
#define TL_CTF_CUT_EVENT_BITS (8 * 256) /* more than this is not the stump of a last event */
#define TL_CTF_MAX_DETOUR 12            /* events */

/* Where reading stopped making sense. */
typedef struct {
    uint64_t position;
    unsigned n_before;  /* of the recent events */
    unsigned evidence;  /* that the last of those ended there */
    char *problem;      /* NULL if the file merely ends inside an event */
    uint64_t ruled_out; /* reading cannot resume up to here, however the file goes on */
} TlCtfStop;

typedef struct {
    unsigned n_kept;       /* of the recent events */
    uint64_t from, resume; /* `resume` is the packet's end if no sure event follows */
} TlCtfBridge;

/* Leaves the search's `clock` at the last event that is sure, and sets its `met_end`. */
TlCtfBridge tl_ctf_plan_bridge(TlCtfSearch *search, TlCtfStop *stop);

/* Whether the event that just failed is the stump of the packet's last. */
bool tl_ctf_is_at_end(const TlCtfSearch *search, const TlCtfScannedEvent *failed);

/* How many of the first `count` recent events are sure, given so much evidence after the last of them. */
unsigned tl_ctf_count_sure(TlCtfSearch *search, unsigned count, unsigned after);
