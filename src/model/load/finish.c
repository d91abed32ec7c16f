/* From what a loader reported to a finished trace. */
#include "base/units.h"
#include "model/grouping-build.h"
#include "model/growth.h"
#include "model/load/load-private.h"

/* Side-band records lead up to the first event by no more than the recording lasts, within these bounds. */
#define LEAST_LEAD (100 * TL_NS_PER_MS)
#define MOST_LEAD TL_NS_PER_S

static int compare_losses(const void *left_data, const void *right_data)
{
    const TlLoss *left = left_data;
    const TlLoss *right = right_data;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left->cpu > right->cpu) - (left->cpu < right->cpu);
}

/* Returns how many of them the earlier snapshot's index has at the same places. */
static guint index_losses(TlLoad *load)
{
    GArray *losses = load->trace->losses;
    if (losses->len == 0)
        return 0;
    g_array_sort(losses, compare_losses);
    guint known = 0;
    while (load->earlier && known < load->earlier->n_losses &&
           compare_losses(&load->earlier->losses[known], &g_array_index(losses, TlLoss, known)) == 0)
        known++;
    uint16_t type = tl_load_add_type(load, &(TlEventType){.name = "lost", .kind = TL_KIND_LOSS});
    TlIndexWriter *writer = tl_index_builder_begin_job(load->builder, 0);
    for (guint i = known; i < losses->len; i++) {
        tl_index_writer_add(writer, tl_track_key(TL_TRACK_LOSS, 0), g_array_index(losses, TlLoss, i).time,
                            type, TL_FIRST_LOSS_LOCATOR + i);
    }
    return known;
}

static uint64_t *count_entries(const TlGrouping *grouping)
{
    uint64_t *counts = g_new(uint64_t, grouping->n_tracks + 1);
    for (size_t track = 0; track < grouping->n_tracks; track++)
        counts[track] = tl_index_count(grouping->index, track);
    return counts;
}

static TlGrouping *build_grouping(TlLoad *load, uint64_t *kept, guint known_losses, GError **error)
{
    const TlTracePrivate *inside = load->trace;
    TlLabelTrackFunc label = inside->source_class->label_track;
    if (!kept || !load->earlier)
        return tl_grouping_build(load->builder, &inside->public, !inside->public.timed, label, inside->source,
                                 load->progress, error);
    const TlGrouping *earlier = load->earlier->grouping;
    for (size_t track = 0; track < earlier->n_tracks; track++) {
        if (tl_track_key_kind(earlier->tracks[track].key) == TL_TRACK_LOSS)
            kept[track] = known_losses;
    }
    return tl_grouping_extend(earlier, kept, load->builder, &inside->public, label, inside->source,
                              load->progress, error);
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
    tl_threads_resolve(inside->threads);
    g_autofree uint64_t *kept = load->earlier ? count_entries(load->earlier->grouping) : NULL;
    if (!tl_load_apply_withdrawals(load, kept, error))
        return false;
    guint known_losses = index_losses(load);
    trace->types = (const TlEventType *)inside->types->data;
    trace->n_types = inside->types->len;
    trace->losses = (const TlLoss *)inside->losses->data;
    trace->n_losses = inside->losses->len;
    trace->grouping = build_grouping(load, kept, known_losses, error);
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

bool tl_load_finish(TlLoad *load, GError **error)
{
    if (!(load->is_cached ? tl_cache_restore(load->cache, load->trace) : build(load, error)))
        return false;
    load->trace->public.blind_spots = (const TlBlindSpot *)load->trace->blind_spots->data;
    load->trace->public.n_blind_spots = load->trace->blind_spots->len;
    load->trace->public.written.retimings = (const TlRetiming *)load->trace->retimings->data;
    load->trace->public.written.n_retimings = load->trace->retimings->len;
    tl_grouping_join_processes(load->trace->public.grouping, load->trace->threads);
    return true;
}
