#include "base/text-file.h"

#define UTF8_MARK "\xef\xbb\xbf"

TlBytes tl_text_file_decode(TlBytes bytes, char **converted)
{
    const uint16_t mark = bytes.size >= 2 ? tl_peek_u16(bytes.data, true) : 0;
    size_t read = 0, size = 0;
    *converted = NULL;
    /* Asking for `read` lets the text end within a character. */
    if (mark == 0xfeff || mark == 0xfffe)
        *converted =
            g_convert((const char *)bytes.data, (gssize)bytes.size, "UTF-8", "UTF-16", &read, &size, NULL);
    if (*converted)
        return (TlBytes){(const uint8_t *)*converted, size};
    bool is_marked = bytes.size >= strlen(UTF8_MARK) && memcmp(bytes.data, UTF8_MARK, strlen(UTF8_MARK)) == 0;
    return is_marked ? tl_bytes_clip(bytes, strlen(UTF8_MARK), bytes.size) : bytes;
}
