#include "model/regroup.h"

#include "base/parallel.h"
#include "base/text.h"
#include "model/decoder.h"
#include "model/grouping-build.h"
#include "model/growth.h"
#include "model/index/partial.h"
#include "model/index/runs.h"
#include "model/record/event-key.h"

#define ENTRIES_PER_JOB ((uint64_t)1 << 18)
#define PREFETCH_DISTANCE 8
#define MAX_VALUE_LENGTH 200
#define LACKING_ID 0

/* The tracks of a growing trace keep their keys, so there is room between those for values yet to come. Below
 * them lie the ids that workers hand out before the order is known. */
#define FIRST_LASTING_ID (UINT64_C(1) << 59)
#define LEAST_LASTING_ID (UINT64_C(1) << 32)
#define LASTING_ID_STEP (UINT64_C(1) << 27)

typedef struct {
    size_t track;
    uint64_t first_rank, count;
} Job;

typedef struct {
    TlDecoder *decoder;
    GString *text;
    GHashTable *values; /* its share of the regrouping's, to be read without the lock */
} Worker;

/* A value of the field. */
typedef struct {
    uint64_t id;
    char label[];
} Value;

struct TlRegrouping {
    char *field; /* NULL for CPUs */
    GMutex running;
    bool is_spoilt;     /* a run has failed, so none can go on from it */
    GMutex lock;        /* of the next three, while workers run */
    GHashTable *values; /* by label */
    GPtrArray *added;   /* the Values that have no place in `ordered` yet */
    uint64_t n_values;
    GPtrArray *ordered; /* Value, by label and so by id */

    /* Of the run at hand. */
    TlTrace *trace;
    TlIndexBuilder *builder;
    TlProgress *progress;
    GArray *jobs;
    TlDecodeParts parts;
    Worker workers[TL_MAX_WORKERS];
};

static uint64_t id_of_label(TlRegrouping *regrouping, Worker *worker)
{
    Value *value = g_hash_table_lookup(worker->values, worker->text->str);
    if (value)
        return value->id;
    g_mutex_lock(&regrouping->lock);
    value = g_hash_table_lookup(regrouping->values, worker->text->str);
    if (!value) {
        value = g_malloc(sizeof(Value) + worker->text->len + 1);
        value->id = ++regrouping->n_values;
        memcpy(value->label, worker->text->str, worker->text->len + 1);
        g_ptr_array_add(regrouping->added, value);
        g_hash_table_insert(regrouping->values, value->label, value);
    }
    g_mutex_unlock(&regrouping->lock);
    g_hash_table_insert(worker->values, value->label, value);
    return value->id;
}

static TlTrackKey key_of(TlRegrouping *regrouping, Worker *worker, TlEntry entry)
{
    const TlEvent *event = tl_decoder_decode(worker->decoder, entry, regrouping->parts);
    if (event->type->kind == TL_KIND_LOSS)
        return tl_track_key(TL_TRACK_LOSS, 0);
    if (!regrouping->field) {
        bool known = event->cpu >= 0 && event->cpu <= UINT32_MAX;
        return known ? tl_track_key(TL_TRACK_CPU, (uint64_t)event->cpu)
                     : tl_track_key(TL_TRACK_NAMED, LACKING_ID);
    }
    TlValue value;
    if (!tl_event_get(event, regrouping->field, &value))
        return tl_track_key(TL_TRACK_NAMED, LACKING_ID);
    tl_value_append(g_string_truncate(worker->text, 0), &value, MAX_VALUE_LENGTH);
    return tl_track_key(TL_TRACK_NAMED, id_of_label(regrouping, worker));
}

