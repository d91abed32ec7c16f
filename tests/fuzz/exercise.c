#include "fuzz/exercise.h"

#include "analysis/highlights/highlights.h"
#include "analysis/sched/critical-path.h"
#include "analysis/stats/stats.h"
#include "export/export.h"
#include "export/picture.h"
#include "export/records.h"
#include "export/summary.h"
#include "export/table-writer.h"
#include "formats/formats.h"
#include "model/merge.h"
#include "scene/describe.h"
#include "scene/details.h"
#include "support/string-sink.h"

#define EVENTS_DECODED 256
#define EVENTS_DESCRIBED 3
#define PAINTED_ONE_IN 4 /* painting costs many times what loading does */
#define WIDTH 320
#define HEIGHT 160

/* Takes the next small number out of a choice. */
static unsigned pick(uint32_t *choice, unsigned count)
{
    unsigned picked = *choice % count;
    *choice /= count;
    return picked;
}

/* Valid UTF-8 that cannot steer a terminal. */
static void check_text(const char *text, size_t length)
{
    if (!g_utf8_validate_len(text, length, NULL))
        g_error("A text is not UTF-8.");
    for (const char *at = text; at < text + length; at = g_utf8_next_char(at)) {
        if (g_unichar_iscntrl(g_utf8_get_char(at)) && !strchr("\t\r\n", *at))
            g_error("A text holds the control character %#x.", g_utf8_get_char(at));
    }
}

/* Takes `details`. */
static void check_details(GArray *details)
{
    g_autoptr(GString) text = g_string_new(NULL);
    tl_details_append_text(text, details);
    check_text(text->str, text->len);
    g_array_unref(details);
}

static void describe(const TlScene *scene, TlEventRef event)
{
    g_auto(GStrv) lines = tl_describe_event(scene, event, 0);
    for (char **line = lines; *line; line++)
        check_text(*line, strlen(*line));
    const TlEvent *decoded = tl_scene_decode(scene, event, TL_DECODE_ALL);
    check_details(tl_details_of_position(scene, event, decoded));
    check_details(tl_details_of_payload(decoded));
}

TlTimeline *tl_fuzz_timeline(TlTrace *trace)
{
    return tl_timeline_new(&(TlAlignedTrace){trace, trace->grouping, trace->grouping->index, .shift = 0}, 1);
}

static size_t find_first_events(TlTimeline *timeline, TlEventRef events[EVENTS_DECODED])
{
    g_autoptr(TlMerge) merge = tl_merge_new(timeline, INT64_MIN, INT64_MAX);
    return tl_merge_read(merge, events, EVENTS_DECODED);
}

void tl_fuzz_decode_events(TlTrace *trace)
{
    g_autoptr(TlTimeline) timeline = tl_fuzz_timeline(trace);
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    TlEventRef events[EVENTS_DECODED];
    size_t count = find_first_events(timeline, events);
    for (size_t i = 0; i < count; i++)
        tl_decoder_decode(decoder, events[i].entry, TL_DECODE_ALL);
}

static void describe_events(const TlView *view, TlContent *content, uint32_t choice)
{
    g_autoptr(TlScene) scene = tl_scene_new(tl_view_copy(view), content, WIDTH, HEIGHT);
    TlEventRef events[EVENTS_DECODED];
    size_t count = find_first_events(content->whole, events);
    for (size_t i = 0; i < MIN(count, EVENTS_DESCRIBED); i++)
        describe(scene, events[(choice + i) % count]);
    check_details(tl_details_of_traces(scene));
}

static void append_summary(GString *text, const TlContent *content)
{
    g_autoptr(TlSummary) summary =
        tl_summary_new(content->shown, content->alignment, INT64_MIN, INT64_MAX, NULL);
    tl_summary_append_text(text, summary);
    tl_summary_append_json(text, summary);
}

static void append_table(GString *text, const TlExport *export, TlStatsBy by)
{
    g_autofree TlSpans **spans = tl_analyses_spans(export->analyses);
    g_autofree TlSched **sched = tl_analyses_sched(export->analyses);
    g_autoptr(TlTable) table = tl_stats_table(&export->scope, by, spans, sched, NULL, NULL);
    if (!table)
        return;
    tl_table_append_text(text, table, export->scope.timeline->begin);
    tl_table_append_jsonl(text, table);
    tl_table_append_csv(text, table);
}

