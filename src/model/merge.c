#include "model/merge.h"

#include "base/units.h"
#include "model/index/entry-heap.h"

typedef struct {
    TlCursor cursor;
    TlEventRef next;
    int64_t shift;
} TrackWalk;

struct TlMerge {
    TlTimeline *timeline;
    int64_t to;
    TrackWalk *walks;
    TlHeap heap;
};

/* There are more tracks than the processor can follow by itself. */
G_ALWAYS_INLINE static inline void prefetch(const TlCursor *cursor)
{
    const uint64_t ahead = 16;
    uint64_t slot = tl_leaf_slot(cursor->leaf) + (unsigned)__builtin_ctz(cursor->mask);
    const TlSegment *segment = cursor->slots->segments[slot >> TL_SEGMENT_BITS];
    slot = (slot + ahead) % TL_SEGMENT_SLOTS;
    __builtin_prefetch(&segment->stamps[slot]);
    __builtin_prefetch(&segment->low_locators[slot]);
    __builtin_prefetch(cursor->leaf + 2);
}

static inline bool advance(const TlMerge *merge, TrackWalk *walk, TlHeapItem *item)
{
    if (!tl_cursor_next(&walk->cursor, &walk->next.entry))
        return false;
    if (walk->cursor.mask)
        prefetch(&walk->cursor);
    uint64_t order = (uint64_t)walk->next.trace_id << TL_LOCATOR_BITS | walk->next.entry.locator;
    *item = (TlHeapItem){tl_time_add(walk->next.entry.time, walk->shift), order, walk};
    return item->time <= merge->to;
}

TlMerge *tl_merge_new_at(TlTimeline *timeline, const uint64_t *ranks, int64_t to)
{
    size_t n_tracks = tl_timeline_n_tracks(timeline);
    TlMerge *merge = g_new(TlMerge, 1);
    *merge = (TlMerge){
        tl_timeline_ref(timeline), to, g_new(TrackWalk, n_tracks), {g_new(TlHeapItem, n_tracks), 0}};

    TrackWalk *walk = merge->walks;
    for (uint32_t number = 0; number < timeline->n_traces; number++) {
        const TlAlignedTrace *aligned = &timeline->traces[number];
        for (uint32_t track = 0; track < tl_index_n_tracks(aligned->index); track++, ranks++) {
            if (*ranks == TL_MERGE_SKIP)
                continue;
            *walk = (TrackWalk){tl_index_cursor(aligned->index, track, *ranks),
                                {.trace_id = number, .track = track},
                                tl_aligned_shift(aligned, track)};
            TlHeapItem item;
            if (advance(merge, walk++, &item))
                tl_heap_push(&merge->heap, item);
        }
    }
    return merge;
}

TlMerge *tl_merge_new(TlTimeline *timeline, int64_t from, int64_t to)
{
    g_autofree uint64_t *ranks = g_new0(uint64_t, tl_timeline_n_tracks(timeline));
    uint64_t *rank = ranks;
    for (const TlAlignedTrace *aligned = timeline->traces; aligned < timeline->traces + timeline->n_traces;
         aligned++) {
        for (size_t track = 0; track < tl_index_n_tracks(aligned->index); track++)
            *rank++ = tl_index_rank(aligned->index, track, tl_aligned_own_time(aligned, track, from));
    }
    return tl_merge_new_at(timeline, ranks, to);
}

void tl_merge_free(TlMerge *merge)
{
    tl_timeline_unref(merge->timeline);
    g_free(merge->walks);
    g_free(merge->heap.items);
    g_free(merge);
}

size_t tl_merge_read(TlMerge *merge, TlEventRef *events, size_t capacity)
{
    size_t count = 0;
    while (count < capacity && merge->heap.count > 0) {
        TrackWalk *walk = merge->heap.items[0].sequence;
        events[count++] = walk->next;
        TlHeapItem item;
        if (advance(merge, walk, &item))
            tl_heap_replace_top(&merge->heap, item);
        else
            tl_heap_pop(&merge->heap);
    }
    return count;
}
