/* Writing the changes to the address spaces to the cache, and reading them back. */
#include "symbols/symbols-private.h"

static const char *restore_text(TlSymbols *symbols, const char *text)
{
    return text ? g_string_chunk_insert_const(symbols->strings, text) : NULL;
}

static TlBuildId restore_build_id(TlReader *reader)
{
    TlBuildId id;
    tl_unpack_raw(reader, &id, sizeof id);
    reader->overrun |= id.size > TL_BUILD_ID_MAX;
    return id;
}

static void save_change(const TlSpaceChange *change, TlPack *pack)
{
    const TlMapping *mapping = &change->region.mapping;
    tl_pack_number(pack, change->kind);
    tl_pack_raw(pack, &change->moment, sizeof change->moment);
    tl_pack_number(pack, (uint64_t)change->parent);
    tl_pack_number(pack, (uint64_t)change->region.pid);
    tl_pack_text(pack, change->region.symbol);
    tl_pack_text(pack, change->region.debug_link);
    tl_pack_number(pack, change->region.debug_link_crc);
    tl_pack_number(pack, mapping->kind);
    tl_pack_number(pack, mapping->start);
    tl_pack_number(pack, mapping->size);
    tl_pack_number(pack, mapping->file_offset);
    tl_pack_text(pack, mapping->path);
    tl_pack_raw(pack, &mapping->build_id, sizeof mapping->build_id);
    tl_pack_number(pack, mapping->is_data);
    tl_pack_number(pack, mapping->already_there);
    tl_pack_number(pack, mapping->is_program);
    tl_pack_raw(pack, &mapping->inode, sizeof mapping->inode);
    tl_pack_number(pack, (uint64_t)mapping->wall_time);
}

static TlSpaceChange restore_change(TlSymbols *symbols, TlReader *reader)
{
    TlSpaceChange change = {.kind = (TlSpaceChangeKind)tl_unpack_number_below(reader, TL_SPACE_EXEC + 1)};
    TlMapping *mapping = &change.region.mapping;
    tl_unpack_raw(reader, &change.moment, sizeof change.moment);
    change.parent = (int64_t)tl_unpack_number(reader);
    change.region.pid = (int64_t)tl_unpack_number(reader);
    change.region.symbol = restore_text(symbols, tl_unpack_text(reader));
    change.region.debug_link = restore_text(symbols, tl_unpack_text(reader));
    change.region.debug_link_crc = (uint32_t)tl_unpack_number(reader);
    mapping->kind = (TlMappingKind)tl_unpack_number_below(reader, TL_MAPPING_IN_PLACE + 1);
    mapping->start = tl_unpack_number(reader);
    mapping->size = tl_unpack_number(reader);
    mapping->file_offset = tl_unpack_number(reader);
    mapping->path = restore_text(symbols, tl_unpack_text(reader));
    mapping->path_length = mapping->path ? strlen(mapping->path) : 0;
    mapping->build_id = restore_build_id(reader);
    mapping->is_data = tl_unpack_number(reader);
    mapping->already_there = tl_unpack_number(reader);
    mapping->is_program = tl_unpack_number(reader);
    tl_unpack_raw(reader, &mapping->inode, sizeof mapping->inode);
    mapping->wall_time = (int64_t)tl_unpack_number(reader);
    return change;
}

void tl_symbols_save(const TlSymbols *symbols, TlPack *pack)
{
    tl_pack_number(pack, symbols->changes->len);
    for (guint i = 0; i < symbols->changes->len; i++)
        save_change(&g_array_index(symbols->changes, TlSpaceChange, i), pack);

    tl_pack_number(pack, g_hash_table_size(symbols->path_ids));
    GHashTableIter paths;
    g_hash_table_iter_init(&paths, symbols->path_ids);
    for (void *path, *id; g_hash_table_iter_next(&paths, &path, &id);) {
        tl_pack_text(pack, path);
        tl_pack_raw(pack, id, sizeof(TlBuildId));
    }

    const TlKernelIdentity *kernel = &symbols->kernel_identity;
    tl_pack_raw(pack, &kernel->build_id, sizeof kernel->build_id);
    tl_pack_text(pack, kernel->anchor_name);
    tl_pack_number(pack, kernel->anchor);
    tl_pack_number(pack, (uint64_t)symbols->search.provenance.last_wall_time);
    tl_pack_number(pack, (uint64_t)symbols->search.provenance.last_uptime);
}

void tl_symbols_restore(TlSymbols *symbols, TlReader *reader)
{
    g_array_set_size(symbols->changes, 0);
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--) {
        TlSpaceChange change = restore_change(symbols, reader);
        g_array_append_val(symbols->changes, change);
    }
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--) {
        const char *path = tl_unpack_required_text(reader);
        TlBuildId id = restore_build_id(reader);
        tl_symbols_add_path_build_id(symbols, path, SIZE_MAX, &id);
    }

    TlKernelIdentity *kernel = &symbols->kernel_identity;
    kernel->build_id = restore_build_id(reader);
    kernel->anchor_name = restore_text(symbols, tl_unpack_required_text(reader));
    kernel->anchor = tl_unpack_number(reader);
    int64_t wall_time = (int64_t)tl_unpack_number(reader);
    tl_symbols_set_last_record(symbols, wall_time, (int64_t)tl_unpack_number(reader));
    symbols->n_applied = 0;
    symbols->version++;
}
