/* Building the leaves and nodes above sorted columns. */
#include "base/error.h"
#include "base/pages.h"
#include "base/parallel.h"
#include "model/index/runs.h"

#define PREFETCH_SLOTS (4 * TL_LEAF_SIZE)

/* Cores share a long track in pieces, each of which is all that lies under one node of this level. */
#define PIECE_LEVEL 6
#define PIECE_LEAVES (UINT64_C(1) << PIECE_LEVEL * TL_FANOUT_BITS)
#define JOBS_PER_WORKER 8

struct TlLeafWriter {
    const TlIndex *index;
    TlLeaf *next;
    uint64_t *type_counts;
    uint64_t event_count;
    bool only_lists; /* each leaf gets what it is given, and is worked out later */
};

typedef struct {
    size_t track;
    uint64_t first_leaf, event_count;
} Piece;

typedef struct {
    TlIndex *index;
    TlFillLeavesFunc fill;
    const void *data;
    uint64_t most_leaves; /* of a track that one worker does alone */
    GArray *pieces;
    uint64_t *type_counts[TL_MAX_WORKERS];
} Assembly;

void tl_tree_init(TlTree *tree, const TlIndex *index, size_t track)
{
    const TlIndexTrack *summary = &index->tracks[track];
    const TlLevels *levels = index->levels ? index->levels[track] : NULL;
    uint64_t first_node = summary->first_node;
    tree->leaves = tl_index_leaves(index, track);
    tree->blocks = index->borrows_summary ? index->slots->blocks : NULL;
    tree->sizes[0] = summary->n_leaves;
    for (tree->top = 0; tree->sizes[tree->top] > 1; tree->top++) {
        unsigned level = tree->top + 1;
        tree->sizes[level] = tl_level_above(tree->sizes[tree->top]);
        tree->nodes[level] = levels ? levels->revisions[level]->data : index->nodes + first_node;
        first_node += tree->sizes[level];
    }
}

void tl_leaf_writer_add(TlLeafWriter *writer, uint64_t slot, uint32_t mask, int64_t near)
{
    if (writer->only_lists) {
        *writer->next++ =
            (TlLeaf){.first = near, .high_slot = slot >> 32, .low_slot = (uint32_t)slot, .mask = mask};
        return;
    }
    slot += (unsigned)__builtin_ctz(mask);
    mask >>= __builtin_ctz(mask);
    const uint64_t *stamps = tl_slots_stamps(writer->index->slots, slot);
    const bool *is_event = writer->index->type_is_event;
    uint64_t *type_counts = writer->type_counts;
    for (unsigned at = 0; at < TL_LEAF_SIZE; at += 8)
        __builtin_prefetch(stamps + PREFETCH_SLOTS + at);
    unsigned event_count = 0;
    if (mask == UINT32_MAX && writer->index->all_are_events) {
#pragma GCC unroll 8
        for (unsigned at = 0; at < TL_LEAF_SIZE; at++)
            type_counts[tl_stamp_type(stamps[at])]++;
        event_count = TL_LEAF_SIZE;
    } else {
        for (uint32_t rest = mask; rest; rest &= rest - 1) {
            uint16_t type = tl_stamp_type(stamps[__builtin_ctz(rest)]);
            type_counts[type]++;
            event_count += is_event[type];
        }
    }
    writer->event_count += event_count;

    /* The best of three samples stands for the leaf: an exact vote would double the cost of this pass. */
    unsigned last = 31 - (unsigned)__builtin_clz(mask);
    unsigned middle = last / 2 + (unsigned)__builtin_ctz(mask >> last / 2);
    bool ends_agree = tl_stamp_type(stamps[0]) == tl_stamp_type(stamps[last]);
    int64_t first_time = tl_stamp_time(stamps[0], near);
    *writer->next++ = (TlLeaf){
        .first = first_time,
        .span = (uint64_t)(tl_stamp_time(stamps[last], near) - first_time),
        .type = tl_stamp_type(stamps[ends_agree ? 0 : middle]),
        .high_slot = slot >> 32,
        .low_slot = (uint32_t)slot,
        .mask = mask,
    };
}

static TlNode sum_up(const TlNode *children, unsigned count)
{
    TlNode node = {.first = children[0].first, .last = children[count - 1].last};
    uint64_t best = 0;
    for (unsigned i = 0; i < count; i++) {
        node.count += children[i].count;
        uint64_t votes = 0;
        for (unsigned j = i; j < count; j++)
            votes += children[j].type == children[i].type ? children[j].count : 0;
        node.type = votes > best ? children[i].type : node.type;
        best = MAX(best, votes);
    }
    return node;
}

