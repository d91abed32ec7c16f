#include "support/synthetic.h"

#include "base/parallel.h"
#include "model/load/series.h"
#include "model/merge.h"

#include <check.h>

typedef struct {
    TlInput input; /* first, so that the loader finds the rest */
    const TlSynthetic *synthetic;
    TlLoad *load;
    size_t events_per_job;
    TlSynthetic before; /* what earlier snapshots have reported */
} Request;

typedef struct {
    TlLoadOptions options;
    Request request;
} Step;

typedef struct {
    void (*amend)(TlEvent *event, const TlSyntheticEvent *own, TlDecodeParts parts);
    TlSyntheticMeaning *meanings; /* or NULL */
    void (*describe)(const char *name, TlMeaning *meaning);
    TlSyntheticEvent events[];
} Source;

static Source *new_source(const TlSynthetic *synthetic)
{
    Source *source = g_malloc(sizeof(Source) + synthetic->n_events * sizeof(TlSyntheticEvent));
    source->amend = synthetic->amend;
    source->describe = synthetic->describe;
    source->meanings = g_memdup2(synthetic->meanings, synthetic->n_events * sizeof(TlSyntheticMeaning));
    for (size_t i = 0; i < synthetic->n_events; i++)
        source->events[i] = synthetic->events[i];
    return source;
}

static void free_source(void *data)
{
    g_free(((Source *)data)->meanings);
    g_free(data);
}

static const TlSyntheticMeaning *meaning_of(const Source *source, TlEntry entry)
{
    return &source->meanings[entry.locator / TL_SYNTHETIC_STRIDE];
}

/* A type has what any of its events has. */
static void describe(void *data, const TlTrace *trace, TlMeaning *meanings)
{
    const Source *source = data;
    for (size_t type = 0; source->describe && type < trace->n_types; type++)
        source->describe(trace->types[type].name, &meanings[type]);
    for (size_t track = 0; source->meanings && track < trace->grouping->n_tracks; track++) {
        TlCursor cursor = tl_index_cursor(trace->grouping->index, track, 0);
        for (TlEntry entry;
             tl_cursor_next(&cursor, &entry) && trace->types[entry.type].kind != TL_KIND_LOSS;) {
            const TlSyntheticMeaning *own = meaning_of(source, entry);
            TlMeaning *meaning = &meanings[entry.type];
            bool by_id = own->span.phase >= TL_PHASE_ID_BEGIN;
            meaning->has_spans |= own->span.phase != TL_PHASE_NONE && !by_id;
            meaning->has_id_spans |= by_id;
            meaning->has_counters |= own->n_counters > 0;
            meaning->has_flows |= own->n_flows > 0;
            meaning->sched.role = own->sched_role;
        }
    }
}

static void read_span(void *source, void *scratch G_GNUC_UNUSED, TlEntry entry,
                      const TlMeaning *meaning G_GNUC_UNUSED, TlSpanEvent *event)
{
    *event = meaning_of(source, entry)->span;
}

static bool read_counter(void *source, void *scratch G_GNUC_UNUSED, TlEntry entry,
                         const TlMeaning *meaning G_GNUC_UNUSED, size_t number, TlCounterValue *value)
{
    const TlSyntheticMeaning *own = meaning_of(source, entry);
    if (number < own->n_counters)
        *value = own->counters[number];
    return number < own->n_counters;
}

static size_t read_flows(void *source, void *scratch G_GNUC_UNUSED, TlEntry entry,
                         const TlMeaning *meaning G_GNUC_UNUSED, TlFlowPoint points[TL_MAX_FLOW_POINTS])
{
    const TlSyntheticMeaning *own = meaning_of(source, entry);
    memcpy(points, own->flows, sizeof own->flows);
    return own->n_flows;
}

static void read_sched(void *source, void *scratch G_GNUC_UNUSED, TlEntry entry,
                       const TlMeaning *meaning G_GNUC_UNUSED, TlSchedEvent *event)
{
    *event = meaning_of(source, entry)->sched;
}

