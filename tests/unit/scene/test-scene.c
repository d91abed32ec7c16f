/* Rows, navigation and painting, on a trace of two processes: app with threads 10 and 11, and db with 20. */
#include "export/picture.h"
#include "scene/arrange.h"
#include "scene/details.h"
#include "scene/navigate.h"
#include "support/suite.h"
#include "support/synthetic.h"
#include "view/view-names.h"

#include <pango/pangocairo.h>

#define THREAD(tid) ((uint64_t)TL_TRACK_THREAD << 60 | (tid))
#define WIDTH 800
#define HEIGHT 300

static const TlSyntheticEvent events[] = {
    {1000, THREAD(20), "query", 1, 0}, {2000, THREAD(10), "rx", 2, 0}, {3000, THREAD(11), "tx", 3, 1},
    {4000, THREAD(10), "rx", 4, 1},    {5000, THREAD(11), "tx", 5, 1}, {6000, THREAD(11), "drop", 6, 0},
    {9000, THREAD(11), "tx", 7, 0},
};

static TlScene *scene_of(TlView *view, const TlSynthetic *synthetic)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)tl_trace_unref);
    g_ptr_array_add(traces, tl_synthetic_trace(synthetic));
    g_autoptr(TlContent) content = tl_content_build(traces, view, TL_CONTENT_DRAWING, NULL, NULL, NULL);
    return tl_scene_new(view, content, WIDTH, HEIGHT);
}

static TlScene *make_scene(TlView *view, const TlSyntheticEvent *all, size_t count)
{
    static const TlThreadChange facts[] = {
        {TL_THREAD_NAMED, .id = 10, .tid = 10, .pid = 10, .name = "app", .name_length = 3},
        {TL_THREAD_NAMED, .id = 11, .tid = 11, .pid = 10, .name = "net", .name_length = 3},
        {TL_THREAD_NAMED, .id = 20, .tid = 20, .pid = 20, .name = "db", .name_length = 2},
    };
    return scene_of(view, &(TlSynthetic){all, count, .changes = facts, .n_changes = G_N_ELEMENTS(facts)});
}

static TlScene *usual_scene(void)
{
    return make_scene(tl_view_new(), events, G_N_ELEMENTS(events));
}

static void rebuild(TlScene *scene)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    g_ptr_array_add(traces, scene->content->whole->traces[0].trace);
    g_autoptr(TlContent) content =
        tl_content_build(traces, scene->view, TL_CONTENT_DRAWING, scene->content, NULL, NULL);
    tl_scene_set_content(scene, content);
}

static void assert_rows(const TlScene *scene, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const TlRow *row = scene->rows->rows; row < scene->rows->rows + scene->rows->n_rows; row++)
        g_string_append_printf(text, "%s%s%s;", row->is_pinned ? "*" : "",
                               row->is_group      ? "+"
                               : row->is_indented ? " "
                                                  : "",
                               row->label);
    ck_assert_str_eq(text->str, expected);
}

START_TEST(threads_stand_under_their_process)
{
    g_autoptr(TlScene) scene = usual_scene();
    assert_rows(scene, "+app (10); app (10); net (11);db (20);");
    tl_arrange_sort(scene, TL_SORT_EVENTS);
    assert_rows(scene, "+app (10); net (11); app (10);db (20);");
    tl_arrange_sort(scene, TL_SORT_FIRST_EVENT);
    assert_rows(scene, "db (20);+app (10); app (10); net (11);");
    tl_arrange_fold_all(scene, true);
    assert_rows(scene, "db (20);+app (10);");
}
END_TEST

START_TEST(tracks_are_pinned_hidden_found_and_moved)
{
    g_autoptr(TlScene) scene = usual_scene();
    g_autoptr(GPtrArray) selected = g_ptr_array_new();
    g_ptr_array_add(selected, (void *)tl_track_list_find_name(scene->content->tracks, "db (20)"));
    tl_arrange_raise(scene, selected);
    assert_rows(scene, "db (20);+app (10); app (10); net (11);");

    tl_view_edit_track(scene->view, "net (11)")->pinned = true;
    tl_view_edit_track(scene->view, "process app (10)")->title = g_strdup("server");
    tl_scene_arrange(scene);
    assert_rows(scene, "*net (11);db (20);+server; app (10);");

    tl_view_set_text(&scene->view->track_search, "DB");
    tl_scene_arrange(scene);
    assert_rows(scene, "*net (11);db (20);");
    tl_view_edit_track(scene->view, "db (20)")->hidden = true;
    tl_scene_arrange(scene);
    assert_rows(scene, "*net (11);");
}
END_TEST