/* The nodes of these levels that lie above the leaves from `first_leaf` to `last_leaf`. */
static void build_nodes(const TlTree *tree, unsigned lowest, unsigned highest, uint64_t first_leaf,
                        uint64_t last_leaf)
{
    for (unsigned level = lowest; level <= highest; level++) {
        TlNode *nodes = (TlNode *)tree->nodes[level];
        for (uint64_t at = first_leaf >> level * TL_FANOUT_BITS; at <= last_leaf >> level * TL_FANOUT_BITS;
             at++) {
            TlNode children[TL_FANOUT] = {tl_tree_node(tree, level - 1, at * TL_FANOUT)};
            unsigned count = 1;
            for (; count < TL_FANOUT && at * TL_FANOUT + count < tree->sizes[level - 1]; count++)
                children[count] = tl_tree_node(tree, level - 1, at * TL_FANOUT + count);
            nodes[at] = sum_up(children, count);
        }
    }
}

void tl_index_fill_track(TlIndex *index, size_t track, uint64_t first_leaf, TlFillLeavesFunc fill,
                         const void *data, uint64_t *type_counts)
{
    TlTree tree;
    tl_tree_init(&tree, index, track);
    TlLeafWriter writer = {.index = index, .next = (TlLeaf *)tree.leaves + first_leaf};
    writer.type_counts = type_counts;
    fill(&writer, track, data);
    build_nodes(&tree, 1, tree.top, first_leaf, tree.sizes[0] - 1);
    index->tracks[track].count = tl_tree_node(&tree, tree.top, 0).count;
    index->tracks[track].event_count += writer.event_count;
}

static uint64_t *type_counts_of(Assembly *assembly, unsigned worker)
{
    /* The padding keeps the workers' counters out of each other's cache lines. */
    if (!assembly->type_counts[worker])
        assembly->type_counts[worker] = g_new0(uint64_t, assembly->index->n_types + 16);
    return assembly->type_counts[worker];
}

static void assemble_track(size_t track, unsigned worker, void *data)
{
    Assembly *assembly = data;
    TlIndex *index = assembly->index;
    uint64_t n_leaves = index->tracks[track].n_leaves;
    if (n_leaves > assembly->most_leaves)
        assembly->fill(&(TlLeafWriter){.next = (TlLeaf *)tl_index_leaves(index, track), .only_lists = true},
                       track, assembly->data);
    else if (n_leaves > 0)
        tl_index_fill_track(index, track, 0, assembly->fill, assembly->data,
                            type_counts_of(assembly, worker));
}

static void assemble_piece(size_t number, unsigned worker, void *data)
{
    Assembly *assembly = data;
    Piece *piece = &g_array_index(assembly->pieces, Piece, number);
    TlTree tree;
    tl_tree_init(&tree, assembly->index, piece->track);
    uint64_t end = MIN(piece->first_leaf + PIECE_LEAVES, tree.sizes[0]);
    TlLeafWriter writer = {.index = assembly->index,
                           .next = (TlLeaf *)tree.leaves + piece->first_leaf,
                           .type_counts = type_counts_of(assembly, worker)};
    while (writer.next < tree.leaves + end)
        tl_leaf_writer_add(&writer, tl_leaf_slot(writer.next), writer.next->mask, writer.next->first);
    build_nodes(&tree, 1, PIECE_LEVEL, piece->first_leaf, end - 1);
    piece->event_count = writer.event_count;
}

static void assemble_long_tracks(Assembly *assembly)
{
    TlIndex *index = assembly->index;
    g_autoptr(GArray) pieces = assembly->pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    for (size_t track = 0; track < index->n_tracks; track++) {
        uint64_t n_leaves = index->tracks[track].n_leaves;
        for (uint64_t first = 0; n_leaves > assembly->most_leaves && first < n_leaves; first += PIECE_LEAVES)
            g_array_append_vals(pieces, &(Piece){track, first, 0}, 1);
    }
    tl_parallel_for(pieces->len, assemble_piece, assembly);
    for (guint i = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        index->tracks[piece->track].event_count += piece->event_count;
        if (piece->first_leaf > 0)
            continue;
        TlTree tree;
        tl_tree_init(&tree, index, piece->track);
        build_nodes(&tree, PIECE_LEVEL + 1, tree.top, 0, tree.sizes[0] - 1);
        index->tracks[piece->track].count = tl_tree_node(&tree, tree.top, 0).count;
    }
}

