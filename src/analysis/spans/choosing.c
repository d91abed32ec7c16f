/* Making a choice of spans, afresh or from that for an earlier snapshot. */
#include "analysis/spans/choice-private.h"
#include "analysis/spans/compare.h"
#include "analysis/spans/walk.h"
#include "base/error.h"

/* The work on one trace. */
typedef struct {
    TlChoice *choice;
    const TlChoice *earlier; /* or NULL, and so are the next two */
    const size_t *tracks;
    int64_t *first_ends; /* for each track: the spans that end from then on are judged */
    GMutex lock;         /* of the choice's `open_spans` */
} Part;

/* The lane that a worker is filling. */
typedef struct {
    _Alignas(64) TlLaneBuilder builder;
    Part *part; /* NULL before the first span */
    uint32_t track, depth;
} Filling;

typedef struct {
    const TlSpanChoosing *request;
    Part *parts;
    Filling fillings[TL_MAX_WORKERS];
} Choosing;

static void set_lane(TlChoice *choice, size_t track, size_t depth, const TlLane *lane)
{
    if (!lane)
        return;
    const TlLane ***lanes = &choice->lanes[track];
    if (!*lanes)
        *lanes = g_new0(const TlLane *, tl_spans_n_lanes(choice->public.spans, track));
    (*lanes)[depth] = lane;
    __atomic_fetch_add(&choice->public.count, lane->count, __ATOMIC_RELAXED);
}

/* The earlier lane, and how many of its spans stay. */
static const TlLane *find_kept(const Part *part, size_t track, size_t depth, uint64_t *count)
{
    const TlLane *lane = part->earlier && part->tracks[track] != TL_NEW_TRACK
                             ? tl_span_choice_lane(&part->earlier->public, part->tracks[track], depth)
                             : NULL;
    if (!lane || part->first_ends[track] == INT64_MIN)
        return NULL;
    *count = lane->count;
    TlInterval span;
    for (bool more = tl_lane_seek(lane, part->first_ends[track], &span); more;
         more = tl_lane_step(lane, &span))
        (*count)--;
    return *count > 0 ? lane : NULL;
}

static void finish_lane(Filling *filling, unsigned worker)
{
    if (filling->part) {
        TlChoice *choice = filling->part->choice;
        set_lane(choice, filling->track, filling->depth,
                 tl_lane_builder_finish(&filling->builder, &choice->pools[worker].pool));
    }
    filling->part = NULL;
}

static void consider(const TlSpanVisit *visit, unsigned worker, void *data)
{
    Choosing *choosing = data;
    const TlSpanChoosing *request = choosing->request;
    const TlSpan *span = &visit->span;
    if (request->test && !request->test(visit->trace_id, span, worker, request->data))
        return;
    Filling *filling = &choosing->fillings[worker];
    Part *part = &choosing->parts[visit->trace_id];
    TlLanePool *pool = &part->choice->pools[worker].pool;
    if (filling->part != part || filling->track != span->track || filling->depth != span->depth) {
        finish_lane(filling, worker);
        *filling = (Filling){.part = part, .track = span->track, .depth = span->depth};
        uint64_t count = 0;
        const TlLane *kept = find_kept(part, span->track, span->depth, &count);
        if (kept)
            tl_lane_builder_resume(&filling->builder, pool, kept, count);
    }
    tl_lane_builder_add(&filling->builder, pool, span->interval);
    if (span->interval.open && pool->grows &&
        !tl_spans_lane_nests(part->choice->public.spans, span->track, span->depth)) {
        g_mutex_lock(&part->lock);
        g_array_append_vals(part->choice->open_spans, span, 1);
        g_mutex_unlock(&part->lock);
    }
}

/* For the lanes to which nothing was added. */
static void keep_other_lanes(const Part *part)
{
    TlChoice *choice = part->choice;
    TlLanePool *pool = &choice->pools[0].pool;
    for (size_t track = 0; track < choice->public.spans->grouping->n_tracks; track++) {
        for (size_t depth = 0; depth < tl_spans_n_lanes(choice->public.spans, track); depth++) {
            uint64_t count = 0;
            const TlLane *kept = tl_span_choice_lane(&choice->public, track, depth)
                                     ? NULL
                                     : find_kept(part, track, depth, &count);
            if (kept && count == kept->count) {
                set_lane(choice, track, depth, tl_lane_share(kept, pool));
            } else if (kept) {
                TlLaneBuilder builder;
                tl_lane_builder_resume(&builder, pool, kept, count);
                set_lane(choice, track, depth, tl_lane_builder_finish(&builder, pool));
            }
        }
    }
}

/* How far an open span is drawn depends on others, and so can change in the middle of a lane. */
static void check_open_spans(Part *part)
{
    const TlSpans *spans = part->choice->public.spans;
    const GArray *open = part->earlier->open_spans;
    g_autofree size_t *numbers =
        tl_past_invert(part->tracks, spans->grouping, part->earlier->public.spans->grouping);
    for (guint i = 0; i < open->len; i++) {
        const TlSpan *span = &g_array_index(open, TlSpan, i);
        size_t track = numbers[span->track];
        if (track != TL_NEW_TRACK &&
            (span->depth >= tl_spans_n_lanes(spans, track) ||
             !tl_lane_still_has(tl_spans_lane(spans, track, span->depth), &span->interval)))
            part->first_ends[track] = MIN(part->first_ends[track], span->interval.begin);
    }
    for (guint i = 0; i < open->len; i++) {
        TlSpan span = g_array_index(open, TlSpan, i);
        size_t track = numbers[span.track];
        span.track = (uint32_t)track;
        if (track != TL_NEW_TRACK && span.interval.end < part->first_ends[track])
            g_array_append_val(part->choice->open_spans, span);
    }
}

