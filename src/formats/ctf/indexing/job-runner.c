#include "formats/ctf/indexing/job-runner.h"

#include "formats/ctf/indexing/indexer.h"

/* How much is indexed between two checks of progress and cancellation. A whole file may be one packet. */
#define SLICE_BITS (UINT64_C(8) << 22)

static void set_shift(TlCtfIndexer *indexer, int64_t shift)
{
    const TlCtfClock *clock = indexer->packet->stream_class->clock;
    if (!clock)
        return;
    indexer->fast_path.clock = *clock;
    indexer->fast_path.clock.offset_ns = MIN(tl_time_add(clock->offset_ns, shift), INT64_MAX - TL_NS_PER_S);
}

/* `position` stands in for the time in a trace that has none. */
static int64_t time_at(const TlCtfIndexer *indexer, uint64_t cycles, uint64_t position)
{
    const TlCtfPacket *packet = indexer->packet;
    int64_t time;
    if (!indexer->indexing->timed)
        return (int64_t)(packet->locator + (position >> packet->locator_shift));
    if (packet->stream_class->clock && tl_ctf_clock_time(&indexer->fast_path.clock, cycles, &time))
        return time;
    return indexer->indexing->fallback_time;
}

/* Records the time of the packet's first event, or of the first after a gap, which has just been indexed. */
static void record_first_event(TlCtfIndexer *indexer)
{
    TlCtfPacketTimes *times = &indexer->packet->times;
    int64_t time = indexer->moment.time;
    if (indexer->after_gap) {
        int64_t begin = times->first <= times->last ? MIN(times->last, time) : time;
        tl_load_add_loss(indexer->indexing->load,
                         &(TlLoss){.time = begin, .begin = begin, .end = time, .cpu = indexer->packet->cpu});
    }
    indexer->after_gap = false;
    times->first = MIN(times->first, time);
    if (!indexer->job->has_events)
        indexer->job->first_clock = indexer->walker.clock;
    indexer->job->has_events = true;
}

/* The events that start before `end`. False after a fault. */
static bool index_until(TlCtfIndexer *indexer, uint64_t end)
{
    TlProgress *progress = tl_load_progress(indexer->indexing->load);
    TlCtfWalker *walker = &indexer->walker;
    uint64_t done = tl_ctf_align(walker->position, indexer->packet->stream_class->header_plan.align);
    if (done >= end)
        return true;
    if (!tl_ctf_index_slice(indexer, done + 1))
        return false;
    record_first_event(indexer);

    bool sound = true;
    while (sound && done < end && !tl_progress_is_cancelled(progress) && !indexer->indexing->needs_prescan) {
        uint64_t limit = MIN(done + SLICE_BITS, end);
        sound = tl_ctf_index_slice(indexer, limit);
        tl_progress_advance(progress, (limit - done) / 8);
        done = limit;
    }
    indexer->packet->times.last = time_at(indexer, indexer->last_clock, MIN(walker->position, end));
    return sound;
}

/* The skipped bytes may have held a context switch. */
static void skip_gap(TlCtfIndexer *indexer, const TlCtfBreak *gap)
{
    const TlCtfPacket *packet = indexer->packet;
    indexer->walker.position = gap->resume;
    indexer->after_gap = true;
    if (!indexer->job->running || indexer->job->leader || !indexer->job->has_events)
        return;
    indexer->moment.order = packet->locator + (gap->at >> packet->locator_shift);
    tl_ctf_start_running(indexer, TL_UNKNOWN, tl_ctf_packet_track(packet, packet->cpu));
    indexer->past_first_thread = true;
}

