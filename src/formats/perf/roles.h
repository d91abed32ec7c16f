/* Which events of a recording begin and end spans, switch threads and wake them. */
#pragma once

#include "model/meaning.h"

extern const TlMeaningClass tl_perf_meaning_class;
