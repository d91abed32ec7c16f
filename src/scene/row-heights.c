#include "scene/row-heights.h"

#include "base/parallel.h"
#include "scene/row-kind.h"

#include <math.h>

/* Heights of a track's row of events. Far out among lanes it is a strip of ticks; closer in it has labels. */
#define STRIP_HEIGHT 16
#define LABELLED_HEIGHT 20
#define ROOMY_HEIGHT 24
#define MOST_EVENTS_HEIGHT 96
#define MOST_AUTOMATIC_HEIGHT 144 /* which only lanes follow */

#define LEAST_AUTOMATIC_HEADING_HEIGHT 20
#define HEADING_HEIGHT 24
#define ZOOM_PER_STEP 4
#define ROWS_PER_JOB 8192

/* Lanes that live on spare room leave enough for so many tracks. Where those do not fit anyway, they get this
 * part of the room. */
#define TRACKS_IN_SIGHT 15
#define LEAST_SPARE_PART 8
#define MOST_DETAIL (TL_FULL_DETAIL + 32)

int tl_zoom_step(const TlViewport *viewport, const TlViewport *bounds)
{
    return (int)(log2(MAX(bounds->span / viewport->span, 1)) / log2(ZOOM_PER_STEP));
}

static int height_of(const TlRow *row, const TlRowScale *scale)
{
    int height = scale->track_height;
    const TlRowClass *class = tl_row_class(row->lane.kind);
    if (row->is_group && !row->has_events && row->n_tracks > 0)
        return CLAMP(height, scale->is_automatic ? LEAST_AUTOMATIC_HEADING_HEIGHT : 0, HEADING_HEIGHT);
    /* Lanes tell more than the number of events does, so they get most of the room. */
    if (row->has_lanes && scale->is_automatic)
        return MIN(height, row->is_minor ? LABELLED_HEIGHT : MAX(height / 3, LABELLED_HEIGHT));
    if (row->has_events && scale->is_automatic)
        height = MIN(height, MOST_EVENTS_HEIGHT);
    if (class->spare_height)
        return class->spare_height(row, scale);
    if (scale->is_compact && class->compact_height)
        return MIN(class->compact_height(row, scale), class->height(height));
    return class->height(scale->is_automatic && row->is_minor ? MIN(height, ROOMY_HEIGHT) : height);
}

/* Stops counting beyond `limit`, so that its cost does not grow with the rows. */
static int height_of_first(const TlRows *rows, size_t count, const TlRowScale *scale, int limit)
{
    int total = 0;
    for (const TlRow *row = rows->rows; row < rows->rows + count && total <= limit; row++)
        total += height_of(row, scale);
    return total;
}

static int total_height(const TlRows *rows, const TlRowScale *scale, int limit)
{
    return height_of_first(rows, rows->n_rows, scale, limit);
}

/* The rows of the first few tracks, but none under the line of quiet tracks. */
static size_t count_rows_in_sight(const TlRows *rows)
{
    int n_tracks = 0;
    for (size_t i = 0; i < rows->n_rows; i++) {
        n_tracks += rows->rows[i].has_events;
        if (n_tracks > TRACKS_IN_SIGHT)
            return i;
        if (tl_row_class(rows->rows[i].lane.kind)->label_click == TL_LABEL_SHOWS_QUIET_TRACKS)
            return i + 1;
    }
    return rows->n_rows;
}

static int choose_detail(const TlRows *rows, TlRowScale scale, int room)
{
    size_t count = rows->must_fit ? rows->n_rows : count_rows_in_sight(rows);
    int needed = height_of_first(rows, count, &scale, INT_MAX / 2);
    if (needed > room && !rows->must_fit)
        room = needed + room / LEAST_SPARE_PART;
    int low = 0;
    for (int high = MOST_DETAIL; low < high;) {
        scale.detail = (low + high + 1) / 2;
        if (height_of_first(rows, count, &scale, room) <= room)
            low = scale.detail;
        else
            high = scale.detail - 1;
    }
    return low;
}

static TlRowScale choose_scale(const TlRows *rows, const TlView *view, const TlViewport *bounds, int room)
{
    int step = tl_zoom_step(&view->viewport, bounds);
    int least = rows->has_lanes ? LABELLED_HEIGHT : ROOMY_HEIGHT;
    TlRowScale scale = {
        .analyses = rows->analyses,
        .track_height = view->track_height ? view->track_height : least,
        .is_automatic = view->track_height == 0,
    };
    int most = MOST_AUTOMATIC_HEIGHT;
    if (scale.track_height < ROOMY_HEIGHT && total_height(rows, &scale, room) > room) {
        scale.is_compact = true;
        scale.is_far_out = step == 0;
        scale.time_in_view = bounds->span / pow(ZOOM_PER_STEP, step);
        most = ROOMY_HEIGHT - 1;
        if (scale.is_automatic && scale.is_far_out)
            scale.track_height = STRIP_HEIGHT;
    }
    if (rows->has_spare_lanes)
        scale.detail = choose_detail(rows, scale, room);
    for (TlRowScale taller = scale; scale.is_automatic && ++taller.track_height <= most; scale = taller) {
        if (total_height(rows, &taller, room) > room)
            break;
    }
    return scale;
}

/* The height of a lane may follow from its spans, which lie all over the memory. */
static void set_heights(size_t job, unsigned worker G_GNUC_UNUSED, void *data)
{
    const TlRows *rows = data;
    for (size_t i = job * ROWS_PER_JOB; i < MIN((job + 1) * ROWS_PER_JOB, rows->n_rows); i++)
        rows->rows[i].height = height_of(&rows->rows[i], &rows->scale);
}

void tl_rows_fit(TlRows *rows, const TlView *view, const TlViewport *bounds, int room)
{
    TlRowScale scale = choose_scale(rows, view, bounds, room);
    if (scale.track_height == rows->scale.track_height && scale.is_automatic == rows->scale.is_automatic &&
        scale.detail == rows->scale.detail && scale.time_in_view == rows->scale.time_in_view)
        return;
    rows->scale = scale;
    rows->pinned_height = rows->scrolling_height = 0;
    tl_parallel_for((rows->n_rows + ROWS_PER_JOB - 1) / ROWS_PER_JOB, set_heights, rows);
    bool striped = true;
    for (TlRow *row = rows->rows; row < rows->rows + rows->n_rows; row++) {
        int *total = row->is_pinned ? &rows->pinned_height : &rows->scrolling_height;
        striped ^= !row->is_attached;
        row->is_striped = striped;
        row->y = *total;
        *total = (int)MIN((int64_t)*total + row->height, INT32_MAX / 2);
    }
}

int tl_rows_wanted_room(const TlRows *rows, const TlView *view, int limit)
{
    TlRowScale scale = {.track_height = view->track_height ? view->track_height : MOST_AUTOMATIC_HEIGHT,
                        .detail = MOST_DETAIL,
                        .is_automatic = view->track_height == 0};
    return total_height(rows, &scale, limit);
}
