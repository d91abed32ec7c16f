#include "base/units.h"

#include "base/digits.h"
#include "base/error.h"
#include "base/text.h"

#include <time.h>

typedef struct {
    const char *symbol;
    uint64_t ns;
    unsigned decimals;
} Unit;

static const Unit units[] = {
    {"s", TL_NS_PER_S, 9}, {"ms", TL_NS_PER_MS, 6}, {"µs", TL_NS_PER_US, 3},
    {"ns", 1, 0},          {"us", TL_NS_PER_US, 3}, {"μs", TL_NS_PER_US, 3},
};

static const Unit *unit_for(uint64_t ns)
{
    const Unit *unit = units;
    while (unit->ns > MAX(ns, 1))
        unit++;
    return unit;
}

static uint64_t magnitude(int64_t ns)
{
    return ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
}

void tl_units_append_seconds(GString *out, int64_t ns)
{
    if (ns < 0)
        g_string_append_c(out, '-');
    uint64_t fraction = magnitude(ns) % TL_NS_PER_S;
    char *at = tl_write_decimal(tl_text_reserve(out, TL_DIGITS_ROOM), magnitude(ns) / TL_NS_PER_S);
    *at++ = '.';
    *at++ = (char)('0' + fraction / TL_EIGHT_DIGITS);
    tl_text_commit(out, tl_write_spread(at, tl_spread_decimal(fraction % TL_EIGHT_DIGITS)));
}

static char *format_duration(bool negative, uint64_t ns)
{
    const Unit *unit = unit_for(ns);
    GString *out = g_string_new(negative ? "-" : "");
    tl_text_append_uint(out, ns / unit->ns);
    uint64_t rest = ns % unit->ns;
    /* Only the first group of digits may be short: a last "35" could be read as 35 ns, and means 350. */
    for (uint64_t digit_value = unit->ns / 10, digits = 0;
         (rest > 0 || (digits > 3 && digits % 3 != 0)) && digit_value > 0;
         rest %= digit_value, digit_value /= 10, digits++) {
        if (digits % 3 == 0)
            g_string_append_c(out, digits == 0 ? '.' : ' ');
        g_string_append_c(out, (char)('0' + rest / digit_value));
    }
    g_string_append_printf(out, " %s", unit->symbol);
    return g_string_free(out, FALSE);
}

char *tl_units_exact_duration(int64_t ns)
{
    return format_duration(ns < 0, magnitude(ns));
}

char *tl_units_duration(int64_t ns)
{
    uint64_t step = 1;
    while (magnitude(ns) / step >= 10000 && step < TL_NS_PER_S)
        step *= 10;
    return format_duration(ns < 0, (magnitude(ns) + step / 2) / step * step);
}

char *tl_units_wall_clock(int64_t ns)
{
    int64_t fraction = ns % TL_NS_PER_S;
    time_t seconds = (time_t)(ns / TL_NS_PER_S - (fraction < 0));
    struct tm date = {0};
    gmtime_r(&seconds, &date);
    return g_strdup_printf("%04d-%02d-%02d %02d:%02d:%02d.%09d UTC", date.tm_year + 1900, date.tm_mon + 1,
                           date.tm_mday, date.tm_hour, date.tm_min, date.tm_sec,
                           (int)(fraction < 0 ? fraction + TL_NS_PER_S : fraction));
}

char *tl_units_count(uint64_t count)
{
    GString *out = g_string_new(NULL);
    tl_text_append_uint(out, count);
    for (gssize at = (gssize)out->len - 3; at > 0; at -= 3)
        g_string_insert_c(out, at, ',');
    return g_string_free(out, FALSE);
}

static const Unit *find_unit(const char *symbol)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_equal(symbol, units[i].symbol))
            return &units[i];
    }
    return NULL;
}

bool tl_units_parse_duration(const char *text, int64_t *ns, GError **error)
{
    const char *whole = text + (*text == '-' || *text == '+');
    size_t n_whole = strspn(whole, "0123456789");
    const char *fraction = whole + n_whole + (whole[n_whole] == '.');
    size_t n_fraction = strspn(fraction, "0123456789");
    const char *symbol = fraction + n_fraction;
    const Unit *unit = find_unit(symbol + strspn(symbol, " "));
    if (!unit || n_whole + n_fraction == 0) {
        g_set_error(error, TL_ERROR, TL_ERROR_USAGE,
                    "“%s” is not a time: write a number and a unit, such as 1.5s, 20ms, 300us or 7ns.", text);
        return false;
    }

    int64_t value = 0;
    for (size_t i = 0; i < n_whole + unit->decimals; i++) {
        int digit = i < n_whole ? whole[i] - '0' : i - n_whole < n_fraction ? fraction[i - n_whole] - '0' : 0;
        if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, digit, &value)) {
            g_set_error(error, TL_ERROR, TL_ERROR_USAGE, "“%s” is too long a time: the limit is 292 years.",
                        text);
            return false;
        }
    }
    *ns = *text == '-' ? -value : value;
    return true;
}
