#include "analysis/stacks/charts.h"

#include "analysis/checkpoints.h"
#include "analysis/loss-lookup.h"
#include "analysis/sched/state-change.h"
#include "analysis/stacks/samples.h"
#include "base/error.h"
#include "base/parallel.h"
#include "model/growth.h"

#define MOST_MEASURED 4096 /* samples from which the interval is judged */

typedef struct {
    TlStackCharts public;
    TlTrace *trace;
    TlGrouping *grouping;
    TlSched *sched;
    TlStackSamples samples; /* those of the tracks are kept only while the trace grows */
} Charts;

typedef struct {
    Charts *charts;
    const Charts *earlier;  /* or NULL */
    TlTrackChange *changes; /* since then */
    int64_t changed_from;
    bool *is_wanted; /* by type */
    TlLossLookup *losses;
    TlWorkerDecoders decoders;
    atomic_bool out_of_memory;
} Build;

bool tl_stack_charts_type(const TlTimeline *timeline, const char *profile, TlProfileType *type)
{
    g_autoptr(GArray) types = tl_profile_types(timeline);
    const TlProfileType *found = tl_profile_types_find(types, profile);
    if (!found || found->sampling == TL_SAMPLES_WAIT_TIME)
        found = tl_profile_types_find(types, NULL);
    if (!found || found->sampling == TL_SAMPLES_WAIT_TIME)
        return false;
    *type = *found;
    return true;
}

