#include "base/text.h"

#include "base/digits.h"

#include <math.h>
#include <stdbool.h>

#define MAX_DIGITS 64

static inline unsigned count_decimal_digits(uint64_t value)
{
    static const uint64_t powers[] = {
        0,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
        1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
    };
    /* 1233 / 4096 is log10(2). */
    unsigned guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    return guess + (value >= powers[guess]);
}

/* These write in place and return the end. Digits put together elsewhere would be read back for the copy
 * while their stores are still under way, which stalls the processor. */
static inline char *write_decimal(char *at, uint64_t value, unsigned min_digits)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    unsigned needed = count_decimal_digits(value);
    unsigned count = MAX(needed, min_digits);
    for (size_t left = count; left > 1; left -= 2, value /= 100)
        memcpy(at + left - 2, pairs + value % 100 * 2, 2);
    if (count % 2)
        *at = (char)('0' + value);
    return at + count;
}

static char *write_power_of_two(char *at, uint64_t value, unsigned base, unsigned min_digits)
{
    unsigned bits = __builtin_ctz(base);
    unsigned needed = (63 - __builtin_clzll(value | 1)) / bits + 1;
    char *end = at + MAX(needed, min_digits);
    for (char *digit = end; digit > at; value >>= bits)
        *--digit = "0123456789abcdef"[value & (base - 1)];
    return end;
}

void tl_text_append_digits(GString *out, uint64_t value, unsigned base, unsigned min_digits)
{
    char *at = tl_text_reserve(out, MAX_DIGITS);
    min_digits = CLAMP(min_digits, 1, MAX_DIGITS);
    tl_text_commit(out, base == 10 ? write_decimal(at, value, min_digits)
                                   : write_power_of_two(at, value, base, min_digits));
}

void tl_text_append_uint(GString *out, uint64_t value)
{
    tl_text_commit(out, tl_write_decimal(tl_text_reserve(out, TL_DIGITS_ROOM), value));
}

void tl_text_append_int(GString *out, int64_t value)
{
    if (value < 0)
        g_string_append_c(out, '-');
    tl_text_append_uint(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void tl_text_append_hex(GString *out, uint64_t value)
{
    tl_text_append(out, "0x", 2);
    tl_text_commit(out, tl_write_hex(tl_text_reserve(out, TL_DIGITS_ROOM), value));
}

/* What "%.15g" gives for the likes of 0.25 and 1500.125, without the cost of printf. The division is exactly
 * rounded, as reading the text back would be. */
static bool append_short_decimal(GString *out, double value)
{
    const uint64_t million = 1000000;
    double magnitude = fabs(value);
    if (magnitude < 1e-4 || magnitude >= 1e9)
        return false;
    uint64_t millionths = (uint64_t)(magnitude * 1e6 + 0.25);
    if ((double)millionths / 1e6 != magnitude)
        return false;
    tl_text_append(out, "-", value < 0);
    tl_text_append_uint(out, millionths / million);
    uint64_t fraction = millionths % million;
    if (fraction == 0)
        return true;
    unsigned digits = 6;
    for (; fraction % 10 == 0; digits--)
        fraction /= 10;
    tl_text_append(out, ".", 1);
    tl_text_append_digits(out, fraction, 10, digits);
    return true;
}

void tl_text_append_real(GString *out, double value)
{
    if (!isfinite(value)) {
        tl_text_append_string(out, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
        return;
    }
    if (append_short_decimal(out, value))
        return;
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], value), NULL) == value)
            break;
    }
    tl_text_append_string(out, text);
}

static inline bool are_eight_plain(const char *text)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word;
    memcpy(&word, text, sizeof word);
    /* The top bit shows in a byte below 0x20 after the subtraction, and in 0x7f after the addition. */
    return !((word | (word - ones * 0x20) | (word + ones)) & ones * 0x80);
}

size_t tl_text_count_plain(const char *text, size_t length)
{
    size_t count = 0;
    while (count + 8 < length && are_eight_plain(text + count))
        count += 8;
    if (length >= 8 && count + 8 >= length && are_eight_plain(text + length - 8))
        return length;
    while (count < length && (uint8_t)(text[count] - 0x20) < 0x5f)
        count++;
    return count;
}

/* Line separators and direction overrides would rearrange the text around them. */
static bool is_layout_control(gunichar character)
{
    return (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
}

static size_t append_special(GString *out, const char *text, size_t length)
{
    gunichar character = *text ? g_utf8_get_char_validated(text, (gssize)length) : 0;
    if (character > 0x10ffff) {
        g_string_append_unichar(out, 0xfffd);
        return 1;
    }
    if (character == '\n' || character == '\t' || character == '\r') {
        tl_text_append_string(out, character == '\n' ? "\\n" : character == '\t' ? "\\t" : "\\r");
    } else if (character < 0xa0 || is_layout_control(character)) {
        tl_text_append_string(out, character < 0xa0 ? "\\x" : "\\u");
        tl_text_append_digits(out, character, 16, 2);
    } else {
        g_string_append_unichar(out, character);
    }
    return (size_t)(g_utf8_next_char(text) - text);
}

void tl_text_append_printable(GString *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        size_t plain = tl_text_count_plain(text + at, length - at);
        tl_text_append(out, text + at, plain);
        at += plain;
        if (at < length)
            at += append_special(out, text + at, length - at);
    }
}

char *tl_text_printable(const char *text)
{
    GString *out = g_string_new(NULL);
    tl_text_append_printable(out, text, strlen(text));
    return g_string_free(out, FALSE);
}

/* Steps over one number in each text. */
static int compare_numbers(const char **left, const char **right)
{
    *left += strspn(*left, "0");
    *right += strspn(*right, "0");
    size_t left_length = strspn(*left, "0123456789");
    size_t right_length = strspn(*right, "0123456789");
    if (left_length != right_length)
        return left_length < right_length ? -1 : 1;
    int order = memcmp(*left, *right, left_length);
    *left += left_length;
    *right += right_length;
    return order;
}

int tl_text_compare_natural(const char *left, const char *right)
{
    /* Names tend to begin alike, which is quickly passed, up to the number that they differ in. */
    size_t same = 0;
    while (left[same] && left[same] == right[same])
        same++;
    while (same > 0 && g_ascii_isdigit(left[same - 1]))
        same--;
    int order = 0;
    for (const char *a = left + same, *b = right + same; order == 0 && (*a || *b);) {
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b))
            order = compare_numbers(&a, &b);
        else
            order = (uint8_t)g_ascii_tolower(*a++) - (uint8_t)g_ascii_tolower(*b++);
    }
    return order != 0 ? order : strcmp(left, right);
}

size_t tl_text_width(const char *text)
{
    size_t width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + (size_t)g_unichar_iswide(character);
    }
    return width;
}
