/* One event, from its locator. These are the functions of tl_ctf_source_class. */
#pragma once

#include "model/event.h"

void *tl_ctf_scratch_new(void *source);
void tl_ctf_scratch_free(void *scratch);
void tl_ctf_decode(void *source, void *scratch, TlEvent *event, TlDecodeParts parts);
void tl_ctf_prefetch(void *source, uint64_t locator);
