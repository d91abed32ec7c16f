/* The storage of an index's entries. Each entry takes one numbered slot of 12 bytes, which is split over
 * two columns. Slots are allocated in large segments and hold no pointers, so they can be written to the
 * cache and mapped from there. */
#pragma once

#include "base/checked-blocks.h"
#include "base/pages.h"
#include "model/record/event.h"

/* A stamp is the low 40 bits of the time, the type, and the high 8 bits of the locator. The leaf or run that
 * points to a slot holds a nearby time, from which the high bits of the time are restored. */
#define TL_STAMP_TIME_SHIFT 24
#define TL_STAMP_REACH (INT64_C(1) << 39)

#define TL_SEGMENT_BITS 19
#define TL_SEGMENT_SLOTS (UINT64_C(1) << TL_SEGMENT_BITS)
#define TL_MAX_SEGMENTS (1 << 16)

typedef struct {
    uint64_t stamps[TL_SEGMENT_SLOTS];
    uint32_t low_locators[TL_SEGMENT_SLOTS];
} TlSegment;

typedef struct {
    TlSegment **segments;
    _Atomic uint32_t n_segments;
    _Atomic uint64_t n_used;    /* slots handed out, for the memory figure */
    uint32_t memory_segments;   /* any more are on disk */
    struct TlCacheDraft *draft; /* if set, the file that takes those */
    bool borrows_segments;
    TlCheckedBlocks *blocks; /* if set, a cached file holds the segments, and perhaps a summary */
    void (*free_blocks)(TlCheckedBlocks *blocks);
    GMutex taking_lock; /* for tl_slots_take() */
    uint64_t next_free, end_of_free;
} TlSlots;

/* About `in_memory` entries are held in memory, if the memory budget allows. The rest go to disk. */
TlSlots *tl_slots_new(uint64_t in_memory);

/* Uses an existing array of segments, which must outlive it. */
TlSlots *tl_slots_new_borrowed(const void *segments, uint32_t count);

TlSlots *tl_slots_ref(TlSlots *slots);
void tl_slots_unref(TlSlots *slots);

/* Where to allocate data that is derived from these entries and grows with their number. */
TlStorage tl_slots_storage(const TlSlots *slots);

/* From any thread. Gives the first slot of a new segment; false when out of memory. */
bool tl_slots_add_segment(TlSlots *slots, uint64_t *first_slot);

/* From any thread. Gives the first of up to a leaf's worth of unused slots; false when out of memory. */
bool tl_slots_take(TlSlots *slots, unsigned count, uint64_t *first_slot);

/* Pointers into the two columns. Each may be used for up to one leaf's worth of slots. */
static inline uint64_t *tl_slots_stamps(const TlSlots *slots, uint64_t slot)
{
    uint64_t *at = slots->segments[slot >> TL_SEGMENT_BITS]->stamps + (slot & (TL_SEGMENT_SLOTS - 1));
    tl_checked_blocks_use(slots->blocks, at);
    return at;
}

static inline uint32_t *tl_slots_low_locators(const TlSlots *slots, uint64_t slot)
{
    uint32_t *at = slots->segments[slot >> TL_SEGMENT_BITS]->low_locators + (slot & (TL_SEGMENT_SLOTS - 1));
    tl_checked_blocks_use(slots->blocks, at);
    return at;
}

static inline uint64_t tl_stamp(int64_t time, uint16_t type, uint64_t locator)
{
    return (uint64_t)time << TL_STAMP_TIME_SHIFT | (uint64_t)type << 8 | (uint8_t)(locator >> 32);
}

static inline uint16_t tl_stamp_type(uint64_t stamp)
{
    return (uint16_t)(stamp >> 8);
}

/* `near` is within TL_STAMP_REACH of the stamp's time. */
static inline int64_t tl_stamp_time(uint64_t stamp, int64_t near)
{
    return near + ((int64_t)(stamp - ((uint64_t)near << TL_STAMP_TIME_SHIFT)) >> TL_STAMP_TIME_SHIFT);
}

static inline TlEntry tl_stamp_entry(uint64_t stamp, uint32_t low_locator, int64_t near)
{
    return (TlEntry){tl_stamp_time(stamp, near), (stamp & 0xff) << 32 | low_locator, tl_stamp_type(stamp)};
}

static inline TlEntry tl_slots_entry(const TlSlots *slots, uint64_t slot, int64_t near)
{
    return tl_stamp_entry(*tl_slots_stamps(slots, slot), *tl_slots_low_locators(slots, slot), near);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSlots, tl_slots_unref)
