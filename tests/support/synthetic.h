/* A trace made from an array, through the loader interface, for tests of what lies above the formats. */
#pragma once

#include "model/loader.h"
#include "model/timeline.h"

/* Decodes with the label "value=N" and the field `value`. Its locator is its place in the array, times
 * TL_SYNTHETIC_STRIDE. */
typedef struct {
    int64_t time;
    TlTrackKey key; /* a named track reads "track N" */
    const char *name;
    int64_t value;
    int cpu;
} TlSyntheticEvent;

/* Large enough for locators to use their high bits. */
#define TL_SYNTHETIC_STRIDE UINT64_C(1000003)

typedef struct {
    const TlSyntheticEvent *events; /* copied; the names are not */
    size_t n_events;
    size_t events_per_job; /* 0: one job */
    const TlThreadFact *facts;
    size_t n_facts;
    const TlLoss *losses;
    size_t n_losses;
    bool untimed;
} TlSynthetic;

TlTrace *tl_synthetic_trace(const TlSynthetic *synthetic);
TlTimeline *tl_synthetic_timeline(const TlSynthetic *synthetic);

/* Random events of the types "type 0" to "type 7". The seed also picks how they lie in time: dense or
 * sparse, with ties, bursts or long silences, in order, in interleaved batches or shuffled. */
GArray *tl_synthetic_random_events(uint32_t seed, size_t count, unsigned n_tracks);
