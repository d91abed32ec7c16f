#include "analysis/profile/functions.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

struct TlFunctionTable {
    GMutex lock;
    TlArena arena;
    GStringChunk *texts;
    GPtrArray *functions, *sites;
    GHashTable *function_set, *site_set;
    guint n_inherited; /* of the functions. The others are sorted once it is sealed */
};

static guint hash_function(const void *data)
{
    const TlFunction *function = data;
    return (guint)tl_hash_mix(tl_hash_mix(TL_HASH_SEED, (uintptr_t)function->name),
                              (uintptr_t)function->module);
}

static gboolean is_same_function(const void *left_data, const void *right_data)
{
    const TlFunction *left = left_data;
    const TlFunction *right = right_data;
    return left->name == right->name && left->module == right->module &&
           (left->kind == TL_FUNCTION_THREAD) == (right->kind == TL_FUNCTION_THREAD);
}

static guint hash_site(const void *data)
{
    const TlSite *site = data;
    return (guint)tl_hash_mix(tl_hash_mix((uintptr_t)site->function, site->line), (uintptr_t)site->file);
}

static gboolean is_same_site(const void *left_data, const void *right_data)
{
    const TlSite *left = left_data;
    const TlSite *right = right_data;
    return left->function == right->function && left->file == right->file && left->line == right->line &&
           left->inlined == right->inlined;
}

TlFunctionTable *tl_function_table_new(void)
{
    TlFunctionTable *table = g_atomic_rc_box_new0(TlFunctionTable);
    g_mutex_init(&table->lock);
    table->texts = g_string_chunk_new(4096);
    table->functions = g_ptr_array_new();
    table->sites = g_ptr_array_new();
    table->function_set = g_hash_table_new(hash_function, is_same_function);
    table->site_set = g_hash_table_new(hash_site, is_same_site);
    return table;
}

TlFunctionTable *tl_function_table_ref(TlFunctionTable *table)
{
    return g_atomic_rc_box_acquire(table);
}

static void clear_table(void *data)
{
    TlFunctionTable *table = data;
    g_mutex_clear(&table->lock);
    tl_arena_clear(&table->arena);
    g_string_chunk_free(table->texts);
    g_ptr_array_unref(table->functions);
    g_ptr_array_unref(table->sites);
    g_hash_table_unref(table->function_set);
    g_hash_table_unref(table->site_set);
}

void tl_function_table_unref(TlFunctionTable *table)
{
    g_atomic_rc_box_release_full(table, clear_table);
}

static const char *intern_text(TlFunctionTable *table, const char *text)
{
    return text ? g_string_chunk_insert_const(table->texts, text) : NULL;
}

static void *intern(TlFunctionTable *table, GHashTable *set, GPtrArray *all, const void *wanted, size_t size)
{
    void *item = g_hash_table_lookup(set, wanted);
    if (!item) {
        item = memcpy(tl_arena_alloc(&table->arena, size), wanted, size);
        g_hash_table_add(set, item);
        g_ptr_array_add(all, item);
    }
    return item;
}

TlFunctionTable *tl_function_table_new_after(const TlFunctionTable *earlier)
{
    TlFunctionTable *table = tl_function_table_new();
    for (; table->n_inherited < earlier->functions->len; table->n_inherited++) {
        TlFunction function = *(const TlFunction *)earlier->functions->pdata[table->n_inherited];
        function.name = intern_text(table, function.name);
        function.module = intern_text(table, function.module);
        intern(table, table->function_set, table->functions, &function, sizeof function);
    }
    return table;
}

static const TlSite *add_site(TlFunctionTable *table, TlFunction wanted, TlSite site)
{
    g_mutex_lock(&table->lock);
    wanted.name = intern_text(table, wanted.name);
    wanted.module = intern_text(table, wanted.module);
    wanted.inlined = true;
    TlFunction *function = intern(table, table->function_set, table->functions, &wanted, sizeof wanted);
    if (function->inlined && !site.inlined)
        function->inlined = false;
    site.function = function;
    site.file = intern_text(table, site.file);
    site.number = table->sites->len;
    const TlSite *added = intern(table, table->site_set, table->sites, &site, sizeof site);
    g_mutex_unlock(&table->lock);
    return added;
}

