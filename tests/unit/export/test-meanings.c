/* What a loader can say of its events, followed to the rows, the picture, the details and the exports. */
#include "export/export.h"
#include "export/picture.h"
#include "export/summary.h"
#include "scene/details.h"
#include "scene/flows.h"
#include "scene/span-flows.h"
#include "scene/trail.h"
#include "support/analyses.h"
#include "support/fixtures.h"
#include "support/string-sink.h"
#include "support/suite.h"
#include "support/synthetic.h"

#include <json-glib/json-glib.h>
#include <math.h>

#define WIDTH 900
#define HEIGHT 400

static TlTrace *load(TlMappedFile *cached_as)
{
    const TlTrackKey cpu = tl_track_key(TL_TRACK_THREAD, 7);
    const TlTrackKey gpu = tl_track_key(TL_TRACK_NAMED, 1);
    const TlTrackKey other = tl_track_key(TL_TRACK_NAMED, 2);
    const TlSyntheticEvent events[] = {{1000, cpu, "launch", 0, 0}, {2000, cpu, "memory", 0, 0},
                                       {3000, other, "tick", 0, 0}, {5000, gpu, "kernel", 0, 0},
                                       {6000, cpu, "memory", 0, 0}, {7000, gpu, "kernel", 0, 0}};
    const TlSyntheticMeaning meanings[] = {
        {.span = {TL_PHASE_COMPLETE, 2000}, .flows = {{9, .leaves = true}}, .n_flows = 1},
        {.counters = {{"used", 3}, {"free", 5}}, .n_counters = 2},
        {.span = {TL_PHASE_ID_BEGIN, .id = 4, .name = "request"}},
        {.span = {TL_PHASE_COMPLETE, 3000, .name = "gemm"}, .flows = {{9, .arrives = true}}, .n_flows = 1},
        {.span = {TL_PHASE_ID_END, .id = 4}, .counters = {{"used", 8}, {"free", NAN}}, .n_counters = 2},
        {.span = {TL_PHASE_COMPLETE, 3000, .name = "copy"}},
    };
    const TlThreadChange changes[] = {
        {TL_THREAD_NAMED, .id = 7, .tid = 7, .pid = 7, .name = "train", .name_length = 5},
        {TL_TRACK_JOINED, .id = 1, .pid = 7}};
    const TlSynthetic synthetic = {events, G_N_ELEMENTS(events), .changes = changes, .n_changes = 2,
                                   .meanings = meanings};
    return cached_as ? tl_synthetic_cached_trace(&synthetic, cached_as) : tl_synthetic_trace(&synthetic);
}

static TlScene *scene_of(TlTrace *taken)
{
    g_autoptr(TlTrace) trace = taken;
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    g_ptr_array_add(traces, trace);
    TlView *view = tl_view_new();
    g_autoptr(TlContent) content = tl_content_build(traces, view, TL_CONTENT_PICTURE, NULL, NULL, NULL);
    g_autoptr(TlAnalyses) analyses =
        tl_analyses_build(content->whole, &view->rules, TL_ANALYSE_ALL, NULL, NULL, NULL);
    TlScene *scene = tl_scene_new(view, content, WIDTH, HEIGHT);
    tl_scene_set_analyses(scene, analyses);
    return scene;
}

static TlScene *make_scene(void)
{
    return scene_of(load(NULL));
}

START_TEST(rows_have_the_process_and_the_counters)
{
    g_autoptr(TlScene) scene = make_scene();
    const TlTrackInfo *tracks = scene->content->tracks->tracks;
    ck_assert_str_eq(tracks[0].label, "track 2");
    ck_assert_ptr_null(tracks[0].group);
    ck_assert_str_eq(tracks[1].group->label, "train (7)");
    ck_assert_ptr_eq(tracks[1].group, tracks[2].group);

    size_t n_counters = 0;
    for (size_t i = 0; i < scene->rows->n_rows; i++)
        n_counters += g_strcmp0(scene->rows->rows[i].label, "used") == 0 ||
                      g_strcmp0(scene->rows->rows[i].label, "free") == 0;
    ck_assert_uint_eq(n_counters, 2);
    ck_assert_uint_eq(scene->analyses->plots[0].counter->n_points, 1);
    ck_assert(tl_counter_at(scene->analyses->plots[1].counter, 5999)->value == 3);
    ck_assert(tl_counter_at(scene->analyses->plots[1].counter, 6000)->value == 8);
}
END_TEST

