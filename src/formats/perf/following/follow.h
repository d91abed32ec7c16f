/* Follows a perf pipe, or a perf.data file while perf writes it.
 *
 * A pipe describes its events before their records. A file has only their attrs then: perf adds names,
 * tracepoint formats and build ids behind the last record when it ends, and then puts the size of the data
 * into the header. */
#pragma once

#include "model/load/loader.h"

extern const TlFollowClass tl_perf_follow_class;
