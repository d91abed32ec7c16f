/* Which thread an id stands for, and saving the scheduler's state for a later snapshot, whose table of
 * threads may know more. */
#include "analysis/sched/scheduler-private.h"
#include "analysis/scope.h"
#include "base/bisect.h"

void tl_scheduler_init(TlScheduler *scheduler)
{
    scheduler->threads = g_array_new(FALSE, FALSE, sizeof(Thread));
    scheduler->cpus = g_array_new(FALSE, FALSE, sizeof(Cpu));
}

void tl_scheduler_clear(TlScheduler *scheduler)
{
    g_clear_pointer(&scheduler->threads, g_array_unref);
    g_clear_pointer(&scheduler->cpus, g_array_unref);
    tl_id_map_clear(&scheduler->positions);
    tl_id_map_clear(&scheduler->recent);
    tl_id_map_clear(&scheduler->cpu_positions);
    tl_id_map_clear(&scheduler->youngest);
}

/* Sets what follows from the table of threads, given the key and the first mention. */
static void identify(const TlScheduler *scheduler, Thread *thread)
{
    size_t count = 0;
    const TlThread *const *all =
        tl_track_key_kind(thread->track.key) == TL_TRACK_THREAD
            ? tl_threads_with_id(scheduler->known, tl_track_key_id(thread->track.key), &count)
            : NULL;
    size_t low = TL_BISECT(i, 1, count, all[i]->born <= thread->first_mention) - 1;
    const TlThread *known = count > 0 ? all[low] : NULL;
    thread->track.thread = known;
    thread->has_key_until = low + 1 < count ? all[low + 1]->born - 1 : INT64_MAX;
    thread->tid = known ? known->tid : TL_UNKNOWN;
    thread->pid = known && known->process ? known->process->pid : TL_UNKNOWN;
    thread->is_ignored =
        scheduler->coverage && !tl_id_map_get(scheduler->coverage, tl_track_identity(&thread->track));
}

static void add_thread(TlScheduler *scheduler, Thread *thread)
{
    uint32_t link = scheduler->threads->len + 1;
    thread->sibling = 0;
    if (thread->pid > 0 && thread->pid != thread->tid && !thread->is_outlived) {
        uint32_t *youngest = tl_id_map_at(&scheduler->youngest, (uint64_t)thread->pid);
        thread->sibling = *youngest;
        *youngest = link;
    }
    *tl_id_map_at(&scheduler->positions, tl_track_identity(&thread->track)) = link;
    g_array_append_vals(scheduler->threads, thread, 1);
}

static G_GNUC_NO_INLINE uint32_t look_up_thread(TlScheduler *scheduler, TlTrackKey key, int64_t time)
{
    Thread met = {.first_mention = time,
                  .last_mention = time,
                  .first_seen = INT64_MAX,
                  .last_seen = INT64_MIN,
                  .track.key = key};
    identify(scheduler, &met);
    uint32_t link = tl_id_map_get(&scheduler->positions, tl_track_identity(&met.track));
    if (link == 0) {
        if (scheduler->threads->len == TL_LANE_MAX_LABELS)
            return TL_NOBODY;
        add_thread(scheduler, &met);
        link = scheduler->threads->len;
    }
    Thread *thread = thread_at(scheduler, link - 1);
    thread->first_mention = MIN(thread->first_mention, time);
    thread->last_mention = MAX(thread->last_mention, time);
    *tl_id_map_at(&scheduler->recent, key) = link;
    return link - 1;
}

uint32_t tl_scheduler_thread(TlScheduler *scheduler, TlTrackKey key, int64_t time)
{
    uint32_t link = tl_id_map_get(&scheduler->recent, key);
    Thread *thread = link ? thread_at(scheduler, link - 1) : NULL;
    if (G_UNLIKELY(!thread || time < thread->first_mention || time > thread->has_key_until))
        return look_up_thread(scheduler, key, time);
    thread->last_mention = MAX(thread->last_mention, time);
    return link - 1;
}

void tl_scheduler_name_thread(TlScheduler *scheduler, uint32_t position, const TlEntry *event)
{
    Thread *thread = thread_at(scheduler, position);
    if (G_UNLIKELY(!thread->has_naming))
        thread->naming = *event;
    thread->has_naming = true;
}

TlScheduler tl_scheduler_save(const TlScheduler *scheduler)
{
    return (TlScheduler){.facts = scheduler->facts,
                         .threads = g_array_copy(scheduler->threads),
                         .cpus = g_array_copy(scheduler->cpus)};
}

static bool restore_thread(TlScheduler *scheduler, const Thread *saved)
{
    Thread thread = *saved;
    identify(scheduler, &thread);
    bool ids_mattered = saved->was_judged || scheduler->threads->len < scheduler->facts.n_searched;
    if (thread.last_mention > thread.has_key_until || thread.is_ignored != saved->is_ignored ||
        (ids_mattered && (thread.tid != saved->tid || thread.pid != saved->pid)) ||
        tl_id_map_get(&scheduler->positions, tl_track_identity(&thread.track)))
        return false;
    if (thread.known)
        thread.trusted_until = find_trust(scheduler, &thread);
    add_thread(scheduler, &thread);
    return true;
}

bool tl_scheduler_restore(TlScheduler *scheduler, const TlScheduler *saved)
{
    TlScheduler restored = {scheduler->known, scheduler->losses, scheduler->coverage, .facts = saved->facts};
    tl_scheduler_init(&restored);
    g_array_append_vals(restored.cpus, saved->cpus->data, saved->cpus->len);
    for (uint32_t position = 0; position < saved->cpus->len; position++)
        *tl_id_map_at(&restored.cpu_positions, (uint64_t)cpu_at(saved, position)->number) = position + 1;
    bool holds = true;
    for (uint32_t position = 0; holds && position < saved->threads->len; position++)
        holds = restore_thread(&restored, thread_at(saved, position));
    tl_scheduler_clear(holds ? scheduler : &restored);
    if (holds)
        *scheduler = restored;
    return holds;
}
