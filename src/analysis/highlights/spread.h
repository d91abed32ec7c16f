/* How a set of durations is spread, and from where on one is too long to be chance. It is a histogram whose
 * bins are at most 3% wide, so it stays small however many values it gets. Zero-initialise it. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* With fewer values there is no telling what is usual. */
#define TL_SPREAD_LEAST 10

#define TL_SPREAD_FINE_BITS 5 /* of the number of bins for each doubling */

typedef struct {
    uint64_t count;
    uint64_t *bins; /* from bin number `low` on */
    unsigned low, n_bins;
} TlSpread;

/* Makes room for a bin. */
void tl_spread_reach(TlSpread *spread, unsigned bin);

static inline uint64_t *tl_spread_bin(TlSpread *spread, unsigned bin)
{
    if (G_UNLIKELY(bin - spread->low >= spread->n_bins))
        tl_spread_reach(spread, bin);
    return &spread->bins[bin - spread->low];
}

static inline void tl_spread_add(TlSpread *spread, int64_t value)
{
    uint64_t size = (uint64_t)MAX(value, 0);
    unsigned shift = 63 - TL_SPREAD_FINE_BITS - (unsigned)__builtin_clzll(size | 1U << TL_SPREAD_FINE_BITS);
    ++*tl_spread_bin(spread, (shift << TL_SPREAD_FINE_BITS) + (unsigned)(size >> shift));
    spread->count++;
}

void tl_spread_add_all(TlSpread *spread, const TlSpread *other);
TlSpread tl_spread_copy(const TlSpread *spread);
void tl_spread_clear(TlSpread *spread);

/* About the value of that rank, where 1 is the largest. */
double tl_spread_from_top(const TlSpread *spread, uint64_t rank);

typedef struct {
    double median;
    double high;          /* a value near the top that is still common */
    double limit;         /* larger ones stand out; infinite with too few values */
    double arrival_limit; /* the same for the gaps between arrivals, whose tail is shorter */
} TlNorm;

/* All that a norm needs of a spread. */
typedef struct {
    uint64_t count;
    double median;
    uint64_t upper, lower; /* two ranks from the top, */
    double high, low;      /* and their values */
} TlTail;

TlTail tl_spread_tail(const TlSpread *spread);

/* `n_tried` is how many values are held against this norm and others like it: the more, the larger the
 * largest is by chance. */
TlNorm tl_tail_norm(TlTail tail, uint64_t n_tried);

static inline TlNorm tl_spread_norm(const TlSpread *spread, uint64_t n_tried)
{
    return tl_tail_norm(tl_spread_tail(spread), n_tried);
}

/* The middle of a wide gap that sets a few of the largest values apart from all others, or infinity. A norm
 * overlooks those if the rest fall into two groups, as when some spans were preempted: it takes the step
 * between the groups for the start of a long tail. */
double tl_spread_gap(const TlSpread *spread);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlSpread, tl_spread_clear)
