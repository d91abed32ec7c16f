#include "formats/chrome/entry.h"

#include <xxhash.h>

#define MAX_EXPONENT 1000
#define MAX_ESCAPED_NAME 256

/* It lies in `room` if it had escapes. One too long to mean anything stays as it is. */
static TlBytes plain_name(TlBytes name, char room[MAX_ESCAPED_NAME])
{
    if (name.size > MAX_ESCAPED_NAME || !memchr(name.data, '\\', name.size))
        return name;
    return (TlBytes){(const uint8_t *)room, tl_json_unescape(name, room)};
}

bool tl_chrome_name_is(TlBytes name, const char *wanted)
{
    char room[MAX_ESCAPED_NAME];
    return tl_json_text_is(plain_name(name, room), wanted);
}

TlBytes tl_chrome_find_member(TlBytes object, const char *name)
{
    TlBytes found = {object.data, 0};
    TlJsonReader members = tl_json_members(object);
    for (TlBytes other, token; tl_json_next_member(&members, &other, &token);)
        found = tl_chrome_name_is(other, name) ? token : found;
    return found;
}

static inline TlChromeMember member_of(TlBytes name)
{
    static const char *const names[] = {"ph",      "name",     "cat", "pid",   "tid",   "ts",
                                        "dur",     "args",     "id",  "id2",   "scope", "bind_id",
                                        "flow_in", "flow_out", "sf",  "stack", "weight"};
    G_STATIC_ASSERT(G_N_ELEMENTS(names) == TL_CHROME_OTHER);
    /* Unrolled, each test is a comparison with a constant. */
#pragma GCC unroll 32
    for (unsigned member = 0; member < TL_CHROME_OTHER; member++) {
        if (tl_json_text_is(name, names[member]))
            return (TlChromeMember)member;
    }
    return TL_CHROME_OTHER;
}

TlChromeMember tl_chrome_member_of(TlBytes name)
{
    char room[MAX_ESCAPED_NAME];
    return member_of(plain_name(name, room));
}

static char unusual_phase_of(TlBytes token)
{
    char room[MAX_ESCAPED_NAME];
    TlBytes text = plain_name(tl_json_unquote(token), room);
    return (char)(tl_json_token_starts(token, '"') && text.size == 1 ? *text.data : 0);
}

bool tl_chrome_entry_read(TlJsonReader *reader, uint32_t wanted, TlChromeEntry *entry)
{
    entry->present = 0;
    entry->phase = 0;
    entry->has_repeats = false;
    if (!tl_json_take(reader, '{'))
        return tl_json_expect(reader, "an event in braces");
    while ((entry->present & wanted) != wanted && !tl_json_take(reader, '}')) {
        TlBytes name, token;
        if (!tl_json_read_name(reader, &name) || !tl_json_read_token(reader, TL_CHROME_MAX_DEPTH, &token) ||
            !tl_json_end_item(reader, '}'))
            return false;
        TlChromeMember member = member_of(name);
        if (member == TL_CHROME_OTHER && name.size > strlen("\\u0000"))
            member = tl_chrome_member_of(name);
        if (G_UNLIKELY(tl_chrome_entry_has(entry, member)) && member != TL_CHROME_OTHER) {
            entry->has_repeats = true;
            entry->present &= ~TL_CHROME_BIT(member);
            if (member == TL_CHROME_PH)
                entry->phase = 0;
        }
        if (tl_json_text_is(token, "null"))
            continue;
        entry->present |= TL_CHROME_BIT(member);
        entry->tokens[member] = token;
        if (member == TL_CHROME_PH)
            entry->phase = (char)(token.size == 3 ? token.data[1] : unusual_phase_of(token));
    }
    return true;
}

static TlBytes text_of(TlBytes token, GString *buffer)
{
    TlBytes text = tl_bytes_clip(tl_json_unquote(token), 0, TL_CHROME_MAX_NAME);
    if (!memchr(text.data, '\\', text.size))
        return text;
    tl_json_append_unescaped(g_string_truncate(buffer, 0), token, TL_CHROME_MAX_NAME);
    return (TlBytes){(const uint8_t *)buffer->str, buffer->len};
}

