/* time-following TRACE COPY HEAD PIECE: copies the first HEAD bytes of a file and follows the copy as the
 * window does. It then appends PIECE bytes at a time. Prints as JSON the median milliseconds of an update,
 * and the 95th percentile of the frames after them, with all lanes at 1920x1080. */
#include "app/session/live-update.h"
#include "open/open.h"
#include "paint/painter.h"

#include <fcntl.h>
#include <pango/pangocairo.h>
#include <stdio.h>
#include <unistd.h>

#define WIDTH 1920
#define HEIGHT 1080
/* The first updates copy the summaries to where they have room to grow. */
#define N_UNTIMED 4
#define N_UPDATES 20

static int compare_doubles(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double milliseconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / 1000;
}

static void append(int source, int copy, uint64_t size)
{
    for (ssize_t done = 0; size > 0; size -= (uint64_t)done) {
        done = copy_file_range(source, NULL, copy, NULL, size, 0);
        g_assert_cmpint(done, >, 0);
    }
}

static TlScene *open_scene(const char *path, TlOpened **opened)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlOptions) options =
        tl_options_parse((char *[]){(char *)path, "--follow", NULL}, TL_TAKES_FOLLOW, NULL);
    *opened = tl_open(options, TL_OPEN_FOR_PICTURE, NULL, &error);
    g_assert_no_error(error);
    TlScene *scene = tl_scene_new(tl_view_copy((*opened)->file->view), (*opened)->content, WIDTH, HEIGHT);
    g_autoptr(TlAnalyses) analyses =
        tl_analyses_build(scene->content->whole, &scene->view->rules, TL_ANALYSE_ALL, NULL, NULL, &error);
    g_assert_no_error(error);
    tl_scene_set_analyses(scene, analyses);
    g_clear_pointer(&(*opened)->content, tl_content_unref);
    return scene;
}

static double update(TlOpened *opened, TlScene *scene)
{
    gint64 start = g_get_monotonic_time();
    TlLiveUpdate *step = tl_live_update_new(opened->following, opened->traces, scene, true);
    tl_live_update_run(step, NULL, NULL);
    g_assert_no_error(step->failure);
    g_assert_nonnull(step->advance.content);
    tl_scene_advance(scene, &step->advance, false);
    tl_scene_show_newest(
        scene, (double)tl_time_subtract(scene->content->whole->end, step->content->whole->end) * 20);
    g_ptr_array_unref(opened->traces);
    opened->traces = g_ptr_array_ref(step->traces);
    tl_live_update_free(step);
    return milliseconds_since(start);
}

static double paint(TlPainter *painter, cairo_surface_t *image, TlScene *scene)
{
    gint64 start = g_get_monotonic_time();
    cairo_t *cr = cairo_create(image);
    tl_painter_paint(painter, cr, scene);
    tl_painter_paint_overlay(painter, cr, scene, NULL);
    cairo_destroy(cr);
    return milliseconds_since(start);
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    int source = open(argv[1], O_RDONLY | O_CLOEXEC);
    int copy = open(argv[2], O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (source < 0 || copy < 0)
        return 1;
    append(source, copy, g_ascii_strtoull(argv[3], NULL, 10));
    g_autoptr(TlOpened) opened = NULL;
    g_autoptr(TlScene) scene = open_scene(argv[2], &opened);
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    PangoFontDescription *font = pango_font_description_from_string("Sans 10");
    pango_context_set_font_description(context, font);
    pango_font_description_free(font);
    TlTheme theme = tl_theme_light();
    g_autoptr(TlPainter) painter = tl_painter_new(context, &theme, TL_PAINT_WINDOW);
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);

    double updates[N_UPDATES], frames[N_UPDATES];
    for (int i = -N_UNTIMED; i < N_UPDATES; i++) {
        append(source, copy, g_ascii_strtoull(argv[4], NULL, 10));
        updates[MAX(i, 0)] = update(opened, scene);
        frames[MAX(i, 0)] = paint(painter, image, scene);
    }
    qsort(updates, N_UPDATES, sizeof *updates, compare_doubles);
    qsort(frames, N_UPDATES, sizeof *frames, compare_doubles);
    printf("{\"update\": %.3f, \"frame\": %.3f}\n", updates[N_UPDATES / 2], frames[N_UPDATES * 95 / 100 - 1]);
    cairo_surface_destroy(image);
    g_object_unref(context);
    return 0;
}
