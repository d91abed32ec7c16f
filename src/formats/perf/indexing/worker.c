#include "formats/perf/indexing/worker.h"

#include "base/hash.h"
#include "formats/perf/records/members.h"

#define RECENT_THREADS 256

/* For the state before the recording, and for records that tell neither thread nor CPU. */
#define RECORDING_TRACK tl_track_key(TL_TRACK_NAMED, 0)

/* A bit that no TlThreadId has: the sample tells its thread's name. */
#define WITH_NAME (UINT64_C(1) << 63)

/* `perf record --off-cpu` ends with sums for the whole recording. It dates them from here on, as unsigned
 * numbers, only to sort them last. */
#define FIRST_SUMMARY_TIME (-(INT64_C(1) << 32))

typedef struct {
    uint64_t id;
    int64_t pid;
} SeenThread;

struct TlPerfWorker {
    const TlPerfRecording *recording;
    TlPerfLosses *losses;
    TlPerfFindings findings;
    uint32_t side_band_types[TL_PERF_KERNEL_RECORDS_END][2]; /* plus 1; a switch has two directions */

    TlLoad *load;
    TlIndexWriter *writer;
    TlPerfChunk chunk;
    TlPerfLastTimes last_times;
    uint64_t n_bad_records, first_bad_locator;
    TlPerfRecord first_bad_record;

    int64_t time; /* of the last record that had one */
    SeenThread recent[RECENT_THREADS];
    GHashTable *seen; /* of SeenThread, by id */
};

TlPerfWorker *tl_perf_worker_new(const TlPerfRecording *recording, TlPerfLosses *losses)
{
    TlPerfWorker *worker = g_new0(TlPerfWorker, 1);
    worker->recording = recording;
    worker->losses = losses;
    worker->findings = (TlPerfFindings){
        .readings = g_array_new(FALSE, FALSE, sizeof(TlPerfReading)),
        .deferred_chains = g_array_new(FALSE, FALSE, sizeof(TlPerfDeferredChain)),
        .summaries = g_array_new(FALSE, FALSE, sizeof(TlPerfSummary)),
        .first_activity = INT64_MAX,
    };
    worker->seen = g_hash_table_new_full(tl_hash_int64, g_int64_equal, g_free, NULL);
    tl_perf_worker_reset(worker);
    return worker;
}

void tl_perf_worker_free(TlPerfWorker *worker)
{
    g_array_unref(worker->findings.readings);
    g_array_unref(worker->findings.deferred_chains);
    g_array_unref(worker->findings.summaries);
    g_hash_table_unref(worker->seen);
    g_free(worker);
}

TlPerfFindings *tl_perf_worker_findings(TlPerfWorker *worker)
{
    return &worker->findings;
}

void tl_perf_worker_reset(TlPerfWorker *worker)
{
    worker->time = 0;
    memset(worker->recent, 0xff, sizeof worker->recent);
    g_hash_table_remove_all(worker->seen);
}

void tl_perf_label_track(G_GNUC_UNUSED void *recording, G_GNUC_UNUSED uint64_t id, GString *label)
{
    g_string_append(label, "Recording");
}

static TlThreadId thread_of(const TlPerfOrigin *origin)
{
    return tl_thread_id(tl_perf_thread_scope(origin), origin->tid);
}

static TlThreadChange change_about(TlThreadChangeKind kind, const TlPerfOrigin *origin, uint64_t locator)
{
    return (TlThreadChange){.kind = kind,
                            .time = origin->time,
                            .order = locator,
                            .id = thread_of(origin),
                            .tid = origin->tid,
                            .pid = origin->pid};
}

static void add_named_change(const TlPerfWorker *worker, TlThreadChange change, TlBytes name)
{
    change.name = (const char *)name.data;
    change.name_length = name.size;
    tl_threads_add_change(tl_load_threads(worker->load), &change);
}

static TlBytes bytes_of(const char *text)
{
    return (TlBytes){(const uint8_t *)text, strlen(text)};
}

/* The kernel never names its idle tasks. `sample` is given if it tells its thread's name. */
static void report_thread(const TlPerfWorker *worker, TlPerfOrigin origin, uint64_t locator,
                          const TlPerfSample *sample)
{
    TlThreadChange change = change_about(TL_THREAD_SEEN, &origin, locator);
    if (origin.tid == 0) {
        g_autofree char *name = origin.cpu == TL_UNKNOWN
                                    ? g_strdup("swapper")
                                    : g_strdup_printf("swapper/%" G_GINT64_FORMAT, origin.cpu);
        add_named_change(worker, change, bytes_of(name));
    } else if (origin.tid == -1) {
        change.pid = TL_UNKNOWN;
        add_named_change(worker, change, bytes_of("exiting tasks"));
    } else if (sample) {
        const TlLinuxField *name = sample->attr->tracepoint->own_name;
        add_named_change(worker, change, tl_linux_field_bytes(name, sample->raw, sample->big_endian));
    } else {
        add_named_change(worker, change, bytes_of(""));
    }
}

