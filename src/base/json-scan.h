/* Finding where a JSON string or container ends, without looking at what it holds. These use the widest
 * vector instructions that the processor has. A NUL byte stops both: it is what a hole in a file reads as. */
#pragma once

#include <stdint.h>

/* The first quote, backslash or NUL from `at` on, or else `end`. */
const uint8_t *tl_json_scan_string(const uint8_t *at, const uint8_t *end);

/* `at` is at a "{" or "[". Gives the place after the bracket that closes it, by counting the brackets outside
 * strings. NULL if `end`, a NUL or a depth beyond `max_depth` comes first. */
const uint8_t *tl_json_scan_container(const uint8_t *at, const uint8_t *end, unsigned max_depth);
