/* Files that are easily taken for a trace that Tracelane reads. */
#pragma once

#include "base/reader.h"

/* What the file is and what to do instead, as it reads after "NAME is ". NULL if it is nothing known. */
const char *tl_foreign_describe(TlBytes bytes);
