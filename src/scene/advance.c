#include "scene/advance.h"

#include "scene/interval.h"
#include "scene/row-kind.h"
#include "view/file/carry.h"

/* Where the newest event lies, as a position in the viewport. */
#define NEWEST_AT 0.95

/* The track of `to` that was `info` in `from`, or NULL. */
static const TlTrackInfo *same_track(const TlContent *from, const TlTrackInfo *info, const TlContent *to)
{
    uint32_t track = info->track;
    return tl_timeline_find_track(to->whole, from->whole, info->trace_id, &track)
               ? tl_track_list_find(to->tracks, info->trace_id, track)
               : NULL;
}

/* Tracks that stand together: those of one class in one trace and, with `in_process`, in one process. */
static void *section_of(const TlContent *content, const TlRanking *ranking, const TlTrackInfo *info,
                        bool in_process)
{
    const TlProcess *process =
        tl_track_process(&content->whole->traces[info->trace_id].grouping->tracks[info->track]);
    gsize pid = in_process && process ? (uint32_t)process->pid + 1 : 0;
    return GSIZE_TO_POINTER((pid * 4 + ranking->classes[info - content->tracks->tracks]) *
                                content->whole->n_traces +
                            info->trace_id);
}

typedef struct {
    const TlTrackInfo *tracks;
    const guint *places; /* by index in the track list */
} Places;

static int compare_places(const void *left, const void *right, void *data)
{
    const Places *places = data;
    guint one = places->places[*(const TlTrackInfo *const *)left - places->tracks];
    guint other = places->places[*(const TlTrackInfo *const *)right - places->tracks];
    return (one > other) - (one < other);
}

/* A new track goes after the last of its process, or else of its class. Old tracks have the odd places, and
 * new ones the even places between them. */
static void keep_order(TlRanking *ranking, const TlContent *content, const TlRanking *earlier,
                       const TlContent *before)
{
    g_autofree guint *places = g_new0(guint, content->tracks->n_tracks + 1);
    g_autoptr(GHashTable) section_ends = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < earlier->tracks->len; i++) {
        const TlTrackInfo *old = earlier->tracks->pdata[i];
        const TlTrackInfo *info = same_track(before, old, content);
        if (!info)
            continue;
        places[info - content->tracks->tracks] = 2 * i + 1;
        ranking->classes[info - content->tracks->tracks] = earlier->classes[old - before->tracks->tracks];
        g_hash_table_insert(section_ends, section_of(content, ranking, info, true),
                            GUINT_TO_POINTER(2 * i + 2));
        g_hash_table_insert(section_ends, section_of(content, ranking, info, false),
                            GUINT_TO_POINTER(2 * i + 2));
    }
    for (size_t i = 0; i < content->tracks->n_tracks; i++) {
        for (int in_process = 1; in_process >= 0 && places[i] == 0; in_process--)
            places[i] = GPOINTER_TO_UINT(g_hash_table_lookup(
                section_ends, section_of(content, ranking, &content->tracks->tracks[i], in_process)));
        places[i] = places[i] > 0 ? places[i] : G_MAXUINT;
    }
    g_ptr_array_sort_with_data(ranking->tracks, compare_places, &(Places){content->tracks->tracks, places});
    ranking->folds = earlier->folds;
    ranking->folds_idle = earlier->folds_idle;
    tl_ranking_outdate(ranking);
}

/* The track at the top of a scene that is scrolled, and how far it lies above the edge. */
typedef struct {
    const TlTrackInfo *info; /* or NULL */
    bool is_group;
    int offset;
} Anchor;

static Anchor find_anchor(const TlScene *scene)
{
    const TlRows *rows = scene->rows;
    size_t top = tl_rows_find(rows, scene->view->scroll);
    while (top > 0 && top < rows->n_rows && rows->rows[top].is_attached)
        top--;
    if (scene->view->scroll == 0 || top >= rows->n_rows || rows->rows[top].n_tracks == 0)
        return (Anchor){0};
    return (Anchor){rows->rows[top].tracks[0], rows->rows[top].is_group,
                    scene->view->scroll - rows->rows[top].y};
}

