/* A part of an index: the same slots under leaves with fewer bits in their masks. */
#include "base/bisect.h"
#include "base/error.h"
#include "base/pages.h"
#include "base/parallel.h"
#include "model/index/extend.h"

#include <stdlib.h>
#include <string.h>

#define LEAVES_PER_JOB 32

/* The leaves of one track that may hold something. */
typedef struct {
    const TlLeaf *leaves;
    uint64_t count;
    uint64_t first_mask;
    int64_t from;
} Stretch;

typedef struct {
    int64_t time;
    uint64_t first_mask;
} Job;

typedef struct {
    const TlIndex *index;
    const TlSelection *selection;
    const TlIndex *earlier; /* the part to go on from, or NULL */
    const TlResumePoint *points;
    TlProgress *progress;
    Stretch *stretches; /* for each track */
    uint32_t *masks;    /* for each leaf of a stretch */
    uint64_t n_masks;
    const Job *jobs;
} Selecting;

static uint32_t mask_in_range(const TlSlots *slots, const TlLeaf *leaf, int64_t from, int64_t to)
{
    if (leaf->first >= from && leaf->first + (int64_t)leaf->span <= to)
        return leaf->mask;
    uint32_t mask = 0;
    for (uint32_t rest = leaf->mask; rest; rest &= rest - 1) {
        int64_t time = tl_leaf_entry(slots, leaf, (unsigned)__builtin_ctz(rest)).time;
        mask |= time >= from && time <= to ? rest & -rest : 0;
    }
    return mask;
}

static uint32_t ask_about(const Selecting *selecting, const TlLeaf *leaf, uint32_t open, size_t track,
                          unsigned worker)
{
    const uint64_t *stamps = tl_slots_stamps(selecting->index->slots, tl_leaf_slot(leaf));
    const uint32_t *low_locators = tl_slots_low_locators(selecting->index->slots, tl_leaf_slot(leaf));
    TlEntry entries[TL_LEAF_SIZE];
    unsigned count = 0;
    uint32_t left = open;
    do {
        int bit = __builtin_ctz(left);
        entries[count++] = tl_stamp_entry(stamps[bit], low_locators[bit], leaf->first);
        left &= left - 1;
    } while (left);
    uint32_t chosen = selecting->selection->ask(entries, count, track, worker, selecting->selection->data);

    uint32_t mask = 0;
    for (uint32_t rest = open; rest && chosen; rest &= rest - 1, chosen >>= 1)
        mask |= (chosen & 1) << __builtin_ctz(rest);
    return mask;
}

static uint32_t mask_leaf(const Selecting *selecting, const TlLeaf *leaf, size_t track, unsigned worker)
{
    static const uint64_t bits[] = {[TL_VERDICT_KEEP] = 1, [TL_VERDICT_ASK] = UINT64_C(1) << 32};
    const uint8_t *verdicts = selecting->selection->verdicts[track];
    const uint64_t *stamps = tl_slots_stamps(selecting->index->slots, tl_leaf_slot(leaf));
    uint64_t both = 0;
    for (int bit = 31 - __builtin_clz(leaf->mask); bit >= 0; bit--)
        both = both * 2 + bits[verdicts[tl_stamp_type(stamps[bit])]];

    uint32_t mask = mask_in_range(selecting->index->slots, leaf, selecting->stretches[track].from,
                                  selecting->selection->to);
    uint32_t open = (uint32_t)(both >> 32) & mask;
    return ((uint32_t)both & mask) | (open ? ask_about(selecting, leaf, open, track, worker) : 0);
}

static size_t track_of_mask(const Selecting *selecting, uint64_t mask)
{
    return TL_BISECT(i, 1, selecting->index->n_tracks, selecting->stretches[i].first_mask <= mask) - 1;
}

static int compare_jobs(const void *left_data, const void *right_data)
{
    const Job *left = left_data;
    const Job *right = right_data;
    return (left->time > right->time) - (left->time < right->time);
}

/* Tracks lie interleaved in a trace. Asked about in time order, each part of it is fetched once, and not once
 * for every track. */
static Job *plan_jobs(const Selecting *selecting, size_t count)
{
    Job *jobs = g_new(Job, count);
    for (size_t i = 0; i < count; i++)
        jobs[i] = (Job){.first_mask = (uint64_t)i * LEAVES_PER_JOB};
    if (!selecting->selection->ask || count < 2)
        return jobs;
    for (Job *job = jobs; job < jobs + count; job++) {
        const Stretch *stretch = &selecting->stretches[track_of_mask(selecting, job->first_mask)];
        const TlLeaf *leaf = &stretch->leaves[job->first_mask - stretch->first_mask];
        job->time = tl_leaf_checked(selecting->index->slots, leaf)->first;
    }
    qsort(jobs, count, sizeof *jobs, compare_jobs);
    return jobs;
}

static void mask_leaves(size_t job, unsigned worker, void *data)
{
    const Selecting *selecting = data;
    uint64_t first = selecting->jobs[job].first_mask;
    uint64_t end = MIN(first + LEAVES_PER_JOB, selecting->n_masks);
    size_t track = track_of_mask(selecting, first);
    for (uint64_t at = first; at < end && !tl_progress_is_cancelled(selecting->progress); at++) {
        while (at >= selecting->stretches[track].first_mask + selecting->stretches[track].count)
            track++;
        const Stretch *stretch = &selecting->stretches[track];
        selecting->masks[at] = mask_leaf(
            selecting, tl_leaf_checked(selecting->index->slots, &stretch->leaves[at - stretch->first_mask]),
            track, worker);
    }
    tl_progress_advance(selecting->progress, end - first);
}

