/* The arguments of a print format. libtraceevent parses them, but its own evaluation trusts the payload, is
 * slow, and is not for several threads, so its tree is compiled to this one. */
#pragma once

#include "formats/perf/tracepoint.h"

#define TL_PERF_MAX_LABEL 16384

struct tep_print_arg;

typedef struct TlPerfExpression TlPerfExpression;

typedef struct {
    const TlPerfKernel *kernel;
    TlBytes payload;
} TlPerfScope;

/* NULL if it needs a function or a field that there is not. */
const TlPerfExpression *tl_perf_expression_compile(const struct tep_print_arg *argument,
                                                   const TlPerfTracepoint *tracepoint, TlArena *arena);

uint64_t tl_perf_expression_number(const TlPerfExpression *expression, const TlPerfScope *scope);

/* What %s shows. */
void tl_perf_expression_append(const TlPerfExpression *expression, const TlPerfScope *scope, GString *out);

/* The field that it is, apart from casts, or NULL. */
TlPerfField *tl_perf_expression_field(const TlPerfExpression *expression);

/* The array that it points to, which may be nothing. */
TlBytes tl_perf_expression_bytes(const TlPerfExpression *expression, const TlPerfScope *scope);

/* A C string literal without its quotes. */
const char *tl_perf_unescape(const char *literal, TlArena *arena);
