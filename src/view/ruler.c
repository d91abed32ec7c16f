#include "view/ruler.h"

#include "base/units.h"

#include <math.h>

#define LARGEST_POWER INT64_C(1000000000000000000)

static int64_t round_down(int64_t value, int64_t step)
{
    int64_t rest = value % step;
    return tl_time_subtract(value - rest, rest < 0 ? step : 0);
}

static char *format_ordinal(const char *prefix, int64_t value)
{
    g_autofree char *count = tl_units_count(value < 0 ? -(uint64_t)value : (uint64_t)value);
    return g_strconcat(prefix, value < 0 ? "-" : "", count, NULL);
}

static char *format_time_of_day(int64_t ns)
{
    g_autofree char *whole = tl_units_wall_clock(ns);
    GString *text = g_string_new_len(strchr(whole, ' ') + 1, (gssize)strlen("12:00:00"));
    int64_t rest = ns - round_down(ns, TL_NS_PER_S);
    for (int64_t place = TL_NS_PER_MS; rest > 0 && place > 0; rest %= place, place /= 1000)
        g_string_append_printf(text, "%c%03d", place == TL_NS_PER_MS ? '.' : ' ', (int)(rest / place));
    return g_string_free(text, FALSE);
}

char *tl_clock_format(const TlClock *clock, int64_t time)
{
    int64_t value = tl_time_subtract(time, clock->zero);
    if (clock->style == TL_CLOCK_ORDINAL)
        return format_ordinal("#", value);
    return clock->style == TL_CLOCK_WALL ? format_time_of_day(value) : tl_units_exact_duration(value);
}

char *tl_clock_format_length(const TlClock *clock, int64_t length, bool exact)
{
    if (clock->style != TL_CLOCK_ORDINAL)
        return exact ? tl_units_exact_duration(length) : tl_units_duration(length);
    g_autofree char *count = format_ordinal("", length);
    return g_strconcat(count, length == 1 ? " event" : " events", NULL);
}

static void choose_step(TlRuler *ruler, double least)
{
    int64_t power = 1;
    while ((double)power * 5 < least && power < LARGEST_POWER)
        power *= 10;
    int multiple = (double)power >= least ? 1 : (double)power * 2 >= least ? 2 : 5;
    ruler->step = power * multiple;
    ruler->n_parts = power == 1 ? multiple : multiple == 2 ? 4 : 5;
}

TlRuler tl_ruler_new(const TlViewport *viewport, const TlClock *clock, double max_steps)
{
    TlRuler ruler = {.clock = *clock};
    choose_step(&ruler, viewport->span / MAX(max_steps, 1));
    int64_t left = tl_time_subtract(viewport->origin, clock->zero);
    ruler.first = tl_time_add(clock->zero, round_down(left, ruler.step));
    ruler.n_ticks = (int)ceil(viewport->span / (double)ruler.step) + 2;

    /* A time of day is best split at a whole minute, and anything else at the next larger unit. */
    int64_t unit = 1000;
    while ((double)unit < viewport->span && unit < LARGEST_POWER)
        unit *= 1000;
    if (clock->style == TL_CLOCK_WALL && unit > TL_NS_PER_S)
        unit = 60 * TL_NS_PER_S;
    bool is_short = clock->style == TL_CLOCK_ORDINAL || (left > -unit && left < unit);
    ruler.base = tl_time_add(clock->zero, is_short ? 0 : round_down(left, unit));
    return ruler;
}

int64_t tl_ruler_tick_time(const TlRuler *ruler, int tick)
{
    int64_t offset = 0;
    return __builtin_mul_overflow(ruler->step, tick, &offset) ? INT64_MAX : tl_time_add(ruler->first, offset);
}

char *tl_ruler_tick_label(const TlRuler *ruler, int tick)
{
    int64_t time = tl_ruler_tick_time(ruler, tick);
    if (ruler->base == ruler->clock.zero)
        return time == ruler->base ? g_strdup("0") : tl_clock_format(&ruler->clock, time);
    int64_t offset = tl_time_subtract(time, ruler->base);
    g_autofree char *text = tl_units_exact_duration(offset);
    return g_strconcat(offset < 0 ? "" : "+", offset == 0 ? "0" : text, NULL);
}

char *tl_ruler_base_label(const TlRuler *ruler)
{
    return ruler->base == ruler->clock.zero ? NULL : tl_clock_format(&ruler->clock, ruler->base);
}
