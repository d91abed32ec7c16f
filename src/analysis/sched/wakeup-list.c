#include "analysis/sched/wakeup-list.h"

#define MAX_BATCH 256

typedef struct TlWakeupBatch {
    struct TlWakeupBatch *older;
    size_t count, room;
    TlWakeup items[];
} Batch;

void tl_wakeup_list_add(TlWakeupList *list, TlLanePool *pool, const TlWakeup *wakeup)
{
    Batch *batch = list->newest;
    if (!batch || batch->count == batch->room) {
        size_t room = MIN(list->count + 1, MAX_BATCH);
        batch = tl_lane_pool_alloc(pool, sizeof(Batch) + room * sizeof(TlWakeup));
        if (!batch)
            return;
        *batch = (Batch){list->newest, 0, room};
        list->newest = batch;
    }
    __builtin_prefetch(&batch->items[batch->count] + 2, 1);
    batch->items[batch->count++] = *wakeup;
    list->count++;
}

void tl_wakeup_list_copy(const TlWakeupList *list, TlWakeup *array)
{
    size_t left = list->count;
    for (const Batch *batch = list->newest; batch; batch = batch->older) {
        left -= batch->count;
        memcpy(array + left, batch->items, batch->count * sizeof(TlWakeup));
    }
}
