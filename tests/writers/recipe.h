/* What a generator is asked for. The same recipe gives the same bytes on every machine. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t n_events;
    uint32_t n_tracks;
    uint32_t n_types;
    uint64_t seed;
} TlRecipe;

typedef bool (*TlGenerateFunc)(const char *path, const TlRecipe *recipe, GError **error);

/* SplitMix64: several times as fast as GRand, which matters at a billion events. */
static inline uint64_t tl_random_next(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint32_t tl_random_below(uint64_t *state, uint32_t limit)
{
    return (uint32_t)((tl_random_next(state) >> 32) * limit >> 32);
}
