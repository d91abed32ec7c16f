#include "open/open.h"
#include "scene/scene.h"
#include "support/suite.h"
#include "support/workloads.h"
#include "view/file/carry.h"
#include "view/view-names.h"

static TlOpened *open_share(const char *path, double share)
{
    g_autoptr(TlOptions) options = tl_options_new();
    g_ptr_array_add(options->paths, g_strdup(path));
    options->load.preview_share = share;
    return tl_open(options, TL_OPEN_FOR_PICTURE, NULL, NULL);
}

static TlScene *scene_of(const TlOpened *opened)
{
    return tl_scene_new(tl_view_copy(opened->file->view), opened->content, 1000, 500);
}

static TlScene *carry(const TlScene *used, TlViewPosition start, const TlOpened *next)
{
    g_autoptr(TlView) first = tl_view_new();
    TlView *view = tl_view_carry(used->view, first, start, used->content, next->file->view, next->content);
    return tl_scene_new(view, next->content, 1000, 500);
}

START_TEST(what_the_user_did_in_a_preview_stays)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    for (unsigned number = 0; number < TL_N_WORKLOADS; number++) {
        const char *path = tl_workload_write(scratch, number, 20000);
        g_autoptr(TlOpened) preview = open_share(path, 0.125);
        g_autoptr(TlOpened) whole = open_share(path, 0);
        g_autoptr(TlScene) used = scene_of(preview);
        TlViewPosition start = tl_view_position(used->view);
        g_autoptr(GArray) records = tl_test_records(preview->traces->pdata[0]);
        TlEventRef event = g_array_index(records, TlEventRef, records->len / 2);
        tl_scene_select(used, &event);
        tl_scene_set_viewport(used, tl_viewport_of_range(event.entry.time - 5000, event.entry.time));
        tl_view_add_marker(used->view, event.entry.time, event.entry.time, "here");

        g_autoptr(TlScene) scene = carry(used, start, whole);
        ck_assert(tl_viewport_equal(&scene->view->viewport, &used->view->viewport));
        ck_assert(scene->has_selection);
        ck_assert_uint_eq(scene->selection.entry.locator, event.entry.locator);
        ck_assert_uint_eq(scene->view->markers->len, 1);
    }
}

START_TEST(a_viewport_that_the_user_left_alone_is_the_one_that_was_opened)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = tl_workload_write(scratch, 0, 20000);
    g_autoptr(TlOpened) preview = open_share(path, 0.125);
    g_autoptr(TlOpened) whole = open_share(path, 0);
    g_autoptr(TlScene) all = scene_of(preview);
    g_autoptr(TlScene) still_all = carry(all, tl_view_position(all->view), whole);
    ck_assert(tl_viewport_equal(&still_all->view->viewport, &whole->content->bounds));

    TlViewport late = tl_viewport_of_range(whole->timeline->end - 5000, whole->timeline->end);
    preview->file->view->viewport = whole->file->view->viewport = late;
    preview->file->view->has_viewport = whole->file->view->has_viewport = true;
    g_autoptr(TlScene) confined = scene_of(preview);
    ck_assert(!tl_viewport_equal(&confined->view->viewport, &late));
    g_autoptr(TlScene) arrived = carry(confined, tl_view_position(confined->view), whole);
    ck_assert(tl_viewport_equal(&arrived->view->viewport, &late));
}

START_TEST(a_preview_keeps_what_a_view_says_of_a_track_that_is_yet_to_come)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = tl_workload_write(scratch, 0, 20000);
    g_autoptr(TlOpened) preview = open_share(path, 0.125);
    g_autoptr(TlOpened) whole = open_share(path, 0);
    g_autoptr(TlView) view = tl_view_new();
    TlContent listing = *preview->content;
    listing.tracks = &(TlTrackList){.tracks = &(TlTrackInfo){.name = "worker (1)"}, .n_tracks = 1};
    tl_view_edit_track(view, "worker (2)")->pinned = true;
    tl_view_adopt_names(view, &listing);
    ck_assert(tl_view_track(view, "worker (2)")->pinned);

    listing.whole = whole->content->whole;
    tl_view_adopt_names(view, &listing);
    ck_assert(tl_view_track(view, "worker (1)")->pinned);
}

START_TEST(a_nameless_thread_is_known_by_its_id_once_it_has_a_name)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(TlOpened) whole = open_share(tl_workload_write(scratch, 0, 100), 0);
    TlTrackInfo tracks[] = {{.name = "thread (8)"}, {.name = "bgpd (7)"}, {.name = "2: ospfd (7)"}};
    TlContent listing = *whole->content;
    listing.tracks = &(TlTrackList){.tracks = tracks, .n_tracks = G_N_ELEMENTS(tracks)};
    g_autoptr(TlView) view = tl_view_new();
    tl_view_edit_track(view, "thread (7)")->slew = 1;
    tl_view_edit_track(view, "2: thread (7)")->slew = 2;
    tl_view_adopt_names(view, &listing);
    ck_assert_int_eq(tl_view_track(view, "bgpd (7)")->slew, 1);
    ck_assert_int_eq(tl_view_track(view, "2: ospfd (7)")->slew, 2);
}

START_TEST(notes_that_a_preview_misplaced_give_way_to_those_of_the_whole)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(TlOpened) whole = open_share(tl_workload_write(scratch, 0, 100), 0);
    g_autoptr(TlView) first = tl_view_new();
    tl_view_add_marker(first, 900, 900, "saved");
    g_autoptr(TlView) used = tl_view_copy(first);
    tl_view_add_marker(used, 20, 20, "new");
    tl_view_add_marker(whole->file->view, 10, 10, "saved");
    g_autoptr(TlView) view =
        tl_view_carry(used, first, tl_view_position(used), whole->content, whole->file->view, whole->content);
    ck_assert_uint_eq(view->markers->len, 2);
    ck_assert_int_eq(g_array_index(view->markers, TlMarker, 0).begin, 10);
    ck_assert_str_eq(g_array_index(view->markers, TlMarker, 1).note, "new");
}

START_TEST(a_trace_that_is_added_to_a_preview_brings_the_rest_of_it)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = tl_workload_write(scratch, 0, 20000);
    g_autoptr(TlOpened) preview = open_share(path, 0.125);
    g_autoptr(TlOpened) whole = open_share(path, 0);
    g_setenv("XDG_DATA_HOME", tl_scratch_path(scratch, "data"), TRUE);
    g_ptr_array_add(preview->file->paths, g_strdup(path));
    g_autoptr(TlOpened) both = tl_open_again(preview->file, preview->traces, TL_REOPEN_MISSING, NULL, NULL);
    ck_assert_uint_eq(both->timeline->traces[0].trace->n_events, whole->timeline->traces[0].trace->n_events);

    g_autoptr(TlOpened) kept = tl_open_again(preview->file, whole->traces, TL_REOPEN_MISSING, NULL, NULL);
    ck_assert_ptr_eq(kept->traces->pdata[0], whole->traces->pdata[0]);
}

TL_TEST_MAIN("view carry", a_nameless_thread_is_known_by_its_id_once_it_has_a_name,
             notes_that_a_preview_misplaced_give_way_to_those_of_the_whole,
             a_preview_keeps_what_a_view_says_of_a_track_that_is_yet_to_come,
             a_trace_that_is_added_to_a_preview_brings_the_rest_of_it, what_the_user_did_in_a_preview_stays,
             a_viewport_that_the_user_left_alone_is_the_one_that_was_opened)
