/* Spans and scheduling as slices, cut to the range, and counters. */
#include "analysis/spans/choice.h"
#include "export/chrome.h"

#include "export/json.h"
#include "model/index/entry-heap.h"
#include "model/index/partial.h"

/* Walks the intervals of a lane that lie in the range. */
typedef struct {
    const TlLane *lane;
    int64_t shift;
    int64_t from, to; /* on the trace's clock */
    TlInterval interval;
    TlChromeRow row;
} Walk;

static Walk walk_of(const TlChrome *chrome, const TlLane *lane, int64_t shift)
{
    const TlScope *scope = &chrome->export->scope;
    const TlAlignedTrace shifted = {.shift = shift};
    return (Walk){.lane = lane,
                  .shift = shift,
                  .from = tl_aligned_own_time(&shifted, 0, scope->from),
                  .to = tl_aligned_own_time(&shifted, 0, scope->to)};
}

static bool walk_start(Walk *walk)
{
    return tl_lane_seek(walk->lane, walk->from, &walk->interval) && walk->interval.begin <= walk->to;
}

static bool walk_next(Walk *walk)
{
    return tl_lane_next(walk->lane, &walk->interval) && walk->interval.begin <= walk->to;
}

/* `args` has the slice's own members after a "{", or is NULL. */
static bool write_slice(TlChrome *chrome, const Walk *walk, TlChromeRow row, const char *category,
                        const char *name, const GString *args, GError **error)
{
    const TlInterval *interval = &walk->interval;
    int64_t begin = MAX(interval->begin, walk->from);
    int64_t end = MIN(interval->end, walk->to);
    GString *out = chrome->text;
    tl_chrome_begin_event(chrome, out, 'X', category, name, row, tl_time_add(begin, walk->shift));
    tl_json_key(out, "dur");
    tl_chrome_append_microseconds(out, tl_time_subtract(end, begin));
    bool is_incomplete = interval->open || begin != interval->begin || end != interval->end;
    if (is_incomplete || (args && args->len > 1)) {
        tl_json_key(out, "args");
        tl_text_append_string(out, args ? args->str : "{");
        if (is_incomplete) {
            tl_json_key(out, "incomplete");
            tl_text_append_string(out, "true");
        }
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, '}');
    return tl_export_drain(out, chrome->sink, chrome->progress, error);
}

/* One lane of spans of a track. */
typedef struct {
    Walk walk;
    uint32_t trace_id, track, depth;
    const TlSpans *spans;
    const TlAlignedTrace *aligned;
} SpanLane;

static bool passes_filter(const SpanLane *lane)
{
    return tl_spans_pass_filter(lane->spans, &(TlSpan){lane->track, lane->depth, lane->walk.interval},
                                lane->aligned);
}

/* `ends` are those of the spans that are open in the track's own row, outermost first. */
static bool try_to_nest(GArray *ends, const Walk *walk)
{
    int64_t begin = tl_time_add(walk->interval.begin, walk->shift);
    int64_t end = tl_time_add(walk->interval.end, walk->shift);
    while (ends->len > 0 && g_array_index(ends, int64_t, ends->len - 1) <= begin)
        g_array_set_size(ends, ends->len - 1);
    if (ends->len > 0 && g_array_index(ends, int64_t, ends->len - 1) < end)
        return false;
    g_array_append_val(ends, end);
    return true;
}

/* Viewers drop a slice that overlaps another without lying in it, so such a span gets its lane's own row.
 * So does one that is matched by an id or a field, which lies within others only by chance. */
static TlChromeRow find_row(TlChrome *chrome, SpanLane *lane, size_t number, GArray *ends)
{
    TlChromeRow own = tl_chrome_row_of(chrome, lane->trace_id, lane->track);
    if (tl_spans_lane_nests(lane->spans, lane->track, lane->depth) && try_to_nest(ends, &lane->walk))
        return own;
    if (lane->walk.row.tid == 0) {
        const TlAlignedTrace *aligned = &chrome->export->scope.timeline->traces[lane->trace_id];
        g_autofree char *name =
            g_strdup_printf("%s, lane %zu", tl_aligned_name_at(aligned, lane->track), number + 1);
        lane->walk.row = tl_chrome_new_row(chrome, own.pid, name);
    }
    return lane->walk.row;
}

