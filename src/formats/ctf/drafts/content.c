#include "formats/ctf/drafts/content.h"

#include "base/units.h"

#include <inttypes.h>
#include <zlib.h>

#define SHA1_SIZE 20

enum {
    SCHEME_MD5 = 1,
    SCHEME_SHA1,
    SCHEME_CRC32
};

static const char *const checksum_names[] = {NULL, "MD5", "SHA-1", "CRC-32"};
static const TlCodec codecs[] = {TL_CODEC_NONE, TL_CODEC_BZIP2, TL_CODEC_GZIP, TL_CODEC_XZ};

static uint32_t checksum_of(TlBytes bytes, uint64_t scheme)
{
    if (scheme == SCHEME_CRC32)
        return (uint32_t)crc32_z(0, bytes.data, bytes.size);
    g_autoptr(GChecksum) checksum = g_checksum_new(scheme == SCHEME_MD5 ? G_CHECKSUM_MD5 : G_CHECKSUM_SHA1);
    g_checksum_update(checksum, bytes.data, (gssize)bytes.size);
    uint8_t digest[SHA1_SIZE];
    g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});
    return tl_peek_u32(digest, true);
}

char *tl_draft_check_content(TlBytes stored, const TlDraftStorage *storage)
{
    if (storage->encryption)
        return g_strdup_printf("Expected plain content, found it encrypted with scheme %" PRIu64
                               "%s, for which the drafts of CTF define no key or mode.",
                               storage->encryption, storage->encryption == 1 ? " (AES)" : "");
    if (storage->compression >= G_N_ELEMENTS(codecs))
        return g_strdup_printf("Expected a compression scheme from 0 to 3, found %" PRIu64 ".",
                               storage->compression);
    if (storage->checksum_scheme >= G_N_ELEMENTS(checksum_names))
        return g_strdup_printf("Expected a checksum scheme from 0 to 3, found %" PRIu64 ".",
                               storage->checksum_scheme);
    if (!storage->checksum_scheme || !storage->has_checksum)
        return NULL;
    uint32_t found = checksum_of(stored, storage->checksum_scheme);
    if (found == storage->checksum)
        return NULL;
    return g_strdup_printf("Expected content with the %s checksum 0x%08x, found 0x%08x.",
                           checksum_names[storage->checksum_scheme], storage->checksum, found);
}

char *tl_draft_inflate_content(TlBytes stored, const TlDraftStorage *storage, uint64_t limit,
                               TlInflateReceiver receive, void *data, uint64_t *written)
{
    TlCodec codec = codecs[storage->compression];
    TlInflation done = tl_inflate(codec, stored, limit, receive, data);
    *written = done.written;
    if (done.end == TL_INFLATE_WHOLE)
        return NULL;
    if (done.end != TL_INFLATE_TOO_LARGE)
        return tl_inflate_problem(codec, done.end);
    g_autofree char *bytes = tl_units_count(limit);
    return g_strdup_printf("Expected %s data that decompresses within the limit of %s bytes, found more.",
                           tl_codec_name(codec), bytes);
}
