#include "analysis/profile/stack-set.h"

#include "base/hash.h"

#include <string.h>

/* If there is none, `key` is left at one that is free for it. */
static const TlStack *look_up(const TlStackSet *set, const TlSite *const *sites, size_t depth, uint64_t *key)
{
    uint64_t hash = TL_HASH_SEED;
    for (size_t i = 0; i < depth; i++)
        hash = tl_hash_mix(hash, (uintptr_t)sites[i]);
    for (*key = hash;; ++*key) {
        uint32_t number = tl_id_map_get(&set->numbers, *key);
        const TlStack *stack = number > 0 ? set->stacks->pdata[number - 1] : NULL;
        if (!stack || (stack->depth == depth &&
                       (depth == 0 || memcmp(stack->sites, sites, depth * sizeof(void *)) == 0)))
            return stack;
    }
}

static const TlStack *insert(TlStackSet *set, TlStack *stack, uint64_t key)
{
    if (!set->stacks)
        set->stacks = g_ptr_array_new();
    stack->number = set->stacks->len;
    g_ptr_array_add(set->stacks, stack);
    *tl_id_map_at(&set->numbers, key) = set->stacks->len;
    return stack;
}

const TlStack *tl_stack_set_add(TlStackSet *set, const TlSite *const *sites, size_t depth)
{
    uint64_t key = 0;
    const TlStack *known = look_up(set, sites, depth, &key);
    if (known)
        return known;
    TlStack *stack = tl_arena_alloc(&set->arena, sizeof *stack + depth * sizeof(void *));
    stack->depth = (uint32_t)depth;
    if (depth > 0)
        memcpy(stack->sites, sites, depth * sizeof(void *));
    return insert(set, stack, key);
}

const TlStack *tl_stack_set_adopt(TlStackSet *set, TlStack *stack)
{
    uint64_t key = 0;
    const TlStack *known = look_up(set, stack->sites, stack->depth, &key);
    return known ? known : insert(set, stack, key);
}

const TlStack *tl_stack_set_find(const TlStackSet *set, const TlStack *stack)
{
    uint64_t key = 0;
    return look_up(set, stack->sites, stack->depth, &key);
}

void tl_stack_set_clear(TlStackSet *set)
{
    tl_arena_clear(&set->arena);
    tl_id_map_clear(&set->numbers);
    g_clear_pointer(&set->stacks, g_ptr_array_unref);
}
