#include "formats/perf/following/follow.h"

#include "base/error.h"
#include "formats/perf/following/kept.h"
#include "formats/perf/following/local.h"
#include "formats/perf/header/header.h"
#include "formats/perf/indexing/indexer.h"
#include "formats/perf/loading/load.h"

typedef struct {
    TlPerfRecording *recording; /* NULL until it has begun. Sources are copies of it. */
    TlPerfWalk *walk;
    TlPerfIndexer *indexer;
    TlPerfKept *kept;
    uint64_t bytes_since_reset; /* of the worker */
    bool reads_spool;
    bool is_finished;
} Follower;

static void *start(void)
{
    return g_new0(Follower, 1);
}

static void free_follower(void *data)
{
    Follower *follower = data;
    g_clear_pointer(&follower->kept, tl_perf_kept_free);
    g_clear_pointer(&follower->indexer, tl_perf_indexer_free);
    g_clear_pointer(&follower->walk, tl_perf_walk_free);
    g_clear_pointer(&follower->recording, tl_perf_recording_unref);
    g_free(follower);
}

static bool load_whole(TlLoad *load, const TlInput *input, GError **error)
{
    tl_load_set_finished(load);
    return tl_perf_load(load, input, error);
}

static bool load_folder(TlLoad *load, const TlInput *input, bool is_last, GError **error)
{
    g_autoptr(TlMappedFile) file = tl_perf_open_header_file(input, error);
    if (!file)
        return false;
    if (is_last || tl_perf_header_progress(tl_mapped_file_bytes(file)).is_finished)
        return load_whole(load, input, error);
    g_set_error(error, TL_ERROR, TL_ERROR_LIMIT,
                "%s is a folder, which cannot be followed. Record without --threads and --kcore.",
                input->path);
    return false;
}

static void note_unnamed_tracepoints(const TlPerfRecording *recording, TlReport *report)
{
    bool has_any = false;
    for (guint i = 0; i < recording->attrs.all->len; i++) {
        const TlPerfAttr *attr = tl_perf_attrs_get(&recording->attrs, i);
        has_any |= attr->type == TL_PERF_TYPE_TRACEPOINT && !attr->tracepoint;
    }
    if (has_any && !recording->is_pipe)
        tl_report_diagnostic(
            report, TL_SEVERITY_NOTE, tl_perf_recording_name(recording), TL_NO_OFFSET,
            "Tracepoints get their names and fields when perf ends. `perf record -o -` writes "
            "them first.");
}

static bool begin(Follower *follower, TlLoad *load, const TlInput *input, GError **error)
{
    TlPerfRecording *recording = follower->recording = tl_perf_recording_new(tl_perf_new_symbols(input));
    follower->reads_spool = !tl_mapped_file_status(input->file);
    if (!tl_perf_read_header(recording, input->file, true, tl_load_report(load), error))
        return false;
    if (!recording->is_pipe && !follower->reads_spool)
        tl_perf_add_local_features(recording, tl_mapped_file_status(input->file));
    follower->walk = tl_perf_walk_new(recording, NULL, NULL);
    follower->indexer = tl_perf_indexer_new(recording);
    follower->kept = tl_perf_kept_new(recording);
    return true;
}

/* Takes the attrs and the features that perf has written in the end. False without an error if the entries so
 * far do not fit them. */
static bool take_final_header(TlPerfRecording *recording, TlLoad *load, TlMappedFile *file, bool is_finished,
                              GError **error)
{
    g_autoptr(TlPerfRecording) final = tl_perf_recording_new(NULL);
    if (!tl_perf_read_header(final, file, false, tl_load_report(load), error))
        return false;
    if (!is_finished) /* which it has reported */
        return true;
    const TlPerfAttrs before = recording->attrs;
    if (final->producer != TL_PERF_BY_PERF || final->attrs.all->len != before.all->len ||
        tl_perf_recording_part(final, 0)->end < tl_perf_recording_part(recording, 0)->begin)
        return false;
    tl_perf_recording_take_header(recording, g_steal_pointer(&final));
    if (!tl_perf_describe(recording, load, error))
        return false;
    for (guint i = 0; i < before.all->len; i++) {
        if (tl_perf_attrs_get(&before, i)->event_type != tl_perf_attrs_get(&recording->attrs, i)->event_type)
            return false;
    }
    return true;
}

