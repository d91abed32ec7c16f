#include "analysis/lanes/builder.h"

#include "analysis/lanes/summary.h"
#include "base/arena.h"
#include "base/error.h"
#include "base/pages.h"
#include "base/parallel.h"

#include <string.h>

#define SMALLEST_CHUNK ((size_t)16 << 10)
#define HUGE_CHUNK ((size_t)2 << 20)

typedef struct TlLaneChunk {
    struct TlLaneChunk *older;
    size_t size;
} Chunk;

void *tl_lane_pool_alloc(TlLanePool *pool, size_t size)
{
    size = tl_align_8(size);
    if (size > pool->room) {
        size_t chunk_size = pool->used > HUGE_CHUNK / 4 ? HUGE_CHUNK : MAX(pool->used, SMALLEST_CHUNK);
        chunk_size = MAX(chunk_size, size + sizeof(Chunk));
        Chunk *chunk = tl_pages_alloc(chunk_size, pool->storage);
        if (!chunk) {
            pool->failed = true;
            return NULL;
        }
        *chunk = (Chunk){pool->chunks, chunk_size};
        pool->chunks = chunk;
        pool->next = (uint8_t *)(chunk + 1);
        pool->room = chunk_size - sizeof(Chunk);
    }
    void *memory = pool->next;
    pool->next += size;
    pool->room -= size;
    pool->used += size;
    return memory;
}

void *tl_lane_pool_keep(TlLanePool *pool, TlRevision *revision)
{
    if (!revision) {
        pool->failed = true;
        return NULL;
    }
    if (!pool->revisions)
        pool->revisions = g_ptr_array_new_with_free_func((GDestroyNotify)tl_revision_unref);
    g_ptr_array_add(pool->revisions, revision);
    return revision->data;
}

void tl_lane_pool_rewind(TlLanePool *pool, const TlLanePool *mark)
{
    while (pool->chunks != mark->chunks) {
        Chunk *chunk = pool->chunks;
        pool->chunks = chunk->older;
        tl_pages_free(chunk, chunk->size);
    }
    GPtrArray *revisions = pool->revisions;
    *pool = *mark;
    pool->revisions = revisions;
}

void tl_lane_pool_clear(TlLanePool *pool)
{
    g_clear_pointer(&pool->revisions, g_ptr_array_unref);
    tl_lane_pool_rewind(pool, &(TlLanePool){0});
}

void tl_lane_pools_reset(TlLanePool *pools, TlStorage storage, bool grows)
{
    for (TlLanePool *pool = pools; pool < pools + TL_MAX_WORKERS; pool++) {
        tl_lane_pool_clear(pool);
        *pool = (TlLanePool){.storage = storage, .grows = grows};
    }
}

void tl_lane_pools_clear(TlLanePool *pools)
{
    tl_lane_pools_reset(pools, TL_IN_MEMORY, false);
}

bool tl_lane_pools_check(const TlLanePool *pools, GError **error)
{
    for (const TlLanePool *pool = pools; pool < pools + TL_MAX_WORKERS; pool++) {
        if (pool->failed) {
            tl_error_set_out_of_memory(error);
            return false;
        }
    }
    return true;
}

