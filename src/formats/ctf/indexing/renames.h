/* Reads the names in switches and contexts again, where one came back (see model/record/renames.h). */
#pragma once

#include "formats/ctf/indexing/job.h"

/* After the jobs (TlCtfJob) have run, which found the changes to threads from number `n_old` on. False if
 * that takes events which were indexed before them. */
bool tl_ctf_settle_names(const TlCtfIndexing *indexing, const GArray *jobs, size_t n_old);
