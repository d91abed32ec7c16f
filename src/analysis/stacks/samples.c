#include "analysis/stacks/samples.h"

#include "analysis/checkpoints.h"
#include "analysis/profile/stack-reader.h"
#include "base/bisect.h"
#include "base/error.h"
#include "base/parallel.h"

#define SAMPLES_PER_JOB 1024

/* Some samples of a track. Until all are read, each has the number of its stack in the worker's set. */
typedef struct {
    TlChartSample *samples;
    size_t track;
    uint32_t rank, count;
    unsigned worker;
} Job;

typedef struct {
    _Alignas(64) TlStackSet set;
    TlStackReader *reader;
    TlDecoder *decoder;
    uint32_t *places; /* in the frames, by the number of a stack */
} Worker;

typedef struct {
    TlStackSamples *result;
    const TlSampleRequest *request;
    const TlIndex *index; /* of the samples to read */
    TlProgress *progress;
    GArray *jobs;
    Worker workers[TL_MAX_WORKERS];
} Reading;

const TlChartSample *tl_stack_samples_of(const TlStackSamples *samples, size_t track, uint32_t *count)
{
    const TlRevision *revision = samples->of_track[track];
    *count = revision ? (uint32_t)(revision->size / sizeof(TlChartSample)) : 0;
    return revision ? revision->data : NULL;
}

uint32_t tl_samples_before(const TlChartSample *samples, uint32_t count, int64_t time)
{
    return TL_BISECT(i, 0, count, samples[i].time < time);
}

static bool plan_track(Reading *reading, size_t track)
{
    const TlSampleRequest *request = reading->request;
    size_t before = request->earlier ? request->changes[track].earlier : TL_NEW_TRACK;
    uint32_t kept = 0;
    if (before != TL_NEW_TRACK) {
        const TlChartSample *former = tl_stack_samples_of(request->earlier, before, &kept);
        kept = tl_samples_before(former, kept, request->changed_from);
    }
    uint32_t count = (uint32_t)MIN(tl_index_count(reading->index, track), INT32_MAX - kept);
    if (kept + count == 0 || tl_track_key_kind(request->grouping->tracks[track].key) != TL_TRACK_THREAD)
        return true;
    TlRevision *revision = reading->result->of_track[track] =
        tl_revision_new(kept > 0 ? request->earlier->of_track[before] : NULL, kept * sizeof(TlChartSample),
                        (kept + count) * sizeof(TlChartSample), TL_IN_MEMORY);
    for (uint32_t rank = 0; revision && rank < count; rank += SAMPLES_PER_JOB) {
        Job job = {(TlChartSample *)revision->data + kept + rank, track, rank,
                   MIN(count - rank, SAMPLES_PER_JOB), 0};
        g_array_append_val(reading->jobs, job);
    }
    reading->result->total += kept + count;
    return revision != NULL;
}

static void read_samples(size_t job_number, unsigned number, void *data)
{
    Reading *reading = data;
    Job *job = &g_array_index(reading->jobs, Job, job_number);
    Worker *worker = &reading->workers[number];
    if (!worker->reader) {
        worker->reader = tl_stack_reader_new(reading->result->functions, &worker->set, false);
        worker->decoder = tl_decoder_new(reading->request->trace);
    }
    job->worker = number;
    TlCursor cursor = tl_index_cursor(reading->index, job->track, job->rank);
    TlEntry entry = {0};
    for (uint32_t i = 0; i < job->count && !tl_progress_is_cancelled(reading->progress); i++) {
        tl_cursor_next(&cursor, &entry);
        uint64_t weight = 0;
        const TlStack *stack = tl_stack_reader_read(worker->reader, worker->decoder, entry, NULL, &weight);
        job->samples[i] = (TlChartSample){entry.time, (uint32_t)MIN(weight, TL_LONGEST_SAMPLE),
                                          stack && stack->depth > 0 ? stack->number : TL_NO_STACK};
    }
    tl_progress_advance(reading->progress, job->count);
}

