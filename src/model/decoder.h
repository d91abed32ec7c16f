#pragma once

#include "model/trace.h"

/* Decodes the events of one trace, for one thread at a time. It keeps the trace alive. */
typedef struct TlDecoder TlDecoder;

TlDecoder *tl_decoder_new(TlTrace *trace);
void tl_decoder_free(TlDecoder *decoder);

/* The result lasts until the next call. */
const TlEvent *tl_decoder_decode(TlDecoder *decoder, TlEntry entry, TlDecodeParts parts);

/* Starts to fetch the bytes of an event that is decoded a few events from now. */
void tl_decoder_prefetch(TlDecoder *decoder, TlEntry entry);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlDecoder, tl_decoder_free)
