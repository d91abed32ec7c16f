/* A generated trace of each format, for tests that every format must pass. */
#pragma once

#include "support/fixtures.h"

#define TL_N_WORKLOADS 7

/* Writes workload `number` into the scratch folder, and returns its path. */
const char *tl_workload_write(TlScratch *scratch, unsigned number, uint64_t n_events);
