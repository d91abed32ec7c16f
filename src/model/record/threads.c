#include "base/bisect.h"
#include "base/hash.h"
#include "base/units.h"
#include "model/record/threads-private.h"

/* The threads that had one id, oldest first. */
typedef struct {
    TlThreadId id;
    GPtrArray *threads;
} Lineage;

static void free_lineage(void *data)
{
    g_ptr_array_unref(((Lineage *)data)->threads);
}

static void free_thread(void *data)
{
    g_array_unref(((TlKnownThread *)data)->names);
}

static void free_names(void *names)
{
    g_string_chunk_free(*(GStringChunk **)names);
}

void tl_threads_share_names(TlThreads *threads, const TlThreads *earlier)
{
    g_atomic_rc_box_release_full((void *)threads->names, free_names);
    threads->names = (GStringChunk **)g_atomic_rc_box_acquire((void *)earlier->names);
}

TlThreads *tl_threads_new(void)
{
    TlThreads *threads = g_new0(TlThreads, 1);
    g_mutex_init(&threads->lock);
    threads->changes = g_array_new(FALSE, FALSE, sizeof(TlThreadChange));
    threads->names = g_atomic_rc_box_new(GStringChunk *);
    *threads->names = g_string_chunk_new(4096);
    threads->lineages = g_hash_table_new_full(tl_hash_int64, g_int64_equal, NULL, free_lineage);
    threads->processes = g_hash_table_new(tl_hash_int64, g_int64_equal);
    threads->track_processes = g_hash_table_new_full(tl_hash_int64, g_int64_equal, g_free, NULL);
    threads->all = g_ptr_array_new_with_free_func(free_thread);
    return threads;
}

void tl_threads_free(TlThreads *threads)
{
    g_mutex_clear(&threads->lock);
    g_clear_pointer(&threads->changes, g_array_unref);
    g_free(threads->had_effect);
    g_atomic_rc_box_release_full((void *)threads->names, free_names);
    g_hash_table_unref(threads->lineages);
    g_hash_table_unref(threads->processes);
    g_hash_table_unref(threads->track_processes);
    g_ptr_array_unref(threads->all);
    tl_arena_clear(&threads->arena);
    g_free(threads);
}

void tl_threads_add_change(TlThreads *threads, const TlThreadChange *change)
{
    g_autofree char *name =
        change->name ? g_strndup(change->name, strnlen(change->name, change->name_length)) : NULL;
    TlThreadChange copy = *change;
    g_mutex_lock(&threads->lock);
    copy.name = name && *name ? g_string_chunk_insert_const(*threads->names, name) : NULL;
    g_array_append_val(threads->changes, copy);
    g_mutex_unlock(&threads->lock);
}

void tl_threads_confirm_name(TlThreads *threads, TlThreadId id, int64_t first, int64_t last, const char *name,
                             size_t length)
{
    tl_threads_add_change(threads, &(TlThreadChange){.kind = TL_THREAD_NAMED,
                                                     .time = last,
                                                     .seen_for = tl_time_subtract(last, first),
                                                     .id = id,
                                                     .tid = (int32_t)id,
                                                     .pid = TL_UNKNOWN,
                                                     .name = name,
                                                     .name_length = length});
}

size_t tl_threads_count_changes(const TlThreads *threads)
{
    return threads->changes->len;
}

void tl_threads_save(const TlThreads *threads, TlPack *pack)
{
    tl_pack_number(pack, threads->changes->len);
    for (guint i = 0; i < threads->changes->len; i++) {
        const TlThreadChange *change = &g_array_index(threads->changes, TlThreadChange, i);
        tl_pack_number(pack, change->kind);
        tl_pack_number(pack, (uint64_t)change->time);
        tl_pack_number(pack, change->order);
        tl_pack_number(pack, change->id);
        tl_pack_number(pack, (uint64_t)change->tid);
        tl_pack_number(pack, (uint64_t)change->pid);
        tl_pack_number(pack, change->parent);
        tl_pack_text(pack, change->name);
    }
}

void tl_threads_restore(TlThreads *threads, TlReader *reader)
{
    g_array_set_size(threads->changes, 0);
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--) {
        TlThreadChange change = {.kind =
                                     (TlThreadChangeKind)tl_unpack_number_below(reader, TL_TRACK_JOINED + 1),
                                 .name_length = SIZE_MAX};
        change.time = (int64_t)tl_unpack_number(reader);
        change.order = tl_unpack_number(reader);
        change.id = tl_unpack_number(reader);
        change.tid = (int64_t)tl_unpack_number(reader);
        change.pid = (int64_t)tl_unpack_number(reader);
        change.parent = tl_unpack_number(reader);
        change.name = tl_unpack_text(reader);
        tl_threads_add_change(threads, &change);
    }
}

