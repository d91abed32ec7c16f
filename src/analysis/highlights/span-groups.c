#include "analysis/highlights/span-groups.h"

/* The slowest of a name may only be waiting for work, so a few more are kept. */
#define N_SLOWEST 8

static void free_group(void *data)
{
    TlSpanGroup *kind = data;
    tl_spread_clear(&kind->spread);
    g_array_unref(kind->slowest);
    g_free(kind);
}

static bool is_slower(const TlSpanVisit *left, const TlSpanVisit *right)
{
    if (left->duration != right->duration)
        return left->duration > right->duration;
    if (left->begin != right->begin)
        return left->begin < right->begin;
    return left->span.track != right->span.track ? left->span.track < right->span.track
                                                 : left->span.depth < right->span.depth;
}

void tl_span_group_offer(TlSpanGroup *kind, const TlSpanVisit *visit)
{
    guint at = kind->slowest->len;
    while (at > 0 && is_slower(visit, &g_array_index(kind->slowest, TlSpanVisit, at - 1)))
        at--;
    if (at == N_SLOWEST)
        return;
    g_array_insert_vals(kind->slowest, at, visit, 1);
    g_array_set_size(kind->slowest, MIN(kind->slowest->len, N_SLOWEST));
    if (kind->slowest->len == N_SLOWEST)
        kind->least_kept = g_array_index(kind->slowest, TlSpanVisit, N_SLOWEST - 1).duration;
}

TlSurveyed *tl_surveyed_new(bool with_work)
{
    TlSurveyed *surveyed = g_new(TlSurveyed, 1);
    *surveyed = (TlSurveyed){g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_group),
                             with_work ? g_array_new(FALSE, FALSE, sizeof(TlWork)) : NULL, 0};
    return surveyed;
}

void tl_surveyed_free(TlSurveyed *surveyed)
{
    g_hash_table_unref(surveyed->groups);
    g_clear_pointer(&surveyed->work, g_array_unref);
    g_free(surveyed);
}

void tl_surveyed_take_group(TlSurveyed *surveyed, TlSpanGroup *group)
{
    TlSpanGroup *sum = g_hash_table_lookup(surveyed->groups, group->name);
    surveyed->n_spans += group->spread.count;
    if (!sum) {
        g_hash_table_insert(surveyed->groups, (char *)group->name, group);
        return;
    }
    tl_spread_add_all(&sum->spread, &group->spread);
    for (guint i = 0; i < group->slowest->len; i++)
        tl_span_group_offer(sum, &g_array_index(group->slowest, TlSpanVisit, i));
    free_group(group);
}

void tl_surveyed_add_all(TlSurveyed *surveyed, const TlSurveyed *more, const TlSealing *moving)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, more->groups);
    for (void *group; g_hash_table_iter_next(&iterator, NULL, &group);) {
        TlSpanGroup *copy = g_memdup2(group, sizeof *copy);
        copy->spread = tl_spread_copy(&copy->spread);
        copy->slowest = g_array_copy(copy->slowest);
        for (guint i = 0; moving && i < copy->slowest->len; i++) {
            TlSpanVisit *visit = &g_array_index(copy->slowest, TlSpanVisit, i);
            visit->span.track = tl_sealing_track_now(moving, visit->trace_id, visit->span.track);
        }
        tl_surveyed_take_group(surveyed, copy);
    }
    for (guint i = 0; surveyed->work && i < more->work->len; i++) {
        TlWork work = g_array_index(more->work, TlWork, i);
        work.track = moving ? tl_sealing_track_now(moving, work.trace_id, work.track) : work.track;
        g_array_append_val(surveyed->work, work);
    }
}

static int compare_work(const void *left_data, const void *right_data)
{
    const TlWork *left = left_data;
    const TlWork *right = right_data;
    if (left->trace_id != right->trace_id)
        return left->trace_id < right->trace_id ? -1 : 1;
    if (left->track != right->track)
        return left->track < right->track ? -1 : 1;
    return (left->label > right->label) - (left->label < right->label);
}

void tl_surveyed_join_work(TlSurveyed *surveyed)
{
    if (!surveyed->work)
        return;
    g_array_sort(surveyed->work, compare_work);
    TlWork *all = (TlWork *)surveyed->work->data;
    guint count = 0;
    for (guint i = 0; i < surveyed->work->len; i++) {
        if (count > 0 && compare_work(&all[count - 1], &all[i]) == 0)
            all[count - 1].time = tl_time_add(all[count - 1].time, all[i].time);
        else
            all[count++] = all[i];
    }
    g_array_set_size(surveyed->work, count);
}
