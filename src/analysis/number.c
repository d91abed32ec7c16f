#include "analysis/number.h"

#include "base/units.h"

#include <math.h>
#include <string.h>

static bool parse_magnitude(const char *digits, uint64_t *magnitude)
{
    int letter = digits[0] == '0' ? g_ascii_tolower(digits[1]) : 0;
    unsigned base = letter == 'x' ? 16 : letter == 'b' ? 2 : 10;
    digits += base == 10 ? 0 : 2;
    *magnitude = 0;
    for (const char *at = digits; *at; at++) {
        unsigned digit = (unsigned)g_ascii_xdigit_value(*at);
        if (digit >= base || __builtin_mul_overflow(*magnitude, base, magnitude) ||
            __builtin_add_overflow(*magnitude, digit, magnitude))
            return false;
    }
    return *digits != '\0';
}

TlValue tl_number_parse(const char *text)
{
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    bool is_name = g_str_equal(digits, "nan") || g_str_equal(digits, "inf");
    if (!g_ascii_isdigit(*digits) && *digits != '.' && !is_name)
        return (TlValue){0};

    uint64_t magnitude = 0;
    if (parse_magnitude(digits, &magnitude) && (!negative || magnitude <= (uint64_t)INT64_MAX + 1))
        return negative ? tl_value_int(NULL, (int64_t)-magnitude) : tl_value_uint(NULL, magnitude);
    char *rest = NULL;
    double real = g_ascii_strtod(text, &rest);
    if (*rest == '\0')
        return tl_value_real(NULL, real);
    int64_t ns = 0;
    return tl_units_parse_duration(text, &ns, NULL) ? tl_value_int(NULL, ns) : (TlValue){0};
}

/* Rounding keeps the order, so only a tie needs the integer's last bits. */
static TlOrder break_tie(const TlValue *left, const TlValue *right, double both)
{
    if (both >= 0x1p64)
        return left->kind == TL_VALUE_REAL ? TL_ORDER_GREATER : TL_ORDER_LESS;
    TlValue exact = both < 0 ? tl_value_int(NULL, (int64_t)both) : tl_value_uint(NULL, (uint64_t)both);
    return left->kind == TL_VALUE_REAL ? tl_integer_compare(&exact, right) : tl_integer_compare(left, &exact);
}

TlOrder tl_number_compare(const TlValue *left, const TlValue *right)
{
    if (left->kind != TL_VALUE_REAL && right->kind != TL_VALUE_REAL)
        return tl_integer_compare(left, right);
    double left_real = tl_number_to_real(left);
    double right_real = tl_number_to_real(right);
    if (isnan(left_real) || isnan(right_real))
        return isnan(left_real) && isnan(right_real) ? TL_ORDER_EQUAL : TL_ORDER_NONE;
    TlOrder order = TL_ORDER_OF(left_real, right_real);
    return order == TL_ORDER_EQUAL && left->kind != right->kind ? break_tie(left, right, left_real) : order;
}

double tl_number_to_real(const TlValue *number)
{
    if (number->kind == TL_VALUE_REAL)
        return number->real;
    return number->kind == TL_VALUE_INT ? (double)number->sint : (double)number->uint;
}
