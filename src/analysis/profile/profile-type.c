#include "analysis/profile/profile-type.h"

#include "base/text.h"
#include "model/index/partial.h"

#include <string.h>

static TlProfileType *find_exactly(const GArray *types, const char *name)
{
    for (guint i = 0; i < types->len; i++) {
        if (g_str_equal(g_array_index(types, TlProfileType, i).name, name))
            return &g_array_index(types, TlProfileType, i);
    }
    return NULL;
}

static uint64_t cpu_samples(const TlProfileType *type)
{
    return tl_sampling_is_periodic(type->sampling) ? type->n_samples : 0;
}

static int compare_default_first(const void *left, const void *right)
{
    return (cpu_samples(left) < cpu_samples(right)) - (cpu_samples(left) > cpu_samples(right));
}

GArray *tl_profile_types(const TlTimeline *timeline)
{
    return tl_profile_types_of_trace(timeline, 0);
}

/* With `in_any_range`, a filter that has looked only at a range counts as leaving all samples. */
static GArray *list_types(const TlTimeline *timeline, uint32_t only_trace, bool in_any_range)
{
    GArray *types = g_array_new(FALSE, FALSE, sizeof(TlProfileType));
    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal); /* plus 1 */
    for (const TlAlignedTrace *aligned = timeline->traces; aligned < timeline->traces + timeline->n_traces;
         aligned++) {
        if (only_trace && aligned != &timeline->traces[only_trace - 1])
            continue;
        for (size_t number = 0; number < aligned->trace->n_types; number++) {
            const TlEventType *type = &aligned->trace->types[number];
            if (type->sampling == TL_SAMPLES_NOTHING)
                continue;
            const TlIndex *whole = aligned->grouping->index;
            bool has_all = (in_any_range && tl_index_is_partial(aligned->index)) ||
                           tl_index_keeps_type(aligned->index, whole, (uint16_t)number);
            uint64_t count = tl_index_type_count(has_all ? whole : aligned->index, (uint16_t)number);
            if (count == 0)
                continue;
            guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, type->name));
            if (position == 0) {
                position =
                    g_array_append_vals(types, &(TlProfileType){type->name, type->sampling, 0}, 1)->len;
                g_hash_table_insert(positions, (char *)type->name, GUINT_TO_POINTER(position));
            }
            g_array_index(types, TlProfileType, position - 1).n_samples += count;
        }
    }
    g_array_sort(types, compare_default_first); /* stable */
    return types;
}

GArray *tl_profile_types_of_trace(const TlTimeline *timeline, uint32_t only_trace)
{
    /* A range without samples has an empty profile, which is not the same as a trace without stacks. */
    g_autoptr(GArray) types = list_types(timeline, only_trace, false);
    return types->len > 0 ? g_steal_pointer(&types) : list_types(timeline, only_trace, true);
}

const TlProfileType *tl_profile_types_find(const GArray *types, const char *name)
{
    if (!name)
        return types->len > 0 ? &g_array_index(types, TlProfileType, 0) : NULL;
    const TlProfileType *found = find_exactly(types, name);
    if (found)
        return found;
    size_t length = strlen(name);
    for (guint i = 0; i < types->len; i++) {
        const TlProfileType *type = &g_array_index(types, TlProfileType, i);
        if (!g_str_has_prefix(type->name, name) || !strchr(":/", type->name[length]))
            continue;
        if (found)
            return NULL;
        found = type;
    }
    return found;
}

char *tl_profile_types_list(const GArray *types, const TlProfileType *except)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < types->len; i++) {
        const TlProfileType *type = &g_array_index(types, TlProfileType, i);
        if (type != except)
            tl_text_append_printable(g_string_append(list, list->len > 0 ? ", " : ""), type->name,
                                     strlen(type->name));
    }
    return g_string_free(list, FALSE);
}
