/* What a begin or an end of a span may say besides its id, in the `next_id` of its TlSpanEvent (meaning.h),
 * which is otherwise 0 for these phases. It is for formats whose writers do not keep their ids apart.
 *
 * An end closes a begin of its own process if one is open, and otherwise one of any process. If it has a
 * name, the begin must have the same. Where times are equal, it takes the nearest begin before it in the
 * file.
 */
#pragma once

#include <stdint.h>

/* Both are hashes. */
typedef struct {
    uint32_t process; /* never 0 */
    uint32_t name;    /* 0 for none */
} TlIdQualifiers;

static inline uint64_t tl_id_qualifiers_pack(TlIdQualifiers qualifiers)
{
    return (uint64_t)qualifiers.name << 32 | qualifiers.process;
}

static inline TlIdQualifiers tl_id_qualifiers_unpack(uint64_t packed)
{
    return (TlIdQualifiers){(uint32_t)packed, (uint32_t)(packed >> 32)};
}
