/* Lays out matched spans on the tracks of their begins, each in the first lane that is free. */
#include "analysis/spans/matches.h"

typedef struct {
    const TlMatches *matches;
    TlSpans *spans;
    const TlOwnSpans *own;
    unsigned part;
} Layout;

static bool is_open(const TlMatch *match)
{
    return !match->closed && !match->is_message;
}

/* An open span is drawn as far as a loss or the next one, so that they do not take a lane each. The search
 * for that starts at the position `next`. */
static int64_t end_of_open(const TlMatches *matches, int64_t begin, uint32_t next, int64_t last_time)
{
    while (next != 0 && !is_open(&matches->items[next]))
        next = matches->items[next].next_on_track;
    int64_t end = CLAMP(tl_matches_trusted_until(matches, begin), begin, last_time);
    return next != 0 ? MIN(end, matches->items[next].begin) : end;
}

/* The layout of one track. It stays as it was for the spans that begin before `from`. */
typedef struct {
    int64_t from, last_time;
    uint32_t first; /* the position of the first match from then on */
    TlLanePacker lanes;
    TlLanePool *pool;
} Track;

/* False if the lane has nothing before then, and so neither have those below it. */
static bool resume_lane(const TlMatches *matches, Track *track, const TlLane *lane)
{
    uint64_t count = tl_lane_count(lane);
    TlInterval last;
    bool has_any = tl_lane_last(lane, &last);
    for (; has_any && last.begin >= track->from; count--)
        has_any = tl_lane_previous(lane, &last);
    if (!has_any)
        return false;
    if (last.open && last.end >= track->from)
        last.end = end_of_open(matches, last.begin, track->first, track->last_time);
    uint32_t depth = tl_lane_packer_add_lane(&track->lanes, last.end);
    tl_lane_builder_resume(&track->lanes.stack.builders[depth], track->pool, lane, count - 1);
    tl_lane_builder_add(&track->lanes.stack.builders[depth], track->pool, last);
    return true;
}

/* An open span reaches as far as its track, so that must not have changed before either. */
static int64_t find_change(const Layout *layout, size_t track, int64_t last_time)
{
    int64_t from = layout->matches->changed_from;
    const TlTrackChange *change = from > INT64_MIN ? &layout->spans->past->changes[track] : NULL;
    if (!change || change->earlier == TL_NEW_TRACK)
        return INT64_MIN;
    int64_t earlier_last = tl_track_last_time(layout->spans->past->earlier->grouping->index, change->earlier);
    return earlier_last == last_time ? from : MIN(from, MIN(earlier_last, last_time));
}

static void lay_out_track(size_t number, unsigned worker, void *data)
{
    const Layout *layout = data;
    const TlMatches *matches = layout->matches;
    TlSpans *spans = layout->spans;
    Track track = {.last_time = tl_track_last_time(spans->grouping->index, number),
                   .pool = &spans->pools[worker].pool};
    track.from = find_change(layout, number, track.last_time);
    if (track.from > track.last_time && tl_spans_share_track(spans, number, layout->part, track.pool))
        return;
    track.first = tl_matches_seek(matches, number, track.from);
    TlSpanLanes earlier =
        track.from > INT64_MIN ? tl_spans_earlier_lanes(spans, number, layout->part) : (TlSpanLanes){0};
    while (earlier.first != earlier.end && resume_lane(matches, &track, earlier.first->lane))
        earlier.first++;
    for (uint32_t at = track.first; at; at = matches->items[at].next_on_track) {
        const TlMatch *match = &matches->items[at];
        if (match->is_message && !match->closed)
            continue;
        int64_t end = match->closed
                          ? match->end
                          : end_of_open(matches, match->begin, match->next_on_track, track.last_time);
        uint32_t depth = tl_lane_packer_take(&track.lanes, match->begin, end);
        tl_lane_builder_add(&track.lanes.stack.builders[depth], track.pool,
                            (TlInterval){match->begin, end, .label = match->label, .open = !match->closed,
                                         .begin_tie = match->begin_tie, .end_tie = match->end_tie});
    }
    uint32_t n_lanes = tl_lane_stack_count(&track.lanes.stack);
    for (uint32_t depth = 0; depth < n_lanes; depth++)
        tl_spans_add_lane(spans, number,
                          (TlSpanLane){tl_lane_builder_finish(&track.lanes.stack.builders[depth], track.pool),
                                       layout->own, TL_MATCHED_CHART});
    tl_lane_packer_clear(&track.lanes);
}

static void count_broken(TlMatches *matches, const TlSpans *spans)
{
    int64_t since = matches->changed_from > INT64_MIN
                        ? MIN(matches->changed_from, spans->past->earlier->trace->end)
                        : INT64_MIN;
    bool has_same_losses = since == INT64_MIN || spans->past->losses_from == INT64_MAX;
    if (has_same_losses && tl_matches_trusted_until(matches, since) == INT64_MAX)
        return;
    matches->n_broken = 0;
    for (const TlMatch *match = matches->items + 1; match <= matches->items + matches->count; match++)
        matches->n_broken +=
            is_open(match) && tl_matches_trusted_until(matches, match->begin) < spans->trace->end;
}

void tl_matches_lay_out(TlMatches *matches, TlSpans *spans, const TlOwnSpans *own)
{
    tl_parallel_for(spans->grouping->n_tracks, lay_out_track,
                    &(Layout){matches, spans, own, tl_spans_part(spans, own, TL_MATCHED_CHART)});
    count_broken(matches, spans);
    spans->n_broken += matches->n_broken;
}