static void regroup_job(size_t number, unsigned worker_number, void *data)
{
    TlRegrouping *regrouping = data;
    if (tl_progress_is_cancelled(regrouping->progress))
        return;
    Worker *worker = &regrouping->workers[worker_number];
    if (!worker->decoder)
        *worker = (Worker){tl_decoder_new(regrouping->trace), g_string_new(NULL),
                           g_hash_table_new(g_str_hash, g_str_equal)};

    const Job *job = &g_array_index(regrouping->jobs, Job, number);
    const TlIndex *index = regrouping->trace->grouping->index;
    TlCursor cursor = tl_index_cursor(index, job->track, job->first_rank);
    TlCursor ahead = tl_index_cursor(index, job->track, job->first_rank + PREFETCH_DISTANCE);
    TlIndexWriter *writer = tl_index_builder_begin_job(regrouping->builder, worker_number);
    uint64_t done = 0;
    for (TlEntry entry, next; done < job->count && tl_cursor_next(&cursor, &entry); done++) {
        if (tl_cursor_next(&ahead, &next))
            tl_decoder_prefetch(worker->decoder, next);
        tl_index_writer_add(writer, key_of(regrouping, worker, entry), entry.time, entry.type, entry.locator);
    }
    tl_progress_advance(regrouping->progress, done);
}

static int compare_values(const void *left, const void *right)
{
    return tl_text_compare_natural((*(const Value *const *)left)->label,
                                   (*(const Value *const *)right)->label);
}

static void give_id(TlRegrouping *regrouping, Value *value, uint64_t id)
{
    tl_index_builder_alias(regrouping->builder, tl_track_key(TL_TRACK_NAMED, value->id),
                           tl_track_key(TL_TRACK_NAMED, id));
    value->id = id;
}

/* Gives ids to `count` new values that lie between two others, or NULL. False if there is no room. */
static bool fit_between(TlRegrouping *regrouping, Value **values, size_t count, const Value *below,
                        const Value *above)
{
    uint64_t room = (count + 1) * LASTING_ID_STEP;
    uint64_t low = below   ? below->id
                   : above ? above->id - MIN(room, above->id - LEAST_LASTING_ID)
                           : FIRST_LASTING_ID;
    uint64_t high = above ? above->id : MIN(low + room, tl_track_key_id(UINT64_MAX));
    uint64_t step = (high - low) / (count + 1);
    for (size_t i = 0; step > 0 && i < count; i++)
        give_id(regrouping, values[i], low + (i + 1) * step);
    return step > 0;
}

/* Ids were given in the order in which the workers met the values. Tracks go by value. */
static bool order_values(TlRegrouping *regrouping, bool must_last)
{
    g_ptr_array_sort(regrouping->added, compare_values);
    Value **added = (Value **)regrouping->added->pdata;
    guint n_added = regrouping->added->len;
    g_autoptr(GPtrArray) known = regrouping->ordered;
    GPtrArray *ordered = regrouping->ordered = g_ptr_array_sized_new(known->len + n_added);
    bool fits = true;
    for (guint at = 0, next = 0; at <= known->len; at++) {
        Value *above = at < known->len ? known->pdata[at] : NULL;
        guint first = next;
        while (next < n_added && (!above || compare_values(&added[next], &above) < 0))
            g_ptr_array_add(ordered, added[next++]);
        if (must_last && next > first)
            fits &= fit_between(regrouping, added + first, next - first, at > 0 ? known->pdata[at - 1] : NULL,
                                above);
        if (above)
            g_ptr_array_add(ordered, above);
    }
    for (guint i = 0; !must_last && i < n_added; i++)
        give_id(regrouping, added[i], i + 1);
    g_ptr_array_set_size(regrouping->added, 0);
    return fits;
}

static int compare_id(const void *id, const void *value)
{
    uint64_t left = *(const uint64_t *)id;
    uint64_t right = (*(const Value *const *)value)->id;
    return (left > right) - (left < right);
}

static void label_track(void *data, uint64_t id, GString *label)
{
    const TlRegrouping *regrouping = data;
    if (id == LACKING_ID) {
        g_string_append_printf(label, "(no %s)", regrouping->field ? regrouping->field : "CPU");
        return;
    }
    const Value *const *value =
        bsearch(&id, regrouping->ordered->pdata, regrouping->ordered->len, sizeof(Value *), compare_id);
    g_string_append_printf(label, "%s=%s", regrouping->field, (*value)->label);
}

