/* Gives each span the name that its begin event tells, as a format or a rule asks (TlSpanNaming). */
#pragma once

#include "model/meaning.h"

/* It never changes, so all workers may share it. */
typedef struct TlSpanNamer TlSpanNamer;

/* For the events of `type`, whose `meaning` it borrows, as it does the texts of `naming`. NULL if their texts
 * turn out to be no names, or if the work fails or is cancelled; only the last two set `error`. */
TlSpanNamer *tl_span_namer_new(TlTrace *trace, uint16_t type, const TlMeaning *meaning,
                               const TlSpanNaming *naming, TlProgress *progress, GError **error);
void tl_span_namer_free(TlSpanNamer *namer);

/* How many names of handles it has read. */
size_t tl_span_namer_n_registered(const TlSpanNamer *namer);

/* A number that is equal for events with the same name, at a small part of the cost of the name. False where
 * the format has none. */
bool tl_span_namer_hash(const TlSpanNamer *namer, TlDecoder *decoder, TlEntry entry, uint64_t *hash);

/* Sets `name`, and returns its text. */
const char *tl_span_namer_read(const TlSpanNamer *namer, TlDecoder *decoder, TlEntry entry, const char *stem,
                               GString *name);

/* An event's value for a key of tl_event_get() or "label". It is valid until the decoder's next event. NULL
 * if the event has no such value. */
const TlEvent *tl_span_read_key(TlDecoder *decoder, TlEntry entry, const char *key, TlValue *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSpanNamer, tl_span_namer_free)
