/* Searching the labels of a CTF trace without formatting them. */
#pragma once

#include "model/sieve.h"

extern const TlSieveClass tl_ctf_sieve_class;
