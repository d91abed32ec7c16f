#include "model/index/partial.h"

#include "base/parallel.h"

#define ENTRIES_PER_JOB 2048
#define SAMPLED_JOBS 32

/* A prime above any number of jobs. Stepping by it visits them all, spread over the whole trace. */
#define JOB_STRIDE UINT64_C(2654435761)

typedef struct TlIndexRest {
    TlIndex *source;
    TlSelection selection;
    GDestroyNotify free_data;
    GMutex workers[TL_MAX_WORKERS]; /* whoever holds one may ask under its number */
} Rest;

TlIndex *tl_index_select_range(TlIndex *index, const TlSelection *selection, GDestroyNotify free_data,
                               TlProgress *progress, GError **error)
{
    TlIndex *part = tl_index_select_by(index, selection, progress, error);
    if (!part || (selection->from == INT64_MIN && selection->to == INT64_MAX)) {
        free_data(selection->data);
        return part;
    }
    part->rest = g_new(Rest, 1);
    *part->rest = (Rest){tl_index_ref(index), *selection, .free_data = free_data};
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        g_mutex_init(&part->rest->workers[worker]);
    return part;
}

void tl_index_rest_free(Rest *rest)
{
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        g_mutex_clear(&rest->workers[worker]);
    rest->free_data(rest->selection.data);
    tl_index_unref(rest->source);
    g_free(rest);
}

typedef struct {
    uint8_t *verdicts;
    const uint8_t **tracks;
    TlSelectFunc ask;
    void *data;
    GDestroyNotify free_data;
} Among;

static uint32_t ask_among(const TlEntry *entries, unsigned count, size_t track, unsigned worker, void *data)
{
    const Among *among = data;
    return among->ask(entries, count, track, worker, among->data);
}

static void free_among(void *data)
{
    Among *among = data;
    if (among->free_data)
        among->free_data(among->data);
    g_free(among->verdicts);
    g_free(among->tracks);
    g_free(among);
}

TlIndex *tl_index_select_range_among(TlIndex *index, int64_t from, int64_t to, uint8_t *verdicts,
                                     TlSelectFunc ask, void *data, GDestroyNotify free_data,
                                     TlProgress *progress, GError **error)
{
    Among *among = g_new(Among, 1);
    *among = (Among){.tracks = g_new(const uint8_t *, index->n_tracks), ask, data, free_data};
    among->verdicts = verdicts;
    bool drops_all = true;
    for (size_t type = 0; type < index->n_types; type++)
        drops_all &= verdicts[type] == TL_VERDICT_DROP;
    for (size_t track = 0; track < index->n_tracks; track++)
        among->tracks[track] = drops_all ? NULL : verdicts;
    return tl_index_select_range(index,
                                 &(TlSelection){from, to, among->tracks, ask ? ask_among : NULL, among},
                                 free_among, progress, error);
}

/* The index that the first of a series of partial ones was selected from. */
static const TlIndex *origin_of(const Rest *rest)
{
    return rest->source->rest ? origin_of(rest->source->rest) : rest->source;
}

static uint32_t ask_as_any_worker(Rest *rest, const TlEntry *entries, unsigned count, size_t track)
{
    unsigned worker = 0;
    while (worker < TL_MAX_WORKERS - 1 && !g_mutex_trylock(&rest->workers[worker]))
        worker++;
    if (worker == TL_MAX_WORKERS - 1)
        g_mutex_lock(&rest->workers[worker]);
    uint32_t chosen = rest->selection.ask(entries, count, track, worker, rest->selection.data);
    g_mutex_unlock(&rest->workers[worker]);
    return chosen;
}

/* Which of some entries of the origin are selected, as a TlSelectFunc says it. */
static uint32_t select_anywhere(Rest *rest, const TlEntry *entries, unsigned count, size_t track)
{
    const uint8_t *verdicts = rest->selection.verdicts[track];
    if (!verdicts)
        return 0;
    uint32_t chosen = 0;
    TlEntry open[TL_LEAF_SIZE];
    uint32_t bits[TL_LEAF_SIZE];
    unsigned n_open = 0;
    uint32_t left = rest->source->rest ? select_anywhere(rest->source->rest, entries, count, track)
                                       : tl_mask_of_first(count);
    for (; left; left &= left - 1) {
        const TlEntry *entry = &entries[__builtin_ctz(left)];
        if (verdicts[entry->type] == TL_VERDICT_KEEP) {
            chosen |= left & -left;
        } else if (verdicts[entry->type] == TL_VERDICT_ASK) {
            bits[n_open] = left & -left;
            open[n_open++] = *entry;
        }
    }
    uint32_t answers = n_open > 0 ? ask_as_any_worker(rest, open, n_open, track) : 0;
    for (unsigned i = 0; i < n_open; i++)
        chosen |= answers >> i & 1 ? bits[i] : 0;
    return chosen;
}

