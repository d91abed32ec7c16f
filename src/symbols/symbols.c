#include "symbols/symbols-private.h"

#define MAX_FILES_REPORTED 50

const char *tl_symbols_intern(TlSymbols *symbols, const char *text, size_t max_length)
{
    if (!text)
        return NULL;
    g_autofree char *copy = g_strndup(text, strnlen(text, MIN(max_length, PATH_MAX)));
    return g_string_chunk_insert_const(symbols->strings, copy);
}

TlSymbols *tl_symbols_new(const TlSymbolOptions *options)
{
    TlSymbols *symbols = g_new0(TlSymbols, 1);
    g_mutex_init(&symbols->snapshot_lock);
    g_mutex_init(&symbols->lock);
    symbols->strings = g_string_chunk_new(4096);
    symbols->changes = g_array_new(FALSE, FALSE, sizeof(TlSpaceChange));
    symbols->path_ids = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    symbols->binaries = tl_binary_table_new();
    symbols->kernels = g_ptr_array_new_with_free_func((GDestroyNotify)tl_kernel_free);
    symbols->kernel_identity.anchor_name = "";

    TlSymbolOptions given = options ? *options : (TlSymbolOptions){0};
    g_autofree char *home_cache = g_build_filename(g_get_home_dir(), ".debug", NULL);
    const char *cache = given.build_id_cache ? given.build_id_cache : g_getenv("PERF_BUILDID_DIR");
    symbols->search.options = (TlSymbolOptions){
        .symfs = tl_symbols_intern(symbols, given.symfs, SIZE_MAX),
        .kallsyms = tl_symbols_intern(symbols, given.kallsyms, SIZE_MAX),
        .kcore_dir = tl_symbols_intern(symbols, given.kcore_dir, SIZE_MAX),
        .build_id_cache = tl_symbols_intern(symbols, cache ? cache : home_cache, SIZE_MAX),
        .no_inline = given.no_inline,
    };
    if (given.recording)
        tl_provenance_set_times(&symbols->search.provenance, given.recording);
    return symbols;
}

void tl_symbols_free(TlSymbols *symbols)
{
    if (!symbols)
        return;
    g_clear_pointer(&symbols->snapshot, tl_symbol_snapshot_unref);
    g_clear_pointer(&symbols->embedded, tl_embedded_free);
    g_clear_pointer(&symbols->fetch_report, tl_report_free);
    g_ptr_array_unref(symbols->kernels);
    g_hash_table_unref(symbols->binaries);
    g_hash_table_unref(symbols->path_ids);
    g_array_unref(symbols->changes);
    g_string_chunk_free(symbols->strings);
    g_mutex_clear(&symbols->lock);
    g_mutex_clear(&symbols->snapshot_lock);
    g_free(symbols);
}

static void begin_change(TlSymbols *symbols)
{
    g_mutex_lock(&symbols->lock);
    symbols->has_news = true;
    symbols->version += !symbols->is_followed;
}

static void end_change(TlSymbols *symbols)
{
    g_mutex_unlock(&symbols->lock);
}

/* Copies the change's string. It has one at most, of `text_length` bytes at most. */
static void add_space_change(TlSymbols *symbols, int64_t pid, TlMoment moment, TlSpaceChange change,
                             size_t text_length)
{
    change.moment = moment;
    change.region.pid = pid;
    begin_change(symbols);
    change.region.symbol = tl_symbols_intern(symbols, change.region.symbol, text_length);
    change.region.debug_link = tl_symbols_intern(symbols, change.region.debug_link, text_length);
    change.region.mapping.path = tl_symbols_intern(symbols, change.region.mapping.path, text_length);
    g_array_append_val(symbols->changes, change);
    end_change(symbols);
}

/* Only the anchor counts: old recordings have junk for start and size. */
static void add_kernel_mapping(TlSymbols *symbols, TlMoment moment, const TlMapping *mapping)
{
    size_t prefix = strlen(TL_KERNEL_NAME);
    begin_change(symbols);
    TlKernelIdentity *identity = &symbols->kernel_identity;
    if (identity->anchor == 0 || tl_moment_is_before(moment, symbols->kernel_moment)) {
        identity->anchor_name =
            tl_symbols_intern(symbols, mapping->path + prefix, mapping->path_length - prefix);
        identity->anchor = mapping->file_offset;
        symbols->kernel_moment = moment;
    }
    if (mapping->build_id.size > 0)
        identity->build_id = mapping->build_id;
    end_change(symbols);
}

