#include "formats/ctf/following/vetting.h"

#include "formats/ctf/recovery/clock-steps.h"
#include "formats/ctf/recovery/edges.h"
#include "formats/ctf/recovery/event-scan.h"
#include "formats/ctf/recovery/resync.h"

/* More than this is not an event that is half written, and tells no more of how a capture began. */
#define LONG_STRETCH_BITS (UINT64_C(8) << 16)

typedef struct {
    TlCtfWalker walker;
    uint64_t end; /* of the last whole event */
    bool has_fault, steps_back;
} Walk;

static Walk walk_from(uint64_t position, const TlCtfPacket *packet, TlCtfVetted *vetted)
{
    g_autofree uint64_t *registers = g_new0(uint64_t, packet->stream_class->schema->n_registers);
    Walk walk = {.walker.registers = registers, .end = position};
    tl_ctf_enter_packet(&walk.walker, packet);
    walk.walker.position = position;
    walk.walker.clock = vetted->clock = tl_ctf_packet_clock(packet, vetted->clock);
    for (TlCtfScannedEvent event; !tl_ctf_scan_is_done(&walk.walker, packet);) {
        walk.has_fault = !tl_ctf_scan_event(&walk.walker, packet->stream_class, &event);
        if (walk.has_fault)
            break;
        if (G_UNLIKELY(event.clock < vetted->last_event))
            walk.steps_back |=
                tl_ctf_clock_falls(packet->stream_class->clock, vetted->last_event, event.clock);
        vetted->clock = vetted->last_event = event.clock;
        walk.end = event.end;
    }
    walk.walker.registers = NULL;
    return walk;
}

static bool is_out_of_step(const Walk *walk, const TlCtfPacket *packet, const TlCtfWatchedFile *file,
                           bool is_last)
{
    if (!walk->has_fault)
        return false;
    if (!is_last && walk->walker.fault == TL_CTF_FAULT_END)
        return packet->end - walk->end > LONG_STRETCH_BITS;
    if (!is_last && walk->walker.fault == TL_CTF_FAULT_EVENT_CLASS)
        return file->metadata->is_settled;
    return tl_ctf_needs_resync(packet, &walk->walker, walk->end);
}

static TlCtfVerdict vet_bare(TlCtfPacket *packet, const TlCtfWatchedFile *file, TlCtfVetted *vetted,
                             const TlCtfUpdate *update)
{
    if (file->is_adrift || (!file->begins_in_event && file->bits_taken < LONG_STRETCH_BITS &&
                            tl_ctf_starts_in_event(packet, update->source->n_registers, update->load)))
        return TL_CTF_PACKET_OUT_OF_STEP;
    if (file->bits_taken > 0) {
        packet->continues = true;
        packet->first_event = file->bits_taken;
        packet->begin_time = (TlCtfCounter){0};
    }
    Walk walk = walk_from(packet->first_event, packet, vetted);
    if (is_out_of_step(&walk, packet, file, update->is_last))
        return TL_CTF_PACKET_OUT_OF_STEP;
    if (!update->is_last)
        packet->end = walk.end;
    if (packet->end == packet->first_event && !update->is_last)
        return TL_CTF_PACKET_EARLY;
    return walk.steps_back ? TL_CTF_PACKET_STEPS_BACK : TL_CTF_PACKET_SOUND;
}

TlCtfVerdict tl_ctf_vet(TlCtfPacket *packet, const TlCtfWatchedFile *file, TlCtfVetted *vetted,
                        const TlCtfUpdate *update)
{
    if (packet->is_bare)
        return vet_bare(packet, file, vetted, update);
    Walk walk = walk_from(packet->first_event, packet, vetted);
    /* LTTng may write its metadata any time later, so only a sign of damage in the file ends the wait. */
    if (walk.has_fault && walk.walker.fault == TL_CTF_FAULT_EVENT_CLASS && !update->is_last && !file->damage)
        return TL_CTF_PACKET_EARLY;
    return walk.steps_back ? TL_CTF_PACKET_STEPS_BACK : TL_CTF_PACKET_SOUND;
}

void tl_ctf_bring_into_step(TlCtfPacket *packet, TlCtfWatchedFile *file, TlCtfVetted *vetted,
                            const TlCtfUpdate *update)
{
    file->begins_in_event = tl_ctf_starts_in_event(packet, update->source->n_registers, update->load);
    tl_ctf_resync(packet, update->source->n_registers, update->load);
    uint64_t resume = packet->breaks
                          ? g_array_index(packet->breaks, TlCtfBreak, packet->breaks->len - 1).resume
                          : packet->first_event;
    file->is_adrift = resume >= packet->end;
    if (!file->is_adrift)
        packet->end = walk_from(resume, packet, vetted).end;
}
