/* Chooses lanes for intervals that overlap: each takes the first lane that is free. */
#pragma once

#include "analysis/lanes/builder.h"
#include "model/index/entry-heap.h"

/* Lanes in the making, for a caller that releases each when its interval ends. Zero-initialise it. */
typedef struct {
    TlLaneBuilder *builders;
    size_t room;
    uint32_t n_taken; /* lanes from here on are free, and so are those in `holes` */
    TlHeap holes;
} TlLaneStack;

void tl_lane_stack_grow(TlLaneStack *stack);

static inline uint32_t tl_lane_stack_take(TlLaneStack *stack)
{
    if (G_UNLIKELY(stack->holes.count > 0)) {
        uint32_t depth = (uint32_t)stack->holes.items[0].time;
        tl_heap_pop(&stack->holes);
        return depth;
    }
    if (G_UNLIKELY(stack->n_taken == stack->room))
        tl_lane_stack_grow(stack);
    return stack->n_taken++;
}

/* The lane for an interval that ends before any other begins. */
static inline TlLaneBuilder *tl_lane_stack_first_free(TlLaneStack *stack)
{
    if (G_UNLIKELY(stack->holes.count > 0))
        return &stack->builders[stack->holes.items[0].time];
    if (G_UNLIKELY(stack->n_taken == stack->room))
        tl_lane_stack_grow(stack);
    return &stack->builders[stack->n_taken];
}

static inline void tl_lane_stack_release(TlLaneStack *stack, uint32_t depth)
{
    if (G_LIKELY(depth + 1 == stack->n_taken))
        stack->n_taken--;
    else
        tl_heap_push(&stack->holes, (TlHeapItem){.time = depth});
}

/* How many lanes are taken or have been. */
uint32_t tl_lane_stack_count(const TlLaneStack *stack);

/* Leaves the stack as new. */
void tl_lane_stack_clear(TlLaneStack *stack);

/* The same for intervals whose ends are known, and which come in the order of their begins. It releases
 * lanes by itself. Zero-initialise it. */
typedef struct {
    TlLaneStack stack;
    TlHeap running; /* by end; `order` is the lane */
} TlLanePacker;

uint32_t tl_lane_packer_take(TlLanePacker *packer, int64_t begin, int64_t end);

/* Before the first is taken: adds a lane that is busy until `end`, to carry on from earlier lanes. */
uint32_t tl_lane_packer_add_lane(TlLanePacker *packer, int64_t end);
void tl_lane_packer_clear(TlLanePacker *packer);
