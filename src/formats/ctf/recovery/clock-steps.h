/* Deals with a clock that restarts, wraps or is set back in the middle of a stream. The order of the events
 * in the stream is the true one, so the times after such a step are shifted to follow those before it. */
#pragma once

#include "formats/ctf/source/source.h"

/* A fall is surely a step if the clock stays behind for so many events. */
#define TL_CTF_CONFIRMATIONS 4

/* Whether the clock fell by more than jitter, so that it may have stepped. In cycles. */
bool tl_ctf_clock_falls(const TlCtfClock *clock, uint64_t before, uint64_t after);

/* What the packets so far leave for the next. It begins as zeros. */
typedef struct {
    uint64_t clock;             /* in cycles */
    uint64_t last, before_last; /* the clocks of the last two events */
    unsigned n_known;           /* of those two */
    int64_t shift;
    bool has_strays;
} TlCtfClockState;

/* Reports the steps in the stream's packets from number `first` on, and gives those their breaks and shifts.
 * Brings the `shift` and `has_strays` of `state` up to date. */
void tl_ctf_find_clock_steps(const TlCtfStream *stream, unsigned first, TlCtfClockState *state,
                             uint32_t n_registers, TlLoad *load);
