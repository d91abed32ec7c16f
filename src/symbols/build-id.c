#include "symbols/build-id.h"

#include <elf.h>

/* perf keeps no more of an id than this. */
#define PERF_ID_SIZE 20

TlBuildId tl_build_id_new(const void *bytes, size_t size)
{
    static const uint8_t zeros[TL_BUILD_ID_MAX];
    TlBuildId id = {.size = (uint8_t)MIN(size, TL_BUILD_ID_MAX)};
    if (id.size > 0)
        memcpy(id.bytes, bytes, id.size);
    if (memcmp(id.bytes, zeros, sizeof zeros) == 0)
        id.size = 0;
    return id;
}

bool tl_build_id_matches(const TlBuildId *left, const TlBuildId *right)
{
    size_t shorter = MIN(left->size, right->size);
    size_t compared = shorter == PERF_ID_SIZE ? PERF_ID_SIZE : TL_BUILD_ID_MAX;
    return shorter > 0 && memcmp(left->bytes, right->bytes, compared) == 0;
}

char *tl_build_id_text(const TlBuildId *id)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < id->size; i++)
        g_string_append_printf(text, "%02x", id->bytes[i]);
    return g_string_free(text, FALSE);
}

static TlBytes take_padded(TlReader *reader, uint32_t size)
{
    TlBytes bytes = tl_reader_bytes(reader, size);
    tl_reader_take(reader, -size & 3);
    return bytes;
}

TlBuildId tl_build_id_from_notes(TlBytes notes)
{
    TlReader reader = tl_reader(notes, G_BYTE_ORDER == G_BIG_ENDIAN);
    while (tl_reader_left(&reader) > 0) {
        uint32_t name_size = tl_reader_u32(&reader);
        uint32_t value_size = tl_reader_u32(&reader);
        uint32_t type = tl_reader_u32(&reader);
        TlBytes name = take_padded(&reader, name_size);
        TlBytes value = take_padded(&reader, value_size);
        if (type == NT_GNU_BUILD_ID && name.size == sizeof "GNU" && memcmp(name.data, "GNU", name.size) == 0)
            return tl_build_id_new(value.data, value.size);
    }
    return (TlBuildId){0};
}
