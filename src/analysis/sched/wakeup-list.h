/* Collects one thread's wake-ups. They grow with the trace, so they lie in a pool, which may be on disk. */
#pragma once

#include "analysis/lanes/builder.h"
#include "analysis/sched/scheduling.h"

/* Zero-initialise it. */
typedef struct {
    struct TlWakeupBatch *newest;
    size_t count;
} TlWakeupList;

void tl_wakeup_list_add(TlWakeupList *list, TlLanePool *pool, const TlWakeup *wakeup);

void tl_wakeup_list_copy(const TlWakeupList *list, TlWakeup *array);
