/* Searching the labels of an event log without formatting them. */
#pragma once

#include "model/sieve.h"

extern const TlSieveClass tl_elog_sieve_class;