static bool is_library(const char *module)
{
    /* `perf inject --jit` wraps each compiled function in a file of its own. */
    if (g_str_has_prefix(module, "jitted-"))
        return false;
    return g_str_has_suffix(module, ".so") || strstr(module, ".so.") || strstr(module, ".so (deleted)") ||
           g_str_has_prefix(module, "[vdso") || g_str_equal(module, "[vsyscall]") ||
           g_str_has_prefix(module, "node:") || strstr(module, "/node_modules/");
}

/* A file goes by its base name. A script keeps its URL, since so many are called index.js. */
static const char *shorten_module(const char *module)
{
    const char *slash = module ? strrchr(module, '/') : NULL;
    return slash && !g_uri_peek_scheme(module) ? slash + 1 : module;
}

/* An address in no module has no kind, even in the kernel: all of those are the one function "[unknown]". */
static TlFunctionKind kind_of(const TlFrame *frame, const char *module)
{
    if (!module)
        return frame->symbol ? TL_FUNCTION_APPLICATION : TL_FUNCTION_UNKNOWN;
    if (frame->in_kernel)
        return TL_FUNCTION_KERNEL;
    return is_library(module) ? TL_FUNCTION_LIBRARY : TL_FUNCTION_APPLICATION;
}

const TlSite *tl_function_table_add(TlFunctionTable *table, const TlFrame *frame)
{
    const char *module = shorten_module(frame->module);
    const char *shown = module ? module : "unknown";
    g_autofree char *stand_in = frame->symbol   ? NULL
                                : *shown == '[' ? g_strdup(shown)
                                                : g_strdup_printf("[%s]", shown);
    TlFunction function = {.name = frame->symbol ? frame->symbol : stand_in,
                           .module = module,
                           .kind = kind_of(frame, module),
                           .has_symbol = frame->symbol != NULL};
    bool has_line = frame->file && frame->line > 0;
    return add_site(table, function,
                    (TlSite){.file = has_line ? frame->file : NULL,
                             .line = has_line ? frame->line : 0,
                             .inlined = frame->inlined});
}

const TlSite *tl_function_table_add_thread(TlFunctionTable *table, const char *name)
{
    return add_site(table, (TlFunction){.name = name, .kind = TL_FUNCTION_THREAD}, (TlSite){0});
}

const TlSite *tl_function_table_add_site(TlFunctionTable *table, const TlSite *of_another)
{
    return add_site(table, *of_another->function, *of_another);
}

static int compare_functions(const void *left_data, const void *right_data)
{
    const TlFunction *left = *(const TlFunction *const *)left_data;
    const TlFunction *right = *(const TlFunction *const *)right_data;
    int order = strcmp(left->name, right->name);
    order = order != 0 ? order : g_strcmp0(left->module, right->module);
    return order != 0 ? order : (left->kind == TL_FUNCTION_THREAD) - (right->kind == TL_FUNCTION_THREAD);
}

void tl_function_table_seal(TlFunctionTable *table)
{
    if (table->functions->len > 0)
        qsort(table->functions->pdata + table->n_inherited, table->functions->len - table->n_inherited,
              sizeof(void *), compare_functions);
    for (guint i = 0; i < table->functions->len; i++)
        ((TlFunction *)table->functions->pdata[i])->number = i;
}

const GPtrArray *tl_function_table_functions(const TlFunctionTable *table)
{
    return table->functions;
}

const GPtrArray *tl_function_table_sites(const TlFunctionTable *table)
{
    return table->sites;
}

const TlFunction *tl_function_table_find(const TlFunctionTable *table, const char *name, const char *module)
{
    const GPtrArray *all = table->functions;
    const TlFunctionKind kinds[] = {TL_FUNCTION_UNKNOWN, TL_FUNCTION_THREAD};
    for (size_t i = 0; all->len > 0 && i < G_N_ELEMENTS(kinds); i++) {
        const TlFunction *wanted = &(TlFunction){.name = name, .module = module, .kind = kinds[i]};
        void *const *found = bsearch(&wanted, all->pdata + table->n_inherited, all->len - table->n_inherited,
                                     sizeof(void *), compare_functions);
        for (guint at = 0; !found && at < table->n_inherited; at++)
            found = compare_functions(&wanted, &all->pdata[at]) == 0 ? &all->pdata[at] : NULL;
        if (found)
            return *found;
    }
    return NULL;
}
