/* Chooses what the next snapshot of a followed trace needs of the changes so far. */
#include "base/units.h"
#include "model/record/threads-private.h"

/* A change that comes later than this may find that another, which it would have given an effect, is gone. */
#define MOST_LATENESS (10 * TL_NS_PER_S)
/* Of the fleeting threads without events, so many stay, since they may only be idle. */
#define MOST_SILENT 1024

typedef enum {
    PROCESS_WITHOUT_THREADS,
    PROCESS_GONE,
    PROCESS_STAYS
} Fate;

/* One that begins later is told of by its own changes. */
static bool exists_at(const TlThreads *earlier, const TlKnownThread *thread, int64_t time)
{
    const TlThread *known = &thread->public;
    return !(thread->freed && thread->freed_at < time) &&
           tl_threads_find(earlier, known->id, time - 1) == known &&
           !(known->parent && known->forked_at >= time);
}

/* Says for each thread whether it is still needed, and sets the `fates` of their processes. */
static bool *choose_threads(const TlThreads *earlier, const TlThreadsKept *kept, Fate *fates)
{
    bool *stays = g_new(bool, earlier->all->len + 1);
    size_t n_silent = 0;
    for (guint i = earlier->all->len; i-- > 0;) {
        const TlKnownThread *thread = earlier->all->pdata[i];
        const TlProcess *process = thread->public.process;
        stays[i] =
            g_hash_table_contains(kept->with_events, &thread->public.id) ||
            (exists_at(earlier, thread, kept->from) && (!thread->is_fleeting || n_silent++ < MOST_SILENT));
        if (process)
            fates[process->number] = MAX(fates[process->number], stays[i] ? PROCESS_STAYS : PROCESS_GONE);
    }
    return stays;
}

static void sum_up(TlThreads *threads, const TlThreads *earlier, const TlThreadsKept *kept, Fate *fates)
{
    g_autofree bool *stays = choose_threads(earlier, kept, fates);
    for (guint i = 0; i < earlier->all->len; i++) {
        const TlKnownThread *thread = earlier->all->pdata[i];
        const TlThread *known = &thread->public;
        const TlProcess *process = known->process;
        bool names_process = process && process->pid == known->tid && fates[process->number] == PROCESS_STAYS;
        if ((stays[i] || names_process) && exists_at(earlier, thread, kept->from))
            tl_threads_add_change(threads, &(TlThreadChange){.kind = TL_THREAD_SEEN,
                                                             .is_fleeting = thread->is_fleeting,
                                                             .time = kept->from - 1,
                                                             .order = i,
                                                             .id = known->id,
                                                             .tid = known->tid,
                                                             .pid = process ? process->pid : TL_UNKNOWN,
                                                             .name = tl_thread_name_at(known, kept->from - 1),
                                                             .name_length = SIZE_MAX});
    }
}

static bool outlasts_dropping(const TlThreads *earlier, const TlThreadChange *change, const Fate *fates)
{
    if (change->kind != TL_PROCESS_NAMED)
        return change->kind == TL_TRACK_JOINED;
    return fates[tl_threads_last_process(earlier, change->id, change->pid)->number] != PROCESS_GONE;
}

static bool may_matter(const TlThreads *earlier, guint number)
{
    const TlThreadChange *changes = (const TlThreadChange *)earlier->changes->data;
    return earlier->had_effect[number] ||
           changes[number].time >= tl_time_subtract(changes[earlier->changes->len - 1].time, MOST_LATENESS);
}

/* Most changes only repeat what is known, so they must cost next to nothing. */
static void carry_all(TlThreads *threads, const TlThreads *earlier)
{
    guint count = earlier->changes->len;
    tl_threads_share_names(threads, earlier);
    threads->had_effect = g_new(bool, count);
    for (guint first = 0, end = 0; first < count; first = ++end) {
        while (end < count && may_matter(earlier, end))
            end++;
        memcpy(threads->had_effect + threads->changes->len, earlier->had_effect + first,
               (end - first) * sizeof(bool));
        g_array_append_vals(threads->changes, &g_array_index(earlier->changes, TlThreadChange, first),
                            end - first);
    }
    threads->n_carried = threads->changes->len;
}

void tl_threads_carry_on(TlThreads *threads, const TlThreads *earlier, const TlThreadsKept *kept)
{
    if (!kept) {
        carry_all(threads, earlier);
        return;
    }
    g_autofree Fate *fates = g_new0(Fate, earlier->n_processes + 1);
    sum_up(threads, earlier, kept, fates);
    for (guint i = 0; i < earlier->changes->len; i++) {
        const TlThreadChange *change = &g_array_index(earlier->changes, TlThreadChange, i);
        if (may_matter(earlier, i) &&
            (change->time >= kept->from || outlasts_dropping(earlier, change, fates)))
            tl_threads_add_change(threads, change);
    }
}

static void remove_changes(TlThreads *threads, bool (*goes)(const TlThreadChange *, void *), void *data)
{
    TlThreadChange *changes = (TlThreadChange *)threads->changes->data;
    guint kept = 0;
    for (guint i = 0; i < threads->changes->len; i++) {
        if (!goes(&changes[i], data))
            changes[kept++] = changes[i];
    }
    g_array_set_size(threads->changes, kept);
    threads->n_carried = 0;
}

typedef struct {
    int64_t from;
    uint64_t first, end;
} Range;

static bool is_in_range(const TlThreadChange *change, void *data)
{
    const Range *range = data;
    return change->time >= range->from && change->order >= range->first && change->order < range->end;
}

void tl_threads_withdraw(TlThreads *threads, int64_t from, uint64_t first, uint64_t end)
{
    remove_changes(threads, is_in_range, &(Range){from, first, end});
}

static bool names_one_of(const TlThreadChange *change, void *ids)
{
    return change->kind == TL_PROCESS_NAMED && g_hash_table_contains(ids, &change->id);
}

void tl_threads_forget_processes(TlThreads *threads, GHashTable *ids)
{
    remove_changes(threads, names_one_of, ids);
}
