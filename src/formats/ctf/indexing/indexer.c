#include "formats/ctf/indexing/indexer.h"

#include "formats/ctf/producers/producer.h"
#include "formats/ctf/recovery/clock-steps.h"
#include "formats/ctf/recovery/resync.h"

TlTrackKey tl_ctf_packet_track(const TlCtfPacket *packet, int64_t cpu)
{
    if (cpu == TL_UNKNOWN || packet->stream->is_named)
        return tl_ctf_named_track(TL_CTF_TRACK_STREAM, packet->stream->number);
    return tl_track_key(TL_TRACK_CPU, (uint64_t)cpu);
}

static void report_thread(const TlCtfIndexer *indexer, TlTrackKey key, int64_t tid, int64_t pid, TlBytes name)
{
    bool is_idle = tid == 0 && indexer->schema->has_idle_tasks;
    const TlThreadChange change = {.kind = name.size ? TL_THREAD_NAMED : TL_THREAD_SEEN,
                                   .time = indexer->moment.time,
                                   .order = indexer->moment.order,
                                   .id = tl_track_key_id(key),
                                   .tid = tid,
                                   .pid = is_idle ? 0 : pid,
                                   .name = name.size ? (const char *)name.data : NULL,
                                   .name_length = name.size,
                                   .is_fleeting = name.size > 0 && !indexer->schema->has_idle_tasks};
    tl_threads_add_change(tl_load_threads(indexer->indexing->load), &change);
}

static inline TlBytes name_in(const TlCtfIndexer *indexer, TlCtfRegister name)
{
    return name ? tl_ctf_watched_text(&indexer->walker, name) : (TlBytes){(const uint8_t *)"", 0};
}

G_ALWAYS_INLINE static inline TlTrackKey track_of_thread(TlCtfIndexer *indexer, TlCtfThreadFields fields,
                                                         int64_t pid, int64_t cpu)
{
    int64_t tid = (int64_t)indexer->walker.registers[fields.tid];
    TlTrackKey key = tl_ctf_thread_track(indexer->schema, tid, cpu);
    TlBytes name = name_in(indexer, fields.name);
    if (G_UNLIKELY(tl_ctf_seen_tracks_add(&indexer->seen, key, pid, name, indexer->moment.time)))
        report_thread(indexer, key, tid, pid, name);
    return key;
}

static TlTrackKey track_of_name(TlCtfIndexer *indexer, TlBytes name, uint32_t scope, int64_t pid)
{
    uint64_t hash = (uint64_t)pid ^ (uint64_t)scope << 32;
    for (size_t i = 0; i < name.size && name.data[i]; i++)
        hash = (hash ^ hash >> 32 ^ name.data[i]) * UINT64_C(0x9e3779b97f4a7c15);
    TlTrackKey key = tl_ctf_named_track(TL_CTF_TRACK_NAME, hash);
    if (tl_ctf_seen_tracks_add(&indexer->seen, key, TL_UNKNOWN, (TlBytes){name.data, 0},
                               indexer->moment.time))
        tl_ctf_source_label_track(indexer->indexing->source, key, name, pid);
    return key;
}

static void index_switch(TlCtfIndexer *indexer, const TlCtfMeaning *meaning, int64_t cpu)
{
    TlCtfJob *job = indexer->job;
    if (meaning->previous.tid) {
        if (meaning->previous.tid != meaning->own.tid)
            track_of_thread(indexer, meaning->previous, TL_UNKNOWN, cpu);
        if (job->first_previous == TL_UNKNOWN && job->last_next == TL_UNKNOWN && !indexer->past_first_thread)
            job->first_previous = (int64_t)indexer->walker.registers[meaning->previous.tid];
    }
    if (!meaning->next.tid)
        return;
    TlTrackKey track = track_of_thread(indexer, meaning->next, TL_UNKNOWN, cpu);
    tl_ctf_switch_to(indexer, (int64_t)indexer->walker.registers[meaning->next.tid], track);
}

static void follow_leader(TlCtfIndexer *indexer, int64_t cpu)
{
    const GArray *leader = indexer->job->leader;
    const TlCtfSwitch *change = &g_array_index(leader, TlCtfSwitch, 0);
    const TlCtfSwitch *last = change + leader->len - 1;
    for (unsigned count = leader->len; count > 1; count -= count / 2)
        change += change[count / 2].time <= indexer->moment.time ? count / 2 : 0;
    indexer->fast_path.from = change->time;
    indexer->fast_path.until = change < last ? change[1].time : INT64_MAX;
    if (change->tid != indexer->running_tid && change->tid != TL_UNKNOWN)
        tl_ctf_start_running(indexer, change->tid, tl_ctf_thread_track(indexer->schema, change->tid, cpu));
}

