#include "analysis/stats/span-samples.h"

#include "analysis/id-map.h"
#include "analysis/spans/compare.h"
#include "analysis/spans/walk.h"
#include "analysis/stats/sorted-runs.h"
#include "base/units.h"

/* A trend needs this many spans, and a slope of this many standard errors. Student's t says that chance
 * then gives one in less than 1% of cases. */
#define TREND_LEAST_SPANS 10
#define TREND_LEAST_T 3.4

/* Without a split, a span's label leads to its sample sooner than its name does. */
typedef struct {
    _Alignas(64) GPtrArray *samples; /* NULL for a name that is not wanted */
    TlIdMap positions;               /* by trace and label, plus 1 */
} Shortcuts;

typedef struct {
    TlGroups *samples;
    TlSpans *const *spans;
    const char *only;
    Shortcuts shortcuts[TL_MAX_WORKERS];
} Collection;

static void clear_sample(TlGroup *group)
{
    TlSpanSample *sample = (TlSpanSample *)group;
    g_array_unref(sample->durations);
    g_clear_pointer(&sample->sealed.runs, g_ptr_array_unref);
    g_clear_pointer(&sample->begins, g_array_unref);
}

static TlSpanExtreme extreme_of(const TlSpanVisit *visit)
{
    return (TlSpanExtreme){visit->duration, tl_place_of_span(visit)};
}

/* NULL if the span is not wanted. Only a split needs `events`. */
static TlSpanSample *find_sample(const Collection *collection, TlGroupWorker *worker,
                                 const TlSpanVisit *visit, const TlSpanEvents *events)
{
    TlGroup key = {.name = tl_spans_name(collection->spans[visit->trace_id], visit->span.interval.label)};
    if (collection->only && !g_str_equal(key.name, collection->only))
        return NULL;
    if (events)
        key.split = tl_datum_reader_of_span(worker->split, visit->trace_id, visit->span.track, events);
    TlSpanSample *sample = (TlSpanSample *)tl_groups_find(collection->samples, worker, &key);
    if (!sample->durations) {
        sample->durations = g_array_new(FALSE, FALSE, sizeof(int64_t));
        sample->begins = collection->only ? g_array_new(FALSE, FALSE, sizeof(int64_t)) : NULL;
        sample->fastest = sample->slowest = extreme_of(visit);
        sample->origin = visit->begin;
    }
    return sample;
}

static TlSpanSample *recall_sample(Collection *collection, unsigned worker, const TlSpanVisit *visit)
{
    Shortcuts *shortcuts = &collection->shortcuts[worker];
    uint32_t *position =
        tl_id_map_at(&shortcuts->positions, (uint64_t)visit->trace_id << 32 | visit->span.interval.label);
    if (*position == 0) {
        if (!shortcuts->samples)
            shortcuts->samples = g_ptr_array_new();
        g_ptr_array_add(shortcuts->samples,
                        find_sample(collection, &collection->samples->workers[worker], visit, NULL));
        *position = shortcuts->samples->len;
    }
    return shortcuts->samples->pdata[*position - 1];
}

/* Of equal ones, the first counts. */
static bool is_slower(int64_t duration, int64_t begin, const TlSpanExtreme *than)
{
    return duration > than->duration || (duration == than->duration && begin < than->place.begin);
}

static bool is_faster(int64_t duration, int64_t begin, const TlSpanExtreme *than)
{
    return duration < than->duration || (duration == than->duration && begin < than->place.begin);
}

static void add_span(TlSpanSample *sample, const TlSpanVisit *visit)
{
    g_array_append_vals(sample->durations, &visit->duration, 1);
    if (sample->begins)
        g_array_append_vals(sample->begins, &visit->begin, 1);
    sample->total = tl_time_add(sample->total, visit->inside);
    sample->n_cut += visit->is_cut;
    sample->self = tl_time_add(sample->self, visit->self);
    if (is_faster(visit->duration, visit->begin, &sample->fastest))
        sample->fastest = extreme_of(visit);
    if (is_slower(visit->duration, visit->begin, &sample->slowest))
        sample->slowest = extreme_of(visit);
    double time = (double)tl_time_subtract(visit->begin, sample->origin);
    sample->sum_t += time;
    sample->sum_tt += time * time;
    sample->sum_d += (double)visit->duration;
    sample->sum_td += time * (double)visit->duration;
}