void tl_threads_forget_changes(TlThreads *threads)
{
    g_clear_pointer(&threads->changes, g_array_unref);
    g_clear_pointer(&threads->had_effect, g_free);
}

static TlKnownThread *current_thread(const TlThreads *threads, TlThreadId id)
{
    const Lineage *lineage = g_hash_table_lookup(threads->lineages, &id);
    return lineage ? g_ptr_array_index(lineage->threads, lineage->threads->len - 1) : NULL;
}

static TlKnownThread *start_thread(TlThreads *threads, const TlThreadChange *change)
{
    Lineage *lineage = g_hash_table_lookup(threads->lineages, &change->id);
    TlKnownThread *thread = tl_arena_new0(&threads->arena, TlKnownThread, 1);
    thread->public =
        (TlThread){.id = change->id, .tid = change->tid, .born = lineage ? change->time : INT64_MIN};
    thread->names = g_array_new(FALSE, FALSE, sizeof(TlThreadName));
    if (!lineage) {
        lineage = tl_arena_new0(&threads->arena, Lineage, 1);
        *lineage = (Lineage){change->id, g_ptr_array_new()};
        g_hash_table_insert(threads->lineages, &lineage->id, lineage);
    }
    g_ptr_array_add(lineage->threads, thread);
    g_ptr_array_add(threads->all, thread);
    return thread;
}

static TlThreadId process_id(TlThreadId member, int64_t pid)
{
    uint32_t scope = (uint32_t)(member >> 32);
    return tl_thread_id(pid == 0 || scope & TL_SCOPE_OF_OWN_TIDS ? 0 : scope, pid);
}

const TlProcess *tl_threads_last_process(const TlThreads *threads, TlThreadId member, int64_t pid)
{
    TlThreadId id = process_id(member, pid);
    return g_hash_table_lookup(threads->processes, &id);
}

static TlKnownProcess *find_process(TlThreads *threads, TlThreadId member, int64_t pid, bool is_main_thread)
{
    TlThreadId id = process_id(member, pid);
    TlKnownProcess *process = g_hash_table_lookup(threads->processes, &id);
    if (process && !(is_main_thread && process->has_main_thread))
        return process;
    process = tl_arena_new0(&threads->arena, TlKnownProcess, 1);
    process->public = (TlProcess){.pid = pid, .number = threads->n_processes++};
    process->id = id;
    g_hash_table_replace(threads->processes, &process->id, process);
    return process;
}

static void join_process(TlThreads *threads, TlKnownThread *thread, int64_t pid)
{
    if (thread->public.process || pid == TL_UNKNOWN || pid < 0)
        return;
    /* A second main thread means that the pid was reused. The idle tasks are all one process. */
    bool is_main_thread = thread->public.tid == pid && pid != 0;
    TlKnownProcess *process = find_process(threads, thread->public.id, pid, is_main_thread);
    process->has_main_thread |= is_main_thread;
    thread->public.process = &process->public;
}

static const char *last_name(const TlKnownThread *thread)
{
    guint count = thread ? thread->names->len : 0;
    return count > 0 ? g_array_index(thread->names, TlThreadName, count - 1).name : NULL;
}

static void rename_thread(TlKnownThread *thread, const char *name, int64_t time)
{
    if (!name || name == last_name(thread))
        return;
    TlThreadName entry = {time, name};
    g_array_append_val(thread->names, entry);
}

/* Returns whether the change may have had an effect. */
static bool play(TlThreads *threads, const TlThreadChange *change)
{
    if (change->kind == TL_TRACK_JOINED) {
        g_hash_table_insert(threads->track_processes, g_memdup2(&change->id, sizeof change->id),
                            find_process(threads, change->parent, change->pid, false));
        return true;
    }
    if (change->kind == TL_PROCESS_NAMED) {
        TlKnownProcess *process = find_process(threads, change->id, change->pid, false);
        bool is_news = !process->public.has_own_name || process->public.name != change->name;
        process->public.name = change->name;
        process->public.has_own_name = change->name != NULL;
        return is_news;
    }

    const char *name = change->name;
    TlKnownThread *parent = change->kind == TL_THREAD_FORKED ? current_thread(threads, change->parent) : NULL;
    if (parent && !name)
        name = last_name(parent);
    TlKnownThread *thread = current_thread(threads, change->id);
    bool is_new =
        !thread || change->kind == TL_THREAD_FORKED || (thread->freed && change->kind != TL_THREAD_FREED);
    if (is_new)
        thread = start_thread(threads, change);
    const TlProcess *process = thread->public.process;
    guint n_names = thread->names->len;
    if (parent) {
        thread->public.parent = &parent->public;
        thread->public.forked_at = change->time;
    }
    join_process(threads, thread, change->pid);
    if (change->kind == TL_THREAD_NAMED || !last_name(thread))
        rename_thread(thread, name, change->time);
    thread->freed = change->kind == TL_THREAD_FREED;
    thread->freed_at = change->time;
    bool starts_fleeting = change->is_fleeting && !thread->is_fleeting;
    thread->is_fleeting |= change->is_fleeting;
    return is_new || starts_fleeting || thread->freed || thread->public.process != process ||
           thread->names->len != n_names;
}

