/* From the readings of a buffer's clock to nanoseconds, with the corrections that `trace-cmd report` makes.
 */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

/* A measurement of a guest's clock against its host's. */
typedef struct {
    int64_t time, offset;
    uint64_t scaling, fraction_bits;
} TlFtraceShift;

typedef struct {
    TlFtraceShift *items; /* by time */
    size_t count;
} TlFtraceShifts;

/* The corrections apply in this order. */
typedef struct {
    const char *name;       /* as tracefs calls it, or NULL */
    TlFtraceShifts *shifts; /* by CPU */
    size_t n_shifted_cpus;
    bool interpolates;
    uint32_t multiplier, shift; /* for the TSC; the first is 0 if there are none */
    double ns_per_tick;         /* otherwise; 0 if unknown or not needed */
    int64_t offset;
    bool is_dated; /* the offset makes it the time since 1970 */
} TlFtraceClock;

/* Reads the option TIME_SHIFT. */
void tl_ftrace_clock_read_shifts(TlFtraceClock *clock, TlReader *reader, TlArena *arena);

/* Whether it takes more than the offset. */
static inline bool tl_ftrace_clock_is_scaled(const TlFtraceClock *clock)
{
    return clock->n_shifted_cpus > 0 || clock->multiplier != 0 || clock->ns_per_tick > 0;
}

int64_t tl_ftrace_clock_time(const TlFtraceClock *clock, int64_t cpu, uint64_t reading);