void tl_symbols_add_mapping(TlSymbols *symbols, int64_t pid, TlMoment moment, const TlMapping *mapping)
{
    size_t prefix = strlen(TL_KERNEL_NAME);
    if (pid == TL_KERNEL_PID && mapping->path && mapping->path_length >= prefix &&
        strncmp(mapping->path, TL_KERNEL_NAME, prefix) == 0)
        add_kernel_mapping(symbols, moment, mapping);
    else
        add_space_change(symbols, pid, moment,
                         (TlSpaceChange){.kind = TL_SPACE_MAP, .region.mapping = *mapping},
                         mapping->path_length);
}

void tl_symbols_add_unload(TlSymbols *symbols, int64_t pid, TlMoment moment, uint64_t start)
{
    add_space_change(symbols, pid, moment,
                     (TlSpaceChange){.kind = TL_SPACE_UNLOAD, .region.mapping.start = start}, 0);
}

void tl_symbols_add_build_id(TlSymbols *symbols, int64_t pid, TlMoment moment, uint64_t start,
                             const TlBuildId *build_id)
{
    TlSpaceChange change = {.kind = TL_SPACE_BUILD_ID,
                            .region.mapping = {.start = start, .build_id = *build_id}};
    add_space_change(symbols, pid, moment, change, 0);
}

void tl_symbols_add_debug_link(TlSymbols *symbols, int64_t pid, TlMoment moment, uint64_t start,
                               const char *name, uint32_t crc)
{
    TlSpaceChange change = {.kind = TL_SPACE_DEBUG_LINK,
                            .region = {.mapping.start = start, .debug_link = name, .debug_link_crc = crc}};
    add_space_change(symbols, pid, moment, change, SIZE_MAX);
}

void tl_symbols_add_fork(TlSymbols *symbols, int64_t pid, TlMoment moment, int64_t parent)
{
    if (pid != parent && pid != TL_KERNEL_PID && parent != TL_KERNEL_PID)
        add_space_change(symbols, pid, moment, (TlSpaceChange){.kind = TL_SPACE_FORK, .parent = parent}, 0);
}

void tl_symbols_add_exec(TlSymbols *symbols, int64_t pid, TlMoment moment)
{
    add_space_change(symbols, pid, moment, (TlSpaceChange){.kind = TL_SPACE_EXEC}, 0);
}

void tl_symbols_add_path_build_id(TlSymbols *symbols, const char *path, size_t path_length,
                                  const TlBuildId *build_id)
{
    begin_change(symbols);
    path = tl_symbols_intern(symbols, path, path_length);
    /* perf lists the kernel under the path of its vmlinux, where it found one. */
    const char *slash = strrchr(path, '/');
    if (g_str_has_prefix(path, TL_KERNEL_NAME) || g_str_has_prefix(slash ? slash + 1 : path, "vmlinux"))
        symbols->kernel_identity.build_id = *build_id;
    g_hash_table_insert(symbols->path_ids, (void *)path, g_memdup2(build_id, sizeof *build_id));
    symbols->n_applied = 0;
    end_change(symbols);
}

void tl_symbols_add_kernel_symbol(TlSymbols *symbols, TlMoment moment, uint64_t start, uint64_t size,
                                  const char *name, size_t name_length)
{
    TlSpaceChange change = {.kind = TL_SPACE_MAP,
                            .region = {.mapping = {.start = start, .size = size}, .symbol = name}};
    add_space_change(symbols, TL_KERNEL_PID, moment, change, name_length);
}

void tl_symbols_set_machine(TlSymbols *symbols, const char *architecture, const char *kernel_release)
{
    begin_change(symbols);
    if (architecture)
        symbols->architecture = tl_symbols_intern(symbols, architecture, SIZE_MAX);
    if (kernel_release)
        symbols->search.kernel_release = tl_symbols_intern(symbols, kernel_release, SIZE_MAX);
    end_change(symbols);
}

void tl_symbols_set_host(TlSymbols *symbols, const char *host)
{
    begin_change(symbols);
    symbols->search.provenance.host = tl_symbols_intern(symbols, host, SIZE_MAX);
    end_change(symbols);
}