static void add_span_lanes(const TlChrome *chrome, uint32_t trace_id, uint32_t track, GArray *lanes)
{
    const TlScope *scope = &chrome->export->scope;
    const TlAlignedTrace *aligned = &scope->timeline->traces[trace_id];
    const TlSpans *spans = chrome->export->analyses->traces[trace_id].spans;
    size_t n_lanes = tl_scope_has_track(scope, trace_id, track) ? tl_spans_n_lanes(spans, track) : 0;
    for (uint32_t depth = 0; depth < n_lanes; depth++) {
        SpanLane lane = {
            walk_of(chrome, tl_spans_lane(spans, track, depth), tl_aligned_shift(aligned, track)),
            trace_id,
            track,
            depth,
            spans,
            aligned};
        g_array_append_val(lanes, lane);
    }
}

static TlHeapItem item_of(SpanLane *lane, size_t number)
{
    return (TlHeapItem){tl_time_add(lane->walk.interval.begin, lane->walk.shift), number, lane};
}

/* Returns `args`, with the fields of the span's two events. */
static const GString *read_fields(const TlChrome *chrome, const SpanLane *lane, GString *args)
{
    TlDecoder *decoder = chrome->decoders->pdata[lane->trace_id];
    TlSpanEvents events =
        tl_spans_events(lane->spans, &(TlSpan){lane->track, lane->depth, lane->walk.interval});
    g_string_assign(args, "{");
    tl_chrome_append_struct(args, "begin",
                            &tl_decoder_decode(decoder, events.begin, TL_DECODE_FIELDS)->fields);
    if (events.has_end)
        tl_chrome_append_struct(args, "end",
                                &tl_decoder_decode(decoder, events.end, TL_DECODE_FIELDS)->fields);
    return args;
}

/* Writes the spans of one row in the order of their begins. */
static bool write_span_lanes(TlChrome *chrome, GArray *lanes, GError **error)
{
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GString) args = g_string_new(NULL);
    g_autofree TlHeapItem *items = g_new(TlHeapItem, lanes->len);
    TlHeap heap = {items, 0};
    for (guint number = 0; number < lanes->len; number++) {
        SpanLane *lane = &g_array_index(lanes, SpanLane, number);
        if (walk_start(&lane->walk))
            tl_heap_push(&heap, item_of(lane, number));
    }
    while (heap.count > 0) {
        SpanLane *lane = heap.items[0].sequence;
        size_t number = heap.items[0].order;
        if (passes_filter(lane) && !write_slice(chrome, &lane->walk, find_row(chrome, lane, number, ends),
                                                "span", tl_spans_name(lane->spans, lane->walk.interval.label),
                                                read_fields(chrome, lane, args), error))
            return false;
        tl_progress_advance(chrome->progress, 1);
        if (walk_next(&lane->walk))
            tl_heap_replace_top(&heap, item_of(lane, number));
        else
            tl_heap_pop(&heap);
    }
    return true;
}

/* The spans of a thread that is in several traces are all written with its first part. */
static bool write_spans(TlChrome *chrome, uint32_t number, GError **error)
{
    const TlTimeline *timeline = chrome->export->scope.timeline;
    g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(SpanLane));
    tl_progress_begin(chrome->progress, "Writing spans",
                      tl_spans_count(chrome->export->analyses->traces[number].spans));
    for (uint32_t track = 0; track < timeline->traces[number].grouping->n_tracks; track++) {
        const TlThreadPart *own = tl_timeline_part_of_track(timeline, number, track);
        g_array_set_size(lanes, 0);
        if (!own)
            add_span_lanes(chrome, number, track, lanes);
        for (const TlThreadPart *part = own && own == own->first ? own : NULL; part; part = part->next)
            add_span_lanes(chrome, part->trace_id, part->track, lanes);
        if (!write_span_lanes(chrome, lanes, error))
            return false;
    }
    return true;
}