static void index_packet(TlCtfIndexer *indexer, TlCtfPacket *packet)
{
    TlCtfWalker *walker = &indexer->walker;
    indexer->packet = packet;
    indexer->schema = packet->stream_class->schema;
    walker->clock = tl_ctf_packet_clock(packet, walker->clock);
    set_shift(indexer, packet->shift);
    packet->times = (TlCtfPacketTimes){.opened = time_at(indexer, walker->clock, 0),
                                       .first = INT64_MAX,
                                       .last = INT64_MIN,
                                       .clock = walker->clock};
    tl_ctf_enter_packet(walker, packet);

    bool sound = index_until(indexer, packet->tail);
    packet->times.tail = packet->times.last;
    for (unsigned i = 0; sound && packet->breaks && i < packet->breaks->len; i++) {
        const TlCtfBreak *stream_break = &g_array_index(packet->breaks, TlCtfBreak, i);
        sound = index_until(indexer, stream_break->at);
        if (stream_break->resume > stream_break->at)
            skip_gap(indexer, stream_break);
        else
            set_shift(indexer, stream_break->shift);
    }
    if (!(sound && index_until(indexer, packet->end)) && packet->times.first <= packet->times.last)
        walker->clock = indexer->last_clock;
    packet->times.lacks_rest |= indexer->after_gap || (packet->cut && !packet->is_bare);
    indexer->after_gap = false;

    /* lttng-crash leaves the end of an open packet at 0. */
    const TlCtfCounter *end = &packet->end_time;
    bool is_open = end->size == 64 && end->value == 0;
    uint64_t cycles =
        is_open ? walker->clock : tl_ctf_widen(walker->clock, end->value, tl_ctf_mask(end->size));
    packet->times.closed = time_at(indexer, cycles, packet->end);
    if (packet->shift != 0 || packet->breaks)
        packet->times.closed = MAX(packet->times.closed, packet->times.last);
}

/* Maps the pages of neighbouring packets in one call, but not those of long padding. */
static size_t prepare_packets(TlCtfPacket *const *packets, size_t count)
{
    if (packets[0]->inflated || packets[0]->continues || packets[0]->store)
        return 1;
    const uint64_t max_gap = 1 << 16;
    uint64_t end = packets[0]->offset + packets[0]->end / 8;
    size_t taken = 1;
    for (; taken < count && !packets[taken]->inflated && packets[taken]->file == packets[0]->file &&
           packets[taken]->offset - end < max_gap && end - packets[0]->offset < SLICE_BITS / 8;
         taken++)
        end = packets[taken]->offset + packets[taken]->end / 8;
    tl_mapped_file_will_read(packets[0]->file, packets[0]->offset, MIN(end - packets[0]->offset, SLICE_BITS));
    return taken;
}

void tl_ctf_job_run(TlCtfJob *job, TlCtfIndexing *indexing, unsigned worker)
{
    if (tl_progress_is_cancelled(tl_load_progress(indexing->load)))
        return;
    g_autofree uint64_t *registers = g_new0(uint64_t, indexing->source->n_registers);
    TlCtfIndexer indexer = {.job = job,
                            .indexing = indexing,
                            .writer = tl_index_builder_begin_job(tl_load_builder(indexing->load), worker),
                            .walker = {.registers = registers, .clock = job->clock, .arena = &indexer.arena},
                            .running_track = job->pending,
                            .running_tid = TL_UNKNOWN,
                            .fast_path = {.from = INT64_MIN, .until = job->leader ? INT64_MIN : INT64_MAX}};
    tl_ctf_seen_tracks_init(&indexer.seen, tl_load_threads(indexing->load));
    tl_ctf_seen_tracks_init(&indexer.pairs, tl_load_threads(indexing->load));
    for (size_t i = 0, prepared = 0; i < job->n_packets && !indexing->needs_prescan; i++) {
        if (i == prepared)
            prepared += prepare_packets(job->packets + i, job->n_packets - i);
        index_packet(&indexer, job->packets[i]);
    }
    job->clock = indexer.walker.clock;
    job->ends_unknown = indexer.past_first_thread && indexer.running_tid == TL_UNKNOWN;
    job->last_clock = indexer.last_clock;
    tl_ctf_seen_tracks_clear(&indexer.seen);
    tl_ctf_seen_tracks_clear(&indexer.pairs);
    tl_arena_clear(&indexer.arena);
}