G_GNUC_NO_INLINE static void meet_thread(TlPerfWorker *worker, SeenThread thread, TlPerfOrigin origin,
                                         uint64_t locator)
{
    const SeenThread *seen = g_hash_table_lookup(worker->seen, &thread.id);
    if (seen && (seen->pid == thread.pid || origin.tid == -1))
        return;
    g_hash_table_add(worker->seen, g_memdup2(&thread, sizeof thread));
    if (!(thread.id & WITH_NAME)) {
        report_thread(worker, origin, locator, NULL);
        return;
    }
    bool big_endian = worker->recording->big_endian;
    TlPerfRecord record = tl_perf_record(
        tl_bytes_clip(worker->chunk.bytes, locator - worker->chunk.locator, UINT64_MAX), big_endian);
    const TlPerfAttr *attr = tl_perf_attrs_of_sample(&worker->recording->attrs, record.bytes, big_endian);
    if (!attr)
        return;
    TlPerfSample sample;
    tl_perf_sample_read(&sample, attr, record, big_endian);
    report_thread(worker, origin, locator, &sample);
}

static inline SeenThread *recent_thread(TlPerfWorker *worker, TlThreadId id, bool has_thread_name)
{
    return &worker->recent[((id ^ id >> 28) * 2 + has_thread_name) % RECENT_THREADS];
}

/* Also reports the thread, the first time that a chunk has it. */
__attribute__((always_inline)) static inline TlTrackKey track_of(TlPerfWorker *worker, TlPerfOrigin origin,
                                                                 uint64_t locator, bool has_thread_name)
{
    if (G_UNLIKELY(origin.tid == TL_UNKNOWN))
        return origin.cpu == TL_UNKNOWN ? RECORDING_TRACK : tl_track_key(TL_TRACK_CPU, (uint64_t)origin.cpu);
    TlThreadId id = thread_of(&origin);
    SeenThread thread = {has_thread_name ? id | WITH_NAME : id, origin.pid};
    SeenThread *recent = recent_thread(worker, id, has_thread_name);
    if (G_UNLIKELY(recent->id != thread.id || recent->pid != thread.pid)) {
        *recent = thread;
        meet_thread(worker, thread, origin, locator);
    }
    return tl_track_key(TL_TRACK_THREAD, id);
}

/* A record without a time, among others that have one, follows the record before it. */
static inline int64_t time_on_axis(TlPerfWorker *worker, int64_t time, uint64_t locator)
{
    if (G_UNLIKELY(!worker->recording->timed))
        return (int64_t)locator;
    if (G_LIKELY(time != TL_UNKNOWN))
        worker->time = time;
    return worker->time;
}

static void count_bad_record(TlPerfWorker *worker, TlPerfRecord record, uint64_t locator)
{
    if (worker->n_bad_records++ == 0) {
        worker->first_bad_record = record;
        worker->first_bad_locator = locator;
    }
}

static void report_bad_records(const TlPerfWorker *worker)
{
    TlPerfRecord record = worker->first_bad_record;
    const TlPerfRecording *recording = worker->recording;
    bool is_stray = record.type == TL_PERF_RECORD_SAMPLE &&
                    !tl_perf_attrs_of_sample(&recording->attrs, record.bytes, recording->big_endian);
    g_autofree char *problem =
        is_stray ? g_strdup("Expected a sample of one of the recorded events, but found an unknown id")
                 : g_strdup_printf("Expected a whole record of type %u, but found only %zu bytes",
                                   record.type, record.bytes.size);
    tl_report_diagnostic(tl_load_report(worker->load), TL_SEVERITY_DAMAGE, worker->chunk.file,
                         (int64_t)(worker->chunk.offset + worker->first_bad_locator - worker->chunk.locator),
                         "%s. Records skipped here and in the next few megabytes: %" G_GUINT64_FORMAT ".",
                         problem, worker->n_bad_records);
}

