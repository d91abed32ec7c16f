#include "model/regroup.h"

#include "base/parallel.h"
#include "base/text-order.h"
#include "model/decoder.h"
#include "model/grouping-build.h"
#include "model/index/runs.h"
#include "model/record/event-key.h"

#define ENTRIES_PER_JOB ((uint64_t)1 << 18)
#define PREFETCH_DISTANCE 8
#define MAX_VALUE_LENGTH 200
#define LACKING_ID 0

typedef struct {
    size_t track;
    uint64_t first_rank, count;
} Job;

typedef struct {
    TlDecoder *decoder;
    GString *text;
    GHashTable *ids; /* its share of Regrouping.ids, to be read without the lock */
} Worker;

typedef struct {
    TlTrace *trace;
    const char *field; /* NULL for CPUs */
    TlProgress *progress;
    TlIndexBuilder *builder;
    GArray *jobs;
    TlDecodeParts parts;
    Worker workers[TL_MAX_WORKERS];
    GMutex lock;
    GHashTable *ids; /* by label */
    GPtrArray *labels;
} Regrouping;

static uint64_t id_of_label(Regrouping *regrouping, Worker *worker)
{
    void *id = g_hash_table_lookup(worker->ids, worker->text->str);
    if (id)
        return GPOINTER_TO_UINT(id);

    void *label = NULL;
    g_mutex_lock(&regrouping->lock);
    if (!g_hash_table_lookup_extended(regrouping->ids, worker->text->str, &label, &id)) {
        label = g_strdup(worker->text->str);
        id = GUINT_TO_POINTER(regrouping->labels->len);
        g_ptr_array_add(regrouping->labels, label);
        g_hash_table_insert(regrouping->ids, label, id);
    }
    g_mutex_unlock(&regrouping->lock);
    g_hash_table_insert(worker->ids, label, id);
    return GPOINTER_TO_UINT(id);
}

static TlTrackKey key_of(Regrouping *regrouping, Worker *worker, TlEntry entry)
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
    Regrouping *regrouping = data;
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

/* Ids were given in the order in which the workers met the values. Tracks go by value. */
static void order_labels(Regrouping *regrouping)
{
    GPtrArray *labels = regrouping->labels;
    qsort(labels->pdata + 1, labels->len - 1, sizeof(void *), tl_texts_in_natural_order);
    for (guint id = 1; id < labels->len; id++) {
        uint64_t old_id = GPOINTER_TO_UINT(g_hash_table_lookup(regrouping->ids, labels->pdata[id]));
        tl_index_builder_alias(regrouping->builder, tl_track_key(TL_TRACK_NAMED, old_id),
                               tl_track_key(TL_TRACK_NAMED, id));
    }
}

static void label_track(void *data, uint64_t id, GString *label)
{
    const Regrouping *regrouping = data;
    if (id == LACKING_ID)
        g_string_append_printf(label, "(no %s)", regrouping->field ? regrouping->field : "CPU");
    else
        g_string_append_printf(label, "%s=%s", regrouping->field,
                               (const char *)regrouping->labels->pdata[id]);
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

TlGrouping *tl_trace_group(TlTrace *trace, TlGroupBy by, const char *field, TlProgress *progress,
                           GError **error)
{
    return tl_trace_group_between(trace, by, field, INT64_MIN, INT64_MAX, progress, error);
}

TlGrouping *tl_trace_group_between(TlTrace *trace, TlGroupBy by, const char *field, int64_t from, int64_t to,
                                   TlProgress *progress, GError **error)
{
    if (by == TL_GROUP_THREAD || (by == TL_GROUP_CPU && !trace->has_cpus))
        return tl_grouping_ref(trace->grouping);

    bool on_disk = tl_index_storage(trace->grouping->index) == TL_ON_DISK;
    g_autoptr(TlIndexBuilder) builder = tl_index_builder_new(on_disk ? 0 : UINT64_MAX);
    uint64_t total = 0;
    g_autoptr(GArray) jobs = plan_jobs(trace->grouping->index, from, to, &total);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(labels, NULL);
    Regrouping regrouping = {
        trace, by == TL_GROUP_FIELD ? field : NULL, progress, builder, jobs, .ids = ids, .labels = labels};

    regrouping.parts = regrouping.field ? tl_event_key_parts(field) : 0;
    g_mutex_init(&regrouping.lock);
    tl_progress_begin(progress, "Grouping events", total);
    tl_parallel_for(jobs->len, regroup_job, &regrouping);
    g_mutex_clear(&regrouping.lock);
    for (Worker *worker = regrouping.workers; worker < regrouping.workers + TL_MAX_WORKERS; worker++) {
        if (!worker->decoder)
            continue;
        tl_decoder_free(worker->decoder);
        g_string_free(worker->text, TRUE);
        g_hash_table_unref(worker->ids);
    }
    if (!tl_progress_check(progress, error))
        return NULL;
    order_labels(&regrouping);
    return tl_grouping_build(builder, trace, false, label_track, &regrouping, progress, error);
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
