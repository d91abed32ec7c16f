/* Weighs whether bytes near damage are true events. Nothing marks where an event starts, and other bytes
 * often read as an event or two. So each event counts as evidence, by how unlikely it is that other bytes
 * would have its ID, a time so soon after the event before, and readable text. Evidence is in bits: each
 * halves the chance that it is luck. */
#pragma once

#include "formats/ctf/recovery/event-scan.h"
#include "formats/ctf/source/source.h"

#define TL_CTF_MARGIN 12        /* between the damage and an event that is kept */
#define TL_CTF_MAX_TIME_BITS 40 /* a wider timestamp has no more bits that vary */

/* A search for the true events of one packet. */
typedef struct {
    TlCtfPacket *packet;
    const TlCtfStreamClass *stream_class;
    TlLoad *load;
    TlCtfWalker walker;
    TlArena arena;
    unsigned id_evidence;
    unsigned time_size; /* of an event's timestamp; 0 without one */
    uint64_t step;      /* between the places where an event may start */
    int64_t work_left;
    GArray *recent; /* TlCtfScannedEvent: the last events read, back to well before the last that is sure */
    bool has_skipped;
    bool has_clock; /* an event was kept, and `clock` is the last one's */
    uint64_t clock;
    bool met_end; /* a trial ran into the packet's end, so more bytes might change its outcome */
} TlCtfSearch;

/* Leaves the walker at the packet's first event. The packet's stream class has events. */
void tl_ctf_search_init(TlCtfSearch *search, TlCtfPacket *packet, uint32_t n_registers, TlLoad *load);
void tl_ctf_search_rewind(TlCtfSearch *search);
void tl_ctf_search_clear(TlCtfSearch *search);

uint64_t tl_ctf_elapsed(const TlCtfSearch *search, uint64_t from, uint64_t to);

unsigned tl_ctf_time_evidence(const TlCtfSearch *search, uint64_t from, uint64_t to);

/* The number of characters in the payload's texts, or -1 if one is not printable. */
int64_t tl_ctf_count_characters(TlCtfSearch *search, const TlCtfScannedEvent *event);

/* The evidence that `event` truly follows `before`. Zeros are common, so an ID of 0 is no evidence. Nor is a
 * repeat at the same time, because padding reads as that. */
unsigned tl_ctf_evidence(TlCtfSearch *search, const TlCtfScannedEvent *before,
                         const TlCtfScannedEvent *event);

/* Reads an event where there may be none, at a bounded cost. */
bool tl_ctf_try_event(TlCtfSearch *search, uint64_t position, uint64_t clock, TlCtfScannedEvent *event);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlCtfSearch, tl_ctf_search_clear)
