#include "analysis/stats/stats.h"
#include "export/picture.h"
#include "paint/palette.h"
#include "scene/arrange.h"
#include "scene/description.h"
#include "scene/navigate.h"
#include "scene/rows/counter.h"
#include "scene/rows/place.h"
#include "scene/wake-chain.h"
#include "support/fixtures.h"
#include "support/script.h"
#include "support/suite.h"
#include "support/synthetic.h"
#include "view/file/view-file.h"

#define WIDTH 1100
#define HEIGHT 900
#define LEFT 100
#define ONE tl_track_key(TL_TRACK_NAMED, 1)
#define TWO tl_track_key(TL_TRACK_NAMED, 2)

static TlContent *content_of(TlTrace *trace, const TlView *view, const TlScene *scene)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    g_ptr_array_add(traces, trace);
    TlContent *content =
        tl_content_build_with(traces, view, TL_CONTENT_DRAWING, scene ? scene->content : NULL,
                              scene ? scene->analyses : NULL, NULL, NULL);
    ck_assert_ptr_nonnull(content);
    return content;
}

static void analyse(TlScene *scene)
{
    g_autoptr(TlAnalyses) analyses = tl_analyses_build(scene->content->whole, &scene->view->rules,
                                                       TL_ANALYSE_ALL, scene->analyses, NULL, NULL);
    ck_assert_ptr_nonnull(analyses);
    tl_scene_set_analyses(scene, analyses);
}

static void rebuild(TlScene *scene)
{
    g_autoptr(TlContent) content = content_of(scene->content->whole->traces[0].trace, scene->view, scene);
    tl_scene_set_content(scene, content);
}

static TlScene *scene_of(TlTrace *trace)
{
    TlView *view = tl_view_new();
    view->label_width = LEFT;
    g_autoptr(TlContent) content = content_of(trace, view, NULL);
    TlScene *scene = tl_scene_new(view, content, WIDTH, HEIGHT);
    analyse(scene);
    return scene;
}

static TlScene *scene_of_events(const TlSyntheticEvent *events, size_t count)
{
    g_autoptr(TlTrace) trace = tl_synthetic_trace(&(TlSynthetic){.events = events, .n_events = count});
    return scene_of(trace);
}

static TlScene *nested_scene(void)
{
    const TlSyntheticEvent events[] = {
        {0, TWO, "tick", 1, 0},        {100, ONE, "outer-begin", 0, 0}, {200, ONE, "inner-begin", 0, 0},
        {300, ONE, "inner-end", 0, 0}, {400, ONE, "inner-begin", 7, 0}, {450, ONE, "inner-end", 0, 0},
        {500, ONE, "outer-end", 0, 0}, {700, ONE, "outer-begin", 0, 0}, {900, ONE, "tick", 2, 0},
        {1000, TWO, "tick", 3, 0},
    };
    return scene_of_events(events, G_N_ELEMENTS(events));
}

static TlScene *server_scene(void)
{
    g_autofree char *path = g_build_filename(g_getenv("TL_SAMPLES"), "web-server.ctf", NULL);
    g_autoptr(TlTrace) trace = tl_test_open(path, &(TlLoadOptions){0});
    return scene_of(trace);
}

/* A letter a row: Events, Spans, sTates, CPU, Plot, Heading, Deeper, Load. */
static void assert_rows(const TlScene *scene, const char *expected)
{
    static const char letters[TL_N_ROW_KINDS] = {
        [TL_ROW_EVENTS] = 'E',  [TL_ROW_SPANS] = 'S',       [TL_ROW_STATES] = 'T', [TL_ROW_CPU] = 'C',
        [TL_ROW_COUNTER] = 'P', [TL_ROW_CPU_HEADING] = 'H', [TL_ROW_DEEPER] = 'D', [TL_ROW_LOAD] = 'L'};
    g_autoptr(GString) found = g_string_new(NULL);
    for (size_t i = 0; i < scene->rows->n_rows; i++)
        g_string_append_c(found, letters[scene->rows->rows[i].lane.kind]);
    if (g_str_has_suffix(expected, "*"))
        g_string_append_c(g_string_truncate(found, strlen(expected) - 1), '*');
    ck_assert_str_eq(found->str, expected);
}