static inline TlTrackKey running_track(TlCtfIndexer *indexer, const TlCtfMeaning *meaning, int64_t cpu)
{
    if (G_UNLIKELY(indexer->job->leader) &&
        (indexer->moment.time >= indexer->fast_path.until || indexer->moment.time < indexer->fast_path.from))
        follow_leader(indexer, cpu);
    if (G_UNLIKELY(meaning->pid) && indexer->running_tid != TL_UNKNOWN) {
        int64_t pid = (int64_t)indexer->walker.registers[meaning->pid];
        if (tl_ctf_seen_tracks_add(&indexer->seen, indexer->running_track, pid, name_in(indexer, 0),
                                   indexer->moment.time))
            report_thread(indexer, indexer->running_track, indexer->running_tid, pid, name_in(indexer, 0));
    }
    return indexer->running_track;
}

static TlCtfRecord record_of(const TlCtfIndexer *indexer, const TlCtfMeaning *meaning, int64_t cpu)
{
    TlCtfSource *source = indexer->indexing->source;
    return (TlCtfRecord){.source = source,
                         .threads = tl_load_threads(indexer->indexing->load),
                         .schema = indexer->schema,
                         .moment = indexer->moment,
                         .cpu = cpu,
                         .owner = tl_ctf_event_owner(source, &indexer->walker, meaning, indexer->schema,
                                                     indexer->moment.time)};
}

/* For an event that tells its pid namespace, and its thread or process there. */
G_GNUC_NO_INLINE static TlTrackKey track_in_namespace(TlCtfIndexer *indexer, const TlCtfMeaning *meaning,
                                                      int64_t cpu)
{
    const TlCtfRecord record = record_of(indexer, meaning, cpu);
    const TlCtfOwner *owner = &record.owner;
    TlBytes name = name_in(indexer, meaning->own.name);
    if (!indexer->job->leader) {
        indexer->fast_path.from = owner->from;
        indexer->fast_path.until = owner->until;
    }
    if (!meaning->own.tid && meaning->own.name)
        return track_of_name(indexer, name, owner->scope, owner->pid);
    TlTrackKey key = tl_ctf_process_track(owner->scope, owner->pid);
    if (meaning->own.tid)
        key = owner->tid == 0 ? tl_ctf_thread_track(indexer->schema, 0, cpu)
                              : tl_track_key(TL_TRACK_THREAD, tl_thread_id(owner->scope, owner->tid));
    if (tl_ctf_seen_tracks_add(&indexer->seen, key, owner->pid, name, indexer->moment.time)) {
        if (meaning->own.tid)
            report_thread(indexer, key, owner->tid, owner->pid, name);
        tl_ctf_report_traced_process(&record);
    }
    return key;
}

/* For an event that names its thread both as the host does and as its namespace does. */
G_GNUC_NO_INLINE static void pair_ids(TlCtfIndexer *indexer, const TlCtfMeaning *meaning)
{
    const uint64_t *registers = indexer->walker.registers;
    int64_t tid = (int64_t)registers[meaning->own.tid];
    const TlCtfInnerId inner = {indexer->schema->host_scope, (uint32_t)registers[meaning->inner_ns],
                                (int64_t)registers[meaning->inner_tid]};
    int64_t both = (int64_t)((uint64_t)inner.inode << 31 ^ (uint64_t)inner.tid);
    if (tl_ctf_is_container(inner.inode) &&
        tl_ctf_seen_tracks_add(&indexer->pairs, tl_track_key(TL_TRACK_THREAD, (uint32_t)tid), both,
                               name_in(indexer, 0), indexer->moment.time))
        tl_ctf_namespaces_add(indexer->indexing->source->namespaces, inner, tid, indexer->moment.time, false);
}

static inline TlTrackKey choose_track(TlCtfIndexer *indexer, const TlCtfMeaning *meaning, int64_t cpu)
{
    int64_t pid = tl_ctf_event_pid(&indexer->walker, meaning, indexer->schema);
    if (G_UNLIKELY(meaning->pid_ns | meaning->inner_ns)) {
        if (meaning->pid_ns && (meaning->own.tid || pid != TL_UNKNOWN))
            return track_in_namespace(indexer, meaning, cpu);
        if (meaning->inner_ns && meaning->own.tid)
            pair_ids(indexer, meaning);
    }
    if (meaning->own.tid)
        return track_of_thread(indexer, meaning->own, pid, cpu);
    if (indexer->job->running)
        return running_track(indexer, meaning, cpu);
    if (meaning->own.name)
        return track_of_name(indexer, name_in(indexer, meaning->own.name), 0, pid);
    if (meaning->pid)
        return tl_ctf_process_track(indexer->schema->host_scope, pid);
    return tl_ctf_packet_track(indexer->packet, cpu);
}

/* Reads the event again, this time into values. `body` is where its header ended. */
static void report_record(TlCtfIndexer *indexer, const TlCtfEventClass *event_class, uint64_t body,
                          int64_t cpu)
{
    TlCtfWalker walker = indexer->walker;
    walker.position = body;
    walker.budget = TL_CTF_MAX_VALUES;
    TlCtfRecord record = record_of(indexer, &event_class->meaning, cpu);
    tl_arena_reset(walker.arena);
    if (tl_ctf_skip(&walker, indexer->packet->stream_class->common_context) &&
        tl_ctf_skip(&walker, event_class->context) &&
        tl_ctf_read(&walker, event_class->payload, &record.fields))
        event_class->meaning.report(&record);
}