/* All times but the last end are within reach of the first. If it `is_short`, all fit in 32 bits. */
G_ALWAYS_INLINE static inline TlLaneNode pack_intervals(const TlLanePending *pending, unsigned count,
                                                        TlPackedInterval *intervals, bool is_short)
{
    int64_t first = pending[0].begin;
    /* In a fixed point with 5 bits before it, this turns a time into the number of its bit. */
    uint64_t scale = UINT64_MAX / ((uint64_t)tl_interval_length(first, pending[count - 1].end) + 1);
    uint64_t busy = 0;
    uint64_t longest = 0; /* above how many come after it */
    uint32_t touched = 0;
    const TlLanePending *one = pending;
    for (unsigned after = count; after-- > 0; one++) {
        uint64_t begin = (uint64_t)one->begin - (uint64_t)first;
        uint64_t end = (uint64_t)one->end - (uint64_t)first;
        uint32_t high = is_short ? 0 : (uint32_t)(begin >> 32 | (end >> 28 & 0xf0));
        *intervals++ = (TlPackedInterval){(uint32_t)begin, (uint32_t)end, one->label_and_open << 8 | high};
        uint64_t length = is_short ? end - begin : MIN(end - begin, UINT64_MAX / TL_LANE_LEAF_SIZE);
        longest = MAX(longest, length * TL_LANE_LEAF_SIZE + after);
        touched |= (2U << (end * scale >> 59)) - (1U << (begin * scale >> 59));
        busy += end - begin;
    }
    one = &pending[count - 1 - longest % TL_LANE_LEAF_SIZE];
    return (TlLaneNode){.first = first,
                        .last = pending[count - 1].end,
                        .count = (float)count,
                        .busy = (float)busy,
                        .longest = (float)((uint64_t)one->end - (uint64_t)one->begin),
                        .touched = touched,
                        .label = one->label_and_open >> 1,
                        .n_intervals = (uint8_t)count};
}

static bool grow_leaves(TlLaneBuilder *builder)
{
    uint64_t room = builder->leaf_room * (builder->leaf_room < 1024 ? 4 : 2) + 1;
    TlLaneLeaf *leaves = g_try_renew(TlLaneLeaf, builder->leaves, room);
    if (leaves) {
        builder->leaves = leaves;
        builder->leaf_room = room;
    }
    return leaves != NULL;
}

static void add_leaf(TlLaneBuilder *builder, TlLanePool *pool, const TlLanePending *pending, unsigned count)
{
    unsigned any_tie = 0;
    for (unsigned i = 0; i < count; i++)
        any_tie |= tl_peek_u16(pending[i].ties, false);
    TlPackedInterval *intervals = tl_lane_pool_alloc(pool, tl_packed_intervals_size(count, any_tie != 0));
    if (!intervals || (builder->n_leaves == builder->leaf_room && !grow_leaves(builder))) {
        pool->failed = true;
        return;
    }
    bool is_short = (uint64_t)pending[count - 1].end - (uint64_t)pending[0].begin <= UINT32_MAX;
    TlLaneLeaf leaf = {is_short ? pack_intervals(pending, count, intervals, true)
                                : pack_intervals(pending, count, intervals, false),
                       (uintptr_t)intervals};
    leaf.node.has_ties = any_tie != 0;
    for (size_t i = 0; any_tie && i < count; i++)
        memcpy((uint8_t *)(intervals + count) + 2 * i, pending[i].ties, 2);
    builder->leaves[builder->n_leaves++] = leaf;
    builder->n_packed += count;
}

static void flush(TlLaneBuilder *builder, TlLanePool *pool)
{
    for (unsigned done = 0, count; done < builder->n_pending; done += count) {
        const TlLanePending *pending = builder->pending + done;
        count = builder->n_pending - done;
        while ((uint64_t)pending[count - 1].begin - (uint64_t)pending[0].begin >= TL_LANE_REACH)
            count--;
        add_leaf(builder, pool, pending, count);
    }
    builder->n_pending = 0;
}

/* The room starts small because there may be very many lanes. */
void tl_lane_builder_make_room(TlLaneBuilder *builder, TlLanePool *pool)
{
    if (builder->pending_room == TL_LANE_LEAF_SIZE) {
        flush(builder, pool);
        return;
    }
    builder->pending_room = builder->pending_room == 0 ? 2 : builder->pending_room * 4;
    builder->pending = g_renew(TlLanePending, builder->pending, builder->pending_room);
}

typedef struct {
    TlLaneLeaf *leaves;
    uint64_t count, before;
} Block;

static void clear_block(void *block)
{
    g_free(((Block *)block)->leaves);
}

static uint64_t count_in_blocks(const TlLaneBuilder *builder)
{
    const Block *last =
        builder->blocks ? &g_array_index(builder->blocks, Block, builder->blocks->len - 1) : NULL;
    return last ? last->before + last->count : 0;
}

