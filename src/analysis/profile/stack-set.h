/* Call stacks, each held once, so that two stacks of a set are equal if their pointers are. */
#pragma once

#include "analysis/id-map.h"
#include "analysis/profile/functions.h"

typedef struct {
    uint32_t number; /* from 0, in the order in which its set met them */
    uint32_t depth;
    const TlSite *sites[]; /* outermost first */
} TlStack;

/* Zero-initialise it. It is not thread-safe. */
typedef struct {
    TlArena arena;
    TlIdMap numbers; /* by hash, plus 1 */
    GPtrArray *stacks;
} TlStackSet;

/* The stack with these sites, which is valid until the set is cleared. */
const TlStack *tl_stack_set_add(TlStackSet *set, const TlSite *const *sites, size_t depth);

/* The same for a stack of another set, which is not copied but renumbered. That set can only be cleared
 * afterwards, and its arena must outlive this one. */
const TlStack *tl_stack_set_adopt(TlStackSet *set, TlStack *stack);

/* Its stack that equals this one, or NULL. */
const TlStack *tl_stack_set_find(const TlStackSet *set, const TlStack *stack);

void tl_stack_set_clear(TlStackSet *set);
