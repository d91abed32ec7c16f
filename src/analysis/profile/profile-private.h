/* How the code that makes a profile sums its stacks up. */
#pragma once

#include "analysis/profile/profile.h"

/* The stacks that one thread has met. Zero-initialise it. */
typedef struct {
    TlStackSet set;
    GArray *sums; /* TlWeighedStack, by the number of the stack */
} TlStackSums;

/* Its stack is one of `sums->set`. */
void tl_stack_sums_add(TlStackSums *sums, const TlWeighedStack *added);

/* Quicker, for a sample that is lighter or later than the one whose place the stack has. False for any other.
 */
static inline bool tl_stack_sums_add_lesser(TlStackSums *sums, const TlStack *stack, uint64_t weight,
                                            int64_t time)
{
    if (!sums->sums || stack->number >= sums->sums->len)
        return false;
    TlWeighedStack *sum = &g_array_index(sums->sums, TlWeighedStack, stack->number);
    if (weight > sum->heaviest || (weight == sum->heaviest && time <= sum->place.begin))
        return false;
    sum->weight = tl_weight_add(sum->weight, weight);
    sum->count++;
    return true;
}

/* Takes what the parts hold, and keeps a reference to the table. */
TlProfile *tl_profile_of_sums(TlProfileType type, TlFunctionTable *functions, TlStackSums *const *parts,
                              size_t n_parts);

/* The same with the stacks of `before` as well, which may be NULL. It adds their sites to the table, and
 * seals it. `moving` is NULL if they are of the same snapshot. */
TlProfile *tl_profile_of_sums_after(TlProfileType type, TlFunctionTable *functions, TlStackSums *const *parts,
                                    size_t n_parts, const TlProfile *before, const TlSealing *moving);
