#include "analysis/reported-counters.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/text-order.h"
#include "model/meaning.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
    TlTrace *trace;
    const TlMeaning *meanings;
    const TlIndex *index; /* the events of the types with counters */
    TlProgress *progress;
    int64_t from;        /* what lies before is not read again */
    GHashTable **series; /* for each track and then for those of all tracks, or NULL */
    GMutex lock;         /* for the rest */
    GArray *counters;
    bool out_of_memory;
} Reading;

/* The points of one counter. */
typedef struct {
    uint16_t type;
    char *name;
    GArray *points;
    const TlCounter *earlier; /* or NULL */
} Series;

static guint hash_series(const void *data)
{
    const Series *series = data;
    return g_str_hash(series->name) + series->type;
}

static gboolean is_same_series(const void *left_data, const void *right_data)
{
    const Series *left = left_data;
    const Series *right = right_data;
    return left->type == right->type && g_str_equal(left->name, right->name);
}

static void free_series(void *data)
{
    Series *series = data;
    g_free(series->name);
    g_array_unref(series->points);
    g_free(series);
}

static Series *find_series(const Reading *reading, size_t track, uint16_t type, const char *name)
{
    GHashTable **all = &reading->series[MIN(track, reading->trace->grouping->n_tracks)];
    if (!*all)
        *all = g_hash_table_new_full(hash_series, is_same_series, free_series, NULL);
    Series *series = g_hash_table_lookup(*all, &(Series){type, .name = (char *)name});
    if (!series) {
        series = g_new(Series, 1);
        *series = (Series){type, g_strdup(name), g_array_new(FALSE, FALSE, sizeof(TlCounterPoint)), NULL};
        g_hash_table_add(*all, series);
    }
    return series;
}

static int compare_times(const void *left_data, const void *right_data)
{
    const TlCounterPoint *left = left_data;
    const TlCounterPoint *right = right_data;
    return (left->time > right->time) - (left->time < right->time);
}

/* Takes the series that are the track's own out of its table. */
static void add_counters(Reading *reading, size_t track, GHashTable *all)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, all);
    for (void *key; g_hash_table_iter_next(&iterator, &key, NULL);) {
        const Series *series = key;
        if (track == TL_ALL_TRACKS)
            g_array_sort(series->points, compare_times);
        else if (reading->meanings[series->type].reader)
            continue;
        g_autoptr(TlCounter) counter = tl_counter_from_points(
            series->earlier ? (TlCounterPast){series->earlier, reading->from} : TL_NO_PAST,
            (const TlCounterPoint *)series->points->data, series->points->len,
            tl_index_storage(reading->index));
        g_mutex_lock(&reading->lock);
        if (counter && counter->n_points > 0)
            g_array_append_vals(
                reading->counters,
                &(TlReportedCounter){series->type, g_strdup(series->name), track, tl_counter_ref(counter)},
                1);
        reading->out_of_memory |= !counter;
        g_mutex_unlock(&reading->lock);
        g_hash_table_iter_remove(&iterator);
    }
}

static void read_values(const Reading *reading, size_t track)
{
    g_autoptr(TlDecoder) decoder = tl_decoder_new(reading->trace);
    TlCursor cursor = tl_index_cursor(reading->index, track, 0);
    for (TlEntry entry; tl_cursor_next(&cursor, &entry) && !tl_progress_is_cancelled(reading->progress);) {
        TlCounterValue value;
        for (size_t i = 0; tl_decoder_read_counter(decoder, entry, &reading->meanings[entry.type], i, &value);
             i++) {
            if (isfinite(value.value))
                g_array_append_vals(find_series(reading, track, entry.type, value.name)->points,
                                    &(TlCounterPoint){entry.time, value.value}, 1);
        }
    }
    tl_progress_advance(reading->progress, tl_index_count(reading->index, track));
}

