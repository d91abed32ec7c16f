#include "formats/perf/indexing/indexer.h"

#include "base/parallel.h"
#include "base/units.h"
#include "formats/perf/header/features.h"
#include "formats/perf/records/members.h"

struct TlPerfIndexer {
    TlPerfRecording *recording;
    TlPerfLosses *losses;
    TlPerfCounters *counters;
    TlPerfWorker *workers[TL_MAX_WORKERS];
};

typedef struct {
    TlPerfIndexer *indexer;
    TlPerfWalk *walk;
    TlLoad *load;
    GArray *guesses;
} Run;

TlPerfIndexer *tl_perf_indexer_new(TlPerfRecording *recording)
{
    TlPerfIndexer *indexer = g_new0(TlPerfIndexer, 1);
    indexer->recording = recording;
    indexer->losses = tl_perf_losses_new();
    indexer->counters = tl_perf_counters_new();
    return indexer;
}

void tl_perf_indexer_free(TlPerfIndexer *indexer)
{
    for (size_t i = 0; i < TL_MAX_WORKERS; i++)
        g_clear_pointer(&indexer->workers[i], tl_perf_worker_free);
    tl_perf_counters_free(indexer->counters);
    tl_perf_losses_free(indexer->losses);
    g_free(indexer);
}

TlPerfWorker *tl_perf_indexer_worker(TlPerfIndexer *indexer, unsigned number)
{
    if (!indexer->workers[number])
        indexer->workers[number] = tl_perf_worker_new(indexer->recording, indexer->losses);
    return indexer->workers[number];
}

static size_t index_chunk(const Run *run, unsigned number, const TlPerfChunk *chunk)
{
    TlPerfWorker *worker = tl_perf_indexer_worker(run->indexer, number);
    tl_perf_worker_reset(worker);
    tl_perf_worker_begin_job(worker, run->load, number);
    size_t size = tl_perf_worker_index(worker, chunk);
    tl_perf_worker_end_job(worker);
    return size;
}

static void index_guess(size_t job, unsigned number, void *data)
{
    const Run *run = data;
    TlPerfGuess *guess = &g_array_index(run->guesses, TlPerfGuess, job);
    TlPerfChunk chunk;
    if (tl_progress_is_cancelled(tl_load_progress(run->load)) ||
        !tl_perf_guess_chunk(run->indexer->recording, guess, &chunk))
        return;
    guess->begin = chunk.offset;
    guess->end = chunk.offset + index_chunk(run, number, &chunk);
    tl_progress_advance(tl_load_progress(run->load), guess->end - guess->begin);
}

static void index_walk(G_GNUC_UNUSED size_t job, unsigned number, void *data)
{
    const Run *run = data;
    for (TlPerfChunk chunk; tl_perf_walk_next(run->walk, &chunk);)
        index_chunk(run, number, &chunk);
}

void tl_perf_indexer_run(TlPerfIndexer *indexer, TlPerfWalk *walk, TlLoad *load, bool may_guess)
{
    Run run = {indexer, walk, load, may_guess ? tl_perf_walk_plan_guesses(walk) : NULL};
    if (run.guesses)
        tl_parallel_for(run.guesses->len, index_guess, &run);
    tl_parallel_for(tl_parallel_workers(), index_walk, &run);
}

/* The off-CPU summaries are shown at the end of the recording, which is when they were summed up. */
static void index_summaries(TlPerfIndexer *indexer, const GArray *summaries, int64_t end, TlLoad *load)
{
    if (summaries->len == 0)
        return;
    TlPerfWorker *worker = tl_perf_indexer_worker(indexer, 0);
    tl_perf_worker_reset(worker);
    tl_perf_worker_begin_job(worker, load, 0);
    TlRetiming retiming = {INT64_MAX, INT64_MIN, end, end};
    for (guint i = 0; i < summaries->len; i++) {
        TlPerfSummary summary = g_array_index(summaries, TlPerfSummary, i);
        retiming.written_begin = MIN(retiming.written_begin, summary.origin.time);
        retiming.written_end = MAX(retiming.written_end, summary.origin.time);
        tl_perf_worker_index_summary(worker, summary, end);
    }
    tl_load_add_retiming(load, &retiming);
}

static void report_last_record(const TlPerfRecording *recording, int64_t time)
{
    int64_t offset;
    if (recording->timed && time > 0)
        tl_symbols_set_last_record(
            recording->symbols, tl_perf_wall_clock_offset(recording, &offset) ? tl_time_add(time, offset) : 0,
            time);
}

static void move_items(GArray *to, GArray *from)
{
    g_array_append_vals(to, from->data, from->len);
    g_array_set_size(from, 0);
}

void tl_perf_indexer_report(TlPerfIndexer *indexer, TlLoad *load, bool is_last)
{
    TlPerfRecording *recording = indexer->recording;
    g_autoptr(GArray) readings = g_array_new(FALSE, FALSE, sizeof(TlPerfReading));
    g_autoptr(GArray) summaries = g_array_new(FALSE, FALSE, sizeof(TlPerfSummary));
    GArray *chains = g_array_new(FALSE, FALSE, sizeof(TlPerfDeferredChain));
    int64_t first_activity = INT64_MAX;
    int64_t end = 0;
    for (size_t i = 0; i < TL_MAX_WORKERS; i++) {
        if (!indexer->workers[i])
            continue;
        TlPerfFindings *findings = tl_perf_worker_findings(indexer->workers[i]);
        move_items(readings, findings->readings);
        move_items(chains, findings->deferred_chains);
        if (is_last)
            move_items(summaries, findings->summaries);
        first_activity = MIN(first_activity, findings->first_activity);
        end = MAX(end, findings->end);
    }

    tl_load_set_running_by(load, first_activity);
    report_last_record(recording, end);
    index_summaries(indexer, summaries, end, load);
    tl_perf_index_members(recording, indexer->counters, readings,
                          tl_index_builder_begin_job(tl_load_builder(load), 0));
    tl_perf_table_add(&recording->deferred_chains, chains);
    tl_perf_losses_report(indexer->losses, load, is_last);
}
