#include "formats/ftrace/threads.h"

#include "base/hash.h"
#include "formats/ftrace/markers.h"

#define CLONE_THREAD_FLAG 0x10000

typedef enum {
    NEW_PROCESS,
    NEW_THREAD,
    FORKED, /* either of those. Where both tracepoints are on, it follows them */
    MEMBER, /* `other` is its process */
} Relation;

/* These can be understood only in time order, since a new thread is in the process of its parent. */
typedef struct {
    int64_t time;
    uint64_t locator;
    int32_t tid, other;
    Relation relation;
} Kinship;

static uint8_t find_exec_widths(TlLinuxFamily family, int32_t number)
{
    return (uint8_t)(32 * tl_linux_may_be_exec((TlLinuxAbi){family, 32}, number) +
                     64 * tl_linux_may_be_exec((TlLinuxAbi){family, 64}, number));
}

void tl_ftrace_finder_init(TlFtraceThreadFinder *finder, const TlFtraceRecording *recording,
                           TlThreads *threads)
{
    *finder = (TlFtraceThreadFinder){.threads = threads,
                                     .recording = recording,
                                     .seen = g_hash_table_new(tl_hash_int64, g_int64_equal),
                                     .kinships = g_array_new(FALSE, FALSE, sizeof(Kinship)),
                                     .clues = g_array_new(FALSE, FALSE, sizeof(TlFtraceClue))};
    for (int32_t number = 0; number < TL_FTRACE_KNOWN_CALLS; number++)
        finder->exec_calls[number] = find_exec_widths(recording->abi.family, number);
}

static void confirm_name(TlFtraceThreadFinder *finder, TlFtraceSeen *seen)
{
    if (seen->repeated_at != INT64_MIN)
        tl_threads_confirm_name(finder->threads, seen->id, seen->named_at, seen->repeated_at,
                                (const char *)seen->name, sizeof seen->name);
    seen->repeated_at = INT64_MIN;
}

void tl_ftrace_finder_end_job(TlFtraceThreadFinder *finder)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, finder->seen);
    for (void *seen; g_hash_table_iter_next(&iter, &seen, NULL);)
        confirm_name(finder, seen);
    memset((void *)finder->recent, 0, sizeof finder->recent);
    g_hash_table_remove_all(finder->seen);
    tl_arena_reset(&finder->arena);
}

static TlThreadChange change_about(TlThreadChangeKind kind, TlThreadId id, int64_t time, uint64_t locator)
{
    return (TlThreadChange){
        .kind = kind, .time = time, .order = locator, .id = id, .tid = (int32_t)id, .pid = TL_UNKNOWN};
}

TlFtraceSeen *tl_ftrace_finder_look_up(TlFtraceThreadFinder *finder, TlThreadId id, TlFtracePlace place)
{
    TlFtraceSeen *seen = g_hash_table_lookup(finder->seen, &id);
    if (seen)
        return seen;
    seen = tl_arena_new0(&finder->arena, TlFtraceSeen, 1);
    *seen = (TlFtraceSeen){.id = id, .repeated_at = INT64_MIN};
    g_hash_table_add(finder->seen, seen);
    TlThreadChange change = change_about(TL_THREAD_SEEN, id, place.time, place.locator);
    if (change.tid == 0) {
        change.pid = 0;
        change.name = place.cpu == TL_UNKNOWN ? "swapper"
                                              : tl_arena_printf(&finder->arena, "swapper/%d", (int)place.cpu);
        change.name_length = SIZE_MAX;
    }
    tl_threads_add_change(finder->threads, &change);
    return seen;
}

