/* Which event type a profile is of. Cycles and page faults cannot be added up, so it is always just one. */
#pragma once

#include "model/timeline.h"

typedef struct {
    const char *name; /* valid until the timeline's traces are freed */
    TlSampling sampling;
    uint64_t n_samples;
} TlProfileType;

/* An array of TlProfileType: the timeline's types that have stacks and events, each name once. The first is
 * the default: the commonest type that samples CPU time, or else the first that was recorded. */
GArray *tl_profile_types(const TlTimeline *timeline);

/* The same for one trace, by its number from 1, or for all with 0. */
GArray *tl_profile_types_of_trace(const TlTimeline *timeline, uint32_t only_trace);

/* The type of that name, or the only one that has it before a modifier: "cycles" finds "cycles:u". A NULL
 * name finds the default. NULL if there is none. */
const TlProfileType *tl_profile_types_find(const GArray *types, const char *name);

/* The printable names of all but `except`, which may be NULL, with commas between them. */
char *tl_profile_types_list(const GArray *types, const TlProfileType *except);

/* Whether samples come at a steady rate while a thread works. */
static inline bool tl_sampling_is_periodic(TlSampling sampling)
{
    return sampling == TL_SAMPLES_CYCLES || sampling == TL_SAMPLES_CPU_TIME ||
           sampling == TL_SAMPLES_WALL_TIME;
}

static inline bool tl_sampling_is_in_ns(TlSampling sampling)
{
    return sampling == TL_SAMPLES_CPU_TIME || sampling == TL_SAMPLES_WALL_TIME ||
           sampling == TL_SAMPLES_WAIT_TIME || sampling == TL_SAMPLES_SPAN_TIME;
}
