/* What the forgotten start of a recording leaves behind: the names of the threads that still run, and the
 * mappings of their processes and of the kernel. */
#pragma once

#include "formats/perf/records/side-band.h"
#include "formats/perf/records/writing.h"

typedef struct TlPerfTasks TlPerfTasks;

/* `recording` outlives it. */
TlPerfTasks *tl_perf_tasks_new(const TlPerfRecording *recording);
void tl_perf_tasks_free(TlPerfTasks *tasks);

/* Copies those of the records that matter. They are pending until they are summed up. */
void tl_perf_tasks_add(TlPerfTasks *tasks, TlBytes records);

/* Applies the pending records before a time, in time order. No more may come from before it. */
void tl_perf_tasks_sum_up(TlPerfTasks *tasks, int64_t time);

/* The sum as records without a time, as perf makes them up for what runs before it starts. */
GByteArray *tl_perf_tasks_state(const TlPerfTasks *tasks);

void tl_perf_tasks_append_pending(const TlPerfTasks *tasks, GByteArray *out);
