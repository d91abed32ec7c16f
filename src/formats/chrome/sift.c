/* A label has the names, texts and integers of `args` as they are written, with other marks between them. */
#include "formats/chrome/sift.h"

#include "formats/chrome/decode.h"

#define MARKS_BETWEEN "=, []{}"
#define SURELY_SHOWN (TL_CHROME_MAX_LABEL / 2) /* a label adds a blank to each comma */
#define MOST_NAMES 32
#define TEXT(literal) ((TlBytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static inline bool is_at(const uint8_t *at, TlBytes word)
{
    return g_ascii_strncasecmp((const char *)at, (const char *)word.data, word.size) == 0;
}

/* In any case. Few places have both its first and its last byte, and the two cases differ in one bit. */
static bool contains(TlBytes text, TlBytes word)
{
    if (text.size < word.size)
        return false;
    const size_t n_places = text.size - word.size + 1;
    size_t at = 0;
#ifdef __SSE2__
    const __m128i bit = _mm_set1_epi8(0x20), first = _mm_set1_epi8((char)(*word.data | 0x20)),
                  last = _mm_set1_epi8((char)(word.data[word.size - 1] | 0x20));
    for (; n_places >= sizeof bit && at < n_places; at += sizeof bit) {
        const uint8_t *start = text.data + MIN(at, n_places - sizeof bit);
        const __m128i heads = _mm_or_si128(_mm_loadu_si128((const __m128i *)start), bit),
                      tails = _mm_or_si128(_mm_loadu_si128((const __m128i *)(start + word.size - 1)), bit);
        for (unsigned places = (unsigned)_mm_movemask_epi8(
                 _mm_and_si128(_mm_cmpeq_epi8(heads, first), _mm_cmpeq_epi8(tails, last)));
             places; places &= places - 1) {
            if (is_at(start + __builtin_ctz(places), word))
                return true;
        }
    }
#endif
    for (; at < n_places; at++) {
        if ((text.data[at] | 0x20) == (*word.data | 0x20) && is_at(text.data + at, word))
            return true;
    }
    return false;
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

static const TlChromeWord *study(TlChromeWord *word, const char *text)
{
    if (g_strcmp0(word->text, text) == 0)
        return word;
    g_free(word->text);
    *word = (TlChromeWord){.text = g_strdup(text), .has_marks = strpbrk(text, MARKS_BETWEEN "\":")};
    word->part = longest_part(word->text);
    /* `args` that are no sound object are shown under that name. */
    word->needs_label = word->part.size == 0 || contains(TEXT("args"), word->part);
    word->may_be_in_real = !word->needs_label && may_be_in_real(word->part);
    return word;
}

/* Finding an entry's end costs a fraction of finding its `args`. */
static bool is_absent_from_entry(const TlChromeLog *log, uint64_t locator, const TlChromeWord *word)
{
    const TlBytes rest = tl_bytes_clip(log->bytes, locator, SIZE_MAX);
    if (word->needs_label || word->may_be_in_real || !tl_json_token_starts(rest, '{'))
        return false;
    const uint8_t *end = tl_json_scan_container(rest.data, rest.data + rest.size, TL_CHROME_MAX_DEPTH);
    const TlBytes entry = {rest.data, end ? (size_t)(end - rest.data) : 0};
    return end && !contains(entry, word->part) && !memchr(entry.data, '\\', entry.size);
}

static TlVerdict sift(void *source, void *scratch, const TlEntry *at, TlSifting *sifting)
{
    const TlChromeLog *log = source;
    if (tl_v8_is_sample(log->bytes, at->locator)) {
        TlV8Sample sample;
        if (tl_v8_profiles_find(log->profiles, log->bytes, at->locator, &sample))
            sifting->key[0] = sample.node;
        return TL_VERDICT_ASK;
    }
    const TlChromeWord *word = study(&((TlChromeScratch *)scratch)->word, tl_sieve_word(sifting->sieve));
    if (is_absent_from_entry(log, at->locator, word))
        return TL_VERDICT_DROP;
    TlChromeEntry entry;
    tl_chrome_log_read(log, at->locator, TL_CHROME_BIT(TL_CHROME_ARGS), &entry);
    TlBytes args = tl_chrome_entry_get(&entry, TL_CHROME_ARGS);
    if (args.size == 0)
        return TL_VERDICT_DROP;
    if (word->needs_label || memchr(args.data, '\\', args.size))
        return TL_VERDICT_ASK;
    if (!contains(args, word->part))
        return word->may_be_in_real && !has_only_plain_words(args, false) ? TL_VERDICT_ASK : TL_VERDICT_DROP;
    bool is_shown = !log->is_own_export && !word->has_marks &&
                    memmem(args.data, MIN(args.size, SURELY_SHOWN), word->part.data, word->part.size) &&
                    has_only_plain_words(args, true);
    return is_shown ? TL_VERDICT_KEEP : TL_VERDICT_ASK;
}

const TlSieveClass tl_chrome_sieve_class = {.sift = sift};