bool tl_index_rest_contains(Rest *rest, size_t track, TlEntry entry)
{
    const TlIndex *origin = origin_of(rest);
    if (!tl_index_contains(origin, track, entry))
        return false;
    /* The caller need not know its type. */
    entry = tl_index_get(origin, track, tl_index_rank_of(origin, track, entry));
    return select_anywhere(rest, &entry, 1, track) != 0;
}

bool tl_index_is_partial(const TlIndex *index)
{
    return index->rest != NULL;
}

bool tl_index_covers(const TlIndex *index, int64_t time)
{
    return !index->rest || (time >= index->rest->selection.from && time <= index->rest->selection.to);
}

bool tl_index_keeps_type(const TlIndex *part, const TlIndex *whole, uint16_t type)
{
    if (tl_index_type_count(part, type) == tl_index_type_count(whole, type))
        return true;
    if (!part->rest)
        return false;
    for (size_t track = 0; track < part->n_tracks; track++) {
        const uint8_t *verdicts = part->rest->selection.verdicts[track];
        if (!verdicts || verdicts[type] != TL_VERDICT_KEEP)
            return false;
    }
    return tl_index_keeps_type(part->rest->source, whole, type);
}

typedef struct {
    size_t track;
    uint64_t rank;
} Job;

typedef struct {
    Rest *rest;
    bool wants_events;  /* one on each track. Otherwise any one entry is enough */
    atomic_bool *found; /* for each track, or just one */
    size_t max_jobs;
    const GArray *jobs;
    TlProgress *progress;
} Search;

static void search_job(size_t number, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Search *search = data;
    Job job = g_array_index(search->jobs, Job, number * JOB_STRIDE % search->jobs->len);
    atomic_bool *found = &search->found[search->wants_events ? job.track : 0];
    if (*found || tl_progress_is_cancelled(search->progress))
        return;
    const TlIndex *origin = origin_of(search->rest);
    TlCursor cursor = tl_index_cursor(origin, job.track, job.rank);
    for (size_t batch = 0; batch < ENTRIES_PER_JOB / TL_LEAF_SIZE && cursor.mask != 0 && !*found; batch++) {
        TlEntry entries[TL_LEAF_SIZE];
        unsigned count = 0;
        for (unsigned i = 0; i < TL_LEAF_SIZE && tl_cursor_next(&cursor, &entries[count]); i++)
            count += !search->wants_events || origin->type_is_event[entries[count].type];
        if (select_anywhere(search->rest, entries, count, job.track) != 0)
            *found = true;
    }
    tl_progress_advance(search->progress, 1);
}

static void search_rest(Search search)
{
    const TlIndex *origin = origin_of(search.rest);
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    for (size_t track = 0; track < origin->n_tracks; track++) {
        if (!search.rest->selection.verdicts[track] || search.found[search.wants_events ? track : 0])
            continue;
        for (Job job = {track, 0}; job.rank < tl_index_count(origin, track); job.rank += ENTRIES_PER_JOB)
            g_array_append_val(jobs, job);
    }
    search.jobs = jobs;
    tl_progress_begin(search.progress, "Selecting events", jobs->len);
    tl_parallel_for(MIN(jobs->len, search.max_jobs), search_job, &search);
}

static bool find_any(const TlIndex *index, size_t max_jobs, TlProgress *progress)
{
    atomic_bool found = tl_index_total(index) > 0;
    if (index->rest && !found)
        search_rest((Search){index->rest, false, &found, max_jobs, .progress = progress});
    return found;
}

bool tl_index_has_any(const TlIndex *index, TlProgress *progress)
{
    return find_any(index, SIZE_MAX, progress);
}

bool tl_index_shows_any(const TlIndex *index)
{
    return find_any(index, SAMPLED_JOBS, NULL);
}

bool *tl_index_tracks_with_events(const TlIndex *index)
{
    g_autofree atomic_bool *found = g_new(atomic_bool, index->n_tracks + 1);
    for (size_t track = 0; track < index->n_tracks; track++)
        atomic_init(&found[track], tl_index_event_count(index, track) > 0);
    if (index->rest)
        search_rest((Search){index->rest, true, found, .max_jobs = SIZE_MAX});
    bool *tracks = g_new(bool, index->n_tracks + 1);
    for (size_t track = 0; track < index->n_tracks; track++)
        tracks[track] = found[track];
    return tracks;
}