static void resume(Part *part, const TlPast *past)
{
    const TlSpans *spans = part->choice->public.spans;
    const TlSpanChoice *earlier = past && past->earlier ? tl_span_choice_of(past->earlier) : NULL;
    if (!earlier || !tl_spans_continue(spans, earlier->spans))
        return;
    part->earlier = (const TlChoice *)earlier;
    part->tracks = past->tracks;
    part->first_ends = g_new(int64_t, spans->grouping->n_tracks + 1);
    for (size_t track = 0; track < spans->grouping->n_tracks; track++) {
        TlSpanTracks tracks = {spans, earlier->spans, track, past->tracks[track]};
        part->first_ends[track] = tracks.earlier_track == TL_NEW_TRACK
                                      ? INT64_MIN
                                      : tl_spans_same_until(tracks, past->changed_from);
    }
    check_open_spans(part);
}

/* The begin of the first span that ends from `time` on and is in only one of two lanes, or has moved. */
static int64_t first_changed_begin(const TlLane *lane, const TlLane *earlier, int64_t time, int64_t limit)
{
    TlInterval now = {0};
    TlInterval then = {0};
    bool has_now = lane && tl_lane_seek(lane, time, &now);
    bool has_then = earlier && tl_lane_seek(earlier, time, &then);
    while (has_now && has_then && now.begin < limit && now.begin == then.begin &&
           now.begin_tie == then.begin_tie &&
           (now.open || then.open || now.end == then.end || MIN(now.end, then.end) >= limit)) {
        if (now.open != then.open && (now.open ? then.end : now.end) < limit)
            break;
        has_now = tl_lane_step(lane, &now);
        has_then = tl_lane_step(earlier, &then);
    }
    return MIN(has_now ? now.begin : limit, has_then ? then.begin : limit);
}

static int64_t *find_changed_events(const Part *part, int64_t changed_from)
{
    const TlSpanChoice *choice = &part->choice->public;
    const TlSpanChoice *earlier = &part->earlier->public;
    size_t n_tracks = choice->spans->grouping->n_tracks;
    int64_t *from = g_new(int64_t, n_tracks + 1);
    for (size_t track = 0; track < n_tracks; track++) {
        size_t before = part->tracks[track];
        from[track] = before == TL_NEW_TRACK ? INT64_MIN : changed_from;
        size_t n_lanes = before == TL_NEW_TRACK ? 0
                                                : MAX(tl_spans_n_lanes(choice->spans, track),
                                                      tl_spans_n_lanes(earlier->spans, before));
        for (size_t depth = 0; depth < n_lanes; depth++) {
            int64_t begin = first_changed_begin(tl_span_choice_lane(choice, track, depth),
                                                tl_span_choice_lane(earlier, before, depth),
                                                part->first_ends[track], changed_from);
            from[track] = MIN(from[track], begin);
        }
    }
    return from;
}

static bool finish_part(Part *part, const TlPast *past)
{
    if (part->earlier) {
        keep_other_lanes(part);
        part->choice->public.changed_from = find_changed_events(part, past->changed_from);
    }
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++) {
        if (part->choice->pools[worker].pool.failed)
            return false;
    }
    return true;
}

TlTimeline *tl_spans_choose(const TlSpanChoosing *request, TlProgress *progress, GError **error)
{
    size_t n_traces = request->timeline->n_traces;
    g_autofree TlAlignedTrace *traces = g_memdup2(request->timeline->traces, n_traces * sizeof *traces);
    g_autofree Part *parts = g_new0(Part, n_traces);
    g_autofree const int64_t **first_ends = g_new(const int64_t *, n_traces);
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; i < n_traces; i++) {
        traces[i].chosen_spans = tl_choice_new(request->spans[i], &parts[i].choice);
        g_ptr_array_add(owners, traces[i].chosen_spans);
        g_mutex_init(&parts[i].lock);
        resume(&parts[i], request->pasts ? &request->pasts[i] : NULL);
        first_ends[i] = parts[i].first_ends;
    }
    Choosing choosing = {.request = request, .parts = parts};
    /* A walk leaves out the spans that only touch its range. */
    TlScope scope = {request->timeline, tl_time_add(request->from, -1), .to = tl_time_add(request->to, 1)};
    TlSpanWalkOptions options = {.with_open = true, .without_self = true, .first_ends = first_ends};
    bool done = tl_spans_walk_with(&scope, request->spans, &options, consider, &choosing, progress, error);
    for (unsigned worker = 0; worker < TL_MAX_WORKERS; worker++)
        finish_lane(&choosing.fillings[worker], worker);
    for (size_t i = 0; i < n_traces; i++) {
        if (done && !finish_part(&parts[i], request->pasts ? &request->pasts[i] : NULL)) {
            tl_error_set_out_of_memory(error);
            done = false;
        }
        g_free(parts[i].first_ends);
        g_mutex_clear(&parts[i].lock);
    }
    return done ? tl_timeline_new(traces, n_traces) : NULL;
}
