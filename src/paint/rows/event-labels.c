/* A label ends before the next event, so labels never overprint, and only the events that get one are
 * decoded. */
#include "paint/rows/event-labels.h"

#include "base/bisect.h"
#include "paint/shorten.h"
#include "scene/describe.h"

#define LEAST_ROOM 40
#define MOST_WIDTH 520
#define TEXT_INSET 5
#define TEXT_GAP 4
/* Events within this many pixels look like one tick. */
#define TICK_WIDTH 3
/* So many of a tick's events decide whether lanes show most of them. */
#define MOST_CHECKED 16
/* Among columns this crowded, text is kept short and rare, so that it does not outshine them. */
#define CROWDED 12
#define MOST_CROWDED_WIDTH 200

/* Which of a row's events the lanes under it show. */
typedef struct {
    bool spans, switches;
} Lanes;

/* The events in a few neighbouring columns. */
typedef struct {
    uint64_t count;
    TlEventRef last;
    bool share_time; /* so that zooming cannot part them */
    unsigned n_checked, n_in_lanes;
} Tick;

static Lanes find_lanes(const TlPaint *paint, const TlRow *row)
{
    const TlRows *rows = paint->scene->rows;
    Lanes lanes = {0};
    for (row++; row < rows->rows + rows->n_rows && row->is_attached; row++) {
        lanes.spans |= row->lane.kind == TL_ROW_SPANS && row->height > 0;
        lanes.switches |=
            (row->lane.kind == TL_ROW_STATES || row->lane.kind == TL_ROW_CPU) && row->height > 0;
    }
    return lanes;
}

static bool is_in_lanes(const TlPaint *paint, Lanes lanes, uint32_t trace_id, uint16_t type)
{
    if (lanes.switches && paint->painter->types.of_trace[trace_id][type].is_switch)
        return true;
    const TlSpans *spans = lanes.spans ? paint->scene->analyses->traces[trace_id].spans : NULL;
    return spans && tl_spans_use_type(spans, type);
}

/* The rank of a track's first event in `column` or after it. */
static uint64_t rank_at(const TlIndex *index, uint32_t track, const TlColumnScale *scale, int column)
{
    if (tl_column_of(scale, scale->last) < column)
        return tl_index_rank_after(index, track, scale->last);
    int64_t low = TL_BISECT(i, scale->first, scale->last, tl_column_of(scale, i) < column);
    return tl_index_rank(index, track, low);
}

/* Counts in the index, since the counts of columns are estimates. */
static Tick find_tick(const TlPaint *paint, const TlStrip *strip, Lanes lanes, int first, int last)
{
    Tick tick = {0};
    for (uint32_t i = 0; i < strip->row->n_tracks; i++) {
        const TlTrackInfo *info = strip->row->tracks[i];
        const TlAlignedTrace *aligned = &paint->scene->content->shown->traces[info->trace_id];
        TlColumnScale scale = tl_viewport_columns(&paint->scene->view->viewport,
                                                  tl_aligned_shift(aligned, info->track), paint->n_columns);
        uint64_t begin = rank_at(aligned->index, info->track, &scale, first);
        uint64_t end = rank_at(aligned->index, info->track, &scale, last + 1);
        if (begin >= end)
            continue;
        tick.last =
            (TlEventRef){tl_index_get(aligned->index, info->track, end - 1), info->trace_id, info->track};
        tick.share_time =
            tick.count == 0 && tl_index_get(aligned->index, info->track, begin).time == tick.last.entry.time;
        tick.count += end - begin;
        for (uint64_t rank = begin; rank < end && tick.n_checked < MOST_CHECKED; rank++, tick.n_checked++) {
            uint16_t type = tl_index_get(aligned->index, info->track, rank).type;
            tick.n_in_lanes += is_in_lanes(paint, lanes, info->trace_id, type);
        }
    }
    return tick;
}

