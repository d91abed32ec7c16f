#include "analysis/past.h"

size_t *tl_past_find_tracks(const TlGrouping *grouping, const TlGrouping *earlier)
{
    if (grouping->index->slots != earlier->index->slots)
        return NULL;
    g_autofree TlTrackChange *changes = tl_grouping_compare(grouping, earlier);
    size_t *tracks = g_new(size_t, grouping->n_tracks + 1);
    for (size_t track = 0; track < grouping->n_tracks; track++)
        tracks[track] = changes[track].earlier;
    return tracks;
}

size_t *tl_past_invert(const size_t *tracks, const TlGrouping *grouping, const TlGrouping *earlier)
{
    size_t *numbers = g_new(size_t, earlier->n_tracks + 1);
    for (size_t before = 0; before < earlier->n_tracks; before++)
        numbers[before] = TL_NEW_TRACK;
    for (size_t track = 0; track < grouping->n_tracks; track++)
        numbers[MIN(tracks[track], earlier->n_tracks)] = track;
    return numbers;
}

TlIndex *tl_past_select(const TlPast *past, const int64_t *from, TlIndex *index, const TlSelection *selection,
                        TlProgress *progress, GError **error)
{
    size_t n_tracks = tl_index_n_tracks(index);
    g_autofree TlResumePoint *points = g_new(TlResumePoint, n_tracks + 1);
    for (size_t track = 0; track < n_tracks; track++)
        points[track] = (TlResumePoint){past->tracks[track], from ? from[track] : past->changed_from};
    return tl_index_select_after(index, selection, past->earlier->index, points, progress, error);
}

TlIndex *tl_past_select_among(const TlPast *past, const int64_t *from, TlIndex *index,
                              const uint8_t *verdicts, TlSelectFunc ask, void *data, TlProgress *progress,
                              GError **error)
{
    g_autofree const uint8_t **tracks = g_new(const uint8_t *, index->n_tracks + 1);
    for (size_t track = 0; track < index->n_tracks; track++)
        tracks[track] = verdicts;
    return tl_past_select(past, from, index, &(TlSelection){INT64_MIN, INT64_MAX, tracks, ask, data},
                          progress, error);
}