START_TEST(idle_tracks_follow_the_viewport)
{
    g_autoptr(TlScene) scene = usual_scene();
    scene->view->hide_idle = true;
    tl_scene_set_viewport(scene, tl_viewport_of_range(4500, 9000));
    assert_rows(scene, "+app (10); net (11);");
    tl_scene_set_viewport(scene, tl_viewport_of_range(900, 1000));
    assert_rows(scene, "db (20);");
}
END_TEST

static int64_t step(TlScene *scene, bool (*how)(TlScene *, TlDirection), TlDirection direction)
{
    return how(scene, direction) ? scene->selection.entry.time : -1;
}

START_TEST(stepping_goes_by_what_is_shown)
{
    g_autoptr(TlScene) scene = usual_scene();
    ck_assert_int_eq(step(scene, tl_navigate_step_along, TL_FORWARDS), 4000);
    ck_assert_int_eq(step(scene, tl_navigate_step_along, TL_FORWARDS), -1);
    tl_arrange_fold_all(scene, true);
    ck_assert_int_eq(step(scene, tl_navigate_step_along, TL_FORWARDS), 5000);
    tl_view_show_type(scene->view, "drop", false);
    rebuild(scene);
    ck_assert_int_eq(step(scene, tl_navigate_step_along, TL_FORWARDS), 9000);
    ck_assert_int_eq(step(scene, tl_navigate_step_across, TL_FORWARDS), 1000);

    tl_view_set_text(&scene->view->filter, "value > 4");
    rebuild(scene);
    ck_assert_int_eq(step(scene, tl_navigate_step_match, TL_FORWARDS), 5000);
    ck_assert_int_eq(step(scene, tl_navigate_step_match, TL_BACKWARDS), 9000);
}
END_TEST

START_TEST(regrouping_keeps_the_view_and_the_selection)
{
    g_autoptr(TlScene) scene = usual_scene();
    step(scene, tl_navigate_step_along, TL_FORWARDS);
    tl_scene_set_viewport(scene, tl_viewport_of_range(3500, 4500));
    TlViewport before = scene->view->viewport;
    scene->view->group_by = TL_GROUP_CPU;
    rebuild(scene);
    assert_rows(scene, "CPU 0;CPU 1;");
    ck_assert(tl_viewport_equal(&before, &scene->view->viewport));
    ck_assert_int_eq(scene->selection.entry.time, 4000);
    ck_assert_str_eq(tl_scene_row_of(scene, scene->selection)->label, "CPU 1");

    scene->view->group_by = TL_GROUP_FIELD;
    tl_view_set_text(&scene->view->track_by, "name");
    rebuild(scene);
    assert_rows(scene, "name=drop;name=query;name=rx;name=tx;");
}
END_TEST

START_TEST(a_slewed_track_changes_the_order_of_events)
{
    g_autoptr(TlScene) scene = usual_scene();
    tl_view_edit_track(scene->view, "db (20)")->slew = 4500;
    rebuild(scene);
    g_autoptr(TlSequence) rows = tl_sequence_new(scene->content->shown, 4000, 6000);
    TlEventRef found[5];
    ck_assert_uint_eq(tl_sequence_read(rows, 0, G_N_ELEMENTS(found), found), 4);
    ck_assert_int_eq(found[2].entry.time, 1000);
    ck_assert_int_eq(tl_scene_time_of(scene, found[2]), 5500);
    ck_assert_uint_eq(tl_sequence_row_of(rows, found[2]), 2);
    ck_assert_uint_eq(tl_sequence_row_of(rows, found[3]), 3);
}
END_TEST

START_TEST(a_slew_widens_the_timeline_only_as_far_as_its_events_go)
{
    g_autoptr(TlScene) scene = usual_scene();
    tl_view_edit_track(scene->view, "net (11)")->slew = -1500;
    rebuild(scene);
    ck_assert_int_eq(scene->content->whole->begin, 1000);
    tl_view_edit_track(scene->view, "net (11)")->slew = -2500;
    rebuild(scene);
    ck_assert_int_eq(scene->content->whole->begin, 500);
}
END_TEST

