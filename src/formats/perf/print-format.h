/* A tracepoint's `print fmt`, compiled once into steps that need neither parsing nor printf. */
#pragma once

#include "formats/perf/decoding.h"
#include "formats/perf/expression.h"

/* NULL if it cannot be followed. Marks the fields that it shows as symbols. */
const TlPerfPrintFormat *tl_perf_print_format_compile(const char *text, const TlPerfTracepoint *tracepoint,
                                                      const TlPerfKernel *kernel, TlArena *arena);

/* Any payload is safe: what lies outside it reads as zero or as nothing. */
void tl_perf_print(const TlPerfPrintFormat *format, TlPerfDecoding *decoding, TlBytes payload, GString *out);