static void scroll_to_anchor(TlScene *scene, Anchor anchor)
{
    for (const TlRow *row = scene->rows->rows; anchor.info && row < scene->rows->rows + scene->rows->n_rows;
         row++) {
        if (row->n_tracks > 0 && row->tracks[0] == anchor.info && row->is_group == anchor.is_group &&
            !row->is_attached) {
            tl_scene_scroll_to(scene, row->y + anchor.offset);
            return;
        }
    }
}

/* Tracks are numbered anew in each snapshot. */
static void renumber_selected_lane(TlScene *scene, const TlContent *next)
{
    TlLaneId *lane = &scene->view->selected_interval.lane;
    const TlRowClass *class = scene->has_interval ? tl_row_class(lane->kind) : NULL;
    if (class && class->track && class->track(scene->analyses, *lane) == lane->owner)
        scene->view->has_interval =
            tl_timeline_find_track(next->whole, scene->content->whole, lane->trace_id, &lane->owner);
}

/* An interval whose end was not yet seen has grown. */
static void select_grown_interval(TlScene *scene, int64_t begin)
{
    TlLaneId lane = scene->view->selected_interval.lane;
    TlIntervalRef found;
    if (tl_interval_near(scene, lane, tl_time_add(begin, tl_lane_shift(scene, lane)), &found) &&
        found.interval.begin == begin)
        tl_scene_select_interval(scene, &found);
}

static void take_parts(TlScene *scene, const TlAdvance *advance)
{
    g_clear_pointer(&scene->analyses, tl_analyses_unref);
    g_clear_pointer(&scene->path, tl_critical_path_unref);
    g_clear_pointer(&scene->trail, tl_trail_unref);
    g_clear_pointer(&scene->trail_events, tl_sequence_free);
    scene->content = tl_content_ref(advance->content);
    scene->analyses = tl_analyses_ref(advance->analyses);
    scene->path = advance->path ? tl_critical_path_ref(advance->path) : NULL;
    if (advance->trail) {
        scene->trail = tl_trail_ref(advance->trail);
        scene->trail_events = tl_sequence_new(advance->trail->events, INT64_MIN, INT64_MAX);
    }
    g_ptr_array_set_size(scene->decoders, 0);
    for (size_t i = 0; i < scene->content->whole->n_traces; i++)
        g_ptr_array_add(scene->decoders, tl_decoder_new(scene->content->whole->traces[i].trace));
}

void tl_scene_advance(TlScene *scene, const TlAdvance *advance, bool reranks)
{
    TlContent *content = advance->content;
    Anchor anchor = find_anchor(scene);
    anchor.info = anchor.info ? same_track(scene->content, anchor.info, content) : NULL;
    bool had_interval = scene->has_interval;
    int64_t interval_begin = scene->selected_interval.interval.begin;
    renumber_selected_lane(scene, content);
    tl_view_follow_events(scene->view, scene->content, content);

    /* The rows and the ranking point into these until they are replaced. */
    g_autoptr(TlContent) before = scene->content;
    G_GNUC_UNUSED g_autoptr(TlAnalyses) earlier = scene->analyses ? tl_analyses_ref(scene->analyses) : NULL;
    take_parts(scene, advance);
    TlRanking *ranking = tl_ranking_new(content, scene->analyses);
    if (!reranks)
        keep_order(ranking, content, scene->ranking, before);
    tl_ranking_free(scene->ranking);
    scene->ranking = ranking;
    if (reranks)
        scene->fitting_label_width = 0;

    if (scene->view->has_viewport)
        tl_viewport_confine(&scene->view->viewport, &content->bounds);
    else
        scene->view->viewport = content->bounds;
    tl_scene_find_events(scene);
    if (had_interval && scene->view->has_interval && !scene->has_interval)
        select_grown_interval(scene, interval_begin);
    tl_scene_reorder(scene);
    scroll_to_anchor(scene, anchor);
}

void tl_scene_show_newest(TlScene *scene, double span)
{
    TlViewport viewport = scene->content->bounds;
    if (span > 0 && span < viewport.span) {
        viewport = (TlViewport){scene->content->whole->end, 0, span};
        tl_viewport_pan(&viewport, -NEWEST_AT);
    }
    tl_scene_set_viewport(scene, viewport);
}
