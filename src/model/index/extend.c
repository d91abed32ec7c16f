#include "model/index/extend.h"

#include "base/bisect.h"
#include "base/error.h"
#include "base/parallel.h"

typedef struct {
    TlIndex *index;
    const TlIndex *earlier;
    const TlTrackExtension *tracks;
    TlFillLeavesFunc fill;
    const void *data;
    uint64_t *type_counts[TL_MAX_WORKERS]; /* differences, modulo 2^64 */
    atomic_bool out_of_memory;
} Extending;

/* Where the kept entries of a track end. */
typedef struct {
    const Extending *extending;
    uint64_t whole_leaves;
    const TlLeaf *cut; /* the next leaf, if it is kept in part */
    uint32_t cut_mask;
} Seam;

static Seam find_seam(const Extending *extending, TlTrackExtension extension)
{
    Seam seam = {extending, 0, NULL, 0};
    if (extension.earlier == TL_NEW_TRACK)
        return seam;
    TlCursor cursor = tl_index_cursor(extending->earlier, extension.earlier, extension.kept);
    seam.whole_leaves = extending->earlier->tracks[extension.earlier].n_leaves;
    if (cursor.mask != 0) {
        seam.whole_leaves -= (uint64_t)(cursor.end - cursor.leaf);
        seam.cut_mask = cursor.leaf->mask & ~cursor.mask;
        seam.cut = seam.cut_mask ? cursor.leaf : NULL;
    }
    return seam;
}

static void fill_after_seam(TlLeafWriter *writer, size_t track, const void *data)
{
    const Seam *seam = data;
    if (seam->cut)
        tl_leaf_writer_add(writer, tl_leaf_slot(seam->cut), seam->cut_mask, seam->cut->first);
    if (seam->extending->tracks[track].n_leaves > 0)
        seam->extending->fill(writer, track, seam->extending->data);
}

/* Takes the entries from `rank` on out of the counts, and returns how many were events. */
static uint64_t uncount(const TlIndex *index, size_t track, uint64_t rank, uint64_t *type_counts)
{
    uint64_t n_events = 0;
    TlCursor cursor = tl_index_cursor(index, track, rank);
    for (TlEntry entry; tl_cursor_next(&cursor, &entry);) {
        type_counts[entry.type]--;
        n_events += index->type_is_event[entry.type];
    }
    return n_events;
}

/* `before` is the earlier track's tree, or all zeros. */
static TlLevels *revise_levels(const TlTree *before, const TlLevels *shared, uint64_t kept, uint64_t size,
                               TlStorage storage)
{
    g_autoptr(TlLevels) levels = tl_levels_new(size);
    for (unsigned level = 0; level < levels->count; level++) {
        size_t item = level > 0 ? sizeof(TlNode) : sizeof(TlLeaf);
        const TlRevision *earlier = shared && level < shared->count ? shared->revisions[level] : NULL;
        TlRevision *revision = tl_revision_new(earlier, earlier ? kept * item : 0, size * item, storage);
        if (!revision)
            return NULL;
        if (!earlier && kept > 0)
            memcpy(revision->data, level > 0 ? (const void *)before->nodes[level] : before->leaves,
                   kept * item);
        levels->revisions[level] = revision;
        kept >>= TL_FANOUT_BITS;
        size = tl_level_above(size);
    }
    return g_steal_pointer(&levels);
}

