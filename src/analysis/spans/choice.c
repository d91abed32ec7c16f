#include "analysis/spans/choice.h"

#include "analysis/spans/spans-private.h"
#include "analysis/spans/walk.h"
#include "base/error.h"
#include "model/index/partial.h"

typedef struct {
    TlSpanChoice public;
    const TlLane ***lanes; /* by track and depth; NULL at either level where none is chosen */
    TlWorkerPool pools[TL_MAX_WORKERS];
} Choice;

/* The lane that a worker is filling. */
typedef struct {
    _Alignas(64) TlLaneBuilder builder;
    Choice *choice; /* NULL before the first span */
    uint32_t track, depth;
} Filling;

typedef struct {
    Choice **choices;
    TlSpanTestFunc test;
    void *data;
    Filling fillings[TL_MAX_WORKERS];
} Choosing;

const TlSpanChoice *tl_span_choice_of(const TlAlignedTrace *aligned)
{
    return aligned->chosen_spans ? g_bytes_get_data(aligned->chosen_spans, NULL) : NULL;
}

const TlLane *tl_span_choice_lane(const TlSpanChoice *choice, size_t track, size_t depth)
{
    const TlLane **lanes = ((const Choice *)choice)->lanes[track];
    return lanes && depth < tl_spans_n_lanes(choice->spans, track) ? lanes[depth] : NULL;
}

bool tl_span_find_in_lane(const TlLane *lane, TlInterval *interval)
{
    TlInterval found;
    for (bool more = lane && tl_lane_seek(lane, interval->end, &found);
         more && found.begin <= interval->begin; more = tl_lane_step(lane, &found)) {
        if (tl_is_same_span(&found, interval)) {
            *interval = found;
            return true;
        }
    }
    return false;
}

bool tl_spans_are_filtered(const TlSpans *spans, const TlAlignedTrace *aligned)
{
    for (size_t type = 0; type < aligned->trace->n_types; type++) {
        if (tl_spans_use_type(spans, (uint16_t)type) &&
            !tl_index_keeps_type(aligned->index, aligned->grouping->index, (uint16_t)type))
            return true;
    }
    return false;
}

bool tl_spans_pass_filter(const TlSpans *spans, const TlSpan *span, const TlAlignedTrace *aligned)
{
    const TlSpanChoice *choice = tl_span_choice_of(aligned);
    if (choice) {
        TlInterval interval = span->interval;
        return tl_span_find_in_lane(tl_span_choice_lane(choice, span->track, span->depth), &interval);
    }
    if (tl_index_total(aligned->index) == tl_index_total(aligned->grouping->index))
        return true;
    TlSpanEvents events = tl_spans_events(spans, span);
    return tl_index_contains(aligned->index, span->track, events.begin) ||
           (events.has_end && tl_index_contains(aligned->index, events.end_track, events.end));
}

static void finish_lane(Filling *filling, unsigned worker)
{
    Choice *choice = filling->choice;
    if (!choice)
        return;
    const TlLane ***lanes = &choice->lanes[filling->track];
    if (!*lanes)
        *lanes = g_new0(const TlLane *, tl_spans_n_lanes(choice->public.spans, filling->track));
    const TlLane *lane = tl_lane_builder_finish(&filling->builder, &choice->pools[worker].pool);
    (*lanes)[filling->depth] = lane;
    __atomic_fetch_add(&choice->public.count, lane->count, __ATOMIC_RELAXED);
}

static void consider(const TlSpanVisit *visit, unsigned worker, void *data)
{
    Choosing *choosing = data;
    const TlSpan *span = &visit->span;
    if (choosing->test && !choosing->test(visit->trace_id, span, worker, choosing->data))
        return;
    Filling *filling = &choosing->fillings[worker];
    Choice *choice = choosing->choices[visit->trace_id];
    if (filling->choice != choice || filling->track != span->track || filling->depth != span->depth) {
        finish_lane(filling, worker);
        *filling = (Filling){.choice = choice, .track = span->track, .depth = span->depth};
    }
    tl_lane_builder_add(&filling->builder, &choice->pools[worker].pool, span->interval);
}

static Choice *new_choice(TlSpans *spans)
{
    Choice *choice = g_new0(Choice, 1);
    choice->public.spans = tl_spans_ref(spans);
    choice->lanes = g_new0(const TlLane **, spans->grouping->n_tracks + 1);
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        choice->pools[worker].pool.storage = tl_index_storage(spans->grouping->index);
    return choice;
}

static void free_choice(void *data)
{
    Choice *choice = data;
    for (size_t track = 0; track < choice->public.spans->grouping->n_tracks; track++)
        g_free(choice->lanes[track]);
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        tl_lane_pool_clear(&choice->pools[worker].pool);
    tl_spans_unref(choice->public.spans);
    g_free(choice->lanes);
    g_free(choice);
}

TlTimeline *tl_spans_choose(TlTimeline *timeline, int64_t from, int64_t to, TlSpans *const *spans,
                            TlSpanTestFunc test, void *data, TlProgress *progress, GError **error)
{
    size_t n_traces = timeline->n_traces;
    g_autofree TlAlignedTrace *traces = g_memdup2(timeline->traces, n_traces * sizeof *traces);
    g_autofree Choice **choices = g_new(Choice *, n_traces);
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; i < n_traces; i++) {
        choices[i] = new_choice(spans[i]);
        traces[i].chosen_spans =
            g_bytes_new_with_free_func(choices[i], sizeof(Choice), free_choice, choices[i]);
        g_ptr_array_add(owners, traces[i].chosen_spans);
    }
    Choosing choosing = {.choices = choices, .test = test, .data = data};
    /* A walk leaves out the spans that only touch its range. */
    TlScope scope = {timeline, tl_time_add(from, -1), .to = tl_time_add(to, 1)};
    bool done =
        tl_spans_walk_with(&scope, spans, &(TlSpanWalkOptions){.with_open = true, .without_self = true},
                           consider, &choosing, progress, error);
    for (unsigned worker = 0; worker < TL_MAX_WORKERS; worker++) {
        finish_lane(&choosing.fillings[worker], worker);
        for (size_t i = 0; done && i < n_traces; i++) {
            done = !choices[i]->pools[worker].pool.failed;
            if (!done)
                tl_error_set_out_of_memory(error);
        }
    }
    return done ? tl_timeline_new(traces, n_traces) : NULL;
}