/* Leaves the text in painter->text. */
static void write_label(const TlPaint *paint, const Tick *tick, double width)
{
    TlPainter *painter = paint->painter;
    TlFont *font = painter->small_font;
    g_autofree char *count = tick->count > 1 ? tl_describe_count(tick->count, "%s event", "%s events") : NULL;
    g_string_truncate(painter->text, 0);
    width -= count ? tl_font_width(font, count) : 0;
    if (tick->share_time && (!count || width >= LEAST_ROOM)) {
        const TlEvent *event =
            tl_scene_decode(paint->scene, tick->last, TL_DECODE_LABEL | TL_DECODE_INLINED | painter->waiting);
        if (event->provisional)
            g_array_append_val(painter->provisional, tick->last);
        tl_shorten_event(painter->text, event, font, width - (count ? tl_font_width(font, ": ") : 0));
    }
    if (count && width >= 0)
        g_string_prepend(g_string_prepend(painter->text, painter->text->len > 0 ? ": " : ""), count);
}

static bool has_match(const TlStrip *strip, int first, int last)
{
    for (int x = first; strip->matches && x <= last; x++) {
        if (strip->matches[x].count > 0)
            return true;
    }
    return false;
}

static void label_tick(const TlPaint *paint, const TlStrip *strip, Lanes lanes, int first, int last,
                       double room)
{
    Tick tick = find_tick(paint, strip, lanes, first, last);
    bool matches = has_match(strip, first, last);
    if (tick.count == 0 || (2 * tick.n_in_lanes > tick.n_checked && !matches))
        return;
    write_label(paint, &tick, room - TEXT_INSET - TEXT_GAP);
    const GString *text = paint->painter->text;
    if (text->len == 0)
        return;
    TlFont *font = paint->painter->small_font;
    int height = tl_font_height(font);
    int bottom = strip->top + strip->row->height;
    TlBox box = {paint->left + (double)last / paint->scale,
                 MAX(bottom - tl_paint_row_padding(strip->row) - height, strip->top),
                 TEXT_INSET + tl_font_width(font, text->str), height, tick.last};
    g_array_append_val(paint->painter->boxes, box);

    const TlTheme *theme = paint->theme;
    bool is_quiet = paint->busiest > CROWDED || !tick.share_time;
    TlColor color = matches || !is_quiet ? theme->foreground : theme->muted;
    tl_color_use(paint->cr, tl_color_mix(color, strip->background, strip->matches && !matches ? 0.5 : 0));
    tl_font_draw(font, paint->cr, text->str, box.x + TEXT_INSET, box.y + box.height / 2, room);
}

/* Where the tick that ends in a column begins, or -1 if that is the end of a longer run of events. */
static int tick_start(const TlPaint *paint, const TlStrip *strip, int last)
{
    int width = TICK_WIDTH * paint->scale;
    int first = last;
    for (int x = last - 1; x >= 0 && x >= first - 2 * width; x--) {
        if (strip->columns[x].count == 0)
            continue;
        if (last - x >= width)
            return -1;
        first = x;
    }
    return first;
}

void tl_paint_event_labels(const TlPaint *paint, const TlStrip *strip)
{
    if (paint->scene->view->summary || strip->busiest == 0 ||
        strip->row->height < tl_font_height(paint->painter->small_font))
        return;
    /* Far out among many threads, their states tell the story, and text would outshine them. */
    if (paint->scene->rows->scale.is_far_out && strip->row->cpu_share >= 0)
        return;
    bool crowded = paint->busiest > CROWDED;
    Lanes lanes = find_lanes(paint, strip->row);
    const TlColumn *columns = strip->columns;
    int least_room = LEAST_ROOM * paint->scale * (crowded ? 2 : 1);
    for (int last = paint->n_columns - 1, next = paint->n_columns; last >= 0; last--) {
        /* Which columns have events cannot be predicted, so this has one branch, which is rarely taken. */
        int n_free = (next - last) & -(columns[last].count > 0);
        next -= n_free;
        if (n_free < least_room)
            continue;
        double room = (double)n_free / paint->scale;
        int first = tick_start(paint, strip, last);
        if (first >= 0 || (!crowded && columns[last].count == 1))
            label_tick(paint, strip, lanes, first >= 0 ? first : last, last,
                       MIN(room, crowded ? MOST_CROWDED_WIDTH : MOST_WIDTH));
    }
}
