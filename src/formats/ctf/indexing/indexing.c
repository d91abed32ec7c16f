/* Cuts the streams into jobs, and joins up what the jobs find. */
#include "formats/ctf/indexing/indexing.h"

#include "base/parallel.h"
#include "formats/ctf/indexing/indexer.h"
#include "formats/ctf/indexing/job-runner.h"
#include "formats/ctf/indexing/losses.h"
#include "formats/ctf/indexing/preview.h"
#include "formats/ctf/indexing/stream-ends.h"
#include "formats/ctf/indexing/tails.h"
#include "formats/ctf/recovery/clock-steps.h"
#include "formats/ctf/recovery/edges.h"
#include "formats/ctf/recovery/resync.h"

#include <inttypes.h>

/* Each job costs a little for every thread that it meets, so they grow with the trace. */
#define MIN_JOBS 32
#define JOBS_PER_WORKER 4
#define MIN_JOB_BYTES (UINT64_C(1) << 20)
#define MAX_JOB_BYTES (UINT64_C(32) << 20)

/* A stream's jobs, and how it learns its threads. */
typedef struct StreamJobs {
    const TlCtfStream *stream;
    unsigned first_job, n_jobs;
    bool has_switches;
    struct StreamJobs *leader; /* another stream of its CPU, which has the switches */
    GArray *switches;          /* TlCtfSwitch, if it leads another */
} StreamJobs;

typedef struct {
    TlCtfIndexing shared;
    GArray *jobs;
    GPtrArray *round; /* the jobs being run */
} Schedule;

static const TlCtfPacket *first_packet(const TlCtfStream *stream)
{
    return stream->packets->pdata[0];
}

/* Later chunks of a trace may declare more events. */
static bool stream_has_switches(const TlCtfStream *stream)
{
    for (unsigned i = 0; i < stream->packets->len; i++) {
        if (((const TlCtfPacket *)stream->packets->pdata[i])->stream_class->has_switches)
            return true;
    }
    return false;
}

static char *cpu_key(const TlCtfStream *stream)
{
    return g_strdup_printf("%" PRId64 " %s", first_packet(stream)->cpu, stream->trace);
}

static void find_leaders(StreamJobs *streams, unsigned count)
{
    g_autoptr(GHashTable) leaders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = count; i-- > 0;) {
        if (streams[i].has_switches && first_packet(streams[i].stream)->cpu != TL_UNKNOWN)
            g_hash_table_insert(leaders, cpu_key(streams[i].stream), &streams[i]);
    }
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *key = cpu_key(streams[i].stream);
        StreamJobs *leader = streams[i].has_switches ? NULL : g_hash_table_lookup(leaders, key);
        streams[i].leader = leader;
        if (leader && !leader->switches)
            leader->switches = g_array_new(false, false, sizeof(TlCtfSwitch));
    }
}

static void shorten_streams(const StreamJobs *streams, unsigned count, const TlLoad *load)
{
    for (unsigned i = 0; i < count; i++)
        tl_ctf_preview_shorten(streams[i].stream, load);
    for (unsigned i = 0; i < count; i++) {
        if (streams[i].leader)
            tl_ctf_preview_end_before(streams[i].stream, streams[i].leader->stream);
    }
}

/* Whether the packet's times can be told without the packets before it. */
static bool stands_alone(const TlCtfPacket *packet)
{
    const TlCtfStreamClass *stream_class = packet->stream_class;
    if (!stream_class->clock ||
        (stream_class->dated_by_end ? packet->end_time : packet->begin_time).size == 64)
        return true;
    return packet->begin_time.size == 0 && stream_class->header_plan.time.mask == UINT64_MAX &&
           stream_class->header_plan.n_ids == UINT64_MAX;
}

static void add_jobs(Schedule *schedule, StreamJobs *stream_jobs, uint64_t job_bytes)
{
    TlCtfPacket **packets = (TlCtfPacket **)stream_jobs->stream->packets->pdata;
    size_t n_packets = stream_jobs->stream->packets->len;
    stream_jobs->first_job = schedule->jobs->len;
    for (size_t next = 0; next < n_packets; stream_jobs->n_jobs++) {
        TlCtfJob job = {.stream = stream_jobs->stream,
                        .packets = packets + next,
                        .pending = tl_ctf_named_track(TL_CTF_TRACK_PENDING, schedule->jobs->len),
                        .first_previous = TL_UNKNOWN,
                        .last_next = TL_UNKNOWN};
        for (uint64_t bytes = 0; next < n_packets && (bytes < job_bytes || !stands_alone(packets[next]));
             next++) {
            bytes += packets[next]->end / 8;
            job.n_packets++;
        }
        if (stream_jobs->has_switches || stream_jobs->leader) {
            job.running = tl_ctf_running_new();
            g_ptr_array_add(schedule->shared.source->runnings, job.running);
        }
        if (stream_jobs->leader)
            job.leader = stream_jobs->leader->switches;
        if (stream_jobs->switches)
            job.switches = g_array_new(false, false, sizeof(TlCtfSwitch));
        g_array_append_val(schedule->jobs, job);
    }
}

