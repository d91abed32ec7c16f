/* What the session announces and records when its view is changed. */
#include "app/session/load-job.h"
#include "app/session/loading.h"
#include "app/session/session-private.h"
#include "scene/navigate.h"
#include "support/suite.h"
#include "support/workloads.h"

#define N_EVENTS 20000

typedef struct {
    TlScratch *scratch;
    const char *path;
    TlSession *session;
    TlChange heard;
    char *hint;
} Stage;

static void hear_change(Stage *stage, TlChange change)
{
    stage->heard |= change;
}

static void hear_message(Stage *stage, TlMessageKind kind G_GNUC_UNUSED, const char *text)
{
    tl_view_set_text(&stage->hint, text);
}

static void finish_work(Stage *stage)
{
    while (tl_session_loading(stage->session) || tl_session_is_building(stage->session))
        g_main_context_iteration(NULL, TRUE);
    stage->heard = 0;
}

static void start_loading(Stage *stage)
{
    stage->scratch = tl_scratch_new();
    g_setenv("XDG_DATA_HOME", tl_scratch_path(stage->scratch, "data"), TRUE);
    g_setenv("XDG_CACHE_HOME", tl_scratch_path(stage->scratch, "cache"), TRUE);
    stage->path = tl_workload_write(stage->scratch, 0, N_EVENTS);
    stage->session = tl_session_new();
    g_signal_connect_swapped(stage->session, "changed", G_CALLBACK(hear_change), stage);
    g_signal_connect_swapped(stage->session, "message", G_CALLBACK(hear_message), stage);
    tl_loading_open_paths(stage->session, (const char *[]){stage->path, NULL});
}

static void load(Stage *stage)
{
    start_loading(stage);
    finish_work(stage);
}

static void clear_stage(Stage *stage)
{
    g_object_unref(stage->session);
    tl_scratch_free(stage->scratch);
    g_free(stage->hint);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stage, clear_stage)

static void mark(TlEdit edit, const char *note)
{
    tl_view_add_marker(edit.view, edit.scene->content->whole->begin, edit.scene->content->whole->begin, note);
    tl_edit_end(&edit);
}

static TlViewport zoom_to(TlSession *session, int64_t from, int64_t to)
{
    g_auto(TlEdit) edit = tl_session_navigate(session);
    int64_t begin = edit.scene->content->whole->begin;
    tl_scene_set_viewport(edit.scene, tl_viewport_of_range(begin + from, begin + to));
    return edit.view->viewport;
}

START_TEST(an_edit_announces_what_it_changed)
{
    g_auto(Stage) stage = {0};
    load(&stage);
    g_auto(TlEdit) idle = tl_session_edit(stage.session);
    tl_edit_end(&idle);
    ck_assert_uint_eq(stage.heard, 0);
    zoom_to(stage.session, 0, 100);
    ck_assert_uint_eq(stage.heard, TL_CHANGE_VIEWPORT);
    ck_assert(!tl_session_can_undo(stage.session));

    stage.heard = 0;
    g_auto(TlEdit) edit = tl_session_edit(stage.session);
    tl_view_edit_track(edit.view, "a")->slew = 5;
    tl_edit_end(&edit);
    ck_assert_uint_eq(stage.heard, TL_CHANGE_EVENTS | TL_CHANGE_STATE);
    ck_assert(tl_session_is_building(stage.session));
    tl_session_undo(stage.session);
    ck_assert_str_eq(stage.hint, "Undone: slew “a”");
}

START_TEST(undo_passes_over_what_came_from_outside)
{
    g_auto(Stage) stage = {0};
    load(&stage);
    mark(tl_session_edit(stage.session), "mine");
    stage.heard = 0;
    mark(tl_session_edit_from_outside(stage.session), "theirs");
    ck_assert_uint_eq(stage.heard, TL_CHANGE_NOTES);
    tl_session_undo(stage.session);
    const GArray *markers = tl_session_view(stage.session)->markers;
    ck_assert_uint_eq(markers->len, 1);
    ck_assert_str_eq(g_array_index(markers, TlMarker, 0).note, "theirs");
    ck_assert(!tl_session_can_undo(stage.session));
}