static int compare_changes(const void *left_data, const void *right_data, void *unused G_GNUC_UNUSED)
{
    const TlThreadChange *left = left_data;
    const TlThreadChange *right = right_data;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

/* The idle tasks "swapper/0", "swapper/1" and so on make up the process "swapper". */
static const char *process_name_from(TlThreads *threads, const TlKnownThread *thread)
{
    const char *name = last_name(thread);
    return tl_thread_is_idle_task(&thread->public)
               ? tl_arena_strndup(&threads->arena, name, strcspn(name, "/"))
               : name;
}

/* Returns how many of the carried changes stay in their places. */
static guint sort_changes(TlThreads *threads)
{
    TlThreadChange *changes = (TlThreadChange *)threads->changes->data;
    guint count = threads->changes->len;
    guint first = threads->n_carried;
    for (guint i = threads->n_carried; i < count && first > 0; i++) {
        while (first > 0 && compare_changes(&changes[first - 1], &changes[i], NULL) > 0)
            first--;
    }
    if (first < count)
        g_qsort_with_data(changes + first, (int)(count - first), sizeof *changes, compare_changes, NULL);
    return first;
}

void tl_threads_resolve(TlThreads *threads)
{
    guint n_unmoved = sort_changes(threads);
    threads->had_effect = g_renew(bool, threads->had_effect, threads->changes->len);
    for (guint i = 0; i < threads->changes->len; i++) {
        if (i >= n_unmoved || threads->had_effect[i])
            threads->had_effect[i] = play(threads, &g_array_index(threads->changes, TlThreadChange, i));
    }

    for (guint i = 0; i < threads->all->len; i++) {
        TlKnownThread *thread = g_ptr_array_index(threads->all, i);
        thread->public.names = (const TlThreadName *)thread->names->data;
        thread->public.n_names = thread->names->len;
        TlKnownProcess *process = (TlKnownProcess *)thread->public.process;
        if (process && !process->public.has_own_name && last_name(thread) &&
            (!process->public.name || thread->public.tid == process->public.pid))
            process->public.name = process_name_from(threads, thread);
    }
}

const TlThread *const *tl_threads_with_id(const TlThreads *threads, TlThreadId id, size_t *count)
{
    const Lineage *lineage = g_hash_table_lookup(threads->lineages, &id);
    *count = lineage ? lineage->threads->len : 0;
    return lineage ? (const TlThread *const *)lineage->threads->pdata : NULL;
}

const TlThread *tl_threads_find(const TlThreads *threads, TlThreadId id, int64_t time)
{
    size_t count = 0;
    const TlThread *const *all = tl_threads_with_id(threads, id, &count);
    return all ? all[TL_BISECT(i, 1, count, all[i]->born <= time) - 1] : NULL;
}

const TlProcess *tl_threads_process_of_track(const TlThreads *threads, uint64_t id)
{
    const TlKnownProcess *process = g_hash_table_lookup(threads->track_processes, &id);
    return process ? &process->public : NULL;
}

const char *tl_thread_name_at(const TlThread *thread, int64_t time)
{
    if (thread->n_names == 0)
        return NULL;
    return thread->names[TL_BISECT(i, 1, thread->n_names, thread->names[i].since <= time) - 1].name;
}

char *tl_thread_label(const TlThread *thread, TlThreadId id)
{
    const char *name = thread ? tl_thread_name_at(thread, INT64_MAX) : NULL;
    int64_t tid = thread ? thread->tid : (int32_t)id;
    return g_strdup_printf("%s (%" G_GINT64_FORMAT ")", name ? name : "thread", tid);
}

char *tl_process_label(const TlProcess *process)
{
    if (process->pid == TL_UNKNOWN && process->name)
        return g_strdup(process->name);
    return g_strdup_printf("%s (%" G_GINT64_FORMAT ")", process->name ? process->name : "process",
                           process->pid);
}
