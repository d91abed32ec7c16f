#include "base/json-reader.h"

#include "base/text.h"

/* A container whose end is lost would be scanned to the end of the file. The grammar fails sooner. */
#define MOST_UNCHECKED_BYTES 4096
#define MAX_MEMBER_DEPTH 256
#define REPLACEMENT_CHARACTER 0xfffd

bool tl_json_skip_rest_of_string(TlJsonReader *reader)
{
    for (;;) {
        reader->at = tl_json_scan_string(reader->at, reader->end);
        if (reader->at == reader->end || *reader->at == 0)
            return tl_json_expect(reader, "the end of a string");
        if (*reader->at++ == '"')
            return true;
        reader->at += reader->at < reader->end && *reader->at != 0;
    }
}

static bool take_one_of(TlJsonReader *reader, const char *characters)
{
    bool found = reader->at < reader->end && *reader->at && strchr(characters, *reader->at);
    reader->at += found;
    return found;
}

static bool take_literal(TlJsonReader *reader, const char *word)
{
    size_t length = strlen(word);
    bool found = (size_t)(reader->end - reader->at) >= length && memcmp(reader->at, word, length) == 0;
    reader->at += found ? length : 0;
    return found;
}

static bool take_digits(TlJsonReader *reader)
{
    const uint8_t *start = reader->at;
    while (reader->at < reader->end && g_ascii_isdigit(*reader->at))
        reader->at++;
    return reader->at > start || tl_json_expect(reader, "a digit");
}

static bool check_word(TlJsonReader *reader)
{
    if (!take_one_of(reader, "-") && !g_ascii_isdigit(tl_json_peek(reader)))
        return take_literal(reader, "true") || take_literal(reader, "false") ||
               take_literal(reader, "null") || tl_json_expect(reader, "a value");
    if (!(take_one_of(reader, "0") || take_digits(reader)) ||
        (take_one_of(reader, ".") && !take_digits(reader)))
        return false;
    if (!take_one_of(reader, "eE"))
        return true;
    take_one_of(reader, "+-");
    return take_digits(reader);
}

static bool check_escape(TlJsonReader *reader)
{
    if (!take_one_of(reader, "u"))
        return take_one_of(reader, "\"\\/bfnrt") || tl_json_expect(reader, "an escape such as \\n or \\\\");
    for (int i = 0; i < 4; i++) {
        if (!take_one_of(reader, "0123456789abcdefABCDEF"))
            return tl_json_expect(reader, "a hexadecimal digit");
    }
    return true;
}

static bool check_rest_of_string(TlJsonReader *reader)
{
    while (reader->is_strict) {
        reader->at = tl_json_scan_string(reader->at, reader->end);
        if (!take_one_of(reader, "\\"))
            break;
        if (!check_escape(reader))
            return false;
    }
    return tl_json_skip_string(reader);
}

static bool check_name(TlJsonReader *reader)
{
    return (tl_json_take(reader, '"') || tl_json_expect(reader, "a name in double quotes")) &&
           check_rest_of_string(reader) && (tl_json_take(reader, ':') || tl_json_expect(reader, "a colon"));
}

static bool check_container(TlJsonReader *reader, unsigned max_depth)
{
    if (max_depth == 0)
        return tl_json_expect(reader, NULL);
    const uint8_t closing = *reader->at++ == '{' ? '}' : ']';
    for (bool may_close = true; !(may_close && tl_json_take(reader, closing));) {
        if ((closing == '}' && !check_name(reader)) || !tl_json_check_value(reader, max_depth - 1))
            return false;
        may_close = !reader->is_strict || tl_json_peek(reader) == closing;
        if (!tl_json_end_item(reader, closing))
            return false;
    }
    return true;
}

bool tl_json_check_value(TlJsonReader *reader, unsigned max_depth)
{
    if (tl_json_take(reader, '"'))
        return check_rest_of_string(reader);
    if ((tl_json_peek(reader) | 0x20) == '{')
        return check_container(reader, max_depth);
    return reader->is_strict ? check_word(reader) : tl_json_skip_word(reader);
}

bool tl_json_skip_container(TlJsonReader *reader, unsigned max_depth)
{
    size_t left = (size_t)(reader->end - reader->at);
    const uint8_t *end =
        tl_json_scan_container(reader->at, reader->at + MIN(left, MOST_UNCHECKED_BYTES), max_depth);
    if (end) {
        reader->at = end;
        return true;
    }
    bool is_sound = tl_json_check_value(reader, max_depth);
    reader->is_unsure = !is_sound && left < MOST_UNCHECKED_BYTES;
    return is_sound;
}

TlJsonReader tl_json_members(TlBytes container)
{
    bool has_members = tl_json_token_starts(container, '{') || tl_json_token_starts(container, '[');
    return tl_json_reader(tl_bytes_clip(container, 1, has_members ? container.size - 2 : 0));
}

bool tl_json_next_item(TlJsonReader *items, TlBytes *token)
{
    bool found = tl_json_read_token(items, MAX_MEMBER_DEPTH, token);
    tl_json_take(items, ',');
    return found;
}

bool tl_json_next_member(TlJsonReader *members, TlBytes *name, TlBytes *token)
{
    return tl_json_read_name(members, name) && tl_json_next_item(members, token);
}

/* Takes "\u12ab". */
static bool take_code(TlJsonReader *reader, gunichar *code)
{
    if (reader->end - reader->at < 6 || reader->at[0] != '\\' || reader->at[1] != 'u')
        return false;
    *code = 0;
    for (int i = 2; i < 6; i++) {
        int digit = g_ascii_xdigit_value((char)reader->at[i]);
        if (digit < 0)
            return false;
        *code = *code << 4 | (gunichar)digit;
    }
    reader->at += 6;
    return true;
}

static gunichar complete_character(TlJsonReader *reader, gunichar code)
{
    TlJsonReader after = *reader;
    gunichar low = 0;
    if (code >> 10 == 0xd800 >> 10 && take_code(&after, &low) && low >> 10 == 0xdc00 >> 10) {
        *reader = after;
        return 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }
    return code == 0 || !g_unichar_validate(code) ? REPLACEMENT_CHARACTER : code;
}

size_t tl_json_unescape(TlBytes text, char *out)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    TlJsonReader reader = tl_json_reader(text);
    size_t length = 0;
    while (reader.at < reader.end) {
        const uint8_t *backslash = memchr(reader.at, '\\', (size_t)(reader.end - reader.at));
        size_t plain = (size_t)((backslash ? backslash : reader.end) - reader.at);
        memcpy(out + length, reader.at, plain);
        length += plain;
        reader.at += plain;
        gunichar code = 0;
        if (take_code(&reader, &code)) {
            length += (size_t)g_unichar_to_utf8(complete_character(&reader, code), out + length);
        } else if (backslash) {
            const char *letter =
                ++reader.at < reader.end ? memchr(letters, *reader.at, sizeof letters - 1) : NULL;
            out[length++] = *(letter ? &meanings[letter - letters] : "\\");
            reader.at += letter != NULL;
        }
    }
    return length;
}

void tl_json_append_unescaped(GString *out, TlBytes token, size_t max_size)
{
    TlBytes text = tl_bytes_clip(tl_json_unquote(token), 0, max_size);
    char *room = tl_text_reserve(out, text.size);
    tl_text_commit(out, room + tl_json_unescape(text, room));
}
