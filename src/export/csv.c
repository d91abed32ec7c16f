#include "export/csv.h"

#include "base/text.h"

#include <stdbool.h>

static bool is_negative_number(const char *text, size_t length)
{
    if (length < 2 || text[0] != '-')
        return false;
    for (size_t i = 1; i < length; i++) {
        if (!g_ascii_isdigit(text[i]) && text[i] != '.')
            return false;
    }
    return true;
}

static bool could_be_formula(const char *text, size_t length)
{
    size_t first = 0;
    while (first < length && text[first] == ' ')
        first++;
    if (first == length)
        return false;
    char sign = text[first];
    return sign == '=' || sign == '+' || sign == '@' || sign == '\t' || sign == '\n' ||
           (sign == '-' && !is_negative_number(text, length));
}

/* Spreadsheets in many locales split at semicolons too, which would start a cell in mid-text. */
static bool needs_quotes(const char *text, size_t length)
{
    static const bool special[256] = {['"'] = true, [','] = true, [';'] = true, ['\n'] = true, ['\t'] = true};
    for (size_t i = 0; i < length; i++) {
        if (special[(uint8_t)text[i]])
            return true;
    }
    return false;
}

static void append_doubling_quotes(GString *out, const char *text, size_t length)
{
    char *at = tl_text_reserve(out, 2 * length);
    for (size_t i = 0; i < length; i++) {
        char byte = text[i];
        at[0] = at[1] = byte;
        at += 1 + (byte == '"');
    }
    tl_text_commit(out, at);
}

static void append_quoted_content(GString *out, const char *text, size_t length)
{
    size_t plain = tl_text_count_plain(text, length);
    append_doubling_quotes(out, text, plain);
    for (size_t start = plain; start < length;) {
        size_t end = start;
        while (end < length && text[end] != '"' && text[end] != '\n' && text[end] != '\t')
            end++;
        tl_text_append_printable(out, text + start, end - start);
        append_doubling_quotes(out, text + end, end < length);
        start = end + 1;
    }
}

void tl_csv_text(GString *out, const char *text, size_t length)
{
    bool quoted = needs_quotes(text, length);
    if (quoted)
        g_string_append_c(out, '"');
    if (could_be_formula(text, length))
        g_string_append_c(out, '\'');
    if (quoted) {
        append_quoted_content(out, text, length);
        g_string_append_c(out, '"');
    } else {
        tl_text_append_printable(out, text, length);
    }
}

void tl_csv_string(GString *out, const char *text)
{
    tl_csv_text(out, text, strlen(text));
}