static bool read_number(void *source, void *scratch G_GNUC_UNUSED, TlEntry entry,
                        const TlMeaning *meaning G_GNUC_UNUSED, uint64_t *number)
{
    int64_t value = ((const Source *)source)->events[entry.locator / TL_SYNTHETIC_STRIDE].value;
    *number = (uint64_t)value;
    return value >= 0;
}

static void name_number(void *source G_GNUC_UNUSED, TlDecoder *decoder G_GNUC_UNUSED,
                        TlEntry entry G_GNUC_UNUSED, const TlMeaning *meaning G_GNUC_UNUSED, uint64_t number,
                        GString *name)
{
    g_string_append_printf(name, "%" G_GUINT64_FORMAT, number);
}

static void decode(void *data, void *scratch G_GNUC_UNUSED, TlEvent *event, TlDecodeParts parts)
{
    const Source *source = data;
    const TlSyntheticEvent *own = &source->events[event->entry.locator / TL_SYNTHETIC_STRIDE];
    event->cpu = own->cpu;
    if (tl_track_key_kind(own->key) == TL_TRACK_THREAD)
        event->tid = (int32_t)tl_track_key_id(own->key);
    event->fields = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, 1);
    tl_value_add(&event->fields, tl_value_int("value", own->value));
    tl_value_append_members(event->label, &event->fields, SIZE_MAX);
    if (source->amend)
        source->amend(event, own, parts);
}

static void label_track(void *source G_GNUC_UNUSED, uint64_t id, GString *label)
{
    g_string_append_printf(label, "track %" G_GUINT64_FORMAT, id);
}

static void index_job(size_t job, unsigned worker, void *data)
{
    const Request *request = data;
    const TlSynthetic *synthetic = request->synthetic;
    TlIndexWriter *writer = tl_index_builder_begin_job(tl_load_builder(request->load), worker);
    size_t first = request->before.n_events + job * request->events_per_job;
    for (size_t i = first; i < MIN(first + request->events_per_job, synthetic->n_events); i++) {
        const TlSyntheticEvent *event = &synthetic->events[i];
        TlKind kind = g_strcmp0(event->name, synthetic->meta_name) == 0 ? TL_KIND_META : TL_KIND_EVENT;
        uint16_t type = tl_load_add_type(
            request->load,
            &(TlEventType){.name = event->name, .kind = kind, .sampling = synthetic->sampling});
        uint64_t locator = i * TL_SYNTHETIC_STRIDE;
        tl_index_writer_add(writer, event->key, synthetic->untimed ? (int64_t)locator : event->time, type,
                            locator);
        const TlSpanEvent *span = synthetic->meanings ? &synthetic->meanings[i].span : NULL;
        if (span && span->phase == TL_PHASE_COMPLETE)
            tl_load_extend_to(request->load, tl_time_add(event->time, span->duration));
    }
}

static bool load_synthetic(TlLoad *load, const TlInput *input, GError **error G_GNUC_UNUSED)
{
    static const TlMeaningClass meaning_class = {.describe = describe,
                                                 .read_sched = read_sched,
                                                 .read_number = read_number,
                                                 .name_number = name_number,
                                                 .read_span = read_span,
                                                 .read_counter = read_counter,
                                                 .read_flows = read_flows};
    static const TlSourceClass source_class = {
        .decode = decode, .free = free_source, .label_track = label_track, .meaning = &meaning_class};
    Request request = *(const Request *)input;
    const TlSynthetic *synthetic = request.synthetic;
    tl_load_set_source(load, "synthetic", &source_class, new_source(synthetic));
    tl_load_set_has_cpus(load);
    if (synthetic->untimed)
        tl_load_set_untimed(load);
    if (input->file && tl_load_from_cache(load, synthetic->n_events * TL_SYNTHETIC_STRIDE))
        return true;
    for (size_t i = request.before.n_changes; i < synthetic->n_changes; i++)
        tl_threads_add_change(tl_load_threads(load), &synthetic->changes[i]);
    for (size_t i = request.before.n_losses; i < synthetic->n_losses; i++)
        tl_load_add_loss(load, &synthetic->losses[i]);

    request.load = load;
    request.events_per_job = synthetic->events_per_job ? synthetic->events_per_job : synthetic->n_events + 1;
    tl_parallel_for(synthetic->n_events / request.events_per_job + 1, index_job, &request);
    return true;
}