static void run_job(size_t number, unsigned worker, void *data)
{
    Schedule *schedule = data;
    tl_ctf_job_run(schedule->round->pdata[number], &schedule->shared, worker);
}

/* Each round needs what those before it find. */
typedef enum {
    ROUND_FIRST,
    ROUND_FOLLOWERS,  /* another stream has their CPU's switches */
    ROUND_CONTAINERS, /* a kernel trace may tell their threads' ids on the host */
} Round;

static Round round_of(const TlCtfJob *job)
{
    if (job->leader)
        return ROUND_FOLLOWERS;
    for (size_t i = 0; i < job->n_packets && !job->running; i++) {
        const TlCtfSchema *schema = job->packets[i]->stream_class->schema;
        if (schema->has_inner_ids && !schema->has_host_ids)
            return ROUND_CONTAINERS;
    }
    return ROUND_FIRST;
}

static void run_round(Schedule *schedule, Round number)
{
    g_autoptr(GPtrArray) round = g_ptr_array_new();
    for (unsigned i = 0; i < schedule->jobs->len; i++) {
        TlCtfJob *job = &g_array_index(schedule->jobs, TlCtfJob, i);
        if (round_of(job) == number)
            g_ptr_array_add(round, job);
    }
    schedule->round = round;
    tl_parallel_for(round->len, run_job, schedule);
    schedule->round = NULL;
}

/* Passes on to each job which thread ran before its first switch. */
static void join_jobs(Schedule *schedule, const StreamJobs *stream_jobs)
{
    TlCtfJob *jobs = &g_array_index(schedule->jobs, TlCtfJob, stream_jobs->first_job);
    TlCtfSwitch start = {INT64_MIN, TL_UNKNOWN};
    for (unsigned i = 0; i < stream_jobs->n_jobs && start.tid == TL_UNKNOWN; i++) {
        start.tid = jobs[i].first_previous;
        if (jobs[i].last_next != TL_UNKNOWN)
            break;
    }
    if (stream_jobs->switches)
        g_array_append_val(stream_jobs->switches, start);

    int64_t tid = start.tid;
    for (unsigned i = 0; i < stream_jobs->n_jobs; i++) {
        const TlCtfPacket *packet = jobs[i].packets[0];
        jobs[i].running->first_tid = tid;
        tl_index_builder_alias(tl_load_builder(schedule->shared.load), jobs[i].pending,
                               tid == TL_UNKNOWN
                                   ? tl_ctf_packet_track(packet, packet->cpu)
                                   : tl_ctf_thread_track(packet->stream_class->schema, tid, packet->cpu));
        if (jobs[i].last_next != TL_UNKNOWN)
            tid = jobs[i].last_next;
        if (stream_jobs->switches) {
            g_array_append_vals(stream_jobs->switches, jobs[i].switches->data, jobs[i].switches->len);
            g_array_unref(jobs[i].switches);
        }
    }
}

static void index_streams(Schedule *schedule, StreamJobs *streams, unsigned count)
{
    run_round(schedule, ROUND_FIRST);
    for (unsigned i = 0; i < count; i++) {
        if (streams[i].has_switches)
            join_jobs(schedule, &streams[i]);
    }
    run_round(schedule, ROUND_FOLLOWERS);
    tl_ctf_namespaces_finish(schedule->shared.source->namespaces);
    run_round(schedule, ROUND_CONTAINERS);
    for (unsigned i = 0; i < count; i++) {
        if (streams[i].leader)
            join_jobs(schedule, &streams[i]);
        g_clear_pointer(&streams[i].switches, g_array_unref);
    }
}

/* Decides what time means in this trace. */
static void choose_time_base(TlCtfIndexing *indexing)
{
    const TlCtfStream *without_clock = NULL;
    bool since_1970 = true;
    int64_t earliest = INT64_MAX;
    for (unsigned i = 0; i < indexing->source->packets->len; i++) {
        const TlCtfPacket *packet = indexing->source->packets->pdata[i];
        const TlCtfClock *clock = packet->stream_class->clock;
        int64_t begin;
        if (!clock) {
            without_clock = packet->stream;
            continue;
        }
        indexing->timed = true;
        since_1970 &= clock->since_1970 && !clock->offset_ignored;
        if (tl_ctf_clock_time(clock, packet->begin_time.value, &begin))
            earliest = MIN(earliest, begin);
    }
    indexing->fallback_time = earliest;
    if (!indexing->timed && without_clock)
        tl_load_set_untimed(indexing->load);
    else if (without_clock)
        tl_report_diagnostic(tl_load_report(indexing->load), TL_SEVERITY_WARNING,
                             without_clock->first_file->path, TL_NO_OFFSET,
                             "The stream has no clock, so its events are put at the trace's start.");
    if (indexing->timed && since_1970)
        tl_load_set_wall_clock(indexing->load, 0);
}