/* The scheduling of one trace. A thread or a CPU is chosen by its track, if the filter leaves an event on
 * that. One that has no track is chosen only when all are. */
typedef struct {
    TlChrome *chrome;
    uint32_t trace_id;
    int64_t shift;
    const TlSched *sched;
    bool all_chosen;
    GHashTable *chosen_threads; /* TlSchedThread */
    GHashTable *chosen_cpus;    /* numbers */
    uint32_t cpus_pid;
} Schedule;

static void choose_tracks(Schedule *schedule)
{
    const TlScope *scope = &schedule->chrome->export->scope;
    const TlAlignedTrace *aligned = &scope->timeline->traces[schedule->trace_id];
    g_autofree bool *has_events = tl_index_tracks_with_events(aligned->index);
    schedule->all_chosen = true;
    for (size_t number = 0; number < aligned->grouping->n_tracks; number++) {
        const TlTrack *track = &aligned->grouping->tracks[number];
        bool emptied = !has_events[number] && tl_index_event_count(aligned->grouping->index, number) > 0;
        if (emptied || !tl_scope_has_track(scope, schedule->trace_id, number))
            schedule->all_chosen = false;
        else if (tl_track_key_kind(track->key) == TL_TRACK_CPU)
            g_hash_table_add(schedule->chosen_cpus, GSIZE_TO_POINTER(tl_track_key_id(track->key)));
        else
            g_hash_table_add(schedule->chosen_threads, (void *)tl_sched_find_thread(schedule->sched, track));
    }
}

static bool is_chosen(const Schedule *schedule, const TlSchedThread *thread)
{
    return schedule->all_chosen || g_hash_table_contains(schedule->chosen_threads, thread);
}

static TlChromeRow new_cpu_row(Schedule *schedule, int64_t cpu)
{
    if (schedule->cpus_pid == 0)
        schedule->cpus_pid = tl_chrome_new_process(schedule->chrome, schedule->trace_id, "CPUs");
    g_autofree char *name = g_strdup_printf("CPU %" G_GINT64_FORMAT, cpu);
    return tl_chrome_new_row(schedule->chrome, schedule->cpus_pid, cpu == TL_UNKNOWN ? "CPU" : name);
}

static const char *name_of(const Schedule *schedule, const TlSchedThread *thread)
{
    return tl_aligned_track_name(&schedule->chrome->export->scope.timeline->traces[schedule->trace_id],
                                 &thread->track);
}

static bool write_cpu(Schedule *schedule, const TlSchedCpu *cpu, GError **error)
{
    bool chosen = g_hash_table_contains(schedule->chosen_cpus, GSIZE_TO_POINTER(cpu->cpu));
    Walk walk = walk_of(schedule->chrome, cpu->slices, schedule->shift);
    for (bool more = walk_start(&walk); more; more = walk_next(&walk)) {
        const TlSchedThread *thread = &schedule->sched->threads[walk.interval.label];
        if (!chosen && !is_chosen(schedule, thread))
            continue;
        if (walk.row.tid == 0)
            walk.row = new_cpu_row(schedule, cpu->cpu);
        if (!write_slice(schedule->chrome, &walk, walk.row, "sched", name_of(schedule, thread), NULL, error))
            return false;
    }
    return true;
}

static bool is_told_better_elsewhere(const Schedule *schedule, const TlSchedThread *thread)
{
    const TlExport *export = schedule->chrome->export;
    const TlThreadPart *part = tl_timeline_part_of_thread(export->scope.timeline, thread->track.thread);
    g_autofree TlSched **sched = part ? tl_analyses_sched(export->analyses) : NULL;
    return part && tl_sched_best_part(sched, part) != part;
}

static bool write_states(const Schedule *schedule, const TlSchedThread *thread, GError **error)
{
    TlChrome *chrome = schedule->chrome;
    Walk walk = walk_of(chrome, thread->states, schedule->shift);
    if (thread->is_idle || !is_chosen(schedule, thread) || is_told_better_elsewhere(schedule, thread) ||
        !walk_start(&walk))
        return true;
    g_autofree char *name = g_strconcat(name_of(schedule, thread), ", state", NULL);
    walk.row =
        tl_chrome_new_row(chrome, tl_chrome_process_of(chrome, schedule->trace_id, &thread->track), name);
    do {
        if (!write_slice(chrome, &walk, walk.row, "state", tl_thread_state_name(walk.interval.label), NULL,
                         error))
            return false;
    } while (walk_next(&walk));
    return true;
}

