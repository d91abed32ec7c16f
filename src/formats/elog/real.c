#include "formats/elog/real.h"

#include "base/text.h"

#include <float.h>
#include <math.h>

#define DEFAULT_DECIMALS 6
#define TEXT_SIZE (DBL_MAX_10_EXP + TL_MAX_WIDTH + 16)

static size_t print(char *text, double value, int decimals, char letter)
{
    char format[16];
    g_snprintf(format, sizeof format, "%%.%d%c", decimals, letter);
    return strlen(g_ascii_formatd(text, TEXT_SIZE, format, value));
}

/* C rounds an exact half to even. A half has one more decimal, and so ends in 25 or 75: no carry. */
static void print_fixed(char *text, double magnitude, int decimals)
{
    if (decimals == 0) {
        print(text, round(magnitude), 0, 'f');
    } else if (magnitude < 0x1p53 && fmod(ldexp(magnitude, decimals + 1), 2) == 1) {
        const size_t length = print(text, magnitude, decimals + 1, 'f');
        text[length - 1] = '\0';
        text[length - 2]++;
    } else {
        print(text, magnitude, decimals, 'f');
    }
}

static bool is_fixed(char letter, double magnitude)
{
    return letter == 'f' || (letter == 'g' && (magnitude == 0 || (magnitude >= 1e-10 && magnitude < 1e10)));
}

void tl_elog_append_real(GString *out, const TlDirective *directive, double value)
{
    const size_t start = out->len;
    if (!isfinite(value)) {
        g_string_append_c(out, value < 0 ? '-' : '+');
        tl_text_append_string(out, isnan(value) ? "NaN" : "infinity");
        tl_directive_pad(out, start, directive);
        return;
    }

    const int decimals = directive->precision < 0 ? DEFAULT_DECIMALS : directive->precision;
    char text[TEXT_SIZE];
    if (is_fixed(directive->letter, fabs(value)))
        print_fixed(text, fabs(value), decimals);
    else
        print(text, fabs(value), decimals, 'e');
    const bool zero = value == 0 || text[strspn(text, "0.")] == '\0';
    const bool negative = value < 0 && !zero;
    if (negative)
        g_string_append_c(out, '-');
    tl_text_append_string(out, text[0] == '0' && !zero ? text + 1 : text);
    tl_directive_pad_number(out, start, negative, directive);
}
