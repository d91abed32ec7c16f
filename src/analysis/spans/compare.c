/* A lane is redone from some point on, so an interval that has kept its position has the same ones before it.
 */
#include "analysis/spans/compare.h"

#include "analysis/spans/resume.h"
#include "base/bisect.h"

bool tl_spans_continue(const TlSpans *spans, const TlSpans *earlier)
{
    /* Spans that were planned otherwise have names of their own. */
    return spans == earlier || (spans->names == earlier->names && tl_spans_are_named_alike(spans, earlier));
}

bool tl_lane_still_has(const TlLane *lane, const TlInterval *interval)
{
    uint64_t leaf = interval->position / TL_LANE_LEAF_SIZE;
    unsigned at = interval->position % TL_LANE_LEAF_SIZE;
    if (!lane || leaf >= lane->n_leaves || at >= tl_lane_leaf(lane, leaf)->node.n_intervals)
        return false;
    TlInterval now = tl_lane_leaf_get(lane, leaf, at);
    return tl_is_same_span(&now, interval) && now.label == interval->label && now.open == interval->open;
}

static bool still_has_leaf(const TlLane *lane, const TlLane *earlier, uint64_t leaf)
{
    const TlInterval first = tl_lane_leaf_get(earlier, leaf, 0);
    return tl_lane_still_has(lane, &first);
}

/* The last interval of `earlier` that ends before `limit` and that `lane` still has. */
static bool find_last_same(const TlLane *lane, const TlLane *earlier, int64_t limit, TlInterval *same)
{
    if (!earlier ||
        !(tl_lane_seek(earlier, limit, same) ? tl_lane_previous(earlier, same) : tl_lane_last(earlier, same)))
        return false;
    if (tl_lane_still_has(lane, same))
        return true;
    const uint64_t low =
        TL_BISECT(i, 1, same->position / TL_LANE_LEAF_SIZE + 1, still_has_leaf(lane, earlier, i)) - 1;
    bool found = false;
    TlInterval next = tl_lane_leaf_get(earlier, low, 0);
    for (bool more = true; more && next.end < limit && tl_lane_still_has(lane, &next);
         more = tl_lane_step(earlier, &next)) {
        *same = next;
        found = true;
    }
    return found;
}

/* The end of the interval after `same`, or of the first one without that. */
static int64_t next_end(const TlLane *lane, const TlInterval *same, bool only_closed)
{
    TlInterval next = same ? *same : (TlInterval){0};
    if (!lane || !(same ? tl_lane_next(lane, &next) : tl_lane_seek(lane, INT64_MIN, &next)))
        return INT64_MAX;
    int64_t end = next.end;
    return only_closed && next.open && !tl_lane_next(lane, &next) ? INT64_MAX : end;
}

static int64_t same_until(TlSpanTracks tracks, int64_t changed_from, bool only_closed)
{
    size_t n_lanes = tl_spans_n_lanes(tracks.spans, tracks.track);
    size_t n_earlier = tl_spans_n_lanes(tracks.earlier, tracks.earlier_track);
    int64_t until = changed_from;
    for (size_t depth = 0; depth < MAX(n_lanes, n_earlier); depth++) {
        const TlLane *lane = depth < n_lanes ? tl_spans_lane(tracks.spans, tracks.track, depth) : NULL;
        const TlLane *earlier =
            depth < n_earlier ? tl_spans_lane(tracks.earlier, tracks.earlier_track, depth) : NULL;
        TlInterval last;
        const TlInterval *same = find_last_same(lane, earlier, changed_from, &last) ? &last : NULL;
        int64_t end = next_end(lane, same, only_closed);
        int64_t earlier_end = next_end(earlier, same, only_closed);
        until = MIN(until, MIN(end, earlier_end));
    }
    return until;
}

int64_t tl_spans_same_until(TlSpanTracks tracks, int64_t changed_from)
{
    return same_until(tracks, changed_from, false);
}

static void compare_tracks(TlSealing *sealing, uint32_t trace_id, TlSpanTracks tracks, TlSameUntilFunc also)
{
    const TlScope *scope = tl_sealing_scope(sealing);
    const TlAlignedTrace *aligned = &scope->timeline->traces[trace_id];
    for (; sealing->earlier && tracks.track < aligned->grouping->n_tracks; tracks.track++) {
        tracks.earlier_track = tl_sealing_track_before(sealing, trace_id, tracks.track);
        /* All entries of a new track are new. */
        if (tracks.earlier_track == TL_NEW_TRACK || !tl_scope_has_track(scope, trace_id, tracks.track))
            continue;
        int64_t sealed = tl_aligned_own_time(aligned, tracks.track, sealing->newly.from);
        int64_t until = same_until(tracks, sealed, true);
        int64_t further = also ? also(tracks, sealed) : INT64_MAX;
        until = MIN(until, further);
        if (until < sealed)
            tl_sealing_limit(sealing, tl_time_add(until, tl_aligned_shift(aligned, tracks.track)));
    }
}

void tl_sealing_rest_on_spans(TlSealing *sealing, TlSpans *const *spans, TlSameUntilFunc also)
{
    GPtrArray *kept = g_ptr_array_new_with_free_func((GDestroyNotify)tl_spans_unref);
    for (size_t id = 0; id < tl_sealing_scope(sealing)->timeline->n_traces; id++)
        g_ptr_array_add(kept, tl_spans_ref(spans[id]));
    const GPtrArray *earlier = tl_sealing_rest_on(sealing, kept, (GDestroyNotify)g_ptr_array_unref);
    for (uint32_t id = 0; earlier && id < kept->len; id++) {
        if (tl_spans_continue(spans[id], earlier->pdata[id]))
            compare_tracks(sealing, id, (TlSpanTracks){.spans = spans[id], .earlier = earlier->pdata[id]},
                           also);
        else
            tl_sealing_limit(sealing, INT64_MIN);
    }
}
