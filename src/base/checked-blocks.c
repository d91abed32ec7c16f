#include "base/checked-blocks.h"

#include "base/parallel.h"

#include <xxhash.h>

#define BLOCK_SIZE ((size_t)1 << TL_BLOCK_BITS)
#define BLOCKS_PER_JOB 256

typedef struct {
    TlBytes bytes;
    uint64_t *sums;
} Summing;

size_t tl_blocks_count(uint64_t size)
{
    return (size + BLOCK_SIZE - 1) >> TL_BLOCK_BITS;
}

static uint64_t sum_of(TlBytes bytes, size_t block)
{
    TlBytes covered = tl_bytes_clip(bytes, block * BLOCK_SIZE, BLOCK_SIZE + TL_CHECK_REACH);
    return XXH3_64bits(covered.data, covered.size);
}

static void sum_job(size_t job, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Summing *summing = data;
    size_t end = MIN((job + 1) * BLOCKS_PER_JOB, tl_blocks_count(summing->bytes.size));
    for (size_t block = job * BLOCKS_PER_JOB; block < end; block++)
        summing->sums[block] = sum_of(summing->bytes, block);
}

uint64_t *tl_blocks_sum_up(TlBytes bytes)
{
    size_t count = tl_blocks_count(bytes.size);
    Summing summing = {bytes, g_new(uint64_t, count)};
    tl_parallel_for((count + BLOCKS_PER_JOB - 1) / BLOCKS_PER_JOB, sum_job, &summing);
    return summing.sums;
}

void tl_checked_blocks_init(TlCheckedBlocks *blocks, TlBytes bytes, const uint64_t *sums,
                            void (*repair)(void *data), void *data)
{
    *blocks = (TlCheckedBlocks){bytes, sums, g_new0(atomic_bool, tl_blocks_count(bytes.size)),
                                .repair = repair, .data = data};
    g_mutex_init(&blocks->repair_lock);
}

void tl_checked_blocks_clear(TlCheckedBlocks *blocks)
{
    g_free(blocks->passed);
    g_mutex_clear(&blocks->repair_lock);
}

void tl_checked_blocks_check(TlCheckedBlocks *blocks, size_t block)
{
    if (sum_of(blocks->bytes, block) == blocks->sums[block]) {
        blocks->passed[block] = true;
        return;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&blocks->repair_lock);
    if (blocks->passed[block])
        return;
    blocks->repair(blocks->data);
    for (size_t i = 0; i < tl_blocks_count(blocks->bytes.size); i++)
        blocks->passed[i] = true;
}
