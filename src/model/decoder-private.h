/* The inside of a decoder, for decoder.c and meaning.c. */
#pragma once

#include "model/decoder.h"
#include "model/source.h"

struct TlDecoder {
    TlTrace *trace;
    const TlSourceClass *source_class;
    void *source;
    void *scratch;
    uint64_t n_locators;
    TlArena arena;
    GString *label;
    TlEvent event;
    /* Threads looked up before, each of which is the answer for ever since its id was never reused. */
    const TlThread *sole_threads[256];
};

/* A locator may come from a cached index, so a format is given only those that its trace can have. */
static inline bool tl_decoder_is_in_source(const TlDecoder *decoder, uint64_t locator)
{
    return G_LIKELY(locator < decoder->n_locators);
}
