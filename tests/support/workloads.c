#include "support/workloads.h"

#include "writers/chrome-traces.h"
#include "writers/ctf-traces.h"
#include "writers/ftrace-traces.h"
#include "writers/perf-traces.h"
#include "writers/vpp-traces.h"

#include <check.h>

const char *tl_workload_write(TlScratch *scratch, unsigned number, uint64_t n_events)
{
    static const TlGenerateFunc generators[TL_N_WORKLOADS] = {
        tl_generate_cpel,        tl_generate_elog,   tl_generate_perf,  tl_generate_ctf_kernel,
        tl_generate_ctf_session, tl_generate_ftrace, tl_generate_chrome};
    g_autofree char *name = g_strdup_printf("workload-%u", number);
    const char *path = tl_scratch_path(scratch, name);
    ck_assert(generators[number](path, &(TlRecipe){n_events, 12, 20, 1}, NULL));
    return path;
}
