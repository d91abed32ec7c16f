#include "base/json-check.h"

typedef struct {
    TlBytes text;
    size_t at;
    const char *expected;
} Scan;

static bool expect(Scan *scan, const char *expected)
{
    scan->expected = expected;
    return false;
}

/* 0 at the end. */
static char peek(const Scan *scan)
{
    return (char)(scan->at < scan->text.size ? scan->text.data[scan->at] : 0);
}

static bool take_one_of(Scan *scan, const char *characters)
{
    bool found = peek(scan) && strchr(characters, peek(scan));
    scan->at += found;
    return found;
}

static bool take_word(Scan *scan, const char *word)
{
    size_t length = strlen(word);
    bool found =
        tl_bytes_has(scan->text, scan->at, length) && memcmp(scan->text.data + scan->at, word, length) == 0;
    scan->at += found ? length : 0;
    return found;
}

static void skip_blanks(Scan *scan)
{
    while (take_one_of(scan, " \t\r\n")) {
    }
}

static bool take_mark(Scan *scan, const char *mark)
{
    skip_blanks(scan);
    return take_one_of(scan, mark);
}

static bool take_digits(Scan *scan)
{
    size_t start = scan->at;
    while (g_ascii_isdigit(peek(scan)))
        scan->at++;
    return scan->at > start || expect(scan, "a digit");
}

static bool take_number(Scan *scan)
{
    take_one_of(scan, "-");
    if (!(take_one_of(scan, "0") || take_digits(scan)) || (take_one_of(scan, ".") && !take_digits(scan)))
        return false;
    if (!take_one_of(scan, "eE"))
        return true;
    take_one_of(scan, "+-");
    return take_digits(scan);
}

static bool take_escape(Scan *scan)
{
    if (!take_one_of(scan, "u"))
        return take_one_of(scan, "\"\\/bfnrt") || expect(scan, "an escape such as \\n or \\\\");
    for (int i = 0; i < 4; i++, scan->at++) {
        if (!g_ascii_isxdigit(peek(scan)))
            return expect(scan, "a hexadecimal digit");
    }
    return true;
}

static bool take_rest_of_string(Scan *scan)
{
    for (char byte; (byte = peek(scan)) != '"';) {
        if (byte == '\0')
            return expect(scan, "the end of a string");
        scan->at++;
        if (byte == '\\' && !take_escape(scan))
            return false;
    }
    scan->at++;
    return true;
}

static bool take_key(Scan *scan)
{
    return (take_mark(scan, "\"") || expect(scan, "a name in double quotes")) && take_rest_of_string(scan) &&
           (take_mark(scan, ":") || expect(scan, "a colon"));
}

static bool take_value(Scan *scan, unsigned depth_left);

static bool take_container(Scan *scan, unsigned depth_left)
{
    if (depth_left == 0)
        return expect(scan, NULL);
    bool is_object = scan->text.data[scan->at++] == '{';
    const char *closing = is_object ? "}" : "]";
    if (take_mark(scan, closing))
        return true;
    do {
        if ((is_object && !take_key(scan)) || !take_value(scan, depth_left - 1))
            return false;
    } while (take_mark(scan, ","));
    return take_mark(scan, closing) || expect(scan, is_object ? "a comma or \"}\"" : "a comma or \"]\"");
}

static bool take_value(Scan *scan, unsigned depth_left)
{
    if (take_mark(scan, "\""))
        return take_rest_of_string(scan);
    if (peek(scan) == '{' || peek(scan) == '[')
        return take_container(scan, depth_left);
    if (peek(scan) == '-' || g_ascii_isdigit(peek(scan)))
        return take_number(scan);
    return take_word(scan, "true") || take_word(scan, "false") || take_word(scan, "null") ||
           expect(scan, "a value");
}

bool tl_json_check(TlBytes text, unsigned max_depth, TlJsonFault *fault)
{
    Scan scan = {.text = text};
    bool valid = take_value(&scan, max_depth);
    if (valid) {
        skip_blanks(&scan);
        valid = scan.at == text.size || expect(&scan, "nothing after the value");
    }
    *fault = (TlJsonFault){scan.at, scan.expected};
    return valid;
}