START_TEST(the_idle_tasks_of_a_whole_system_come_last)
{
    enum {
        THREADS = 100
    };
    TlSyntheticEvent all[THREADS + 4];
    TlThreadChange facts[THREADS + 2];
    for (int i = 0; i < THREADS; i++) {
        all[i] = (TlSyntheticEvent){i, THREAD(i + 1), "rx", 0, 0};
        facts[i] = (TlThreadChange){TL_THREAD_SEEN, .id = i + 1, .tid = i + 1, .pid = i + 1};
    }
    for (int cpu = 0; cpu < 2; cpu++) {
        TlThreadId id = tl_thread_id(cpu + 1, 0);
        all[THREADS + 2 * cpu] = all[THREADS + 2 * cpu + 1] = (TlSyntheticEvent){5, THREAD(id), "rx", 0, cpu};
        facts[THREADS + cpu] = (TlThreadChange){TL_THREAD_NAMED, .id = id,
                                                .name = cpu ? "swapper/1" : "swapper/0", .name_length = 9};
    }
    g_autoptr(TlScene) scene =
        scene_of(tl_view_new(),
                 &(TlSynthetic){all, G_N_ELEMENTS(all), .changes = facts, .n_changes = G_N_ELEMENTS(facts)});
    ck_assert_str_eq(scene->rows->rows[THREADS].label, "2 idle tasks");
    ck_assert_uint_eq(scene->rows->n_rows, THREADS + 1);
    tl_arrange_toggle_quiet(scene);
    ck_assert_str_eq(scene->rows->rows[THREADS + 1].label, "swapper/0 (0)");
    tl_arrange_sort(scene, TL_SORT_EVENTS);
    ck_assert_str_eq(scene->rows->rows[0].label, "swapper (0)");

    /* Unless it turns out that the trace does not tell who ran. */
    g_autoptr(TlAnalyses) analyses =
        tl_analyses_build(scene->content->whole, &scene->view->rules, TL_ANALYSE_ALL, NULL, NULL, NULL);
    tl_scene_set_analyses(scene, analyses);
    tl_arrange_sort(scene, TL_SORT_AUTOMATIC);
    ck_assert_str_eq(scene->rows->rows[0].label, "swapper (0)");
    ck_assert_uint_eq(scene->rows->n_quiet, 0);
}
END_TEST

START_TEST(a_view_fits_the_next_capture)
{
    g_autoptr(TlScene) scene = usual_scene();
    tl_view_edit_track(scene->view, "db (977)")->pinned = true;
    tl_view_edit_track(scene->view, "process app (5)")->folded = true;
    tl_view_adopt_names(scene->view, scene->content);
    tl_scene_arrange(scene);
    assert_rows(scene, "*db (20);+app (10);");
}
END_TEST

/* Whether a pixel is far from grey. */
static bool is_colored(cairo_surface_t *image, int x, int y)
{
    const uint8_t *pixel =
        cairo_image_surface_get_data(image) + y * cairo_image_surface_get_stride(image) + x * 4;
    return abs(pixel[0] - pixel[1]) + abs(pixel[1] - pixel[2]) > 40;
}

START_TEST(a_lone_event_beside_a_crowd_is_painted)
{
    const size_t count = 100000;
    g_autofree TlSyntheticEvent *all = g_new(TlSyntheticEvent, count);
    for (size_t i = 0; i < count; i++)
        all[i] = (TlSyntheticEvent){i < count / 2 ? (int64_t)i : 1000000000 + (int64_t)i, THREAD(20), "query",
                                    0, 0};
    all[count / 2].time = 500000000;
    g_autoptr(TlScene) scene = make_scene(tl_view_new(), all, count);
    scene->view->label_width = 100;
    scene->view->summary = true;
    for (int scale = 1; scale <= 2; scale++) {
        TlPicture picture = {.view = scene->view,
                             .content = scene->content,
                             .width = WIDTH,
                             .height = HEIGHT,
                             .scale = scale,
                             .theme = tl_theme_light()};
        cairo_surface_t *image = tl_picture_image(&picture);
        int y = (TL_TRACKS_TOP + scene->rows->rows[0].height - 6) * scale;
        int lone = (int)(tl_scene_x_of(scene, 500000000) * scale);
        for (int x = 200 * scale; x < 700 * scale; x++)
            ck_assert_int_eq(is_colored(image, x, y), x >= lone && x < lone + 2 * scale);
        cairo_surface_destroy(image);
    }
}
END_TEST

