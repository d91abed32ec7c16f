#pragma once

#include <stdint.h>

/* Copies the input in pieces, and follows the copy. The file "first" is a trace by itself or, if "second" is
 * not empty, the metadata of a CTF folder with the streams "second" and "third". */
void tl_fuzz_follow(uint32_t choice);