static GArray *plan_jobs(const TlIndex *index, int64_t from, int64_t to, uint64_t *total)
{
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    for (size_t track = 0; track < tl_index_n_tracks(index); track++) {
        uint64_t end = tl_index_rank_after(index, track, to);
        for (uint64_t rank = tl_index_rank(index, track, from); rank < end; rank += ENTRIES_PER_JOB) {
            Job job = {track, rank, MIN(end - rank, ENTRIES_PER_JOB)};
            g_array_append_val(jobs, job);
            *total += job.count;
        }
    }
    return jobs;
}

static TlRegrouping *new_regrouping(const char *field)
{
    TlRegrouping *regrouping = g_atomic_rc_box_new0(TlRegrouping);
    regrouping->field = g_strdup(field);
    regrouping->parts = field ? tl_event_key_parts(field) : 0;
    regrouping->values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    regrouping->added = g_ptr_array_new();
    regrouping->ordered = g_ptr_array_new();
    g_mutex_init(&regrouping->running);
    g_mutex_init(&regrouping->lock);
    return regrouping;
}

TlRegrouping *tl_regrouping_ref(TlRegrouping *regrouping)
{
    return g_atomic_rc_box_acquire(regrouping);
}

static void clear_regrouping(void *data)
{
    TlRegrouping *regrouping = data;
    g_mutex_clear(&regrouping->running);
    g_mutex_clear(&regrouping->lock);
    g_ptr_array_unref(regrouping->ordered);
    g_ptr_array_unref(regrouping->added);
    g_hash_table_unref(regrouping->values);
    g_free(regrouping->field);
}

void tl_regrouping_unref(TlRegrouping *regrouping)
{
    g_atomic_rc_box_release_full(regrouping, clear_regrouping);
}

/* A new builder with the entries between two times. */
static TlIndexBuilder *read_keys(TlRegrouping *regrouping, TlTrace *trace, int64_t from, int64_t to,
                                 TlProgress *progress)
{
    uint64_t total = 0;
    g_autoptr(GArray) jobs = regrouping->jobs = plan_jobs(trace->grouping->index, from, to, &total);
    regrouping->builder =
        tl_index_builder_new(tl_index_storage(trace->grouping->index) == TL_ON_DISK ? 0 : UINT64_MAX);
    regrouping->trace = trace;
    regrouping->progress = progress;
    tl_progress_begin(progress, "Grouping events", total);
    tl_parallel_for(jobs->len, regroup_job, regrouping);
    for (Worker *worker = regrouping->workers; worker < regrouping->workers + TL_MAX_WORKERS; worker++) {
        if (!worker->decoder)
            continue;
        g_clear_pointer(&worker->decoder, tl_decoder_free);
        g_string_free(worker->text, TRUE);
        g_hash_table_unref(worker->values);
    }
    return regrouping->builder;
}

/* `kept` is NULL, or is set to what the next snapshot can carry on from. */
static TlGrouping *regroup(TlTrace *trace, TlGroupBy by, const char *field, int64_t from, int64_t to,
                           TlRegrouping **kept, TlProgress *progress, GError **error)
{
    if (by == TL_GROUP_THREAD || (by == TL_GROUP_CPU && !trace->has_cpus))
        return tl_grouping_ref(trace->grouping);
    g_autoptr(TlRegrouping) regrouping = new_regrouping(by == TL_GROUP_FIELD ? field : NULL);
    g_autoptr(TlIndexBuilder) builder = read_keys(regrouping, trace, from, to, progress);
    if (!tl_progress_check(progress, error))
        return NULL;
    order_values(regrouping, kept != NULL);
    if (kept)
        *kept = tl_regrouping_ref(regrouping);
    return tl_grouping_build(builder, trace, false, label_track, regrouping, progress, error);
}

