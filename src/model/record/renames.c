#include "model/record/renames.h"

#include "base/bisect.h"
#include "base/hash.h"
#include "base/units.h"
#include "model/record/threads-private.h"

/* What a thread is called at a moment. Equal names have one address. */
typedef struct {
    TlThreadId id;
    int64_t time;
    uint64_t order;
    const char *name; /* NULL where the id passes to another thread */
} Sighting;

typedef struct {
    TlThreadId id;
    const char *name; /* one that it had */
    bool had_others;
    int64_t first, last; /* of the doubt, or an empty range */
} History;

struct TlRenames {
    TlThreads *threads;
    GHashTable *histories; /* by id */
    GArray *reported, *seen;
    int64_t first, last;
    bool needs_old;
};

static int compare_sightings(const void *left_data, const void *right_data)
{
    const Sighting *left = left_data, *right = right_data;
    if (left->id != right->id)
        return left->id < right->id ? -1 : 1;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static bool tells_name(const TlThreadChange *change)
{
    return change->kind == TL_THREAD_FORKED || change->kind == TL_THREAD_FREED ||
           (change->kind == TL_THREAD_NAMED && change->name);
}

static Sighting sighting_in(const TlThreadChange *change)
{
    return (Sighting){change->id, change->time, change->order,
                      change->kind == TL_THREAD_FREED ? NULL : change->name};
}

/* Those from that time on, of the threads that had more than one name, sorted. */
static void collect_reported(TlRenames *renames, int64_t from)
{
    const GArray *changes = renames->threads->changes;
    const TlThreadChange *all = (const TlThreadChange *)changes->data;
    for (guint i = 0; i < changes->len; i++) {
        if (all[i].time < from || !tells_name(&all[i]))
            continue;
        const char *name = sighting_in(&all[i]).name;
        History *history = g_hash_table_lookup(renames->histories, &all[i].id);
        if (!history) {
            history = g_memdup2(&(History){all[i].id, name, false, INT64_MAX, INT64_MIN}, sizeof *history);
            g_hash_table_add(renames->histories, history);
        }
        history->had_others |= name != history->name;
    }
    for (guint i = 0; i < changes->len; i++) {
        const History *history = all[i].time < from || !tells_name(&all[i])
                                     ? NULL
                                     : g_hash_table_lookup(renames->histories, &all[i].id);
        if (history && history->had_others)
            g_array_append_vals(renames->reported, (Sighting[]){sighting_in(&all[i])}, 1);
    }
    g_array_sort(renames->reported, compare_sightings);
}

/* For each of the sorted sightings, the number of the next with another name or id. */
static guint *find_next_others(const GArray *sightings)
{
    const Sighting *all = (const Sighting *)sightings->data;
    guint *next = g_new(guint, sightings->len);
    for (guint i = sightings->len; i-- > 0;) {
        const bool is_same =
            i + 1 < sightings->len && all[i + 1].id == all[i].id && all[i + 1].name == all[i].name;
        next[i] = is_same ? next[i + 1] : i + 1;
    }
    return next;
}

static bool is_contradicted(const GArray *sightings, const guint *next_others, const TlThreadChange *change)
{
    const Sighting *all = (const Sighting *)sightings->data;
    const int64_t first = tl_time_subtract(change->time, change->seen_for);
    guint at = TL_BISECT(i, 0, sightings->len,
                         all[i].id < change->id || (all[i].id == change->id && all[i].time <= first));
    if (at < sightings->len && all[at].name == change->name)
        at = next_others[at];
    return at < sightings->len && all[at].id == change->id && all[at].time < change->time;
}

static void find_doubts(TlRenames *renames, int64_t from, size_t n_old)
{
    g_autofree guint *next_others = find_next_others(renames->reported);
    const GArray *changes = renames->threads->changes;
    for (guint i = 0; i < changes->len; i++) {
        TlThreadChange *change = &g_array_index(changes, TlThreadChange, i);
        if (change->seen_for <= 0 || change->time < from || !change->name ||
            !is_contradicted(renames->reported, next_others, change))
            continue;
        History *history = g_hash_table_lookup(renames->histories, &change->id);
        history->first = MIN(history->first, tl_time_subtract(change->time, change->seen_for));
        history->last = MAX(history->last, change->time);
        renames->first = MIN(renames->first, history->first);
        renames->last = MAX(renames->last, history->last);
        renames->needs_old |= i < n_old;
    }
}

static void free_renames(TlRenames *renames)
{
    g_hash_table_unref(renames->histories);
    g_array_unref(renames->reported);
    g_array_unref(renames->seen);
    g_free(renames);
}

TlRenames *tl_renames_find(TlThreads *threads, size_t n_old)
{
    int64_t from = INT64_MAX;
    for (size_t i = n_old; i < threads->changes->len; i++)
        from = MIN(from, g_array_index(threads->changes, TlThreadChange, i).time);
    TlRenames *renames = g_new(TlRenames, 1);
    *renames = (TlRenames){.threads = threads,
                           .histories = g_hash_table_new_full(tl_hash_int64, g_int64_equal, g_free, NULL),
                           .reported = g_array_new(FALSE, FALSE, sizeof(Sighting)),
                           .seen = g_array_new(FALSE, FALSE, sizeof(Sighting)),
                           .first = INT64_MAX,
                           .last = INT64_MIN};
    collect_reported(renames, from);
    if (renames->reported->len > 0)
        find_doubts(renames, from, n_old);
    if (renames->first <= renames->last)
        return renames;
    free_renames(renames);
    return NULL;
}

bool tl_renames_need(const TlRenames *renames, int64_t first, int64_t last)
{
    return first <= renames->last && last >= renames->first;
}

bool tl_renames_need_old(const TlRenames *renames)
{
    return renames->needs_old;
}

void tl_renames_see(TlRenames *renames, TlThreadId id, int64_t time, uint64_t locator, TlBytes name)
{
    const History *history = g_hash_table_lookup(renames->histories, &id);
    if (!history || time < history->first || time > history->last || name.size == 0 || !name.data[0])
        return;
    g_autofree char *text = g_strndup((const char *)name.data, strnlen((const char *)name.data, name.size));
    TlThreads *threads = renames->threads;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&threads->lock);
    const Sighting sighting = {id, time, locator, g_string_chunk_insert_const(*threads->names, text)};
    g_array_append_vals(renames->seen, &sighting, 1);
}

void tl_renames_finish(TlRenames *renames)
{
    g_array_sort(renames->seen, compare_sightings);
    const Sighting *reported = (const Sighting *)renames->reported->data;
    const Sighting *before = NULL;
    for (guint i = 0, n_passed = 0; i < renames->seen->len; i++) {
        const Sighting *seen = &g_array_index(renames->seen, Sighting, i);
        while (n_passed < renames->reported->len && compare_sightings(&reported[n_passed], seen) <= 0)
            before = &reported[n_passed++];
        if (!before || before->id != seen->id || before->name != seen->name)
            tl_threads_add_change(renames->threads, &(TlThreadChange){.kind = TL_THREAD_NAMED,
                                                                      .time = seen->time,
                                                                      .order = seen->order,
                                                                      .id = seen->id,
                                                                      .tid = (int32_t)seen->id,
                                                                      .pid = TL_UNKNOWN,
                                                                      .name = seen->name,
                                                                      .name_length = SIZE_MAX});
        before = seen;
    }
    free_renames(renames);
}