START_TEST(an_exec_gives_a_lone_thread_no_heading)
{
    const TlSyntheticEvent event = {1000, tl_track_key(TL_TRACK_THREAD, 7), "tick", 0, 0};
    const TlThreadChange changes[] = {
        {TL_PROCESS_NAMED, .id = 7, .pid = 7, .name = "bash", .name_length = 4},
        {TL_THREAD_NAMED, 1, .id = 7, .tid = 7, .pid = 7, .name = "bash", .name_length = 4},
        {TL_THREAD_NAMED, 500, .id = 7, .tid = 7, .pid = 7, .name = "make", .name_length = 4}};
    g_autoptr(TlScene) scene =
        scene_of(tl_synthetic_trace(&(TlSynthetic){&event, 1, .changes = changes, .n_changes = 3}));
    ck_assert_str_eq(scene->content->tracks->tracks[0].label, "make (7)");
    ck_assert_ptr_null(scene->content->tracks->tracks[0].group);
}
END_TEST

static uint8_t *paint_pixels(const TlScene *scene, bool flows)
{
    TlAnalysedTrace *analysed = (TlAnalysedTrace *)scene->analyses->traces;
    g_autoptr(TlTrace) plain = tl_synthetic_trace(&(TlSynthetic){0});
    g_autoptr(TlFlows) none = tl_flows_new(NULL, NULL, plain, plain->grouping, NULL, NULL);
    TlFlows *own = analysed->flows;
    analysed->flows = flows ? own : none;
    cairo_surface_t *image = tl_picture_image(
        &(TlPicture){scene->view, scene->content, scene->analyses, WIDTH, HEIGHT, .theme = tl_theme_light()});
    analysed->flows = own;
    uint8_t *pixels = g_memdup2(cairo_image_surface_get_data(image), (size_t)WIDTH * HEIGHT * 4);
    cairo_surface_destroy(image);
    return pixels;
}

START_TEST(a_flow_is_an_arrow_and_a_detail)
{
    g_autoptr(TlScene) scene = make_scene();
    g_autoptr(GArray) records = tl_synthetic_records(scene->content->whole, 5000, 5000);
    TlEventRef kernel = g_array_index(records, TlEventRef, 0);
    g_autoptr(GArray) arrows = tl_scene_arrows(scene);
    ck_assert_uint_eq(arrows->len, 1);
    const TlArrow *arrow = &g_array_index(arrows, TlArrow, 0);
    ck_assert(arrow->from_x == tl_scene_x_of(scene, 1000) && arrow->to_x == tl_scene_x_of(scene, 5000));
    ck_assert_ptr_eq(tl_scene_row_at(scene, arrow->to_y), tl_scene_row_of(scene, kernel));

    g_autofree uint8_t *with = paint_pixels(scene, true);
    g_autofree uint8_t *without = paint_pixels(scene, false);
    size_t middle_row = (size_t)((arrow->from_y + arrow->to_y) / 2) * WIDTH * 4;
    ck_assert_mem_ne(with + middle_row, without + middle_row, (size_t)WIDTH * 4);

    g_autoptr(GArray) details =
        tl_details_of_position(scene, kernel, tl_scene_decode(scene, kernel, TL_DECODE_ALL));
    g_autoptr(GString) text = g_string_new(NULL);
    tl_details_append_text(text, details);
    ck_assert_ptr_nonnull(strstr(text->str, "Flow from: launch on train (7), 4"));

    scene->view->viewport = tl_viewport_of_range(2000, 4000);
    g_autoptr(GArray) passing = tl_scene_arrows(scene);
    ck_assert_uint_eq(passing->len, 0);
    scene->view->viewport = tl_viewport_of_range(2000, 6000);
    g_autoptr(GArray) arriving = tl_scene_arrows(scene);
    ck_assert_uint_eq(arriving->len, 1);
}
END_TEST

/* Returns the name of the span that is then selected, "event", or NULL if there was no flow. */
static const char *follow(TlScene *scene, bool forwards)
{
    if (!tl_scene_follow_flow(scene, forwards))
        return NULL;
    return scene->has_interval
               ? tl_spans_name(scene->analyses->traces[0].spans, scene->selected_interval.interval.label)
               : "event";
}

static void select_event_at(TlScene *scene, int64_t time)
{
    g_autoptr(GArray) records = tl_synthetic_records(scene->content->whole, time, time);
    tl_scene_select(scene, &g_array_index(records, TlEventRef, 0));
}