static double middle_of(const TlScene *scene, size_t row)
{
    return tl_scene_row_top(scene, &scene->rows->rows[row]) + scene->rows->rows[row].height / 2.0;
}

static bool pick(const TlScene *scene, size_t row, int64_t time, TlIntervalRef *item)
{
    return tl_interval_pick(scene, tl_scene_x_of(scene, time), middle_of(scene, row), item);
}

static void assert_described(const TlScene *scene, const TlIntervalRef *item, const char *name,
                             const char *expected)
{
    g_autoptr(TlDescription) facts = tl_interval_describe(scene, item);
    guint at = 0;
    ck_assert(g_ptr_array_find_with_equal_func(facts->names, name, g_str_equal, &at));
    ck_assert_str_eq(facts->values->pdata[at], expected);
}

static TlColor pixel_at(const TlScene *scene, double x, double y)
{
    TlPicture picture = {.view = scene->view,
                         .content = scene->content,
                         .analyses = scene->analyses,
                         .width = WIDTH,
                         .height = HEIGHT,
                         .theme = tl_theme_light()};
    cairo_surface_t *image = tl_picture_image(&picture);
    cairo_surface_flush(image);
    TlColor color =
        ((const uint32_t *)cairo_image_surface_get_data(image))[(int)y * WIDTH + (int)x] & 0xffffff;
    cairo_surface_destroy(image);
    return color;
}

START_TEST(spans_hang_under_their_track)
{
    g_autoptr(TlScene) scene = nested_scene();
    assert_rows(scene, "ESSE");
    ck_assert(!tl_arrange_click_lanes(scene, &scene->rows->rows[0], LEFT / 2.0));
    ck_assert(tl_arrange_click_lanes(scene, &scene->rows->rows[0], LEFT - 10));
    assert_rows(scene, "EE");
    ck_assert(tl_arrange_click_lanes(scene, &scene->rows->rows[0], LEFT - 10));
    tl_view_edit_track(scene->view, "track 2")->pinned = true;
    tl_scene_arrange(scene);
    assert_rows(scene, "EESS");
    tl_arrange_set_height(scene, 3);
    ck_assert_int_eq(scene->rows->scrolling_height, 9);
    scene->view->hide_spans = true;
    tl_scene_arrange(scene);
    assert_rows(scene, "EE");
}
END_TEST

START_TEST(deep_charts_are_capped_but_leave_room_for_rules)
{
    TlSyntheticEvent events[26] = {[24] = {30, ONE, "ask", 0, 0}, [25] = {31, ONE, "answer", 0, 0}};
    for (int i = 0; i < 24; i++)
        events[i] = (TlSyntheticEvent){i, ONE, i < 12 ? "f-call" : "f-return", 0, 0};
    g_autoptr(TlScene) scene = scene_of_events(events, G_N_ELEMENTS(events));
    tl_rules_add_span(&scene->view->rules, &(TlSpanRule){"ask", "answer", NULL, NULL});
    analyse(scene);
    assert_rows(scene, "ESSSSSSSSDS");
    ck_assert_str_eq(scene->rows->rows[9].label, "4 more lanes…");
    ck_assert_str_eq(scene->rows->rows[10].label, "ask → answer");
    ck_assert(tl_arrange_click_lanes(scene, &scene->rows->rows[9], 0));
    assert_rows(scene, "ESSSSSSSSSSSSS");
}
END_TEST

START_TEST(picks_and_steps_through_spans)
{
    g_autoptr(TlScene) scene = nested_scene();
    TlIntervalRef item;
    ck_assert(!pick(scene, 0, 250, &item));
    ck_assert(!pick(scene, 2, 350, &item));
    ck_assert(pick(scene, 1, 250, &item));
    assert_described(scene, &item, "Duration", "400 ns");
    assert_described(scene, &item, "Self time", "250 ns");
    ck_assert(pick(scene, 1, 800, &item));
    assert_described(scene, &item, "Duration", "Unknown: its end was not recorded");
    ck_assert(pick(scene, 2, 250, &item));
    tl_scene_select_interval(scene, &item);
    ck_assert(tl_navigate_step_along(scene, TL_FORWARDS));
    assert_described(scene, &scene->selected_interval, "Begin event", "inner-begin value=7");
    ck_assert(!tl_navigate_step_along(scene, TL_FORWARDS));
}
END_TEST