static void write_output(const TlContent *content, const TlAnalyses *analyses, uint32_t choice)
{
    static const TlRecordFormat *const listings[] = {&tl_records_as_text, &tl_records_as_jsonl};
    static const char *const exports[] = {"chrome", "csv", "folded", "cpel"};
    const TlExport export = {tl_scope_whole(content->shown), .analyses = analyses};
    g_autoptr(GString) text = g_string_new(NULL);
    const char *name = "";
    switch (pick(&choice, 4)) {
    case 0:
        append_summary(text, content);
        break;
    case 1:
        append_table(text, &export, pick(&choice, TL_STATS_LINE + 1));
        break;
    case 2:
        tl_records_write(content->shown, INT64_MIN, INT64_MAX,
                         listings[pick(&choice, G_N_ELEMENTS(listings))], tl_sink_for_string(text), NULL,
                         NULL);
        break;
    default:
        name = exports[pick(&choice, G_N_ELEMENTS(exports))];
        tl_export_find_format(name, NULL)->write(&export, tl_sink_for_string(text), NULL, NULL);
    }
    if (!g_str_equal(name, "cpel"))
        check_text(text->str, text->len);
}

static void find_highlights(const TlContent *content, const TlAnalyses *analyses)
{
    const TlScope scope = tl_scope_whole(content->shown);
    g_autoptr(TlHighlights) highlights = tl_highlights_find(&scope, analyses, NULL, NULL);
    for (guint i = 0; highlights && i < highlights->found->len; i++) {
        const TlHighlight *highlight = highlights->found->pdata[i];
        check_text(highlight->text, strlen(highlight->text));
    }
}

static void follow_path(TlTrace *trace, TlSched *sched, uint32_t choice)
{
    if (sched->n_threads == 0 || trace->begin >= trace->end)
        return;
    g_autoptr(TlCriticalPath) path = tl_critical_path_new(
        trace, sched, &sched->threads[choice % sched->n_threads], trace->begin, trace->end, NULL, NULL);
    int64_t reached = trace->begin;
    for (guint i = 0; i < path->steps->len; i++) {
        const TlPathStep *step = &g_array_index(path->steps, TlPathStep, i);
        if (step->begin != reached)
            g_error("The steps of a critical path do not meet.");
        reached = step->end;
    }
    if (reached != trace->end)
        g_error("A critical path does not fill its range.");
}

void tl_fuzz_exercise(const GPtrArray *traces, const TlView *view, uint32_t choice)
{
    g_autoptr(TlContent) content = tl_content_build(traces, view, TL_CONTENT_DRAWING, NULL, NULL, NULL);
    g_autoptr(TlAnalyses) first =
        content ? tl_analyses_build(content->whole, &view->rules, TL_ANALYSE_ALL, NULL, NULL, NULL) : NULL;
    g_autoptr(TlAnalyses) analyses =
        first ? tl_analyses_add_stacks(first, content->whole, view->profile, NULL, NULL) : NULL;
    if (!analyses)
        return;
    describe_events(view, content, choice);
    const TlPicture picture = {view, content, analyses, WIDTH, HEIGHT, .theme = tl_theme_light()};
    cairo_surface_destroy(tl_picture_image(&picture));
    write_output(content, analyses, choice);
    find_highlights(content, analyses);
    follow_path(traces->pdata[0], analyses->traces[0].sched, choice);
}

void tl_fuzz_exercise_path(const char *path, const TlLoadOptions *options, uint32_t choice)
{
    g_autoptr(GError) error = NULL;
    TlTrace *trace = tl_trace_open(path, options, NULL, &error);
    if (!trace) {
        if (!error)
            g_error("A trace was refused without a reason.");
        return;
    }
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)tl_trace_unref);
    g_ptr_array_add(traces, trace);
    tl_fuzz_decode_events(trace);
    if (pick(&choice, PAINTED_ONE_IN) != 0)
        return;
    g_autoptr(TlView) view = tl_view_new();
    view->group_by = pick(&choice, 4) == 0 ? TL_GROUP_CPU : TL_GROUP_THREAD;
    view->time_mode = pick(&choice, TL_TIMES_WALL_CLOCK + 1);
    view->has_viewport = pick(&choice, 2);
    view->viewport = tl_viewport_around(trace->begin, tl_time_add(trace->begin, 1000));
    tl_fuzz_exercise(traces, view, choice);
}
