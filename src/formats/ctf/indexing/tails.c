#include "formats/ctf/indexing/tails.h"

#include "base/parallel.h"
#include "formats/ctf/recovery/event-scan.h"

/* Larger than the events that LTTng writes in practice. */
#define USUAL_TAIL_BITS (UINT64_C(4096) * 8)

/* The usual tail would be much of a packet below this size, so there the events are measured. */
#define SMALL_PACKET_BITS (16 * USUAL_TAIL_BITS)

typedef struct {
    const TlCtfSource *source;
    const TlCtfStream *stream; /* the one being measured */
    TlProgress *progress;
    uint64_t largest[TL_MAX_WORKERS]; /* event, in bits */
} Measuring;

static bool has_tail(const TlCtfPacket *packet)
{
    return packet->discarded.value > 0 && !packet->breaks && packet->stream_class->clock &&
           tl_ctf_is_of_lttng(packet->stream_class->schema);
}

static bool has_small_tail(const TlCtfPacket *packet)
{
    return has_tail(packet) && packet->end < SMALL_PACKET_BITS;
}

static bool needs_measuring(const TlCtfStream *stream)
{
    for (unsigned i = stream->indexed.n_packets; i < stream->packets->len; i++) {
        if (has_small_tail(stream->packets->pdata[i]))
            return true;
    }
    return false;
}

static void measure_packet(size_t number, unsigned worker, void *data)
{
    Measuring *measuring = data;
    const TlCtfPacket *packet =
        measuring->stream->packets->pdata[measuring->stream->indexed.n_packets + number];
    if (packet->end >= SMALL_PACKET_BITS || tl_progress_is_cancelled(measuring->progress))
        return;
    g_autofree uint64_t *registers = g_new0(uint64_t, measuring->source->n_registers);
    TlCtfWalker walker = {.registers = registers};
    tl_ctf_enter_packet(&walker, packet);
    uint64_t largest = measuring->largest[worker];
    for (TlCtfScannedEvent event;
         !tl_ctf_scan_is_done(&walker, packet) && tl_ctf_scan_event(&walker, packet->stream_class, &event);)
        largest = MAX(largest, event.end - event.start);
    measuring->largest[worker] = largest;
}

void tl_ctf_find_tails(TlCtfSource *source, TlProgress *progress)
{
    Measuring measuring = {.source = source, .progress = progress};
    for (unsigned i = 0; i < source->streams->len; i++) {
        measuring.stream = source->streams->pdata[i];
        if (needs_measuring(measuring.stream))
            tl_parallel_for(measuring.stream->packets->len - measuring.stream->indexed.n_packets,
                            measure_packet, &measuring);
    }
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        source->largest_event = MAX(source->largest_event, measuring.largest[worker]);
    for (unsigned i = 0; i < source->packets->len; i++) {
        TlCtfPacket *packet = source->packets->pdata[i];
        /* A discarded event may have been larger than any that was kept. */
        uint64_t length =
            MAX(2 * source->largest_event, packet->end < SMALL_PACKET_BITS ? 0 : USUAL_TAIL_BITS);
        packet->tail = has_tail(packet) && packet->end > length ? packet->end - length : 0;
    }
}
