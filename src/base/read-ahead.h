/* Reading a mapping in large ranges, from several threads. Page faults alone would ask a cold disk for small
 * pieces from as many places at once. */
#pragma once

#include "base/reader.h"

#include <stdatomic.h>

/* One for each mapping. Zero-initialise it. */
typedef struct {
    atomic_bool is_cold; /* a range had to come from the disk */
    atomic_bool is_asking;
    uint64_t asked; /* the end of what the disk was asked for; only for whoever is asking */
} TlReadAhead;

/* Maps the pages of a range. If they come from the disk, it is asked for what follows, in order. */
void tl_read_ahead(TlReadAhead *state, TlBytes mapping, uint64_t offset, uint64_t size);
