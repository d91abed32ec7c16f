/* Searching the labels of a CPEL file without formatting them. */
#pragma once

#include "model/sieve.h"

extern const TlSieveClass tl_cpel_sieve_class;