/* Returns where the last stack ends. */
static size_t place_stacks(Reading *reading, size_t place)
{
    for (Worker *worker = reading->workers; worker < reading->workers + TL_MAX_WORKERS; worker++) {
        const GPtrArray *stacks = worker->set.stacks;
        worker->places = g_new(uint32_t, stacks ? stacks->len : 0);
        for (guint i = 0; stacks && i < stacks->len; i++) {
            uint32_t depth = ((const TlStack *)stacks->pdata[i])->depth;
            bool fits = depth < INT32_MAX - place;
            worker->places[i] = fits ? (uint32_t)place : TL_NO_STACK;
            place += fits ? 1 + depth : 0;
        }
    }
    return place;
}

/* Numbers in one array are half the size of the sets, and quicker to paint from. */
static void flatten_stacks(size_t number, unsigned own G_GNUC_UNUSED, void *data)
{
    const Reading *reading = data;
    const Worker *worker = &reading->workers[number];
    for (guint i = 0; worker->set.stacks && i < worker->set.stacks->len; i++) {
        const TlStack *stack = worker->set.stacks->pdata[i];
        if (worker->places[i] == TL_NO_STACK)
            continue;
        uint32_t *flat = (uint32_t *)reading->result->frames->data + worker->places[i];
        flat[0] = stack->depth;
        for (uint32_t at = 0; at < stack->depth; at++)
            flat[at + 1] = stack->sites[at]->function->number;
    }
    for (guint i = 0; i < reading->jobs->len; i++) {
        const Job *job = &g_array_index(reading->jobs, Job, i);
        for (uint32_t at = 0; job->worker == number && at < job->count; at++) {
            if (job->samples[at].stack != TL_NO_STACK)
                job->samples[at].stack = worker->places[job->samples[at].stack];
        }
    }
}

/* False if it was cancelled or memory ran out. */
static bool read_all(Reading *reading)
{
    TlStackSamples *result = reading->result;
    for (size_t track = 0; track < result->n_tracks; track++) {
        if (!plan_track(reading, track))
            return false;
    }
    tl_progress_begin(reading->progress, "Reading call stacks", tl_index_total(reading->index));
    tl_parallel_for(reading->jobs->len, read_samples, reading);
    if (tl_progress_is_cancelled(reading->progress))
        return false;
    tl_function_table_seal(result->functions);
    const TlRevision *earlier = reading->request->earlier ? reading->request->earlier->frames : NULL;
    size_t kept = earlier ? earlier->size : 0;
    result->frames = tl_revision_new(
        earlier, kept, place_stacks(reading, kept / sizeof(uint32_t)) * sizeof(uint32_t), TL_IN_MEMORY);
    size_t n_workers = TL_MAX_WORKERS;
    while (n_workers > 0 && !reading->workers[n_workers - 1].reader)
        n_workers--;
    if (result->frames)
        tl_parallel_for(n_workers, flatten_stacks, reading);
    return result->frames != NULL;
}

bool tl_stack_samples_read(TlStackSamples *samples, const TlSampleRequest *request, TlProgress *progress,
                           GError **error)
{
    g_autoptr(TlIndex) index = tl_select_types_from(request->grouping->index, request->types,
                                                    request->changed_from, progress, error);
    if (!index)
        return false;
    samples->n_tracks = request->grouping->n_tracks;
    samples->of_track = g_new0(TlRevision *, samples->n_tracks);
    samples->functions =
        request->earlier ? tl_function_table_new_after(request->earlier->functions) : tl_function_table_new();
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    Reading reading = {samples, request, index, progress, .jobs = jobs};
    bool is_read = read_all(&reading);
    for (Worker *worker = reading.workers; worker < reading.workers + TL_MAX_WORKERS; worker++) {
        g_clear_pointer(&worker->reader, tl_stack_reader_free);
        g_clear_pointer(&worker->decoder, tl_decoder_free);
        tl_stack_set_clear(&worker->set);
        g_free(worker->places);
    }
    if (!is_read && tl_progress_check(progress, error))
        tl_error_set_out_of_memory(error);
    return is_read;
}

void tl_stack_samples_clear(TlStackSamples *samples)
{
    for (size_t track = 0; track < samples->n_tracks; track++)
        g_clear_pointer(&samples->of_track[track], tl_revision_unref);
    g_free((void *)samples->of_track);
    g_clear_pointer(&samples->functions, tl_function_table_unref);
    g_clear_pointer(&samples->frames, tl_revision_unref);
}