static void collect_span(const TlSpanVisit *visit, unsigned worker, void *data)
{
    Collection *collection = data;
    if (collection->samples->is_full)
        return;
    TlGroupWorker *own = tl_groups_worker(collection->samples, worker);
    TlSpanEvents events = {0};
    if (own->split || own->per)
        events = tl_spans_events(collection->spans[visit->trace_id], &visit->span);
    TlSpanSample *sample =
        own->split ? find_sample(collection, own, visit, &events) : recall_sample(collection, worker, visit);
    if (!sample)
        return;
    add_span(sample, visit);
    if (own->per) {
        TlDatum number = tl_datum_reader_of_span(own->per, visit->trace_id, visit->span.track, &events);
        TlPlace place = tl_place_of_span(visit);
        tl_group_add_number(&sample->group, &number, visit->duration, &place);
    }
}

static void merge_sample(TlGroup *sum_group, const TlGroup *part_group)
{
    TlSpanSample *sum = (TlSpanSample *)sum_group;
    const TlSpanSample *part = (const TlSpanSample *)part_group;
    double count = (double)tl_span_sample_count(part);
    double shift = (double)tl_time_subtract(part->origin, sum->origin);
    sum->sum_tt += part->sum_tt + shift * (2 * part->sum_t + shift * count);
    sum->sum_t += part->sum_t + shift * count;
    sum->sum_td += part->sum_td + shift * part->sum_d;
    sum->sum_d += part->sum_d;
    g_array_append_vals(sum->durations, part->durations->data, part->durations->len);
    if (sum->begins)
        g_array_append_vals(sum->begins, part->begins->data, part->begins->len);
    sum->total = tl_time_add(sum->total, part->total);
    sum->n_cut += part->n_cut;
    sum->self = tl_time_add(sum->self, part->self);
    if (is_faster(part->fastest.duration, part->fastest.place.begin, &sum->fastest))
        sum->fastest = part->fastest;
    if (is_slower(part->slowest.duration, part->slowest.place.begin, &sum->slowest))
        sum->slowest = part->slowest;
}

/* Only these have sealed durations, and each name has one of them. */
static void add_sealed(TlGroups *samples, const TlSpanSample *sealed, const TlSealing *moving)
{
    TlSpanSample part = *sealed;
    if (moving) {
        tl_sealing_move(moving, &part.fastest.place);
        tl_sealing_move(moving, &part.slowest.place);
    }
    TlSpanSample *sample = (TlSpanSample *)tl_groups_find(samples, tl_groups_worker(samples, 0), &part.group);
    if (!sample->durations) {
        sample->durations = g_array_new(FALSE, FALSE, sizeof(int64_t));
        sample->fastest = part.fastest;
        sample->slowest = part.slowest;
        sample->origin = part.origin;
    }
    merge_sample(&sample->group, &part.group);
    sample->sealed = part.sealed;
    sample->sealed.runs = tl_sorted_runs_new();
    tl_sorted_runs_join(sample->sealed.runs, part.sealed.runs);
}

static bool collect(Collection *collection, const TlScope *scope, const TlSpanWalkOptions *options,
                    TlProgress *progress, GError **error)
{
    static const TlGroupClass class = {sizeof(TlSpanSample), merge_sample, clear_sample, .of_spans = true};
    collection->samples->class = &class;
    collection->samples->timeline = scope->timeline;
    bool done =
        tl_spans_walk_with(scope, collection->spans, options, collect_span, collection, progress, error);
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++) {
        g_clear_pointer(&collection->shortcuts[worker].samples, g_ptr_array_unref);
        tl_id_map_clear(&collection->shortcuts[worker].positions);
    }
    return done;
}

bool tl_span_samples_collect(TlGroups *samples, const TlScope *scope, TlSpans *const *spans, const char *only,
                             TlProgress *progress, GError **error)
{
    Collection collection = {.samples = samples, .spans = spans, .only = only};
    return collect(&collection, scope, &(TlSpanWalkOptions){0}, progress, error) &&
           tl_groups_merge(samples, progress, error);
}

/* Of the spans that end in a stretch, and of the `sealed` ones before it, which may be NULL. `moving` is NULL
 * if those are of this snapshot. */
static bool collect_after(TlGroups *samples, const TlScope *scope, TlSpans *const *spans, TlStretch stretch,
                          const TlGroups *sealed, const TlSealing *moving, TlProgress *progress,
                          GError **error)
{
    Collection collection = {.samples = samples, .spans = spans};
    if (!collect(&collection, scope, &(TlSpanWalkOptions){.ends = &stretch}, progress, error))
        return false;
    for (guint i = 0; sealed && i < sealed->merged->len; i++)
        add_sealed(samples, sealed->merged->pdata[i], moving);
    return tl_groups_merge(samples, progress, error);
}

/* The durations may add up to more than 64 bits. */
static TlWide sum_of(const TlSpanSample *sample)
{
    TlWide sum = sample->sealed.sum;
    for (guint i = 0; i < sample->durations->len; i++)
        sum += g_array_index(sample->durations, int64_t, i);
    return sum;
}

