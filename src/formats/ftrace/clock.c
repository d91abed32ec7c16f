#include "formats/ftrace/clock.h"

#include <stdlib.h>

#define FLAG_INTERPOLATE 1

static int compare_shifts(const void *left_data, const void *right_data)
{
    const TlFtraceShift *left = left_data;
    const TlFtraceShift *right = right_data;
    return (left->time > right->time) - (left->time < right->time);
}

static TlFtraceShifts read_shifts_of_cpu(TlReader *reader, TlArena *arena)
{
    size_t count = tl_reader_u32(reader);
    const uint8_t *columns = tl_reader_take(reader, (uint64_t)count * 3 * 8);
    if (!columns)
        return (TlFtraceShifts){0};
    TlFtraceShifts shifts = {tl_arena_new0(arena, TlFtraceShift, count), count};
    for (size_t i = 0; i < count; i++) {
        shifts.items[i].time = (int64_t)tl_peek_u64(columns + 8 * i, reader->big_endian);
        shifts.items[i].offset = (int64_t)tl_peek_u64(columns + 8 * (count + i), reader->big_endian);
        shifts.items[i].scaling = tl_peek_u64(columns + 8 * (2 * count + i), reader->big_endian);
    }
    return shifts;
}

/* Also leaves one for each time. */
static void sort_shifts(TlFtraceShifts *shifts)
{
    if (shifts->count == 0)
        return;
    qsort(shifts->items, shifts->count, sizeof *shifts->items, compare_shifts);
    size_t kept = 1;
    for (size_t i = 1; i < shifts->count; i++) {
        if (shifts->items[i].time != shifts->items[kept - 1].time)
            shifts->items[kept++] = shifts->items[i];
    }
    shifts->count = kept;
}

void tl_ftrace_clock_read_shifts(TlFtraceClock *clock, TlReader *reader, TlArena *arena)
{
    tl_reader_u64(reader); /* the id of the host's trace */
    clock->interpolates = tl_reader_u32(reader) & FLAG_INTERPOLATE;
    size_t n_cpus = tl_reader_u32(reader);
    reader->overrun |= n_cpus > tl_reader_left(reader) / 4;
    if (reader->overrun)
        return;
    clock->shifts = tl_arena_new0(arena, TlFtraceShifts, n_cpus);
    for (size_t cpu = 0; cpu < n_cpus; cpu++)
        clock->shifts[cpu] = read_shifts_of_cpu(reader, arena);
    /* Later versions of trace-cmd add the fraction bits at the end. */
    bool has_fractions = tl_reader_left(reader) > 0;
    for (TlFtraceShifts *shifts = clock->shifts; shifts < clock->shifts + n_cpus; shifts++) {
        for (size_t i = 0; has_fractions && i < shifts->count; i++)
            shifts->items[i].fraction_bits = tl_reader_u64(reader) % 64;
        sort_shifts(shifts);
    }
    clock->n_shifted_cpus = reader->overrun ? 0 : n_cpus;
}

/* Rounded as trace-cmd does, and in 64 bits like it. */
static uint64_t drift(const TlFtraceShift *before, const TlFtraceShift *after, uint64_t reading)
{
    int64_t distance = (int64_t)((uint64_t)after->time - (uint64_t)before->time);
    uint64_t product =
        (reading - (uint64_t)before->time) * ((uint64_t)after->offset - (uint64_t)before->offset);
    return distance > 0 ? (uint64_t)((int64_t)(product + (uint64_t)distance / 2) / distance) : 0;
}

static uint64_t shift_to_host(const TlFtraceShifts *shifts, bool interpolates, uint64_t reading)
{
    if (shifts->count < 2)
        return shifts->count == 1 ? reading + (uint64_t)shifts->items[0].offset : reading;
    const TlFtraceShift *before = shifts->items;
    for (size_t count = shifts->count - 1; count > 1; count -= count / 2)
        before += before[count / 2].time <= (int64_t)reading ? count / 2 : 0;
    return (reading * before->scaling >> before->fraction_bits) + (uint64_t)before->offset +
           (interpolates ? drift(before, before + 1, reading) : 0);
}

int64_t tl_ftrace_clock_time(const TlFtraceClock *clock, int64_t cpu, uint64_t reading)
{
    if ((uint64_t)cpu < clock->n_shifted_cpus)
        reading = shift_to_host(&clock->shifts[cpu], clock->interpolates, reading);
    if (clock->multiplier != 0)
        reading = ((reading & UINT32_MAX) * clock->multiplier >> clock->shift) +
                  ((reading >> 32) * clock->multiplier << (32 - clock->shift));
    else if (clock->ns_per_tick > 0)
        reading = (uint64_t)MIN((double)reading * clock->ns_per_tick + 0.5, 0x1p63);
    return (int64_t)(reading + (uint64_t)clock->offset);
}
