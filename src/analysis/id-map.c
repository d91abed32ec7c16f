#include "analysis/id-map.h"

/* Keys whose value has gone back to 0 are dropped, so a map of what is in flight stays small. */
void tl_id_map_grow(TlIdMap *map)
{
    TlIdMap grown = {.capacity = 32};
    for (size_t i = 0; i < map->capacity; i++)
        grown.count += map->slots[i].value != 0;
    while (grown.capacity < grown.count * 4)
        grown.capacity *= 2;
    grown.slots = g_new0(TlIdSlot, grown.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value != 0)
            *tl_id_map_slot(&grown, map->slots[i].key) = map->slots[i];
    }
    g_free(map->slots);
    *map = grown;
}

void tl_id_map_clear(TlIdMap *map)
{
    g_free(map->slots);
    *map = (TlIdMap){0};
}