static inline void name_thread(TlFtraceThreadFinder *finder, int64_t tid, TlBytes name,
                               const TlFtracePlace *place, bool is_rename)
{
    if ((int32_t)tid <= 0)
        return;
    TlFtraceSeen *seen = tl_ftrace_finder_meet(finder, tl_thread_id(0, tid), *place);
    uint8_t padded[TL_FTRACE_NAME_SIZE] = {0};
    if (G_LIKELY(name.size == sizeof padded))
        memcpy(padded, name.data, sizeof padded);
    else
        memcpy(padded, name.data, MIN(name.size, sizeof padded - 1));
    if (G_LIKELY(!is_rename && memcmp(seen->name, padded, sizeof padded) == 0)) {
        seen->repeated_at = place->time;
        return;
    }
    confirm_name(finder, seen);
    memcpy(seen->name, padded, sizeof padded);
    seen->named_at = place->time;
    TlThreadChange change = change_about(TL_THREAD_NAMED, seen->id, place->time, place->locator);
    change.name = (const char *)seen->name;
    change.name_length = sizeof seen->name;
    tl_threads_add_change(finder->threads, &change);
}

static void add_kinship(TlFtraceThreadFinder *finder, Relation relation, int64_t tid, int64_t other,
                        const TlFtracePlace *place)
{
    Kinship kinship = {place->time, place->locator, (int32_t)tid, (int32_t)other, relation};
    if (kinship.tid > 0)
        g_array_append_val(finder->kinships, kinship);
}

static void join_process(TlFtraceThreadFinder *finder, TlFtraceSeen *thread, int64_t pid,
                         const TlFtracePlace *place)
{
    if ((int32_t)pid <= 0 || pid == thread->pid)
        return;
    thread->pid = pid;
    add_kinship(finder, MEMBER, (int32_t)thread->id, pid, place);
}

static TlBytes base_name(TlBytes path)
{
    path.size = strnlen((const char *)path.data, path.size);
    const uint8_t *slash = memrchr(path.data, '/', path.size);
    return tl_bytes_clip(path, slash ? (size_t)(slash - path.data) + 1 : 0, TL_FTRACE_NAME_SIZE - 1);
}

static void add_clue(TlFtraceThreadFinder *finder, TlFtraceClueKind kind, int64_t tid, uint32_t value,
                     const TlFtracePlace *place)
{
    g_array_append_vals(finder->clues, &(TlFtraceClue){place->time, (int32_t)tid, kind, value}, 1);
}

static inline void see_bits(TlFtraceThreadFinder *finder, TlFtraceSeen *thread, uint8_t bits,
                            const TlFtracePlace *place)
{
    if (thread->bits != bits)
        add_clue(finder, bits == 64 ? TL_FTRACE_CLUE_64_BITS : TL_FTRACE_CLUE_32_BITS, (int32_t)thread->id, 0,
                 place);
    thread->bits = bits;
}

static inline bool has_wide_value(TlBytes longs, bool big_endian)
{
    for (size_t at = 0; at + 8 <= longs.size; at += 8) {
        if (tl_linux_argument_is_wide(tl_peek_u64(longs.data + at, big_endian)))
            return true;
    }
    return false;
}

/* A job sees one CPU, and an exec may begin on one and end on another. After either, the width is news again.
 */
static inline void read_call(TlFtraceThreadFinder *finder, const TlFtraceKind *kind, TlBytes payload,
                             TlFtraceSeen *thread, const TlFtracePlace *place)
{
    const TlFtraceRecording *recording = finder->recording;
    if (recording->long_size != 8)
        return;
    const int32_t number = (int32_t)tl_linux_field_number(kind->fields[0], payload, recording->big_endian);
    const uint8_t widths = (uint32_t)number < TL_FTRACE_KNOWN_CALLS
                               ? finder->exec_calls[number]
                               : find_exec_widths(recording->abi.family, number);
    const bool enters = kind->role == TL_FTRACE_SYSCALL_ENTRY;
    if (G_LIKELY(widths == 0 && thread->bits == 64))
        return;
    if (widths != 0 && !enters && !thread->is_in_call)
        thread->bits = 0;
    const bool is_wide = has_wide_value(tl_linux_field_bytes(kind->fields[1], payload, recording->big_endian),
                                        recording->big_endian);
    if (is_wide)
        see_bits(finder, thread, 64, place);
    const bool may_exec = enters && widths & (is_wide ? 64 : 32 | 64);
    thread->is_in_call = enters && widths != 0 && !may_exec;
    if (may_exec) {
        add_clue(finder, TL_FTRACE_CLUE_EXEC_CALL, (int32_t)thread->id, (uint32_t)number, place);
        thread->bits = 0;
    }
}

