/* Threads that were woken and then had to wait long for a CPU. */
#include "analysis/highlights/finder.h"
#include "analysis/highlights/spread.h"
#include "analysis/lanes/builder.h"
#include "base/parallel.h"

/* A thread with fewer wake-ups is held against those of all threads. */
#define LEAST_OWN_WAKEUPS 30
/* On a crowded machine no wait is an outlier. The worst of all is still worth a mention from this length and
 * this many times the median on, and stands out from the second pair on. */
#define NOTABLE_LATENCY TL_NS_PER_MS
#define NOTABLE_FACTOR 10
#define GRAVE_LATENCY (10 * TL_NS_PER_MS)
#define GRAVE_FACTOR 100

typedef struct {
    TlTrackPart part;
    const TlSchedThread *thread;
    const TlWakeup *wakeup;
    int64_t latency;
    bool has_own_norm;
    TlNorm norm;
} Worst;

/* Says who had the CPU that the woken thread then got, if one had it for most of the wait. */
static void explain(TlFinder *finder, const Worst *worst, TlHighlight *found)
{
    uint32_t trace_id = worst->part.trace_id;
    const TlSched *sched = finder->traces[trace_id].analysed->sched;
    const TlWakeup *wakeup = worst->wakeup;
    const TlSchedCpu *cpu = tl_sched_cpu_of(sched, worst->thread, wakeup->running);
    TlInterval slice;
    if (!cpu || !tl_lane_seek(cpu->slices, INT64_MIN, &slice))
        return;
    bool is_all_known = !sched->is_partial && slice.begin <= wakeup->time;
    g_autofree int64_t *times = g_new0(int64_t, sched->n_threads);
    uint32_t holder = 0;
    int64_t busy = 0;
    for (bool more = tl_lane_seek(cpu->slices, wakeup->time, &slice); more && slice.begin < wakeup->running;
         more = tl_lane_next(cpu->slices, &slice)) {
        int64_t time = tl_interval_length(MAX(slice.begin, wakeup->time), MIN(slice.end, wakeup->running));
        busy = tl_time_add(busy, time);
        times[slice.label] = tl_time_add(times[slice.label], time);
        holder = times[slice.label] > times[holder] ? slice.label : holder;
    }
    if (times[holder] > worst->latency / 2)
        tl_highlight_append(
            found, _("%s had the CPU for %s."), tl_say_thread(finder, trace_id, &sched->threads[holder]),
            times[holder] == worst->latency ? _("all that time") : tl_say_duration(finder, times[holder]));
    else if (is_all_known && busy < worst->latency / 2)
        tl_highlight_append(found, "%s", _("The CPU that it got was mostly idle meanwhile."));
}

static TlHighlight *report(TlFinder *finder, const Worst *worst)
{
    uint32_t trace_id = worst->part.trace_id;
    TlHighlight *found = tl_finder_add(
        finder, TL_HIGHLIGHT_LATENCY, tl_finder_score_delay(finder, worst->latency, worst->norm.high),
        worst->has_own_norm ? _("%s waited %s for a CPU after it was woken, against a median of about %s.")
                            : _("%s waited %s for a CPU after it was woken, against a median of about %s "
                                "for all threads."),
        tl_say_thread(finder, trace_id, worst->thread), tl_say_duration(finder, worst->latency),
        tl_say_rough_duration(finder, worst->norm.median));
    explain(finder, worst, found);
    tl_finder_place(finder, found, &worst->part, worst->wakeup->time, worst->wakeup->running);
    /* The state may begin a little after the wake-up, if the thread was still leaving its CPU. */
    TlInterval state;
    if (found->has_track && tl_lane_seek(worst->thread->states, worst->wakeup->running, &state)) {
        found->place.kind = TL_PLACE_STATE;
        found->place.begin = tl_time_add(found->begin, tl_time_subtract(state.begin, worst->wakeup->time));
    }
    return found;
}

