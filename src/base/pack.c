#include "base/pack.h"

#include "base/disk.h"

static void write_out(TlPack *pack, const void *data, size_t size)
{
    pack->failed = pack->failed || !tl_disk_write(pack->descriptor, pack->offset, data, size);
    pack->offset += size;
}

bool tl_pack_flush(TlPack *pack)
{
    write_out(pack, pack->buffer, pack->used);
    pack->used = 0;
    return !pack->failed;
}

void tl_pack_raw(TlPack *pack, const void *data, size_t size)
{
    if (size > sizeof pack->buffer - pack->used)
        tl_pack_flush(pack);
    if (size > sizeof pack->buffer) {
        write_out(pack, data, size);
    } else if (size > 0) {
        memcpy(pack->buffer + pack->used, data, size);
        pack->used += size;
    }
}

void tl_pack_number(TlPack *pack, uint64_t number)
{
    tl_pack_raw(pack, &number, sizeof number);
}

void tl_pack_text(TlPack *pack, const char *text)
{
    size_t size = text ? strlen(text) + 1 : 0;
    tl_pack_number(pack, size);
    tl_pack_raw(pack, text, size);
}

void tl_pack_array(TlPack *pack, GArray *array)
{
    tl_pack_number(pack, array->len);
    tl_pack_raw(pack, array->data, (size_t)array->len * g_array_get_element_size(array));
}

TlReader tl_unpack_begin(TlBytes bytes)
{
    return tl_reader(bytes, G_BYTE_ORDER == G_BIG_ENDIAN);
}

void tl_unpack_raw(TlReader *reader, void *data, size_t size)
{
    const uint8_t *at = tl_reader_take(reader, size);
    if (size > 0 && at)
        memcpy(data, at, size);
    else if (size > 0)
        memset(data, 0, size);
}

uint64_t tl_unpack_number(TlReader *reader)
{
    return tl_reader_u64(reader);
}

uint64_t tl_unpack_number_below(TlReader *reader, uint64_t limit)
{
    uint64_t number = tl_unpack_number(reader);
    reader->overrun |= number >= limit;
    return reader->overrun ? 0 : number;
}

size_t tl_unpack_count(TlReader *reader)
{
    return tl_unpack_number_below(reader, MIN(tl_reader_left(reader), G_MAXUINT));
}

const char *tl_unpack_text(TlReader *reader)
{
    TlBytes bytes = tl_reader_bytes(reader, tl_unpack_number(reader));
    if (bytes.size == 0)
        return NULL;
    reader->overrun |= bytes.data[bytes.size - 1] != '\0';
    return reader->overrun ? NULL : (const char *)bytes.data;
}

const char *tl_unpack_required_text(TlReader *reader)
{
    const char *text = tl_unpack_text(reader);
    reader->overrun |= !text;
    return text ? text : "";
}

void tl_unpack_array(TlReader *reader, GArray *array)
{
    size_t count = tl_unpack_count(reader);
    const uint8_t *items = tl_reader_take(reader, count * g_array_get_element_size(array));
    g_array_set_size(array, 0);
    if (items)
        g_array_append_vals(array, items, (guint)count);
}