G_GNUC_NO_INLINE static void index_sample(TlPerfWorker *worker, TlPerfRecord record, uint64_t locator,
                                          bool big_endian)
{
    const TlPerfAttr *attr = tl_perf_attrs_of_sample(&worker->recording->attrs, record.bytes, big_endian);
    if (G_UNLIKELY(!attr || !tl_perf_sample_fits(attr, record.bytes, big_endian))) {
        count_bad_record(worker, record, locator);
        return;
    }
    TlPerfOrigin origin = tl_perf_sample_origin(attr, record.bytes.data, big_endian);
    if (G_UNLIKELY((uint64_t)origin.time >= (uint64_t)FIRST_SUMMARY_TIME) && worker->recording->timed) {
        TlPerfSummary summary = {origin, locator, attr->event_type};
        g_array_append_val(worker->findings.summaries, summary);
        return;
    }
    origin.time = time_on_axis(worker, origin.time, locator);
    worker->findings.end = MAX(worker->findings.end, origin.time);
    worker->last_times.times[tl_perf_buffer_slot(&origin)] = origin.time;
    TlTrackKey track = track_of(worker, origin, locator, attr->tracepoint && attr->tracepoint->own_name);
    if (G_UNLIKELY(attr->sample_type & TL_PERF_SAMPLE_READ && attr->read_format & TL_PERF_READ_ID)) {
        TlPerfReading reading = {origin.time, locator, track};
        g_array_append_val(worker->findings.readings, reading);
    } else {
        tl_index_writer_add(worker->writer, track, origin.time, attr->event_type, locator);
    }
}

static void report_fork(const TlPerfWorker *worker, const TlPerfSideBand *record, TlMoment moment)
{
    TlPerfFork fork = tl_perf_side_band_fork(record);
    TlThreadChange change = change_about(TL_THREAD_FORKED, &record->origin, moment.order);
    change.parent = tl_thread_id(0, fork.parent_tid);
    tl_threads_add_change(tl_load_threads(worker->load), &change);
}

/* It is not freed yet: samples and a last switch follow. */
static void report_exit(const TlPerfWorker *worker, const TlPerfSideBand *record, TlMoment moment)
{
    TlThreadChange change = change_about(TL_THREAD_SEEN, &record->origin, moment.order);
    change.is_fleeting = true;
    if (record->origin.tid > 0)
        tl_threads_add_change(tl_load_threads(worker->load), &change);
}

static void report_comm(const TlPerfWorker *worker, const TlPerfSideBand *record, TlMoment moment)
{
    TlReader body = record->body;
    if (record->origin.tid > 0)
        add_named_change(worker, change_about(TL_THREAD_NAMED, &record->origin, moment.order),
                         tl_reader_bytes(&body, tl_reader_left(&body)));
}

static void report_changes(TlPerfWorker *worker, const TlPerfSideBand *record, uint64_t locator)
{
    TlMoment moment = tl_perf_recording_moment(worker->recording, record->origin.time, locator);
    tl_perf_side_band_change_spaces(record, moment, worker->recording->symbols);
    switch (record->type) {
    case TL_PERF_RECORD_COMM:
        report_comm(worker, record, moment);
        break;
    case TL_PERF_RECORD_FORK:
        report_fork(worker, record, moment);
        break;
    case TL_PERF_RECORD_EXIT:
        report_exit(worker, record, moment);
        break;
    case TL_PERF_RECORD_CALLCHAIN_DEFERRED: {
        TlReader body = record->body;
        TlPerfDeferredChain chain = {tl_reader_u64(&body), record->origin.tid, moment};
        g_array_append_val(worker->findings.deferred_chains, chain);
        break;
    }
    default:
        break;
    }
}

G_GNUC_NO_INLINE static void index_side_band(TlPerfWorker *worker, TlPerfRecord record, uint64_t locator)
{
    TlPerfSideBand side_band;
    if (!tl_perf_side_band_read(&side_band, worker->recording, record)) {
        count_bad_record(worker, record, locator);
        return;
    }
    TlPerfOrigin *origin = &side_band.origin;
    int64_t time = time_on_axis(worker, origin->time, locator);
    if (record.type == TL_PERF_RECORD_LOST || record.type == TL_PERF_RECORD_LOST_SAMPLES) {
        tl_perf_losses_add(worker->losses, &side_band, time, &worker->last_times);
        return;
    }
    origin->time = time;
    report_changes(worker, &side_band, locator);

    TlEventType type = tl_perf_side_band_type(&side_band);
    if (!type.name)
        return;
    uint32_t *number = &worker->side_band_types[record.type][(record.misc & TL_PERF_MISC_SWITCH_OUT) != 0];
    if (*number == 0)
        *number = tl_load_add_type(worker->load, &type) + 1U;

    /* The state at the start tells of every thread of the machine, most of which never run. */
    TlTrackKey track = RECORDING_TRACK;
    if (time != 0) {
        track = track_of(worker, *origin, locator, false);
        worker->last_times.times[tl_perf_buffer_slot(origin)] = time;
        worker->findings.end = MAX(worker->findings.end, time);
        if (time < worker->findings.first_activity && !tl_perf_side_band_describes_state(&side_band))
            worker->findings.first_activity = time;
    }
    tl_index_writer_add(worker->writer, track, time, (uint16_t)(*number - 1), locator);
}

