#include "model/index/interleave.h"

typedef struct {
    TlSlots *slots;
    GArray *leaves;
    TlEntry waiting[TL_LEAF_SIZE];
    unsigned n_waiting;
    TlCursor added;
    TlEntry next; /* of `added` */
    bool has_next;
    bool out_of_memory;
} Output;

static void flush(Output *output)
{
    unsigned count = output->n_waiting;
    output->n_waiting = 0;
    if (count == 0)
        return;
    TlLeafPlan leaf = {0, tl_mask_of_first(count), output->waiting[0].time};
    if (output->out_of_memory || !tl_slots_take(output->slots, count, &leaf.slot)) {
        output->out_of_memory = true;
        return;
    }
    uint64_t *stamps = tl_slots_stamps(output->slots, leaf.slot);
    uint32_t *low_locators = tl_slots_low_locators(output->slots, leaf.slot);
    for (unsigned i = 0; i < count; i++) {
        TlEntry entry = output->waiting[i];
        stamps[i] = tl_stamp(entry.time, entry.type, entry.locator);
        low_locators[i] = (uint32_t)entry.locator;
    }
    g_array_append_val(output->leaves, leaf);
}

static void put(Output *output, TlEntry entry)
{
    if (output->n_waiting == TL_LEAF_SIZE ||
        (output->n_waiting > 0 && !tl_run_reaches(output->waiting[0].time, entry.time)))
        flush(output);
    output->waiting[output->n_waiting++] = entry;
}

/* All that are left, if `limit` is NULL. */
static void put_added_before(Output *output, const TlEntry *limit)
{
    while (output->has_next && (!limit || tl_entry_is_before(output->next, *limit))) {
        put(output, output->next);
        output->has_next = tl_cursor_next(&output->added, &output->next);
    }
}

static void put_leaf(Output *output, const TlLeaf *leaf, uint32_t mask)
{
    TlEntry first = tl_leaf_entry(output->slots, leaf, (unsigned)__builtin_ctz(mask));
    TlEntry last = tl_leaf_entry(output->slots, leaf, 31 - (unsigned)__builtin_clz(mask));
    put_added_before(output, &first);
    if (!output->has_next || !tl_entry_is_before(output->next, last)) {
        flush(output);
        TlLeafPlan same = {tl_leaf_slot(leaf), mask, leaf->first};
        g_array_append_val(output->leaves, same);
        return;
    }
    for (; mask; mask &= mask - 1) {
        TlEntry entry = tl_leaf_entry(output->slots, leaf, (unsigned)__builtin_ctz(mask));
        put_added_before(output, &entry);
        put(output, entry);
    }
}

static uint32_t lowest_bits(uint32_t mask, uint64_t count)
{
    while (tl_mask_count(mask) > count)
        mask &= ~(UINT32_C(1) << (31 - __builtin_clz(mask)));
    return mask;
}

GArray *tl_index_interleave(const TlIndex *earlier, TlTrackExtension *extension, TlCursor added)
{
    g_autoptr(GArray) leaves = g_array_new(FALSE, FALSE, sizeof(TlLeafPlan));
    Output output = {.slots = earlier->slots, .leaves = leaves, .added = added};
    output.has_next = tl_cursor_next(&output.added, &output.next);
    uint64_t staying = extension->kept;
    if (staying > 0 && output.has_next)
        extension->kept = MIN(staying, tl_index_rank_of(earlier, extension->earlier, output.next));
    if (extension->kept < staying) {
        TlCursor cursor = tl_index_cursor(earlier, extension->earlier, extension->kept);
        const TlLeaf *leaf = cursor.leaf;
        for (uint64_t left = staying - extension->kept; left > 0; leaf++) {
            uint32_t mask = lowest_bits(leaf == cursor.leaf ? cursor.mask : leaf->mask, left);
            put_leaf(&output, leaf, mask);
            left -= tl_mask_count(mask);
        }
    }
    put_added_before(&output, NULL);
    flush(&output);
    extension->n_leaves = leaves->len;
    return output.out_of_memory ? NULL : g_steal_pointer(&leaves);
}
