/* What the events of a trace.dat mean for spans, counters and scheduling. */
#pragma once

#include "model/meaning.h"

extern const TlMeaningClass tl_ftrace_meaning_class;
