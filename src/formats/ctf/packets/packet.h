/* Splits a stream file into packets, by hopping from header to header, and moves a walker to a packet's
 * events. */
#pragma once

#include "base/mapped-file.h"
#include "formats/ctf/packets/missing-fields.h"
#include "formats/ctf/schema/schema.h"
#include "model/record/report.h"

typedef struct TlCtfStream TlCtfStream;

/* A field of the packet context, which may be too narrow for its count and wrap. */
typedef struct {
    uint64_t value;
    uint8_t size; /* 0 if there is no such field */
} TlCtfCounter;

/* A point in a packet where indexing cannot simply read on: damaged bytes to skip, or a step back of the
 * clock. */
typedef struct {
    uint64_t at, resume; /* in bits; equal for a step */
    int64_t shift;       /* after a step, what is added to every time */
} TlCtfBreak;

/* What indexing finds out about a packet, in the trace's time. */
typedef struct {
    int64_t opened, closed; /* by its context, or else by the events before and in it */
    int64_t first, last;    /* of its events; first > last without any */
    int64_t tail;           /* of the last event before the packet's `tail`, or INT64_MIN */
    uint64_t clock;         /* before its first event, in cycles */
    bool lacks_rest;        /* events after the last could not be read */
} TlCtfPacketTimes;

typedef struct {
    TlBytes bytes;             /* from its first byte; may go on past its end */
    uint64_t first_event, end; /* in bits */
    uint64_t locator;          /* of its first bit */
    uint64_t first_locator;    /* that is its own: the same, unless it `continues` */
    const TlCtfStreamClass *stream_class;
    const struct TlCtfRunning *running; /* set where context switches give the thread */
    int64_t cpu;                        /* or TL_UNKNOWN */
    uint8_t locator_shift;              /* 3 where events start on a byte, otherwise 0 */
    bool cut;                           /* the file ends inside it, which has been reported */
    bool ends_preview;                  /* it was cut for a preview, so its rest is not lost */
    bool has_content_size;
    bool is_bare;         /* it has no size, and so is the whole file */
    bool continues;       /* it is a further part of a bare packet that grows */
    bool follows_damage;  /* bytes before it were skipped */
    bool precedes_damage; /* the rest of its file is missing or was skipped */
    bool is_misfit;       /* the next packet or the end of the file is not where its size says */
    bool inflated;        /* `bytes` are not those in `file` */
    const void *store;    /* has a copy of its `bytes`, since the file will be overwritten; or NULL */
    const TlCtfStream *stream;
    const TlMappedFile *file;
    uint64_t offset, size;             /* in its file, in bytes */
    TlCtfCounter begin_time, end_time; /* in cycles; indexing widens them, and fills in those that lack */
    TlCtfCounter discarded, sequence;
    GArray *breaks; /* TlCtfBreak, in order; or NULL */
    uint64_t tail;  /* in bits: the tracer discarded nothing before; 0 if that is not known */
    int64_t shift;  /* added to its times up to the first step */
    TlCtfPacketTimes times;
} TlCtfPacket;

typedef struct {
    const TlCtfSchema *schema;
    const char *path;
    TlMappedFile *mapping;  /* NULL if it cannot be opened */
    TlMappedFile *inflated; /* the content of its compressed packets, or NULL */
    GArray *packets;        /* TlCtfPacket */
    TlCtfCounter stream_id;
    char *stream_name;  /* that the packet context gives, or NULL */
    uint64_t scan_from; /* the packets before this offset are known */
    bool is_growing;    /* so an end that is no whole packet is no damage */
} TlCtfFile;

/* By how much scanning a file advances the progress. */
#define TL_CTF_SCAN_STEPS 256

/* Fills in the packets, the stream's id and its name of an open file of CTF 1.8 or 2. Reports any damage. Up
 * to `n_workers` share a file of many packets. */
void tl_ctf_find_packets(TlCtfFile *file, unsigned n_workers, TlReport *report, TlProgress *progress);
void tl_ctf_file_clear(TlCtfFile *file);

/* Where in its file the bit at `position` is. For a compressed packet, that is the packet's start. */
static inline uint64_t tl_ctf_packet_offset(const TlCtfPacket *packet, uint64_t position)
{
    return packet->offset + (packet->inflated ? 0 : position / 8);
}

/* A file that grows has a mapping for each of its sizes. */
bool tl_ctf_packets_share_file(const TlCtfPacket *one, const TlCtfPacket *other);

void tl_ctf_packet_add_break(TlCtfPacket *packet, TlCtfBreak stream_break);

/* The clock before a packet's first event, given its value after the packet before. */
static inline uint64_t tl_ctf_packet_clock(const TlCtfPacket *packet, uint64_t before)
{
    TlCtfCounter time = packet->stream_class->dated_by_end ? packet->end_time : packet->begin_time;
    return tl_ctf_widen(before, time.value, tl_ctf_mask(time.size));
}

/* Aims the walker at a packet's first event. */
static inline void tl_ctf_enter_packet(TlCtfWalker *walker, const TlCtfPacket *packet)
{
    walker->bytes = packet->bytes;
    walker->end = packet->end;
    if (packet->stream_class->events_need_packet) {
        walker->position = 0;
        walker->budget = TL_CTF_MAX_VALUES;
        tl_ctf_skip(walker, packet->stream_class->schema->packet_header);
        tl_ctf_skip(walker, packet->stream_class->packet_context);
    }
    walker->position = packet->first_event;
}

/* Steps over the header at the walker's position, which is aligned for it. NULL after a fault. */
static inline const TlCtfEventClass *tl_ctf_enter_event(TlCtfWalker *walker,
                                                        const TlCtfStreamClass *stream_class)
{
    uint64_t id;
    walker->budget = TL_CTF_MAX_VALUES;
    if (!tl_ctf_run_header_plan(walker, &stream_class->header_plan, &id)) {
        walker->role_values[TL_CTF_ROLE_EVENT_CLASS] =
            stream_class->n_events == 1 ? stream_class->events[0]->id : 0;
        if (!tl_ctf_skip(walker, stream_class->event_header))
            return NULL;
        id = walker->role_values[TL_CTF_ROLE_EVENT_CLASS];
        if (G_UNLIKELY(stream_class->has_missing_fields))
            tl_draft_skip_missing(walker, stream_class, id);
    }
    const TlCtfEventClass *event_class = tl_ctf_event_class(stream_class, id);
    if (G_UNLIKELY(!event_class))
        tl_ctf_fault(walker, TL_CTF_FAULT_EVENT_CLASS, id);
    return event_class;
}
