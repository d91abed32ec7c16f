/* The compression of version 7: blocks that each tell both their sizes, and inflate by themselves. */
#pragma once

#include "formats/ftrace/recording.h"

typedef struct {
    TlBytes compressed;
    uint32_t size; /* once inflated */
} TlFtraceBlock;

TlFtraceBlock tl_ftrace_read_block(TlReader *reader);

/* Counts a block against the limit on all that one file inflates to. False if it is beyond that. */
bool tl_ftrace_admit_block(TlFtraceRecording *recording, TlFtraceBlock block);

/* Keeps a decompressor's memory from block to block. Zero-initialise it. */
typedef struct {
    struct ZSTD_DCtx_s *zstd;
} TlFtraceInflater;

/* False unless it gives exactly the size that the block says. */
bool tl_ftrace_inflate(TlFtraceInflater *inflater, TlFtraceCodec codec, TlFtraceBlock block, uint8_t *out);
void tl_ftrace_inflater_clear(TlFtraceInflater *inflater);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlFtraceInflater, tl_ftrace_inflater_clear)
