/* A random machine whose threads are switched, woken and sampled, with counters, flows and losses. The seed
 * also picks how it is recorded, how late events come, and whether old ones are dropped. */
#pragma once

#include "support/synthetic.h"

/* With `has_incidents`, its threads also make calls, and it has stalls and bursts. */
void tl_machine_follow(uint32_t seed, bool has_incidents, TlSyntheticStepFunc visit, void *data);
