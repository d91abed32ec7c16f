/* The second half of pairing: takes begins and ends in order, keeps the spans that are open, and lays each
 * out in the first lane that was free when it began.
 *
 * Most of a track can be paired without knowing what was open before: as long as each end finds its begin
 * nearby, the spans around only push the lanes down. Such a run is paired ahead, on any worker, and later
 * spliced in. */
#pragma once

#include "analysis/spans/pair-reader.h"

typedef struct {
    int64_t time;
    uint64_t rank;
    uint64_t number;
    uint32_t name, depth;
    uint32_t below; /* the next in its family, or the next unused; 0 for none */
    uint32_t family;
    uint8_t tie;
    bool in_use;
    bool is_endless;
} TlOpenSpan;

/* The entries from `first` to before `end`, paired as if nothing was open before them. */
typedef struct {
    uint64_t first, end;
    TlLaneStack lanes;
    GArray *opens;      /* TlOpenSpan: those left open, the oldest first */
    uint32_t exclusive; /* the TL_ACTION_EXCLUSIVE bits of its events */
} TlPairedRun;

void tl_paired_run_clear(void *data);

typedef struct {
    TlLanePool *pool;
    TlLaneStack lanes;
    uint32_t *tops;    /* by family */
    TlOpenSpan *opens; /* the first is not used */
    uint32_t n_opens, open_room, first_unused;
    uint32_t exclusive;

    /* Each begin without an end would push all that follows one lane down. So one that is known to be endless
     * ends the open span of its name, which has no end either. These are their ranks, in order. */
    const uint64_t *endless, *end_of_endless;
    GArray *unended;    /* the ranks of begins that have turned out to be such */
    uint64_t misjudged; /* the first rank of one that has had an end after all, or UINT64_MAX */
} TlPairer;

void tl_pairer_init(TlPairer *pairer, size_t n_types, TlLanePool *pool);
void tl_pairer_clear(TlPairer *pairer);

void tl_pairer_take(TlPairer *pairer, const TlPairBatch *batch);

/* The same from the event at `first` on, but it stops at one that depends on what was open before the run.
 * Returns the position of that, or the batch's count. */
unsigned tl_pairer_take_ahead(TlPairer *pairer, const TlPairBatch *batch, unsigned first);

/* Hands over all that was paired, and leaves nothing open. */
TlPairedRun tl_pairer_end_run(TlPairer *pairer, uint64_t first, uint64_t end);

/* Has the effect of taking the run's entries, and empties its lanes. If the spans that are open would have
 * changed its pairing, it does nothing and gives false. */
bool tl_pairer_splice(TlPairer *pairer, TlPairedRun *run);

/* The spans that are open, as TlOpenSpan, the oldest first. */
GArray *tl_pairer_list_opens(const TlPairer *pairer);

/* Opens them again in a pairer that has none, and makes room for `n_lanes`. */
void tl_pairer_reopen(TlPairer *pairer, const TlOpenSpan *opens, size_t count, uint32_t n_lanes);

/* Ends what is open, without an end event. An interrupt cannot move to another CPU, so it may be spared.
 * Returns how many it ended. */
uint64_t tl_pairer_abandon(TlPairer *pairer, int64_t time, bool spare_interrupts);
