#include "formats/ctf/recovery/evidence.h"

#define MAX_ID_EVIDENCE 8
#define MAX_TIME_EVIDENCE 16
#define MAX_TEXT_EVIDENCE 6

#define MAX_EVENT_BITS (8 << 16) /* where there may be no event */
#define WORK_PER_BYTE 16         /* searching is given up after reading so many events */
#define FREE_WORK (INT64_C(1) << 20)

static unsigned bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* Of the first field with that role, or 0. */
static unsigned size_of_role(const TlCtfField *field, unsigned role)
{
    unsigned size = field && field->roles & role ? field->size : 0;
    for (uint32_t i = 0; field && size == 0 && i < field->n_children; i++)
        size = size_of_role(&field->children[i], role);
    return size;
}

uint64_t tl_ctf_elapsed(const TlCtfSearch *search, uint64_t from, uint64_t to)
{
    return (to - from) & tl_ctf_mask(search->time_size);
}

unsigned tl_ctf_time_evidence(const TlCtfSearch *search, uint64_t from, uint64_t to)
{
    unsigned size = MIN(search->time_size, TL_CTF_MAX_TIME_BITS);
    uint64_t cycles = tl_ctf_elapsed(search, from, to);
    return cycles > 0 && bit_length(cycles) < size ? MIN(size - bit_length(cycles), MAX_TIME_EVIDENCE) : 0;
}

int64_t tl_ctf_count_characters(TlCtfSearch *search, const TlCtfScannedEvent *event)
{
    TlCtfWalker walker = search->walker;
    TlValue payload;
    walker.position = event->start;
    walker.end = event->end;
    tl_arena_reset(&search->arena);
    if (!tl_ctf_enter_event(&walker, search->stream_class) ||
        !tl_ctf_skip(&walker, search->stream_class->common_context) ||
        !tl_ctf_skip(&walker, event->event_class->context) ||
        !tl_ctf_read(&walker, event->event_class->payload, &payload))
        return 0;
    int64_t n_characters = 0;
    for (uint32_t i = 0; i < payload.length; i++) {
        const TlValue *value = &payload.items[i];
        for (uint32_t at = 0; value->kind == TL_VALUE_TEXT && at < value->length; at++, n_characters++) {
            if (g_ascii_iscntrl(value->text[at]) && !g_ascii_isspace(value->text[at]))
                return -1;
        }
        if (value->kind == TL_VALUE_TEXT && !g_utf8_validate_len(value->text, value->length, NULL))
            return -1;
    }
    return n_characters;
}

unsigned tl_ctf_evidence(TlCtfSearch *search, const TlCtfScannedEvent *before, const TlCtfScannedEvent *event)
{
    if (event->event_class == before->event_class && tl_ctf_elapsed(search, before->clock, event->clock) == 0)
        return 0;
    int64_t n_characters = tl_ctf_count_characters(search, event);
    /* Without times, a repeated ID may be any byte that all events have in common. */
    bool id_counts =
        search->time_size > 0 ? event->event_class->id != 0 : event->event_class != before->event_class;
    return (id_counts ? search->id_evidence : 0) + tl_ctf_time_evidence(search, before->clock, event->clock) +
           (unsigned)CLAMP(n_characters, 0, MAX_TEXT_EVIDENCE);
}

bool tl_ctf_try_event(TlCtfSearch *search, uint64_t position, uint64_t clock, TlCtfScannedEvent *event)
{
    TlCtfWalker *walker = &search->walker;
    walker->position = position;
    walker->clock = clock;
    walker->end = MIN(search->packet->end, position + MAX_EVENT_BITS);
    bool whole = tl_ctf_scan_event(walker, search->stream_class, event);
    uint64_t bits = whole                               ? event->end - position
                    : walker->fault == TL_CTF_FAULT_END ? walker->end - position
                                                        : 0;
    search->work_left -= 1 + (int64_t)(bits / 1024) + (TL_CTF_MAX_VALUES - MAX(walker->budget, 0)) / 64;
    search->met_end |= !whole && walker->fault == TL_CTF_FAULT_END && walker->end == search->packet->end;
    walker->end = search->packet->end;
    return whole;
}

void tl_ctf_search_init(TlCtfSearch *search, TlCtfPacket *packet, uint32_t n_registers, TlLoad *load)
{
    const TlCtfStreamClass *stream_class = packet->stream_class;
    unsigned id_size = size_of_role(stream_class->event_header, TL_CTF_ROLE(EVENT_CLASS));
    unsigned needed = bit_length(stream_class->n_events - 1);
    *search = (TlCtfSearch){.packet = packet,
                            .stream_class = stream_class,
                            .load = load,
                            .walker = {.registers = g_new0(uint64_t, n_registers), .arena = &search->arena},
                            .id_evidence = id_size > needed ? MIN(id_size - needed, MAX_ID_EVIDENCE) : 0,
                            .time_size = size_of_role(stream_class->event_header, TL_CTF_ROLE(TIME)),
                            .step = stream_class->header_plan.align,
                            .work_left = FREE_WORK + (int64_t)(packet->end / 8) * WORK_PER_BYTE,
                            .recent = g_array_new(false, false, sizeof(TlCtfScannedEvent))};
    tl_ctf_search_rewind(search);
}

void tl_ctf_search_rewind(TlCtfSearch *search)
{
    search->walker.clock = search->clock = tl_ctf_packet_clock(search->packet, 0);
    tl_ctf_enter_packet(&search->walker, search->packet);
}

void tl_ctf_search_clear(TlCtfSearch *search)
{
    g_free(search->walker.registers);
    g_array_unref(search->recent);
    tl_arena_clear(&search->arena);
}
