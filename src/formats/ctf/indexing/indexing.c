/* Cuts the streams into jobs, and joins up what the jobs find. */
#include "formats/ctf/indexing/indexing.h"

#include "base/parallel.h"
#include "formats/ctf/indexing/indexer.h"
#include "formats/ctf/indexing/job-runner.h"
#include "formats/ctf/indexing/losses.h"
#include "formats/ctf/indexing/preview.h"
#include "formats/ctf/indexing/renames.h"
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

typedef struct {
    TlCtfStream *stream;
    unsigned first_job, n_jobs;
} StreamJobs;

typedef struct {
    TlCtfIndexing shared;
    TlCtfIndexRun *run;
    GArray *jobs;
    GPtrArray *round; /* the jobs being run */
} Schedule;

static const TlCtfPacket *first_packet(const TlCtfStream *stream)
{
    return stream->packets->pdata[0];
}

/* Later chunks of a trace may declare more events. False if that comes too late. */
static bool find_switches(TlCtfStream *stream)
{
    TlCtfIndexed *indexed = &stream->indexed;
    bool had_switches = indexed->has_switches;
    for (unsigned i = indexed->n_packets; i < stream->packets->len && !indexed->has_switches; i++)
        indexed->has_switches = ((const TlCtfPacket *)stream->packets->pdata[i])->stream_class->has_switches;
    if (indexed->n_packets == 0 && !indexed->knows_first_thread)
        indexed->tid = TL_UNKNOWN;
    return indexed->n_packets == 0 || had_switches == indexed->has_switches;
}

char *tl_ctf_cpu_key(const char *trace, int64_t cpu)
{
    return g_strdup_printf("%" PRId64 " %s", cpu, trace);
}

/* False if the stream's switches are needed and some have passed. */
static bool keep_switches(TlCtfStream *stream)
{
    if (stream->indexed.switches)
        return true;
    stream->indexed.switches = g_array_new(false, false, sizeof(TlCtfSwitch));
    g_array_append_vals(stream->indexed.switches, &(TlCtfSwitch){INT64_MIN, stream->indexed.tid}, 1);
    return stream->indexed.n_packets == 0;
}

/* False if a stream was indexed without the leader that it has now. */
static bool find_leaders(const GPtrArray *streams, bool is_growing)
{
    g_autoptr(GHashTable) leaders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = streams->len; i-- > 0;) {
        TlCtfStream *stream = streams->pdata[i];
        const TlCtfPacket *first = first_packet(stream);
        if (!find_switches(stream))
            return false;
        if (!stream->indexed.has_switches || first->cpu == TL_UNKNOWN)
            continue;
        g_hash_table_insert(leaders, tl_ctf_cpu_key(stream->trace, first->cpu), stream);
        if (is_growing && stream->indexed.n_packets == 0 &&
            first->stream_class->schema->stream_classes->len > 1)
            keep_switches(stream);
    }
    for (unsigned i = 0; i < streams->len && g_hash_table_size(leaders) > 0; i++) {
        TlCtfStream *stream = streams->pdata[i];
        g_autofree char *key = tl_ctf_cpu_key(stream->trace, first_packet(stream)->cpu);
        TlCtfStream *leader = stream->indexed.has_switches ? NULL : g_hash_table_lookup(leaders, key);
        if (leader &&
            (!keep_switches(leader) || (stream->indexed.has_events && leader != stream->indexed.leader)))
            return false;
        stream->indexed.leader = leader;
    }
    return true;
}

