/* How far a filter's answers for an earlier snapshot of a growing trace still hold. */
#include "analysis/filter/tree.h"

#include <string.h>

static bool has_key(const TlFilter *filter, TlKey key)
{
    for (guint i = 0; i < filter->terms->len; i++) {
        if (((const TlTerm *)filter->terms->pdata[i])->key == key)
            return true;
    }
    return false;
}

bool tl_filter_asks_for_gaps(const TlFilter *filter)
{
    return has_key(filter, TL_KEY_GAP);
}

/* The first time of the tracks that are now called otherwise. */
static int64_t renamed_from(const TlAlignedTrace *aligned, const TlPast *past)
{
    int64_t first = INT64_MAX;
    for (size_t track = 0; track < aligned->grouping->n_tracks; track++) {
        size_t before = past->tracks[track];
        if (before != TL_NEW_TRACK &&
            (!g_str_equal(aligned->grouping->tracks[track].label,
                          past->earlier->grouping->tracks[before].label) ||
             !g_str_equal(tl_aligned_name_at(aligned, track), tl_aligned_name_at(past->earlier, before))))
            first = MIN(first, tl_index_get(aligned->grouping->index, track, 0).time);
    }
    return first;
}

int64_t tl_filter_changed_from(const TlFilter *filter, const TlAlignedTrace *aligned, const TlPast *past)
{
    const TlTrace *earlier = past->earlier->trace;
    /* The end of a recording may tell where its symbols are. */
    if (past->changed_from == INT64_MIN || (earlier->is_growing && !aligned->trace->is_growing))
        return INT64_MIN;
    int64_t of_tracks = has_key(filter, TL_KEY_TRACK) ? renamed_from(aligned, past) : INT64_MAX;
    int64_t of_threads = has_key(filter, TL_KEY_COMM) || has_key(filter, TL_KEY_PID)
                             ? tl_threads_changed_from(aligned->trace, earlier)
                             : INT64_MAX;
    return MIN(past->changed_from, MIN(of_tracks, of_threads));
}