START_TEST(a_far_track_is_brought_to_the_middle_and_a_near_one_to_the_edge)
{
    TlSyntheticEvent many[100];
    for (unsigned i = 0; i < G_N_ELEMENTS(many); i++)
        many[i] = (TlSyntheticEvent){i, tl_track_key(TL_TRACK_NAMED, i), "rx", 0, 0};
    g_autoptr(TlScene) scene = scene_of(tl_view_new(), &(TlSynthetic){.events = many, .n_events = 100});
    const TlRow *row = &scene->rows->rows[50];
    tl_navigate_reveal_row(scene, row);
    ck_assert_double_eq_tol(tl_scene_row_top(scene, row) + row->height / 2.0, (TL_TRACKS_TOP + HEIGHT) / 2.0,
                            2);
    while (tl_scene_row_top(scene, row) + row->height <= HEIGHT)
        row++;
    tl_navigate_reveal_row(scene, row);
    ck_assert_int_eq(tl_scene_row_top(scene, row) + row->height, HEIGHT);
}
END_TEST

static void assert_details_hold(GArray *details, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    tl_details_append_text(text, details);
    g_array_unref(details);
    ck_assert_msg(strstr(text->str, expected), "%s", text->str);
}

START_TEST(the_time_since_the_previous_event_passes_over_side_band_records)
{
    g_autoptr(TlScene) scene =
        scene_of(tl_view_new(), &(TlSynthetic){events, G_N_ELEMENTS(events), .meta_name = "drop"});
    const TlIndex *index = scene->content->shown->traces[0].index;
    TlEventRef last = {0};
    while (tl_index_count(index, last.track) != 4)
        last.track++;
    last.entry = tl_index_get(index, last.track, 3);
    assert_details_hold(tl_details_of_position(scene, last, tl_scene_decode(scene, last, TL_DECODE_ALL)),
                        "Since previous: 4 µs\n");
}
END_TEST

START_TEST(an_open_structure_does_not_repeat_its_members)
{
    TlValue member = tl_value_int("x", 7);
    TlValue point = {.kind = TL_VALUE_STRUCT, .name = "point", .length = 1, .items = &member};
    TlEvent event = {.fields = {.kind = TL_VALUE_STRUCT, .length = 1, .items = &point}};
    assert_details_hold(tl_details_of_payload(&event), "point:\n  x: 7\n");
}
END_TEST

/* Whether the ruler has anything but its background between two places. */
static bool ruler_has_ink(const TlScene *scene, int from, int to)
{
    TlPicture picture = {.view = scene->view,
                         .content = scene->content,
                         .width = WIDTH,
                         .height = HEIGHT,
                         .scale = 1,
                         .theme = tl_theme_light()};
    cairo_surface_t *image = tl_picture_image(&picture);
    const uint8_t *row =
        cairo_image_surface_get_data(image) +
        (TL_OVERVIEW_HEIGHT + TL_RULER_HEIGHT / 2 - 2) * cairo_image_surface_get_stride(image);
    bool has_ink = false;
    for (int x = from; x < to; x++)
        has_ink |= memcmp(row + x * 4, row + to * 4, 3) != 0;
    cairo_surface_destroy(image);
    return has_ink;
}

START_TEST(a_marker_leaves_no_part_of_a_number_in_the_ruler)
{
    g_autoptr(TlScene) scene = usual_scene();
    scene->view->label_width = 100;
    int tick = (int)tl_scene_x_of(scene, 5000);
    ck_assert(ruler_has_ink(scene, tick + 20, tick + 60));
    tl_view_add_marker(scene->view, 5000, 5000, "i");
    ck_assert(!ruler_has_ink(scene, tick + 20, tick + 60));
}
END_TEST