/* Does what index_sample() does for the usual samples of known threads, up to the first other record. Without
 * the rare cases it is twice as fast. Returns the size of those samples. */
G_GNUC_NO_INLINE static size_t index_usual_samples(TlPerfWorker *worker, TlBytes bytes, uint64_t locator)
{
    const TlPerfAttrs attrs = worker->recording->attrs;
    const TlPerfAttr *first = tl_perf_attrs_get(&attrs, 0);
    const size_t id_at = attrs.all->len > 1 ? first->id_at : 0;
    TlIndexWriter *writer = worker->writer;
    int64_t time = worker->time;
    int64_t end = worker->findings.end;
    TlBytes rest = bytes;
    for (TlPerfRecord record; (record = tl_perf_record(rest, false)).type == TL_PERF_RECORD_SAMPLE;) {
        tl_perf_prefetch_records(rest);
        const TlPerfAttr *attr = first;
        if (id_at) {
            if (G_UNLIKELY(record.bytes.size < id_at + 8))
                break;
            uint64_t index = tl_peek_u64(rest.data + id_at, false) - attrs.lowest_id;
            if (G_UNLIKELY(index >= attrs.n_near_ids || !(attr = attrs.near_ids[index])))
                break;
        }
        if (G_UNLIKELY(!attr->is_usual || !tl_perf_sample_fits(attr, record.bytes, false)))
            break;
        TlPerfOrigin origin = tl_perf_sample_origin(attr, rest.data, false);
        TlThreadId id = thread_of(&origin);
        const SeenThread *recent = recent_thread(worker, id, false);
        if (G_UNLIKELY(origin.time < 0 || recent->id != id || recent->pid != origin.pid))
            break;
        time = origin.time;
        end = MAX(end, time);
        worker->last_times.times[tl_perf_buffer_slot(&origin)] = time;
        tl_index_writer_add(writer, tl_track_key(TL_TRACK_THREAD, id), time, attr->event_type, locator);
        rest = (TlBytes){rest.data + record.bytes.size, rest.size - record.bytes.size};
        locator += record.bytes.size;
    }
    worker->time = time;
    worker->findings.end = end;
    return bytes.size - rest.size;
}

size_t tl_perf_worker_index(TlPerfWorker *worker, const TlPerfChunk *chunk)
{
    const bool big_endian = worker->recording->big_endian;
    worker->chunk = *chunk;
    worker->last_times.locator = chunk->locator;
    worker->n_bad_records = 0;
    size_t at = 0;
    for (;;) {
        if (!big_endian && worker->recording->timed)
            at +=
                index_usual_samples(worker, tl_bytes_clip(chunk->bytes, at, UINT64_MAX), chunk->locator + at);
        TlBytes rest = tl_bytes_clip(chunk->bytes, at, UINT64_MAX);
        TlPerfRecord record = tl_perf_record(rest, big_endian);
        tl_perf_prefetch_records(rest);
        if (record.type == TL_PERF_RECORD_SAMPLE)
            index_sample(worker, record, chunk->locator + at, big_endian);
        else if (tl_perf_is_kernel_type(record.type))
            index_side_band(worker, record, chunk->locator + at);
        else if (record.bytes.size == 0 ||
                 (chunk->is_guessed && record.type != TL_PERF_RECORD_FINISHED_ROUND))
            break;
        at += record.bytes.size;
    }
    if (worker->n_bad_records > 0)
        report_bad_records(worker);
    return at;
}

void tl_perf_worker_begin_job(TlPerfWorker *worker, TlLoad *load, unsigned number)
{
    worker->load = load;
    worker->writer = tl_index_builder_begin_job(tl_load_builder(load), number);
    worker->last_times = (TlPerfLastTimes){0};
}

void tl_perf_worker_end_job(TlPerfWorker *worker)
{
    tl_perf_losses_end_chunk(worker->losses, &worker->last_times);
}

void tl_perf_worker_index_summary(TlPerfWorker *worker, TlPerfSummary summary, int64_t time)
{
    summary.origin.time = time;
    tl_index_writer_add(worker->writer, track_of(worker, summary.origin, summary.locator, false), time,
                        summary.type, summary.locator);
}
