/* Threads that were woken and then had to wait long for a CPU. */
#include "analysis/highlights/finder.h"
#include "analysis/highlights/spread.h"
#include "analysis/lanes/builder.h"
#include "analysis/sched/mark.h"
#include "base/parallel.h"

/* A thread with fewer wake-ups is held against those of all threads. */
#define LEAST_OWN_WAKEUPS 30
/* On a crowded machine no wait is an outlier. The worst of all is still worth a mention from this length and
 * this many times the median on, and stands out from the second pair on. */
#define NOTABLE_LATENCY TL_NS_PER_MS
#define NOTABLE_FACTOR 10
#define GRAVE_LATENCY (10 * TL_NS_PER_MS)
#define GRAVE_FACTOR 100
/* The longest wait of a thread may be doubtful, so a few more are kept. */
#define N_LONGEST 4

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
    size_t number;
    int64_t latency; /* 0 for none */
} Wait;

/* A thread's wake-ups up to a mark. A seal has a GArray of these for each trace, by thread. */
typedef struct {
    TlSchedMark mark;
    TlSpread spread;
    Wait longest[N_LONGEST]; /* the longest first, and of equal ones the earliest */
} Waits;

static void clear_waits(void *waits)
{
    tl_spread_clear(&((Waits *)waits)->spread);
}

static Waits copy_waits(const Waits *waits)
{
    Waits copy = *waits;
    copy.spread = tl_spread_copy(&waits->spread);
    return copy;
}

/* -1 if it is not all in the range. */
static inline int64_t latency_in(const TlTrackPart *part, const TlWakeup *wakeup)
{
    return wakeup->time < part->from || wakeup->running > part->to
               ? -1
               : tl_interval_length(wakeup->time, wakeup->running);
}

static size_t count_wakeups_in(const TlSchedThread *thread, const TlTrackPart *part)
{
    return part->to == INT64_MAX ? thread->n_wakeups : tl_sched_wakeups_before(thread, part->to + 1);
}

/* Adds those from its mark up to number `end`. */
static void add_waits(Waits *waits, const TlSchedThread *thread, const TlTrackPart *part, size_t end)
{
    size_t first = tl_sched_wakeups_before(thread, part->from);
    size_t n_in_range = count_wakeups_in(thread, part);
    for (size_t i = MAX(first, waits->mark.n_wakeups); i < MIN(end, n_in_range); i++) {
        int64_t latency = latency_in(part, tl_sched_wakeup(thread, i));
        if (latency < 0)
            continue;
        tl_spread_add(&waits->spread, latency);
        if (latency <= waits->longest[N_LONGEST - 1].latency)
            continue;
        size_t at = N_LONGEST - 1;
        for (; at > 0 && latency > waits->longest[at - 1].latency; at--)
            waits->longest[at] = waits->longest[at - 1];
        waits->longest[at] = (Wait){i, latency};
    }
}

static void offer(Worst *worst, const TlCpuLoad *load, size_t number)
{
    const TlWakeup *wakeup = tl_sched_wakeup(worst->thread, number);
    int64_t latency = latency_in(&worst->part, wakeup);
    if (latency > worst->latency && !is_doubtful(load, wakeup)) {
        worst->latency = latency;
        worst->wakeup = wakeup;
    }
}

static void choose_worst(Worst *worst, const TlCpuLoad *load, const Waits *waits)
{
    for (size_t i = 0; i < N_LONGEST && waits->longest[i].latency > 0; i++)
        offer(worst, load, waits->longest[i].number);
    if (worst->wakeup || waits->longest[N_LONGEST - 1].latency == 0)
        return;
    size_t end = count_wakeups_in(worst->thread, &worst->part);
    for (size_t i = tl_sched_wakeups_before(worst->thread, worst->part.from); i < end; i++)
        offer(worst, load, i);
}

typedef struct {
    const TlFinder *finder;
    uint32_t trace_id;
    const TlSealing *sealing;
    GArray *sealed; /* or NULL */
    uint64_t n_wakeups;
    Worst *threads;
    Latencies all[TL_MAX_WORKERS];
} Measuring;

static const Waits *seal_waits(const Measuring *measuring, size_t position, const Worst *worst)
{
    const GPtrArray *traces = measuring->sealing->earlier;
    const GArray *earlier = traces ? traces->pdata[measuring->trace_id] : NULL;
    Waits *waits = &g_array_index(measuring->sealed, Waits, position);
    if (earlier && position < earlier->len &&
        tl_sched_mark_holds(&g_array_index(earlier, Waits, position).mark, worst->thread))
        *waits = copy_waits(&g_array_index(earlier, Waits, position));
    int64_t shift = measuring->finder->traces[measuring->trace_id].aligned->shift;
    TlSchedMark mark =
        tl_sched_mark(worst->thread, tl_time_subtract(measuring->sealing->newly.until, shift), &waits->mark);
    add_waits(waits, worst->thread, &worst->part, mark.n_wakeups);
    waits->mark = mark;
    return waits;
}

static void measure_thread(size_t position, unsigned worker, void *data)
{
    Measuring *measuring = data;
    const TlAnalysedTrace *analysed = measuring->finder->traces[measuring->trace_id].analysed;
    const TlSchedThread *thread = &analysed->sched->threads[position];
    Worst worst = {.thread = thread};
    if (thread->is_idle || thread->n_wakeups == 0 || tl_progress_is_cancelled(measuring->finder->progress) ||
        !tl_finder_thread(measuring->finder, measuring->trace_id, position, &worst.part))
        return;
    Waits waits = measuring->sealed ? copy_waits(seal_waits(measuring, position, &worst)) : (Waits){0};
    add_waits(&waits, thread, &worst.part, thread->n_wakeups);
    choose_worst(&worst, analysed->load, &waits);
    g_auto(TlSpread) own = waits.spread;
    worst.has_own_norm = own.count >= LEAST_OWN_WAKEUPS;
    if (worst.has_own_norm)
        worst.norm = tl_spread_norm(&own, measuring->n_wakeups);
    tl_spread_add_all(&measuring->all[worker].spread, &own);
    measuring->threads[position] = worst;
}

static void search_trace(TlFinder *finder, uint32_t trace_id, const TlSealing *sealing, GArray *sealed)
{
    const TlSched *sched = finder->traces[trace_id].analysed->sched;
    g_autofree Worst *threads = g_new0(Worst, sched->n_threads + 1);
    Measuring measuring = {finder, trace_id, sealing, sealed, .threads = threads};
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

static GPtrArray *new_sealed(const TlFinder *finder)
{
    GPtrArray *sealed = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (uint32_t trace_id = 0; trace_id < finder->n_traces; trace_id++) {
        GArray *threads = g_array_new(FALSE, TRUE, sizeof(Waits));
        g_array_set_clear_func(threads, clear_waits);
        g_ptr_array_add(
            sealed, g_array_set_size(threads, (guint)finder->traces[trace_id].analysed->sched->n_threads));
    }
    return sealed;
}

void tl_find_latencies(TlFinder *finder)
{
    g_auto(TlSealing) sealing;
    GPtrArray *sealed =
        tl_sealing_begin(&sealing, finder->growth, "latencies", 0, finder->scope) ? new_sealed(finder) : NULL;
    if (sealed)
        tl_sealing_keep(&sealing, sealed, (GDestroyNotify)g_ptr_array_unref);
    for (uint32_t trace_id = 0; trace_id < finder->n_traces; trace_id++) {
        if (finder->traces[trace_id].aligned->trace->timed)
            search_trace(finder, trace_id, &sealing, sealed ? sealed->pdata[trace_id] : NULL);
    }
}