/* Sets the fast path up for the events that follow this one. */
static void prepare_fast_path(TlCtfIndexer *indexer, const TlCtfEventClass *event_class, TlTrackKey track,
                              uint64_t body)
{
    bool follows_switches = indexer->job->running && indexer->packet->stream_class->context_plan.n_words == 0;
    indexer->fast_path.track = follows_switches ? indexer->running_track : track;
    indexer->fast_path.is_named =
        !follows_switches && event_class->meaning.own.tid && event_class->meaning.own.name;
    indexer->on_fast_path = (event_class->allows_fast_path || follows_switches) &&
                            tl_ctf_fast_path_remember(&indexer->fast_path, indexer->packet, body);
}

G_GNUC_NO_INLINE static void check_clock_fall(const TlCtfIndexer *indexer)
{
    if (!indexer->indexing->prescanned &&
        tl_ctf_clock_falls(indexer->packet->stream_class->clock, indexer->last_clock, indexer->walker.clock))
        indexer->indexing->needs_prescan = true;
}

static inline bool index_event(TlCtfIndexer *indexer, const TlCtfPacket *packet)
{
    TlCtfWalker *walker = &indexer->walker;
    const TlCtfStreamClass *stream_class = packet->stream_class;
    uint64_t start = walker->position;
    const TlCtfEventClass *event_class = tl_ctf_enter_event(walker, stream_class);
    uint64_t body = walker->position;
    if (!event_class || !tl_ctf_run_plan(walker, stream_class->common_steps) ||
        !tl_ctf_run_plan(walker, event_class->plan))
        return false;
    if (G_UNLIKELY(walker->position == start))
        return tl_ctf_fault(walker, TL_CTF_FAULT_EMPTY, 0);

    uint64_t locator = packet->locator + (start >> packet->locator_shift);
    int64_t time;
    if (G_UNLIKELY(!stream_class->clock))
        time = indexer->indexing->timed ? indexer->indexing->fallback_time : (int64_t)locator;
    else if (G_UNLIKELY(!tl_ctf_clock_time(&indexer->fast_path.clock, walker->clock, &time)))
        return tl_ctf_fault(walker, TL_CTF_FAULT_TIME, walker->clock);
    indexer->moment = (TlMoment){time, locator};
    if (G_UNLIKELY(walker->clock < indexer->last_clock))
        check_clock_fall(indexer);

    const TlCtfMeaning *meaning = &event_class->meaning;
    int64_t cpu = tl_ctf_event_cpu(walker, meaning, packet);
    TlTrackKey track = choose_track(indexer, meaning, cpu);
    tl_index_writer_add(indexer->writer, track, time, event_class->type, locator);
    if (meaning->previous.tid | meaning->next.tid)
        index_switch(indexer, meaning, cpu);
    if (G_UNLIKELY(meaning->report))
        report_record(indexer, event_class, body, cpu);
    prepare_fast_path(indexer, event_class, track, body);
    return true;
}

static void report_fault(const TlCtfIndexer *indexer, uint64_t start)
{
    const TlCtfPacket *packet = indexer->packet;
    bool ran_out = indexer->walker.fault == TL_CTF_FAULT_END;
    bool is_padding = !packet->has_content_size && packet->end - start < 8;
    if (!indexer->indexing->prescanned && tl_ctf_needs_resync(packet, &indexer->walker, start))
        indexer->indexing->needs_prescan = true;
    indexer->packet->times.lacks_rest = !ran_out || !(is_padding || packet->is_bare);
    if (ran_out && (packet->cut || is_padding))
        return;
    bool ends_file = ran_out && !packet->inflated && packet->end / 8 == packet->bytes.size;
    g_autofree char *text = tl_ctf_fault_text(&indexer->walker);
    tl_report_diagnostic(tl_load_report(indexer->indexing->load), TL_SEVERITY_DAMAGE,
                         tl_mapped_file_name(packet->file), (int64_t)tl_ctf_packet_offset(packet, start),
                         "%s%s",
                         ends_file ? "Expected the rest of an event, found the end of the file." : text,
                         ends_file ? "" : " The rest of the packet is skipped.");
}

bool tl_ctf_index_slice(TlCtfIndexer *indexer, uint64_t limit)
{
    const TlCtfPacket *packet = indexer->packet;
    const uint32_t align = packet->stream_class->header_plan.align;
    for (uint64_t start; (start = tl_ctf_align(indexer->walker.position, align)) < limit;) {
        indexer->walker.position = start;
        if (!index_event(indexer, packet)) {
            report_fault(indexer, start);
            return false;
        }
        if (indexer->on_fast_path)
            tl_ctf_fast_path_run(indexer, limit);
        indexer->last_clock = indexer->walker.clock;
    }
    return true;
}
