/* Reads the numbers of many events, such as the addresses of functions, straight from where they lie. */
#pragma once

#include "model/meaning.h"

/* These are functions of a TlMeaningClass. */
size_t tl_ctf_read_numbers(void *source, void *scratch, const TlEntry *entries, size_t count,
                           const TlMeaning *meanings, TlEventNumber *numbers);
bool tl_ctf_hash_payload(void *source, void *scratch, TlEntry entry, uint64_t *hash);
