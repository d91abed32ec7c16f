#include "symbols/symbols-private.h"

#include <inttypes.h>

/* How often the perf maps of a followed trace are read again, at most. */
#define MAP_LIFE_US (2 * G_USEC_PER_SEC)

/* What tells one binary from another. Its strings are interned. */
typedef struct {
    TlBinaryKind kind;
    TlFileIdentity identity;
    TlInode inode; /* zeros unless the trace is followed, when a program may be run and then built anew */
} BinaryKey;

static unsigned hash_binary_key(const void *data)
{
    const TlFileIdentity *identity = &((const BinaryKey *)data)->identity;
    unsigned hash =
        g_direct_hash(identity->path) ^ g_direct_hash(identity->debug_link) ^ identity->debug_link_crc;
    for (size_t i = 0; i < identity->build_id.size; i++)
        hash = hash * 31 + identity->build_id.bytes[i];
    return hash;
}

static gboolean binary_keys_equal(const void *a, const void *b)
{
    const BinaryKey *left = a, *right = b;
    return left->kind == right->kind && left->identity.path == right->identity.path &&
           left->identity.debug_link == right->identity.debug_link &&
           left->identity.debug_link_crc == right->identity.debug_link_crc &&
           memcmp(&left->inode, &right->inode, sizeof(TlInode)) == 0 &&
           memcmp(&left->identity.build_id, &right->identity.build_id, sizeof(TlBuildId)) == 0;
}

GHashTable *tl_binary_table_new(void)
{
    return g_hash_table_new_full(hash_binary_key, binary_keys_equal, g_free, (GDestroyNotify)tl_binary_free);
}

/* False for memory that no file describes. */
static bool make_binary_key(TlSymbols *symbols, const TlRegion *region, BinaryKey *key)
{
    const TlMapping *mapping = &region->mapping;
    if (!mapping->path)
        return false;
    if (tl_path_is_anonymous(mapping->path)) {
        g_autofree char *path = g_strdup_printf("/tmp/perf-%" PRId64 ".map", region->pid);
        *key =
            (BinaryKey){.kind = TL_BINARY_JIT_MAP,
                        .identity = {.path = tl_symbols_intern(symbols, path, SIZE_MAX), .pid = region->pid}};
        return !mapping->is_data;
    }
    const TlBuildId *id =
        mapping->build_id.size > 0 ? NULL : g_hash_table_lookup(symbols->path_ids, mapping->path);
    *key = (BinaryKey){.kind = TL_BINARY_ELF,
                       .identity = {.path = mapping->path,
                                    .build_id = id ? *id : mapping->build_id,
                                    .debug_link = region->debug_link,
                                    .debug_link_crc = region->debug_link_crc}};
    if (symbols->is_followed && key->identity.build_id.size == 0)
        key->inode = mapping->inode;
    return mapping->path[0] != '[' || region->pid == TL_KERNEL_PID ||
           strcmp(mapping->path, TL_VDSO_NAME) == 0;
}

static TlBinary *binary_for(TlSymbols *symbols, const TlRegion *region)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->lock);
    BinaryKey key;
    if (!make_binary_key(symbols, region, &key))
        return NULL;
    TlBinary *binary = g_hash_table_lookup(symbols->binaries, &key);
    if (!binary) {
        binary = tl_binary_new(&symbols->search, key.kind, &key.identity);
        g_hash_table_insert(symbols->binaries, g_memdup2(&key, sizeof key), binary);
    }
    return binary;
}

TlKernel *tl_symbols_latest_kernel(const TlSymbols *symbols)
{
    return symbols->kernels->len > 0 ? g_ptr_array_index(symbols->kernels, symbols->kernels->len - 1) : NULL;
}

static GArray *copy_changes(TlSymbols *symbols, guint from, guint to)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->lock);
    GArray *copy = g_array_sized_new(FALSE, FALSE, sizeof(TlSpaceChange), to - from);
    return from < to
               ? g_array_append_vals(copy, &g_array_index(symbols->changes, TlSpaceChange, from), to - from)
               : copy;
}

