/* The off-CPU profile: each wait, as far as it lies in the range, under the stack at which it began. */
#include "analysis/sched/waits.h"
#include "analysis/sched/mark.h"
#include "analysis/sources/sources-private.h"
#include "base/parallel.h"
#include "base/units.h"
#include "model/index/partial.h"

#include <glib/gi18n.h>

#define WAITS_PER_CHECK 4096

/* For one trace. */
typedef struct {
    const TlScope *scope;
    uint32_t trace_id;
    const TlAlignedTrace *aligned;
    const TlSched *sched;
    bool is_filtered; /* some events with the stacks of switches are left out */
    TlStackSink *sink;
    TlProgress *progress;
    TlStretch ends; /* the sink's, on the trace's own clock */
} Reading;

static bool ends_in(TlStretch stretch, int64_t end)
{
    return end >= stretch.from && !tl_stretch_ends_by(stretch, end);
}

/* Only a trace without slews is sealed, so one shift holds for all its tracks. */
static int64_t own_time(const TlAlignedTrace *aligned, int64_t time)
{
    return time == INT64_MIN || time == INT64_MAX ? time : tl_time_subtract(time, aligned->shift);
}

/* The first state that may be a wait which ends at or after a time. That may come after the wake-up, while
 * the thread still waits for a CPU. */
static bool seek_wait(const TlSchedThread *thread, int64_t time, TlInterval *state)
{
    bool found = tl_lane_seek(thread->states, time, state);
    while (found && state->label == TL_STATE_RUNNABLE && tl_lane_previous(thread->states, state))
        ;
    return found;
}

static uint64_t count_samples(const TlTrace *trace, const TlIndex *index, TlSampling sampling)
{
    uint64_t count = 0;
    for (size_t type = 0; type < trace->n_types; type++)
        count += trace->types[type].sampling == sampling ? tl_index_type_count(index, (uint16_t)type) : 0;
    return count;
}

static bool lacks_switches(const TlAlignedTrace *aligned)
{
    for (size_t type = 0; type < aligned->trace->n_types; type++) {
        if (aligned->trace->types[type].sampling == TL_SAMPLES_SWITCHES &&
            !tl_index_keeps_type(aligned->index, aligned->grouping->index, (uint16_t)type))
            return true;
    }
    return false;
}

static uint64_t overlap(const Reading *reading, size_t track, int64_t begin, int64_t end)
{
    begin = MAX(begin, tl_aligned_own_time(reading->aligned, track, reading->scope->from));
    end = MIN(end, tl_aligned_own_time(reading->aligned, track, reading->scope->to));
    return begin < end ? (uint64_t)tl_time_subtract(end, begin) : 0;
}

/* Waits are found on the trace's own tracks, which are threads. In another grouping their events lie on other
 * tracks, mostly on the same as the last: `event->track`. False unless `index` has the event. */
static bool find_track(const Reading *reading, const TlIndex *index, TlEventRef *event)
{
    const TlGrouping *grouping = reading->aligned->grouping;
    size_t n_tries = grouping == reading->aligned->trace->grouping ? 1 : grouping->n_tracks;
    for (size_t i = 0; i < n_tries; i++) {
        size_t track = (event->track + i) % grouping->n_tracks;
        if (tl_index_contains(index, track, event->entry)) {
            event->track = (uint32_t)track;
            return true;
        }
    }
    return false;
}

/* A wait without a stack is filed as unknown. No event of it can pass a filter on those with stacks. */
static void add_wait(const Reading *reading, unsigned worker, size_t own_track, const TlSchedThread *thread,
                     const TlInterval *state, TlEventRef *event)
{
    const TlAlignedTrace *aligned = reading->aligned;
    const TlGrouping *own = aligned->trace->grouping;
    int64_t end = 0;
    if (!tl_wait_end(thread, state, &end) || !ends_in(reading->ends, end))
        return;
    bool has_stack = tl_wait_stack_event(aligned->trace, own, own_track, thread, state, &event->entry);
    if (!has_stack) {
        uint64_t rank = tl_index_rank_after(own->index, own_track, state->begin);
        if (reading->is_filtered || rank == 0)
            return;
        event->entry = tl_index_get(own->index, own_track, rank - 1);
    }
    bool is_plain = aligned->grouping == own && !reading->is_filtered;
    if ((!is_plain && !find_track(reading, has_stack ? aligned->index : aligned->grouping->index, event)) ||
        !tl_scope_has_track(reading->scope, reading->trace_id, event->track))
        return;
    int64_t shift = tl_aligned_shift(aligned, event->track);
    TlSample sample = {.weight = overlap(reading, event->track, state->begin, end),
                       .place = {.kind = aligned->grouping == own ? TL_PLACE_STATE : TL_PLACE_TIME,
                                 .trace_id = reading->trace_id,
                                 .track = event->track,
                                 .begin = tl_time_add(state->begin, shift),
                                 .end = tl_time_add(state->end, shift)}};
    if (sample.weight == 0 || (has_stack && tl_stack_sink_add_event(reading->sink, worker, *event, &sample)))
        return;
    sample.thread = tl_source_thread_name(aligned, &own->tracks[own_track]);
    tl_stack_sink_add_frames(reading->sink, worker, &(TlFrame){0}, 1, &sample);
}