START_TEST(paints_spans_where_they_are_shifted_and_dims_them)
{
    g_autoptr(TlScene) scene = nested_scene();
    TlTheme theme = tl_theme_light();
    g_autoptr(TlPalette) palette = tl_palette_of_spans(scene->content->whole, scene->analyses);
    TlColor color = tl_theme_color_of_swatch(&theme, tl_palette_swatch_of_span(palette, "inner"));
    TlColor inner = tl_color_mix(theme.background, color, 0.5);
    double y = tl_scene_row_top(scene, &scene->rows->rows[2]);
    ck_assert_uint_eq(pixel_at(scene, tl_scene_x_of(scene, 250), y), inner);
    ck_assert_uint_eq(pixel_at(scene, tl_scene_x_of(scene, 350), y), theme.background);

    tl_view_edit_track(scene->view, "track 1")->slew = 80;
    rebuild(scene);
    ck_assert_uint_eq(pixel_at(scene, tl_scene_x_of(scene, 250), y), theme.background);
    ck_assert_uint_eq(pixel_at(scene, tl_scene_x_of(scene, 350), y), inner);
    TlIntervalRef item;
    ck_assert(pick(scene, 2, 350, &item));
    ck_assert_int_eq(tl_interval_range(scene, &item).from, 280);

    tl_view_set_text(&scene->view->filter, "value == 7");
    rebuild(scene);
    ck_assert_uint_ne(pixel_at(scene, tl_scene_x_of(scene, 350), y), inner);
    ck_assert_uint_eq(pixel_at(scene, tl_scene_x_of(scene, 510), y), inner);
}
END_TEST

START_TEST(analyses_are_reused_until_their_input_changes)
{
    g_autoptr(TlScene) scene = nested_scene();
    g_autoptr(TlAnalyses) first = tl_analyses_ref(scene->analyses);
    tl_view_set_text(&scene->view->filter, "tick");
    tl_view_set_shift(scene->view, 0, 5);
    rebuild(scene);
    ck_assert(tl_analyses_are_current(scene->analyses, scene->content->whole, &scene->view->rules));
    tl_rules_add_counter(&scene->view->rules, &(TlCounterRule){"tick", "value", "track 2"});
    ck_assert(!tl_analyses_are_current(scene->analyses, scene->content->whole, &scene->view->rules));
    analyse(scene);
    ck_assert_ptr_eq(scene->analyses->traces[0].spans, first->traces[0].spans);
    assert_rows(scene, "ESSEP");

    scene->view->group_by = TL_GROUP_FIELD;
    tl_view_set_text(&scene->view->track_by, "value");
    rebuild(scene);
    tl_scene_set_analyses(scene, first);
    ck_assert_ptr_null(scene->analyses);
}
END_TEST

START_TEST(a_spike_is_painted_and_picked_from_afar)
{
    enum {
        COUNT = 100000,
        SPIKE = 61234
    };
    g_autofree TlSyntheticEvent *events = g_new(TlSyntheticEvent, COUNT);
    for (int i = 0; i < COUNT; i++)
        events[i] = (TlSyntheticEvent){i, ONE, "queue", i == SPIKE ? 5000 : 10, 0};
    g_autoptr(TlScene) scene = scene_of_events(events, COUNT);
    tl_rules_add_counter(&scene->view->rules, &(TlCounterRule){"queue", "value", NULL});
    analyse(scene);
    assert_rows(scene, "PE");
    double x = (int)tl_scene_x_of(scene, SPIKE);
    TlTheme theme = tl_theme_light();
    ck_assert_uint_eq(pixel_at(scene, x, TL_TRACKS_TOP + 3), theme.accent);
    ck_assert_uint_eq(pixel_at(scene, x + 2, TL_TRACKS_TOP + 3), theme.background);
    TlIntervalRef item;
    ck_assert(tl_interval_pick(scene, x, middle_of(scene, 0), &item));
    assert_described(scene, &item, "Value", "5,000");
}
END_TEST

