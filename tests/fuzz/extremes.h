#pragma once

#include <stddef.h>
#include <stdint.h>

/* Sets one number, binary or written out, to a value at the edge of a type. Chance alone seldom finds those.
 */
size_t tl_mutate_to_extreme(uint8_t *data, size_t size, size_t capacity, uint64_t *random);
