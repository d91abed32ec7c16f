/* A part of an index: the same slots under leaves with fewer bits in their masks. */
#include "base/error.h"
#include "base/pages.h"
#include "base/parallel.h"
#include "model/index-runs.h"

#define LEAVES_PER_JOB 1024

typedef struct Selection Selection;
struct Selection {
    const TlIndex *index;
    uint32_t (*mask_leaf)(const Selection *selection, const TlLeaf *leaf, size_t track, unsigned worker);
    TlSelectFunc select;
    void *data;
    const bool *keep;
    TlProgress *progress;
    uint32_t *masks; /* for each leaf of `index` */
};

static uint32_t mask_by_function(const Selection *selection, const TlLeaf *leaf, size_t track,
                                 unsigned worker)
{
    TlEntry entries[TL_LEAF_SIZE];
    unsigned count = 0;
    for (uint32_t rest = leaf->mask; rest; rest &= rest - 1)
        entries[count++] = tl_leaf_entry(selection->index->slots, leaf, (unsigned)__builtin_ctz(rest));
    uint32_t chosen = selection->select(entries, count, track, worker, selection->data);

    uint32_t mask = 0;
    for (uint32_t rest = leaf->mask; rest && chosen; rest &= rest - 1, chosen >>= 1)
        mask |= (chosen & 1) << __builtin_ctz(rest);
    return mask;
}

static uint32_t mask_by_type(const Selection *selection, const TlLeaf *leaf, size_t track G_GNUC_UNUSED,
                             unsigned worker G_GNUC_UNUSED)
{
    const uint64_t *stamps = tl_slots_stamps(selection->index->slots, tl_leaf_slot(leaf));
    uint32_t mask = 0;
    for (int bit = 31 - __builtin_clz(leaf->mask); bit >= 0; bit--)
        mask = mask * 2 + selection->keep[tl_stamp_type(stamps[bit])];
    return mask & leaf->mask;
}

static size_t track_of_leaf(const TlIndex *index, uint64_t leaf)
{
    size_t low = 0;
    for (size_t high = index->n_tracks; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(index->tracks[middle].first_leaf <= leaf ? &low : &high) = middle;
    }
    return low;
}

static void mask_leaves(size_t job, unsigned worker, void *data)
{
    const Selection *selection = data;
    const TlIndex *index = selection->index;
    if (tl_progress_is_cancelled(selection->progress))
        return;
    uint64_t first = (uint64_t)job * LEAVES_PER_JOB;
    uint64_t end = MIN(first + LEAVES_PER_JOB, index->n_leaves);
    size_t track = track_of_leaf(index, first);
    for (uint64_t leaf = first; leaf < end; leaf++) {
        while (leaf >= index->tracks[track].first_leaf + index->tracks[track].n_leaves)
            track++;
        selection->masks[leaf] = selection->mask_leaf(selection, &index->leaves[leaf], track, worker);
    }
    tl_progress_advance(selection->progress, end - first);
}

static void fill_from_masks(TlLeafWriter *writer, size_t track, const void *data)
{
    const Selection *selection = data;
    const TlIndexTrack *place = &selection->index->tracks[track];
    for (uint64_t at = place->first_leaf; at < place->first_leaf + place->n_leaves; at++) {
        const TlLeaf *leaf = &selection->index->leaves[at];
        if (selection->masks[at])
            tl_leaf_writer_add(writer, tl_leaf_slot(leaf), selection->masks[at], leaf->first);
    }
}

static TlIndex *assemble_part(const Selection *selection, GError **error)
{
    const TlIndex *index = selection->index;
    g_autofree uint64_t *leaf_counts = g_new0(uint64_t, index->n_tracks);
    for (size_t track = 0; track < index->n_tracks; track++) {
        const uint32_t *masks = selection->masks + index->tracks[track].first_leaf;
        for (uint64_t i = 0; i < index->tracks[track].n_leaves; i++)
            leaf_counts[track] += masks[i] != 0;
    }
    return tl_index_assemble(index->slots, leaf_counts, index->n_tracks, index->type_is_event, index->n_types,
                             fill_from_masks, selection, error);
}

static TlIndex *select_part(Selection selection, GError **error)
{
    uint64_t n_leaves = selection.index->n_leaves;
    selection.masks = tl_pages_alloc(n_leaves * sizeof(uint32_t));
    if (!selection.masks) {
        tl_error_set_out_of_memory(error);
        return NULL;
    }
    tl_progress_begin(selection.progress, "Selecting events", n_leaves);
    tl_parallel_for((n_leaves + LEAVES_PER_JOB - 1) / LEAVES_PER_JOB, mask_leaves, &selection);
    TlIndex *part = tl_progress_check(selection.progress, error) ? assemble_part(&selection, error) : NULL;
    tl_pages_free(selection.masks, n_leaves * sizeof(uint32_t));
    return part;
}

TlIndex *tl_index_select(TlIndex *index, TlSelectFunc select, void *data, TlProgress *progress,
                         GError **error)
{
    Selection selection = {index, mask_by_function, .select = select, .data = data, .progress = progress};
    return select_part(selection, error);
}

TlIndex *tl_index_select_types(TlIndex *index, const bool *keep, TlProgress *progress, GError **error)
{
    bool drops_any = false;
    for (size_t type = 0; type < index->n_types; type++)
        drops_any |= !keep[type] && index->type_counts[type] > 0;
    if (!drops_any)
        return tl_index_ref(index);
    return select_part((Selection){index, mask_by_type, .keep = keep, .progress = progress}, error);
}
