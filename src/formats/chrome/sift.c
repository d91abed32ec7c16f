/* A label has the names, texts and integers of `args` as they are written, with other marks between them. */
#include "formats/chrome/sift.h"

#include "formats/chrome/log.h"

#define MARKS_BETWEEN "=, []{}"

static bool contains(TlBytes text, TlBytes word, int first_byte)
{
    const uint8_t *end = text.data + text.size;
    for (const uint8_t *at = text.data; (at = memchr(at, first_byte, (size_t)(end - at))); at++) {
        if ((size_t)(end - at) >= word.size &&
            g_ascii_strncasecmp((const char *)at, (const char *)word.data, word.size) == 0)
            return true;
    }
    return false;
}

/* A real is not shown as it is written, and `args` that are no object are shown under that name. */
static bool may_be_made_up(TlBytes part)
{
    bool is_real = true;
    for (size_t i = 0; is_real && i < part.size; i++)
        is_real = strchr("+-.0123456789eE", part.data[i]);
    static const char others[] = "-inf nan args";
    return is_real || contains((TlBytes){(const uint8_t *)others, strlen(others)}, part, *part.data | 0x20);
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
    TlBytes part = longest_part(tl_sieve_word(sifting->sieve));
    if (may_be_made_up(part))
        return TL_VERDICT_ASK;
    TlChromeEntry entry;
    tl_chrome_log_read(source, at->locator, TL_CHROME_BIT(TL_CHROME_ARGS), &entry);
    TlBytes args = tl_chrome_entry_get(&entry, TL_CHROME_ARGS);
    bool may_occur = contains(args, part, g_ascii_tolower((char)*part.data)) ||
                     contains(args, part, g_ascii_toupper((char)*part.data)) ||
                     memchr(args.data, '\\', args.size);
    return may_occur ? TL_VERDICT_ASK : TL_VERDICT_DROP;
}

const TlSieveClass tl_chrome_sieve_class = {.sift = sift};
