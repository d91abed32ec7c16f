#include "analysis/highlights/spread.h"

#include <math.h>
#include <string.h>

#define FINE (1U << TL_SPREAD_FINE_BITS)

/* How seldom a trace without anything unusual may have a value above the limit. */
#define CHANCE 0.002
/* However alike the values are, the limit is this many times the high one. */
#define LEAST_FACTOR 3
/* A gap sets values apart if those above it are this many times those below, and also so many deviations of
 * the common values away. Fewer values than this do not tell that deviation. */
#define GAP_FACTOR 5
#define GAP_DEVIATIONS 2
#define LEAST_FOR_A_GAP 50

static double middle_of(unsigned bin)
{
    unsigned shift = bin < FINE ? 0 : bin / FINE - 1;
    return ldexp(bin - shift * FINE + 0.5, (int)shift) - 0.5;
}

void tl_spread_reach(TlSpread *spread, unsigned bin)
{
    unsigned start = bin / FINE * FINE;
    unsigned low = spread->bins ? MIN(spread->low, start) : start;
    unsigned end = MAX(spread->low + spread->n_bins, start + FINE);
    uint64_t *bins = g_new0(uint64_t, end - low);
    if (spread->bins)
        memcpy(bins + (spread->low - low), spread->bins, spread->n_bins * sizeof *bins);
    g_free(spread->bins);
    *spread = (TlSpread){spread->count, bins, low, end - low};
}

void tl_spread_add_all(TlSpread *spread, const TlSpread *other)
{
    for (unsigned i = 0; i < other->n_bins; i++) {
        if (other->bins[i] > 0)
            *tl_spread_bin(spread, other->low + i) += other->bins[i];
    }
    spread->count += other->count;
}

TlSpread tl_spread_copy(const TlSpread *spread)
{
    TlSpread copy = *spread;
    copy.bins = g_memdup2(spread->bins, spread->n_bins * sizeof *spread->bins);
    return copy;
}

void tl_spread_clear(TlSpread *spread)
{
    g_free(spread->bins);
    *spread = (TlSpread){0};
}

double tl_spread_from_top(const TlSpread *spread, uint64_t rank)
{
    uint64_t seen = 0;
    for (unsigned i = spread->n_bins; i-- > 0;) {
        seen += spread->bins[i];
        if (seen >= rank)
            return middle_of(spread->low + i);
    }
    return 0;
}

/* How many deviations above its mean a normal value lies with this chance, which is at most about a half.
 * Abramowitz and Stegun, 26.2.22. */
static double deviations(double chance)
{
    double t = sqrt(-2 * log(chance));
    return t - (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t * t);
}

TlTail tl_spread_tail(const TlSpread *spread)
{
    uint64_t count = spread->count;
    TlTail tail = {count, tl_spread_from_top(spread, count / 2 + 1),
                   .upper = MAX(CLAMP(count / 10, 2, 16), count / 100)};
    tail.lower = MIN(4 * tail.upper, count / 2 + 1);
    tail.high = fmax(tl_spread_from_top(spread, tail.upper), 1);
    tail.low = fmax(tl_spread_from_top(spread, tail.lower), 1);
    return tail;
}

/* Durations have long tails. This takes the tail to be log-normal, fits it to two values near the top, and
 * follows it out to where no value should be left. */
TlNorm tl_tail_norm(TlTail tail, uint64_t n_tried)
{
    if (tail.count < TL_SPREAD_LEAST)
        return (TlNorm){tail.median, tail.median, INFINITY, INFINITY};
    double high = tail.high;
    double at_high = deviations((double)tail.upper / (double)(tail.count + 1));
    double slope =
        log(high / tail.low) / (at_high - deviations((double)tail.lower / (double)(tail.count + 1)));
    /* A fit to few values may be too flat. */
    slope *= 1 + 1.5 / sqrt((double)(tail.lower - tail.upper));
    double chance = CHANCE / (double)MAX(n_tried, tail.count);
    double limit = high * MAX(exp(slope * (deviations(chance) - at_high)), LEAST_FACTOR);
    /* Twice as far as an exponential tail reaches. */
    double decay = (high - tail.low) / log((double)tail.lower / (double)tail.upper);
    double reached = high + decay * log((double)tail.upper / (double)tail.count / chance);
    return (TlNorm){tail.median, high, limit, CLAMP(2 * reached, high * LEAST_FACTOR, limit)};
}

double tl_spread_gap(const TlSpread *spread)
{
    uint64_t count = spread->count;
    if (count < LEAST_FOR_A_GAP)
        return INFINITY;
    double quartiles =
        tl_spread_from_top(spread, count / 4) / fmax(tl_spread_from_top(spread, count - count / 4), 1);
    double factor = fmax(GAP_FACTOR, pow(quartiles, GAP_DEVIATIONS / (2 * deviations(0.25))));
    uint64_t n_rare = tl_spread_tail(spread).upper;
    double limit = INFINITY;
    double above = 0;
    uint64_t seen = 0;
    for (unsigned i = spread->n_bins; i-- > 0 && seen < n_rare;) {
        if (spread->bins[i] == 0)
            continue;
        double value = fmax(middle_of(spread->low + i), 1);
        if (above >= factor * value)
            limit = sqrt(above * value);
        above = value;
        seen += spread->bins[i];
    }
    return limit;
}