/* As PyTorch writes them: the ends of the flows are events of their own, within the spans. */
START_TEST(flows_belong_to_spans_and_are_followed)
{
    const TlTrackKey cpu = tl_track_key(TL_TRACK_NAMED, 1), gpu = tl_track_key(TL_TRACK_NAMED, 2);
    const TlSyntheticEvent events[] = {{100, cpu, "a", 0, 0}, {200, cpu, "a", 0, 0}, {210, cpu, "s", 0, 0},
                                       {400, gpu, "a", 0, 0}, {500, gpu, "f", 0, 0}, {500, gpu, "a", 0, 0},
                                       {600, gpu, "a", 0, 0}, {610, gpu, "s", 0, 0}, {620, gpu, "s", 0, 0},
                                       {800, cpu, "f", 0, 0}, {900, cpu, "a", 0, 0}};
    const TlSyntheticMeaning meanings[] = {
        {.span = {TL_PHASE_COMPLETE, 300, .name = "matmul"}},
        {.span = {TL_PHASE_COMPLETE, 50, .name = "launch"}},
        {.flows = {{1, .leaves = true}}, .n_flows = 1},
        {.span = {TL_PHASE_COMPLETE, 100, .name = "earlier"}},
        {.flows = {{1, .arrives = true}}, .n_flows = 1},
        {.span = {TL_PHASE_COMPLETE, 200, .name = "gemm"}},
        {.span = {TL_PHASE_COMPLETE, 50, .name = "notify"}},
        {.flows = {{2, .leaves = true}}, .n_flows = 1},
        {.flows = {{3, .leaves = true}}, .n_flows = 1},
        {.flows = {{2, .arrives = true}}, .n_flows = 1},
        {.span = {TL_PHASE_COMPLETE, 50, .name = "done"}, .flows = {{3, .arrives = true}}, .n_flows = 1}};
    g_autoptr(TlScene) scene =
        scene_of(tl_synthetic_trace(&(TlSynthetic){events, G_N_ELEMENTS(events), .meanings = meanings}));
    ck_assert_pstr_eq(follow(scene, true), NULL);
    select_event_at(scene, 400);
    ck_assert_pstr_eq(follow(scene, false), NULL);
    select_event_at(scene, 100);
    ck_assert_pstr_eq(follow(scene, true), "gemm");

    g_autoptr(GArray) arrows = tl_scene_selected_arrows(scene);
    ck_assert_uint_eq(arrows->len, 1);
    ck_assert(g_array_index(arrows, TlArrow, 0).from_x == tl_scene_x_of(scene, 210));
    g_autoptr(GArray) details = tl_details_of_interval_events(scene, &scene->selected_interval);
    g_autoptr(GString) text = g_string_new(NULL);
    tl_details_append_text(text, details);
    ck_assert_ptr_nonnull(strstr(text->str, "Flow from: s on track 1, 290"));
    ck_assert_ptr_null(strstr(text->str, "Flow to"));

    ck_assert_pstr_eq(follow(scene, true), "event");
    ck_assert_int_eq(scene->selection.entry.time, 800);
    select_event_at(scene, 900);
    ck_assert_pstr_eq(follow(scene, false), "event");
    ck_assert_int_eq(scene->selection.entry.time, 620);
    ck_assert_pstr_eq(follow(scene, false), "launch");
    ck_assert_pstr_eq(follow(scene, false), NULL);
    select_event_at(scene, 620);
    ck_assert_pstr_eq(follow(scene, true), "done");
}
END_TEST

START_TEST(a_span_that_ends_on_another_track_has_an_arrow)
{
    g_autoptr(TlScene) scene = make_scene();
    g_autoptr(GArray) arrows = tl_scene_span_arrows(scene);
    ck_assert_uint_eq(arrows->len, 1);
    const TlArrow *arrow = &g_array_index(arrows, TlArrow, 0);
    ck_assert(arrow->from_x == tl_scene_x_of(scene, 3000) && arrow->to_x == tl_scene_x_of(scene, 6000));
    ck_assert_str_eq(tl_scene_row_at(scene, arrow->from_y)->label, "track 2");
    ck_assert_str_eq(tl_scene_row_at(scene, arrow->to_y)->label, "train (7)");
}
END_TEST