static void read_track(size_t track, unsigned worker G_GNUC_UNUSED, void *data)
{
    Reading *reading = data;
    if (tl_index_count(reading->index, track) > 0)
        read_values(reading, track);
    if (reading->series[track])
        add_counters(reading, track, reading->series[track]);
}

/* Track by track, so that values of one time always come in the same order. */
static void add_shared_counters(Reading *reading)
{
    size_t n_tracks = reading->trace->grouping->n_tracks;
    for (size_t track = 0; track < n_tracks; track++) {
        g_autoptr(GHashTable) rest = reading->series[track];
        g_autoptr(GList) all = rest ? g_hash_table_get_keys(rest) : NULL;
        for (const GList *link = all; link; link = link->next) {
            const Series *series = link->data;
            g_array_append_vals(find_series(reading, TL_ALL_TRACKS, series->type, series->name)->points,
                                series->points->data, series->points->len);
        }
    }
    g_autoptr(GHashTable) shared = reading->series[n_tracks];
    if (shared)
        add_counters(reading, TL_ALL_TRACKS, shared);
}

static void recall_series(const Reading *reading, const GArray *earlier, const TlSnapshotChange *change)
{
    for (guint i = 0; i < earlier->len; i++) {
        const TlReportedCounter *former = &g_array_index(earlier, TlReportedCounter, i);
        bool is_shared = former->track == TL_ALL_TRACKS;
        size_t track = is_shared ? TL_ALL_TRACKS : change->tracks[former->track];
        if (is_shared || track != TL_NEW_TRACK)
            find_series(reading, track, former->type, former->name)->earlier = former->counter;
    }
}

static int compare_counters(const void *left_data, const void *right_data, void *trace)
{
    const TlReportedCounter *left = left_data;
    const TlReportedCounter *right = right_data;
    if (left->track != right->track)
        return left->track < right->track ? -1 : 1;
    const TlEventType *types = ((const TlTrace *)trace)->types;
    int order = left->track == TL_ALL_TRACKS ? tl_texts_in_natural_order(&left->name, &right->name)
                                             : strcmp(left->name, right->name);
    return order != 0 ? order : strcmp(types[left->type].name, types[right->type].name);
}

static void clear_counter(void *data)
{
    TlReportedCounter *reported = data;
    g_free(reported->name);
    tl_counter_unref(reported->counter);
}

GArray *tl_reported_counters_new(const GArray *earlier, const TlSnapshotChange *change, TlTrace *trace,
                                 TlProgress *progress, GError **error)
{
    g_autoptr(GArray) counters = g_array_new(FALSE, FALSE, sizeof(TlReportedCounter));
    g_array_set_clear_func(counters, clear_counter);
    g_autofree TlMeaning *meanings = tl_trace_meanings(trace);
    g_autofree bool *types = g_new(bool, trace->n_types + 1);
    bool any = false;
    for (size_t type = 0; type < trace->n_types; type++) {
        types[type] = meanings[type].has_counters;
        any |= types[type];
    }
    if (!any)
        return g_steal_pointer(&counters);
    int64_t from = earlier ? change->changed_from : INT64_MIN;
    g_autoptr(TlIndex) index = tl_select_types_from(trace->grouping->index, types, from, progress, error);
    if (!index)
        return NULL;

    g_autofree GHashTable **series = g_new0(GHashTable *, trace->grouping->n_tracks + 1);
    Reading reading = {trace, meanings, index, progress, from, series, .counters = counters};
    if (from > INT64_MIN)
        recall_series(&reading, earlier, change);
    g_mutex_init(&reading.lock);
    tl_progress_begin(progress, N_("Reading values"), tl_index_total(index));
    tl_parallel_for(trace->grouping->n_tracks, read_track, &reading);
    add_shared_counters(&reading);
    g_mutex_clear(&reading.lock);
    if (reading.out_of_memory) {
        tl_error_set_out_of_memory(error);
        return NULL;
    }
    g_array_sort_with_data(counters, compare_counters, trace);
    return tl_progress_check(progress, error) ? g_steal_pointer(&counters) : NULL;
}
