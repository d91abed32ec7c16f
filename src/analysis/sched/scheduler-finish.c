/* At the end of a trace: judges whose switches it holds, and closes the lanes accordingly. */
#include "analysis/sched/scheduler-private.h"
#include "analysis/scope.h"

#define USUAL_MISSES 4

/* A recording of whole CPUs has their idle tasks leaving. One of some threads has others come and never
 * leave or, if it is very short, has no slice with both ends. */
static bool is_partial(const TlScheduler *scheduler)
{
    if (scheduler->facts.follows_threads || scheduler->coverage)
        return true;
    bool misses_switches = false;
    for (uint32_t position = 0; position < scheduler->threads->len; position++) {
        const Thread *thread = thread_at(scheduler, position);
        if (thread->is_idle && thread->is_recorded)
            return false;
        misses_switches |=
            thread->n_broken > 0 && (!thread->is_recorded || !scheduler->facts.has_whole_slices);
    }
    return misses_switches;
}

bool tl_scheduler_judge_coverage(const TlScheduler *scheduler, TlIdMap *coverage)
{
    if (!is_partial(scheduler))
        return false;
    for (uint32_t position = 0; position < scheduler->threads->len; position++) {
        const Thread *thread = thread_at(scheduler, position);
        if (thread->is_recorded)
            *tl_id_map_at(coverage, tl_track_identity(&thread->track)) = true;
    }
    return true;
}

static TlSchedThread finish_thread(TlScheduler *scheduler, uint32_t position, int64_t end, bool times_unknown)
{
    const Thread *thread = catch_up(scheduler, position, end);
    /* A filter on the events leaves some threads with many of their switches missing. A few for each CPU are
     * usual, since their recordings do not start and stop at once. */
    times_unknown |= thread->n_broken > (uint64_t)USUAL_MISSES * scheduler->cpus->len &&
                     thread->n_broken * 4 > thread->n_whole;
    const Cpu *cpu = is_in(thread, TL_STATE_RUNNING) ? cpu_at(scheduler, thread->cpu) : NULL;
    bool may_have_left = cpu && cpu->misses_switches && !scheduler->facts.follows_threads;
    tl_scheduler_end_state(scheduler, position, end, times_unknown || may_have_left ? END_UNKNOWN : END_CUT);
    return (TlSchedThread){thread->track,      thread->is_idle,   times_unknown,
                           thread->first_seen, thread->last_seen, .running_time = thread->running_time};
}

/* A thread that logs nothing itself has a name only in the events that switch to it or wake it. */
static char *read_name(TlDecoder *decoder, const TlMeaning *meanings, const Thread *thread)
{
    if (!thread->has_naming || (thread->track.thread && thread->track.thread->n_names > 0))
        return NULL;
    const TlEvent *event = tl_decoder_decode(decoder, thread->naming, TL_DECODE_FIELDS);
    const TlValue *value = tl_value_find(&event->fields, meanings[thread->naming.type].sched.name_field);
    return value && value->kind == TL_VALUE_TEXT && value->length > 0 ? g_strndup(value->text, value->length)
                                                                      : NULL;
}

/* Takes `name`, which may be NULL. */
static void label_thread(TlSchedPrivate *result, TlSchedThread *thread, char *name)
{
    size_t number = 0;
    if (!name && tl_sched_track_of(thread, result->grouping, &number)) {
        thread->track = result->grouping->tracks[number];
        return;
    }
    TlThread named = {.tid = tl_sched_tid_of(thread), .names = &(TlThreadName){.name = name}, .n_names = 1};
    g_autofree char *label =
        tl_thread_label(name ? &named : thread->track.thread, tl_track_key_id(thread->track.key));
    thread->track.label = tl_arena_strdup(&result->labels, label);
    g_free(name);
}

static int compare_cpus(const void *left, const void *right)
{
    int64_t left_number = ((const TlSchedCpu *)left)->cpu;
    int64_t right_number = ((const TlSchedCpu *)right)->cpu;
    return (left_number > right_number) - (left_number < right_number);
}

/* A CPU on which no recorded thread is known to have run would look idle, so it is left out. */
static void list_cpus(const TlScheduler *scheduler, TlSchedPrivate *result)
{
    TlSchedCpu *cpus = g_new(TlSchedCpu, scheduler->cpus->len + 1);
    size_t count = 0;
    for (uint32_t position = 0; position < scheduler->cpus->len; position++) {
        cpus[count] =
            (TlSchedCpu){g_array_index(scheduler->cpus, Cpu, position).number, result->cpu_lanes[position]};
        count += !result->public.is_partial || tl_lane_count(cpus[count].slices) > 0;
    }
    qsort(cpus, count, sizeof *cpus, compare_cpus);
    result->public.cpus = cpus;
    result->public.n_cpus = count;
}

void tl_scheduler_finish(TlScheduler *scheduler, TlSchedWriter *writer, const TlMeaning *meanings,
                         TlSchedPrivate *result)
{
    const TlSchedFacts *facts = &scheduler->facts;
    TlSched *sched = &result->public;
    sched->is_partial = is_partial(scheduler);
    sched->has_wakeups = facts->has_wakeups;
    sched->is_by_rule = facts->by_rule;
    if (sched->is_partial && !facts->follows_threads && !facts->has_switch_ins)
        tl_sched_set_lack(result, TL_LACKS_SWITCH_INS);
    else if (!result->trace->timed && !facts->by_rule)
        tl_sched_set_lack(result, TL_LACKS_TIMES);

    g_autoptr(TlDecoder) decoder = tl_decoder_new(result->trace);
    TlSchedThread *threads = g_new(TlSchedThread, scheduler->threads->len + 1);
    scheduler->notes = tl_sched_writer_notes(writer, 0);
    for (uint32_t position = 0; position < scheduler->threads->len; position++) {
        const Thread *thread = thread_at(scheduler, position);
        threads[position] =
            finish_thread(scheduler, position, result->trace->end,
                          result->lack != TL_LACKS_NOTHING || (sched->is_partial && !thread->is_recorded));
        label_thread(result, &threads[position], read_name(decoder, meanings, thread));
    }
    sched->threads = threads;
    sched->n_threads = scheduler->threads->len;
    result->positions = scheduler->positions;
    scheduler->positions = (TlIdMap){0};
    tl_sched_writer_finish(writer, threads, sched->n_threads, scheduler->cpus->len);
    list_cpus(scheduler, result);
}
