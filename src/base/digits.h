/* Writes numbers as text eight digits at a time. A loop over the digits would end at a different count for
 * each number, which the processor cannot foresee. Most code needs only text.h. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* Each function may use this many bytes, and returns the end of the digits. */
#define TL_DIGITS_ROOM 24

#define TL_EIGHT_DIGITS UINT64_C(100000000)
#define TL_EACH_BYTE UINT64_C(0x0101010101010101)

/* The digits of a number below 10^8, one in each byte, the first in the lowest. */
static inline uint64_t tl_spread_decimal(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return tens | (twos - tens * 10) << 8;
}

static inline uint64_t tl_spread_hex(uint32_t value)
{
    uint64_t fours = value >> 16 | (uint64_t)(value & 0xffff) << 32;
    uint64_t twos = (fours >> 8 | fours << 16) & UINT64_C(0x00ff00ff00ff00ff);
    uint64_t digits = (twos >> 4 | twos << 8) & TL_EACH_BYTE * 0xf;
    return digits + ((digits + TL_EACH_BYTE * 6) >> 4 & TL_EACH_BYTE) * ('a' - '0' - 10);
}

static inline char *tl_write_spread(char *at, uint64_t digits)
{
    uint64_t text = GUINT64_TO_LE(digits + TL_EACH_BYTE * '0');
    memcpy(at, &text, sizeof text);
    return at + sizeof text;
}

static inline char *tl_write_spread_without_zeros(char *at, uint64_t digits)
{
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    return tl_write_spread(at, digits >> zeros * 8) - zeros;
}

static inline char *tl_write_decimal(char *at, uint64_t value)
{
    if (G_LIKELY(value < TL_EIGHT_DIGITS))
        return tl_write_spread_without_zeros(at, tl_spread_decimal(value));
    uint64_t high = value / TL_EIGHT_DIGITS;
    if (high < TL_EIGHT_DIGITS) {
        at = tl_write_spread_without_zeros(at, tl_spread_decimal(high));
    } else {
        at = tl_write_spread_without_zeros(at, tl_spread_decimal(high / TL_EIGHT_DIGITS));
        at = tl_write_spread(at, tl_spread_decimal(high % TL_EIGHT_DIGITS));
    }
    return tl_write_spread(at, tl_spread_decimal(value % TL_EIGHT_DIGITS));
}

static inline char *tl_write_hex(char *at, uint64_t value)
{
    if (value <= UINT32_MAX)
        return tl_write_spread_without_zeros(at, tl_spread_hex((uint32_t)value));
    at = tl_write_spread_without_zeros(at, tl_spread_hex((uint32_t)(value >> 32)));
    return tl_write_spread(at, tl_spread_hex((uint32_t)value));
}
