#include "formats/ctf/losses.h"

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

static int64_t time_of(const TlCtfIndexing *indexing, const TlCtfPacket *packet, bool at_end)
{
    const TlCtfClock *clock = packet->stream_class->clock;
    int64_t time;
    if (!indexing->timed)
        return (int64_t)(packet->locator + (at_end ? packet->end >> packet->locator_shift : 0));
    if (clock && tl_ctf_clock_time(clock, (at_end ? packet->end_time : packet->begin_time).value, &time))
        return time;
    return indexing->stand_in_time;
}

static void add_loss(const TlCtfIndexing *indexing, const TlCtfPacket *before, const TlCtfPacket *packet,
                     TlLoss loss)
{
    loss.time = loss.begin = time_of(indexing, before, true);
    /* The drafts count discarded events up to a packet's start, and later versions up to its end. */
    bool to_end = loss.events > 0 && !packet->stream_class->schema->draft;
    loss.end = MAX(loss.begin, time_of(indexing, packet, to_end));
    loss.cpu = packet->cpu;
    tl_load_add_loss(indexing->load, &loss);
}

void tl_ctf_report_losses(const TlCtfStream *stream, const TlCtfIndexing *indexing)
{
    const TlCtfPacket *const *packets = (const TlCtfPacket *const *)stream->packets->pdata;
    uint64_t discarded = packets[0]->discarded.value;
    uint64_t sequence = packets[0]->sequence.value;
    bool is_draft = packets[0]->stream_class->schema->draft != NULL;
    for (unsigned i = 1; i < stream->packets->len; i++) {
        uint64_t events = rise(&discarded, packets[i]->discarded, is_draft);
        uint64_t step = rise(&sequence, packets[i]->sequence, is_draft);
        if (events > 0)
            add_loss(indexing, packets[i - 1], packets[i], (TlLoss){.events = events});
        if (step > 1)
            add_loss(indexing, packets[i - 1], packets[i], (TlLoss){.packets = step - 1});
    }
}
