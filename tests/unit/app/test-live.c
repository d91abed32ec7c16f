/* What a session does with its view while its trace grows. */
#include "app/session/live.h"
#include "app/session/loading.h"
#include "support/fixtures.h"
#include "support/suite.h"

#include <stdio.h>

#define S TL_NS_PER_S

typedef struct {
    TlScratch *scratch;
    const char *path;
    TlSession *session;
} Stage;

/* Chrome JSON: a span at each second from `first` to `last`, on one thread. */
static void write_spans(const Stage *stage, int first, int last, int tid, int milliseconds)
{
    FILE *file = fopen(stage->path, "a");
    for (int second = first; second <= last; second++)
        fprintf(file,
                "{\"ph\":\"X\",\"name\":\"at %d\",\"ts\":%d000000,\"dur\":%d000,\"pid\":1,\"tid\":%d},\n",
                second, second, milliseconds, tid);
    ck_assert_int_eq(fclose(file), 0);
}

static bool shows_until(const Stage *stage, int second)
{
    const TlScene *scene = tl_session_scene(stage->session);
    return scene && scene->analyses && scene->content->whole->end >= second * S &&
           !tl_session_is_building(stage->session);
}

static const TlScene *await(const Stage *stage, int second)
{
    while (!shows_until(stage, second))
        g_main_context_iteration(NULL, TRUE);
    return tl_session_scene(stage->session);
}

static const TlScene *grow(const Stage *stage, int first, int last, int tid)
{
    write_spans(stage, first, last, tid, 1);
    return await(stage, last);
}

static void open_trace(Stage *stage, const char *option, int until)
{
    stage->session = tl_session_new();
    char *arguments[] = {(char *)stage->path, "--follow", (char *)option, NULL};
    tl_loading_open(stage->session, tl_options_parse(arguments, TL_TAKES_FOLLOW, NULL));
    await(stage, until);
}

/* Seconds 1 to 3 on thread 50. */
static Stage follow(const char *option)
{
    Stage stage = {.scratch = tl_scratch_new()};
    g_setenv("XDG_DATA_HOME", tl_scratch_path(stage.scratch, "data"), TRUE);
    stage.path = tl_scratch_write(stage.scratch, "live.json", "[", 1);
    write_spans(&stage, 1, 3, 50, 1);
    open_trace(&stage, option, 3);
    return stage;
}

static void close_session(Stage *stage)
{
    g_clear_object(&stage->session);
    /* Lets the tasks that were cancelled end. */
    for (int i = 0; i < 20; i++) {
        g_usleep(5000);
        g_main_context_iteration(NULL, FALSE);
    }
}

static void clear_stage(Stage *stage)
{
    close_session(stage);
    tl_scratch_free(stage->scratch);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stage, clear_stage)

static TlEventRef event_at(const TlScene *scene, uint32_t track, uint64_t rank)
{
    return (TlEventRef){tl_index_get(scene->content->whole->traces[0].index, track, rank), 0, track};
}

static const char *selected_name(const TlScene *scene)
{
    ck_assert(scene->has_selection);
    return tl_scene_decode(scene, scene->selection, 0)->name;
}

START_TEST(test_the_view_keeps_up_until_the_user_moves_away_and_returns)
{
    g_auto(Stage) stage = follow(NULL);
    const TlView *view = grow(&stage, 4, 30, 50)->view;
    ck_assert_int_eq(tl_live_state(stage.session), TL_LIVE_KEEPING_UP);
    ck_assert_double_eq_tol(view->viewport.span, 10.0 * S, 1);
    ck_assert_int_ge(tl_viewport_last(&view->viewport), 30 * S);

    TlViewport held = tl_viewport_of_range(2 * S, 5 * S);
    TlEdit edit = tl_session_navigate(stage.session);
    tl_scene_set_viewport(edit.scene, held);
    tl_edit_end(&edit);
    grow(&stage, 31, 40, 50);
    ck_assert_int_eq(tl_live_state(stage.session), TL_LIVE_HOLDING);
    ck_assert(tl_viewport_equal(&view->viewport, &held));

    tl_live_keep_up(stage.session);
    grow(&stage, 41, 50, 50);
    ck_assert_double_eq(view->viewport.span, held.span);
    ck_assert_int_ge(tl_viewport_last(&view->viewport), 50 * S);
    ck_assert(!tl_session_can_undo(stage.session));
}