static void extend_track(size_t track, unsigned worker, void *data)
{
    Extending *extending = data;
    TlIndex *index = extending->index;
    const TlIndex *earlier = extending->earlier;
    TlTrackExtension extension = extending->tracks[track];
    TlIndexTrack *summary = &index->tracks[track];
    TlLevels *shared = NULL;
    TlTree before = {0};
    *summary = (TlIndexTrack){0};
    if (extension.earlier != TL_NEW_TRACK) {
        *summary = earlier->tracks[extension.earlier];
        shared = earlier->levels ? earlier->levels[extension.earlier] : NULL;
        if (shared && extension.kept == summary->count && extension.n_leaves == 0) {
            index->levels[track] = g_atomic_rc_box_acquire(shared);
            return;
        }
        tl_tree_init(&before, earlier, extension.earlier);
    }
    if (!extending->type_counts[worker])
        extending->type_counts[worker] = g_new0(uint64_t, index->n_types + 16);
    uint64_t *type_counts = extending->type_counts[worker];
    Seam seam = find_seam(extending, extension);
    if (extension.earlier != TL_NEW_TRACK)
        summary->event_count -=
            uncount(earlier, extension.earlier, extension.kept - tl_mask_count(seam.cut_mask), type_counts);
    summary->count = 0;
    summary->n_leaves = seam.whole_leaves + (seam.cut != NULL) + extension.n_leaves;
    index->levels[track] =
        revise_levels(&before, shared, seam.whole_leaves, summary->n_leaves, tl_index_storage(index));
    if (!index->levels[track])
        extending->out_of_memory = true;
    else if (summary->n_leaves > 0)
        tl_index_fill_track(index, track, seam.whole_leaves, fill_after_seam, &seam, type_counts);
}

static void add_up(const Extending *extending)
{
    TlIndex *index = extending->index;
    const TlIndex *earlier = extending->earlier;
    g_autofree bool *goes_on = g_new0(bool, earlier->n_tracks + 1);
    for (size_t type = 0; type < earlier->n_types; type++)
        index->type_counts[type] = earlier->type_counts[type];
    for (size_t track = 0; track < index->n_tracks; track++) {
        goes_on[MIN(extending->tracks[track].earlier, earlier->n_tracks)] = true;
        index->total += index->tracks[track].count;
        index->n_leaves += index->tracks[track].n_leaves;
        for (uint64_t size = index->tracks[track].n_leaves; size > 1; size = tl_level_above(size))
            index->n_nodes += tl_level_above(size);
    }
    for (size_t track = 0; track < earlier->n_tracks; track++) {
        if (!goes_on[track])
            uncount(earlier, track, 0, index->type_counts);
    }
    for (unsigned worker = 0; worker < TL_MAX_WORKERS; worker++) {
        g_autofree uint64_t *counts = extending->type_counts[worker];
        for (size_t type = 0; counts && type < index->n_types; type++)
            index->type_counts[type] += counts[type];
    }
}

TlIndex *tl_index_extend(const TlIndex *earlier, const TlTrackExtension *tracks, size_t n_tracks,
                         const bool *type_is_event, size_t n_types, TlFillLeavesFunc fill, const void *data,
                         GError **error)
{
    g_autoptr(TlIndex) index = tl_index_new_blank(earlier->slots, n_tracks, type_is_event, n_types);
    index->levels = g_new0(TlLevels *, n_tracks + 1);
    Extending extending = {.index = index, .earlier = earlier, .tracks = tracks, .fill = fill, .data = data};
    tl_parallel_for(n_tracks, extend_track, &extending);
    add_up(&extending);
    if (!extending.out_of_memory)
        return g_steal_pointer(&index);
    tl_error_set_out_of_memory(error);
    return NULL;
}

static bool begin_alike(const TlIndex *index, size_t track, const TlIndex *earlier, size_t earlier_track,
                        uint64_t count)
{
    TlEntry now = tl_index_get(index, track, count - 1);
    TlEntry then = tl_index_get(earlier, earlier_track, count - 1);
    return now.time == then.time && now.locator == then.locator;
}

/* Entries are only added, or taken off the end. So one that has kept its rank has the same ones before it. */
uint64_t tl_index_count_same(const TlIndex *index, size_t track, const TlIndex *earlier, size_t earlier_track)
{
    uint64_t high = MIN(tl_index_count(index, track), tl_index_count(earlier, earlier_track));
    if (high == 0 ||
        (index->levels && earlier->levels && index->levels[track] == earlier->levels[earlier_track]) ||
        begin_alike(index, track, earlier, earlier_track, high))
        return high;
    return TL_BISECT(count, 1, high, begin_alike(index, track, earlier, earlier_track, count)) - 1;
}