static int lightness_of(TlColor color)
{
    return (int)(2 * (color >> 16) + 7 * (color >> 8 & 0xff) + (color & 0xff)) / 10;
}

START_TEST(states_differ_in_lightness)
{
    const TlSyntheticEvent events[] = {
        {0, TWO, "run", 0, 0},   {110, ONE, "ready", 0, 0}, {410, ONE, "run", 0, 0},
        {710, TWO, "run", 0, 0}, {1000, TWO, "tick", 0, 0},
    };
    g_autoptr(TlScene) scene = scene_of_events(events, G_N_ELEMENTS(events));
    tl_view_set_text(&scene->view->rules.ready, "ready");
    tl_view_set_text(&scene->view->rules.running, "run");
    tl_arrange_sort(scene, TL_SORT_ID);
    analyse(scene);
    assert_rows(scene, "LHCETET");
    const TlRow *row = &scene->rows->rows[4];
    int top = tl_scene_row_top(scene, row);
    TlTheme theme = tl_theme_light();
    ck_assert_uint_eq(pixel_at(scene, tl_scene_x_of(scene, 550), top), theme.states[TL_STATE_RUNNING]);
    TlColor runnable = pixel_at(scene, tl_scene_x_of(scene, 250), top);
    TlColor sleeping = pixel_at(scene, tl_scene_x_of(scene, 850), top);
    ck_assert_int_gt(lightness_of(runnable), lightness_of(theme.states[TL_STATE_RUNNING]) + 40);
    ck_assert_int_gt(lightness_of(sleeping), lightness_of(runnable) + 20);
    ck_assert_int_gt(lightness_of(pixel_at(scene, tl_scene_x_of(scene, 50), top)),
                     lightness_of(sleeping) + 10);
    TlIntervalRef item;
    ck_assert(pick(scene, 2, 550, &item));
    assert_described(scene, &item, "Latency", "300 ns");
}
END_TEST

START_TEST(cpus_come_first_or_under_their_tracks)
{
    g_autoptr(TlScene) scene = server_scene();
    assert_rows(scene, "LHCCCCE*");
    ck_assert(tl_arrange_click_lanes(scene, &scene->rows->rows[1], 0));
    assert_rows(scene, "LHE*");
    scene->view->group_by = TL_GROUP_CPU;
    scene->view->hide_spans = true;
    rebuild(scene);
    analyse(scene);
    assert_rows(scene, "LECECECEC");
}
END_TEST

START_TEST(the_chain_leads_to_the_waker_and_ends)
{
    g_autoptr(TlScene) scene = server_scene();
    const TlSched *sched = scene->analyses->traces[0].sched;
    TlIntervalRef item = {.lane = {TL_ROW_CPU, 0, 0, 0}};
    unsigned links = 0;
    for (bool more = tl_lane_seek(sched->cpus[0].slices, 0, &item.interval); more;
         more = tl_interval_step(scene, &item, true)) {
        const TlWakeup *wakeup = tl_wake_chain_wakeup(scene, &item);
        tl_scene_select_interval(scene, &item);
        if (!wakeup || !tl_wake_chain_follow(scene))
            continue;
        links++;
        ck_assert_int_eq(scene->selected_interval.lane.kind, TL_ROW_CPU);
        ck_assert_uint_eq(scene->selected_interval.interval.label, wakeup->waker);
        ck_assert(scene->selected_interval.interval.begin <= wakeup->time &&
                  wakeup->time <= scene->selected_interval.interval.end);
        for (unsigned steps = 0; tl_wake_chain_follow(scene); steps++)
            ck_assert_uint_lt(steps, 1000);
    }
    ck_assert_uint_gt(links, 10);
}
END_TEST

