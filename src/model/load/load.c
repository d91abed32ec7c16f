#include "model/load/loader.h"

#include "base/units.h"
#include "model/cache/cache.h"
#include "model/grouping-build.h"
#include "model/index/runs.h"
#include "model/trace-private.h"

/* Side-band records lead up to the first event by no more than the recording lasts, within these bounds. */
#define LEAST_LEAD (100 * TL_NS_PER_MS)
#define MOST_LEAD TL_NS_PER_S

struct TlLoad {
    TlTracePrivate *trace;
    TlProgress *progress;
    TlIndexBuilder *builder;
    TlTraceCache *cache;
    bool is_cached;
    int64_t running_by;  /* INT64_MIN if every record is part of the recording */
    int64_t lasts_until; /* the latest end of a complete span, or INT64_MIN */
    GMutex lock;
    GHashTable *type_numbers[TL_KIND_LOSS + 1]; /* by name */
};

void tl_load_set_source(TlLoad *load, const char *format_name, const TlSourceClass *source_class,
                        void *source)
{
    load->trace->public.format_name = format_name;
    load->trace->source_class = source_class;
    load->trace->source = source;
}

void tl_load_watch_file(TlLoad *load, TlMappedFile *file)
{
    g_mutex_lock(&load->lock);
    g_ptr_array_add(load->trace->files, tl_mapped_file_ref(file));
    g_mutex_unlock(&load->lock);
}

uint64_t tl_load_limit(const TlLoad *load, uint64_t total)
{
    double share = load->trace->public.share;
    return share < 1 ? (uint64_t)((double)total * share) : total;
}

void tl_load_depend_on(TlLoad *load, uint64_t name, TlBytes content)
{
    tl_cache_depend_on(load->cache, name, content);
}

bool tl_load_from_cache(TlLoad *load, uint64_t n_locators)
{
    load->trace->n_locators = MIN(n_locators, TL_FIRST_LOSS_LOCATOR);
    load->is_cached = tl_cache_read(load->cache, load->trace, tl_index_builder_slots(load->builder));
    return load->is_cached;
}

TlProgress *tl_load_progress(TlLoad *load)
{
    return load->progress;
}

TlReport *tl_load_report(TlLoad *load)
{
    return load->trace->report;
}

TlThreads *tl_load_threads(TlLoad *load)
{
    return load->trace->threads;
}

TlIndexBuilder *tl_load_builder(TlLoad *load)
{
    return load->builder;
}

uint16_t tl_load_add_type(TlLoad *load, const TlEventType *type)
{
    GArray *types = load->trace->types;
    GHashTable *numbers = load->type_numbers[type->kind];
    TlEventType copy = *type;
    void *number = NULL;
    g_mutex_lock(&load->lock);
    if (types->len >= TL_MAX_NAMED_TYPES && copy.kind != TL_KIND_LOSS &&
        !g_hash_table_contains(numbers, copy.name))
        copy.name = "(further types)";
    if (!g_hash_table_lookup_extended(numbers, copy.name, NULL, &number)) {
        number = GUINT_TO_POINTER(types->len);
        copy.name = tl_arena_strdup(&load->trace->texts, copy.name);
        if (copy.former_name)
            copy.former_name = tl_arena_strdup(&load->trace->texts, copy.former_name);
        g_array_append_val(types, copy);
        g_hash_table_insert(numbers, (char *)copy.name, number);
    }
    g_mutex_unlock(&load->lock);
    return (uint16_t)GPOINTER_TO_UINT(number);
}

void tl_load_set_sampling(TlLoad *load, uint16_t type, TlSampling sampling)
{
    g_mutex_lock(&load->lock);
    g_array_index(load->trace->types, TlEventType, type).sampling = sampling;
    g_mutex_unlock(&load->lock);
}

void tl_load_add_loss(TlLoad *load, const TlLoss *loss)
{
    GArray *losses = load->trace->losses;
    g_mutex_lock(&load->lock);
    if (losses->len < TL_MAX_LOSSES) {
        g_array_append_vals(losses, loss, 1);
    } else {
        g_array_index(losses, TlLoss, losses->len - 1).events += loss->events;
        g_array_index(losses, TlLoss, losses->len - 1).packets += loss->packets;
    }
    g_mutex_unlock(&load->lock);
}

void tl_load_add_blind_spot(TlLoad *load, const TlBlindSpot *spot)
{
    g_mutex_lock(&load->lock);
    g_array_append_vals(load->trace->blind_spots, spot, 1);
    g_mutex_unlock(&load->lock);
}

void tl_load_set_untimed(TlLoad *load)
{
    load->trace->public.timed = load->trace->public.written.timed = false;
}

void tl_load_add_retiming(TlLoad *load, const TlRetiming *retiming)
{
    g_mutex_lock(&load->lock);
    g_array_append_vals(load->trace->retimings, retiming, 1);
    g_mutex_unlock(&load->lock);
}

void tl_load_set_written_untimed(TlLoad *load)
{
    load->trace->public.written.timed = false;
}

