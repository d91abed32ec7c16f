#include "analysis/sched/inner-ids.h"

typedef struct {
    TlThreadId outer;
    TlInnerId first, last; /* that were learned */
    bool was_assumed;
    TlInnerId assumed; /* when it was asked for before that */
} Pair;

void tl_inner_ids_clear(TlInnerIds *ids)
{
    tl_id_map_clear(&ids->positions);
    g_clear_pointer(&ids->pairs, g_array_unref);
}

static Pair *pair_of(TlInnerIds *ids, TlThreadId outer)
{
    uint32_t *position = tl_id_map_at(&ids->positions, outer);
    if (!ids->pairs)
        ids->pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    if (*position == 0)
        *position = g_array_append_vals(ids->pairs, &(Pair){.outer = outer}, 1)->len;
    return &g_array_index(ids->pairs, Pair, *position - 1);
}

void tl_inner_ids_copy(TlInnerIds *ids, const TlInnerIds *other)
{
    for (guint i = 0; other->pairs && i < other->pairs->len; i++) {
        const Pair *pair = &g_array_index(other->pairs, Pair, i);
        *pair_of(ids, pair->outer) = *pair;
    }
}

void tl_inner_ids_learn(TlInnerIds *ids, TlThreadId outer, TlInnerId inner)
{
    Pair *pair = pair_of(ids, outer);
    pair->first = pair->first.key ? pair->first : inner;
    pair->last = inner;
}

static TlInnerId first_of(const TlInnerIds *ids, TlThreadId outer)
{
    uint32_t position = ids ? tl_id_map_get(&ids->positions, outer) : 0;
    return position ? g_array_index(ids->pairs, Pair, position - 1).first : (TlInnerId){0};
}

TlInnerId tl_inner_ids_find(TlInnerIds *ids, TlThreadId outer)
{
    Pair *pair = pair_of(ids, outer);
    if (pair->last.key)
        return pair->last;
    if (!pair->was_assumed)
        pair->assumed = first_of(ids->foreseen, outer);
    pair->was_assumed = true;
    return pair->assumed;
}

bool tl_inner_ids_agree(const TlInnerIds *ids, const TlInnerIds *foreseen)
{
    for (guint i = 0; ids->pairs && i < ids->pairs->len; i++) {
        const Pair *pair = &g_array_index(ids->pairs, Pair, i);
        TlInnerId first = first_of(foreseen, pair->outer);
        if (pair->was_assumed && (first.key != pair->assumed.key || first.time != pair->assumed.time))
            return false;
    }
    return true;
}
