/* Searches the labels of a trace.dat without formatting them: see model/sieve.h. */
#pragma once

#include "model/sieve.h"

extern const TlSieveClass tl_ftrace_sieve_class;
