/* Decoding: turning an entry of the index back into a full event, with its fields, label and stack, by
 * reading its record from the trace again. */
#pragma once

#include "base/parallel.h"
#include "model/trace.h"

/* Decodes the events of one trace, for one thread at a time. Keeps a reference to the trace. */
typedef struct TlDecoder TlDecoder;

TlDecoder *tl_decoder_new(TlTrace *trace);
void tl_decoder_free(TlDecoder *decoder);

const TlTrace *tl_decoder_trace(const TlDecoder *decoder);

/* Valid until the decoder's next event. */
const TlEvent *tl_decoder_decode(TlDecoder *decoder, TlEntry entry, TlDecodeParts parts);

/* Quicker where one path into the fields or the context is all that matters. The event may lack other
 * fields, its CPU, its process and its thread. */
const TlEvent *tl_decoder_decode_field(TlDecoder *decoder, const TlEntry *entry, const char *path);

/* Quicker still, for a plain integer among the fields. False where the format cannot tell without decoding.
 */
bool tl_decoder_read_integer(const TlDecoder *decoder, const TlEntry *entry, const char *path,
                             TlValue *value);

/* An array that says for each type whether its fields or context may hold this path. */
bool *tl_trace_types_with_field(const TlTrace *trace, const char *path);

/* Starts to fetch the bytes of an event that is decoded a few events from now. */
void tl_decoder_prefetch(TlDecoder *decoder, TlEntry entry);

/* An event's weight, without decoding it where the format can tell so. */
uint64_t tl_decoder_read_weight(TlDecoder *decoder, TlEntry entry);

/* A hash that is equal for events with the same stack and symbols, and the event's weight, at a small part of
 * the cost of decoding it. False where the format cannot tell so cheaply. It may wait for symbols. */
bool tl_decoder_hash_stack(TlDecoder *decoder, TlEntry entry, uint64_t *hash, uint64_t *weight);

/* A decoder for each worker of a parallel loop, made when that worker first asks. It starts zeroed, and
 * serves one trace until it is cleared. */
typedef struct {
    TlDecoder *of_worker[TL_MAX_WORKERS];
} TlWorkerDecoders;

TlDecoder *tl_worker_decoder(TlWorkerDecoders *decoders, unsigned worker, TlTrace *trace);
void tl_worker_decoders_clear(TlWorkerDecoders *decoders);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlDecoder, tl_decoder_free)
