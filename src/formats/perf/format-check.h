#pragma once

#include "base/reader.h"

/* libtraceevent trusts a format to come from the kernel. This returns a copy of the text that is safe to
 * give it, without the print format if only that is at fault, or NULL. */
char *tl_perf_check_format(TlBytes text);
