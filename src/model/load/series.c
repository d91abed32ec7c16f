#include "model/load/series.h"

#include "base/error.h"
#include "base/hash.h"
#include "model/load/load-private.h"

/* The snapshots between two drops. One that somebody keeps for long holds on to its own bytes, and no others.
 */
typedef struct TlEra {
    TlByteRange bytes; /* that they may read */
    _Atomic uint64_t n_snapshots;
} Era;

struct TlSeries {
    const TlFormat *format;
    void *follower;
    TlLoadOptions no_cache;
    TlInput blank;    /* for the loads, which outlive the calls that begin them */
    TlLoad *load;     /* of the next snapshot, or NULL */
    TlTrace *latest;  /* or NULL */
    TlReport *report; /* the latest's, not finished */
    int64_t running_by, lasts_until;
    int64_t kept_from;
    uint64_t reading;
    TlByteRange forgotten;
    GPtrArray *eras; /* the present one last */
    GArray *dropped; /* TlByteRange, not yet taken */
    int64_t number;
    bool has_started_over;
};

static void leave_era(Era *era)
{
    era->n_snapshots--;
    g_atomic_rc_box_release(era);
}

static void begin_era(TlSeries *series)
{
    Era *era = g_atomic_rc_box_new0(Era);
    era->bytes.begin = series->forgotten.end;
    g_ptr_array_add(series->eras, era);
}

static void join_era(TlSeries *series, TlTracePrivate *snapshot, const TlInput *input)
{
    Era *era = series->eras->pdata[series->eras->len - 1];
    era->bytes.end = input->file ? tl_mapped_file_bytes(input->file).size : 0;
    era->n_snapshots++;
    snapshot->era = g_atomic_rc_box_acquire(era);
    snapshot->leave_era = leave_era;
    snapshot->series = series->number;
}

TlSeries *tl_series_new(const TlFormat *format)
{
    TlSeries *series = g_new0(TlSeries, 1);
    series->format = format;
    series->follower = format->follow->start();
    series->eras = g_ptr_array_new_with_free_func(g_atomic_rc_box_release);
    series->dropped = g_array_new(FALSE, FALSE, sizeof(TlByteRange));
    series->kept_from = INT64_MIN;
    series->number = g_get_monotonic_time();
    begin_era(series);
    series->no_cache.no_cache = true;
    series->blank.options = &series->no_cache;
    return series;
}

static void clear_series(TlSeries *series)
{
    g_clear_pointer(&series->load, tl_load_free);
    g_clear_pointer(&series->latest, tl_trace_unref);
    g_clear_pointer(&series->report, tl_report_free);
    series->format->follow->free(series->follower);
}

void tl_series_free(TlSeries *series)
{
    clear_series(series);
    g_ptr_array_unref(series->eras);
    g_array_unref(series->dropped);
    g_free(series);
}

static void carry_on_gaps(TlLoad *load, const TlTrace *earlier, int64_t kept_from)
{
    for (size_t i = 0; i < earlier->n_losses; i++) {
        if (earlier->losses[i].time >= kept_from)
            tl_load_add_loss(load, &earlier->losses[i]);
    }
    for (size_t i = 0; i < earlier->n_blind_spots; i++) {
        if (earlier->blind_spots[i].end >= kept_from)
            tl_load_add_blind_spot(load, &earlier->blind_spots[i]);
    }
    for (size_t i = 0; i < earlier->written.n_retimings; i++) {
        if (earlier->written.retimings[i].end >= kept_from)
            tl_load_add_retiming(load, &earlier->written.retimings[i]);
    }
}

/* The next load starts out with all that was reported so far, but the entries. */
static void begin_load(TlSeries *series, const char *path, const TlThreadsKept *kept)
{
    series->blank.path = path;
    TlLoad *load = series->load = tl_load_new(series->format, &series->blank, NULL);
    const TlTrace *earlier = series->latest;
    TlTrace *trace = &load->trace->public;
    trace->is_growing = true;
    load->trace->reading = series->reading;
    if (!earlier)
        return;
    load->earlier = load->previous = earlier;
    load->kept_from = series->kept_from;
    load->running_by = series->running_by;
    load->lasts_until = series->lasts_until;
    load->trace->snapshot = tl_trace_private(earlier)->snapshot + 1;
    for (size_t i = 0; i < earlier->n_types; i++)
        tl_load_add_type(load, &earlier->types[i]);
    tl_threads_carry_on(load->trace->threads, earlier->threads, kept);
    carry_on_gaps(load, earlier, kept ? kept->from : INT64_MIN);
    tl_load_set_title(load, earlier->title);
    tl_load_set_system_clock(load, &earlier->system_clock);
    trace->written.timed = earlier->written.timed;
    trace->has_cpus = earlier->has_cpus;
    trace->has_wall_clock = earlier->has_wall_clock;
    trace->wall_clock_offset = earlier->wall_clock_offset;
    trace->has_dropped = earlier->has_dropped;
    trace->first_begin = earlier->has_dropped ? earlier->first_begin : earlier->begin;
}