static void shorten_streams(const GPtrArray *streams, const TlLoad *load)
{
    for (unsigned i = 0; i < streams->len; i++)
        tl_ctf_preview_shorten(streams->pdata[i], load);
    for (unsigned i = 0; i < streams->len; i++) {
        const TlCtfStream *stream = streams->pdata[i];
        if (stream->indexed.leader)
            tl_ctf_preview_end_before(stream, stream->indexed.leader);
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
    TlCtfIndexed *indexed = &stream_jobs->stream->indexed;
    stream_jobs->first_job = schedule->jobs->len;
    indexed->n_old_switches = indexed->switches ? indexed->switches->len : 0;
    for (size_t next = indexed->n_packets; next < n_packets; stream_jobs->n_jobs++) {
        TlCtfJob job = {.stream = stream_jobs->stream,
                        .clock = stream_jobs->n_jobs == 0 ? indexed->clock : 0,
                        .packets = packets + next,
                        .pending = tl_ctf_named_track(TL_CTF_TRACK_PENDING, schedule->jobs->len),
                        .first_previous = TL_UNKNOWN,
                        .last_next = TL_UNKNOWN};
        for (uint64_t bytes = 0; next < n_packets && (bytes < job_bytes || !stands_alone(packets[next]));
             next++) {
            bytes += packets[next]->end / 8;
            job.n_packets++;
        }
        if (indexed->has_switches || indexed->leader) {
            job.running = tl_ctf_running_new();
            g_ptr_array_add(schedule->shared.source->runnings, job.running);
            for (size_t i = 0; i < job.n_packets; i++)
                job.packets[i]->running = job.running;
        }
        if (indexed->leader)
            job.leader = indexed->leader->indexed.switches;
        if (indexed->switches)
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

/* Gives the number of its jobs. */
static unsigned run_round(Schedule *schedule, Round number)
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
    return round->len;
}

/* The first switch tells which thread ran before it. */
static void find_first_thread(const Schedule *schedule, TlCtfIndexed *indexed, const TlCtfJob *jobs,
                              unsigned count)
{
    for (unsigned i = 0; i < count && !indexed->knows_first_thread; i++) {
        indexed->tid = jobs[i].first_previous;
        indexed->knows_first_thread =
            indexed->tid != TL_UNKNOWN || jobs[i].last_next != TL_UNKNOWN || jobs[i].ends_unknown;
        schedule->run->has_late_switch |= indexed->tid != TL_UNKNOWN && indexed->n_packets > 0;
        if (indexed->switches)
            g_array_index(indexed->switches, TlCtfSwitch, 0).tid = indexed->tid;
    }
}

/* Passes on to each job which thread ran before its first switch. */
static void join_jobs(Schedule *schedule, const StreamJobs *stream_jobs)
{
    if (stream_jobs->n_jobs == 0)
        return;
    TlCtfJob *jobs = &g_array_index(schedule->jobs, TlCtfJob, stream_jobs->first_job);
    TlCtfIndexed *indexed = &stream_jobs->stream->indexed;
    find_first_thread(schedule, indexed, jobs, stream_jobs->n_jobs);
    for (unsigned i = 0; i < stream_jobs->n_jobs; i++) {
        const TlCtfPacket *packet = jobs[i].packets[0];
        int64_t tid = jobs[i].running->first_tid = indexed->tid;
        tl_index_builder_alias(tl_load_builder(schedule->shared.load), jobs[i].pending,
                               tid == TL_UNKNOWN
                                   ? tl_ctf_packet_track(packet, packet->cpu)
                                   : tl_ctf_thread_track(packet->stream_class->schema, tid, packet->cpu));
        if (jobs[i].last_next != TL_UNKNOWN || jobs[i].ends_unknown)
            indexed->tid = jobs[i].ends_unknown ? TL_UNKNOWN : jobs[i].last_next;
        if (indexed->switches) {
            g_array_append_vals(indexed->switches, jobs[i].switches->data, jobs[i].switches->len);
            g_array_unref(jobs[i].switches);
        }
    }
}

/* Whether a switch has come after the events that it gives another thread. */
static bool has_late_switch(const TlCtfIndexed *indexed)
{
    if (!indexed->leader || !indexed->has_events)
        return false;
    const GArray *switches = indexed->leader->indexed.switches;
    unsigned first_new = indexed->leader->indexed.n_old_switches;
    return first_new < switches->len &&
           g_array_index(switches, TlCtfSwitch, first_new).time <= indexed->last_time;
}

static void index_streams(Schedule *schedule, const StreamJobs *streams, unsigned count)
{
    TlCtfNamespaces *namespaces = schedule->shared.source->namespaces;
    TlCtfIndexRun *run = schedule->run;
    size_t n_pairs = tl_ctf_namespaces_reopen(namespaces);
    run_round(schedule, ROUND_FIRST);
    for (unsigned i = 0; i < count; i++) {
        if (streams[i].stream->indexed.has_switches)
            join_jobs(schedule, &streams[i]);
    }
    for (unsigned i = 0; i < count; i++)
        run->has_late_switch |= has_late_switch(&streams[i].stream->indexed);
    run_round(schedule, ROUND_FOLLOWERS);
    run->is_inexact |= tl_ctf_namespaces_finish(namespaces) != n_pairs && run->met_containers;
    run->met_containers |= run_round(schedule, ROUND_CONTAINERS) > 0;
    for (unsigned i = 0; i < count; i++) {
        if (streams[i].stream->indexed.leader)
            join_jobs(schedule, &streams[i]);
    }
}

static void mark_as_indexed(const Schedule *schedule, const StreamJobs *stream_jobs)
{
    const GPtrArray *packets = stream_jobs->stream->packets;
    TlCtfIndexed *indexed = &stream_jobs->stream->indexed;
    for (; indexed->n_packets < packets->len; indexed->n_packets++) {
        const TlCtfPacketTimes *times = &((const TlCtfPacket *)packets->pdata[indexed->n_packets])->times;
        if (times->first <= times->last) {
            indexed->last_time = indexed->has_events ? MAX(indexed->last_time, times->last) : times->last;
            indexed->has_events = true;
        }
    }
    if (stream_jobs->n_jobs > 0)
        indexed->clock =
            g_array_index(schedule->jobs, TlCtfJob, stream_jobs->first_job + stream_jobs->n_jobs - 1).clock;
    if (!schedule->run->is_growing)
        g_clear_pointer(&indexed->switches, g_array_unref);
}

/* Decides what time means in this trace. */
static void choose_time_base(TlCtfIndexing *indexing)
{
    const TlCtfStream *without_clock = NULL;
    bool since_1970 = true;
    int64_t earliest = INT64_MAX;
    for (unsigned i = 0; i < indexing->source->streams->len; i++) {
        const TlCtfStream *stream = indexing->source->streams->pdata[i];
        /* Of the packets that are indexed, the first stands for all. */
        for (unsigned j = 0; j < stream->packets->len; j = MAX(j + 1, stream->indexed.n_packets)) {
            const TlCtfPacket *packet = stream->packets->pdata[j];
            const TlCtfClock *clock = packet->stream_class->clock;
            int64_t begin;
            if (!clock) {
                without_clock = stream;
                continue;
            }
            indexing->timed = true;
            since_1970 &= clock->since_1970 && !clock->offset_ignored;
            if (tl_ctf_clock_time(clock, packet->begin_time.value, &begin))
                earliest = MIN(earliest, begin);
        }
    }
    indexing->fallback_time = earliest;
    if (!indexing->timed && without_clock)
        tl_load_set_untimed(indexing->load);
    else if (without_clock)
        tl_report_diagnostic(tl_load_report(indexing->load), TL_SEVERITY_WARNING, without_clock->path,
                             TL_NO_OFFSET,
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
    tl_ctf_find_clock_steps(stream, 0, &(TlCtfClockState){0}, indexing->source->n_registers, indexing->load);
    tl_progress_advance(tl_load_progress(indexing->load), 1);
}

/* False if a stream needs the prescan. */
static bool check_edges(const TlCtfIndexing *indexing)
{
    const TlCtfSource *source = indexing->source;
    for (unsigned i = 0; i < source->streams->len; i++) {
        const TlCtfStream *stream = source->streams->pdata[i];
        const GPtrArray *packets = stream->packets;
        for (unsigned j = stream->indexed.n_packets; j < packets->len; j++) {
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
        if (stream_class->dated_by_end && stream->indexed.n_packets == 0 &&
            tl_ctf_clock_time(stream_class->clock, 0, &zero))
            tl_load_add_retiming(load, &(TlRetiming){zero, zero, first, first});
    }
    if (!has_written_times && source->streams->len > 0)
        tl_load_set_written_untimed(load);
}

bool tl_ctf_index(TlCtfSource *source, TlLoad *load, TlCtfIndexRun *run, GError **error)
{
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(TlCtfJob));
    Schedule schedule = {
        .shared = {.source = source, .load = load, .prescanned = run->prescan || run->is_vetted},
        .run = run,
        .jobs = jobs};
    choose_time_base(&schedule.shared);

    uint64_t total = 0;
    for (unsigned i = 0; i < source->packets->len; i++) {
        const TlCtfPacket *packet = source->packets->pdata[i];
        total += (packet->end - (packet->continues ? packet->first_event : 0)) / 8;
        if (packet->cpu != TL_UNKNOWN)
            tl_load_set_has_cpus(load);
    }

    unsigned count = source->streams->len;
    if (!find_leaders(source->streams, run->is_growing))
        return false;
    if (tl_load_limit(load, total) < total)
        shorten_streams(source->streams, load);
    total = tl_load_limit(load, total);
    if (!check_edges(&schedule.shared))
        return false;
    if (run->prescan) {
        tl_progress_begin(tl_load_progress(load), "Checking the streams", count);
        tl_parallel_for(count, prescan_stream, &schedule.shared);
    }
    tl_ctf_find_tails(source, tl_load_progress(load));
    tl_progress_begin_reading(tl_load_progress(load), "Reading events", total);
    unsigned n_jobs = JOBS_PER_WORKER * tl_parallel_workers() + MIN_JOBS;
    g_autofree StreamJobs *streams = g_new0(StreamJobs, count);
    for (unsigned i = 0; i < count; i++) {
        streams[i].stream = source->streams->pdata[i];
        add_jobs(&schedule, &streams[i], CLAMP(total / n_jobs, MIN_JOB_BYTES, MAX_JOB_BYTES));
    }
    const size_t n_old_changes = tl_threads_count_changes(tl_load_threads(load));
    index_streams(&schedule, streams, count);
    if (!tl_progress_check(tl_load_progress(load), error) ||
        (!schedule.shared.prescanned && (schedule.shared.needs_prescan || steps_between_jobs(jobs))))
        return false;

    run->has_late_switch |= !tl_ctf_settle_names(&schedule.shared, jobs, n_old_changes);
    report_dating_by_end(source, load);
    for (unsigned i = 0; i < count; i++)
        tl_ctf_report_losses(streams[i].stream, !run->is_growing, load);
    tl_ctf_report_missing_ends(source, !run->is_growing, load);
    for (unsigned i = 0; i < count; i++)
        mark_as_indexed(&schedule, &streams[i]);
    return true;
}