START_TEST(test_the_selection_and_the_rows_hold_still_when_an_earlier_thread_appears)
{
    g_auto(Stage) stage = follow(NULL);
    TlEdit edit = tl_session_navigate(stage.session);
    TlEventRef second = event_at(edit.scene, 0, 1);
    tl_scene_select(edit.scene, &second);
    TlViewport held = edit.view->viewport;
    tl_edit_end(&edit);

    write_spans(&stage, -5, -1, 7, 900);
    const TlScene *scene = grow(&stage, 4, 9, 7);
    ck_assert_int_eq(scene->content->whole->begin, -5 * S);
    ck_assert_str_eq(selected_name(scene), "at 2");
    ck_assert(tl_viewport_equal(&scene->view->viewport, &held));
    const TlTrackInfo *top = scene->ordered->pdata[0];
    ck_assert_uint_eq(top->track, scene->selection.track);
}

START_TEST(test_keep_drops_the_past_but_not_from_a_marker_on)
{
    g_auto(Stage) stage = follow("--keep=4s");
    grow(&stage, 4, 20, 50);
    const TlScene *scene = grow(&stage, 21, 21, 50);
    ck_assert_int_eq(scene->content->whole->begin, 17 * S);
    ck_assert_int_eq(tl_scene_clock(scene).zero, S);

    TlEdit edit = tl_session_edit(stage.session);
    tl_view_add_marker(edit.view, 20 * S, 20 * S, "mine");
    tl_edit_end(&edit);
    grow(&stage, 22, 22, 50);
    grow(&stage, 23, 40, 50);
    ck_assert_int_eq(grow(&stage, 41, 41, 50)->content->whole->begin, 20 * S);
    ck_assert(tl_live_is_kept_by_note(stage.session));

    tl_session_undo(stage.session);
    grow(&stage, 42, 42, 50);
    grow(&stage, 43, 43, 50);
    ck_assert_int_ge(grow(&stage, 44, 44, 50)->content->whole->begin, 37 * S);
}

static void grow_until_left_behind(const Stage *stage, int *second)
{
    while (!tl_live_is_left_behind(stage->session)) {
        ++*second;
        write_spans(stage, *second, *second, 50, 1);
        g_main_context_iteration(NULL, TRUE);
    }
}

START_TEST(test_keep_takes_nothing_from_a_view_that_holds_nor_from_a_marker_made_there)
{
    g_auto(Stage) stage = follow("--keep=4s");
    TlEdit edit = tl_session_navigate(stage.session);
    TlEventRef chosen = event_at(edit.scene, 0, 1);
    tl_scene_select(edit.scene, &chosen);
    tl_edit_end(&edit);
    grow(&stage, 4, 12, 50);
    const TlScene *scene = grow(&stage, 13, 13, 50);
    ck_assert_int_eq(scene->content->whole->begin, S);
    int second = 13;
    grow_until_left_behind(&stage, &second);
    ck_assert_int_eq(scene->content->whole->begin, S);
    ck_assert_str_eq(selected_name(scene), "at 2");

    edit = tl_session_edit(stage.session);
    tl_view_add_marker(edit.view, 2 * S, 2 * S, "mine");
    tl_edit_end(&edit);
    tl_live_keep_up(stage.session);
    grow_until_left_behind(&stage, &second);
    ck_assert_int_eq(scene->content->whole->begin, S);

    tl_session_undo(stage.session);
    tl_live_keep_up(stage.session);
    ck_assert_int_gt(await(&stage, second)->content->whole->begin, 10 * S);
}

START_TEST(test_a_view_that_holds_stays_with_a_recording_that_is_replaced)
{
    g_auto(Stage) stage = follow(NULL);
    tl_live_hold(stage.session);
    Stage next = {.path = tl_scratch_write(stage.scratch, "next", "[", 1)};
    write_spans(&next, 100, 101, 50, 1);
    ck_assert_int_eq(rename(next.path, stage.path), 0);
    int second = 101;
    grow_until_left_behind(&stage, &second);
    ck_assert_int_eq(tl_session_scene(stage.session)->content->whole->begin, S);
    tl_live_keep_up(stage.session);
    ck_assert_int_eq(await(&stage, second)->content->whole->begin, 100 * S);
}

START_TEST(test_an_armed_search_holds_at_its_first_new_match)
{
    g_auto(Stage) stage = follow("--filter=duration > 5ms");
    write_spans(&stage, 4, 4, 50, 9);
    await(&stage, 4);
    tl_live_arm(stage.session, true);
    grow(&stage, 5, 6, 50);
    ck_assert(tl_live_is_armed(stage.session));
    write_spans(&stage, 7, 8, 50, 6);
    const TlScene *scene = await(&stage, 8);
    ck_assert(scene->has_interval && !tl_live_is_armed(stage.session));
    grow(&stage, 9, 30, 3);
    ck_assert_int_eq(tl_live_state(stage.session), TL_LIVE_HOLDING);
    ck_assert(scene->has_interval);
    ck_assert_int_eq(scene->selected_interval.interval.begin, 7 * S);
    ck_assert_int_lt(tl_viewport_last(&scene->view->viewport), 8 * S);
}