void tl_load_set_running_by(TlLoad *load, int64_t time)
{
    load->running_by = time;
}

void tl_load_extend_to(TlLoad *load, int64_t time)
{
    g_mutex_lock(&load->lock);
    load->lasts_until = MAX(load->lasts_until, time);
    g_mutex_unlock(&load->lock);
}

void tl_load_set_has_cpus(TlLoad *load)
{
    load->trace->public.has_cpus = true;
}

void tl_load_set_wall_clock(TlLoad *load, int64_t offset)
{
    load->trace->public.has_wall_clock = true;
    load->trace->public.wall_clock_offset = offset;
}

void tl_load_set_title(TlLoad *load, const char *title)
{
    g_mutex_lock(&load->lock);
    load->trace->public.title = tl_arena_strdup(&load->trace->texts, title);
    g_mutex_unlock(&load->lock);
}

void tl_load_set_system_clock(TlLoad *load, const TlSystemClock *clock)
{
    TlSystemClock *copy = &load->trace->public.system_clock;
    g_mutex_lock(&load->lock);
    *copy = *clock;
    copy->host = clock->host ? tl_arena_strdup(&load->trace->texts, clock->host) : NULL;
    copy->boot_id = clock->boot_id ? tl_arena_strdup(&load->trace->texts, clock->boot_id) : NULL;
    g_mutex_unlock(&load->lock);
}

static int compare_losses(const void *left_data, const void *right_data)
{
    const TlLoss *left = left_data;
    const TlLoss *right = right_data;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left->cpu > right->cpu) - (left->cpu < right->cpu);
}

static void index_losses(TlLoad *load)
{
    GArray *losses = load->trace->losses;
    if (losses->len == 0)
        return;
    g_array_sort(losses, compare_losses);
    uint16_t type = tl_load_add_type(load, &(TlEventType){.name = "lost", .kind = TL_KIND_LOSS});
    TlIndexWriter *writer = tl_index_builder_begin_job(load->builder, 0);
    for (guint i = 0; i < losses->len; i++) {
        tl_index_writer_add(writer, tl_track_key(TL_TRACK_LOSS, 0), g_array_index(losses, TlLoss, i).time,
                            type, TL_FIRST_LOSS_LOCATOR + i);
    }
}

/* Without times, a loss begins and ends at its record's ordinal. */
static void renumber_losses(TlTracePrivate *trace)
{
    for (guint i = 0; i < trace->losses->len; i++) {
        TlLoss *loss = &g_array_index(trace->losses, TlLoss, i);
        loss->time = loss->begin = loss->end = tl_index_get(trace->public.grouping->index, 0, i).time;
    }
}

/* Skips the side-band records that tell the state before the trace. False if there is nothing else. */
static bool find_first_time(const TlTrace *trace, size_t track, int64_t *time)
{
    TlCursor cursor = tl_index_cursor(trace->grouping->index, track, 0);
    for (TlEntry entry; tl_cursor_next(&cursor, &entry);) {
        *time = entry.time;
        if (entry.time != 0 || !trace->timed || trace->types[entry.type].kind == TL_KIND_EVENT)
            return true;
    }
    return false;
}

static void sum_up_tracks(TlTrace *trace)
{
    const TlIndex *index = trace->grouping->index;
    int64_t begin = INT64_MAX;
    int64_t end = INT64_MIN;
    for (size_t track = 0; track < trace->grouping->n_tracks; track++) {
        trace->n_events += tl_index_event_count(index, track);
        trace->has_threads |= tl_track_key_kind(trace->grouping->tracks[track].key) == TL_TRACK_THREAD;
        int64_t first = 0;
        if (find_first_time(trace, track, &first)) {
            int64_t last = tl_index_get(index, track, tl_index_count(index, track) - 1).time;
            begin = MIN(begin, first);
            end = MAX(end, last);
        }
    }
    if (begin <= end) {
        trace->begin = begin;
        trace->end = end;
    }
}

/* Side-band records aside, the time of the first record if that is before `limit`. */
static int64_t first_event_time(const TlTrace *trace, int64_t limit)
{
    for (size_t track = 0; track < trace->grouping->n_tracks; track++) {
        TlCursor cursor = tl_index_cursor(trace->grouping->index, track, 0);
        for (TlEntry entry; tl_cursor_next(&cursor, &entry) && entry.time < limit;) {
            if (trace->types[entry.type].kind != TL_KIND_META)
                limit = entry.time;
        }
    }
    return limit;
}

static void skip_early_side_band(TlTrace *trace, int64_t running_by)
{
    const TlIndex *index = trace->grouping->index;
    int64_t start = first_event_time(trace, running_by);
    int64_t lead = CLAMP(tl_time_subtract(trace->end, start), LEAST_LEAD, MOST_LEAD);
    int64_t earliest = tl_time_subtract(start, lead);
    if (start > trace->end || earliest <= trace->begin)
        return;
    trace->begin = start;
    for (size_t track = 0; track < trace->grouping->n_tracks; track++) {
        uint64_t rank = tl_index_rank(index, track, earliest);
        if (rank < tl_index_count(index, track))
            trace->begin = MIN(trace->begin, tl_index_get(index, track, rank).time);
    }
}

