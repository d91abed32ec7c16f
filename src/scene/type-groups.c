#include "scene/type-groups.h"

#include "base/text.h"

#define MOST_UNGROUPED 8
#define LEAST_MEAN_SUBGROUP 4
#define MODIFIER_LETTERS "ukhpPGHISD" /* "cycles:pppH" has no provider */

size_t tl_type_provider_length(const char *name)
{
    const char *colon = strchr(name, ':');
    if (!colon || colon == name || strchr(name, ' ') || name + strcspn(name, "<(") < colon)
        return 0;
    const char *rest = colon + strspn(colon, ":");
    return rest[strspn(rest, MODIFIER_LETTERS)] != '\0' ? (size_t)(rest - name) : 0;
}

/* Where the next word begins, after the one at `from`. `from` itself if there is none. */
static size_t next_word(const char *name, size_t from)
{
    size_t begin = from + strspn(name + from, "_.");
    size_t end = begin + strcspn(name + begin, "_. %");
    return (name[end] == '_' || name[end] == '.') && name[end + 1] ? end + 1 : from;
}

static size_t first_prefix(const char *name)
{
    size_t provider = tl_type_provider_length(name);
    if (provider > 0)
        return provider;
    size_t word = next_word(name, 0);
    /* In "lib.eal.alarm.set", the provider has two parts. */
    return word > 0 && name[word - 1] == '.' ? next_word(name, word) : word;
}

static int compare_prefixes(const TlListedType *left, const TlListedType *right)
{
    if (left->type->kind != right->type->kind)
        return (int)left->type->kind - (int)right->type->kind;
    if (left->prefix_length != right->prefix_length)
        return left->prefix_length < right->prefix_length ? -1 : 1;
    return memcmp(left->name, right->name, left->prefix_length);
}

static int compare_types(const void *left, const void *right)
{
    int order = compare_prefixes(left, right);
    return order != 0 ? order
                      : tl_text_compare_natural(((const TlListedType *)left)->name,
                                                ((const TlListedType *)right)->name);
}

/* How many of the sorted types belong with the first. */
static guint run_length(const TlListedType *types, guint n_types)
{
    guint length = 1;
    while (types->prefix_length > 0 && length < n_types && compare_prefixes(types, types + length) == 0)
        length++;
    return length;
}

/* Takes one more word into the prefix of a group, if that leaves it whole or divides it into large parts. */
static void refine(TlListedType *types, guint n_types)
{
    const size_t length = types->prefix_length;
    if (n_types < 2 || types->name[length - 1] != '_')
        return;
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint n_ending = 0;
    for (guint i = 0; i < n_types; i++) {
        size_t end = next_word(types[i].name, length);
        if (end > length)
            g_hash_table_add(words, g_strndup(types[i].name, end));
        else
            n_ending++;
    }
    guint n_parts = g_hash_table_size(words) + n_ending;
    if (n_parts > 1 && n_parts * LEAST_MEAN_SUBGROUP > n_types)
        return;
    for (guint i = 0; i < n_types; i++)
        types[i].prefix_length = next_word(types[i].name, length);
    qsort(types, n_types, sizeof *types, compare_types);
}

static void clear_type(void *data)
{
    g_free(((TlListedType *)data)->name);
}

static GArray *gather_types(const GPtrArray *traces)
{
    GArray *types = g_array_new(FALSE, FALSE, sizeof(TlListedType));
    g_array_set_clear_func(types, clear_type);
    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal); /* plus 1 */
    for (guint i = 0; i < traces->len; i++) {
        const TlTrace *trace = traces->pdata[i];
        for (size_t number = 0; number < trace->n_types; number++) {
            const TlEventType *type = &trace->types[number];
            uint64_t count = tl_index_type_count(trace->grouping->index, (uint16_t)number);
            if (count == 0)
                continue;
            guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, type->name));
            if (position == 0) {
                TlListedType listed = {.type = type, .name = tl_text_printable(type->name)};
                position = g_array_append_val(types, listed)->len;
                g_hash_table_insert(positions, (char *)type->name, GUINT_TO_POINTER(position));
            }
            g_array_index(types, TlListedType, position - 1).count += count;
        }
    }
    return types;
}

static int compare_groups(const void *left_data, const void *right_data, void *data)
{
    const TlTypeGroup *left = left_data, *right = right_data;
    const TlListedType *types = data;
    int order = (int)types[left->first].type->kind - (int)types[right->first].type->kind;
    if (order == 0)
        order = (left->count < right->count) - (left->count > right->count);
    return order != 0 ? order : tl_text_compare_natural(types[left->first].name, types[right->first].name);
}

TlTypeGroups *tl_type_groups_new(const GPtrArray *traces)
{
    TlTypeGroups *all = g_new(TlTypeGroups, 1);
    *all = (TlTypeGroups){gather_types(traces), g_array_new(FALSE, FALSE, sizeof(TlTypeGroup))};
    TlListedType *types = (TlListedType *)all->types->data;
    const guint n_types = all->types->len;
    for (guint i = 0; n_types > MOST_UNGROUPED && i < n_types; i++)
        types[i].prefix_length = first_prefix(types[i].name);
    g_array_sort(all->types, compare_types);
    for (guint first = 0, length = 0; first < n_types; first += length) {
        length = run_length(types + first, n_types - first);
        refine(types + first, length);
    }
    for (guint first = 0; first < n_types;) {
        TlTypeGroup group = {first, run_length(types + first, n_types - first), 0};
        if (group.n_types == 1)
            types[first].prefix_length = 0;
        for (; first < group.first + group.n_types; first++)
            group.count += types[first].count;
        g_array_append_val(all->groups, group);
    }
    if (n_types > MOST_UNGROUPED)
        g_array_sort_with_data(all->groups, compare_groups, types);
    return all;
}

void tl_type_groups_free(TlTypeGroups *groups)
{
    g_array_unref(groups->types);
    g_array_unref(groups->groups);
    g_free(groups);
}

bool tl_type_groups_recount(TlTypeGroups *groups, const GPtrArray *traces)
{
    g_autoptr(TlTypeGroups) fresh = tl_type_groups_new(traces);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < fresh->types->len; i++) {
        TlListedType *type = &g_array_index(fresh->types, TlListedType, i);
        g_hash_table_insert(by_name, type->name, type);
    }
    TlListedType *types = (TlListedType *)groups->types->data;
    bool are_same = fresh->types->len == groups->types->len;
    for (guint i = 0; are_same && i < groups->types->len; i++)
        are_same = g_hash_table_contains(by_name, types[i].name);
    for (guint i = 0; are_same && i < groups->types->len; i++) {
        const TlListedType *now = g_hash_table_lookup(by_name, types[i].name);
        types[i].type = now->type;
        types[i].count = now->count;
    }
    return are_same;
}
