#include "scene/track-order.h"

#include "base/text.h"

/* What a track is sorted by, kept together so that comparing looks nothing up. */
typedef struct {
    const TlTrackInfo *info;
    const TlTrackGroup *group;
    int64_t number;
    const char *name, *outer_name; /* the latter is its group's, if it has one */
} Key;

static int64_t first_time(const TlContent *content, const TlTrackInfo *info)
{
    return tl_time_add(info->first_time, content->whole->traces[info->trace_id].shift);
}

/* The name of the track's group if `of_group` and it has one, or else its own. */
static const char *sort_name(const TlContent *content, const TlTrackInfo *info, bool of_group)
{
    const TlAlignedTrace *aligned = &content->whole->traces[info->trace_id];
    const TlTrack *track = &aligned->grouping->tracks[info->track];
    of_group &= info->group != NULL;
    const char *title = of_group ? tl_titles_of_process(aligned->titles, tl_track_process(track))
                                 : tl_titles_of_track(aligned->titles, track);
    return title ? title : of_group ? info->group->label : info->label;
}

static int compare_names(const void *left_key, const void *right_key)
{
    const Key *left = left_key;
    const Key *right = right_key;
    int order = left->group == right->group && left->group
                    ? 0
                    : tl_text_compare_natural(left->outer_name, right->outer_name);
    return order != 0 ? order : tl_text_compare_natural(left->name, right->name);
}

static int compare_numbers(const void *left_key, const void *right_key)
{
    const Key *left = left_key;
    const Key *right = right_key;
    return (left->number > right->number) - (left->number < right->number);
}

static void sort_tracks(GPtrArray *tracks, const TlContent *content, TlTrackSort sort)
{
    g_autoptr(GArray) keys = g_array_sized_new(FALSE, FALSE, sizeof(Key), tracks->len);
    for (guint i = 0; i < tracks->len; i++) {
        const TlTrackInfo *info = tracks->pdata[i];
        Key key = {.info = info, .group = info->group};
        if (sort == TL_SORT_NAME) {
            key.name = sort_name(content, info, false);
            key.outer_name = info->group ? sort_name(content, info, true) : key.name;
        } else {
            key.number = sort == TL_SORT_EVENTS ? -(int64_t)info->n_events : first_time(content, info);
        }
        g_array_append_val(keys, key);
    }
    g_array_sort(keys, sort == TL_SORT_NAME ? compare_names : compare_numbers);
    for (guint i = 0; i < tracks->len; i++)
        tracks->pdata[i] = (void *)g_array_index(keys, Key, i).info;
}

GPtrArray *tl_tracks_in_order(const TlContent *content, const TlView *view, const TlRanking *ranking)
{
    const TlTrackList *list = content->tracks;
    GPtrArray *ordered = g_ptr_array_sized_new((guint)list->n_tracks);
    g_autofree bool *placed = g_new0(bool, list->n_tracks);
    for (guint i = 0; i < view->order->len; i++) {
        const TlTrackInfo *info = tl_track_list_find_name(list, view->order->pdata[i]);
        if (info && !placed[info - list->tracks]) {
            placed[info - list->tracks] = true;
            g_ptr_array_add(ordered, (void *)info);
        }
    }
    g_autoptr(GPtrArray) rest = g_ptr_array_sized_new((guint)list->n_tracks);
    for (size_t i = 0; i < list->n_tracks; i++) {
        const TlTrackInfo *info =
            view->sort == TL_SORT_AUTOMATIC ? ranking->tracks->pdata[i] : &list->tracks[i];
        if (!placed[info - list->tracks])
            g_ptr_array_add(rest, (void *)info);
    }
    if (view->sort != TL_SORT_AUTOMATIC && view->sort != TL_SORT_ID)
        sort_tracks(rest, content, view->sort);
    g_ptr_array_extend(ordered, rest, NULL, NULL);
    return ordered;
}
