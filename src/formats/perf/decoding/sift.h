/* Searching the labels of a perf recording without formatting them. */
#pragma once

#include "model/sieve.h"

extern const TlSieveClass tl_perf_sieve_class;