TlTrace *tl_synthetic_trace(const TlSynthetic *synthetic)
{
    Request request = {.input.path = "synthetic", .synthetic = synthetic};
    TlTrace *trace = tl_load_trace(&(TlFormat){.load = load_synthetic}, &request.input, NULL, NULL);
    ck_assert_ptr_nonnull(trace);
    return trace;
}

TlTrace *tl_synthetic_cached_trace(const TlSynthetic *synthetic, TlMappedFile *file)
{
    static const TlFormat format = {.load = load_synthetic};
    Request request = {.input = {.path = tl_mapped_file_name(file),
                                 .file = file,
                                 .stored = file,
                                 .options = &(TlLoadOptions){0}},
                       .synthetic = synthetic};
    TlTrace *trace = tl_load_trace(&format, &request.input, NULL, NULL);
    ck_assert_ptr_nonnull(trace);
    return trace;
}

static void *start_following(void)
{
    return NULL;
}

static bool advance(void *follower G_GNUC_UNUSED, TlLoad *load, const TlInput *input,
                    bool is_last G_GNUC_UNUSED, GError **error)
{
    /* The series hands over a copy of the input, so the request is found through its options. */
    const Step *step = (const Step *)input->options;
    return load_synthetic(load, &step->request.input, error);
}

static size_t share_of(size_t total, size_t part, size_t whole)
{
    return whole > 0 ? (total * part + whole - 1) / whole : total;
}

void tl_synthetic_follow(const TlSynthetic *synthetic, uint32_t seed, int64_t keep, TlSyntheticStepFunc visit,
                         void *data)
{
    static const TlFollowClass follow = {.start = start_following, .free = g_free, .advance = advance};
    static const TlFormat format = {.follow = &follow};
    g_autoptr(TlSeries) series = tl_series_new(&format);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(TlTrace) earlier = NULL;
    TlSynthetic so_far = *synthetic;
    Step step = {.request = {.input.path = "synthetic", .synthetic = &so_far}};
    for (bool is_last = false; !is_last; step.request.before = so_far) {
        int most = g_rand_boolean(random) ? 5 : (int)(synthetic->n_events / 5) + 2;
        so_far.n_events = step.request.before.n_events + (size_t)g_rand_int_range(random, 1, most);
        so_far.n_events = MIN(so_far.n_events, synthetic->n_events);
        so_far.n_changes = share_of(synthetic->n_changes, so_far.n_events, synthetic->n_events);
        so_far.n_losses = share_of(synthetic->n_losses, so_far.n_events, synthetic->n_events);
        is_last = so_far.n_events == synthetic->n_events;
        TlInput input = {.path = "synthetic", .options = &step.options};
        TlTrace *snapshot = tl_series_advance(series, &input, is_last, NULL, NULL);
        ck_assert_ptr_nonnull(snapshot);
        if (keep > 0 && !is_last && snapshot->end - snapshot->begin > 2 * keep)
            tl_series_drop(series, snapshot->end - keep);
        visit(snapshot, earlier, &so_far, data);
        g_clear_pointer(&earlier, tl_trace_unref);
        earlier = snapshot;
    }
}

TlTimeline *tl_synthetic_timeline(const TlSynthetic *synthetic)
{
    g_autoptr(TlTrace) trace = tl_synthetic_trace(synthetic);
    return tl_timeline_new(&(TlAlignedTrace){trace, trace->grouping, trace->grouping->index, .shift = 0}, 1);
}

