/* A label has the names, texts and integers of `args` as they are written, with other marks between them. */
#include "formats/chrome/sift.h"

#include "formats/chrome/decode.h"

#define MARKS_BETWEEN "=, []{}"
#define SURELY_SHOWN (TL_CHROME_MAX_LABEL / 2) /* a label adds a blank to each comma */
#define MOST_NAMES 32
#define TEXT(literal) ((TlBytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static bool contains_from(TlBytes text, TlBytes word, int first_byte)
{
    const uint8_t *end = text.data + text.size;
    for (const uint8_t *at = text.data; (at = memchr(at, first_byte, (size_t)(end - at))); at++) {
        if ((size_t)(end - at) >= word.size &&
            g_ascii_strncasecmp((const char *)at, (const char *)word.data, word.size) == 0)
            return true;
    }
    return false;
}

/* In any case. */
static bool contains(TlBytes text, TlBytes word)
{
    const char first = (char)*word.data;
    return contains_from(text, word, g_ascii_tolower(first)) ||
           (g_ascii_isalpha(first) && contains_from(text, word, g_ascii_toupper(first)));
}

/* Whether a label shows a bare word as it is written, which a real such as 1e5 or 2.50 is not. */
static bool is_plain(TlBytes word)
{
    bool is_negative = *word.data == '-';
    const TlBytes number = tl_bytes_clip(word, is_negative, SIZE_MAX);
    size_t n_points = 0;
    for (size_t i = 0; i < number.size; i++) {
        n_points += number.data[i] == '.';
        if (!g_ascii_isdigit(number.data[i]) && (number.data[i] != '.' || i == 0))
            return tl_json_text_is(word, "true") || tl_json_text_is(word, "false") ||
                   tl_json_text_is(word, "null");
    }
    if (n_points == 0)
        return number.size > 0 && number.size <= 18 && (*number.data != '0' || word.size == 1);
    return number.size <= 15 && number.data[number.size - 1] > '0' &&
           (*number.data != '0' ||
            (number.data[1] == '.' && !tl_json_text_is(tl_bytes_clip(number, 0, 6), "0.0000")));
}

/* False if it has come before, or if there are too many to tell. */
static bool add_name(TlBytes names[MOST_NAMES], size_t *count, TlBytes name)
{
    for (size_t i = 0; i < *count; i++) {
        if (names[i].size == name.size && memcmp(names[i].data, name.data, name.size) == 0)
            return false;
    }
    if (*count == MOST_NAMES)
        return false;
    names[(*count)++] = name;
    return true;
}

/* `args` have no escapes. With `all_shown`, no member may be hidden by a later one of its name either. */
static bool has_only_plain_words(TlBytes args, bool all_shown)
{
    TlBytes names[MOST_NAMES];
    size_t n_names = 0;
    TlJsonReader reader = tl_json_reader(args);
    while (tl_json_peek(&reader)) {
        TlBytes token;
        if (*reader.at == ',' || *reader.at == ':' || (*reader.at | 0x20) == '{' ||
            (*reader.at | 0x20) == '}')
            reader.at++;
        else if (!tl_json_read_token(&reader, 0, &token) || !(*token.data == '"' || is_plain(token)) ||
                 (all_shown && tl_json_take(&reader, ':') && !add_name(names, &n_names, token)))
            return false;
    }
    return true;
}

/* Whether a part may come from a real that is written in another way. */
static bool may_be_in_real(TlBytes part)
{
    bool is_number = true;
    for (size_t i = 0; is_number && i < part.size; i++)
        is_number = strchr("+-.0123456789eE", part.data[i]);
    return is_number || contains(TEXT("-inf nan"), part);
}

static TlBytes longest_part(const char *word)
{
    TlBytes longest = {(const uint8_t *)word, 0};
    while (*word) {
        size_t length = strcspn(word, MARKS_BETWEEN);
        if (length > longest.size)
            longest = (TlBytes){(const uint8_t *)word, length};
        word += MAX(length, 1);
    }
    return longest;
}

static TlVerdict sift(void *source, void *scratch G_GNUC_UNUSED, const TlEntry *at, TlSifting *sifting)
{
    const TlChromeLog *log = source;
    if (tl_v8_is_sample(log->bytes, at->locator))
        return TL_VERDICT_ASK;
    const char *word = tl_sieve_word(sifting->sieve);
    TlBytes part = longest_part(word);
    TlChromeEntry entry;
    tl_chrome_log_read(log, at->locator, TL_CHROME_BIT(TL_CHROME_ARGS), &entry);
    TlBytes args = tl_chrome_entry_get(&entry, TL_CHROME_ARGS);
    if (args.size == 0)
        return TL_VERDICT_DROP;
    /* `args` that are no sound object are shown under that name. */
    if (part.size == 0 || memchr(args.data, '\\', args.size) || contains(TEXT("args"), part))
        return TL_VERDICT_ASK;
    if (!contains(args, part))
        return may_be_in_real(part) && !has_only_plain_words(args, false) ? TL_VERDICT_ASK : TL_VERDICT_DROP;
    bool is_shown = !log->is_own_export && !strpbrk(word, MARKS_BETWEEN "\":") &&
                    memmem(args.data, MIN(args.size, SURELY_SHOWN), part.data, part.size) &&
                    has_only_plain_words(args, true);
    return is_shown ? TL_VERDICT_KEEP : TL_VERDICT_ASK;
}

const TlSieveClass tl_chrome_sieve_class = {.sift = sift};
