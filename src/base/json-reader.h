/* Reading JSON where it lies, one token after another, from any offset. A token is the text of a value as
 * written, with its quotes or brackets.
 *
 * It takes what real programs write: a string may hold any byte but NUL, a list or an object may end in a
 * comma, and a value may be any bare word, such as NaN. json-check.h is the strict one. */
#pragma once

#include "base/json-scan.h"
#include "base/reader.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* After a failure, `at` is the place of the fault. If that is `end`, the text was only cut short. */
typedef struct {
    const uint8_t *at, *end;
    const char *expected; /* at the fault: "a colon". NULL if the fault is the depth */
    bool is_strict;
    bool is_unsure; /* the fault might be none if the text went on */
} TlJsonReader;

static inline TlJsonReader tl_json_reader(TlBytes text)
{
    return (TlJsonReader){.at = text.data, .end = text.data + text.size};
}

/* Always false. */
static inline bool tl_json_expect(TlJsonReader *reader, const char *expected)
{
    reader->expected = expected;
    return false;
}

static inline bool tl_json_is_blank(uint8_t byte)
{
    return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
}

/* Skips blanks and gives the next byte, or 0 at the end. */
static inline uint8_t tl_json_peek(TlJsonReader *reader)
{
    const uint8_t *at = reader->at;
    while (at < reader->end && tl_json_is_blank(*at))
        at++;
    reader->at = at;
    return at < reader->end ? *at : 0;
}

static inline bool tl_json_take(TlJsonReader *reader, uint8_t mark)
{
    if (tl_json_peek(reader) != mark)
        return false;
    reader->at++;
    return true;
}

bool tl_json_skip_rest_of_string(TlJsonReader *reader);

/* The reader is past the opening quote. Most strings are so short that a call would cost more than they. */
static inline bool tl_json_skip_string(TlJsonReader *reader)
{
#ifdef __SSE2__
    if (reader->end - reader->at >= (ptrdiff_t)sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)reader->at);
        __m128i others = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')),
                                      _mm_cmpeq_epi8(bytes, _mm_setzero_si128()));
        unsigned quotes = (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')));
        if (quotes && !((unsigned)_mm_movemask_epi8(others) & (quotes ^ (quotes - 1)))) {
            reader->at += __builtin_ctz(quotes) + 1;
            return true;
        }
    }
#endif
    return tl_json_skip_rest_of_string(reader);
}

/* A number, or a word such as `true`. One that reaches the end may have been cut, but is taken. */
static inline bool tl_json_skip_word(TlJsonReader *reader)
{
    const uint8_t *start = reader->at, *at = start;
#ifdef __SSE2__
    for (unsigned digits = 16; digits == 16 && reader->end - at >= 16; at += digits) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        __m128i fit = _mm_and_si128(_mm_cmpgt_epi8(bytes, _mm_set1_epi8('-' - 1)),
                                    _mm_cmplt_epi8(bytes, _mm_set1_epi8('9' + 1)));
        digits = (unsigned)__builtin_ctz(~(unsigned)_mm_movemask_epi8(fit));
    }
#endif
    while (at < reader->end &&
           ((*at >= '-' && *at <= '9') || *at == '+' || (unsigned)(*at | 0x20) - 'a' <= 'z' - 'a'))
        at++;
    reader->at = at;
    return at > start || tl_json_expect(reader, "a value");
}

/* Reads a member's name, without its quotes, and the colon after it. */
static inline bool tl_json_read_name(TlJsonReader *reader, TlBytes *name)
{
    if (!tl_json_take(reader, '"'))
        return tl_json_expect(reader, "a name in double quotes");
    const uint8_t *start = reader->at;
    if (!tl_json_skip_string(reader))
        return false;
    *name = (TlBytes){start, (size_t)(reader->at - 1 - start)};
    return tl_json_take(reader, ':') || tl_json_expect(reader, "a colon");
}

/* After an item: takes the comma, or sees the closing bracket. */
static inline bool tl_json_end_item(TlJsonReader *reader, uint8_t closing)
{
    return tl_json_take(reader, ',') || tl_json_peek(reader) == closing ||
           tl_json_expect(reader, closing == '}' ? "a comma or \"}\"" : "a comma or \"]\"");
}

/* Follows the grammar throughout the value, so it finds the exact place of a fault. */
bool tl_json_check_value(TlJsonReader *reader, unsigned max_depth);

bool tl_json_skip_container(TlJsonReader *reader, unsigned max_depth);

/* Of a small list or object, only the brackets are checked. */
static inline bool tl_json_read_token(TlJsonReader *reader, unsigned max_depth, TlBytes *token)
{
    uint8_t first = tl_json_peek(reader);
    const uint8_t *start = reader->at;
    reader->at += first == '"';
    bool is_whole = first == '"'            ? tl_json_skip_string(reader)
                    : (first | 0x20) == '{' ? tl_json_skip_container(reader, max_depth)
                                            : tl_json_skip_word(reader);
    *token = (TlBytes){start, (size_t)(reader->at - start)};
    return is_whole;
}

static inline bool tl_json_token_starts(TlBytes token, uint8_t mark)
{
    return token.size >= 2 && *token.data == mark;
}

/* What lies between a string's quotes. Any other token stays as it is. */
static inline TlBytes tl_json_unquote(TlBytes token)
{
    return tl_json_token_starts(token, '"') ? (TlBytes){token.data + 1, token.size - 2} : token;
}

static inline bool tl_json_text_is(TlBytes text, const char *wanted)
{
    return text.size == strlen(wanted) && memcmp(text.data, wanted, text.size) == 0;
}

/* Walks the token of an object or a list, as far as it is sound. Any other token has no members. */
TlJsonReader tl_json_members(TlBytes container);
bool tl_json_next_member(TlJsonReader *members, TlBytes *name, TlBytes *token);
bool tl_json_next_item(TlJsonReader *items, TlBytes *token);

/* Resolves escapes, and returns the length, which is at most `text.size`. An unknown escape stays as it is.
 * NUL, and half a surrogate pair, become U+FFFD. */
size_t tl_json_unescape(TlBytes text, char *out);

/* Appends a token's first `max_size` bytes, unquoted and unescaped. */
void tl_json_append_unescaped(GString *out, TlBytes token, size_t max_size);
