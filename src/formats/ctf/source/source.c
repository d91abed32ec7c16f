#include "formats/ctf/source/source.h"

#include "base/text.h"
#include "formats/ctf/source/running.h"

void tl_ctf_stream_free(TlCtfStream *stream)
{
    g_ptr_array_unref(stream->packets);
    g_clear_pointer(&stream->indexed.switches, g_array_unref);
    g_free(stream->path);
    g_free(stream->trace);
    g_free(stream->label);
    g_free(stream);
}

static void free_schema(void *schema)
{
    tl_ctf_schema_free(schema);
}

static void clear_file(void *file)
{
    tl_ctf_file_clear(file);
}

static void free_running(void *running)
{
    tl_ctf_running_free(running);
}

TlCtfSource *tl_ctf_source_new(const TlLoadOptions *options)
{
    TlCtfSource *source = g_new0(TlCtfSource, 1);
    source->schemas = g_ptr_array_new_with_free_func(free_schema);
    source->files = g_array_new(false, false, sizeof(TlCtfFile));
    g_array_set_clear_func(source->files, clear_file);
    source->streams = g_ptr_array_new_with_free_func((GDestroyNotify)tl_ctf_stream_free);
    source->runnings = g_ptr_array_new_with_free_func(free_running);
    source->packets = g_ptr_array_new();
    source->namespaces = tl_ctf_namespaces_new();
    source->symbols = tl_symbols_new(&(TlSymbolOptions){.symfs = options->symfs});
    source->hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    source->lock = g_new(GMutex, 1);
    g_mutex_init(source->lock);
    source->track_labels = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    return source;
}

static GPtrArray *borrow_all(const GPtrArray *items)
{
    GPtrArray *copy = g_ptr_array_sized_new(items->len);
    for (guint i = 0; i < items->len; i++)
        g_ptr_array_add(copy, items->pdata[i]);
    return copy;
}

TlCtfSource *tl_ctf_source_snapshot(const TlCtfSource *source, GArray *lookups, void *lender,
                                    GDestroyNotify release_lender)
{
    TlCtfSource *snapshot = g_new(TlCtfSource, 1);
    *snapshot = (TlCtfSource){.schemas = borrow_all(source->schemas),
                              .streams = borrow_all(source->streams),
                              .n_registers = source->n_registers,
                              .lookups = lookups,
                              .namespaces = tl_ctf_namespaces_copy(source->namespaces),
                              .symbols = source->symbols,
                              .has_mappings = source->has_mappings,
                              .lock = source->lock,
                              .track_labels = source->track_labels,
                              .lender = lender,
                              .release_lender = release_lender};
    return snapshot;
}

static void free_what_snapshots_borrow(TlCtfSource *source)
{
    g_hash_table_unref(source->track_labels);
    g_mutex_clear(source->lock);
    g_free(source->lock);
    tl_symbols_free(source->symbols);
    g_hash_table_unref(source->hosts);
    g_ptr_array_unref(source->packets);
    g_ptr_array_unref(source->runnings);
    g_array_unref(source->files);
    g_clear_pointer(&source->folders, g_ptr_array_unref);
}

void tl_ctf_source_free(TlCtfSource *source)
{
    tl_ctf_namespaces_free(source->namespaces);
    tl_ctf_lookup_clear(&source->lookup);
    g_clear_pointer(&source->lookups, g_array_unref);
    g_ptr_array_unref(source->streams);
    g_ptr_array_unref(source->schemas);
    if (source->lender)
        source->release_lender(source->lender);
    else
        free_what_snapshots_borrow(source);
    g_free(source);
}

TlCtfOwner tl_ctf_event_owner(const TlCtfSource *source, const TlCtfWalker *walker,
                              const TlCtfMeaning *meaning, const TlCtfSchema *schema, int64_t time)
{
    TlCtfOwner owner = {.scope = schema->host_scope,
                        .tid = meaning->own.tid ? (int64_t)walker->registers[meaning->own.tid] : TL_UNKNOWN,
                        .pid = tl_ctf_event_pid(walker, meaning, schema),
                        .from = INT64_MIN,
                        .until = INT64_MAX};
    bool is_contained = tl_ctf_is_in_container(walker, meaning);
    uint32_t inode = (uint32_t)walker->registers[meaning->pid_ns];
    if (is_contained)
        owner.scope |= tl_ctf_namespaces_number(source->namespaces, inode);
    owner.address_space = tl_ctf_address_space(owner.scope, owner.pid);
    /* The pairs of ids are complete only when the kernel's own events have been read. */
    if (!is_contained || schema->has_host_ids)
        return owner;

    const TlCtfInnerId process = {schema->host_scope, inode, owner.pid};
    const TlCtfInnerId thread = {schema->host_scope, inode, meaning->own.tid ? owner.tid : owner.pid};
    TlCtfHostId host = tl_ctf_namespaces_find(source->namespaces, thread, time);
    owner.from = host.from;
    owner.until = host.until;
    if (host.tid == TL_UNKNOWN)
        return owner;
    owner.scope = schema->host_scope;
    owner.tid = meaning->own.tid ? host.tid : TL_UNKNOWN;
    owner.pid = tl_ctf_namespaces_find(source->namespaces, process, time).tid;
    return owner;
}

