#include "analysis/spans/choice-private.h"

#include "model/index/partial.h"

const TlSpanChoice *tl_span_choice_of(const TlAlignedTrace *aligned)
{
    return aligned->chosen_spans ? g_bytes_get_data(aligned->chosen_spans, NULL) : NULL;
}

const TlLane *tl_span_choice_lane(const TlSpanChoice *choice, size_t track, size_t depth)
{
    const TlLane **lanes = ((const TlChoice *)choice)->lanes[track];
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

static void free_choice(void *data)
{
    TlChoice *choice = data;
    for (size_t track = 0; track < choice->public.spans->grouping->n_tracks; track++)
        g_free(choice->lanes[track]);
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        tl_lane_pool_clear(&choice->pools[worker].pool);
    tl_spans_unref(choice->public.spans);
    g_free((int64_t *)choice->public.changed_from);
    g_array_unref(choice->open_spans);
    g_free(choice->lanes);
    g_free(choice);
}

GBytes *tl_choice_new(TlSpans *spans, TlChoice **choice)
{
    TlChoice *made = *choice = g_new0(TlChoice, 1);
    made->public.spans = tl_spans_ref(spans);
    made->lanes = g_new0(const TlLane **, spans->grouping->n_tracks + 1);
    made->open_spans = g_array_new(FALSE, FALSE, sizeof(TlSpan));
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++) {
        made->pools[worker].pool.storage = tl_index_storage(spans->grouping->index);
        made->pools[worker].pool.grows = spans->trace->is_growing;
    }
    return g_bytes_new_with_free_func(made, sizeof *made, free_choice, made);
}
