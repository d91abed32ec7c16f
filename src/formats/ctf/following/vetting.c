#include "formats/ctf/following/vetting.h"

#include "formats/ctf/recovery/event-scan.h"

static void note_clock(TlCtfVetted *vetted, const TlCtfPacket *packet, uint64_t clock, uint64_t leap)
{
    TlCtfClockState *clocks = &vetted->clocks;
    vetted->n_wanted -= vetted->n_wanted > 0;
    if (G_UNLIKELY(clock - clocks->last > leap) && clocks->n_known > 0) {
        bool falls = tl_ctf_clock_falls(packet->stream_class->clock, clocks->last, clock);
        vetted->has_fall |= falls;
        if (falls || clock > clocks->last)
            vetted->n_wanted = TL_CTF_CONFIRMATIONS;
    }
    clocks->before_last = clocks->last;
    clocks->clock = clocks->last = clock;
    clocks->n_known += clocks->n_known < 2;
}

/* A gap of more than `leap` cycles may be noise. False if it meets an event that is not declared. */
static bool walk(const TlCtfPacket *packet, const GArray *gaps, uint64_t leap, TlCtfVetted *vetted)
{
    g_autofree uint64_t *registers = g_new0(uint64_t, packet->stream_class->schema->n_registers);
    TlCtfWalker walker = {.registers = registers};
    tl_ctf_enter_packet(&walker, packet);
    walker.clock = vetted->clocks.clock = tl_ctf_packet_clock(packet, vetted->clocks.clock);
    unsigned next_gap = 0;
    for (TlCtfScannedEvent event; tl_ctf_scan_goes_on(&walker, packet, gaps, &next_gap);) {
        if (!tl_ctf_scan_event(&walker, packet->stream_class, &event))
            return walker.fault != TL_CTF_FAULT_EVENT_CLASS;
        note_clock(vetted, packet, event.clock, leap);
    }
    return true;
}

void tl_ctf_turn_back_clocks(TlCtfClockState *clocks, const TlCtfCapture *capture)
{
    clocks->clock = capture->clock;
    clocks->n_known = 0;
}

static void read_on(TlCtfPacket *packet, TlCtfWatchedFile *file, bool is_due, const TlCtfUpdate *update)
{
    TlCtfCapture *capture = &file->capture;
    if (!file->resync)
        file->resync = tl_ctf_resync_new();
    capture->is_growing = !update->is_last;
    capture->expects_metadata = !update->is_last && !file->metadata->is_settled;
    capture->has_new_schema = file->schema_read_at != file->metadata->read_at;
    capture->is_due = is_due;
    file->schema_read_at = file->metadata->read_at;
    packet->breaks = file->gaps;
    tl_ctf_resync_on(file->resync, packet, capture, update->source->n_registers, update->load);
    file->gaps = g_steal_pointer(&packet->breaks);
}

static bool vet_bare(TlCtfPacket *packet, TlCtfWatchedFile *file, TlCtfVetted *vetted, bool is_due,
                     const TlCtfUpdate *update)
{
    if (packet->stream_class->n_events == 0)
        return update->is_last;
    read_on(packet, file, is_due, update);
    const TlCtfCapture *capture = &file->capture;
    if (capture->bits_taken > packet->first_event) {
        packet->continues = true;
        packet->first_event = capture->bits_taken;
        packet->begin_time = (TlCtfCounter){0};
    }
    /* A gap is indexed with the event after it. */
    uint64_t first =
        file->gaps ? g_array_index(file->gaps, TlCtfBreak, file->gaps->len - 1).resume : packet->first_event;
    if (!update->is_last && capture->end <= first)
        return false;
    packet->end = update->is_last ? packet->end : capture->end;
    if (capture->takes_back)
        tl_ctf_turn_back_clocks(&vetted->clocks, capture);
    walk(packet, file->gaps, capture->leap, vetted);
    vetted->n_wanted += capture->is_in_doubt;
    return true;
}

bool tl_ctf_vet(TlCtfPacket *packet, TlCtfWatchedFile *file, TlCtfVetted *vetted, bool is_due,
                TlCtfUpdate *update)
{
    if (packet->is_bare)
        return vet_bare(packet, file, vetted, is_due, update);
    /* LTTng may write its metadata any time later, so only a sign of damage in the file ends the wait. */
    if (walk(packet, NULL, INT64_MAX, vetted) || update->is_last || file->damage)
        return true;
    update->lacks_metadata = true;
    return false;
}