START_TEST(the_chain_ends_at_a_timer)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *const fields = "prev_tid prev_state next_tid";
    g_autoptr(TlTrace) trace = tl_script_as_ctf(
        scratch, "trace", "s32 tid;",
        SCRIPT({"sched_switch", fields, {0, 0, 8}, 0, 0}, {"hrtimer_expire_entry", "", {0}, 8, 0},
               {"sched_waking", "tid", {7}, 8, 0}, {"hrtimer_expire_exit", "", {0}, 8, 0},
               {"sched_switch", fields, {8, 0, 7}, 8, 0}, {"sched_switch", fields, {7, 1, 0}, 7, 0}));
    g_autoptr(TlScene) scene = scene_of(trace);
    TlIntervalRef item = {.lane = {TL_ROW_CPU, 0, 0, 0}};
    ck_assert(tl_lane_seek(scene->analyses->traces[0].sched->cpus[0].slices, trace->end, &item.interval));
    tl_scene_select_interval(scene, &item);
    ck_assert(!tl_wake_chain_follow(scene));
    ck_assert_str_eq(tl_wake_chain_explain_end(scene), "A timer woke this thread, so the chain ends here");
    g_autoptr(TlDescription) facts = tl_interval_describe(scene, &item);
    ck_assert(g_ptr_array_find_with_equal_func(facts->values, "A timer", g_str_equal, NULL));
}
END_TEST

START_TEST(lanes_arrive_without_losing_the_place)
{
    g_autoptr(TlScene) whole = server_scene();
    TlView *saved = tl_view_new();
    saved->scroll = 400;
    g_autoptr(TlScene) scene = tl_scene_new(saved, whole->content, WIDTH, 300);
    ck_assert_int_lt(scene->view->scroll, 400);
    analyse(scene);
    ck_assert_int_eq(scene->view->scroll, 400);

    g_autoptr(TlScene) scrolled = tl_scene_new(tl_view_new(), whole->content, WIDTH, 300);
    tl_scene_scroll_to(scrolled, 150);
    scrolled->is_in_use = true;
    const char *top = tl_scene_row_at(scrolled, TL_TRACKS_TOP)->name;
    analyse(scrolled);
    ck_assert_str_eq(tl_scene_row_at(scrolled, TL_TRACKS_TOP)->name, top);
}
END_TEST

START_TEST(a_saved_view_keeps_rules_and_the_selection)
{
    g_autoptr(TlScene) scene = nested_scene();
    TlView *view = scene->view;
    TlIntervalRef item;
    ck_assert(pick(scene, 2, 420, &item));
    tl_scene_select_interval(scene, &item);
    tl_rules_add_span(&view->rules, &(TlSpanRule){"a,b", "c", "id", NULL});
    tl_rules_add_counter(&view->rules, &(TlCounterRule){"tick", "value", "track 2"});
    tl_view_set_text(&view->rules.ready, "ready");
    tl_view_set_text(&view->rules.running, "run");
    view->hide_cpus = view->hide_states = tl_view_edit_track(view, "track 1")->deep = true;

    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = tl_scratch_path(scratch, "view.json");
    g_autoptr(TlViewFile) file = tl_view_file_new();
    tl_view_restore(file->view, view);
    ck_assert(tl_view_file_write(file, NULL, path, NULL));
    g_autoptr(TlViewFile) again = tl_view_file_read(path, NULL);
    ck_assert(tl_rules_equal(&again->view->rules, &view->rules));
    ck_assert(again->view->hide_cpus && again->view->hide_states && !again->view->hide_spans);
    ck_assert(tl_view_track(again->view, "track 1")->deep);

    g_autoptr(TlScene) other = tl_scene_new(tl_view_snapshot(again->view), scene->content, WIDTH, HEIGHT);
    analyse(other);
    ck_assert(other->has_interval);
    ck_assert_int_eq(other->selected_interval.interval.begin, 400);
    for (TlRowKind kind = 0; kind < TL_N_ROW_KINDS; kind++)
        ck_assert(!tl_interval_find(other, (TlIntervalId){{kind, 0, 99, 99}, 400, 50}, &item));
}
END_TEST