static void read_thread(size_t track, unsigned worker, void *data)
{
    const Reading *reading = data;
    const TlAlignedTrace *aligned = reading->aligned;
    bool is_own = aligned->grouping == aligned->trace->grouping;
    const TlSchedThread *thread =
        tl_sched_find_thread(reading->sched, &aligned->trace->grouping->tracks[track]);
    tl_progress_advance(reading->progress, 1);
    if (!thread || thread->is_idle ||
        (is_own && !tl_scope_has_track(reading->scope, reading->trace_id, track)))
        return;
    TlEventRef event = {.trace_id = reading->trace_id, .track = is_own ? (uint32_t)track : 0};
    int64_t to = tl_aligned_own_time(aligned, event.track, reading->scope->to);
    int64_t from = tl_aligned_own_time(aligned, event.track, reading->scope->from);
    TlInterval state;
    bool more = seek_wait(thread, MAX(from, reading->ends.from), &state);
    for (unsigned count = 0; more && state.begin <= MIN(to, reading->ends.until);
         more = tl_lane_next(thread->states, &state)) {
        if (count++ % WAITS_PER_CHECK == 0 && tl_progress_is_cancelled(reading->progress))
            return;
        if (tl_state_is_wait(&state))
            add_wait(reading, worker, track, thread, &state, &event);
    }
}

/* A sample of `perf record --off-cpu` comes as its wait ends. Those at the very end of the trace are sums, of
 * which nobody can tell how much lies in a part of it. */
static void read_sampled_track(size_t track, unsigned worker, void *data)
{
    const Reading *reading = data;
    const TlAlignedTrace *aligned = reading->aligned;
    const TlTrace *trace = aligned->trace;
    tl_progress_advance(reading->progress, 1);
    if (!tl_scope_has_track(reading->scope, reading->trace_id, track))
        return;
    int64_t from = tl_aligned_own_time(aligned, track, reading->scope->from);
    bool has_all =
        from <= trace->begin && tl_aligned_own_time(aligned, track, reading->scope->to) >= trace->end;
    g_autoptr(TlDecoder) decoder = tl_decoder_new(aligned->trace);
    TlEventRef event = {.trace_id = reading->trace_id, .track = (uint32_t)track};
    /* The filter may not have looked beyond the range. */
    const TlIndex *index = tl_index_is_partial(aligned->index) ? aligned->grouping->index : aligned->index;
    TlCursor cursor =
        tl_index_cursor(index, track, tl_index_rank(index, track, MAX(from, reading->ends.from)));
    while (tl_cursor_next(&cursor, &event.entry) && ends_in(reading->ends, event.entry.time) &&
           !tl_progress_is_cancelled(reading->progress)) {
        int64_t end = event.entry.time;
        if (trace->types[event.entry.type].sampling != TL_SAMPLES_WAIT_TIME ||
            (!has_all && end >= trace->end))
            continue;
        uint64_t length = MIN(tl_decoder_decode(decoder, event.entry, TL_DECODE_WEIGHT)->weight, INT64_MAX);
        TlSample sample = {
            .weight = has_all ? length : overlap(reading, track, tl_time_subtract(end, (int64_t)length), end),
            .place = tl_place_of_event(reading->scope->timeline, event)};
        if (sample.weight > 0 &&
            (index == aligned->index || tl_index_contains(aligned->index, track, event.entry)))
            tl_stack_sink_add_event(reading->sink, worker, event, &sample);
    }
}

static bool knows_run_times(const TlSched *sched)
{
    for (size_t i = 0; i < sched->n_threads; i++) {
        if (!sched->threads[i].times_unknown)
            return true;
    }
    return false;
}

/* A trace with switches and with samples of waits has each wait twice. */
static bool goes_by_switches(const TlTrace *trace, const TlSched *sched)
{
    return count_samples(trace, trace->grouping->index, TL_SAMPLES_SWITCHES) > 0 && knows_run_times(sched);
}

