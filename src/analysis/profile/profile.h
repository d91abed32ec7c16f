/* A profile is the distinct call stacks of a scope, each with its weight. It is the one source of all that
 * weighs stacks: call trees (call-tree.h), costs (costs.h) and transforms (transform.h) come from it without
 * reading the trace again. It never changes, and any thread may use it. */
#pragma once

#include "analysis/profile/profile-type.h"
#include "analysis/profile/stack-set.h"
#include "analysis/seal.h"

typedef struct {
    const TlStack *stack;
    uint64_t weight, count; /* of its samples */
    uint64_t heaviest;      /* the weight of the sample at `place`: the first of the heaviest */
    TlPlace place;
} TlWeighedStack;

typedef struct {
    TlProfileType type;           /* has no name if the scope has no such type */
    TlFunctionTable *functions;   /* sealed. After a transform, some may be in no stack. */
    const TlWeighedStack *stacks; /* in no particular order */
    size_t n_stacks;
    uint64_t weight, count; /* of all */
} TlProfile;

typedef enum {
    TL_PROFILE_BY_THREAD =
        1 << 0,                /* the thread's name is the outermost frame, as is usual in folded stacks */
    TL_PROFILE_LINES = 1 << 1, /* sites have files and lines, for which debug information is read */
    TL_PROFILE_NO_INLINED = 1 << 2, /* spares reading it where inlined functions make no difference */
} TlProfileFlags;

/* Of the scope's source of stacks or else of its one profile type, each event by its weight. It waits for
 * symbols, runs on all cores, and fails only when cancelled. */
TlProfile *tl_profile_new(const TlScope *scope, TlProfileFlags flags, TlProgress *progress, GError **error);

/* The same, carried on from an earlier snapshot's. It costs the new samples and the distinct stacks. `growth`
 * may be NULL. */
TlProfile *tl_profile_carry_on(const TlScope *scope, TlProfileFlags flags, TlGrowth *growth,
                               TlProgress *progress, GError **error);
TlProfile *tl_profile_ref(const TlProfile *profile);
void tl_profile_unref(TlProfile *profile);

/* A damaged period must not make a sum wrap round. */
static inline uint64_t tl_weight_add(uint64_t left, uint64_t right)
{
    return right < INT64_MAX - left ? left + right : INT64_MAX;
}

/* An order by weight in which no two stacks of a profile tie, so that a choice is the same in every run. */
bool tl_weighed_stack_is_heavier(const TlWeighedStack *stack, const TlWeighedStack *than);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlProfile, tl_profile_unref)
