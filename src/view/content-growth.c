#include "view/content-growth.h"

#include "analysis/checkpoints.h"
#include "analysis/filter/filter.h"
#include "analysis/spans/choice.h"
#include "view/content-private.h"

static bool grows(const TlContentPrivate *content)
{
    bool any = false;
    for (size_t i = 0; content && i < content->n_stages; i++)
        any |= content->stages[i].trace->is_growing;
    return any;
}

bool tl_content_build_grows(const TlContentBuild *build)
{
    return grows(build->content) || grows(build->earlier);
}

int64_t tl_content_stage_changed_from(const TlContentStage *stage, const TlContentStage *earlier)
{
    const TlTrace *trace = stage->trace;
    return trace == earlier->trace
               ? INT64_MAX
               : tl_snapshot_changed_from(trace, trace->grouping, earlier->trace, earlier->trace->grouping);
}

bool tl_content_stage_hides_alike(const TlContentStage *stage, const TlContentStage *earlier)
{
    return earlier->trace->n_types <= stage->trace->n_types &&
           memcmp(stage->keep, earlier->keep, earlier->trace->n_types) == 0;
}

static bool have_same_settings(const TlContentPrivate *content, const TlContentPrivate *earlier)
{
    const TlContent *now = &content->public;
    const TlContent *then = &earlier->public;
    return content->n_stages == earlier->n_stages && g_strcmp0(content->filter, earlier->filter) == 0 &&
           !now->anomalies && !then->anomalies && !now->matches_are_partial && !then->matches_are_partial &&
           now->matches_are_spans == then->matches_are_spans && !tl_content_has_range(now) &&
           !tl_content_has_range(then);
}

int64_t tl_content_changed_from(const TlContent *content, const TlContent *earlier)
{
    const TlContentPrivate *now = (const TlContentPrivate *)content;
    const TlContentPrivate *then = (const TlContentPrivate *)earlier;
    if (!have_same_settings(now, then))
        return INT64_MIN;
    g_autoptr(TlFilter) filter = now->filter ? tl_filter_parse(now->filter, NULL, NULL) : NULL;
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < now->n_stages; i++) {
        const TlAlignedTrace *aligned = &content->whole->traces[i];
        const TlAlignedTrace *before = &earlier->whole->traces[i];
        g_autofree size_t *tracks = tl_past_find_tracks(aligned->grouping, before->grouping);
        if (!tracks || !tl_content_stage_hides_alike(&now->stages[i], &then->stages[i]) ||
            aligned->shift != before->shift || aligned->slews || before->slews)
            return INT64_MIN;
        TlPast past = {before, tracks, tl_content_stage_changed_from(&now->stages[i], &then->stages[i])};
        if (past.changed_from > INT64_MIN && now->group_by == TL_GROUP_FIELD)
            past.changed_from =
                tl_regrouping_changed_from(now->track_by, aligned->trace, before->trace, past.changed_from);
        int64_t time = filter ? tl_filter_changed_from(filter, aligned, &past) : past.changed_from;
        if (time == INT64_MIN)
            return INT64_MIN;
        first = MIN(first, time == INT64_MAX ? time : tl_time_add(time, aligned->shift));
    }
    return first;
}

/* The search for new matches in one trace. */
typedef struct {
    const TlTimeline *matches;
    uint32_t trace_id;
    const TlIndex *earlier; /* all that it had, or NULL if the tracks cannot be compared */
    const size_t *tracks;
    int64_t from;  /* nothing before this is new */
    int64_t first; /* on the axis: when `place` came */
    TlPlace place;
} Search;

static bool is_new(const Search *search, size_t track, TlEntry entry)
{
    return entry.time >= search->from && (!search->earlier || search->tracks[track] == TL_NEW_TRACK ||
                                          !tl_index_contains(search->earlier, search->tracks[track], entry));
}

static void offer(Search *search, int64_t time, TlPlace place)
{
    if (search->place.kind == TL_PLACE_NONE || time < search->first) {
        search->first = time;
        search->place = place;
    }
}

static void look_at_records(Search *search, const TlIndex *index, uint32_t track)
{
    TlCursor cursor = tl_index_cursor(index, track, tl_index_rank(index, track, search->from));
    for (TlEventRef event = {.trace_id = search->trace_id, .track = track};
         tl_cursor_next(&cursor, &event.entry);) {
        if (is_new(search, track, event.entry)) {
            TlPlace place = tl_place_of_event(search->matches, event);
            offer(search, place.begin, place);
            return;
        }
    }
}

static void look_at_spans(Search *search, const TlSpanChoice *choice, uint32_t track, uint32_t depth)
{
    const TlLane *lane = tl_span_choice_lane(choice, track, depth);
    int64_t shift = tl_aligned_shift(&search->matches->traces[search->trace_id], track);
    TlSpan span = {.track = track, .depth = depth};
    for (bool more = lane && tl_lane_seek(lane, search->from, &span.interval); more;
         more = tl_lane_next(lane, &span.interval)) {
        TlSpanEvents events = tl_spans_events(choice->spans, &span);
        TlEntry last = events.has_end ? events.end : events.begin;
        if (is_new(search, events.has_end ? events.end_track : track, last)) {
            offer(search, tl_time_add(last.time, shift),
                  (TlPlace){TL_PLACE_SPAN, search->trace_id, track, depth,
                            tl_time_add(span.interval.begin, shift),
                            .end = tl_time_add(span.interval.end, shift)});
            return;
        }
    }
}

TlPlace tl_content_first_new_match(const TlContent *content, const TlContent *earlier)
{
    const TlContentPrivate *now = (const TlContentPrivate *)content;
    const TlContentPrivate *then = (const TlContentPrivate *)earlier;
    Search search = {.matches = content->matches};
    for (uint32_t i = 0; content->matches && i < MIN(now->n_stages, then->n_stages); i++) {
        const TlAlignedTrace *aligned = &content->matches->traces[i];
        const TlAlignedTrace *before = &earlier->whole->traces[i];
        search.from = tl_content_stage_changed_from(&now->stages[i], &then->stages[i]);
        g_autofree size_t *tracks = tl_past_find_tracks(aligned->grouping, before->grouping);
        /* Once old entries were dropped, only their times tell the new ones. */
        if (!tracks)
            search.from = MAX(search.from, tl_time_add(before->trace->end, 1));
        search.trace_id = i;
        search.earlier = tracks ? before->grouping->index : NULL;
        search.tracks = tracks;
        const TlSpanChoice *choice = content->matches_are_spans ? tl_span_choice_of(aligned) : NULL;
        const TlIndex *records = choice ? now->records->traces[i].index : aligned->index;
        for (uint32_t track = 0; search.from < INT64_MAX && track < aligned->grouping->n_tracks; track++) {
            for (uint32_t depth = 0; choice && depth < tl_spans_n_lanes(choice->spans, track); depth++)
                look_at_spans(&search, choice, track, depth);
            look_at_records(&search, records, track);
        }
    }
    return search.place;
}
