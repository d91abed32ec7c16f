#include "formats/ctf/source/lookup.h"

#include "base/error.h"

static uint64_t count_skipped(const TlCtfPacket *packet)
{
    return packet->continues ? packet->first_event >> packet->locator_shift : 0;
}

uint64_t tl_ctf_count_locators(TlCtfPacket *const *packets, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (packets[i]->end >> packets[i]->locator_shift) + 1 - count_skipped(packets[i]);
    return sum;
}

void tl_ctf_set_too_large(GError **error)
{
    g_set_error(error, TL_ERROR, TL_ERROR_LIMIT,
                "The streams are larger than the limit of 1,000 GiB, or 127 GiB of bit-packed events.");
}

static const TlCtfPacket *const *packets_of(const TlCtfLookup *lookup)
{
    return (const TlCtfPacket *const *)lookup->packets->data;
}

/* For packets that have their locators, which stop before `end`. */
static bool append(TlCtfLookup *lookup, const TlCtfPacket *const *added, size_t n_added, uint64_t end)
{
    size_t count = lookup->n_packets + n_added;
    size_t known = lookup->n_packets * sizeof(TlCtfPacket *);
    size_t n_buckets = ((end - lookup->first) >> lookup->bucket_shift) + 2;
    size_t n_kept = (lookup->end - lookup->first + tl_ctf_mask(lookup->bucket_shift)) >> lookup->bucket_shift;
    TlCtfLookup grown = {lookup->first,
                         end,
                         lookup->bucket_shift,
                         (unsigned)count,
                         tl_revision_new(lookup->packets, known, count * sizeof(TlCtfPacket *), TL_IN_MEMORY),
                         tl_revision_new(lookup->buckets, n_kept * sizeof(uint32_t),
                                         n_buckets * sizeof(uint32_t), TL_IN_MEMORY)};
    if (!grown.packets || !grown.buckets) {
        tl_ctf_lookup_clear(&grown);
        return false;
    }
    if (n_added > 0)
        memcpy((char *)grown.packets->data + known, (const void *)added, n_added * sizeof(TlCtfPacket *));

    const TlCtfPacket *const *packets = packets_of(&grown);
    uint32_t *buckets = grown.buckets->data;
    uint32_t at = n_kept > 0 ? buckets[n_kept - 1] : 0;
    for (uint64_t bucket = n_kept; bucket < n_buckets; bucket++) {
        uint64_t start = lookup->first + (bucket << lookup->bucket_shift);
        while (at + 1 < count && packets[at + 1]->first_locator <= start)
            at++;
        buckets[bucket] = at;
    }
    tl_ctf_lookup_clear(lookup);
    *lookup = grown;
    return true;
}

bool tl_ctf_lookup_add(TlCtfLookup *lookup, TlCtfPacket *const *packets, size_t count, GError **error)
{
    uint64_t end = lookup->end;
    for (size_t i = 0; i < count; i++) {
        packets[i]->first_locator = end;
        packets[i]->locator = end - count_skipped(packets[i]);
        end += tl_ctf_count_locators(&packets[i], 1);
    }
    if (end > TL_CTF_MAX_LOCATOR)
        tl_ctf_set_too_large(error);
    else if (!append(lookup, (const TlCtfPacket *const *)packets, count, end))
        tl_error_set_out_of_memory(error);
    else
        return true;
    return false;
}

void tl_ctf_lookup_shorten(TlCtfLookup *lookup, unsigned count)
{
    lookup->end = packets_of(lookup)[count]->first_locator;
    lookup->n_packets = count;
}

bool tl_ctf_lookup_forget(TlCtfLookup *lookup, unsigned count)
{
    const TlCtfPacket *const *packets = packets_of(lookup) + count;
    TlCtfLookup rest = {.first = packets[0]->first_locator,
                        .end = packets[0]->first_locator,
                        .bucket_shift = lookup->bucket_shift};
    if (!append(&rest, packets, lookup->n_packets - count, lookup->end))
        return false;
    tl_ctf_lookup_clear(lookup);
    *lookup = rest;
    return true;
}

TlCtfLookup tl_ctf_lookup_copy(const TlCtfLookup *lookup)
{
    tl_revision_ref(lookup->packets);
    tl_revision_ref(lookup->buckets);
    return *lookup;
}

void tl_ctf_lookup_clear(TlCtfLookup *lookup)
{
    g_clear_pointer(&lookup->packets, tl_revision_unref);
    g_clear_pointer(&lookup->buckets, tl_revision_unref);
    *lookup = (TlCtfLookup){0};
}

const TlCtfPacket *tl_ctf_lookups_find(const GArray *lookups, uint64_t locator)
{
    if (lookups->len == 0)
        return NULL;
    const TlCtfLookup *lookup = &g_array_index(lookups, TlCtfLookup, 0);
    for (unsigned count = lookups->len; count > 1; count -= count / 2)
        lookup += lookup[count / 2].first <= locator ? count / 2 : 0;
    return tl_ctf_lookup_find(lookup, locator);
}