static void seal_sample(size_t job, unsigned worker G_GNUC_UNUSED, void *data)
{
    TlSpanSample *sample = ((GPtrArray *)data)->pdata[job];
    GPtrArray *runs = sample->sealed.runs ? sample->sealed.runs : tl_sorted_runs_new();
    sample->sealed = (TlSealedDurations){runs, tl_span_sample_count(sample), sum_of(sample),
                                         tl_span_sample_variation(sample)};
    tl_sorted_runs_add(runs, (const int64_t *)sample->durations->data, sample->durations->len);
    g_array_unref(sample->durations);
    sample->durations = g_array_new(FALSE, FALSE, sizeof(int64_t));
}

static void free_samples(void *samples)
{
    tl_groups_clear(samples);
    g_aligned_free(samples);
}

bool tl_span_samples_carry_on(TlGroups *samples, const TlScope *scope, TlSpans *const *spans,
                              TlSealing *sealing, TlProgress *progress, GError **error)
{
    tl_sealing_rest_on_spans(sealing, spans, NULL);
    TlGroups *sealed = g_aligned_alloc0(1, sizeof(TlGroups), _Alignof(TlGroups));
    tl_sealing_keep(sealing, sealed, free_samples);
    if (!collect_after(sealed, scope, spans, sealing->newly, sealing->earlier, sealing, progress, error))
        return false;
    tl_parallel_for(sealed->merged->len, seal_sample, sealed->merged);
    return collect_after(samples, scope, spans, sealing->rest, sealed, NULL, progress, error);
}

int64_t tl_span_sample_mean(const TlSpanSample *sample)
{
    return (int64_t)(sum_of(sample) / MAX(tl_span_sample_count(sample), 1));
}

static int64_t select_with_sealed(const TlSpanSample *sample, uint64_t rank)
{
    g_autoptr(GPtrArray) runs = tl_sorted_runs_new();
    tl_sorted_runs_add(runs, (const int64_t *)sample->durations->data, sample->durations->len);
    tl_sorted_runs_join(runs, sample->sealed.runs);
    return tl_sorted_runs_select(runs, rank, sample->fastest.duration, sample->slowest.duration);
}

/* It narrows the range of values down by counting, which takes a few passes at worst. */
int64_t tl_span_sample_percentile(const TlSpanSample *sample, unsigned percent)
{
    const unsigned bits = sample->durations->len < 2048 ? 5 : 12;
    const int64_t *values = (const int64_t *)sample->durations->data;
    uint64_t rank = (tl_span_sample_count(sample) * percent + 99) / 100;
    if (sample->sealed.runs)
        return select_with_sealed(sample, rank);
    uint64_t low = (uint64_t)sample->fastest.duration;
    uint32_t counts[1 << 12];
    for (uint64_t reach = (uint64_t)sample->slowest.duration - low; reach > 0;) {
        unsigned shift = (unsigned)MAX(64 - __builtin_clzll(reach) - (int)bits, 0);
        memset(counts, 0, sizeof *counts << bits);
        for (guint i = 0; i < sample->durations->len; i++) {
            if ((uint64_t)values[i] - low <= reach)
                counts[((uint64_t)values[i] - low) >> shift]++;
        }
        uint64_t bin = 0;
        for (; counts[bin] < rank; bin++)
            rank -= counts[bin];
        low += bin << shift;
        reach = (UINT64_C(1) << shift) - 1;
    }
    return (int64_t)low;
}

double tl_span_sample_variation(const TlSpanSample *sample)
{
    double mean = sample->sum_d / (double)tl_span_sample_count(sample);
    double sealed = (double)sample->sealed.count;
    double offset = sealed > 0 ? (double)sample->sealed.sum / sealed - mean : 0;
    double variation = sample->sealed.variation + sealed * offset * offset;
    for (guint i = 0; i < sample->durations->len; i++) {
        double distance = (double)g_array_index(sample->durations, int64_t, i) - mean;
        variation += distance * distance;
    }
    return variation;
}

bool tl_span_sample_slope(const TlSpanSample *sample, double *slope)
{
    double count = (double)tl_span_sample_count(sample);
    double spread = sample->sum_tt - sample->sum_t * sample->sum_t / count;
    if (count < TREND_LEAST_SPANS || spread <= 0)
        return false;
    *slope = 0;
    if (sample->fastest.duration == sample->slowest.duration)
        return true;
    *slope = (sample->sum_td - sample->sum_t * sample->sum_d / count) / spread;
    double explained = *slope * *slope * spread;
    return explained * (count - 2) >=
           TREND_LEAST_T * TREND_LEAST_T * (tl_span_sample_variation(sample) - explained);
}