void tl_symbols_set_last_record(TlSymbols *symbols, int64_t wall_time, int64_t uptime)
{
    tl_provenance_set_last_record(&symbols->search.provenance, wall_time, uptime);
}

/* `pids` may be NULL. */
static void drop_changes(TlSymbols *symbols, TlMoment before, GHashTable *pids)
{
    begin_change(symbols);
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(TlSpaceChange));
    for (guint i = 0; i < symbols->changes->len; i++) {
        const TlSpaceChange *change = &g_array_index(symbols->changes, TlSpaceChange, i);
        if (!tl_moment_is_before(change->moment, before) &&
            !(pids && g_hash_table_contains(pids, &change->region.pid)))
            g_array_append_vals(kept, change, 1);
    }
    g_array_unref(symbols->changes);
    symbols->changes = kept;
    symbols->n_applied = 0;
    end_change(symbols);
}

void tl_symbols_forget(TlSymbols *symbols, TlMoment before)
{
    drop_changes(symbols, before, NULL);
}

void tl_symbols_forget_processes(TlSymbols *symbols, GHashTable *pids)
{
    drop_changes(symbols, (TlMoment){INT64_MIN, 0}, pids);
}

void tl_symbols_note_foreign_stack(TlSymbols *symbols)
{
    symbols->saw_foreign_stack = true;
}

static int compare_problems(const void *a, const void *b)
{
    const TlBinary *left = *(const TlBinary *const *)a, *right = *(const TlBinary *const *)b;
    int order = strcmp(tl_binary_identity(left)->path, tl_binary_identity(right)->path);
    return order != 0 ? order : strcmp(tl_binary_problem(left), tl_binary_problem(right));
}

static void report_binaries(TlSymbols *symbols, TlReport *report)
{
    g_autoptr(GPtrArray) troubled = g_ptr_array_new();
    GHashTableIter iter;
    void *binary;
    g_hash_table_iter_init(&iter, symbols->binaries);
    while (g_hash_table_iter_next(&iter, NULL, &binary)) {
        if (tl_binary_problem(binary))
            g_ptr_array_add(troubled, binary);
    }
    g_ptr_array_sort(troubled, compare_problems);
    guint n_distinct = 0;
    for (guint i = 0; i < troubled->len; i++) {
        if (i == 0 || compare_problems(&troubled->pdata[n_distinct - 1], &troubled->pdata[i]) != 0)
            troubled->pdata[n_distinct++] = troubled->pdata[i];
    }
    g_ptr_array_set_size(troubled, (int)n_distinct);
    for (size_t i = 0; i < MIN(troubled->len, MAX_FILES_REPORTED); i++)
        tl_report_diagnostic(report, TL_SEVERITY_NOTE, tl_binary_identity(troubled->pdata[i])->path,
                             TL_NO_OFFSET, "%s", tl_binary_problem(troubled->pdata[i]));
    if (troubled->len > MAX_FILES_REPORTED)
        tl_report_diagnostic(report, TL_SEVERITY_NOTE, NULL, TL_NO_OFFSET,
                             "More files lack symbols: %u in all.", troubled->len);
}

bool tl_symbols_are_missing(TlSymbols *symbols)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->lock);
    GHashTableIter iter;
    void *binary;
    g_hash_table_iter_init(&iter, symbols->binaries);
    while (g_hash_table_iter_next(&iter, NULL, &binary)) {
        if (tl_binary_problem(binary))
            return true;
    }
    return tl_symbols_latest_kernel(symbols) && tl_kernel_lacks_symbols(tl_symbols_latest_kernel(symbols));
}

void tl_symbols_report(TlSymbols *symbols, TlReport *report)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->lock);
    if (tl_symbols_latest_kernel(symbols))
        tl_kernel_report(tl_symbols_latest_kernel(symbols), report);
    report_binaries(symbols, report);
    if (symbols->fetch_report)
        tl_report_add_all(report, symbols->fetch_report);
    if (symbols->saw_foreign_stack)
        tl_report_diagnostic(report, TL_SEVERITY_NOTE, NULL, TL_NO_OFFSET,
                             "User stacks are unwound only for x86 and Arm, not for %s. Record with "
                             "--call-graph=fp instead.",
                             symbols->architecture ? symbols->architecture : "this machine");
}