static int64_t earliest_as_written(const TlTracePrivate *trace)
{
    int64_t earliest = trace->public.begin;
    for (guint i = 0; i < trace->retimings->len; i++)
        earliest = MIN(earliest, g_array_index(trace->retimings, TlRetiming, i).written_begin);
    return trace->public.written.timed ? earliest : 0;
}

static bool build(TlLoad *load, GError **error)
{
    TlTracePrivate *inside = load->trace;
    TlTrace *trace = &inside->public;
    tl_progress_begin(load->progress, "Building the index", 0);
    index_losses(load);
    tl_threads_resolve(inside->threads);
    trace->types = (const TlEventType *)inside->types->data;
    trace->n_types = inside->types->len;
    trace->losses = (const TlLoss *)inside->losses->data;
    trace->n_losses = inside->losses->len;
    trace->grouping =
        tl_grouping_build(load->builder, trace, !trace->timed, inside->source_class->label_track,
                          inside->source, load->progress, error);
    if (!trace->grouping)
        return false;
    if (!trace->timed)
        renumber_losses(inside);
    sum_up_tracks(trace);
    trace->end = MAX(trace->end, load->lasts_until);
    trace->written.begin = earliest_as_written(inside);
    if (trace->timed && load->running_by != INT64_MIN)
        skip_early_side_band(trace, load->running_by);
    /* Where a preview stops, a loader finds a record cut off, which is no fault of the file. */
    if (trace->share < 1)
        tl_report_clear_diagnostics(inside->report);
    if (!tl_progress_check(load->progress, error))
        return false;
    tl_cache_write(load->cache, inside);
    return true;
}

static bool finish(TlLoad *load, GError **error)
{
    if (!(load->is_cached ? tl_cache_restore(load->cache, load->trace) : build(load, error)))
        return false;
    load->trace->public.blind_spots = (const TlBlindSpot *)load->trace->blind_spots->data;
    load->trace->public.n_blind_spots = load->trace->blind_spots->len;
    load->trace->public.written.retimings = (const TlRetiming *)load->trace->retimings->data;
    load->trace->public.written.n_retimings = load->trace->retimings->len;
    tl_grouping_join_processes(load->trace->public.grouping, load->trace->threads);
    tl_threads_forget_changes(load->trace->threads);
    tl_report_finish(load->trace->report);
    return true;
}

static TlTrace *reload(const void *format, const TlInput *input)
{
    return tl_load_trace(format, input, NULL, NULL);
}

/* NULL without an error if the cached index was of no use, or the loader wants to start over. */
static TlTrace *load_once(const TlFormat *format, const TlInput *input, TlProgress *progress, GError **error)
{
    g_autoptr(TlTraceCache) cache = tl_trace_cache_new(input, (TlReloader){reload, format});
    g_autoptr(TlIndexBuilder) builder = tl_index_builder_new(tl_cache_entries_in_memory(cache));
    TlLoad load = {.trace = tl_trace_new(input->path),
                   .progress = progress,
                   .builder = builder,
                   .cache = cache,
                   .running_by = INT64_MIN,
                   .lasts_until = INT64_MIN};
    g_autoptr(TlTrace) trace = &load.trace->public;
    if (input->unpacking)
        tl_report_add_all(load.trace->report, input->unpacking);
    g_mutex_init(&load.lock);
    for (size_t kind = 0; kind < G_N_ELEMENTS(load.type_numbers); kind++)
        load.type_numbers[kind] = g_hash_table_new(g_str_hash, g_str_equal);
    if (input->options && input->options->preview_share > 0)
        trace->share = input->options->preview_share;
    if (input->stored)
        tl_load_watch_file(&load, input->stored);

    bool loaded =
        format->load(&load, input, error) && tl_progress_check(progress, error) && finish(&load, error);
    /* A file that changed explains whatever else went wrong. */
    GError *change = NULL;
    if (!tl_trace_check(trace, &change)) {
        g_clear_error(error);
        g_propagate_error(error, change);
        loaded = false;
    }

    for (size_t kind = 0; kind < G_N_ELEMENTS(load.type_numbers); kind++)
        g_hash_table_unref(load.type_numbers[kind]);
    g_mutex_clear(&load.lock);
    return loaded ? g_steal_pointer(&trace) : NULL;
}

TlTrace *tl_load_trace(const TlFormat *format, const TlInput *input, TlProgress *progress, GError **error)
{
    GError *failure = NULL;
    TlTrace *trace = load_once(format, input, progress, &failure);
    if (failure)
        g_propagate_error(error, failure);
    if (trace || failure)
        return trace;
    TlLoadOptions options = input->options ? *input->options : (TlLoadOptions){0};
    options.index_anew = true;
    TlInput again = *input;
    again.options = &options;
    again.second_try = true;
    return load_once(format, &again, progress, error);
}