static void fill_from_masks(TlLeafWriter *writer, size_t track, const void *data)
{
    const Selecting *selecting = data;
    const Stretch *stretch = &selecting->stretches[track];
    const uint32_t *masks = selecting->masks + stretch->first_mask;
    for (uint64_t i = 0; i < stretch->count; i++) {
        if (masks[i])
            tl_leaf_writer_add(writer, tl_leaf_slot(&stretch->leaves[i]), masks[i], stretch->leaves[i].first);
    }
}

static TlIndex *extend_part(const Selecting *selecting, const uint64_t *leaf_counts, GError **error)
{
    const TlIndex *index = selecting->index;
    g_autofree TlTrackExtension *tracks = g_new(TlTrackExtension, index->n_tracks + 1);
    for (size_t track = 0; track < index->n_tracks; track++) {
        TlResumePoint point = selecting->points[track];
        uint64_t kept =
            point.earlier == TL_NEW_TRACK ? 0 : tl_index_rank(selecting->earlier, point.earlier, point.from);
        tracks[track] = (TlTrackExtension){point.earlier, kept, leaf_counts[track]};
    }
    return tl_index_extend(selecting->earlier, tracks, index->n_tracks, index->type_is_event, index->n_types,
                           fill_from_masks, selecting, error);
}

static TlIndex *assemble_part(const Selecting *selecting, GError **error)
{
    const TlIndex *index = selecting->index;
    g_autofree uint64_t *leaf_counts = g_new0(uint64_t, index->n_tracks);
    for (size_t track = 0; track < index->n_tracks; track++) {
        const Stretch *stretch = &selecting->stretches[track];
        for (uint64_t i = 0; i < stretch->count; i++)
            leaf_counts[track] += selecting->masks[stretch->first_mask + i] != 0;
    }
    if (selecting->earlier)
        return extend_part(selecting, leaf_counts, error);
    return tl_index_assemble(index->slots, leaf_counts, index->n_tracks, index->type_is_event, index->n_types,
                             fill_from_masks, selecting, error);
}

static Stretch find_stretch(const TlIndex *index, size_t track, const TlSelection *selection, int64_t from)
{
    if (!selection->verdicts[track])
        return (Stretch){0};
    uint64_t first = tl_index_rank(index, track, from);
    uint64_t end = tl_index_rank_after(index, track, selection->to);
    if (first >= end)
        return (Stretch){0};
    const TlLeaf *leaves = tl_index_cursor(index, track, first).leaf;
    return (Stretch){leaves, .count = (uint64_t)(tl_index_cursor(index, track, end - 1).leaf - leaves) + 1,
                     .from = from};
}

TlIndex *tl_index_select_after(TlIndex *index, const TlSelection *selection, const TlIndex *part,
                               const TlResumePoint *points, TlProgress *progress, GError **error)
{
    g_autofree Stretch *stretches = g_new(Stretch, index->n_tracks);
    Selecting selecting = {index, selection, part, points, progress, .stretches = stretches};
    for (size_t track = 0; track < index->n_tracks; track++) {
        bool goes_on = part && points[track].earlier != TL_NEW_TRACK;
        stretches[track] =
            find_stretch(index, track, selection, goes_on ? points[track].from : selection->from);
        stretches[track].first_mask = selecting.n_masks;
        selecting.n_masks += stretches[track].count;
    }
    selecting.masks = tl_pages_alloc(selecting.n_masks * sizeof(uint32_t), tl_index_storage(index));
    if (!selecting.masks) {
        tl_error_set_out_of_memory(error);
        return NULL;
    }
    tl_progress_begin(progress, "Selecting events", selecting.n_masks);
    size_t n_jobs = (selecting.n_masks + LEAVES_PER_JOB - 1) / LEAVES_PER_JOB;
    g_autofree Job *jobs = plan_jobs(&selecting, n_jobs);
    selecting.jobs = jobs;
    tl_parallel_for(n_jobs, mask_leaves, &selecting);
    TlIndex *result = tl_progress_check(progress, error) ? assemble_part(&selecting, error) : NULL;
    tl_pages_free(selecting.masks, selecting.n_masks * sizeof(uint32_t));
    return result;
}

TlIndex *tl_index_select_by(TlIndex *index, const TlSelection *selection, TlProgress *progress,
                            GError **error)
{
    return tl_index_select_after(index, selection, NULL, NULL, progress, error);
}

TlIndex *tl_index_select_among(TlIndex *index, const uint8_t *verdicts, TlSelectFunc ask, void *data,
                               TlProgress *progress, GError **error)
{
    g_autofree const uint8_t **tracks = g_new(const uint8_t *, index->n_tracks);
    for (size_t track = 0; track < index->n_tracks; track++)
        tracks[track] = verdicts;
    return tl_index_select_by(index, &(TlSelection){INT64_MIN, INT64_MAX, tracks, ask, data}, progress,
                              error);
}

TlIndex *tl_index_select(TlIndex *index, TlSelectFunc select, void *data, TlProgress *progress,
                         GError **error)
{
    g_autofree uint8_t *verdicts = g_malloc(index->n_types + 1);
    memset(verdicts, TL_VERDICT_ASK, index->n_types);
    return tl_index_select_among(index, verdicts, select, data, progress, error);
}

TlIndex *tl_index_select_types(TlIndex *index, const bool *keep, TlProgress *progress, GError **error)
{
    g_autofree uint8_t *verdicts = g_malloc(index->n_types + 1);
    bool drops_any = false;
    for (size_t type = 0; type < index->n_types; type++) {
        verdicts[type] = keep[type] ? TL_VERDICT_KEEP : TL_VERDICT_DROP;
        drops_any |= !keep[type] && index->type_counts[type] > 0;
    }
    return drops_any ? tl_index_select_among(index, verdicts, NULL, NULL, progress, error)
                     : tl_index_ref(index);
}
