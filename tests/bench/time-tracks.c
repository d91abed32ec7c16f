/* time-tracks TRACE: prints as JSON the milliseconds of processor time that the window's thread spends on
 * each step whose cost follows the number of tracks, with all lanes shown. Each is the median of several
 * rounds. */
#include "analysis/sequence.h"
#include "open/open.h"
#include "scene/arrange.h"

#include <stdio.h>
#include <time.h>

#define N_ROUNDS 7
#define TABLE_ROWS 40

typedef struct {
    TlScene *scene;
    TlContent *contents[2];
    TlSequence *sequence;
} Stage;

static void resize(Stage *stage, unsigned round)
{
    tl_scene_resize(stage->scene, 1920, 1000 + (int)round);
}

static void sort(Stage *stage, unsigned round)
{
    tl_arrange_sort(stage->scene, round % 2 ? TL_SORT_EVENTS : TL_SORT_NAME);
}

static void rank(Stage *stage, unsigned round G_GNUC_UNUSED)
{
    tl_arrange_sort(stage->scene, TL_SORT_AUTOMATIC);
}

static void zoom(Stage *stage, unsigned round)
{
    TlViewport viewport = stage->scene->content->bounds;
    viewport.span /= round % 2 ? 100 : 1;
    tl_scene_set_viewport(stage->scene, viewport);
}

static void find(Stage *stage, unsigned round)
{
    tl_view_set_text(&stage->scene->view->track_search, round % 2 ? "7" : NULL);
    tl_scene_arrange(stage->scene);
}

static void fold(Stage *stage, unsigned round)
{
    tl_view_edit_track(stage->scene->view, stage->scene->content->tracks->tracks[0].name)->folded = round % 2;
    tl_scene_arrange(stage->scene);
}

static void filter(Stage *stage, unsigned round)
{
    tl_scene_set_content(stage->scene, stage->contents[round % 2]);
}

static void jump(Stage *stage, unsigned round)
{
    TlEventRef rows[TABLE_ROWS];
    tl_sequence_read(stage->sequence, tl_sequence_count(stage->sequence) * (round + 1) / (N_ROUNDS + 1),
                     TABLE_ROWS, rows);
}

static double thread_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare_doubles(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void time_steps(Stage *stage)
{
    static const struct {
        const char *name;
        void (*run)(Stage *stage, unsigned round);
    } steps[] = {
        {"resizing", resize},
        {"putting the busiest first", rank},
        {"zooming to other heights", zoom},
        {"finding tracks", find},
        {"folding a track", fold},
        {"sorting tracks", sort},
        {"showing a filter's result", filter},
        {"a jump in the event table", jump},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        double times[N_ROUNDS];
        for (unsigned round = 0; round < N_ROUNDS; round++) {
            double start = thread_milliseconds();
            steps[i].run(stage, round);
            times[round] = thread_milliseconds() - start;
        }
        qsort(times, N_ROUNDS, sizeof *times, compare_doubles);
        printf("%s\"%s\": %.3f", i ? ", " : "{", steps[i].name, times[N_ROUNDS / 2]);
    }
    printf("}\n");
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlOptions) options = argc > 1 ? tl_options_parse(argv + 1, TL_TAKES_COMMON, &error) : NULL;
    g_autoptr(TlOpened) opened = options ? tl_open(options, TL_OPEN_FOR_PICTURE, NULL, &error) : NULL;
    if (!opened) {
        fprintf(stderr, "%s\n", error ? error->message : "Usage: time-tracks TRACE");
        return 1;
    }
    TlContent *content = opened->content;
    g_autoptr(TlScene) scene = tl_scene_new(g_steal_pointer(&opened->file->view), content, 1920, 1080);
    g_autoptr(TlAnalyses) analyses =
        tl_analyses_build(content->whole, &scene->view->rules, TL_ANALYSE_ALL, NULL, NULL, &error);
    g_assert_no_error(error);
    tl_scene_set_analyses(scene, analyses);
    tl_view_set_text(&scene->view->filter, "name ~ \"[a-m]$\"");
    g_autoptr(TlContent) filtered =
        tl_content_build(opened->traces, scene->view, TL_CONTENT_DRAWING, content, NULL, &error);
    g_assert_no_error(error);
    g_autoptr(TlSequence) sequence = tl_sequence_new(content->shown, INT64_MIN, INT64_MAX);
    time_steps(&(Stage){scene, {filtered, content}, sequence});
    return 0;
}
