/* A view of its content in a rectangle of pixels: what is painted, picked and moved about. One thread only.
 */
#pragma once

#include "analysis/sequence.h"
#include "model/decoder.h"
#include "scene/rows.h"
#include "scene/ruler.h"

#define TL_OVERVIEW_HEIGHT 36
#define TL_RULER_HEIGHT 26
#define TL_TRACKS_TOP (TL_OVERVIEW_HEIGHT + TL_RULER_HEIGHT)

/* An interval and the lane that it is in. See interval.h. */
typedef struct {
    TlLaneId lane;
    TlInterval interval; /* on its trace's own clock */
} TlIntervalRef;

typedef struct {
    TlEventRef event;
    TlPinOffset offset;
} TlScenePin;

typedef struct {
    TlView *view;
    TlContent *content;
    TlAnalyses *analyses; /* NULL until they are ready */
    TlCriticalPath *path; /* see path.h */
    TlTrail *trail;       /* see trail.h */
    TlSequence *trail_events;
    TlRanking *ranking;
    TlRanking *offered; /* see tl_scene_offer_ranking() */
    GPtrArray *ordered; /* from tl_tracks_in_order() */
    TlRows *rows;
    int width, height;
    int first_scroll;        /* as the view came, which counts lanes that are not there at first */
    int fitting_label_width; /* as measured by the painter; 0 until then */
    bool is_in_use;          /* the user has begun to look around, so analyses no longer change the order */
    int held_y;              /* if the next change of viewport changes heights, the row here stays; or 0 */

    /* The view's selection and pins, as far as the traces have them. */
    bool has_selection;
    TlEventRef selection;
    bool has_interval;
    TlIntervalRef selected_interval;
    GArray *pins; /* TlScenePin */

    GArray *past, *future; /* TlViewport, for going back and forward */
    GPtrArray *decoders;   /* one for each trace */
} TlScene;

/* Takes the view. Keeps a reference to the content. */
TlScene *tl_scene_new(TlView *view, TlContent *content, int width, int height);
void tl_scene_free(TlScene *scene);

/* Ranking very many tracks takes longer than a frame, so another thread may do it beforehand. These take such
 * a ranking, or NULL. The scene uses it in place of making the same one. */
TlScene *tl_scene_new_ranked(TlView *view, TlContent *content, TlRanking *ranking, int width, int height);
void tl_scene_offer_ranking(TlScene *scene, TlRanking *ranking);

/* Drops analyses that are not of the new content's tracks. */
void tl_scene_set_content(TlScene *scene, TlContent *content);

/* Keeps a reference to the analyses, unless they are not of the content's tracks. */
void tl_scene_set_analyses(TlScene *scene, TlAnalyses *analyses);
void tl_scene_resize(TlScene *scene, int width, int height);

/* Ranks the tracks by all that is known by now, and reorders them. */
void tl_scene_rank(TlScene *scene);

/* Opens the line of quiet tracks if this track is folded into it. That ends the life of the rows. */
void tl_scene_unfold_track(TlScene *scene, uint32_t trace_id, uint32_t track);

/* After changing the view: its order or sort; else what decides the rows; its selection or pins. */
void tl_scene_reorder(TlScene *scene);
void tl_scene_arrange(TlScene *scene);
void tl_scene_find_events(TlScene *scene);

void tl_scene_set_viewport(TlScene *scene, TlViewport viewport);
void tl_scene_scroll_to(TlScene *scene, int scroll);

/* One event or one interval is selected at a time. A NULL `event` selects nothing, not even a function. */
void tl_scene_select(TlScene *scene, const TlEventRef *event);
void tl_scene_select_interval(TlScene *scene, const TlIntervalRef *ref);
void tl_scene_toggle_pin(TlScene *scene, TlEventRef event);
void tl_scene_move_pin(TlScene *scene, TlEventRef event, TlPinOffset offset);

/* Where the labels end and the events begin. */
int tl_scene_left(const TlScene *scene);

/* Where the scrolling rows begin. Pinned rows may take up to two thirds of the height. */
int tl_scene_scroll_top(const TlScene *scene);

double tl_scene_position_at(const TlScene *scene, double x);
int64_t tl_scene_time_at(const TlScene *scene, double x);

/* Kept within a few widths of the picture, since Cairo wraps large coordinates. */
double tl_scene_x_of(const TlScene *scene, int64_t time);

int tl_scene_row_top(const TlScene *scene, const TlRow *row);

/* Each NULL if there is none. */
const TlRow *tl_scene_row_at(const TlScene *scene, double y);
const TlRow *tl_scene_row_of(const TlScene *scene, TlEventRef event);

int64_t tl_scene_time_of(const TlScene *scene, TlEventRef event);
TlClock tl_scene_clock(const TlScene *scene);
bool tl_scene_has_wall_clock(const TlScene *scene);

/* Valid until the next event of that trace is decoded. */
const TlEvent *tl_scene_decode(const TlScene *scene, TlEventRef event, TlDecodeParts parts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlScene, tl_scene_free)
