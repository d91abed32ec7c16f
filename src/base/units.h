/* Times, durations, counts and sizes as people read and write them. Time is int64_t nanoseconds. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TL_NS_PER_US INT64_C(1000)
#define TL_NS_PER_MS INT64_C(1000000)
#define TL_NS_PER_S INT64_C(1000000000)

/* A trace may hold any time at all, so sums and differences stop at the ends of the range. */
static inline int64_t tl_time_add(int64_t time, int64_t amount)
{
    int64_t sum;
    return __builtin_add_overflow(time, amount, &sum) ? (amount < 0 ? INT64_MIN : INT64_MAX) : sum;
}

static inline int64_t tl_time_subtract(int64_t time, int64_t amount)
{
    int64_t rest;
    return __builtin_sub_overflow(time, amount, &rest) ? (amount < 0 ? INT64_MAX : INT64_MIN) : rest;
}

/* Exact: "12.000340500" */
void tl_units_append_seconds(GString *out, int64_t ns);

/* Rounded to four digits: "143.2 µs" */
char *tl_units_duration(int64_t ns);

/* Exact, in the largest unit that fits: "1.204 000 35 s", "250 µs" */
char *tl_units_exact_duration(int64_t ns);

/* Nanoseconds since 1970: "2026-03-01 12:00:00.000000250 UTC" */
char *tl_units_wall_clock(int64_t ns);

/* "30,018" */
char *tl_units_count(uint64_t count);

/* A signed decimal number and one of ns, us, µs, ms, s. Exact; what is finer than 1 ns is dropped. */
bool tl_units_parse_duration(const char *text, int64_t *ns, GError **error);