/* Goes to the place of a cell in the table's first row. */
static void visit_cell(TlScene *scene, TlStatsBy by, const char *key, int64_t *value)
{
    TlScope scope = tl_scope_whole(scene->content->whole);
    g_autofree TlSpans **spans = tl_analyses_spans(scene->analyses);
    g_autofree TlSched **sched = tl_analyses_sched(scene->analyses);
    g_autoptr(TlTable) table = tl_stats_table(&scope, by, spans, sched, NULL, NULL);
    const TlCell *cell = &tl_table_row(table, 0)[tl_table_find_column(table, key)];
    *value = cell->integer;
    ck_assert_ptr_nonnull(tl_table_place(table, cell));
    tl_place_visit(scene, scope.timeline, tl_table_place(table, cell));
}

START_TEST(a_worst_case_leads_to_its_moment)
{
    static const struct {
        TlStatsBy by;
        const char *key;
    } cells[] = {{TL_STATS_SPAN, "min_ns"},
                 {TL_STATS_SPAN, "max_ns"},
                 {TL_STATS_THREAD, "latency_max_ns"},
                 {TL_STATS_THREAD, "slice_max_ns"},
                 {TL_STATS_PROCESS, "latency_max_ns"}};
    g_autoptr(TlScene) scene = server_scene();
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        scene->view->hide_spans = scene->view->hide_states = true;
        tl_scene_arrange(scene);
        tl_scene_select(scene, NULL);
        int64_t length = 0;
        visit_cell(scene, cells[i].by, cells[i].key, &length);
        ck_assert(scene->has_interval);
        TlRange range = tl_interval_range(scene, &scene->selected_interval);
        ck_assert_int_eq(range.to - range.from, length);
        ck_assert_int_le(tl_viewport_first(&scene->view->viewport), range.from);
        ck_assert_int_ge(tl_viewport_last(&scene->view->viewport), range.to);
        ck_assert_ptr_nonnull(tl_lane_row(scene, scene->selected_interval.lane));
    }
}
END_TEST

START_TEST(a_row_leads_to_the_events_that_it_counts)
{
    const TlSyntheticEvent events[] = {
        {0, ONE, "rare", 0, 0},   {400, TWO, "tick", 0, 0},
        {450, ONE, "tick", 0, 0}, {500, TWO, "tick", 0, 0},
        {600, TWO, "tock", 0, 0}, {9000, tl_track_key(TL_TRACK_NAMED, 3), "last", 0, 0}};
    g_autoptr(TlScene) scene = scene_of_events(events, G_N_ELEMENTS(events));
    for (TlStatsBy by = TL_STATS_TYPE; by <= TL_STATS_TRACK; by++) {
        int64_t unused = 0;
        int64_t last = by == TL_STATS_TYPE ? 500 : 600;
        tl_scene_select(scene, NULL);
        visit_cell(scene, by, "name", &unused);
        ck_assert(scene->has_selection && scene->selection.entry.time == 400);
        ck_assert_int_ge(tl_viewport_last(&scene->view->viewport), last);
        ck_assert_int_lt(tl_viewport_last(&scene->view->viewport), last + 50);
    }
}
END_TEST

START_TEST(a_scale_has_no_exponent_where_digits_are_as_short)
{
    g_autofree char *large = tl_counter_format_value(32595.7, false);
    g_autofree char *small = tl_counter_format_value(189.62, false);
    g_autofree char *exact = tl_counter_format_value(32595.7, true);
    ck_assert_str_eq(large, "32,596");
    ck_assert_str_eq(small, "189.6");
    ck_assert_str_eq(exact, "32595.7");
}
END_TEST

TL_TEST_MAIN("lanes", a_scale_has_no_exponent_where_digits_are_as_short, spans_hang_under_their_track,
             deep_charts_are_capped_but_leave_room_for_rules, a_worst_case_leads_to_its_moment,
             a_row_leads_to_the_events_that_it_counts, picks_and_steps_through_spans,
             paints_spans_where_they_are_shifted_and_dims_them, analyses_are_reused_until_their_input_changes,
             a_spike_is_painted_and_picked_from_afar, states_differ_in_lightness,
             cpus_come_first_or_under_their_tracks, the_chain_leads_to_the_waker_and_ends,
             the_chain_ends_at_a_timer, lanes_arrive_without_losing_the_place,
             a_saved_view_keeps_rules_and_the_selection)
