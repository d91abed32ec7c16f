#include "model/load/load-private.h"

#include "model/index/runs.h"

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

void tl_load_set_settled(TlLoad *load, int64_t time)
{
    load->settled = time;
}

void tl_load_set_finished(TlLoad *load)
{
    load->trace->public.is_growing = false;
}

static TlTrace *reload(const void *format, const TlInput *input)
{
    return tl_load_trace(format, input, NULL, NULL);
}

TlLoad *tl_load_new(const TlFormat *format, const TlInput *input, TlProgress *progress)
{
    TlLoad *load = g_new(TlLoad, 1);
    TlTraceCache *cache = tl_trace_cache_new(input, (TlReloader){reload, format});
    *load = (TlLoad){.trace = tl_trace_new(input->path),
                     .progress = progress,
                     .builder = tl_index_builder_new(tl_cache_entries_in_memory(cache)),
                     .cache = cache,
                     .running_by = INT64_MIN,
                     .lasts_until = INT64_MIN,
                     .settled = INT64_MAX,
                     .kept_from = INT64_MIN,
                     .withdrawals = g_array_new(FALSE, FALSE, sizeof(TlWithdrawal))};
    g_mutex_init(&load->lock);
    for (size_t kind = 0; kind < G_N_ELEMENTS(load->type_numbers); kind++)
        load->type_numbers[kind] = g_hash_table_new(g_str_hash, g_str_equal);
    return load;
}

void tl_load_free(TlLoad *load)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(load->type_numbers); kind++)
        g_hash_table_unref(load->type_numbers[kind]);
    g_mutex_clear(&load->lock);
    g_array_unref(load->withdrawals);
    tl_trace_unref(&load->trace->public);
    tl_index_builder_free(load->builder);
    tl_trace_cache_free(load->cache);
    g_free(load);
}

/* NULL without an error if the cached index was of no use, or the loader wants to start over. */
static TlTrace *load_once(const TlFormat *format, const TlInput *input, TlProgress *progress, GError **error)
{
    g_autoptr(TlLoad) load = tl_load_new(format, input, progress);
    TlTrace *trace = &load->trace->public;
    if (input->unpacking)
        tl_report_add_all(load->trace->report, input->unpacking);
    if (input->options && input->options->preview_share > 0)
        trace->share = input->options->preview_share;
    if (input->stored)
        tl_load_watch_file(load, input->stored);

    bool loaded =
        format->load(load, input, error) && tl_progress_check(progress, error) && tl_load_finish(load, error);
    if (loaded) {
        tl_threads_forget_changes(load->trace->threads);
        tl_report_finish(load->trace->report);
    }
    /* A file that changed explains whatever else went wrong. */
    GError *change = NULL;
    if (!tl_trace_check(trace, &change)) {
        g_clear_error(error);
        g_propagate_error(error, change);
        loaded = false;
    }
    return loaded ? tl_trace_ref(trace) : NULL;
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