void tl_ftrace_finder_read(TlFtraceThreadFinder *finder, const TlFtraceKind *kind, TlBytes payload,
                           TlFtraceSeen *logger, const TlFtracePlace *place)
{
    bool big_endian = finder->recording->big_endian;
    const TlLinuxField *const *fields = kind->fields;
    int32_t tid = (int32_t)logger->id;
    switch (kind->role) {
    case TL_FTRACE_SWITCH:
        for (size_t i = 0; i < 4; i += 2)
            name_thread(finder, (int32_t)tl_linux_field_number(fields[i], payload, big_endian),
                        tl_linux_field_bytes(fields[i + 1], payload, big_endian), place, false);
        break;
    case TL_FTRACE_RENAME:
        name_thread(finder, fields[0] ? tl_linux_field_signed(fields[0], payload, big_endian) : tid,
                    tl_linux_field_bytes(fields[1], payload, big_endian), place, true);
        break;
    case TL_FTRACE_NEW_TASK:
        add_kinship(finder,
                    tl_linux_field_number(fields[1], payload, big_endian) & CLONE_THREAD_FLAG ? NEW_THREAD
                                                                                              : NEW_PROCESS,
                    tl_linux_field_signed(fields[0], payload, big_endian), tid, place);
        break;
    case TL_FTRACE_FORK:
        add_kinship(finder, FORKED, tl_linux_field_signed(fields[0], payload, big_endian), tid, place);
        break;
    case TL_FTRACE_EXEC:
        name_thread(finder, tid, base_name(tl_linux_field_bytes(fields[0], payload, big_endian)), place,
                    true);
        join_process(finder, logger, tid, place);
        add_clue(finder, TL_FTRACE_CLUE_EXEC, tid,
                 tl_ftrace_hash_program(tl_linux_field_bytes(fields[0], payload, big_endian)), place);
        logger->bits = 0;
        break;
    case TL_FTRACE_EXIT:
        add_clue(finder, TL_FTRACE_CLUE_EXITED, tid, 0, place);
        logger->bits = 0;
        break;
    case TL_FTRACE_SYSCALL_ENTRY:
    case TL_FTRACE_SYSCALL_EXIT:
        read_call(finder, kind, payload, logger, place);
        break;
    case TL_FTRACE_MARKER: {
        TlFtraceMarker marker = tl_ftrace_marker_parse(
            tl_ftrace_marker_text(tl_linux_field_bytes(fields[0], payload, big_endian)));
        if (marker.letter == 'B')
            join_process(finder, logger, marker.pid, place);
        break;
    }
    case TL_FTRACE_USER_STACK: {
        join_process(finder, logger, tl_linux_field_signed(fields[1], payload, big_endian), place);
        TlBytes first = tl_bytes_clip(payload, fields[0]->offset, 8);
        if (finder->recording->long_size == 8 && first.size == 8 &&
            tl_is_code_of_32_bits(tl_peek_u64(first.data, big_endian)))
            see_bits(finder, logger, 32, place);
        break;
    }
    default:
        break;
    }
}

static int compare_kinships(const void *left_data, const void *right_data)
{
    const Kinship *left = left_data;
    const Kinship *right = right_data;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left->locator > right->locator) - (left->locator < right->locator);
}

