/* What a thread was doing. A column is stacked by shares of its time: running at the bottom, then runnable or
 * blocked, on a pale ground for sleep. It is blank where the state is unknown. */
#include "paint/lane-ink.h"
#include "paint/lane.h"
#include "scene/interval.h"

#include <glib/gi18n.h>

/* A wait for a CPU or a device comes with nearly every run, so beside one it is left out below this share. */
#define LEAST_WAIT 0.04

static TlColor color_of(const TlPaint *paint, const TlStrip *strip, TlThreadState state, int x)
{
    TlColor color = tl_paint_state_color(paint->theme, strip->background, state, x / paint->scale);
    return paint->dims ? tl_color_mix(color, strip->background, TL_DIMMED) : color;
}

static void shape_column(const TlPaint *paint, const TlStrip *strip, const TlBars *bars, int x,
                         const double *shares)
{
    double running = shares[TL_STATE_RUNNING];
    double waiting = shares[TL_STATE_RUNNABLE] + shares[TL_STATE_BLOCKED];
    if (running > 0) {
        bars->lows[x] = tl_paint_ink_height(paint, bars, running);
        bars->low_colors[x] =
            tl_paint_ink_color(paint, strip, bars, color_of(paint, strip, TL_STATE_RUNNING, x), running);
    }
    if (waiting > (running > 0 ? LEAST_WAIT : 0)) {
        bool is_blocked = shares[TL_STATE_BLOCKED] > shares[TL_STATE_RUNNABLE];
        bars->heights[x] = tl_paint_ink_height(paint, bars, running + waiting);
        bars->colors[x] = color_of(paint, strip, is_blocked ? TL_STATE_BLOCKED : TL_STATE_RUNNABLE, x);
    }
}

/* One pixel by itself would be overlooked. */
static void raise_lone_runs(const TlPaint *paint, const TlBars *bars)
{
    int least = MIN(2 * paint->scale, bars->full);
    for (int x = 1; x + 1 < paint->n_columns; x++) {
        if (bars->lows[x] > 0 && bars->lows[x - 1] == 0 && bars->lows[x + 1] == 0)
            bars->lows[x] = MAX(bars->lows[x], least);
    }
}

static const double *shares_of(const TlPaint *paint, TlStrip *strip)
{
    const TlAnalysedTrace *analysed = &paint->scene->analyses->traces[strip->row->lane.trace_id];
    const TlSchedThread *thread =
        tl_sched_find_thread(analysed->sched, &analysed->grouping->tracks[strip->row->lane.owner]);
    return tl_paint_state_shares(
        paint, (TlLaneStates){&thread->state_times, tl_lane_shift(paint->scene, strip->row->lane), strip});
}

/* The spans below are shaped by the same shares, at the same time on another worker. */
static void prepare(const TlPaint *paint, TlStrip *strip)
{
    shares_of(paint, strip);
}

static void shape(const TlPaint *paint, TlStrip *strip, const TlBars *bars)
{
    const double *shares = shares_of(paint, strip);
    TlColor asleep = color_of(paint, strip, TL_STATE_SLEEPING, 0);
    for (int x = 0; x < paint->n_columns; x++) {
        const double *own = shares + (size_t)x * TL_N_STATES;
        bars->grounds[x] = own[TL_STATE_SLEEPING] > 0 ? asleep : 0;
        shape_column(paint, strip, bars, x, own);
    }
    raise_lone_runs(paint, bars);
}

static TlColor color_of_label(const TlTheme *theme, uint32_t label)
{
    return tl_paint_state_color(theme, theme->background, label, 0);
}

const TlRowPainter tl_state_row_painter = {
    .prepare = prepare,
    .shape = shape,
    .annotate = tl_paint_minor_label,
    .legend = N_("States"),
    .color = color_of_label,
};
