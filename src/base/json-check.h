/* json-glib recurses without a limit, accepts more than JSON, and drops or leaks what follows a first value.
 * So it is given only what has passed this check. */
#pragma once

#include "base/reader.h"

typedef struct {
    size_t offset;        /* of the fault */
    const char *expected; /* there: "a colon". NULL if the fault is the depth */
} TlJsonFault;

/* Whether the text is one JSON value that nests no deeper than `max_depth`. */
bool tl_json_check(TlBytes text, unsigned max_depth, TlJsonFault *fault);
