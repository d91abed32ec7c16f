#include "cli/open.h"
#include "support/suite.h"
#include "support/workloads.h"
#include "view/scene.h"
#include "view/view-carry.h"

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

static TlScene *carry(const TlScene *used, TlViewPlace start, const TlOpened *next)
{
    TlView *view = tl_view_carry(used->view, start, used->content, next->file->view, next->content);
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
        TlViewPlace start = tl_view_place(used->view);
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
    g_autoptr(TlScene) still_all = carry(all, tl_view_place(all->view), whole);
    ck_assert(tl_viewport_equal(&still_all->view->viewport, &whole->content->bounds));

    TlViewport late = tl_viewport_of_range(whole->timeline->end - 5000, whole->timeline->end);
    preview->file->view->viewport = whole->file->view->viewport = late;
    preview->file->view->has_viewport = whole->file->view->has_viewport = true;
    g_autoptr(TlScene) confined = scene_of(preview);
    ck_assert(!tl_viewport_equal(&confined->view->viewport, &late));
    g_autoptr(TlScene) arrived = carry(confined, tl_view_place(confined->view), whole);
    ck_assert(tl_viewport_equal(&arrived->view->viewport, &late));
}

TL_TEST_MAIN("view carry", what_the_user_did_in_a_preview_stays,
             a_viewport_that_the_user_left_alone_is_the_one_that_was_opened)
