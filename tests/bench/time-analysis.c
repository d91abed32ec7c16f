/* time-analysis TRACE: prints as JSON the seconds that loading, the analyses and drawing their lanes take. */
#include "analysis/highlights/highlights.h"
#include "analysis/sched/critical-path.h"
#include "analysis/stats/span-list.h"
#include "analysis/stats/stats.h"
#include "formats/formats.h"
#include "view/view.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#define N_LANES 50
#define N_LONGEST 1000 /* as the window lists */
#define WIDTH 1920
#define FRAMES_PER_ZOOM 5

static double lap(gint64 *start)
{
    gint64 before = *start;
    *start = g_get_monotonic_time();
    return (double)(*start - before) / G_USEC_PER_SEC;
}

static int compare_fullest_first(const void *left, const void *right)
{
    uint64_t left_count = tl_lane_count(*(const TlLane *const *)left);
    uint64_t right_count = tl_lane_count(*(const TlLane *const *)right);
    return (left_count < right_count) - (left_count > right_count);
}

static int compare_seconds(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double time_frame(const GPtrArray *lanes, int64_t first, int64_t length)
{
    static TlLaneColumn columns[WIDTH + 2];
    static TlInterval boxes[WIDTH + 2];
    TlColumnScale scale = {first, first + length - 1, 0, WIDTH / (double)length, WIDTH};
    clock_t start = clock();
    for (guint i = 0; i < MIN(lanes->len, N_LANES); i++) {
        memset(columns, 0, sizeof columns);
        tl_lane_query(lanes->pdata[i], &scale, columns, boxes);
    }
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

/* The fullest lanes at the slowest zoom, each frame in another part of the trace. */
static double time_drawing(const TlTrace *trace, GPtrArray *lanes)
{
    g_ptr_array_sort(lanes, compare_fullest_first);
    double slowest = 0;
    int64_t whole = trace->end - trace->begin + 1;
    for (int64_t length = whole; length > WIDTH; length = length / 3 * 2) {
        double frames[FRAMES_PER_ZOOM];
        for (int i = 0; i < FRAMES_PER_ZOOM; i++)
            frames[i] = time_frame(lanes, trace->begin + (whole - length) / FRAMES_PER_ZOOM * i, length);
        qsort(frames, FRAMES_PER_ZOOM, sizeof *frames, compare_seconds);
        slowest = MAX(slowest, frames[FRAMES_PER_ZOOM / 2]);
    }
    return slowest;
}

static GPtrArray *all_lanes(const TlTrace *trace, const TlSpans *spans, const TlSched *sched)
{
    GPtrArray *lanes = g_ptr_array_new();
    for (size_t track = 0; track < trace->grouping->n_tracks; track++) {
        for (size_t depth = 0; depth < tl_spans_n_lanes(spans, track); depth++)
            g_ptr_array_add(lanes, (TlLane *)tl_spans_lane(spans, track, depth));
    }
    for (size_t i = 0; i < sched->n_cpus; i++)
        g_ptr_array_add(lanes, (TlLane *)sched->cpus[i].slices);
    for (size_t i = 0; i < sched->n_threads; i++)
        g_ptr_array_add(lanes, (TlLane *)sched->threads[i].states);
    return lanes;
}

static double time_highlights(const TlScope *scope)
{
    g_autoptr(TlView) view = tl_view_new();
    g_autoptr(TlAnalyses) analyses =
        tl_analyses_build(scope->timeline, &view->rules, TL_ANALYSE_ALL, NULL, NULL, NULL);
    gint64 start = g_get_monotonic_time();
    G_GNUC_UNUSED g_autoptr(TlHighlights) highlights = tl_highlights_find(scope, analyses, NULL, NULL);
    return lap(&start);
}

static bool time_all(const char *path, GError **error)
{
    gint64 start = g_get_monotonic_time();
    g_autoptr(TlTrace) trace = tl_trace_open(path, &(TlLoadOptions){.no_cache = true}, NULL, error);
    double load = lap(&start);
    g_autoptr(TlSpans) spans = trace ? tl_spans_new(trace, trace->grouping, NULL, NULL, error) : NULL;
    double pairing = lap(&start);
    g_autoptr(TlSched) sched = spans ? tl_sched_new(trace, trace->grouping, NULL, NULL, error) : NULL;
    double scheduling = lap(&start);
    g_autoptr(TlCpuLoad) cpu_load = sched ? tl_cpu_load_new(NULL, trace, sched, NULL, error) : NULL;
    double counting = lap(&start);
    if (!cpu_load)
        return false;
    TlAlignedTrace aligned = {.trace = trace, .grouping = trace->grouping, .index = trace->grouping->index};
    g_autoptr(TlTimeline) timeline = tl_timeline_new(&aligned, 1);
    TlScope scope = tl_scope_whole(timeline);
    g_autoptr(TlTable) table = tl_stats_table(&scope, TL_STATS_SPAN, &spans, &sched, NULL, error);
    double statistics = lap(&start);
    G_GNUC_UNUSED g_autoptr(TlTable) longest =
        tl_span_list(&scope, &spans, (TlSpanListOrder){TL_SPAN_LIST_DURATION, true, N_LONGEST}, NULL, NULL);
    double listing = lap(&start);
    g_autoptr(TlCriticalPath) critical =
        sched->n_threads > 0
            ? tl_critical_path_new(trace, sched, sched->threads, trace->begin, trace->end, NULL, NULL)
            : NULL;
    double walking = lap(&start);
    g_autoptr(GPtrArray) lanes = all_lanes(trace, spans, sched);
    printf("{\"load\": %f, \"pairing\": %f, \"scheduling\": %f, \"statistics\": %f, \"drawing\": %f, "
           "\"spans\": %" G_GUINT64_FORMAT ", \"bytes\": %" G_GUINT64_FORMAT
           ", \"cpus\": %zu, \"path\": %f, \"steps\": %u, \"highlights\": %f, \"listing\": %f, \"counting\": "
           "%f}\n",
           load, pairing, scheduling, statistics, time_drawing(trace, lanes), tl_spans_count(spans),
           tl_spans_memory(spans), sched->n_cpus, walking, critical ? critical->steps->len : 0,
           time_highlights(&scope), listing, counting);
    return table != NULL;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc == 2 && time_all(argv[1], &error))
        return 0;
    g_printerr("%s\n", error ? error->message : "Usage: time-analysis TRACE");
    return 1;
}
