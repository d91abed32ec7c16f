/* The profile of spans: the self time of each, under the spans that enclose it. It decodes no event. */
#include "analysis/sources/sources-private.h"
#include "analysis/spans/compare.h"
#include "analysis/spans/walk.h"
#include "base/parallel.h"

/* The spans of a lane come in their order, so one's enclosing spans are mostly those of the last. */
typedef struct {
    const TlLane *lane;
    TlInterval span;
} Enclosing;

typedef struct {
    _Alignas(64) GArray *enclosing; /* by depth */
    GArray *frames;
} Worker;

typedef struct {
    Worker workers[TL_MAX_WORKERS];
    const TlTimeline *timeline;
    TlSpans *const *spans;
    TlStackSink *sink;
} Reading;

static const TlInterval *find_enclosing(Enclosing *last, const TlLane *lane, const TlInterval *inner)
{
    if (last->lane != lane || inner->begin <= last->span.begin || inner->end > last->span.end) {
        if (!tl_lane_seek(lane, inner->end, &last->span))
            return NULL;
        last->lane = lane;
    }
    return last->span.begin <= inner->begin ? &last->span : NULL;
}

static void add_span(const TlSpanVisit *visit, unsigned number, void *data)
{
    Reading *reading = data;
    Worker *worker = &reading->workers[number];
    const TlSpans *spans = reading->spans[visit->trace_id];
    uint32_t track = visit->span.track;
    uint32_t depth = visit->span.depth;
    if (!worker->frames) {
        worker->enclosing = g_array_new(FALSE, TRUE, sizeof(Enclosing));
        worker->frames = g_array_new(FALSE, TRUE, sizeof(TlFrame));
    }
    if (worker->frames->len <= depth) {
        g_array_set_size(worker->enclosing, depth + 1);
        g_array_set_size(worker->frames, depth + 1);
    }
    TlFrame *frames = (TlFrame *)worker->frames->data;
    size_t n_frames = 0;
    for (const TlInterval *span = &visit->span.interval; span;) {
        frames[n_frames++].symbol = tl_spans_name(spans, span->label);
        if (!tl_spans_lane_lies_within(spans, track, depth))
            break;
        depth--;
        span = find_enclosing(&g_array_index(worker->enclosing, Enclosing, depth),
                              tl_spans_lane(spans, track, depth), span);
    }
    const TlAlignedTrace *aligned = &reading->timeline->traces[visit->trace_id];
    TlSample sample = {.weight = (uint64_t)visit->self,
                       .place = tl_place_of_span(visit),
                       .thread = tl_source_thread_name(aligned, &aligned->grouping->tracks[track])};
    tl_stack_sink_add_frames(reading->sink, number, frames, n_frames, &sample);
}

bool tl_read_spans(const TlStackSource *source, const TlScope *scope, TlStackSink *sink, TlProgress *progress,
                   GError **error)
{
    g_autoptr(TlAnalyses) analyses = tl_source_analyse(source, scope, TL_ANALYSE_SPANS, progress, error);
    if (!analyses)
        return false;
    g_autofree TlSpans **spans = tl_analyses_spans(analyses);
    Reading reading = {.timeline = scope->timeline, .spans = spans, .sink = sink};
    TlStretch ends = tl_stack_sink_stretch(sink);
    bool done = tl_spans_walk_with(scope, spans, &(TlSpanWalkOptions){.ends = &ends}, add_span, &reading,
                                   progress, error);
    for (Worker *worker = reading.workers; worker < reading.workers + TL_MAX_WORKERS; worker++) {
        g_clear_pointer(&worker->enclosing, g_array_unref);
        g_clear_pointer(&worker->frames, g_array_unref);
    }
    return done;
}

static bool is_enclosed_alike(TlSpanTracks tracks, size_t depth, const TlInterval *now,
                              const TlInterval *then)
{
    Enclosing outer[2] = {0};
    const TlInterval *one =
        find_enclosing(&outer[0], tl_spans_lane(tracks.spans, tracks.track, depth - 1), now);
    const TlInterval *other =
        find_enclosing(&outer[1], tl_spans_lane(tracks.earlier, tracks.earlier_track, depth - 1), then);
    return now->begin == then->begin && now->label == then->label &&
           (one && other ? one->begin == other->begin && one->label == other->label : one == other);
}

static bool find_last_begun(const TlLane *lane, int64_t time, TlInterval *span)
{
    return tl_lane_seek(lane, time, span) ? span->begin < time || tl_lane_previous(lane, span)
                                          : tl_lane_last(lane, span);
}

/* Whether a span lies within another depends on where both end, which may be after the seal. Returns the time
 * from which the last two spans of a lane that began before that have other stacks, or INT64_MAX. */
static int64_t enclosed_alike_until(TlSpanTracks tracks, int64_t sealed)
{
    size_t n_lanes = tl_spans_n_lanes(tracks.spans, tracks.track);
    size_t n_earlier = tl_spans_n_lanes(tracks.earlier, tracks.earlier_track);
    int64_t until = INT64_MAX;
    for (size_t depth = 1; depth < MIN(n_lanes, n_earlier); depth++) {
        const TlLane *lane = tl_spans_lane(tracks.spans, tracks.track, depth);
        const TlLane *earlier = tl_spans_lane(tracks.earlier, tracks.earlier_track, depth);
        TlInterval now;
        TlInterval then;
        bool more = tl_spans_lane_lies_within(tracks.spans, tracks.track, depth) &&
                    find_last_begun(lane, sealed, &now) && find_last_begun(earlier, sealed, &then);
        for (int left = 2; more && left > 0; left--) {
            if (!is_enclosed_alike(tracks, depth, &now, &then))
                until = MIN(until, MIN(now.begin, then.begin));
            more = tl_lane_previous(lane, &now) && tl_lane_previous(earlier, &then);
        }
    }
    return until;
}

bool tl_rest_on_spans(const TlStackSource *source, const TlScope *scope, TlProfileFlags flags,
                      TlSealing *sealing, TlProgress *progress, GError **error)
{
    g_autoptr(TlAnalyses) analyses = tl_source_analyse(source, scope, TL_ANALYSE_SPANS, progress, error);
    if (!analyses)
        return false;
    g_autofree TlSpans **spans = tl_analyses_spans(analyses);
    tl_sealing_rest_on_spans(sealing, spans, enclosed_alike_until);
    if (flags & TL_PROFILE_BY_THREAD)
        tl_sealing_rest_on_names(sealing, tl_source_thread_name);
    return true;
}
