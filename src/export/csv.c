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
    return first < length && strchr("=+-@\t\n", text[first]) && !is_negative_number(text, length);
}

/* Spreadsheets in many locales split at semicolons too, which would start a cell in mid-text. */
static bool needs_quotes(char byte)
{
    return byte == '"' || byte == ',' || byte == ';' || byte == '\n' || byte == '\t';
}

static size_t skip_unquoted(const char *text, size_t at, size_t length)
{
    while (at < length && !needs_quotes(text[at]))
        at++;
    return at;
}

void tl_csv_text(GString *out, const char *text, size_t length)
{
    size_t end = skip_unquoted(text, 0, length);
    bool quoted = end < length;
    if (quoted)
        g_string_append_c(out, '"');
    if (could_be_formula(text, length))
        g_string_append_c(out, '\'');
    tl_text_append_printable(out, text, end);
    while (end < length) {
        if (text[end] == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, text[end]);
        size_t start = end + 1;
        end = skip_unquoted(text, start, length);
        tl_text_append_printable(out, text + start, end - start);
    }
    if (quoted)
        g_string_append_c(out, '"');
}

void tl_csv_string(GString *out, const char *text)
{
    tl_csv_text(out, text, strlen(text));
}