START_TEST(a_snapshot_gets_its_viewport_once_its_traces_are_shifted)
{
    g_auto(Stage) stage = {0};
    load(&stage);
    const TlView *view = tl_session_view(stage.session);
    g_auto(TlEdit) edit = tl_session_edit(stage.session);
    tl_view_set_shift(edit.view, 0, (int64_t)edit.scene->content->bounds.span * 10);
    tl_edit_end(&edit);
    finish_work(&stage);
    TlViewport far = zoom_to(stage.session, 0, 100);
    tl_session_take_snapshot(stage.session, "far");
    g_auto(TlEdit) back = tl_session_edit(stage.session);
    tl_view_set_shift(back.view, 0, 0);
    tl_edit_end(&back);
    finish_work(&stage);
    TlViewport near = zoom_to(stage.session, 0, 200);

    tl_session_show_snapshot(stage.session, 0);
    finish_work(&stage);
    ck_assert(tl_viewport_equal(&view->viewport, &far));
    tl_session_undo(stage.session);
    finish_work(&stage);
    ck_assert(tl_viewport_equal(&view->viewport, &near));
}

START_TEST(a_pin_removed_in_a_preview_comes_back_in_the_whole_trace)
{
    g_auto(Stage) stage = {0};
    start_loading(&stage);
    g_autoptr(TlOptions) options = tl_options_new();
    g_ptr_array_add(options->paths, g_strdup(stage.path));
    options->load.preview_share = 0.125;
    g_autoptr(TlOpened) preview = tl_open(options, TL_OPEN_FOR_WINDOW, NULL, NULL);
    TlTrace *trace = preview->traces->pdata[0];
    g_autoptr(GArray) records = tl_test_records(trace);
    TlEventRef event = g_array_index(records, TlEventRef, records->len / 2);
    /* As if the rest held an earlier event. */
    trace->begin += 3;
    tl_load_job_show(stage.session->loading, preview);
    for (int i = 0; i < 2; i++) {
        g_auto(TlEdit) edit = tl_session_edit(stage.session);
        tl_scene_toggle_pin(edit.scene, event);
    }
    finish_work(&stage);
    ck_assert_double_eq(tl_session_share(stage.session), 1);

    tl_session_undo(stage.session);
    const GArray *pins = tl_session_scene(stage.session)->pins;
    ck_assert_uint_eq(pins->len, 1);
    ck_assert_uint_eq(g_array_index(pins, TlScenePin, 0).event.entry.locator, event.entry.locator);
    tl_session_undo(stage.session);
    ck_assert_uint_eq(tl_session_view(stage.session)->pins->len, 0);
}

START_TEST(other_traces_have_a_history_of_their_own)
{
    g_auto(Stage) stage = {0};
    load(&stage);
    mark(tl_session_edit(stage.session), "mine");
    tl_loading_open_paths(stage.session, (const char *[]){tl_workload_write(stage.scratch, 1, 100), NULL});
    finish_work(&stage);
    ck_assert(!tl_session_can_undo(stage.session));
}

START_TEST(applying_a_saved_view_keeps_the_rules_and_is_one_step)
{
    g_auto(Stage) stage = {0};
    load(&stage);
    const char *path = tl_scratch_path(stage.scratch, "saved.json");
    ck_assert(g_file_set_contents(path,
                                  "{\"format\": \"tracelane-view\", \"version\": 1, \"summary\": true,"
                                  "\"markers\": [{\"time_ns\": 1, \"note\": \"saved\"}]}",
                                  -1, NULL));
    g_auto(TlEdit) edit = tl_session_edit(stage.session);
    tl_rules_add_span(&edit.view->rules, &(TlSpanRule){"begin", "end", NULL, NULL});
    tl_edit_end(&edit);
    TlViewport viewport = zoom_to(stage.session, 0, 100);
    tl_loading_apply_view(stage.session, path);
    finish_work(&stage);
    const TlView *view = tl_session_view(stage.session);
    ck_assert(view->summary && !view->has_viewport && view->markers->len == 1 && view->rules.spans->len == 1);
    tl_session_undo(stage.session);
    ck_assert(!view->summary && view->markers->len == 0 && view->rules.spans->len == 1);
    ck_assert(tl_viewport_equal(&view->viewport, &viewport));
}