static TlTrace *finish_snapshot(TlSeries *series, const TlInput *input, GError **error)
{
    g_autoptr(TlLoad) load = g_steal_pointer(&series->load);
    TlTrace *trace = &load->trace->public;
    if (!trace->timed && (trace->is_growing || series->latest)) {
        g_set_error(error, TL_ERROR, TL_ERROR_LIMIT, "%s has no times, so it cannot be followed.",
                    input->path);
        return NULL;
    }
    if (input->stored)
        tl_load_watch_file(load, input->stored);
    if (!tl_progress_check(load->progress, error) || !tl_load_finish(load, error))
        return NULL;
    trace->settled = trace->is_growing ? MIN(load->settled, trace->end) : INT64_MAX;
    load->trace->kept_from = series->kept_from;
    g_autoptr(TlReport) before = series->report;
    if (before)
        tl_report_carry_on(load->trace->report, before);
    series->report = tl_report_new();
    tl_report_carry_on(series->report, load->trace->report);
    tl_report_finish(load->trace->report);

    join_era(series, load->trace, input);
    series->running_by = load->running_by;
    series->lasts_until = load->lasts_until;
    series->reading = load->trace->reading;
    g_clear_pointer(&series->latest, tl_trace_unref);
    series->latest = tl_trace_ref(trace);
    return tl_trace_ref(trace);
}

static bool start_over(TlSeries *series, const TlInput *input, GError **error)
{
    if (series->forgotten.begin < series->forgotten.end) {
        g_set_error(error, TL_ERROR, TL_ERROR_LIMIT,
                    "%s must be read again from its start, which was not kept.", input->path);
        return false;
    }
    clear_series(series);
    series->follower = series->format->follow->start();
    series->has_started_over = true;
    series->kept_from = INT64_MIN;
    series->reading++;
    return true;
}

TlTrace *tl_series_advance(TlSeries *series, const TlInput *input, bool is_last, TlProgress *progress,
                           GError **error)
{
    TlInput own = *input;
    for (unsigned attempt = 0; attempt < 2; attempt++) {
        if (!series->load)
            begin_load(series, input->path, NULL);
        TlLoad *load = series->load;
        load->progress = progress;
        load->trace->public.is_growing = !is_last;
        own.second_try = series->has_started_over;
        GError *failure = NULL;
        if (series->format->follow->advance(series->follower, load, &own, is_last, &failure))
            return load->trace->source_class ? finish_snapshot(series, input, error) : NULL;
        if (failure) {
            g_propagate_error(error, failure);
            return NULL;
        }
        if (!start_over(series, input, error))
            return NULL;
    }
    return NULL;
}

const char *tl_series_stall(const TlSeries *series)
{
    return series->format->follow->stall ? series->format->follow->stall(series->follower) : NULL;
}

static void note_forgotten(TlSeries *series, TlByteRange range)
{
    TlByteRange *all = &series->forgotten;
    range.begin = MAX(range.begin, all->end);
    if (range.begin >= range.end)
        return;
    *all = (TlByteRange){all->begin < all->end ? all->begin : range.begin, range.end};
    g_array_append_val(series->dropped, range);
    begin_era(series);
}

static GHashTable *find_threads_with_events(const TlGrouping *grouping, int64_t from)
{
    GHashTable *ids = g_hash_table_new_full(tl_hash_int64, g_int64_equal, g_free, NULL);
    for (size_t track = 0; track < grouping->n_tracks; track++) {
        TlTrackKey key = grouping->tracks[track].key;
        TlThreadId id = tl_track_key_id(key);
        if (tl_track_key_kind(key) == TL_TRACK_THREAD &&
            tl_index_rank(grouping->index, track, from) < tl_index_count(grouping->index, track))
            g_hash_table_add(ids, g_memdup2(&id, sizeof id));
    }
    return ids;
}

void tl_series_drop(TlSeries *series, int64_t time)
{
    series->kept_from = MAX(series->kept_from, time);
    const TlGrouping *grouping = series->latest->grouping;
    g_autoptr(GHashTable) with_events = find_threads_with_events(grouping, time);
    begin_load(series, series->latest->path, &(TlThreadsKept){time, with_events});
    TlLoad *load = series->load;
    load->earlier = NULL;
    load->trace->public.has_dropped = true;

    /* Copying what stays lets the memory of the rest go, and leaves no gaps. */
    uint64_t first_locator = tl_load_copy_entries(load, grouping, time, NULL);
    if (series->format->follow->forget && first_locator != UINT64_MAX)
        note_forgotten(series, series->format->follow->forget(series->follower, time, first_locator));
}

static bool is_needed(const TlSeries *series, TlByteRange range)
{
    for (guint i = 0; i < series->eras->len; i++) {
        const Era *era = series->eras->pdata[i];
        if (era->bytes.begin < range.end && range.begin < era->bytes.end)
            return true;
    }
    return false;
}

bool tl_series_take_unneeded(TlSeries *series, TlByteRange *range)
{
    for (guint i = series->eras->len - 1; i-- > 0;) {
        if (((const Era *)series->eras->pdata[i])->n_snapshots == 0)
            g_ptr_array_remove_index(series->eras, i);
    }
    for (guint i = 0; i < series->dropped->len; i++) {
        *range = g_array_index(series->dropped, TlByteRange, i);
        if (!is_needed(series, *range)) {
            g_array_remove_index(series->dropped, i);
            /* With its neighbours that were taken before, or the block on the border would never be freed. */
            const TlByteRange *left = (const TlByteRange *)(void *)series->dropped->data;
            *range = (TlByteRange){i > 0 ? left[i - 1].end : series->forgotten.begin,
                                   i < series->dropped->len ? left[i].begin : series->forgotten.end};
            return true;
        }
    }
    return false;
}

bool tl_series_write(TlSeries *series, TlBytes input, TlSink sink, GError **error)
{
    if (series->format->follow->write_kept)
        return series->format->follow->write_kept(series->follower, input, sink, error);
    return tl_sink_write(sink, input.data, series->forgotten.begin, error) &&
           tl_sink_write(sink, input.data + series->forgotten.end, input.size - series->forgotten.end, error);
}
