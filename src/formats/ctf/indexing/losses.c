#include "formats/ctf/indexing/losses.h"

#include "base/units.h"

#include <inttypes.h>

/* How far a running total has moved past `highest`, which follows it. LTTng may write a total of 0 in the
 * middle of a stream, so outside the drafts a fall counts only where a narrow field has plainly wrapped. */
static uint64_t rise(uint64_t *highest, TlCtfCounter now, bool is_draft)
{
    uint64_t mask = tl_ctf_mask(now.size);
    uint64_t step = (now.value - *highest) & mask;
    if (!is_draft && now.value < *highest && (now.size == 64 || step > mask / 2))
        return 0;
    *highest = now.value;
    return step;
}

typedef struct {
    const TlCtfPacket *const *packets;
    unsigned count;
    TlLoad *load;
} Stream;

static bool has_events(const TlCtfPacket *packet)
{
    return packet->times.first <= packet->times.last;
}

/* Packets' own times are not to be trusted: old tracers let them overlap, or put events outside them. So
 * these two give the earliest that a packet may have closed, and the latest that it may have opened. */
static int64_t closed_from(const Stream *stream, unsigned at)
{
    const TlCtfPacket *packet = stream->packets[at];
    const TlCtfPacket *next = at + 1 < stream->count ? stream->packets[at + 1] : NULL;
    return next && has_events(next) ? MIN(packet->times.closed, next->times.first) : packet->times.closed;
}

static int64_t opened_by(const TlCtfPacket *packet)
{
    if (packet->begin_time.size)
        return packet->times.opened;
    return has_events(packet) ? packet->times.first : packet->times.closed;
}

/* The latest that it may have closed. */
static int64_t closed_by(const Stream *stream, unsigned at)
{
    const TlCtfPacket *packet = stream->packets[at];
    int64_t time = MAX(packet->times.closed, packet->times.last);
    return !packet->end_time.size && at + 1 < stream->count ? MAX(time, opened_by(stream->packets[at + 1]))
                                                            : time;
}

static bool has_tail(const TlCtfPacket *packet)
{
    return packet->times.tail != INT64_MIN;
}

static void doubt_tail(const Stream *stream, unsigned at)
{
    const TlCtfPacket *packet = stream->packets[at];
    int64_t end = MAX(closed_by(stream, at), tl_time_add(packet->times.last, 1));
    if (has_tail(packet))
        tl_load_add_blind_spot(stream->load, &(TlBlindSpot){packet->times.tail, end, packet->cpu});
}

static void add_loss(const Stream *stream, unsigned at, TlLoss loss)
{
    const TlCtfPacket *packet = stream->packets[at];
    loss.end = MAX(loss.begin, loss.end);
    loss.cpu = packet->cpu;
    loss.is_narrowed = loss.events > 0 && has_tail(packet);
    if (loss.is_narrowed) {
        /* The packet before may have been filled to its last byte, and closed before the discarding began. */
        if (loss.begin < packet->times.first)
            tl_load_add_blind_spot(stream->load, &(TlBlindSpot){loss.begin, packet->times.first, loss.cpu});
        doubt_tail(stream, at);
    }
    tl_load_add_loss(stream->load, &loss);
}

/* A count runs from the stream's start, which only a packet number of 0 shows to be here. */
static void report_first_count(const Stream *stream)
{
    const TlCtfPacket *packet = stream->packets[0];
    uint64_t events = packet->discarded.value;
    if (events == 0 || packet->stream_class->schema->draft)
        return;
    if (packet->sequence.size && packet->sequence.value == 0) {
        int64_t time = has_events(packet) ? packet->times.first : packet->times.closed;
        int64_t begin = packet->begin_time.size ? MIN(packet->times.opened, time) : time;
        add_loss(stream, 0,
                 (TlLoss){.time = time, .begin = begin, .end = closed_by(stream, 0), .events = events});
        return;
    }
    doubt_tail(stream, 0);
    tl_report_diagnostic(tl_load_report(stream->load), TL_SEVERITY_NOTE, tl_mapped_file_name(packet->file),
                         (int64_t)packet->offset,
                         "The tracer had discarded %" PRIu64 " events by the end of this packet, in it or in "
                         "earlier ones that the trace lacks.",
                         events);
}

static void report_counts(const Stream *stream, TlCtfIndexed *indexed, unsigned end)
{
    const TlCtfPacket *const *packets = stream->packets;
    bool is_draft = packets[0]->stream_class->schema->draft != NULL;
    for (unsigned i = MAX(indexed->n_counted, 1); i < end; i++) {
        unsigned counted = indexed->last_sound_count;
        uint64_t events = rise(&indexed->discarded, packets[i]->discarded, is_draft);
        uint64_t step = rise(&indexed->sequence, packets[i]->sequence, is_draft);
        int64_t time = packets[i - 1]->times.closed;
        /* The drafts count discarded events up to a packet's start, and later versions up to its end. */
        if (events > 0)
            add_loss(stream, i,
                     (TlLoss){.time = time,
                              .begin = is_draft ? MIN(time, packets[counted]->times.opened)
                                                : closed_from(stream, counted),
                              .end = MAX(time, is_draft ? opened_by(packets[i]) : closed_by(stream, i)),
                              .events = events});
        /* A packet that a slow writer held back has counted the events that this one had no room for. */
        if (events == 0 && packets[i]->discarded.value > packets[i - 1]->discarded.value)
            doubt_tail(stream, i);
        if (step > 1 || packets[i]->follows_damage || packets[i - 1]->precedes_damage)
            add_loss(stream, i,
                     (TlLoss){.time = time,
                              .begin = closed_from(stream, i - 1),
                              .end = MAX(time, opened_by(packets[i])),
                              .packets = step > 1 ? step - 1 : 0});
        if (packets[i]->discarded.value == indexed->discarded)
            indexed->last_sound_count = i;
    }
}

static void report_unread_rests(const Stream *stream, unsigned first, unsigned end)
{
    for (unsigned i = first; i < end; i++) {
        const TlCtfPacket *packet = stream->packets[i];
        if (!packet->times.lacks_rest || packet->ends_preview ||
            (!has_events(packet) && !packet->begin_time.size && i == 0))
            continue;
        int64_t time = has_events(packet) ? packet->times.last : packet->times.opened;
        add_loss(stream, i, (TlLoss){.time = time, .begin = time, .end = closed_by(stream, i)});
    }
}

void tl_ctf_report_losses(TlCtfStream *stream, bool is_whole, TlLoad *load)
{
    const Stream all = {(const TlCtfPacket *const *)stream->packets->pdata, stream->packets->len, load};
    TlCtfIndexed *indexed = &stream->indexed;
    /* Without a time of its own for that, only the next packet tells by when one has closed. */
    unsigned end = all.count - (!is_whole && !all.packets[all.count - 1]->end_time.size);
    if (end <= indexed->n_counted)
        return;
    if (indexed->n_counted == 0) {
        if (!indexed->lacks_start)
            report_first_count(&all);
        indexed->discarded = all.packets[0]->discarded.value;
        indexed->sequence = all.packets[0]->sequence.value;
    }
    report_counts(&all, indexed, end);
    report_unread_rests(&all, indexed->n_counted, end);
    indexed->n_counted = end;
}
