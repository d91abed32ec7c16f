#include "formats/perf/following/tasks.h"

#include "base/hash.h"

/* A copy of a record. It counts references, since a fork shares names and mappings. */
typedef struct {
    TlPerfSideBand side_band;
    TlBytes bytes;
    uint64_t start, size; /* of a mapping */
    uint64_t number;      /* in the order in which they were applied */
} Record;

typedef struct {
    GHashTable *threads;  /* from a tid to the Record with its name, or NULL */
    GHashTable *mappings; /* a set of Record, by start and size */
} Process;

struct TlPerfTasks {
    const TlPerfRecording *recording;
    GPtrArray *pending;    /* of Record */
    GHashTable *processes; /* by pid */
    uint64_t n_applied;
};

static void clear_record(void *record)
{
    g_free((void *)((Record *)record)->bytes.data);
}

static void release_record(void *record)
{
    if (record)
        g_rc_box_release_full(record, clear_record);
}

static guint hash_mapping(const void *record)
{
    return tl_hash_int64(&((const Record *)record)->start);
}

static gboolean is_same_range(const void *left, const void *right)
{
    const Record *a = left;
    const Record *b = right;
    return a->start == b->start && a->size == b->size;
}

static void free_process(void *data)
{
    Process *process = data;
    g_hash_table_unref(process->threads);
    g_hash_table_unref(process->mappings);
    g_free(process);
}

TlPerfTasks *tl_perf_tasks_new(const TlPerfRecording *recording)
{
    TlPerfTasks *tasks = g_new0(TlPerfTasks, 1);
    tasks->recording = recording;
    tasks->pending = g_ptr_array_new_with_free_func(release_record);
    tasks->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
    return tasks;
}

void tl_perf_tasks_free(TlPerfTasks *tasks)
{
    g_ptr_array_unref(tasks->pending);
    g_hash_table_unref(tasks->processes);
    g_free(tasks);
}

static bool matters(TlPerfRecord record)
{
    if (record.type == TL_PERF_RECORD_MMAP || record.type == TL_PERF_RECORD_MMAP2)
        return (record.misc & TL_PERF_MISC_MODE) < TL_PERF_MODE_GUEST_KERNEL;
    return record.type == TL_PERF_RECORD_COMM || record.type == TL_PERF_RECORD_FORK ||
           record.type == TL_PERF_RECORD_EXIT || record.type == TL_PERF_RECORD_KSYMBOL;
}

void tl_perf_tasks_add(TlPerfTasks *tasks, TlBytes records)
{
    for (TlPerfRecord record; (record = tl_perf_take_record(tasks->recording, &records)).bytes.size > 0;) {
        if (!matters(record))
            continue;
        Record *copy = g_rc_box_new0(Record);
        copy->bytes = record.bytes =
            (TlBytes){g_memdup2(record.bytes.data, record.bytes.size), record.bytes.size};
        if (tl_perf_side_band_read(&copy->side_band, tasks->recording, record))
            g_ptr_array_add(tasks->pending, copy);
        else
            release_record(copy);
    }
}

static void *key_of(int64_t id)
{
    return GINT_TO_POINTER((int32_t)id);
}

static Process *process_of(TlPerfTasks *tasks, int64_t pid)
{
    Process *process = g_hash_table_lookup(tasks->processes, key_of(pid));
    if (!process) {
        process = g_new(Process, 1);
        process->threads = g_hash_table_new_full(NULL, NULL, NULL, release_record);
        process->mappings = g_hash_table_new_full(hash_mapping, is_same_range, release_record, NULL);
        g_hash_table_insert(tasks->processes, key_of(pid), process);
    }
    return process;
}

static void apply_fork(TlPerfTasks *tasks, const TlPerfSideBand *record)
{
    TlPerfFork fork = tl_perf_side_band_fork(record);
    bool is_new_process = record->origin.pid != fork.parent_pid && !(record->misc & TL_PERF_MISC_FORK_EXEC);
    if (is_new_process)
        g_hash_table_remove(tasks->processes, key_of(record->origin.pid));
    Process *process = process_of(tasks, record->origin.pid);
    const Process *parent = g_hash_table_lookup(tasks->processes, key_of(fork.parent_pid));
    Record *name = parent ? g_hash_table_lookup(parent->threads, key_of(fork.parent_tid)) : NULL;
    g_hash_table_insert(process->threads, key_of(record->origin.tid), name ? g_rc_box_acquire(name) : NULL);
    if (!parent || !is_new_process)
        return;
    GHashTableIter mappings;
    g_hash_table_iter_init(&mappings, parent->mappings);
    for (void *mapping; g_hash_table_iter_next(&mappings, &mapping, NULL);)
        g_hash_table_add(process->mappings, g_rc_box_acquire(mapping));
}

static void apply_exit(TlPerfTasks *tasks, const TlPerfOrigin *task)
{
    Process *process = process_of(tasks, task->pid);
    g_hash_table_remove(process->threads, key_of(task->tid));
    if (g_hash_table_size(process->threads) == 0 && task->pid != TL_KERNEL_PID)
        g_hash_table_remove(tasks->processes, key_of(task->pid));
}

