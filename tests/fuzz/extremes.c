#include "fuzz/extremes.h"

#include "writers/recipe.h"

#include <string.h>

#define LOOK_AHEAD 200

static void set_binary(uint8_t *data, size_t room, uint64_t *random)
{
    size_t width = (size_t)1 << tl_random_below(random, 4);
    uint64_t top_bit = UINT64_C(1) << (8 * width - 1);
    const uint64_t extremes[] = {0, 1, top_bit - 1, top_bit, UINT64_MAX, UINT64_MAX - 7};
    uint64_t value = extremes[tl_random_below(random, G_N_ELEMENTS(extremes))];
    bool big_endian = tl_random_below(random, 2);
    for (size_t i = 0; i < MIN(width, room); i++)
        data[i] = (uint8_t)(value >> 8 * (big_endian ? width - 1 - i : i));
}

/* `data` starts with the number. Returns the new size. */
static size_t set_written(uint8_t *data, size_t size, size_t capacity, uint64_t *random)
{
    static const char *const extremes[] = {
        "0",
        "1",
        "-1",
        "63",
        "64",
        "65",
        "65536",
        "2147483647",
        "-2147483648",
        "4294967295",
        "4294967296",
        "9223372036854775807",
        "-9223372036854775808",
        "18446744073709551615",
        "1e308",
        "1e-308",
    };
    const char *text = extremes[tl_random_below(random, G_N_ELEMENTS(extremes))];
    size_t length = strlen(text), old_length = 0;
    while (old_length < size && (g_ascii_isdigit(data[old_length]) || data[old_length] == '.'))
        old_length++;
    if (size - old_length + length > capacity)
        return size;
    memmove(data + length, data + old_length, size - old_length);
    for (size_t i = 0; i < length; i++)
        data[i] = (uint8_t)text[i];
    return size - old_length + length;
}

size_t tl_mutate_to_extreme(uint8_t *data, size_t size, size_t capacity, uint64_t *random)
{
    size_t start = tl_random_below(random, (uint32_t)size);
    for (size_t at = start + 1; at < MIN(size, start + LOOK_AHEAD) && g_ascii_isprint(data[start]); at++) {
        if (g_ascii_isdigit(data[at]) && !g_ascii_isalnum(data[at - 1]) && g_ascii_isprint(data[at - 1]))
            return at + set_written(data + at, size - at, capacity - at, random);
    }
    start &= ~(size_t)3;
    set_binary(data + start, size - start, random);
    return size;
}
