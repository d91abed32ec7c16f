#include "model/slots.h"

#include "base/pages.h"

TlSlots *tl_slots_new(void)
{
    TlSlots *slots = g_atomic_rc_box_new0(TlSlots);
    slots->segments = g_new0(TlSegment *, TL_MAX_SEGMENTS);
    return slots;
}

TlSlots *tl_slots_ref(TlSlots *slots)
{
    return g_atomic_rc_box_acquire(slots);
}

static void clear_slots(void *data)
{
    TlSlots *slots = data;
    for (uint32_t i = 0; i < MIN(slots->n_segments, TL_MAX_SEGMENTS); i++)
        tl_pages_free(slots->segments[i], sizeof(TlSegment));
    g_free(slots->segments);
}

void tl_slots_unref(TlSlots *slots)
{
    g_atomic_rc_box_release_full(slots, clear_slots);
}

bool tl_slots_add_segment(TlSlots *slots, uint64_t *first_slot)
{
    uint32_t number = slots->n_segments++;
    if (number >= TL_MAX_SEGMENTS)
        return false;
    slots->segments[number] = tl_pages_alloc(sizeof(TlSegment));
    *first_slot = (uint64_t)number << TL_SEGMENT_BITS;
    return slots->segments[number] != NULL;
}