static bool write_scheduling(TlChrome *chrome, uint32_t number, GError **error)
{
    const TlSched *sched = chrome->export->analyses->traces[number].sched;
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) cpus = g_hash_table_new(NULL, NULL);
    Schedule schedule = {.chrome = chrome,
                         .trace_id = number,
                         .shift = chrome->export->scope.timeline->traces[number].shift,
                         .sched = sched,
                         .chosen_threads = threads,
                         .chosen_cpus = cpus};
    choose_tracks(&schedule);
    tl_progress_begin(chrome->progress, "Writing the scheduling", sched->n_cpus + sched->n_threads);
    bool written = true;
    for (size_t i = 0; written && i < sched->n_cpus + sched->n_threads; i++) {
        written = i < sched->n_cpus ? write_cpu(&schedule, &sched->cpus[i], error)
                                    : write_states(&schedule, &sched->threads[i - sched->n_cpus], error);
        tl_progress_advance(chrome->progress, 1);
    }
    return written;
}

/* What the format reports has a whole name already, which no other counter of its process has. */
static char *name_counter(const TlPlot *plot, const TlAlignedTrace *aligned, const TlTrack *track)
{
    if (plot->is_reported)
        return g_strdup(plot->rule->field);
    return g_strconcat(plot->rule->type, " ", plot->rule->field, track ? " on " : NULL,
                       track ? tl_aligned_track_name(aligned, track) : NULL, NULL);
}

/* It starts with the value that holds as the range begins. */
static bool write_counter(TlChrome *chrome, const TlPlot *plot, GError **error)
{
    const TlScope *scope = &chrome->export->scope;
    const TlAlignedTrace *aligned = &scope->timeline->traces[plot->trace_id];
    const TlTrack *track = plot->track == TL_ALL_TRACKS ? NULL : &aligned->grouping->tracks[plot->track];
    if (track && !tl_scope_has_track(scope, plot->trace_id, plot->track))
        return true;
    const Walk range = walk_of(chrome, NULL, track ? tl_aligned_shift(aligned, plot->track) : aligned->shift);
    const TlCounter *counter = plot->counter;
    const TlCounterPoint *point = tl_counter_at(counter, range.from);
    size_t first = point ? (size_t)(point - counter->points) : 0;
    while (first > 0 && counter->points[first - 1].time == range.from)
        first--;
    g_autofree char *name = name_counter(plot, aligned, track);
    /* Other viewers go by the process alone. */
    const uint32_t pid = tl_chrome_process_of(chrome, plot->trace_id, track);
    const TlChromeRow row =
        track ? tl_chrome_row_of(chrome, plot->trace_id, plot->track) : (TlChromeRow){pid, pid};
    for (size_t i = first; i < counter->n_points && counter->points[i].time <= range.to; i++) {
        int64_t time = tl_time_add(MAX(counter->points[i].time, range.from), range.shift);
        tl_chrome_begin_event(chrome, chrome->text, 'C', "counter", name, row, time);
        tl_text_append_string(chrome->text, ",\"args\":{\"value\":");
        tl_text_append_real(chrome->text, counter->points[i].value);
        tl_text_append_string(chrome->text, "}}");
        if (!tl_export_drain(chrome->text, chrome->sink, chrome->progress, error))
            return false;
    }
    return true;
}

bool tl_chrome_write_analyses(TlChrome *chrome, GError **error)
{
    const TlExport *export = chrome->export;
    bool written = true;
    for (uint32_t trace_id = 0; written && trace_id < export->scope.timeline->n_traces; trace_id++)
        written = write_spans(chrome, trace_id, error) && write_scheduling(chrome, trace_id, error);
    for (size_t i = 0; written && i < export->analyses->n_plots; i++)
        written = write_counter(chrome, &export->analyses->plots[i], error);
    return written;
}