static void report_kinship(TlThreads *threads, TlThreadChangeKind kind, const Kinship *kinship, int32_t tid,
                           int32_t pid)
{
    TlThreadChange change = change_about(kind, tl_thread_id(0, tid), kinship->time, kinship->locator);
    change.pid = pid > 0 ? pid : TL_UNKNOWN;
    change.parent = tl_thread_id(0, kinship->other);
    tl_threads_add_change(threads, &change);
}

static void report_kinships(TlThreads *threads, GArray *kinships)
{
    g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL); /* by tid */
    g_autoptr(GHashTable) newborn = g_hash_table_new(NULL, NULL);   /* whose FORKED has yet to come */
    g_array_sort(kinships, compare_kinships);
    for (guint i = 0; i < kinships->len; i++) {
        const Kinship *kinship = &g_array_index(kinships, Kinship, i);
        void *key = GINT_TO_POINTER(kinship->tid);
        int32_t pid = 0;
        if (kinship->relation == FORKED && g_hash_table_remove(newborn, key))
            continue;
        if (kinship->relation == MEMBER) {
            pid = kinship->other;
            report_kinship(threads, TL_THREAD_SEEN, kinship, pid, pid);
            g_hash_table_insert(processes, GINT_TO_POINTER(pid), GINT_TO_POINTER(pid));
        } else if (kinship->relation != FORKED) {
            pid = kinship->relation == NEW_PROCESS
                      ? kinship->tid
                      : GPOINTER_TO_INT(g_hash_table_lookup(processes, GINT_TO_POINTER(kinship->other)));
            g_hash_table_add(newborn, key);
        }
        g_hash_table_insert(processes, key, GINT_TO_POINTER(pid));
        report_kinship(threads, kinship->relation == MEMBER ? TL_THREAD_SEEN : TL_THREAD_FORKED, kinship,
                       kinship->tid, pid);
    }
}

/* The list is from the end of the recording, and serves the threads that no event names. */
static void report_listed_names(TlThreads *threads, TlBytes list)
{
    g_autofree char *text = g_strndup((const char *)list.data, list.size);
    char *rest = text;
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *end = NULL;
        int64_t tid = g_ascii_strtoll(line, &end, 10);
        if (tid <= 0 || tid > INT32_MAX || *end != ' ' || g_str_equal(end, " <...>"))
            continue;
        TlThreadChange change = change_about(TL_THREAD_SEEN, tl_thread_id(0, tid), INT64_MAX, TL_LOCATOR_MAX);
        change.name = end + 1;
        change.name_length = SIZE_MAX;
        tl_threads_add_change(threads, &change);
    }
}

GArray *tl_ftrace_finders_finish(TlFtraceThreadFinder *const *finders, size_t count)
{
    GArray *clues = g_array_new(FALSE, FALSE, sizeof(TlFtraceClue));
    g_autoptr(GArray) kinships = g_array_new(FALSE, FALSE, sizeof(Kinship));
    for (size_t i = 0; i < count; i++) {
        g_array_append_vals(kinships, finders[i]->kinships->data, finders[i]->kinships->len);
        g_array_unref(finders[i]->kinships);
        g_array_append_vals(clues, finders[i]->clues->data, finders[i]->clues->len);
        g_array_unref(finders[i]->clues);
        g_hash_table_unref(finders[i]->seen);
        tl_arena_clear(&finders[i]->arena);
    }
    report_kinships(finders[0]->threads, kinships);
    report_listed_names(finders[0]->threads, finders[0]->recording->task_names);
    for (guint i = 0; i < kinships->len; i++) {
        const Kinship *kinship = &g_array_index(kinships, Kinship, i);
        if (kinship->relation != MEMBER)
            g_array_append_vals(
                clues,
                &(TlFtraceClue){kinship->time, kinship->tid, TL_FTRACE_CLUE_BORN, (uint32_t)kinship->other},
                1);
    }
    tl_ftrace_clues_sort(clues);
    return clues;
}