START_TEST(a_hop_is_in_view_even_if_its_events_are_not)
{
    g_autoptr(TlScene) scene = make_scene();
    scene->view->followed = (TlFollowed){g_strdup("value"), .value = g_strdup("0")};
    g_autoptr(TlTrail) trail = tl_trail_new(scene->content->shown, &scene->view->followed, NULL, NULL);
    tl_scene_set_trail(scene, trail);
    tl_scene_set_viewport(scene, tl_viewport_of_range(3500, 4500));
    uint64_t n_events = 1;
    g_autoptr(GArray) hops = tl_scene_hops(scene, &n_events);
    ck_assert_uint_eq(n_events, 0);
    ck_assert_uint_eq(hops->len, 1);
    ck_assert_int_eq(g_array_index(hops, TlHop, 0).delay, 2000);
    tl_scene_select(scene, &g_array_index(hops, TlHop, 0).from);
    g_autoptr(GArray) arrows = tl_scene_selected_arrows(scene);
    ck_assert_uint_eq(arrows->len, 2);
}
END_TEST

START_TEST(exports_have_it_all)
{
    g_autoptr(TlScene) scene = make_scene();
    g_autoptr(GString) out = g_string_new(NULL);
    const TlExport export = {.scope = tl_scope_whole(scene->content->whole), .analyses = scene->analyses};
    ck_assert(tl_export_find_format("chrome", NULL)->write(&export, tl_sink_for_string(out), NULL, NULL));
    g_autoptr(JsonNode) parsed = json_from_string(out->str, NULL);
    ck_assert_ptr_nonnull(parsed);
    static const char *const parts[] = {
        "\"name\":\"gemm\",\"pid\":7,",
        "\"ts\":7.000,\"dur\":3.000,\"args\":{\"begin\":{\"value\":0}}}",
        "\"name\":\"request\"",
        "\"ts\":6.000,\"args\":{\"value\":8",
        "{\"ph\":\"s\",\"cat\":\"flow\",\"name\":\"flow\",\"pid\":7,\"tid\":7,\"ts\":1.000,\"id\":1}",
        "\"ts\":5.000,\"id\":1,\"bp\":\"e\"}"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        ck_assert_msg(strstr(out->str, parts[i]), "%s is missing", parts[i]);

    g_autoptr(TlSummary) summary =
        tl_summary_new(scene->content->whole, scene->content->alignment, INT64_MIN, INT64_MAX, NULL);
    tl_summary_append_text(g_string_truncate(out, 0), summary);
    ck_assert_ptr_nonnull(strstr(out->str, "track 1, in train (7)\n"));
    tl_summary_append_json(g_string_truncate(out, 0), summary);
    ck_assert_ptr_nonnull(strstr(out->str, "\"process\":\"train (7)\""));
}
END_TEST

START_TEST(the_cache_gives_the_same)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_setenv("XDG_CACHE_HOME", tl_scratch_path(scratch, "cache"), TRUE);
    g_setenv("TRACELANE_CACHE_THRESHOLD", "0", TRUE);
    g_autoptr(TlMappedFile) file = tl_mapped_file_open(tl_scratch_write(scratch, "trace", "x", 1), NULL);
    for (int round = 0; round < 2; round++) {
        g_autoptr(TlTrace) trace = load(file);
        ck_assert_int_eq(trace->cache_use, round == 0 ? TL_CACHE_STORED : TL_CACHE_REUSED);
        ck_assert_int_eq(trace->end, 10000);
        ck_assert_int_eq(tl_track_process(&trace->grouping->tracks[0])->pid, 7);
        tl_assert_listing(tl_test_list_spans(trace, NULL), "track 1|0|gemm|5000-8000\n"
                                                           "track 1|1|copy|7000-10000\n"
                                                           "track 2|0|request|3000-6000\n"
                                                           "train (7)|0|launch|1000-3000\n");
        g_autoptr(TlSpans) spans = tl_test_spans(trace, NULL);
        ck_assert(tl_spans_lane_nests(spans, 0, 0) && !tl_spans_lane_nests(spans, 1, 0));
    }
}
END_TEST

TL_TEST_MAIN("meanings", an_exec_gives_a_lone_thread_no_heading, rows_have_the_process_and_the_counters,
             a_flow_is_an_arrow_and_a_detail, flows_belong_to_spans_and_are_followed,
             a_span_that_ends_on_another_track_has_an_arrow, a_hop_is_in_view_even_if_its_events_are_not,
             exports_have_it_all, the_cache_gives_the_same)
