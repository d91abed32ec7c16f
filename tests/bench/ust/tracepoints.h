/* LTTng-UST includes this header several times over, so it cannot use #pragma once. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "./tracepoints.h"

#if !defined(TL_BENCH_TRACEPOINTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define TL_BENCH_TRACEPOINTS_H

#include <lttng/tracepoint.h>

// clang-format off
LTTNG_UST_TRACEPOINT_EVENT(bench, job_begin,
    LTTNG_UST_TP_ARGS(unsigned, id, const char *, kind),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(unsigned, id, id)
        lttng_ust_field_string(kind, kind)))

LTTNG_UST_TRACEPOINT_EVENT(bench, block,
    LTTNG_UST_TP_ARGS(unsigned long, address, unsigned, size),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer_hex(unsigned long, address, address)
        lttng_ust_field_integer(unsigned, size, size)))

LTTNG_UST_TRACEPOINT_EVENT(bench, message,
    LTTNG_UST_TP_ARGS(const char *, text, unsigned, length),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_sequence_text(char, text, text, unsigned, length)))

LTTNG_UST_TRACEPOINT_EVENT(bench, job_end,
    LTTNG_UST_TP_ARGS(unsigned, id, int, status, double, load),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(unsigned, id, id)
        lttng_ust_field_integer(int, status, status)
        lttng_ust_field_float(double, load, load)))
// clang-format on

#endif

#include <lttng/tracepoint-event.h>
