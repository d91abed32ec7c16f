/* Decodes one CTF event from its locator. Most of these are the functions of the loader's TlSourceClass. */
#pragma once

#include "formats/ctf/packets/packet.h"
#include "model/record/event.h"
#include "symbols/symbols.h"

#define TL_CTF_MAX_LABEL 400

void *tl_ctf_scratch_new(void *data);
void tl_ctf_scratch_free(void *data);
void tl_ctf_decode(void *source, void *scratch, TlEvent *event, TlDecodeParts parts);
void tl_ctf_prefetch(void *source, uint64_t locator);
void tl_ctf_mark_types_with_field(void *source, const char *path, bool *marks);

/* An event of which only the watched fields were read, into the walker's registers. Valid until the scratch
 * is used again. */
typedef struct {
    const TlCtfPacket *packet;
    const TlCtfMeaning *meaning;
    const TlCtfWalker *walker;
    uint64_t own_fields; /* the position after the common context. The walker is at the end */
} TlCtfWatchedFields;

/* Much cheaper than decoding. False if the event cannot be read. */
bool tl_ctf_read_watched_fields(void *source, void *scratch, uint64_t locator, TlCtfWatchedFields *event);

/* An event whose walker stands before the first member of its payload. Valid until the scratch is used again.
 */
typedef struct {
    const TlCtfPacket *packet;
    const TlCtfEventClass *event_class;
    TlCtfWalker *walker;
    TlResolver *resolver; /* NULL if addresses get no names */
} TlCtfPayload;

/* False if the event cannot be read. */
bool tl_ctf_enter_payload(void *source, void *scratch, uint64_t locator, TlCtfPayload *event);
