#pragma once

#include "base/reader.h"

/* json-glib recurses without a limit, so look first. Returns the offset of the first bracket that nests
 * deeper than `max_depth`, or of a comment or single quote, which it accepts and which could hide brackets
 * from this count. Returns the size if there is none. */
size_t tl_json_find_unsafe(TlBytes text, int max_depth);
