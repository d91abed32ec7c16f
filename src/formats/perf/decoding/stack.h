/* Decodes and hashes the call stack of a sample. */
#pragma once

#include "formats/perf/decoding/decoding.h"
#include "formats/perf/records/sample.h"

/* Joins the kernel's half of the call chain with the user half, wherever that is stored: in the chain, in a
 * later record, in the branch stack, or in a copy of the stack. A sample that has none of these gets its own
 * address. */
void tl_perf_decode_stack(TlPerfDecoding *decoding, const TlPerfSample *sample, const TlPerfSampleTail *tail);

/* Hashes a stack without looking up its symbols. False unless it is all in the sample's own call chain. */
bool tl_perf_hash_stack(void *source, void *scratch, TlEntry entry, uint64_t *hash, uint64_t *weight);
bool tl_perf_read_weight(void *source, uint64_t locator, uint64_t *weight);