/* One worker keeps up with any recorder, and needs to meet each thread only now and then. */
static bool index_news(Follower *follower, TlLoad *load)
{
    TlPerfWorker *worker = tl_perf_indexer_worker(follower->indexer, 0);
    TlPerfFindings *findings = tl_perf_worker_findings(worker);
    bool has_news = false;
    tl_perf_worker_begin_job(worker, load, 0);
    for (TlPerfChunk chunk; tl_perf_walk_next(follower->walk, &chunk); has_news = true) {
        if (follower->bytes_since_reset >= TL_PERF_CHUNK_SIZE) {
            tl_perf_worker_reset(worker);
            follower->bytes_since_reset = 0;
        }
        int64_t end = findings->end;
        findings->end = 0;
        follower->bytes_since_reset += tl_perf_worker_index(worker, &chunk);
        tl_perf_kept_add(follower->kept, &chunk, findings->end);
        findings->end = MAX(findings->end, end);
    }
    tl_perf_worker_end_job(worker);
    return has_news;
}

static bool read_descriptions(Follower *follower, TlLoad *load, GError **error)
{
    if (follower->recording->is_pipe && !tl_perf_walk_ahead(follower->walk, error))
        return false;
    tl_perf_walk_seal(follower->walk);
    if (!tl_perf_describe(follower->recording, load, error))
        return false;
    note_unnamed_tracepoints(follower->recording, tl_load_report(load));
    return true;
}

static bool advance(void *data, TlLoad *load, const TlInput *input, bool is_last, GError **error)
{
    Follower *follower = data;
    if (!input->file)
        return load_folder(load, input, is_last, error);
    bool is_first = !follower->recording;
    TlPerfHeaderProgress header = tl_perf_header_progress(tl_mapped_file_bytes(input->file));
    is_last |= header.is_finished;
    if (is_first && is_last)
        return load_whole(load, input, error);
    if (is_first && !header.has_begun)
        return true;
    if (is_first && !begin(follower, load, input, error))
        return false;

    TlPerfRecording *recording = follower->recording;
    if (!tl_perf_recording_regrow(recording, input->file, header.end, false, error) ||
        (is_last && !recording->is_pipe &&
         !take_final_header(recording, load, input->file, header.is_finished, error)))
        return false;
    tl_perf_walk_resume(follower->walk, tl_load_report(load), tl_load_progress(load), is_last);
    if (is_first && !read_descriptions(follower, load, error))
        return false;
    bool has_news = index_news(follower, load);
    if (!tl_perf_walk_finish(follower->walk, error))
        return false;
    if (!has_news && !is_last)
        return true;

    tl_perf_indexer_report(follower->indexer, load, is_last);
    tl_symbols_update(recording->symbols, is_last);
    tl_load_set_settled(load, tl_perf_kept_settle(follower->kept, tl_perf_walk_count_rounds(follower->walk)));
    if (is_last)
        tl_load_set_finished(load);
    follower->is_finished = is_last;
    tl_perf_set_source(load, tl_perf_recording_copy(recording, tl_perf_walk_hold(follower->walk)));
    return true;
}

static TlByteRange forget(void *data, int64_t time, uint64_t first_locator)
{
    Follower *follower = data;
    TlPerfRecording *recording = follower->recording;
    tl_perf_recording_forget(recording, first_locator);
    tl_perf_kept_forget(follower->kept, time);
    follower->bytes_since_reset = TL_PERF_CHUNK_SIZE;
    if (recording->parts->len > 1)
        tl_perf_walk_discard(follower->walk, tl_perf_kept_first_offset(follower->kept, 1));
    /* A file may have to be read again when perf ends. */
    if (!recording->is_pipe || !follower->reads_spool)
        return (TlByteRange){0};
    uint64_t head_end = tl_perf_kept_head_end(follower->kept);
    return (TlByteRange){head_end, MAX(head_end, tl_perf_kept_first_offset(follower->kept, 0))};
}

static bool write_kept(void *data, TlBytes input, TlSink sink, GError **error)
{
    const Follower *follower = data;
    const TlPerfRecording *recording = follower->recording;
    bool is_pipe = follower->kept && recording->is_pipe;
    /* What has come so far may end within a record, also within one that is compressed. */
    bool is_cut = is_pipe && !follower->is_finished;
    if ((is_pipe && tl_perf_kept_has_forgotten(follower->kept)) || (is_cut && recording->parts->len > 1))
        return tl_perf_kept_write(follower->kept, sink, error);
    if (is_cut)
        input = tl_bytes_clip(input, 0, tl_perf_recording_part(recording, 0)->begin);
    return tl_sink_write(sink, input.data, input.size, error);
}

const TlFollowClass tl_perf_follow_class = {
    .start = start, .free = free_follower, .advance = advance, .forget = forget, .write_kept = write_kept};
