#include "analysis/time-sort.h"

#define DIGIT_BITS 11
#define N_DIGITS (1U << DIGIT_BITS)
#define MOST_INSERTED 48

void tl_timed_list_grow(TlTimedList *list, size_t more)
{
    list->room = MAX(2 * list->room, list->count + more);
    list->items = g_renew(TlTimed, list->items, list->room);
    g_free(list->spare);
    list->spare = g_new(TlTimed, list->room);
}

void tl_timed_list_clear(TlTimedList *list)
{
    g_free(list->items);
    g_free(list->spare);
    *list = (TlTimedList){0};
}

static void sort_by_insertion(TlTimed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        TlTimed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].time > item.time; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* The two leading digits of a time. */
typedef struct {
    uint64_t origin;
    unsigned shift;
} Scale;

static inline size_t key_of(Scale scale, const TlTimed *item)
{
    return ((uint64_t)item->time - scale.origin) >> scale.shift;
}

static Scale find_scale(const TlTimed *items, size_t count)
{
    int64_t first = INT64_MAX;
    int64_t last = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        first = MIN(first, items[i].time);
        last = MAX(last, items[i].time);
    }
    unsigned bits = 64 - (unsigned)__builtin_clzll(((uint64_t)last - (uint64_t)first) | 1);
    return (Scale){(uint64_t)first, MAX(bits, 2 * DIGIT_BITS) - 2 * DIGIT_BITS};
}

static void sort_by_key(TlTimed *items, TlTimed *spare, size_t count, Scale scale)
{
    uint32_t low[N_DIGITS + 1] = {0};
    uint32_t high[N_DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t key = key_of(scale, &items[i]);
        low[key % N_DIGITS + 1]++;
        high[key / N_DIGITS + 1]++;
    }
    for (size_t digit = 1; digit < N_DIGITS; digit++) {
        low[digit] += low[digit - 1];
        high[digit] += high[digit - 1];
    }
    for (size_t i = 0; i < count; i++)
        spare[low[key_of(scale, &items[i]) % N_DIGITS]++] = items[i];
    for (size_t i = 0; i < count; i++)
        items[high[key_of(scale, &spare[i]) / N_DIGITS]++] = spare[i];
}

static void sort(TlTimed *items, TlTimed *spare, size_t count)
{
    if (count <= MOST_INSERTED) {
        sort_by_insertion(items, count);
        return;
    }
    Scale scale = find_scale(items, count);
    sort_by_key(items, spare, count, scale);
    for (size_t end = 1; scale.shift > 0 && end < count; end++) {
        if (G_LIKELY(items[end - 1].time <= items[end].time))
            continue;
        size_t key = key_of(scale, &items[end]);
        size_t first = end;
        while (first > 0 && key_of(scale, &items[first - 1]) == key)
            first--;
        while (end < count && key_of(scale, &items[end]) == key)
            end++;
        sort(items + first, spare, end - first);
    }
}

void tl_timed_list_sort(TlTimedList *list)
{
    sort(list->items, list->spare, list->count);
}