static void append_pid(GString *label, int64_t pid)
{
    tl_text_append_string(label, " (");
    tl_text_append_int(label, pid);
    g_string_append_c(label, ')');
}

void tl_ctf_source_label_track(TlCtfSource *source, TlTrackKey key, TlBytes name, int64_t pid)
{
    uint64_t id = tl_track_key_id(key);
    GString *label =
        g_string_new_len((const char *)name.data, (gssize)strnlen((const char *)name.data, name.size));
    if (pid != TL_UNKNOWN)
        append_pid(label, pid);
    g_mutex_lock(source->lock);
    g_hash_table_insert(source->track_labels, g_memdup2(&id, sizeof id), g_string_free(label, false));
    g_mutex_unlock(source->lock);
}

void tl_ctf_source_forget_label(TlCtfSource *source, TlTrackKey key)
{
    uint64_t id = tl_track_key_id(key);
    g_mutex_lock(source->lock);
    g_hash_table_remove(source->track_labels, &id);
    g_mutex_unlock(source->lock);
}

static const TlCtfStream *find_stream(const GPtrArray *streams, uint64_t number)
{
    if (streams->len == 0)
        return NULL;
    const TlCtfStream *const *stream = (const TlCtfStream *const *)streams->pdata;
    for (unsigned count = streams->len; count > 1; count -= count / 2)
        stream += stream[count / 2]->number <= number ? count / 2 : 0;
    return (*stream)->number == number ? *stream : NULL;
}

void tl_ctf_source_append_track_label(void *data, uint64_t id, GString *label)
{
    const TlCtfSource *source = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(source->lock);
    const char *known = g_hash_table_lookup(source->track_labels, &id);
    const TlCtfStream *stream = find_stream(source->streams, id);
    if (stream) {
        g_string_append(label, stream->label);
    } else if (known) {
        g_string_append(label, known);
    } else {
        g_string_append(label, "process");
        append_pid(label, (int32_t)id);
    }
}

static void save_runnings(const TlCtfSource *source, TlPack *pack)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); /* from 1 */
    tl_pack_number(pack, source->runnings->len);
    for (guint i = 0; i < source->runnings->len; i++) {
        tl_ctf_running_save(source->runnings->pdata[i], pack);
        g_hash_table_insert(numbers, source->runnings->pdata[i], GUINT_TO_POINTER(i + 1));
    }
    for (guint i = 0; i < source->packets->len; i++) {
        const TlCtfPacket *packet = source->packets->pdata[i];
        tl_pack_number(pack, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, packet->running)));
    }
}

static void restore_runnings(TlCtfSource *source, TlReader *reader)
{
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--)
        g_ptr_array_add(source->runnings, tl_ctf_running_restore(reader));
    for (guint i = 0; i < source->packets->len; i++) {
        size_t number = tl_unpack_number_below(reader, source->runnings->len + 1);
        ((TlCtfPacket *)source->packets->pdata[i])->running =
            number ? source->runnings->pdata[number - 1] : NULL;
    }
}

void tl_ctf_source_save(void *data, TlPack *pack)
{
    const TlCtfSource *source = data;
    save_runnings(source, pack);
    tl_ctf_namespaces_save(source->namespaces, pack);
    tl_pack_number(pack, source->has_mappings);
    tl_symbols_save(source->symbols, pack);
    tl_pack_number(pack, g_hash_table_size(source->track_labels));
    GHashTableIter labels;
    g_hash_table_iter_init(&labels, source->track_labels);
    for (void *id, *label; g_hash_table_iter_next(&labels, &id, &label);) {
        tl_pack_number(pack, *(const uint64_t *)id);
        tl_pack_text(pack, label);
    }
}

void tl_ctf_source_restore(void *data, TlReader *reader)
{
    TlCtfSource *source = data;
    restore_runnings(source, reader);
    tl_ctf_namespaces_restore(source->namespaces, reader);
    source->has_mappings = tl_unpack_number(reader) != 0;
    tl_symbols_restore(source->symbols, reader);
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--) {
        uint64_t id = tl_unpack_number(reader);
        g_hash_table_insert(source->track_labels, g_memdup2(&id, sizeof id),
                            g_strdup(tl_unpack_required_text(reader)));
    }
}
