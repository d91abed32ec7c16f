#include "analysis/sched/sched-private.h"
#include "analysis/scope.h"
#include "base/bisect.h"

#include <glib/gi18n.h>

TlSchedPrivate *tl_sched_new_empty(TlTrace *trace, TlGrouping *grouping)
{
    TlSchedPrivate *inside = g_atomic_rc_box_new0(TlSchedPrivate);
    inside->trace = tl_trace_ref(trace);
    inside->grouping = tl_grouping_ref(grouping);
    return inside;
}

TlSched *tl_sched_ref(TlSched *sched)
{
    return g_atomic_rc_box_acquire(sched);
}

static void clear_sched(void *data)
{
    TlSchedPrivate *inside = data;
    g_free((TlSchedThread *)inside->public.threads);
    g_free((TlSchedCpu *)inside->public.cpus);
    tl_id_map_clear(&inside->positions);
    tl_lane_pools_clear(inside->pools);
    tl_arena_clear(&inside->labels);
    g_clear_pointer(&inside->store, tl_lane_store_free);
    for (size_t i = 0; i < TL_N_SCHED_PASSES; i++)
        g_clear_pointer(&inside->checkpoints[i], tl_checkpoints_free);
    g_free((void *)inside->cpu_lanes);
    g_free((void *)inside->wakeups);
    g_free(inside->readings);
    tl_grouping_unref(inside->grouping);
    tl_trace_unref(inside->trace);
}

void tl_sched_unref(TlSched *sched)
{
    g_atomic_rc_box_release_full(sched, clear_sched);
}

void tl_sched_set_lack(TlSchedPrivate *inside, TlSchedLack lack)
{
    static const char *const notes[] = {
        [TL_LACKS_SWITCH_INS] =
            N_("Run times are unknown: the trace tells when its threads left a CPU, but not when "
               "they came back. To record both with perf, add --switch-events."),
        [TL_LACKS_TIMES] =
            N_("Run times are unknown: the trace has no times. To record them with perf, add -T."),
    };
    inside->lack = lack;
    inside->public.note = notes[lack];
}

const TlSchedThread *tl_sched_find_thread(const TlSched *sched, const TlTrack *track)
{
    uint32_t position = tl_id_map_get(&((const TlSchedPrivate *)sched)->positions, tl_track_identity(track));
    return position ? &sched->threads[position - 1] : NULL;
}

const TlThreadPart *tl_sched_best_part(TlSched *const *sched, const TlThreadPart *any)
{
    const TlThreadPart *best = any->first;
    int64_t most = -1;
    for (const TlThreadPart *part = any->first; part; part = part->next) {
        const TlSchedThread *thread =
            tl_sched_find_thread(sched[part->trace_id], &(TlTrack){.thread = part->thread});
        if (!thread || tl_lane_count(thread->states) == 0)
            continue;
        int64_t known = thread->times_unknown ? 0 : tl_time_subtract(thread->last_seen, thread->first_seen);
        if (known > most) {
            best = part;
            most = known;
        }
    }
    return best;
}

bool tl_sched_track_of(const TlSchedThread *thread, const TlGrouping *grouping, size_t *track)
{
    size_t low = TL_BISECT(i, 0, grouping->n_tracks, grouping->tracks[i].key < thread->track.key);
    for (*track = low; *track < grouping->n_tracks && grouping->tracks[*track].key == thread->track.key;
         ++*track) {
        if (grouping->tracks[*track].thread == thread->track.thread)
            return true;
    }
    return false;
}

int64_t tl_sched_tid_of(const TlSchedThread *thread)
{
    return thread->track.thread ? thread->track.thread->tid : (int32_t)thread->track.key;
}

const TlWakeup *tl_sched_wakeup(const TlSchedThread *thread, size_t number)
{
    tl_checked_blocks_use(thread->states->blocks, &thread->wakeups[number]);
    return &thread->wakeups[number];
}

size_t tl_sched_wakeups_before(const TlSchedThread *thread, int64_t running)
{
    return TL_BISECT(i, 0, thread->n_wakeups, tl_sched_wakeup(thread, i)->running < running);
}

const TlWakeup *tl_sched_wakeup_of(const TlSchedThread *thread, int64_t begin)
{
    size_t at = tl_sched_wakeups_before(thread, begin);
    const TlWakeup *wakeup = at < thread->n_wakeups ? tl_sched_wakeup(thread, at) : NULL;
    return wakeup && wakeup->time <= begin ? wakeup : NULL;
}

static bool find_labelled(const TlLane *lane, int64_t time, uint32_t label, TlInterval *found)
{
    TlInterval interval;
    bool any = false;
    for (bool more = tl_lane_seek(lane, time, &interval); more && interval.begin <= time;
         more = tl_lane_next(lane, &interval)) {
        if (interval.label == label) {
            *found = interval;
            any = true;
        }
    }
    return any;
}

bool tl_sched_slice_at(const TlSchedThread *thread, int64_t time, TlInterval *slice)
{
    return find_labelled(thread->states, time, TL_STATE_RUNNING, slice);
}

const TlSchedCpu *tl_sched_cpu_of(const TlSched *sched, const TlSchedThread *thread, int64_t begin)
{
    for (const TlSchedCpu *cpu = sched->cpus; cpu < sched->cpus + sched->n_cpus; cpu++) {
        TlInterval slice;
        if (find_labelled(cpu->slices, begin, (uint32_t)(thread - sched->threads), &slice) &&
            slice.begin == begin)
            return cpu;
    }
    return NULL;
}

const char *tl_wake_cause_name(TlWakeCause cause)
{
    static const char *const names[] = {
        [TL_WAKE_TIMER] = N_("A timer"),
        [TL_WAKE_DISK] = N_("A disk's interrupt"),
        [TL_WAKE_NETWORK] = N_("A network interrupt"),
        [TL_WAKE_INTERRUPT] = N_("An interrupt"),
    };
    return names[cause];
}

const char *tl_thread_state_name(TlThreadState state)
{
    static const char *const names[] = {N_("Running"), N_("Runnable"), N_("Sleeping"),
                                        N_("Blocked"), N_("Dead"),     N_("Waiting")};
    return names[state];
}