TlIndex *tl_index_new_blank(TlSlots *slots, size_t n_tracks, const bool *type_is_event, size_t n_types)
{
    TlIndex *index = g_atomic_rc_box_new0(TlIndex);
    index->slots = tl_slots_ref(slots);
    index->n_tracks = n_tracks;
    index->tracks = g_new(TlIndexTrack, n_tracks);
    index->n_types = n_types;
    index->type_is_event = g_memdup2(type_is_event, n_types * sizeof(bool));
    index->all_are_events = n_types == 0 || !memchr(type_is_event, false, n_types);
    index->type_counts = g_new0(uint64_t, n_types);
    return index;
}

void tl_index_lay_out_track(TlIndex *index, size_t track, uint64_t n_leaves)
{
    index->tracks[track] =
        (TlIndexTrack){.first_leaf = index->n_leaves, .n_leaves = n_leaves, .first_node = index->n_nodes};
    index->n_leaves += n_leaves;
    for (uint64_t size = n_leaves; size > 1; size = tl_level_above(size))
        index->n_nodes += tl_level_above(size);
}

TlIndex *tl_index_assemble(TlSlots *slots, const uint64_t *leaf_counts, size_t n_tracks,
                           const bool *type_is_event, size_t n_types, TlFillLeavesFunc fill, const void *data,
                           GError **error)
{
    g_autoptr(TlIndex) index = tl_index_new_blank(slots, n_tracks, type_is_event, n_types);
    for (size_t track = 0; track < n_tracks; track++)
        tl_index_lay_out_track(index, track, leaf_counts[track]);
    index->leaves = tl_pages_alloc(index->n_leaves * sizeof(TlLeaf), tl_slots_storage(slots));
    index->nodes = tl_pages_alloc(index->n_nodes * sizeof(TlNode), tl_slots_storage(slots));
    if (!index->leaves || !index->nodes) {
        tl_error_set_out_of_memory(error);
        return NULL;
    }

    Assembly assembly = {.index = index, .fill = fill, .data = data};
    assembly.most_leaves = MAX(index->n_leaves / tl_parallel_workers() / JOBS_PER_WORKER, PIECE_LEAVES);
    tl_parallel_for(n_tracks, assemble_track, &assembly);
    assemble_long_tracks(&assembly);
    for (unsigned worker = 0; worker < TL_MAX_WORKERS; worker++) {
        g_autofree uint64_t *counts = assembly.type_counts[worker];
        for (size_t type = 0; counts && type < n_types; type++) {
            index->type_counts[type] += counts[type];
            index->total += counts[type];
        }
    }
    return g_steal_pointer(&index);
}

static void fill_from_runs(TlLeafWriter *writer, size_t track, const void *data)
{
    const GArray *runs = g_array_index((const GArray *)data, TlTrackRuns, track).runs;
    for (guint i = 0; i < runs->len; i++) {
        TlRun run = g_array_index(runs, TlRun, i);
        unsigned count = run.count;
        for (unsigned at = 0; at < count; at += TL_LEAF_SIZE)
            tl_leaf_writer_add(writer, run.slot + at, tl_mask_of_first(MIN(TL_LEAF_SIZE, count - at)),
                               run.near);
    }
}

TlIndex *tl_index_from_runs(TlSlots *slots, const GArray *tracks, const TlEventType *types, size_t n_types,
                            GError **error)
{
    g_autofree uint64_t *leaf_counts = g_new0(uint64_t, tracks->len);
    for (guint track = 0; track < tracks->len; track++) {
        const GArray *runs = g_array_index(tracks, TlTrackRuns, track).runs;
        for (guint i = 0; i < runs->len; i++)
            leaf_counts[track] += (g_array_index(runs, TlRun, i).count + TL_LEAF_SIZE - 1U) / TL_LEAF_SIZE;
    }
    g_autofree bool *type_is_event = g_new(bool, n_types);
    for (size_t type = 0; type < n_types; type++)
        type_is_event[type] = types[type].kind == TL_KIND_EVENT;
    return tl_index_assemble(slots, leaf_counts, tracks->len, type_is_event, n_types, fill_from_runs, tracks,
                             error);
}
