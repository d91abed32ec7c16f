/* trace.dat, versions 6 and 7: what trace-cmd records of the kernel's ftrace. */
#pragma once

#include "model/load/loader.h"

extern const TlFormat tl_ftrace_format;
