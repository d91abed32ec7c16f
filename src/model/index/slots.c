#include "model/index/slots.h"

#include "base/cache-folder.h"
#include "base/parallel.h"

TlSlots *tl_slots_new(uint64_t in_memory)
{
    TlSlots *slots = g_atomic_rc_box_new0(TlSlots);
    slots->segments = g_new0(TlSegment *, TL_MAX_SEGMENTS);
    g_mutex_init(&slots->taking_lock);
    /* Each worker leaves its last segment part empty. */
    uint64_t wanted = in_memory > 0 ? in_memory / TL_SEGMENT_SLOTS + tl_parallel_workers() : 0;
    slots->memory_segments = (uint32_t)MIN(wanted, tl_pages_memory_budget() / sizeof(TlSegment));
    return slots;
}

TlSlots *tl_slots_new_borrowed(const void *segments, uint32_t count)
{
    TlSlots *slots = tl_slots_new(0);
    slots->borrows_segments = true;
    slots->n_segments = count;
    for (uint32_t i = 0; i < count; i++)
        slots->segments[i] = (TlSegment *)segments + i;
    return slots;
}

TlSlots *tl_slots_ref(TlSlots *slots)
{
    return g_atomic_rc_box_acquire(slots);
}

static void clear_slots(void *data)
{
    TlSlots *slots = data;
    for (uint32_t i = 0; !slots->borrows_segments && i < MIN(slots->n_segments, TL_MAX_SEGMENTS); i++)
        tl_pages_free(slots->segments[i], sizeof(TlSegment));
    if (slots->blocks)
        slots->free_blocks(slots->blocks);
    g_mutex_clear(&slots->taking_lock);
    g_free(slots->segments);
}

void tl_slots_unref(TlSlots *slots)
{
    g_atomic_rc_box_release_full(slots, clear_slots);
}

TlStorage tl_slots_storage(const TlSlots *slots)
{
    return slots->n_segments > slots->memory_segments ? TL_ON_DISK : TL_IN_MEMORY;
}

static TlSegment *new_segment(const TlSlots *slots, uint32_t number)
{
    if (number < slots->memory_segments)
        return tl_pages_alloc(sizeof(TlSegment), TL_IN_MEMORY);
    TlSegment *segment =
        slots->draft ? tl_cache_draft_alloc(slots->draft, number * sizeof(TlSegment), sizeof(TlSegment))
                     : NULL;
    return segment ? segment : tl_pages_alloc(sizeof(TlSegment), TL_ON_DISK);
}

bool tl_slots_add_segment(TlSlots *slots, uint64_t *first_slot)
{
    uint32_t number = slots->n_segments++;
    if (number >= TL_MAX_SEGMENTS)
        return false;
    slots->segments[number] = new_segment(slots, number);
    *first_slot = (uint64_t)number << TL_SEGMENT_BITS;
    return slots->segments[number] != NULL;
}

bool tl_slots_take(TlSlots *slots, unsigned count, uint64_t *first_slot)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&slots->taking_lock);
    if (slots->end_of_free - slots->next_free < count) {
        if (!tl_slots_add_segment(slots, first_slot))
            return false;
        slots->next_free = *first_slot;
        slots->end_of_free = *first_slot + TL_SEGMENT_SLOTS;
    }
    *first_slot = slots->next_free;
    slots->next_free += count;
    slots->n_used += count;
    return true;
}