static TlPainter *painted(TlScene *scene)
{
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    PangoFontDescription *font = pango_font_description_from_string("Sans 10");
    pango_context_set_font_description(context, font);
    pango_font_description_free(font);
    TlTheme theme = tl_theme_light();
    TlPainter *painter = tl_painter_new(context, &theme, TL_PAINT_PICTURE);
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(image);
    tl_painter_paint(painter, cr, scene);
    tl_painter_paint_overlay(painter, cr, scene, NULL);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
    g_object_unref(context);
    return painter;
}

static TlEventRef event_at(const TlScene *scene, int64_t time)
{
    TlEventRef event = {0};
    for (const TlRow *row = scene->rows->rows; event.entry.time != time; row++)
        tl_navigate_nearest(scene, row, time, &event);
    return event;
}

START_TEST(pinned_boxes_cover_no_pinned_event_and_stay_where_they_are_put)
{
    g_autoptr(TlScene) scene = usual_scene();
    const TlEventRef pinned[] = {event_at(scene, 2000), event_at(scene, 3000), event_at(scene, 4000)};
    for (size_t i = 0; i < G_N_ELEMENTS(pinned); i++)
        tl_scene_toggle_pin(scene, pinned[i]);
    g_autoptr(TlPainter) painter = painted(scene);
    for (size_t i = 0; i < G_N_ELEMENTS(pinned); i++) {
        const TlRow *row = tl_scene_row_of(scene, pinned[i]);
        ck_assert(tl_painter_pin_offset(painter, scene, pinned[i]).is_set);
        ck_assert(!tl_painter_pick_pin(painter, tl_scene_x_of(scene, pinned[i].entry.time),
                                       tl_scene_row_top(scene, row) + row->height / 2.0, &(TlEventRef){0}));
    }
    tl_scene_move_pin(scene, pinned[0], (TlPinOffset){true, 300, 7});
    g_autoptr(TlPainter) again = painted(scene);
    TlPinOffset offset = tl_painter_pin_offset(again, scene, pinned[0]);
    ck_assert(offset.x == 300 && offset.y == 7);
}
END_TEST

START_TEST(a_zoom_holds_on_to_a_selected_event_in_view)
{
    g_autoptr(TlScene) scene = usual_scene();
    TlEventRef event = event_at(scene, 3000);
    tl_scene_select(scene, &event);
    double x = tl_scene_x_of(scene, 3000);
    tl_navigate_zoom(scene, 8, tl_navigate_position_of_interest(scene, 0.9));
    ck_assert_double_eq_tol(tl_scene_x_of(scene, 3000), x, 0.01);
    tl_navigate_pan(scene, 2);
    ck_assert_double_eq(tl_navigate_position_of_interest(scene, 0.9), 0.9);
}
END_TEST

START_TEST(the_stack_comes_first_and_takes_a_line_a_frame)
{
    TlValue field = tl_value_int("period", 1);
    TlEvent event = {.fields = {.kind = TL_VALUE_STRUCT, .items = &field, .length = 1},
                     .stack = &(TlFrame){.symbol = "main"},
                     .stack_depth = 1};
    g_autoptr(GArray) details = tl_details_of_payload(&event);
    g_autoptr(GString) text = g_string_new(NULL);
    tl_details_append_text(text, details);
    ck_assert_str_eq(text->str, "Stack: 1 frame\n  0: main\nperiod: 1\n");
    ck_assert(g_array_index(details, TlDetail, 1).is_one_line);
}
END_TEST

TL_TEST_MAIN("scene", pinned_boxes_cover_no_pinned_event_and_stay_where_they_are_put,
             a_zoom_holds_on_to_a_selected_event_in_view, the_stack_comes_first_and_takes_a_line_a_frame,
             a_marker_leaves_no_part_of_a_number_in_the_ruler,
             a_far_track_is_brought_to_the_middle_and_a_near_one_to_the_edge,
             the_time_since_the_previous_event_passes_over_side_band_records,
             an_open_structure_does_not_repeat_its_members, threads_stand_under_their_process,
             tracks_are_pinned_hidden_found_and_moved, idle_tracks_follow_the_viewport,
             stepping_goes_by_what_is_shown, regrouping_keeps_the_view_and_the_selection,
             a_slewed_track_changes_the_order_of_events,
             a_slew_widens_the_timeline_only_as_far_as_its_events_go,
             the_idle_tasks_of_a_whole_system_come_last, a_view_fits_the_next_capture,
             a_lone_event_beside_a_crowd_is_painted)