START_TEST(test_closing_in_the_middle_of_an_update_keeps_the_notes)
{
    g_auto(Stage) stage = follow("--keep=4s");
    grow(&stage, 4, 20, 50);
    const TlScene *scene = grow(&stage, 21, 21, 50);
    TlEdit edit = tl_session_edit(stage.session);
    tl_view_add_marker(edit.view, 19 * S, 19 * S, "mine");
    tl_scene_toggle_pin(edit.scene, event_at(scene, 0, 3));
    tl_edit_end(&edit);
    write_spans(&stage, 22, 2000, 50, 1);
    g_usleep((gulong)TL_FOLLOW_EVERY_MS * 1000);
    g_main_context_iteration(NULL, FALSE);
    close_session(&stage);

    open_trace(&stage, NULL, 2000);
    scene = tl_session_scene(stage.session);
    ck_assert_uint_eq(scene->view->markers->len, 1);
    ck_assert_int_eq(g_array_index(scene->view->markers, TlMarker, 0).begin, 19 * S);
    ck_assert_uint_eq(scene->pins->len, 1);
    ck_assert_int_eq(g_array_index(scene->pins, TlScenePin, 0).event.entry.time, 20 * S);
}

START_TEST(test_following_goes_on_when_another_trace_is_added_and_ends_with_the_trace)
{
    static const char other[] = "[{\"ph\":\"i\",\"name\":\"other\",\"ts\":1000000,\"pid\":2,\"tid\":2}]";
    g_auto(Stage) stage = follow(NULL);
    tl_loading_add_paths(
        stage.session,
        (const char *[]){tl_scratch_write(stage.scratch, "other", other, strlen(other)), NULL});
    while (tl_session_loading(stage.session))
        g_main_context_iteration(NULL, TRUE);
    const TlScene *scene = grow(&stage, 4, 30, 50);
    ck_assert_uint_eq(scene->content->whole->n_traces, 2);
    FILE *file = fopen(stage.path, "a");
    fputs("]", file);
    ck_assert_int_eq(fclose(file), 0);
    while (tl_live_is_following(stage.session))
        g_main_context_iteration(NULL, TRUE);
    ck_assert(!scene->view->has_viewport);
}

START_TEST(test_a_snapshot_of_a_pipe_stays_readable_however_much_is_dropped_later)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    Stage stage = {.path = tl_scratch_path(scratch, "pipe")};
    ck_assert_int_eq(mkfifo(stage.path, 0600), 0);
    g_autoptr(TlFollower) follower = tl_follower_new(stage.path, NULL, NULL);
    FILE *writer = fopen(stage.path, "w");
    ck_assert(fputs("[", writer) >= 0 && fflush(writer) == 0);
    g_autoptr(TlTrace) first = NULL;
    g_autofree char *listing = NULL;
    for (int step = 0; step < 8; step++) {
        write_spans(&stage, step * 200, step * 200 + 199, 1, 1);
        for (int64_t end = -1; end < (step * 200 + 199) * S;) {
            g_autoptr(TlTrace) snapshot = tl_follower_poll(follower, (TlKeep){50 * S, INT64_MAX}, NULL);
            end = snapshot ? snapshot->end : end;
            if (snapshot && !first) {
                first = tl_trace_ref(snapshot);
                listing = tl_test_listing(first);
            }
        }
    }
    g_autofree char *later = tl_test_listing(first);
    ck_assert(g_str_equal(later, listing));
    g_autoptr(TlDecoder) decoder = tl_decoder_new(first);
    ck_assert_uint_gt(tl_decoder_decode(decoder, tl_index_get(first->grouping->index, 0, 0), TL_DECODE_FIELDS)
                          ->context.length,
                      0);
    ck_assert_int_eq(fclose(writer), 0);
}

TL_TEST_MAIN("live", test_a_snapshot_of_a_pipe_stays_readable_however_much_is_dropped_later,
             test_the_view_keeps_up_until_the_user_moves_away_and_returns,
             test_the_selection_and_the_rows_hold_still_when_an_earlier_thread_appears,
             test_keep_drops_the_past_but_not_from_a_marker_on,
             test_keep_takes_nothing_from_a_view_that_holds_nor_from_a_marker_made_there,
             test_a_view_that_holds_stays_with_a_recording_that_is_replaced,
             test_an_armed_search_holds_at_its_first_new_match,
             test_closing_in_the_middle_of_an_update_keeps_the_notes,
             test_following_goes_on_when_another_trace_is_added_and_ends_with_the_trace)