static int64_t random_gap(GRand *random, unsigned style)
{
    switch (style) {
    case 0:
        return g_rand_int_range(random, 0, 2);
    case 1:
        return g_rand_int_range(random, 1, 2000);
    case 2:
        return g_rand_int_range(random, 0, 60) == 0 ? g_rand_int_range(random, 0, 5000000) : 20;
    default:
        return (int64_t)g_rand_int(random) << g_rand_int_range(random, 0, 12);
    }
}

GArray *tl_synthetic_random_events(uint32_t seed, size_t count, unsigned n_tracks)
{
    static const char *const names[] = {"type 0", "type 1", "type 2", "type 3",
                                        "type 4", "type 5", "type 6", "type 7"};
    static const int64_t origins[] = {0, -1000000, INT64_C(1790000000123456789), INT64_MIN, INT64_C(1) << 40};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GArray *events = g_array_sized_new(FALSE, FALSE, sizeof(TlSyntheticEvent), (guint)count);
    int64_t time = origins[seed % G_N_ELEMENTS(origins)];
    for (size_t i = 0; i < count; i++) {
        time += random_gap(random, seed % 4);
        int track = g_rand_int_range(random, 0, g_rand_int_range(random, 0, (int)n_tracks) + 1);
        TlSyntheticEvent event = {time, tl_track_key(TL_TRACK_NAMED, (uint64_t)track),
                                  names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))],
                                  g_rand_int_range(random, -5, 100), g_rand_int_range(random, 0, 4)};
        g_array_append_val(events, event);
    }

    const size_t reaches[] = {0, 40, count};
    size_t reach = reaches[seed % G_N_ELEMENTS(reaches)];
    TlSyntheticEvent *all = (TlSyntheticEvent *)events->data;
    for (size_t i = 0; reach > 0 && i < count; i++) {
        size_t other = i + (size_t)g_rand_int_range(random, 0, (int)MIN(reach, count - i));
        TlSyntheticEvent swapped = all[i];
        all[i] = all[other];
        all[other] = swapped;
    }
    return events;
}

TlTimeline *tl_synthetic_random_timeline(uint32_t seed, size_t count, unsigned n_tracks)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)tl_trace_unref);
    TlAlignedTrace aligned_traces[3];
    for (uint32_t i = 0; i <= seed / 4 % G_N_ELEMENTS(aligned_traces); i++) {
        g_autoptr(GArray) events = tl_synthetic_random_events(seed + 20 * i, count, n_tracks);
        TlTrace *trace = tl_synthetic_trace(&(TlSynthetic){(TlSyntheticEvent *)events->data, count,
                                                           .events_per_job = 700, .meta_name = "type 7"});
        g_ptr_array_add(traces, trace);
        aligned_traces[i] =
            (TlAlignedTrace){trace, trace->grouping, trace->grouping->index, .shift = (int64_t)i * 3};
    }
    return tl_timeline_new(aligned_traces, traces->len);
}

GArray *tl_synthetic_records(TlTimeline *timeline, int64_t from, int64_t to)
{
    GArray *records = g_array_new(FALSE, FALSE, sizeof(TlEventRef));
    g_autoptr(TlMerge) merge = tl_merge_new(timeline, from, to);
    for (TlEventRef record; tl_merge_read(merge, &record, 1);)
        g_array_append_val(records, record);
    return records;
}

void tl_synthetic_assert_same(const TlEventRef *found, const TlEventRef *expected, size_t count)
{
    size_t same = 0;
    while (same < count && found[same].entry.locator == expected[same].entry.locator &&
           found[same].entry.time == expected[same].entry.time &&
           found[same].trace_id == expected[same].trace_id && found[same].track == expected[same].track)
        same++;
    ck_assert_uint_eq(same, count);
}
