/* Bounds-checked, endian-aware reading of untrusted bytes. Nothing here assumes alignment. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} TlBytes;

static inline bool tl_bytes_has(TlBytes bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.size && size <= bytes.size - offset;
}

/* The part of the given range that lies inside `bytes`, which may be nothing. */
static inline TlBytes tl_bytes_clip(TlBytes bytes, uint64_t offset, uint64_t size)
{
    if (offset >= bytes.size)
        return (TlBytes){bytes.data, 0};
    return (TlBytes){bytes.data + offset, MIN(size, bytes.size - offset)};
}

/* The unchecked loads are for hot loops that have checked a whole record at once. */
static inline uint16_t tl_peek_u16(const uint8_t *at, bool big_endian)
{
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return big_endian ? GUINT16_FROM_BE(value) : GUINT16_FROM_LE(value);
}

static inline uint32_t tl_peek_u32(const uint8_t *at, bool big_endian)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return big_endian ? GUINT32_FROM_BE(value) : GUINT32_FROM_LE(value);
}

static inline uint64_t tl_peek_u64(const uint8_t *at, bool big_endian)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return big_endian ? GUINT64_FROM_BE(value) : GUINT64_FROM_LE(value);
}

/* A read past the end gives zeros and sets `overrun` for good, so one check serves a run of reads. */
typedef struct {
    TlBytes bytes;
    size_t offset;
    bool big_endian;
    bool overrun;
} TlReader;

static inline TlReader tl_reader(TlBytes bytes, bool big_endian)
{
    return (TlReader){.bytes = bytes, .big_endian = big_endian};
}

static inline size_t tl_reader_left(const TlReader *reader)
{
    return reader->overrun ? 0 : reader->bytes.size - reader->offset;
}

/* Steps over `size` bytes and returns them, or NULL if they are not all there. */
static inline const uint8_t *tl_reader_take(TlReader *reader, uint64_t size)
{
    if (G_UNLIKELY(reader->overrun || size > reader->bytes.size - reader->offset)) {
        reader->overrun = true;
        return NULL;
    }
    reader->offset += size;
    return reader->bytes.data + reader->offset - size;
}

static inline TlBytes tl_reader_bytes(TlReader *reader, uint64_t size)
{
    const uint8_t *at = tl_reader_take(reader, size);
    return at ? (TlBytes){at, size} : (TlBytes){reader->bytes.data, 0};
}

static inline uint8_t tl_reader_u8(TlReader *reader)
{
    const uint8_t *at = tl_reader_take(reader, 1);
    return at ? *at : 0;
}

static inline uint16_t tl_reader_u16(TlReader *reader)
{
    const uint8_t *at = tl_reader_take(reader, 2);
    return at ? tl_peek_u16(at, reader->big_endian) : 0;
}

static inline uint32_t tl_reader_u32(TlReader *reader)
{
    const uint8_t *at = tl_reader_take(reader, 4);
    return at ? tl_peek_u32(at, reader->big_endian) : 0;
}

static inline uint64_t tl_reader_u64(TlReader *reader)
{
    const uint8_t *at = tl_reader_take(reader, 8);
    return at ? tl_peek_u64(at, reader->big_endian) : 0;
}
