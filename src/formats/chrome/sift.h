/* Searching the labels of Chrome JSON by the text of their `args` (see model/sieve.h). */
#pragma once

#include "model/sieve.h"

extern const TlSieveClass tl_chrome_sieve_class;
