#include "base/text.h"

#include <math.h>
#include <stdbool.h>

#define MAX_DIGITS 64

/* These write backwards from `end` and return where the digits begin. */
static char *write_decimal(char *end, uint64_t value)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    for (; value >= 100; value /= 100) {
        end -= 2;
        memcpy(end, pairs + value % 100 * 2, 2);
    }
    end -= 2;
    memcpy(end, pairs + value * 2, 2);
    return value < 10 ? end + 1 : end;
}

static char *write_power_of_two(char *end, uint64_t value, unsigned base)
{
    int bits = __builtin_ctz(base);
    do {
        *--end = "0123456789abcdef"[value & (base - 1)];
        value >>= bits;
    } while (value);
    return end;
}

void tl_text_append_digits(GString *out, uint64_t value, unsigned base, unsigned min_digits)
{
    char digits[MAX_DIGITS];
    char *end = digits + sizeof digits;
    char *first = base == 10 ? write_decimal(end, value) : write_power_of_two(end, value, base);
    while (end - first < MIN(min_digits, MAX_DIGITS))
        *--first = '0';
    tl_text_append(out, first, (size_t)(end - first));
}

void tl_text_append_uint(GString *out, uint64_t value)
{
    tl_text_append_digits(out, value, 10, 0);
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
    tl_text_append_digits(out, value, 16, 0);
}

void tl_text_append_real(GString *out, double value)
{
    if (!isfinite(value)) {
        tl_text_append_string(out, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
        return;
    }
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], value), NULL) == value)
            break;
    }
    tl_text_append_string(out, text);
}

static size_t count_plain(const char *text, size_t length)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    size_t count = 0;
    for (; count + 8 <= length; count += 8) {
        uint64_t word;
        memcpy(&word, text + count, sizeof word);
        /* The top bit shows in a byte below 0x20 after the subtraction, and in 0x7f after the addition. */
        if ((word | (word - ones * 0x20) | (word + ones)) & ones * 0x80)
            break;
    }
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
        size_t plain = count_plain(text + at, length - at);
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
    int order = 0;
    for (const char *a = left, *b = right; order == 0 && (*a || *b);) {
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b))
            order = compare_numbers(&a, &b);
        else
            order = (uint8_t)g_ascii_tolower(*a++) - (uint8_t)g_ascii_tolower(*b++);
    }
    return order != 0 ? order : strcmp(left, right);
}