static int compare_lengths(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

/* To two digits, so that it holds still while a trace grows. */
static int64_t round_gap(int64_t gap)
{
    int64_t unit = 1;
    while (gap / unit >= 100)
        unit *= 10;
    return (gap + unit / 2) / unit * unit;
}

/* Samples of a clock tell their period. Otherwise the gaps between samples do, but those in which a thread
 * slept are longer, so it is one of the shorter gaps. */
static int64_t find_interval(const TlStackSamples *all, bool has_periods)
{
    g_autoptr(GArray) lengths = g_array_new(FALSE, FALSE, sizeof(int64_t));
    uint32_t step = (uint32_t)MIN(all->total / MOST_MEASURED + 1, INT32_MAX);
    for (size_t track = 0; track < all->n_tracks; track++) {
        uint32_t count = 0;
        const TlChartSample *samples = tl_stack_samples_of(all, track, &count);
        for (uint32_t i = !has_periods; i < count; i += step) {
            int64_t length =
                has_periods ? samples[i].length : tl_time_subtract(samples[i].time, samples[i - 1].time);
            if (length > 0)
                g_array_append_val(lengths, length);
        }
    }
    g_array_sort(lengths, compare_lengths);
    int64_t length =
        lengths->len > 0 ? MIN(g_array_index(lengths, int64_t, lengths->len / 4), TL_LONGEST_SAMPLE) : 0;
    return has_periods ? length : round_gap(length);
}

static int64_t cpu_of_sample(Build *build, unsigned worker, size_t track, int64_t time)
{
    const TlIndex *index = build->charts->grouping->index;
    TlCursor cursor = tl_index_cursor(index, track, tl_index_rank(index, track, time));
    TlEntry entry = {0};
    while (tl_cursor_next(&cursor, &entry) && !build->is_wanted[entry.type])
        continue;
    TlDecoder *decoder = tl_worker_decoder(&build->decoders, worker, build->charts->trace);
    return tl_decoder_decode(decoder, entry, 0)->cpu;
}

/* The earliest time from `begin` on after which nothing was lost up to a sample, on the sample's CPU. */
static int64_t skip_losses(Build *build, unsigned worker, size_t track, int64_t begin, int64_t time)
{
    if (begin == time || tl_loss_lookup_trusted_until(build->losses, TL_UNKNOWN, begin) >= time)
        return begin;
    int64_t cpu = cpu_of_sample(build, worker, track, time);
    for (int64_t high = time - 1; begin < high;) {
        int64_t middle = begin + (high - begin) / 2;
        if (tl_loss_lookup_trusted_until(build->losses, cpu, middle) >= time)
            high = middle;
        else
            begin = middle + 1;
    }
    return begin;
}

/* The same for the thread's coming onto the CPU. A sample may fall just outside the slices, since the switch
 * itself takes time. */
static int64_t skip_waiting(const TlSchedThread *thread, int64_t begin, int64_t time)
{
    TlInterval state;
    if (!thread || !tl_lane_seek(thread->states, time, &state) || state.begin >= time)
        return begin;
    if (state.label == TL_STATE_RUNNING)
        return MAX(begin, state.begin);
    return thread->times_unknown ? begin : MAX(begin, time - 1);
}

/* The track's chart in the snapshot before, or NULL, and the time before which its samples stay as they are.
 */
static const TlStackChart *find_earlier(const Build *build, size_t track, const TlSchedThread *thread,
                                        int64_t *until)
{
    const Charts *earlier = build->earlier;
    *until = INT64_MIN;
    size_t before = earlier ? build->changes[track].earlier : TL_NEW_TRACK;
    if (before == TL_NEW_TRACK || earlier->public.interval != build->charts->public.interval)
        return NULL;
    const TlSchedThread *former = tl_sched_find_thread(earlier->sched, &earlier->grouping->tracks[before]);
    if (thread && former &&
        (thread - build->charts->sched->threads != former - earlier->sched->threads ||
         thread->times_unknown != former->times_unknown))
        return NULL;
    *until = tl_states_differ_from(thread ? thread->states : NULL, former ? former->states : NULL);
    *until = MIN(*until, build->changed_from);
    return earlier->public.of_track[before];
}

static void add_samples(Build *build, unsigned worker, size_t track, const TlSchedThread *thread,
                        uint32_t first, TlStackChart *chart)
{
    uint32_t count = 0;
    const TlChartSample *samples = tl_stack_samples_of(&build->charts->samples, track, &count);
    int64_t interval = MAX(build->charts->public.interval, 1);
    bool tells_lengths = build->charts->public.sampling == TL_SAMPLES_WALL_TIME;
    TlChartSample before = first > 0 ? samples[first - 1] : (TlChartSample){INT64_MIN, 0, TL_NO_STACK};
    for (uint32_t i = first; i < count; i++) {
        TlChartSample sample = samples[i];
        /* Samples come a little early or late. */
        int64_t length = tells_lengths ? MAX(sample.length, interval) : interval;
        bool is_next = tl_time_subtract(sample.time, before.time) <= length + interval / 2;
        int64_t begin = is_next ? before.time : tl_time_subtract(sample.time, length);
        begin = skip_losses(build, worker, track, skip_waiting(thread, begin, sample.time), sample.time);
        sample.length = (uint32_t)(sample.time - begin);
        if (sample.stack != TL_NO_STACK) {
            chart->joins[chart->n_samples] = begin == before.time && before.stack != TL_NO_STACK;
            chart->samples[chart->n_samples++] = sample;
        }
        before = sample;
    }
}

static void make_chart(size_t track, unsigned worker, void *data)
{
    Build *build = data;
    Charts *charts = build->charts;
    uint32_t count = 0;
    const TlChartSample *samples = tl_stack_samples_of(&charts->samples, track, &count);
    if (count == 0)
        return;
    const TlSchedThread *thread = tl_sched_find_thread(charts->sched, &charts->grouping->tracks[track]);
    int64_t until = 0;
    const TlStackChart *earlier = find_earlier(build, track, thread, &until);
    uint32_t first = tl_samples_before(samples, count, until);
    g_autoptr(TlStackChart) chart = tl_stack_chart_begin(
        earlier, earlier ? tl_samples_before(earlier->samples, earlier->n_samples, until) : 0, count - first,
        charts->public.frames);
    if (chart)
        add_samples(build, worker, track, thread, first, chart);
    if (!charts->trace->is_growing)
        g_clear_pointer(&charts->samples.of_track[track], tl_revision_unref);
    if (!chart || (chart->n_samples > 0 && !tl_stack_chart_finish(chart)))
        build->out_of_memory = true;
    else if (chart->n_samples > 0)
        charts->public.of_track[track] = g_steal_pointer(&chart);
}

static bool make_charts(Build *build, GError **error)
{
    TlStackCharts *charts = &build->charts->public;
    charts->functions = build->charts->samples.functions;
    charts->frames = build->charts->samples.frames->data;
    charts->interval = find_interval(&build->charts->samples, charts->sampling == TL_SAMPLES_CPU_TIME);
    charts->measures_time = charts->sampling != TL_SAMPLES_COUNT && charts->interval > 0;
    tl_parallel_for(charts->n_tracks, make_chart, build);
    for (size_t track = 0; track < charts->n_tracks; track++) {
        const TlStackChart *chart = charts->of_track[track];
        if (chart)
            charts->busiest = MAX(charts->busiest, tl_stack_chart_covered(chart, 0, chart->n_samples));
    }
    tl_worker_decoders_clear(&build->decoders);
    if (build->out_of_memory)
        tl_error_set_out_of_memory(error);
    return !build->out_of_memory;
}

TlStackCharts *tl_stack_charts_new(const TlStackCharts *earlier, TlTrace *trace, TlGrouping *grouping,
                                   TlSched *sched, const TlProfileType *type, TlProgress *progress,
                                   GError **error)
{
    g_autofree bool *is_wanted = g_new0(bool, trace->n_types + 1);
    for (size_t i = 0; i < trace->n_types; i++)
        is_wanted[i] = trace->timed && trace->types[i].sampling != TL_SAMPLES_NOTHING &&
                       g_str_equal(trace->types[i].name, type->name);
    Charts *inside = g_atomic_rc_box_new(Charts);
    *inside = (Charts){{g_new0(TlStackChart *, grouping->n_tracks), grouping->n_tracks, g_strdup(type->name),
                        .sampling = type->sampling},
                       tl_trace_ref(trace),
                       tl_grouping_ref(grouping),
                       .sched = tl_sched_ref(sched)};
    g_autoptr(TlStackCharts) charts = &inside->public;
    /* The end of a recording can tell more of symbols, so the last snapshot is read afresh. */
    const Charts *before = trace->is_growing ? (const Charts *)earlier : NULL;
    int64_t changed_from =
        before ? tl_snapshot_changed_from(trace, grouping, before->trace, before->grouping) : INT64_MIN;
    before = changed_from > INT64_MIN ? before : NULL;
    g_autofree TlTrackChange *changes = before ? tl_grouping_compare(grouping, before->grouping) : NULL;
    g_autoptr(TlLossLookup) losses = tl_loss_lookup_new(trace);
    TlSampleRequest request = {trace,   grouping,    is_wanted, before ? &before->samples : NULL,
                               changes, changed_from};
    Build build = {inside, before, changes, changed_from, is_wanted, .losses = losses};
    return tl_stack_samples_read(&inside->samples, &request, progress, error) && make_charts(&build, error)
               ? g_steal_pointer(&charts)
               : NULL;
}

TlStackCharts *tl_stack_charts_ref(TlStackCharts *charts)
{
    return g_atomic_rc_box_acquire(charts);
}

static void clear_charts(void *data)
{
    TlStackCharts *charts = data;
    for (size_t track = 0; track < charts->n_tracks; track++)
        tl_stack_chart_free(charts->of_track[track]);
    g_free((void *)charts->of_track);
    g_free(charts->type);
    Charts *inside = data;
    tl_stack_samples_clear(&inside->samples);
    tl_sched_unref(inside->sched);
    tl_grouping_unref(inside->grouping);
    tl_trace_unref(inside->trace);
}

void tl_stack_charts_unref(TlStackCharts *charts)
{
    g_atomic_rc_box_release_full(charts, clear_charts);
}