/* Whether it may have run unseen meanwhile, on a CPU that was not being recorded just then. */
static bool is_doubtful(const TlCpuLoad *load, const TlWakeup *wakeup)
{
    if (load->is_empty || !load->is_of_cpus)
        return false;
    return tl_cpu_load_mean(load, &load->unknown, wakeup->time, wakeup->running) >
           tl_cpu_load_mean(load, &load->unknown, load->begin, load->end) + 0.5;
}

typedef struct {
    _Alignas(64) TlSpread spread;
} Latencies;

typedef struct {
    const TlFinder *finder;
    uint32_t trace_id;
    uint64_t n_wakeups;
    Worst *threads;
    Latencies all[TL_MAX_WORKERS];
} Measuring;

static void measure_thread(size_t position, unsigned worker, void *data)
{
    Measuring *measuring = data;
    const TlAnalysedTrace *analysed = measuring->finder->traces[measuring->trace_id].analysed;
    const TlSchedThread *thread = &analysed->sched->threads[position];
    Worst worst = {.thread = thread};
    if (thread->is_idle || tl_progress_is_cancelled(measuring->finder->progress) ||
        !tl_finder_thread(measuring->finder, measuring->trace_id, position, &worst.part))
        return;
    g_auto(TlSpread) own = {0};
    for (size_t i = tl_sched_wakeups_before(thread, worst.part.from); i < thread->n_wakeups; i++) {
        const TlWakeup *wakeup = tl_sched_wakeup(thread, i);
        int64_t latency = tl_interval_length(wakeup->time, wakeup->running);
        if (wakeup->running > worst.part.to)
            break;
        if (wakeup->time < worst.part.from)
            continue;
        tl_spread_add(&own, latency);
        if (latency > worst.latency && !is_doubtful(analysed->load, wakeup)) {
            worst.latency = latency;
            worst.wakeup = wakeup;
        }
    }
    worst.has_own_norm = own.count >= LEAST_OWN_WAKEUPS;
    if (worst.has_own_norm)
        worst.norm = tl_spread_norm(&own, measuring->n_wakeups);
    tl_spread_add_all(&measuring->all[worker].spread, &own);
    measuring->threads[position] = worst;
}

static void search_trace(TlFinder *finder, uint32_t trace_id)
{
    const TlSched *sched = finder->traces[trace_id].analysed->sched;
    g_autofree Worst *threads = g_new0(Worst, sched->n_threads + 1);
    Measuring measuring = {finder, trace_id, .threads = threads};
    for (size_t i = 0; i < sched->n_threads; i++)
        measuring.n_wakeups += sched->threads[i].n_wakeups;
    tl_parallel_for(measuring.n_wakeups > 0 ? sched->n_threads : 0, measure_thread, &measuring);
    g_auto(TlSpread) all = {0};
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++) {
        tl_spread_add_all(&all, &measuring.all[worker].spread);
        tl_spread_clear(&measuring.all[worker].spread);
    }
    TlNorm common = tl_spread_norm(&all, measuring.n_wakeups);
    const Worst *longest = NULL;
    for (Worst *worst = threads; worst < threads + sched->n_threads; worst++) {
        if (!worst->wakeup || !tl_finder_delay_matters(finder, worst->latency))
            continue;
        worst->norm = worst->has_own_norm ? worst->norm : common;
        if ((double)worst->latency > worst->norm.limit)
            report(finder, worst);
        longest = !longest || worst->latency > longest->latency ? worst : longest;
    }
    if (longest && (double)longest->latency <= longest->norm.limit && longest->latency >= NOTABLE_LATENCY &&
        (double)longest->latency >= NOTABLE_FACTOR * longest->norm.median)
        report(finder, longest)->stands_out = longest->latency >= GRAVE_LATENCY &&
                                              (double)longest->latency >= GRAVE_FACTOR * longest->norm.median;
}

void tl_find_latencies(TlFinder *finder)
{
    for (uint32_t trace_id = 0; trace_id < finder->n_traces; trace_id++) {
        if (finder->traces[trace_id].aligned->trace->timed)
            search_trace(finder, trace_id);
    }
}
