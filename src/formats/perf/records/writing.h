/* For the few parts of a recording that are written and not only copied. */
#pragma once

#include "formats/perf/records/abi.h"

#include <glib.h>
#include <stdbool.h>

/* `size` is at most 8. */
static inline void tl_perf_append_number(GByteArray *out, uint64_t number, unsigned size, bool big_endian)
{
    uint64_t word = big_endian ? GUINT64_TO_BE(number) : GUINT64_TO_LE(number);
    g_byte_array_append(out, (const uint8_t *)&word + (big_endian ? 8 - size : 0), size);
}

static inline void tl_perf_append_zeros(GByteArray *out, size_t size)
{
    for (; size > 0; size--)
        tl_perf_append_number(out, 0, 1, false);
}

static inline void tl_perf_append_record_header(GByteArray *out, uint32_t type, uint16_t misc,
                                                size_t body_size, bool big_endian)
{
    tl_perf_append_number(out, type, 4, big_endian);
    tl_perf_append_number(out, misc, 2, big_endian);
    tl_perf_append_number(out, TL_PERF_RECORD_HEADER_SIZE + body_size, 2, big_endian);
}