TlBytes tl_chrome_entry_name(const TlChromeEntry *entry, GString *buffer)
{
    TlBytes name = text_of(tl_chrome_entry_get(entry, TL_CHROME_NAME), buffer);
    if (name.size > 0)
        return name;
    const char *stand_in = entry->phase == 'E' || entry->phase == 'e' ? "(end)" : "(no name)";
    return (TlBytes){(const uint8_t *)stand_in, strlen(stand_in)};
}

uint64_t tl_chrome_hash_text(TlBytes token, GString *buffer)
{
    TlBytes text = text_of(token, buffer);
    return XXH3_64bits(text.data, text.size);
}

static inline bool is_digit(uint8_t byte)
{
    return (unsigned)byte - '0' <= 9;
}

/* Eight digits at once: pairs, then fours, then all. */
static inline bool parse_eight(const uint8_t *at, uint64_t *number)
{
    uint64_t digits = tl_peek_u64(at, false) ^ UINT64_C(0x3030303030303030);
    if ((digits | (digits + UINT64_C(0x0606060606060606))) & UINT64_C(0xf0f0f0f0f0f0f0f0))
        return false;
    digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *number = (digits * 10000 + (digits >> 32)) & UINT32_MAX;
    return true;
}

/* Takes at most `most` digits. The caller sees to it that they fit. */
static inline const uint8_t *take_digits(const uint8_t *at, const uint8_t *end, size_t most, uint64_t *number)
{
    end = at + MIN((size_t)(end - at), most);
    for (uint64_t eight; end - at >= 8 && parse_eight(at, &eight); at += 8)
        *number = *number * 100000000 + eight;
    for (; at < end && is_digit(*at); at++)
        *number = *number * 10 + (*at - '0');
    return at;
}

static inline bool give_sign(uint64_t size, bool is_negative, int64_t *number)
{
    *number = (int64_t)(is_negative ? -size : size);
    return size <= INT64_MAX;
}

bool tl_chrome_parse_integer(TlBytes token, int64_t *number)
{
    TlBytes text = tl_json_unquote(token);
    const uint8_t *end = text.data + text.size;
    bool is_negative = text.size > 0 && *text.data == '-';
    uint64_t size = 0;
    return text.size > is_negative && take_digits(text.data + is_negative, end, 19, &size) == end &&
           give_sign(size, is_negative, number);
}

static bool parse_exponent(const uint8_t *at, const uint8_t *end, int64_t *exponent)
{
    if ((*at++ | 0x20) != 'e')
        return false;
    at += at < end && *at == '+';
    bool is_number = tl_chrome_parse_integer((TlBytes){at, (size_t)(end - at)}, exponent);
    *exponent = CLAMP(*exponent, -MAX_EXPONENT, MAX_EXPONENT);
    return is_number;
}

/* Any number of digits, with or without an exponent. */
static bool parse_thousandths(const uint8_t *start, const uint8_t *end, uint64_t *size)
{
    const uint8_t *at = start, *point = NULL;
    for (; at < end && (is_digit(*at) || (*at == '.' && !point)); at++)
        point = *at == '.' ? at : point;
    int64_t exponent = 0;
    if (at - start == (point != NULL) || (at < end && !parse_exponent(at, end, &exponent)))
        return false;
    *size = 0;
    int64_t n_whole = (point ? point : at) - start + exponent + 3;
    for (const uint8_t *digit = start; n_whole >= 0; n_whole--) {
        digit += digit == point;
        unsigned value = digit < at ? (unsigned)*digit++ - '0' : 0;
        if (*size > INT64_MAX / 10 && n_whole > 0)
            return false;
        *size = n_whole > 0 ? *size * 10 + value : *size + (value >= 5);
    }
    return true;
}

bool tl_chrome_parse_microseconds(TlBytes token, int64_t *ns)
{
    static const unsigned scales[] = {1000, 100, 10, 1};
    TlBytes text = tl_json_unquote(token);
    bool is_negative = text.size > 0 && *text.data == '-';
    const uint8_t *start = text.data + is_negative, *end = text.data + text.size;
    uint64_t size = 0;
    const uint8_t *point = take_digits(start, end, 16, &size);
    const uint8_t *decimals = point + (point < end && *point == '.');
    const uint8_t *after = decimals > point ? take_digits(decimals, end, 3, &size) : point;
    if (G_LIKELY(after == end && point > start))
        return give_sign(size * scales[after - decimals], is_negative, ns);
    return parse_thousandths(start, end, &size) && give_sign(size, is_negative, ns);
}
