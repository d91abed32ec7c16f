/* Parses the C of a print format. libtraceevent can too, but it crashes on a misspelt field or a division
 * by zero, and its evaluation trusts the payload. */
#pragma once

#include "formats/perf/expression.h"

typedef struct {
    const char *at;
    const TlPerfTracepoint *tracepoint;
    const TlPerfKernel *kernel;
    TlArena *arena;
    unsigned depth;
    bool failed;
} TlPerfExpressionParser;

/* The next of a list with commas. NULL if it is malformed, or needs a function of the kernel. */
const TlPerfExpression *tl_perf_parse_argument(TlPerfExpressionParser *parser);
