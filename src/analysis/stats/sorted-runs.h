/* Durations in a few sorted arrays, from which any percentile can be read without visiting them all. The
 * arrays never change, so the sums of successive snapshots share them. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* An array of GArray of int64_t. */
GPtrArray *tl_sorted_runs_new(void);

/* Adds references to the runs of `more`. */
void tl_sorted_runs_join(GPtrArray *runs, const GPtrArray *more);

/* Adds durations, which are not negative, and merges the runs that are small. */
void tl_sorted_runs_add(GPtrArray *runs, const int64_t *values, size_t count);

/* The one of that rank, from 1. All lie between `least` and `most`. */
int64_t tl_sorted_runs_select(const GPtrArray *runs, uint64_t rank, int64_t least, int64_t most);
