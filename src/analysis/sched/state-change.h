/* Where a thread's lane of states differs from the same thread's in the snapshot before. */
#pragma once

#include "analysis/lanes/lane.h"

/* Each gives the first time at which they differ, or INT64_MAX. Either lane may be NULL. Otherwise `states`
 * has carried on from `earlier` or was built afresh. The second looks only at when the thread runs. */
int64_t tl_states_differ_from(const TlLane *states, const TlLane *earlier);
int64_t tl_runs_differ_from(const TlLane *states, const TlLane *earlier);
