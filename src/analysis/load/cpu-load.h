/* CPU load: how many CPUs were busy at each time, in all and for each process. It comes from the times for
 * which threads ran or, in a trace that does not tell those, from samples of CPU time. */
#pragma once

#include "analysis/lanes/tally.h"
#include "analysis/sched/scheduling.h"

/* It never changes. Times are on the trace's own clock. The tallies are of amounts: numbers of CPUs. */
typedef struct {
    TlLaneTally busy;
    TlLaneTally unknown; /* how many more may have been busy, where the trace does not tell */
    int64_t begin, end;  /* of the trace */
    bool is_empty;       /* the trace tells no load at all */
    bool is_sampled;
    bool is_of_cpus;        /* all that ran on `n_cpus` CPUs was recorded; otherwise only some threads were */
    unsigned n_cpus;        /* or else the most that those threads kept busy */
    unsigned process_top;   /* the most that any one process kept busy */
    int64_t *sampled_times; /* if sampled: the CPU time of each track of the trace's own grouping, or -1 */
} TlCpuLoad;

/* Keeps references to `trace` and `sched`. `earlier` is NULL, or the load of the scheduling that `sched` has
 * carried on from. The cost then follows what is new. */
TlCpuLoad *tl_cpu_load_new(const TlCpuLoad *earlier, TlTrace *trace, TlSched *sched, TlProgress *progress,
                           GError **error);
TlCpuLoad *tl_cpu_load_ref(TlCpuLoad *load);
void tl_cpu_load_unref(TlCpuLoad *load);

/* NULL for a process with a single track, or with no thread whose load is known. */
const TlLaneTally *tl_cpu_load_of_process(const TlCpuLoad *load, const TlProcess *process);

/* The mean of one of the load's tallies over the part of a range that lies in the trace. NaN if none does. */
double tl_cpu_load_mean(const TlCpuLoad *load, const TlLaneTally *tally, int64_t from, int64_t to);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlCpuLoad, tl_cpu_load_unref)