static void prescan_stream(size_t number, G_GNUC_UNUSED unsigned worker, void *data)
{
    const TlCtfIndexing *indexing = data;
    const TlCtfStream *stream = indexing->source->streams->pdata[number];
    for (unsigned i = 0; i < stream->packets->len; i++)
        tl_ctf_resync(stream->packets->pdata[i], indexing->source->n_registers, indexing->load);
    tl_ctf_find_clock_steps(stream, indexing->source->n_registers, indexing->load);
    tl_progress_advance(tl_load_progress(indexing->load), 1);
}

/* False if a stream needs the prescan. */
static bool check_edges(const TlCtfIndexing *indexing)
{
    const TlCtfSource *source = indexing->source;
    for (unsigned i = 0; i < source->streams->len; i++) {
        const GPtrArray *packets = ((const TlCtfStream *)source->streams->pdata[i])->packets;
        for (unsigned j = 0; j < packets->len; j++) {
            tl_ctf_trim_misfit(packets->pdata[j], source->n_registers, indexing->load);
            if (!indexing->prescanned &&
                tl_ctf_starts_in_event(packets->pdata[j], source->n_registers, indexing->load))
                return false;
        }
    }
    return true;
}

static bool steps_between_jobs(const GArray *jobs)
{
    const TlCtfJob *before = NULL;
    for (unsigned i = 0; i < jobs->len; i++) {
        const TlCtfJob *job = &g_array_index(jobs, TlCtfJob, i);
        if (!job->has_events)
            continue;
        if (before && before->stream == job->stream &&
            tl_ctf_clock_falls(job->packets[0]->stream_class->clock, before->last_clock, job->first_clock))
            return true;
        before = job;
    }
    return false;
}

/* As written, the events of a stream that is dated by its packets' ends have no time in CTF 1.8, and that of
 * the clock's zero in CTF 2. */
static void report_dating_by_end(const TlCtfSource *source, TlLoad *load)
{
    bool has_written_times = false;
    for (unsigned i = 0; i < source->streams->len; i++) {
        const TlCtfStream *stream = source->streams->pdata[i];
        const TlCtfStreamClass *stream_class = first_packet(stream)->stream_class;
        if (!stream_class->clock ||
            (stream_class->dated_by_end && !g_str_equal(stream_class->schema->version, "2")))
            continue;
        has_written_times = true;
        int64_t zero;
        int64_t first = first_packet(stream)->times.closed;
        if (stream_class->dated_by_end && tl_ctf_clock_time(stream_class->clock, 0, &zero))
            tl_load_add_retiming(load, &(TlRetiming){zero, zero, first, first});
    }
    if (!has_written_times && source->streams->len > 0)
        tl_load_set_written_untimed(load);
}

bool tl_ctf_index(TlCtfSource *source, TlLoad *load, bool prescan, GError **error)
{
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(TlCtfJob));
    Schedule schedule = {.shared = {.source = source, .load = load, .prescanned = prescan}, .jobs = jobs};
    choose_time_base(&schedule.shared);

    uint64_t total = 0;
    for (unsigned i = 0; i < source->packets->len; i++) {
        const TlCtfPacket *packet = source->packets->pdata[i];
        total += packet->end / 8;
        if (packet->cpu != TL_UNKNOWN)
            tl_load_set_has_cpus(load);
    }

    unsigned count = source->streams->len;
    g_autofree StreamJobs *streams = g_new0(StreamJobs, count);
    for (unsigned i = 0; i < count; i++) {
        streams[i].stream = source->streams->pdata[i];
        streams[i].has_switches = stream_has_switches(streams[i].stream);
    }
    find_leaders(streams, count);
    if (tl_load_limit(load, total) < total)
        shorten_streams(streams, count, load);
    total = tl_load_limit(load, total);
    if (!check_edges(&schedule.shared)) {
        for (unsigned i = 0; i < count; i++)
            g_clear_pointer(&streams[i].switches, g_array_unref);
        return false;
    }
    if (prescan) {
        tl_progress_begin(tl_load_progress(load), "Checking the streams", count);
        tl_parallel_for(count, prescan_stream, &schedule.shared);
    }
    tl_ctf_find_tails(source, tl_load_progress(load));
    tl_progress_begin_reading(tl_load_progress(load), "Reading events", total);
    unsigned n_jobs = JOBS_PER_WORKER * tl_parallel_workers() + MIN_JOBS;
    for (unsigned i = 0; i < count; i++)
        add_jobs(&schedule, &streams[i], CLAMP(total / n_jobs, MIN_JOB_BYTES, MAX_JOB_BYTES));
    index_streams(&schedule, streams, count);
    if (!tl_progress_check(tl_load_progress(load), error) ||
        (!prescan && (schedule.shared.needs_prescan || steps_between_jobs(jobs))))
        return false;

    report_dating_by_end(source, load);
    for (unsigned i = 0; i < count; i++)
        tl_ctf_report_losses(source->streams->pdata[i], load);
    tl_ctf_report_missing_ends(source, load);
    return true;
}
