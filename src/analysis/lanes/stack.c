#include "analysis/lanes/stack.h"

#include <string.h>

void tl_lane_stack_grow(TlLaneStack *stack)
{
    size_t room = stack->room * 2 + 8;
    stack->builders = g_renew(TlLaneBuilder, stack->builders, room);
    memset(stack->builders + stack->room, 0, (room - stack->room) * sizeof(TlLaneBuilder));
    stack->holes.items = g_renew(TlHeapItem, stack->holes.items, room);
    stack->room = room;
}

uint32_t tl_lane_stack_count(const TlLaneStack *stack)
{
    uint32_t count = stack->n_taken;
    while (count < stack->room && tl_lane_builder_count(&stack->builders[count]) > 0)
        count++;
    return count;
}

void tl_lane_stack_clear(TlLaneStack *stack)
{
    for (size_t depth = 0; depth < stack->room; depth++)
        tl_lane_builder_clear(&stack->builders[depth]);
    g_free(stack->builders);
    g_free(stack->holes.items);
    *stack = (TlLaneStack){0};
}

uint32_t tl_lane_packer_take(TlLanePacker *packer, int64_t begin, int64_t end)
{
    TlHeap *running = &packer->running;
    for (; running->count > 0 && running->items[0].time <= begin; tl_heap_pop(running))
        tl_lane_stack_release(&packer->stack, (uint32_t)running->items[0].order);
    return tl_lane_packer_add_lane(packer, end);
}

uint32_t tl_lane_packer_add_lane(TlLanePacker *packer, int64_t end)
{
    TlHeap *running = &packer->running;
    size_t room = packer->stack.room;
    uint32_t depth = tl_lane_stack_take(&packer->stack);
    if (packer->stack.room != room)
        running->items = g_renew(TlHeapItem, running->items, packer->stack.room);
    tl_heap_push(running, (TlHeapItem){.time = end, .order = depth});
    return depth;
}

void tl_lane_packer_clear(TlLanePacker *packer)
{
    tl_lane_stack_clear(&packer->stack);
    g_free(packer->running.items);
    packer->running = (TlHeap){0};
}
