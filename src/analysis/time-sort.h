/* Sorts some thousands of things by time. Where they come from many tracks or lanes, that takes a fraction of
 * the time of merging them with a heap. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    int64_t time;
    uint32_t owner, detail; /* for the caller's use */
} TlTimed;

/* Zero-initialise it, and use it again by setting `count` to 0. */
typedef struct {
    TlTimed *items, *spare;
    size_t count, room;
} TlTimedList;

void tl_timed_list_grow(TlTimedList *list, size_t more);
void tl_timed_list_clear(TlTimedList *list);

/* Where up to `more` items may be written. The caller then adds to `count`. */
static inline TlTimed *tl_timed_list_reserve(TlTimedList *list, size_t more)
{
    if (G_UNLIKELY(list->room - list->count < more))
        tl_timed_list_grow(list, more);
    return list->items + list->count;
}

/* Items of one time stay in their order. */
void tl_timed_list_sort(TlTimedList *list);