/* The snapshot before has the changes up to `from`. */
static TlSpaces *make_spaces(TlSymbols *symbols, guint from, guint to)
{
    const TlSpaces *earlier = symbols->snapshot ? symbols->snapshot->spaces : NULL;
    g_autoptr(GArray) changes = copy_changes(symbols, from, to);
    TlSpaces *spaces = from > 0 ? tl_spaces_extend(earlier, changes) : tl_spaces_new(changes, earlier);
    if (!spaces) {
        g_array_unref(changes);
        changes = copy_changes(symbols, 0, to);
        spaces = tl_spaces_new(changes, earlier);
    }
    for (size_t i = 0; i < changes->len; i++) {
        TlSpaceChange *change = &g_array_index(changes, TlSpaceChange, i);
        if (change->kind == TL_SPACE_MAP)
            change->region.binary = binary_for(symbols, &change->region);
    }
    return spaces;
}

static TlSymbolSnapshot *make_snapshot(TlSymbols *symbols)
{
    TlSymbolSnapshot *snapshot = g_atomic_rc_box_new0(TlSymbolSnapshot);
    g_mutex_lock(&symbols->lock);
    if (!tl_symbols_latest_kernel(symbols) ||
        !tl_kernel_is(tl_symbols_latest_kernel(symbols), &symbols->kernel_identity))
        g_ptr_array_add(symbols->kernels, tl_kernel_new(&symbols->search, &symbols->kernel_identity));
    snapshot->kernel = tl_symbols_latest_kernel(symbols);
    snapshot->has_kernel_mapping = symbols->kernel_identity.anchor_name[0] != '\0';
    snapshot->architecture = symbols->architecture;
    snapshot->version = symbols->version + symbols->is_followed;
    guint from = symbols->n_applied;
    guint to = symbols->n_applied = symbols->changes->len;
    symbols->has_news = false;
    g_mutex_unlock(&symbols->lock);
    snapshot->spaces = make_spaces(symbols, from, to);
    return snapshot;
}

static void clear_snapshot(void *snapshot)
{
    tl_spaces_free(((TlSymbolSnapshot *)snapshot)->spaces);
}

void tl_symbol_snapshot_unref(TlSymbolSnapshot *snapshot)
{
    g_atomic_rc_box_release_full(snapshot, clear_snapshot);
}

bool tl_symbols_is_current(const TlSymbols *symbols, const TlSymbolSnapshot *snapshot)
{
    return snapshot && snapshot->version == symbols->version;
}

static TlSymbolSnapshot *current_snapshot(TlSymbols *symbols)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->lock);
    return tl_symbols_is_current(symbols, symbols->snapshot) ? g_atomic_rc_box_acquire(symbols->snapshot)
                                                             : NULL;
}

/* The caller holds the snapshot's lock. */
static void renew_snapshot(TlSymbols *symbols)
{
    TlSymbolSnapshot *snapshot = make_snapshot(symbols);
    g_mutex_lock(&symbols->lock);
    TlSymbolSnapshot *outdated = symbols->snapshot;
    symbols->snapshot = snapshot;
    if (symbols->is_followed)
        symbols->version = snapshot->version;
    g_mutex_unlock(&symbols->lock);
    g_clear_pointer(&outdated, tl_symbol_snapshot_unref);
}

TlSymbolSnapshot *tl_symbols_snapshot(TlSymbols *symbols, bool may_wait)
{
    TlSymbolSnapshot *snapshot = current_snapshot(symbols);
    if (snapshot || !may_wait)
        return snapshot;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->snapshot_lock);
    if (!tl_symbols_is_current(symbols, symbols->snapshot))
        renew_snapshot(symbols);
    return g_atomic_rc_box_acquire(symbols->snapshot);
}

void tl_symbols_update(TlSymbols *symbols, bool is_last)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->snapshot_lock);
    if (symbols->is_followed || !is_last)
        symbols->search.provenance.ended = g_get_real_time() * 1000;
    if (is_last || g_get_monotonic_time() - symbols->maps_outdated_at > MAP_LIFE_US) {
        symbols->maps_outdated_at = g_get_monotonic_time();
        symbols->search.map_version++;
    }
    g_mutex_lock(&symbols->lock);
    bool has_news = symbols->has_news || !symbols->is_followed;
    symbols->is_followed = true;
    g_mutex_unlock(&symbols->lock);
    if (has_news)
        renew_snapshot(symbols);
}