bool tl_read_waits(const TlStackSource *source, const TlScope *scope, TlStackSink *sink, TlProgress *progress,
                   GError **error)
{
    g_autoptr(TlAnalyses) analyses = tl_source_analyse(source, scope, TL_ANALYSE_SCHEDULING, progress, error);
    if (!analyses)
        return false;
    for (uint32_t number = 0; number < scope->timeline->n_traces; number++) {
        const TlAlignedTrace *aligned = &scope->timeline->traces[number];
        const TlTrace *trace = aligned->trace;
        TlStretch ends = tl_stack_sink_stretch(sink);
        Reading reading = {scope,
                           number,
                           aligned,
                           analyses->traces[number].sched,
                           lacks_switches(aligned),
                           sink,
                           progress,
                           {own_time(aligned, ends.from), own_time(aligned, ends.until)}};
        bool by_switches = goes_by_switches(trace, reading.sched);
        if (!by_switches && count_samples(trace, trace->grouping->index, TL_SAMPLES_WAIT_TIME) == 0)
            continue;
        size_t n_tracks = (by_switches ? trace->grouping : aligned->grouping)->n_tracks;
        tl_progress_begin(progress, N_("Weighing waits"), n_tracks);
        tl_parallel_for(n_tracks, by_switches ? read_thread : read_sampled_track, &reading);
    }
    return tl_progress_check(progress, error);
}

/* How many waits end before a time, of those that the mark does not settle. */
static size_t count_last_waits(const TlSchedThread *thread, const TlSchedMark *mark, int64_t time)
{
    size_t count = 0;
    TlInterval state;
    int64_t end = 0;
    for (bool more = seek_wait(thread, mark->has_state ? mark->state.end : INT64_MIN, &state);
         more && state.begin < time; more = tl_lane_next(thread->states, &state))
        count += tl_state_is_wait(&state) && tl_wait_end(thread, &state, &end) && end < time;
    return count;
}

static bool have_same_waits(const TlSched *sched, const TlSched *earlier, int64_t time)
{
    bool same = sched->n_threads >= earlier->n_threads;
    for (size_t i = 0; same && i < sched->n_threads; i++) {
        const TlSchedThread *now = &sched->threads[i];
        const TlSchedThread *then = i < earlier->n_threads ? &earlier->threads[i] : NULL;
        TlSchedMark mark = then ? tl_sched_mark(then, time, &(TlSchedMark){0}) : (TlSchedMark){0};
        same = (!then || (now->is_idle == then->is_idle && tl_sched_mark_holds(&mark, now))) &&
               count_last_waits(now, &mark, time) == (then ? count_last_waits(then, &mark, time) : 0);
    }
    return same;
}

static bool weigh_alike(const TlSealing *sealing, size_t id, const TlSched *sched, const TlSched *earlier)
{
    const TlScope *scope = tl_sealing_scope(sealing);
    const TlAlignedTrace *now = &scope->timeline->traces[id];
    const TlAlignedTrace *then = &tl_sealing_earlier_scope(sealing)->timeline->traces[id];
    bool by_switches = goes_by_switches(now->trace, sched);
    if (by_switches != goes_by_switches(then->trace, earlier))
        return false;
    int64_t to = own_time(now, scope->to);
    return by_switches ? lacks_switches(now) == lacks_switches(then) &&
                             have_same_waits(sched, earlier, own_time(now, sealing->newly.from))
                       : (to >= now->trace->end) == (to >= then->trace->end);
}

bool tl_rest_on_waits(const TlStackSource *source, const TlScope *scope, TlProfileFlags flags,
                      TlSealing *sealing, TlProgress *progress, GError **error)
{
    TlAnalyses *analyses = tl_source_analyse(source, scope, TL_ANALYSE_SCHEDULING, progress, error);
    if (!analyses)
        return false;
    const TlAnalyses *earlier = tl_sealing_rest_on(sealing, analyses, (GDestroyNotify)tl_analyses_unref);
    for (size_t id = 0; sealing->earlier && id < analyses->n_traces; id++) {
        if (!weigh_alike(sealing, id, analyses->traces[id].sched, earlier->traces[id].sched))
            tl_sealing_limit(sealing, INT64_MIN);
    }
    tl_sealing_rest_on_events(sealing);
    if (flags & TL_PROFILE_BY_THREAD)
        tl_sealing_rest_on_names(sealing, tl_source_thread_name);
    return true;
}
