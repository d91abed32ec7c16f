/* A range of locators: gives them to packets, and finds the packet of each again. A finished trace has one
 * such range, and a followed one has one for each stream. */
#pragma once

#include "base/revision.h"
#include "formats/ctf/packets/packet.h"
#include "model/record/event.h"

/* The model keeps the highest locators for its own records. */
#define TL_CTF_MAX_LOCATOR (TL_LOCATOR_MAX - UINT32_MAX)

typedef struct {
    uint64_t first, end; /* equal while it is empty */
    unsigned bucket_shift;
    unsigned n_packets;
    TlRevision *packets; /* of const TlCtfPacket * */
    TlRevision *buckets; /* of uint32_t: the packet at each multiple of 2^bucket_shift from `first` */
} TlCtfLookup;

/* How many locators the packets take. */
uint64_t tl_ctf_count_locators(TlCtfPacket *const *packets, size_t count);

void tl_ctf_set_too_large(GError **error);

/* Gives the packets the locators from `end` on. Copies of the lookup stay as they are. */
bool tl_ctf_lookup_add(TlCtfLookup *lookup, TlCtfPacket *const *packets, size_t count, GError **error);

/* Leaves so many of its first packets. The locators of the others are given out again. */
void tl_ctf_lookup_shorten(TlCtfLookup *lookup, unsigned count);

/* Takes out so many of its first packets, but not all. False if memory ran out. */
bool tl_ctf_lookup_forget(TlCtfLookup *lookup, unsigned count);

TlCtfLookup tl_ctf_lookup_copy(const TlCtfLookup *lookup);
void tl_ctf_lookup_clear(TlCtfLookup *lookup);

/* NULL if the locator is not in the range. */
static inline const TlCtfPacket *tl_ctf_lookup_find(const TlCtfLookup *lookup, uint64_t locator)
{
    if (G_UNLIKELY(locator - lookup->first >= lookup->end - lookup->first))
        return NULL;
    const TlCtfPacket *const *packets = (const TlCtfPacket *const *)lookup->packets->data;
    const uint32_t *bucket =
        (const uint32_t *)lookup->buckets->data + ((locator - lookup->first) >> lookup->bucket_shift);
    uint32_t low = bucket[0];
    for (uint32_t high = bucket[1]; low < high;) {
        uint32_t middle = high - (high - low) / 2;
        if (packets[middle]->first_locator <= locator)
            low = middle;
        else
            high = middle - 1;
    }
    return packets[low];
}

/* The same for an array of TlCtfLookup in ascending order. */
const TlCtfPacket *tl_ctf_lookups_find(const GArray *lookups, uint64_t locator);