static void apply_name(TlPerfTasks *tasks, Record *record)
{
    const TlPerfOrigin *task = &record->side_band.origin;
    if (record->side_band.misc & TL_PERF_MISC_COMM_EXEC)
        g_hash_table_remove(tasks->processes, key_of(task->pid));
    g_hash_table_insert(process_of(tasks, task->pid)->threads, key_of(task->tid), g_rc_box_acquire(record));
}

static void apply_mapping(TlPerfTasks *tasks, Record *record)
{
    const TlPerfSideBand *side_band = &record->side_band;
    bool is_symbol = side_band->type == TL_PERF_RECORD_KSYMBOL;
    TlPerfKernelSymbol range = {0};
    if (is_symbol) {
        range = tl_perf_side_band_kernel_symbol(side_band);
        record->start = range.address;
        record->size = range.size;
    } else {
        TlMapping mapping = tl_perf_side_band_mmap(side_band).mapping;
        record->start = mapping.start;
        record->size = mapping.size;
    }
    bool in_kernel = is_symbol || (side_band->misc & TL_PERF_MISC_MODE) == TL_PERF_MODE_KERNEL;
    GHashTable *mappings = process_of(tasks, in_kernel ? TL_KERNEL_PID : side_band->origin.pid)->mappings;
    if (range.removed)
        g_hash_table_remove(mappings, record);
    else
        g_hash_table_add(mappings, g_rc_box_acquire(record));
}

static int compare_times(const void *left, const void *right)
{
    int64_t a = (*(const Record *const *)left)->side_band.origin.time;
    int64_t b = (*(const Record *const *)right)->side_band.origin.time;
    return (a > b) - (a < b);
}

void tl_perf_tasks_sum_up(TlPerfTasks *tasks, int64_t time)
{
    g_ptr_array_sort(tasks->pending, compare_times);
    guint count = 0;
    for (; count < tasks->pending->len; count++) {
        Record *record = tasks->pending->pdata[count];
        if (record->side_band.origin.time >= time)
            break;
        record->number = tasks->n_applied++;
        if (record->side_band.type == TL_PERF_RECORD_FORK)
            apply_fork(tasks, &record->side_band);
        else if (record->side_band.type == TL_PERF_RECORD_EXIT)
            apply_exit(tasks, &record->side_band.origin);
        else if (record->side_band.type == TL_PERF_RECORD_COMM)
            apply_name(tasks, record);
        else
            apply_mapping(tasks, record);
    }
    g_ptr_array_remove_range(tasks->pending, 0, count);
}

static void append_made_up(const TlPerfTasks *tasks, GByteArray *out, const Record *record, int32_t pid,
                           int32_t tid)
{
    const TlPerfSideBand *side_band = &record->side_band;
    bool big_endian = tasks->recording->big_endian;
    size_t task_size = side_band->type == TL_PERF_RECORD_KSYMBOL ? 0 : 8;
    size_t trailer_size = tl_perf_attrs_get(&tasks->recording->attrs, 0)->trailer_size;
    TlReader reader = side_band->body;
    TlBytes body = tl_reader_bytes(&reader, tl_reader_left(&reader));
    size_t size = task_size + body.size + trailer_size;
    if (size > UINT16_MAX - TL_PERF_RECORD_HEADER_SIZE)
        return;
    uint16_t misc = side_band->type == TL_PERF_RECORD_COMM ? 0 : side_band->misc;
    tl_perf_append_record_header(out, side_band->type, misc, size, big_endian);
    if (task_size > 0) {
        tl_perf_append_number(out, (uint32_t)pid, 4, big_endian);
        tl_perf_append_number(out, (uint32_t)tid, 4, big_endian);
    }
    g_byte_array_append(out, body.data, (guint)body.size);
    tl_perf_append_zeros(out, trailer_size);
}

static int compare_numbers(const void *left, const void *right)
{
    const Record *a = left;
    const Record *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static void append_process(const TlPerfTasks *tasks, GByteArray *out, int32_t pid, const Process *process)
{
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, process->threads);
    for (void *tid, *name; g_hash_table_iter_next(&threads, &tid, &name);) {
        if (name)
            append_made_up(tasks, out, name, pid, GPOINTER_TO_INT(tid));
    }
    g_autoptr(GList) mappings = g_list_sort(g_hash_table_get_keys(process->mappings), compare_numbers);
    for (const GList *item = mappings; item; item = item->next)
        append_made_up(tasks, out, item->data, pid, MAX(pid, 0));
}

GByteArray *tl_perf_tasks_state(const TlPerfTasks *tasks)
{
    GByteArray *out = g_byte_array_new();
    GHashTableIter processes;
    g_hash_table_iter_init(&processes, tasks->processes);
    for (void *pid, *process; g_hash_table_iter_next(&processes, &pid, &process);)
        append_process(tasks, out, GPOINTER_TO_INT(pid), process);
    return out;
}

void tl_perf_tasks_append_pending(const TlPerfTasks *tasks, GByteArray *out)
{
    for (guint i = 0; i < tasks->pending->len; i++) {
        const Record *record = tasks->pending->pdata[i];
        g_byte_array_append(out, record->bytes.data, (guint)record->bytes.size);
    }
}
