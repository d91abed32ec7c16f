#include "analysis/profile/profile-private.h"

typedef struct {
    TlProfile public;
    GArray *stacks;
    GArray *arenas; /* that hold the stacks */
} Profile;

static bool is_earlier(const TlPlace *place, const TlPlace *than)
{
    if (place->begin != than->begin)
        return place->begin < than->begin;
    if (place->trace_id != than->trace_id)
        return place->trace_id < than->trace_id;
    if (place->track != than->track)
        return place->track < than->track;
    return place->depth != than->depth ? place->depth < than->depth
                                       : place->entry.locator < than->entry.locator;
}

bool tl_weighed_stack_is_heavier(const TlWeighedStack *stack, const TlWeighedStack *than)
{
    return stack->weight != than->weight ? stack->weight > than->weight
                                         : is_earlier(&stack->place, &than->place);
}

static void join(TlWeighedStack *sum, const TlWeighedStack *added)
{
    if (sum->count == 0 || added->heaviest > sum->heaviest ||
        (added->heaviest == sum->heaviest && is_earlier(&added->place, &sum->place))) {
        sum->heaviest = added->heaviest;
        sum->place = added->place;
    }
    sum->weight = tl_weight_add(sum->weight, added->weight);
    sum->count += added->count;
}

void tl_stack_sums_add(TlStackSums *sums, const TlWeighedStack *added)
{
    if (!sums->sums)
        sums->sums = g_array_new(FALSE, TRUE, sizeof(TlWeighedStack));
    if (added->stack->number >= sums->sums->len)
        g_array_set_size(sums->sums, added->stack->number + 1);
    TlWeighedStack *sum = &g_array_index(sums->sums, TlWeighedStack, added->stack->number);
    sum->stack = added->stack;
    join(sum, added);
}

/* Its stacks differ from each other, so they need not go into the set, which stays small and quick. Nothing
 * can be added afterwards. */
static void add_profile(TlStackSums *sums, TlFunctionTable *functions, const TlProfile *profile,
                        const TlSealing *moving)
{
    const GPtrArray *sites = tl_function_table_sites(profile->functions);
    g_autofree const TlSite **copies = g_new(const TlSite *, sites->len + 1);
    for (guint i = 0; i < sites->len; i++)
        copies[i] = tl_function_table_add_site(functions, sites->pdata[i]);
    for (size_t number = 0; number < profile->n_stacks; number++) {
        TlWeighedStack weighed = profile->stacks[number];
        uint32_t depth = weighed.stack->depth;
        TlStack *copy = tl_arena_alloc(&sums->set.arena, sizeof *copy + depth * sizeof(void *));
        copy->number = sums->sums ? sums->sums->len : 0;
        copy->depth = depth;
        for (size_t i = 0; i < depth; i++)
            copy->sites[i] = copies[weighed.stack->sites[i]->number];
        const TlStack *known = tl_stack_set_find(&sums->set, copy);
        weighed.stack = known ? known : copy;
        if (moving)
            tl_sealing_move(moving, &weighed.place);
        tl_stack_sums_add(sums, &weighed);
    }
}

static void join_part(TlStackSums *whole, TlStackSums *part)
{
    for (guint number = 0; part->sums && number < part->sums->len; number++) {
        TlWeighedStack added = g_array_index(part->sums, TlWeighedStack, number);
        added.stack = tl_stack_set_adopt(&whole->set, part->set.stacks->pdata[number]);
        tl_stack_sums_add(whole, &added);
    }
    g_clear_pointer(&part->sums, g_array_unref);
    tl_id_map_clear(&part->set.numbers);
}

static void clear_arena(void *arena)
{
    tl_arena_clear(arena);
}

static void join_parts(TlStackSums *const *parts, size_t n_parts)
{
    for (size_t i = n_parts; i-- > 1;)
        join_part(parts[0], parts[i]);
}

TlProfile *tl_profile_of_sums(TlProfileType type, TlFunctionTable *functions, TlStackSums *const *parts,
                              size_t n_parts)
{
    join_parts(parts, n_parts);
    Profile *profile = g_atomic_rc_box_new0(Profile);
    profile->public = (TlProfile){.type = type, .functions = tl_function_table_ref(functions)};
    profile->arenas = g_array_new(FALSE, FALSE, sizeof(TlArena));
    g_array_set_clear_func(profile->arenas, clear_arena);
    for (size_t i = 0; i < n_parts; i++) {
        g_array_append_val(profile->arenas, parts[i]->set.arena);
        parts[i]->set.arena = (TlArena){0};
        tl_stack_set_clear(&parts[i]->set);
    }
    profile->stacks =
        parts[0]->sums ? g_steal_pointer(&parts[0]->sums) : g_array_new(FALSE, FALSE, sizeof(TlWeighedStack));
    for (guint i = 0; i < profile->stacks->len; i++) {
        const TlWeighedStack *sum = &g_array_index(profile->stacks, TlWeighedStack, i);
        profile->public.weight = tl_weight_add(profile->public.weight, sum->weight);
        profile->public.count += sum->count;
    }
    profile->public.stacks = (const TlWeighedStack *)profile->stacks->data;
    profile->public.n_stacks = profile->stacks->len;
    return &profile->public;
}

TlProfile *tl_profile_of_sums_after(TlProfileType type, TlFunctionTable *functions, TlStackSums *const *parts,
                                    size_t n_parts, const TlProfile *before, const TlSealing *moving)
{
    if (before) {
        join_parts(parts, n_parts);
        add_profile(parts[0], functions, before, moving);
    }
    tl_function_table_seal(functions);
    return tl_profile_of_sums(type, functions, parts, n_parts);
}

TlProfile *tl_profile_ref(const TlProfile *profile)
{
    return g_atomic_rc_box_acquire((TlProfile *)profile);
}

static void clear_profile(void *data)
{
    Profile *profile = data;
    tl_function_table_unref(profile->public.functions);
    g_array_unref(profile->stacks);
    g_array_unref(profile->arenas);
}

void tl_profile_unref(TlProfile *profile)
{
    g_atomic_rc_box_release_full(profile, clear_profile);
}
