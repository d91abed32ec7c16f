#include "formats/ctf/metadata/metadata.h"

#include "base/error.h"
#include "base/text-file.h"
#include "formats/ctf/drafts/metadata.h"
#include "formats/ctf/metadata/json/json.h"
#include "formats/ctf/metadata/tsdl/tsdl.h"

#define PACKET_MAGIC 0x75d11d57
#define HEADER_SIZE 37
#define LONG_HEADER_SIZE 44 /* deprecated, of CTF 2 */
#define SNIFF_SIZE 65536

bool tl_ctf_metadata_is_packetized(TlBytes bytes)
{
    return bytes.size >= 4 &&
           (tl_peek_u32(bytes.data, false) == PACKET_MAGIC || tl_peek_u32(bytes.data, true) == PACKET_MAGIC);
}

static bool is_json(TlBytes text)
{
    size_t at = 0;
    while (at < text.size && g_ascii_isspace(text.data[at]))
        at++;
    return at < text.size && text.data[at] == TL_CTF_RECORD_SEPARATOR;
}

static bool mentions(TlBytes bytes, const char *word)
{
    return bytes.size > 0 && memmem(bytes.data, MIN(bytes.size, SNIFF_SIZE), word, strlen(word));
}

bool tl_ctf_is_metadata(TlBytes stored)
{
    g_autofree char *converted = NULL;
    TlBytes bytes =
        tl_text_file_decode(tl_bytes_clip(stored, 0, (size_t)TL_CTF_MAX_METADATA_MIB << 20), &converted);
    return tl_ctf_metadata_is_packetized(bytes) || is_json(bytes) || mentions(bytes, "/* CTF") ||
           mentions(bytes, "typealias") || (mentions(bytes, "trace") && mentions(bytes, "byte_order")) ||
           mentions(bytes, "header_type") || tl_draft_is_metadata(bytes);
}

/* Appends one packet's text. Returns what is wrong with the packet, or NULL. */
static const char *unpack(TlBytes rest, bool big_endian, GByteArray *text, size_t *packet_size)
{
    TlReader reader = tl_reader(rest, big_endian);
    uint32_t magic = tl_reader_u32(&reader);
    tl_reader_take(&reader, 16 + 4);
    uint32_t content_size = tl_reader_u32(&reader) / 8;
    *packet_size = tl_reader_u32(&reader) / 8;
    uint8_t compression = tl_reader_u8(&reader);
    uint8_t encryption = tl_reader_u8(&reader);
    tl_reader_u8(&reader);
    uint8_t major = tl_reader_u8(&reader);
    tl_reader_take(&reader, 4);
    bool is_long = major == 2 && tl_reader_u32(&reader) == LONG_HEADER_SIZE * 8;
    size_t header_size = is_long ? LONG_HEADER_SIZE : HEADER_SIZE;

    if (magic != PACKET_MAGIC)
        return "Expected a metadata packet's magic number, found other bytes.";
    if (content_size < header_size || content_size > *packet_size)
        return "Expected a metadata packet's content to fit in it, found sizes that do not.";
    if (compression || encryption)
        return "Expected a plain metadata packet, found a compressed or encrypted one.";
    TlBytes content = tl_bytes_clip(rest, header_size, content_size - header_size);
    g_byte_array_append(text, content.data, (unsigned)content.size);
    return content_size > rest.size ? "Expected the rest of a metadata packet, found the end of the file."
                                    : NULL;
}

static const char *unpack_all(TlBytes bytes, GByteArray *text, size_t *offset)
{
    bool big_endian = tl_peek_u32(bytes.data, true) == PACKET_MAGIC;
    for (*offset = 0; tl_bytes_has(bytes, *offset, HEADER_SIZE);) {
        size_t size;
        const char *problem = unpack(tl_bytes_clip(bytes, *offset, bytes.size), big_endian, text, &size);
        if (problem)
            return problem;
        *offset += size;
    }
    return NULL;
}

TlCtfSchema *tl_ctf_read_metadata(TlBytes bytes, const char *path, const GPtrArray *stream_paths,
                                  TlReport *report, GError **error)
{
    if (bytes.size > (size_t)TL_CTF_MAX_METADATA_MIB << 20) {
        g_set_error(error, TL_ERROR, TL_ERROR_LIMIT, "%s is larger than the limit of %d MiB for metadata.",
                    path, TL_CTF_MAX_METADATA_MIB);
        return NULL;
    }
    if (tl_draft_is_packet(bytes))
        return tl_draft_read_metadata(bytes, path, stream_paths, error);
    bool is_plain_text = !tl_ctf_metadata_is_packetized(bytes) && !is_json(bytes);
    g_autoptr(GByteArray) joined = g_byte_array_new();
    const char *problem = NULL;
    size_t offset = 0;
    if (tl_ctf_metadata_is_packetized(bytes)) {
        problem = unpack_all(bytes, joined, &offset);
        bytes = (TlBytes){joined->data, joined->len};
    }

    g_autofree char *converted = NULL;
    bytes = tl_text_file_decode(bytes, &converted);
    g_autoptr(TlCtfSchema) schema = tl_ctf_schema_new(bytes.size);
    g_autoptr(GError) failure = NULL;
    if ((is_json(bytes) ? tl_ctf_parse_json : tl_ctf_parse_tsdl)(schema, bytes, &failure)) {
        if (problem)
            tl_report_diagnostic(report, TL_SEVERITY_DAMAGE, path, (int64_t)offset, "%s", problem);
        for (unsigned i = 0; i < schema->warnings->len; i++)
            tl_report_diagnostic(report, TL_SEVERITY_WARNING, NULL, TL_NO_OFFSET, "%s, %s", path,
                                 (const char *)schema->warnings->pdata[i]);
        return g_steal_pointer(&schema);
    }
    /* No draft parses as CTF 1.8, so asking last spares the usual trace a pass over its text. */
    if (is_plain_text && tl_draft_is_metadata(bytes))
        return tl_draft_read_metadata(bytes, path, stream_paths, error);
    if (problem)
        g_set_error(error, TL_ERROR, TL_ERROR_MALFORMED, "%s, byte %zu: %s", path, offset, problem);
    else
        g_set_error(error, TL_ERROR, TL_ERROR_MALFORMED, "%s, %s", path, failure->message);
    return NULL;
}
