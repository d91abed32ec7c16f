#include "formats/ctf/roles/numbers.h"

#include "formats/ctf/source/decode.h"
#include "formats/ctf/source/source.h"

#include <xxhash.h>

#define N_PLACES 8

/* Where the number lies in events of one class that have the usual header and are aligned alike. */
typedef struct {
    const TlCtfStreamClass *stream_class;
    uint64_t id;
    uint64_t align_mask, misalignment;
    uint64_t offset; /* in bits from the event's start */
    const TlCtfField *field;
    bool is_begin;
} Place;

/* Follows a plan while its steps have fixed sizes, as far as the value of that register or else its end. */
static bool follow(const TlCtfStep *step, TlCtfRegister wanted, Place *place, uint64_t *position)
{
    for (;; step++) {
        *position = ((*position + step->align_mask) & ~(uint64_t)step->align_mask) + step->skip;
        place->align_mask |= step->align_mask;
        if (step->action == TL_CTF_STEP_STORE_INTEGER && step->field->store == wanted)
            place->field = step->field;
        if (step->action == TL_CTF_STEP_END || place->field)
            return true;
        if (step->action != TL_CTF_STEP_MOVE && step->action != TL_CTF_STEP_STORE_INTEGER &&
            step->action != TL_CTF_STEP_STORE_TEXT)
            return false;
    }
}

static bool find_place(const TlCtfStreamClass *stream_class, uint64_t id, uint64_t start,
                       const TlMeaning *meaning, Place *place)
{
    const TlCtfEventClass *event_class = tl_ctf_event_class(stream_class, id);
    if (!event_class || !event_class->meaning.role_value || !meaning->numbered ||
        meaning->kind == TL_SPAN_SYSCALL)
        return false;
    TlCtfRegister wanted = event_class->meaning.role_value;
    uint64_t position = start + stream_class->header_plan.bits;
    *place = (Place){stream_class, id, .is_begin = meaning->role == TL_ROLE_BEGIN};
    if (!follow(stream_class->common_steps, wanted, place, &position) || place->field ||
        !follow(event_class->plan, wanted, place, &position) || !place->field)
        return false;
    place->misalignment = start & place->align_mask;
    place->offset = position - start;
    return true;
}

static inline bool holds(const TlCtfPacket *packet, uint64_t locator)
{
    return locator >= packet->first_locator &&
           locator - packet->locator < packet->end >> packet->locator_shift;
}

static inline uint64_t position_in(const TlCtfPacket *packet, uint64_t locator)
{
    return (locator - packet->locator) << packet->locator_shift;
}

size_t tl_ctf_read_numbers(void *source, void *scratch G_GNUC_UNUSED, const TlEntry *entries, size_t count,
                           const TlMeaning *meanings, TlEventNumber *numbers)
{
    if (meanings[entries[0].type].kind == TL_SPAN_SYSCALL)
        return 0;
    Place places[N_PLACES] = {0};
    const TlCtfPacket *packet = NULL;
    for (size_t i = 0; i < count; i++) {
        if (G_UNLIKELY(!packet || !holds(packet, entries[i].locator))) {
            packet = tl_ctf_source_packet(source, entries[i].locator);
            if (!packet)
                return i;
        }
        uint64_t ahead = entries[MIN(i + TL_NUMBERS_AHEAD, count - 1)].locator;
        if (holds(packet, ahead))
            __builtin_prefetch(packet->bytes.data + position_in(packet, ahead) / 8);
        else
            tl_ctf_prefetch(source, ahead);
        const TlCtfStreamClass *stream_class = packet->stream_class;
        uint64_t start = position_in(packet, entries[i].locator);
        if (G_UNLIKELY(start % 8 || (start + stream_class->header_plan.bits) / 8 + 8 > packet->bytes.size))
            return i;
        uint64_t id = tl_ctf_peek(packet->bytes.data + start / 8, &stream_class->header_plan.id);
        Place *place = &places[id % N_PLACES];
        if (G_UNLIKELY(place->stream_class != stream_class || place->id != id ||
                       (start & place->align_mask) != place->misalignment) &&
            (id >= stream_class->header_plan.n_ids ||
             !find_place(stream_class, id, start, &meanings[entries[i].type], place)))
            return i;
        if (G_UNLIKELY(start + place->offset + place->field->size > packet->end))
            return i;
        uint64_t value = tl_ctf_load(packet->bytes, start + place->offset, place->field);
        numbers[i] = (TlEventNumber){value, place->is_begin | (value != UINT64_MAX)};
    }
    return count;
}

bool tl_ctf_hash_payload(void *source, void *scratch, TlEntry entry, uint64_t *hash)
{
    TlCtfWatchedFields event;
    if (!tl_ctf_read_watched_fields(source, scratch, entry.locator, &event) || event.own_fields % 8 != 0 ||
        event.walker->position % 8 != 0)
        return false;
    *hash = XXH3_64bits_withSeed(event.packet->bytes.data + event.own_fields / 8,
                                 (event.walker->position - event.own_fields) / 8, entry.type);
    return true;
}
