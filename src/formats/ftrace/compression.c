#include "formats/ftrace/compression.h"

#include "base/inflate.h"

#include <zlib.h>
#include <zstd.h>

/* The largest that trace-cmd writes is kallsyms, with some tens of megabytes. */
#define MAX_BLOCK_SIZE (UINT32_C(128) << 20)

TlFtraceBlock tl_ftrace_read_block(TlReader *reader)
{
    uint32_t compressed_size = tl_reader_u32(reader);
    uint32_t size = tl_reader_u32(reader);
    return (TlFtraceBlock){tl_reader_bytes(reader, compressed_size), size};
}

bool tl_ftrace_admit_block(TlFtraceRecording *recording, TlFtraceBlock block)
{
    uint64_t limit = MAX((uint64_t)TL_INFLATE_FREE_MIB << 20,
                         (uint64_t)tl_mapped_file_bytes(recording->file).size * TL_INFLATE_MAX_RATIO);
    if (block.size > MAX_BLOCK_SIZE || recording->n_inflated_bytes + block.size > limit)
        return false;
    recording->n_inflated_bytes += block.size;
    return true;
}

bool tl_ftrace_inflate(TlFtraceInflater *inflater, TlFtraceCodec codec, TlFtraceBlock block, uint8_t *out)
{
    if (codec == TL_FTRACE_ZLIB) {
        uLongf size = block.size;
        return uncompress(out, &size, block.compressed.data, block.compressed.size) == Z_OK &&
               size == block.size;
    }
    if (codec == TL_FTRACE_ZSTD && !inflater->zstd)
        inflater->zstd = ZSTD_createDCtx();
    return inflater->zstd && ZSTD_decompressDCtx(inflater->zstd, out, block.size, block.compressed.data,
                                                 block.compressed.size) == block.size;
}

void tl_ftrace_inflater_clear(TlFtraceInflater *inflater)
{
    ZSTD_freeDCtx(inflater->zstd);
    inflater->zstd = NULL;
}