void tl_lane_builder_append(TlLaneBuilder *builder, TlLanePool *pool, TlLaneBuilder *later)
{
    if (later->n_leaves > 0) {
        flush(builder, pool);
        Block block = {builder->leaves, builder->n_leaves, count_in_blocks(builder)};
        if (!builder->blocks) {
            builder->blocks = g_array_new(FALSE, FALSE, sizeof(Block));
            g_array_set_clear_func(builder->blocks, clear_block);
        }
        g_array_append_val(builder->blocks, block);
        builder->leaves = g_steal_pointer(&later->leaves);
        builder->n_leaves = later->n_leaves;
        builder->leaf_room = later->leaf_room;
        builder->n_packed += later->n_packed;
    }
    for (uint32_t i = 0; i < later->n_pending; i++) {
        if (builder->n_pending == builder->pending_room)
            tl_lane_builder_make_room(builder, pool);
        builder->pending[builder->n_pending++] = later->pending[i];
    }
    tl_lane_builder_clear(later);
}

typedef struct {
    const Block *blocks;
    TlLaneLeaf *leaves;
} Gathering;

static void gather_block(size_t number, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Gathering *gathering = data;
    const Block *block = &gathering->blocks[number];
    if (block->count > 0)
        memcpy(gathering->leaves + block->before, block->leaves, block->count * sizeof(TlLaneLeaf));
}

static TlLaneLeaf *gather_leaves(const TlLaneBuilder *builder, TlLaneLeaf *leaves)
{
    uint64_t before = count_in_blocks(builder);
    Gathering gathering = {builder->blocks ? (const Block *)builder->blocks->data : NULL, leaves};
    if (before >= TL_MANY_LEAVES)
        tl_parallel_for(builder->blocks->len, gather_block, &gathering);
    for (size_t i = 0; before > 0 && before < TL_MANY_LEAVES && i < builder->blocks->len; i++)
        gather_block(i, 0, &gathering);
    if (builder->n_leaves > 0)
        memcpy(leaves + before, builder->leaves, builder->n_leaves * sizeof(TlLaneLeaf));
    return leaves;
}

static const TlLane *finish_in_pool(const TlLaneBuilder *builder, TlLanePool *pool)
{
    uint64_t n_leaves = count_in_blocks(builder) + builder->n_leaves;
    TlLane *lane = tl_lane_pool_alloc(pool, sizeof(TlLane) + tl_lane_summary_size(n_leaves));
    if (!lane)
        return NULL;
    const TlLaneLeaf *leaves = gather_leaves(builder, (TlLaneLeaf *)(lane + 1));
    *lane = (TlLane){leaves, (const TlLaneNode *)(leaves + n_leaves), n_leaves, .count = builder->n_packed};
    tl_lane_sum_up(lane, 0);
    return lane;
}

static const TlLane *finish_growing(const TlLaneBuilder *builder, TlLanePool *pool)
{
    uint64_t count = count_in_blocks(builder) + builder->n_leaves;
    g_autofree TlLaneLeaf *leaves = g_try_new(TlLaneLeaf, count + 1);
    pool->failed |= !leaves;
    return leaves ? tl_lane_grow(builder, gather_leaves(builder, leaves), count, pool) : NULL;
}

const TlLane *tl_lane_builder_finish(TlLaneBuilder *builder, TlLanePool *pool)
{
    static const TlLane empty = {0};
    flush(builder, pool);
    const TlLane *lane = NULL;
    if (builder->n_packed > 0)
        lane =
            pool->grows || builder->earlier ? finish_growing(builder, pool) : finish_in_pool(builder, pool);
    tl_lane_builder_clear(builder);
    return lane ? lane : &empty;
}

void tl_lane_builder_clear(TlLaneBuilder *builder)
{
    g_free(builder->pending);
    g_free(builder->leaves);
    g_clear_pointer(&builder->blocks, g_array_unref);
    *builder = (TlLaneBuilder){0};
}