TlGrouping *tl_trace_group(TlTrace *trace, TlGroupBy by, const char *field, TlProgress *progress,
                           GError **error)
{
    return regroup(trace, by, field, INT64_MIN, INT64_MAX, NULL, progress, error);
}

TlGrouping *tl_trace_group_between(TlTrace *trace, TlGroupBy by, const char *field, int64_t from, int64_t to,
                                   TlProgress *progress, GError **error)
{
    return regroup(trace, by, field, from, to, NULL, progress, error);
}

TlGrouping *tl_trace_group_growing(TlTrace *trace, TlGroupBy by, const char *field, TlRegrouping **regrouping,
                                   TlProgress *progress, GError **error)
{
    return regroup(trace, by, field, INT64_MIN, INT64_MAX, trace->is_growing ? regrouping : NULL, progress,
                   error);
}

int64_t tl_regrouping_changed_from(const char *field, const TlTrace *trace, const TlTrace *earlier,
                                   int64_t time)
{
    bool is_of_threads = g_strcmp0(field, "comm") == 0 || g_strcmp0(field, "pid") == 0;
    int64_t of_threads = is_of_threads ? tl_threads_changed_from(trace, earlier) : INT64_MAX;
    return MIN(time, of_threads);
}

TlGrouping *tl_regrouping_carry_on(TlRegrouping *regrouping, const TlGrouping *earlier, TlTrace *trace,
                                   int64_t from)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) running = g_mutex_locker_new(&regrouping->running);
    if (regrouping->is_spoilt)
        return NULL;
    g_autoptr(TlIndexBuilder) builder = read_keys(regrouping, trace, from, INT64_MAX, NULL);
    g_autofree uint64_t *kept = g_new(uint64_t, earlier->n_tracks + 1);
    for (size_t track = 0; track < earlier->n_tracks; track++)
        kept[track] = tl_index_rank(earlier->index, track, from);
    TlGrouping *grouping =
        order_values(regrouping, true)
            ? tl_grouping_extend(earlier, kept, builder, trace, label_track, regrouping, NULL, NULL)
            : NULL;
    regrouping->is_spoilt = !grouping;
    return grouping;
}

bool tl_grouping_has_values(const TlGrouping *grouping)
{
    for (size_t i = 0; i < grouping->n_tracks; i++) {
        TlTrackKey key = grouping->tracks[i].key;
        if (tl_track_key_kind(key) == TL_TRACK_NAMED && tl_track_key_id(key) != LACKING_ID)
            return true;
    }
    return false;
}

typedef struct {
    TlTrace *trace;
    const char *field;
    TlWorkerDecoders decoders;
} FieldSearch;

static uint32_t find_field(const TlEntry *entries, unsigned count, size_t track G_GNUC_UNUSED,
                           unsigned worker, void *data)
{
    FieldSearch *search = data;
    TlDecoder *decoder = tl_worker_decoder(&search->decoders, worker, search->trace);
    TlDecodeParts parts = tl_event_key_parts(search->field);
    TlValue value;
    for (unsigned i = 0; i < count; i++) {
        const TlEvent *event = tl_decoder_decode(decoder, entries[i], parts);
        if (event->type->kind != TL_KIND_LOSS && tl_event_get(event, search->field, &value))
            return 1U << i;
    }
    return 0;
}

bool tl_trace_has_field(TlTrace *trace, const char *field)
{
    FieldSearch search = {.trace = trace, .field = field};
    uint8_t *verdicts = memset(g_malloc(trace->n_types + 1), TL_VERDICT_ASK, trace->n_types);
    g_autoptr(TlIndex) with_field = tl_index_select_range_among(
        trace->grouping->index, INT64_MAX, INT64_MIN, verdicts, find_field, &search, NULL, NULL, NULL);
    bool found = with_field && tl_index_has_any(with_field, NULL);
    tl_worker_decoders_clear(&search.decoders);
    return found;
}