START_TEST(opening_with_a_saved_view_can_be_undone)
{
    g_auto(Stage) stage = {0};
    load(&stage);
    const char *path = tl_scratch_path(stage.scratch, "saved.json");
    ck_assert(tl_view_file_write(stage.session->file, stage.session->traces, path, NULL));
    g_auto(TlEdit) edit = tl_session_edit(stage.session);
    tl_view_edit_track(edit.view, "a")->slew = 5;
    tl_edit_end(&edit);
    tl_loading_reload(stage.session);
    finish_work(&stage);
    tl_loading_open_paths(stage.session, (const char *[]){path, NULL});
    finish_work(&stage);
    ck_assert_int_eq(tl_view_track(tl_session_view(stage.session), "a")->slew, 0);
    tl_session_undo(stage.session);
    ck_assert_str_eq(stage.hint, "Undone: open a saved view");
    ck_assert_int_eq(tl_view_track(tl_session_view(stage.session), "a")->slew, 5);
}

START_TEST(too_many_markers_are_not_sent_to_save_view)
{
    g_auto(Stage) stage = {0};
    load(&stage);
    g_auto(TlEdit) edit = tl_session_edit_from_outside(stage.session);
    for (int i = 0; i < 10000; i++)
        tl_view_add_marker(edit.view, i, i, "");
    tl_edit_end(&edit);
    mark(tl_session_edit(stage.session), "one more");
    while (!stage.hint)
        g_main_context_iteration(NULL, TRUE);
    ck_assert(g_str_has_suffix(stage.hint, "limit of 10000. No change is kept until you remove some."));
}

START_TEST(a_marker_outside_the_trace_leaves_the_view_where_it_is)
{
    g_auto(Stage) stage = {0};
    load(&stage);
    TlViewport viewport = zoom_to(stage.session, 500, 600);
    g_auto(TlEdit) edit = tl_session_navigate(stage.session);
    int64_t early = tl_viewport_first(&edit.scene->content->bounds) - 1;
    ck_assert(!tl_navigate_can_reach(edit.scene, early, early) &&
              tl_navigate_can_reach(edit.scene, early, early + 1));
    tl_navigate_reveal_marker(edit.scene, &(TlMarker){early, early, NULL});
    ck_assert(tl_viewport_equal(&edit.view->viewport, &viewport));
}

START_TEST(analyses_follow_a_load_without_a_picture)
{
    g_auto(Stage) stage = {0};
    load(&stage);
    const TlScene *scene = tl_session_scene(stage.session);
    while (!scene->analyses)
        g_main_context_iteration(NULL, TRUE);
    ck_assert(tl_analyses_are_current(scene->analyses, scene->content->whole, &scene->view->rules));
    TlRanking *expected = tl_ranking_new(scene->content, scene->analyses);
    ck_assert_uint_eq(scene->ordered->len, expected->tracks->len);
    ck_assert_mem_eq(scene->ordered->pdata, expected->tracks->pdata, scene->ordered->len * sizeof(void *));
    tl_ranking_free(expected);
}

TL_TEST_MAIN("edits", analyses_follow_a_load_without_a_picture, opening_with_a_saved_view_can_be_undone,
             too_many_markers_are_not_sent_to_save_view,
             a_marker_outside_the_trace_leaves_the_view_where_it_is, an_edit_announces_what_it_changed,
             undo_passes_over_what_came_from_outside,
             a_snapshot_gets_its_viewport_once_its_traces_are_shifted,
             a_pin_removed_in_a_preview_comes_back_in_the_whole_trace,
             other_traces_have_a_history_of_their_own, applying_a_saved_view_keeps_the_rules_and_is_one_step)
